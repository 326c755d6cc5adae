"""What a query of an explore needs beyond the fields that it names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lookml.explores.joins import (
    BASE,
    FIELD_REFERENCE,
    Explore,
    ExploreJoin,
    JoinedField,
    filters_in,
)
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter

DEFAULT_FILTERS = ("always_filter", "conditionally_filter")
"""The keys, and members, for filters that a query may replace with its own."""

_QUALIFIER = re.compile(r"(\w+)[\"`]?\.(?!SQL_TABLE_NAME)")
_LIQUID_OR_COMMENT = re.compile(r"\{%.*?%\}|\{\{.*?\}\}|--(?! *if )[^\n]*|'[^'\n]*'", re.DOTALL)
_NAME_FIELDS = (
    *("list_field", "start_location_field", "end_location_field", "based_on", "based_on_time"),
    *("order_by_field", "required_fields"),
)
_REPEAT_THE_REST = {"one_to_many", "many_to_many"}
_ARE_REPEATED = {"many_to_one", "many_to_many"}
_COUNT_EACH_ROW_ONCE = {"count", "sum", "average", "median", "percentile"}


@dataclass(slots=True)
class QueryNeeds:
    members: list[str]
    """The explore's joins and filters."""
    keys: list[JoinedField]
    """The primary keys by which Looker counts a joined view's rows, and a row once where a join repeats it."""


class QueryPlanner:
    def __init__(self, files: LookmlFiles) -> None:
        self._files = files
        self._inputs: dict[tuple[ExploreJoin, str], list[tuple[ExploreJoin, str]]] = {}

    def needs(self, explore: Explore, asked: Collection[JoinedField], filtered: Collection[JoinedField]) -> QueryNeeds:
        """`asked` are all the fields that the query names, and `filtered` those of them that it filters by."""
        defaults = {key: _defaults(explore, key, {own.name for own in filtered}) for key in DEFAULT_FILTERS}
        named = [*asked, *(own for fields in defaults.values() for own in fields or ())]
        starts = [(explore.base, ""), *((own.join, own.field.name) for own in named)]
        used = [*reachable(starts, lambda step: self._inputs_of(explore, *step))]
        joins = {join for join, _ in used}
        members = {BASE, *(join.member for join in joins), *(key for key in defaults if defaults[key] is not None)}
        keys = []
        for join in {join for join, name in used if name and _needs_key(join, name, joins)}:
            fields = (own for own in join.view.fields.values() if own.block.key == "dimension") if join.view else ()
            keys += [JoinedField(join, own) for own in fields if own.block.value("primary_key") == "yes"]
        return QueryNeeds(sorted(members), sorted(keys, key=lambda own: own.name))

    def _inputs_of(self, explore: Explore, join: ExploreJoin, name: str) -> list[tuple[ExploreJoin, str]]:
        """What a field reads or, with no name, what a join does."""
        if (join, name) not in self._inputs:
            block = join.view.fields[name].block if name and join.view else join.block
            sql = self._files.filled(" ".join(_sql_in(block)), block.path)
            sql = _LIQUID_OR_COMMENT.sub(lambda found: " ".join(re.findall(r"\$\{[^{}]*\}", found[0])), sql)
            aliases = [*_QUALIFIER.findall(sql), *block.listed("required_joins"), *block.listed("always_join")]
            names = [*FIELD_REFERENCE.findall(sql), *(own for own, _ in filters_in(block))]
            names += [own for key in _NAME_FIELDS for own in block.listed(key)]
            names += [own.value("field") for own in block.all("access_filter")]
            fields = [explore.field_named(own, join) for own in names]
            fields += map(explore.field_named, block.listed("foreign_key"))
            self._inputs[join, name] = [
                (join, ""),
                *((explore.joins[alias.lower()], "") for alias in aliases if alias.lower() in explore.joins),
                *((own.join, own.field.name) for own in fields if own),
            ]
        return self._inputs[join, name]


def _sql_in(block: Parameter) -> Iterator[str]:
    for own in block.inner:
        if own.key.startswith("sql") and (own.key != "sql_table_name" or "(" in own.text):
            yield own.text + "\n"
        elif own.key in ("case", "when"):
            yield from _sql_in(own)


def _defaults(explore: Explore, key: str, filtered: Collection[str]) -> list[JoinedField] | None:
    """The fields that the explore's default filters add to the query. None if its own filters replace them all."""
    if (block := explore.merged.block.get(key)) is None:
        return []
    if any(own.name in filtered for name in block.listed("unless") for own in explore.fields_named(name)):
        return None
    fields = [own for name, _ in filters_in(block) if (own := explore.field_named(name))]
    return [own for own in fields if own.name not in filtered] or (None if fields else [])


def _needs_key(join: ExploreJoin, name: str, joins: Iterable[ExploreJoin]) -> bool:
    """A joined view is always counted by its key, as `COUNT(*)` would count the rows of the whole query."""
    kind = join.view.fields[name].block.value("type") if join.view else ""
    return (kind == "count" and join.member != BASE) or (kind in _COUNT_EACH_ROW_ONCE and _is_repeated(join, joins))


def _is_repeated(join: ExploreJoin, joins: Iterable[ExploreJoin]) -> bool:
    if join.member != BASE and join.block.value("relationship", "many_to_one") in _ARE_REPEATED:
        return True
    return any(other is not join and other.block.value("relationship") in _REPEAT_THE_REST for other in joins)
