"""The interfaces that take a whole file. Each gives its timing, or why it has none."""
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks import _peers
from tests.benchmarks._trial import CONDITIONS, SETTINGS, TABLE, TRUTH, Timing, Trial
from tests.benchmarks.report import page_steps
from tests.measure import BIN, KINETRACE, Failed, Run, run

#: For `latent` and `pathway`, whose work is not bounded.
LIMIT_S = 20
OVER = f"over {LIMIT_S}"
NOTHING_LEFT = "nothing to suggest"
NOT_MEANT = "not meant for it"

PYTHON_INFER = f"""
import sys, time, warnings
sys.path.insert(0, {str(BIN.parent / "python")!r})
import kinetrace, pandas
warnings.simplefilter("ignore")
table, conditions = pandas.read_csv({TABLE!r}), pandas.read_csv({CONDITIONS!r})
start_s = time.process_time()
result = kinetrace.infer(table, config={SETTINGS!r}, threads=1)
inferred_s = time.process_time()
result.predict(conditions)
print(inferred_s - start_s, time.process_time() - inferred_s)
"""

ANALYSIS = (TABLE, "--config", SETTINGS, "--threads", 1, "--out", "out")


def library(trial: Trial) -> Timing:
    done = run(BIN / "bench_session", TABLE, SETTINGS)
    cpu_s, step_s = map(float, done.stdout.split())
    return Timing(cpu_s, done.peak_mib, trial.refits_s, step_s)


def responses(trial: Trial) -> Timing:
    done = run(BIN / "bench_responses", TABLE)
    return Timing(sum(map(float, done.stdout.split())), done.peak_mib, _peers.curve_fits_s(trial.table))


def infer(trial: Trial) -> Iterator[Timing]:
    """`infer --predict`, then its report."""
    done = run(KINETRACE, "infer", *ANALYSIS, "--predict", CONDITIONS)
    yield Timing(done.cpu_s, done.peak_mib, trial.forests_s)
    yield page_timing(Path("out/report.html"))


def page_timing(where: str | Path) -> Timing:
    seconds = [cpu_s for _, cpu_s in page_steps(where)]
    return Timing(sum(seconds), None, None, max(seconds))


def kinases(trial: Trial) -> Timing | str:
    """A third of the sites have one or two kinases, with some 30 sites to a kinase."""
    if not trial.has_sites:
        return NOT_MEANT
    sites = pd.Series(_peers.species_of(trial.table)[::3])
    listed = pd.concat([sites, sites[::2]]).to_frame("site")
    listed["kinase"] = [f"K{k}" for k in np.random.default_rng(0).integers(0, len(listed) // 30, len(listed))]
    listed.to_csv("substrates.csv", index=False)
    done = run(KINETRACE, "infer", *ANALYSIS, "--substrates", "substrates.csv")
    means = {kinase: trial.table[rows.site].mean(axis=1) for kinase, rows in listed.groupby("kinase")}
    scores = trial.table[["series", "time"]].join(pd.DataFrame(means))
    return Timing(done.cpu_s, done.peak_mib, _peers.forests_s(*_peers.transitions(scores)))


def plan(trial: Trial) -> Timing | str:
    try:
        done = run(KINETRACE, "plan", *ANALYSIS[:-1], "next.csv")
    except Failed as failure:
        if NOTHING_LEFT not in str(failure):
            raise
        return NOTHING_LEFT
    return Timing(done.cpu_s, done.peak_mib, trial.forests_s)


def python_infer(trial: Trial) -> list[Timing]:
    """`infer`, then `predict`."""
    done = run(sys.executable, "-c", PYTHON_INFER)
    infer_s, predict_s = map(float, done.stdout.split())
    return [Timing(infer_s, done.peak_mib, trial.forests_s), Timing(predict_s, None, None)]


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
        return NOT_MEANT
    if not (done := limited("latent", "--hidden", hidden, "--bootstraps", 3, "--confidence", 50)):
        return OVER
    iterations = len(Path("out/likelihood.csv").read_text().splitlines()) - 1
    species = _peers.species_of(trial.table)
    series = [rows[species].to_numpy() for _, rows in trial.table.groupby("series")]
    return Timing(done.cpu_s, done.peak_mib, iterations * _peers.smoothing_s(series, hidden))


def pathway(trial: Trial) -> Timing | str:
    if trial.species > 1000:
        return NOT_MEANT
    if not (done := limited("pathway", "--prior", TRUTH, "--effort", 0.01)):
        return OVER
    species = _peers.species_of(trial.table)
    conditions = trial.table.drop(columns=["series", *species])
    peer_s = _peers.forests_s(conditions.to_numpy(float), trial.table[species].to_numpy())
    return Timing(done.cpu_s, done.peak_mib, peer_s)
