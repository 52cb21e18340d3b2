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
from collections.abc import Callable, Iterator, Sequence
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


#: All that decides where the bytes of a value go: a method of _Layout, and its arguments.
_Shape = tuple[Any, ...]


class _Layout:
    """Builds a message with blanks for its numbers and texts. A method adds a value and gives its offset."""

    def __init__(self) -> None:
        self.builder = flatbuffers.Builder(1024)
        #: Where the blank for each part begins, counted from the end of the message.
        self.blanks: dict[int, int] = {}

    def add(self, method: Callable[..., int], *arguments: Any) -> int:
        return method(self, *arguments)

    def number(self, part: int, flags: Any) -> int:
        self.builder.Prepend(flags, 0)
        self.blanks[part] = self.builder.Offset()
        return self.blanks[part]

    def vector(self, part: int, length: int, size: int, alignment: int) -> int:
        """The builder takes a call for each element, so this passes over them all at once."""
        self.builder.Prep(max(alignment, 4), size)
        self.builder.head -= size
        self.blanks[part] = self.builder.Offset()
        self.builder.PrependUint32(length)
        return int(self.builder.Offset())

    def tables(self, *shapes: _Shape) -> int:
        offsets = [self.add(*shape) for shape in shapes]
        self.builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.builder.PrependUOffsetTRelative(offset)
        return int(self.builder.EndVector())

    def table(self, *fields: tuple[int, _Shape]) -> int:
        offsets = {slot: self.add(*shape) for slot, shape in fields if shape[0] is not _Layout.number}
        self.builder.StartObject(fields[-1][0] + 1 if fields else 0)
        for slot, shape in fields:
            if slot in offsets:
                self.builder.PrependUOffsetTRelative(offsets[slot])
            else:
                self.add(*shape)
            self.builder.Slot(slot)
        return int(self.builder.EndObject())


@functools.lru_cache(maxsize=8)
def _form(shape: _Shape) -> tuple[bytes, dict[int, int]]:
    """The builder takes hundreds of calls for a small frame, and the next frame mostly has the same shape."""
    layout = _Layout()
    layout.builder.Finish(layout.add(*shape), file_identifier=IDENTIFIER)
    form = bytes(layout.builder.Output())
    return form, {part: len(form) - offset for part, offset in layout.blanks.items()}


def _packed_strings(items: Sequence[str]) -> bytes:
    """Each offset counts from its own place. The strings follow, with a length before and zeros behind."""
    texts = [struct.pack("<I", len(text)) + text + bytes(4 - len(text) % 4)
             for text in map(str.encode, items)]
    offsets = itertools.accumulate((len(text) - 4 for text in texts), initial=4 * len(texts))
    return struct.pack(f"<{len(texts)}I", *itertools.islice(offsets, len(texts))) + b"".join(texts)


def _packed(type: str, items: Sequence[Any]) -> bytes:
    if type == "string":
        return _packed_strings(items)
    codes = _schema.formats[type]
    if type in _schema.members:
        items = list(map(_schema.members[type].index, items))
    if isinstance(items, array) and items.typecode == codes and sys.byteorder == "little":
        return items.tobytes()
    if len(codes) == 1:
        return struct.pack(f"<{len(items)}{codes}", *items)
    return b"".join(itertools.starmap(struct.Struct("<" + codes).pack, items))


def _vector_shape(type: str, items: Sequence[Any], parts: list[bytes]) -> _Shape:
    if type in _schema.tables:
        return _Layout.tables, *(_shape(type, item, parts) for item in items)
    parts.append(data := _packed(type, items))
    return _Layout.vector, len(parts) - 1, len(items), len(data), _alignment(_schema.formats.get(type, "I"))


def _shape(type: str, value: Any, parts: list[bytes]) -> _Shape:
    """Adds to `parts` what goes into the value's blanks."""
    if type == "string":
        parts.append(text := str.encode(value))
        return _Layout.vector, len(parts) - 1, len(text), len(text) + 1, 1
    if type in _schema.members:
        type, value = "ubyte", _schema.members[type].index(value)
    if type in _SCALARS:
        flags = _SCALARS[type][1]
        parts.append(flags.packer_type.pack(value))
        return _Layout.number, len(parts) - 1, flags
    fields = []
    for slot, field in _schema.slots[type]:
        if field.name not in value:
            continue
        item = value[field.name]
        if field.type in _schema.unions:
            kind, member = item
            fields += [(slot - 1, _shape(field.type, kind, parts)), (slot, _shape(kind, member, parts))]
        else:
            fields.append((slot, (_vector_shape if field.is_vector else _shape)(field.type, item, parts)))
    return _Layout.table, *fields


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
    parts: list[bytes] = []
    shape = _shape("Envelope", {**message._asdict(), "body": (message.kind, message.body)}, parts)
    form, starts = _form(shape)
    data = bytearray(form)
    for part, start in starts.items():
        data[start:start + len(parts[part])] = parts[part]
    data += struct.pack("<I", zlib.crc32(data))
    return bytes(data)


def decode(data: bytes) -> Message:
    """Raises ValueError if the bytes are not a message."""
    if data[4:8] != IDENTIFIER or data[-4:] != struct.pack("<I", zlib.crc32(data[:-4])):
        raise ValueError("not a Kinetrace message")
    try:
        envelope = _read(data, _follow(data, 0), "Envelope")
    except (struct.error, IndexError, KeyError) as error:
        raise ValueError("not a Kinetrace message") from error
    return Message(*envelope.pop("body"), **envelope)
