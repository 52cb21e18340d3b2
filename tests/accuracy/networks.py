"""Accuracy and calibration of `infer` on benchmarks with known networks."""
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tests.accuracy._tables import TEMPOS, infer, links, score
from tests.measure import print_table, require_shared

DATA = require_shared() / "data"
Case = tuple[Path, Path]


def dream4(size: int) -> list[Case]:
    return [(DATA / f"dream4/size{size}_{k}.csv", DATA / f"dream4/size{size}_{k}.gold.csv")
            for k in (1, 2, 3)]


BENCHMARKS = [
    ("DREAM4 size 100, networks 1-3", dream4(100), 100),
    ("DREAM4 size 10, networks 1-3", dream4(10), 10),
    ("HPN-DREAM in silico",
     [(DATA / "hpn_insilico/MD_insilico.midas.csv", DATA / "hpn_insilico/insilico.gold.csv")], 20),
    ("E. coli SOS", [(DATA / "sos/sos.csv", DATA / "sos/sos.gold.csv")], 8),
]


def accuracy_rows(work: Path) -> Iterator[list[object]]:
    for name, cases, species in BENCHMARKS:
        row: list[object] = [name]
        # Scores on few species vary more with the seed.
        seeds = range(1, 6 if species >= 100 else 31)
        for tempo, flags in TEMPOS.items():
            scores = [score(infer(table, work / f"{table.stem}-{tempo}-{seed}", "--seed", seed, *flags),
                            gold, species) for table, gold in cases for seed in seeds]
            auroc, aupr = np.mean(scores, axis=0)
            row += [f"{aupr:.3f}", f"{auroc:.3f}"]
        yield row


def calibration_rows(work: Path) -> Iterator[list[object]]:
    """Over the three networks of size 100, at the default seed."""
    parts = []
    true_edges = 0
    for table, gold in dream4(100):
        truth = pd.read_csv(gold).assign(true=1.0)
        true_edges += len(truth)
        parts.append(links(work / f"{table.stem}-refined-1").merge(truth, how="left").fillna({"true": 0}))
    edges = pd.concat(parts)
    for tenth, group in edges.groupby(np.minimum((edges.probability * 10).astype(int), 9)):
        yield [f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}", len(group), f"{group.probability.mean():.2f}",
               f"{group.true.mean():.2f}", f"{group.true.sum() / true_edges:.2f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print_table(["data", "AUPR", "AUROC", "AUPR, `--no-refine`", "AUROC, `--no-refine`"],
                    accuracy_rows(work))
        print_table(["probability", "edges", "mean probability", "share true", "share of all true edges"],
                    calibration_rows(work))


if __name__ == "__main__":
    main()
