"""Preparing a plate (blanks, density) and writing states.csv, beside the same work in pandas."""
from collections.abc import Iterator

import numpy as np
import pandas

from tests.measure import BIN, least_cpu_s, print_table, run


def prepared(readings: pandas.DataFrame) -> pandas.DataFrame:
    wide = readings.groupby(["time", "series", "species"]).value.mean().unstack()
    is_blank = wide.index.get_level_values("series") % 12 == 0
    wide = wide[~is_blank].sub(wide[is_blank].groupby("time").median(), level="time")
    wide[[1, 2, 3]] = wide[[1, 2, 3]].div(wide[0].clip(lower=0.02), axis=0)
    return wide


def pandas_seconds(wells: int, cycles: int) -> tuple[float, float]:
    index = pandas.MultiIndex.from_product([60.0 * np.arange(cycles), range(4), range(wells)],
                                           names=["time", "species", "series"])
    readings = pandas.DataFrame({"value": np.random.default_rng(1).random(len(index))}, index).reset_index()
    states = prepared(readings).stack().rename("mean").reset_index()
    states = states.assign(sd=states["mean"] / 10, reading=states["mean"])
    return least_cpu_s(lambda: prepared(readings), 3), least_cpu_s(lambda: states.to_csv(index=False), 3)


def rows() -> Iterator[list[object]]:
    for wells, cycles in (96, 100), (384, 500):
        ours = map(float, run(BIN / "bench_preparation", wells, cycles).stdout.split())
        for work, own_s, peer_s in zip(["preparation", "states.csv"], ours, pandas_seconds(wells, cycles)):
            yield [f"{wells} x {cycles} x 4", work, 1000 * own_s, 1000 * peer_s, peer_s / own_s]


if __name__ == "__main__":
    print_table(["wells x cycles x channels", "work", "Kinetrace, ms", "pandas, ms", "ratio"], rows())
