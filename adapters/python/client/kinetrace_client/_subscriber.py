import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, Optional, Union

import zmq

from ._codec import Message, Table, decode, encode
from ._connection import Connection, File, try_send
from ._results import Results, counters, named_results

SNAPSHOT_INTERVAL_S = 1.0


class Subscriber:
    """Follows an engine, which may start later or restart. On joining and after a gap it fetches a snapshot.

    Iterating gives Results up to and including a run's final ones. `run` is a run's name; without it, the
    run in front is followed. The other arguments are those of Sender.
    """

    def __init__(self, address: Optional[str] = None, *, key: Optional[File] = None,
                 engine_key: Optional[File] = None, run: str = "") -> None:
        self._run = run
        self._connection = Connection(address, key, engine_key)
        self._feed = self._connection.open(zmq.SUB)
        self._requests = self._connection.open(zmq.DEALER)
        self._poller: Any = zmq.Poller()
        for socket in (self._feed, self._requests):
            self._poller.register(socket, zmq.POLLIN)
        # The engine greets a subscription to "status" with one, which shows whether results were missed.
        for topic in ("results", "status"):
            self._feed.subscribe(f"/{run}/{topic}" if run else topic)
        #: The status as of the last receive(): phase, frames, frame_age_s, sources, counters, other_runs.
        self.status: Optional[Table] = None
        self.malformed_messages = 0
        self._ready: deque[Results] = deque()
        #: The numbers of the newest results and refined results from this opening of the run.
        self._instance = self._newest = self._newest_refined = 0
        self._awaited = ""
        self._behind = False
        self._asked_s = -math.inf

    def receive(self, timeout_s: Optional[float] = None) -> Results:
        """The next results. Raises TimeoutError if none come in time."""
        deadline_s = math.inf if timeout_s is None else time.monotonic() + timeout_s
        while not self._ready:
            now_s = time.monotonic()
            if self._behind and now_s > self._asked_s + SNAPSHOT_INTERVAL_S:
                if try_send(self._requests, encode(Message("SnapshotRequest", {}, run=self._run))):
                    self._asked_s = now_s
            readable = self._poller.poll(1000 * max(0.0, min(0.05, deadline_s - now_s)))
            for socket, _ in readable:
                try:
                    self._take(decode(socket.recv_multipart()[-1]))
                except (ValueError, IndexError):
                    self.malformed_messages += 1
            if not readable and now_s >= deadline_s:
                raise TimeoutError("No new results." if self.status else self._connection.silence())
        return self._ready.popleft()

    def __iter__(self) -> Iterator[Results]:
        while True:
            yield (results := self.receive())
            # A run that had ended before is not the one that is waited for, if another has begun.
            has_successor = not self._run and self.status is not None and self.status["other_runs"]
            if results.final and (results.run == self._awaited or not has_successor):
                return

    def predict(self, conditions: Union[str, bytes], timeout_s: float = 60) -> Results:
        """What the newest model expects for a table as `infer --predict` takes it, such as `frame.to_csv()`.

        Each group's `forecasts` are the predictions, and its `caveats` say which go beyond the data. It waits
        for the run's first model. Raises ValueError if the table does not fit the run, or TimeoutError.
        """
        table = conditions.encode() if isinstance(conditions, str) else conditions
        request = encode(Message("PredictionRequest",
                                 {"run": self._run, "file_name": "conditions", "conditions": table}))
        deadline_s = time.monotonic() + timeout_s
        why = self._connection.silence()
        with self._connection.open(zmq.DEALER) as socket:
            while time.monotonic() < deadline_s:
                if try_send(socket, request) and socket.poll(1000 * max(deadline_s - time.monotonic(), 0)):
                    reply = decode(socket.recv())
                    if reply.kind == "Predictions":
                        return named_results(reply._replace(body=reply.body["results"]))
                    why = reply.body["reason"]
                    if reply.body["cause"] != "wait":
                        raise ValueError(why)
                time.sleep(0.05)
        raise TimeoutError(why)

    def close(self) -> None:
        self._feed.close()
        self._requests.close()

    def __enter__(self) -> "Subscriber":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, message: Message) -> None:
        if message.instance != self._instance:
            if message.kind == "Bundle":
                # It is of a run that has since left the front.
                return
            self._instance, self._newest, self._newest_refined = message.instance, 0, 0
        if message.kind == "Status":
            self.status = {**message.body, "counters": counters(message.body)}
            if message.body["phase"] == "running":
                self._awaited = message.run
            self._behind |= message.body["results_sequence"] > self._newest
        elif message.kind == "Results" and message.sequence > self._newest:
            self._behind |= message.sequence > self._newest + 1
            self._pass_on(message)
        elif message.kind == "Bundle":
            self._take_snapshot([decode(enclosure["bytes"]) for enclosure in message.body["messages"]])

    def _take_snapshot(self, messages: list[Message]) -> None:
        self._behind = False
        newest = self._newest
        for message in messages:
            if message.kind == "Status":
                self._take(message)
            elif message.kind == "Results":
                refined = message.body["tempo"] == "refine"
                if message.sequence > self._newest_refined if refined else message.sequence >= newest:
                    self._pass_on(message)

    def _pass_on(self, message: Message) -> None:
        self._ready.append(named_results(message))
        self._newest = max(self._newest, message.sequence)
        if message.body["tempo"] == "refine":
            self._newest_refined = message.sequence
