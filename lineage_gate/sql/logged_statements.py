"""Finds the queries and columns that a statement from a query log reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from lineage_gate.sql.scripts.names import read_name, tables_read
from lineage_gate.sql.scripts.words import has, key_at, mentions, read_words
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.lexer import lexicon
from lineage_gate.sql.syntax.parsing import Unanalysable, parse, print_sql

_SCOPES = (exp.Select, exp.Update, exp.Delete, exp.Merge)
_MOST_CHARACTERS = 500_000
_CONSTANT = re.compile(r"(?<![\w$'])\$(\d+)\b(?!['$])")
_WRAPPER = re.compile(
    r"\A\s*(?:declare\s+\S+\s[\w\s]{0,40}?\bcursor\s[\w\s]{0,20}?\bfor|prepare\s+\w+\s*(?:\([^()]*\)\s*)?as)\b",
    re.IGNORECASE,
)
_LITERAL = r"(?:-?\d++(?:\.\d++)?|(?:(?:date|timestamp)\s++)?'[^'\\]*+')(?![\w'.$])"
_COMPARED = (
    rf"(?P<sign>(?<![-=<>:|@#])[<>=]{{1,2}}+(?<!=>)|\b(?:limit|offset))\s*+{_LITERAL}"
    rf"|(?P<range>\bbetween)\s++{_LITERAL}\s++and\s++{_LITERAL}"
    rf"|(?P<list>\bin)\s*+\(\s*+{_LITERAL}(?:\s*+,\s*+{_LITERAL})*+\s*+\)"
)
# In these, a constant may choose or name columns.
_NAMES_BY_VALUE = re.compile(r"pivot|columns\s*\(", re.IGNORECASE)


class LoggedReads(NamedTuple):
    queries: list[str]
    """The outermost queries, such as the SELECT of an INSERT."""
    named: set[tuple[str, str]]
    """The (table, column) pairs that the statement may name directly. A plan omits columns that feed no value,
    as in ORDER BY or an unused CTE, but the statement still fails without them."""


def read_logged(sql: str, dialect: str) -> LoggedReads | None:
    """What the SQL reads, or None when it does not parse."""
    # pg_stat_statements writes `$1` for each constant, also where only a literal may stand, as in `date $1`.
    sql = _CONSTANT.sub(r"'\1'", sql) if dialect in traits.NUMBERS_ITS_PARAMETERS else sql
    sql = _WRAPPER.sub("", sql)
    try:
        statements = parse(sql, dialect).statements
    except Unanalysable:
        return None
    if len(statements) == 1 and isinstance(statements[0], exp.Query):
        queries = [sql]
    else:
        queries = [print_sql(query, dialect) for statement in statements for query in _outermost_queries(statement)]
    if any(_is_unread(statement) for statement in statements) and not queries:
        return None
    return LoggedReads(queries, {pair for statement in statements for pair in _named(statement)})


def without_constants(sql: str, dialect: str) -> str:
    """A text that two statements share if they differ only in comments and in the constants that they compare with.

    >>> without_constants("select a /* run 7 */ from t where b >= 5 and c in ('x', 'y') group by 1", "duckdb")
    'select a \\x00 from t where b >=\\x00 and c in\\x00 group by 1'
    """

    def masked(found: re.Match[str]) -> str:
        return found["kept"] or f"{found['sign'] or found['range'] or found['list'] or ''}\0"

    return sql if _NAMES_BY_VALUE.search(sql) else _constants(dialect).sub(masked, sql)


@cache
def _constants(dialect: str) -> re.Pattern[str]:
    string, quoted_name, line_comment = lexicon(dialect)
    # After a comment that may nest, it is not known what is code.
    kept = rf"{string}|{quoted_name}|/\*.*|['\"`].*"
    comment = rf"{line_comment}|/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/"
    return re.compile(rf"{_COMPARED}|{comment}|(?P<kept>{kept})", re.DOTALL | re.IGNORECASE)


class LoggedNames(NamedTuple):
    tables: list[str]
    words: set[str]
    """Each name in the statement, in lower case."""
    has_star: bool


def names_in_logged(sql: str, dialect: str) -> LoggedNames:
    """What can be seen of a statement that does not parse, as when the log has cut it off."""
    words = read_words(sql[:_MOST_CHARACTERS], dialect)
    tables = tables_read(words)
    has_star = any(one.key in {"SELECT", "DISTINCT", ",", "."} and other.key == "*" for one, other in pairwise(words))
    if key_at(words, 0) == "TABLE" or (key_at(words, 0) == "COPY" and has(words, "TO")):
        name, end = read_name(words, 1)
        tables, has_star = [*tables, name], has_star or (bool(name) and key_at(words, end) != "(")
    names = mentions(word for word in words if word.kind != "string")
    return LoggedNames([".".join(name) for name in tables if name], set(names), has_star)


def _is_unread(statement: exp.Expr) -> bool:
    """Whether parsing failed silently: sqlglot takes stray words for an expression, and unknown SQL for a command."""
    if isinstance(statement, exp.Command):
        return bool(re.search(r"\b(?:select|from)\b", statement.text("expression"), re.IGNORECASE))
    return isinstance(statement, (exp.Condition, exp.Alias))


def _outermost_queries(statement: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(statement, exp.Copy) and not statement.args.get("kind") and isinstance(statement.this, exp.Table):
        yield exp.select("*").from_(statement.this.copy())
    elif isinstance(statement, exp.Copy) and not statement.args.get("kind") and isinstance(statement.this, exp.Schema):
        columns = (exp.column(name.copy()) for name in statement.this.expressions)
        yield exp.select(*columns).from_(statement.this.this.copy())
    shared = None if isinstance(statement, exp.Query) else statement.args.get("with_")
    for node in statement.dfs(prune=lambda node: isinstance(node, exp.Query) or node is shared):
        if isinstance(node, exp.Query):
            query = node.unnest().copy()
            if shared and not query.args.get("with_"):
                query.set("with_", shared.copy())
            yield query


def _named(statement: exp.Expr) -> Iterator[tuple[str, str]]:
    ctes = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    tables: dict[int, list[exp.Table]] = {}
    for table in statement.find_all(exp.Table):
        if table.db or table.name.lower() not in ctes:
            tables.setdefault(id(table.find_ancestor(*_SCOPES)), []).append(table)
    selects = statement.find_all(exp.Select)
    aliases = {(id(select), item.alias.lower()) for select in selects for item in select.expressions}
    for column in statement.find_all(exp.Column):
        scope = column.find_ancestor(*_SCOPES)
        if scope is None or column.is_star or (not column.table and (id(scope), column.name.lower()) in aliases):
            continue
        for table in tables.get(id(scope), ()):
            if column.table.lower() in ("", table.alias_or_name.lower()):
                yield ".".join(part.name for part in table.parts), column.name
