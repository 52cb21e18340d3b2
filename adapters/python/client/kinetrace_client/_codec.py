"""Messages as dictionaries, by the packaged copy of the schema.

A table is a dictionary, a struct a flat tuple, an enum its member's name, and a union a pair of the member's
name and its table. Reading the schema keeps one definition of the wire, and moves a whole vector or table in
one call where generated code and the FlatBuffers runtime take several for each element.
"""
import functools
import itertools
import re
import struct
import sys
import zlib
from array import array
from collections.abc import Sequence
from importlib import resources
from typing import Any, NamedTuple

Table = dict[str, Any]

IDENTIFIER = b"KTR1"
_SCALARS = {"bool": "?", "ubyte": "B", "uint": "I", "ulong": "Q", "double": "d", "byte": "b"}
_UINT = struct.Struct("<I")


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
    #: The struct module's format if it is a number within its table, and empty if the table points to it.
    code: str = ""


class _Schema:
    def __init__(self, text: str) -> None:
        self.members: dict[str, list[str]] = {}
        self.unions: set[str] = set()
        #: The fields in the order of their slots.
        self.tables: dict[str, list[_Field]] = {}
        #: The struct module's format of each type that is stored in line.
        self.formats = dict(_SCALARS)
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
        self.tables = {name: [slot for field in fields for slot in self._slots(field)]
                       for name, fields in self.tables.items()}

    @staticmethod
    def _aligned(parts: list[str]) -> str:
        result = ""
        for part in parts:
            result += "x" * (-struct.calcsize("<" + result) % _alignment(part)) + part
        return result + "x" * (-struct.calcsize("<" + result) % _alignment(result))

    def _slots(self, field: _Field) -> list[_Field]:
        """A union takes two slots: its kind stands in the one before."""
        if field.is_vector or field.type not in self.formats:
            return [field]
        number = field._replace(code=self.formats[field.type])
        return [number, field] if field.type in self.unions else [number]


@functools.cache
def _alignment(codes: str) -> int:
    return max(struct.calcsize("<" + code) for code in codes)


_schema = _Schema(resources.files("kinetrace_client").joinpath("kinetrace.fbs").read_text(encoding="utf-8"))


@functools.lru_cache(maxsize=256)
def _layout(type: str, names: tuple[str, ...]) -> tuple[bytes, struct.Struct, list[tuple[_Field, int]]]:
    """For a table that has these fields: its vtable, its packing, and the place of each field in it."""
    codes, places = "<i", []
    for field in _schema.tables[type]:
        code = (field.code or "I") if field.name in names else ""
        codes += "x" * (-struct.calcsize(codes) % _alignment(code or "x"))
        places.append(struct.calcsize(codes) if code else 0)
        codes += code
    vtable = struct.pack(f"<{2 + len(places)}H", 4 + 2 * len(places), struct.calcsize(codes), *places)
    return vtable, struct.Struct(codes), [each for each in zip(_schema.tables[type], places) if each[1]]


# Each of the writers appends to `out` and returns where. Offsets point forwards, so a table or a vector is
# filled in once what it points to has been written behind it.

def _write_items(out: bytearray, count: int, data: bytes) -> int:
    """The items begin at a multiple of 8, which suits every type."""
    out += bytes((4 - len(out)) % 8)
    at = len(out)
    out += _UINT.pack(count)
    out += data
    return at


def _write_vector(out: bytearray, type: str, items: Sequence[Any]) -> int:
    codes = _schema.formats.get(type)
    if codes is None:
        at = _write_items(out, len(items), bytes(4 * len(items)))
        offsets = [_write(out, type, item) - place for place, item in zip(itertools.count(at + 4, 4), items)]
        struct.pack_into(f"<{len(items)}I", out, at + 4, *offsets)
        return at
    if type in _schema.members:
        items = list(map(_schema.members[type].index, items))
    if isinstance(items, array) and items.typecode == codes and sys.byteorder == "little":
        data = items.tobytes()
    elif len(codes) == 1:
        data = struct.pack(f"<{len(items)}{codes}", *items)
    else:
        data = b"".join(itertools.starmap(struct.Struct("<" + codes).pack, items))
    return _write_items(out, len(items), data)


def _write(out: bytearray, type: str, value: Any) -> int:
    if type == "string":
        text = value.encode()
        return _write_items(out, len(text), text + b"\0")
    vtable, packing, fields = _layout(type, tuple(value))
    out += bytes(-(len(out) + len(vtable)) % 8) + vtable
    at = len(out)
    out += bytes(packing.size)
    cells = [len(vtable)]
    for (name, of_type, is_vector, _, code), place in fields:
        item = value[name]
        if is_vector:
            item = _write_vector(out, of_type, item) - at - place
        elif of_type in _schema.unions:
            item = _schema.members[of_type].index(item[0]) if code else _write(out, *item) - at - place
        elif not code:
            item = _write(out, of_type, item) - at - place
        elif of_type in _schema.members:
            item = _schema.members[of_type].index(item)
        cells.append(item)
    packing.pack_into(out, at, *cells)
    return at


def _follow(data: bytes, at: int) -> int:
    return at + int(_UINT.unpack_from(data, at)[0])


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


@functools.lru_cache(maxsize=256)
def _contents(type: str, vtable: bytes) -> tuple[Table, list[tuple[_Field, int]]]:
    """A table with only its absent numbers filled in, and the place of each other field; 0 if absent."""
    places = [*struct.unpack(f"<{len(vtable) // 2}H", vtable)[2:], *[0] * len(_schema.tables[type])]
    defaults: Table = {}
    for field in _schema.tables[type]:
        absent = field.default if field.code == "d" else False if field.code == "?" else int(field.default)
        defaults[field.name] = _named(field.type, absent) if field.code else defaults.get(field.name)
    return defaults, [(field, at) for field, at in zip(_schema.tables[type], places) if at or not field.code]


def _read(data: bytes, at: int, type: str) -> Any:
    if type == "string":
        end = _follow(data, at) + 4
        if end > len(data):
            raise ValueError("a string runs past the end of the message")
        return data[at + 4:end].decode(errors="replace")
    vtable = at - struct.unpack_from("<i", data, at)[0]
    defaults, fields = _contents(type, data[vtable:vtable + struct.unpack_from("<H", data, vtable)[0]])
    table = defaults.copy()
    for (name, of_type, is_vector, _, code), place in fields:
        if code:
            table[name] = _named(of_type, struct.unpack_from("<" + code, data, at + place)[0])
        elif is_vector:
            table[name] = _read_vector(data, _follow(data, at + place), of_type) if place else []
        elif of_type in _schema.unions:
            kind = table[name]
            table[name] = ("Unknown", {})
            if place and kind in _schema.tables:
                table[name] = (kind, _read(data, _follow(data, at + place), kind))
        elif place:
            table[name] = _read(data, _follow(data, at + place), of_type)
        else:
            table[name] = "" if of_type == "string" else {}
    return table


def encode(message: Message) -> bytes:
    out = bytearray(bytes(4) + IDENTIFIER)
    envelope = {**message._asdict(), "body": (message.kind, message.body)}
    _UINT.pack_into(out, 0, _write(out, "Envelope", envelope))
    out += bytes(-len(out) % 8)
    return bytes(out + _UINT.pack(zlib.crc32(out)))


def decode(data: bytes) -> Message:
    """Raises ValueError if the bytes are not a message."""
    if data[4:8] != IDENTIFIER or data[-4:] != struct.pack("<I", zlib.crc32(data[:-4])):
        raise ValueError("not a Kinetrace message")
    try:
        envelope = _read(data, _follow(data, 0), "Envelope")
    except (struct.error, IndexError, KeyError) as error:
        raise ValueError("not a Kinetrace message") from error
    return Message(*envelope.pop("body"), **envelope)
