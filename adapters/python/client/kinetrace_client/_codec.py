"""Messages as dictionaries, by the packaged copy of the schema.

A table is a dictionary, a struct a flat tuple, an enum its member's name, and a union a pair of the member's
name and its table. Reading the schema keeps one definition of the wire, and moves whole vectors in one call
where generated code makes an object for each element.
"""
import functools
import itertools
import re
import struct
import sys
import zlib
from array import array
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any, NamedTuple

import flatbuffers
from flatbuffers import number_types

Table = dict[str, Any]

IDENTIFIER = b"KTR1"
_SCALARS = {"bool": ("?", number_types.BoolFlags), "ubyte": ("B", number_types.Uint8Flags),
            "uint": ("I", number_types.Uint32Flags), "ulong": ("Q", number_types.Uint64Flags),
            "double": ("d", number_types.Float64Flags), "byte": ("b", number_types.Int8Flags)}


class Message(NamedTuple):
    kind: str
    body: Table
    source: str = ""
    run: str = ""
    sequence: int = 0
    instance: int = 0


class _Field(NamedTuple):
    name: str
    type: str
    is_vector: bool
    default: float


class _Schema:
    def __init__(self, text: str) -> None:
        self.members: dict[str, list[str]] = {}
        self.unions: set[str] = set()
        self.tables: dict[str, list[_Field]] = {}
        #: The struct module's format of each type that is stored in line.
        self.formats = {name: code for name, (code, _) in _SCALARS.items()}
        text = re.sub("//.*", "", text)
        for keyword, name, body in re.findall(r"\b(enum|union|struct|table) (\w+)[^{]*\{([^}]*)\}", text):
            if keyword in ("enum", "union"):
                self.members[name] = ["NONE"] * (keyword == "union") + re.findall(r"\w+", body)
                self.formats[name] = "B"
                self.unions |= {name} if keyword == "union" else set()
                continue
            fields = [_Field(field, type, bool(bracket), float(default or 0))
                      for field, bracket, type, default
                      in re.findall(r"(\w+): *(\[?)(\w+)\]?(?: *= *([^;]+))?;", body)]
            if keyword == "table":
                self.tables[name] = fields
            else:
                self.formats[name] = self._aligned([self.formats[field.type] for field in fields])
        self.slots = {table: list(self._slots(table)) for table in self.tables}

    @staticmethod
    def _aligned(parts: list[str]) -> str:
        result = ""
        for part in parts:
            result += "x" * (-struct.calcsize("<" + result) % _alignment(part)) + part
        return result + "x" * (-struct.calcsize("<" + result) % _alignment(result))

    def _slots(self, table: str) -> Iterator[tuple[int, _Field]]:
        """A union takes two slots: its kind stands in the one before."""
        slot = -1
        for field in self.tables[table]:
            slot += 2 if field.type in self.unions else 1
            yield slot, field


@functools.cache
def _alignment(codes: str) -> int:
    return max(struct.calcsize("<" + code) for code in codes)


_schema = _Schema(resources.files("kinetrace_client").joinpath("kinetrace.fbs").read_text(encoding="utf-8"))


def _place_vector(builder: Any, length: int, data: bytes, alignment: int) -> int:
    """The builder takes a call for each element, so this copies them in at once."""
    builder.Prep(max(alignment, 4), len(data))
    builder.Prep(4, len(data) + 4)
    builder.head -= len(data) + 4
    builder.Bytes[builder.head:builder.head + len(data) + 4] = struct.pack("<I", length) + data
    return int(builder.Offset())


def _write_strings(builder: Any, items: Sequence[str]) -> int:
    """Each offset counts from its own place. The strings follow, with a length before and zeros behind."""
    texts = [struct.pack("<I", len(text)) + text + bytes(4 - len(text) % 4)
             for text in map(str.encode, items)]
    offsets = itertools.accumulate((len(text) - 4 for text in texts), initial=4 * len(texts))
    data = struct.pack(f"<{len(texts)}I", *itertools.islice(offsets, len(texts))) + b"".join(texts)
    return _place_vector(builder, len(texts), data, 4)


def _write_vector(builder: Any, type: str, items: Sequence[Any]) -> int:
    if type == "string":
        return _write_strings(builder, items)
    codes = _schema.formats.get(type)
    if codes is None:
        offsets = [_write(builder, type, item) for item in items]
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())
    if type in _schema.members:
        items = list(map(_schema.members[type].index, items))
    if isinstance(items, array) and items.typecode == codes and sys.byteorder == "little":
        data = items.tobytes()
    elif len(codes) == 1:
        data = struct.pack(f"<{len(items)}{codes}", *items)
    else:
        data = b"".join(itertools.starmap(struct.Struct("<" + codes).pack, items))
    return _place_vector(builder, len(items), data, _alignment(codes))


def _write(builder: Any, type: str, value: Any) -> int:
    if type == "string":
        return int(builder.CreateString(value))
    entries: list[tuple[int, Any, Any]] = []
    for slot, field in _schema.slots[type]:
        if field.name not in value:
            continue
        item = value[field.name]
        if field.is_vector:
            entries.append((slot, None, _write_vector(builder, field.type, item)))
        elif field.type in _schema.members:
            is_union = field.type in _schema.unions
            number = _schema.members[field.type].index(item[0] if is_union else item)
            entries.append((slot - is_union, number_types.Uint8Flags, number))
            entries += [(slot, None, _write(builder, *item))] if is_union else []
        elif field.type in _SCALARS:
            entries.append((slot, _SCALARS[field.type][1], item))
        else:
            entries.append((slot, None, _write(builder, field.type, item)))
    builder.StartObject(len(_schema.tables[type]) + 1)
    for slot, flags, item in entries:
        if flags is None:
            builder.PrependUOffsetTRelative(item)
        else:
            builder.Prepend(flags, item)
        builder.Slot(slot)
    return int(builder.EndObject())


def _follow(data: bytes, at: int) -> int:
    return at + int(struct.unpack_from("<I", data, at)[0])


def _read_vector(data: bytes, at: int, type: str) -> Any:
    (length,) = struct.unpack_from("<I", data, at)
    codes = _schema.formats.get(type)
    size = struct.calcsize("<" + (codes or "I"))
    start, end = at + 4, at + 4 + length * size
    if end > len(data):
        raise ValueError("a vector runs past the end of the message")
    if codes is None:
        return [_read(data, _follow(data, item), type) for item in range(start, end, 4)]
    if type == "ubyte":
        return data[start:end]
    if len(codes) > 1:
        return list(struct.iter_unpack("<" + codes, data[start:end]))
    return [_named(type, item) for item in struct.unpack_from(f"<{length}{codes}", data, start)]


def _named(type: str, number: Any) -> Any:
    """An enum's member by name. One that a later version added stays a number."""
    members = _schema.members.get(type)
    return members[number] if members and number < len(members) else number


def _read(data: bytes, at: int, type: str) -> Any:
    if type == "string":
        return _read_vector(data, at, "ubyte").decode(errors="replace")
    vtable = at - struct.unpack_from("<i", data, at)[0]
    slots = struct.unpack_from("<H", data, vtable)[0] // 2 - 2
    offsets = dict(enumerate(struct.unpack_from(f"<{slots}H", data, vtable + 4)))
    table: Table = {}
    for slot, field in _schema.slots[type]:
        offset = offsets.get(slot)
        value: Any
        if field.is_vector:
            value = _read_vector(data, _follow(data, at + offset), field.type) if offset else []
        elif field.type in _schema.unions:
            kind = _named(field.type, data[at + offsets[slot - 1]]) if offset else None
            value = ("Unknown", {})
            if offset and kind in _schema.tables:
                value = (kind, _read(data, _follow(data, at + offset), kind))
        elif field.type in _schema.formats:
            code = "<" + _schema.formats[field.type]
            absent = field.default if code == "<d" else False if code == "<?" else int(field.default)
            value = _named(field.type, struct.unpack_from(code, data, at + offset)[0] if offset else absent)
        elif offset:
            value = _read(data, _follow(data, at + offset), field.type)
        else:
            value = "" if field.type == "string" else {}
        table[field.name] = value
    return table


def encode(message: Message) -> bytes:
    builder = flatbuffers.Builder(1024)
    envelope = {**message._asdict(), "body": (message.kind, message.body)}
    builder.Finish(_write(builder, "Envelope", envelope), file_identifier=IDENTIFIER)
    data = bytes(builder.Output())
    return data + struct.pack("<I", zlib.crc32(data))


def decode(data: bytes) -> Message:
    """Raises ValueError if the bytes are not a message."""
    if data[4:8] != IDENTIFIER or data[-4:] != struct.pack("<I", zlib.crc32(data[:-4])):
        raise ValueError("not a Kinetrace message")
    try:
        envelope = _read(data, _follow(data, 0), "Envelope")
    except (struct.error, IndexError, KeyError) as error:
        raise ValueError("not a Kinetrace message") from error
    return Message(*envelope.pop("body"), **envelope)
