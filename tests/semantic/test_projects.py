"""Where definitions are found, and what a dbt project's settings, vars and packages do to them."""

import pytest

from tests.semantic.support import breaking, edited, files_of, findings, lineage_of, named, reached
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

FORMS = ("dbt_standalone", "dbt_embedded")
PACKAGE = {
    "dbt_project.yml": "name: ads\nvars: {rate: 2}",
    "models/clicks.sql": "select id, cost from raw.clicks",
    "models/ads.yml": """
        semantic_models:
          - name: clicks
            model: ref('clicks')
            measures: [{name: spend, agg: sum, expr: "cost * {{ var('rate') }}"}]
        metrics:
          - {name: ad_spend, type: simple, type_params: {measure: spend}}
    """,
}


def with_settings(files, text):
    return files | {"dbt_project.yml": f"{files['dbt_project.yml']}{text}\n"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("metrics: {bookshop: {growth: {+enabled: false}}}", ["node-removed growth"]),
        ("metrics: {bookshop: {elsewhere: {+enabled: false}}}", []),
        (
            "semantic-models: {bookshop: {regions: {+enabled: \"{{ var('on', false) }}\"}}}",
            ["broken-reference european_revenue", "node-removed regions"],
        ),
        (
            "saved-queries: {+enabled: false}",
            ["node-removed weekly_sales", "node-removed weekly_sales.weekly_sales_table"],
        ),
    ],
)
def test_the_project_file_may_disable_definitions(form, settings, expected):
    assert named(breaking(findings(form, with_settings(files_of(form), settings)))) == expected


def test_a_metrics_own_config_beats_the_project_file():
    files = edited("dbt_standalone", "label: Growth", "label: Growth\n    config: {enabled: true}")
    assert findings(files, with_settings(files, "metrics: {bookshop: {growth: {+enabled: false}}}")) == ()


def test_the_project_file_may_move_an_export():
    files = edited("dbt_standalone", ", schema: exports", "")
    assert findings("dbt_standalone", with_settings(files, "saved-queries: {+schema: exports}")) == ()
    found = findings("dbt_standalone", with_settings(files, "saved-queries: {+schema: other}"))
    assert named(breaking(found)) == ["settings-changed weekly_sales.weekly_sales_table"]


@pytest.mark.parametrize(
    ("form", "key", "values", "changed"),
    [
        ("dbt_standalone", "window", ("7 days", "8 days"), "weekly_revenue"),
        ("dbt_standalone", "fill_nulls_with", ("0", "1"), "costs"),
        ("dbt_standalone", "window_choice", ("max", "min"), "balances.credit"),
        ("dbt_embedded", "percentile", ("0.9", "0.5"), "orders.large_order_size"),
        ("dbt_embedded", "offset_window", ("1 month", "1 year"), "growth"),
    ],
)
def test_any_setting_may_come_from_a_var(form, key, values, changed):
    files = edited(form, f"{key}: {values[0]}", f"{key}: \"{{{{ var('it') }}}}\"")
    same, other = (with_settings(files, f"vars: {{it: {value}}}") for value in values)
    assert findings(form, same) == ()
    assert named(breaking(findings(same, other))) == [f"column-changed {changed}"]


@pytest.mark.parametrize(
    ("key", "taken", "others", "node"),
    [("expr", "cost", ("0", "1"), "orders"), ("window", "7 days", ("1 day", "2 days"), "weekly_revenue")],
)
def test_an_edit_to_an_untaken_branch_is_reported(key, taken, others, node):
    texts = (f"\"{{% if target.name == 'dev' %}}{other}{{% else %}}{taken}{{% endif %}}\"" for other in others)
    found = findings(*(edited("dbt_standalone", f"{key}: {taken}", f"{key}: {text}") for text in texts))
    assert (named(found), breaking(found)) == ([f"branch-unchecked {node}"], [])


@pytest.mark.parametrize(("folder", "entry"), [("dbt_packages/ads", "package: acme/ads"), ("ads", "local: ads")])
def test_the_metrics_of_a_package_are_read(folder, entry):
    board = "exposures: [{name: board, depends_on: [\"metric('ad_spend')\"]}]"
    files = {"dbt_project.yml": "name: shop\n", "packages.yml": f"packages: [{{{entry}}}]", "models/board.yml": board}
    files |= {f"{folder}/{path}": text for path, text in PACKAGE.items()}
    assert lineage_of(files).diagnostics == ()
    [found] = findings(files, with_settings(files, "vars: {rate: 3}"))
    assert (found.severity, reached(found)) == ("breaking", {"ad_spend", "board"})
    disabled = findings(files, with_settings(files, "metrics: {ads: {+enabled: false}}"))
    assert named(breaking(disabled)) == ["broken-reference board", "node-removed ad_spend"]


def test_a_side_that_has_not_installed_a_package_has_not_removed_its_metrics():
    files = {
        "dbt_project.yml": "name: shop",
        "packages.yml": "packages: [{package: acme/ads}]",
        "models/a.sql": "select 1 a",
    }
    installed = files | {f"dbt_packages/ads/{path}": text for path, text in PACKAGE.items()}
    assert "metric.ad_spend" in lineage_of(installed).nodes
    assert findings(installed, files) == ()


def test_a_project_that_is_read_from_the_folder_above_keeps_its_metrics():
    sides = (files_of("dbt_standalone"), edited("dbt_standalone", "window: 3 days", "window: 1 day"))
    found = findings(*({f"dbt/{path}": text for path, text in files.items()} for files in sides))
    assert named(breaking(found)) == ["column-changed visit_to_order"]


def test_with_no_project_file_metrics_may_have_a_file_of_their_own():
    files = files_of("dbt_standalone")
    del files["dbt_project.yml"]
    files["models/semantic.yml"], _, metrics = files["models/semantic.yml"].partition("\nmetrics:")
    old, new = (
        files | {"models/kpis.yml": f"metrics:{text}"} for text in (metrics, metrics.replace("3 days", "1 day"))
    )
    assert named(breaking(findings(old, new))) == ["column-changed visit_to_order"]


def test_semantic_paths_reach_a_cube_project_beside_the_dbt_one(tmp_path):
    cube = '{% import "sums.jinja" as sums %}\ncubes:\n  - name: sales\n    sql_table: analytics.orders\n'
    cube += "    measures:\n      - name: total\n        type: number\n        sql: {{ sums.total() }}\n"
    files = {
        "dbt/dbt_project.yml": "name: shop",
        "dbt/lineage-gate.yml": "semantic_paths: [../cube]",
        "dbt/models/orders.sql": "select amount from raw.orders",
        "cube/model/sales.yml": cube,
        "cube/model/sums.jinja": "{% macro total() %}sum(amount){% endmacro %}",
    }
    Repo(tmp_path).commit(files)
    write(tmp_path, {"cube/model/sums.jinja": files["cube/model/sums.jinja"].replace("sum(", "avg(")})
    result = run("check", "HEAD", "--project", tmp_path / "dbt")
    assert result.code == 1
    assert "orders.amount -> sales.total: SUM(amount) => AVG(amount)" in result.out


def test_the_coverage_line_counts_what_the_project_has(tmp_path):
    assert run("extract", write(tmp_path, files_of("osi"))).err == "2 cubes: complete. 3 metrics: complete.\n"
