import json
import os
import pty
import signal
import time

import pytest

from tests.cli.live import Engine, eventually


@pytest.fixture
def table(kinetrace):
    kinetrace("sim", "--table", "table.csv", "--species", 4, "--series", 3, "--points", 20)
    return "table.csv"


def edges_in(folder, *outs):
    return [(folder / out / "edges.csv").read_bytes() for out in outs]


def summary_in(folder, out):
    return json.loads((folder / out / "summary.json").read_text())


def results_until_final(messages):
    found = []
    for message in messages:
        if message["type"] == "results":
            found.append(message)
            if message["final"]:
                return found
    raise AssertionError("no final results")


def check_live_replay_and_infer_agree(kinetrace, folder, file):
    with Engine(folder, "--record", "run.mcap", "--out", "live") as engine:
        messages = engine.follow("--topic", "network")
        next(messages)
        engine.run("send", file)
        results = results_until_final(messages)
        skipped = engine.status()["counters"].get("unpublished_steps", 0)
        engine.run("replay", "run.mcap")
        engine.stop()
    frames = results[-1]["frames"]
    published = {result["frames"] for result in results if result["tempo"] == "step"}
    assert len(set(range(1, frames + 1)) - published) <= skipped
    assert results[-1]["groups"][0]["edges"]
    kinetrace("replay", "run.mcap", "--verify")
    kinetrace("infer", file, "--out", "file")
    kinetrace("infer", "run.mcap", "--out", "recording")
    assert len(set(edges_in(folder, "live", "live/run-2", "file", "recording"))) == 1
    assert summary_in(folder, "live") == summary_in(folder, "file")


def test_a_live_run_its_replay_and_infer_give_the_same_bytes(kinetrace, tmp_path, table):
    check_live_replay_and_infer_agree(kinetrace, tmp_path, table)


@pytest.mark.parametrize("file", ["tcell/tcell44.csv", "dream4/size100_1.csv", "egf_tps/egf.csv"])
def test_real_data_give_the_same_bytes_live_replayed_and_inferred(kinetrace, tmp_path, shared, file):
    check_live_replay_and_infer_agree(kinetrace, tmp_path, shared / "data" / file)


def test_sending_a_file_again_doubles_nothing_even_after_a_restart(tmp_path, table):
    with Engine(tmp_path) as engine:
        engine.run("send", table)
        assert "nothing was sent" in engine.run("send", table)
        engine.run("send", table, "--run", "again")
        engine.stop()
        first = (tmp_path / "kinetrace-results/recording.mcap").read_bytes()
        engine.start()
        assert "nothing was sent" in engine.run("send", table)
        engine.run("send", table, "--run", "third")
        assert engine.wait_for_end()["results_folder"].endswith("run-3")
    assert (tmp_path / "kinetrace-results/recording.mcap").read_bytes() == first


def test_the_engines_settings_are_recorded_with_the_run(kinetrace, tmp_path, table):
    (tmp_path / "prior.sif").write_text("S1\t1\tS4\nS3\t-1\tS2\n")
    with Engine(tmp_path, "--out", "live", "--prior", "prior.sif", "--seed", 5) as engine:
        engine.run("send", table)
        engine.stop()
    kinetrace("infer", table, "--out", "file", "--prior", "prior.sif", "--seed", 5)
    kinetrace("infer", table, "--out", "plain")
    (tmp_path / "prior.sif").unlink()
    kinetrace("infer", "live/recording.mcap", "--out", "recording")
    live, *others = edges_in(tmp_path, "live", "file", "recording", "plain")
    assert [other == live for other in others] == [True, True, False]
    sums = [summary_in(tmp_path, out)["checksums"] for out in ("live", "file", "recording")]
    assert sums[0] == sums[1] == sums[2] and set(sums[0]) == {table, "prior.sif"}


def test_an_open_run_has_current_files_and_can_be_analysed(kinetrace, tmp_path, table):
    with Engine(tmp_path, "--out", "live") as engine:
        start = time.monotonic()
        engine.run("send", table, "--keep-open", "--rate", 50)
        assert time.monotonic() - start > 19 / 50
        eventually((tmp_path / "live/edges.csv").exists)
        kinetrace("latent", "live/recording.mcap", "--out", "latent")
        assert engine.status()["phase"] == "running"


def test_marks_reach_the_run_and_its_recording(kinetrace, tmp_path):
    rows = [f"{well},{minute},{1 + minute % 7 + index},{2 + minute % 5}"
            for index, well in enumerate(["A1", "A2", "B1", "B2", "C1"]) for minute in range(30)]
    (tmp_path / "plate.csv").write_text("\n".join(["series,time (min),ERK,MEK", *rows, ""]))
    with Engine(tmp_path, "--out", "live") as engine:
        assert "no run in progress" in engine.run("mark", "--end", status=2)
        engine.run("send", "plate.csv", "--keep-open")
        said = engine.run("mark", "--input", "Stim:EGF=10", "--samples", "a1:B02", "--at", "600s")
        assert "stim:EGF = 10 in 4 samples from 10 min" in said
        assert "stim:EGF = 0.5 in 5 samples from 29 min" in engine.run("mark", "--input", "stim:egf=0,5")
        said = engine.run("mark", "--run", "plate", "--input", "inhibit:MEK=50%", "--at", "0:25:00")
        assert "inhibit:MEK = 0.5 in 5 samples from 25 min" in said
        engine.run("mark", "--exclude", "--samples", "C1", "--channels", "erk", "--from", "20min")
        for arguments, words in [(["--input", "EGF=10"], "stim:EGF=10"),
                                 (["--input", "stim:EGF=1,000"], "stim:EGF=10"),
                                 (["--input", "stim:EGF=1", "--samples", "A1,Z9"], '"Z9"'),
                                 (["--input", "stim:EGF=1", "--at", "soon"], "not a time"),
                                 (["--input", "inhibit:MEK=50"], "from 0 to 1"),
                                 (["--input", "inhibit:MEK=120%"], "from 0 to 1"),
                                 (["--input", "stim:EGF=-1"], "negative"),
                                 (["--input", "stim:EGF=1", "--at", "11:30:00"], "time of day"),
                                 (["--exclude", "--from", "11:30:00"], "time of day"),
                                 (["--end", "--run", "absent"], "no run absent"),
                                 (["--exclude"], "whole run"),
                                 (["--exclude", "--from", "9", "--to", "3"], "is after"),
                                 ([], "Nothing to mark")]:
            assert words in engine.run("mark", *arguments, status=2)
        engine.run("mark", "--end")
        assert engine.wait_for_end()["counters"]["excluded_readings"] == 10
        assert "has ended" in engine.run("mark", "--end", status=2)
    kinetrace("replay", "live/recording.mcap", "--verify")
    kinetrace("infer", "live/recording.mcap", "--out", "recording")
    edges = (tmp_path / "live/edges.csv").read_text()
    assert "stim:EGF" in edges and edges == (tmp_path / "recording/edges.csv").read_text()


def test_tail_speaks_in_words_on_a_terminal(tmp_path, table):
    with Engine(tmp_path) as engine:
        engine.run("send", table)
        screen, terminal = pty.openpty()
        assert engine.spawn("tail", "--until-end", stdout=terminal).wait(60) == 0
        shown = os.read(screen, 1 << 16).decode()
    assert "4 channels, 3 samples" in shown and "final" in shown and "{" not in shown


def test_the_environment_sets_the_address_and_misuse_is_explained(kinetrace, tmp_path, table, monkeypatch):
    with Engine(tmp_path) as engine:
        monkeypatch.setenv("KINETRACE_ADDRESS", engine.address)
        for arguments, words in [(["send", table, "--rate", "0"], "--rate"),
                                 (["send", table, "--address", engine.address + "x"], "not an address"),
                                 (["tail", "--topic", "edges"], "network"),
                                 (["replay", table, "--verify"], "not a recording")]:
            assert words in kinetrace(*arguments, status=2).stderr
        kinetrace("send", table)
        assert engine.status()["frames"] == 20


def test_serve_watches_a_folder_and_goes_on_after_a_kill(kinetrace, tmp_path):
    kinetrace("sim", "--folder", "exports", "--species", 3, "--series", 4, "--points", 8)
    assert "absent" in kinetrace("serve", "--address", "127.0.0.1:0", "--watch", "absent", status=2).stderr
    with Engine(tmp_path, "--watch", "exports") as engine:
        engine.status(lambda status: status["frames"] == 8)
        engine.kill()
        engine.start()
        eventually(lambda: "Going on" in engine.log)
        engine.run("mark", "--end")
        assert engine.wait_for_end()["frames"] == 8
        engine.stop()


def test_a_run_is_resumed_after_earlier_recordings_were_moved_away(tmp_path, table):
    with Engine(tmp_path, "--record", "r.mcap") as engine:
        engine.run("send", table, "--run", "first")
        engine.run("send", table, "--keep-open")
        engine.kill()
        (tmp_path / "r.mcap").rename(tmp_path / "kept.mcap")
        engine.start()
        assert "had 20 before" in engine.run("send", table)


def test_the_engines_layout_is_recorded_with_the_run(kinetrace, tmp_path):
    rows = [f"{well},{minute},{1 + minute % 7 + index},{2 + minute * index % 5}"
            for index, well in enumerate(["A1", "A2", "B1", "B2"]) for minute in range(20)]
    (tmp_path / "plate.csv").write_text("\n".join(["series,time (min),ERK,MEK", *rows, ""]))
    (tmp_path / "layout.csv").write_text("well,stim:EGF\nA1,0\nA2,1 at 5min\nB1,10 at 5min\nB2,0\n")
    with Engine(tmp_path, "--out", "live", "--layout", "layout.csv") as engine:
        engine.run("send", "plate.csv")
        engine.run("send", "plate.csv", "--layout", "layout.csv")
        engine.stop()
    kinetrace("infer", "plate.csv", "--out", "file", "--layout", "layout.csv")
    kinetrace("infer", "live/recording.mcap", "--out", "recording")
    (edges,) = set(edges_in(tmp_path, "live", "live/run-2", "file", "recording"))
    assert b"stim:EGF" in edges
    assert summary_in(tmp_path, "live")["checksums"] == summary_in(tmp_path, "file")["checksums"]


def test_each_run_gets_the_engines_layout_as_it_is_saved_when_the_run_begins(tmp_path):
    (tmp_path / "plate.csv").write_text("series,time (min),ERK\nA1,0,1\nA1,5,2\nA2,0,3\nA2,5,1\n")
    layouts = {"out": "well,stim:EGF\nA1,0\nA2,1\n", "out/run-2": "well,stim:IGF\nA1,1\nA2,0\n"}
    (tmp_path / "layout.csv").write_text(layouts["out"])
    with Engine(tmp_path, "--out", "out", "--layout", "layout.csv") as engine:
        engine.run("send", "plate.csv")
        (tmp_path / "layout.csv").write_text("")
        sender = engine.spawn("send", "plate.csv", "--run", "next")
        assert "layout.csv" in sender.stderr.readline()
        (tmp_path / "saved.csv").write_text(layouts["out/run-2"])
        (tmp_path / "saved.csv").replace(tmp_path / "layout.csv")
        assert sender.wait(60) == 0
        engine.stop()
    for out, layout in layouts.items():
        assert (tmp_path / out / "layout-used.csv").read_text() == layout
        assert summary_in(tmp_path, out)["groups"][0]["inputs"] == [layout[5:13]]
        assert any("layout-used.csv" in note for note in summary_in(tmp_path, out)["notes"])


def test_a_stalled_subscriber_catches_up_with_an_engine_that_has_restarted(tmp_path, table):
    with Engine(tmp_path) as engine:
        messages = engine.follow()
        next(messages)
        tail = engine.processes[-1]
        tail.send_signal(signal.SIGSTOP)
        engine.run("send", table, "--keep-open")
        engine.kill()
        engine.start()
        engine.run("mark", "--end")
        engine.wait_for_end()
        tail.send_signal(signal.SIGCONT)
        assert results_until_final(messages)[-1]["frames"] == 20
