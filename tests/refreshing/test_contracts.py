"""A model that no longer fits its enforced contract."""

from dataclasses import replace

import pytest
import yaml

from lineage_gate import lineage_diff
from tests.refreshing.samples import STAGED, STG, compared, messages
from tests.support.dbt import EVENTS, ORDERS, lineage

BOTH = {"id": "int", "amount": "int"}


def contract(columns=BOTH, versions=None, **config):
    listed = [{"name": name, "data_type": kind} for name, kind in columns.items()]
    entry = {"name": "m", "config": {"materialized": "table", "contract": {"enforced": True}} | config}
    return {"models/m.yml": yaml.dump({"models": [entry | {"columns": listed} | (versions or {})]})}


def select(columns, source=STG):
    return {"m": f"select {columns} from {source}"}


FITS = contract() | select("id, amount")
STAR = contract(BOTH | {"status": "text"}) | select("*")
OPEN = contract() | select("*", EVENTS)
VERSIONS = {"versions": [{"v": 1, "columns": [{"include": "all", "exclude": ["amount"]}]}, {"v": 2}]}
VERSIONED = contract(versions=VERSIONS) | {"m_v1": f"select id from {STG}", "m_v2": f"select id, amount from {STG}"}
MORE = BOTH | {"status": "text", "tip": "int"}
COLUMNS = "adapter.get_columns_in_relation(source('raw', 'orders')) | map(attribute='name') | join(', ')"
LISTING, LISTED = {"listed": f"select {{{{ {COLUMNS} }}}} from {ORDERS}"}, "{{ ref('listed') }}"
NESTED = {"id": "int", "s": "struct", "s.a": "int"}

EDITS = {
    "extra": (FITS, select("id, amount, status"), "does not list status"),
    "missing": (FITS, select("id"), "lists amount, which its query does not give"),
    "renamed": (FITS, select("id, amount as total"), "does not list total"),
    "both edited": (FITS, contract(BOTH | {"status": "text"}) | select("id, amount, status"), None),
    "reordered": (FITS, select("amount, ID"), None),
    "through a star": (STAR, {"stg": STAGED.replace("id,", "id, 1 as one,")}, "does not list one"),
    "lost through a star": (STAR, {"stg": STAGED.replace(", status", "")}, "lists status"),
    "YAML gains": (FITS, contract(BOTH | {"tip": "int"}), "lists tip"),
    "YAML loses": (FITS, contract({"id": "int"}), "does not list amount"),
    "newly enforced": (select("id"), contract(), "lists amount"),
    "new model": ({}, contract() | select("id"), "lists amount"),
    "view": (FITS, contract(materialized="view") | select("id"), "lists amount"),
    "ephemeral": ({}, contract(materialized="ephemeral") | select("id"), None),
    "not enforced": ({}, contract(contract={"enforced": False}) | select("id"), None),
    "did not fit before": (contract() | select("id"), select("id, status"), None),
    "unknown columns": (OPEN, contract(BOTH | {"tip": "int"}), None),
    "beside unknown columns": (OPEN, select("*, 1 as one", EVENTS), "does not list one"),
    "a source may have more than it documents": (
        {},
        contract(BOTH | {"status": "text", "tip": "int"}) | select("*", "{{ source('raw', 'orders') }}"),
        None,
    ),
    "a template lists a source that may have more": ({}, LISTING | contract(MORE) | select("*", LISTED), None),
    "beside such a template": ({}, LISTING | contract(MORE) | select("id, amount, status", LISTED), "lists tip"),
    "a star over what a source documents": (FITS, select("*", ORDERS), "does not list status"),
    "a union makes a text": (
        {},
        contract({"id": "text"}) | {"m": f"select 1 as id union all select status from {STG}"},
        None,
    ),
    "the engine names a column": ({}, contract({"count": "int"}) | select("count(*)"), None),
    "quoted": ({}, contract({'"Order Id"': "int"}) | select('id as "Order Id"'), None),
    "nested": ({}, contract(NESTED) | select("id, {'a': 1} as s"), None),
    "versions": ({}, VERSIONED, None),
    "a version's excluded column": (VERSIONED, {"m_v1": f"select id, amount from {STG}"}, "does not list amount"),
    "type": (FITS, select("id, cast(amount as text) as amount"), "has amount as int, and its query gives text"),
    "type upstream": (FITS, {"stg": STAGED.replace("amount", "amount > 0 as amount")}, "its query gives boolean"),
    "type in doubt": (FITS, select("id, amount / 2 as amount"), None),
    "no type": (FITS, contract(BOTH | {"status": None}) | select("id, amount, status"), "no data_type for status"),
    "another kind of number": (FITS, select("id, cast(amount as decimal(9, 2)) as amount"), None),
    "null": (FITS, select("id, null as amount"), None),
    "incremental": (FITS, contract(materialized="incremental"), "on_schema_change must be"),
    "incremental that appends": (
        FITS,
        contract(materialized="incremental", on_schema_change="append_new_columns"),
        None,
    ),
}


@pytest.mark.parametrize(("before", "edits", "words"), EDITS.values(), ids=EDITS)
def test_the_fit(before, edits, words):
    found = messages(compared(before, edits), "broken-reference")
    assert [bool(words) and words in message for message in found] == ([True] if words else []), found


@pytest.mark.parametrize(("before", "count"), [("id", 0), ("id, amount", 1)])
def test_an_earlier_release_does_not_say_that_the_model_was_a_table(before, count):
    files = contract() | {"models/stg.sql": STAGED}
    old, new = (lineage(files | {"models/m.sql": select(columns)["m"]}) for columns in (before, "id"))
    old = replace(old, definitions={node: replace(own, build=None) for node, own in old.definitions.items()})
    assert len(messages(lineage_diff(old, new), "broken-reference")) == count
