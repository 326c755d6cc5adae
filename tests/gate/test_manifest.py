"""Manifests and catalogs that real dbt wrote."""

import json
import random
import shutil
from pathlib import Path

import duckdb
import pytest

from lineage_gate import InputError, extract_lineage
from lineage_gate.api import project_from_manifest
from lineage_gate.model import Graph
from tests.gate.samples import findings
from tests.gate.warehouse import EVENTS, FILES, ORDERS, TABLES, export_columns
from tests.semantic.support import files_of
from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import run_dbt

SEMANTIC_FORMS = ("dbt_standalone", "dbt_embedded")
EDITS = {
    ORDERS: FILES[ORDERS].replace("+ 1", "+ 2"),
    EVENTS: FILES[EVENTS].replace("placed_at >", "placed_at >="),
    "dbt_project.yml": FILES["dbt_project.yml"].replace("rate: 2", "rate: 3"),
    "seeds/regions.csv": "code,region\nDE,EMEA\n",
}
# Each OLD becomes NEW. No edit is in the SQL of the model that it changes, as dbt compiles its first run.
REMOTE = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n"
    "on-run-start: ['create or replace macro net(x) as x * length(''OLD'')']",
    "profiles.yml": "shop: {target: prod, outputs: {prod: {type: duckdb, path: ':memory:'}}}",
    "models/by_function.sql": "select net(1) as a",
    "models/by_config.sql": "{{ config(meta={'k': 'OLD'}) }} select '{{ config.get('meta').k }}' as a",
    "models/rates.yml": "models: [{name: rates, latest_version: 1, versions: [{v: 1}, {v: 2}]}]",
    "models/rates_v1.sql": "select 1 as a",
    "models/rates_v2.sql": "select 2 as a",
    "models/by_version.sql": "select a from {{ ref('rates') }}",
    "macros/recent.sql": "{% macro recent() %}a > 'OLD'{% endmacro %}",
    "models/by_macro.sql": "{{ config(materialized='incremental') }}{% set later = is_incremental() %}"
    "select 'a' as a {% if later %} where {{ recent() }} {% endif %}",
    "models/wide.sql": "select 1 as a {{ ', 2 as b' if 'OLD'[0] == 'O' }}",
    "models/by_columns.sql": "select 0 as n {% for c in adapter.get_columns_in_relation(ref('wide')) %}, {{ c.name }}"
    "{% endfor %} from {{ ref('wide') }}",
    "seeds/limits.csv": "name\nOLD\n",
    "models/by_query.sql": "{% set found = run_query('select name from ' ~ ref('limits')) %}"
    "select '{{ found.rows[0][0] if execute }}' as a",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def dbt(project, name, *arguments):
        run_dbt(*arguments, "--target-path", "../target", "--log-path", "../logs", cwd=folder / project)
        shutil.copy(folder / "target/manifest.json", folder / f"{name}.json")

    folder = tmp_path_factory.mktemp("dbt")
    files = FILES | {"profiles.yml": FILES["profiles.yml"].replace("shop.duckdb", str(folder / "shop.duckdb"))}
    write(folder / "old", files)
    write(folder / "new", files | EDITS)
    write(folder / "before", REMOTE)
    write(
        folder / "after", {p: t.replace("OLD", "NEW").replace("_version: 1", "_version: 2") for p, t in REMOTE.items()}
    )
    for form in SEMANTIC_FORMS:
        write(folder / form, files_of(form))
    with duckdb.connect(folder / "shop.duckdb") as connection:
        connection.execute(TABLES)
    dbt("old", "parsed", "parse")
    dbt("old", "ci", "compile", "--target", "ci")
    dbt("old", "built", "build")
    dbt("old", "prod", "docs", "generate")
    shutil.copy(folder / "target/catalog.json", folder)
    dbt("new", "edited", "compile", "--target", "ci", "--no-partial-parse")
    for side in ("before", "after"):
        dbt(side, side, "build", "--full-refresh", "--no-partial-parse")
    for form in SEMANTIC_FORMS:
        dbt(form, form, "compile", "--no-partial-parse", "--no-populate-cache")
    with duckdb.connect(folder / "shop.duckdb") as connection:
        export_columns(connection, folder / "columns.csv")
    return folder


def check(folder, *arguments):
    return run("check", *arguments, "--format", "json", cwd=folder)


def test_a_compiled_manifest_has_the_lineage_of_its_project(built):
    ours, theirs = (extract_lineage(built / side, catalog=built / "catalog.json") for side in ("old", "prod.json"))
    assert theirs.diagnostics == ()
    assert theirs.edges == ours.edges
    assert {key: (n.shape, n.target) for key, n in theirs.nodes.items()} == {
        key: (n.shape, n.target) for key, n in ours.nodes.items()
    }
    assert theirs.definitions["source.raw.orders"].keys == (("id",),)
    assert theirs.definitions["source.raw.orders"].not_null == ("id",)
    assert theirs.locations["model.orders"].columns["total"] == ours.locations["model.orders"].columns["total"] == 11


def test_with_either_catalog_every_table_has_the_columns_that_the_warehouse_has(built):
    catalog = json.loads((built / "catalog.json").read_text())
    for file in ("catalog.json", "columns.csv"):
        nodes = extract_lineage(built / "prod.json", catalog=built / file).nodes
        for key, table in (catalog["nodes"] | catalog["sources"]).items():
            assert nodes[key.replace(".shop.", ".")].shape.columns == tuple(table["columns"]), (file, key)


def test_a_manifest_with_no_compiled_sql_has_edges_between_models(built):
    result = run("extract", "--manifest", "parsed.json", cwd=built)
    assert result.err.endswith("8 models: 0 complete, 0 partial, 8 opaque.\n")
    assert "Run `dbt compile`" in run("doctor", "--manifest", "parsed.json", cwd=built).out
    parsed, compiled = (Graph(extract_lineage(built / name)) for name in ("parsed.json", "prod.json"))
    assert parsed.parents("model.orders") == ["model.stg_orders", "seed.regions"]
    assert all(parsed.parents(node) == compiled.parents(node) for node in compiled.lineage.nodes)


@pytest.mark.parametrize("old", ["prod.json", "ci.json", "parsed.json", "old"])
@pytest.mark.parametrize("new", ["prod.json", "ci.json", "old"])
def test_another_target_run_or_form_of_one_project_is_no_change(built, old, new):
    assert findings(check(built, old, new)) == []


@pytest.mark.parametrize(("old", "new"), [("prod.json", "edited.json"), ("prod.json", "new"), ("old", "edited.json")])
def test_each_edit_breaks_with_a_manifest_on_either_side(built, old, new):
    found = {(node, column) for _, severity, node, column in findings(check(built, old, new)) if severity == "breaking"}
    assert {node for node, _ in found} == {"model.orders", "model.order_events", "model.scaled", "seed.regions"}
    assert {("model.orders", "total"), ("model.scaled", "scaled")} <= found


@pytest.mark.parametrize(
    ("old", "new"), [("before.json", "after.json"), ("before.json", "after"), ("before", "after.json")]
)
def test_an_edit_outside_a_models_own_sql_breaks_it(built, old, new):
    found = [each for each in check(built, old, new).json["findings"] if each["severity"] == "breaking"]
    reached = {place["node"] for each in found for place in (each, *each["impact"])}
    assert reached >= {f"model.{Path(path).stem}" for path in REMOTE if "/by_" in path}
    assert findings(check(built, old, new.replace("after", "before"))) == []


def test_an_edit_to_a_macro_or_a_schema_breaks_against_a_manifest(built, tmp_path):
    shutil.copytree(built / "old", tmp_path, dirs_exist_ok=True)
    macro = FILES["macros/cents.sql"].replace("100", "1000")
    write(tmp_path, {"macros/cents.sql": macro, ORDERS: FILES[ORDERS].replace("'marts'", "'finance'")})
    assert findings(check(built, "prod.json", tmp_path)) == [
        ("column-changed", "breaking", "model.stg_orders", "amount"),
        ("settings-changed", "breaking", "model.orders", None),
    ]
    assert ("model-unverified", "breaking", "model.stg_orders", None) in findings(check(built, "parsed.json", tmp_path))


@pytest.mark.parametrize("form", SEMANTIC_FORMS)
def test_the_semantic_layer_means_the_same_in_a_manifest(built, form):
    ours, theirs = (extract_lineage(built / side) for side in (form, f"{form}.json"))
    assert sum(node.kind == "metric" for node in theirs.nodes.values()) > 5
    assert theirs.edges == ours.edges
    assert findings(check(built, f"{form}.json", form)) == []


def test_a_metric_that_a_manifest_lacks_is_removed_but_a_cube_of_another_tool_is_not(built, tmp_path):
    extra = (
        "metrics: [{name: twice, label: Twice, type: derived, type_params: {expr: revenue * 2, metrics: [revenue]}}]"
    )
    cube = "cubes: [{name: sales, sql_table: days, measures: [{name: n, type: count}]}]"
    write(tmp_path, files_of("dbt_standalone") | {"models/extra.yml": extra, "cubes/sales.yml": cube})
    assert findings(check(built, tmp_path, "dbt_standalone.json")) == [
        ("node-removed", "breaking", "metric.twice", None)
    ]


def test_dbts_catalog_and_an_export_of_the_same_warehouse_do_not_drift(built):
    result = run("drift", "catalog.json", "columns.csv", "--project", "old", "--format", "json", cwd=built)
    assert (result.code, findings(result)) == (0, [])


def test_a_seed_that_dbt_did_not_hash_is_a_diagnostic(built):
    document = json.loads((built / "prod.json").read_text())
    document["nodes"]["seed.shop.regions"]["checksum"] = {"name": "path", "checksum": "seeds/regions.csv"}
    diagnostics = project_from_manifest(json.dumps(document).encode())[1].diagnostics
    assert [found.code for found in diagnostics if found.node == "seed.regions"] == ["large-seed"]


def test_dbts_other_files_are_refused_as_a_side(built):
    assert "Use `lineage-gate drift`" in check(built, "catalog.json", "old").err
    assert "is dbt's run-results" in check(built, "target/run_results.json", "old").err
    assert "is not a catalog" in check(built, "old", "new", "--catalog", "prod.json").err
    for data in (b"{}", (built / "catalog.json").read_bytes(), (built / "prod.json").read_bytes()[:5000]):
        with pytest.raises(InputError, match="dbt compile"):
            project_from_manifest(data)


def test_a_damaged_manifest_is_refused_or_read_but_never_a_crash(built):
    document = json.loads((built / "prod.json").read_text())
    document = {key: document[key] for key in ("metadata", "nodes", "sources", "exposures")} | {
        "macros": {key: macro for key, macro in document["macros"].items() if key.startswith("macro.shop.")}
    }
    entries = [entry for part in ("nodes", "sources", "exposures", "macros") for entry in document[part].values()]
    holders = [document, document["metadata"], *entries, *(entry["config"] for entry in entries if "config" in entry)]
    chance, refused = random.Random(1), 0
    for _ in range(120):
        holder = chance.choice(holders)
        key = chance.choice(sorted(holder))
        kept, holder[key] = holder[key], chance.choice([None, 3, "x", [3], {"x": 3}])
        try:
            project_from_manifest(json.dumps(document).encode())
        except InputError:
            refused += 1
        holder[key] = kept
    assert refused > 5
