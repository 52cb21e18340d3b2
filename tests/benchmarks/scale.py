"""Every interface beside a peer, on simulated plates, tables and phosphoproteomes, and at tenfold length."""
import argparse
import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator

from tests.benchmarks import _files, _streams
from tests.benchmarks._trial import Input, Timing, Trial
from tests.measure import print_table

INPUTS = [Input("384 wells", 4, 384, 500, "plate_reader"),
          Input("10 proteins", 10, 24, 31, cell="signalling"),
          *(Input(f"{count} species", count, 10, 50) for count in (20, 100, 300)),
          *(Input(f"{count:,} sites", count, 6, 8, "mass_spectrometer") for count in (2000, 10000))]

Outcome = Timing | str
#: The rows that each job gives. Rows share a job where that saves stepping through the run again.
JOBS: dict[str, tuple[list[str], Callable[[Trial], Iterable[Outcome]]]] = {
    "library": (["library"], lambda trial: [_files.library(trial)]),
    "responses": (["responses"], lambda trial: [_files.responses(trial)]),
    "infer": (["`infer`", "report"], _files.infer),
    "kinases": (["`infer --substrates`"], lambda trial: [_files.kinases(trial)]),
    "plan": (["`plan`"], lambda trial: [_files.plan(trial)]),
    "serve": (["`serve`, steps", "`replay`"], _streams.serve),
    "runs": ([f"`serve`, {_streams.OPEN_RUNS} runs"], lambda trial: [_streams.open_runs(trial)]),
    "whole": (["`serve`, to the end", "`predict`", "`monitor`"], _streams.whole_run),
    "watch": (["`watch`, start", "`watch`, more frames"], _streams.watch),
    "convert": (["`convert`"], lambda trial: [_files.convert(trial)]),
    "latent": (["`latent`"], lambda trial: [_files.latent(trial)]),
    "pathway": (["`pathway`"], lambda trial: [_files.pathway(trial)]),
    "python": (["Python `infer`", "Python `predict`"], _files.python_infer),
    "sender": (["Python `Sender`"], lambda trial: [_streams.python_send(trial)])}
COLUMNS = ["CPU s", "step ms", "peak MiB", "times the peer"]


def measure(data: Input, length: int, jobs: list[str]) -> dict[str, Outcome]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        trial = Trial(data, length)
        return {name: outcome for names, job in map(JOBS.__getitem__, jobs)
                for name, outcome in zip(names, job(trial), strict=True)}


def cells(outcome: Outcome) -> list[object]:
    if isinstance(outcome, str):
        return [outcome, "", "", ""]
    return [outcome.cpu_s, "" if outcome.step_s is None else 1000 * outcome.step_s,
            "" if outcome.peak_mib is None else round(outcome.peak_mib),
            "" if outcome.peer_s is None else outcome.peer_s / outcome.cpu_s]


def rows(data: Input, jobs: list[str], with_long: bool) -> Iterator[list[object]]:
    shorts = measure(data, 1, jobs)
    if not with_long:
        yield from ([data.name, name, *cells(short)] for name, short in shorts.items()
                    if short != _files.NOT_MEANT)
        return
    # What is over the time limit stays so.
    longs = shorts | measure(data, 10, [job for job in jobs if shorts[JOBS[job][0][0]] != _files.OVER])
    for name, short in shorts.items():
        long = longs[name]
        growth = long.cpu_s / short.cpu_s if isinstance(short, Timing) and isinstance(long, Timing) else ""
        if not short == long == _files.NOT_MEANT:
            yield [data.name, name, *cells(short), *cells(long), growth]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="leave out the tenfold lengths")
    parser.add_argument("--only", action="append", choices=[data.name for data in INPUTS])
    parser.add_argument("--job", action="append", choices=JOBS)
    options = parser.parse_args()
    long_columns = [] if options.short else [f"10x: {COLUMNS[0]}", *COLUMNS[1:], "growth"]
    chosen = [data for data in INPUTS if not options.only or data.name in options.only]
    print_table(["input", "interface", *COLUMNS, *long_columns],
                (row for data in chosen for row in rows(data, options.job or list(JOBS), not options.short)))


if __name__ == "__main__":
    main()
