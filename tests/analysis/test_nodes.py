from lineage_gate.model import Edge
from tests.diff.shop import project


def columns(lineage, node):
    return [column.name + "?" * column.inferred for column in lineage.nodes[node].columns]


def test_a_column_is_inferred_through_the_stars_of_later_models(tmp_path):
    lineage = project(tmp_path, {"a": "select * from raw.events", "b": "select * from @a", "c": "select kind from @b"})
    assert [columns(lineage, node) for node in ("source.raw.events", "model.a", "model.b")] == [["*", "kind?"]] * 3
    assert Edge("source.raw.events", "kind", "model.a", "kind", "direct") in lineage.edges
    assert [(found.code, found.node) for found in lineage.diagnostics] == [("unexpanded-star", "model.a")]


def test_a_star_carries_a_remainder_once_its_table_is_seen_to_declare_only_some_columns(tmp_path):
    star = {"a": "select * from raw.customers"}
    assert columns(project(tmp_path / "whole", star), "model.a") == ["id", "name", "country"]
    partial = project(tmp_path / "partial", star | {"b": "select nickname from raw.customers"})
    assert columns(partial, "model.a") == ["id", "name", "country", "*"]


def test_a_name_that_a_star_excluded_is_unknown_further_down(tmp_path):
    lineage = project(tmp_path, {"a": "select * exclude (secret) from raw.events", "b": "select secret from @a"})
    assert [found.node for found in lineage.diagnostics if found.code == "unknown-column"] == ["model.b"]


def test_targets(tmp_path):
    read = ["inner", "marts/in_marts", "exposed", "public", "listed"]
    files = dict.fromkeys(read, "select 1 as x") | {
        "leaf": " union all ".join(f"select x from @{name.rpartition('/')[2]}" for name in read),
        "lineage-gate.yml": "targets: ['list*']",
        "models/more.yml": """
            models: [{name: public, access: public}]
            exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('exposed')"]}]
        """,
    }
    targets = {node.name for node in project(tmp_path, files).nodes.values() if node.target}
    assert targets == {"leaf", "in_marts", "exposed", "public", "listed"}


def test_a_cycle_is_reported_with_its_path(tmp_path):
    models = {"a": "select x\nfrom @b", "b": "select x from @c", "c": "select x from @a", "d": "select 1 as y"}
    lineage = project(tmp_path, models)
    (cycle,) = (found for found in lineage.diagnostics if found.code == "cycle")
    assert (cycle.path, cycle.line) == ("models/a.sql", 2)
    assert "a -> b -> c -> a" in cycle.message
    assert lineage.nodes["model.d"].analysis == "complete"
