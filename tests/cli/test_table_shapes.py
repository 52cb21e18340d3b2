"""One planted experiment, arranged and cluttered at random: it is read right, and never as something else."""
import csv
import itertools
import random

import pytest

from tests.cli.test_plate_readers import write_text, write_workbook

SPECIES = ["pERK", "pAKT", "p-S6"]
CONDITIONS = ["vehicle", "EGF", "Ab7 + EGF"]
TIMES = [0, 2, 5, 10, 30, 60, 120]
TIME_HEADERS = ["Time (min)", "time_min", "Minutes", "Time point [min]", "Time after EGF (min)"]


class Experiment:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.replicates = range(1, self.rng.choice([2, 3]) + 1)
        self.time = self.rng.choice(TIME_HEADERS)
        self.values = {key: round(self.rng.uniform(1, 90), 2)
                       for key in itertools.product(CONDITIONS, SPECIES, TIMES, self.replicates)}

    def down(self, header, labels, cells):
        """A row for each of the labels' combinations, with columns that hold no readings in any order."""
        rows = [header] + [list(cells(*label)) for label in itertools.product(*labels)]
        extras = {"notes": lambda at, row: self.rng.choice(["", "faint", "ok"]),
                  "operator": lambda at, row: "JB", "No.": lambda at, row: at,
                  "elapsed_seconds_total": lambda at, row: 60 * row[header.index(self.time)],
                  "sd": lambda at, row: round(self.rng.random(), 2)}
        for name in self.rng.sample(sorted(extras), self.rng.randrange(3)):
            rows = [rows[0] + [name]] + [row + [extras[name](at, row)] for at, row in enumerate(rows[1:], 1)]
        order = self.rng.sample(range(len(rows[0])), len(rows[0]))
        rows = [[row[at] for at in order] for row in rows]
        if self.rng.random() < 0.3:
            rows.insert(self.rng.randrange(2, len(rows)), self.rng.choice([[], rows[0]]))
        return rows

    def wide(self):
        label = self.rng.choice(["Condition", "Treatment", "Ligand", "Behandlung"])
        return self.down([label, self.time, *SPECIES], [CONDITIONS, self.replicates, TIMES],
                         lambda c, r, t: [c, t, *(self.values[c, s, t, r] for s in SPECIES)])

    def long(self):
        header = ["stimulus", self.rng.choice(["Antibody name", "Target"]), self.time,
                  self.rng.choice(["value", "Norm. signal"])]
        return self.down(header, [CONDITIONS, SPECIES, self.replicates, TIMES],
                         lambda c, s, r, t: [c, s, t, self.values[c, s, t, r]])

    def conditions_across(self):
        return self.down(["Protein", self.time, *CONDITIONS], [SPECIES, self.replicates, TIMES],
                         lambda s, r, t: [s, t, *(self.values[c, s, t, r] for c in CONDITIONS)])

    def columns(self, conditions, species):
        keys = list(itertools.product(conditions, species, self.replicates))
        return keys, [[t, *(self.values[c, s, t, r] for c, s, r in keys)] for t in TIMES]

    def header_lines(self):
        keys, rows = self.columns(CONDITIONS, SPECIES)
        outer = self.rng.randrange(2)
        order = sorted(range(len(keys)), key=lambda at: keys[at][outer])
        lines = [[keys[at][part] for at in order] for part in (outer, 1 - outer, 2)]
        if self.rng.random() < 0.5:
            lines[0] = [name if before != name else "" for before, name in zip([""] + lines[0], lines[0])]
        time_line = self.rng.randrange(3)
        return ([[self.time if at == time_line else "", *line] for at, line in enumerate(lines)]
                + [[row[0], *(row[at + 1] for at in order)] for row in rows])

    def joined_names(self):
        keys, rows = self.columns(CONDITIONS, SPECIES)
        form = self.rng.choice(["{1}_{0}_{2}", "{0} {1} rep{2}"])
        return [[self.time, *(form.format(*key) for key in keys)]] + rows

    def stacked(self):
        by_species, form = self.rng.random() < 0.5, self.rng.choice(["{}", "{}_{}", "prism"])
        rows = []
        for title in SPECIES if by_species else CONDITIONS:
            keys, body = self.columns(CONDITIONS, [title]) if by_species else self.columns([title], SPECIES)
            names = [(c if by_species else s, r) for c, s, r in keys]
            header = [(name if r == 1 else "") if form == "prism" else form.format(name, r) for name, r in names]
            rows += [[title], [self.time, *header], *body, []]
        return rows

    def times_across(self):
        header = ["Condition", "Protein", "Replicate", *(f"{t} min" for t in TIMES)]
        return [header] + [[c, s, r, *(self.values[c, s, t, r] for t in TIMES)]
                           for c, s, r in itertools.product(CONDITIONS, SPECIES, self.replicates)]

    def stacked_times_across(self):
        times, in_corner = [f"{t} min" for t in TIMES], self.rng.random() < 0.5
        rows = []
        for s in SPECIES:
            rows += [[s, *times]] if in_corner else [[s], ["", *times]]
            rows += [[c, *(self.values[c, s, t, r] for t in TIMES)] for c in CONDITIONS for r in self.replicates]
        return rows

    def cluttered(self, rows):
        if self.rng.random() < 0.3:
            rows = [["Blots of 14 March"], [], []] + rows
        if self.rng.random() < 0.3:
            rows = rows + [[], ["Mean", *[1.5] * (max(map(len, rows)) - 1)]]
        if self.rng.random() < 0.2:
            rows = [["", *row] for row in rows]
        return rows


SHAPES = ["wide", "long", "conditions_across", "header_lines", "joined_names", "stacked", "times_across",
          "stacked_times_across"]


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 200), marks=pytest.mark.long)])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_reading_keeps_its_condition_species_and_time(kinetrace, tmp_path, shape, seeds):
    for seed in seeds:
        experiment = Experiment(seed)
        rows = experiment.cluttered(getattr(experiment, shape)())
        path = (write_workbook(tmp_path / f"{seed}.xlsx", rows) if seed % 5 == 0
                else write_text(tmp_path / f"{seed}.csv", rows, ",;\t"[seed % 3]))
        found = [(row["sample"].rstrip(" 123"), row["channel"], float(row["time"]), float(row["value"]))
                 for row in csv.DictReader(kinetrace("convert", path).stdout.splitlines())]
        assert sorted(found) == sorted((c, s, 60 * t, value) for (c, s, t, _), value in experiment.values.items())
