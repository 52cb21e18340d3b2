"""What the program says and writes is in a biologist's terms, and agrees with its tables."""
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from tests.cli.live import Engine
from tests.cli.test_responses import PULSE, STEP, TIMES, courses

QUICK = ["--out", "out", "--effort", 0.01]
REPORTERS = {"fast": 4 ** STEP, "pulse": 4 ** PULSE, "slow": 3 ** (TIMES / 80)}
LIBRARY = ["plate.csv", "--layout", "layout.csv"]


@pytest.fixture
def said(kinetrace, tmp_path):
    def run(table, *flags):
        table.to_csv(tmp_path / "table.csv", index=False)
        return kinetrace("infer", "table.csv", *QUICK, *flags).stdout
    return run


def write_library(folder, layout, name="plate.csv"):
    """A plate in seconds, on which each well reports one species."""
    random = np.random.default_rng(1)
    treated = layout["stim:EGF"].fillna("0").astype(str) != "0"
    pd.concat(pd.DataFrame({"well": well, "time (s)": 60 * TIMES, "Lum": random.lognormal(0, 0.03, len(TIMES))
                            * (1000 * REPORTERS[species] ** given if species in REPORTERS else 10)})
              for well, species, given in zip(layout.well, layout.species, treated)
              ).to_csv(folder / name, index=False)


@pytest.fixture
def library(tmp_path):
    """Duplicates of four conditions, in row K of a 384-well plate."""
    layout = pd.DataFrame([(species, replicate, egf, drug) for species in REPORTERS for replicate in (1, 2)
                           for egf in ("0", "50 ng/ml") for drug in (0, 0.9)],
                          columns=["species", "replicate", "stim:EGF", "inhibit:fast"])
    layout.insert(0, "well", [f"K{column}" for column in range(1, 25)])
    layout.to_csv(tmp_path / "layout.csv", index=False)
    write_library(tmp_path, layout)
    return layout


def test_a_plate_is_told_in_minutes_and_its_own_doses_with_each_response_once(kinetrace, library):
    text = kinetrace("infer", *LIBRARY, *QUICK).stdout
    shown = re.findall(r"^  (\w+) +EGF 50 ng/ml: up ([\d.]+)-fold .* at ([\d.]+) min", text, re.MULTILINE)
    assert sorted(name for name, _, _ in shown) == list(REPORTERS) and text.count("-fold") == 3
    sizes = [float(size) for _, size, _ in shown]
    assert sizes == sorted(sizes, reverse=True)
    assert {name: float(time) for name, _, time in shown}["pulse"] == pytest.approx(10, abs=3)
    assert not re.search(r"\d{3} s\b|stim:|second series", text)


def test_averaged_replicates_are_named_with_their_remedy(kinetrace, library, tmp_path):
    library.drop(columns="replicate").to_csv(tmp_path / "layout.csv", index=False)
    assert 'a column "replicate"' in kinetrace("infer", *LIBRARY, *QUICK).stdout


def test_predictions_name_their_unit_of_time_in_files_and_live(kinetrace, library, tmp_path):
    (tmp_path / "asked.csv").write_text("time (min),stim:EGF\n30,50\n")
    kinetrace("infer", *LIBRARY, *QUICK, "--predict", "asked.csv")
    with Engine(tmp_path) as engine:
        engine.run("send", *LIBRARY)
        engine.wait_for_end()
        live = io.StringIO(engine.run("predict", "asked.csv"))
    for source in (tmp_path / "out/predictions.csv", live):
        table = pd.read_csv(source, nrows=3)
        assert list(table) == "series time species mean low high time_unit".split()
        assert set(zip(table.time, table.time_unit)) == {(1800, "s")}


def test_a_library_s_next_plate_has_its_size_and_whole_replicates(kinetrace, library, tmp_path):
    def plan(*flags):
        text = kinetrace("plan", *LIBRARY, "--effort", 0.01, "--out", "next.csv", *flags).stdout
        return text, pd.read_csv(tmp_path / "next.csv", dtype=str)

    assert len(plan()[1]) == 384 - len(library)
    assert "3 wells, unreplicated" in plan("--wells", "A1:A7")[0]
    for wells in ("A1:A13", "A1:A16", "A1:A20", "A1:A23"):
        text, plate = plan("--wells", wells)
        assert "unreplicated" not in text
    assert set(plate.groupby("series").species.apply(sorted).map(tuple)) == {tuple(REPORTERS)}
    write_library(tmp_path, plate, "next_plate.csv")
    text = kinetrace("infer", "next_plate.csv", "--layout", "next.csv", "--out", "out", "--no-refine").stdout
    assert f"make {plate.species.count() // 3} series" in text


def test_a_reversed_response_has_one_number_in_the_terminal_and_the_table(said, tmp_path):
    text = said(courses([({"stim:EGF": egf, "inhibit:drug": 0.9 * drug},
                          {"A": 1 + egf * STEP * (1 - 1.5 * drug)}) for egf in (0, 1) for drug in (0, 1)]))
    [removed] = pd.read_csv(tmp_path / "out/responses.csv").removed.dropna()
    assert removed == pytest.approx(1.5, abs=0.1)
    assert re.search(rf"drug inhibitor \(90% block\), with EGF: .* removes {removed:.0%} .*reversed", text)


def test_clusters_have_names_of_their_own(said, tmp_path):
    times = np.arange(0, 61, 5)
    shapes = {f"A{half}_{copy}": 4 ** (1 / (1 + np.exp((half - times) / 2)))
              for half in (42, 54) for copy in range(3)}
    said(courses([({"stim:EGF": 1}, shapes)], times=times), "--time-unit", "min")
    rows = pd.read_csv(tmp_path / "out/responses.csv").query("q <= 0.05")
    labels = rows.cluster.str.extract(r"up late, sustained \(half of the peak at ([\d.]+) min\)")[0]
    assert list(labels.astype(float)) == pytest.approx(list(rows.onset), rel=0.05) and labels.nunique() == 2


def test_species_that_move_alike_are_named(said):
    text = said(courses([({"stim:EGF": 1}, {"A": 9 ** PULSE, "twin": 9 ** PULSE})], noise=0.01))
    assert "which of them drives a target: A, twin." in text


def test_it_says_what_validation_lacks(said):
    text = said(courses([({f"stim:L{ligand}": 1}, {"A": (2 + ligand) ** STEP}) for ligand in range(7)], 1))
    assert "a stimulus that is in two of them" in text
    assert "no treatment to leave out" in said(courses([({}, {"A": 2 ** STEP})]))


@pytest.mark.parametrize("spelling", ["{}_S12", "{}_AS(ph)PEK"])
def test_a_reported_site_is_a_target_only_if_the_user_lists_it(said, tmp_path, spelling):
    def targets(instrument, menu=""):
        (tmp_path / "settings.toml").write_text(f'prepare.instrument = "{instrument}"\n{menu}')
        text = said(table, "--config", "settings.toml")
        named = " ".join((tmp_path / "out" / name).read_text()
                         for name in ("suggestions.csv", "worth_obtaining.csv"))
        return {site for site in sites if f"{site} inhibitor" in named}, "--substrates" in text

    table = courses([({"stim:EGF": egf}, {name: curve ** egf for name, curve in REPORTERS.items()})
                     for egf in (0, 1)])
    sites = [spelling.format(name) for name in table.columns[3:]]
    table.columns = [*table.columns[:3], *sites]
    of_antibodies, points_on = targets("table")
    assert of_antibodies and not points_on
    assert targets("mass_spectrometer") == (set(), True)
    listed = spelling.format("fast")
    menu = f'[[menu.option]]\n"stim:EGF" = 1\n"inhibit:{listed}" = 1\n'
    assert targets("mass_spectrometer", menu)[0] == {listed}


def test_columns_that_only_label_share_one_note(kinetrace, library, tmp_path):
    labelled = library.assign(medium=["a", "b"] * 12, serum=["x", "y"] * 12)
    labelled.to_csv(tmp_path / "layout.csv", index=False)
    kinetrace("infer", *LIBRARY, "--out", "out", "--no-refine")
    [note] = [one for one in json.loads((tmp_path / "out/summary.json").read_text())["notes"]
              if "only label" in one]
    assert '"medium", "serum"' in note


@pytest.mark.parametrize("layout, lines", [
    ("well,role,ligand,dose,inhibit:MEK,start\nA1,blank,,,,\nA2,,EGF,10 nM,,25 min\nA3,,EGF,10 nM,,25 min\n"
     "A4,,EGF,10 nM,90%,25 min\n",
     ["4 wells: 3 measured, 0 vehicle, 1 blank, 0 unused.", "EGF 10 nM at 25 min: 2 wells in 2 series",
      "EGF 10 nM + MEK inhibitor (90% block) at 25 min: 1 well", "taken to name inputs"]),
    ("run,time (min),condition\na,0,fed\nb,120,fed\nc,0,starved\nd,120,starved\n",
     ["4 samples", "Times (2): 0 min, 2 h.", "[starved]: 2 samples in 1 series"]),
    ("well,stim:EGF\nA1,10 nM\nA2,5 ng/ml\n", ["would be refused", "line 3"])])
def test_convert_says_how_a_layout_was_understood(kinetrace, tmp_path, layout, lines):
    (tmp_path / "layout.csv").write_text(layout)
    done = kinetrace("convert", "layout.csv")
    assert done.stdout.startswith("sample,channel,time,value,flag,plate\n")
    assert [line for line in lines if line not in done.stderr] == []
