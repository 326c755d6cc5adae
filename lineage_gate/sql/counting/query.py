"""The query that counts how two builds of one table differ.

It stacks the builds and groups them, and never joins them. Every engine groups NULL with NULL, while they differ in
FULL JOIN, in null-safe equality and in what an unmatched row holds. And a key that repeats cannot multiply rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lineage_gate.sql.counting.names import SqlName, literal
from lineage_gate.sql.syntax import traits


class ColumnPair(NamedTuple):
    label: str
    old: SqlName
    new: SqlName
    form: str
    """See `comparable_form`."""


class CurrentRows(NamedTuple):
    """The columns by which a snapshot marks the rows that are still true."""

    valid_to: SqlName
    has_far_end: bool
    """Whether a current row has a date in the future there, and not NULL."""
    is_deleted: SqlName | None


class BuiltTable(NamedTuple):
    name: Sequence[SqlName]
    current: CurrentRows | None = None


class _Count(NamedTuple):
    measure: str
    column: str
    sql: str


@dataclass(frozen=True, slots=True)
class TablePair:
    label: str
    old: BuiltTable
    new: BuiltTable
    key: Sequence[ColumnPair] | None
    """Empty for a table of one row, and None where no key is known."""
    columns: Sequence[ColumnPair]


def counting_query(pair: TablePair, dialect: str) -> str:
    """One statement, whose result has a row for each count."""
    keys = {f"k{at}": own for at, own in enumerate(pair.key or (), 1)}
    values = {f"c{at}": own for at, own in enumerate(pair.columns, 1)}
    old, new = (_rows_of(table, dialect) for table in (pair.old, pair.new))
    old_items = (f"{_value(own.old, own.form, dialect)} AS {alias}" for alias, own in (keys | values).items())
    new_items = (f"{_value(own.new, own.form, dialect)} AS {alias}" for alias, own in (keys | values).items())
    stacked = [*_select(["1 AS side", *old_items]), old, "UNION ALL", *_select(["-1 AS side", *new_items]), new]
    # Equal rows cancel out, so that the later steps see only those that differ.
    unequal = [f"SELECT {', '.join([*keys, *values, 'SUM(side) AS surplus'])}", "FROM stacked"]
    unequal += [*_group_by([*keys, *values]), "HAVING SUM(side) <> 0"]
    compared = {} if pair.key is None else values
    per_key = [
        "SUM(CASE WHEN surplus > 0 THEN surplus ELSE 0 END) AS n_old",
        "SUM(CASE WHEN surplus < 0 THEN -surplus ELSE 0 END) AS n_new",
        *(f"CASE WHEN COUNT(DISTINCT {c}) = 2 OR COUNT({c}) = 1 THEN 1 ELSE 0 END AS {c}_differs" for c in compared),
    ]
    counts = _counts(compared)
    steps = {
        "stacked": stacked,
        "unequal": unequal,
        "by_key": [*_select(per_key), "FROM unequal", *_group_by(keys)],
        "totals": [*_select(f"SUM({own.sql}) AS n{at}" for at, own in enumerate(counts, 3)), "FROM by_key"],
        "old_size": [f"SELECT COUNT(*) AS n1 {old}"],
        "new_size": [f"SELECT COUNT(*) AS n2 {new}"],
        "measures": _measures([_Count("rows in old", "", ""), _Count("rows in new", "", ""), *counts], dialect),
    }
    # A line break within a name is part of it, so each item is indented as a whole.
    ctes = ",\n".join("\n  ".join([f"{name} AS (", *lines]) + "\n)" for name, lines in steps.items())
    picked = " ".join(f"WHEN {at} THEN n{at}" for at in range(1, len(counts) + 3))
    return (
        f"WITH {ctes}\n"
        f"SELECT {literal(pair.label, dialect)} AS table_name, measure, column_name,\n"
        f"  COALESCE(CASE place {picked} END, 0) AS row_count\n"
        "FROM measures CROSS JOIN totals CROSS JOIN old_size CROSS JOIN new_size\n"
        "ORDER BY place;"
    )


def _counts(compared: dict[str, ColumnPair]) -> list[_Count]:
    """Each with what one key adds to it."""
    if not compared:
        return [_Count("only in old", "", "n_old"), _Count("only in new", "", "n_new")]
    paired, smaller = "n_old = 1 AND n_new = 1", "CASE WHEN n_old < n_new THEN n_old ELSE n_new END"
    return [
        _Count("only in old", "", "CASE WHEN n_old > n_new THEN n_old - n_new ELSE 0 END"),
        _Count("only in new", "", "CASE WHEN n_new > n_old THEN n_new - n_old ELSE 0 END"),
        *(
            _Count("differs", own.label, f"CASE WHEN {paired} THEN {c}_differs ELSE 0 END")
            for c, own in compared.items()
        ),
        _Count("differs, key repeats", "", f"CASE WHEN {paired} THEN 0 ELSE {smaller} END"),
    ]


def _measures(counts: Sequence[_Count], dialect: str) -> list[str]:
    source = " FROM dual" if dialect in traits.SELECT_NEEDS_FROM else ""
    first, *others = ((literal(own.measure, dialect), literal(own.column, dialect)) for own in counts)
    return [
        f"SELECT 1 AS place, {first[0]} AS measure, {first[1]} AS column_name{source}",
        *(f"UNION ALL SELECT {at}, {measure}, {column}{source}" for at, (measure, column) in enumerate(others, 2)),
    ]


def _rows_of(table: BuiltTable, dialect: str) -> str:
    """The FROM and WHERE. The alias has no AS before it, which Oracle refuses."""
    sql = f"FROM {'.'.join(part.sql(dialect) for part in table.name)} t"
    if current := table.current:
        end = f"t.{current.valid_to.sql(dialect)}"
        sql += (
            f" WHERE ({end} IS NULL OR {end} > CURRENT_TIMESTAMP)" if current.has_far_end else f" WHERE {end} IS NULL"
        )
        sql += f" AND t.{current.is_deleted.sql(dialect)} = 'False'" if current.is_deleted else ""
    return sql


def _value(column: SqlName, form: str, dialect: str) -> str:
    return form.replace("{}", f"t.{column.sql(dialect)}")


def _select(items: Iterable[str]) -> list[str]:
    *others, last = items
    return ["SELECT", *(f"  {item}," for item in others), f"  {last}"]


def _group_by(aliases: Iterable[str]) -> list[str]:
    return [f"GROUP BY {listed}"] if (listed := ", ".join(aliases)) else []
