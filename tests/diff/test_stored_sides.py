"""Baselines that another generator wrote, or that hold no SQL."""

import json

from lineage_gate import lineage_diff, lineage_from_json, lineage_json
from tests.diff.shop import project, verdicts

MODELS = {
    "stg": "select id, customer_id, amount from raw.orders",
    "mart": "select customer_id, sum(amount) as total from @stg group by 1",
}
EDITED = MODELS | {"mart": MODELS["mart"].replace("sum", "avg")}


def stored(lineage, change):
    document = json.loads(lineage_json(lineage))
    change(document)
    return lineage_from_json(json.dumps(document))


def as_an_older_generator_wrote_it(document):
    """It found other edges and columns, and rendered the same template to other SQL."""
    document["generator"] = {"lineage-gate": "0.0.1", "sqlglot": "25.0.0"}
    document["edges"] = [edge | {"type": "derived"} for edge in document["edges"] if edge["target_column"] == "total"]
    next(node for node in document["nodes"] if node["id"] == "model.stg")["columns"].pop()
    definition = document["definitions"]["model.stg"]
    definition["sql"] = definition["sql"].replace("amount", "amount + 0 as amount")


def test_another_generator_raises_no_finding_on_an_unchanged_project(tmp_path):
    lineage = project(tmp_path, MODELS)
    assert verdicts(lineage_diff(stored(lineage, as_an_older_generator_wrote_it), lineage)) == []


def test_another_generator_hides_no_edit(tmp_path):
    baseline = stored(project(tmp_path / "old", MODELS), as_an_older_generator_wrote_it)
    assert verdicts(lineage_diff(baseline, project(tmp_path / "new", EDITED))) == ["!column-changed mart.total"]


def test_naming_the_dialect_is_no_change(tmp_path):
    models = {"m": "select id / 2 as half, rank() over (order by amount) as place from raw.orders"}
    generic = project(tmp_path / "old", models | {"lineage-gate.yml": "{}"})
    assert verdicts(lineage_diff(generic, project(tmp_path / "new", models))) == []


def test_edges_and_expressions_decide_where_a_side_has_no_sql(tmp_path):
    baseline = stored(project(tmp_path / "old", MODELS), lambda document: document.pop("definitions"))
    assert verdicts(lineage_diff(baseline, project(tmp_path / "same", MODELS))) == []
    (finding,) = lineage_diff(baseline, project(tmp_path / "new", EDITED)).findings
    assert finding.message == "changed edge stg.amount -> mart.total: SUM(amount) => AVG(amount)"


def test_edges_decide_where_nothing_else_differs(tmp_path):
    lineage = project(tmp_path, MODELS)

    def drop_an_edge(document):
        document["edges"] = [edge for edge in document["edges"] if edge["target_column"] != "total"]

    (finding,) = lineage_diff(lineage, stored(lineage, drop_an_edge)).findings
    assert (finding.severity, [edge.change for edge in finding.edges]) == ("breaking", ["removed"])
