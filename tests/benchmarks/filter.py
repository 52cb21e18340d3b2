"""The Kalman filter beside statsmodels' and OpenCV's, on one sparse transition that changes at each step."""
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from statsmodels.tsa.statespace.kalman_filter import MEMORY_CONSERVE, KalmanFilter
from threadpoolctl import threadpool_limits

from tests.measure import BIN, print_table, run

Array = NDArray[np.float64]


@dataclass
class Problem:
    transitions: Array
    process: Array
    noise: Array
    values: Array


def write_problem(path: Path, states: int, moving: int, steps: int) -> Problem:
    """Each moving state has itself and up to 8 sources; the others stand still."""
    random = np.random.default_rng(states)
    counts = np.where(np.arange(states) < moving, min(9, moving), 1)
    starts = np.concatenate([[0], np.cumsum(counts)])
    rows = np.repeat(np.arange(states), counts)
    columns = random.integers(moving, size=(steps, len(rows)))
    weights = random.normal(0, 0.15, columns.shape)
    columns[:, starts[:-1]] = np.arange(states)
    weights[:, starts[:-1]] = np.where(counts > 1, 0.7, 1)
    transitions = np.zeros((steps, states, states))
    np.add.at(transitions, (np.arange(steps)[:, None], rows, columns), weights)
    problem = Problem(transitions, np.where(counts > 1, 0.1, 0), random.uniform(0.1, 0.5, states),
                      random.normal(size=(steps, states)))
    indices = np.concatenate([[states, steps], starts, columns.ravel()]).astype(np.uint32)
    numbers = np.concatenate([weights.ravel(), problem.process, problem.noise, problem.values.ravel()])
    path.write_bytes(indices.tobytes() + numbers.tobytes())
    return problem


def time_statsmodels(problem: Problem, univariate: bool) -> tuple[float, Array]:
    """Its compiled loop alone, storing as little as it can."""
    steps, states = problem.values.shape
    identity = np.eye(states)
    model = KalmanFilter(states, states, design=identity, selection=identity, obs_cov=np.diag(problem.noise),
                         state_cov=np.diag(problem.process), conserve_memory=MEMORY_CONSERVE)
    model.filter_univariate = univariate
    model.bind(problem.values)
    model["transition"] = np.asfortranarray(np.roll(problem.transitions, -1, 0).transpose(1, 2, 0))
    first = problem.transitions[0]
    model.initialize_known(np.zeros(states), first @ first.T + np.diag(problem.process))
    compiled = model._filter()
    start = time.process_time()
    compiled()
    return (time.process_time() - start) / steps, np.array(compiled.filtered_state)


def time_opencv(problem: Problem) -> float:
    states = len(problem.noise)
    model = cv2.KalmanFilter(states, states, 0, cv2.CV_64F)
    model.measurementMatrix = np.eye(states)
    model.errorCovPost = np.eye(states)
    model.processNoiseCov = np.diag(problem.process)
    model.measurementNoiseCov = np.diag(problem.noise)
    seconds = []
    for transition, values in zip(problem.transitions[:max(3, 800 // states)], problem.values):
        start = time.process_time()
        model.transitionMatrix = transition
        model.predict()
        model.correct(np.reshape(values, (-1, 1)))
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def measure(states: int, moving: int, steps: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        problem = write_problem(Path(folder) / "problem", states, moving, steps)
        printed = run(BIN / "bench_filter", Path(folder) / "problem").stdout
    median, slowest, *mean = map(float, printed.split())
    timings = [time_statsmodels(problem, univariate) for univariate in (False, True)]
    for _, kept_means in timings:
        assert np.isclose(kept_means.T, mean, atol=1e-9).all(axis=1).any(), "the filters disagree"
    statsmodels = min(seconds for seconds, _ in timings)
    opencv = time_opencv(problem)
    return [states, moving, median * 1e6, slowest * 1e6, statsmodels * 1e6, opencv * 1e6,
            min(statsmodels, opencv) / median]


def main() -> None:
    cv2.setNumThreads(1)
    cases = [(8, 8, 20000), (64, 64, 500), (100, 100, 200), (300, 300, 40), (64, 8, 500), (300, 30, 40)]
    with threadpool_limits(1):
        print_table(["states", "moving", "median us", "99th percentile us", "statsmodels us", "OpenCV us",
                     "times the faster peer"], (measure(*case) for case in cases))


if __name__ == "__main__":
    main()
