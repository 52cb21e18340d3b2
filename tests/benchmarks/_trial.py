"""One simulated input of the benchmark `scale`, in the working folder."""
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tests.benchmarks import _peers
from tests.measure import KINETRACE, run

TABLE = "run.csv"
TRUTH = "truth.csv"
SETTINGS = "experiment.toml"
RECORDING = "run.mcap"


@dataclass
class Input:
    name: str
    species: int
    series: int
    points: int
    instrument: str = "table"


@dataclass
class Timing:
    cpu_s: float
    peak_mib: float
    #: None where no peer does the same work.
    peer_s: float | None
    #: The 99th percentile, where the interface shows its steps.
    step_s: float | None = None


class Trial:
    """Writes the files, and keeps the peers' times that several interfaces are set against."""

    def __init__(self, data: Input, length: int) -> None:
        self.species = data.species
        self.frames = length * data.points
        run(KINETRACE, "sim", "--table", TABLE, "--truth", TRUTH, "--seed", 909, "--species", data.species,
            "--series", data.series, "--points", self.frames)
        Path(SETTINGS).write_text(f'prepare.instrument = "{data.instrument}"\n')
        self.table = pd.read_csv(TABLE)

    @cached_property
    def read_s(self) -> float:
        return _peers.pandas_read_s(Path(TABLE))

    @cached_property
    def refits_s(self) -> float:
        """A refit after each frame, which has half the rows on average."""
        return self.frames * _peers.ard_refit_s(self.table.head(len(self.table) // 2))
