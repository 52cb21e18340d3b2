"""Forecasts against the readings that followed, beside "the last value". It fails under a floor.

Each run is cut at several times, and the next three readings of every series are forecast from what came
before. The error is the mean absolute one, over that of the last value, as a geometric mean over species and
cuts. In a second pass only every fourth series is cut, and the others lead it by three readings. The steps
and refinement give the same forecasts.
"""
import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tests.accuracy._signalling import DATA, on_all_cores
from tests.accuracy._tables import Array, infer
from tests.measure import print_table

PLATES = ("gen5/synergyh1_od_gfp_overflow.csv", "gen5/synergyh1_384_od_rfp_gfp.csv",
          "gen5/synergyh1_93h_3ch_stopped.txt", "bmg-mars/lumistar_bret_camyel.xlsx",
          "bmg-mars/mars_table_od600_27h.csv", "perkinelmer/victorx3_od_gfp.txt",
          "softmax/spectramax190_utf16_timeformat.txt", "tecan-icontrol/infinite200_od_lumi_induced.csv",
          "tecan-magellan/magellan_4ch_stacked.csv", "tecan-spark/spark_od_gfp_mcherry.csv")
OTHERS = ("tcell/tcell44.csv", "sos/sos.csv", "egf_tps/egf_significant.csv", "measured/hpn_MCF7/table.csv",
          "dream4/size10_1.csv", "published_models/brown2004_live/readings.csv",
          "published_models/giani2019_blot/readings.csv")
CUTS = (0.2, 0.45, 0.7, 0.95)
MOST_SERIES = 48


def plate_readings(export: Path, work: Path) -> pd.DataFrame:
    """As the engine is given them, after blanks and density."""
    states = pd.read_csv(infer(export, work, "--no-refine") / "states.csv")
    states["species"] = [f"S{number}" for number in pd.factorize(states.species)[0]]
    return states.pivot(index=["series", "time"], columns="species", values="reading").reset_index()


def score_cut(table: pd.DataFrame, rows: int, work: Path, lead: int) -> pd.DataFrame:
    """For each species: the two errors, and the share of readings inside the intervals."""
    ahead = table.groupby("series").cumcount() - rows
    lags = table.series.isin(table.series.unique()[::4 if lead else 1])
    table[ahead < np.where(lags, 0, lead)].to_csv(work / "cut.csv", index=False)
    found = pd.read_csv(infer(work / "cut.csv", work / "out", "--no-refine") / "forecasts.csv",
                        dtype={"series": str})
    found["ahead"] = found.groupby(["series", "species"]).cumcount()
    lagging = table.drop(columns="time").assign(ahead=ahead)[lags]
    readings = lagging.melt(["series", "ahead"], var_name="species")
    last = readings.query("ahead == -1").drop(columns="ahead").rename(columns={"value": "last"})
    both = found.merge(readings).merge(last).dropna()
    return both.assign(error=(both["mean"] - both.value).abs(), plain=(both["last"] - both.value).abs(),
                       inside=both.value.between(both.low, both.high)
                       ).groupby("species")[["error", "plain", "inside"]].mean()


def score_run(job: tuple[Path, Path]) -> list[float]:
    path, work = job
    work.mkdir(parents=True, exist_ok=True)
    table = plate_readings(path, work) if "instruments" in path.parts else pd.read_csv(path)
    table = table.astype({"series": str}).drop_duplicates(["series", "time"]).sort_values("time")
    names = table.series.unique()
    table = table[table.series.isin(names[::-(-len(names) // MOST_SERIES)])]
    length = table.groupby("series").size().max()
    figures = []
    for lead in (0, 3):
        cuts = sorted({int(np.clip(cut * length, 4, length - 1)) for cut in CUTS})
        scores = pd.concat(score_cut(table, rows, work, lead) for rows in cuts).query("plain > 0")
        figures += [np.exp(np.log(scores.error / scores.plain).mean()), scores.inside.mean()]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keeps the cut tables and results here")
    arguments = parser.parse_args()
    means: list[Array] = []

    def rows(work: Path) -> Iterator[list[object]]:
        for kind, paths in (("plates", [DATA / "instruments" / name for name in PLATES]),
                            ("other runs", [DATA / name for name in OTHERS])):
            jobs = [(path, work / kind / str(number)) for number, path in enumerate(paths)]
            figures = on_all_cores(score_run, jobs)
            yield from ([str(path.relative_to(DATA)), *row] for path, row in zip(paths, figures))
            means.append(np.mean(figures, axis=0))
            yield [f"mean of the {kind}", *means[-1]]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["run", "error", "90% intervals cover", "error, behind others", "cover"],
                    rows(arguments.work or Path(folder)))
    errors, covers = np.array(means)[:, ::2], np.array(means)[:, 1::2]
    sys.exit(bool((errors > [[0.65], [1.0]]).any() or (abs(covers - 0.9) > 0.08).any()))


if __name__ == "__main__":
    main()
