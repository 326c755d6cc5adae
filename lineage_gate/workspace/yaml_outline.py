"""A YAML file that describes many tables, as a list of entries that are parsed only when they are asked for.

The entries are cut out of the text by their indentation, and the rest is parsed. Each entry must be valid by itself,
and each list must turn out to be where it seemed to be. A file for which that fails is parsed whole.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import msgpack

from lineage_gate.model import InputError
from lineage_gate.runtime import Codec, key_of
from lineage_gate.workspace.project import Project, may_hold_secrets
from lineage_gate.workspace.yaml_text import MAX_CHARACTERS, MAX_DEPTH, YAML_CODEC, YamlMap, is_well_formed, load_yaml

SECTIONS = ("models", "seeds", "snapshots", "exposures")
"""The top-level lists whose entries are put off. So are the `tables` of each of the `sources`."""
HINTS = (
    *("versions", "relation", "identifier", "enabled", "config", "constraints", "deprecation_date"),
    *("access", "group", "meta"),
    *("metrics", "joins", "dimension", "additional_dimensions", "sql_filter", "sql_where", "sql_from"),
)
"""The keys of which the outline knows whether an entry has them, at any depth."""

_LIST = re.compile(
    rf"^(?:(?:{'|'.join(SECTIONS)})|(?P<inner> +)tables): *(?: #.*)?\n(?: *(?:#.*)?\n)*+(?=(?P<indent> *)-\s)", re.M
)
_NAME = re.compile(r"""( *- +)name: +(["']?)([^\W\d][\w.-]*)\2 *(?: #.*)?\n""")
_NOT_TEXT = {"yes", "no", "true", "false", "on", "off", "null"}
_HINT = {key: re.compile(rf"""{key}["']?\s*:""") for key in HINTS}
_OTHER_LINE_ENDS = ("\x85", "\u2028", "\u2029", "\ufeff")
# With one of these, an entry that is well formed may yet be refused, or spell a key in another way.
_NEEDS_PARSING = ("*", "!", "<<", "\\", "? ", "0b_", "0x_", "- - ", " " * (MAX_DEPTH // 3))
_MARK = "entries_put_off_"

_Place = tuple[str, int]
"""A section, and for the tables of a source that source's position."""


class _Header(NamedTuple):
    name: str | None
    """None unless the entry is a mapping whose `name` is text."""
    line: int
    digest: str
    hints: tuple[str, ...]
    start: int = 0
    end: int = 0
    """Where it lies in the text. Zero if the file is parsed whole."""
    lead: int = 0
    """The lines from its dash, which is at `line`, to its first key."""


_Lists = list[tuple[_Place, list[_Header]]]


class YamlEntry:
    """One item of a list that is put off."""

    def __init__(self, outline: YamlOutline, place: _Place, position: int, header: _Header) -> None:
        self._outline, self._place, self._position, self._header = outline, place, position, header
        self.line, self.hints = header.line + header.lead, header.hints
        self.digest = header.digest
        """It stays the same when the entry moves."""

    @property
    def name(self) -> Any:
        """None unless the entry is a mapping with a name."""
        return self._header.name or (self.value.get("name") if isinstance(self.value, YamlMap) else None)

    @property
    def placed_digest(self) -> str:
        """It also covers the lines."""
        outline = self._outline
        return f"{self.digest} {self.line if self._header.end else outline.project.content_id(outline.path)}"

    @property
    def text(self) -> str:
        """As YAML or as JSON, to search in."""
        start, end = self._header.start, self._header.end
        return self._outline.text[start:end] if end else _as_json(self.value)

    @cached_property
    def value(self) -> Any:
        project, path = self._outline.project, self._outline.path
        if not self._header.end:
            return _list_at(project.read_yaml(path), self._place)[self._position]
        key = key_of("yaml entry", self.digest, str(line := self._header.line))
        items = project.cache.find(key, codec := YAML_CODEC if self._outline.may_be_stored else None)
        return (items or project.cache.keep(key, codec, load_yaml(self.text, path, first_line=line)))[0]


class YamlOutline:
    """Raises `InputError` for the same files as `Project.read_yaml` does."""

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.may_be_stored = not may_hold_secrets(path)
        key, codec = key_of("outline", project.content_id(path)), _CODEC if self.may_be_stored else None
        rest, lists = project.cache.find(key, codec) or project.cache.keep(key, codec, self._outlined())
        self.rest: Any = rest
        """The document with nothing in the lists that are put off."""
        self._lists = {
            place: [YamlEntry(self, place, position, header) for position, header in enumerate(headers)]
            for place, headers in lists
        }

    @cached_property
    def text(self) -> str:
        return self.project.read_text(self.path) or ""

    def entries(self, section: str, source: int = 0) -> list[YamlEntry]:
        """Those of one of the `SECTIONS`, or the tables of the source at this position."""
        return self._lists.get((section, source), [])

    def shared_with(self, other: YamlOutline) -> set[str]:
        """The digests of the entries that both have equally often, and in the same list."""
        one, two = (Counter(own._placed_digests()) for own in (self, other))
        return {digest for _, digest in one} - {digest for _, digest in (one - two) + (two - one)}

    def _placed_digests(self) -> Iterator[tuple[str, str]]:
        for (section, position), entries in self._lists.items():
            owner = self.rest[section][position].get("name", position) if section == "sources" else ""
            yield from ((f"{section} {owner}", entry.digest) for entry in entries)

    def document(self, left_out: Set[str] = frozenset()) -> Any:
        """The document, with None for each named entry whose digest is left out."""
        lists = {
            place: [None if own.digest in left_out and own.name else own.value for own in entries]
            for place, entries in self._lists.items()
        }
        return _with_lists(self.rest, lists)

    def _outlined(self) -> tuple[Any, _Lists]:
        if len(self.text) <= MAX_CHARACTERS and not any(sign in self.text for sign in (*_OTHER_LINE_ENDS, _MARK)):
            with suppress(InputError):
                return _cut_up(self.text)
        document = self.project.read_yaml(self.path)
        places = list(_places_in(document))
        lists = [(place, list(map(_header_of, _list_at(document, place)))) for place in places]
        return _with_lists(document, {place: [] for place in places}), lists


def _cut_up(text: str) -> tuple[Any, _Lists]:
    """Raises `InputError` if the text cannot be cut up safely."""
    rest, lists, position, line = list[str](), list[list[_Header]](), 0, 1
    hints, signs = [key for key in HINTS if key in text], [sign for sign in _NEEDS_PARSING if sign in text]
    while found := _LIST.search(text, position):
        start, indent = found.end(), found["indent"]
        after = re.compile(rf"\n(?!{indent}[ -]| *[#\n])|\n{indent}-(?=\S)").search(text, start)
        end = after.start() + 1 if after else len(text)
        first_line = line = line + text.count("\n", position, start)
        starts = [own.start() + 1 for own in re.compile(rf"\n{indent}-(?!\S)").finditer(text, start - 1, end)]
        lists.append([])
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            lists[-1].append(_header(text[first:last], line, hints, signs)._replace(start=first, end=last))
            line += text.count("\n", first, last)
        rest += [text[position:start], f"{indent}- {_MARK}{len(lists) - 1}", "\n" * (line - first_line)]
        position = end
    remaining = "".join([*rest, text[position:]])
    # An alias in the rest may mean an anchor that an entry sets.
    if "*" in remaining and text.count("&") > remaining.count("&"):
        raise InputError("may have an alias to an entry")
    document = load_yaml(remaining, "")
    places = list(_places_in(document))
    marks = {repr([f"{_MARK}{number}"]): headers for number, headers in enumerate(lists)}
    placed = [(place, marks.pop(repr(items), None)) for place in places if (items := _list_at(document, place))]
    if marks or not all(headers for _, headers in placed):
        raise InputError("has a list in another form")
    return _with_lists(document, {place: [] for place in places}), [(place, own) for place, own in placed if own]


def _header(text: str, line: int, hints: list[str], signs: list[str]) -> _Header:
    """`hints` and `signs` are those that occur anywhere in the file."""
    if (name := _plain_name(text)) and not _needs_parsing(text, signs) and is_well_formed(text):
        return _Header(name, line, key_of(text), _hints_in(text, hints))
    items = load_yaml(text, "")
    if not isinstance(items, list) or len(items) != 1:
        raise InputError("is not one entry")
    if _depth(items) > MAX_DEPTH - 5 or ("*" in text and len(_as_json(items)) > 2 * len(text)):
        raise InputError("may pass a limit on the whole file")
    header = _header_of(items[0])
    return header._replace(line=line, digest=key_of(text), lead=header.line - 1)


def _plain_name(text: str) -> str | None:
    """The name on the entry's first line, unless YAML would read it otherwise or a later line changes it."""
    if not (found := _NAME.match(text)) or found[3].lower() in _NOT_TEXT:
        return None
    keys = " " * len(found[1])
    goes_on = re.compile(rf"(?: *(?:#.*)?\n)*+{keys}\s").match(text, found.end())
    is_repeated = any(f"\n{keys}{start}" in text for start in ("name", '"', "'", "&"))
    return None if goes_on or is_repeated else found[3]


def _needs_parsing(text: str, signs: list[str]) -> bool:
    return any(sign in text for sign in signs) or text.count("[") + text.count("{") > MAX_DEPTH // 3


def _hints_in(text: str, hints: Any = HINTS) -> tuple[str, ...]:
    return tuple(key for key in hints if key in text and _HINT[key].search(text))


def _header_of(value: Any) -> _Header:
    name, line = (value.get("name"), value.line) if isinstance(value, YamlMap) else (None, 1)
    text = _as_json(value)
    return _Header(name if isinstance(name, str) else None, line, key_of(text), _hints_in(text))


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)


def _places_in(document: Any) -> Iterator[_Place]:
    if isinstance(document, dict):
        yield from ((section, 0) for section in SECTIONS if isinstance(document.get(section), list))
        for position, source in enumerate(sources if isinstance(sources := document.get("sources"), list) else ()):
            if isinstance(source, dict) and isinstance(source.get("tables"), list):
                yield "sources", position


def _list_at(document: Any, place: _Place) -> Any:
    section, position = place
    return document[section][position]["tables"] if section == "sources" else document[section]


def _with_lists(document: Any, lists: dict[_Place, list[Any]]) -> Any:
    if not lists:
        return document
    changes = {section: items for (section, _), items in lists.items() if section != "sources"}
    if len(changes) < len(lists):
        changes["sources"] = [
            own.with_values({"tables": lists["sources", position]}) if ("sources", position) in lists else own
            for position, own in enumerate(document["sources"])
        ]
    return document.with_values(changes)


_STORED = msgpack.Decoder(tuple[memoryview, _Lists])


def _loaded(data: memoryview) -> tuple[Any, _Lists]:
    rest, lists = _STORED.decode(data)
    return YAML_CODEC.load(rest), lists


_CODEC = Codec(lambda outline: msgpack.encode((YAML_CODEC.dump(outline[0]), outline[1])), _loaded)
