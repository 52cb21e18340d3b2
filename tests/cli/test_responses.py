"""Planted responses come out of `infer` with the right control, size and time."""
import json

import numpy as np
import pandas as pd
import pytest

from tests.accuracy._planted import Design, plant

TIMES = np.array([0, 2, 5, 10, 20, 40, 80])
PULSE = TIMES / 10 * np.exp(1 - TIMES / 10)
STEP = 1 - np.exp(-TIMES / 5)


@pytest.fixture
def infer(kinetrace, tmp_path):
    def run(table, *flags, name="responses.csv", settings=""):
        table.to_csv(tmp_path / "table.csv", index=False)
        (tmp_path / "settings.toml").write_text(settings)
        run.text = kinetrace("infer", "table.csv", "--out", "out", "--effort", 0.01,
                             "--config", "settings.toml", *flags).stdout
        return pd.read_csv(tmp_path / "out" / name, keep_default_na=False, na_values=[""])
    return run


def courses(conditions, replicates=3, noise=0.03, times=TIMES):
    """Each condition is its inputs and its species' amounts. Five quiet species are added."""
    random = np.random.default_rng(1)
    tables = []
    for number, (inputs, amounts) in enumerate(conditions):
        for replicate in range(replicates):
            species = {**amounts, **{f"quiet{i}": 1 for i in range(5)}}
            tables.append(pd.DataFrame({"series": f"s{number}_{replicate}", "time": times, **inputs, **{
                name: 100 * amount * np.exp(noise * random.normal(size=len(times)))
                for name, amount in species.items()}}))
    return pd.concat(tables).fillna(0)


def called(rows):
    return rows[rows.q <= 0.05].set_index("species")


def test_a_pulse_and_a_step_are_measured_against_a_drifting_control(infer, tmp_path):
    drift = 1 + TIMES / 80
    rows = infer(courses([({"stim:EGF": 0}, {"pulse": 1, "step": drift, "drifts": drift}),
                          ({"stim:EGF": 1}, {"pulse": 4 ** PULSE, "step": drift / 2 ** STEP,
                                             "drifts": drift})]))
    assert list(rows)[:9] == "species input q effect low high onset peak_time ec50".split()
    assert rows.q.is_monotonic_increasing and set(rows.control) == {"untreated"}
    found = called(rows)
    assert set(found.index) == {"pulse", "step"}
    assert found.effect.to_dict() == pytest.approx({"pulse": 2, "step": -1}, abs=0.1)
    assert found.onset.to_dict() == pytest.approx({"pulse": 2.3, "step": 3.5}, rel=0.25)
    assert found.peak_low.pulse < 10 < found.peak_high.pulse < 15
    assert found.course.to_dict() == {"pulse": "transient", "step": "sustained"}
    assert found.cluster.nunique() == 2
    assert "Responses: 2 of 8 tested" in infer.text
    assert json.loads((tmp_path / "out/summary.json").read_text())["groups"][0]["responses"]["called"] == 2


@pytest.mark.parametrize("scale, settings", [("amounts", ""), ("log2", ""), ("centred log2", ""),
                                             ("ratios", ""), ("log10", 'mass_spec.scale = "log10"')])
def test_every_scale_gives_the_same_change(infer, scale, settings):
    table = courses([({"stim:EGF": 1}, {"A": 4 ** STEP, **{f"flat{i}": i + 2 for i in range(6)}})])
    values = table.iloc[:, 3:]
    table.iloc[:, 3:] = {"amounts": values, "log2": np.log2(values) + 15,
                         "centred log2": np.log2(values / 300),
                         "ratios": values / values.groupby(table.series.to_numpy()).transform("first"),
                         "log10": np.log10(values)}[scale]
    assert called(infer(table, settings=settings)).effect.to_dict() == pytest.approx({"A": 2}, abs=0.15)


def test_ratios_without_a_time_0_are_set_against_1(infer):
    table = courses([({"stim:EGF": 1}, {"A": 4})], times=TIMES[1:])
    table.iloc[:, 3:] /= 100
    found = called(infer(table))
    assert found.effect.to_dict() == pytest.approx({"A": 2}, abs=0.1) and found.control.A == "a ratio of 1"


def test_a_late_stimulus_is_set_against_the_time_before_it(infer):
    times = np.arange(0, 61, 2)
    after = np.maximum(times - 20, 0)
    table = courses([({"stim:EGF": 1 * (times >= 20)}, {"A": 3 - 2 * 0.5 ** (after / 4)})], times=times)
    found = called(infer(table))
    assert list(found.index) == ["A"] and found.control.A == "time 20" and 21 < found.onset.A < 25


def test_series_with_different_times_keep_their_time_0(infer):
    early, late = np.array([0, 1, 2, 30]), np.array([0, 30, 60, 120])
    table = pd.concat([courses([({"stim:EGF": 1}, {"A": 1 + 3 * (times > 0)})], times=times).assign(
        series=lambda rows, name=name: name + rows.series) for name, times in (("a", late), ("b", early))])
    assert called(infer(table)).effect.to_dict() == pytest.approx({"A": 2}, abs=0.15)


@pytest.mark.parametrize("replicates", [1, 2])
def test_doses_give_an_ec50(infer, replicates):
    doses = [0, *np.geomspace(0.01, 1000, 11)]
    found = called(infer(courses([({"stim:EGF": dose},
                                   {"A": 1 + 5 * PULSE * dose ** 1.5 / (dose ** 1.5 + 5.2),
                                    "unsaturated": 1 + STEP * dose / 300})
                                  for dose in doses], replicates)))
    assert sorted(found.index) == ["A", "unsaturated"]
    assert found.ec50.A == pytest.approx(3, rel=0.12) and found.hill_slope.A == pytest.approx(1.5, rel=0.2)
    assert found.ec50_low.A < found.ec50.A < found.ec50_high.A
    assert np.isnan(found.ec50.unsaturated) and found.ec50_low.unsaturated > 500


def test_an_inhibitor_removes_a_share_of_each_response(infer):
    rows = infer(courses([({"stim:EGF": egf, "inhibit:drug": drug},
                           {"most": 1 + 4 * egf * PULSE * (1 - 0.75 * drug), "none": 1 + 3 * egf * STEP,
                            "all_levels": (1 + 3 * egf * STEP) * (1 - 0.5 * drug)})
                          for egf in (0, 1) for drug in (0, 1)]))
    tested = rows[(rows.input == "inhibit:drug") & (rows.given == "stim:EGF")].set_index("species")
    planted = {"most": 0.75, "none": 0, "all_levels": 0.5}
    assert tested.removed.dropna().to_dict() == pytest.approx(planted, abs=0.07)
    assert set(tested.index[tested.q <= 0.05]) == {"most", "all_levels"}


def test_groups_differ_only_where_their_responses_do(infer):
    def group(name, strength, rest):
        table = courses([({"stim:EGF": 1}, {"weaker": 4 ** (strength * STEP), "same": rest * 4 ** PULSE})])
        return table.assign(series=name + table.series, group=name).sample(frac=1, random_state=1)

    found = called(infer(pd.concat([group("WT", 1, 1), group("KO", 0.5, 3)]), name="differences.csv"))
    assert found.effect.to_dict() == pytest.approx({"weaker": -1}, abs=0.1)
    assert (found.group.weaker, found.control.weaker) == ("KO", "WT")


@pytest.mark.parametrize("design", [Design(species=300, missing=0.2, offset=0.5, loading=0.2),
                                    Design(species=300, responding=0.8, all_rise=True, loading=0.2)])
def test_loading_makes_no_response_and_its_removal_takes_none(infer, design):
    table, truth = plant(design, 1)
    rows = infer(table).join(truth, on="species", rsuffix="_true")
    real, found = rows.effect_true != 0, rows.q <= 0.05
    assert found[real].mean() > 0.8 and real[found].mean() > 0.88
    assert (rows.effect / rows.effect_true)[real & found].median() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("flat_share", [0, 0.3])
def test_one_more_analyte_changes_no_response_much(infer, flat_share):
    random = np.random.default_rng(2)
    rises = np.where(np.arange(51) % 10 < 10 * flat_share, 0, random.uniform(1, 2, 51))
    table = courses([({"stim:EGF": 1}, {f"A{i}": 2 ** (rise * STEP) for i, rise in enumerate(rises)})])
    for fewer in (30, 49):
        a, b = (infer(table.iloc[:, :3 + count], settings='prepare.instrument = "mass_spectrometer"')
                .set_index("species").effect for count in (fewer, fewer + 1))
        assert (a - b).abs().median() < 0.15
        assert flat_share == 0 or min(a.min(), b.min()) > -0.2


def test_a_plate_without_blanks_loses_its_background(infer):
    hours = np.arange(0, 10, 0.2)
    cells = 1 / (1 + 25 * np.exp(-0.8 * hours))
    table = pd.concat(pd.DataFrame({"series": well, "time": hours, "OD600": 0.09 + cells,
                                    "GFP": np.round(800 + 5000 * cells)}) for well in ("A1", "A2"))

    def per_cell(settings):
        states = infer(table, name="states.csv",
                       settings=f'[prepare]\ninstrument = "plate_reader"\n{settings}')
        return states[states.species == "GFP"].reading.to_numpy()

    estimated = per_cell("")
    assert estimated[~np.isnan(estimated)] == pytest.approx(5000, rel=0.03)
    assert np.isnan(estimated[:4]).all() and np.isnan(estimated).sum() <= 2 * (cells < 0.09).sum()
    assert "estimated from early growth" in infer.text and "count as missing" in infer.text
    assert per_cell("background = { OD600 = 0.09, GFP = 800 }") == pytest.approx(5000, rel=0.01)
    assert per_cell("subtract_blanks = false").max() > 7000
