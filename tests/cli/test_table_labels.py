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


def with_cycles(gene, time):
    return [gene, time, 25 - amount(time + ord(gene))]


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


@pytest.mark.parametrize("name, series", [
    ("EGF_{0}_{1}min", "EGF {}"), ("EGF {0} nM {1}", "EGF {} nM"), ("{1}_EGF_{0}_nM", "EGF {} nM"),
    ("starved_{0}h_{1}min", "starved {}h"), ("{0}D_{1}", "{}D")])
def test_a_dose_in_a_sample_s_name_is_not_its_time(kinetrace, tmp_path, name, series):
    rows = table(["sample", "time (min)", "ERK"], [5, 15], TIMES[1:],
                 cells=lambda d, t: [name.format(d, t), t])
    assert understood(kinetrace, tmp_path, rows)[0] == {series.format(5), series.format(15)}


@pytest.mark.parametrize("header, seconds", [
    ("Time (hr:min)", 3600), ("time [hours:minutes]", 3600), ("Time after EGF (h:min)", 3600),
    ("time (hh:mm)", 3600), ("Time (min:sec)", 60), ("Time (min:s)", 60), ("time (m:ss)", 60)])
@pytest.mark.parametrize("names", [["ERK"], ["A01", "A02", "A03"]])
def test_a_header_says_what_a_colon_parts(kinetrace, tmp_path, header, seconds, names):
    rows = table([header, *names], ["0:00", "5:30", "17:00"])
    assert {row[2] / seconds for row in listed(kinetrace, tmp_path, rows)} == {0, 5.5, 17}


@pytest.mark.parametrize("controls, treated", [
    (["ctrl"], {"EGF": 0, "NGF": 0}), (["EGF 0 nM"], {"EGF 1 nM": 0, "EGF 10 nM": 0}),
    (["KO untreated", "WT untreated"], {"KO EGF": 0, "WT EGF": 1, "WT NGF": 1}),
    (["none 1", "none 2"], {"EGF 1 2": 1, "EGF 2 1": 0}),
    (["WT ctrl"], {"KO EGF": None}), (["mouse a"], {"mouse b": None})])
def test_a_lone_control_begins_the_series_that_it_fits(kinetrace, tmp_path, controls, treated):
    rows = table(["condition", "time", "ERK"],
                 [(c, 0) for c in controls] + [(c, t) for c in treated for t in (5, 9)],
                 cells=lambda sample: sample)
    starts = {name: value for name, _, time, value in listed(kinetrace, tmp_path, rows) if time == 0}
    shared = {name: amount(at) for name, at in treated.items() if at is not None}
    assert starts == (shared or {controls[0]: amount(0)})


def test_a_series_that_a_control_begins_has_its_input_from_then(kinetrace, tmp_path):
    rows = [["condition", "time", "stim:EGF", "ERK"], ["ctrl", 0, 0, 1.5], ["hot", 5, 2, 3.5],
            ["hot", 9, 0, 2.5]]
    assert [row[1:] for row in listed(kinetrace, tmp_path, rows)] == [
        ("ERK", 0, 1.5), ("ERK", 5, 3.5), ("ERK", 9, 2.5), ("stim:EGF", 0, 2), ("stim:EGF", 9, 0)]
    rows[0][0] = "series"
    assert understood(kinetrace, tmp_path, rows)[0] == {"ctrl", "hot"}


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
    (table(["target", "time", "Ct", "ddCt", "2^-ddCt"], "AB", TIMES, cells=with_cycles), {"1"}, {"A", "B"}),
    (table(["gene", "time", "Fold change (2^-ddCt)"], "AB", TIMES), {"1"}, {"A", "B"}),
    (table(["protein", "time", "DMSO", "CQ"], "AB", TIMES), {"DMSO", "CQ"}, {"A", "B"}),
    (table(["protein", "time", "WT CT", "KO CT"], "AB", TIMES), {"WT CT", "KO CT"}, {"A", "B"}),
    (table(["cell", "time", "pERK area", "AreaShape_Area", "cAMP"], "uv", TIMES),
     {"u", "v"}, {"pERK area", "cAMP"}),
    (table(["time", "MYC", "MYC_MAX", "D", "Min D"], TIMES), {"1"}, {"MYC", "MYC_MAX", "D", "Min D"}),
    (table(["time", "ERK", "ERK min", "ERK max"], TIMES), {"1"}, {"ERK"}),
    (table(["time", 89.02, 505.99], TIMES), {"1"}, {"89.02", "505.99"}),
    (table(["medium", "time", "ERK"], ["pH6", "pH7"], TIMES), {"pH6", "pH7"}, {"ERK"}),
    (table(["key", "time", "value"], ["WT", "KO"], TIMES), {"WT", "KO"}, {"value"}),
    (table(["key", "time", "value"], "AB", TIMES), {"1"}, {"A", "B"}),
    (table(["protein", "what", "0 min", "5 min"], "AB", ["phospho", "total"]),
     {"0 min", "5 min"}, {"A_phospho", "A_total", "B_phospho", "B_total"}),
    (table(["Well", "Group", "Sample", "time", "OD"], [1, 2], TIMES,
           cells=lambda at, time: [f"A0{at}", "Assay", f"Un_{at}", time]), {"A01", "A02"}, {"OD"}),
    (table(["well", "condition", "time", "OD"], ["A1", "A2"], ["hot", "cold"], TIMES),
     {"hot A1", "hot A2", "cold A1", "cold A2"}, {"OD"}),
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


@pytest.mark.parametrize("control", ["IgG_control", "pooled control", "positive ctrl"])
def test_a_control_of_the_method_is_no_time_0(kinetrace, tmp_path, control):
    later = ["EGF_5min_id", "EGF_9min_id", "EGF_15min_id"]
    assert understood(kinetrace, tmp_path, table(["site", control, *later], "ABC"))[0] == set(later)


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


@pytest.mark.parametrize("header, name, is_dose", [
    ("track", "{}", False), ("replicate", "{}", False), ("cell", "c_{}", False),
    ("condition", "ROI {}", False), ("dose", "{}", True), ("EGF (nM)", "{}", True),
    ("treatment", "EGF {}", True), ("sample", "{} nM", True)])
def test_only_a_dose_of_0_is_a_control(kinetrace, tmp_path, header, name, is_dose):
    rows = table([header, "time", "ERK"], [(0, 0), (1, 5), (1, 9), (2, 5), (2, 9)],
                 cells=lambda sample: [name.format(sample[0]), sample[1]])
    starts = {row[0] for row in listed(kinetrace, tmp_path, rows) if row[2] == 0}
    assert starts == {name.format(number) for number in ((1, 2) if is_dose else (0,))}


def screen(guides):
    return table(["time", "gene", "guide", "value"], ["RAF", "MEK"], guides, TIMES,
                 cells=lambda gene, guide, time: [time, gene, guide.format(gene)])


def test_genes_that_each_have_guides_of_their_own_were_knocked_down(kinetrace, tmp_path):
    series, species, _ = understood(kinetrace, tmp_path, screen(["{}_1", "{}_2"]))
    assert (len(series), species) == (4, {"value"})
    assert understood(kinetrace, tmp_path, screen(["NT", "sg1"]))[:2] == ({"NT", "sg1"}, {"RAF", "MEK"})


@pytest.mark.parametrize("meaning, counts", [("series", (4, 1)), ("channel", (2, 2))])
def test_numbered_guides_leave_open_what_the_genes_are(kinetrace, tmp_path, meaning, counts):
    rows = screen(["g1", "g2"])
    assert f'"gene" = "{meaning}"' in kinetrace("convert", write_text(tmp_path / "t.csv", rows),
                                                status=2).stderr
    (tmp_path / "s.toml").write_text(f'[table_columns]\ngene = "{meaning}"\n')
    series, species, _ = understood(kinetrace, tmp_path, rows, "--config", tmp_path / "s.toml")
    assert (len(series), len(species)) == counts


def test_a_list_of_images_with_their_measurements_is_no_sample_sheet(kinetrace, tmp_path):
    rows = table(["file name", "cell line", "taken", "red", "green", "blue"], TIMES,
                 cells=lambda time: [f"a_{time}s_1.czi", "HeLa", f"{time}s"])
    assert 'time = "' in kinetrace("convert", write_text(tmp_path / "t.csv", rows), status=2).stderr
    assert "sample sheet" in understood(kinetrace, tmp_path, [row[:4] for row in rows])[2]


def sheet_of(tmp_path, runs):
    rows = [["run", "series", "time (min)"]] + [[run, "a", 5 * at] for at, run in enumerate(runs)]
    return "--samples", write_text(tmp_path / "sheet.csv", rows, ",")


def test_a_matrix_is_listed_by_its_sheet_below_any_headings(kinetrace, tmp_path):
    rows = [["", "WT", "", "KO", "", "Other"], ["", "Data"], *table(["site", *"jkuvwx"], "ABC")]
    runs, sites, notes = understood(kinetrace, tmp_path, rows, *sheet_of(tmp_path, "jkuv"))
    assert (runs, sites) == (set("jkuv"), set("ABC"))
    assert '"w", "x"' in notes


def test_discoverer_s_peptides_keep_their_sites_when_samples_were_renamed(kinetrace, tmp_path):
    header = ["Master Protein Accessions", "Gene", "Annotated Sequence", "Modifications",
              "Modifications in Master Proteins", "Theo. MH+ [Da]", *"jkuv"]
    rows = table(header, [("A", 12), ("G", 40)], cells=lambda site: [
        "Q1", "SHC1", f"[R].{site[0]}SK.[L]", "1xPhospho [S2(100)]", f"Q1 1xPhospho [S{site[1]}(100)]"])
    path = write_text(tmp_path / "t.csv", rows)
    assert "--samples" in kinetrace("convert", path, status=2).stderr
    kinetrace("infer", path, *sheet_of(tmp_path, "jkuv"), "--no-refine", "--out", tmp_path / "out")
    with open(tmp_path / "out" / "states.csv") as states:
        assert {row["species"] for row in csv.DictReader(states)} == {"SHC1_S12", "SHC1_S40"}


def test_an_sdrf_file_without_raw_files_names_its_assays(kinetrace, tmp_path):
    rows = table(["Source Name", "Assay Name", "Factor Value[time]"], TIMES,
                 cells=lambda time: [f"dish {time}", f"run{time}", f"{time} min"])
    assert understood(kinetrace, tmp_path, rows)[:2] == ({f"run{time}" for time in TIMES}, {"time"})


@pytest.mark.parametrize("header, forms", [("molecule", ["protein", "RNA"]), ("kind", ["mRNA", "protein"]),
                                           ("isotopologue", ["M+0", "M+1"])])
def test_forms_of_a_species_are_no_series(kinetrace, tmp_path, header, forms):
    rows = table(["gene", header, "0min", "5min", "10min"], "ABC", forms)
    assert {row[1] for row in listed(kinetrace, tmp_path, rows)} == {f"{a}_{b}" for a, b, *_ in rows[1:]}


@pytest.mark.parametrize("header, first, second", [(["gene", "kind"], "ABC", "uv"),
                                                   (["condition", "feature"], ["WT", "KO"], [1, 2, 3])])
def test_a_guess_at_series_is_named_and_can_be_undone(kinetrace, tmp_path, header, first, second):
    path = write_text(tmp_path / "t.csv", table([*header, "0min", "5min", "10min"], first, second))
    guessed, told = kinetrace("convert", path), kinetrace("convert", path, "--names-are", "species")
    assert "--names-are species" in guessed.stderr
    before, after = ({row["channel"] for row in csv.DictReader(done.stdout.splitlines())}
                     for done in (guessed, told))
    assert len(after) > len(before)


@pytest.mark.parametrize("header, names", [("buffer", ["pH6", "pH7"]), ("line", ["pLKO", "shERK"]),
                                           ("ligand", ["pIC", "LPS"])])
def test_conditions_that_start_with_p_are_no_phosphoproteins(kinetrace, tmp_path, header, names):
    rows = table([header, "time", "signal"], names, TIMES)
    assert {row[0] for row in listed(kinetrace, tmp_path, rows)} == set(names)


@pytest.mark.parametrize("pattern", ["h:mm", "hh:mm", "hhh:mm", "hr:min"])
def test_a_heading_says_that_times_are_hours_and_minutes(kinetrace, tmp_path, pattern):
    rows = table(["series", f"Time ({pattern})", "ERK"], "a", ["0:00", "0:10", "1:00"])
    assert [row[2] for row in listed(kinetrace, tmp_path, rows)] == [0, 600, 3600]


def test_a_sheet_of_runs_may_have_an_amount(kinetrace, tmp_path):
    rows = table(["run", "series", "time (min)", "protein yield"], "ab", TIMES,
                 cells=lambda series, time: [f"{series}{time}", series, time])
    assert "taken as a layout" in kinetrace("convert", write_text(tmp_path / "t.csv", rows)).stderr


def test_a_sample_group_leaves_a_sheet_its_conditions(kinetrace, tmp_path):
    sheet = [["run", "Sample Group", "condition"]]
    sheet += [[run, group, f"{time}min"] for run, (group, time) in
              zip("abcdefghij", itertools.product(["WT", "KO"], TIMES))]
    matrix = write_text(tmp_path / "m.csv", table(["gene", *"abcdefghij"], "ABC"))
    kinetrace("infer", matrix, "--samples", write_text(tmp_path / "s.csv", sheet), "--out", "out",
              "--no-refine")
    with open(tmp_path / "out/states.csv") as states:
        assert len({(row["series"], row["time"]) for row in csv.DictReader(states)}) == 2 * len(TIMES)


@pytest.mark.parametrize("control", ["Control", "untreated cells"])
def test_a_sheet_s_control_without_a_time_is_named(kinetrace, tmp_path, control):
    sheet = [["run", "condition"], ["a", "EGF_5min"], ["b", control], ["c", "EGF_10min"]]
    matrix = write_text(tmp_path / "m.csv", table(["gene", *"abc"], "ABC"))
    done = kinetrace("infer", matrix, "--samples", write_text(tmp_path / "s.csv", sheet), "--out", "out")
    assert "such as run b, were taken as time 0" in done.stdout + done.stderr


@pytest.mark.parametrize("header", ["Norm. signal", "pERK"])
@pytest.mark.parametrize("step", [0.25, 37])
def test_readings_in_the_first_column_name_no_samples(kinetrace, tmp_path, header, step):
    rows = [[step * at, *labels] for at, labels in enumerate(itertools.product(["EGF", "IGF"], TIMES), 1)]
    found = listed(kinetrace, tmp_path, [[header, "stimulus", "time (min)"], *rows])
    assert sorted((row[0], row[2]) for row in found) == sorted((name, 60 * time) for _, name, time in rows)


def test_numbers_that_follow_each_other_may_name_samples(kinetrace, tmp_path):
    rows = [[at, *labels] for at, labels in enumerate(itertools.product(["EGF", "IGF"], TIMES), 101)]
    path = write_text(tmp_path / "t.csv", [["tube", "stimulus", "time (min)"], *rows])
    assert "taken as a layout" in kinetrace("convert", path).stderr
