"""Reading artifacts a line at a time, where they are laid out as we write them.

It takes half the memory that the whole document would, and a line that two artifacts share is read once.
"""

from __future__ import annotations

from typing import Any

import orjson

from lineage_gate.artifact.load import FAULTS, Parts, load_edges, load_parts, put_together
from lineage_gate.model import Edge, Lineage

_START, _END = b'{\n  "', b"\n}\n"
_BRACKETS = {"nodes": b"[]", "edges": b"[]", "definitions": b"{}", "locations": b"{}"}
_EDGES_AT_ONCE = 2000


class LineReader:
    def __init__(self) -> None:
        self._parts: dict[tuple[bytes, bytes, bytes], Parts] = {}
        self._edges: dict[bytes, Edge] = {}

    def read(self, data: bytes) -> Lineage | None:
        """None for another layout or any fault. `load_lineage` takes the one, and words the other."""
        if not (data.startswith(_START + b'format_version"') and data.endswith(_END)):
            return None
        try:
            sections = _sections(data)
            lines = zip(*(sections[key] for key in ("nodes", "definitions", "locations")), strict=True)
            return put_together(sections, map(self._node, lines), self._edges_of(sections["edges"]))
        except FAULTS:
            return None

    def _node(self, lines: tuple[bytes, bytes, bytes]) -> Parts:
        if lines not in self._parts:
            node = orjson.loads(b"{" + lines[0])
            [(one, meaning)], [(other, place)] = (orjson.loads(b'{"%b}' % line).items() for line in lines[1:])
            if not node["id"] == one == other:
                raise ValueError("the sections are in different orders")
            self._parts[lines] = load_parts(node, meaning, place)
        return self._parts[lines]

    def _edges_of(self, lines: list[bytes]) -> list[Edge]:
        unread = [line for line in lines if line not in self._edges]
        for start in range(0, len(unread), _EDGES_AT_ONCE):
            some = unread[start : start + _EDGES_AT_ONCE]
            self._edges.update(zip(some, load_edges(orjson.loads(b"[{%b]" % b",{".join(some))), strict=True))
        return list(map(self._edges.__getitem__, lines))


def _sections(data: bytes) -> dict[str, Any]:
    """The large ones as their items, each less its first byte. No JSON string holds a line break."""
    sections: dict[str, Any] = {}
    start, last = len(_START), len(data) - len(_END)
    while start < last:
        end = found if (found := data.find(b',\n  "', start)) > 0 else last
        value = data.index(b'": ', start, end) + 3
        key = orjson.loads(data[start - 1 : value - 2])
        if brackets := _BRACKETS.get(key):
            item = b"\n    {" if brackets == b"[]" else b'\n    "'
            if not (data.startswith(brackets[:1] + item, value) and data.endswith(b"\n  " + brackets[1:], value, end)):
                raise ValueError("another layout")
            sections[key] = data[value + 1 + len(item) : end - 4].split(b"," + item)
        else:
            sections[key] = orjson.loads(data[value:end])
        start = end + 5
    return sections
