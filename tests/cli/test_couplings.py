import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tests.accuracy.couplings import shares_within


@pytest.fixture
def sites(tmp_path):
    """Seven times of 30 sites. The last hardly moves."""
    values = 10 + np.random.default_rng(1).normal(size=(7, 30)) * np.r_[np.ones(29), 0.01]
    table = pd.DataFrame(values, columns=[f"s{i}" for i in range(30)]).rename_axis("time")
    table.to_csv(tmp_path / "sites.csv")
    return table


def test_the_pseudo_inverse_and_its_topology_equal_numpy_and_networkx(kinetrace, tmp_path, sites):
    kinetrace("couplings", "sites.csv", "--pseudo-inverse", "--out", "out")
    expected = pd.DataFrame(np.linalg.pinv(sites.corr(), rcond=1e-10), sites.columns, sites.columns)
    pairs = pd.read_csv(tmp_path / "out/couplings.csv")
    assert len(pairs) == 435 and pairs.coupling.abs().is_monotonic_decreasing
    assert np.allclose(pairs.coupling, [expected.loc[a, b] for a, b in zip(pairs.a, pairs.b)], atol=1e-13)
    assert pd.read_csv(tmp_path / "out/hubs.csv").species[0] == sites.columns[np.diag(expected).argmax()]
    graph = nx.from_pandas_edgelist(pairs.head(100), "a", "b")
    clustering = nx.average_clustering(graph, [node for node, degree in graph.degree if degree > 1])
    sweep = pd.read_csv(tmp_path / "out/thresholds.csv", index_col="edges")
    assert sweep.clustering[100] == pytest.approx(clustering)


@pytest.mark.parametrize("error", ["0.1", "1 %", "errors.csv", None])
def test_a_site_that_varies_less_than_its_error_is_left_out(kinetrace, tmp_path, sites, error):
    (tmp_path / "errors.csv").write_text("Errors\n\nSpecies;Error\nS29;0,1\n")
    if error is None:
        pd.concat([sites + 0.1, sites - 0.1]).to_csv(tmp_path / "sites.csv")
    kinetrace("couplings", "sites.csv", "--out", "out", *(["--error", error] if error else []))
    assert set(pd.read_csv(tmp_path / "out/hubs.csv").species) == set(sites.columns[:29])
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["groups"][0]["counters"]["species_below_their_error"] == 1


@pytest.mark.parametrize("flags, message", [(["--error", "much"], "--error"), (["--error", "50"], "0 of 30"),
                                            (["--reference", "other.sif"], "none of the run's species")])
def test_bad_options_are_named(kinetrace, tmp_path, sites, flags, message):
    (tmp_path / "other.sif").write_text("x 1 y\n")
    assert message in kinetrace("couplings", "sites.csv", "--out", "out", *flags, status=2).stderr


def test_a_reference_is_matched_in_any_letter_case(kinetrace, tmp_path, sites):
    (tmp_path / "known.sif").write_text("s0 1 S1\nS1 1 relay\nRELAY 1 s2\n")
    kinetrace("couplings", "sites.csv", "--reference", "known.sif", "--out", "out")
    near = pd.read_csv(tmp_path / "out/couplings.csv").dropna(subset="distance")
    assert set(zip(near.a, near.b, near.distance)) == {("s0", "s1", 1), ("s1", "s2", 2), ("s0", "s2", 3)}


def test_three_quarters_of_the_strongest_lie_within_two_reactions(kinetrace, tmp_path, shared):
    data = shared / "data/maeda2006"
    kinetrace("infer", data / "timecourse.csv", "--no-refine", "--out", "live")
    assert shares_within(data, tmp_path / "live/couplings.csv")[1] >= 0.75
    kinetrace("couplings", data / "timecourse.csv", "--reference", data / "reaction_pairs.gold.csv",
              "--most", 110, "--resamples", 4, "--out", "out")
    accuracy = pd.read_csv(tmp_path / "out/accuracy.csv").query("edges == 110")
    expected = shares_within(data, tmp_path / "out/couplings.csv")
    assert list(accuracy.share_within[:2]) == pytest.approx(expected)
    assert accuracy.share_within.iloc[1] >= 0.75
