"""`pathway` on HepG2 and on the virtual cell. Name parts to run only those: fit left-out pairs guidance"""
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from tests.measure import BIN, KINETRACE, SHARED, print_table, require_shared, run

HEPG2 = SHARED / "data/hepg2"
SIMILARITY = SHARED / "data/go/hepg2_simgic.csv"
STIMULI = ["TR:igf1", "TR:il1a", "TR:tgfa", "TR:tnfa"]
INHIBITORS = ["TR:ikki", "TR:mek12i", "TR:pi3ki", "TR:p38i"]
METHODS = ["graded", "published"]


def pathway(folder: Path, data: Path, prior: Path, *flags: object) -> None:
    run(KINETRACE, "pathway", data, "--prior", prior, "--out", folder / "out", *flags)


def challenge_error(measured: pd.Series, predicted: pd.Series) -> pd.Series:
    return (measured - predicted) ** 2 / (300 ** 2 + (0.08 * measured) ** 2)


def fit(folder: Path) -> None:
    require_shared()
    species = ["akt", "erk12", "hsp27", "ikb", "jnk12", "mek12", "p38"]

    def rows() -> Iterator[list[object]]:
        for method in METHODS:
            pathway(folder, HEPG2 / "train.midas.csv", HEPG2 / "prior.sif", "--method", method)
            found = json.loads((folder / "out/summary.json").read_text())["groups"][0]["figures"]
            yield [method, found["r_squared"], *(found[f"r_squared:{name}"] for name in species),
                   int(found["edges"]), int(found["collapsed_edges"])]

    print_table(["HepG2 training", "R²", *species, "edges", "collapsed"], rows())


def left_out_predictions(folder: Path, method: str) -> pd.DataFrame:
    """Five folds in a Latin square: each leaves out one condition of every stimulus and every inhibitor."""
    table = pd.read_csv(HEPG2 / "train.midas.csv")
    table["stimulus"] = table[STIMULI] @ [1, 2, 3, 4]
    table["time"] = table["DA:akt"]
    folds = (table.stimulus + 2 * (table[INHIBITORS] @ [1, 2, 3, 4])) % 5
    parts = []
    for fold in range(5):
        left_out = (folds == fold) & (table.time > 0)
        table[~left_out].filter(like=":").to_csv(folder / "train.csv", index=False)
        table[left_out].filter(regex="TR:|DA:").to_csv(folder / "new.csv", index=False)
        pathway(folder, folder / "train.csv", HEPG2 / "prior.sif", "--method", method,
                "--predict", folder / "new.csv")
        means = table[~left_out].groupby(["stimulus", "time"]).mean()
        part = pd.read_csv(folder / "out/predictions.csv")
        asked = [(table[left_out].iloc[row.condition - 1], f"DV:{row.species}") for row in part.itertuples()]
        part["measured"] = [row[column] for row, column in asked]
        part["stimulus_mean"] = [means.loc[(row.stimulus, row.time), column] for row, column in asked]
        parts.append(part.dropna())
    return pd.concat(parts)


def left_out(folder: Path) -> None:
    require_shared()

    def errors(table: pd.DataFrame, column: str) -> list[float]:
        error = challenge_error(table.measured, table[column])
        return [error[table.time == 30].mean(), error[table.time == 180].mean(), error.median()]

    def rows() -> Iterator[list[object]]:
        for method in METHODS:
            table = left_out_predictions(folder, method)
            covered = (table.measured - table["mean"]).abs() < 1.645 * table.sd
            yield [method, *errors(table, "mean"), covered.mean()]
        yield ["mean for the stimulus", *errors(table, "stimulus_mean"), ""]

    print_table(["HepG2, left out", "error at 30 min", "at 180 min", "median", "within 1.645 sd"], rows())


def look_up(train: pd.DataFrame, series: str, time: float, species: str) -> float:
    """For each stimulus the smaller of the single-inhibitor readings; for two stimuli the larger result."""
    stimuli, inhibitors = ([1 << bit for bit in range(4) if int(bits) >> bit & 1] or [0]
                           for bits in series[1:].split("i"))
    return float(max(min(train.loc[(f"s{stimulus}i{inhibitor}", time), species] for inhibitor in inhibitors)
                     for stimulus in stimuli))


def pairs(folder: Path) -> None:
    errors = []
    for seed in range(101, 111):
        run(BIN / "bench_pathway_cell", seed, folder)
        pathway(folder, folder / "train.csv", folder / "prior.sif", "--predict", folder / "truth.csv")
        train = pd.read_csv(folder / "train.csv").set_index(["series", "time"])
        truth = pd.read_csv(folder / "truth.csv")
        table = pd.read_csv(folder / "out/predictions.csv").query("time > 0")
        true = pd.Series([truth[row.species][row.condition - 1] for row in table.itertuples()], table.index)
        looked_up = pd.Series([look_up(train, truth.series[row.condition - 1], row.time, row.species)
                               for row in table.itertuples()], table.index)
        errors.append([challenge_error(true, table["mean"]).mean(), challenge_error(true, looked_up).mean()])
    ours, theirs = np.array(errors).T
    print_table(["virtual cells", "error", "error of the look-up", "ratio", "worst cell's ratio"],
                [[len(errors), ours.mean(), theirs.mean(), ours.mean() / theirs.mean(), max(ours / theirs)]])


def plant_edges(folder: Path, seed: int) -> set[tuple[str, str]]:
    """Write the prior with ten more edges, among the tenth of pairs that are least alike."""
    lines = (HEPG2 / "prior.sif").read_text().splitlines()
    graph = nx.DiGraph((line.split()[0], line.split()[2]) for line in lines)
    scores = pd.read_csv(SIMILARITY)
    least = scores.nsmallest(len(scores) // 10, "similarity")
    unlike = [*zip(least.source, least.target), *zip(least.target, least.source)]
    planted: set[tuple[str, str]] = set()
    for source, target in random.Random(seed).sample(unlike, len(unlike)):
        allowed = graph.in_degree(target) and not graph.has_edge(source, target)
        if len(planted) < 10 and allowed and not nx.has_path(graph, target, source):
            graph.add_edge(source, target)
            planted.add((source, target))
    (folder / "noisy.sif").write_text("\n".join(lines + [f"{a}\t1\t{b}" for a, b in sorted(planted)]) + "\n")
    return planted


def guidance(folder: Path) -> None:
    """The first fit, which is the same with and without guidance, prunes some planted edges already."""
    require_shared()
    effort, most_tried = 0.25, 75
    results: dict[str, list[tuple[float, int]]] = {"guided": [], "unguided": []}
    for seed in range(1, 21):
        planted = plant_edges(folder, seed)
        for name, flags in [("guided", ["--similarity", str(SIMILARITY)]), ("unguided", list[str]())]:
            pathway(folder, HEPG2 / "train.midas.csv", folder / "noisy.sif", "--method", "published",
                    "--seed", seed, "--effort", effort, *flags)
            moves = pd.read_csv(folder / "out/search.csv").query("change != 'added'")
            gone = moves.groupby(["source", "target"]).tried.min()
            tried = [gone.get(edge, most_tried) for edge in planted if gone.get(edge) != 0]
            results[name].append((float(np.mean(tried or [0])), len(planted - set(gone.index))))
    guided, unguided = np.array(results["guided"]), np.array(results["unguided"])
    print_table(["20 seeds", "changes tried until a planted edge goes", "planted edges left, of 10"],
                [["guided", *guided.mean(0).tolist()], ["unguided", *unguided.mean(0).tolist()]])
    p = wilcoxon(guided[:, 0], unguided[:, 0], method="approx").pvalue
    print(f"Guidance was sooner for {sum(guided[:, 0] < unguided[:, 0])} of 20 seeds "
          f"(Wilcoxon signed-rank p = {p:.2g}).")


if __name__ == "__main__":
    parts = {"pairs": pairs, "fit": fit, "left-out": left_out, "guidance": guidance}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
