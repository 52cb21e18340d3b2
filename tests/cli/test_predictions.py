"""Predictions, their validation, the exported model and the next plate, on a planted cascade."""
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import odeint

from tests.cli import sbml_cells
from tests.cli.live import Engine
from tests.measure import KINETRACE

TIMES = [0, 2, 5, 10, 20, 30, 60, 90]
SPECIES = ["R", "K <1>", "T", "Q", "Z", "actin"]


def course(egf=0, igf=0, blocked=(), start=0):
    """EGF drives R, R drives K and K drives T. IGF drives Q and Q drives Z. Actin stands still."""
    def rates(x, time):
        free = [0.1 if name in blocked and time >= 0 else 1 for name in SPECIES]
        given = np.exp(-0.02 * max(time - start, 0)) * (time >= start)
        on = np.array([3 * egf * given, 2 * x[0] * free[0], 2 * x[1] * free[1], 3 * igf * given,
                       2 * x[3] * free[3], 0])
        return np.array([0.5, 0.15, 0.08, 0.4, 0.1, 1]) * ((0.02 + on) * (1 - x) - x)

    return 100 * (0.05 + odeint(rates, np.zeros(6), [-500, *TIMES], hmax=0.5, mxstep=5000)[1:])


def readings(conditions, seed=1):
    """By well: the doses of EGF and IGF, and whether K is inhibited."""
    noise = np.random.default_rng(seed)
    return pd.concat(pd.DataFrame(course(egf, igf, SPECIES[1:1 + drug]) * noise.lognormal(0, 0.03, (8, 6)),
                                  columns=SPECIES).assign(well=well, time=TIMES)
                     for well, (egf, igf, drug) in conditions.items())[["well", "time", *SPECIES]]


CONDITIONS = {f"A{well + 1}": (egf, igf, drug) for well, (egf, igf, drug) in enumerate(
    2 * [(egf, igf, drug) for egf, igf in [(0, 0), (1, 0), (0, 1)] for drug in (0, 1)])}


def table_of(conditions):
    table = readings(conditions).rename(columns={"well": "series"})
    table[["stim:EGF", "stim:IGF", "inhibit:K <1>"]] = [np.multiply(conditions[well], [1, 1, 0.9])
                                                        for well in table.series]
    return table


ASKED = "series,time,stim:EGF,stim:IGF,inhibit:Q\n" + "".join(
    f"{series},{time},{egf * (time >= start)},{igf},{drug}\n" for time in TIMES
    for series, egf, igf, drug, start in [("new drug", 0, 1, 0.9, 0), ("both", 1, 1, 0, 0),
                                          ("EGF", 1, 0, 0, 0), ("late", 1, 0, 0, 20),
                                          ("much", 30, 0, 0, 0)])


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cascade")
    table_of(CONDITIONS).to_csv(folder / "run.csv", index=False)
    (folder / "asked.csv").write_text(ASKED)
    subprocess.run([KINETRACE, "infer", "run.csv", "--predict", "asked.csv", "--out", "out"], cwd=folder,
                   check=True, capture_output=True)
    return folder


def predicted(folder, series, column="mean"):
    table = pd.read_csv(folder / "out/predictions.csv").query("series == @series")
    return table.pivot(index="time", columns="species", values=column)[SPECIES].to_numpy()


@pytest.mark.parametrize("series, treatment", [("new drug", {"igf": 1, "blocked": ["Q"]}),
                                               ("EGF", {"egf": 1}), ("both", {"egf": 1, "igf": 1}),
                                               ("late", {"egf": 1, "start": 20})])
def test_untried_treatments_are_predicted(fitted, series, treatment):
    truth = course(**treatment)
    assert np.log(predicted(fitted, series) / truth).std() < 0.15
    inside = (predicted(fitted, series, "low") < truth) & (truth < predicted(fitted, series, "high"))
    assert inside.mean() > 0.7


def test_what_goes_beyond_the_data_is_named_and_gets_wide_intervals(fitted):
    def width(series):
        return np.log(predicted(fitted, series, "high") / predicted(fitted, series, "low"))[-1, 0]

    caveats = " ".join(json.loads((fitted / "out/summary.json").read_text())["caveats"])
    assert "much: This dose of EGF" in caveats and "late: The run never gave EGF on this schedule" in caveats
    assert "Predicting both" not in caveats
    assert min(width("much"), width("late")) > 5 * width("EGF")


def test_a_running_engine_gives_the_same_answers_however_the_table_is_saved(fitted, tmp_path):
    saved = "What if\n\n" + ASKED.replace(",", ";").replace(".", ",").replace("stim:EGF", "Stim: egf")
    (tmp_path / "saved.csv").write_text(saved)
    with Engine(tmp_path) as engine:
        assert "no run" in engine.run("predict", "saved.csv", status=2)
        engine.run("send", fitted / "run.csv")
        engine.wait_for_end()
        assert engine.run("predict", "saved.csv").startswith((fitted / "out/predictions.csv").read_text())
        for table, words in [("time,stim:EGG\n0,1\n", 'Did you mean "stim:EGF"'),
                             ("time,inhibit:W\n0,1\n", "neither an input"),
                             ("time,EGF\n0,1\n", "such as stim:EGF"),
                             ("time,inhibit:Q\n0,10\n", "from 0 to 1"),
                             ("series,time,stim:EGF\na,0,1\na,0,2\n", "line 3"),
                             ("stim:EGF\n" + "".join(f"{dose}\n" for dose in range(9999)), "limit")]:
            (tmp_path / "bad.csv").write_text(table)
            assert words in engine.run("predict", "bad.csv", status=2)


def test_a_wrong_question_does_not_cost_the_results(fitted, kinetrace, tmp_path):
    (tmp_path / "bad.csv").write_text("time,stim:TNF\n0,1\n")
    done = kinetrace("infer", fitted / "run.csv", "--predict", "bad.csv", "--out", "out", "--effort", 0.1,
                     status=2)
    assert "no input stim:TNF" in done.stderr and (tmp_path / "out/edges.csv").exists()


def test_validation_beats_the_look_up_but_not_on_what_cannot_be_foreseen(fitted, kinetrace, tmp_path):
    scores = pd.read_csv(fitted / "out/validation.csv").set_index("condition")
    summary = json.loads((fitted / "out/summary.json").read_text())["groups"][0]["validation"]
    assert summary["error"] < summary["look_up_error"] and len(summary["conditions"]) == len(scores)

    # The inhibitor now also does something to Z, and only with IGF.
    surprising = "IGF + K <1> inhibitor (90% block)"
    table = table_of(CONDITIONS)
    table.loc[(table["stim:IGF"] > 0) & (table["inhibit:K <1>"] > 0) & (table.time > 0), "Z"] = 5.0
    table.to_csv(tmp_path / "run.csv", index=False)
    kinetrace("infer", "run.csv", "--out", "out")
    changed = pd.read_csv(tmp_path / "out/validation.csv").set_index("condition")
    assert changed.error[surprising] > 3 * scores.error[surprising]


def test_the_exported_model_is_valid_at_rest_and_reproduces_its_data(fitted):
    out = fitted / "out"
    assert sbml_cells.errors_in(out / "model.sbml") == []
    cells = sbml_cells.Cells(out / "model.sbml")
    assert np.abs(cells.rates(0, list(cells.start.values()), {"experiment_begun": 0})).max() < 1e-3
    conditions, observables, measured, parameters = (
        pd.read_csv(out / f"petab_{name}.tsv", sep="\t", index_col=0)
        for name in ("conditions", "observables", "measurements", "parameters"))
    conditions = conditions.drop(columns="conditionName")
    assert parameters.nominalValue.to_dict().items() <= cells.constants.items()
    assert set(conditions) <= set(cells.constants) - set(parameters.index)
    assert parameters.eval("lowerBound < nominalValue < upperBound").all() and parameters.index.is_unique
    assert (parameters.query("parameterScale == 'log10'").lowerBound > 0).all()
    assert (measured.noiseParameters > 0).all()
    misses = []
    for (rest, given), rows in measured.groupby(["preequilibrationConditionId", "simulationConditionId"]):
        ran = dict(zip(TIMES, cells.run(dict(conditions.loc[rest]), dict(conditions.loc[given]), TIMES)))
        misses += [ran[row.time][observables.observableFormula[row.Index]] / row.measurement - 1
                   for row in rows.itertuples()]
    assert len(misses) == 6 * 6 * 8 and np.std(misses) < 0.07


def test_the_next_plate_has_the_labs_own_doses_and_joins_the_first(kinetrace, tmp_path):
    (tmp_path / "first.toml").write_text('[drugs.U1]\ntargets = ["K <1>"]\n')
    readings(CONDITIONS).to_csv(tmp_path / "first.csv", index=False)
    (tmp_path / "layout.csv").write_text("well,stim:EGF (ng/ml),stim:IGF,inhibit:U1\n" + "".join(
        f"{well},{50 * egf},{2 * igf} nM,{5 * drug} uM\n" for well, (egf, igf, drug) in CONDITIONS.items()))
    flags = ["--config", "first.toml", "--time-unit", "min", "--layout", "layout.csv"]
    printed = kinetrace("plan", "first.csv", *flags, "--wells", "A1:B12", "--out", "next.csv").stdout
    assert "ng/ml" in printed and "actin inhibitor" not in printed
    plate = pd.read_csv(tmp_path / "next.csv", dtype=str).set_index("well")
    assert set(plate) <= {"role", "condition", "stim:EGF", "stim:IGF", "inhibit:U1"}
    assert (plate.role == "blank").sum() == 2 and (plate.condition == "untreated").sum() == 2
    assert all(dose == "0" or dose.startswith("5 uM") for dose in plate.get("inhibit:U1", []))

    second = readings({well: (0, 0, 0) for well in plate.index}, seed=2)
    second.to_csv(tmp_path / "second.csv", index=False)
    kinetrace("infer", "first.csv", "second.csv", *flags, "--layout", "next.csv", "--out", "out",
              "--no-refine")
    [group] = json.loads((tmp_path / "out/summary.json").read_text())["groups"]
    assert group["series"] == 12 + 22 and group["inputs"] == ["inhibit:U1", "stim:EGF", "stim:IGF"]
    assert "2 layouts for 1 file" in kinetrace("infer", "first.csv", *flags, "--layout", "next.csv",
                                               "--out", "out", status=2).stderr
