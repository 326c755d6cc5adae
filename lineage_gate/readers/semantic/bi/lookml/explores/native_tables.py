"""The query of a derived table with an `explore_source`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lineage_gate.readers.semantic.bi.lookml.explores.joins import FIELD_REFERENCE, Explore, JoinedField, filters_in
from lineage_gate.readers.semantic.bi.lookml.explores.queries import QueryPlanner
from lineage_gate.readers.semantic.bi.lookml.explores.references import ExploreSql
from lineage_gate.readers.semantic.bi.lookml.filter_expressions import plain_literal
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.sql_text import closed, literal

SOURCE_KEYS = {
    *("column", "derived_column", "filters", "bind_filters", "bind_all_filters", "expression_custom_filter"),
    *("sort", "sorts", "limit", "timezone"),
}


def native_query(source: Parameter, explore: Explore, sql: ExploreSql, planner: QueryPlanner) -> str:
    """A select of the explore's fields, whose WHERE names all that decides its rows."""
    names = {own.text: own.value("field", own.text) for own in source.all("column")}
    columns = {own.text: sql.field(names[own.text], own) for own in source.all("column")}
    tests = [sql.matches(name, value) for name, value in filters_in(source)]
    filtered = [name for name, _ in filters_in(source)]
    for bound in source.all("bind_filters"):
        filtered.append(name := bound.value("to_field"))
        tests.append(f"BOUND_FILTER({sql.field(name, bound)}, {literal(bound.value('from_field'))})")
    if custom := source.get("expression_custom_filter"):
        filtered += (named := FIELD_REFERENCE.findall(custom.text))
        reads = [
            plain_literal(" ".join(custom.text.split()).replace("${", "{")),
            *(sql.field(own, custom) for own in named),
        ]
        tests.append(f"CUSTOM_FILTER({', '.join(reads)})")
    tests += ["BOUND_FILTERS()"] * (source.value("bind_all_filters") == "yes")
    tests += [f"IN_TIME_ZONE({literal(own.text)})" for own in source.all("timezone")]
    if limit := source.value("limit"):
        order = [f"{sql.field(name, source)}, {literal(way)}" for name, way in _sorts(source, names)]
        tests.append(f"FIRST_ROWS({', '.join([literal(limit), *order])})")
    shown = _found(explore, [*names.values()])
    needs = planner.needs(explore, [*shown, *_found(explore, filtered)], _found(explore, filtered))
    # With no FROM, a GROUP BY would be over constants, and so would mean nothing.
    tests += [f"GROUPED_BY({own.sql})" for own in shown if own.field.block.key != "measure"]
    tests += [
        f"JOINED_BY({own})" for own in (*map(explore.draft.reference, needs.members), *(k.sql for k in needs.keys))
    ]
    selected = ", ".join(f"{columns[name]} AS {name}" for name in sorted(columns)) or "1"
    query = f"SELECT {selected} WHERE {' AND '.join(sorted({*tests}))}"
    derived = sorted(source.all("derived_column"), key=lambda own: own.text)
    added = [f"{closed(_derived(own, sql))} AS {own.text}" for own in derived]
    return f"SELECT {', '.join(['*', *added])} FROM ({query}) AS {source.text}_rows" if added else query


def _found(explore: Explore, names: Sequence[str]) -> list[JoinedField]:
    return [own for own in map(explore.field_named, names) if own]


def _sorts(source: Parameter, columns: dict[str, str]) -> list[tuple[str, str]]:
    older = [(own.value("field"), "desc" if own.value("desc") == "yes" else "asc") for own in source.all("sort")]
    pairs = [*older, *((each.key, each.text) for own in source.all("sorts") for each in own.inner)]
    return [(columns.get(name, name), way) for name, way in pairs]


def _derived(column: Parameter, sql: ExploreSql) -> str:
    written = column.get("sql")
    return re.sub(r"\$\{TABLE\}\.|\$\{(\w+)\}", r"\1", sql.plain(written)) if written else "NULL"
