"""Files that do not name where a reading belongs, or name it in a way of their own."""
import pytest

from tests.cli.test_lab_files import information
from tests.cli.test_plate_readers import TIMES, joined, readings, write_text
from tests.cli.test_table_shapes import understood, wavy

PART = {f"{'ABCDEFGH'[row]}{column + 1}": (row, column) for row in range(2, 6) for column in range(1, 10)}


def part_of_a_plate(time, before, after):
    cells = {place: 100 * place[0] + place[1] + time / 1000 for place in PART.values()}
    return [before + [cells.get((row, column), "") for column in range(12)] + after for row in range(8)]


PARTS = {
    "envision": joined(information(t, "600") + part_of_a_plate(t, [], [""]) + [[]] for t in TIMES),
    "skanit": [["Results of Photometric1"], ["", "Plate:1 - Wavelength:600"]] + joined(
        [["", f"Iteration: {t // 600 + 1}"], *part_of_a_plate(t, [""], []), []] for t in TIMES),
}


@pytest.mark.parametrize("name", PARTS)
def test_empty_cells_place_the_wells_of_a_grid_without_letters(kinetrace, tmp_path, name):
    path = write_text(tmp_path / "run.txt", PARTS[name])
    assert readings(kinetrace("convert", path, "--interval", "10min")) == {
        (well, "600", t): 100 * row + column + t / 1000
        for well, (row, column) in PART.items() for t in TIMES}


def test_a_biolector_s_transformed_file_has_times_across(kinetrace, tmp_path):
    rows = [["=====parameters====="], ["[01_name]Biomass"], ["=====data====="],
            ["T", "", "", "", "", "Time [h]->", 0, 0.5, ""],
            ["M", "A01", "X1", "", 1, "[1] Biomass Gain=3", 1.5, 2.5, ""]]
    assert readings(kinetrace("convert", write_text(tmp_path / "run.csv", rows, ";"))) == {
        ("A1", "Biomass Gain=3", 0): 1.5, ("A1", "Biomass Gain=3", 1800): 2.5}


def table(header, row_of, count=12):
    return [header] + [row_of(at) for at in range(count)]


def waves(at, count):
    return [wavy(at + 3 * column) for column in range(count)]


UNDERSTOOD = {
    "wells beside the stages of a run": (
        table(["B02", "C02", "sample", "time"], lambda at: [*waves(at, 2), "ab"[at // 6], at]),
        {"B02", "C02"}, {"signal"}),
    "numbered strains": (
        table(["time", "LB_strain1", "M9_strain2"], lambda at: [at, *waves(at, 2)]),
        {"LB_strain1", "M9_strain2"}, {"signal"}),
    "other clocks": (
        table(["time (d)", "whole_days", "taken", "ERK"],
              lambda at: [0.7 * at, round(0.7 * at), f"6:{10 + at}:00 AM", wavy(at)]), {"1"}, {"ERK"}),
    "seconds of a kinetic": (
        table(["kinetic_sec", "reader_temperature", "ERK"], lambda at: [7 * at, *waves(at, 2)]),
        {"1"}, {"ERK"}),
    "ratios of pixels": (
        table(["time", *(f"R{region} {name}" for region in (1, 2) for name in ("W1 Avg", "W2 Avg", "R1"))],
              lambda at: [at, *(cell for v in waves(at, 2)
                                for cell in (300 * v, 200 + at % 5, v * (1.5 + at % 3 / 50)))]),
        {"R1", "R2"}, {"R1"}),
}


@pytest.mark.parametrize("name", UNDERSTOOD)
def test_series_and_species_are_told_apart(kinetrace, tmp_path, name):
    rows, series, species = UNDERSTOOD[name]
    assert understood(kinetrace, tmp_path, rows)[:2] == (series, species)


CROSSED = [f"{first}_{second}" for first in ("c1", "c5", "c9") for second in ("urea", "amide", "ester")]
REFUSED = {
    "--names-are": table(["time", *CROSSED], lambda at: [at, *waves(at, 9)]),
    "no time course": table(["lot", "GFP", "day"], lambda at: [40 + at // 16, wavy(at), 1], 32),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_the_file_leaves_open_is_refused_with_its_cause(kinetrace, tmp_path, cause):
    assert cause in kinetrace("convert", write_text(tmp_path / "t.csv", REFUSED[cause], ","), status=2).stderr


def table_of(tmp_path, *lines):
    path = tmp_path / "run.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def listed(kinetrace, path):
    done = kinetrace("convert", path)
    return [line.split(",")[:4] for line in done.stdout.splitlines()[1:]], done.stderr


@pytest.mark.parametrize("header, line, channel", [
    ("well,compound,dose_uM,absorbance", "B{0},drug,{0},0.{0}5", "absorbance"),
    ("Well ID,Name,Well,Conc/Dil,450,Count,Mean,Std Dev", "SPL{0},,B{0},10,0.{0}5,1,0.5,0.1", "450"),
])
def test_one_read_beside_what_the_wells_hold_is_no_layout(kinetrace, tmp_path, header, line, channel):
    rows, notes = listed(kinetrace, table_of(tmp_path, header, *map(line.format, range(1, 7))))
    assert rows == [[f"B{n}", channel, "", f"0.{n}5"] for n in range(1, 7)]
    assert f'Only "{channel}" was read' in notes


def test_a_layout_may_give_the_starting_density(kinetrace, tmp_path):
    lines = [f"B{n},strain {n},{0.1 if n < 6 else 0.2}" for n in range(1, 13)]
    assert "taken as a layout" in listed(kinetrace, table_of(tmp_path, "well,strain,OD600", *lines))[1]


def test_the_first_biolectors_table_names_its_channels_above(kinetrace, tmp_path):
    rows, _ = listed(kinetrace, table_of(
        tmp_path, "FILTERSET;FILTERNAME;GAIN", "1;Biomass;10", "2;Biomass;30", "",
        "WELL No.;CONTENT;DESCRIPTION;CHANNEL;", ";;;READING ->;1;2", ";;;TIME [h] ->;0,5;1",
        "B02;X1;;1;1,5;2,5", "B02;X1;;2;3,5;4,5"))
    assert sorted(rows) == [
        ["B2", "Biomass gain 10", "1800", "1.5"], ["B2", "Biomass gain 10", "3600", "2.5"],
        ["B2", "Biomass gain 30", "1800", "3.5"], ["B2", "Biomass gain 30", "3600", "4.5"]]


def test_a_cell_type_in_midas_is_no_stimulus(kinetrace, tmp_path):
    rows, _ = listed(kinetrace, table_of(
        tmp_path, "TR:liver:Cell type,TR:skin:Cell type,TR:EGF:Stimuli,DA:ALL,DV:ERK",
        "1,,1,0,1", "1,,1,5,2", ",1,1,0,3", ",1,1,5,4"))
    assert {row[0] for row in rows} == {"liver EGF", "skin EGF"}


def test_min_beside_max_is_no_column_of_minutes(kinetrace, tmp_path):
    lines = [f"G{n % 2},S_{n % 3 + 1},1.{n},2.{n},3.{n},3.{n},1.{n}" for n in range(6)]
    rows, _ = listed(kinetrace, table_of(tmp_path, "GeneID,Psite,x1,x2,x3,max,min", *lines))
    assert {row[0] for row in rows} == {"x1", "x2", "x3"}
    assert len({row[1] for row in rows}) == 6


def test_an_instruments_log_below_a_table_is_left_out(kinetrace, tmp_path):
    rows, notes = listed(kinetrace, table_of(
        tmp_path, "time,ERK,AKT", "0,1,2", "5,3,4", "", "Lamp 2", "Gain changed: 1:30 PM,Old: 6,New: 7"))
    assert len(rows) == 4 and "line 5: from here on the rows have no time" in notes


def test_names_that_the_headings_do_not_share_may_be_conditions(kinetrace, tmp_path):
    path = table_of(tmp_path, "time,K12,K12,B21,B21,water", ",broth,salts,broth,salts,none",
                    "0,1,2,3,4,5", "1,2,3,4,5,6", "2,3,4,5,6,8")
    assert "--names-are conditions" in kinetrace("convert", path, status=2).stderr


def test_an_empty_column_of_strains_is_no_channel(kinetrace, tmp_path):
    lines = [f",B{well},{time},0.{time}{well}" for well in (1, 2, 3) for time in range(1, 9)]
    rows, _ = listed(kinetrace, table_of(tmp_path, "strain_2,well,time,OD600", *lines))
    assert {row[1] for row in rows} == {"OD600"}


def test_hours_beside_the_time_of_day_are_the_times(kinetrace, tmp_path):
    lines = [f"{hour + 1}:0{dose} PM,{hour},0.{hour}{dose}1,{dose}"
             for hour in range(6) for dose in (0, 2, 5)]
    rows, _ = listed(kinetrace, table_of(tmp_path, "Time,Hours,OD600,Concentration", *lines))
    assert len({row[0] for row in rows}) == 3
    assert {row[2] for row in rows} == {str(3600 * hour) for hour in range(6)}
