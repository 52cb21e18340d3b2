"""The interfaces that take a whole file. Each gives its timing, or why it has none."""
import sys
from pathlib import Path

from tests.benchmarks import _peers
from tests.benchmarks._trial import SETTINGS, TABLE, TRUTH, Timing, Trial
from tests.measure import BIN, KINETRACE, Failed, Run, run

#: For `latent` and `pathway`, whose work is not bounded.
LIMIT_S = 20
OVER = f"over {LIMIT_S}"
TOO_WIDE = "too wide"

PYTHON_INFER = f"""
import sys, time
sys.path.insert(0, {str(BIN.parent / "python")!r})
import kinetrace, pandas
table = pandas.read_csv({TABLE!r})
start_s = time.process_time()
kinetrace.infer(table, config={SETTINGS!r}, refine=False, threads=1)
print(time.process_time() - start_s)
"""

ANALYSIS = (TABLE, "--config", SETTINGS, "--threads", 1, "--out", "out")


def library(trial: Trial) -> Timing:
    done = run(BIN / "bench_session", TABLE, SETTINGS)
    cpu_s, step_s = map(float, done.stdout.split())
    return Timing(cpu_s, done.peak_mib, trial.refits_s, step_s)


def infer(trial: Trial) -> Timing:
    done = run(KINETRACE, "infer", *ANALYSIS)
    return Timing(done.cpu_s, done.peak_mib, _peers.forests_s(*_peers.transitions(trial.table)))


def python_infer(trial: Trial) -> Timing:
    done = run(sys.executable, "-c", PYTHON_INFER)
    return Timing(float(done.stdout), done.peak_mib, trial.refits_s)


def convert(trial: Trial) -> Timing:
    done = run("sh", "-c", f'exec "$0" convert {TABLE} > /dev/null', KINETRACE)
    return Timing(done.cpu_s, done.peak_mib, trial.read_s + _peers.pandas_tidy_s(trial.table))


def limited(*arguments: object) -> Run | None:
    try:
        return run("timeout", LIMIT_S, KINETRACE, *arguments, *ANALYSIS)
    except Failed as failure:
        if failure.status != 124:
            raise
        return None


def latent(trial: Trial) -> Timing | str:
    hidden = 2
    if trial.species > 300 or len(trial.table) < 2 * trial.species:
        return TOO_WIDE
    if not (done := limited("latent", "--hidden", hidden, "--bootstraps", 3, "--confidence", 50)):
        return OVER
    iterations = len(Path("out/likelihood.csv").read_text().splitlines()) - 1
    species = _peers.species_of(trial.table)
    series = [rows[species].to_numpy() for _, rows in trial.table.groupby("series")]
    return Timing(done.cpu_s, done.peak_mib, iterations * _peers.smoothing_s(series, hidden))


def pathway(trial: Trial) -> Timing | str:
    if trial.species > 1000:
        return TOO_WIDE
    if not (done := limited("pathway", "--prior", TRUTH, "--effort", 0.01)):
        return OVER
    species = _peers.species_of(trial.table)
    conditions = trial.table.drop(columns=["series", *species])
    peer_s = _peers.forests_s(conditions.to_numpy(float), trial.table[species].to_numpy())
    return Timing(done.cpu_s, done.peak_mib, peer_s)
