"""Drafts: the mutable cubes, members and metrics that every format is read into."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lineage_gate.model import Diagnostic, Ingredient, IngredientKey, Kind, Place
from lineage_gate.readers.semantic.entry import Entry, Malformed, digest_of
from lineage_gate.readers.yaml_values import mapping, owner_of
from lineage_gate.sql.semantic.references import MISSING, UNKNOWN, Reference, references_in

Role = Literal["measure", "dimension", "metric", "join"]
VALUE = "value"
"""The one column of a metric."""


@dataclass(frozen=True, slots=True)
class Formula:
    """What a member means. Its SQL holds `Reference`s; `sql.semantic.members` says what each field does."""

    sql: str
    filters: Sequence[str] = ()
    joins: Sequence[str] = ()
    grouped: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Formula] = field(default_factory=dict)

    def texts(self) -> Iterator[str]:
        yield from (self.sql, *self.filters, *self.joins, *self.grouped)
        for formula in self.inputs.values():
            yield from formula.texts()

    def value_references(self) -> list[Reference]:
        """The references that its value is computed from, as opposed to those that pick its rows."""
        return [*references_in(self.sql), *(found for own in self.inputs.values() for found in own.value_references())]


@dataclass(slots=True)
class Part:
    """A member of a draft. A reader that needs all names first adds it, and gives it its formula later."""

    name: str
    role: Role
    line: int
    formula: Formula = field(default_factory=lambda: Formula("NULL"))
    type: str | None = None
    internal: bool = False
    """Whether only the project's own metrics can read it."""
    starred: bool = False
    """Whether a wildcard took it from another cube."""
    hidden: bool = False
    key_lines: dict[str, int] = field(default_factory=dict)
    path: str = ""
    """The file that `line` is in, where that may be another than its draft's."""
    key_paths: dict[str, str] = field(default_factory=dict)
    offers: Sequence[str] | None = None
    """For a join, the joined members that a query may ask for, or `*` and those left out after `-`. None is all."""
    listed: bool = False
    """Whether it is there only for charts to use, as a plain column of a dataset is. It is no consumer by itself."""
    may_be_missing: bool = False
    """Whether only a list that may be stale names its column, so that a table without it is no broken reference."""
    documented: bool = False
    """Whether the documentation of a model's columns is enough to make it, so that it may outlast its cube."""


@dataclass(eq=False, slots=True)
class Draft:
    """A cube, metric or saved query on its way to being a definition."""

    kind: Kind
    name: str
    path: str
    line: int
    dialect: str
    entry: Entry = field(default_factory=lambda: Entry({}))
    """The YAML that defines it."""
    base: str = ""
    """The query that its members select from."""
    base_line: int = 0
    base_path: str = ""
    """The file that `base_line` is in, where that may be another than its own."""
    parts: dict[str, Part] = field(default_factory=dict)
    joins: dict[str, list[str]] = field(default_factory=dict)
    """The names of its join members, by the id of the cube that they lead to."""
    settings: dict[str, Any] = field(default_factory=dict)
    other_settings: dict[str, Any] = field(default_factory=dict)
    about: dict[str, str] = field(default_factory=dict)
    package: str = ""
    installed: bool = False
    extends: str = ""
    is_semantic_model: bool = False
    bi_tool: str = ""
    bi_id: str = ""
    reads: list[Place] = field(default_factory=list)
    source_digest: str = ""
    """A digest of a metric's YAML, so that a join which an edit elsewhere reroutes is not taken for its own edit."""
    opaque_digest: str = ""
    """A digest of the code that makes it, where we cannot run that code. Otherwise empty."""
    ingredients: dict[IngredientKey, Ingredient] = field(default_factory=dict)
    untaken: set[str] = field(default_factory=set)
    """The template branches that its rendering left out."""
    hidden: bool = False
    """Whether all its members are hidden from queries."""
    hidden_keys: list[str] = field(default_factory=list)
    cased: bool = False
    """Whether its members' names are case-sensitive in queries."""
    problems: list[Diagnostic] = field(default_factory=list)
    parts_key: str = field(default="", init=False)
    """If set, a cache key to all that its parts are made from. They are then shared, and none may change them."""

    @property
    def id(self) -> str:
        return f"{self.kind}.{self.name}"

    def reference(self, member: str = VALUE) -> str:
        return str(Reference(self.id, member))

    def part(self, name: str) -> Part | None:
        return self.parts.get(name) or next((p for p in self.parts.values() if p.name.lower() == name.lower()), None)

    def add(self, part: Part) -> bool:
        """Adds the member and returns True, unless its name is taken, which it reports."""
        if part.name in self.parts:
            message = f"`{part.name}` is defined twice in `{self.name}`. Rename or remove one of the two."
            self.report("duplicate-name", message, part.line, f"{part.name} {self.entry.digest}")
        return self.parts.setdefault(part.name, part) is part

    def add_join(self, target: str, label: str, line: int) -> Part:
        part = Part(f"join:{label}", "join", line)
        if self.add(part):
            self.joins.setdefault(target, []).append(part.name)
        return part

    def report(self, code: str, message: str, line: int, subject: str, *, broken: bool = True) -> None:
        self.problems.append(Diagnostic(code, self.id, message, self.path, line, subject, broken))

    def dangling(self, what: str, name: str, line: int, hint: str = "", *, subject: str = "") -> str:
        """Reports a reference to something that does not exist, and returns placeholder SQL for it."""
        code = "unknown-relation" if what in {"cube", "metric", "dataset"} else "unknown-column"
        remedy = hint or "Restore it, or point this at something else."
        self.report(code, f"there is no {what} `{name}`. {remedy}", line, subject or name)
        return str(Reference(MISSING, name))

    def describe(self, entry: Entry) -> None:
        """Keeps the entry, and takes the label, URL, group and owner from it."""
        self.entry = entry
        self.untaken |= entry.untaken
        config = mapping(entry.get("config"))
        facts = {"label": entry.get("label") or entry.get("title"), "url": entry.get("url")}
        facts["group"] = config.get("group") or entry.get("group")
        facts["owner"] = owner_of(entry.values, entry.get("meta"), config.get("meta"))
        self.about |= {key: fact for key, fact in facts.items() if fact and isinstance(fact, str)}

    @contextmanager
    def checking(self, what: str = "", written: Any = None) -> Iterator[None]:
        """Turns `Malformed` into a diagnostic, so that the rest is still read.

        The diagnostic's subject is a digest of `written`, by default all of the node, so an edit to it is a new fault.
        """
        try:
            yield
        except Malformed as fault:
            message = f"{f'in `{what}`, ' if what else ''}{fault.cause}{'' if fault.cause[-1] in '?.' else '.'}"
            subject = digest_of(self.entry.values if written is None else written)
            self.report("invalid-definition", message, fault.line, subject)
            if self.bi_tool and what in self.parts:
                # The other fields of a BI tool's table still run.
                self.problems[-1] = replace(self.problems[-1], member=what)

    @contextmanager
    def defining(self, part: Part, entry: Entry) -> Iterator[None]:
        """Like `checking`, for one member. A malformed member is kept, so that what reads it does not fail too."""
        part.formula = Formula(str(Reference(UNKNOWN, f"invalid #{entry.digest[:8]}")))
        part.key_lines = entry.key_lines()
        self.source_digest = entry.digest if self.kind == "metric" else ""
        with self.checking("" if part.role == "metric" else part.name, entry.values):
            yield

    def named(self, entry: Entry, key: str) -> Iterator[Entry]:
        """The list's entries that have a name. The others are reported."""
        for item in entry.items(key):
            found = None
            with self.checking(written=[key, item]):
                found = _named(entry, key, item)
            if found:
                yield found


def _named(entry: Entry, key: str, item: Any) -> Entry:
    child = entry.as_entry(key, item)
    if "name" not in child or not child.name:
        raise Malformed(f"an entry of `{key}` has no `name`", child.line)
    return child
