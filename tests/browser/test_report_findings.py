"""Responses, kinases, predictions and the next plate, against the files beside the report."""
import math
import random
import re
import statistics

import pytest

from tests.browser.runs import report_of, rows_of
from tests.cli.test_responses import PULSE, courses
from tests.measure import KINETRACE, run

TIMES = (0, 2, 5, 10, 20, 40)


def cells(page, within):
    return [row.split("\t") for row in page.texts(f"{within} tbody tr")]


def test_the_table_of_responses_is_the_files_and_sorts(page, signalling):
    written = rows_of(signalling.parent / "responses.csv")
    page.open(signalling, "tab=Responses")
    assert page.text(".response-table h2").startswith(f"{sum(float(row['q']) <= 0.05 for row in written)} ")
    for shown, row in zip(cells(page, ".response-table"), written):
        assert shown[0] == row["species"]
        assert float(shown[2].split()[0]) == pytest.approx(float(row["effect"]), rel=0.05)
    for extreme in (min, max):
        page.press("log2 fold change", ".response-table")
        wanted = extreme(written, key=lambda row: float(row["effect"]))
        assert cells(page, ".response-table")[0][0] == wanted["species"]


def test_responses_stand_by_onset_and_doses_have_their_unit(page, tmp_path):
    doses, noise = (0, 0.1, 1, 3, 10, 30, 300), random.Random(1)
    halves = {"late": 20, "flat": math.inf, "early": 2}
    (tmp_path / "layout.csv").write_text("well,stim:EGF (nM)\n" + "".join(
        f"{row}{column + 1},{dose}\n" for row in "AB" for column, dose in enumerate(doses)))
    lines = [[f"{row}{column + 1}", time,
              *((1 + 3 * dose / (dose + 5) * time ** 3 / (time ** 3 + half ** 3)) * noise.gauss(1, 0.02)
                for half in halves.values())]
             for time in TIMES for row in "AB" for column, dose in enumerate(doses)]
    (tmp_path / "run.csv").write_text("".join(
        ",".join(map(str, line)) + "\n" for line in [["well", "time (min)", *halves], *lines]))
    report = report_of(tmp_path / "run.csv", "--layout", tmp_path / "layout.csv")
    page.open(report, "tab=Responses")
    assert [name for name in page.texts(".row title") if name != "flat"] == ["early", "late"]
    page.press("early", ".response-table")
    ec50 = float(rows_of(report.parent / "responses.csv", species="early")[0]["ec50"])
    assert f"EC50\n{ec50:.2g} (" in page.text(".response dl") and "300 nM" in page.text(".response dl")
    assert "dose of EGF (nM)" in page.text(".doses .plot > svg")


def test_kinases_show_their_activities(page, tmp_path):
    noise = random.Random(1)
    changes = {"UP": 1.5, "DOWN": -1, "A": 0, "B": 0, "C": 0, "D": 0}
    sites = {f"{kinase}P{number}_S1": kinase for kinase in changes for number in range(6)}
    (tmp_path / "substrates.csv").write_text(
        "kinase,site\n" + "".join(f"{kinase},{site}\n" for site, kinase in sites.items()))
    lines = [[series, time, 1, *(2 ** (changes[kinase] * time / (time + 5) + noise.gauss(0, 0.05))
                                 for kinase in sites.values())] for time in TIMES for series in "ab"]
    (tmp_path / "run.csv").write_text("".join(
        ",".join(map(str, line)) + "\n" for line in [["series", "time (min)", "stim:EGF", *sites], *lines]))
    report = report_of(tmp_path / "run.csv", "--substrates", tmp_path / "substrates.csv")
    page.open(report, "tab=Kinases")
    assert {"UP (6)", "DOWN (6)"} <= set(page.texts(".row title"))
    for kinase, _, change, time in cells(page, "aside")[:2]:
        written = rows_of(report.parent / "kinases.csv", kinase=kinase, time=time.split()[0])
        mean = statistics.mean(float(row["activity"]) for row in written)
        assert changes[kinase] and float(change.split()[0]) == pytest.approx(mean, abs=0.006)


def test_what_if_draws_what_predict_gives_for_an_untried_inhibitor(page, signalling, tmp_path):
    page.open(signalling, "tab=What if")
    untried = next(name for name in page.texts("select[name=Inhibitor] option") if "untried" in name)
    page.choose("Stimulus", "L1")
    page.choose("Inhibitor", untried)
    condition = page.text(".what-if h3").splitlines()[0].removeprefix("Predicted: ")
    assert f"{condition} (not measured)" in page.text(".what-if .legend")
    species = page.texts(".charts h3")[0]
    times, drawn = zip(*page.marks(species, "line", condition))
    (tmp_path / "asked.csv").write_text(f"series,time,stim:L1,inhibit:{untried.split()[0]}\n" + "".join(
        f"new,{round(time, 1)},1,1\n" for time in map(abs, times)))
    run(KINETRACE, "infer", signalling.parent.parent / "run.csv", "--effort", 0.2, "--predict",
        tmp_path / "asked.csv", "--out", tmp_path)
    predicted = [float(row["mean"]) for row in rows_of(tmp_path / "predictions.csv", species=species)]
    assert drawn == pytest.approx(predicted, abs=0.05 * max(predicted))
    left_out = rows_of(signalling.parent / "validation.csv")
    assert cells(page, ".validation")[0][1].strip() in {f"{float(row['error']):.2f}" for row in left_out}


def test_a_response_is_told_in_the_terminal_s_doses_and_times(page, tmp_path):
    table = courses([({"stim:EGF": 50 * egf, "inhibit:A": 0.9 * drug}, {"A": 4 ** (egf * PULSE)})
                     for egf in (0, 1) for drug in (0, 1)])
    table.assign(time=80 * table.time).to_csv(tmp_path / "run.csv", index=False)
    page.open(report_of(tmp_path / "run.csv", "--time-unit", "min"), "tab=Responses")
    told = " ".join(page.texts(".response-table td")).replace("\xa0", " ")
    assert "EGF, with A inhibitor (90% block)" in told and re.search(r"\b1\d h\b", told)


def test_the_next_plate_saves_as_the_layout_that_is_drawn(any_browser, signalling, tmp_path):
    page = any_browser
    page.open(signalling, "tab=Next plate")
    assert page.texts(".suggestions .note")[0] == rows_of(signalling.parent / "suggestions.csv")[0]["reason"]
    (tmp_path / "layout.csv").write_bytes(page.download(".next-plate .tools button", ".csv"))
    drawn = {title.split(", ")[0]: title for title in page.texts(".well title")}
    saved = rows_of(tmp_path / "layout.csv")
    assert {row["well"] for row in saved} == drawn.keys()
    for row in saved:
        assert ("L1" in drawn[row["well"]]) == (row["stim:L1"] not in ("", "0"))
    run(KINETRACE, "convert", tmp_path / "layout.csv")
