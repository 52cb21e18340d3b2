"""`serve` over ZeroMQ and `replay`, beside a bare round trip, a sync and the library."""
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.cli.live import Engine
from tests.measure import BIN, KINETRACE, main_thread_cpu_s, print_table, run


@contextlib.contextmanager
def simulated(species: int, frames: int) -> Iterator[Engine]:
    """An engine that records, in a new working folder with the table `t.csv`."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        run(KINETRACE, "sim", "--table", "t.csv", "--species", species, "--series", 1, "--points", frames)
        with Engine(Path(folder), "--record", "run.mcap") as engine:
            yield engine


def stream(mode: str, table: str, engine: Engine) -> list[float]:
    """The figures of bench_live."""
    return [float(word) for word in run(BIN / "bench_live", mode, table, engine.address).stdout.split()]


def rate_row(species: int, frames: int) -> list[object]:
    with simulated(species, frames) as engine:
        live, library, library_cpu_s = stream("rate", "t.csv", engine)
        live_cpu_s = main_thread_cpu_s(engine.process.pid)
        engine.kill()
        with Engine(Path.cwd(), "--record", "again.mcap") as second:
            replayed = frames / run(KINETRACE, "replay", "run.mcap", "--address", second.address).wall_s
    return [species, frames, library, live, live / library, library_cpu_s / live_cpu_s, replayed]


def main() -> None:
    with simulated(8, 3000) as engine:
        median, worst, trip, sync = (1e6 * seconds for seconds in stream("latency", "t.csv", engine))
    print_table(["frame to network, median µs", "99th percentile", "round trip", "sync",
                 "median / (round trip + sync)"], [[median, worst, trip, sync, median / (trip + sync)]])
    print_table(["species", "frames", "library, frames/s", "`serve`", "ratio", "ratio by CPU time",
                 "`replay`"], (rate_row(*size) for size in [(8, 50_000), (100, 3000)]))


if __name__ == "__main__":
    main()
