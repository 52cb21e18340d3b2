"""What the benchmarks and accuracy runs share. Run one from the root: python3 -m tests.accuracy.controls"""
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("KINETRACE_BUILD", ROOT / "build")) / "bin"
KINETRACE = BIN / "kinetrace"
SHARED = ROOT.parent / "shared"


@dataclass
class Run:
    stdout: str
    cpu_s: float
    wall_s: float
    peak_mib: float


class Failed(RuntimeError):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def run(*command: object) -> Run:
    """Run a program to its end and measure it. Raises if it fails."""
    words = [str(word) for word in command]
    with (tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err,
          tempfile.NamedTemporaryFile("r") as peak_kib):
        start = time.perf_counter()
        # A child of this process would start with this process's peak memory.
        process = subprocess.Popen(["time", "-f", "%M", "-o", peak_kib.name, *words], stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise Failed(f"{' '.join(words)} ended with {process.returncode}: {err.read()}",
                         process.returncode)
        return Run(out.read(), usage.ru_utime + usage.ru_stime, wall_s, int(peak_kib.read()) / 1024)


def least_cpu_s(work: Callable[[], object], repeats: int = 1) -> float:
    """Of work in this process."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))


def main_thread_cpu_s(pid: int) -> float:
    """Of a running process, so far."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def process_cpu_s(pid: int) -> float:
    """Of all threads of a running process, so far."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    """Of a running process, so far."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def require_shared() -> Path:
    """The folder of reference data. Without it the script says so and ends."""
    if not SHARED.is_dir():
        print("SKIPPED: ../shared is absent")
        sys.exit(0)
    return SHARED


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as it comes."""
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return str(value)

    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
    print()
