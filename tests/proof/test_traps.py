"""Breaks that one run of both sides in DuckDB cannot show: they need a key's history, state, chance or another plan."""

import pytest

from tests.diff.shop import diff

ORDERS = "select o.id from raw.orders as o"
JOINED = ORDERS + " left join @paid as p on p.k = o.id"
WIDER = JOINED.replace("o.id from", "o.id, o.amount from")
KEY = {"models/keys.yml": "models: [{name: paid, columns: [{name: k, data_tests: [unique]}]}]"}
REPEATING, ONCE = "select order_id as k from raw.payments", "select distinct order_id as k from raw.payments"
TWO_STEPS = {"stg": REPEATING, "paid": "select k from @stg", "mart": JOINED}
INCREMENTAL = "{{ config(materialized='incremental', unique_key='id') }} select "
WATERMARK = " from raw.orders {% if is_incremental() %} where id > (select max(mark) from {{ this }}) {% endif %}"
SELF_JOIN = "select a.n from {} as a join raw.orders as b on a.n = b.id"
NUMBERS = "(select id as n from raw.orders{})"


def alone(old, new):
    return {"mart": old}, {"mart": new}


TRAPS = {
    "a new key's column was another before": (
        {"paid": REPEATING, "mart": JOINED},
        KEY | {"paid": "select id as k from raw.payments", "mart": WIDER},
    ),
    "a new key holds only since an edit further up": (TWO_STEPS, KEY | {"stg": ONCE, "mart": WIDER}),
    "the same, and the join goes": (TWO_STEPS, KEY | {"stg": ONCE, "mart": ORDERS}),
    "the same, and the reader is not edited": (TWO_STEPS, KEY | {"stg": ONCE}),
    "a key test outlives its DISTINCT": (KEY | {"paid": ONCE, "mart": JOINED}, {"paid": REPEATING}),
    "a key is compared under a collation": alone(
        ORDERS,
        ORDERS + " left join (select distinct method from raw.payments) as p on p.method = o.status collate nocase",
    ),
    "a text key is compared with a number": alone(
        ORDERS, ORDERS + " left join (select distinct lower(method) as k from raw.payments) as p on p.k = o.id * 1"
    ),
    "an incremental model merges on another value": (
        {"stg": INCREMENTAL + "id, amount from raw.orders", "mart": "select amount from @stg"},
        {"stg": INCREMENTAL + "customer_id as id, amount from raw.orders"},
    ),
    "an incremental model loses its key column": (
        {"stg": INCREMENTAL + "id, amount from raw.orders", "mart": "select amount from @stg"},
        {"stg": INCREMENTAL + "amount from raw.orders"},
    ),
    "only the next run reads the column": (
        {"stg": INCREMENTAL + "id, amount, id as mark" + WATERMARK, "mart": "select amount from @stg"},
        {"stg": INCREMENTAL + "id, amount, customer_id as mark" + WATERMARK},
    ),
    "a filter moves into an incremental model": (
        {"stg": INCREMENTAL + "id, status from raw.orders", "mart": "select id from @stg where status = 'open'"},
        {"stg": INCREMENTAL + "id, status from raw.orders where status = 'open'", "mart": "select id from @stg"},
    ),
    "one random number becomes two": alone(
        "with r as (select random() as x from raw.orders) select x as a, x as b from r",
        "select random() as a, random() as b from raw.orders",
    ),
    "BETWEEN draws once": alone(
        ORDERS + " where random() between 0.2 and 0.4", ORDERS + " where random() >= 0.2 and random() <= 0.4"
    ),
    "a filter moves below a sample": alone(
        "select id from (select * from raw.orders using sample 5) where amount > 0",
        "select id from (select * from raw.orders where amount > 0) using sample 5",
    ),
    "a sort moves below a join": alone(
        SELF_JOIN.format(NUMBERS.format("")) + " order by a.n limit 3",
        SELF_JOIN.format(NUMBERS.format(" order by id")) + " limit 3",
    ),
    "a sort moves below DISTINCT": alone(
        f"select distinct n from {NUMBERS.format('')} order by n limit 3",
        f"select distinct n from {NUMBERS.format(' order by id')} limit 3",
    ),
    "a reader aggregates in its input's order": (
        {"stg": "select status from raw.orders order by id", "mart": "select string_agg(status) as s from @stg"},
        {"stg": "select status from raw.orders order by id desc"},
    ),
}


@pytest.mark.parametrize(("before", "after"), TRAPS.values(), ids=TRAPS)
def test_the_break_is_found_and_reaches_the_target(before, after, tmp_path):
    result = diff(tmp_path, before, after)
    assert not result.old.diagnostics
    assert "model-unverified" not in {finding.rule for finding in result.findings}
    assert "model.mart" in {place.node for finding in result.breaking for place in (finding, *finding.impact)}
