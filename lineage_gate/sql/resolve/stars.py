"""Expanding a star in a select list, with EXCEPT, REPLACE and RENAME."""

from __future__ import annotations

import re

from sqlglot import exp

from lineage_gate.model import REMAINDER
from lineage_gate.sql.plan import Call, Output, Ref, Source, Value
from lineage_gate.sql.resolve.expressions import resolve
from lineage_gate.sql.resolve.scope import Scope


def is_star(item: exp.Expr) -> bool:
    return isinstance(item, exp.Star) or (isinstance(item, exp.Column) and isinstance(item.this, exp.Star))


def expand_star(item: exp.Expr, scope: Scope) -> list[Output]:
    """The named columns. What the star carries beyond them goes to the select's remainder."""
    star = item if isinstance(item, exp.Star) else item.this
    sources, entries = scope.sources, scope.star_order
    if isinstance(item, exp.Column):
        source = scope.source_named([part.name.lower() for part in item.parts[:-1]])
        if source is None:
            _add_remainder(scope, resolve(item, scope), item)
            return []
        sources, entries = [source], [(source, output) for output in source.query.outputs]

    dropped = [_dropped(column, sources, scope) for column in star.args.get("except_") or []]
    replaced = {alias.alias.lower(): alias for alias in star.args.get("replace") or []}
    renamed = {alias.this.name.lower(): alias.alias for alias in star.args.get("rename") or []}
    listed = {output.name.lower() for _, output in entries}
    named = [name for name in {**replaced, **renamed} if name not in listed]
    entries = [*entries, *((None, Output(name, scope.column([exp.to_identifier(name)], item))) for name in named)]

    outputs = []
    for source, output in entries:
        name = output.name.lower()
        if (None, name) in dropped or (source, name) in dropped or not _fits(name, star.args.get("ilike")):
            continue
        if name in replaced:
            outputs.append(Output(output.name, resolve(replaced[name].this, scope), replaced[name]))
        else:
            value = Ref(source, output) if source else output.value
            outputs.append(Output(renamed.get(name, output.name), value, item, True, output.stored_name))
    for source in sources:
        gone = {name for owner, name in dropped if owner in {None, source}} | set(named)
        _carry_unlisted(source, gone | (set(scope.merged) if item is star else set()), star, scope)
    return outputs


def _dropped(column: exp.Expr, sources: list[Source], scope: Scope) -> tuple[Source | None, str]:
    qualifier = column.text("table").lower()
    owner = scope.source_named([qualifier]) if qualifier else None
    name = column.name.lower()
    if not any(source.query.listed(name) or source.query.open_tables(name) for source in sources):
        # Spark and ClickHouse can drop a field of a struct, or ignore a name that is not there.
        broken = scope.context.dialect not in {"clickhouse", "databricks", "spark"}
        message = f"unknown column `{name}`: the star that excludes it does not have it."
        scope.context.report("unknown-column", message, column, name, broken=broken)
    return owner, name


def _fits(name: str, pattern: exp.Expr | None) -> bool:
    if pattern is None:
        return True
    parts = ({"%": ".*", "_": "."}.get(character) or re.escape(character) for character in pattern.name.lower())
    return re.fullmatch("".join(parts), name) is not None


def _carry_unlisted(source: Source, gone: set[str], star: exp.Expr, scope: Scope) -> None:
    query = source.query
    if query.open_tables():
        scope.select.open_stars.append((source, frozenset(gone)))
    if query.remainder:
        left_out = sorted(name for name in gone if not query.listed(name))
        left_out += [f"ilike {star.args['ilike'].name}"] if star.args.get("ilike") else []
        rest = Ref(source, query.remainder)
        _add_remainder(scope, Call(f"less:{left_out}", [rest], "carry", star) if left_out else rest, star)


def _add_remainder(scope: Scope, value: Value, star: exp.Expr) -> None:
    select = scope.select
    if select.remainder:
        value = Call("both", [select.remainder.value, value], "carry", star)
    select.remainder = Output(REMAINDER, value, star, starred=True)
