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
            header = [(name if r == 1 else "") if form == "prism" else form.format(name, r)
                      for name, r in names]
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
            rows += [[c, *(self.values[c, s, t, r] for t in TIMES)]
                     for c in CONDITIONS for r in self.replicates]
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
        planted = [(c, s, 60 * t, value) for (c, s, t, _), value in experiment.values.items()]
        assert sorted(found) == sorted(planted)


def course(header, *columns, times=TIMES):
    """Each column is a function of the row's number."""
    return [header] + [[t, *(column(at) for column in columns)] for at, t in enumerate(times)]


def wavy(at):
    return round(2 + (at * 7 % 5) / 3 + at / 50, 3)


def understood(kinetrace, tmp_path, rows, *flags):
    done = kinetrace("convert", write_text(tmp_path / "t.csv", rows, ","), *flags)
    listed = list(csv.DictReader(done.stdout.splitlines()))
    return {row["sample"] for row in listed}, {row["channel"] for row in listed}, done.stderr


@pytest.mark.parametrize("name, column", [
    ("k7", lambda at: at + 1), ("k7", lambda at: TIMES[at] * 60), ("k7", lambda at: 0.1),
    ("norm_ERK", lambda at: wavy(at) / 2), ("ERK var", lambda at: wavy(at + 1)),
    ("Mean", lambda at: round((wavy(at) + wavy(at + 2)) / 2, 2))])
def test_numbers_that_were_not_measured_are_named_and_left_out(kinetrace, tmp_path, name, column):
    rows = course(["time", "ERK", "AKT", name], wavy, lambda at: wavy(at + 2), column)
    _, species, notes = understood(kinetrace, tmp_path, rows)
    assert species == {"ERK", "AKT"} and f'not taken as readings: "{name}"' in notes


def test_numbers_that_describe_each_course_tell_series_apart(kinetrace, tmp_path):
    rows = [["time", "u", "w", "ERK"]]
    for u, w, count in [(0, 0, 7), (3, 0, 5), (0, 2, 6)]:
        rows += [[t, u, w, wavy(t + u)] for t in TIMES[:count]]
    assert understood(kinetrace, tmp_path, rows)[:2] == ({"0 0", "3 0", "0 2"}, {"ERK"})


@pytest.mark.parametrize("names, series, species", [
    (["WT_1", "WT_2", "KO_1", "KO_2"], {"WT", "KO"}, {"signal"}),
    (["WT", "WT.1", "KO", "KO.1"], {"WT", "KO"}, {"signal"}),
    (["WT si-1", "WT si-2", "KO si-1", "KO si-2"], {"WT si-1", "WT si-2", "KO si-1", "KO si-2"}, {"signal"}),
    (["WT 1", "WT 5", "KO 1", "KO 5"], {"WT 1", "WT 5", "KO 1", "KO 5"}, {"signal"}),
    (["Sample X1", "Sample X2"], {"Sample X1", "Sample X2"}, {"signal"}),
    (["R1 W1", "R1 W2", "R2 W1", "R2 W2"], {"R1", "R2"}, {"W1", "W2"}),
    (["CFP_cell1", "YFP_cell1", "CFP_cell2", "YFP_cell2"], {"cell1", "cell2"}, {"CFP", "YFP"}),
    (["ERK1", "ERK2", "MEK1", "MEK2"], {"1"}, {"ERK1", "ERK2", "MEK1", "MEK2"})])
def test_the_notes_name_each_series_and_species(kinetrace, tmp_path, names, series, species):
    found = understood(kinetrace, tmp_path, course(["time", *names], *[wavy] * len(names)))
    assert found[:2] == (series, species)
    assert all(f'"{name}"' in found[2] for name in (series | species) - {"1", "signal"})


@pytest.mark.parametrize("name, column, species", [
    ("ratio", lambda at: round(wavy(at) / wavy(at + 2), 3), {"ratio"}),
    ("ratio", lambda at: wavy(at + 1), {"pERK", "ERK", "ratio"}),
    ("pAKT", lambda at: wavy(at) / wavy(at + 2), {"pERK", "ERK", "pAKT"})])
def test_a_ratio_by_name_and_numbers_replaces_its_sources(kinetrace, tmp_path, name, column, species):
    rows = course(["time", "pERK", "ERK", name], wavy, lambda at: wavy(at + 2), column)
    assert understood(kinetrace, tmp_path, rows)[1] == species


def test_numbers_in_the_header_are_no_times_beside_a_column_of_them(kinetrace, tmp_path):
    rows = course(["TimesH", "Frame", 1, 2, 3], lambda at: at, wavy, wavy, wavy)
    series, species, notes = understood(kinetrace, tmp_path, rows)
    assert (series, species) == ({"1", "2", "3"}, {"signal"}) and '"Frame"' in notes


def test_doses_below_their_drugs_are_conditions(kinetrace, tmp_path):
    rows = [["time", "a", "a", "b", "b"], *course(["", 10, 90, 10, 90], *[wavy] * 4)]
    assert understood(kinetrace, tmp_path, rows)[:2] == ({"a 10", "a 90", "b 10", "b 90"}, {"signal"})


def test_the_user_settles_what_names_are(kinetrace, tmp_path):
    down = course(["time (min)", "EGF", "insulin"], wavy, wavy)
    across = [["", *(f"{t} min" for t in TIMES)], *list(zip(*down))[1:]]
    for rows in (down, across):
        assert "--names-are" in kinetrace("convert", write_text(tmp_path / "t.csv", rows), status=2).stderr
        assert understood(kinetrace, tmp_path, rows, "--names-are", "species")[1:] == ({"EGF", "insulin"}, "")
        assert understood(kinetrace, tmp_path, rows, "--names-are", "conditions")[0] == {"EGF", "insulin"}


@pytest.mark.parametrize("meaning, channels",
                         [("stim:EGF", {"stim:EGF"}), ("ignore", set()), ("readings", {"u"})])
def test_the_user_settles_what_a_column_is(kinetrace, tmp_path, meaning, channels):
    rows = course(["time", "u", "ERK"], lambda at: 5 * (at > 8), wavy, times=range(20))
    assert "[table_columns]" in kinetrace("convert", write_text(tmp_path / "t.csv", rows), status=2).stderr
    (tmp_path / "s.toml").write_text(f'[table_columns]\nu = "{meaning}"\n')
    assert understood(kinetrace, tmp_path, rows, "--config", "s.toml")[1] == channels | {"ERK"}


def test_a_header_may_be_a_comment_between_spaces(kinetrace, tmp_path):
    plain = course(["time", "ERK", "AKT"], wavy, lambda at: wavy(at + 1))
    marked = [["#", *plain[0]], *plain[1:]]
    assert (kinetrace("convert", write_text(tmp_path / "a.txt", marked, " ")).stdout
            == kinetrace("convert", write_text(tmp_path / "b.txt", plain, " ")).stdout)


def test_a_matrix_s_means_and_comparisons_are_no_samples(kinetrace, tmp_path):
    rows = [["Gene", "UniProt site", "a_1", "a_2", "b_1", "b_2", "Mean a", "b vs a", "adj p-val"]]
    rows += [[gene, site, *(100 * wavy(at) for at in range(7))]
             for gene, site in [("A", "S1"), ("A", "T5"), ("B", "Y7")]]
    samples, species, _ = understood(kinetrace, tmp_path, rows)
    assert (samples, species) == ({"a_1", "a_2", "b_1", "b_2"}, {"A/S1", "A/T5", "B/Y7"})


def test_rows_with_times_in_their_names_are_samples(kinetrace, tmp_path):
    rows = [["lysate", *SPECIES]] + [[f"EGF_{t}min", 100 + t, 200 + t, 300 + t] for t in TIMES]
    samples, species, notes = understood(kinetrace, tmp_path, rows)
    assert (samples, species) == ({row[0] for row in rows[1:]}, set(SPECIES)) and '"EGF_5min"' in notes
