"""Engine::step beside refitting with ARDRegression, and `infer` beside dynGENIE3's forests, on one core."""
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tests.benchmarks._peers import ard_refit_s, forests_s, transitions
from tests.measure import BIN, KINETRACE, SHARED, print_table, run


def step_rows(work: Path) -> Iterator[list[object]]:
    for species, last in ((8, 100000), (100, 100000), (300, 10000)):
        run(KINETRACE, "sim", "--table", work / "t.csv", "--species", species, "--series", 1, "--points", 200,
            "--process-noise", 0.1)
        refit = ard_refit_s(pd.read_csv(work / "t.csv"))
        lines = run(BIN / "bench_step", species, 200, 1000, last).stdout.splitlines()
        early, middle, late, sums = (list(map(float, line.split())) for line in lines)
        yield [species, early[0] * 1e6, early[1] * 1e6, refit / early[0],
               f"{late[0] / middle[0]:.2f} at {last:,}", int(late[2]), sums[0] / sums[1]]


def infer_rows(work: Path) -> Iterator[list[object]]:
    table = SHARED / "data/dream4/size100_1.csv"
    if not table.exists():
        print("SKIPPED: ../shared is absent")
        return
    forests = forests_s(*transitions(pd.read_csv(table)), budget_s=5)
    infer = (KINETRACE, "infer", table, "--out", work / "out", "--threads")
    one, two = (min((run(*infer, threads) for _ in range(5)), key=lambda done: done.wall_s)
                for threads in (1, 2))
    yield [one.cpu_s, forests, forests / one.cpu_s, one.wall_s / two.wall_s]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["species", "median step, us", "99th percentile, us", "times faster than an ARD refit",
                     "late step over step 1,000", "longest wait, steps", "sums over streaming"],
                    step_rows(Path(folder)))
        print_table(["`infer`, CPU s", "forests, CPU s", "times less CPU", "gain from a second core"],
                    infer_rows(Path(folder)))


if __name__ == "__main__":
    main()
