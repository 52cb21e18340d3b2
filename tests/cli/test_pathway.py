import csv
import json
import signal
import subprocess
import time

import networkx as nx
import pytest

from tests.measure import KINETRACE

PRIOR = "egf 1 egfr\negfr 1 mek\nmek 1 erk\negfr 1 akt\nerk 1 akt\n"
FIT = ["pathway", "run.csv", "--prior", "prior.sif", "--out", "out", "--effort", "0.1"]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def screen(group=None):
    """ERK answers to EGF through MEK, and AKT to EGF alone. p53 is not in the prior."""
    lines = []
    for number in range(12):
        egf, blocked = number % 2, number // 2 % 2
        for minutes in (0, 10, 30):
            on = egf * (minutes > 0)
            wobble = 1 + (number * 7 + minutes) % 5 / 50
            lines.append(f"{group or ''}w{number},{minutes},{(100 + 900 * on * (1 - blocked)) * wobble},"
                         f"{(50 + 400 * on) / wobble},7,{10 * egf},{blocked}"
                         + (f",{group}" if group else ""))
    return lines


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    header = "series,time (min),ERK,AKT,p53,stim:EGF,inhibit:MEK"
    (tmp_path / "run.csv").write_text("\n".join([header, *screen()]) + "\n")
    (tmp_path / "prior.sif").write_text(PRIOR)


@pytest.mark.parametrize("method", ["graded", "published"])
def test_writes_the_networks_activities_and_summary(kinetrace, tmp_path, method):
    done = kinetrace(*FIT, "--method", method)
    out = tmp_path / "out"
    collapsed = {(row["source"], row["target"], row["sign"]) for row in rows(out / "collapsed.csv")}
    assert {("egf", "mek", "1"), ("mek", "ERK", "1"), ("egf", "AKT", "1")} <= collapsed
    assert not nx.read_graphml(out / "network.graphml").has_edge("ERK", "AKT")
    assert len((out / "collapsed.sif").read_text().splitlines()) == len(collapsed)
    assert {line.split("\t")[1] for line in (out / "network.sif").read_text().splitlines()} <= {"1", "-1"}
    assert list(rows(out / "edges.csv")[0])[:5] == ["source", "target", "probability", "weight", "sd"]
    activity = {(row["series"], row["time"], row["node"]): float(row["activity"])
                for row in rows(out / "activities.csv")}
    assert activity["w1", "10", "egfr"] > activity["w0", "10", "egfr"] + 0.2
    summary = json.loads((out / "summary.json").read_text())
    assert summary["groups"][0]["figures"]["r_squared"] > 0.97
    assert {"run.csv", "prior.sif"} <= set(summary["checksums"])
    assert "p53" in done.stdout and "p53" in summary["caveats"][0]
    assert "perfect fit" in (out / "report.html").read_text()
    assert (out / "search.csv").exists() == (method == "published")


@pytest.mark.parametrize("conditions", [
    "TR:egf,TR:meki,DA:erk,DA:akt\n10,0,30,30\n10,1,30,30\n",
    "TR:meki,TR:EGF,TR:tnf,DA:ALL\n0,10,0,30\n\n1,10,0,30\n",
    "New conditions\n\nTime (h);stim:EGF;inhibit:MEK\n0,5;10;\n0,5;10;1\n",
])
def test_conditions_in_any_form_are_predicted_by_row(kinetrace, tmp_path, conditions):
    (tmp_path / "new.csv").write_text(conditions)
    kinetrace(*FIT, "--predict", "new.csv")
    table = rows(tmp_path / "out/predictions.csv")
    assert list(table[0]) == ["condition", "species", "time", "mean", "sd"]
    assert {(row["condition"], row["species"], row["time"]): float(row["mean"]) for row in table} == {
        ("1", "ERK", "30"): pytest.approx(1040, rel=0.1), ("1", "AKT", "30"): pytest.approx(430, rel=0.1),
        ("2", "ERK", "30"): pytest.approx(104, rel=0.2), ("2", "AKT", "30"): pytest.approx(430, rel=0.1)}


def test_conditions_without_times_are_predicted_at_the_datas(kinetrace, tmp_path):
    (tmp_path / "new.csv").write_text("stim:EGF,inhibit:MEK\n10,0.5\n")
    kinetrace(*FIT, "--predict", "new.csv")
    assert [row["time"] for row in rows(tmp_path / "out/predictions.csv")] == ["10", "10", "30", "30"]


@pytest.mark.parametrize("conditions, message", [
    ("stim:EGF,inhibit:AKT,time\n10,0,30\n10,1,30\n", "condition 2: inhibit:AKT was never given"),
    ("stim:EGF,time\n10,600\n", "the time 600 is outside"),
    ("TR:egf,DA:p53\n10,30\n", "no row asks"),
    ("egf,time\n10,30\n", "no header names a treatment"),
])
def test_conditions_that_the_data_cannot_answer_are_refused(kinetrace, tmp_path, conditions, message):
    (tmp_path / "new.csv").write_text(conditions)
    assert message in kinetrace(*FIT, "--predict", "new.csv", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_cycle_is_fitted_by_default_and_refused_by_name_as_published(kinetrace, tmp_path):
    (tmp_path / "prior.sif").write_text(PRIOR + "erk -1 egfr\n")
    kinetrace(*FIT)
    assert "egfr -> mek -> ERK -> egfr" in kinetrace(*FIT, "--method", "published", status=2).stderr


def test_a_prior_with_other_names_is_refused(kinetrace, tmp_path):
    (tmp_path / "prior.sif").write_text("MAP2K1 1 MAPK1\n")
    assert "MAPK1" in kinetrace(*FIT, status=2).stderr


def test_results_do_not_replace_the_prior(kinetrace, tmp_path):
    (tmp_path / "network.sif").write_text(PRIOR)
    kinetrace("pathway", "run.csv", "--prior", "network.sif", "--out", ".", status=2)
    assert (tmp_path / "network.sif").read_text() == PRIOR


def test_a_fit_that_would_take_days_is_refused_with_an_effort_that_would_not(kinetrace, tmp_path):
    doses = [f"w{dose},{time},{100 + dose * time},{dose}\n" for dose in range(4000) for time in (0, 10, 30)]
    (tmp_path / "run.csv").write_text("series,time,ERK,stim:EGF\n" + "".join(doses))
    (tmp_path / "prior.sif").write_text("".join(f"egf 1 n{node}\nn{node} 1 erk\n" for node in range(900)))
    assert "Use --effort" in kinetrace(*FIT[:-1], 1000, status=2, timeout=20).stderr


def test_each_group_has_its_own_pathway(kinetrace, tmp_path):
    header = "series,time,ERK,AKT,p53,stim:EGF,inhibit:MEK,group"
    (tmp_path / "run.csv").write_text("\n".join([header, *screen("wild"), *screen("mutant")]) + "\n")
    kinetrace(*FIT)
    assert {row["group"] for row in rows(tmp_path / "out/collapsed.csv")} == {"wild", "mutant"}


def test_the_seed_and_not_the_threads_decide(kinetrace, tmp_path):
    def edges(*flags):
        kinetrace(*FIT, *flags)
        return (tmp_path / "out/edges.csv").read_bytes()
    assert edges("--threads", 1) == edges("--threads", 3) != edges("--seed", 2)


@pytest.mark.parametrize("method", ["graded", "published"])
def test_the_order_of_the_priors_lines_changes_nothing(kinetrace, tmp_path, method):
    def results(lines):
        (tmp_path / "prior.sif").write_text("\n".join(lines) + "\n")
        kinetrace(*FIT[:-1], 0.02, "--method", method)
        return {file.name: file.read_bytes() for ending in ("csv", "sif", "graphml")
                for file in (tmp_path / "out").glob(f"*.{ending}")}
    lines = [*PRIOR.splitlines(), "EGFR 1 ras", "Ras 1 mek", "erk -1 akt"]
    assert results(lines) == results(lines[::-1]) == results(lines[1::2] + lines[::2])


def test_a_long_run_is_drawn_in_part_and_listed_whole(kinetrace, tmp_path):
    readings = {(f"w{well}", str(time)): 100 + well + 9 * time * (well % 2)
                for well in range(120) for time in range(100) if (well + time) % 7}
    (tmp_path / "run.csv").write_text("series,time,ERK,stim:EGF\n" + "".join(
        f"{well},{time},{value},{int(well[1:]) % 2}\n" for (well, time), value in readings.items()))
    kinetrace(*FIT[:-1], 0.01)
    assert readings == {(row["series"], row["time"]): int(row["reading"])
                        for row in rows(tmp_path / "out/activities.csv") if row["reading"]}
    text = (tmp_path / "out/report.html").read_text().partition('type="application/json">')[2]
    (figure,) = json.JSONDecoder().raw_decode(text)[0]["figures"]
    assert len(figure["traces"][0]["x"]) == pytest.approx(5000, rel=0.01) and "sample" in figure["caption"]


def test_ctrl_c_stops_it_and_writes_nothing(tmp_path):
    with subprocess.Popen([KINETRACE, *FIT[:-1], "1000"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (tmp_path / "out").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
    assert not list((tmp_path / "out").iterdir())


def test_similarity_becomes_a_prior_for_the_engine(kinetrace, tmp_path):
    (tmp_path / "go.csv").write_text("gene,term\nMAPK1,x\nAKT,x\nP53,y\nother,z\n")
    (tmp_path / "genes.csv").write_text("node,gene\nERK,MAPK1\n")
    done = kinetrace("similarity", "go.csv", "--genes", "genes.csv", "--for", "run.csv")
    (tmp_path / "prior.csv").write_text(done.stdout)
    confidence = {(row["source"], row["target"]): float(row["confidence"])
                  for row in rows(tmp_path / "prior.csv")}
    assert confidence["ERK", "AKT"] == confidence["AKT", "ERK"] > confidence["ERK", "p53"]
    kinetrace("infer", "run.csv", "--prior", "prior.csv", "--out", "out", "--no-refine")
    kinetrace(*FIT, "--similarity", "go.csv", "--genes", "genes.csv")


def test_hepg2_is_fitted_as_well_as_in_the_paper(kinetrace, tmp_path, shared):
    data = shared / "data/hepg2"
    kinetrace("pathway", data / "train.midas.csv", "--prior", data / "prior.sif", "--out", "out",
              "--predict", data / "new_conditions.midas.csv", "--effort", 0.3)
    found = json.loads((tmp_path / "out/summary.json").read_text())["groups"][0]["figures"]
    assert found["r_squared"] > 0.93 and found["collapsed_edges"] <= 18
    assert len(rows(tmp_path / "out/predictions.csv")) == 20 * 7
