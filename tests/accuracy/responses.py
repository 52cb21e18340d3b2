"""Whether responses.csv keeps its stated rate and intervals, and how much it finds. Exits 1 below a floor."""
import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tests.accuracy._planted import Design, plant
from tests.accuracy._tables import infer
from tests.measure import SHARED, print_table

DOSES = [0, *np.geomspace(0.1, 300, 8)]
DESIGNS = {
    "3 replicates": Design(),
    "a drifting control, 20% missing": Design(doses=[0, 1], drift=0.5, missing=0.2),
    "paired replicates, loading": Design(offset=0.6, loading=0.2, replicates=2),
    "one replicate": Design(replicates=1, noise=0.15),
    "one replicate with a control": Design(replicates=1, doses=[0, 1], noise=0.15, offset=0.2),
    "log2 intensities": Design(scale="log2", times=[0, 10, 20, 30, 40, 50, 60]),
    "ratios to time 0": Design(scale="ratios"),
    "80% rise, loading": Design(responding=0.8, all_rise=True, loading=0.2),
    "all rise, loading": Design(responding=1, all_rise=True, loading=0.1),
    "8 doses": Design(doses=DOSES, replicates=2, species=300, responding=0.4, noise=0.1),
    "single cells": Design(times=list(range(0, 121, 2)), replicates=15, doses=[0, 1], species=100,
                           responding=0.4, noise=0.1, offset=0.3, walk=0.05),
}


class Scorer:
    def __init__(self, work: Path, seeds: range) -> None:
        self.work, self.seeds = work, seeds
        self.misses: list[str] = []

    def responses(self, table: Path, *flags: object) -> pd.DataFrame:
        return pd.read_csv(infer(table, self.work / "out", "--effort", 0.01, *flags) / "responses.csv")

    def within(self, name: str, value: float, least: float, most: float) -> float:
        if value < least or value > most:
            self.misses.append(f"{name} is {value:.3g}, outside {least} to {most}")
        return value

    def planted(self, name: str, design: Design) -> list[object]:
        runs = []
        for seed in self.seeds:
            table, truth = plant(design, seed)
            table.to_csv(self.work / "table.csv", index=False, float_format="%.6g")
            runs.append(self.responses(self.work / "table.csv").join(truth, on="species", rsuffix="_true"))
        rows = pd.concat(runs)
        real, called = rows.effect_true != 0, rows.q <= 0.05
        found = rows[real & called]

        def covered(what: str, low: str, high: str) -> float:
            known = found[found[what + "_true"].notna()]
            value = known[what + "_true"]
            inside = ~(value < known[low] - 1e-4) & ~(value > known[high] + 1e-4)
            # Where no species is quiet, a part of what all share is taken for loading.
            least = 0.5 if design.responding == 1 else 0.8
            return self.within(f"{name}: coverage of {what}", float(inside.mean()), least, 0.98)

        return [name, self.within(f"{name}: found", float(called[real].mean()), 0.5, 1),
                self.within(f"{name}: false", float((~real)[called].mean()), 0, 0.07),
                covered("effect", "low", "high"), covered("peak_time", "peak_low", "peak_high"),
                covered("ec50", "ec50_low", "ec50_high")]

    def insulin_calls(self, values: pd.DataFrame, sheet: pd.DataFrame) -> pd.Index:
        values.to_csv(self.work / "matrix.csv")
        sheet.to_csv(self.work / "sheet.csv", index=False)
        rows = self.responses(self.work / "matrix.csv", "--samples", self.work / "sheet.csv")
        return pd.Index(rows.species[rows.q <= 0.05].unique())

    def insulin(self) -> Iterator[list[object]]:
        folder = SHARED / "data/measured/insulin_liver"
        matrix = pd.read_csv(folder / "matrix.csv", index_col=0)
        sheet = pd.read_csv(folder / "samples.csv")
        hits = pd.read_csv(folder / "limma.csv", index_col=0).q_limma_F.to_numpy() < 0.05
        called = matrix.index.isin(self.insulin_calls(matrix, sheet))
        yield ["insulin, 90 samples: limma's hits found", self.within("hits", called[hits].mean(), 0.82, 1)]
        found, false, shuffled, shuffled_few = [], [], [], []
        for seed in range(5 * self.seeds.start, 5 * self.seeds.stop):
            random = np.random.default_rng(seed)
            few = sheet.groupby("time (min)").sample(2, random_state=seed)
            few = few.assign(series=np.tile(["a", "b"], len(few) // 2))
            values = matrix[few.run].copy()
            shuffled_few.append(len(self.insulin_calls(values, few.assign(run=random.permutation(few.run)))))
            shuffled.append(len(self.insulin_calls(matrix, sheet.assign(run=random.permutation(sheet.run)))))
            null = random.random(len(values)) < 0.8
            values.loc[null] = random.permuted(values[null].to_numpy(), axis=1)
            called = matrix.index.isin(self.insulin_calls(values, few))
            found.append(called[hits & ~null].mean())
            false.append((called & null).sum() / max(called.sum(), 1))
        for name, runs, least, most in (("two replicates, 80% shuffled: hits found", found, 0.22, 1),
                                        ("the same: true false discovery rate", false, 0, 0.075),
                                        ("two replicates, labels shuffled: calls", shuffled_few, 0, 1),
                                        ("all samples, labels shuffled: calls", shuffled, 0, 1)):
            yield [name, self.within(name, float(np.mean(runs)), least, most)]

    def biosensors(self) -> list[object]:
        wanted = {("ERK", "EGF"), ("ERK", "BTC"), ("ERK", "EPR"), ("AKT", "HRG"), ("AKT", "IGF")}
        rows = self.responses(SHARED / "data/measured/biosensors/table.csv").query("q <= 0.05 and effect > 0")
        raised = wanted & set(zip(rows.species, rows.input.str.removeprefix("stim:")))
        return ["biosensors: known rises found, of 5", self.within("biosensors", len(raised), 5, 5)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[11, 15], metavar=("FIRST", "END"))
    parser.add_argument("--only", choices=["planted", "measured"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scorer = Scorer(Path(folder), range(*arguments.seeds))
        if arguments.only != "measured":
            print_table(["design", "found", "false", "size covered", "peak time covered", "EC50 covered"],
                        (scorer.planted(name, design) for name, design in DESIGNS.items()))
        if not SHARED.is_dir():
            print("SKIPPED: ../shared is absent")
        elif arguments.only != "planted":
            print_table(["measured data", "figure"], [*scorer.insulin(), scorer.biosensors()])
    sys.exit("\n".join(scorer.misses) or 0)


if __name__ == "__main__":
    main()
