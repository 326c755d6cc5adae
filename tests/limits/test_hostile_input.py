"""Past a limit, one model is opaque, the others are still analysed, and an edit to it fails the gate."""

import pytest

from tests.support.cli import run
from tests.support.projects import write

PROJECT = {
    "dbt_project.yml": "name: p",
    "macros/loops.sql": """
        {% macro forever(n) %}{{ forever(n + 1) }}{% endmacro %}
    """,
    "models/fine.sql": "select a from raw.t",
}


def doubling(select, levels=40):
    links = ", ".join(f"c{i + 1} as (select {select} from c{i})" for i in range(levels))
    return f"with c0 as (select EDIT as a), {links} select * from c{levels}"


LIMITS = {
    "joins without ON": "select EDIT as x from t " + "join u " * 60,
    "nested calls": "select " + "date(" * 60 + "EDIT" + ")" * 60 + " as x",
    "nested arrays": "select " + "array[" * 60 + "EDIT" + "]" * 60 + " as x",
    "nested subqueries": "select * from (" * 7000 + "select EDIT as x" + ") s" * 7000,
    "nested CASE": "select " + "case when a then " * 500 + "EDIT" + " end" * 500 + " as x from t",
    "prefix operators": "select " + "not " * 20_000 + "EDIT as x",
    "doubling stars": doubling("*, *"),
    "edges that grow as the square": "select EDIT as x0, "
    + ", ".join(f"x{i} + c{i} as x{i + 1}" for i in range(900))
    + " from (select "
    + ", ".join(f"c{i}" for i in range(900))
    + " from t) s",
    "too many tokens": "select EDIT {{ ', 1' * 200000 }}",
    "a large file": "select EDIT as x -- " + "padding " * 300_000,
    "an endless loop": "select EDIT {% for i in range(10**5) %}{% for j in range(10**5) %}{% endfor %}{% endfor %}",
    "a string product": "select EDIT, '{{ 'x' * 10**12 }}'",
    "a recursive macro": "select EDIT {{ forever(0) }}",
    "nested Jinja": "select EDIT {{ " + "(" * 20_000 + "1" + ")" * 20_000 + " }}",
    "nested blocks": "select EDIT " + "{% if true %}" * 500 + "{% endif %}" * 500,
}
UNREADABLE = {
    "an open string": "select EDIT, 'a from t",
    "an open comment": "select EDIT as x " + "/* " * 50_000,
    "a binary file": "\x89PNG\0\0\0EDIT\xff",
    "a merge conflict": "select\n<<<<<<< HEAD\nEDIT as x\n=======\n2 as x\n>>>>>>> main\nfrom t\n",
}
CASES = {name: ("limit-exceeded", sql) for name, sql in LIMITS.items()}
CASES |= {name: ("parse-error", sql) for name, sql in UNREADABLE.items()}


def sides(root, sql, **more):
    for number in "12":
        write(root / number, PROJECT | more | {"models/bad.sql": sql.replace("EDIT", number).encode("latin-1")})
    return root


@pytest.mark.parametrize("name", CASES)
def test_one_model_is_opaque_and_its_edit_fails(name, tmp_path):
    code, sql = CASES[name]
    sides(tmp_path, sql)
    artifact = run("extract", "1", "--dialect", "postgres" if "arrays" in name else "duckdb", cwd=tmp_path).json
    analyses = {node["name"]: node["analysis"] for node in artifact["nodes"]}
    assert (analyses["bad"], analyses["fine"]) == ("opaque", "complete")
    assert [(found["node"], found["code"]) for found in artifact["diagnostics"]] == [("model.bad", code)]
    result = run(
        "check", "1", "2", "--dialect", "postgres" if "arrays" in name else "duckdb", "--format", "json", cwd=tmp_path
    )
    assert (result.code, [finding["rule"] for finding in result.json["findings"]]) == (1, ["model-unverified"])


def test_a_harmless_regular_expression_is_not_refused(tmp_path):
    sides(tmp_path, "select {{ modules.re.sub('(a|b)+', 'x', 'abba') }} from t")
    assert run("extract", "1", cwd=tmp_path).json["definitions"]["model.bad"]["sql"] == "select x from t"


def fail(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize(
    "function",
    [
        "lineage_gate.readers.dbt.nodes.model_definition",
        "lineage_gate.analysis.memo.summarise",
        "lineage_gate.diff.walk.PlanChanges",
    ],
)
def test_an_internal_error_asks_for_a_report_and_never_passes(function, tmp_path, monkeypatch):
    sides(tmp_path, "select a + EDIT as x from t")
    with monkeypatch.context() as patch:
        patch.setattr(function, fail)
        result = run("check", "1", "2", cwd=tmp_path)
    assert result.code == 1
    assert "[model-unverified]" in result.out
    assert "report this as a bug" in result.out
    assert "[column-changed]" in run("check", "1", "2", cwd=tmp_path).out, "the failure must not be cached"


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
DOCUMENTS = {
    "nested aliases": (LAUGHS, "aliases expand"),
    "a long text under many aliases": (f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 1000}]", "aliases expand"),
    "an alias that holds itself": ("a: &a [*a]", "holds itself"),
    "nested lists": ("a: " + "[" * 100_000, " nest"),
    "nested blocks": ("a:\n" + "- " * 100_000 + "x", "nests too deeply"),
    "nesting through aliases": (
        "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(200)),
        "nests",
    ),
    "a wrong tag": ("a: !!bool perhaps", "is no bool"),
    "a merge conflict": ("<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n", "not valid YAML"),
    "a binary file": ("\x89PNG\0\0", "not valid YAML"),
}


@pytest.mark.parametrize("path", ["models/schema.yml", "lineage-gate.yml"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_hostile_yaml_names_the_file_and_the_cause(name, path, tmp_path):
    text, cause = DOCUMENTS[name]
    result = run("extract", cwd=write(tmp_path, PROJECT | {path: text.encode("latin-1")}))
    assert result.code == 2
    assert result.err.startswith(f"error: {path}")
    assert cause in result.err


@pytest.mark.parametrize("text", ["[" * 10**6, '{"a":' * 10**6, "[" * 50_000 + "]" * 50_000], ids=len)
@pytest.mark.parametrize("command", [("check", "deep.json", "."), ("extract", "--catalog", "deep.json")], ids=min)
def test_deep_json_is_bad_input(text, command, tmp_path):
    result = run(*command, cwd=write(tmp_path, PROJECT | {"deep.json": text}))
    assert (result.code, result.err.startswith("error: deep.json")) == (2, True)
