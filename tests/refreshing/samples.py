"""Small projects whose models keep rows."""

from lineage_gate import lineage_diff, lineage_from_json, lineage_json
from tests.support.dbt import EVENTS, ORDERS, lineage

LATER = "{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}"
STAGED = f"select id, amount, status from {ORDERS}"
STG = "{{ ref('stg') }}"
LOG = "{{ ref('log') }}"
OLD = "1 as id, cast(2 as int) as amount"
COLUMN_EDITS = {
    "added": f"{OLD}, 3 as tip",
    "removed": "1 as id",
    "renamed": OLD.replace("amount", "total"),
    "retyped": OLD.replace("int", "varchar"),
    "widened": OLD.replace("int", "bigint"),
    "reordered": "cast(2 as int) as amount, 1 as id",
}


def model(columns="id, amount", source=STG, rest=LATER, **config):
    settings = ", ".join(f"{key}={value!r}" for key, value in ({"materialized": "incremental"} | config).items())
    return f"{{{{ config({settings}) }}}}\nselect {columns} from {source} {rest}"


def open_star(columns="*", **config):
    return model(columns, EVENTS, **config)


def compared(before, edits, dialect="duckdb"):
    """The diff of models given by name. Their artifacts must give the same."""
    files = [
        {name if "/" in name else f"models/{name}.sql": text for name, text in own.items()} for own in (before, edits)
    ]
    start = {"models/stg.sql": STAGED} | files[0]
    sides = lineage(start, dialect), lineage(start | files[1], dialect)
    diff = lineage_diff(*sides)
    stored = lineage_diff(*(lineage_from_json(lineage_json(side)) for side in sides))
    assert (stored.refreshes, stored.false_changes) == (diff.refreshes, diff.false_changes)
    assert [own.key for own in stored.findings] == [own.key for own in diff.findings]
    return diff


def reasons(listed):
    return {own.node.partition(".")[2]: own.reason for own in listed}


def messages(diff, rule):
    return [own.message for own in diff.findings if own.rule == rule]
