"""Writing time courses, running `infer` on them and reading what it finds."""
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pandas as pd

from tests.measure import KINETRACE, run

Array = npt.NDArray[np.float64]
TEMPOS: dict[str, list[str]] = {"refined": [], "steps": ["--no-refine"]}


def write_courses(path: Path, values: Array, inputs: dict[str, Array] | None = None) -> Path:
    """Values are indexed [series, time, species], inputs [series, time]."""
    series, times, species = values.shape
    table = pd.DataFrame(values.reshape(-1, species), columns=[f"S{i + 1}" for i in range(species)])
    table.insert(0, "time", np.tile(np.arange(times), series))
    table.insert(0, "series", np.repeat(np.arange(series), times))
    for name, levels in (inputs or {}).items():
        table[name] = levels.ravel()
    table.to_csv(path, index=False, float_format="%.6g")
    return path


def infer(table: Path, out: Path, *flags: object) -> Path:
    run(KINETRACE, "infer", table, "--out", out, *flags)
    return out


def links(out: Path) -> pd.DataFrame:
    """The edges between species."""
    edges = pd.read_csv(out / "edges.csv")
    return edges[~edges.source.str.contains(":")]
