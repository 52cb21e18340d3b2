"""Ordinary acts in random order against `serve --watch`. Each run must be what `infer` makes of its files."""
import json
import random
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.cli.live import Engine, eventually
from tests.cli.test_watch import first_reads

WELLS = ("A1", "A2", "A3", "A4")
CHANNELS = ("ERK", "AKT")
CYCLES = 7
#: What a table should say, and what was typed instead.
TYPOS = (("ERK", "ERKx"), ("\nA2,", "\nA22,"), ("\nA3,10,", "\nA3,100,"), ("stim:TGF", "stim:TFG"),
         ("ERK,AKT", "AKT,ERK"))

RESULTS = ("--out", "out", "--all-edges")

Program = Callable[..., Any]


class Experiment:
    """A plate reader's export, or a table that someone types."""

    def __init__(self, number: int, is_table: bool, layout: str, chance: random.Random) -> None:
        self.number = number
        self.name = f"table{number}" if is_table else f"plate{number}"
        self.file = self.name + (".csv" if is_table else ".txt")
        self.is_table = is_table
        self.layout = layout
        self.cycles = 0
        self.typo = chance.choice(TYPOS) if is_table else None
        self.values = {(cycle, well, channel): round(chance.uniform(100, 900), 2)
                       for cycle in range(CYCLES) for well in WELLS for channel in CHANNELS}

    def text(self) -> str:
        return self.table() if self.is_table else self.gen5()

    def table(self) -> str:
        rows = [f"{well},{5 * cycle},{self.values[cycle, well, 'ERK']},{self.values[cycle, well, 'AKT']},"
                f"{int(well == 'A1' and cycle > 1)}\n" for cycle in range(self.cycles) for well in WELLS]
        text = "series,time (min),ERK,AKT,stim:TGF\n" + "".join(rows)
        return text.replace(*self.typo) if self.typo else text

    def gen5(self) -> str:
        lines = ["Software Version\t3.11", "", "Plate Number\tPlate 1", "Date\t3/14/2024",
                 f"Time\t{8 + self.number}:00:00", "Reader Type:\tSynergy H1", ""]
        for channel in CHANNELS:
            lines += [channel, "", "\t".join(["Time", f"T° {channel}", *WELLS])]
            for cycle in range(self.cycles):
                values = [str(self.values[cycle, well, channel]) for well in WELLS]
                lines.append("\t".join([f"0:{5 * cycle:02}:00", "37.0", *values]))
            lines.append("")
        return "\n".join(lines) + "\n"


class Lab:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.exports = folder / "exports"
        self.exports.mkdir()
        self.chance = random.Random(seed)
        self.experiments: list[Experiment] = []
        self.save_next_layout()
        self.engine = Engine(folder, "--watch", "exports", "--layout", "layout.csv", *RESULTS)

    def new_layout(self) -> str:
        ligand = self.chance.choice(["EGF", "IGF"])
        rows = [f"{well},{self.chance.randrange(99)} at 5 min\n" for well in WELLS]
        return f"well,stim:{ligand}\n" + "".join(rows)

    def save(self, experiment: Experiment) -> None:
        (self.exports / experiment.file).write_text(experiment.text())

    def begin(self, is_table: bool, cycles: int) -> Experiment:
        self.experiments.append(Experiment(len(self.experiments), is_table, self.layout, self.chance))
        self.experiments[-1].cycles = cycles
        self.save(self.experiments[-1])
        return self.experiments[-1]

    def wait_for_runs(self) -> None:
        """In a lab, minutes pass between the start of a plate and the saving of the next layout."""
        eventually(lambda: len(self.engine.results_folders()) == len(self.experiments))
        for folder in self.engine.results_folders().values():
            eventually((folder / "layout-used.csv").exists)

    def start_two_readers(self) -> None:
        plates = [self.begin(is_table=False, cycles=1) for _ in range(2)]
        self.let_the_watch_look()
        for plate in plates:
            plate.cycles = 2
            self.save(plate)
        self.wait_for_runs()

    def start_a_table(self) -> None:
        self.begin(is_table=True, cycles=4)
        self.wait_for_runs()

    def copy_in_another_export(self) -> None:
        self.begin(is_table=False, cycles=CYCLES)
        self.wait_for_runs()

    def read_a_cycle(self) -> None:
        for experiment in self.experiments:
            experiment.cycles = min(CYCLES, experiment.cycles + self.chance.randrange(2))
            self.save(experiment)

    def stall_while_writing(self) -> None:
        experiment = self.chance.choice(self.experiments)
        lines = experiment.text().splitlines(keepends=True)
        (self.exports / experiment.file).write_text("".join(lines[:-self.chance.randrange(1, 8)]))
        self.let_the_watch_look()
        self.save(experiment)

    def keep_a_copy(self) -> None:
        experiment = self.chance.choice([one for one in self.experiments if not one.typo])
        shutil.copy(self.exports / experiment.file, self.exports / f"copy of {experiment.file}")

    def save_next_layout(self) -> None:
        self.layout = self.new_layout()
        (self.folder / "layout.csv").write_text(self.layout)

    def correct_a_layout(self) -> None:
        experiment = self.chance.choice(self.experiments)
        experiment.layout = self.new_layout()
        (self.folder / f"{experiment.name}.layout.csv").write_text(experiment.layout)

    def correct_typos(self) -> None:
        for experiment in self.experiments:
            experiment.typo = None
            self.save(experiment)

    def lose_power(self) -> None:
        self.engine.kill()
        self.read_a_cycle()
        self.engine.start()

    def restart(self) -> None:
        self.engine.stop()
        self.engine.start()

    def let_the_watch_look(self) -> None:
        """Files are read oldest first, so it has seen all others when it speaks of this one."""
        note = f"note{self.chance.getrandbits(32)}.txt"
        (self.exports / note).write_text("Thawed new cells.\n")
        eventually(lambda: note in self.engine.log)


def assert_as_inferred(kinetrace: Program, live: Path, *arguments: object) -> None:
    expected = live.parent / "expected"
    kinetrace("infer", *arguments, "--all-edges", "--out", expected)
    assert json.loads((live / "summary.json").read_text())["final"]
    for name in ("edges.csv", "states.csv"):
        assert (live / name).read_text() == (expected / name).read_text(), (live, arguments)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 21))])
def test_every_run_of_a_day_is_as_inferred(kinetrace: Program, tmp_path: Path, seed: int) -> None:
    lab = Lab(tmp_path, seed)
    with lab.engine as engine:
        acts = list(Counter({lab.start_two_readers: 1, lab.start_a_table: 2, lab.copy_in_another_export: 1,
                             lab.read_a_cycle: 6, lab.stall_while_writing: 2, lab.keep_a_copy: 2,
                             lab.save_next_layout: 3, lab.correct_a_layout: 2, lab.correct_typos: 1,
                             lab.lose_power: 1, lab.restart: 1}).elements())
        lab.chance.shuffle(acts)
        for act in [lab.copy_in_another_export, *acts, lab.correct_typos]:
            print(act.__name__)
            act()
            if lab.chance.random() < 0.5:
                lab.let_the_watch_look()
        lab.let_the_watch_look()
        assert "Choose one with --run" in engine.run("mark", "--end", status=2)
        assert len(engine.run("runs").splitlines()) == 1 + len(lab.experiments)
        for experiment in lab.experiments:
            results = engine.finish(experiment.name)
            layout = results / "layout-used.csv"
            assert layout.read_text() == experiment.layout
            assert_as_inferred(kinetrace, results, lab.exports / experiment.file, "--layout", layout)
            if not experiment.is_table:
                # A layout can also be put over the recording of a run that was corrected.
                recording = "recording.mcap" if results.name == "out" else f"recording.{results.name}.mcap"
                copy = shutil.copy(layout, tmp_path / "again.csv")
                assert_as_inferred(kinetrace, results, tmp_path / "out" / recording, "--layout", copy)
        engine.stop()
    for recording in (tmp_path / "out").glob("*.mcap"):
        kinetrace("replay", recording, "--verify")


@pytest.mark.parametrize("typo", ["column.csv", "series.csv", "time.csv"])
def test_reference_typos_leave_no_trace(kinetrace: Program, tmp_path: Path, shared: Path, typo: str) -> None:
    case = shared / "cases/live/fixed-typo-stays"
    (tmp_path / "w").mkdir()
    shutil.copyfile(case / typo, tmp_path / "w/d.csv")
    with Engine(tmp_path, "--watch", "w", *RESULTS) as engine:
        engine.status(lambda status: status["frames"] >= 20)
        shutil.copyfile(case / "right.csv", tmp_path / "w/d.csv")
        assert_as_inferred(kinetrace, engine.finish("d"), case / "right.csv")
    assert_as_inferred(kinetrace, tmp_path / "out", "out/recording.mcap")


def test_reference_plates_keep_cycles_and_layouts(kinetrace: Program, tmp_path: Path, shared: Path) -> None:
    case = shared / "cases/live/stray-file-ends-run"
    (tmp_path / "w").mkdir()
    shutil.copyfile(case / "layoutA.csv", tmp_path / "layout.csv")
    (tmp_path / "w/A.txt").write_bytes(first_reads((case / "A.txt").read_bytes(), 8))
    with Engine(tmp_path, "--watch", "w", "--layout", "layout.csv", *RESULTS) as engine:
        engine.status(lambda status: status["frames"] == 8)
        shutil.copyfile(case / "layoutB.csv", tmp_path / "layout.csv")
        shutil.copyfile(case / "B.txt", tmp_path / "w/B.txt")
        engine.status(lambda status: status["other_runs"])
        shutil.copyfile(case / "A.txt", tmp_path / "w/A.txt")
        for name in "AB":
            layout = case / f"layout{name}.csv"
            assert_as_inferred(kinetrace, engine.finish(name), case / f"{name}.txt", "--layout", layout)
