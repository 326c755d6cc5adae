"""Runs a change case's SQL again on an example's JSON. It shares no code with the product, not even the templates."""

import datetime
import json
import random
import re
from collections import Counter
from decimal import Decimal
from functools import cache
from graphlib import TopologicalSorter

import duckdb

from tests.proof.labels import render
from tests.proof.shop import SOURCES, sides

MOST_ROWS = 8
_ORDERS = 3
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?")
_FROM_JSON = {bool: "boolean", int: "bigint", float: "double", str: "varchar"}


@cache
def _database():
    return duckdb.connect(config={"threads": 1, "enable_external_access": False}).execute("set TimeZone = 'UTC'")


def faults(case, finding):
    """What is wrong with the example of a finding, given as JSON."""
    example, name = finding["example"], finding["node"].removeprefix("model.")
    inputs = {_table_name(table["node"]): table for table in example["inputs"]}
    projects = [{own: render(text, macros) for own, text in models.items()} for models, macros in sides(case)]
    found = [*_broken_keys(case, inputs)]
    if sum(len(table["rows"]) for table in inputs.values()) > MOST_ROWS:
        found.append("too many rows")
    if _bag(example["old"]["rows"]) == _bag(example["new"]["rows"]):
        found.append("old and new are the same")
    read = {table for models in projects for table in re.findall(r"\b(?:raw|built)\.\w+", models[name].sql)}
    if read != inputs.keys():
        found.append(f"the node reads {sorted(read)}, but the inputs are {sorted(inputs)}")
    for side, models in zip(("old", "new"), projects, strict=True):
        declared = _declared_types(models, name)
        given = {table: inputs.get(table, {"columns": [], "rows": []}) for table in declared}
        inferred = {table: _typed_by_values(declared[table], given[table]) for table in declared}
        for typing, types in (("as declared", declared), ("by the values", inferred)):
            for order in range(_ORDERS):
                if fault := _mismatch(models[name].sql, types, given, order, example[side]):
                    found.append(f"{side}, typed {typing}, in order {order}: {fault}")
                    break
    return found


def _table_name(node):
    return node.removeprefix("source.") if node.startswith("source.") else f"built.{node.removeprefix('model.')}"


def _broken_keys(case, inputs):
    for table, column in (key.split(".") for key in case.get("unique", [])):
        given = inputs.get(f"raw.{table}")
        if given and column in given["columns"]:
            values = [value for row in given["rows"] if (value := row[given["columns"].index(column)]) is not None]
            if len(set(values)) < len(values):
                yield f"{table}.{column} repeats"


def _declared_types(models, name):
    """The columns of each table that the model reads. Those of other models come from building them with no rows."""
    types = {f"raw.{table}": columns for table, columns in SOURCES.items()}
    for own in TopologicalSorter({own: model.refs for own, model in models.items()}).static_order():
        if own == name:
            break
        empty = {table: {"columns": [], "rows": []} for table in types}
        described = _run(models[own].sql, types, empty, 0).description
        types[f"built.{own}"] = {column.lower(): str(kind) for column, kind, *_ in described}
    return {table: types[table] for table in re.findall(r"\b(?:raw|built)\.\w+", models[name].sql)}


def _typed_by_values(declared, given):
    """As someone would type them who has only the JSON. A column of nulls says nothing, so it keeps its type."""
    types = dict(declared)
    for place, column in enumerate(given["columns"]):
        values = [row[place] for row in given["rows"] if row[place] is not None]
        if not values or column not in declared:
            continue
        if all(isinstance(value, str) and _MOMENT.fullmatch(value) for value in values):
            types[column] = "date" if max(map(len, values)) == 10 else "timestamp"
        else:
            types[column] = _FROM_JSON[max(map(type, values), key=list(_FROM_JSON).index)]
    return types


def _run(sql, types, given, order):
    statements = ["create schema if not exists raw", "create schema if not exists built"]
    for table in sorted(set(re.findall(r"\b(?:raw|built)\.\w+", sql))):
        columns = ", ".join(f'"{column}" {kind}' for column, kind in types[table].items())
        statements.append(f"create or replace table {table} ({columns})")
        rows = [dict(zip(given[table]["columns"], row, strict=True)) for row in given[table]["rows"]]
        rows = [rows, rows[::-1], random.Random(order).sample(rows, len(rows))][min(order, 2)]
        if values := [f"({', '.join(_literal(row.get(column)) for column in types[table])})" for row in rows]:
            statements.append(f"insert into {table} values {', '.join(values)}")
    return _database().execute(";".join([*statements, sql]))


def _literal(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else json.dumps(value)


def _mismatch(sql, types, given, order, claimed):
    try:
        cursor = _run(sql, types, given, order)
        names, rows = [column.lower() for column, *_ in cursor.description], cursor.fetchall()
    except duckdb.Error as error:
        return str(error).splitlines()[0]
    if unknown := [column for column in claimed["columns"] if column.lower() not in names]:
        return f"the result has no {unknown}"
    rows = [[row[names.index(column.lower())] for column in claimed["columns"]] for row in rows]
    return None if _bag(rows) == _bag(claimed["rows"]) else f"the result is {rows}, not {claimed['rows']}"


def _bag(rows):
    return Counter(tuple(map(_comparable, row)) for row in rows)


def _comparable(value):
    """Numbers count by their value, to nine digits, and moments as their text."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return float(f"{float(value):.9g}"), "number"
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    if isinstance(value, dict):
        return tuple((name, _comparable(item)) for name, item in value.items())
    return str(value) if isinstance(value, datetime.date | datetime.timedelta) else value
