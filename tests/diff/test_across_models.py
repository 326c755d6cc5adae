from tests.diff.shop import diff, reached, verdicts

CHAIN = {
    "stg": "select id, status, amount from raw.orders",
    "mid": "select * from @stg",
    "mart": "select id, amount * 2 as doubled from @mid where status = 'paid'",
}
RENAMED = {
    "stg": "select id, status, amount as cents from raw.orders",
    "mart": "select id, cents * 2 as doubled from @mid where status = 'paid'",
}


def test_a_rename_is_followed_through_a_star_model(tmp_path):
    result = diff(tmp_path, CHAIN, RENAMED)
    assert verdicts(result) == ["column-renamed stg.amount", "rerouted mart"]
    assert result.proven == ("model.mart",)


def test_a_slip_fails_at_the_slip(tmp_path):
    result = diff(tmp_path, CHAIN, RENAMED | {"mart": RENAMED["mart"].replace("* 2", "* 3")})
    assert "!column-changed mart.doubled" in verdicts(result)
    assert result.proven == ()


def test_a_break_beside_a_rename_is_not_blamed_on_the_readers(tmp_path):
    result = diff(tmp_path, CHAIN, RENAMED | {"stg": RENAMED["stg"] + " where id > 0"})
    assert verdicts(result) == ["!column-renamed stg.amount", "!rows-changed stg"]


def test_a_filter_may_move_upstream_if_no_other_model_feels_it(tmp_path):
    moved = {"stg": CHAIN["stg"] + " where status = 'paid'", "mart": "select id, amount * 2 as doubled from @mid"}
    assert verdicts(diff(tmp_path / "a", CHAIN, moved)) == ["rerouted mart", "rows-changed stg"]
    result = diff(tmp_path / "b", CHAIN | {"other": "select id from @stg"}, moved)
    assert verdicts(result) == ["!rows-changed stg", "rerouted mart"]
    assert reached(result.findings[0]) == ["mid", "other"]


def test_an_expression_may_move_upstream_under_the_same_name(tmp_path):
    moved = {
        "stg": "select id, status, amount * 2 as amount from raw.orders",
        "mart": "select id, amount as doubled from @mid where status = 'paid'",
    }
    assert verdicts(diff(tmp_path, CHAIN, moved)) == ["column-changed stg.amount", "rerouted mart"]


def test_a_reader_may_move_to_a_model_that_was_already_there(tmp_path):
    before = CHAIN | {"direct": "select id from raw.orders where amount > 0"}
    assert verdicts(diff(tmp_path, before, {"direct": "select id from @mid where amount > 0"})) == ["rerouted direct"]


def test_a_rename_in_a_target_is_breaking_whoever_follows_it(tmp_path):
    before = CHAIN | {"lineage-gate.yml": "dialect: duckdb\ntargets: [mid]\n"}
    assert verdicts(diff(tmp_path, before, RENAMED)) == ["!column-renamed stg.amount", "rerouted mart"]


def test_an_incremental_model_is_not_looked_through(tmp_path):
    header = "{{ config(materialized='incremental') }} "
    result = diff(tmp_path, CHAIN | {"stg": header + CHAIN["stg"]}, RENAMED | {"stg": header + RENAMED["stg"]})
    assert verdicts(result) == ["!column-renamed stg.amount", "refresh-needed stg.amount"]


def test_a_volatile_model_is_not_looked_through(tmp_path):
    """Two readers of one table see the same draw; each with its own copy of the query does not."""
    before = {"stg": "select id, random() as draw from raw.orders", "mart": "select id, draw from @stg"}
    result = diff(tmp_path, before, {"mart": "select id, random() as draw from raw.orders"})
    assert {finding.node for finding in result.breaking} == {"model.mart"}


def test_proof_and_lookups_can_be_turned_off(tmp_path):
    config = {"lineage-gate.yml": "dialect: duckdb\nprove: false\n"}
    assert verdicts(diff(tmp_path / "a", CHAIN | config, RENAMED)) == [
        "!column-changed mart.doubled",
        "!column-renamed stg.amount",
    ]
    before = config | {"m": "select o.id from raw.orders as o"}
    after = {"m": "select o.id from raw.orders as o left join raw.customers as c on c.id = o.customer_id"}
    assert verdicts(diff(tmp_path / "b", before, after)) == ["!rows-changed m"]


def test_a_key_of_another_type_is_no_key(tmp_path):
    before = {"m": "select o.id from raw.orders as o"}
    after = {"m": "select o.id from raw.orders as o left join raw.customers as c on c.id = o.customer_id::text"}
    assert verdicts(diff(tmp_path, before, after)) == ["!rows-changed m"]


def test_a_column_that_the_key_determines_may_join_the_grouping(tmp_path):
    sql = "select {0}, count(*) as n from raw.orders as o join raw.customers as c on c.id = o.customer_id group by {0}"
    assert verdicts(diff(tmp_path / "a", {"m": sql.format("c.id")}, {"m": sql.format("c.id, c.name")})) == [
        "column-added m.name"
    ]
    assert "!rows-changed m" in verdicts(
        diff(tmp_path / "b", {"m": sql.format("c.id")}, {"m": sql.format("c.id, o.status")})
    )


def test_a_cast_that_loses_nothing_keeps_a_key(tmp_path):
    def with_cast(name, kind):
        before = {"stg": f"select id::{kind} as id, name from raw.customers", "m": "select o.id from raw.orders as o"}
        after = {"m": "select o.id from raw.orders as o left join @stg as c on c.id = o.customer_id"}
        return verdicts(diff(tmp_path / name, before | {"names": "select name from @stg"}, after))

    assert [with_cast(kind, kind) for kind in ("integer", "bigint", "varchar")] == [[], [], []]
    assert with_cast("lossy", "boolean") == ["!rows-changed m"]


def test_a_date_spine_over_a_grand_total_can_be_compared(tmp_path):
    sql = """select n from (select min(id) as low, {}(id) as high from raw.orders) as t,
        unnest(generate_series(t.low, t.high)) as u(n)"""
    result = diff(tmp_path, {"m": sql.format("max")}, {"m": sql.format("count")})
    assert verdicts(result) == ["!column-changed m.n", "!rows-changed m"]


def test_a_lookup_may_be_keyed_by_an_expression(tmp_path):
    before = {"m": "select o.id from raw.orders as o"}
    after = """
        with totals as (select lower(method) as kind, sum(amount) as total from raw.payments group by {})
        select o.id, t.total from raw.orders as o left join totals as t on t.kind = o.channel
    """
    assert verdicts(diff(tmp_path / "a", before, {"m": after.format("1")})) == ["column-added m.total"]
    assert "!rows-changed m" in verdicts(diff(tmp_path / "b", before, {"m": after.format("method")}))


def test_a_hard_coded_table_may_become_a_source(tmp_path):
    before = {"m": "select id from crm.people"}
    declared = "sources: [{{name: sales, schema: {}, tables: [{{name: people}}]}}]"
    after = {"m": "select id from {{ source('sales', 'people') }}"}
    same = diff(tmp_path / "a", before, after | {"models/crm.yml": declared.format("crm")})
    assert verdicts(same) == ["node-added sales.people", "rerouted m"]
    other = diff(tmp_path / "b", before, after | {"models/crm.yml": declared.format("erp")})
    assert verdicts(other) == ["!rows-changed m", "node-added sales.people"]


def test_a_source_may_be_renamed_if_it_keeps_its_table(tmp_path):
    def files(name, database):
        declared = f"sources: [{{name: {name}, database: {database}, schema: crm, tables: [{{name: people}}]}}]"
        return {"models/crm.yml": declared, "m": f"select id from {{{{ source('{name}', 'people') }}}}"}

    assert diff(tmp_path / "a", files("one", "db"), files("two", "db")).breaking == ()
    assert "!rows-changed m" in verdicts(diff(tmp_path / "b", files("one", "db"), files("two", "other_db")))
