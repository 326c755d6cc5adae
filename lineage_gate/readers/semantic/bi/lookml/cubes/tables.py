"""The query that each view selects from: a table, a derived table, or what an explore unnests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from lineage_gate.model import digest
from lineage_gate.readers.semantic.bi.liquid import plain_query, plain_table, plain_variants
from lineage_gate.readers.semantic.bi.lookml.cubes.aliases import ViewAliases
from lineage_gate.readers.semantic.bi.lookml.cubes.references import LookmlSql, Surroundings
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.merging import FIELD_KEYS
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.sql import text_digest, tidy
from lineage_gate.sql.semantic.references import MISSING, Masked, Reference, syntax_of

_ALL_OF = "SELECT * FROM "
_FLAGS = re.IGNORECASE | re.DOTALL
_CREATES = re.compile(
    r"create\s+(?:\w+\s+){0,4}?(?:table|view)\s+(?:if not exists )?(\w+)(?:\s+[^(]*?)??\s+as\s*(?=\(|select|with)",
    _FLAGS,
)
_CHANGES_NO_ROW = re.compile(r"(?:drop|grant|analyze|vacuum|comment|create\s+(?:unique\s+)?index)\s", _FLAGS)
_JOIN = re.compile(r"\s*(?:,|(?:\w+\s+){0,3}?join\b)\s*(.*?)(?:\s+on\s[^()]*(?:\([^()]*\)[^()]*)*)?$", _FLAGS)
_PLAIN_ARRAY = re.compile(r"((?:unnest|flatten|explode)\s*\(\s*(?:input\s*=>\s*)?)(?:(\w+)\.)?(\w+)(?=\s*\))", _FLAGS)
_UNNESTS = re.compile(r"(?:lateral\s+|table\s*\(\s*)?(?:unnest|flatten|explode)\s*\(", _FLAGS)
_IS_QUERY = re.compile(r"[\s(]*(?:select|with)\b", _FLAGS)
_MAKE_TABLES = ("sql", "sql_create", "sql_step")
_LONGEST_PASTED = 200_000
_DEEPEST = 40


class ViewTables:
    """Gives each view's draft its base. `native` gives the query of a derived table with an `explore_source`."""

    def __init__(
        self, files: LookmlFiles, aliases: ViewAliases, native: Callable[[LookmlView, Parameter], str] | None = None
    ) -> None:
        self._files, self._aliases, self._native = files, aliases, native
        self._done: set[LookmlView] = set()
        self._under_way: set[LookmlView] = set()

    def sql_of(self, view: LookmlView, named: Callable[[str], Sequence[LookmlView]] | None = None) -> LookmlSql:
        """A translator for SQL that the view holds, or in which `named` says what other views are called."""
        named = named or partial(self._aliases.meant, view=view)
        return LookmlSql(view, Surroundings(self._files, named, self._aliases.words, self.table_of))

    def table_of(self, view: LookmlView) -> str | None:
        """What `${view.SQL_TABLE_NAME}` stands for, on one line."""
        if view in self._under_way or len(self._under_way) > _DEEPEST:
            return None
        self.settle(view)
        draft = view.draft
        if draft.opaque_digest:
            return f"(SELECT * FROM unread_table('{draft.opaque_digest[:8]}') WHERE {draft.reference('')} IS NOT NULL)"
        masked = Masked(draft.base or _ALL_OF + view.name)
        text = masked.restore(tidy(masked.text, draft.dialect).text)
        if len(text) > _LONGEST_PASTED:
            return None
        return text.removeprefix(_ALL_OF) if re.fullmatch(r"SELECT \* FROM (?:`[^`]*`|[^\s(])+", text) else f"({text})"

    def settle(self, view: LookmlView) -> None:
        if view in self._done:
            return
        self._done.add(view)
        self._under_way.add(view)
        draft, source = view.draft, view.block.get("derived_table") or view.block.get("sql_table_name")
        written = (source and (source.get("sql") or source)) or view.block
        draft.base_path, draft.base_line = written.path, written.line + written.skipped
        try:
            draft.base = self._query(view, source).rstrip().rstrip(";")
        except Malformed as fault:
            _leave_unread(view, source or view.block, fault.cause, self.sql_of(view))
        self._under_way.discard(view)

    def _query(self, view: LookmlView, source: Parameter | None) -> str:
        sql, dialect = self.sql_of(view), view.draft.dialect
        if source is None:
            return self._unstated(view)
        if source.key == "sql_table_name":
            text = plain_table(sql.filled(source), dialect, source.line, sql.choices)
            if _UNNESTS.match(text):
                uses = self._aliases.uses.get(view)
                return self._beside(uses[0].names if uses else {}, view, text, source)
            text = sql.query(text, source)
            return text if _IS_QUERY.match(text) and not text.startswith("(") else _ALL_OF + text
        if written := source.get("sql"):
            return sql.query(plain_query(sql.filled(written), dialect, written.line, sql.choices), written)
        if (explore := source.get("explore_source")) and self._native:
            return self._native(view, explore)
        process = source.get("create_process")
        if steps := process.all("sql_step") if process else source.all("sql_create"):
            return sql.query(plain_query(_as_query(steps, sql), dialect, source.line, sql.choices), source)
        raise Malformed("its derived table has no `sql` that can be read", source.line)

    def _unstated(self, view: LookmlView) -> str:
        """The query of a view that names no table. Unless a join's own SQL makes its rows, its name is the table's."""
        uses = self._aliases.uses.get(view, [])
        joins = [(written, use.names) for use in uses if use.block.key == "join" and (written := use.block.get("sql"))]
        joins = [own for own in joins if f"${{{view.name}.SQL_TABLE_NAME}}" not in own[0].text]
        if queries := sorted({query for join in joins for query in self._joined(view, *join)}):
            return "\nUNION ALL ".join(queries)
        if uses[len(joins) :]:
            return _ALL_OF + view.name
        # Looker's generator calls the view of an array's elements after the view and the dimension that hold it.
        owner, _, array = view.name.rpartition("__")
        if not uses and owner and (found := self.sql_of(view).find(f"{owner}.{array}")):
            return f"{_ALL_OF}UNNEST({found[0].draft.reference(found[1].name)}) AS {view.name}"
        if not any(map(_may_read_a_column, view.block.inner)):
            return ""
        # A join with empty SQL only lends its fields to the explore, so their bare columns are of its first table.
        hosts = [next(iter(names.values())) for written, names in joins if not written.text]
        return _ALL_OF + (next(filter(None, map(self.table_of, hosts)), None) or view.name)

    def _joined(self, view: LookmlView, written: Parameter, names: dict[str, LookmlView]) -> Iterator[str]:
        """What a join's own SQL puts in FROM, such as `UNNEST(${orders.lines}) AS lines`."""
        for variant in plain_variants(self.sql_of(view).filled(written), written.line):
            if joined := _JOIN.match(variant.text[:2000].strip()):
                query = self._beside(names, view, joined[1], written)
                yield from [query] if syntax_of(query, view.draft.dialect) else []

    def _beside(self, names: dict[str, LookmlView], view: LookmlView, source: str, written: Parameter) -> str:
        """The query over a source that may read the tables to its left in an explore."""

        def named(name: str) -> list[LookmlView]:
            return [names[name]] if name in names else self._aliases.meant(name, view)

        def array(found: re.Match[str]) -> str:
            owners = named(found[2]) if found[2] else [own for own in names.values() if own is not view]
            fields = filter(None, (own.reference(found[3]) for own in owners))
            columns = (f"(SELECT {found[3]} FROM {table})" for table in map(self.table_of, owners) if table)
            return found[1] + next(chain(fields, columns), str(Reference(MISSING, found[3])))

        source = re.sub(r"\$\{(?=\w+\})", f"${{{next(iter(names), view.name)}.", source)
        return _ALL_OF + self.sql_of(view, named).query(_PLAIN_ARRAY.sub(array, source), written)


def _may_read_a_column(field: Parameter) -> bool:
    """False for a view's other parameters, and for fields that only take a value from the query or other fields."""
    if field.key not in FIELD_KEYS or field.key == "parameter" or (field.key == "filter" and not field.get("sql")):
        return False
    sql = field.value("sql")
    return not sql or "${TABLE}" in sql or re.search(r"\$\{|\{%|\{\{|^(?:'[^']*'|[\d.]+)$", sql) is None


def _as_query(steps: Sequence[Parameter], sql: LookmlSql) -> str:
    """Statements that only create tables from queries, as one query. The last must create the view's own."""
    made: list[tuple[str, str]] = []
    for step in steps:
        masked = sql.filled(step).replace("${SQL_TABLE_NAME}", "own_table__")
        text = re.sub(r"\A(?:\s*--.*\n)*\s*", "", masked).rstrip("; \n")
        if creation := _CREATES.match(text):
            made.append((creation[1], text[creation.end() :]))
        elif not _CHANGES_NO_ROW.match(text) or ";" in text:
            made = []
            break
    names = [name for name, _ in made]
    if names[-1:] != ["own_table__"] or len({*names}) < len(names):
        raise Malformed("the statements that make its table do more than create tables from queries", steps[0].line)
    if not made[1:]:
        return made[0][1]
    return f"WITH {', '.join(f'{name} AS ({query}{chr(10)})' for name, query in made)} {_ALL_OF}own_table__"


def _leave_unread(view: LookmlView, source: Parameter, cause: str, sql: LookmlSql) -> None:
    """Makes the view opaque: it reads all of each table that its SQL names, and any edit to it is unverified."""
    draft = view.draft
    texts = [sql.filled(own) for step in source.inner for own in (step, *step.inner) if own.key in _MAKE_TABLES]
    text = "\n".join(texts) or _ALL_OF + sql.filled(source)
    draft.base = sql.query(text.replace("${SQL_TABLE_NAME}", "(SELECT 1)"), source)
    draft.opaque_digest = digest(text_digest(draft.base, draft.dialect), "" if texts else source.spelled())
    view.report("parse-error", f"{cause}, so it counts as reading all of each table.", source, "table", broken=False)
