"""An explore's joins, and the names by which it knows views and fields."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_gate.model import Place
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.merging import Merged
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, ViewField
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.sql_text import literal
from lineage_gate.sql.semantic.references import VIA, Reference

BASE = "from"
"""The member for an explore's first view and all that holds for each of its queries."""
FIELD_REFERENCE = re.compile(r"\$\{\s*([\w.]+)(?:::\w+)?\s*\}")
_OF_A_LOCATION = re.compile(r"_(?:bin_level|(?:latitude|longitude)(?:_min|_max)?)$")
"""The endings of the fields that Looker makes for a location."""


@dataclass(eq=False, slots=True)
class ExploreJoin:
    """A view in an explore. The block of the first view is the explore's own."""

    alias: str
    block: Parameter
    view_name: str
    view: LookmlView | None
    """A copy of the view if the explore gives it another table. None if the view is not here."""

    @property
    def member(self) -> str:
        return f"join:{self.alias}" if self.block.key == "join" else BASE

    def through_alias(self, reference: str) -> str:
        """One view may be joined twice, so a reference holds an alias that is not the view's own name."""
        return reference if self.alias == self.view_name else f"{VIA}({reference}, {literal(self.alias)})"


class JoinedField(NamedTuple):
    join: ExploreJoin
    field: ViewField

    @property
    def name(self) -> str:
        return f"{self.join.alias}.{self.field.name}"

    @property
    def place(self) -> Place:
        assert self.join.view
        return Place(self.join.view.draft.id, self.field.name)

    @property
    def sql(self) -> str:
        return self.join.through_alias(str(Reference(self.place.node, self.field.name)))


@dataclass(eq=False, slots=True)
class Explore:
    """An explore in one model."""

    merged: Merged
    model: str
    """The model's name. Empty if no model includes the explore."""
    home: str
    """The file from which its names are looked up: its model's, if it has one."""
    draft: Draft
    files: LookmlFiles
    joins: dict[str, ExploreJoin] = field(default_factory=dict)
    """By alias in lower case, with the first view first."""

    @property
    def base(self) -> ExploreJoin:
        return next(iter(self.joins.values()))

    def join_of(self, name: str, home: ExploreJoin | None = None) -> ExploreJoin | None:
        """The join that `alias.field` begins with. A name with no alias belongs to `home`, else to the first view."""
        alias, dot, _ = name.partition(".")
        return self.joins.get(alias.lower()) if dot else home or self.base

    def field_named(self, name: str, home: ExploreJoin | None = None) -> JoinedField | None:
        join = self.join_of(name, home)
        if not (join and join.view):
            return None
        own = name.partition(".")[2] or name
        if (found := join.view.field_named(own)) is None:
            found = join.view.field_named(_OF_A_LOCATION.sub("", own))
            found = found if found and found.block.value("type") == "location" else None
        return JoinedField(join, found) if found else None

    def fields_named(self, name: str) -> list[JoinedField]:
        """The field with the name, or all the timeframes of the dimension group with it."""
        if (found := self.field_named(name)) is None or not found.join.view:
            return []
        if not found.field.variant or found.field.block.text != name.rpartition(".")[2]:
            return [found]
        fields = found.join.view.fields.values()
        return [JoinedField(found.join, own) for own in fields if own.block is found.field.block]

    def offers(self, own: JoinedField) -> bool:
        """Whether `fields` lets a query ask for it. The explore must have its members by now."""
        names = self.draft.parts[own.join.member].offers
        return names is None or (f"-{own.field.name}" not in names if "*" in names else own.field.name in names)

    def is_sure_of(self, name: str) -> bool:
        """Whether all that its model says of this name has been read."""
        return bool(self.model) and not self.files.may_be_unseen(name, self.home)

    def surely_lacks(self, name: str) -> bool:
        """Whether a field that was not found cannot be in a file that we do not see."""
        if (join := self.join_of(name)) is None:
            return self.is_sure_of(name) and not self.merged.is_partial
        return self.is_sure_of(name) and join.view is not None and not join.view.merged.is_partial


def filters_in(block: Parameter) -> Iterator[tuple[str, Parameter]]:
    """The fields and values of a block's `filters`, as a list of pairs or in the older form with a block for each."""
    for own in block.all("filters"):
        if {each.key for each in own.inner} == {"field", "value"}:
            yield own.value("field"), own.all("value")[-1]
        else:
            yield from ((each.key, each) for each in own.inner if each.key)


def offered_fields(explore: Explore, join: ExploreJoin) -> list[str]:
    """The fields of the join's view that `fields` lets a query ask for: a list, or `*` and those left out after `-`."""
    everything = {*join.view.fields} if join.view else set()
    offered, is_open = everything, True
    for holder in dict.fromkeys((join, explore.base)):
        if written := holder.block.get("fields"):
            named = [(item.startswith("-"), item.removeprefix("-")) for item in written.items]
            taken, left = (
                _fields_named((item for is_left, item in named if is_left == leaves), explore, holder, join)
                for leaves in (False, True)
            )
            offered = (offered & taken) - left
            is_open &= any(item.endswith("ALL_FIELDS*") or item == f"{join.alias}*" for item in written.items)
    return ["*", *(f"-{name}" for name in sorted(everything - offered))] if is_open else sorted(offered)


def _fields_named(items: Iterable[str], explore: Explore, holder: ExploreJoin, join: ExploreJoin) -> set[str]:
    """The fields of `join` among the names and sets in the list of `holder`."""
    found: set[str] = set()
    for item in items if join.view else ():
        assert join.view
        if item in ("ALL_FIELDS*", f"{join.alias}*"):
            return {*join.view.fields}
        home = explore.join_of(item, holder)
        for name in home.view.expand([item.partition(".")[2] or item]) if home and home.view else ():
            full = name if "." in name or not home else f"{home.alias}.{name}"
            found |= {own.field.name for own in explore.fields_named(full) if own.join is join}
    return found
