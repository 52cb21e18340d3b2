"""Predictions of treatments that were not in the data, and how well validation foretells their error."""
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd

from tests.accuracy._figures import Figure, judge
from tests.accuracy._signalling import DATA, Bench, on_all_cores, published, reference_tool
from tests.measure import KINETRACE, run

SEEDS = range(101, 121)


@dataclass
class Score:
    ratio: float
    covered: float
    validated_ratio: float
    validated_covered: float


def score(folder: Path) -> Score:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        run(KINETRACE, "infer", folder / "readings.csv", "--predict", folder / "untried.csv", "--out", out,
            "--threads", 1)
        scorer = reference_tool("score_predictions")
        error, look_up, covered = scorer.score_predictions(out / "predictions.csv", folder)
        validation = json.loads((out / "summary.json").read_text())["groups"][0]["validation"]
    return Score(error / look_up, covered, validation["error"] / validation["look_up_error"],
                 validation["covered"])


def simulated(data: str, folders: list[Path], target: float, floor: float) -> Iterator[Figure]:
    scores = on_all_cores(score, folders)
    yield Figure(data, "error over the look-up's", geometric_mean(one.ratio for one in scores), target, floor,
                 at_most=True)
    covered = fmean(one.covered for one in scores)
    yield Figure(data, "90% intervals cover, at least", covered, 0.85, 0.84)
    yield Figure(data, "90% intervals cover, at most", covered, 0.95, 0.96, at_most=True)
    yield Figure(data, "validation: error over the look-up's",
                 geometric_mean(one.validated_ratio for one in scores), 1, 1.2, at_most=True)
    yield Figure(data, "validation: covered", fmean(one.validated_covered for one in scores), 0.85, 0.8)


def held_out_inhibitor(line: str, work: Path) -> Iterator[Figure]:
    folder = DATA / "measured" / line
    run(KINETRACE, "infer", folder / "table.csv", "--prior", folder / "prior.csv", "--predict",
        folder / "heldout_mtor.csv", "--out", work / line)

    def by_stimulus(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(series=table.series.str.split("_").str[-1])

    def logs(table: pd.DataFrame) -> pd.Series:
        species = [name for name in table.columns[2:] if ":" not in name]
        return np.log2(by_stimulus(table).groupby(["series", "time"])[species].mean().stack())

    truth = logs(pd.read_csv(folder / "heldout_mtor.csv"))
    copied = logs(pd.read_csv(folder / "table.csv").query("series.str.startswith('DMSO')"))
    ours = by_stimulus(pd.read_csv(work / line / "predictions.csv")).set_index(["series", "time", "species"])
    shared = truth.index.intersection(copied.index)
    truth, ours = truth[shared], ours.loc[shared]
    error, copying = (np.sqrt(((guess - truth) ** 2).mean())
                      for guess in (np.log2(ours["mean"].values), copied[shared]))
    yield Figure(line, f"log2 error (copying the uninhibited curve: {copying:.2f})", error, copying,
                 0.95 * copying, at_most=True)
    inside = (ours.low.values <= 2 ** truth) & (2 ** truth <= ours.high.values)
    yield Figure(line, "90% intervals cover the noisy readings", inside.mean(), 0.75, 0.65)


def figures(work: Path) -> Iterator[Figure]:
    for design in ("blot", "live"):
        cases = Bench(work, SEEDS).generated(design)
        yield from simulated(f"generated, {design}", [case.table.parent for case in cases], 0.55, 0.5)
        cases = published(design)
        yield from simulated(f"published, {design}", [case.table.parent for case in cases], 0.8, 0.85)
    for line in ("hpn_BT20", "hpn_MCF7"):
        yield from held_out_inhibitor(line, work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        judge(figures(Path(scratch)))
