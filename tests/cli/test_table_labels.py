"""Which columns of a lab's table, matrix or sample sheet name series, species and samples."""
import csv
import itertools

import pytest

from tests.cli.test_plate_readers import write_text
from tests.cli.test_table_shapes import understood

TIMES = [0, 5, 15, 30, 60]


def amount(at):
    return round(1.3 + (at * 0.618) % 1 + (at * at * 0.137) % 1, 3)


def table(header, *factors, cells=lambda *levels: levels):
    """A row for each combination of the factors, filled up with amounts that all differ."""
    rows, count = [header], itertools.count()
    for levels in itertools.product(*factors):
        row = list(cells(*levels))
        rows.append(row + [amount(next(count)) for _ in header[len(row):]])
    return rows


def listed(kinetrace, tmp_path, rows):
    lines = kinetrace("convert", write_text(tmp_path / "t.csv", rows)).stdout.splitlines()
    return sorted((row["sample"], row["channel"], float(row["time"]), float(row["value"]))
                  for row in csv.DictReader(lines))


@pytest.mark.parametrize("header", ["sample", "condition", "group", "Sample name"])
@pytest.mark.parametrize("name", ["{0}_{1}", "{0} {1} min", "T{1}-{0}", "{0}{2}", "{0}_{1}min"])
def test_the_series_in_the_names_of_samples_is_found(kinetrace, tmp_path, header, name):
    plain = table(["condition", "time", "gene", "value"], ["WT", "変異"], TIMES, ["FOS", "JUN"])
    named = [[header, *plain[0][1:]]]
    named += [[name.format(row[0], row[1], 100 + at // 2), *row[1:]] for at, row in enumerate(plain[1:])]
    assert listed(kinetrace, tmp_path, named) == listed(kinetrace, tmp_path, plain)


@pytest.mark.parametrize("header, name", [("sample", "lysate {}"), ("mouse", "{}"), ("lysis", "0{}_RPPA"),
                                          ("clone name", "4E{}b2")])
def test_samples_taken_at_one_time_do_not_break_up_a_series(kinetrace, tmp_path, header, name):
    plain = table(["treatment", "time", "gene", "value"], ["a", "b"], TIMES, [1, 2], ["FOS", "JUN"],
                  cells=lambda treatment, time, _, gene: [treatment, time, gene])
    plain[0][3] = "level"
    named = [[header, *plain[0]]]
    named += [[name.format(101 + at // 2), *row] for at, row in enumerate(plain[1:])]
    assert listed(kinetrace, tmp_path, named) == listed(kinetrace, tmp_path, plain)


def test_conditions_taken_at_the_same_single_time_stay_apart(kinetrace, tmp_path):
    rows = table(["condition", "time", "ERK"], [("rest", 0), ("hot", 5), ("cold", 5)], [1, 2],
                 cells=lambda sample, _: sample)
    assert understood(kinetrace, tmp_path, rows)[0] == {"rest", "hot", "cold"}


@pytest.mark.parametrize("rows, series, species", [
    (table(["time", 30, 10, 0.5], TIMES), {"30", "10", "0.5"}, {"signal"}),
    (table(["time", 340, 380], TIMES), {"1"}, {"340", "380"}),
    (table(["stim", "what", "time", "mean", "ci"], "ab", ["pERK", "pS6K"], TIMES),
     {"a", "b"}, {"pERK", "pS6K"}),
    (table(["plasmid", "time", "GFP"], ["pUC19", "pBR322"], TIMES), {"pUC19", "pBR322"}, {"GFP"}),
    (table(["Cytokine", "Marker", "time", "MFI"], ["IL2", "IL7"], "AB", TIMES), {"IL2", "IL7"}, {"A", "B"}),
    (table(["Site", "Gene", "time", "value"], ["S9", "Y21"], "A", TIMES), {"1"}, {"A_S9", "A_Y21"}),
    (table(["Gene", "Site", "time", "value"], "A", ["liver", "gut"], TIMES), {"liver", "gut"}, {"A"}),
    (table(["time", "ERK mean", "ERK lower", "ERK upper", "ERK St Dev", "MAX"], TIMES),
     {"1"}, {"ERK mean", "MAX"}),
    (table(["track", "time", "x", "y", "Area", "H2A.X"], [1, 2], TIMES), {"1", "2"}, {"H2A.X"}),
    (table(["time", "x", "y", "area"], TIMES), {"1"}, {"x", "y", "area"}),
    (table(["target", "time", "Ct", "ddCt", "2^-ddCt"], "AB", TIMES), {"1"}, {"A", "B"}),
    (table(["group", "id", "0 min", "5 min", "9 min"], "ab", [1, 2]),
     {"a 1", "a 2", "b 1", "b 2"}, {"value"}),
    (table(["Drug", "Protein", "0 min", "5 min"], ["u", "v"], "AB"), {"u", "v"}, {"A", "B"}),
], ids=lambda case: " ".join(map(str, case[0])) if isinstance(case, list) else "")
def test_series_and_species(kinetrace, tmp_path, rows, series, species):
    assert understood(kinetrace, tmp_path, rows)[:2] == (series, species)


def test_a_cluster_of_sites_is_no_treatment(kinetrace, tmp_path):
    rows = table(["Gene", "Cluster", "Site", "0 min", "5 min"], "AB", [("up", "S1"), ("down", "T2")],
                 cells=lambda gene, site: [gene, *site])
    assert len(understood(kinetrace, tmp_path, rows)[1]) == 4


@pytest.mark.parametrize("rows, remedy", [
    (table(["gene", "time", "Cq"], "AB", TIMES), "2^-ddCt"),
    (table(["time", "LPS", "pIC", "CpG"], TIMES), "--names-are"),
    (table(["time", "HeLa", "T47D"], TIMES), "--names-are"),
    ([["X", "X.1", "Raw", "X.2", "X.3", "Normalized", "X.4", "X.5"]]
     + table(["peptide", "charge", *"abcabc"], "ABC"),
     "keep only one kind"),
])
def test_what_the_file_leaves_open_is_refused(kinetrace, tmp_path, rows, remedy):
    assert remedy in kinetrace("convert", write_text(tmp_path / "t.csv", rows), status=2).stderr


def test_readings_of_harvested_wells_are_no_layout(kinetrace, tmp_path):
    wells = (f"B{number}" for number in itertools.count(1))
    rows = table(["Time", "Well", "Treatment", "pERK"], TIMES, "ab", cells=lambda t, c: [t, next(wells), c])
    assert listed(kinetrace, tmp_path, rows) == sorted((c, "pERK", t, value) for t, _, c, value in rows[1:])


def test_a_matrix_s_ids_and_empty_columns_are_no_samples(kinetrace, tmp_path):
    rows = table(["scan_id", "gene", "locus", "mod_sites", "average a", "average b", "average c"],
                 "AB", [7, 9], cells=lambda gene, site: [site, gene, "", f"Y{site}"])
    assert understood(kinetrace, tmp_path, rows)[:2] == (set(rows[0][4:]), {"A/Y7", "A/Y9", "B/Y7", "B/Y9"})


def test_of_progenesis_quantities_the_normalised_are_read(kinetrace, tmp_path):
    rows = table(["Accession", "Peptide count", *"abcabc"], "ABC")
    above = [["", "", "Normalized abundance", "", "", "Raw abundance", "", ""],
             ["", "", "one", "", "", "one", "", ""]]
    lines = kinetrace("convert", write_text(tmp_path / "t.csv", above + rows)).stdout.splitlines()
    assert ({(row["channel"], row["sample"]): float(row["value"]) for row in csv.DictReader(lines)}
            == {(row[0], sample): value for row in rows[1:] for sample, value in zip("abc", row[2:])})


def test_perseus_rows_of_types_are_passed_over(kinetrace, tmp_path):
    rows = table(["Gene", "a", "b", "c"], "ABCD")
    rows.insert(1, ["#!{Type}T", "E", "E", "E"])
    assert understood(kinetrace, tmp_path, rows)[:2] == (set("abc"), set("ABCD"))


def courses(kinetrace, tmp_path, runs, sheet=None):
    """Each series' times."""
    arguments = ["--samples", write_text(tmp_path / "sheet.csv", sheet)] if sheet else []
    matrix = write_text(tmp_path / "m.csv", table(["site", *runs], ["A_S1", "B_S2", "C_S3"]))
    kinetrace("infer", matrix, "--out", tmp_path / "out", *arguments)
    found = {}
    with open(tmp_path / "out/states.csv") as file:
        for row in csv.DictReader(file):
            found.setdefault(row["series"], set()).add(float(row["time"]))
    return found


def test_a_control_without_a_time_starts_the_series_unless_they_have_a_start(kinetrace, tmp_path):
    later = [f"{ligand}_{time}min" for ligand in ("EGF", "HGF") for time in (5, 15)]
    assert courses(kinetrace, tmp_path, ["Ctrl", *later]) == {"EGF": {0, 5, 15}, "HGF": {0, 5, 15}}
    rows = table(["site", "Ctrl", "EGF_0min", *later], "ABC")
    assert understood(kinetrace, tmp_path, rows)[0] == {"EGF_0min", *later}


@pytest.mark.parametrize("header, cells",
                         [(["library"], "{1}"), ([""], "{1}"), (["Run", "Raw.file"], "{0} {1}")])
def test_a_sheet_s_runs_are_found(kinetrace, tmp_path, header, cells):
    runs = ["qa", "qb", "qc"]
    sheet = [[*header, "condition", "minutes"]]
    sheet += [[*cells.format(at, run).split(), "hot", 5 * at] for at, run in enumerate(runs)]
    assert list(courses(kinetrace, tmp_path, runs, sheet).values()) == [{0, 5, 10}]


@pytest.mark.parametrize("header", [["sample", "condition"], ["Sample name", "Sample group"]])
def test_a_sheet_without_times_is_known_for_one(kinetrace, tmp_path, header):
    sheet = write_text(tmp_path / "sheet.csv", [header, ["a", "hot"], ["b", "cold"], ["c", "hot"]])
    assert "sample sheet" in kinetrace("convert", sheet).stderr
    matrix = write_text(tmp_path / "m.csv", table(["site", "a", "b", "c"], "ABC"))
    refusal = kinetrace("infer", matrix, "--samples", sheet, "--out", tmp_path / "out", status=2).stderr
    assert 'Add a column "time (min)"' in refusal
