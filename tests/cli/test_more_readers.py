"""Instruments with shapes of their own, edited exports, workbooks and published matrices."""
import io
import itertools
import json
import zipfile

import openpyxl
import pandas
import pytest

from tests.cli.live import Engine
from tests.cli.test_plate_readers import (CHANNELS, GEN5, GEN5_KINETIC, MARS, RAW, SPARK, TIMES, WELLS, clock,
                                          gen5_table, joined, line, mars_table, matrix, planted, readings,
                                          tecan_table, transposed, value, write_text, write_workbook)

PADDED = [f"{well[0]}0{well[1]}" for well in WELLS]
SIGNAL = planted(["signal"])


def course(well, channel="OD"):
    return [value(well, channel, time) for time in TIMES]


def dated(time):
    return f"14/03/2024 {clock(time + 36000)}"


BMG = [["Testname: kinase"], ["Date: 14/03/2024  Time: 13:02:03"], ["No. of Channels / Multichromatics: 2"],
       []]
CHROMATICS = planted(("Chromatic 1", "Chromatic 2"))
FLEX = ["Plate:", "P", 1.3, "TimeFormat", "Flex", "Fluorescence", "TRUE", "Raw", "FALSE", 3, 1200, 600,
        "", "", "", 2, "510 510", 1, 3, 6, "340 380"]
INCUCYTE = [["Vessel Name: scratch"], ["Metric: Confluence (%)"], []]

EXPORTS = {
    "softmax flex": (
        [["##BLOCKS= 1"], FLEX, ["", "Temperature(°C)", *(name for w in WELLS for name in (f"{w}T", w))]]
        + joined([["", 37, *(cell for i, well in enumerate(WELLS) for cell in (t + i / 4, value(well, c, t)))]
                  for t in TIMES] for c in CHANNELS) + [["~End"]],
        {(well, name, time + WELLS.index(well) / 4): found
         for (well, name, time), found in planted(("340/510", "380/510")).items()}),
    "flipr": (
        [["File = C:\\ATP.fmd", "", "", "", "Well", *map(float, TIMES)]]
        + [["Bias Sample = 1" if well < "B" else "", "", "", "", well, *course(well)] for well in WELLS],
        SIGNAL),
    "nivo": (
        [["WELL RESULTS"], [], ["MEASUREMENT START DATE", "3/14/2024  1:02:03 PM"], [], ["Plate", 0], []]
        + joined([[f"{step} OPERATION", "FI - Kinetics"], ["TEMPERATURE(Celsius)", 30.5], [],
                  ["", "Cycle", 1, 2, 3], ["", "Barcode", "X7", "X7", "X7"], ["Well", "Time(s)", *TIMES]]
                 + [[well, "", *course(well, c)] for well in WELLS] for step, c in enumerate(CHANNELS, 2)),
        planted(("FI 2", "FI 3"))),
    "bmg text, a line for each well": (
        BMG + joined([[f"Chromatic: {n}"], ["Cycle: 1...3"], ["Time [s]:"], TIMES, ["T[°C]:"], [30, 30, 30]]
                     + [[f"{padded}:", *course(well, c)] for padded, well in zip(PADDED, WELLS)]
                     for n, c in enumerate(CHANNELS, 1)),
        CHROMATICS),
    "bmg text, a grid for each cycle": (
        BMG + joined([[f"Chromatic: {n}"], [f"Cycle: {t // 600 + 1}"], [f"Time [s]: {t}"], ["T[°C]: 30"]]
                     + [row[1:] for row in matrix(c, t)[1:]]
                     for n, c in enumerate(CHANNELS, 1) for t in TIMES),
        CHROMATICS),
    "skanit": (
        [["Measurement results"], ["assay.skax"], ["3/14/2024 1:02:03 PM"], [], ["Fluorescence 1"],
         ["Ex: 485 nm, Em: 520 nm"], [], ["Plate 1"], [],
         ["Reading", "avg. time [s]", *(f"Un000{i} ({well})" for i, well in enumerate(PADDED))]]
        + [[t // 600 + 1, t, *line("OD", t)] for t in TIMES],
        planted(["485,520"])),
    "incucyte": (
        INCUCYTE + [["Date Time", "Elapsed", *(f": {well}" for well in WELLS), "A1 (Std Err Img)"]]
        + [[dated(t), t / 3600, *line("OD", t), 0.5] for t in TIMES],
        planted(["Confluence (%)"])),
    "incucyte grids": (
        INCUCYTE + joined([["Time Stamp:", dated(t), "Elapsed:", t / 3600, "hours"], []] + matrix("OD", t)
                          for t in TIMES),
        planted(["Confluence (%)"])),
    "skanit grids": (
        [["Results of Photometric1"], [], ["", "Plate: Plate 1 - Wavelength: 600"], []]
        + joined([["", f"Reading: {t // 600 + 1}"]] + [["", *row[1:]] for row in matrix("OD", t)[1:]]
                 for t in TIMES),
        planted(["600"])),
    "softmax flex, reduced": (
        [["##BLOCKS= 1"], [*FLEX[:4], "FLEX", *FLEX[5:7], "Reduced", *FLEX[8:]],
         ["", "Temperature(°C)", *(name for w in WELLS for name in (f"{w}T", w))]]
        + [["", 37, *(cell for well in WELLS for cell in (t, value(well, "OD", t)))] for t in TIMES]
        + [["~End"]],
        planted(["reduced 340/510 and 380/510"])),
    "bioscreen": (
        [["Time", *(f"Well {101 + i}" for i in range(6))]] + [[clock(t), *line("OD", t)] for t in TIMES],
        {(str(101 + WELLS.index(well)), *rest): found for (well, *rest), found in SIGNAL.items()}),
    "biolector": (
        [["FILTERSET", "FILTERNAME"], [1, "OD"], [2, "GFP"], [3, "pH-hc"], [],
         ["READING", "WELLNUM", "CONTENT", "FILTERSET", "TIME [h]", "AMPLITUDE", "PHASE"],
         ["R", "", "", 1, 0, 150.5, 0], ["C1", "A01", "X1", 3, 0, 40.5, 33.5]]
        + [[f"C{t // 600 + 1}", padded, "X1", n, t / 3600, value(well, c, t), 0] for t in TIMES
           for n, c in enumerate(CHANNELS, 1) for padded, well in zip(PADDED, WELLS)],
        planted()),
    "biolection": (
        [["Well", "Content", "Description", "Channel"], ["", "", "", "Cycle:", 1, 2, 3],
         ["", "", "", "Time:", *(t / 3600 for t in TIMES)]]
        + [[padded, "X1", "", c, *course(well, c)] for c in CHANNELS for padded, well in zip(PADDED, WELLS)],
        planted()),
    "seahorse": (
        [["Measurement", "Well", "Group", "Time", "OCR", "ECAR", "PER"]]
        + [[t // 600 + 1, padded, "wt", t / 60, value(well, "OD", t), value(well, "GFP", t), 9]
           for t in TIMES for padded, well in zip(PADDED, WELLS)],
        planted(("OCR", "ECAR"))),
    "mars with sample IDs like wells": (
        MARS + mars_table()[:2] + [["Sample IDs", "", *(f"S0{i}" for i in range(1, 7))]] + mars_table()[2:],
        planted(RAW)),
    "mars with columns before rows": (
        MARS + [["Well Col", "Well Row", "Content",
                 *(f"Raw Data (OD) {t // 600 + 1} - 0 h {t // 60} min" for t in TIMES)]]
        + [[well[1], well[0], "Sample", *course(well)] for well in WELLS],
        planted(RAW[:1])),
    "gen5 grids without header": (
        joined([[f"Kinetic read {t // 600 + 1} ({clock(t)})"]] + matrix("OD", t, label=["Read 1:485,528"])
               for t in TIMES),
        planted(["Read 1:485,528"])),
    "grids headed by their times": (joined([[f"{t // 60} min"]] + matrix("OD", t) for t in TIMES), SIGNAL),
    "gen5 saved twice": (2 * (GEN5_KINETIC + joined([[["OD"], []] + gen5_table("OD")])), planted(["OD"])),
}

BIOLECTOR_II = (
    [["=====process====="], ["[start_date_time] 2024-03-14, 10:19:40"], ["[01_src_well] H01"]]
    + [[f"[0{n}_{key}] {text}"] for n, name, kind in [(1, "OD", "Intensity"), (2, "GFP", "pH")]
       for key, text in [("name", name), ("filter_type", kind), ("gain_1", 3)]]
    + [[f"[00{n}_well] {padded}"] for n, padded in enumerate(PADDED, 1)]
    + [["=====data====="], ["R;0001;;01;0;203.58;0.00;;;0.00;;30.00"]])
LINE_EXPORTS = {
    "biolector II": (
        BIOLECTOR_II + [[f"M;000{t // 600 + 1};00{n};{fields};30.00"] for t in TIMES
                        for n, well in enumerate(WELLS, 1)
                        for fields in (f"01;{t};7.00;0.00;{value(well, 'OD', t)};0.00;1.00;-9999.00",
                                       f"02;{t};7.00;0.00;8.00;0.00;40.00;{value(well, 'GFP', t)}")],
        planted()),
    "skanit list": (
        [["Plate   Well Group Type    Sample      Wavelength Reading Abs   Meas. Time [s]"]]
        + [[f"Plate 1  {padded} Assay Control {'S1 1/1' if well < 'B' else 'x     '}      340        "
            f"{t // 600 + 1}       {value(well, 'OD', t)} {t}.000"]
           for padded, well in zip(PADDED, WELLS) for t in TIMES],
        planted(["340"])),
}


def rounded(found):
    return {(well, channel, round(time, 6)): number for (well, channel, time), number in found.items()}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_shape_gives_the_planted_plate(kinetrace, tmp_path, name):
    rows, expected = EXPORTS[name]
    interval = ["--interval", "10min"] if name == "skanit grids" else []
    for path in (write_text(tmp_path / "tabs.txt", rows, encoding="utf-16"),
                 write_text(tmp_path / "plain.csv", rows, ","),
                 write_text(tmp_path / "german.csv", rows, ";", ",", "cp1252"),
                 write_workbook(tmp_path / "book.xlsx", rows)):
        assert rounded(readings(kinetrace("convert", path, *interval))) == expected, path.name


@pytest.mark.parametrize("name, first_row, order", [
    ("seahorse", 0, [6, 5, 4, 3, 2, 1, 0]), ("incucyte", 3, [1, 0]), ("incucyte", 3, [2, 3, 1, 0]),
    ("biolector", 0, [1, 0]), ("biolector", 5, [5, 3, 4, 2, 1, 0]), ("biolection", 0, [3, 1, 2, 0])])
def test_columns_may_be_moved(kinetrace, tmp_path, name, first_row, order):
    rows, expected = EXPORTS[name]
    moved = [row and [row[column] for column in order] + row[len(order):] for row in rows[first_row:]]
    path = write_text(tmp_path / "moved.txt", rows[:first_row] + moved)
    assert rounded(readings(kinetrace("convert", path))) == expected


def test_a_logger_with_a_column_elapsed_is_no_incucyte(kinetrace, tmp_path):
    rows = [["series", "Date Time", "Elapsed", "ERK"], ["a", dated(0), 0, 1.5], ["a", dated(60), 60, 2.5]]
    assert "a,ERK,60,2.5" in kinetrace("convert", write_text(tmp_path / "log.txt", rows)).stdout


def test_incucyte_images_are_replicates_and_their_spread_is_named(kinetrace, tmp_path):
    rows = INCUCYTE + joined([["Time Stamp:", dated(t), "Elapsed:", t / 3600, "hours"], [], ["Image 1"]]
                             + matrix("OD", t) + [[], ["Image 2"]] + matrix("GFP", t)
                             + [[], ["Std Err Img"]] + matrix("OD", 0) for t in TIMES)
    result = kinetrace("convert", write_text(tmp_path / "scans.txt", rows))
    found = pandas.read_csv(io.StringIO(result.stdout)).round({"time": 6})
    assert sorted(zip(found["sample"], found.time, found.value)) == sorted(
        (well, time, number) for (well, _, time), number in planted().items())
    assert "Std Err Img" in result.stderr


@pytest.mark.parametrize("name", LINE_EXPORTS)
def test_exports_that_are_no_tables_give_the_planted_plate(kinetrace, tmp_path, name):
    rows, expected = LINE_EXPORTS[name]
    assert rounded(readings(kinetrace("convert", write_text(tmp_path / "run.csv", rows)))) == expected


@pytest.mark.parametrize("written, read", [("REFOVERLD", ",missing"), ("-9999.00", ",missing"),
                                           ("OVERLD", ",saturated")])
def test_a_biolector_s_marks_are_no_readings(kinetrace, tmp_path, written, read):
    rows = BIOLECTOR_II + [[f"M;0001;001;01;5;-9999.00;0.00;{written};0.00;0.00;0.00;30.00"]]
    assert f"A1,OD,5,{read}" in kinetrace("convert", write_text(tmp_path / "run.csv", rows)).stdout


@pytest.mark.parametrize("name", ["softmax flex", "flipr"])
def test_a_calcium_reader_asks_for_its_additions(kinetrace, tmp_path, name):
    assert "10 at 20 s" in kinetrace("convert", write_text(tmp_path / "run.txt", EXPORTS[name][0])).stderr


def states(folder):
    found = pandas.read_csv(folder / "states.csv", dtype={"series": str}).dropna(subset="reading")
    return {(row.series, row.species, row.time): row.reading for row in found.itertuples()}


@pytest.mark.parametrize("name", ["softmax flex", "flipr", "incucyte", "incucyte grids", "biolector",
                                  "bmg text, a line for each well", *LINE_EXPORTS])
def test_watch_gives_what_infer_does(kinetrace, tmp_path, name):
    (tmp_path / "live").mkdir()
    rows = (EXPORTS | LINE_EXPORTS)[name][0]
    kinetrace("infer", write_text(tmp_path / "live/run.txt", rows), "--out", "expected")
    with Engine(tmp_path, "--out", "out") as engine:
        engine.run("watch", "live", "--once", "--settle", "0.02s")
        engine.run("mark", "--end")
        engine.wait_for_end()
    assert len(states(tmp_path / "out")) >= 18 and states(tmp_path / "out") == states(tmp_path / "expected")


@pytest.mark.parametrize("rows, flags", [
    ([[well, *course(well)] for well in WELLS], ["--interval", "10min"]),
    ([WELLS] + [line("OD", time) for time in TIMES], ["--interval", "10min"]),
    ([["", *TIMES]] + [[well, *course(well)] for well in WELLS], ["--time-unit", "s"])])
def test_the_one_setting_that_is_missing_is_named(kinetrace, tmp_path, rows, flags):
    path = write_text(tmp_path / "plate.asc", rows)
    assert flags[0] in kinetrace("convert", path, status=2).stderr
    assert readings(kinetrace("convert", path, *flags)) == SIGNAL


TWO_LOOPS = {(well, time + 1800 * loop): value(well, channel, time)
             for loop, channel in enumerate(CHANNELS) for well in WELLS for time in TIMES}


def gen5_loops(labels, optics):
    procedure = joined([["Start Kinetic", "3 Reads"], ["Read", label], ["End Kinetic"]] for label in labels)
    tables = joined([[f"{label}:{optics}"], []] + [[row[0], *row[2:]] for row in gen5_table(channel)]
                    for label, channel in zip(labels, CHANNELS))
    return GEN5 + procedure + tables


@pytest.mark.parametrize("rows, species", [
    (gen5_loops(["Ca_1", "Ca_2"], "485,528"), "Ca:485,528"),
    (gen5_loops(["before", "after"], "485,528"), "before:485,528"),
    ([["Application: SparkControl"]] + joined(
        [["Mode", "Absorbance"], ["Name", f"dye.{loop + 1}"], ["Measurement wavelength", 450, "nm"], [],
         ["Start Time", f"2024-03-14 09:{3 * loop}0:00"], [], [f"dye.{loop + 1}"]] + tecan_table(c)
        for loop, c in enumerate(CHANNELS)), "dye")])
def test_consecutive_loops_are_one_species(kinetrace, tmp_path, rows, species):
    kinetrace("infer", write_text(tmp_path / "plate.txt", rows), "--no-refine", "--out", "out")
    assert states(tmp_path / "out") == {(well, species, t): found for (well, t), found in TWO_LOOPS.items()}


def test_two_luciferases_stay_apart_but_follow_one_another(kinetrace, tmp_path):
    path = write_text(tmp_path / "plate.txt", gen5_loops(["firefly", "renilla"], "Lum"))
    found = readings(kinetrace("convert", path))
    assert {(channel, time) for _, channel, time in found} == {
        *(("firefly:Lum", time) for time in TIMES), *(("renilla:Lum", time + 1800) for time in TIMES)}


@pytest.mark.parametrize("mistyped", [300, 0])
def test_a_time_that_goes_back_makes_no_channel(kinetrace, tmp_path, mistyped):
    table = gen5_table("OD", times=(*TIMES, mistyped, 2400))
    path = write_text(tmp_path / "plate.txt", GEN5 + [["OD"]] + table)
    assert "line 15" in kinetrace("convert", path, status=2).stderr


def renamed(table, count):
    return [[*table[0][:-count], *(f"strain {number}" for number in range(count))], *table[1:]]


@pytest.mark.parametrize("arrange", [list, transposed])
@pytest.mark.parametrize("count", [1, 4, 6])
def test_wells_that_were_typed_over_are_never_dropped_without_a_word(kinetrace, tmp_path, arrange, count):
    rows = SPARK + joined([[["OD"]] + arrange(renamed(tecan_table("OD"), count)),
                           [["GFP"]] + arrange(tecan_table("GFP"))])
    is_hidden = count == 6 or (count == 4 and arrange is list)
    path = write_text(tmp_path / "plate.txt", rows)
    said = kinetrace("convert", path, status=2 if is_hidden else 0).stderr
    assert ("not named by their wells" if is_hidden else "strain 0") in said


def test_a_column_of_results_beside_wells_down_is_named(kinetrace, tmp_path):
    table = transposed(gen5_table("OD") + [["Max", 37, *line("OD", 1200)]])
    done = kinetrace("convert", write_text(tmp_path / "plate.txt", GEN5 + [["OD"]] + table))
    assert readings(done) == planted(["OD"]) and '"Max" is no time' in done.stderr


def test_an_endpoint_read_without_a_clock_is_left_out_by_name(kinetrace, tmp_path):
    def sheet(time, header):
        return header + [["Reader Type:", "H1"], [], ["OD"]] + matrix("OD", time)
    path = write_workbook(tmp_path / "book.xlsx", sheet(0, [["Date", "3/14/2024"], ["Time", "9:00:00"]]),
                          sheet(600, []), sheet(1200, [["Date", "3/14/2024"], ["Time", "9:20:00"]]))
    assert '"Run 2" has no date' in kinetrace("infer", path, "--no-refine", "--out", "out").stdout
    assert states(tmp_path / "out") == planted(["OD"], (0, 1200))


@pytest.mark.parametrize("rows, merges", [
    ([["Doses"], ["well", "stim:EGF"], ["A1", 10], ["A2"], ["A3"], ["B1", 0], ["B2"], ["B3"]],
     ["A1:B1", "B3:B5", "B6:B8"]),
    ([["stim:EGF", 1, 2, 3], ["A", 10], ["B", 0]], ["B2:D2", "B3:D3"])])
def test_a_merged_cell_holds_for_all_its_wells(kinetrace, tmp_path, rows, merges):
    book = openpyxl.load_workbook(write_workbook(tmp_path / "layout.xlsx", rows))
    for cells in merges:
        book.worksheets[0].merge_cells(cells)
    book.save(tmp_path / "layout.xlsx")
    assert kinetrace("convert", "layout.xlsx").stdout.splitlines()[1:] == [
        f"{well},stim:EGF,,{10 if well < 'B' else 0},ok," for well in WELLS]


def two_row_workbook(path, time_cell, value_cell="<c><v>2</v></c>"):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", '<workbook><sheet name="S" r:id="r1"/></workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", '<R><Relationship Id="r1" Target="s.xml"/></R>')
        archive.writestr("xl/styles.xml", '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="33"/></cellXfs></s>')
        archive.writestr("xl/s.xml", '<s><row><c t="str"><v>time</v></c><c t="str"><v>x</v></c></row>'
                                     f"<row>{time_cell}{value_cell}</row></s>")
    return path


@pytest.mark.parametrize("cell, time_s", [('<c s="1"><v>0.125</v></c>', 10800),
                                          ('<c t="d"><v>PT25H30M0S</v></c>', 91800)])
def test_east_asian_and_strict_times_are_times(kinetrace, tmp_path, cell, time_s):
    path = two_row_workbook(tmp_path / "book.xlsx", cell)
    assert readings(kinetrace("convert", path)) == {("1", "x", time_s): 2}


def test_a_formula_without_its_value_is_refused(kinetrace, tmp_path):
    path = two_row_workbook(tmp_path / "book.xlsx", "<c><v>0</v></c>", "<c><f>1+1</f><v/></c>")
    assert "row 2: a formula has no saved value" in kinetrace("convert", path, status=2).stderr


def test_an_xml_workbook_is_read(kinetrace, tmp_path):
    rows = "".join("<Row>" + "".join(f"<Cell><Data>{cell}</Data></Cell>" for cell in row) + "</Row>"
                   for row in gen5_table("OD"))
    (tmp_path / "plate.xml").write_text(
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
        f'<Worksheet Name="R"><Table>{rows}</Table></Worksheet></Workbook>', "utf-8")
    assert readings(kinetrace("convert", "plate.xml")) == planted(["OD"])


def test_interleukins_and_a_fret_ratio_stay_species(kinetrace, tmp_path):
    write_text(tmp_path / "t.txt", [["well", "time", "IL-6", "IL-8", "FRET ratio"]] + [
        [well, time, 100 + 9 * time + at, 200 + 18 * time + 2 * at, 0.5 + time % 3 / 10]
        for at, well in enumerate(WELLS) for time in range(12)])
    kinetrace("infer", "t.txt", "--no-refine", "--out", "out")
    found = states(tmp_path / "out")
    assert [found["A1", species, 1] for species in ("IL-6", "IL-8", "FRET ratio")] == [109, 218, 0.6]


SHEET = "run,series,time (min)\ns1,a,0\ns2,a,5\ns3,a,10\n"


@pytest.mark.parametrize("text, settings", [
    ("site,s1,s2,s3\nG_S1,0.5,1,2\n", ""),
    ('"","s1","s2","s3"\n"G_S1",-1,0,1.0\n"other",0.5,NA,NA\n', ""),
    ("Gene,Residue,Position,Area s1,Area s2,Area s3,p value\nG,S,1,0.5,1,2,0.01\n", ""),
    ("sample,lane,G_S1,H_S2\ns1,1,0.5,1\ns2,2,1,1\ns3,3,2,1\n", ""),
    ("site,s1,s2,s3\nG_S1,-0.30103,0,0.30103\n", 'scale = "log10"')])
def test_a_matrix_with_a_sheet_gives_linear_values(kinetrace, tmp_path, text, settings):
    for name, contents in [("m.csv", text), ("s.csv", SHEET), ("e.toml", f"[mass_spec]\n{settings}\n")]:
        (tmp_path / name).write_text(contents)
    kinetrace("infer", "m.csv", "--samples", "s.csv", "--config", "e.toml", "--no-refine", "--out", "out")
    found = states(tmp_path / "out")
    assert [found["a", "G_S1", time] for time in (0, 5, 10)] == pytest.approx([0.5, 1, 2], rel=1e-5)


def test_a_matrix_that_may_hold_logarithms_needs_its_scale(kinetrace, tmp_path):
    (tmp_path / "m.csv").write_text("site,s1,s2,s3\nG_S1,20.5,21,22\n")
    (tmp_path / "s.csv").write_text(SHEET)
    assert "[mass_spec]" in kinetrace("infer", "m.csv", "--samples", "s.csv", "--out", "out", status=2).stderr


def test_a_matrix_counts_in_a_folder_only_by_its_sheet(kinetrace, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/m.csv").write_text("site,s1,s2,s3\nG_S1,100,200,400\n")
    (tmp_path / "in/other.csv").write_text("name,mean,low,high\nG_S1,2,1,3\n")
    (tmp_path / "s.csv").write_text(SHEET)
    kinetrace("infer", "in", "--samples", "s.csv", "--no-refine", "--out", "out")
    assert states(tmp_path / "out")["a", "G_S1", 10] == 400


def test_a_published_matrix_of_log_ratios_is_read(kinetrace, shared, tmp_path):
    folder = shared / "data/measured/insulin_liver"
    kinetrace("infer", folder / "matrix.csv", "--samples", folder / "samples.csv", "--no-refine",
              "--out", "out")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["groups"][0]["species"] == 800 and any("as log2" in note for note in summary["notes"])


def injected(folder):
    return {key: round(number, 6) for key, number in states(folder).items()}


def test_labels_in_the_names_of_precursors_give_what_a_column_of_them_does(kinetrace, tmp_path):
    def report(name, in_names):
        rows = [["Run", "Protein.Group", "Modified.Sequence", "Precursor.Id", "Precursor.Quantity",
                 "Channel"]]
        for n, (time, label, protein) in enumerate(itertools.product((0, 5, 10), "LH", "ACD")):
            mark = f"(Dimethyl-K-{label})" if in_names else ""
            sequence = f"{protein}K{mark}S(UniMod:21)K{mark}"
            rows.append([f"egf_{time}min", protein, sequence, f"{sequence}2", 1000 + n * n, label])
        return write_text(tmp_path / name, [row[:-1] if in_names else row for row in rows])
    sheet = write_text(tmp_path / "runs.txt", [["run", "series", "time (min)"]]
                       + [[f"egf_{time}min", "a", time] for time in (0, 5, 10)])
    for name, in_names in (("old", True), ("new", False)):
        kinetrace("infer", report(f"{name}.tsv", in_names), "--samples", sheet, "--out", name)
    assert len(injected(tmp_path / "old")) == 18 and injected(tmp_path / "old") == injected(tmp_path / "new")


def test_discoverer_s_groups_are_samples_and_its_statistics_are_not(kinetrace, tmp_path):
    rows = [["Accession", "Coverage [%]", "Abundances (Grouped): EGF, 0 min",
             "Abundances (Grouped): EGF, 5 min",
             "Abundances (Grouped) CV [%]: EGF, 0 min", "Abundances (Grouped) Count: EGF, 0 min"],
            ["P00533", 33, 90.5, 109.5, 4.2, 3]]
    assert kinetrace("convert", write_text(tmp_path / "proteins.txt", rows)).stdout.splitlines()[1:] == [
        "EGF 0 min,P00533,,90.5,ok,", "EGF 5 min,P00533,,109.5,ok,"]


def test_a_sheet_may_give_discoverer_s_number_beside_each_raw_file(kinetrace, tmp_path):
    report = write_text(tmp_path / "proteins.txt", [
        ["Accession", *(f"Abundance: F{n}: Sample" for n in (1, 2, 3))], ["P00533", 300, 100, 200]])
    sheet = write_text(tmp_path / "runs.txt", [["File Name", "File ID", "series", "time (min)"],
                                               ["x.raw", "F2", "a", 0], ["y.raw", "F3", "a", 5],
                                               ["z.raw", "F1", "a", 10]])
    kinetrace("infer", report, "--samples", sheet, "--out", "out")
    first, second, third = (number for _, number in sorted(states(tmp_path / "out").items()))
    assert first < second < third


def test_a_title_names_no_channel_of_a_flipr(kinetrace, tmp_path):
    rows, expected = EXPORTS["flipr"]
    assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", [["ATP"], *rows]))) == expected


def test_remarks_beside_the_times_name_no_channel(kinetrace, tmp_path):
    rows, expected = EXPORTS["skanit"]
    remarks = ["Notes", "lid", "", "shaken"]
    rows = rows[:-4] + [[row[0], remark, *row[1:]] for row, remark in zip(rows[-4:], remarks)]
    assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", rows))) == expected


def test_a_tmt_report_s_samples_may_stand_anywhere(kinetrace, tmp_path):
    rows = [["Index", "a", "ReferenceIntensity", "NumberPSM", "b", "ProteinID"],
            ["EGFR", 20.5, 21, 7, 22.5, "P1"]]
    assert kinetrace("convert", write_text(tmp_path / "tmt.tsv", rows)).stdout.splitlines()[1:] == [
        "a,EGFR,,20.5,ok,", "b,EGFR,,22.5,ok,"]


def test_an_sdrf_sheet_may_have_a_title_and_any_order(kinetrace, tmp_path):
    rows = [["PXD1"], ["factor value[time]", "comment[data file]", "source name"],
            ["5 minute", "a.raw", "s1"]]
    assert "a.raw,time,,5 minute" in kinetrace("convert", write_text(tmp_path / "sdrf.tsv", rows)).stdout


def test_an_early_fragpipe_table_gives_its_razor_intensities(kinetrace, tmp_path):
    rows = [["Protein Group", "SubGroup", "Protein", "Protein ID", "Gene Names", "a Razor Spectral Count",
             "a Total Intensity", "a Razor Intensity"], [3, "a", "sp|P1|X", "P1", "X", 9, 500, 300]]
    assert kinetrace("convert", write_text(tmp_path / "combined.tsv", rows)).stdout.splitlines()[1:] == [
        "a,P1,,300,ok,"]


def test_a_matrix_is_named_by_what_tells_its_rows_apart_and_counts_are_no_samples(kinetrace, tmp_path):
    rows = [["Class", "Name", "# PSMs", "Unique peptides", "a Spectral Count", "Coverage [%]", "a", "b", "c"]]
    rows += [["kinase", name, 7, 3, 9, 33, 100, 200, 300] for name in ("ERK", "AKT", "MEK")]
    found = pandas.read_csv(io.StringIO(kinetrace("convert", write_text(tmp_path / "m.tsv", rows)).stdout))
    assert set(found["sample"]) == {"a", "b", "c"} and set(found.channel) == {"ERK", "AKT", "MEK"}


def test_doses_that_lack_some_times_part_series_and_neither_they_nor_ids_are_species(kinetrace, tmp_path):
    points = [(0, 0), (0, 1), (0, 6), (0, 24), (1, 1), (1, 6), (3.2, 6), (3.2, 24)]
    rows = [["concentration_(uM)", "time_(hr)", "pERK", "std", "Antibody_ID_1"]]
    rows += [[dose, time, 1.5 + n, 0.25 * n, "2nd-05"] for n, (dose, time) in enumerate(points)]
    found = pandas.read_csv(io.StringIO(kinetrace("convert", write_text(tmp_path / "t.tsv", rows)).stdout))
    assert set(found.channel) == {"pERK"} and sorted(zip(found["sample"], found.time / 3600)) == points


def test_a_spectrum_is_refused_as_one(kinetrace, tmp_path):
    rows = [["##BLOCKS= 1"], [*FLEX[:4], "Spectrum", *FLEX[5:]], ["", "Temperature(°C)", 1, 2],
            [525, 26.2, 0.5, 0.6], ["~End"]]
    assert "spectra" in kinetrace("convert", write_text(tmp_path / "scan.txt", rows), status=2).stderr
