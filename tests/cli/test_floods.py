"""Clients that send more than the engine may hold, against the test's own engine on loopback."""
import json
import socket
from pathlib import Path

import pytest
import zmq

from tests.cli.live import Engine

MIB = 2**20
LIMIT_MIB = 1024
# What comes between two looks, or while the engine waits for a core.
SLACK_MIB = 400


@pytest.fixture
def table(kinetrace):
    kinetrace("sim", "--table", "table.csv", "--species", 3, "--series", 1, "--points", 100)
    return "table.csv"


@pytest.fixture
def dealer():
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger, dealer.rcvtimeo = 0, 60_000
        yield dealer


def greeted(engine, kind):
    """A connection past ZMTP's handshake. libzmq itself sends no part before it has the last."""
    host, port = engine.address.split(":")
    link = socket.create_connection((host, int(port) + (kind == b"SUB")), timeout=60)
    link.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0"))
    ready = b"\x05READY\x0bSocket-Type" + len(kind).to_bytes(4, "big") + kind
    heard = b""
    while b"READY" not in heard:
        heard += link.recv(256)
    link.sendall(bytes([4, len(ready)]) + ready)
    return link


def unfinished_parts(size):
    """About 64 KiB of parts that each say that more follow."""
    head = bytes([1, size]) if size < 256 else b"\x03" + size.to_bytes(8, "big")
    return (head + bytes(size)) * (2**16 // (size + 2) + 1)


@pytest.mark.parametrize("kind, part_size, clients", [
    (b"DEALER", 0, 1), (b"SUB", 1, 1),
    pytest.param(b"DEALER", MIB, 1, marks=pytest.mark.long),
    pytest.param(b"DEALER", 0, 6, marks=pytest.mark.long),
    pytest.param(b"DEALER", 40, 3, marks=pytest.mark.long)])
def test_an_endless_message_is_cut_off_while_a_run_goes_on(tmp_path, table, kind, part_size, clients):
    with Engine(tmp_path) as engine:
        sender = engine.spawn("send", table, "--rate", 100)
        engine.status(lambda status: status["frames"] > 0)
        before_mib = engine.memory_mib("VmRSS")
        links, parts = [greeted(engine, kind) for _ in range(clients)], unfinished_parts(part_size)
        while links:
            assert engine.memory_mib("VmHWM") < before_mib + LIMIT_MIB + SLACK_MIB
            for link in list(links):
                try:
                    link.sendall(parts)
                except ConnectionError:
                    links.remove(link)
                    link.close()
        assert sender.wait(60) == 0
        status = engine.status(lambda status: status["counters"].get("cut_connections") == clients)
        print(f"peak {engine.memory_mib('VmHWM') - before_mib:.0f} MiB above the start")
        assert status["frames"] == 100


@pytest.mark.long
def test_an_admitted_key_cannot_fill_the_memory_either(kinetrace, tmp_path, table, dealer):
    for name in ("engine", "reader"):
        kinetrace("keygen", name)
    dealer.curve_serverkey, dealer.curve_publickey, dealer.curve_secretkey = (
        Path(tmp_path, name).read_bytes().split()[1] for name in ("engine.pub", "reader.pub", "reader.key"))
    admitted = ("--key", "reader.key", "--engine-key", "engine.pub")
    with Engine(tmp_path, "--key", "engine.key", "--admit", "reader.pub") as engine:
        with dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            dealer.connect(f"tcp://{engine.address}")
            dealer.send_multipart([zmq.Frame(bytes(MIB))] * 3 * LIMIT_MIB, copy=False)
            assert monitor.poll(120_000)
            dealer.disable_monitor()
        assert engine.memory_mib("VmHWM") < LIMIT_MIB + SLACK_MIB
        engine.run("send", table, *admitted)
        status = json.loads(engine.run("tail", "--until-end", *admitted).splitlines()[-1])
    assert status["frames"] == 100 and status["counters"]["cut_connections"] == 1


@pytest.mark.long
def test_a_backlog_of_the_largest_messages_is_never_cut(tmp_path, dealer):
    largest, on_their_way = zmq.Frame(bytes(64 * MIB)), 5
    with Engine(tmp_path) as engine:
        dealer.connect(f"tcp://{engine.address}")
        for number in range(40 + on_their_way):
            if number >= on_their_way:
                assert b"CRC" in dealer.recv()
            if number < 40:
                dealer.send(largest, copy=False)
        assert "cut_connections" not in engine.status()["counters"]


def test_a_client_that_hangs_up_in_the_handshake_is_counted(tmp_path):
    """One without a key does so if it reads the engine's greeting before it has sent all of its own."""
    with Engine(tmp_path) as engine:
        host, port = engine.address.split(":")
        with socket.create_connection((host, int(port)), timeout=60) as link:
            link.recv(1)
        engine.status(lambda status: status["counters"].get("failed_handshakes"))
