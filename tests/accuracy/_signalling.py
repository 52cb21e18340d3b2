"""Benchmarks with a known network, and what `infer` makes of them."""
import importlib
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import pandas as pd

from tests.measure import KINETRACE, require_shared, run

DATA = require_shared() / "data"
Pair = tuple[str, str]
Given = TypeVar("Given")
Made = TypeVar("Made")


def reference_tool(name: str) -> ModuleType:
    """One of the scorers and generators that come with the data."""
    sys.path.insert(0, str(require_shared() / "tools"))
    sys.dont_write_bytecode = True
    return importlib.import_module(name)


@dataclass(frozen=True)
class Case:
    table: Path
    gold: Path | None = None
    flags: tuple[object, ...] = ()

    def given(self, *flags: object) -> "Case":
        return Case(self.table, self.gold, self.flags + flags)


@dataclass
class Outcome:
    """Edges between species, unless a name says otherwise."""
    all_edges: pd.DataFrame
    edges: dict[Pair, float]
    gold: set[Pair]
    announced: list[Pair]
    species: int
    outliers: int
    cpu_s: float

    def sure(self) -> set[Pair]:
        return {pair for pair, probability in self.edges.items() if probability > 0.9}

    def scores(self) -> tuple[float, float]:
        """AUROC and AUPR."""
        auroc, aupr = reference_tool("score").score(self.edges, self.gold, self.species)
        return auroc, aupr


def analyse(job: tuple[Case, Path]) -> Outcome:
    case, out = job
    cpu_s = run(KINETRACE, "infer", case.table, "--out", out, "--threads", 1, *case.flags).cpu_s
    scorer = reference_tool("score")
    events = pd.read_csv(out / "edge_history.csv").query("event == 'appeared'")
    gold = scorer.read_gold(case.gold) if case.gold else set()
    outliers = len(pd.read_csv(out / "outliers.csv"))
    species = pd.read_csv(out / "states.csv", usecols=["species"]).species.nunique()
    return Outcome(pd.read_csv(out / "edges.csv"), scorer.read_edges(out / "edges.csv"),
                   {pair for pair in gold if ":" not in pair[0]},
                   [pair for pair in zip(events.source, events.target) if ":" not in pair[0]],
                   species, outliers, cpu_s)


def generate(job: tuple[Path, str, int, bool]) -> Case:
    folder, design, seed, links = job
    if not (folder / "answers.csv").exists():
        reference_tool("make_signalling").make(folder, design, 24, seed, links=links)
    return Case(folder / "readings.csv", folder / "gold.csv")


def on_all_cores(work: Callable[[Given], Made], jobs: Iterable[Given]) -> list[Made]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, jobs))


class Bench:
    """Runs each case once, however many rows of the scoreboard read it."""

    def __init__(self, work: Path, seeds: range) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.work = work
        self.seeds = seeds
        self.known: dict[Case, Outcome] = {}

    def outcomes(self, cases: list[Case]) -> list[Outcome]:
        new = [case for case in dict.fromkeys(cases) if case not in self.known]
        folders = [self.work / "results" / str(len(self.known) + number) for number in range(len(new))]
        self.known.update(zip(new, on_all_cores(analyse, zip(new, folders))))
        return [self.known[case] for case in cases]

    def generated(self, design: str, links: bool = True) -> list[Case]:
        seeds = self.seeds if links else self.seeds[::2]
        return on_all_cores(generate, [(self.work / f"{design}-{seed}-{links}", design, seed, links)
                                       for seed in seeds])


def published(design: str) -> list[Case]:
    return [Case(folder / "readings.csv", folder / "gold.csv")
            for folder in sorted((DATA / "published_models").glob(f"*_{design}"))]


def dream4(size: int) -> list[Case]:
    return [Case(DATA / f"dream4/size{size}_{k}.csv", DATA / f"dream4/size{size}_{k}.gold.csv")
            for k in (1, 2, 3)]


def at_seeds(cases: list[Case], count: int) -> list[Case]:
    return [case.given("--seed", seed) for case in cases for seed in range(1, count + 1)]
