import csv
import json
import re
import tomllib

import networkx
import numpy as np
import pytest

from tests.cli.live import Engine

FIRST_COLUMNS = {
    "edges.csv": "source,target,probability,weight,sd,support",
    "states.csv": "series,time,species,mean,sd",
    "couplings.csv": "a,b,coupling,correlation",
    "suggestions.csv": "rank,action,target,gain,reason",
}
AWKWARD = ['=1+1', '<b>"x" & y</b>', 'β, "active"']


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_cascade(path, names=("A", "B", "C")):
    """The stimulus drives the first species, which activates the second, which inhibits the third."""
    random = np.random.default_rng(1)
    with open(path, "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["series", "time", *names, "stim:L"])
        for series in range(6):
            x = random.uniform(1, 3, 3)
            for time in range(15):
                dose = series % 3 * (time < 8)
                table.writerow([series, time, *(x + random.normal(0, 0.01, 3)), dose])
                for _ in range(10):
                    x = x + 0.1 * (np.array([0.5 + 0.5 * dose, 0.4 * x[0], 2 - 0.3 * x[1]]) - 0.4 * x)


def write_plate(path, layout=None, reporters=("GFP:485,528",)):
    """A Gen5 export of growth and reporters in four wells, the last of them blank."""
    random = np.random.default_rng(2)
    cycles = np.arange(30)[:, None]
    cells = np.array([1, 0.8, 0.6, 0]) / (1 + 20 * np.exp(-cycles / 3))
    tables = {"OD:600": np.round(0.04 + cells + random.normal(0, 0.002, cells.shape), 4)}
    for power, name in enumerate(reporters, 1):
        signal = 900 * cells**power * cycles * [1, 2, 3, 0]
        tables[name] = np.round(random.normal(100, 3, cells.shape) + signal)
    lines = ["Software Version\t3.08.01", "Reader Type:\tSynergy H1", ""]
    for name, table in tables.items():
        lines += [name, "", "Time\tA1\tA2\tA3\tA4"]
        for cycle, values in enumerate(table):
            lines.append("\t".join([f"{cycle // 6}:{cycle % 6}0:00", *(f"{value:g}" for value in values)]))
        lines.append("")
    path.write_text("\n".join(lines) + "\n")
    if layout:
        layout.write_text("well,role,stim:IPTG\nA1,,0\nA2,,1\nA3,,2\nA4,blank,\n")


def test_a_planted_cascade_is_found_and_written_in_every_form(kinetrace, tmp_path):
    write_cascade(tmp_path / "course.csv")
    done = kinetrace("infer", "course.csv", "--out", "out", "--all-edges")
    assert re.search(r"A +activates +B", done.stdout) and re.search(r"B +inhibits +C", done.stdout)
    assert done.stderr == ""
    for name, columns in FIRST_COLUMNS.items():
        assert (tmp_path / "out" / name).read_text().startswith(columns)
    edges = rows(tmp_path / "out/edges.csv")
    assert len({(edge["source"], edge["target"]) for edge in edges}) == len(edges) == 3 * 2 + 3
    probabilities = [float(edge["probability"]) for edge in edges]
    assert probabilities == sorted(probabilities, reverse=True)
    graph = networkx.read_graphml(tmp_path / "out/network.graphml")
    assert graph.edges["B", "C"]["weight"] == pytest.approx(-0.3, rel=0.3)
    assert "stim:L\t1\tA\n" in (tmp_path / "out/network.sif").read_text()
    assert len(rows(tmp_path / "out/states.csv")) == 6 * 15 * 3
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["final"] and summary["counters"]["readings"] == 6 * 15 * 3
    assert list(summary["checksums"]) == ["course.csv"]


def test_threads_and_the_order_of_rows_change_nothing(kinetrace, tmp_path):
    write_cascade(tmp_path / "course.csv")
    header, *lines = (tmp_path / "course.csv").read_text().splitlines()
    (tmp_path / "reversed.csv").write_text("\n".join([header, *reversed(lines)]) + "\n")
    kinetrace("infer", "course.csv", "--out", "one", "--threads", 1)
    kinetrace("infer", "reversed.csv", "--out", "three", "--threads", 3)
    for name in FIRST_COLUMNS:
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "three" / name).read_bytes()


def test_names_stay_text(kinetrace, tmp_path):
    write_cascade(tmp_path / "course.csv", AWKWARD)
    kinetrace("infer", "course.csv", "--out", "out")
    assert {state["species"] for state in rows(tmp_path / "out/states.csv")} == {"'=1+1", *AWKWARD[1:]}
    assert set(networkx.read_graphml(tmp_path / "out/network.graphml")) == {"stim:L", *AWKWARD}
    for prior in ("edges.csv", "network.sif"):
        kinetrace("infer", "course.csv", "--prior", f"out/{prior}", "--out", "again", "--no-refine")
        summary = json.loads((tmp_path / "again/summary.json").read_text())
        assert summary["notes"] == [] and prior in summary["checksums"]


def test_results_replace_earlier_results_and_nothing_else(kinetrace, tmp_path):
    write_cascade(tmp_path / "states.csv")
    assert "would replace" in kinetrace("infer", "states.csv", "--out", ".", status=2).stderr
    assert "Cannot write" in kinetrace("infer", "states.csv", "--out", "states.csv/out", status=2).stderr
    out = tmp_path / "out"
    out.mkdir()
    (out / ".kinetrace-files").write_text("predictions.csv\n../states.csv\n")
    (out / "predictions.csv").write_text("old")
    (out / "mine.csv").write_text("mine")
    kinetrace("infer", "states.csv", "--out", "out", "--no-refine")
    assert not (out / "predictions.csv").exists()
    assert (out / "mine.csv").exists() and (tmp_path / "states.csv").exists()


def test_a_plate_of_two_channels_gets_curves_a_layout_to_fill_in_and_no_network(kinetrace, tmp_path):
    write_plate(tmp_path / "plate.csv")
    done = kinetrace("infer", "plate.csv", "--out", "out")
    assert "cannot support a network" in done.stdout and "layout_template.csv" in done.stdout
    assert rows(tmp_path / "out/edges.csv") == [] and rows(tmp_path / "out/forecasts.csv")
    template = tmp_path / "out/layout_template.csv"
    assert [row["well"] for row in rows(template)] == ["A1", "A2", "A3", "A4"]
    template.write_text("well,role\nA1,\nA2,\nA3,\nA4,blank\n")
    kinetrace("infer", "plate.csv", "--out", "out")
    done = kinetrace("infer", "plate.csv", "--layout", template, "--out", "out")
    assert "blank wells (1)" in done.stdout and "3 series" in done.stdout


def test_a_recording_takes_a_layout_afterwards(kinetrace, tmp_path):
    write_plate(tmp_path / "plate.csv", tmp_path / "layout.csv", reporters=("GFP", "RFP"))
    with Engine(tmp_path, "--record", "run.mcap") as engine:
        engine.run("send", "plate.csv")
        engine.wait_for_end()
    kinetrace("infer", "run.mcap", "--layout", "layout.csv", "--seed", 4, "--out", "recording")
    kinetrace("infer", "plate.csv", "--layout", "layout.csv", "--seed", 4, "--out", "file")
    assert {state["series"] for state in rows(tmp_path / "file/states.csv")} == {"A1", "A2", "A3"}
    for name in FIRST_COLUMNS:
        assert rows(tmp_path / "recording" / name) == rows(tmp_path / "file" / name)


def test_channels_that_share_a_reading_are_never_linked(kinetrace, tmp_path):
    reporters = ("GFP:485,528", "YFP:500,540", "RFP:580,610")
    write_plate(tmp_path / "plate.csv", reporters=reporters)
    assert "see much the same light" in kinetrace("infer", "plate.csv", "--out", "out").stdout
    linked = {frozenset([edge["source"], edge["target"]]) for edge in rows(tmp_path / "out/edges.csv")}
    assert linked and linked <= {frozenset(reporters[1:]), frozenset(reporters[::2])}


@pytest.mark.parametrize("is_plate", [False, True])
def test_init_changes_nothing_and_each_key_that_it_offers_works(kinetrace, tmp_path, is_plate):
    if is_plate:
        write_plate(tmp_path / "data.csv", tmp_path / "layout.csv")
    else:
        write_cascade(tmp_path / "data.csv", AWKWARD)
    flags = ["--layout", "layout.csv"] if is_plate else ["--time-unit", "min"]
    (tmp_path / "lab").mkdir()
    config = tmp_path / "lab/experiment.toml"
    kinetrace("init", "data.csv", *flags, "--out", config)
    assert "exists already" in kinetrace("init", "data.csv", "--out", config, status=2).stderr
    kinetrace("infer", "data.csv", *flags, "--out", "flags", "--no-refine")
    kinetrace("infer", "data.csv", "--config", config, "--out", "config", "--no-refine")
    assert rows(tmp_path / "flags/states.csv") == rows(tmp_path / "config/states.csv")

    (tmp_path / "lab/pathway.sif").write_text("A 1 B\n")
    paragraphs = config.read_text().split("\n\n")
    offering = [index for index, text in enumerate(paragraphs) if re.search(r"^#\S", text, re.M)]
    assert len(offering) >= 7
    for index in offering:
        enabled = re.sub(r"^#(?=\S)", "", paragraphs[index], flags=re.M)
        config.write_text("\n\n".join([*paragraphs[:index], enabled, *paragraphs[index + 1:]]))
        assert tomllib.loads(config.read_text())
        kinetrace("infer", "data.csv", "--config", config, "--out", "config", "--no-refine")


def test_a_wrong_setting_is_bad_input(kinetrace, tmp_path):
    write_cascade(tmp_path / "course.csv")
    (tmp_path / "e.toml").write_text("seed = 1\n[prepare]\nignore = ['a', 'D']\n")
    assert '"D"' in kinetrace("infer", "course.csv", "--config", "e.toml", "--out", "out", status=2).stderr
    done = kinetrace("infer", "course.csv", "--half-life", "2h", "--out", "out", status=2)
    assert "--time-unit" in done.stderr
    assert "kick" in kinetrace("infer", "course.csv", "--menu", "kik", "--out", "out", status=2).stderr


def test_an_absurd_number_of_threads_gives_the_result_of_one(kinetrace, tmp_path):
    kinetrace("sim", "--table", "t.csv", "--species", 4, "--series", 3, "--points", 12)
    for threads in (1, 10**9):
        kinetrace("infer", "t.csv", "--out", threads, "--threads", threads)
    assert len({path.read_bytes() for path in tmp_path.glob("1*/edges.csv")}) == 1


def test_effort_reaches_the_refinement_and_is_recorded(kinetrace, tmp_path):
    kinetrace("sim", "--table", "run.csv", "--species", 4, "--series", 3, "--points", 10)
    kinetrace("infer", "run.csv", "--out", "usual")
    kinetrace("infer", "run.csv", "--out", "brief", "--effort", 0.2)
    assert rows(tmp_path / "usual/edges.csv") != rows(tmp_path / "brief/edges.csv")
    assert "effort 0.2" in (tmp_path / "brief/summary.json").read_text()
    assert "0.01 to 1000" in kinetrace("infer", "run.csv", "--out", "none", "--effort", 0, status=2).stderr
