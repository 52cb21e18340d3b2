import csv
import dataclasses
import datetime
import math
import random
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from time import sleep

import pandas as pd
import pytest
import zmq
from kinetrace_client import EngineError, RejectedEvent, Sender, Subscriber, _codec

from tests.cli.live import Engine, eventually
from tests.measure import KINETRACE, ROOT, run

CLIENT = {"PYTHONPATH": str(ROOT / "adapters/python/client")}


def frames_of(table):
    rows = list(csv.DictReader(table.open()))
    times = dict.fromkeys(row["time"] for row in rows)
    return [[row for row in rows if row["time"] == time] for time in times]


def assert_same_edges(engine, table):
    engine.wait_for_end()
    assert (engine.folder / "out/edges.csv").read_text() == (table.parent / "expected/edges.csv").read_text()


def final_results(engine, **keys):
    with Subscriber(engine.address, **keys) as subscriber:
        while not (results := subscriber.receive(60)).final:
            pass
    return results


def readings(results):
    return {(state.series, state.species, round(state.time, 3)): state.reading
            for state in results.groups[0].states}


@contextmanager
def lossy_link(address, fired):
    """A relay that loses, repeats and damages messages in both directions."""
    near, far = (zmq.Context.instance().socket(zmq.DEALER) for _ in range(2))
    port = near.bind_to_random_port("tcp://127.0.0.1", min_port=20000, max_port=30000)
    far.connect(f"tcp://{address}")
    done = threading.Event()

    def relay():
        chance = random.Random(1)
        while not done.is_set():
            for socket in zmq.select([near, far], [], [], 0.02)[0]:
                data = socket.recv()
                fault = chance.choices(["none", "lose", "repeat", "damage"], [7, 1, 1, 1])[0]
                fired.add(fault)
                for _ in range({"lose": 0, "repeat": 2}.get(fault, 1)):
                    (far if socket is near else near).send(data[:-1] + b"?" if fault == "damage" else data)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        done.set()
        thread.join(5)
        near.close(0)
        far.close(0)


def test_sending_through_an_engine_restart_gives_the_edges_of_infer(engine, table):
    frames = frames_of(table)
    with Sender(engine.address) as sender:
        for frame in frames[:7]:
            sender.send_rows(frame)
        sender.flush(60)
        sender.send_rows(frames[7])
        engine.kill()
        for frame in frames[8:]:
            sender.send_rows(frame)
        with pytest.raises(TimeoutError, match="not yet acknowledged"):
            sender.flush(0.1)
        assert sender.pending >= len(frames) - 8
        engine.start()
    assert_same_edges(engine, table)


def test_a_lossy_link_changes_nothing(engine, table):
    fired = set()
    with lossy_link(engine.address, fired) as address, Sender(address) as sender:
        sender.send_rows(pd.read_csv(table, float_precision="round_trip"))
    assert fired == {"none", "lose", "repeat", "damage"} and sender.resent > 0
    assert_same_edges(engine, table)


def test_a_script_that_fails_delivers_what_it_sent_and_can_go_on(engine, table):
    frames = frames_of(table)
    with pytest.raises(ZeroDivisionError), Sender(engine.address, run="monday") as sender:
        sender.send_rows([row for frame in frames[:9] for row in frame])
        raise ZeroDivisionError
    assert engine.status(lambda status: status["frames"] == 9)["phase"] == "running"
    with Sender(engine.address, run="monday") as sender:
        sender.send_rows([dict(reversed(row.items())) for frame in frames[9:] for row in reversed(frame)])
    assert_same_edges(engine, table)
    with pytest.raises(EngineError, match="has ended"):
        Sender(engine.address, run="monday")


def test_a_script_that_never_closes_loses_nothing(engine):
    script = (f"from kinetrace_client import Sender; sender = Sender('{engine.address}');"
              "sender.send_rows({'time': t, 'A': t, 'B': 1} for t in range(300))")
    subprocess.run([sys.executable, "-c", script], env=CLIENT, check=True, timeout=60)
    engine.status(lambda status: status["frames"] == 300)


def test_an_engine_that_lost_its_recording_is_an_error(engine):
    sender = Sender(engine.address)
    sender.send_rows({"time": 0, "A": 1, "B": 2})
    sender.flush(60)
    engine.kill()
    engine.arguments = ["--out", "elsewhere"]
    engine.start()
    sender.send_rows({"time": 1, "A": 1, "B": 2})
    with pytest.raises(EngineError, match="1 events were not delivered"):
        sender.close()


def test_pylabrobot_reads_keep_their_wells_times_and_flags_through_a_new_script(engine):
    def cycle(number):
        data = [[None] * 12 for _ in range(8)]
        data[0][0], data[7][11] = 100.0 + number, {1: math.nan, 2: math.inf}.get(number, 50.0)
        return [{"ex_wavelength": 485, "em_wavelength": 528, "time": 1.8e9 + 60 * number, "temperature": 37.0,
                 "data": data}]

    sender = Sender(engine.address, run="plate", time_unit="min")
    for number in range(3):
        sender.send_plate(cycle(number))
    sender.close()
    with Sender(engine.address, run="plate") as sender:
        sender.send_plate(cycle(3))
    results = final_results(engine)
    found = readings(results)
    assert [found["A1", "Fluorescence 485/528", time] for time in range(4)] == [100, 101, 102, 103]
    assert {series for series, _, _ in found} == {"A1", "H12"}
    assert (results.counters["missing_readings"], results.counters["saturated_readings"]) == (1, 1)


@dataclasses.dataclass
class Fluorescence:
    data: object
    excitation_wavelength: float
    emission_wavelength: float
    timestamp: object


def test_dataclasses_and_two_luminescence_filters_keep_their_channels(engine):
    with Sender(engine.address, time_unit="min") as sender:
        for minute in range(3):
            clock_s = 1.8e9 + 60 * minute
            sender.send_plate([Fluorescence([[1 + minute]], 485.0, 528.0, clock_s)],
                              Fluorescence({"A1": 7 - minute ** 2}, 580, 620,
                                           datetime.datetime.fromtimestamp(clock_s)),
                              [{"em_wavelength": nm, "time": clock_s, "data": [[nm + minute % 2 * sign]]}
                               for nm, sign in [(460, 1), (700, -1)]])
    found = readings(final_results(engine))
    assert {channel: number for (_, channel, time), number in found.items() if time == 1} == {
        "Fluorescence 485/528": 2, "Fluorescence 580/620": 6,
        "Luminescence 460": 461, "Luminescence 700": 699}


def test_bare_matrices_take_their_names_from_keywords(engine):
    with Sender(engine.address) as sender:
        with pytest.raises(ValueError, match="needs a name"):
            sender.send_plate([[1.0, 2.0]])
        with pytest.raises(ValueError, match="GFP, well A2: 'high' is not a number"):
            sender.send_plate(GFP=[[1.0, "high"]])
        for time in range(3):
            sender.send_plate(GFP=[[1.5, 2.5]], RFP=[[3.5], [4.5 + time]], time=time)
    assert readings(final_results(engine))["B1", "RFP", 2] == 6.5


def test_late_channels_inputs_corrections_and_exclusions_reach_the_results(engine):
    with Sender(engine.address) as sender:
        sender.send_rows([{"series": "a", "time": time, "A": 1 + time, "B": 2} for time in range(3)])
        sender.send_rows({"series": "b", "time": 3, "A": 7, "C": 8, "stim:EGF": 10})
        sender.perturb("inhibit:A", 1, time=1, samples=["a"])
        sender.correct({"series": "a", "time": 1, "A": 9})
        sender.exclude(samples="a", channels="B", from_time=2)
    results = final_results(engine)
    found = readings(results)
    assert (found["a", "A", 1], found["b", "C", 3], found["a", "B", 1]) == (9, 8, 2)
    assert results.counters["excluded_readings"] == 1
    final = next(message for message in engine.follow() if message["type"] == "results")
    assert sorted(final["groups"][0]["inputs"]) == ["inhibit:A", "stim:EGF"]


@pytest.mark.parametrize("described_before", [False, True])
@pytest.mark.parametrize("series", ["ab", "aa"])
def test_sources_that_add_to_one_run_keep_their_own_names(engine, described_before, series):
    if described_before:
        with closing(Sender(engine.address, run="shared", source="first")) as first:
            first.send_rows({"series": "start", "time": 0, "X": 1})
    senders = [Sender(engine.address, run="shared", source=source) for source in "ab"]
    expected = {}
    for time in range(1, 5):
        for number, (sender, own) in enumerate(zip(senders, series)):
            at = time + number / 2
            row = {f"{'ab'[number]}{channel}": 10 * at + channel for channel in range(min(time, 3))}
            sender.send_rows({"series": own, "time": at, f"stim:L{number}": 1, **row})
            expected |= {(own, name, at): value for name, value in row.items()}
            if time % 2:
                sender.flush(60)
    senders[1].correct({"series": series[1], "time": 2.5, "b1": 7})
    senders[1].exclude(channels="b0", from_time=4)
    expected[series[1], "b1", 2.5] = 7
    del expected[series[1], "b0", 4.5]
    senders[1].close()
    senders[0].end()
    found = readings(final_results(engine))
    assert {key: value for key, value in found.items() if key[1] != "X" and not math.isnan(value)} == expected


def test_a_description_that_the_engine_cannot_use_is_raised_and_puts_no_reading_elsewhere(engine):
    with Sender(engine.address) as sender:
        sender.send_rows({"time": 0, "A": 1, "B": 2})
        with pytest.raises(RejectedEvent):
            sender.send_rows({"time": 1, "A": 3, **dict.fromkeys(range(200_000), 4)})
            sender.flush(60)
    assert final_results(engine).frames == 1


def test_a_rejected_event_is_raised_once_and_the_run_goes_on(engine):
    with Sender(engine.address) as sender:
        sender.send_rows({"time": 0, "A": 1, "B": 2})
        with pytest.raises(RejectedEvent, match="stim:NAME"):
            sender.perturb("EGF", 1, time=0)
            sender.flush(60)
        sender.send_rows({"time": 1, "A": 1, "B": 2})
    assert final_results(engine).frames == 2


@pytest.mark.parametrize("call, message", [
    (lambda sender: sender.send_rows({"A": 1}), 'needs a key "time"'),
    (lambda sender: sender.send_rows({"time": math.nan, "A": 1}), "not a finite number"),
    (lambda sender: sender.send_rows({"time": 1, "A": "1,5"}), "A: '1,5' is not a number"),
    (lambda sender: sender.exclude(), "whole run"),
    (lambda sender: sender.exclude(samples=["Z9"]), "no sample 'Z9'"),
    (lambda sender: sender.perturb("stim:EGF", 1), "Give time="),
])
def test_bad_input_is_refused_before_anything_is_sent(engine, call, message):
    with Sender(engine.address) as sender, pytest.raises(ValueError, match=message):
        call(sender)
    assert engine.status()["phase"] == "waiting"


def test_a_subscriber_joins_late_and_follows_a_restart(engine, table):
    frames = frames_of(table)
    with Sender(engine.address) as sender, Subscriber(engine.address) as subscriber:
        sender.send_rows([row for frame in frames[:10] for row in frame])
        sender.flush(60)
        eventually(lambda: len(subscriber.receive(60).groups[0].states) == 10 * 4 * 6)
        engine.kill()
        sender.send_rows([row for frame in frames[10:] for row in frame])
        engine.start()
        sender.end()
        *_, last = subscriber
    expected = pd.read_csv(table.parent / "expected/edges.csv")
    found = pd.DataFrame(last.groups[0].edges)
    pd.testing.assert_frame_equal(found[:len(expected)], expected, rtol=1e-4)


def test_keys_from_either_program_admit_a_client_and_no_other(tmp_path):
    run(KINETRACE, "keygen", tmp_path / "engine")
    for name in ("reader", "other"):
        subprocess.run([sys.executable, "-m", "kinetrace_client", "keygen", name], cwd=tmp_path, env=CLIENT,
                       check=True)
    keys = {"key": tmp_path / "reader.key", "engine_key": tmp_path / "engine.pub"}
    with Engine(tmp_path, "--key", "engine.key", "--admit", "reader.pub") as engine:
        with pytest.raises(TimeoutError, match="with this key admitted"):
            Sender(engine.address, **{**keys, "key": tmp_path / "other.key"}, connect_timeout_s=0.5)
        with pytest.raises(ValueError, match="not a secret key"):
            Sender(engine.address, **{**keys, "key": tmp_path / "reader.pub"})
        with Sender(engine.address, **keys) as sender:
            sender.send_rows({"time": time, "A": time, "B": 1} for time in range(3))
        assert final_results(engine, **keys).frames == 3


def test_names_of_any_length_come_back_as_they_were():
    names = ["", "α", *("x" * length for length in range(1, 10)), "y" * 5000]
    message = _codec.Message("RunDescription", {"channels": names, "inputs": []})
    body = _codec.decode(_codec.encode(message)).body
    assert (body["channels"], body["inputs"]) == (names, [])


@pytest.mark.parametrize("series, channels", [(1, 1), (2, 7), (7, 2)])
def test_rows_of_any_shape_order_and_type_give_their_own_readings(engine, series, channels):
    chance = random.Random(series)
    expected = {(f"s{s}", f"c{c}", time): 1 + chance.random()
                for s in range(series) for c in range(channels) for time in range(4)}
    rows = []
    for time in range(4):
        for s in range(series):
            cells = [("Series", f"s{s}"), (" TIME", time), ("stim: x", [1, None, "0", "NA"][time])]
            cells += [(f"c{c}", expected[f"s{s}", f"c{c}", time]) for c in range(channels)]
            if time >= 2:
                chance.shuffle(cells)
            row = {key: str(cell) if time == 3 else cell for key, cell in cells}
            rows.append(pd.Series(row) if time == 2 else row)
    with Sender(engine.address) as sender:
        sender.send_rows(rows)
    assert readings(final_results(engine)) == pytest.approx(expected)


def test_a_table_in_order_of_series_keeps_that_order(engine):
    rows = [{"series": series, "time": time, "A": 10 * start + time}
            for series, start in (("late", 2), ("early", 1)) for time in range(start, 5)]
    with Sender(engine.address) as sender:
        sender.send_rows(pd.DataFrame(rows))
    results = final_results(engine)
    assert results.frames == 4
    assert [sample["name"] for sample in sender._description["samples"]] == ["late", "early"]
    assert readings(results) == pytest.approx({(row["series"], "A", row["time"]): row["A"] for row in rows})


def test_messages_come_back_as_they_were_and_damaged_ones_are_refused():
    body = {"input": "stim:α", "value": 1.5, "time": 0.0, "samples": [3, 1]}
    message = _codec.Message("Perturbation", body, "source", "run", 2**40, 7)
    data = _codec.encode(message)
    assert _codec.decode(data) == message
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]):
            with pytest.raises(ValueError):
                _codec.decode(damaged)


def test_messages_of_one_shape_or_nearly_keep_their_own_contents():
    chance = random.Random(1)
    for sequence in range(300):
        body = {"samples": chance.choices(range(9), k=chance.randrange(2)),
                "channels": chance.choices(range(9), k=chance.randrange(2)),
                "from_time": chance.random(), "to_time": 1.0, "reason": chance.choice(["ab", "α", "abc"])}
        message = _codec.Message("Exclusion", body, chance.choice("st"), "run", sequence, 7)
        assert _codec.decode(_codec.encode(message)) == message


def test_a_subscriber_follows_the_run_that_it_names(engine):
    with Sender(engine.address, run="front") as front, Subscriber(engine.address, run="other") as subscriber:
        front.send_rows({"time": 0, "ERK": 1})
        front.flush()
        with Sender(engine.address, run="other") as other:
            other.send_rows([{"time": time, "AKT": 1 + time} for time in range(3)])
        while not (results := subscriber.receive(60)).final:
            assert results.run == "other"
        assert results.groups[0].species == ["AKT"]


def test_impossible_doses_and_another_unit_of_time_are_refused(engine):
    first = Sender(engine.address, run="shared", source="first", time_unit="min")
    second = Sender(engine.address, run="shared", source="second", time_unit="s")
    with first:
        first.send_rows({"time": 0, "ERK": 1})
        first.flush()
        for input, level in (("inhibit:MEK", 50), ("stim:EGF", -1)):
            with pytest.raises(ValueError, match=input):
                first.perturb(input, level, time=0)
        second.send_rows({"time": 60, "ERK": 1})
        with pytest.raises(EngineError, match="time_unit"):
            second.close()


@pytest.mark.parametrize("change_s", [-3600, pytest.param(3600, marks=pytest.mark.long)])
def test_a_script_that_goes_by_the_wall_clock_survives_its_change(engine, change_s):
    # A clock that is put forward shows only against the real time between arrivals.
    step_s = 300 if change_s < 0 else 2
    with Sender(engine.address, time_unit="s") as sender:
        for cycle in range(8):
            sender.send_rows({"time": step_s * cycle + (change_s if cycle >= 5 else 0), "ERK": 1 + cycle})
            sleep(step_s if change_s > 0 else 0)
    results = final_results(engine)
    assert [state.time for state in results.groups[0].states] == [step_s * cycle for cycle in range(8)]
    assert any("clock was set" in note for note in results.notes)
