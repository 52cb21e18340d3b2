"""One planted plate, written in each vendor's export variants, must come back from `convert` unchanged."""
import csv
import datetime
import io

import openpyxl
import pytest

ROWS, COLUMNS = "AB", (1, 2, 3)
WELLS = [f"{row}{column}" for row in ROWS for column in COLUMNS]
TIMES = (0, 600, 1200)
CHANNELS = ("OD", "GFP")


def value(well, channel, time):
    return 100.25 * (CHANNELS.index(channel) + 1) + WELLS.index(well) + time / 20


def planted(names=CHANNELS, times=TIMES, wells=WELLS):
    return {(well, name, time): value(well, channel, time or 0)
            for well in wells for name, channel in zip(names, CHANNELS) for time in times}


def clock(time):
    return f"{time // 3600}:{time // 60 % 60:02}:{time % 60:02}"


def line(channel, time):
    return [value(well, channel, time) for well in WELLS]


def transposed(rows):
    return [list(column) for column in zip(*rows)]


def matrix(channel, time, corner="", label=()):
    return [[corner, *COLUMNS]] + [[row, *(value(f"{row}{column}", channel, time) for column in COLUMNS),
                                    *label]
                                   for row in ROWS]


def joined(blocks):
    return [row for block in blocks for row in [*block, []]]


GEN5 = [["Software Version", "3.11.19"], [], ["Plate Number", "Plate 1"], ["Date", "3/14/2024"],
        ["Time", "1:02:03 PM"], ["Reader Type:", "Synergy H1"], [], ["Procedure Details"], []]
GEN5_KINETIC = GEN5 + [["Start Kinetic", "Runtime 0:20:00 (HH:MM:SS), Interval 0:10:00"], ["End Kinetic"], []]
TECAN = [["Application: Tecan i-control"], ["Date:", "14.03.2024"], ["Time:", "13:02:03"], [],
         ["Part of Plate", "", "", "", "A1-B3"], ["Start Time:", "14.03.2024 13:02:03"], []]
MARS = [["User: USER"], ["Test ID: 7"], ["Date: 14/03/2024"], ["Time: 13:02:03"], [], ["Fluorescence (FI)"],
        []]
RAW = tuple(f"Raw Data ({channel})" for channel in CHANNELS)
READS = [(channel, time) for channel in CHANNELS for time in TIMES]
MAGELLAN_END = [["Date of measurement: 2024-03-14/Time of measurement: 13:02:03"]]


def gen5_table(channel, write_time=clock, times=TIMES):
    return [["Time", f"T° {channel}", *WELLS]] + [[write_time(time), 37, *line(channel, time)]
                                                  for time in times]


def tecan_table(channel):
    return [["Cycle Nr.", "Time [s]", "Temp. [°C]", *WELLS]] + [
        [cycle + 1, time, 37, *line(channel, time)] for cycle, time in enumerate(TIMES)]


def tecan_spots(channel, well):
    return [[well, "Time [s]", "Temp. [°C]", "Mean", "StDev", "0;1", "1;1"]] + [
        [cycle + 1, time, 37, value(well, channel, time), 0.5, 1, 2] for cycle, time in enumerate(TIMES)]


def mars_table():
    return [["Well", "", *(f"{well[0]}0{well[1]}" for well in WELLS)],
            ["Content", "Time [min]", *(f"Sample X{i}" for i in range(6))]] + [
        [f"Raw Data ({channel})", time / 60, *line(channel, time)] for channel, time in READS]


def mars_split_table():
    return [["Well Row", "", *(well[0] for well in WELLS)], ["Well Col", "", *(well[1] for well in WELLS)],
            ["Content", "Time", *(f"Sample X{i}" for i in range(6))]] + [
        [f"Raw Data ({channel})", f"0 h {time // 60} min", *line(channel, time)] for channel, time in READS]


def magellan_table():
    return [["", "", *WELLS]] + [[f"{time}s", "30.1 °C", *line(channel, time)] for channel, time in READS]


def softmax(layout, body, kind="Kinetic", rows=(1, 2)):
    return [["##BLOCKS= 1"], ["Plate:", "P", 1.3, layout, kind, "Absorbance", "Raw", "FALSE", 3, 1200, 600,
                              "", "", "", 2, "600 405", 1, 3, 6, *rows], *body, ["~End"]]


def softmax_grids(times=TIMES, unread=""):
    body = [["", "Temperature(°C)", *COLUMNS, "", *COLUMNS]]
    for time in times:
        start = ["" if time is None else f"{time // 60}:00", 37]
        for row in ROWS:
            sides = [[value(f"{row}{column}", channel, time or 0) for column in COLUMNS]
                     for channel in CHANNELS]
            body.append([] if row == unread else [*start, *sides[0], "", *sides[1]])
            start = start if row == unread else ["", ""]
        body.append([])
    return body + [["", "", *COLUMNS], ["", "", 9, 9, 9], ["", "", 9, 9, 9]]


EXPORTS = {
    "gen5 wells across": (GEN5_KINETIC + joined([[c], []] + gen5_table(c) for c in CHANNELS), planted()),
    "gen5 wells down": (GEN5_KINETIC + joined([[c], []] + transposed(gen5_table(c)) for c in CHANNELS),
                        planted()),
    "gen5 without header": (joined([[c], []] + gen5_table(c) for c in CHANNELS), planted()),
    "gen5 without titles": (GEN5_KINETIC + joined(gen5_table(c) for c in CHANNELS), planted()),
    "gen5 with remarks": (GEN5 + joined([[c], ["Plate looked dry"]] + gen5_table(c)
                                        + [["Mean", "", *line(c, 0)]]
                                        for c in CHANNELS), planted()),
    "gen5 day fractions": (GEN5_KINETIC + joined([[c]] + gen5_table(c, lambda t: t / 86400)
                                                 for c in CHANNELS),
                           planted()),
    "gen5 saved with AM and PM": (
        GEN5 + joined([[c]] + gen5_table(c, lambda t: f"12{clock(t)[1:]} AM") for c in CHANNELS), planted()),
    "gen5 saved by R": (
        GEN5 + joined([[c]] + gen5_table(c, lambda t: f"1899-12-31 0{clock(t)}") for c in CHANNELS),
        planted()),
    "tecan with names before the wells": (
        TECAN + joined([[c]] + [["wt" if row[0] in WELLS else "", *row] for row in transposed(tecan_table(c))]
                       for c in CHANNELS), planted()),
    "gen5 grid for each read": (
        GEN5_KINETIC + joined([[f"{c} - Time {t // 600 + 1} ({clock(t)})"]] + matrix(c, t) for c, t in READS),
        planted()),
    "gen5 endpoint": (GEN5 + joined([[c]] + matrix(c, 0, label=[c]) for c in CHANNELS),
                      planted(times=[None])),
    "gen5 endpoint in one grid": (
        GEN5 + [["Layout"], ["", *COLUMNS], ["A", "S1", "S2", "S3", "Well ID"], [], ["Results"],
                ["", *COLUMNS]]
        + [[row if c == "OD" else "", *matrix(c, 0)[i + 1][1:], c] for i, row in enumerate(ROWS)
           for c in CHANNELS],
        planted(times=[None])),
    "gen5 endpoint list": (GEN5 + transposed([["Well", *WELLS]] + [[c, *line(c, 0)] for c in CHANNELS]),
                           planted(times=[None])),
    "tecan wells across": (TECAN + joined([[c]] + tecan_table(c) for c in CHANNELS), planted()),
    "tecan wells down": (TECAN + joined([[c]] + transposed(tecan_table(c)) for c in CHANNELS), planted()),
    "tecan spots down": (TECAN + joined([[c]] + joined([["Cycles / Well"]] + tecan_spots(c, w) for w in WELLS)
                                        for c in CHANNELS), planted()),
    "tecan spots across": (
        TECAN + joined([[c]] + joined([["Cycles / Well"]] + transposed(tecan_spots(c, w)) for w in WELLS)
                       for c in CHANNELS), planted()),
    "tecan grid for each cycle": (
        TECAN + joined([[c]] + joined([["Cycle Nr.", t // 600 + 1], ["Time [s]", t], ["Temp. [°C]", 37]]
                                      + matrix(c, t, "<>") for t in TIMES) for c in CHANNELS), planted()),
    "tecan endpoint": (
        TECAN + joined([[f"Label: {c}"], ["Mode", "Absorbance"], ["Start Time:", "14.03.2024 13:02:03"], [],
                        ["", "Temperature: 30 °C"]] + matrix(c, 0, "<>") for c in CHANNELS),
        planted(times=[None])),
    "mars wells across": (MARS + mars_table(), planted(RAW)),
    "mars wells down": (MARS + transposed(mars_table()), planted(RAW)),
    "mars rows and columns across": (MARS + mars_split_table(), planted(RAW)),
    "mars rows and columns down": (MARS + transposed(mars_split_table()), planted(RAW)),
    "mars with a remark among the labels": (
        MARS + transposed(mars_split_table())[:1] + [["", "-"]] + transposed(mars_split_table())[1:],
        planted(RAW)),
    "tecan with remarks far right": (
        TECAN + joined([[c, *[""] * 20, "checked"]] + tecan_table(c) for c in CHANNELS), planted()),
    "mars times in the names": (
        MARS + transposed([["Well", *WELLS]] + [[f"Raw Data ({c}) {t // 600 + 1} - 0 h {t // 60} min",
                                                 *line(c, t)]
                                                for c, t in READS]), planted(RAW)),
    "mars microplate view": (
        MARS + joined([[f"Cycle {t // 600 + 1} (0 h {t // 60} min)"], ["", f"1. Raw Data ({c})"]]
                      + matrix(c, t)
                      for c, t in READS), planted(RAW)),
    "magellan wells across": ([["Well positions"], ["OD"], ["GFP"]] + magellan_table() + MAGELLAN_END,
                              planted()),
    "magellan wells down": ([["Well positions", *CHANNELS]] + transposed(magellan_table()) + MAGELLAN_END,
                            planted()),
    "magellan grids": (joined([[c]] + joined([[f"{t}s"]] + matrix(c, t, "<>") for t in TIMES)
                              for c in CHANNELS)
                       + MAGELLAN_END, planted()),
    "softmax grids": (softmax("PlateFormat", softmax_grids()), planted(("600", "405"))),
    "softmax saved with floats": (softmax("PlateFormat", [[float(cell) if isinstance(cell, int) else cell
                                                           for cell in row] for row in softmax_grids()]),
                                  planted(("600", "405"))),
    "softmax unread edge": (softmax("PlateFormat", softmax_grids(unread="A"), rows=(1, 2)),
                            planted(("600", "405"), wells=WELLS[3:])),
    "softmax endpoint": (softmax("PlateFormat", softmax_grids([None]), "Endpoint"),
                         planted(("600", "405"), [None])),
    "softmax columns": (softmax("TimeFormat", gen5_table("OD") + [[]] + gen5_table("GFP")[1:]),
                        planted(("600", "405"))),
    "victor": ([["Plate", "Repeat", "Well", "Type", "Time", "OD", "Time", "GFP"]] + [
        [1, t // 600 + 1, w, "M", clock(t), value(w, "OD", t), clock(t), value(w, "GFP", t)]
        for t in TIMES for w in WELLS], planted()),
}


def write_text(path, rows, separator="\t", mark=".", encoding="utf-8"):
    with open(path, "w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows(
            [str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
            for row in rows)
    return path


def write_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Run {number + 1}", number)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(path)
    return path


def readings(done):
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    found = {(row["sample"], row["channel"], float(row["time"]) if row["time"] else None): float(row["value"])
             for row in rows}
    assert len(found) == len(rows)
    return found


@pytest.mark.parametrize("name", EXPORTS)
def test_every_arrangement_gives_the_planted_plate(kinetrace, tmp_path, name):
    rows, expected = EXPORTS[name]
    for path in (write_text(tmp_path / "tabs.txt", rows, encoding="utf-16"),
                 write_text(tmp_path / "german.csv", rows, ";", ",", "cp1252"),
                 write_workbook(tmp_path / "book.xlsx", rows)):
        assert readings(kinetrace("convert", path)) == expected, path.name


def spark_header(channels):
    return ([["Application: SparkControl"], ["Name", "GRE96ft"], ["Mode", "Kinetic"]]
            + joined([["Mode", "Absorbance"], ["Name", c]] for c in channels) + TECAN[-2:])


SPARK = spark_header(CHANNELS)
LABELLED = TECAN[:4] + [["Label: OD"], ["Mode", "Absorbance"]] + TECAN[4:]
NAMED_IN_THE_HEADER = {
    "spark": (SPARK + joined([[c]] + transposed(tecan_table(c)) for c in CHANNELS), planted()),
    "one label": (LABELLED + tecan_table("OD"), planted(["OD"])),
    "one label, spots": (LABELLED + joined([["Cycles / Well"]] + tecan_spots("OD", w) for w in WELLS),
                         planted(["OD"])),
    "tecan endpoint": EXPORTS["tecan endpoint"]}


def with_line_at_each_gap(rows, remark):
    """Above and below each empty row and each line of one cell."""
    for at in range(1, len(rows)):
        if min(len(rows[at - 1]), len(rows[at])) < 2:
            yield rows[:at] + [remark] + rows[at:]


@pytest.mark.parametrize("name", [
    "gen5 wells across", "gen5 without titles", "gen5 grid for each read", "tecan wells across",
    "tecan wells down", "tecan grid for each cycle", "mars microplate view", "magellan wells across",
    "magellan grids"])
def test_a_remark_renames_no_channel(kinetrace, tmp_path, name):
    rows, expected = EXPORTS[name]
    for changed in with_line_at_each_gap(rows, ["Plate looked dry"]):
        path = write_text(tmp_path / "plate.txt", changed)
        assert readings(kinetrace("convert", path)) == expected, changed


@pytest.mark.parametrize("remark", [["Values"], ["Checked by", "Anna"]])
@pytest.mark.parametrize("name", NAMED_IN_THE_HEADER)
def test_a_stray_title_yields_to_the_names_in_the_header(kinetrace, tmp_path, name, remark):
    rows, expected = NAMED_IN_THE_HEADER[name]
    for changed in with_line_at_each_gap(rows, remark):
        path = write_text(tmp_path / "plate.txt", changed)
        assert readings(kinetrace("convert", path)) == expected, changed


MARS_DOWN = transposed(mars_split_table())
BY_COLUMNS = MARS_DOWN[:2] + sorted(MARS_DOWN[2:], key=lambda row: row[1])
OPTICS = ("OD:600", "GFP:485,528")
TYPED_INTO = {
    "tecan wells down": NAMED_IN_THE_HEADER["spark"],
    "mars by columns": (MARS + BY_COLUMNS, planted(RAW)),
    "gen5 without temperatures": (
        GEN5_KINETIC + joined([[name], []] + [[row[0], *row[2:]] for row in gen5_table(c)]
                              for name, c in zip(OPTICS, CHANNELS)), planted(OPTICS)),
    "victor": EXPORTS["victor"]}


@pytest.mark.parametrize("remark", [["Values"], ["Checked by", "Anna"]])
@pytest.mark.parametrize("name", TYPED_INTO)
def test_a_line_typed_into_a_table_loses_no_readings(kinetrace, tmp_path, name, remark):
    rows, expected = TYPED_INTO[name]
    for at in range(max(1, len(rows) - 14), len(rows)):
        path = write_text(tmp_path / "plate.txt", rows[:at] + [remark] + rows[at:])
        assert readings(kinetrace("convert", path)) == expected, at


def test_wells_parted_from_their_times_are_refused(kinetrace, tmp_path):
    table = transposed(gen5_table("OD", times=range(0, 6000, 600)))
    path = write_text(tmp_path / "plate.txt", GEN5 + table[:5] + [["one"], ["two"]] + table[5:])
    assert "line 17: these readings have no times" in kinetrace("convert", path, status=2).stderr


def test_more_names_than_stacked_channels_are_refused(kinetrace, tmp_path):
    path = write_text(tmp_path / "plate.txt", [["Well positions"], ["Values"], ["OD"], ["GFP"]]
                      + magellan_table())
    assert "2 channels, but 3 names" in kinetrace("convert", path, status=2).stderr


@pytest.mark.parametrize("rows", [
    SPARK + joined(tecan_table(c) for c in CHANNELS),
    spark_header(["Label 1", "Label 2"]) + joined([[c]] + tecan_table(c) for c in CHANNELS),
    TECAN + joined([[c, "checked"]] + tecan_table(c) for c in CHANNELS),
    TECAN + joined([[c], ["# Exported: 2024-03-14"], ["# Source: lab"]] + tecan_table(c) for c in CHANNELS),
    TECAN + joined([["Values"], [], [c]] + tecan_table(c) for c in CHANNELS)])
def test_tecan_titles_may_be_deleted_edited_or_commented(kinetrace, tmp_path, rows):
    assert readings(kinetrace("convert", write_text(tmp_path / "plate.txt", rows))) == planted()


@pytest.mark.parametrize("titles", [[["OD"], ["Values"]], [["Values"], ["OD"]], [["OD"], ["Values"], []]])
def test_two_likely_titles_are_refused(kinetrace, tmp_path, titles):
    path = write_text(tmp_path / "plate.txt", TECAN + titles + tecan_table("OD"))
    message = kinetrace("convert", path, status=2).stderr
    assert "line 8" in message and '"OD"' in message and '"Values"' in message


DAYS = (0, 40000, 80000, 120000, 160000, 200000)


@pytest.mark.parametrize("write_time", [
    clock, lambda time: clock(time % 86400), lambda time: datetime.timedelta(seconds=time),
    lambda time: f"{time // 86400}.{clock(time % 86400)}",
    lambda time: f"1/{time // 86400}/1900 {clock(time % 86400)}" if time > 86400 else clock(time)])
def test_times_run_on_past_a_day(kinetrace, tmp_path, write_time):
    path = write_workbook(tmp_path / "long.xlsx", GEN5 + [["OD"]] + gen5_table("OD", write_time, DAYS))
    assert readings(kinetrace("convert", path)) == planted(["OD"], DAYS)


def test_a_clock_without_seconds_needs_a_unit(kinetrace, tmp_path):
    path = write_text(tmp_path / "plate.txt", GEN5 + [["OD"]] + gen5_table("OD", lambda t: clock(t)[:-3]))
    assert "h:mm or m:ss" in kinetrace("convert", path, status=2).stderr
    assert readings(kinetrace("convert", path, "--time-unit", "h")) == planted(["OD"])


def test_all_1536_wells_are_read(kinetrace, tmp_path):
    letters = [chr(65 + i) for i in range(26)] + ["A" + chr(65 + i) for i in range(6)]
    grid = [["", *range(1, 49)]] + [[row, *range(48 * i, 48 * i + 48)] for i, row in enumerate(letters)]
    found = readings(kinetrace("convert", write_text(tmp_path / "big.txt", GEN5 + [["Lum"]] + grid)))
    assert len(found) == 1536 and found["AF48", "Lum", None] == 1535


def test_reads_without_times_need_an_interval(kinetrace, tmp_path):
    rows = GEN5_KINETIC + joined(matrix(c, t, label=[f"{c} Read#{t // 600 + 1}"]) for c, t in READS)
    path = write_text(tmp_path / "plate.txt", rows)
    assert "--interval" in kinetrace("convert", path, status=2).stderr
    assert readings(kinetrace("convert", path, "--interval", "10min")) == planted()


@pytest.mark.parametrize("name", ["gen5 wells across", "tecan wells down", "mars wells across",
                                  "softmax grids",
                                  "gen5 grid for each read", "victor"])
def test_a_file_cut_inside_a_row_is_refused(kinetrace, tmp_path, name):
    path = write_text(tmp_path / "plate.txt", EXPORTS[name][0])
    text = path.read_bytes()
    path.write_bytes(text[:text.rindex(b".25\t") + 2])
    assert "ends in the middle" in kinetrace("convert", path, status=2).stderr
