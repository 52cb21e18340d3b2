"""Experiments with planted responses, in several designs, and the truth about each."""
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tests.accuracy._tables import Array


@dataclass
class Design:
    times: list[float] = field(default_factory=lambda: [0, 2, 5, 10, 20, 30, 60, 120])
    replicates: int = 3
    #: Those of stim:EGF. With 0 among them there is an untreated control.
    doses: list[float] = field(default_factory=lambda: [1])
    species: int = 600
    responding: float = 0.2
    #: Standard deviations in log2: of a reading, of a series' offset in one species, of a sample's loading,
    #: of how species drift in all conditions alike, and of each step of a series' own random walk.
    noise: float = 0.25
    offset: float = 0
    loading: float = 0
    drift: float = 0
    walk: float = 0
    missing: float = 0
    #: "amounts", "log2", or "ratios" to each series' time 0.
    scale: str = "amounts"
    all_rise: bool = False


def shapes(times: Array, peak: Array, kind: Array) -> Array:
    """[time, species], with a height of 1: two kinds of pulse and two of step."""
    t = np.maximum(times[:, None], 1e-9) / peak
    return np.choose(kind.astype(int), [t * np.exp(1 - t), np.exp(-np.log(t) ** 2 / 1.3), 1 - np.exp(-2 * t),
                                        t ** 3 / (0.3 + t ** 3)])


def plant(design: Design, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A wide table, and for each species its effect, its peak time if it is a pulse, and its EC50."""
    random = np.random.default_rng(seed)
    count, times = design.species, np.array(design.times, dtype=float)
    kind = random.integers(0, 4, count).astype(float)
    peak = np.exp(random.uniform(np.log(1.5 * times[1]), np.log(times[-1] / 2.5), count))
    side = np.ones(count) if design.all_rise else random.choice([1.0, 1.0, -1.0], count)
    size = side * random.uniform(0.5, 2.5, count) * (random.random(count) < design.responding)
    given = [dose for dose in design.doses if dose > 0]
    ec50 = np.exp(random.uniform(np.log(min(given) * 3), np.log(max(min(given) * 3, max(given) / 3)), count))
    slope = random.uniform(0.8, 2, count)

    def change(at: Array, dose: float) -> Array:
        if len(given) == 1:
            return np.asarray(size * shapes(at, peak, kind) * (dose > 0))
        share = dose ** slope / (dose ** slope + ec50 ** slope)
        return np.asarray(np.log2(1 + (2 ** size - 1) * share * shapes(at, peak, kind)))

    noise = design.noise * np.exp(0.3 * random.normal(size=count))
    rest = random.normal(22, 2, count) + design.drift * random.normal(size=count) * np.sqrt(
        times / times[-1])[:, None]
    names = [f"S{i + 1}" for i in range(count)]
    courses = []
    for dose in design.doses:
        for replicate in range(design.replicates):
            logs = rest + change(times, dose) + noise * random.normal(size=rest.shape)
            logs += design.offset * random.normal(size=count)
            logs += design.loading * random.normal(size=(len(times), 1))
            logs += design.walk * random.normal(size=rest.shape).cumsum(axis=0)
            logs -= logs[0] * (design.scale == "ratios")
            logs[random.random(rest.shape) < design.missing] = np.nan
            head = pd.DataFrame({"series": f"{dose:g}_{replicate}", "time": times, "stim:EGF": dose})
            values = logs if design.scale == "log2" else 2 ** logs
            courses.append(head.join(pd.DataFrame(values, columns=names)))
    fine = change(np.geomspace(times[1], times[-1], 200), max(given))
    truth = pd.DataFrame({"effect": fine[np.abs(fine).argmax(axis=0), np.arange(count)],
                          "peak_time": np.where(kind < 2, peak, np.nan),
                          "ec50": ec50 if len(given) > 2 else np.nan}, index=names)
    return pd.concat(courses), truth
