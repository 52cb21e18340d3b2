import csv
import json
import re

import pytest

from tests.cli.live import Engine


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def found_share(folder, truth="truth.csv"):
    """Of the true edges between species, the share among as many likeliest ones."""
    def pairs(path):
        return [(row["source"], row["target"]) for row in rows(path) if ":" not in row["source"]]
    true = set(pairs(folder / truth))
    return len(true & set(pairs(folder / "out/edges.csv")[:len(true)])) / len(true)


def test_a_table_depends_on_the_seed_alone_and_gives_back_its_network(kinetrace, tmp_path):
    for name, seed in [("a.csv", 2), ("b.csv", 1), ("c.csv", 1)]:
        kinetrace("sim", "--table", name, "--truth", "truth.csv", "--seed", seed, "--missing", 0.05)
    a, b, c = ((tmp_path / name).read_text() for name in ("a.csv", "b.csv", "c.csv"))
    assert a != b == c
    kinetrace("infer", "c.csv", "--out", "out")
    assert found_share(tmp_path) > 0.8


@pytest.mark.parametrize("instrument, source, flag", [("plate", "exports/plate.txt", "--layout"),
                                                      ("ms", "exports", "--samples")])
def test_exports_read_back_to_the_network(kinetrace, tmp_path, instrument, source, flag):
    kinetrace("sim", "--folder", "exports", "--instrument", instrument, "--truth", "truth.csv",
              "--species", 6, "--points", 12, "--missing", 0.02)
    kinetrace("infer", source, flag, "exports/layout.csv", "--out", "out")
    assert found_share(tmp_path) > 0.6
    assert "not empty" in kinetrace("sim", "--folder", "exports", status=2).stderr


@pytest.mark.parametrize("times, points", [("even", 31), ("uneven", 9)])
def test_a_signalling_table_is_crossed_and_gives_back_much_of_its_network(kinetrace, tmp_path, times, points):
    kinetrace("sim", "--cell", "signalling", "--times", times, "--table", "run.csv", "--truth", "truth.csv")
    table = rows(tmp_path / "run.csv")
    assert len({tuple(level for name, level in row.items() if ":" in name) for row in table}) == 12
    assert len(table) == 12 * points
    assert {row["target"] for row in rows(tmp_path / "truth.csv")} == {f"S{n}" for n in range(1, 11)}
    kinetrace("infer", "run.csv", "--out", "out")
    assert found_share(tmp_path) > 0.4


@pytest.mark.parametrize("instrument", ["table", "plate", "ms"])
def test_a_signalling_cell_streams_and_follows_suggestions(tmp_path, instrument):
    with Engine(tmp_path) as engine:
        printed = engine.run("sim", "--cell", "signalling", "--instrument", instrument, "--species", 5,
                             "--times", "uneven", "--follow-suggestions", "--experiments", 2)
    assert printed.count("Experiment ") == 2 and "(refined): AUPR" in printed


@pytest.mark.long
def test_faults_of_the_link_fire_and_change_nothing(tmp_path):
    link_faults = ["loss", "duplicate", "reorder", "corruption", "stall", "reconnect"]
    edges = []
    for name, faults in [("calm", []), ("rough", ["--faults", ",".join(f"{f}=0.1" for f in link_faults)])]:
        (tmp_path / name).mkdir()
        with Engine(tmp_path / name, "--out", "out") as engine:
            printed = engine.run("sim", "--species", 5, "--series", 2, "--points", 50, *faults)
            engine.wait_for_end()
        assert re.search(r"frame 50 \(refined\): AUPR", printed)
        edges.append(next((tmp_path / name / "out").rglob("edges.csv")).read_bytes())
    assert all(f"Injected {fault}" in printed for fault in link_faults)
    assert edges[0] == edges[1]


@pytest.mark.parametrize("instrument", ["table", "plate", "ms"])
def test_clock_jumps_and_saturation_do_not_stop_a_run(tmp_path, instrument):
    with Engine(tmp_path) as engine:
        printed = engine.run("sim", "--instrument", instrument, "--species", 5, "--series", 3, "--faults",
                             "clock_jump=0.1,saturation=0.02")
    assert "Injected clock_jump" in printed and "Injected saturation" in printed and "(refined)" in printed


@pytest.mark.parametrize("menu, words", [("kick", "raised by 100%"), ("inputs", "inhibitor")])
def test_following_suggestions_closes_the_loop(tmp_path, menu, words):
    with Engine(tmp_path) as engine:
        printed = engine.run("sim", "--follow-suggestions", "--menu", menu, "--species", 5,
                             "--experiments", 5)
    assert printed.count("Experiment ") == 5 and words in printed
    assert float(re.findall(r"AUPR ([\d.]+)", printed)[-1]) > 0.8


@pytest.mark.parametrize("arguments, words", [
    (["sim", "--species", 1], "--species"), (["sim", "--noise", "nan"], "--noise"),
    (["sim", "--faults", "los=0.1"], "loss"), (["sim", "--faults", "loss"], "needs a chance"),
    (["sim", "--cell", "yeast"], "generic, signalling"), (["sim", "--unmeasured", 1], "--cell signalling"),
    (["sim", "--cell", "signalling", "--stimuli", 0], "--stimuli"), (["sim", "--loading", -1], "--loading"),
    (["sim", "--cell", "signalling", "--rewire-at", 9], "--cell generic"),
    (["sim", "--table", "a", "--folder", "b"], "only one"),
    (["sim", "--table", "a", "--points", 10**9], "number of readings"),
    (["design-matrix", "--out", "a", "--species", 300, "--channels", 5], "more channels"),
    (["design-matrix", "--out", "a", "--species", 10**12, "--moving", 5], "20000"),
    (["plan", "a", "--out", "b", "--wells", "A1:Z99"], "--wells")])
def test_bad_flags_are_named(kinetrace, arguments, words):
    assert words in kinetrace(*arguments, status=2).stderr


def test_a_plan_has_controls_replicates_and_variety(kinetrace, tmp_path):
    kinetrace("sim", "--folder", "exports", "--series", 10, "--points", 5)
    kinetrace("plan", "exports/plate.txt", "--layout", "exports/layout.csv", "--out", "next.csv")
    wells = rows(tmp_path / "next.csv")
    assert [well["well"] for well in wells] == [f"{row}{n}" for row in "BCDEFGH" for n in range(1, 13)]
    conditions = [well["condition"] for well in wells]
    assert conditions.count("untreated") == 8 and conditions.count("blank") == 6 and len(set(conditions)) > 3
    assert all((float(well["stim:L1"]) > 0) == ("L1" in well["condition"]) for well in wells)
    assert "stim:L1" in kinetrace("convert", "next.csv").stdout
    assert "replace an input" in kinetrace("plan", "exports/plate.txt", "--out", "exports/plate.txt",
                                           status=2).stderr


def test_coherence_names_what_moves_alike(kinetrace, tmp_path):
    lines = [f"{t},{3 * t},{t % 3},{9 - 2 * t}\n" for t in range(9)]
    (tmp_path / "t.csv").write_text("time,a,b,c\n" + "".join(lines))
    kinetrace("coherence", "t.csv", "--out", "out")
    assert [row["member"] for row in rows(tmp_path / "out/sets.csv")] == ["a", "c"]
    assert sum(int(row["pairs"]) for row in rows(tmp_path / "out/distribution.csv")) == 3


def test_decode_gives_the_equation_and_the_corrupted_rate(kinetrace, tmp_path):
    lines = [f"{t},{t % 5},{t * t % 7},{2 * (t * t % 7) - 1 + 4 * (t == 6)}\n" for t in range(12)]
    (tmp_path / "t.csv").write_text("time,a,b,rate:a\n" + "".join(lines))
    assert "d a/dt = +2 b -1  (corrupted rates: 1)" in kinetrace("decode", "t.csv", "--out", "out").stdout
    [corruption] = rows(tmp_path / "out/corruptions.csv")
    assert (corruption["time"], float(corruption["error"])) == ("6", pytest.approx(4))


def test_a_cell_is_found_through_a_designed_matrix(kinetrace, tmp_path):
    kinetrace("design-matrix", "--species", 100, "--moving", 10, "--out", "matrix.csv")
    kinetrace("sim", "--table", "sums.csv", "--truth", "truth.csv", "--measurement-matrix", "matrix.csv",
              "--write-initial-state", "start.csv", "--noise", 0.01)
    kinetrace("infer", "sums.csv", "--measurement-matrix", "matrix.csv", "--initial-state", "start.csv",
              "--out", "out")
    assert found_share(tmp_path) > 0.8
    assert "mean_posterior_variance" in json.dumps(json.loads((tmp_path / "out/summary.json").read_text()))
