"""Whatever a pull request holds, its model becomes opaque and the rest is analysed."""

import pytest

from lineage_gate import lineage_json
from lineage_gate.readers.templates import budget, modules
from tests.support.dbt import STAGED, breaks, lineage, model

DOUBLED = "{% set n = namespace(a=['x']) %}{% for i in range(60) %}{% set n.a = [n.a, n.a] %}{% endfor %}"


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 20_000)
    monkeypatch.setattr(budget, "MAX_SIZE", 200_000)
    monkeypatch.setattr(modules, "MAX_REGEX_SECONDS", 0.05)


@pytest.mark.parametrize(
    "text",
    [
        "{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}",
        "{% set l = [1] %}{% for i in l %}{% do l.append(i) %}{% endfor %}",
        "{% set l = [1] %}{% for i in range(60) %}{% do l.extend(l) %}{% endfor %}",
        "{% set n = namespace(s='x') %}{% for i in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
        "{% set n = namespace(s='x') %}{% for i in range(60) %}{% set n.s %}{{ n.s }}{{ n.s }}{% endset %}{% endfor %}",
        "{% set n = namespace(s=9) %}{% for i in range(60) %}{% set n.s = n.s * n.s %}{% endfor %}",
        "{% macro m(n) %}{{ m(n + 1) }}{% endmacro %}{{ m(0) }}",
        "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(50) }}",
        "{{ 'x' * 10**12 }}",
        "{{ [1] * 10**12 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ range(10**12) | list }}",
        "{{ 'x'.ljust(10**12) }}",
        "{{ 'x' | center(10**12) }}",
        "{{ 'x\ny' | indent(10**12) }}",
        "{{ [1] | batch(10**12, 0) | list }}",
        "{{ '%999999999999s' % 'x' }}",
        "{{ '%*s' % (10**12, 'x') }}",
        "{{ '{:>999999999999}'.format('x') }}",
        "{{ '{:>{}}'.format('x', 10**12) }}",
        "{% set s = 'x' * 100000 %}{{ s.replace('x', s) }}",
        "{% set s = 'x' * 100000 %}{{ s | join(s) }}",
        "{% set s = 'x' * 100000 %}{{ modules.re.sub('x', s, s) }}",
        DOUBLED + "{{ n.a }}",
        DOUBLED + "{{ n.a | string }}",
        DOUBLED + "{{ tojson(n.a) }}",
        DOUBLED + "{{ config(meta=n.a) }}",
        DOUBLED + "{{ n.a == [n.a[0], n.a[1]] }}",
        DOUBLED + "{{ missing(n.a) }}",
        DOUBLED + "{{ adapter.quote(n.a) }}",
        DOUBLED + "{{ source(n.a, 'b') }}",
        "{{ modules.itertools.permutations(range(30)) | list }}",
        "{{ modules.re.match('(a+)+$', 'a' * 60 ~ 'b') }}",
        "{{ " + "(" * 3000 + "1" + ")" * 3000 + " }}",
        "{% for i in [1] %}" * 40 + "{% endfor %}" * 40,
    ],
    ids=lambda text: text[-45:],
)
def test_unbounded_work_exceeds_a_limit(text):
    found = lineage(STAGED | {"models/m.sql": f"select 1 as a {text}"})
    assert [(each.code, each.node) for each in found.diagnostics] == [("limit-exceeded", "model.m")]
    assert (found.nodes["model.m"].analysis, found.nodes["model.stg"].analysis) == ("opaque", "complete")


def test_project_macros_and_vars_that_call_themselves_exceed_a_limit():
    files = {"macros/a.sql": "{% macro a() %}{{ b() }}{% endmacro %}{% macro b() %}{{ a() }}{% endmacro %}"}
    assert [problem.code for problem in model("{{ a() }}", files).problems] == ["limit-exceeded"]
    assert [problem.code for problem in model("{{ var('v') }}", vars={"v": "{{ var('v') }}"}).problems] == [
        "limit-exceeded"
    ]


def test_an_edit_past_a_limit_fails_the_gate():
    assert breaks({"models/m.sql": "select {{ 'x' * 10**12 }}"}, {"models/m.sql": "select {{ 'y' * 10**12 }}"}) == [
        "model-unverified"
    ]


@pytest.mark.parametrize(
    "code",
    [
        "''.__class__",
        "''['__class__']",
        "'' | attr('__class__')",
        "'{0.__class__}'.format('')",
        "log.__globals__",
        "adapter._context.world",
        "config._context.world",
        "var._run",
        "this._node",
        "graph._context.world",
        "source.__self__",
        "modules.os",
        "modules.re.enum",
        "modules.datetime.sys",
        "context['ref']._call",
        "self._TemplateReference__context",
        "cycler.__init__",
    ],
)
def test_templates_cannot_reach_python(code):
    found = model(f"select '[{{{{ {code} }}}}]' as a")
    assert found.opaque or found.sql.text == "select '[]' as a" or "jinja__" in found.sql.text


@pytest.mark.parametrize("tag", ["include 'dbt_project.yml'", "import 'a' as a", "from 'a' import b", "extends 'a'"])
def test_templates_cannot_read_files(tag):
    [problem] = model(f"select 1\n{{% {tag} %}}").problems
    assert (problem.code, problem.line) == ("render-error", 2)
    assert "other files" in problem.message


def test_no_secret_of_the_environment_or_the_profile_reaches_the_artifact(monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    files = {
        ".env": "TOKEN=hunter2",
        "profiles.yml": "shop: {outputs: {prod: {type: duckdb, password: hunter2, schema: hunter2}}}",
        "packages.yml": "packages: [{git: 'https://me:hunter2@example.com/a/b.git', revision: v1}]",
        "models/m.sql": "select '{{ env_var('TOKEN') }} {{ target.password }} {{ target }} {{ this }}' as a",
    }
    artifact = lineage_json(lineage(files))
    assert "jinja__env_token" in artifact
    assert "hunter2" not in artifact


def test_nothing_that_differs_between_runs_is_printed():
    text = model("select '{{ log }} {{ adapter }} {{ [ref] }} {{ set(['b', 'a', 'b']) | join }}' as a").sql.text
    assert "0x" not in text
    assert " ba'" in text
    assert model("select {{ modules.datetime.datetime.now().year }} as a").sql.text.startswith("select jinja__now")
