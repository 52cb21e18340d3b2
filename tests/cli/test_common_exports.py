"""The commonest instruments, as labs have set them up, and tables with a column for each condition."""
import itertools
import random

import pytest

from tests.cli.test_more_readers import states
from tests.cli.test_plate_readers import (GEN5, MAGELLAN_END, TIMES, WELLS, clock, joined, line, matrix,
                                          planted, readings, softmax, value, write_text)


def test_i_control_s_text_is_timed_by_dates_with_an_apostrophe(kinetrace, tmp_path):
    (tmp_path / "reads").mkdir()
    for time in TIMES:
        rows = [["Application: Tecan i-control"], [], ["Label: OD"], ["Mode", "", "", "", "Absorbance"],
                ["Start Time:", f"'3/14/2024 {clock(time + 3600)} PM"], [], *matrix("OD", time, "<>")]
        write_text(tmp_path / f"reads/{9000 - time}.txt", rows)
    kinetrace("infer", "reads", "--no-refine", "--out", "out")
    assert states(tmp_path / "out") == planted(["OD"])


def test_blocks_of_spots_need_no_header(kinetrace, tmp_path):
    rows = joined([["Cycles / Well"], [well, 1, 2, 3], ["Time [s]", *TIMES], ["Temp. [°C]", 30, 30, 30],
                   ["Mean", *(value(well, "OD", t) for t in TIMES)], ["StDev", 1, 1, 1], ["0;1", 7, 8, 9]]
                  for well in WELLS)
    for kept in (rows, rows[1:]):
        assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", kept))) == planted(["signal"])


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
@pytest.mark.parametrize("header", [[], [["Well positions", "Layout", "OD"]]])
def test_magellan_s_list_may_have_its_columns_in_any_order(kinetrace, tmp_path, order, header):
    table = header + [[well, f"SM1_{at}", value(well, "OD", 0)] for at, well in enumerate(WELLS)]
    path = write_text(tmp_path / "read.asc", [[row[at] for at in order] for row in table] + MAGELLAN_END)
    assert readings(kinetrace("convert", path)) == planted(["OD" if header else "signal"], [None])


def test_magellan_s_lists_are_timed_by_their_dates(kinetrace, tmp_path):
    (tmp_path / "reads").mkdir()
    for time in TIMES:
        rows = [["SM1", well, value(well, "OD", time)] for well in WELLS]
        date = f"Date of measurement: 2024-03-14/Time of measurement: {clock(time + 36000)}"
        write_text(tmp_path / f"reads/{9000 - time}.asc", rows + [[date]])
    kinetrace("infer", "reads", "--no-refine", "--out", "out")
    assert states(tmp_path / "out") == planted(["signal"])


def test_softmax_s_endpoint_plates_keep_their_names_or_take_the_interval(kinetrace, tmp_path):
    rows = []
    for time in TIMES:
        body = [["", "Temperature(°C)", *WELLS], ["", 30, *line("OD", time)], [],
                ["", 30, *line("GFP", time)]]
        section = softmax("TimeFormat", body, "Endpoint")[1:]
        section[0][1] = f"after{time}"
        rows += section
    path = write_text(tmp_path / "run.txt", rows)
    assert readings(kinetrace("convert", path, "--interval", "10min")) == planted(["600", "405"])
    assert "--interval" in kinetrace("infer", path, "--no-refine", "--out", "out").stdout
    assert any("after600" in series for series, _, _ in states(tmp_path / "out"))


@pytest.mark.parametrize("top, measured, calculated", [
    (GEN5, ["485,528 [Parallel]", "485,528 [Perpendicular]"], ["Parallel Intensity"]),
    (GEN5, ["A:450", "A:570"], ["A:Pathlength", "[Concentration]", "Conc"]),
    (GEN5, ["Conc"], []),
    ([["Application: SparkControl", "", "V3"], []], ["IL6", "Reference"], ["Difference"])])
def test_results_beside_their_readings_are_no_species(kinetrace, tmp_path, top, measured, calculated):
    labels = measured + calculated
    rows = top + joined(matrix("OD", 60 * at, label=[label]) for at, label in enumerate(labels))
    kinetrace("infer", write_text(tmp_path / "run.txt", rows), "--no-refine", "--out", "out")
    assert {species for _, species, _ in states(tmp_path / "out")} == set(measured)


def test_an_area_scan_gives_its_mean(kinetrace, tmp_path):
    spots = [["X Read #", "Y Read #", *WELLS]] + [[x, y, *line("GFP", x + y)] for x in (1, 2) for y in (1, 2)]
    rows = GEN5 + joined([[["Scan:450"]], spots, [["Results"], *matrix("OD", 0, label=["Mean"])]])
    done = kinetrace("convert", write_text(tmp_path / "run.txt", rows))
    assert readings(done) == planted(["Mean"], [None]) and "not taken as readings" in done.stderr


def test_spark_s_list_may_end_with_each_well_s_time(kinetrace, tmp_path):
    rows = [["Application: SparkControl", "", "V3"], []] + joined(
        [["Mode", "Absorbance"], ["Name", channel], ["Start Time", "2024-03-14 13:02:03"], [],
         ["<>", "Value", "Time [ms]"],
         *([well, value(well, channel, 0), 200 * at] for at, well in enumerate(WELLS))]
        for channel in ("OD", "GFP"))
    assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", rows))) == planted(times=[None])


def test_the_program_s_name_is_no_channel(kinetrace, tmp_path):
    rows = [["Application: SparkControl", "V4"], ["Kinetic cycles", 3], ["Cycle Nr.", "Time [s]", *WELLS]]
    rows += [[time // 600 + 1, time, *line("OD", time)] for time in TIMES]
    assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", rows))) == planted(["signal"])


def test_a_skyline_report_without_quantities_is_refused_as_such(kinetrace, tmp_path):
    rows = [["Peptide", "Protein", "Replicate", "PredictedRetentionTime", "PeptideRetentionTime"]]
    rows += [["PEPTIDEK", "EGFR", run, 25.1, 25.6] for run in RUNS]
    assert '"Area"' in kinetrace("convert", write_text(tmp_path / "report.tsv", rows), status=2).stderr


@pytest.mark.parametrize("top", [[], [["Measurement results"], ["run.skax"], [], ["Absorbance 1"], []]])
@pytest.mark.parametrize("counter", ["Reading", "Measurement"])
@pytest.mark.parametrize("by_well", [False, True])
def test_a_list_s_count_of_reads_is_not_its_value(kinetrace, tmp_path, top, counter, by_well):
    table = [[well, 600, time // 600 + 1, value(well, "OD", time), time] for time in TIMES for well in WELLS]
    rows = top + [["Well", "Wavelength", counter, "Abs", "Meas. Time [s]"]]
    path = write_text(tmp_path / "run.txt", rows + (sorted(table) if by_well else table))
    assert readings(kinetrace("convert", path)) == planted(["600"])


def test_two_separators_are_refused(kinetrace, tmp_path):
    rows = [["Cycle_Header\tSecs", *WELLS]] + [[f"Cycle_{t}\t{t}", *line("OD", t)] for t in TIMES]
    path = write_text(tmp_path / "run.txt", rows, ",")
    assert "one separator" in kinetrace("convert", path, status=2).stderr


@pytest.mark.parametrize("header, are_series", [
    ("WT,KO", True), ("siERK,siCtrl", True), ("Basal,EGF,EGF + U0126", True), ("WT EGF,KO EGF", True),
    ("EGF 1 nM,EGF 10 nM", True), ("0 µM,0.5 µM", True), ("none,TNF_10ng/ml,TNF (100 ng/ml)", True),
    ("340 nm,380 nm", False), ("IL-6 pg/ml,IL-8 pg/ml", False), ("IL 6 pg/ml,IL 8 pg/ml", False),
    ("WT1,ERK", False), ("ERK,AKT,EGF 10 nM", False), ("cAMP nM,IP3 nM", False)])
def test_columns_of_conditions_are_series(kinetrace, tmp_path, header, are_series):
    names = header.split(",")
    rows = [["time (s)", *names]] + [[time, *line("OD", time)[:len(names)]] for time in TIMES]
    found = readings(kinetrace("convert", write_text(tmp_path / "table.txt", rows)))
    assert {key[0 if are_series else 1] for key in found} == set(names)


RUNS = ("t0", "t5", "t10")
PEPTIDES = {"PEPTIDEK": "EGFR", "SAMPLER": "AKT1"}


def area(peptide, run, label="light"):
    return 1000 * len(peptide) + RUNS.index(run) * (700 if label == "light" else 100)


@pytest.mark.parametrize("quantity", ["Ratio To Standard", "Protein Abundance"])
@pytest.mark.parametrize("pivoted", [False, True])
def test_skyline_s_ratios_and_abundances_have_no_label(kinetrace, tmp_path, quantity, pivoted):
    columns = [quantity, "Peptide Retention Time"]
    rows = [["Peptide", "Protein", "Isotope Label Type"]]
    rows[0] += [f"{run} {name}" for run in RUNS for name in columns] if pivoted else ["Replicate", *columns]
    for (peptide, protein), label in itertools.product(PEPTIDES.items(), ("light", "heavy")):
        ends = [[run, area(peptide, run), 25.6] for run in RUNS]
        ends = [[cell for end in ends for cell in end[1:]]] if pivoted else ends
        rows += [[peptide, protein, label, *end] for end in ends]
    listing = kinetrace("convert", write_text(tmp_path / "report.tsv", rows)).stdout
    assert set(listing.splitlines()[1:]) == {
        f"{run},{peptide if 'Ratio' in quantity else protein},,{area(peptide, run)},ok,"
        for run in RUNS for peptide, protein in PEPTIDES.items()}


def test_skyline_s_heavy_standards_count_alike_in_rows_and_columns(kinetrace, tmp_path):
    labels, names = ("light", "heavy"), ["Protein Name", "Peptide Sequence"]
    reports = {
        "rows": [[*names, "Replicate Name", "Isotope Label Type", "Total Area"]] + [
            [PEPTIDES[p], p, run, label, area(p, run, label)]
            for p in PEPTIDES for run in RUNS for label in labels],
        "labels": [[*names, "Replicate Name", *(f"{label} Total Area" for label in labels)]] + [
            [PEPTIDES[p], p, run, *(area(p, run, label) for label in labels)]
            for p in PEPTIDES for run in RUNS],
        "both": [[*names, *(f"{run} {label} Total Area" for run in RUNS for label in labels)]] + [
            [PEPTIDES[p], p, *(area(p, run, label) for run in RUNS for label in labels)] for p in PEPTIDES]}
    sheet = write_text(tmp_path / "sheet.tsv", [["run", "time (min)"]] + [[run, run[1:]] for run in RUNS])
    for name, rows in reports.items():
        kinetrace("infer", write_text(tmp_path / f"{name}.tsv", rows), "--samples", sheet, "--no-refine",
                  "--out", name)
        assert len(states(tmp_path / name)) == 6 and states(tmp_path / name) == states(tmp_path / "rows")


@pytest.mark.parametrize("names, scales, formula, species", [
    (["A:450", "A:570", "Delta A:450"], (2, 0.2), lambda a, b: a - b, {"Delta A:450"}),
    (["Lum:535", "Lum:475", "BRET"], (900, 3000), lambda a, b: 1000 * a / b, {"BRET"}),
    (["GFP:485,528", "A:450", "mine"], (900, 0.5), lambda a, b: a / b, {"GFP:485,528", "A:450"}),
    (["Lum:535", "Lum:475", "mine"], (900, 3000), lambda a, b: a * a + b, {"Lum:535", "Lum:475", "mine"})])
def test_a_formula_is_known_by_its_numbers_and_named(kinetrace, tmp_path, names, scales, formula, species):
    rng = random.Random(1)
    sources = [[[round(scale * rng.uniform(0.4, 1), 3) for _ in WELLS] for _ in TIMES] for scale in scales]
    result = [[round(formula(a, b), 3) for a, b in zip(*reads)] for reads in zip(*sources)]
    rows = GEN5 + joined([[name], [], ["Time", *WELLS], *([clock(t), *read] for t, read in zip(TIMES, table))]
                         for name, table in zip(names, [*sources, result]))
    path = write_text(tmp_path / "run.txt", rows)
    assert f'"{names[2]}"' in kinetrace("convert", path).stderr
    kinetrace("infer", path, "--no-refine", "--out", "out")
    assert {name for _, name, _ in states(tmp_path / "out")} == species
