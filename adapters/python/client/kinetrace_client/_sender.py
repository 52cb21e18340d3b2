import atexit
import math
import re
import secrets
import time as clock
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress, filterfalse, repeat
from typing import Any, Optional, Union

from ._catalogue import description_in
from ._codec import Message, Table
from ._connection import Connection, File
from ._delivery import Delivery, EngineError
from ._readings import Block, finite, plate_reads, row_blocks

_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400}
_ORIGIN_NOTE = "Time 0 is {} s after the start of 1970, UTC."

Row = Mapping[str, Any]


class Sender:
    """Sends one run to an engine. Calls return at once; an event is kept until it is on the engine's disk.

    Leaving a `with` block ends the run and waits for the last acknowledgement. If an exception leaves it,
    what was sent is still delivered, but the run stays open: a Sender with the same `run` goes on with it.

    address: HOST:PORT; by default KINETRACE_ADDRESS, or 127.0.0.1:7460.
    key, engine_key: this client's secret key file and the engine's public one, for another machine.
    run: names the run; by default a new one.
    time_unit: "s", "min", "h" or "d". Plates default to "s", and rows to none.
    settings: the text of an experiment.toml that refers to no other file.
    connect_timeout_s: how long to wait for the engine at the start; None for ever.
    """

    def __init__(self, address: Optional[str] = None, *, key: Optional[File] = None,
                 engine_key: Optional[File] = None, run: Optional[str] = None, source: str = "python",
                 time_unit: str = "", settings: str = "", connect_timeout_s: Optional[float] = 30) -> None:
        if time_unit and time_unit not in _SECONDS:
            raise ValueError(f"time_unit {time_unit!r} is not one of {', '.join(_SECONDS)}.")
        self.run = run or f"{clock.strftime('%Y-%m-%d-%H%M')}-{secrets.token_hex(4)}"
        self._description: Table = {"name": self.run, "time_unit": time_unit, "settings": settings,
                                    "channels": [], "inputs": [], "samples": []}
        self._described = self._closed = self._ended = False
        self._origin_s: Optional[float] = None
        #: The level last sent, by sample and input, of inputs that are not in the description.
        self._late_levels: dict[tuple[int, str], float] = {}
        #: The channels of the last block, and their indices: the next one mostly has the same.
        self._latest_channels: tuple[tuple[str, ...], array[int]] = (), array("I")
        self._delivery = Delivery(Connection(address, key, engine_key), source, self.run, connect_timeout_s)
        for message in self._delivery.past:
            self._recall(message)
        self._channels = {name: i for i, name in enumerate(self._description["channels"])}
        self._samples = {sample["name"]: i for i, sample in enumerate(self._description["samples"])}
        atexit.register(self.close)

    @property
    def pending(self) -> int:
        """How many events the engine has not yet acknowledged."""
        return self._delivery.pending

    @property
    def resent(self) -> int:
        return self._delivery.resent

    def send_plate(self, *reads: Any, time: Optional[float] = None, **named_reads: Any) -> None:
        """Sends one cycle: all its PyLabRobot results, or matrices by the name of their channel.

        Without `time`, the reader's clock or this computer's gives the time since the first cycle.
        """
        named: list[tuple[Optional[str], Any]] = [*((None, read) for read in reads), *named_reads.items()]
        plates = [plate for name, read in named for plate in plate_reads(read, name)]
        if not any(plate.wells for plate in plates):
            raise ValueError("The cycle has no readings.")
        now_s = clock.time()
        clocks_s = [now_s if plate.clock_s is None else finite(plate.clock_s, "time") for plate in plates]
        unit = self._description["time_unit"] or "s"
        origin_s = min(clocks_s) if self._origin_s is None else self._origin_s
        times = [(at_s - origin_s) / _SECONDS[unit] if time is None else finite(time, "time")
                 for at_s in clocks_s]
        blocks = [Block(at, list(plate.wells), (plate.channel,), array("d", plate.wells.values()), {})
                  for plate, at in zip(plates, times) if plate.wells]
        self._describe(blocks, {"instrument": "plate_reader", "time_unit": unit})
        if time is None and self._origin_s is None:
            self._origin_s = origin_s
            self._send("Provenance", {"format": "plate reads", "notes": [_ORIGIN_NOTE.format(origin_s)]})
        self._send_last("Frame", {"readings": self._readings(blocks)})

    def send_rows(self, rows: Union[Row, Iterable[Row]]) -> None:
        """Sends rows of a wide table: `time`, perhaps `series`, the channels and inputs such as `stim:EGF`.

        The rows of each time make one frame, earliest first. A data frame will do.
        """
        frames: dict[float, list[Block]] = {}
        blocks = row_blocks(rows)
        for block in blocks:
            frames.setdefault(block.time, []).append(block)
        self._describe(blocks, {})
        for time in sorted(frames):
            changes = self._input_changes(frames[time])
            self._send("Frame", {"readings": self._readings(frames[time]), "inputs": changes})
        self._delivery.raise_rejection()

    def correct(self, rows: Union[Row, Iterable[Row]]) -> None:
        """Replaces the earlier readings with the same series, channel and time."""
        self._send_last("Correction", {"readings": self._readings(row_blocks(rows))})

    def perturb(self, input: str, value: float, *, time: Optional[float] = None,
                samples: Sequence[str] = ()) -> None:
        """Sets an input such as "stim:EGF" in some wells or series, or in all. Without `time`, now."""
        if finite(value, input) < 0:
            raise ValueError(f"{input} is {value}, but a dose cannot be negative. 0 means none.")
        if input.startswith("inhibit:") and float(value) > 1:
            raise ValueError(f"{input} is {value}, but an inhibitor's level is the share that it blocks, "
                             "from 0 to 1.")
        if time is None:
            if self._origin_s is None:
                raise ValueError("Give time=: the run's times do not come from the clock.")
            time = (clock.time() - self._origin_s) / _SECONDS[self._description["time_unit"]]
        self._send_last("Perturbation", {
            "input": input, "value": finite(value, input), "time": finite(time, "time"),
            "samples": _indices(self._samples, samples, "sample")})

    def exclude(self, *, samples: Sequence[str] = (), channels: Sequence[str] = (),
                from_time: float = -math.inf, to_time: float = math.inf, reason: str = "") -> None:
        """Leaves out past and future readings. Naming no samples, or no channels, means all of them."""
        if not (len(samples) or len(channels) or math.isfinite(from_time) or math.isfinite(to_time)):
            raise ValueError("That would exclude the whole run. Give samples, channels or times.")
        self._send_last("Exclusion", {
            "samples": _indices(self._samples, samples, "sample"),
            "channels": _indices(self._channels, channels, "channel"),
            "from_time": float(from_time), "to_time": float(to_time), "reason": reason})

    def flush(self, timeout_s: Optional[float] = None) -> None:
        """Waits until all that was sent is on the engine's disk. After a TimeoutError delivery goes on."""
        self._delivery.flush(timeout_s)
        self._delivery.raise_rejection()

    def end(self) -> None:
        """Ends the run, so that the engine writes its final results, and closes."""
        if self._described and not self._closed and not self._ended:
            self._send("EndOfRun", {})
            self._ended = True
        self.close()

    def close(self) -> None:
        """Delivers what is left and disconnects. The run stays open."""
        if self._closed:
            return
        self._closed = True
        atexit.unregister(self.close)
        try:
            self.flush()
        finally:
            self._delivery.stop()

    def __enter__(self) -> "Sender":
        return self

    def __exit__(self, kind: Optional[type[BaseException]], *_: object) -> None:
        if kind is None:
            self.end()
        else:
            self.close()

    def _recall(self, message: Message) -> None:
        if message.kind == "Provenance":
            for note in message.body["notes"]:
                if found := re.fullmatch(_ORIGIN_NOTE.format(r"(\S+)"), note):
                    self._origin_s = float(found[1])
        else:
            self._description = description_in(message.body)
            self._described = True

    def _send(self, kind: str, body: Table) -> None:
        if self._closed:
            raise EngineError("The sender is closed.")
        if not self._described and kind != "RunDescription":
            raise ValueError("Send readings first: they tell the engine what the run consists of.")
        self._delivery.send(kind, body)

    def _send_last(self, kind: str, body: Table) -> None:
        """A call raises for an earlier event only when its own are safely queued."""
        self._send(kind, body)
        self._delivery.raise_rejection()

    def _describe(self, blocks: list[Block], if_first: Table) -> None:
        """Describes the run, or amends it with the samples and channels that are new."""
        samples = _unknown(self._samples, (block.samples for block in blocks))
        channels = _unknown(self._channels, {block.channels: None for block in blocks})
        if not samples and not channels:
            return
        description = {**self._description, "channels": [*self._description["channels"], *channels],
                       "samples": [*self._description["samples"], *({"name": name} for name in samples)]}
        if self._described:
            self._send("Amendment", {"description": description})
        else:
            inputs = {name: None for block in blocks for name in block.levels}
            description.update(if_first, inputs=list(inputs))
            self._send("RunDescription", description)
        self._description, self._described = description, True
        self._samples.update({name: i for i, name in enumerate(samples, len(self._samples))})
        self._channels.update({name: i for i, name in enumerate(channels, len(self._channels))})

    def _input_changes(self, blocks: list[Block]) -> list[tuple[int, int, float, float]]:
        """An input that is not in the description goes by name: a layout may have taken the next index."""
        positions = {name: i for i, name in enumerate(self._description["inputs"])}
        changes: list[tuple[int, int, float, float]] = []
        for block in blocks:
            samples = list(map(self._samples.__getitem__, block.samples))
            for name, levels in block.levels.items():
                if name in positions:
                    every = zip(samples, repeat(positions[name]), repeat(block.time), levels)
                    changes += compress(every, map(math.isfinite, levels))
                else:
                    self._perturb_late(name, block.time, zip(samples, levels))
        return changes

    def _perturb_late(self, name: str, time: float, levels: Iterable[tuple[int, float]]) -> None:
        for sample, level in levels:
            if not math.isnan(level) and self._late_levels.get((sample, name)) != level:
                self._late_levels[sample, name] = level
                self._send("Perturbation", {"input": name, "value": level, "time": time, "samples": [sample]})

    def _readings(self, blocks: list[Block]) -> Table:
        blocks = [block for block in blocks if block.values]
        values, times, samples, channels = array("d"), array("d"), array("I"), array("I")
        is_one_time = len({block.time for block in blocks}) == 1
        for block in blocks:
            values += block.values
            times += array("d", [block.time]) * (1 if is_one_time else len(block.values))
            samples += _each_repeated(_indices(self._samples, block.samples, "sample"), len(block.channels))
            if block.channels != self._latest_channels[0]:
                self._latest_channels = block.channels, _indices(self._channels, block.channels, "channel")
            channels += self._latest_channels[1] * len(block.samples)
        readings: Table = {"value": values, "time": times[:1] if is_one_time else times,
                           "sample": samples, "channel": channels}
        if not math.isfinite(sum(values)):
            readings["flag"] = ["ok" if math.isfinite(value) else "saturated" if value > 0 else "missing"
                                for value in values]
            readings["value"] = [value if math.isfinite(value) else math.nan for value in values]
        return readings


def _unknown(known: dict[str, int], lists: Iterable[Sequence[str]]) -> list[str]:
    names = chain.from_iterable(lists)
    return list(dict.fromkeys(filterfalse(known.__contains__, names)))


def _each_repeated(items: "array[int]", count: int) -> "array[int]":
    """Loops over the items or the repeats, whichever are fewer."""
    if len(items) < count:
        return array("I", b"".join(array("I", [item]) * count for item in items))
    repeated = items * count
    for first in range(count):
        repeated[first::count] = items
    return repeated


def _indices(known: dict[str, int], names: Sequence[str], what: str) -> "array[int]":
    try:
        return array("I", [known[str(name)] for name in ([names] if isinstance(names, str) else names)])
    except KeyError as error:
        raise ValueError(f"The run has no {what} {error}.") from None
