"""The CPU seconds that other software takes on one thread for Kinetrace's jobs.

Most would take hours, so a sample is timed and scaled up in proportion. That favours the peer, since none
grows more slowly than its input.
"""
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import leastsq
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import ARDRegression
from statsmodels.tsa.statespace.kalman_smoother import (SMOOTHER_STATE, SMOOTHER_STATE_AUTOCOV,
                                                        SMOOTHER_STATE_COV, KalmanSmoother)
from threadpoolctl import threadpool_limits

from tests.measure import least_cpu_s

Array = NDArray[np.float64]

SAMPLED_ROWS = 20_000
BUDGET_S = 0.7


def species_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns[2:] if ":" not in name]


def transitions(table: pd.DataFrame) -> tuple[Array, Array]:
    """The levels at each time point that has a next one, and those at the next."""
    levels = table[species_of(table)].to_numpy()
    following = table.assign(row=range(len(table)))[["series", "row"]].groupby("series").row.shift(-1)
    return levels[following.notna()], levels[following.dropna().astype(int)]


def each_s(count: int, seconds: Callable[[int], float], budget_s: float) -> float:
    """The sum of seconds(0), seconds(1), ..., from as many random ones as the budget allows."""
    sampled: list[float] = []
    start_s = time.process_time()
    with threadpool_limits(1):
        for index in np.random.default_rng(0).permutation(count):
            sampled.append(seconds(index))
            if time.process_time() - start_s > budget_s:
                break
    return count * sum(sampled) / len(sampled)


def regressions_s(sources: Array, targets: Array, seconds: Callable[[Array, Array], float],
                  budget_s: float = BUDGET_S) -> float:
    rows = np.random.default_rng(0).permutation(len(sources))[:SAMPLED_ROWS]
    sample = sources[rows]
    sample_s = each_s(targets.shape[1], lambda target: seconds(sample, targets[rows, target]), budget_s)
    return sample_s * len(sources) / len(rows)


def ard_refit_s(table: pd.DataFrame) -> float:
    """ARDRegression of each species' next level, on at most the 300 species that correlate best with it."""
    def seconds(sources: Array, target: Array) -> float:
        likeness = np.abs((target - target.mean()) @ sources) / sources.std(axis=0)
        chosen = sources[:, np.argsort(-likeness)[:300]]
        return least_cpu_s(lambda: ARDRegression().fit(chosen, target))

    return regressions_s(*transitions(table), seconds)


def forests_s(sources: Array, targets: Array, budget_s: float = BUDGET_S) -> float:
    """As in dynGENIE3: for each target, 1,000 trees that try the square root of the sources at a split."""
    def seconds(sample: Array, target: Array) -> float:
        def grow_s(trees: int) -> float:
            return least_cpu_s(lambda: RandomForestRegressor(trees, max_features="sqrt").fit(sample, target))

        trees = min(1000, SAMPLED_ROWS * 5 // len(sample))
        return grow_s(trees) * 1000 / trees

    return regressions_s(sources, targets, seconds, budget_s)


def curve_fits_s(table: pd.DataFrame) -> float:
    """scipy's fit of a pulse for each species and treatment: a size and a peak time, with their errors."""
    def residuals(guess: Array, times: Array, values: Array) -> Array:
        rest, size, log_peak = guess
        return np.asarray(rest + size * times * np.exp(-log_peak - times * np.exp(-log_peak)) - values)

    species = species_of(table)
    treatments = [rows for _, rows in table.groupby([name for name in table if ":" in name])]

    def seconds(index: int) -> float:
        rows = treatments[index % len(treatments)]
        data = rows.time.to_numpy() / table.time.max(), rows[species[index // len(treatments)]].to_numpy()
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return least_cpu_s(lambda: leastsq(residuals, [data[1][0], 0.1, -1], data, full_output=True))

    return each_s(len(species) * len(treatments), seconds, BUDGET_S)


def smoothing_s(series: Sequence[Array], hidden: int) -> float:
    """One E step of the hidden-state model in statsmodels, by the faster of its two filters."""
    random = np.random.default_rng(0)

    def seconds(values: Array, univariate: bool) -> float:
        steps, species = values.shape
        model = KalmanSmoother(species, hidden, design=random.normal(size=(species, hidden)),
                               obs_cov=np.eye(species), transition=np.eye(hidden) / 2,
                               selection=np.eye(hidden), state_cov=np.eye(hidden))
        model.bind(np.ascontiguousarray(values))
        model["obs_intercept"] = random.normal(size=(species, steps))
        model["state_intercept"] = random.normal(size=(hidden, steps))
        model.initialize_known(np.zeros(hidden), np.eye(hidden))
        model.filter_univariate = univariate
        model.set_smoother_output(SMOOTHER_STATE | SMOOTHER_STATE_COV | SMOOTHER_STATE_AUTOCOV)
        return least_cpu_s(model.smooth, 2)

    return min(each_s(len(series), lambda index: seconds(series[index], univariate), 0.3)
               for univariate in (False, True))


def pandas_read_s(path: Path) -> float:
    return min(least_cpu_s(lambda: pd.read_csv(path, low_memory=low)) for low in (True, False))


def pandas_tidy_s(table: pd.DataFrame) -> float:
    """A wide table that has been read, as a long one in CSV."""
    long_s = least_cpu_s(lambda: table.melt(["series", "time"]))
    sample = table.head(1 + 10 * SAMPLED_ROWS // table.shape[1]).melt(["series", "time"])
    cells: int = len(table) * (table.shape[1] - 2)
    return long_s + least_cpu_s(lambda: sample.to_csv(index=False)) * cells / len(sample)
