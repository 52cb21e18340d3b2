import itertools
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
import zmq

from tests import measure
from tests.cli.live import Engine, eventually
from tests.cli.lossy_link import LossyLink
from tests.measure import KINETRACE, ROOT

RECORD = ("--record", "run.mcap", "--out", "live")


def make_table(kinetrace, points, species=4):
    kinetrace("sim", "--table", "table.csv", "--species", species, "--series", 1, "--points", points)
    kinetrace("infer", "table.csv", "--out", "undisturbed")


def assert_undisturbed(folder):
    for name in ("edges.csv", "states.csv"):
        assert (folder / "live" / name).read_bytes() == (folder / "undisturbed" / name).read_bytes()


def verified_frames(kinetrace, recording="run.mcap"):
    return int(re.search(r"all (\d+) frames", kinetrace("replay", recording, "--verify").stdout)[1])


@pytest.mark.parametrize("kills", [12, pytest.param(200, marks=pytest.mark.long)])
def test_kills_of_either_side_on_a_lossy_link_lose_and_double_nothing(kinetrace, tmp_path, kills):
    frames = 25 * kills
    make_table(kinetrace, frames)
    chance = random.Random(kills)
    victims = ["engine", "sender"] * (kills // 2)
    chance.shuffle(victims)
    killed = Counter()
    with Engine(tmp_path, *RECORD) as engine, LossyLink(engine.address, share=0.2, seed=1) as link:
        def start_sender(*arguments):
            words = [KINETRACE, "send", "table.csv", "--address", link.address, *arguments]
            engine.processes.append(subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL))
            return engine.processes[-1]

        sender = start_sender("--rate", "200")
        eventually(lambda: link.acknowledged > 0)
        for victim in victims:
            # Most kills fall while frames flow, the others while the last victim is starting again.
            if chance.random() < 0.8:
                before = link.acknowledged
                eventually(lambda: link.acknowledged > before or link.acknowledged > frames)
            time.sleep(chance.uniform(0, 0.04))
            killed[victim] += link.acknowledged < frames
            assert engine.process.poll() is None and sender.poll() in (None, 0)
            if victim == "sender":
                sender.kill()
                sender = start_sender("--rate", "200")
            else:
                engine.kill()
                # The description, the provenance and the end are not frames.
                assert verified_frames(kinetrace) >= min(link.acknowledged - 2, frames)
                engine.process = engine.spawn("serve", *RECORD, stderr=subprocess.DEVNULL)
        assert sender.wait(600) == 0
        assert engine.wait_for_end()["frames"] == frames
    print(dict(killed), dict(link.fired))
    assert min(killed.values()) >= kills // 3
    assert min(link.fired["lost"], link.fired["doubled"]) > frames / 10
    assert verified_frames(kinetrace) == frames
    assert_undisturbed(tmp_path)


def test_a_full_disk_holds_the_sender_back_until_there_is_room(kinetrace, tmp_path):
    make_table(kinetrace, 300)
    with Engine(tmp_path, *RECORD) as engine:
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))
        sender = engine.spawn("send", "table.csv", "--rate", 2000)
        assert "Waiting: cannot write run.mcap" in sender.stderr.readline()
        assert engine.status(lambda status: "run.mcap" in status["problem"])["counters"]["failed_writes"] > 0
        assert sender.poll() is None
        on_disk = verified_frames(kinetrace)
        for message in itertools.islice(engine.follow(), 5):
            assert message["type"] != "results" or message["frames"] <= on_disk
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert sender.wait(60) == 0
        assert engine.wait_for_end()["problem"] == ""
        engine.stop()
        assert "Taking no events until there is room" in engine.log
    assert verified_frames(kinetrace) == 300
    assert_undisturbed(tmp_path)


def test_send_gives_up_on_a_full_disk_when_told_to(kinetrace, tmp_path):
    make_table(kinetrace, 300)
    with Engine(tmp_path, *RECORD) as engine:
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))
        assert "cannot write run.mcap" in engine.run("send", "table.csv", "--timeout", 5, status=1)


def test_running_out_of_memory_is_said_in_words(tmp_path):
    if b"__asan_init" in KINETRACE.read_bytes() or b"__tsan_init" in KINETRACE.read_bytes():
        pytest.skip("sanitizers need unlimited address space")
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(3 << 30)
    done = subprocess.run([KINETRACE, "infer", "huge.csv", "--out", "out"], cwd=tmp_path,
                          capture_output=True, text=True,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    assert done.returncode == 1 and "Out of memory" in done.stderr


def test_a_recording_without_room_for_its_summary_is_closed_later_and_says_so_once(kinetrace, tmp_path):
    kinetrace("sim", "--table", "table.csv", "--species", 2, "--series", 1, "--points", 6000)
    with Engine(tmp_path, *RECORD) as engine:
        engine.run("send", "table.csv", "--keep-open")
        room = (tmp_path / "run.mcap").stat().st_size + 3000
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        engine.run("mark", "--end")
        engine.status(lambda status: status["counters"].get("failed_writes", 0) > 2)
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        eventually(lambda: "has ended" in engine.log)
        assert engine.log.count("Taking no events") == 1
    assert (tmp_path / "run.mcap").read_bytes().endswith(b"\x89MCAP0\r\n")


@pytest.mark.parametrize("ending", [[], ["--keep-open"]])
@pytest.mark.parametrize("room", [True, False])
def test_ctrl_c_tries_once_more_to_write_results_that_had_no_room(kinetrace, tmp_path, ending, room):
    make_table(kinetrace, 20)
    with Engine(tmp_path, *RECORD) as engine:
        resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
        engine.run("send", "table.csv", *ending)
        eventually(lambda: "out of date" in engine.log)
        if room:
            resource.prlimit(engine.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        engine.stop(status=0 if room else 1)
    assert (tmp_path / "live/report.html").exists() == room


def test_ctrl_c_and_a_torn_tail_are_both_resumed(kinetrace, tmp_path):
    make_table(kinetrace, 200)
    recording = tmp_path / "run.mcap"
    with Engine(tmp_path, *RECORD) as engine:
        sender = engine.spawn("send", "table.csv", "--rate", 50)
        eventually(lambda: recording.stat().st_size > 20_000)
        engine.stop()
        sender.kill()
        assert recording.read_bytes().endswith(b"\x89MCAP0\r\n")
        assert (tmp_path / "live/edges.csv").exists()
        engine.start()
        engine.run("send", "table.csv", "--keep-open")
        engine.kill()
        os.truncate(recording, recording.stat().st_size - 300)
        engine.start()
        assert "of which it had" in engine.run("send", "table.csv")
        engine.stop()
        assert "unfinished write" in engine.log
    assert verified_frames(kinetrace) == 200
    assert_undisturbed(tmp_path)


def test_a_recording_is_neither_shared_nor_written_over(kinetrace, tmp_path):
    make_table(kinetrace, 20)
    table = (tmp_path / "table.csv").read_bytes()
    free = ("--address", "127.0.0.1:0")
    assert "not a recording" in kinetrace("serve", *free, "--record", "table.csv", status=2).stderr
    assert (tmp_path / "table.csv").read_bytes() == table
    with Engine(tmp_path, *RECORD) as engine:
        assert "another engine" in kinetrace("serve", *free, *RECORD, status=2).stderr
        assert "Choose another --address" in engine.run("serve", "--record", "other.mcap", status=2)


def test_damage_is_named_and_the_rest_is_recovered(kinetrace, tmp_path):
    make_table(kinetrace, 300)
    with Engine(tmp_path, *RECORD) as engine:
        engine.run("send", "table.csv")
        engine.stop()
    damaged = bytearray((tmp_path / "run.mcap").read_bytes())
    place = damaged.index(b"KTR1", len(damaged) // 2)
    damaged[place] ^= 1
    (tmp_path / "run.mcap").write_bytes(damaged)
    for command in (["serve", "--address", "127.0.0.1:0", *RECORD], ["infer", "run.mcap", "--out", "x"],
                    ["replay", "run.mcap", "--verify"]):
        said = kinetrace(*command, status=2).stderr
        start, end = re.search(r"from byte (\d+) to byte (\d+)", said).groups()
        assert int(start) < place < int(end)
    assert "are lost" in kinetrace("replay", "run.mcap", "--recover", "saved.mcap").stdout
    assert 280 < verified_frames(kinetrace, "saved.mcap") < 300
    kinetrace("infer", "saved.mcap", "--no-refine", "--out", "inferred")
    with Engine(tmp_path, "--record", "saved.mcap", "--out", "resumed") as engine:
        engine.run("replay", "saved.mcap")
        eventually((tmp_path / "resumed/summary.json").exists)
        engine.stop()
    for out in ("inferred", "resumed", "resumed/run-2"):
        summary = json.loads((tmp_path / out / "summary.json").read_text())
        assert summary["counters"]["lost_events"] == 300 - summary["frames"]
        assert any("damaged recording" in note for note in summary["notes"])
    assert (tmp_path / "run.mcap").read_bytes() == damaged
    kinetrace("replay", "run.mcap", "--recover", "saved.mcap", status=2)


def test_recordings_open_in_the_mcap_projects_readers(kinetrace, tmp_path):
    reader = ROOT / "tests/wire/mcap"
    if not (reader / "node_modules").is_dir() or not shutil.which("node"):
        pytest.skip("run `npm ci` in tests/wire/mcap")

    def read(recording):
        return json.loads(measure.run("node", reader / "read.mjs", recording).stdout)

    make_table(kinetrace, 200)
    with Engine(tmp_path, *RECORD) as engine:
        engine.run("send", "table.csv", "--keep-open")
        assert read(tmp_path / "run.mcap")["stream"]["topics"]["events"] == 202
        engine.stop()
        engine.start()
        engine.run("mark", "--end")
        engine.stop()
    for recording, events in ((tmp_path / "run.mcap", 203), (ROOT / "tests/wire/golden/recording.mcap", 10)):
        found = read(recording)
        assert found["indexed"] == found["stream"]
        assert found["stream"]["schema"] == "kinetrace.fbs.Envelope flatbuffer"
        assert found["stream"]["topics"]["events"] == events
        assert found["counted"] == sum(found["stream"]["topics"].values())


def test_only_an_admitted_key_can_send_or_listen(kinetrace, tmp_path):
    make_table(kinetrace, 20)
    for name in ("engine", "reader", "stranger"):
        kinetrace("keygen", name)
        assert (tmp_path / f"{name}.key").stat().st_mode & 0o077 == 0
    kinetrace("keygen", "engine", status=2)
    admitted = ("--key", "reader.key", "--engine-key", "engine.pub")
    with Engine(tmp_path, *RECORD, "--key", "engine.key", "--admit", "reader.pub") as engine:
        outsiders = [engine.spawn(*command, *keys, "--timeout", 1.5)
                     for command in (["tail"], ["send", "table.csv", "--run", "stranger"])
                     for keys in ([], ["--key", "stranger.key", "--engine-key", "engine.pub"])]
        engine.run("send", "table.csv", *admitted)
        for outsider in outsiders:
            assert outsider.communicate(timeout=60)[0] == "" and outsider.returncode == 1
        status = json.loads(engine.run("tail", "--until-end", *admitted).splitlines()[-1])
    assert status["counters"]["runs"] == 1 and status["run"].startswith("table-")
    assert status["counters"]["unadmitted_connections"] >= 2 and status["counters"]["failed_handshakes"] >= 2


def test_keys_are_needed_beyond_loopback_and_must_be_private(kinetrace, tmp_path):
    kinetrace("keygen", "engine")
    # Only loopback's numbers count as loopback, so the name of its interface stands in for any other address.
    assert "--admit" in kinetrace("serve", "--address", "lo:0", status=2).stderr
    serve = ("serve", "--address", "127.0.0.1:0")
    assert "--admit" in kinetrace(*serve, "--key", "engine.key", status=2).stderr
    serve += ("--admit", "engine.pub")
    assert "not a secret key" in kinetrace(*serve, "--key", "engine.pub", status=2).stderr
    (tmp_path / "engine.key").chmod(0o644)
    assert "chmod 600" in kinetrace(*serve, "--key", "engine.key", status=2).stderr


@pytest.mark.long
def test_a_silent_run_is_shown_set_aside_and_taken_up_again(kinetrace, tmp_path):
    make_table(kinetrace, 100)
    with Engine(tmp_path, *RECORD) as engine:
        sender = engine.spawn("send", "table.csv", "--rate", 5)
        engine.status(lambda status: status["frames"] > 0)
        sender.kill()
        assert engine.status(lambda status: status["sources"][0]["stale"])["frame_age_s"] >= 15
        engine.run("send", "table.csv", "--run", "other")
        assert "of which it had" in engine.run("send", "table.csv")
        engine.stop()
    assert verified_frames(kinetrace) == verified_frames(kinetrace, "run.run-2.mcap") == 100
    assert_undisturbed(tmp_path)


@pytest.mark.long
def test_a_million_frames_with_fifty_subscribers_need_no_more_memory_and_restart_quickly(kinetrace, tmp_path,
                                                                                         monkeypatch):
    # Otherwise malloc keeps some 20 MiB of freed memory after one pass and none after the next.
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "131072")
    frames = 1_000_000
    kinetrace("sim", "--table", "table.csv", "--species", 8, "--series", 1, "--points", frames)

    with Engine(tmp_path, *RECORD) as engine, zmq.Context() as context:
        host, port = engine.address.split(":")
        subscribers = [context.socket(zmq.SUB) for _ in range(50)]
        stalled, *reading = subscribers
        stalled.rcvhwm, stalled.rcvbuf = 1, 4096
        for subscriber in subscribers:
            subscriber.subscribe("results")
            subscriber.connect(f"tcp://{host}:{int(port) + 1}")
        received, peaks, resting = Counter(), [], []
        sender = engine.spawn("send", "table.csv", "--keep-open")
        status, refined_frames, refined_s = {}, 0, 0
        # Refining sets the peak, so each quarter ends with a pause in which one pass runs whole.
        for message in engine.follow("--topic", "network"):
            if message.get("tempo") == "refine":
                refined_frames, refined_s = message["frames"], time.monotonic()
            if message["type"] != "status":
                continue
            status = message
            for subscriber in reading:
                while subscriber.poll(0):
                    received[subscriber] += len(subscriber.recv_multipart(copy=False)) > 0
            if status["frames"] < (len(peaks) + 1) * frames / 4:
                continue
            sender.send_signal(signal.SIGSTOP)
            if refined_frames == status["frames"] and time.monotonic() > refined_s + 1.5:
                resting.append(round(engine.memory_mib("VmRSS")))
                peaks.append(round(engine.memory_mib("VmHWM")))
                Path(f"/proc/{engine.process.pid}/clear_refs").write_text("5")
                sender.send_signal(signal.SIGCONT)
            if len(peaks) == 4:
                break
        for subscriber in subscribers:
            subscriber.close(0)
        assert sender.wait(60) == 0 and status["frames"] == frames
        engine.kill()
        engine.start()
        ticks = Path(f"/proc/{engine.process.pid}/stat").read_text().split()[13:15]
        restart_s = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    infer = measure.run(KINETRACE, "infer", tmp_path / "run.mcap", "--no-refine", "--out", tmp_path / "x")
    print(f"MiB by quarter: {resting} at rest, {peaks} at most; restart {restart_s} s, infer {infer.cpu_s} s")
    assert len(received) == 49 and min(received.values()) > 1000
    for memory in (resting, peaks):
        assert max(memory[2:]) < 1.1 * max(memory[:2])
    # Both do the same steps, so this allows for noise alone.
    assert restart_s < 1.15 * infer.cpu_s
