"""Engines and clients as processes, on free loopback ports. For tests and benchmarks."""
import json
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from tests.measure import KINETRACE

Message = dict[str, Any]


def eventually(condition: Callable[[], object], timeout_s: float = 60) -> None:
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


class Engine:
    """`kinetrace serve ARGUMENTS` in a folder. Leaving a `with` block kills it and its clients."""

    def __init__(self, folder: Path, *arguments: object) -> None:
        self.folder = folder
        self.arguments = [str(argument) for argument in arguments]
        self.address = "127.0.0.1:0"
        self.log_path = folder / f"serve-{id(self)}.log"
        self.processes: list[subprocess.Popen[str]] = []
        self.start()

    def start(self) -> None:
        """Start it, or start it again on the same ports, and wait until it has resumed."""
        with self.log_path.open("a") as log:
            self.process = self.spawn("serve", *self.arguments, stderr=log)
        assert self.process.stdout
        line = self.process.stdout.readline()
        assert line.startswith("Listening on "), self.log
        self.address = line.split()[-1]

    def spawn(self, command: str, *arguments: object, **options: Any) -> "subprocess.Popen[str]":
        """Start a command with this engine's address."""
        words = [str(KINETRACE), command, "--address", self.address, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        self.processes.append(subprocess.Popen(words, cwd=self.folder, text=True, **options))
        return self.processes[-1]

    def run(self, command: str, *arguments: object, status: int = 0, timeout_s: float = 300) -> str:
        """Run a client to its end, check its exit status, and return all that it printed."""
        client = self.spawn(command, *arguments)
        printed = "".join(client.communicate(timeout=timeout_s))
        assert client.returncode == status, printed + self.log
        return printed

    def follow(self, *arguments: object) -> Iterator[Message]:
        """What `tail` prints. It is subscribed once the first message has come."""
        tail = self.spawn("tail", "--timeout", 60, *arguments)
        assert tail.stdout
        try:
            yield from map(json.loads, tail.stdout)
        finally:
            tail.kill()

    def status(self, condition: Callable[[Message], object] = bool, timeout_s: float = 60) -> Message:
        """The next status that meets the condition."""
        deadline = time.monotonic() + timeout_s
        with closing(self.follow()) as messages:  # type: ignore[type-var]
            for message in messages:
                if message["type"] == "status" and condition(message):
                    return message
                assert time.monotonic() < deadline, message
        raise AssertionError(self.log)

    def wait_for_end(self) -> Message:
        return self.status(lambda status: status["phase"] == "ended" and not status["other_runs"], 600)

    def results_folders(self) -> dict[str, Path]:
        """By the names of the runs."""
        rows = [line.split() for line in self.run("runs", "--timeout", 60).splitlines() if "/" in line]
        return {row[0]: Path(row[-1]) for row in reversed(rows)}

    def finish(self, run: str) -> Path:
        """Ends the run, waits for its final results, and returns their folder."""
        self.run("mark", "--end", "--run", run, "--timeout", 60)
        self.run("tail", "--until-end", "--run", run, "--topic", "couplings")
        return self.results_folders()[run]

    def stop(self, status: int = 0) -> None:
        """Ctrl-C."""
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(600) == status, self.log

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def memory_mib(self, kind: str) -> float:
        """`VmRSS` is what is resident, and `VmHWM` its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{kind}:")[1].split()[0]) / 1024

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            with process:
                process.kill()
