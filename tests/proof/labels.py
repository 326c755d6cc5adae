"""Confirms the labels of the change cases by building both sides in DuckDB, on several seeded data sets."""

from __future__ import annotations

import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

import duckdb
import jinja2

from tests.proof.shop import CASES, SOURCES, sides

# Seed, share of NULLs, share of rows that are stored twice.
DATA_SETS = [(1, 0.1, 0.1), (2, 0.0, 0.0), (3, 0.3, 0.0), (4, 0.05, 0.25), (5, 0.15, 0.05)]
SIZES = {"customers": 14, "orders": 48, "products": 9, "order_items": 90, "payments": 60, "refunds": 24}
PARENTS = {
    "customer_id": "customers",
    "recipient_id": "customers",
    "referrer_id": "customers",
    "order_id": "orders",
    "product_id": "products",
    "payment_id": "payments",
}
WORDS = {
    "status": ["completed", "completed", "completed", "Completed", "pending", "cancelled", "returned"],
    "channel": ["web", "web", "app", "store", "phone"],
    "method": ["card", "card", "paypal", "voucher", "transfer"],
    "country": ["US", "US", "us", "DE", "FR", "GB"],
    "category": ["books", "games", "tools", "garden"],
    "name": ["Ada Moss", "ada moss", " Ben Ito ", "Cy Roy", "Di Park", "Eli", "Flo Diaz", ""],
    "email": ["ada@example.com", "Ada@Example.com", "ben@example.org", " cy@example.net", "di@shop.test", ""],
}
AMOUNTS = [-10, 0, 0, 10, 20, 50, 50, 100, 100, 250, 500]
MOMENTS = ["2023-12-31 23:59:59", "2024-01-01 00:00:00", "2024-03-31 00:00:00", "2024-03-31 18:30:00"]

Case = dict[str, Any]
Connection = duckdb.DuckDBPyConnection


@dataclass
class Model:
    sql: str
    refs: set[str]


@dataclass
class Table:
    types: dict[str, str]
    rows: list[dict[str, str]]

    def values(self, columns: list[str]) -> Counter[tuple[str, ...]]:
        return Counter(tuple(row[column] for column in columns) for row in self.rows)

    def kept_in(self, other: Table | None, columns: list[str]) -> bool:
        """Whether `other` has these columns with the same types and the same rows."""
        return (
            other is not None
            and all(other.types.get(column) == self.types[column] for column in columns)
            and self.values(columns) == other.values(columns)
        )


@dataclass
class Build:
    tables: dict[str, Table] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def keeps(self, before: Build, name: str) -> bool:
        old = before.tables[name]
        return old.kept_in(self.tables.get(name), list(old.types))

    def same_as(self, before: Build) -> bool:
        return self.tables.keys() == before.tables.keys() and all(
            list(table.types) == list(before.tables[name].types) and self.keeps(before, name)
            for name, table in self.tables.items()
        )


def literal(rng: random.Random, column: str, sql_type: str) -> str:
    """A random value, drawn so that ties, boundaries and orphan keys are common."""
    if column in PARENTS:
        return str(rng.randint(3, SIZES[PARENTS[column]] + 2))
    if sql_type == "varchar":
        return f"'{rng.choice(WORDS[column])}'"
    if sql_type == "boolean":
        return rng.choice(["true", "false"])
    if sql_type == "integer":
        return str(rng.randint(0, 5))
    if sql_type == "timestamp":
        moment = f"2024-{rng.randint(1, 6):02}-{rng.randint(1, 28):02} {rng.randint(0, 23):02}:15:00"
        return f"'{rng.choice(MOMENTS) if rng.random() < 0.3 else moment}'"
    return f"{rng.choice(AMOUNTS) if rng.random() < 0.5 else rng.uniform(0, 300):.2f}"


@cache
def load(seed: int, nulls: float, duplicates: float, unique: frozenset[str], *, reverse: bool = False) -> Connection:
    """An in-memory database that holds one data set in the schema `raw`, with no repeats in the `unique` keys."""
    rng = random.Random(seed)
    db = duckdb.connect(
        config={
            "threads": 1,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_access": False,
        }
    )
    db.execute("create schema raw")
    for table, columns in SOURCES.items():
        rows: list[str] = []
        copies = 1 if f"{table}.{next(iter(columns))}" in unique else 2
        for key in range(1, SIZES[table] + 1):
            rest = ["null" if rng.random() < nulls else literal(rng, *c) for c in list(columns.items())[1:]]
            rows += [f"({key}, {', '.join(rest)})"] * (copies if rng.random() < duplicates else 1)
        rng.shuffle(rows)
        db.execute(f"create table raw.{table} ({', '.join(f'{c} {t}' for c, t in columns.items())})")
        db.execute(f"insert into raw.{table} values {', '.join(rows[::-1] if reverse else rows)}")
    return db


def render(text: str, macros: str) -> Model:
    refs: set[str] = set()

    def ref(name: str) -> str:
        refs.add(name)
        return f"built.{name}"

    sql = jinja2.Template(macros + text, undefined=jinja2.StrictUndefined).render(
        ref=ref,
        source=lambda source, table: f"{source}.{table}",
        config=lambda **_: "",
        var=lambda _name, default: default,
        is_incremental=lambda: False,
    )
    return Model(sql, refs)


def cell(value: object) -> str:
    """A comparable form of a value; floats are rounded since summing order may vary."""
    return f"{value + 0.0:.10g}" if isinstance(value, float) else repr(value)


def build(db: Connection, models: dict[str, Model]) -> Build:
    result = Build()
    db.execute("drop schema if exists built cascade; create schema built")
    order = TopologicalSorter({name: model.refs & models.keys() for name, model in models.items()})
    for name in order.static_order():
        try:
            db.execute(f"create table built.{name} as\n{models[name].sql}")
        except duckdb.Error as error:
            result.errors[name] = str(error).splitlines()[0]
            continue
        relation = db.table(f"built.{name}")
        types = {c.lower(): str(t) for c, t in zip(relation.columns, relation.types, strict=True)}
        rows = [dict(zip(types, map(cell, row), strict=True)) for row in relation.fetchall()]
        result.tables[name] = Table(types, rows)
    return result


def differing(before: Build, after: Build, unaffected: set[str]) -> set[str]:
    """The before-side columns that vanish or differ, with rows told apart by `unaffected`."""
    found = set()
    for name, old in before.tables.items():
        anchors = [column for column in old.types if f"{name}.{column}" in unaffected]
        new = after.tables.get(name)
        found |= {f"{name}.{column}" for column in old.types if not old.kept_in(new, [*anchors, column])}
    return found


def check(case: Case) -> list[str]:
    """What is wrong with the case; empty when execution confirms all of its labels."""
    unique = frozenset(case.get("unique", []))
    if unknown := unique - {f"{table}.{next(iter(columns))}" for table, columns in SOURCES.items()}:
        return [f"listed as unique, but not the first column of a source: {', '.join(sorted(unknown))}"]
    databases = [load(*data_set, unique) for data_set in DATA_SETS]
    reversed_first = load(*DATA_SETS[0], unique, reverse=True)

    old, new = ({name: render(text, macros) for name, text in models.items()} for models, macros in sides(case))
    runs = [(build(db, old), build(db, new)) for db in databases]
    if errors := [error for before, _ in runs for error in before.errors.items()]:
        return [f"the before side does not build: {errors[0]}"]

    targets = old.keys() - {name for model in old.values() for name in model.refs}
    if not all(after.keeps(before, name) for before, after in runs for name in targets):
        verdict = "breaking"
    elif errors := [error for _, after in runs for error in after.errors.items()]:
        return [f"the after side does not build: {errors[0]}"]
    else:
        verdict = "unchanged" if all(after.same_as(before) for before, after in runs) else "non-breaking"

    problems = []
    if verdict != case["verdict"]:
        problems.append(f"labelled {case['verdict']}, but execution shows {verdict}")
    if not any(text != case["before"].get(name) for name, text in case["after"].items()) and (
        "macros_after" not in case
    ):
        problems.append("the case edits nothing")
    if not all(build(reversed_first, side).same_as(run) for side, run in zip((old, new), runs[0], strict=True)):
        problems.append("results depend on the order in which source rows are stored")

    affected, unaffected = set(case["affected"]), set(case["unaffected"])
    known = {f"{name}.{column}" for name, table in runs[0][0].tables.items() for column in table.types}
    seen = {column for before, after in runs for column in differing(before, after, unaffected)}
    findings = {
        "models that never have rows": {n for n in old if not any(before.tables[n].rows for before, _ in runs)},
        "not before-side columns": (affected | unaffected) - known,
        "listed as affected, but never differ": affected - seen,
        "listed as unaffected, but differ": unaffected & seen,
        "differ, but not listed as affected": seen - affected - unaffected,
    }
    return problems + [f"{what}: {', '.join(sorted(names))}" for what, names in findings.items() if names]


def main(wanted: str = "") -> int:
    problems = {case["id"]: check(case) for case in CASES if wanted in case["id"]}
    for name, found in problems.items():
        for problem in found:
            print(f"{name}: {problem}")
    confirmed = sum(not found for found in problems.values())
    print(f"{confirmed} of {len(problems)} cases confirmed")
    return 0 if 0 < confirmed == len(problems) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
