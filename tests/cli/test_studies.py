"""What the manual's two studies say of their simulated cell, whose wiring is known."""
import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from docs.examples import simulate
from tests.measure import KINETRACE

SITES = ("Phospho (STY)Sites.txt", "--samples", "samples.csv", "--substrates", "substrates.csv")
PLATE = ("plate.txt", "--layout", "layout.csv")


def infer(folder, *arguments):
    subprocess.run([KINETRACE, "infer", *arguments, "--out", "out"], cwd=folder, check=True)
    return folder / "out"


def sure_edges(out):
    edges = pd.read_csv(out / "edges.csv").query("probability > 0.9")
    return set(zip(edges.source, edges.target))


@pytest.fixture(scope="module")
def kinases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinases")
    simulate.make_phosphoproteome(folder)
    return infer(folder, *SITES)


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plate")
    simulate.make_plate(folder)
    (folder / "asked.csv").write_text("series,time (min),stim:EGF,stim:IGF1\n" + "".join(
        f"{name},{minute},{egf},{igf}\n" for name, egf, igf in (("EGF", 50, 0), ("IGF1", 0, 100))
        for minute in (10, 30)))
    return infer(folder, *PLATE, "--predict", "asked.csv")


def test_kinases_that_are_mostly_quiet_respond_and_bystanders_do_not(kinases):
    responders = pd.read_csv(kinases / "responses.csv").query("q <= 0.05")
    assert set(responders.species) == set(simulate.KINASES.values())
    assert len(pd.read_csv(kinases / "outliers.csv")) < 10


def test_an_inhibitor_lowers_its_kinase_once_and_makes_no_false_edge(kinases):
    tested = {("inhibit:MAP2K1", "MAP2K1"), ("inhibit:AKT1", "AKT1"), ("MAP2K1", "MAPK1"),
              ("AKT1", "RPS6KB1")}
    others = {("stim:EGF", "EGFR"), ("EGFR", "MAP2K1"), ("EGFR", "AKT1"), ("MAPK1", "RPS6KA1")}
    assert tested <= sure_edges(kinases) <= tested | others


def test_no_experiment_is_suggested_on_a_bystander(kinases):
    bystanders = set(pd.read_csv(kinases / "responses.csv").species) - set(simulate.KINASES.values())
    reasons = pd.concat(pd.read_csv(kinases / name).reason
                        for name in ("suggestions.csv", "worth_obtaining.csv"))
    assert bystanders and len(reasons)
    assert not bystanders & set(re.findall(r"\w+", " ".join(reasons)))


@pytest.mark.parametrize("quiet", [0, 10])
def test_species_that_nothing_moves_leave_the_kinetic_fit_its_weight(kinetrace, tmp_path, quiet):
    kinetrace("sim", "--cell", "signalling", "--species", 6, "--stimuli", 2, "--inhibitors", 2,
              "--times", "uneven", "--loading", 0, "--gain", 0, "--table", "run.csv")
    table = pd.read_csv(tmp_path / "run.csv")
    names = [f"quiet{number}" for number in range(quiet)]
    table[names] = np.random.default_rng(1).lognormal(5, 0.1, (len(table), quiet))
    table.to_csv(tmp_path / "run.csv", index=False)
    out = infer(tmp_path, "run.csv", "--effort", "0.3")
    assert json.loads((out / "summary.json").read_text())["groups"][0]["figures"]["kinetic_weight"] > 0.5
    assert not set(names) & set(sum(sure_edges(out), ()))


def test_the_brightness_of_a_well_is_no_hidden_influence(plate):
    assert pd.read_csv(plate / "hidden_influences.csv").empty


def test_intervals_allow_for_the_brightness_of_wells(plate):
    def covers(row):
        dose = {"EGF": 50, "IGF1": 100}[row.series]
        [shares] = simulate.follow({row.series: [(0, dose)]}, [round(row.time / 60)])
        return row.low <= 20000 * (0.1 + shares[row.species]) <= row.high

    assert np.mean([covers(row) for row in pd.read_csv(plate / "predictions.csv").itertuples()]) >= 0.7


def test_a_suggested_reading_comes_after_the_last_addition(plate):
    def seconds(words):
        return sum(float(number) * {"s": 1, "min": 60, "h": 3600}[unit]
                   for number, unit in re.findall(r"([\d.]+) (s|min|h)\b", words))

    reasons = pd.concat(pd.read_csv(plate / name).reason
                        for name in ("suggestions.csv", "worth_obtaining.csv"))
    timed = [reason.split(":")[0].split(" and read ") for reason in reasons if " and read " in reason]
    assert any(seconds(given) for given, _ in timed)
    assert all(seconds(read) > seconds(given) for given, read in timed)
