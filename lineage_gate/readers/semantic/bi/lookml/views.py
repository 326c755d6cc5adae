"""Views as cubes, and the names of their fields."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_gate.model import Diagnostic
from lineage_gate.readers.semantic.bi.drafts import draft_table
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.merging import FIELD_KEYS, Merged, MergedObjects
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.layer import Layer

TOOL = "Looker"
KEY_MEMBER = "rows:primary_key"
"""The member for the key by which Looker counts each row once, where a join repeats it."""
_TIMEFRAMES = (
    *("raw", "time", "time_of_day", "hour", "hour_of_day", "minute", "date", "week", "day_of_week"),
    *("day_of_week_index", "month", "month_num", "month_name", "day_of_month", "quarter", "quarter_of_year", "year"),
    *("day_of_year", "week_of_year"),
)
_RARER_TIMEFRAMES = (
    *("second", "millisecond", "microsecond", "fiscal_month_num", "fiscal_quarter", "fiscal_quarter_of_year"),
    *("fiscal_year", *(f"hour{n}" for n in (2, 3, 4, 6, 8, 12))),
    *(f"minute{n}" for n in (2, 3, 4, 5, 6, 10, 12, 15, 20, 30)),
    *(f"millisecond{n}" for n in (2, 4, 5, 8, 10, 20, 25, 40, 50, 100, 125, 200, 250, 500)),
)
_ADD_FIELDS = ("order_by_field", "required_fields")
_INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


class ViewField(NamedTuple):
    name: str
    block: Parameter
    """Its merged block, whose key is `dimension`, `dimension_group`, `measure`, `filter` or `parameter`."""
    variant: str = ""
    """Its timeframe or interval, if a dimension group makes it."""

    def companions(self) -> dict[str, Parameter]:
        """The parameters that add other fields to a query for it, by the names of their members.

        They are members apart and no fields, as a field that refers to this one takes only its SQL.
        """
        return {f"{self.block.text}:{own.key}": own for own in self.block.inner if own.key in _ADD_FIELDS and own.items}


@dataclass(eq=False, slots=True)
class LookmlView:
    name: str
    merged: Merged
    draft: Draft
    """Its cube. That of a view with `extension: required` is not in the layer."""
    fields: dict[str, ViewField] = field(default_factory=dict)
    """By name, which is also the name of its member. A field is here under each `alias` too."""
    repeated: list[ViewField] = field(default_factory=list)
    """The fields whose names others have taken."""
    _sets: dict[str, list[str]] = field(default_factory=dict)
    _other_names: dict[str, str] = field(default_factory=dict)
    """The fields' names, by their lower case and by further names that a reference may use."""

    @property
    def block(self) -> Parameter:
        return self.merged.block

    def field_named(self, name: str) -> ViewField | None:
        """The field with this name, if need be in another letter case."""
        return self.fields.get(name) or self.fields.get(self._other_names.get(name.lower(), ""))

    def reference(self, name: str) -> str | None:
        """The SQL that stands for a field, or None if the view has no such field."""
        found = self.field_named(name)
        return self.draft.reference(found.name) if found else None

    def expand(self, names: Iterable[str]) -> list[str]:
        """The names with the view's sets, such as `detail*`, spelled out, less those after a `-`."""
        found: dict[str, None] = {}
        for name in sorted(names, key=lambda name: name.startswith("-")):
            own = name.removeprefix("-").removeprefix(f"{self.name}.")
            for each in self._set(own[:-1]) if own.endswith("*") else [own]:
                if name.startswith("-"):
                    found.pop(each, None)
                else:
                    found[each] = None
        return [*found]

    def _set(self, name: str) -> list[str]:
        if name not in self._sets:
            self._sets[name] = [*self.fields] if name == "ALL_FIELDS" else [f"{name}*"]
            for own in self.block.all("set"):
                if own.text == name:
                    self._sets[name] = self.expand(own.listed("fields"))
        return self._sets[name]

    @property
    def primary_key(self) -> list[str]:
        """References to the dimensions that tell its rows apart."""
        keys = (own.text for own in self.block.all("dimension") if own.value("primary_key") == "yes")
        return [self.draft.reference(name) for name in sorted(keys)]

    def report(self, code: str, message: str, at: Parameter, subject: str, *, broken: bool = True) -> None:
        self.draft.problems.append(Diagnostic(code, self.draft.id, message, at.path, at.line, subject, broken))

    def declare_fields(self) -> None:
        """A field that is written out keeps its name from one that a group makes, and both from an `alias`."""
        blocks = [block for block in self.block.inner if block.key in FIELD_KEYS]
        blocks.sort(key=lambda block: block.key == "dimension_group")
        for own in (own for block in blocks for own in _fields_of(block, block.text)):
            if (first := self._declared(own)).block is not own.block and not (own.variant and not first.variant):
                self.repeated.append(own)
        for block in blocks:
            for own in (own for alias in block.listed("alias") for own in _fields_of(block, alias)):
                self._declared(own)
            if block.key == "dimension_group":
                self._name_implied(block)

    def _declared(self, own: ViewField) -> ViewField:
        return self.fields.setdefault(self._other_names.setdefault(own.name.lower(), own.name), own)

    def _name_implied(self, group: Parameter) -> None:
        """A reference to the group itself, or to a rarer timeframe of one that lists none, reads its finest field."""
        finest = min(_fields_of(group, group.text), key=lambda own: own.variant not in ("raw", "time"))
        rarer = () if group.get("timeframes") else _RARER_TIMEFRAMES
        for name in (group.text, *(f"{group.text}_{own}" for own in rarer)):
            self._other_names.setdefault(name.lower(), finest.name)


def _fields_of(block: Parameter, name: str) -> Iterator[ViewField]:
    kind = block.value("type")
    if block.key == "dimension_group" and kind == "duration":
        yield from (ViewField(f"{own}s_{name}", block, own) for own in block.listed("intervals") or _INTERVALS)
    elif block.key == "dimension_group" or (block.key == "dimension" and kind == "time"):
        for own in block.listed("timeframes") or _TIMEFRAMES:
            yield ViewField(name if own == "yesno" else f"{name}_{own}", block, own)
    else:
        yield ViewField(name, block)


class LookmlViews:
    def __init__(self, layer: Layer, files: LookmlFiles) -> None:
        self._merged = MergedObjects(files, "view")
        self._views: dict[Merged, LookmlView] = {}
        taken: set[str] = set()
        for own in self._merged.all:
            path, line = own.block.path, own.block.line
            if own.is_abstract:
                draft = Draft("cube", own.name, path, line, layer.dialect)
            else:
                taken.add(name := next(name for name in _names(own.name, own.home, line) if name not in taken))
                draft = draft_table(layer, TOOL, name, path, line)
            self._views[own] = view = LookmlView(own.name, own, draft)
            view.declare_fields()
        self.all = [view for view in self._views.values() if not view.merged.is_abstract]
        """The views that can be queried."""

    def find(self, name: str, path: str) -> LookmlView | None:
        """The view that a name means in a file."""
        found = self._merged.find(name, path)
        return self._views[found] if found else None


def _names(name: str, path: str, line: int) -> Iterator[str]:
    """A view's name, and then names that tell it from others of that name."""
    folder, file = posixpath.split(path)
    yield name
    stem = file.partition(".")[0]
    yield f"{posixpath.basename(folder) if stem == name and folder else stem}.{name}"
    yield f"{path.removesuffix('.lkml').removesuffix('.view').lstrip('./').replace('/', '.')}.{name}"
    yield f"{path}:{line}.{name}"
