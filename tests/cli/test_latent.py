import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

from tests.cli.live import Engine

GENES = list("abcde")
QUICK = ["--hidden", 1, "--bootstraps", 40, "--confidence", 95]


def replicates(series, steps, seed=0):
    """A hidden factor drives every gene; a activates b, c inhibits d, and the input raises e."""
    random = np.random.default_rng(seed)
    rows = []
    for name in range(series):
        hidden, genes, dose = 0, np.zeros(5), 0
        for time in range(steps):
            hidden = 0.6 * hidden + random.normal()
            genes = hidden / 2 + np.array([0, genes[0], 0, -genes[2], dose]) + random.normal(size=5)
            dose = random.integers(2)
            rows.append([name, time, *(10 + genes), dose])
    return pd.DataFrame(rows, columns=["series", "time", *GENES, "stim:x"])


def statsmodels_likelihood(model, table):
    """With the readings as part of the state, read without noise."""
    a, b, c, d, root, centres, scales = (np.array(model[key]) for key in
                                         ("A", "B", "C", "D", "initial_root", "centres", "scales"))
    hidden, species = len(a), len(c)
    spread = np.vstack([np.eye(hidden), c])
    noise = np.diag(np.r_[np.zeros(hidden), model["R"]])
    on_past = spread @ b + np.vstack([np.zeros_like(b), d])
    total = 0
    for _, series in table.groupby("series"):
        scaled = (series[model["species"] + model["inputs"]].to_numpy() - centres) / scales
        plain = KalmanFilter(species, hidden + species, design=np.eye(hidden + species)[hidden:],
                             transition=np.hstack([spread @ a, on_past[:, :species]]), tolerance=0,
                             selection=np.eye(hidden + species), state_cov=spread @ spread.T + noise)
        plain.bind(np.ascontiguousarray(scaled[:, :species]))
        plain["state_intercept"] = on_past[:, species:-2] @ scaled[:, species:].T + on_past[:, [-2]]
        plain.initialize_known(on_past[:, -1], spread @ root @ root.T @ spread.T + noise)
        total += plain.loglike() - (np.isfinite(scaled) * np.log(scales))[:, :species].sum()
    return total


def test_the_signed_network_is_found_and_the_likelihood_equals_statsmodels(kinetrace, tmp_path):
    table = replicates(24, 12)
    table.loc[[5, 30, 31], "b"] = table.loc[41, GENES] = np.nan
    table.loc[41, "stim:x"] = table.loc[40, "stim:x"]
    table.assign(still=1).drop(41).to_csv(tmp_path / "genes.csv", index=False)
    printed = kinetrace("latent", "genes.csv", "--most-hidden", 2, "--bootstraps", 100, "--confidence", 98,
                        "--out", "out").stdout
    assert "constant or hardly read: still" in printed
    edges = pd.read_csv(tmp_path / "out/edges.csv").head(3)
    assert set(zip(edges.source, edges.target, np.sign(edges.weight))) == {("a", "b", 1), ("c", "d", -1),
                                                                           ("stim:x", "e", 1)}
    trace = pd.read_csv(tmp_path / "out/likelihood.csv").log_likelihood
    assert trace.is_monotonic_increasing
    model = json.loads((tmp_path / "out/model.json").read_text())["models"][0]
    assert len(model["A"]) == 1
    assert trace.iloc[-1] == pytest.approx(statsmodels_likelihood(model, table), rel=1e-9)


def test_the_logarithm_undoes_an_exponential(kinetrace, tmp_path):
    table = replicates(20, 8)
    table.to_csv(tmp_path / "plain.csv", index=False)
    table.assign(**np.exp(table[GENES])).to_csv(tmp_path / "raised.csv", index=False)
    kinetrace("latent", "plain.csv", *QUICK, "--quantile-normalise", "--out", "plain")
    kinetrace("latent", "raised.csv", *QUICK, "--quantile-normalise", "--log", "--out", "raised")
    plain, raised = (pd.read_csv(tmp_path / name / "effects.csv").weight for name in ("plain", "raised"))
    assert np.allclose(plain, raised, atol=1e-4)
    assert "quantile" in kinetrace("drift", "plain.csv", "--model", "plain/model.json", status=2).stderr


@pytest.mark.parametrize("series, flags, message", [(20, ["--bootstraps", 200], "needs at least 588"),
                                                    (20, ["--confidence", 100], "--confidence"),
                                                    (1, [], "there are 7"),
                                                    (9999, ["--bootstraps", 8_000_000], "Use --bootstraps")])
def test_what_cannot_be_resolved_is_refused(kinetrace, tmp_path, series, flags, message):
    replicates(series, 8).to_csv(tmp_path / "genes.csv", index=False)
    assert message in kinetrace("latent", "genes.csv", *flags, "--out", "out", status=2, timeout=60).stderr


@pytest.fixture
def drifting(kinetrace, tmp_path):
    """A saved model, and a new run in which e of series 1 shifts at time 30."""
    replicates(24, 15).to_csv(tmp_path / "genes.csv", index=False)
    kinetrace("latent", "genes.csv", *QUICK, "--out", "fit")
    table = replicates(3, 60, seed=1)
    table.loc[(table.series == 1) & (table.time >= 30), "e"] += 3
    table.to_csv(tmp_path / "new.csv", index=False)
    return table


def test_a_saved_model_flags_drift_in_a_file_and_in_a_live_run(kinetrace, tmp_path, drifting):
    assert kinetrace("drift", "genes.csv", "--model", "fit/model.json").stdout == "No drift.\n"
    printed = kinetrace("drift", "new.csv", "--model", "fit/model.json", "--out", "file").stdout
    drifts = pd.read_csv(tmp_path / "file/drift.csv")
    assert set(drifts.series) == {1} and drifts.time.min() >= 30
    assert drifts.query("species == 'e' and kind == 'above'").time.iloc[0] < 40

    with Engine(tmp_path, "--record", "live.mcap") as engine:
        sender = engine.spawn("send", "new.csv", "--rate", 40)
        engine.status(lambda status: status["frames"] > 0)
        live = kinetrace("drift", "live.mcap", "--model", "fit/model.json", "--follow", "--out", "live")
        assert sender.wait(60) == 0
    assert sorted(live.stdout.splitlines()) == sorted(printed.splitlines())
    assert (tmp_path / "live/innovations.csv").read_text() == (tmp_path / "file/innovations.csv").read_text()


def test_drift_matches_species_and_inputs_in_any_letter_case(kinetrace, tmp_path, drifting):
    drifting.rename(columns={"e": "E", "stim:x": "stim:X"}).to_csv(tmp_path / "upper.csv", index=False)
    for name in ("new", "upper"):
        kinetrace("drift", f"{name}.csv", "--model", "fit/model.json", "--out", name)
    assert (tmp_path / "upper/innovations.csv").read_text() == (tmp_path / "new/innovations.csv").read_text()


def test_a_model_that_does_not_apply_is_refused(kinetrace, tmp_path, drifting):
    drifting.drop(columns="c").to_csv(tmp_path / "fewer.csv", index=False)
    drifting.assign(time=drifting.time * 5).to_csv(tmp_path / "slower.csv", index=False)
    for run, model, message in [("fewer.csv", "fit/model.json", '"c"'),
                                ("slower.csv", "fit/model.json", "5 apart"),
                                ("new.csv", "fit/summary.json", "is not a model.json")]:
        assert message in kinetrace("drift", run, "--model", model, status=2).stderr
