"""The lineage graph: what an artifact holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from lineage_gate.model.definition import REMAINDER, Definition, Kind, Place, Settings, Shape
from lineage_gate.model.file_part import FilePart
from lineage_gate.model.patterns import TargetPatterns
from lineage_gate.model.problems import Diagnostic

Analysis = Literal["complete", "partial", "opaque"]
BiOrigin = Literal["tracked", "untracked"]

VALUE_TYPES = ("aggregated", "derived", "joined", "renamed", "direct")
"""The types of edges that carry a value. Where several apply along a column's way, the first in this list wins."""
SEMANTIC_TYPES = ("measure_source", "dimension_source", "metric_source")
ROW_TYPES = ("filtered", "join_key", "grouped", "rows")
_MERGE_SETTINGS = (
    *("unique_key", "updated_at", "check_cols", "event_time", "partition_by"),
    *("pre_hook", "post_hook", "incremental_predicates", "update_partition_filter"),
    *("partitioned_by", "merge_filter", "when_matched", "materialization_properties"),
)


class Edge(NamedTuple):
    """A null `source_column` means the source's rows as a whole; a null `target_column`, all of the target."""

    source: str
    source_column: str | None
    target: str
    target_column: str | None
    type: str

    def sort_key(self) -> tuple[str, str, str, str, str]:
        return (self.target, self.target_column or "", self.source, self.source_column or "", self.type)


class Column(NamedTuple):
    name: str
    expression: str | None = None
    type: str | None = None
    inferred: bool = False
    """Whether it is known only because some SQL downstream names it."""
    role: str | None = None
    """`measure`, `dimension` or `metric` for a member."""
    target: bool = False
    """Whether this column is a target, in a node that is none as a whole."""


class Use(NamedTuple):
    """What a consumer was seen to read in one go, and when it last did. A place with no column is a table's rows."""

    places: frozenset[Place]
    last: date | None = None
    queries: int | None = None
    """How many logged queries read just these places. None for a job."""


def last_day(uses: Iterable[Use]) -> date | None:
    return max((use.last for use in uses if use.last), default=None)


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    kind: Kind
    target: bool = False
    analysis: Analysis = "complete"
    columns: tuple[Column, ...] = ()
    open_tables: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    settings: Settings = field(default_factory=dict)
    about: Mapping[str, str] = field(default_factory=dict)
    uses: tuple[Use, ...] = ()
    """For an exposure that a query log or OpenLineage events show. Such a node is in no artifact."""

    @property
    def relation(self) -> str:
        """Its dotted name in the warehouse, where the project's files give one."""
        return self.about.get("relation", "")

    @property
    def shape(self) -> Shape:
        names = tuple(column.name for column in self.columns if not column.inferred and column.name != REMAINDER)
        remainder = any(column.name == REMAINDER for column in self.columns)
        return Shape(names, self.open_tables, remainder, self.hidden)

    @property
    def merge_columns(self) -> list[str]:
        """The columns by which an incremental model, a snapshot or a hook picks the stored rows to replace."""
        named = " ".join(str(self.settings[name]) for name in _MERGE_SETTINGS if name in self.settings)
        words = set(re.findall(r"\w+", named.lower()))
        return [column.name for column in self.columns if column.name.lower() in words] if words else []

    def is_target_at(self, column: str | None) -> bool:
        """Whether the column, or with no column any of them, is taken to be read from outside the project."""
        has_any = self.target or self._has_target_column
        if self.target or not (has_any and column):
            return has_any
        own = self.column(column) or self.column(REMAINDER)
        return bool(own and own.target)

    @cached_property
    def _has_target_column(self) -> bool:
        return any(column.target for column in self.columns)

    def uses_of(self, places: Iterable[Place]) -> list[Use]:
        """Its uses that read any of the places. Here a place with no column stands for all of its node."""
        found = (self._uses_by_place.get((node, column and column.lower()), ()) for node, column in places)
        return [self.uses[position] for position in sorted(set().union(*found))]

    @cached_property
    def _uses_by_place(self) -> dict[tuple[str, str | None], list[int]]:
        found: dict[tuple[str, str | None], list[int]] = {}
        for position, use in enumerate(self.uses):
            for place in {(node, own) for node, column in use.places for own in (None, column and column.lower())}:
                found.setdefault(place, []).append(position)
        return found

    def column(self, name: str) -> Column | None:
        """The column of exactly this name, else one that differs only in case."""
        alike = self._by_lower_name.get(name.lower())
        return next((column for column in alike if column.name == name), alike[0]) if alike else None

    @cached_property
    def _by_lower_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(column.name.lower(), []).append(column)
        return found


class Location(NamedTuple):
    path: str
    line: int
    columns: Mapping[str, int]
    """The line in `path` at which each column is computed."""


@dataclass(frozen=True, slots=True)
class Lineage:
    """Nodes are sorted by id, edges by `Edge.sort_key`. Every node has a definition and a location."""

    generator: Mapping[str, str]
    nodes: Mapping[str, Node]
    edges: tuple[Edge, ...]
    diagnostics: tuple[Diagnostic, ...]
    definitions: Mapping[str, Definition]
    locations: Mapping[str, Location]
    packages: Mapping[str, str] = field(default_factory=dict)
    """The version of each dbt package that the project asks for."""
    prove: bool = True
    """Whether the diff may use lookups and proof across models."""
    disabled: Mapping[str, str] = field(default_factory=dict)
    """The source digests, by path, of the models that this target, vars and env switch off."""
    leftovers: Mapping[str, FilePart] | None = None
    """The parts of the project's files that no definition accounts for, by key. None where the files are not known."""
    waivers: tuple[str, ...] = ()
    """The paths of the waivers that the project holds. Against this side, they are spent."""
    patterns: TargetPatterns | None = field(default=None, kw_only=True)
    """The config's `targets` and `protect`. None in an artifact of an earlier release."""
    bi_folders: Mapping[str, BiOrigin] | None = field(default=None, kw_only=True)
    """The folders of BI files that were read besides the project's own. None where not even that one was."""
    former_ids: Mapping[str, str] = field(default_factory=dict)
    """In the old side of a diff, the id that each renamed node had, by the new id that it goes by. In no artifact."""

    def as_formerly_named(self, definition: Definition) -> Definition:
        """The definition under the name that this side's own files and config use for it."""
        former = self.former_ids.get(definition.id)
        return replace(definition, name=name_of(former)) if former else definition


def name_of(node: str, column: str | None = None) -> str:
    """What users type for a node id: `raw.orders` for `source.raw.orders`, with the column if there is one."""
    name = node.partition(".")[2]
    return name if column is None else f"{name}.{column}"
