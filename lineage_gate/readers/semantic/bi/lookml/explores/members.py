"""The members of an explore's cube: one for each join, and those that filter its queries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lineage_gate.model import Diagnostic, digest
from lineage_gate.readers.semantic.bi.lookml.explores.joins import Explore, ExploreJoin, filters_in, offered_fields
from lineage_gate.readers.semantic.bi.lookml.explores.queries import DEFAULT_FILTERS
from lineage_gate.readers.semantic.bi.lookml.explores.references import ExploreSql
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.drafts import Formula, Part
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.readers.semantic.sql_text import closed, literal

_OF_ANY_VIEW = ("from", "view_name", "sql_table_name")
JOIN_KEYS = (*_OF_ANY_VIEW, "sql_on", "sql", "foreign_key", "sql_where", "type", "relationship", "required_joins")
BASE_KEYS = (
    *_OF_ANY_VIEW,
    *("sql_always_where", "sql_always_having", "access_filter", "always_join", "cancel_grouping_fields"),
    *("case_sensitive", "symmetric_aggregates"),
)
_LISTS_OF_QUERIES = ("dimensions", "measures", "pivots")


class ExploreMembers:
    def __init__(self, explore: Explore, sql_of: Callable[[ExploreJoin], ExploreSql]) -> None:
        self._explore, self._sql_of = explore, sql_of
        self._block = explore.merged.block

    def add_all(self) -> None:
        explore = self._explore
        for join in explore.joins.values():
            keys = BASE_KEYS if join is explore.base else JOIN_KEYS
            part = self._add(join.member, join.block, keys, partial(self.formula, join))
            if join.block.get("fields") or self._block.get("fields"):
                part.offers = offered_fields(explore, join)
            if join.view is None:
                self._report_missing(join.view_name, "view", join.block)
        # These are there even when empty, as to add a filter changes numbers and to add a member does not.
        for key in DEFAULT_FILTERS:
            self._add(key, self._block, (key,), partial(self.default_filters, key))
        for item in explore.merged.missing:
            self._report_missing(item.text, "explore", item)
        self._check_queries()

    def formula(self, join: ExploreJoin) -> Formula:
        sql = self._sql_of(join)
        formula = self._base(join, sql) if join is self._explore.base else self._join(join, sql)
        # A join reads its view's rows, and the parameters that steer its SQL.
        reads = [own for written in join.block.inner if written.key[:3] == "sql" for own in sql.parameters(written)]
        reads += [join.view.draft.reference("")] if join.view else []
        # The rows of a view that is not here would not show that it became another.
        return replace(formula, joins=reads, options={**formula.options, "view": "" if join.view else join.view_name})

    def default_filters(self, key: str) -> Formula:
        sql, block = self._sql_of(self._explore.base), self._block.get(key)
        tests = sorted(sql.matches(*own) for own in filters_in(block)) if block else []
        unless = {
            own.name for name in (block.listed("unless") if block else ()) for own in self._explore.fields_named(name)
        }
        return Formula(" AND ".join(tests) or "TRUE", options={"unless": ", ".join(sorted(unless))})

    def _base(self, join: ExploreJoin, sql: ExploreSql) -> Formula:
        block, tests = join.block, []
        if (where := block.get("sql_always_where")) and where.text:
            tests.append(sql.expression(where))
        if (having := block.get("sql_always_having")) and having.text:
            tests.append(f"HAVING_FILTER({closed(sql.expression(having))})")
        tests += sorted(
            f"ACCESS_FILTER({sql.field(own.value('field'), own)}, {literal(own.value('user_attribute'))})"
            for own in block.all("access_filter")
        )
        options: dict[str, Any] = {key: _set(block, key) for key in ("always_join", "cancel_grouping_fields")}
        options |= {
            "case_sensitive": block.value("case_sensitive"),
            "alias": join.alias != join.view_name and join.alias,
        }
        options["symmetric_aggregates"] = block.value("symmetric_aggregates") == "no" and "no"
        return Formula(
            " AND ".join(f"({closed(test)})" if tests[1:] else test for test in tests) or "TRUE", options=options
        )

    def _join(self, join: ExploreJoin, sql: ExploreSql) -> Formula:
        block = join.block
        options = {
            "type": block.value("type", "left_outer"),
            "relationship": block.value("relationship", "many_to_one"),
        }
        if written := block.get("sql"):
            condition = sql.clause(written)
            del options["type"]  # The SQL says it.
        elif written := block.get("sql_on"):
            condition = sql.expression(written)
        elif written := block.get("foreign_key"):
            keys = ", ".join(map(join.through_alias, join.view.primary_key if join.view else ()))
            condition = f"{self._sql_of(self._explore.base).field(written.text, written)} = ({keys or 'PRIMARY_KEY()'})"
        else:
            condition = "TRUE"
        filters = [sql.expression(where)] if (where := block.get("sql_where")) and where.text else []
        return Formula(condition, filters, options={**options, "required_joins": _set(block, "required_joins")})

    def _add(self, name: str, block: Parameter, keys: tuple[str, ...], formula: Callable[[], Formula]) -> Part:
        part = self._explore.draft.parts[name] = Part(name, "join", block.line, path=block.path)
        written = [own for own in block.inner if own.key in keys]
        for own in written:
            part.key_lines[key := digest(own.spelled())[:6]] = own.line
            part.key_paths |= {key: own.path} if own.path != block.path else {}
        try:
            part.formula = formula()
        except Malformed as fault:
            content = digest(*(own.spelled() for own in written))[:8]
            part.formula = Formula(f"INVALID({literal(content)})")
            self._report("invalid-definition", f"in `{block.text}`, {fault.cause}.", block, content, is_certain=True)
        return part

    def _check_queries(self) -> None:
        """Reports aggregate tables and quick-start queries that name a missing field. Neither changes a result."""
        sql = self._sql_of(self._explore.base)
        for query in (
            own for holder in (self._block, *self._block.all("aggregate_table")) for own in holder.all("query")
        ):
            for name in (*(own for key in _LISTS_OF_QUERIES for own in query.listed(key)), *dict(filters_in(query))):
                sql.field(name, query)

    def _report_missing(self, name: str, what: str, at: Parameter) -> None:
        is_certain = self._explore.is_sure_of(name)
        remedy = "Restore it, or point this at something else." if is_certain else "It may be in an unread file."
        self._report("unknown-relation", f"there is no {what} `{name}`. {remedy}", at, name, is_certain=is_certain)

    def _report(self, code: str, message: str, at: Parameter, subject: str, *, is_certain: bool) -> None:
        draft = self._explore.draft
        draft.problems.append(Diagnostic(code, draft.id, message, at.path, at.line, subject, is_certain))


def _set(block: Parameter, key: str) -> str:
    return ", ".join(sorted({*block.listed(key)}))
