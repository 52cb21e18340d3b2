import _thread
import threading
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from kinetrace_client import Subscriber

from tests.accuracy._planted import Design, plant
from tests.cli.live import Engine

pytest.importorskip("kinetrace._engine", reason="the target kinetrace_python is not built")
kinetrace = pytest.importorskip("kinetrace")


@pytest.fixture(scope="module")
def frame(table):
    return pd.read_csv(table, float_precision="round_trip")


@pytest.fixture(scope="module")
def result(frame):
    return kinetrace.infer(frame)


@pytest.mark.parametrize("name", ["edges", "states", "couplings", "suggestions", "worth_obtaining",
                                  "validation", "forecasts"])
def test_data_frames_hold_what_the_command_writes(result, table, tmp_path, name):
    path = table.parent / f"expected/{name}.csv"
    expected = pd.read_csv(path, dtype={"series": str})
    found = getattr(result, name)
    shared = [column for column in expected if column in found]
    assert list(found)[:4] == list(expected)[:4]
    pd.testing.assert_frame_equal(found[shared][:len(expected)], expected[shared], rtol=1e-4,
                                  check_dtype=False, check_index_type=False)
    result.save(tmp_path)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["responses", "kinases"])
def test_responses_and_kinases_are_the_same_in_files_in_python_and_live(name, tmp_path):
    plant(Design(species=12, responding=0.5, doses=[0, 1, 10, 100], replicates=2), 1)[0].to_csv(
        tmp_path / "sites.csv", index=False)
    pairs = "".join(f"K{i % 3},S{i + 1}\n" for i in range(12))
    (tmp_path / "substrates.csv").write_text("kinase,site\n" + pairs)
    substrates = tmp_path / "substrates.csv" if name == "kinases" else None
    found = kinetrace.infer(tmp_path / "sites.csv", substrates=substrates)
    found.save(tmp_path)
    with Engine(tmp_path, *(["--substrates", substrates] if substrates else [])) as engine:
        engine.run("send", tmp_path / "sites.csv")
        with Subscriber(engine.address) as subscriber:
            live = list(subscriber)[-1].groups[0]
    expected = pd.read_csv(tmp_path / f"{name}.csv", dtype={"series": str})
    assert len(expected) >= 12 and (substrates or expected.ec50.notna().any())
    for rows in (getattr(found, name), pd.DataFrame(getattr(live, name))):
        pd.testing.assert_frame_equal(rows.replace("", np.nan), expected, rtol=1e-4, check_dtype=False)


def test_the_result_and_a_live_engine_predict_alike(result, table, tmp_path):
    asked = pd.DataFrame({"series": "much", "time": [0, 10], "stim:L1": 50, "inhibit:S2": 0.9})
    with pytest.warns(UserWarning, match="dose of L1"):
        found = result.predict(asked)
    assert list(found) == ["series", "time", "species", "mean", "low", "high"]
    assert (found.low < found.high).all()
    with Engine(tmp_path) as engine, Subscriber(engine.address) as subscriber:
        engine.run("send", table)
        engine.wait_for_end()
        [group] = subscriber.predict(asked.to_csv(index=False)).groups
        with pytest.raises(ValueError, match="no input stim:TNF"):
            subscriber.predict("time,stim:TNF\n0,1\n")
    pd.testing.assert_frame_equal(pd.DataFrame(group.forecasts), found, check_like=True)
    assert "dose of L1" in group.caveats[0]


@pytest.mark.filterwarnings("ignore:Predicting")
def test_predictions_name_the_run_s_unit_of_time(frame):
    asked = pd.DataFrame({"time (h)": [0.5], "stim:L1": 1})
    found = kinetrace.infer(frame, time_unit="min", effort=0.01).predict(asked)
    assert set(zip(found.time, found.time_unit)) == {(30, "min")}


def test_a_recording_gives_the_result_of_its_table(result, table, tmp_path):
    with Engine(tmp_path, "--record", "run.mcap") as engine:
        engine.run("send", table)
    pd.testing.assert_frame_equal(kinetrace.infer(tmp_path / "run.mcap").edges, result.edges)


def test_the_summary_has_the_checksums_of_the_settings_files(frame, tmp_path):
    (tmp_path / "prior.sif").write_text("S1\t1\tS2\n")
    found = kinetrace.infer(frame, prior=tmp_path / "prior.sif", refine=False)
    assert "prior.sif" in found.summary["checksums"]


def test_the_graph_is_what_networkx_reads_from_the_graphml(result, table):
    written = nx.read_graphml(table.parent / "expected/network.graphml")
    written = nx.relabel_nodes(written, nx.get_node_attributes(written, "name"))
    graph = result.graph()
    assert set(graph.edges) == set(written.edges) != set()
    for edge in graph.edges:
        assert graph.edges[edge]["weight"] == pytest.approx(written.edges[edge]["weight"], rel=1e-4)


@pytest.mark.parametrize("reshape", [
    lambda frame: frame.set_index(["series", "time"]),
    lambda frame: frame.set_index("time", drop=False),
    lambda frame: frame.sample(frac=1, random_state=1),
    lambda frame: frame.convert_dtypes(),
    lambda frame: frame.astype(object),
    lambda frame: frame.astype({"series": "category", "stim:L1": bool, "stim:L2": "boolean", "time": "i2"}),
    lambda frame: frame.melt(["series", "time", "stim:L1", "stim:L2"], var_name="channel"),
])
def test_other_shapes_of_a_frame_give_the_same_edges(result, frame, reshape):
    pd.testing.assert_frame_equal(kinetrace.infer(reshape(frame)).edges, result.edges)


@pytest.mark.parametrize("start", [pd.Timedelta(0), pd.Timestamp("2027-01-02 23:30")])
def test_durations_and_dates_become_seconds(frame, start):
    timed = frame.assign(time=start + pd.to_timedelta(frame.time, "min"))
    before = timed.copy()
    found = kinetrace.infer(timed, refine=False)
    assert found.summary["time_unit"] == "s" and found.states.time.max() == 60 * frame.time.max()
    pd.testing.assert_frame_equal(timed, before)


def test_names_come_back_as_they_are(frame):
    names = {"S1": "NA", "S2": "=1+1", "S3": 'a,"b"', "S4": "NF-κB"}
    found = kinetrace.infer(frame.rename(columns=names), refine=False)
    assert set(found.states.species) >= set(names.values())


def test_groups_have_their_own_rows_and_graphs(frame):
    found = kinetrace.infer(frame.assign(group=np.where(frame.series <= 2, "wild", "mutant")), refine=False)
    assert set(found.edges.group) == {"wild", "mutant"}
    assert len(found.graph(0, "wild").edges) == (found.edges.group == "wild").sum()
    with pytest.raises(kinetrace.InputError, match="Choose a group"):
        found.graph()


def test_a_path_and_flags_work_as_on_the_command_line(result, table):
    pd.testing.assert_frame_equal(kinetrace.infer(table).edges, result.edges)
    assert kinetrace.infer(table, seed=7, refine=False).summary["seed"] == 7


def test_bad_input_names_its_place(frame):
    spoiled = frame.astype({"S2": object})
    spoiled.loc[3, "S2"] = "oops"
    with pytest.raises(kinetrace.InputError, match="line 5.*oops"):
        kinetrace.infer(spoiled)
    with pytest.raises(kinetrace.InputError):
        kinetrace.infer(pd.DataFrame())


def test_ctrl_c_stops_it():
    large = pd.DataFrame(np.random.default_rng(1).random((1500, 200))).add_prefix("S")
    large["time"] = range(1500)
    entered = threading.Event()
    original = kinetrace._engine.infer

    def announced(*arguments):
        entered.set()
        return original(*arguments)

    threading.Thread(target=lambda: (entered.wait(), time.sleep(0.1), _thread.interrupt_main())).start()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(kinetrace._engine, "infer", announced)
        kinetrace.infer(large)


@pytest.mark.parametrize("report", [
    pd.DataFrame({"Run": ["a", "b", "c"], "Protein.Group": "P1", "Genes": "ERK", "Precursor.Id": "AK2",
                  "Channel": "", "Precursor.Normalised": np.array([100, 200, 400], np.float32)}),
    pd.DataFrame({"a": [100], "b": [200], "c": [400]}, index=["ERK"])])
def test_a_report_from_parquet_and_a_matrix_go_as_data_frames(report, tmp_path):
    (tmp_path / "sheet.csv").write_text("run,time\na,0\nb,5\nc,10\n")
    states = kinetrace.infer(report, samples=tmp_path / "sheet.csv", refine=False).states
    assert list(states.reading[states.species == "ERK"]) == [100, 200, 400]
