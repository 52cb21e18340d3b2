"""One simulated input of the benchmark `scale`, in the working folder."""
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks import _peers
from tests.measure import KINETRACE, run

TABLE = "run.csv"
TRUTH = "truth.csv"
SETTINGS = "experiment.toml"
RECORDING = "run.mcap"
CONDITIONS = "conditions.csv"


@dataclass
class Input:
    name: str
    species: int
    series: int
    points: int
    instrument: str = "table"
    cell: str = "generic"


@dataclass
class Timing:
    cpu_s: float
    #: None where it is part of another row's, or the browser's.
    peak_mib: float | None
    #: None where no peer does the same work.
    peer_s: float | None
    #: The 99th percentile, where the interface shows its steps.
    step_s: float | None = None


class Trial:
    """Writes the files, and keeps the peers' times that several interfaces are set against."""

    def __init__(self, data: Input, length: int) -> None:
        self.species = data.species
        self.has_sites = data.instrument == "mass_spectrometer"
        self.frames = length * data.points
        run(KINETRACE, "sim", "--table", TABLE, "--truth", TRUTH, "--seed", 909, "--species", data.species,
            "--series", data.series, "--points", self.frames, "--cell", data.cell)
        Path(SETTINGS).write_text(f'prepare.instrument = "{data.instrument}"\n')
        self.table = pd.read_csv(TABLE)
        self.write_conditions()

    def write_conditions(self) -> None:
        """Up to 96 new treatments at 20 times, within the 200,000 values that a live engine answers."""
        treatments = np.random.default_rng(0).random((min(96, 10_000 // self.species), 3)).round(2)
        times = pd.DataFrame({"time": np.linspace(0, self.table.time.max(), 20)})
        inputs = pd.DataFrame(treatments, columns=["stim:L1", "stim:L2", "inhibit:S1"])
        inputs.reset_index(names="series").merge(times, how="cross").to_csv(CONDITIONS, index=False)

    @cached_property
    def forests_s(self) -> float:
        return _peers.forests_s(*_peers.transitions(self.table))

    @cached_property
    def read_s(self) -> float:
        return _peers.pandas_read_s(Path(TABLE))

    @cached_property
    def refits_s(self) -> float:
        """A refit after each frame, which has half the rows on average."""
        return self.frames * _peers.ard_refit_s(self.table.head(len(self.table) // 2))
