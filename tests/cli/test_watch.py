"""A watched folder gives what its finished files give, whatever is restarted on the way."""
import os
import random
import re
import shutil
import time

import pytest

from tests.cli.live import Engine, eventually

POINTS = 12
SMALL = ("--species", 4, "--series", 3, "--points", POINTS)
QUICK = ("--settle", "0.02s")


def edges(folder):
    text = (folder / "edges.csv").read_text()
    assert text.count("\n") > 12
    return text


def first_reads(export, reads):
    """A Gen5 export as it was after this many cycles."""
    lines, seen = [], 0
    for line in export.splitlines(keepends=True):
        seen = seen + 1 if re.match(rb"\d+:\d\d:\d\d\t", line) else 0
        if seen <= reads:
            lines.append(line)
    return b"".join(lines)


def wait_for_frames(engine, frames):
    engine.status(lambda status: status.get("frames", 0) >= frames)


@pytest.fixture
def finished(kinetrace, tmp_path):
    """A simulated Gen5 export, its layout and its result, and an empty folder to watch."""
    kinetrace("sim", "--folder", "whole", *SMALL)
    kinetrace("infer", "whole/plate.txt", "--layout", "whole/layout.csv", "--all-edges", "--out", "expected")
    (tmp_path / "live").mkdir()
    return (tmp_path / "whole" / "plate.txt").read_bytes()


def test_a_growing_gen5_file_gives_the_edges_of_the_finished_file(kinetrace, finished, tmp_path):
    with Engine(tmp_path, "--out", "out", "--all-edges") as engine:
        watch = engine.spawn("watch", "live", "--layout", "whole/layout.csv", *QUICK)
        kinetrace("sim", "--folder", "live", "--rate", 15, *SMALL)
        wait_for_frames(engine, POINTS)
        engine.run("mark", "--end")
        assert engine.wait_for_end()["frames"] == POINTS
        watch.terminate()
        said = watch.communicate()[1]
        assert watch.returncode == 0 and "Taking plate.txt (BioTek Gen5)" in said and said.count("Sent") > 1
        assert "has ended" in engine.run("watch", "live", "--once", *QUICK)
    assert edges(tmp_path / "out") == edges(tmp_path / "expected")


def test_half_written_files_and_killed_programs_change_nothing(finished, tmp_path):
    plate = tmp_path / "live" / "plate.txt"
    arguments = ("watch", "live", "--layout", "whole/layout.csv", *QUICK)
    chance = random.Random(1)
    with Engine(tmp_path, "--out", "out", "--all-edges") as engine:
        plate.write_bytes(first_reads(finished, 2))
        engine.run(*arguments, "--once")
        for reads in (3, 5, 6, 8, 9):
            export = first_reads(finished, reads)
            plate.write_bytes(export[:chance.randrange(len(export) // 4, len(export))])
            engine.run(*arguments, "--once")
        watch = engine.spawn(*arguments)
        plate.write_bytes(first_reads(finished, 10))
        wait_for_frames(engine, 10)
        engine.kill()
        plate.write_bytes(first_reads(finished, 11))
        engine.start()
        wait_for_frames(engine, 11)
        watch.kill()
        plate.write_bytes(finished)
        engine.run(*arguments, "--end-after", 0)
        assert engine.wait_for_end()["frames"] == POINTS
    assert edges(tmp_path / "out") == edges(tmp_path / "expected")


def test_an_engine_that_lost_the_run_is_sent_all_of_it(finished, tmp_path):
    with Engine(tmp_path, "--out", "out", "--all-edges") as engine:
        engine.spawn("watch", "live", "--layout", "whole/layout.csv", *QUICK)
        (tmp_path / "live" / "plate.txt").write_bytes(first_reads(finished, 5))
        wait_for_frames(engine, 5)
        engine.kill()
        shutil.rmtree(tmp_path / "out")
        engine.start()
        (tmp_path / "live" / "plate.txt").write_bytes(finished)
        wait_for_frames(engine, POINTS)
        engine.run("mark", "--end")
        engine.wait_for_end()
    assert edges(tmp_path / "out") == edges(tmp_path / "expected")


def test_serve_watches_by_itself_and_a_layout_named_after_the_run_corrects_it(finished, tmp_path):
    layout = tmp_path / "live" / "layout.csv"
    layout.write_text("well,stim:L1\nA1,5\nA2,0\n")
    (tmp_path / "live" / "plate.txt").write_bytes(finished)
    with Engine(tmp_path, "--out", "out", "--all-edges", "--watch", "live", "--layout", layout) as engine:
        wait_for_frames(engine, POINTS)
        shutil.copy(tmp_path / "whole" / "layout.csv", layout.with_name("plate.layout.csv"))
        current = tmp_path / "out" / "edges.csv"
        eventually(lambda: current.exists() and "stim:L2" in current.read_text())
        engine.run("mark", "--end")
        engine.wait_for_end()
    assert edges(tmp_path / "out") == edges(tmp_path / "expected")


def test_an_end_waits_for_what_is_in_the_folder_and_for_a_part_of_a_cycle(kinetrace, finished, tmp_path):
    plate = tmp_path / "live" / "plate.txt"
    plate.write_bytes(first_reads(finished, 5))
    last_row = list(re.finditer(rb"(?m)^\d+:\d\d:\d\d\t.*\n", finished))[-1]
    with Engine(tmp_path, "--out", "out", "--all-edges", "--watch", "live") as engine:
        wait_for_frames(engine, 5)
        plate.write_bytes(finished[:last_row.start()] + finished[last_row.end():])
        engine.finish("plate")
    kinetrace("infer", plate, "--all-edges", "--out", "aborted")
    assert edges(tmp_path / "out") == edges(tmp_path / "aborted")


def test_a_file_that_the_engine_refuses_holds_up_no_other(finished, tmp_path):
    (tmp_path / "experiment.toml").write_text('[prepare]\nignore = ["S4"]\n')
    (tmp_path / "live" / "another.csv").write_text("time,a\n0,1\n5,2\n")
    with Engine(tmp_path, "--out", "out", "--watch", "live", "--config", "experiment.toml") as engine:
        eventually(lambda: "cannot take another" in engine.log)
        (tmp_path / "live" / "plate.txt").write_bytes(finished)
        wait_for_frames(engine, POINTS)
        (tmp_path / "live" / "another.csv").write_text("time,a,S4\n0,1,1\n5,2,1\n")
        eventually(lambda: set(engine.results_folders()) == {"plate", "another"})


@pytest.mark.long
def test_a_finished_plate_makes_way_for_the_next_and_still_takes_a_correction(finished, tmp_path):
    earlier = tmp_path / "live" / "earlier.csv"
    earlier.write_text("time (min),a\n0,1\n1,2\n2,3\n3,4\n")
    os.utime(earlier, (time.time() - 1800,) * 2)
    with Engine(tmp_path, "--out", "out", "--watch", "live") as engine:
        wait_for_frames(engine, 4)
        (tmp_path / "live" / "plate.txt").write_bytes(finished)
        engine.status(lambda status: status["frames"] == POINTS and not status["other_runs"])
        engine.run("mark", "--end")
        assert engine.wait_for_end()["frames"] == POINTS
        earlier.write_text("time (min),b\n0,1\n1,2\n2,3\n3,4\n")
        eventually(lambda: ",b," in (tmp_path / "out" / "states.csv").read_text())


def test_injections_in_any_order_give_the_edges_of_the_whole_folder(kinetrace, tmp_path):
    kinetrace("sim", "--instrument", "ms", "--folder", "whole", "--species", 5, "--series", 3, "--points", 6)
    kinetrace("infer", "whole", "--samples", "whole/layout.csv", "--all-edges", "--out", "expected")
    injections = sorted(path for path in (tmp_path / "whole").iterdir() if path.name != "layout.csv")
    random.Random(2).shuffle(injections)
    (tmp_path / "live").mkdir()
    arguments = ("watch", "live", "--samples", "whole/layout.csv", *QUICK)
    with Engine(tmp_path, "--out", "out", "--all-edges") as engine:
        for first in range(0, len(injections), 5):
            for path in injections[first:first + 5]:
                shutil.copy(path, tmp_path / "live")
            engine.run(*arguments, "--once")
        engine.run(*arguments, "--end-after", 0)
        assert engine.wait_for_end()["frames"] == len(injections)
    assert edges(tmp_path / "out") == edges(tmp_path / "expected")


def test_a_missing_folder_or_layout_is_bad_input(kinetrace, tmp_path):
    assert "no such folder" in kinetrace("watch", "absent", "--address", "127.0.0.1:0", status=2).stderr
    assert "absent.csv" in kinetrace("watch", ".", "--layout", "absent.csv", "--address", "127.0.0.1:0",
                                     status=2).stderr
