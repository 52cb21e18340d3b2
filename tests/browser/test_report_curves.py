"""Curves by treatment, and the plate."""
import math
import statistics

import pytest

from tests.browser.runs import report_of, rows_of

DOSES = (0, 1, 3, 10, 30, 100)
TIMES = range(0, 60, 5)


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """Six doses, added at 10 min, by four dilutions, twice. H12 is blank, and A6 overflows at the end."""
    folder = tmp_path_factory.mktemp("plate")
    wells = {f"{row}{column + 1}": (dose, 0.5 ** (number // 2))
             for number, row in enumerate("ABCDEFGH") for column, dose in enumerate(DOSES)}
    (folder / "layout.csv").write_text("well,role,stim:EGF,start,dilution\nH12,blank,,,\n" + "".join(
        f"{well},,{dose},10 min,{dilution}\n" for well, (dose, dilution) in wells.items()))

    def gfp(well, time):
        level = 100 + 900 * wells[well][0] / (wells[well][0] + 10) * max(time - 10, 0) / 45
        noise = 1 + 0.02 * math.sin(ord(well[0]) * time)
        return "OVRFLW" if (well, time) == ("A6", 55) else 50 + level * noise

    (folder / "run.csv").write_text("well,time (min),OD600,GFP\n" + "".join(
        f"H12,{time},0.04,{50 + time / 10}\n" + "".join(
            f"{well},{time},{0.3 + time / 200},{gfp(well, time)}\n" for well in wells) for time in TIMES))
    (folder / "plate.toml").write_text('[prepare]\ninstrument = "plate_reader"\n')
    return report_of(folder / "run.csv", "--layout", folder / "layout.csv", "--config", folder / "plate.toml")


def test_replicates_are_joined_beside_their_control_with_what_happened_marked(page, plate):
    page.open(plate, "tab=Curves")
    page.press("GFP / OD600")
    label = "EGF 10, dilution 1"
    title = next(one for one in page.texts(".charts h3") if one.startswith(label))
    for name, wells in ((label, ("A4", "B4")), ("untreated, dilution 1", ("A1", "B1"))):
        states = [rows_of(plate.parent / "states.csv", species="GFP", series=well) for well in wells]
        means = [statistics.mean(float(row["mean"]) for row in rows) for rows in zip(*states)]
        x, y = zip(*page.marks(title, "line", name))
        assert x == pytest.approx(TIMES, abs=0.1) and y == pytest.approx(means, abs=3)
    assert len(set(page.texts(".plot > svg"))) == 1, "the panels have the same axes"
    assert "time (min)" in page.text(".plot > svg")
    assert "per OD600 (blank subtracted)" in page.text(".plot > svg")
    assert set(page.texts(".addition")) == {"+ EGF"} and page.count(".saturated") == 1


def test_wells_are_coloured_by_factor_and_dose(page, plate):
    page.open(plate, "tab=Plate")
    fills = page.run("""return [...document.querySelectorAll('.well')].map((well) =>
        [well.ariaLabel.split(',')[0],
         [...well.querySelectorAll('path')].map((slice) => slice.getAttribute('fill'))])""")
    fills = {well: tuple(slices) for well, slices in fills if well != "H12"}
    assert len(set(fills.values())) == 24 and fills["A2"] == fills["B2"]
    assert fills["A2"][0] == fills["C2"][0] and fills["A2"][1] == fills["A3"][1]
    legend = " ".join(page.text(".plate .legend").split())
    assert "EGF 1 3 10 30 100" in legend and "dilution 0.125 0.25 0.5 1" in legend


def test_the_keyboard_reaches_any_well_and_a_blank_shows_its_readings(page, plate):
    page.open(plate, "tab=Plate")
    for _ in range(20):
        if not page.count(".well:focus"):
            page.keys("TAB")
    for key in ["DOWN"] * 7 + ["RIGHT"] * 6 + ["ENTER"]:
        page.keys(key)
    assert page.text(".sample h2") == "H12" and "blank" in page.text(".sample dl")
    readings = [y for _, y in page.marks("H12: GFP", "points")]
    assert readings == pytest.approx([50 + time / 10 for time in TIMES], abs=0.02)


def test_zooming_rescales_and_a_double_click_brings_back_the_whole_curves(page, signalling):
    page.open(signalling, "tab=Curves")
    x, y = page.centre(".plot")
    whole = page.texts(".plot g.y"), page.texts(".plot g.x")
    page.drag(x + 60, y, x + 110)
    assert page.texts(".plot g.y") != whole[0] and page.texts(".plot g.x") != whole[1]
    page.drag(x, y, x, clicks=2)
    assert (page.texts(".plot g.y"), page.texts(".plot g.x")) == whole


def test_a_forecast_never_sets_the_scale(page, signalling, tmp_path):
    page.open(signalling, "tab=Curves")
    ticks = page.texts(".plot g.y")
    first = '"forecasts":[{'
    wild = signalling.read_text().replace(first, first + '"time":23,"mean":1e6,"low":0,"high":1e9},{')
    assert wild != signalling.read_text()
    (tmp_path / "wild.html").write_text(wild)
    page.open(tmp_path / "wild.html", "tab=Curves")
    assert page.texts(".plot g.y") == ticks


def test_uneven_times_get_a_log_axis_and_late_starters_are_replicates(page, tmp_path):
    times = (0, 1, 2, 5, 10, 30, 120)
    (tmp_path / "run.csv").write_text("series,time (min),ERK,stim:EGF\n" + "".join(
        f"{name},{time},{1 + dose * time / (time + 3)},{dose}\n" for time in times
        for name, dose, first in (("a", 0, 0), ("b", 1, 0), ("c", 1, 2)) if time >= first))
    page.open(report_of(tmp_path / "run.csv"), "tab=Curves")
    assert "time (min), log scale" in page.text(".plot > svg")
    assert [" ".join(chip.split()) for chip in page.texts("[aria-pressed]")] == ["untreated", "EGF n = 2"]


@pytest.mark.parametrize("well, series", [(2, "A1+A2+A3"), (8, "B1+5 more"), (9, "C1")])
def test_a_technical_replicate_leads_to_the_curves_of_its_culture(page, tmp_path, well, series):
    wells = ["A1", "A2", "A3", *(f"B{column}" for column in range(1, 7)), "C1"]
    (tmp_path / "layout.csv").write_text("well,culture\n" + "".join(f"{one},{one[0]}\n" for one in wells))
    (tmp_path / "run.csv").write_text("series,time,GFP\n" + "".join(
        f"{one},{time},{time + number}\n" for time in range(4) for number, one in enumerate(wells)))
    page.open(report_of(tmp_path / "run.csv", "--layout", tmp_path / "layout.csv"), "tab=Samples")
    page.click(f".well[aria-label^={wells[well]}]")
    assert len(page.marks("GFP", "points", series)) == 4
