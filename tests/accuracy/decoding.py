"""How often `kinetrace decode` recovers rate equations exactly from exact rates, in 50 trials each."""
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

from tests.measure import KINETRACE, print_table, run

Array = NDArray[np.float64]
METHODS = ["l2", "l1", "random", "optimised", "sparsest"]
SHAPES = ["linear", "activation", "inhibition", "constant"]
# Chang, Gray and Tomlin's examples, by target and then by shape and source.
RING = np.array([[-0.3, 0, 0, 0, 1.2, 0, 0, 0, 0], [0, -0.25, 0, 0, 0, 0, 0, 0, 2.2],
                 [0, 0, -0.35, 0.9, 0, 0, 0, 0, 0]])
FULL = np.array([[-0.25, 0, 0, 0, 1.2, 1.25, 0, 0, 0], [0, -0.23, 0, 0, 0, 0, 2.8, 0, 2.1],
                 [0, 0, -0.26, 0, 0, 0, 2.7, 1.8, 0]])


def linear_system(random: np.random.Generator) -> Array:
    """Five species with ten terms, at least one for each."""
    chosen = np.eye(5, dtype=bool)[random.permutation(5)]
    chosen.flat[random.choice(np.flatnonzero(~chosen), 5, replace=False)] = True
    return np.where(chosen, random.normal(size=(5, 5)), 0)


def make_table(equations: Array, series: int, points: int, corrupt: bool,
               random: np.random.Generator) -> pd.DataFrame:
    species, terms = equations.shape

    def rates(_: float, x: Array) -> Array:
        return np.array(equations @ np.concatenate([x, x**4 / (1 + x**4), 1 / (1 + x**4)])[:terms])

    rows = []
    times = 0.5 * np.arange(points)
    for number in range(series):
        course = solve_ivp(rates, (0, times[-1]), random.uniform(0.2, 2, species), t_eval=times).y.T
        for time, levels in zip(times, course):
            rate = rates(float(time), levels)
            rate[random.integers(species)] += corrupt * 0.5 * np.linalg.norm(rate) * random.choice([-1, 1])
            rows.append([number, time, *levels, *rate])
    names = [f"x{index}" for index in range(species)]
    return pd.DataFrame(rows, columns=["series", "time", *names, *(f"rate:{name}" for name in names)])


def recovered(table: Path, equations: Array, method: str) -> bool:
    species, terms = equations.shape
    dictionary = ["--hill", "4"] if terms > species else ["--no-constant"]
    run(KINETRACE, "decode", table, "--out", table.parent / "out", "--method", method, *dictionary)
    found = np.zeros_like(equations)
    for term in pd.read_csv(table.parent / "out/terms.csv").itertuples():
        found[int(term.target[1:]), SHAPES.index(term.shape) * species + int(term.source[1:])] = term.weight
    return bool(np.abs(found - equations).max() < 1e-6)


def measure(name: str, system: Callable[[np.random.Generator], Array], series: int, points: int,
            corrupt: bool) -> list[object]:
    random = np.random.default_rng(1)
    successes = np.zeros(len(METHODS), dtype=int)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "rates.csv"
        for _ in range(50):
            equations = system(random)
            make_table(equations, series, points, corrupt, random).to_csv(table, index=False)
            successes += [recovered(table, equations, method) for method in METHODS]
    return [name, f"{series} x {points}", *successes]


def main() -> None:
    print_table(["system", "series x points", *METHODS],
                [measure("5 species, linear, 10 terms", linear_system, 1, 4, False),
                 measure("3 genes, Hill, 6 terms", lambda _: RING, 1, 5, False),
                 measure("3 genes, Hill, 9 terms", lambda _: FULL, 1, 5, False),
                 measure("the same", lambda _: FULL, 2, 5, False),
                 measure("6 terms, one gene corrupted at each point", lambda _: RING, 16, 5, True),
                 measure("9 terms, likewise", lambda _: FULL, 16, 5, True)])


if __name__ == "__main__":
    main()
