"""Superset's exports: what each chart reads, and what an edit to a model or an export comes to."""

import io
import json
import zipfile

import pytest
import yaml

from lineage_gate.artifact import load_lineage
from lineage_gate.readers.semantic.bi.superset import exports
from tests.support.cli import run
from tests.support.projects import write

COLUMNS = ("id", "amount", "tax", "channel", "region", "sold_at", "paid_at", "spare")
DATASET, CHART, OTHER = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "123")


def model(**changed):
    outputs = {name: name for name in COLUMNS} | changed
    listed = ", ".join(f"{sql} as {name}" for name, sql in outputs.items() if sql)
    return f"create table sales as select {listed} from raw.feed; create table report as select id from sales;"


def dataset(*more_columns, **keys):
    columns = [{"column_name": name, "is_dttm": name.endswith("_at")} for name in (*COLUMNS, "stale")]
    metrics = [{"metric_name": "takings", "expression": "SUM(amount)"}]
    usual = {"table_name": "sales", "schema": "shop", "uuid": DATASET, "main_dttm_col": "sold_at", "metrics": metrics}
    return yaml.safe_dump(usual | {"columns": [*columns, *more_columns]} | keys)


def chart(viz_type="pie", keys=None, **params):
    usual = {"slice_name": "Takings", "uuid": CHART, "dataset_uuid": DATASET, "viz_type": viz_type, "params": params}
    return yaml.safe_dump(usual | (keys or {}))


def dashboard(*filters):
    tile = {"type": "CHART", "meta": {"uuid": CHART, "chartId": 7}, "parents": ["ROOT_ID", "TAB-1"]}
    metadata = {"native_filter_configuration": list(filters)}
    return yaml.safe_dump({"dashboard_title": "Board", "uuid": OTHER, "position": {"C": tile}, "metadata": metadata})


def metrics(**expressions):
    return [{"metric_name": name, "expression": sql} for name, sql in expressions.items()]


def summed(column):
    return {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": column}, "sqlExpression": "spare"}


def own_sql(sql, **keys):
    return {"expressionType": "SQL", "sqlExpression": sql, "column": {"column_name": "spare"}, "label": "own", **keys}


def where(column, operator="==", operand="x"):
    return {
        "expressionType": "SIMPLE",
        "clause": "WHERE",
        "subject": column,
        "operator": operator,
        "comparator": operand,
    }


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"export/{name}", text)
    return data.getvalue()


D, C, B = "bi/datasets/sales.yaml", "bi/charts/takings.yaml", "bi/dashboards/board.yaml"
SHOP = {"sales.sql": model(), D: dataset(), C: chart(metric="takings", groupby=["channel"])}


def lay_out(folder, files):
    write(folder, SHOP | files)


@pytest.fixture
def read(tmp_path):
    """Gives the columns of `sales` whose values reach an exposure, and the diagnostics."""

    def reading(files, node=f"exposure.chart_{CHART}"):
        lay_out(tmp_path, files)
        result = run("extract", "-o", "out.json", cwd=tmp_path)
        assert result.code == 0, result.err
        lineage = load_lineage(json.loads((tmp_path / "out.json").read_text()), "out.json")
        places, pending = set(), [(node, None)]
        while pending:
            place = pending.pop()
            edges = (
                edge for edge in lineage.edges if edge.target == place[0] and edge.target_column in (place[1], None)
            )
            found = {(edge.source, edge.source_column) for edge in edges} - places
            places |= found
            pending += [own for own in found if own[0].startswith(("cube.", "exposure."))]
        columns = " ".join(name for name in COLUMNS if ("model.sales", name) in places)
        return columns, [("broken " if own.broken else "") + own.code for own in lineage.diagnostics]

    return reading


@pytest.fixture
def check(tmp_path):
    """Gives the exit code and the findings."""

    def checking(before, after):
        lay_out(tmp_path / "before", before)
        lay_out(tmp_path / "after", before | after)
        result = run("check", "./before", "./after", "--format", "json", cwd=tmp_path)
        assert result.code in (0, 1), result.err
        return result.code, result.json["findings"]

    return checking


NO_FILTER = where("paid_at", "TEMPORAL_RANGE", "No filter")
CHARTS = {
    "saved metric": (chart("big_number_total", metric="takings", groupby=["region"], x_axis="gone"), "amount"),
    "ad hoc metrics": (chart("radar", metrics=[summed("tax"), own_sql("max(sales.id)")]), "id tax"),
    "only a count": (chart("big_number_total", metric=own_sql("count(*)")), ""),
    "params as JSON": (chart(keys={"params": json.dumps({"metric": "takings", "groupby": "region"})}), "amount region"),
    "raw table": (
        chart("table", query_mode="raw", all_columns=["id"], groupby=["region"], order_by_cols=['["tax", false]']),
        "id tax",
    ),
    "grouped table": (
        chart("table", query_mode="aggregate", all_columns=["id"], groupby=["region"], percent_metrics=["takings"]),
        "amount region",
    ),
    "table with no mode": (chart("table", all_columns=["id"], metrics=["takings"]), "id"),
    "two queries": (
        chart("mixed_timeseries", x_axis="paid_at", metrics_b=["takings"], adhoc_filters_b=[where("region")]),
        "amount region paid_at",
    ),
    "bubbles": (chart("bubble_v2", x="takings", y=summed("tax"), entity="id", series="region"), "id amount tax region"),
    "sankey": (chart("sankey_v2", source="channel", target=own_sql("upper(region)")), "channel region"),
    "map": (
        chart(
            "deck_scatter",
            spatial={"type": "latlong", "latCol": "id", "lonCol": "tax", "geohashCol": "spare"},
            point_radius_fixed={"type": "metric", "value": "takings"},
        ),
        "id amount tax",
    ),
    "filters": (chart(adhoc_filters=[where("region"), own_sql("tax > 0", subject="id"), NO_FILTER]), "tax region"),
    "time filter": (chart(adhoc_filters=[where("paid_at", "TEMPORAL_RANGE", "Last week")]), "paid_at"),
    "idle time column": (chart(granularity_sqla="gone", time_range="No filter"), ""),
    "time range": (chart(granularity_sqla="paid_at", time_range="Last week"), "paid_at"),
    "main time column": (chart("line", metrics=["takings"], granularity_sqla="gone"), "amount sold_at"),
    "label in SQL": (chart(metric=own_sql("sum(tax)"), adhoc_filters=[own_sql("own > 1", clause="HAVING")]), "tax"),
    "subquery": (chart(adhoc_filters=[own_sql("id in (select tax from sales)")]), "id tax"),
    "metric macro": (chart(metric=own_sql("{{ metric('takings') }} / count(id)")), "id amount"),
    "own macro": (chart(groupby=[own_sql("{% raw %}{{ translated('region', 'de') }}{% endraw %}")]), "region"),
    "display text": (chart(metric="takings", x_axis_title="region", label_type="id", subheader="tax"), "amount"),
    "backup": (chart(metric="takings", form_data_bak={"groupby": ["region"], "metric": summed("tax")}), "amount"),
    "unknown key": (chart(metric="takings", drill={"by": ["region"]}), "amount region"),
    "unknown type": (chart("ours", size="takings", rows=["region", "gone"], tip=summed("tax")), "amount tax region"),
    "saved query": (chart("ours", {"query_context": json.dumps({"queries": [{"columns": ["region"]}]})}), "region"),
    "stale saved query": (
        chart(keys={"query_context": {"queries": [{"columns": ["id"]}]}}, metric="takings"),
        "amount",
    ),
}


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_reads_exactly_what_its_query_uses(name, read):
    assert read({C: CHARTS[name][0]}) == (CHARTS[name][1], [])


NET = {"column_name": "net", "expression": "amount - tax"}
BRANCHES = """select amount, channel from sales where true
{% if filter_values('r') %} and region in {{ filter_values('r') | where_in }} {% elif from_dttm %}
and sold_at > '{{ from_dttm }}' {% else %} and id = {{ current_user_id() }} {% endif %};"""
INCLUDE = "{% filter indent(width=2) %}{% include 'queries/part.jinja' %}{% endfilter %}"
INCLUDED = "select * from {{ SCHEMA }}.sales {% raw %}{% if url_param('r') %} where tax > 0 {% endif %}{% endraw %}"
DATASETS = {
    "calculated column": ({D: dataset(NET, metrics=metrics(takings="sum(net)"))}, "amount tax channel"),
    "metric macro": ({D: dataset(metrics=metrics(takings="{{ metric('t') }} * 2", t="sum(tax)"))}, "tax channel"),
    "metric named as a column": ({D: dataset(metrics=metrics(takings="1", channel="max(id)"))}, "channel"),
    "virtual": (
        {D: dataset(sql="select tax as amount, channel, spare from shop.sales where id > 0")},
        "id tax channel",
    ),
    "branches": ({D: dataset(sql=BRANCHES)}, "id amount channel region sold_at"),
    "loop": (
        {D: dataset(sql="select * from sales where true {% for f in get_filters('r') %} and id = 1 {% endfor %}")},
        "id amount channel",
    ),
    "parameters": (
        {D: dataset(sql="select {{ c }} as amount, channel from {{ t }}", template_params={"c": "tax", "t": "sales"})},
        "tax channel",
    ),
    "include": ({D: dataset(sql=INCLUDE), "bi/queries/part.jinja": INCLUDED}, "amount tax channel"),
    "include from beside": ({D: dataset(sql=INCLUDE), "other/queries/part.jinja": INCLUDED}, "amount tax channel"),
    "no template": ({D: dataset(sql="select * from sales where id like '{%'")}, "id amount channel"),
    "templated schema": ({D: dataset(schema="{{ SCHEMA }}")}, "amount channel"),
    "templated YAML": (
        {D: "{% set s = 'shop' %}\n" + dataset().replace(" shop", " {{ s }}_{{ ENV }}")},
        "amount channel",
    ),
    "dataset macro": (
        {
            D: dataset(table_name="outer", sql="select net as amount, channel from {{ dataset(4) }}"),
            "bi/datasets/inner.yaml": dataset(uuid=OTHER, columns=[NET, {"column_name": "channel"}]),
            "bi/charts/inner.yaml": chart(keys={"uuid": "c", "dataset_uuid": OTHER}, datasource="4__table"),
        },
        "amount tax channel",
    ),
    "copies that differ": (
        {
            "old/datasets/sales.yaml": dataset(
                sql="select * from sales where id > 0", metrics=metrics(takings="sum(tax)")
            )
        },
        "id amount tax channel",
    ),
    "zip": ({D: None, C: None, "export.zip": zipped({D[3:]: SHOP[D], C[3:]: SHOP[C]})}, "amount channel"),
    "zip from Windows": (
        {D: None, C: None, "export.zip": zipped({name[3:].replace("/", "\\"): SHOP[name] for name in (D, C)})},
        "amount channel",
    ),
    "flow style": ({D: yaml.safe_dump(yaml.safe_load(SHOP[D]), default_flow_style=True)}, "amount channel"),
    "no SQL without its branch": (
        {D: dataset(sql="select * from sales where {% if url_param('r') %} id > 0 {% endif %}")},
        "id amount channel",
    ),
    "another zip": ({"data.zip": zipped({"rows.csv": "a"}), "odd.zip": b"no zip"}, "amount channel"),
}


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_is_traced_to_its_table(name, read):
    assert read(DATASETS[name][0]) == (DATASETS[name][1], [])


def select(column, **keys):
    return {"filterType": "filter_select", "targets": [{"datasetUuid": DATASET, "column": {"name": column}}], **keys}


def test_a_dashboard_reads_its_charts_and_its_filters(read):
    filters = select("region", adhoc_filters=[where("id")], sortMetric="t"), {"filterType": "filter_time"}
    files = {D: dataset(metrics=metrics(takings="1", t="sum(tax)"), fetch_values_predicate="sold_at > 0")}
    files |= {C: chart(groupby=["channel"], adhoc_filters=[NO_FILTER]), B: dashboard(*filters)}
    assert read(files, f"exposure.dashboard_{OTHER}") == ("id tax channel region sold_at paid_at", [])
    assert read(files) == ("channel", [])


@pytest.mark.parametrize(
    ("scope", "columns"),
    [({"rootPath": ["TAB-1"]}, "region"), ({"rootPath": ["TAB-2"]}, ""), ({"excluded": [7]}, "")],
)
def test_a_filter_on_another_dataset_applies_to_the_charts_in_its_scope(scope, columns, read):
    filters = [select(name, scope=scope) for name in ("region", "stale")]
    files = {C: chart(), B: dashboard(*filters).replace(DATASET, "d"), "d.yaml": dataset(table_name="t", uuid="d")}
    assert read(files, f"exposure.dashboard_{OTHER}") == (columns, [])


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        ({C: "slice_name: a\nuuid: b\nparams: [\n"}, ["unread-file"]),
        ({C: chart(keys={"params": "{no JSON"})}, ["unread-file"]),
        ({D: dataset(metrics=[{"metric_name": "takings"}])}, ["unread-file"]),
        ({"x.zip": zipped({"charts/a.yaml": SHOP[C]})[:-30]}, ["unread-file"]),
        ({D: dataset(sql=INCLUDE)}, ["render-error"]),
        ({D: dataset(sql="{% include '../.env' %}"), ".env": "secret"}, ["render-error"]),
        ({D: dataset(sql="{% include 'a.md' %}"), "a.md": "{% include 'a.md' %}" * 9}, ["render-error"]),
        ({C: chart(metric=own_sql("sum(("))}, ["parse-error"]),
    ],
)
def test_what_cannot_be_read_is_a_diagnostic(files, codes, read):
    assert read(files)[1] == codes


def test_a_zip_file_over_the_limit_is_not_unpacked(read, monkeypatch):
    monkeypatch.setattr(exports, "MAX_UNPACKED", 100)
    assert read({"x.zip": zipped({"charts/a.yaml": SHOP[C]})})[1] == ["unread-file"]


def test_impact_names_a_file_that_it_could_not_read(tmp_path):
    lay_out(tmp_path, {C: SHOP[C].replace("  metric", "\tmetric")})
    assert run("impact", "sales.channel", "--format", "json", cwd=tmp_path).json["not_fully_analysed"] == [C]


def test_a_zip_file_is_read_past_a_faulty_file(read):
    files = {"charts/a.yaml": "slice_name: a\nuuid: b\nparams: [\n", C[3:]: SHOP[C], D[3:]: SHOP[D]}
    assert read({D: None, C: None, "x.zip": zipped(files)}) == ("amount channel", ["unread-file"])


PART = {"sales.sql": None, D: dataset(sql="{% include 'q/part.sql' %}"), "q/part.sql": "select * from sales"}


@pytest.mark.parametrize(
    ("files", "models"),
    [
        ({}, []),
        ({"q/part.sql": "{% include 'q/inner.sql' %}", "q/inner.sql": INCLUDED}, []),
        ({"report.sql": "select id from part"}, ["model.part", "model.report"]),
        ({"q/part.sql": "create view part as select * from sales"}, ["model.part"]),
    ],
)
def test_an_included_file_is_a_model_only_if_it_is_used_as_one(files, models, tmp_path):
    lay_out(tmp_path, PART | files)
    run("extract", "-o", "out.json", cwd=tmp_path)
    lineage = load_lineage(json.loads((tmp_path / "out.json").read_text()), "out.json")
    assert [node for node in lineage.nodes if node.startswith("model.")] == models


def test_an_artifact_that_took_an_included_file_for_a_model_still_passes(tmp_path):
    lay_out(tmp_path, PART | {D: None, C: None})
    run("extract", "-o", "out.json", cwd=tmp_path)
    artifact = json.loads((tmp_path / "out.json").read_text())
    del artifact["bi_folders"]
    (tmp_path / "out.json").write_text(json.dumps(artifact))
    lay_out(tmp_path, PART | {C: chart(metric="gone")})
    assert run("check", "out.json", ".", "--format", "json", cwd=tmp_path).json["findings"] == []


def test_a_source_that_declares_a_model_means_the_model(read):
    files = {"sales.sql": None, "dbt_project.yml": "name: shop", D: dataset(schema="prod_marts")}
    files["models/sales.sql"] = "{{ config(schema='marts') }} select amount, channel from raw.feed"
    files["models/sources.yml"] = "sources: [{name: marts, schema: prod_marts, tables: [{name: sales}]}]"
    assert read(files) == ("amount channel", [])


def test_the_database_gives_the_dialect(read):
    files = {D: dataset(database_uuid="d", metrics=metrics(takings="sum(`tax`)"))}
    files["bi/databases/d.yaml"] = "sqlalchemy_uri: clickhousedb+connect://user:secret@host/db\nuuid: d\n"
    assert read(files) == ("tax channel", [])


VIRTUAL = dataset(sql="select amount, channel, spare from sales")
LINKED = {D: dataset(NET, metrics=metrics(takings="sum(net)")), B: dashboard(select("region"))}
SECOND = {"bi/datasets/second.yaml": dataset(uuid=OTHER, sql="select * from sales")}
CHARTED = {"bi/charts/second.yaml": chart(keys={"uuid": "c", "dataset_uuid": OTHER}, metric="takings")}
COPY = {"copy/datasets/sales.yaml": dataset()}
AVERAGE = dataset(metrics=metrics(takings="AVG(amount)"))
FALLBACK = "select * from sales where id = {{ url_param('id') or 1 }}"
ASKED = "{% set r = filter_values('r') %} select * from sales {% if r %} where id > 0 {% endif %}"
OPTIONAL = "select * from sales where true {% if url_param('r') %} and id > 0 {% endif %} and tax > 0"
LIMITED = "select * from sales limit {{ url_param('n', 10) }}"
DATABASES = {
    **{f"bi/databases/{name}.yaml": f"sqlalchemy_uri: duckdb://\nuuid: {name}-id\n" for name in ("live", "lake")},
    **{D: None, "bi/datasets/live/sales.yaml": dataset(database_uuid="live-id")},
}
BREAKS = {
    "a filter becomes optional": (
        {D: dataset(sql=OPTIONAL)},
        {D: dataset(sql=OPTIONAL.replace("{% endif %}", "") + "{% endif %}")},
    ),
    "a default limit changes": ({D: dataset(sql=LIMITED)}, {D: dataset(sql=LIMITED.replace("10", "20"))}),
    "another database": (DATABASES, {"bi/datasets/live/sales.yaml": dataset(database_uuid="lake-id")}),
    "a move to a database in no export": (
        DATABASES,
        {"bi/datasets/live/sales.yaml": None, "bi/datasets/far/sales.yaml": dataset(database_uuid="far-id")},
    ),
    "a used column changes": ({}, {"sales.sql": model(channel="upper(channel)")}),
    "a metric changes": ({}, {D: AVERAGE}),
    "a used column changes as a metric takes its name": (
        {},
        {"sales.sql": model(channel="upper(channel)"), D: dataset(metrics=metrics(takings="SUM(amount)", channel="1"))},
    ),
    "a metric goes": ({}, {D: dataset(metrics=[])}),
    "a dataset goes": ({}, {D: None}),
    "a column of a dataset's query goes": ({D: VIRTUAL}, {"sales.sql": model(spare="")}),
    "a query gains a filter": ({D: VIRTUAL}, {D: VIRTUAL.replace("from sales", "from sales where id > 0")}),
    "a condition is turned": ({D: dataset(sql=BRANCHES)}, {D: dataset(sql=BRANCHES.replace("elif ", "elif not "))}),
    "a fallback changes": ({D: dataset(sql=FALLBACK)}, {D: dataset(sql=FALLBACK.replace("or 1", "or 2"))}),
    "another filter decides": ({D: dataset(sql=ASKED)}, {D: dataset(sql=ASKED.replace("('r')", "('s')"))}),
    "a last branch changes": ({D: dataset(sql=BRANCHES)}, {D: dataset(sql=BRANCHES.replace("id = ", "id > "))}),
    "an included file changes": (DATASETS["include"][0], {"bi/queries/part.jinja": INCLUDED.replace(">", "<")}),
    "a second copy changes": (COPY, {"copy/datasets/sales.yaml": AVERAGE}),
    "a metric changes as a namesake comes": ({}, SECOND | CHARTED | {D: AVERAGE}),
    "a dataset goes as its namesake takes its name": (SECOND, {D: None}),
    "another main time column": ({C: chart("line")}, {D: dataset(main_dttm_col="paid_at")}),
    "a count's rows change": (
        {C: CHARTS["only a count"][0], D: dataset(metrics=[], sql="select id from sales")},
        {D: dataset(metrics=[], sql="select id from sales where id > 0")},
    ),
    "a plain column becomes calculated": ({}, {D: dataset(columns=[{"column_name": "channel", "expression": "id"}])}),
    "a zip file changes": (DATASETS["zip"][0], {"export.zip": zipped({D[3:]: AVERAGE, C[3:]: SHOP[C]})}),
    "an unknown key changes": ({}, {D: dataset(sample_rate=2)}),
}


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_reaches_the_chart(name, check):
    code, findings = check(*BREAKS[name])
    assert code == 1
    assert f"exposure.chart_{CHART}" in json.dumps([own["impact"] for own in findings if own["severity"] == "breaking"])


@pytest.mark.parametrize(
    "after",
    [
        {C: chart(metric="gone")},
        {C: chart(groupby=["stale"])},
        {C: chart(metric=own_sql("sum(gone)"))},
        {C: chart(adhoc_filters=[where("gone")])},
        {C: chart(keys={"dataset_uuid": OTHER})},
        {B: dashboard(select("gone"))},
        {D: dataset(columns=[{"column_name": "amount"}])},
        {D: dataset(columns=[{"column_name": "channel"}]), C: chart(metric=summed("tax"))},
        {D: dataset(columns=[{"column_name": "channel"}]), B: dashboard(select("region"))},
        {B: dashboard(), C: None},
        COPY | {"copy/datasets/sales.yaml": dataset(metrics=[]), "copy/charts/takings.yaml": SHOP[C]},
    ],
)
def test_a_new_reference_to_something_missing_fails(after, check):
    code, findings = check({}, after)
    assert code == 1
    assert "broken-reference" in [own["rule"] for own in findings]


PASSES = {
    "a listed column changes": ({}, {"sales.sql": model(spare="spare + 1")}),
    "a listed column goes": ({}, {"sales.sql": model(spare="")}),
    "a column that a query only carries changes": ({D: VIRTUAL}, {"sales.sql": model(spare="spare + 1")}),
    "a namesake comes": (LINKED, SECOND),
    "a namesake comes with a chart": (LINKED, SECOND | CHARTED),
    "a namesake takes the only chart": (LINKED | SECOND, {C: chart(keys={"dataset_uuid": OTHER}, metric="takings")}),
    "a dataset's label changes": ({D: VIRTUAL}, {D: VIRTUAL.replace("table_name: sales", "table_name: Sales today")}),
    "a chart is edited": ({}, {C: chart(metric=summed("tax"), groupby=["region"])}),
    "a chart of an opaque dataset is edited": ({D: dataset(sql=INCLUDE)}, {C: chart(groupby=["region"])}),
    "a template's variable is renamed": ({D: dataset(sql=ASKED)}, {D: dataset(sql=ASKED.replace(" r ", " own "))}),
    "an export from another instance": (DATABASES, {"bi/datasets/live/sales.yaml": dataset(database_uuid="qa-id")}),
    "a newer export has unset keys": ({}, {D: dataset(is_sampled=False, hints=[])}),
    "a fallback is spaced out": ({D: dataset(sql=FALLBACK)}, {D: dataset(sql=FALLBACK.replace("('id')", "( 'id' )"))}),
    "columns that only SQL names are not listed": (
        {C: chart("echarts_timeseries_bar", x_axis="region", metrics=["takings", own_sql("max(tax)")])},
        {D: dataset(columns=[{"column_name": "id"}])},
    ),
    "a chart goes": ({}, {C: None}),
    "a column and its chart go": ({}, {C: None, "sales.sql": model(channel="")}),
    "a metric takes a used column's name": (
        {},
        {D: dataset(metrics=metrics(takings="SUM(amount)", channel="max(id)"))},
    ),
}


@pytest.mark.parametrize("name", PASSES)
def test_what_breaks_no_chart_passes(name, check):
    code, findings = check(*PASSES[name])
    assert code == 0, findings


@pytest.mark.parametrize(
    "after",
    [
        {C: chart(keys={"slice_name": "Sales"}, metric="takings", groupby=["channel"], color_scheme="warm")},
        {C: None, "moved.yaml": SHOP[C]},
        {D: dataset({"column_name": "new"}, description="Sales", metrics=metrics(takings="sum( amount )"))},
        COPY | {"export.zip": zipped({D[3:]: SHOP[D], C[3:]: SHOP[C]})},
    ],
)
def test_titles_layout_lists_and_copies_give_no_finding(after, check):
    assert check({}, after) == (0, [])
