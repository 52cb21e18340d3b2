"""The interfaces of a live run. Each gives its timing."""
import contextlib
import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import zmq

from tests.benchmarks import _watch_peer
from tests.benchmarks._files import page_timing
from tests.benchmarks._trial import CONDITIONS, RECORDING, SETTINGS, TABLE, Timing, Trial
from tests.benchmarks.live import stream
from tests.browser.page import start_monitor
from tests.cli.live import Engine
from tests.measure import KINETRACE, ROOT, main_thread_cpu_s, peak_mib, process_cpu_s, run

OPEN_RUNS = 4

PYTHON_SEND = f"""
import json, sys, time, zlib
sys.path.insert(0, {str(ROOT / "adapters/python/client")!r})
import kinetrace_client, pandas, zmq
table = pandas.read_csv({TABLE!r}, nrows=int(sys.argv[2]))
frames = [rows.to_dict("records") for _, rows in table.groupby("time")]
peer = zmq.Context.instance().socket(zmq.REQ)
peer.connect(sys.argv[3])
own_s, peer_s = [], []
with kinetrace_client.Sender(sys.argv[1]) as sender:
    for rows in frames:
        start_s = time.process_time()
        sender.send_rows(rows)
        sender.flush()
        own_s.append(time.process_time() - start_s)
        start_s = time.process_time()
        data = json.dumps(rows).encode()
        peer.send(data + zlib.crc32(data).to_bytes(4, "little"))
        peer.recv_json()
        peer_s.append(time.process_time() - start_s)
print(json.dumps([own_s, peer_s]))
"""


def percentile_99(seconds: list[float]) -> float:
    return float(np.percentile(seconds, 99))


@contextlib.contextmanager
def serving(name: str) -> Iterator[Engine]:
    """An engine that is killed afterwards, so that no refinement is waited for unasked."""
    with Engine(Path.cwd(), "--record", name, "--config", SETTINGS, "--threads", 1) as engine:
        yield engine


def serve(trial: Trial) -> Iterator[Timing]:
    """`serve`, then `replay` of its recording."""
    with serving(RECORDING) as engine:
        step_s = stream("latency", TABLE, engine)[1]
        cpu_s, peak = main_thread_cpu_s(engine.process.pid), peak_mib(engine.process.pid)
    yield Timing(cpu_s, peak, trial.refits_s, step_s)
    done = run(KINETRACE, "replay", RECORDING, "--verify")
    yield Timing(done.cpu_s, done.peak_mib, trial.refits_s)


def acknowledging(count: int) -> str:
    """The address of the peer's receiver, which answers so many messages."""
    socket = zmq.Context.instance().socket(zmq.REP)
    port = socket.bind_to_random_port("tcp://127.0.0.1")

    def answer() -> None:
        with socket:
            for sequence in range(count):
                socket.recv()
                socket.send_json({"sequence": sequence})

    threading.Thread(target=answer, daemon=True).start()
    return f"tcp://127.0.0.1:{port}"


def python_send(trial: Trial) -> Timing:
    """The first frame, which describes the run, and up to eleven more scaled up: later ones cost alike."""
    sampled = min(12, trial.frames)
    with serving("python.mcap") as engine:
        done = run(sys.executable, "-c", PYTHON_SEND, engine.address,
                   len(trial.table) // trial.frames * sampled, acknowledging(sampled))
    own_s, peer_s = json.loads(done.stdout)
    own_total_s, peer_total_s = (each[0] + (trial.frames - 1) * np.mean(each[1:]) for each in (own_s, peer_s))
    return Timing(own_total_s, done.peak_mib, peer_total_s, percentile_99(own_s))


def cpu_s_after(watcher: "subprocess.Popen[str]", word: str, engine: Engine, frames: int) -> float:
    """Of all its threads, once it has said the word and the engine has the frames."""
    assert watcher.stderr and any(line.startswith(word) for line in watcher.stderr)
    engine.status(lambda status: status["frames"] == frames, timeout_s=600)
    return sum(main_thread_cpu_s(int(task.name)) for task in Path(f"/proc/{watcher.pid}/task").iterdir())


def watch_peer_s(table: str, first_frame: int) -> float:
    with zmq.Context.instance().socket(zmq.PULL) as receiver:
        receiver.rcvhwm = 0
        address = f"tcp://127.0.0.1:{receiver.bind_to_random_port('tcp://127.0.0.1')}"
        return float(run(sys.executable, _watch_peer.__file__, table, address, first_frame).stdout)


def follow_export(trial: Trial, engine: Engine) -> list[Timing]:
    """The export lacks its last frames at first, and is then saved again with each of them.

    As with the peer, the start of the process does not count.
    """
    later_frames = 3
    first_frames = trial.frames - later_frames
    lines = Path(TABLE).read_bytes().splitlines(keepends=True)
    rows = len(trial.table) // trial.frames
    Path("exports").mkdir()
    watcher = engine.spawn("watch", "exports", "--settle", "0.05s")
    so_far_s = [cpu_s_after(watcher, "Watching", engine, 0)]
    for frames in range(first_frames, trial.frames + 1):
        Path("draft").write_bytes(b"".join(lines[:1 + frames * rows]))
        shutil.move("draft", f"exports/{TABLE}")
        so_far_s.append(cpu_s_after(watcher, "Sent", engine, frames))
    peak = peak_mib(watcher.pid)
    Path("first.csv").write_bytes(b"".join(lines[:1 + first_frames * rows]))
    first_s, *later_s = np.diff(so_far_s)
    return [Timing(first_s, peak, watch_peer_s("first.csv", 0)),
            Timing(sum(later_s), peak, later_frames * watch_peer_s(TABLE, -1), percentile_99(later_s))]


def watch(trial: Trial) -> list[Timing]:
    with serving("watch.mcap") as engine:
        return follow_export(trial, engine)


def whole_run(trial: Trial) -> Iterator[Timing]:
    """`serve` up to its final results with a monitor attached, then `predict`, then the monitor's page."""
    with serving("whole.mcap") as engine:
        address = start_monitor(engine)
        serve_pid, monitor_pid = engine.process.pid, engine.processes[-1].pid
        engine.run("send", TABLE)
        engine.wait_for_end()
        yield Timing(process_cpu_s(serve_pid), peak_mib(serve_pid), trial.forests_s)
        before_s = main_thread_cpu_s(serve_pid)
        done = run(KINETRACE, "predict", CONDITIONS, "--address", engine.address)
        held_s = main_thread_cpu_s(serve_pid) - before_s
        yield Timing(done.cpu_s + held_s, done.peak_mib, None, held_s)
        page = page_timing(address)
        yield Timing(process_cpu_s(monitor_pid) + page.cpu_s, peak_mib(monitor_pid), None, page.step_s)


def open_runs(trial: Trial) -> Timing:
    """The same table as several runs at once, with a subscriber."""
    with serving("several.mcap") as engine:
        engine.spawn("tail", stdout=subprocess.DEVNULL)
        senders = [engine.spawn("send", TABLE, "--run", number, "--keep-open") for number in range(OPEN_RUNS)]
        assert not any(sender.wait() for sender in senders)
        pid = engine.process.pid
        return Timing(main_thread_cpu_s(pid), peak_mib(pid), OPEN_RUNS * trial.refits_s)
