"""Suggestions on signalling experiments: the conditions that they save, and how steady the best one is."""
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import pandas as pd

from tests.accuracy._figures import Figure, judge
from tests.accuracy._signalling import DATA, Bench, Case, on_all_cores, published
from tests.measure import BIN, KINETRACE, run

CELLS = range(101, 117)
SEEDS = range(1, 4)


def conditions_needed(cell: int) -> list[float]:
    printed = run(BIN / "bench_plate_loop", cell, "suggested", "random", "in_turn").stdout
    return [float(word) for word in printed.split()[1:]]


def closed_loop() -> Iterator[Figure]:
    suggested, random, in_turn = map(fmean, zip(*on_all_cores(conditions_needed, CELLS)))
    data = f"signalling cell, {suggested:.1f} conditions"
    yield Figure(data, f"over random choice ({random:.1f})", suggested / random, 0.5, 0.6, at_most=True)
    yield Figure(data, f"over taking turns ({in_turn:.1f})", suggested / in_turn, 0.75, 0.75, at_most=True)


def agreement(case: Case) -> float:
    """How often the best at one seed is among the best three at another."""
    def treatments(seed: int) -> list[str]:
        with tempfile.TemporaryDirectory() as out:
            run(KINETRACE, "infer", case.table, *case.flags, "--seed", seed, "--out", out, "--threads", 1)
            reasons = pd.read_csv(Path(out) / "suggestions.csv").reason
        return list(reasons.str.split(" and read | and watch |: ").str[0])

    pairs = itertools.permutations(map(treatments, SEEDS), 2)
    return fmean(set(one[:1]) <= set(other[:3]) for one, other in pairs)


def steadiness(work: Path) -> Iterator[Figure]:
    bench = Bench(work, range(101, 106))
    measured = [Case(DATA / "measured" / name / "table.csv")
                for name in ("hpn_BT20", "hpn_MCF7", "bachmann", "raia")]
    for data, cases in (("generated", bench.generated("blot") + bench.generated("live")),
                        ("published", published("blot")), ("measured", measured)):
        yield Figure(data, "best among another seed's best three",
                     fmean(on_all_cores(agreement, cases)), 0.9, 0.8)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        judge(itertools.chain(closed_loop(), steadiness(Path(scratch))))
