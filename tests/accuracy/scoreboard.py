"""Every benchmark of the edges in one table. It fails if a figure is on the wrong side of its floor."""
import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from tests.accuracy import combined
from tests.accuracy._figures import Figure, judge
from tests.accuracy._signalling import (DATA, Bench, Case, Outcome, at_seeds, dream4, published,
                                        reference_tool)
from tests.measure import KINETRACE, require_shared, run

DESIGNS = ("blot", "live")
MEASURED = DATA / "measured"
CASES = require_shared() / "cases/analysis"
Bounds = tuple[float, float]


def edge_figures(data: str, outcomes: list[Outcome], aupr: Bounds, true: Bounds,
                 found: Bounds) -> Iterator[Figure]:
    right = sum(len(one.sure() & one.gold) for one in outcomes)
    yield Figure(data, "AUPR", fmean(one.scores()[1] for one in outcomes), *aupr)
    yield Figure(data, "true", right / max(sum(len(one.sure()) for one in outcomes), 1), *true)
    yield Figure(data, "found", right / sum(len(one.gold) for one in outcomes), *found)


def generated_cells(bench: Bench) -> Iterator[Figure]:
    for design in DESIGNS:
        outcomes = bench.outcomes(bench.generated(design))
        data = f"generated cells, {design}"
        yield from edge_figures(data, outcomes, (0.8, 0.77 if design == "blot" else 0.85), (0.9, 0.88),
                                (0.35, 0.3))
        yield Figure(data, "CPU s", fmean(one.cpu_s for one in outcomes), 2, 10, at_most=True)


def published_models(bench: Bench) -> Iterator[Figure]:
    for design in DESIGNS:
        yield from edge_figures(f"published models, {design}", bench.outcomes(published(design)),
                                (0.6, 0.57), (0.85, 0.78), (0.15, 0.15))


def simulated(bench: Bench, name: str, *flags: object) -> Case:
    case = Case(bench.work / f"{name}.csv", bench.work / f"{name}.truth.csv")
    run(KINETRACE, "sim", "--table", case.table, "--truth", case.gold, *flags)
    return case


def own_cell(bench: Bench) -> Iterator[Figure]:
    """No default was chosen on this kind. Between sets of ten cells, "found" varies by 0.1."""
    seeds = range(bench.seeds.start, bench.seeds.start + 2 * len(bench.seeds))
    for design, times in zip(DESIGNS, ("uneven", "even")):
        flags = ("--cell", "signalling", "--times", times, "--seed")
        cases = [simulated(bench, f"own-{design}-{seed}", *flags, seed) for seed in seeds]
        yield from edge_figures(f"our signalling cell, {design}", bench.outcomes(cases), (0.8, 0.8),
                                (0.9, 0.88), (0.35, 0.35))


def quiet_species(bench: Bench) -> Iterator[Figure]:
    """Panels hold proteins that no treatment moves. Here half do, on blots in triplicate."""
    def blots(seed: int) -> Case:
        case = simulated(bench, f"quiet-{seed}", "--cell", "signalling", "--times", "uneven", "--seed", seed,
                         "--loading", 0, "--gain", 0, "--noise", 0.001)
        once = pd.read_csv(case.table, dtype={"series": str})
        table = pd.concat(once.assign(series=once.series + f"/{copy}") for copy in range(3))
        moving = [name for name in table if name.startswith("S")]
        quiet = [f"quiet {name}" for name in moving]
        table[quiet] = 100.0
        random = np.random.default_rng(seed)
        table[moving + quiet] *= (random.lognormal(0, 0.1, (len(table), 1)) *
                                  random.lognormal(0, 0.1, (len(table), 2 * len(moving))))
        table.to_csv(case.table, index=False)
        return case

    yield from edge_figures("the same, half of the species quiet",
                            bench.outcomes([blots(seed) for seed in bench.seeds[::2]]), (0.8, 0.78),
                            (0.9, 0.88), (0.35, 0.22))


def no_links(bench: Bench) -> Iterator[Figure]:
    for design in DESIGNS:
        for tempo, flags in (("refined", ()), ("steps", ("--no-refine",))):
            outcomes = bench.outcomes([case.given(*flags) for case in bench.generated(design, links=False)])
            yield Figure(f"no links, {design}, {tempo}", "false a run",
                         fmean(len(one.sure()) for one in outcomes), 0.3, 0.3, at_most=True)


def announcements(bench: Bench) -> Iterator[Figure]:
    for data, cases in (("generated cells", bench.generated("blot") + bench.generated("live")),
                        ("published models", published("blot") + published("live"))):
        outcomes = bench.outcomes([case.given("--no-refine") for case in cases])
        true = [pair in one.gold for one in outcomes for pair in one.announced]
        yield Figure(f"{data}, steps", f"true, of {len(true)} announced", fmean(true) if true else 0,
                     0.85, 0.8)
        yield Figure(f"{data}, steps", "AUPR", fmean(one.scores()[1] for one in outcomes), 0.4, 0.38)


def calibration(bench: Bench) -> Iterator[Figure]:
    cases = [case for design in DESIGNS
             for case in bench.generated(design) + published(design) + bench.generated(design, links=False)]
    stated, true = np.array([(probability, pair in one.gold) for one in bench.outcomes(cases)
                             for pair, probability in one.edges.items()]).T
    for tenth in range(10):
        inside = np.minimum(np.floor(10 * stated), 9) == tenth
        if inside.sum() >= 50:
            yield Figure(f"all of those, {inside.sum()} edges at {stated[inside].mean():.2f}",
                         f"error, as {true[inside].mean():.2f} are true",
                         abs(true[inside].mean() - stated[inside].mean()), 0.1, 0.15, at_most=True)


def steadiness(bench: Bench) -> Iterator[Figure]:
    tables = [*(MEASURED / name / "table.csv" for name in ("hpn_BT20", "hpn_MCF7", "cytof_breast")),
              DATA / "tcell/tcell44.csv"]
    outcomes = bench.outcomes(at_seeds([Case(table) for table in tables], 2))
    pairs = list(zip(outcomes[::2], outcomes[1::2]))
    fell = [other.edges[pair] < 0.7 for one, other in pairs + [pair[::-1] for pair in pairs]
            for pair in one.sure()]
    yield Figure("RPPA, cytometry, T cells", f"of {len(fell)} sure edges, under 0.7 at another seed",
                 fmean(fell) if fell else 0, 0.02, 0.02, at_most=True)
    changes = (abs(p - other.edges.get(pair, 0)) for one, other in pairs for pair, p in one.edges.items())
    yield Figure("RPPA, cytometry, T cells", "largest change with the seed", max(changes), 0.2, 0.45,
                 at_most=True)


def hpn(bench: Bench) -> Iterator[Figure]:
    lines = [MEASURED / "hpn_BT20", MEASURED / "hpn_MCF7"]
    score = reference_tool("score_hpn").score_hpn

    def auroc(flags_of: Callable[[Path], tuple[object, ...]]) -> float:
        cases = [Case(line / "table.csv", None, flags_of(line)) for line in lines]
        outcomes = bench.outcomes(at_seeds(cases, 2))
        return fmean(score(one.edges, lines[number // 2]) for number, one in enumerate(outcomes))

    read_rows = reference_tool("score").read_rows
    alone = fmean(score({(row["source"], row["target"]): float(row["confidence"])
                         for row in read_rows(line / "prior.csv")}, line) for line in lines)
    yield Figure("HPN-DREAM RPPA", "AUROC", auroc(lambda line: ()), 0.75, 0.71)
    yield Figure("HPN-DREAM RPPA", "AUROC with the prior",
                 auroc(lambda line: ("--prior", line / "prior.csv")), alone, alone - 0.03)


def receivers(bench: Bench) -> Iterator[Figure]:
    folder = MEASURED / "receivers"
    [outcome] = bench.outcomes([Case(folder / "table.csv").given("--config", folder / "plate.toml")])
    sure = outcome.all_edges.query("probability > 0.9")
    pairs = list(zip(sure.source, sure.target))
    yield Figure("receiver plates", "designed edges found, of 6",
                 sum(pair in (("stim:C6", "ECFP"), ("stim:C12", "EYFP")) for pair in pairs), 6, 5)
    yield Figure("receiver plates", "false between reporters", sum(":" not in source for source, _ in pairs),
                 1, 1, at_most=True)


def traps(bench: Bench) -> Iterator[Figure]:
    def one(case: Case) -> Outcome:
        return bench.outcomes([case])[0]

    chain = bench.work / "chain.csv"
    chain.write_text("source,target\nA,B\nB,C\n")
    known = {
        "bleaching": (Case(CASES / "bleaching/in.csv", CASES / "bleaching/truth.csv"), 9),
        "loading error": (Case(CASES / "loading-error/load10.csv", CASES / "loading-error/truth.csv"), 9),
        "gaps": (Case(CASES / "gaps-give-false-edge/input.csv", chain), 2),
        "a long run": (simulated(bench, "long", "--seed", 3, "--series", 48, "--points", 480, "--interval", 3,
                                 "--species", 6), 9)}
    for name, (case, least) in known.items():
        yield Figure(name, "false", len(one(case).sure() - one(case).gold), 0, 0, at_most=True)
        yield Figure(name, "true edges above 0.9", len(one(case).sure() & one(case).gold), least, least)
    repeats = [Case(table) for table in sorted((CASES / "replicates-make-edges").glob("*.csv"))]
    yield Figure("replicates, four ways", "false", sum(len(each.sure()) for each in bench.outcomes(repeats)),
                 0, 0, at_most=True)
    steps = one(Case(MEASURED / "fujita/steps_only.csv")).all_edges
    yield Figure("EGF doses without a zero", "EGF drives pEGFR",
                 steps.query("source == 'stim:EGF' and target == 'pEGFR_tot'").probability.sum(), 0.9, 0.7)


def misleading_readings(bench: Bench) -> Iterator[Figure]:
    peaks = [Case(table) for table in sorted((CASES / "peak-as-outlier").glob("*.csv"))]
    yield Figure("a peak in the only stimulated series", "readings set aside",
                 sum(one.outliers for one in bench.outcomes(peaks)), 0, 0, at_most=True)
    folder = CASES / "ms-50-analytes"
    rising = bench.outcomes([Case(folder / name).given("--samples", folder / "sheet.csv")
                             for name in ("r49.csv", "r50.csv")])
    yield Figure("most analytes rise", "likely inhibited by EGF",
                 sum(len(one.all_edges.query("source == 'stim:EGF' and weight < 0 and probability > 0.5"))
                     for one in rising), 0, 0, at_most=True)


def combined_measurements(bench: Bench) -> Iterator[Figure]:
    folder = CASES / "combined-uneven-times"
    [uneven] = bench.outcomes([Case(folder / "uneven.csv").given("--measurement-matrix", folder / "m.csv",
                                                                 "--initial-state", folder / "i.csv")])
    planted = {("S0", "S1"), ("S1", "S2"), ("S1", "S3"), ("S2", "S4")}
    yield Figure("combined, uneven times", "false or missed", len(uneven.sure() ^ planted), 0, 0,
                 at_most=True)
    cases = [(bench.work / f"combined-{size[0]}", *size) for size in ((11, 3), (39, 5), (58, 7))]
    for case in cases:
        run(sys.executable, require_shared() / "tools/make_ccell.py", *case, "--measurements", 150,
            "--noise", 0.01)
    yield Figure("combined measurements", "AUPR", fmean(combined.score(case[0])["aupr"] for case in cases),
                 0.985, 0.97)


def gene_networks(bench: Bench) -> Iterator[Figure]:
    large = bench.outcomes(at_seeds(dream4(100), 3))
    yield from edge_figures("DREAM4, 100 genes", large, (0.63, 0.59), (0.9, 0.9), (0.3, 0.28))
    yield Figure("DREAM4, 100 genes", "CPU s", fmean(one.cpu_s for one in large), 2.5, 5, at_most=True)
    yield Figure("DREAM4, 10 genes", "AUPR",
                 fmean(one.scores()[1] for one in bench.outcomes(at_seeds(dream4(10), 4))), 0.8, 0.73)
    in_silico = Case(DATA / "hpn_insilico/MD_insilico.midas.csv", DATA / "hpn_insilico/insilico.gold.csv")
    yield Figure("HPN-DREAM in silico", "AUROC",
                 fmean(one.scores()[0] for one in bench.outcomes(at_seeds([in_silico], 6))), 0.78, 0.71)


PARTS = [generated_cells, published_models, own_cell, quiet_species, no_links, calibration, announcements,
         steadiness, hpn, receivers, traps, misleading_readings, combined_measurements, gene_networks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help=f"a pattern for {', '.join(p.__name__ for p in PARTS)}")
    parser.add_argument("--first-seed", type=int, default=101, help="no default was chosen on these")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--work", type=Path, help="keeps generated cells and results here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
        bench = Bench(arguments.work or Path(folder), seeds)
        judge(figure for part in PARTS if re.search(arguments.only, part.__name__) for figure in part(bench))


if __name__ == "__main__":
    main()
