"""Delivers one source's events exactly once and in order, from a thread of its own."""
import itertools
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Optional

import zmq

from ._catalogue import DESCRIBING, Catalogue, description_in
from ._codec import Message, Table, decode, encode
from ._connection import Connection, try_send

log = logging.getLogger("kinetrace_client")

MESSAGE_LIMIT_BYTES = 64 << 20
KEPT_LIMIT_BYTES = 256 << 20
WINDOW = 256
RETRY_S = 0.25
IDLE_HEARTBEAT_S = 2.0
AWAY_AFTER_S = 3.0
#: As a plain number, which is many times quicker to test than the flag.
_READABLE = int(zmq.POLLIN)


class EngineError(RuntimeError):
    """The engine cannot take this run, so nothing more can be sent."""


class RejectedEvent(ValueError):
    """An earlier event could not be part of the run and was left out. Sending can go on."""


class Delivery:
    """Go-back-N. A connection keeps its order, so a heartbeat's answer shows which events were lost.

    A description travels alone, and later events wait for its fate: if another source has amended the run
    meanwhile, the engine rejects it, and their indices would mean that source's samples and channels.
    """

    def __init__(self, connection: Connection, source: str, run: str, timeout_s: Optional[float]) -> None:
        self._connection = connection
        self._header = Message("", {}, source, run, 0, time.time_ns() // 1000)
        self._socket = connection.open(zmq.DEALER)
        self._timeout_s = math.inf if timeout_s is None else timeout_s
        self._trouble = ""
        self._token = 1
        self._stopping = False
        try:
            greeting = self._ask("Heartbeat", {"token": self._token}, "Acknowledgement", "token")
            if greeting.body["ended"]:
                raise EngineError(f"Run {run} has ended. Choose another name for a new run.")
            #: The run's earlier descriptions and provenance, if it is being taken up again.
            self.past = list(self._history()) if greeting.body["described"] else []
        except BaseException:
            self._socket.close()
            raise
        # What follows is guarded by `_changed`; the socket now belongs to the thread.
        self._changed = threading.Condition()
        self.acknowledged = greeting.sequence
        self.resent = 0
        self._kept: deque[bytes] = deque()
        #: Events without a number yet, with their sizes. A description stays first until it is settled.
        self._waiting: deque[tuple[str, Table, int]] = deque()
        self._held_bytes = 0
        self._catalogue = Catalogue()
        #: The description that is on its way, as it was sent, and why the engine rejected it.
        self._describing: Optional[Table] = None
        self._description_rejection = ""
        #: How many of the kept events are on their way, and the highest number ever sent.
        self._sent = 0
        self._highest_sent = 0
        self._held_back = False
        self._probed_sequence = 0
        self._heard_s = self._probed_s = time.monotonic()
        self._rejected = greeting.body["rejected"]
        self._rejection = ""
        self._failure = ""
        self._timeout_s = math.inf
        self._thread = threading.Thread(target=self._work, name="kinetrace sender", daemon=True)
        self._thread.start()

    @property
    def pending(self) -> int:
        with self._changed:
            return len(self._waiting) + (len(self._kept) if self._describing is None else 0)

    def send(self, kind: str, body: Table) -> None:
        with self._changed:
            self._wait_until(lambda: self._held_bytes < KEPT_LIMIT_BYTES, None)
            waits = bool(self._waiting) or kind in DESCRIBING
            data = self._numbered(kind, body if waits else self._catalogue.renumbered(body))
            if len(data) > MESSAGE_LIMIT_BYTES:
                raise ValueError(f"{len(data) >> 20} MiB is over the 64 of one event. Send several frames.")
            if waits:
                self._waiting.append((kind, body, len(data)))
                self._held_bytes += len(data)
            else:
                self._keep(data)
            self._changed.notify_all()

    def flush(self, timeout_s: Optional[float]) -> None:
        with self._changed:
            self._wait_until(lambda: not self.pending, timeout_s)

    def raise_rejection(self) -> None:
        with self._changed:
            reason, self._rejection = self._rejection, ""
        if reason:
            raise RejectedEvent(f"The engine left out {reason}")

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        self._thread.join()
        if self.pending:
            log.error("Closed with %d events that the engine has not acknowledged.", self.pending)

    def _encode(self, kind: str, body: Table, sequence: int = 0) -> bytes:
        return encode(self._header._replace(kind=kind, body=body, sequence=sequence))

    def _numbered(self, kind: str, body: Table) -> bytes:
        return self._encode(kind, body, self.acknowledged + len(self._kept) + 1)

    def _keep(self, data: bytes) -> None:
        if not self._kept:
            self._probed_s = time.monotonic()
        self._kept.append(data)
        self._held_bytes += len(data)

    def _release_waiting(self) -> None:
        while self._waiting and self._describing is None:
            kind, body, _ = self._waiting[0]
            if kind not in DESCRIBING:
                self._keep(self._numbered(kind, self._catalogue.renumbered(body)))
                self._held_bytes -= self._waiting.popleft()[2]
            elif self._kept:
                return
            else:
                kind, self._describing = self._catalogue.describing(kind, body)
                self._keep(self._numbered(kind, self._describing))

    def _settle_description(self) -> None:
        """Once it is acknowledged. If rejected, it is sent again on top of what the engine has now."""
        if self._describing is None or self._kept:
            return
        own = description_in(self._waiting[0][1])
        is_settled = not self._description_rejection
        if is_settled:
            self._catalogue.accepted(own, description_in(self._describing))
        else:
            latest = [one.body for one in self._history() if one.kind in DESCRIBING][-1]
            units = [one.get("time_unit") for one in (own, description_in(latest))]
            if all(units) and units[0] != units[1]:
                raise EngineError(f"This sender's times are in {units[0]}, but the run's are in {units[1]}. "
                                  "Give all its senders the same time_unit.")
            is_settled = not self._catalogue.share(own, description_in(latest))
        with self._changed:
            if is_settled:
                self._held_bytes -= self._waiting.popleft()[2]
                self._rejection = self._description_rejection or self._rejection
            self._describing, self._description_rejection = None, ""
            self._changed.notify_all()

    def _wait_until(self, done: Callable[[], bool], timeout_s: Optional[float]) -> None:
        deadline_s = math.inf if timeout_s is None else time.monotonic() + timeout_s
        while not self._failure and not done():
            if time.monotonic() >= deadline_s:
                raise TimeoutError(f"{self.pending} events are not yet acknowledged. {self._trouble}".strip())
            # In short waits, since Windows does not deliver Ctrl-C during one.
            self._changed.wait(min(0.1, max(0.0, deadline_s - time.monotonic())))
        if self._failure:
            raise EngineError(f"{self._failure} {self.pending} events were not delivered.")

    def _replies(self) -> Iterator[Message]:
        while self._socket.get(zmq.EVENTS) & _READABLE:
            try:
                reply = decode(self._socket.recv())
            except ValueError:
                continue
            if reply.kind == "Refusal" and reply.body["cause"] not in ("malformed", "wait"):
                raise EngineError(reply.body["reason"])
            if reply.kind == "Refusal" and reply.body["cause"] == "wait":
                self._notify(reply.body["reason"])
            yield reply

    def _ask(self, kind: str, body: Table, reply_kind: str, echoed: str) -> Message:
        """Repeats a request until a reply echoes one of its fields."""
        start_s = heard_s = time.monotonic()
        asked_s = -math.inf
        while (now_s := time.monotonic()) < start_s + self._timeout_s and not self._stopping:
            if now_s > asked_s + 4 * RETRY_S and try_send(self._socket, self._encode(kind, body)):
                asked_s = now_s
            self._socket.poll(5)
            for reply in self._replies():
                heard_s = now_s
                if reply.kind == reply_kind and reply.body[echoed] == body[echoed]:
                    self._notify("")
                    return reply
            if now_s > heard_s + AWAY_AFTER_S:
                self._notify(self._connection.silence())
        raise TimeoutError(self._trouble or self._connection.silence())

    def _history(self) -> Iterator[Message]:
        cursor = 0
        while True:
            page = self._ask("HistoryRequest", {"cursor": cursor}, "Bundle", "cursor").body
            messages = (decode(enclosure["bytes"]) for enclosure in page["messages"])
            yield from (one for one in messages if one.kind in (*DESCRIBING, "Provenance"))
            if not (cursor := page["next_cursor"]):
                return

    def _work(self) -> None:
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        try:
            while self._take_turn():
                self._settle_description()
                if self._kept:
                    poller.poll(10)
        except Exception as error:
            log.error("%s", error)
            with self._changed:
                self._failure = str(error)
                self._changed.notify_all()
        finally:
            self._socket.close()

    def _take_turn(self) -> bool:
        with self._changed:
            if not self.pending and not self._stopping:
                self._changed.wait(RETRY_S)
            for reply in self._replies():
                self._heard_s = time.monotonic()
                if reply.kind == "Acknowledgement":
                    self._take(reply.sequence, reply.body)
                elif reply.kind == "Refusal" and reply.body["cause"] == "wait":
                    self._held_back, self._sent = True, 0
            self._release_waiting()
            self._transmit()
            return not self._stopping

    def _transmit(self) -> None:
        for data in itertools.islice(self._kept, self._sent, 0 if self._held_back else WINDOW):
            if not try_send(self._socket, data):
                break
            self._sent += 1
            self.resent += self.acknowledged + self._sent <= self._highest_sent
            self._highest_sent = max(self._highest_sent, self.acknowledged + self._sent)
        now_s = time.monotonic()
        if now_s >= self._probed_s + (RETRY_S if self._kept else IDLE_HEARTBEAT_S):
            self._probed_s = now_s
            if try_send(self._socket, self._encode("Heartbeat", {"token": self._token + 1})):
                self._token += 1
                self._probed_sequence = self.acknowledged + self._sent
        if now_s > self._heard_s + IDLE_HEARTBEAT_S + AWAY_AFTER_S:
            self._notify(self._connection.silence())

    def _take(self, sequence: int, acknowledgement: Table) -> None:
        if sequence < self.acknowledged:
            raise EngineError(f"The engine has {sequence} events of this sender, but had acknowledged "
                              f"{self.acknowledged}. Start it on the recording that it had before.")
        if sequence > self.acknowledged + len(self._kept):
            raise EngineError(f"Another sender is using the name {self._header.source} in this run.")
        while self.acknowledged < sequence:
            self._held_bytes -= len(self._kept.popleft())
            self.acknowledged += 1
            self._sent = max(self._sent - 1, 0)
            self._probed_s = time.monotonic()
        if acknowledgement["token"] == self._token:
            self._sent = 0 if sequence < self._probed_sequence else self._sent
            self._held_back = False
            self._notify("")
        if acknowledgement["rejected"] > self._rejected:
            self._rejected = acknowledgement["rejected"]
            if self._describing is None:
                self._rejection = acknowledgement["last_rejection"]
            else:
                self._description_rejection = acknowledgement["last_rejection"]
        self._changed.notify_all()

    def _notify(self, trouble: str) -> None:
        """Says each trouble once, and says when it is over."""
        if trouble != self._trouble:
            log.warning("%s", f"{trouble} Waiting." if trouble else "The engine is taking events.")
        self._trouble = trouble
