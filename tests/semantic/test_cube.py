"""Cube's templates, generated cubes and rarer members."""

import pytest

from tests.semantic.support import breaking, columns_behind, findings, lineage_of, named, problems, reached

LOOP = """
    {% import "macros.jinja" as shared %}
    {% set statuses = ["paid", "open"] %}
    cubes:
      - name: orders
        sql_table: {{ env_var("SCHEMA", "shop") }}.orders
        measures:
          {% for status in statuses %}
          - name: {{ status }}_total
            type: sum
            sql: {{ shared.dollars("amount") }}
            filters:
              - sql: "{CUBE}.status = '{{ status | safe }}'"
          {% endfor %}
          - name: tax
            type: sum
            sql: {{ "{CUBE}.tax" }}
"""
MACROS = "{% macro dollars(column) %}{{ column }} / 100{% endmacro %}"
PYTHON = "template = TemplateContext()\n@template.function('masked')\ndef masked(sql):\n    return sql\n"
MASKED = """
    cubes:
      - name: people
        sql: SELECT id, phone FROM shop.people
        dimensions:
          - name: id
            sql: id
          - name: phone
            sql: {{ masked('phone') }}
"""
SCRIPT = """
    // cube(`commented`, {
    cube(`events`, {
      sql: `SELECT * FROM analytics.clicks`,
      measures: { count: { type: `count` } },
    });
"""
GENERATED = """
    cubes:
      {% for model in load_models() %}
      - name: {{ model.name }}
        sql_table: {{ model.table }}
      {% endfor %}
"""


def cube(members, more=""):
    return {"model/c.yml": f"cubes:\n  - name: c\n    sql_table: t\n    {members}\n{more}"}


def test_loops_and_imported_macros_are_rendered_and_keep_their_lines():
    files = {"model/cubes/orders.yml": LOOP, "model/macros.jinja": MACROS}
    lineage = lineage_of(files)
    assert lineage.diagnostics == ()
    assert lineage.locations["cube.orders"].columns == {"open_total": 9, "paid_total": 9, "tax": 15}
    assert columns_behind(lineage, "cube.orders", "open_total") == {"shop.orders.amount", "shop.orders.status"}
    found = findings(files, files | {"model/macros.jinja": MACROS.replace("100", "10")})
    assert named(found) == ["column-changed orders.open_total", "column-changed orders.paid_total"]


@pytest.mark.parametrize(
    ("head", "sql", "shared", "rule"),
    [
        ("{% import 'a.jinja' as a %}", "{{ a.rate }}", "{% set rate = 2 %}", "column-changed c.m"),
        ("{% from 'a.jinja' import rate %}", "{{ rate }}", "{% set rate %}2{% endset %}", "column-changed c.m"),
        ("{% import 'a.jinja' as a %}", "{{ a.f() }}", "{% set r = 2 %}{% macro f() %}{{ r }}{% endmacro %}",
         "column-changed c.m"),
        ("{% import 'outer.jinja' as o %}", "{{ o.g() }}", "{% macro f() %}2{% endmacro %}", "column-changed c.m"),
        ("", "{% include 'a.jinja' %}", "2", "model-unverified c"),
    ],
)  # fmt: skip
def test_an_edit_to_an_imported_template_is_breaking(head, sql, shared, rule):
    files = {
        "model/c.yml": head
        + cube(f"measures:\n      - name: m\n        type: sum\n        sql: x * {sql}")["model/c.yml"],
        "model/outer.jinja": "{% import 'a.jinja' as a %}{% macro g() %}{{ a.f() }}{% endmacro %}",
        "model/a.jinja": "{% import 'outer.jinja' as cycle %}" + shared,
    }
    files["model/c.yml"] = files["model/c.yml"].replace("%}cubes", "%}\ncubes")
    [found] = findings(files, files | {"model/a.jinja": files["model/a.jinja"].replace("2", "3")})
    assert named(breaking([found])) == [rule]
    assert rule.startswith("model") or (found.before, found.after) == ("SUM(x * 2)", "SUM(x * 3)")


@pytest.mark.parametrize(
    ("pasted", "old", "new", "is_breaking"),
    [
        ("x + y", "({a}) * 2", "{a} * 2", True),
        ("x + y", "{a} * 2", "(x + y) * 2", True),
        ("x + y", "2 - ({a})", "2 - {a}", True),
        ("x + y", "({alias}) * 2", "{alias} * 2", True),
        ("x OR y", "({a}) AND z", "{a} AND z", True),
        ("x", "'{a}'", "'{b}'", True),
        ("x + y", "({a}) - 2", "{a} - 2", False),
        ("x + y", "2 + ({a})", "2 + {a}", False),
        ("x * y", "({a}) + 2", "{a} + 2", False),
        ("(x + y)", "({a}) * 2", "{a} * 2", False),
        ("x AND y", "{a} AND z", "z AND {a}", False),
    ],
)
def test_cube_pastes_a_members_sql_as_text(pasted, old, new, is_breaking):
    members = 'dimensions: [{name: a, sql: %s}, {name: b}, {name: alias, sql: "{a}"}, {name: m, sql: "%s"}]'
    found = findings(cube(members % (pasted, old)), cube(members % (pasted, new)))
    assert named(found) == ["column-changed c.m"] * is_breaking


@pytest.mark.parametrize(
    "head", ["{% set kinds = [\n    'a',\n] %}", "{% macro m() %}\n    name: x\n{% endmacro %}", "{#\n  A note.\n#}"]
)
def test_a_file_may_begin_with_indented_jinja(head):
    files = {path: f"{head}\n{text}" for path, text in cube("measures: [{name: n, type: count}]").items()}
    assert "cube.c" in lineage_of(files).nodes


def test_a_member_that_python_writes_reads_every_column_and_changes_with_the_python():
    files = {"model/people.yml": MASKED, "model/globals.py": PYTHON}
    lineage = lineage_of(files)
    assert problems(lineage) == [("unknown-macro", "cube.people", 9, False)]
    assert columns_behind(lineage, "cube.people", "phone") == {"shop.people.id", "shop.people.phone"}
    assert findings(files, files | {"model/globals.py": f"# Hides it.\n{PYTHON}"}) == ()
    for edit in (
        {"model/globals.py": PYTHON + "    .upper()"},
        {"model/people.yml": MASKED.replace("'phone'", "'id'")},
    ):
        assert named(breaking(findings(files, files | edit))) == ["column-changed people.phone"]


def test_cubes_that_python_generates_are_opaque():
    files = {"model/generated.yml": GENERATED, "model/globals.py": PYTHON}
    lineage = lineage_of(files)
    assert {node.id: node.analysis for node in lineage.nodes.values()} == {"cube.generated": "opaque"}
    assert "`load_models`" in lineage.diagnostics[0].message
    for edit in ({"model/globals.py": PYTHON + "x = 1"}, {"model/generated.yml": GENERATED.replace(".table", ".view")}):
        assert named(breaking(findings(files, files | edit))) == ["model-unverified generated"]


@pytest.mark.parametrize(
    "text",
    [
        "cubes:\n{% for name in tables %}\n  - {name: {{ name }}, sql_table: t}\n{% endfor %}",
        "cubes:\n  - name: c\n    sql_table: {{ 't' | prefixed }}",
        "cubes:\n  - name: c\n    sql_table: {{ tables[0] }}",
    ],
)
def test_the_variables_and_filters_of_python_make_a_cube_opaque(text):
    files = {"model/c.yml": text, "model/globals.py": f"{PYTHON}template.add_variable('tables', ['a'])"}
    lineage = lineage_of(files)
    assert (lineage.nodes["cube.c"].analysis, [found.broken for found in lineage.diagnostics]) == ("opaque", [False])
    edit = {"model/globals.py": files["model/globals.py"].replace("'a'", "'b'")}
    assert named(breaking(findings(files, files | edit))) == ["model-unverified c"]


def test_a_javascript_cube_is_opaque_and_still_hears_of_its_table():
    view = "views: [{name: v, cubes: [{join_path: events, includes: [count]}]}]"
    files = {"model/events.js": SCRIPT, "model/v.yml": view, "clicks.sql": "select a from raw.clicks"}
    lineage = lineage_of(files)
    assert lineage.nodes["cube.events"].analysis == "opaque"
    assert problems(lineage) == [("dynamic-sql", "cube.events", 3, False)]
    assert findings(files, files | {"model/events.js": SCRIPT.replace("// cube", "//  cube")}) == ()
    [edit] = findings(files, files | {"model/events.js": SCRIPT.replace("`count` }", "`sum` }")})
    assert (edit.rule, reached(edit)) == ("model-unverified", {"v.count"})
    [upstream] = findings(files, files | {"clicks.sql": "select a + 1 as a from raw.clicks"})
    assert reached(upstream) == {"events", "v.count"}


def test_a_javascript_cube_changes_with_the_modules_that_it_imports():
    files = {
        "events.js": f"import {{ total }} from './lib/sums';{SCRIPT}",
        "lib/sums.js": "const { rate } = require('../rates.js');\nexport const total = `sum(a) * ${rate}`;",
        "rates.js": "exports.rate = 2;",
        "other.js": "exports.rate = 2;",
    }
    assert findings(files, files | {"rates.js": "exports.rate = 2; // Doubled.", "other.js": "exports.rate = 3;"}) == ()
    assert named(breaking(findings(files, files | {"rates.js": "exports.rate = 3;"}))) == ["model-unverified events"]


def test_an_edit_to_another_tenants_branch_is_reported():
    text = """
        cubes:
          - name: c
            {% if COMPILE_CONTEXT.securityContext.tenant == 'large' %}
            sql_table: large.t
            {% else %}
            sql_table: t
            {% endif %}
    """
    found = findings({"model/c.yml": text}, {"model/c.yml": text.replace("large.t", "huge.t")})
    assert (named(found), breaking(found)) == (["branch-unchecked c"], [])


def test_a_template_that_does_not_render_fails_when_it_is_introduced():
    found = findings({"m.sql": "select 1 as a"}, {"m.sql": "select 1 as a", **cube("{% if %}")})
    assert named(breaking(found)) == ["broken-reference c"]


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("comment", "comment"),
        ("a -- the first", "a"),
        ("${CUBE}.a", "a"),
        (r"regexp_like(a, '\d\{2\}')", "a"),
        ("a = '{\"key\": 1}'", "a"),
        ("{CUBE}.address.city", "address"),
        ("{created.month}", "created_at"),
        ("{SQL_UTILS.convertTz('{CUBE}.a')}", "a"),
        ("{SECURITY_CONTEXT.team.filter('owner_id')}", "owner_id"),
        ("{FILTER_GROUP(FILTER_PARAMS.c.created.filter('a'), FILTER_PARAMS.c.created.filter('b'))}", "a b"),
        ("{FILTER_PARAMS.c.created.filter(lambda x, y: f'a >= {x} AND b <= {y}')}", "a b"),
    ],
)
def test_reference_forms(sql, columns):
    members = (
        f"dimensions:\n      - {{name: created, sql: created_at}}\n      - name: d\n        sql: |\n          {sql}"
    )
    lineage = lineage_of(cube(members))
    assert lineage.diagnostics == ()
    assert columns_behind(lineage, "cube.c", "d") == {f"t.{name}" for name in columns.split()}


STAGED = """dimensions:
      - {name: region, sql: region}
      - {name: day, sql: day, type: time, granularities: [{name: fiscal, interval: 1 year, offset: 3 months}]}
    measures:
      - {name: total, type: sum, sql: amount}
      - {name: share, type: sum, sql: "{total}", multi_stage: true, group_by: [region]}
      - {name: place, type: rank, multi_stage: true, order_by: [{sql: "{total}", dir: desc}]}
      - {name: so_far, type: sum, sql: amount, rolling_window: {type: year_to_date} }
      - name: before
        type: number
        sql: "{total}"
        multi_stage: true
        time_shift: [{time_dimension: day, interval: 1 year, type: prior}]"""


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("group_by", "reduce_by", "share"),
        ("[region]", "[region, day]", "share"),
        ("dir: desc", "dir: asc", "place"),
        ("type: prior", "type: next", "before"),
        ("3 months", "6 months", "day:fiscal"),
        ("year_to_date", "month_to_date", "so_far"),
        ("type: year_to_date", "type: to_date, granularity: year", None),
    ],
)
def test_multi_stage_members_and_granularities(old, new, changed):
    found = findings(cube(STAGED), cube(STAGED.replace(old, new)))
    assert named(found) == ([f"column-changed c.{changed}"] if changed else [])


def test_a_key_unknown_to_us_is_reported_and_never_breaking():
    measure = "measures: [{name: n, type: count%s}]"
    found = findings(cube(measure % ""), cube(measure % ", sampling: 10"))
    assert (named(found), breaking(found)) == (["settings-changed c"], [])


def test_views_take_hierarchies_and_may_split_and_extend():
    views = """views:
      - {name: v, cubes: [{join_path: c, includes: [where]}]}
      - {name: wider, extends: v, cubes: [{join_path: c, includes: [{name: a, alias: first}]}]}
      - {name: apart, cubes: [{join_path: c, includes: "*", split: true}]}
      - {name: older, includes: [c.a]}
    """
    members = "dimensions: [{name: a}, {name: b}, {name: z}]\n    hierarchies: [{name: where, levels: [a, b]}]"
    lineage = lineage_of(cube(members, views))
    assert lineage.diagnostics == ()
    assert {node.name: [c.name for c in node.columns] for node in lineage.nodes.values() if node.kind == "cube"} == {
        "c": ["a", "b", "z"],
        "v": ["a", "b"],
        "wider": ["a", "b", "first"],
        "apart": [],
        "apart_c": ["a", "b", "z"],
        "older": ["a"],
    }


def test_an_access_policy_for_another_group_is_breaking():
    policy = "access_policy: [{group: %s, member_level: {includes: '*'} }]"
    assert named(breaking(findings(cube(policy % "sales"), cube(policy % "finance")))) == ["settings-changed c"]
