"""Exports that have been through a spreadsheet, or that a lab has added to, give the planted plate."""
import datetime
import functools
import zipfile

import pytest

from tests.cli.test_more_readers import INCUCYTE, PADDED
from tests.cli.test_plate_readers import (CHANNELS, COLUMNS, GEN5, GEN5_KINETIC, MARS, RAW, TECAN, TIMES,
                                          WELLS, clock, gen5_table, joined, line, matrix, planted, readings,
                                          tecan_table, transposed, value, write_text, write_workbook)


def side_by_side(*blocks):
    widths = [max(map(len, block)) + 1 for block in blocks]
    return [[cell for row, width in zip(rows, widths) for cell in row + [""] * (width - len(row))]
            for rows in zip(*blocks)]


def mars_cycle(number, time):
    remark = "  - Inj. only" if number == 1 else ""
    grids = [[["", f"{at + 1}. {RAW[at]}"], *matrix(channel, time)] for at, channel in enumerate(CHANNELS)]
    volumes = [["", "3. Volume 1"], ["", *COLUMNS], ["A", 10, 10, 10], ["B", 10, 10, 10]]
    return [[f"Cycle {number} ({time // 60} min{remark})"], [], *joined(grids), *volumes]


def tecan_down(edit):
    return TECAN + [["OD"]] + edit(transposed(tecan_table("OD")))


OD = planted(["OD"])
EDITS = {
    "times side by side": (side_by_side(*([[f"{t // 60} min"], *matrix("OD", t)] for t in TIMES)),
                           planted(["signal"])),
    "channels side by side": (joined([[f"{t // 60} min"], *side_by_side(*([[c], *matrix(c, t)]
                                                                          for c in CHANNELS))]
                                     for t in TIMES), planted()),
    "t = 10 min": (joined([[f"t = {t // 60} min"], *matrix("OD", t)] for t in TIMES), planted(["signal"])),
    "a time after each title": (joined([[f"{c} {t // 60} min"], *matrix(c, t)]
                                       for t in TIMES for c in CHANNELS), planted()),
    "one time for a cycle's grids": (MARS + joined(mars_cycle(at + 1, t) for at, t in enumerate(TIMES)),
                                     planted(RAW)),
    "names beside a grid's rows": (TECAN + [["OD"]] + [row + [name] for row, name in
                                                       zip(matrix("OD", 0, "<>"), ("", "WT", "KO"))],
                                   planted(["OD"], [None])),
    "tables side by side": (side_by_side(*([[c], *gen5_table(c)] for c in CHANNELS)), planted()),
    "columns left of the wells": (tecan_down(lambda rows: [["", ""] + row for row in rows[:3]]
                                             + [["WT", 10] + row for row in rows[3:]]), OD),
    "summaries between the wells": (tecan_down(lambda rows: rows[:6] + [["mean", 1, 2, 3], ["SD", 1, 1, 1],
                                                                        []] + rows[6:]), OD),
    "rounded hours beside the times": (GEN5_KINETIC + [[hours] + row for hours, row in
                                                       zip(("Time (h)", 0, 0.2, 0.3), gen5_table("OD"))], OD),
    "a result below the table": (GEN5_KINETIC + gen5_table("OD") + [["", "", "", "average", 3.5]], OD),
    "a counter before the times": ([["No.", "Time[ms]", *WELLS]]
                                   + [[at + 1, 1000 * t, *line("OD", t)] for at, t in enumerate(TIMES)],
                                   planted(["signal"])),
    "a list with MeasTime": ([["Plate", "Well", "Repeat", "MeasTime", "OD"]]
                             + [[1, well, at + 1, clock(t), value(well, "OD", t)]
                                for at, t in enumerate(TIMES) for well in WELLS], OD),
    "BMG's text without times": ([["Testname: a"], ["Chromatic: 1"], ["Cycle: 1"]]
                                 + [[f"{name}:", value(well, "OD", 0)] for name, well in zip(PADDED, WELLS)],
                                 planted(["Chromatic 1"], [None])),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_export_gives_the_planted_plate(kinetrace, tmp_path, name):
    rows, expected = EDITS[name]
    width = max(map(len, rows))
    padded = [row + [""] * (width - len(row)) for row in rows]
    for path in (write_text(tmp_path / "run.csv", padded, ","), write_workbook(tmp_path / "run.xlsx", rows)):
        assert readings(kinetrace("convert", path)) == expected


@pytest.mark.parametrize("beside", [matrix("GFP", 0), [["mean"], [1.5], [2.5]]])
def test_calculations_beside_a_grid_are_left_out_and_named(kinetrace, tmp_path, beside):
    rows = GEN5 + [["Results"]] + side_by_side(matrix("OD", 0, label=["450"]), beside)
    done = kinetrace("convert", write_text(tmp_path / "read.txt", rows))
    assert readings(done) == planted(["450"], [None])
    assert "line 11: the numbers to the right of this grid were left out" in done.stderr


def test_grids_may_be_headed_by_days_but_one_timed_title_is_no_time_course(kinetrace, tmp_path):
    rows = joined([[f"Day {day}"], *matrix("OD", 0)] for day in (0, 2))
    found = readings(kinetrace("convert", write_text(tmp_path / "days.txt", rows)))
    assert {time for _, _, time in found} == {0, 2 * 86400}
    layout = write_text(tmp_path / "doses.txt", [["EGF 10 min"], *matrix("OD", 0)])
    assert "--layout" in kinetrace("convert", layout, status=2).stderr


def test_a_blanked_copy_is_left_out_only_if_its_numbers_bear_that_out(kinetrace, tmp_path):
    for factor, is_copy in ((1, True), (3, False)):
        copy = [row[:3] + [factor * cell - 90 for cell in row[3:]] for row in tecan_table("OD")[1:]]
        rows = TECAN + joined([[["OD"], *tecan_table("OD")], [["minus blank"], tecan_table("OD")[0], *copy]])
        notes = kinetrace("convert", write_text(tmp_path / "run.txt", rows)).stderr
        assert ('"minus blank" is calculated' in notes) == is_copy


@pytest.mark.parametrize("names", [("485,528", "GFP:485/20,528/20"), ("YFP:510,540", "YFP:510,540[2]")])
def test_gen5_does_not_quote_its_channels_between_commas(kinetrace, tmp_path, names):
    rows = GEN5_KINETIC + joined([[name], [], ["Time", f"T° {name}", *WELLS], *gen5_table(channel)[1:]]
                                 for name, channel in zip(names, CHANNELS))
    (tmp_path / "run.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
    assert readings(kinetrace("convert", "run.csv")) == planted(names)


@pytest.mark.parametrize("unit_s", [1, 60, 3600, 86400])
def test_the_procedure_s_interval_gives_bare_times_their_unit(kinetrace, tmp_path, unit_s):
    path = write_text(tmp_path / "run.txt", GEN5_KINETIC + gen5_table("OD", lambda time: time / unit_s))
    assert {(*key[:2], round(key[2])): number for key, number in
            readings(kinetrace("convert", path)).items()} == OD


def test_hours_without_the_procedure_are_not_taken_for_days(kinetrace, tmp_path):
    path = write_text(tmp_path / "run.txt", gen5_table("OD", lambda time: time / 3600))
    assert "--time-unit" in kinetrace("convert", path, status=2).stderr


LONG_RUN = (0, 1200, 2400, 3600, 4800)


def as_excel_keeps(time):
    """SoftMax writes 20:00 for 20 minutes, which Excel takes for hours."""
    return datetime.timedelta(seconds=60 * time if time < 3600 else time)


def as_excel_shows(time):
    return f"{time // 60}:00" if time < 24 * 60 else clock(int(as_excel_keeps(time).total_seconds()))


def softmax_run(layout, write_time, has_header=True, times=LONG_RUN):
    head = [["##BLOCKS= 1"], ["Plate:", "P", 1.3, layout, "Kinetic", "Absorbance", "Raw", "FALSE", 5, 4800,
                              1200, "", "", "", 1, "600", 1, 3, 6, 1, 2]]
    if layout == "PlateFormat":
        body = [["Time(hh:mm:ss)", "Temperature(°C)", *COLUMNS]] + joined(
            [[write_time(t), 30, *line("OD", t)[:3]], ["", "", *line("OD", t)[3:]]] for t in times)
    else:
        body = [["Time(hh:mm:ss)", "Temperature(°C)", *WELLS]] + [[write_time(t), 30, *line("OD", t)]
                                                                  for t in times]
    return head + body + [["~End"]] if has_header else body


BARE_CHANNELS = {"PlateFormat": "wavelength 1", "TimeFormat": "signal"}


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("layout", BARE_CHANNELS)
def test_softmax_s_minutes_survive_a_spreadsheet(kinetrace, tmp_path, layout, has_header):
    expected = planted(["600" if has_header else BARE_CHANNELS[layout]], LONG_RUN)
    for path in (write_text(tmp_path / "run.csv", softmax_run(layout, as_excel_shows, has_header), ","),
                 write_workbook(tmp_path / "run.xlsx", softmax_run(layout, as_excel_keeps, has_header))):
        assert readings(kinetrace("convert", path)) == expected


@pytest.mark.parametrize("layout", BARE_CHANNELS)
def test_a_short_softmax_run_in_a_workbook_needs_its_header_or_a_unit(kinetrace, tmp_path, layout):
    path = write_workbook(tmp_path / "run.xlsx", softmax_run(layout, as_excel_keeps, False, TIMES))
    assert "--time-unit min" in kinetrace("convert", path, status=2).stderr
    assert readings(kinetrace("convert", path, "--time-unit", "min")) == planted([BARE_CHANNELS[layout]])
    assert {key[2] for key in readings(kinetrace("convert", path, "--time-unit", "h"))} == {0, 36000, 72000}


def test_hours_that_pass_a_day_are_not_taken_for_softmax_s_minutes(kinetrace, tmp_path):
    rows = [["Time", *WELLS]] + [[time, *line("OD", 0)] for time in ("22:00", "23:00", "24:00:00")]
    path = write_text(tmp_path / "run.txt", rows)
    assert "h:mm or m:ss" in kinetrace("convert", path, status=2).stderr
    assert {key[2] / 3600 for key in readings(kinetrace("convert", path, "--time-unit", "h"))} == {22, 23, 24}


@pytest.mark.parametrize("first", [0, 3000])
def test_gen5_s_interval_gives_back_the_hours_that_a_spreadsheet_cut_off(kinetrace, tmp_path, first):
    times = range(first, 9000, 600)
    rows = gen5_table("OD", lambda time: f"{time // 60 % 60:02}:00.0", times)
    path = write_text(tmp_path / "run.txt", GEN5_KINETIC + rows)
    assert readings(kinetrace("convert", path)) == planted(["OD"], times)
    assert "cut off its hours" in kinetrace("convert", write_text(path, rows), status=2).stderr


def test_a_long_pause_is_not_taken_for_a_spreadsheet_s_mistake(kinetrace, tmp_path):
    times = (0, 60, 7200)
    path = write_text(tmp_path / "run.txt", gen5_table("OD", times=times))
    assert readings(kinetrace("convert", path)) == planted(["OD"], times)


def test_a_victor_list_that_lost_its_hours_is_refused(kinetrace, tmp_path):
    rows = [["Plate", "Repeat", "Well", "Type", "Time", "OD"]] + [
        [1, at + 1, well, "M", time, 0.5] for at, time in enumerate(("30:01.5", "55:01.5", "20:01.5"))
        for well in PADDED]
    path = write_text(tmp_path / "a.txt", rows)
    assert "cut off its hours" in kinetrace("convert", path, "--time-unit", "min", status=2).stderr
    write_text(path, rows[:13])
    assert "--time-unit min" in kinetrace("convert", path, status=2).stderr
    assert {key[2] for key in readings(kinetrace("convert", path, "--time-unit", "min"))} == {1801.5, 3301.5}


def xfluor(title):
    return [["GENios; XFLUOR4 Version: V 4.51"], []] + joined(
        [["Rawdata", "Temperature:", 30], *title(t), *matrix("OD", t, "<>")] for t in TIMES)


def glomax(title):
    return [["ProtocolHeader", "", "Label", "a"], ["Steps", "", "b"], []] + joined(
        [["", title(t)], *(["", *row] for row in matrix("OD", t))] for t in TIMES)


@pytest.mark.parametrize("rows, cause, mended, expected", [
    (xfluor(lambda t: []), "XFluor", xfluor(lambda t: [[f"{t // 60} min"]]), planted(["signal"])),
    (glomax(lambda t: f"Read {t // 600 + 1}"), "GloMax", glomax(lambda t: f"OD {t // 60} min"), OD),
    ([["Results"], [], ["Well ID", "Well", "[Blank 600]", "[Concentration]"],
      *([f"SPL{at}", well, at + 0.5, 2 * at] for at, well in enumerate(WELLS))],
     "Gen5's list", GEN5_KINETIC + gen5_table("OD"), OD),
    ([[f"Plate 1: {well}", 5.5] for well in PADDED], "PHERAstar",
     [["well", "RFU"], *zip(PADDED, line("OD", 0))], planted(["RFU"], [None])),
    (list(zip(PADDED, line("OD", 0), line("GFP", 0))), "channels of one read",
     [["well", "RFU520", "RFU665"], *zip(PADDED, line("OD", 0), line("GFP", 0))],
     planted(["RFU520", "RFU665"], [None])),
], ids=lambda case: case if isinstance(case, str) else "")
def test_a_refusal_names_the_export_and_a_remedy_that_works(kinetrace, tmp_path, rows, cause, mended,
                                                            expected):
    assert cause in kinetrace("convert", write_text(tmp_path / "a.txt", rows), status=2).stderr
    assert readings(kinetrace("convert", write_text(tmp_path / "a.txt", mended))) == expected


def test_a_cycle_of_injections_has_no_readings(kinetrace, tmp_path):
    rows = MARS + [["Well", "Content", *[RAW[0]] * 4], ["", "Time [s]", 0, 300, 600, 1200]] + [
        [well, "Sample X1", value(well, "OD", 0), "Inj.", value(well, "OD", 600), value(well, "OD", 1200)]
        for well in WELLS]
    lines = kinetrace("convert", write_text(tmp_path / "run.txt", rows)).stdout.splitlines()
    assert [sum(f",{flag}" in text for text in lines) for flag in ("ok", "missing")] == [18, 6]


SPECTRUM = [["Wavelength", *WELLS]] + [[nm, *line("OD", nm)] for nm in range(300, 350, 10)]


@pytest.mark.parametrize("rows", [GEN5 + SPECTRUM, TECAN + transposed(SPECTRUM)])
def test_a_spectrum_is_no_set_of_species(kinetrace, tmp_path, rows):
    assert "a spectrum" in kinetrace("convert", write_text(tmp_path / "scan.txt", rows), status=2).stderr


def test_a_table_by_sample_is_refused_as_one(kinetrace, tmp_path):
    rows = GEN5_KINETIC + [["Time", "T° 600", *(f"SPL{at}" for at in range(6))], *gen5_table("OD")[1:]]
    done = kinetrace("convert", write_text(tmp_path / "run.txt", rows), status=2)
    assert "line 13: this table's readings are not named by their wells" in done.stderr


@pytest.mark.parametrize("first_sheet", [[], [["cells looked fine"]]])
def test_an_export_need_not_be_the_first_sheet(kinetrace, tmp_path, first_sheet):
    rows = INCUCYTE + [["Elapsed", *WELLS]] + [[hours, *line("OD", 3600 * hours)] for hours in (0, 2)]
    path = write_workbook(tmp_path / "run.xlsx", first_sheet, rows)
    assert readings(kinetrace("convert", path)) == planted(["Confluence (%)"], (0, 7200))


def test_a_title_may_be_partly_in_bold(kinetrace, tmp_path):
    plain = write_workbook(tmp_path / "plain.xlsx", TECAN + [["OD"]] + tecan_table("OD"))
    runs = b"<r><rPr><b/></rPr><t>O</t></r><r><t>D6</t></r><rPh><t>reading aid</t></rPh>"
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "rich.xlsx", "w") as rich:
        for name in source.namelist():
            rich.writestr(name, source.read(name).replace(b"<t>OD</t>", runs))
    assert readings(kinetrace("convert", "rich.xlsx")) == planted(["OD6"])


def test_a_lumicycle_s_dish_is_timed_by_its_days(kinetrace, tmp_path):
    rows = [["1A"], ["Date", "Time (hr:min)", "Time (days)", "counts/sec", "Baseline"],
            ["03/14/2024", "12:00", 0.5, 81.5, 70.1], ["03/14/2024", "18:00", 0.75, 95.5, 70.2]]
    assert readings(kinetrace("convert", write_text(tmp_path / "dish.csv", rows, ","))) == {
        ("dish", "counts/sec", 43200): 81.5, ("dish", "counts/sec", 64800): 95.5}


def test_wells_that_were_marked_empty_are_absent(kinetrace, tmp_path):
    rows = joined([[f"OD {t // 60} min"], *matrix("OD", t)[:2], ["B", *["empty"] * 3]] for t in TIMES)
    assert readings(kinetrace("convert", write_text(tmp_path / "a.txt", rows))) == planted(["OD"],
                                                                                           wells=WELLS[:3])


def test_an_incucyte_s_grids_are_timed_in_hours_unless_they_say_otherwise(kinetrace, tmp_path):
    times = (0, 3600, 7200)
    rows = [["Metric:", "OD"]] + joined(
        [["Time Stamp:", f"1/1/2026 {8 + t // 3600}:00", "Elapsed:", t // 3600], *matrix("OD", t)]
        for t in times)
    assert readings(kinetrace("convert", write_text(tmp_path / "a.txt", rows))) == planted(["OD"], times)


def test_a_softmax_plate_without_its_end_is_refused_as_such(kinetrace, tmp_path):
    path = write_text(tmp_path / "a.txt", softmax_run("PlateFormat", clock)[:-1])
    assert "~End" in kinetrace("convert", path, status=2).stderr


@pytest.mark.parametrize("corner", ["-", "<>", "\\"])
def test_a_grid_with_only_a_mark_in_its_corner_is_no_layout(kinetrace, tmp_path, corner):
    path = write_text(tmp_path / "a.txt", matrix("OD", 0, corner))
    assert "when it was read" in kinetrace("convert", path, status=2).stderr


@pytest.mark.parametrize("heading", ["", "Mean"])
@pytest.mark.parametrize("below", [[], [["", 1.5, 2.5, 3.5, 4.5]], [["", "", "", "", 4.5]]])
@pytest.mark.parametrize("mean", [0.5, 450])
def test_means_around_a_grid_are_no_channels(kinetrace, tmp_path, heading, below, mean):
    rows = joined([[f"{t // 60} min"], *(row + [cell] for row, cell in
                                         zip(matrix("OD", t), (heading, mean, mean + 1))), *below]
                  for t in TIMES)
    done = kinetrace("convert", write_text(tmp_path / "run.csv", rows, ","))
    assert readings(done) == planted(["signal"])
    assert "left out" in done.stderr


@pytest.mark.parametrize("time", ["{} min", "Cycle 1 ({} min)"])
@pytest.mark.parametrize("title", ["Luminescence 1 s", "EGF {} min"])
def test_a_duration_in_a_title_gives_way_to_the_grid_s_time(kinetrace, tmp_path, time, title):
    rows = joined([[time.format(t // 60)], [title.format(at + 1)], *matrix("OD", t)]
                  for at, t in enumerate(TIMES))
    found = readings(kinetrace("convert", write_text(tmp_path / "run.csv", rows, ",")))
    assert ({(well, time): number for (well, _, time), number in found.items()}
            == {(well, time): number for (well, _, time), number in OD.items()})


def test_a_spreadsheet_s_million_empty_rows_are_passed_over(kinetrace, tmp_path):
    rows = joined([[f"{t // 60} min"], *matrix("OD", t)] for t in TIMES)
    path = write_text(tmp_path / "run.csv", rows, ",")
    path.write_bytes(path.read_bytes() + b",,,\n" * 1_000_000)
    assert readings(kinetrace("convert", path)) == planted(["signal"])


def test_a_list_of_wells_does_not_hide_the_other_sheets(kinetrace, tmp_path):
    workbook = functools.partial(write_workbook, tmp_path / "run.xlsx")
    lists = [[["well", "OD"], *([well, value(well, "OD", t)] for well in WELLS)] for t in TIMES]
    kinetic = [["Time (s)", *WELLS], *([t, *line("OD", t)] for t in TIMES)]
    assert readings(kinetrace("convert", workbook(lists[0], [["A remark"]]))) == planted(["OD"], [None])
    assert readings(kinetrace("convert", workbook(lists[0], kinetic))) == planted(["signal"])
    kinetrace("infer", workbook(*lists), "--interval", "10min", status=2)
