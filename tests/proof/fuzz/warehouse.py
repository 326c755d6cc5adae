"""DuckDB, with several data sets that hold NULLs, duplicates and an empty table."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

import duckdb

from tests.proof.fuzz.algebra import KEYED_SOURCE, SOURCES

# The rows of each source before duplicates, and the share of NULLs.
_DATA_SETS = (((9, 8, 5), 0.15), ((7, 9, 4), 0.3), ((4, 0, 2), 0.1))
_MISSING_NAME = re.compile(r"not found|does not exist|does not have a column|Ambiguous reference")
MODEL_NAME = re.compile(r"\bm\d+[rx]?\b")


class CannotRun(Exception):
    """DuckDB refuses the query for a reason other than a missing or ambiguous name."""


@dataclass(frozen=True)
class Table:
    types: dict
    data_sets: tuple

    def values(self, names):
        positions = [list(self.types).index(name) for name in names]
        return [Counter(tuple(row[position] for position in positions) for row in rows) for rows in self.data_sets]

    def is_kept_in(self, other, names):
        """Whether the other has these columns, with the same types and the same rows."""
        has_all = other is not None and all(other.types.get(name) == self.types[name] for name in names)
        return has_all and self.values(names) == other.values(names)

    def is_unique_on(self, name):
        return all(count == 1 for counts in self.values([name]) for count in counts.values())


def _rows(rng, table, size, nulls):
    def value():
        return "null" if rng.random() < nulls else rng.randint(0, 3)

    keys = [*range(size - 1), "null"] if table == KEYED_SOURCE else [value() for _ in range(size)]
    rows = [f"({key}, {', '.join(str(value()) for _ in SOURCES[table][1:])})" for key in keys]
    return rows if table == KEYED_SOURCE else rows + rows[: size // 4]


@cache
def _databases(shuffle):
    """Each `shuffle` stores the same rows in another order. The even ones run the SQL as written, unoptimised."""
    databases = []
    for seed, (sizes, nulls) in enumerate(_DATA_SETS):
        rng = random.Random(seed)
        database = duckdb.connect(config={"threads": 1, "enable_external_access": False})
        database.execute("create schema raw" + "; pragma disable_optimizer" * (shuffle % 2 == 0))
        for (table, names), size in zip(SOURCES.items(), sizes, strict=True):
            rows = _rows(rng, table, size, nulls)
            random.Random(shuffle).shuffle(rows)
            database.execute(f"create table {table} ({', '.join(f'{name} integer' for name in names)})")
            if rows:
                database.execute(f"insert into {table} values {', '.join(rows)}")
        databases.append(database)
    return databases


@lru_cache(maxsize=256)
def _run(sql, shuffle):
    results = []
    try:
        for database in _databases(shuffle):
            results.append(database.execute(sql).fetchall())
    except duckdb.Error as error:
        if isinstance(error, duckdb.InternalException | duckdb.FatalException):
            _databases.cache_clear()
        if isinstance(error, duckdb.BinderException | duckdb.CatalogException) and _MISSING_NAME.search(str(error)):
            return None
        raise CannotRun(f"{error}\n{sql}") from error
    return Table({name: str(kind) for name, kind, *_ in database.description}, tuple(results))


def build(texts, name, shuffle=0):
    """The content of one model, or None if it or a model that it reads names something that is not there."""
    if name not in texts:
        return None
    needed = set(MODEL_NAME.findall(texts[name]))
    for other in reversed(texts):
        needed.update(MODEL_NAME.findall(texts[other]) if other in needed else ())
    parents = ", ".join(f"{other} as materialized ({sql})" for other, sql in texts.items() if other in needed)
    return _run(f"with {parents} select * from ({texts[name]})" if parents else texts[name], shuffle)


def is_steady(texts, name):
    """Whether a model's content depends neither on the order of the stored rows nor on DuckDB's optimiser."""
    first, *others = (build(texts, name, shuffle) for shuffle in range(8))
    return first is None or all(first.is_kept_in(other, list(first.types)) for other in others)
