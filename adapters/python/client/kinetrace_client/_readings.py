"""Rows and plate reads as readings by name."""
import dataclasses
import datetime
import functools
import itertools
import math
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Optional

INPUT_PREFIXES = ("stim:", "inhibit:")
_MISSING_TEXT = ("", "na", "n/a", "nan", "<na>")


class Block(NamedTuple):
    """Samples that were read in the same channels at one time."""
    time: float
    samples: list[str]
    channels: tuple[str, ...]
    #: Sample after sample. NaN is a missing reading, and infinity a saturated one.
    values: "array[float]"
    #: By input, a level for each sample. NaN keeps the level.
    levels: dict[str, "array[float]"]


class _Header(NamedTuple):
    """Where a row has what."""
    time: int
    series: Optional[int]
    inputs: list[tuple[str, int]]
    channels: tuple[str, ...]
    #: The columns that are no channels, last first.
    others: list[int]


class PlateRead(NamedTuple):
    channel: str
    #: Seconds since 1970, if the reader gave it.
    clock_s: Optional[float]
    wells: dict[str, float]


def number(value: Any, place: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        if value is None or str(value).strip().lower() in _MISSING_TEXT:
            return math.nan
        raise ValueError(f"{place}: {value!r} is not a number.") from None


def finite(value: Any, place: str) -> float:
    result = number(value, place)
    if not math.isfinite(result):
        raise ValueError(f"{place}: {value!r} is not a finite number.")
    return result


def _numbers(cells: list[Any], places: Iterable[str]) -> "array[float]":
    try:
        return array("d", cells)
    except (TypeError, ValueError):
        return array("d", map(number, cells, itertools.cycle(places)))


@functools.lru_cache(maxsize=32)
def _header(keys: tuple[Any, ...]) -> _Header:
    series = time = None
    channels: dict[str, int] = {}
    inputs: dict[str, int] = {}
    for column, key in enumerate(keys):
        name = str(key).strip()
        folded = name.lower()
        if folded == "time":
            time = column
        elif folded == "series":
            series = column
        elif folded.startswith(INPUT_PREFIXES):
            kind, _, subject = name.partition(":")
            inputs[f"{kind.lower()}:{subject.strip()}"] = column
        else:
            channels.pop(name, None)
            channels[name] = column
    if time is None:
        raise ValueError(f"A row needs a key \"time\"; this one has {', '.join(map(str, keys[:8]))}.")
    others = sorted(set(range(len(keys))).difference(channels.values()), reverse=True)
    return _Header(time, series, list(inputs.items()), tuple(channels), others)


def _table_blocks(header: _Header, cells: list[Any]) -> Iterator[Block]:
    """`cells` holds row after row, so a slice takes a whole column at once."""
    count = len(header.channels)
    width = count + len(header.others)
    times = _numbers(cells[header.time::width], ["time"])
    if not math.isfinite(sum(times)):
        for cell in cells[header.time::width]:
            finite(cell, "time")
    samples = ["1"] * len(times) if header.series is None else list(map(str, cells[header.series::width]))
    if list(times) != sorted(times):
        # A block without readings keeps the samples in the order in which the table names them.
        yield Block(times[0], samples, (), array("d"), {})
        order = sorted(range(len(times)), key=times.__getitem__)
        times, samples = array("d", sorted(times)), [samples[row] for row in order]
        cells = list(itertools.chain.from_iterable(cells[row * width:(row + 1) * width] for row in order))
    inputs = [(name, _numbers(cells[column::width], [name])) for name, column in header.inputs]
    for name, levels in inputs:
        if not math.isfinite(sum(levels)):
            for level in filter(math.isinf, levels):
                finite(level, name)
    for removed, column in enumerate(header.others):
        del cells[column::width - removed]
    values = _numbers(cells, header.channels)
    end = 0
    for time, alike in itertools.groupby(times):
        start, end = end, end + len(list(alike))
        given = {name: levels[start:end] for name, levels in inputs
                 if not all(map(math.isnan, levels[start:end]))}
        yield Block(time, samples[start:end], header.channels, values[start * count:end * count], given)


def row_blocks(rows: Any) -> list[Block]:
    """A row of a wide table, several, or a data frame. An input without a value keeps its level."""
    if hasattr(rows, "columns"):
        rows = rows.to_dict("records")
    blocks: list[Block] = []
    rows = [rows] if isinstance(rows, Mapping) else rows
    dictionaries = (row if isinstance(row, dict) else dict(row.items()) for row in rows)
    for keys, alike in itertools.groupby(dictionaries, tuple):
        cells: list[Any] = []
        for row in alike:
            cells += row.values()
        blocks += _table_blocks(_header(keys), cells)
    return blocks


def _well_name(row: int, column: int) -> str:
    return "A" * (row // 26) + chr(ord("A") + row % 26) + str(column + 1)


def _fields(read: Any) -> Optional[Mapping[str, Any]]:
    """What a dictionary or a dataclass says of one read, or None for anything else."""
    if dataclasses.is_dataclass(read):
        return {field.name: getattr(read, field.name) for field in dataclasses.fields(read)}
    return read if isinstance(read, Mapping) else None


def _first(read: Mapping[str, Any], *keys: str) -> Any:
    return next((read[key] for key in keys if read.get(key) is not None), None)


def _channel_name(read: Mapping[str, Any]) -> str:
    absorbed, excited, emitted = (
        None if nanometres is None else f"{float(nanometres):g}"
        for nanometres in (read.get("wavelength"), _first(read, "ex_wavelength", "excitation_wavelength"),
                           _first(read, "em_wavelength", "emission_wavelength")))
    if absorbed is not None:
        return f"OD{absorbed}"
    if "ex_wavelength" in read or "excitation_wavelength" in read:
        return f"Fluorescence {'/'.join(filter(None, (excited, emitted)))}".strip()
    return "Luminescence" if emitted is None else f"Luminescence {emitted}"


def _cells(data: Any, channel: str) -> Iterable[tuple[str, Any]]:
    """A matrix, or values by the well's name."""
    if isinstance(data, Mapping):
        return ((str(well), value) for well, value in data.items())
    rows = [list(row) for row in data]
    if len(rows) > 32 or any(len(row) > 48 for row in rows):
        raise ValueError(f"{channel}: a plate has at most 32 rows and 48 columns.")
    return ((_well_name(i, j), value) for i, row in enumerate(rows) for j, value in enumerate(row))


def plate_reads(result: Any, name: Optional[str]) -> Iterator[PlateRead]:
    """What a PyLabRobot read returns: a dataclass or a dictionary, a list of them, or a bare matrix.

    A well that was not read is None there, and is left out.
    """
    items = [result] if _fields(result) is not None else list(result)
    reads = [fields for fields in map(_fields, items) if fields is not None]
    if not reads:
        if name is None:
            raise ValueError("A bare matrix needs a name for its channel, as in send_plate(GFP=matrix).")
        reads = [{"data": items}]
    names = [_channel_name(read) for read in reads]
    for read, own_name in zip(reads, names):
        channel = own_name if name is None else name if len(set(names)) == 1 else f"{name} {own_name}"
        wells = {well: number(value, f"{channel}, well {well}")
                 for well, value in _cells(read["data"], channel) if value is not None}
        clock = _first(read, "time", "timestamp", "start_timestamp")
        yield PlateRead(channel, clock.timestamp() if isinstance(clock, datetime.datetime) else clock, wells)
