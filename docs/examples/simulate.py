"""Makes the simulated instrument files of the manual's two studies. It needs only Python.

    simulate.py plate FOLDER            a Gen5 export and its layout
    simulate.py read LAYOUT EXPORT      the export of another plate of the same cells
    simulate.py phosphoproteome FOLDER  a MaxQuant site table, its sample sheet and a substrate list

The proteins have real names, but the wiring is a simplification and all rates and sites are invented.
"""
import csv
import itertools
import math
import random
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

#: For each protein, its rate per minute, and the strength of each regulator; a negative one inactivates it.
CELL: dict[str, tuple[float, dict[str, float]]] = {
    "EGFR": (0.6, {"EGF": 3}),
    "RAS": (0.4, {"EGFR": 2.5, "ERK": -1}),
    "MEK": (0.3, {"RAS": 2.5}),
    "ERK": (0.25, {"MEK": 2.5}),
    "RSK": (0.12, {"ERK": 2}),
    "IGF1R": (0.4, {"IGF1": 2.5}),
    "PI3K": (0.4, {"IGF1R": 2.2, "EGFR": 0.6}),
    "AKT": (0.2, {"PI3K": 2.2}),
    "S6K": (0.08, {"AKT": 2}),
    "CREB": (0.1, {"RSK": 2}),
}
#: For each ligand, the dose in ng/ml that occupies half the receptors, and their uptake per minute.
LIGANDS = {"EGF": (10, 0.08), "IGF1": (20, 0.02)}
REPORTERS = ("EGFR", "MEK", "ERK", "RSK", "CREB", "IGF1R", "AKT", "S6K")
#: The gene of each protein that has substrates, and kinases that no treatment moves.
KINASES = {"EGFR": "EGFR", "MEK": "MAP2K1", "ERK": "MAPK1", "RSK": "RPS6KA1", "AKT": "AKT1", "S6K": "RPS6KB1"}
BYSTANDERS = ("ATM", "AURKB", "CDK1", "CSNK2A1", "PLK1", "PRKACA")
STEP_MIN = 0.1
SETTLING_MIN = 100

#: For each ligand or inhibited protein, the minutes at which its level changes, and the new levels.
Treatment = dict[str, list[tuple[float, float]]]
Row = Sequence[object]


def level_at(treatment: Treatment, name: str, minute: float) -> float:
    return ([0.0] + [level for start, level in treatment.get(name, []) if start <= minute])[-1]


def follow(treatment: Treatment, minutes: Sequence[int]) -> list[dict[str, float]]:
    """Each protein's active fraction at those times. An inhibitor blocks what its protein does to others."""
    active = dict.fromkeys(CELL, 0.05)
    on_surface = dict.fromkeys(LIGANDS, 1.0)
    read_at = {round(minute / STEP_MIN) for minute in minutes}
    course = []
    for step in range(-round(SETTLING_MIN / STEP_MIN), max(read_at) + 1):
        if step in read_at:
            course.append(dict(active))
        signal = {}
        for ligand, (half_dose, fading) in LIGANDS.items():
            dose = level_at(treatment, ligand, step * STEP_MIN)
            signal[ligand] = on_surface[ligand] * dose / (dose + half_dose)
            on_surface[ligand] += STEP_MIN * (0.01 * (1 - on_surface[ligand]) - fading * signal[ligand])
        for protein, share in active.items():
            passed = share * (1 - level_at(treatment, protein, step * STEP_MIN))
            signal[protein] = passed**2 / (passed**2 + 0.4**2)
        for protein, (rate, regulators) in CELL.items():
            effects = [strength * signal[source] for source, strength in regulators.items()]
            on = 0.03 + sum(effect for effect in effects if effect > 0)
            off = 1 - sum(effect for effect in effects if effect < 0)
            active[protein] += STEP_MIN * rate * (on * (1 - active[protein]) - off * active[protein])
    return course


def treatment_of(row: dict[str, str]) -> Treatment:
    """From a layout's row, with cells such as `50 ng/ml at 10 min` or `0.9 at 600s`."""
    treatment: Treatment = {}
    for column, cell in row.items():
        for change in cell.split(";") if ":" in column and cell else []:
            level, _, start = change.partition(" at ")
            minute = float(start[:-1]) / 60 if start.endswith("s") else float(start.removesuffix("min") or 0)
            treatment.setdefault(column.split(":")[1], []).append((minute, float(level.split()[0])))
    return treatment


def write_table(path: Path, rows: Iterable[Row], delimiter: str = ",") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def read_plate(layout: Path, export: Path) -> None:
    """Each well has its own number of cells, each reading 3% noise, and the medium glows a little."""
    chance = random.Random(layout.name)
    minutes = range(0, 61, 2)
    courses: dict[str, list[dict[str, float]]] = {}
    wells = {}
    for row in csv.DictReader(layout.read_text().splitlines()):
        light = [0.0] * len(minutes)
        if row["role"] != "blank":
            treatment = treatment_of(row)
            if str(treatment) not in courses:
                courses[str(treatment)] = follow(treatment, minutes)
            cells = chance.lognormvariate(math.log(20000), 0.05)
            light = [cells * (0.1 + shares[row["species"]]) for shares in courses[str(treatment)]]
        wells[row["well"]] = [round((400 + one) * chance.lognormvariate(0, 0.03)) for one in light]
    header: list[Row] = [[], ["Software Version", "3.0.1"], [], ["Plate Number", "Plate 1"],
                         ["Reader Type:", "Simulated"], [], ["Lum"], [], ["Time", "T Lum", *wells]]
    cycles = [[f"{minute // 60}:{minute % 60:02}:00", "37.0", *readings]
              for minute, *readings in zip(minutes, *wells.values())]
    write_table(export, [*header, *cycles], "\t")


def make_plate(folder: Path) -> None:
    """Two rows of a 384-well plate for each reporter, with a treatment in each column."""
    ligands = [("", ""), ("50 ng/ml", ""), ("", "100 ng/ml")]
    inhibitors = [("", ""), ("0.9", ""), ("", "0.9")]
    inputs = ("stim:EGF", "stim:IGF1", "inhibit:MEK", "inhibit:AKT")
    rows: list[Row] = [["well", "role", "species", "replicate", *inputs]]
    for number, letter in enumerate("ABCDEFGHIJKLMNOP"):
        reporter, replicate = REPORTERS[number // 2], number % 2 + 1
        for column, (blocked, doses) in enumerate(itertools.product(inhibitors, ligands), 1):
            rows.append([f"{letter}{column}", "sample", reporter, replicate, *doses, *blocked])
        rows.append([f"{letter}10", "blank", *[""] * 6])
    write_table(folder / "layout.csv", rows)
    read_plate(folder / "layout.csv", folder / "plate.txt")


def make_phosphoproteome(folder: Path) -> None:
    """Each reading has 15% noise, each injection its own amount, and faint sites are often missed."""
    chance = random.Random(1)
    minutes = (0, 2, 5, 10, 20, 40)
    treatments = {"untreated": (0, 0, 0), "MEKi": (0, 0.9, 0), "AKTi": (0, 0, 0.9),
                  "EGF": (50, 0, 0), "EGF_MEKi": (50, 0.9, 0), "EGF_AKTi": (50, 0, 0.9)}
    inputs = ("stim:EGF", "inhibit:MAP2K1", "inhibit:AKT1")
    sheet: list[Row] = [["run", "condition", "replicate", "time (min)", *inputs]]
    activities = {}
    for condition, levels in treatments.items():
        treatment: Treatment = {name: [(0, level)] for name, level in zip(("EGF", "MEK", "AKT"), levels)}
        course = zip(minutes, follow(treatment, minutes))
        for (minute, shares), replicate in itertools.product(course, (1, 2, 3)):
            run = f"{condition}_{minute}min_{replicate}"
            sheet.append([run, condition, replicate, minute, f"{levels[0]} ng/ml", *levels[1:]])
            # The sites of the first harvest have not yet felt the inhibitor.
            activities[run] = {gene: shares[protein] * (1 - level_at(treatment, protein, minute - STEP_MIN))
                               for protein, gene in KINASES.items()}
    injected = {run: chance.lognormvariate(0, 0.2) for run in activities}
    substrates = [["kinase", "site"]]
    sites: list[Row] = [["Protein", "Gene names", "Amino acid", "Position", "Localization prob", "Reverse",
                         *(f"Intensity {run}" for run in activities)]]
    for number, kinase in enumerate([*KINASES.values(), *BYSTANDERS] * 15 + [""] * 420, 1):
        gene, residue, position = f"SIM{number}", "Y" if kinase == "EGFR" else "S", chance.randrange(20, 900)
        if kinase:
            substrates.append([kinase, f"{gene}_{residue}{position}"])
        # A fifth of the listed sites do not follow their kinase in these cells, as in real lists.
        sensitivity = chance.uniform(3, 12) if chance.random() < 0.8 else 0
        abundance = chance.lognormvariate(math.log(2e7), 1.2)
        intensities = [abundance * (1 + sensitivity * activity.get(kinase, 0)) * injected[run] *
                       chance.lognormvariate(0, 0.15) for run, activity in activities.items()]
        seen = [round(one) if chance.random() < one / (one + 1e6) else 0 for one in intensities]
        localisation = round(1 - chance.random()**12 / 2, 3)
        sites.append([f"X{number:05}", gene, residue, position, localisation, "", *seen])
    write_table(folder / "samples.csv", sheet)
    write_table(folder / "substrates.csv", substrates)
    write_table(folder / "Phospho (STY)Sites.txt", sites, "\t")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["plate", folder]:
            make_plate(Path(folder))
        case ["read", layout, export]:
            read_plate(Path(layout), Path(export))
        case ["phosphoproteome", folder]:
            make_phosphoproteome(Path(folder))
        case _:
            sys.exit(__doc__)
