"""A value that only the warehouse knows is a symbol: its model is compared, whatever the warehouse answers."""

import json

import pytest

from lineage_gate import lineage_diff
from tests.support.cli import run
from tests.support.dbt import BASE, STAGED, columns, findings, lineage, model
from tests.support.projects import write

MODEL = "models/m.sql"
STG = "{{ ref('stg') }}"
INCREMENTAL = "{{ config(materialized='incremental') }}"
HIGHEST = "'select max(id) from ' ~ ref('stg')"
SELECT = f"select id, amount from {STG}"
MACROS = {
    "macros/all.sql": """
        {% macro highest() %}
          {% set found = dbt_utils.get_column_values(ref('stg'), 'id', order_by='id desc', max_records=1) %}
          {{ found[0] }}
        {% endmacro %}
        {% macro tables(pattern, skip) %}
          {% call statement('names', fetch_result=true) %}
            select * from information_schema.tables where table_name like '{{ pattern }}'
          {% endcall %}
          {% set result, kept = load_result('names'), [] %}
          {% if result and result['table'] %}
            {% for row in result['table'] if row.table_name.upper() not in skip %}
              {% do kept.append(api.Relation.create(schema=row.owner, identifier=row.table_name, type=row.kind)) %}
            {% endfor %}
          {% endif %}
          {{ return(kept) }}
        {% endmacro %}
    """
}
NAMES = "{% set names = run_query('select name from raw.names').columns[0].values() %}"
COLLECTED = NAMES + "{% set all = [] %}{% for name in names %}{% do all.append('t_' ~ name) %}{% endfor %}"

# Each template, with edits that can change its table. All select `id` and `amount`.
TEMPLATES = {
    "run_query": (
        f"{{% if execute %}}{{% set v = run_query({HIGHEST}).columns[0][0] %}}{{% endif %}}"
        f"{{% if v is none %}}{{% set v = 11 %}}{{% endif %}}{SELECT} where id > {{{{ v - 3 }}}}",
        [("max(", "min("), ("11", "12"), ("- 3", "- 4"), ("is none", "is not none"), ("[0][0]", "[0][1]")],
    ),
    "fallback set before": (
        f"{INCREMENTAL}{SELECT}{{% if is_incremental() %}}{{% set v = 11 %}}"
        "{% set seen = dbt_utils.get_column_values(this, 'id') %}{% if seen %}{% set v = seen | max %}{% endif %}"
        " where id > {{ v }}{% endif %}",
        [("11", "12"), ("| max", "| min"), ("'id'", "'amount'"), ("if seen", "if seen | length > 5")],
    ),
    "or and default": (
        f"{{% set v = dbt_utils.get_single_value({HIGHEST}) %}}"
        f"{SELECT} where id > {{{{ v or 11 }}}} and id < {{{{ v | default(33, true) }}}}",
        [("11", "12"), ("33", "34")],
    ),
    "threshold": (
        f"{{% set n = dbt_utils.get_query_results_as_dict({HIGHEST})['n'][0] | int %}}{SELECT}"
        "{% if n > 100 %} where status = 'a'{% elif n == 7 %} where status = 'b'{% else %} limit 5{% endif %}",
        [("100", "200"), ("> 100", ">= 100"), ("7", "8"), ("'a'", "'c'"), ("'b'", "'c'"), ("limit 5", "limit 6")],
    ),
    "two branches together": (
        f"{{% set a, b = run_query('select 1'), run_query('select 2') %}}{{% set v = 1 if a else 11 %}}{SELECT}"
        "{% if not b %} where id > {{ v }}{% endif %}",
        [("11", "12")],
    ),
    "column that only a branch reads": (
        f"with s as (select *, id * 11 as k from {STG}) select id, amount from s"
        "{% if not run_query('select 1') %} where k > 0{% endif %}",
        [("* 11", "- 11")],
    ),
    "date arithmetic on printed text": (
        "{% set day = modules.datetime.datetime.strptime(highest() | trim, '%Y-%m-%d') %}"
        f"{SELECT} where status > '{{{{ (day - modules.datetime.timedelta(days=3)).strftime('%Y%m') }}}}'",
        [("days=3", "days=4"), ("%Y%m'", "%Y'"), ("day -", "day +")],
    ),
    "filters on printed text": (
        f"{SELECT} where status > '{{{{ highest() | replace('-', '') }}}}' and status < '{{{{ highest()[:10] }}}}'"
        "{% if highest() | trim == 'None' %} and id > 11{% endif %}",
        [("'-', ''", "'-', '/'"), (":10", ":7"), ("11", "12"), ("None", "x")],
    ),
    "filters on joined text": (
        f"{SELECT} where status > '{{{{ ('d' ~ highest() | trim).replace('-', '') }}}}'",
        [("'-', ''", "'-', '/'"), ("'d'", "'e'")],
    ),
    "list in a filter": (
        f"{NAMES}{SELECT} where status in ('{{{{ names | reject('eq', 'x') | join(\"', '\") }}}}')",
        [("'x'", "'y'"), ("raw.names", "raw.others"), ("reject", "select")],
    ),
    "loop over tables": (
        NAMES + "{% for name in names %}select id, amount from raw.{{ name }}"
        "{% if not loop.last %} union all {% endif %}{% else %}select id, amount from raw.none{% endfor %}",
        [("union all", "union"), (" union all ", " "), ("raw.none", "raw.x"), ("in names", "in names[:5]")],
    ),
    "collected list": (
        COLLECTED + "{% for name in all %}select id, amount from raw.{{ name }}"
        "{{ ' union all ' if loop.index != loop.length }}{% endfor %}",
        [("in all", "in all[:5]"), ("'t_'", "'u_'"), ("in all", "in all | unique")],
    ),
    "separator by position": (
        NAMES + "{% for name in names %}select id, amount from raw.{{ name }}"
        "{% if loop.index < names | length %} union all {% endif %}{% endfor %}",
        [("union all", "union"), ("| length", "| length - 1")],
    ),
    "mapping from rows": (
        "{% set rates = {} %}{% for row in run_query('select * from raw.rates') %}"
        f"{{% do rates.update({{row[0]: row[1]}}) %}}{{% endfor %}}{SELECT} where id > {{{{ rates.get('eur', 11) }}}}"
        "{% if rates.usd %} and id < 33{% endif %}{% if 'gbp' in rates %} and id <> 44{% endif %}",
        [
            ("eur", "chf"),
            ("11", "12"),
            ("usd", "chf"),
            ("33", "34"),
            ("gbp", "chf"),
            ("44", "45"),
            ("row[1]", "row[2]"),
        ],
    ),
    "relations by pattern": (
        "{% set found = dbt_utils.get_relations_by_pattern('raw', 'ev%') | rejectattr('identifier', 'in', ['a']) %}"
        "with s as ({{ dbt_utils.union_relations(found | list) }}) select id, amount from s",
        [("ev%", "e%"), ("['a']", "['a', 'b']"), ("'raw'", "'old'")],
    ),
    "relations from a statement": (
        "select id, amount from ({{ dbt_utils.union_relations(tables('ev%', ['A', 'B'])) }}) as s",
        [("ev%", "e%"), ("'B'", "'C'")],
    ),
    "pivot": (
        "select id, amount, {{ dbt_utils.pivot('status', dbt_utils.get_column_values(ref('stg'), 'status')) }}"
        f" from {STG} group by all",
        [("'status'))", "'status', where='id > 1'))"), ("'status'))", "'status'), agg='max')")],
    ),
    "columns of an open table": (
        "select id, amount{% for c in adapter.get_columns_in_relation(source('raw', 'events'))"
        " if c.name not in ['a'] %}, {{ c.name }} * 2 as x_{{ c.name }}{% endfor %} from {{ source('raw', 'events') }}",
        [("['a']", "['a', 'b']"), ("* 2", "* 3")],
    ),
    "statement in a branch": (
        f"{{% if not run_query({HIGHEST}) %}}{{% do run_query('delete from t where a = 11') %}}{{% endif %}}{SELECT}",
        [("11", "12"), ("if not", "if")],
    ),
    "guard": (
        f"{{% if run_query({HIGHEST})[0][0] < 11 %}}{{{{ exceptions.raise_compiler_error('few') }}}}"
        f"{{% endif %}}{SELECT}",
        [("11", "12")],
    ),
}
EDITS = [pytest.param(text, *edit, id=f"{name}: {edit}") for name, (text, edits) in TEMPLATES.items() for edit in edits]


def changes(text, old, new):
    assert old in text
    before, after = (lineage(STAGED | MACROS | {MODEL: own}) for own in (text, text.replace(old, new)))
    found = lineage_diff(before, after).findings
    assert not any("jinja__" in " ".join([each.message, *each.notes]).lower() for each in found), found
    return [each for each in found if each.node == "model.m"]


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_model_is_compared_column_by_column(name):
    def told(new):
        return [(each.rule, each.column) for each in changes(TEMPLATES[name][0], "select id, amount", new)]

    refresh = [("refresh-needed", "next")] * (INCREMENTAL in TEMPLATES[name][0])
    assert told("select id, amount, id + 1 as next") == [("column-added", "next"), *refresh]
    assert told("select id, (amount) as amount") == []
    assert ("column-removed", "amount") in told("select id")
    assert "model-unverified" not in dict(told("select id"))


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
def test_an_edit_to_the_question_or_to_what_follows_from_the_answer_is_breaking(text, old, new):
    assert "breaking" in {each.severity for each in changes(text, old, new)}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("run_query", "select max(id)", "SELECT  MAX(id)"),
        ("run_query", "v is none", "v == none"),
        ("fallback set before", "if seen", "if seen | length > 0"),
        ("fallback set before", "seen", "earlier"),
        ("threshold", "n > 100", "not n <= 100"),
        ("relations from a statement", "'A', 'B'", "'B', 'A'"),
        ("guard", "few", "too few"),
    ],
)
def test_another_spelling_of_the_question_is_no_change(name, old, new):
    assert changes(TEMPLATES[name][0], old, new) == []


def looping(body, before=""):
    return f"{before}{{% for name in names %}}{body}{{% endfor %}}"


def where(test, limit="11"):
    return f"{{% if {test} %}} and id <> {limit}{{% endif %}}"


@pytest.mark.parametrize(
    "text",
    [
        *(looping(where(f"loop.index {test}")) for test in ("> 2", "is divisibleby 3", "in [0, 5]", "% 3 == 0")),
        *(looping(where(f"{test} and not loop.last")) for test in ("not loop.first", "loop.index > 1")),
        looping(where("0 < loop.index < 11", "3")),
        looping(" and id <> {{ loop.cycle(1, 2, 11) }}"),
        looping(" and id <> {{ [1, 2, 11][loop.index0] }}"),
        looping("{% set own.n = own.n + 1 %}" + where("own.n < 11", "3"), "{% set own = namespace(n=0) %}"),
        looping(" and id <> {{ left.pop() }}", "{% set left = [11, 2, 3] %}"),
        *map(where, ("all | length > 5", "all[2] is defined", "all[2:]", "range(all | length)[2:]")),
        where("all | batch(3) | list | length != 1 and all"),
        "{% for name, n in zip(all, [1, 2, 11]) %} and id <> {{ n }}{% endfor %}",
        "{% for name in names if name == 'a' %}" + where("not loop.first") + "{% endfor %}",
        where("all | select('eq', 't_a') | list"),
        *(looping(where(f"('t_' ~ name){test}")) for test in ("[:3] == 't_a'", "[2] == 'a'", " | length > 99")),
        where("set(all).intersection(['t_a'])"),
        "{% for id in fromjson(highest()) or [] %} and id <> 11{% endfor %}",
        looping("{% for part in ('t_' ~ name).split(',') %}" + where("not loop.last") + "{% endfor %}"),
        looping(where("modules.re.match('t_a', 't_' ~ name)")),
        looping(where("'t_abc'.startswith('t_' ~ name)")),
        looping(" and status <> '{{ ('t_' ~ name).rstrip('x11') }}'"),
        looping(" and status <> '{{ 'abc' | replace(name, '11') }}'"),
        looping(" and id <> {{ {'t_a': 11}.get('t_' ~ name, 1) }}"),
    ],
)
def test_an_edit_that_short_lists_and_placeholders_would_hide_is_breaking(text):
    assert "breaking" in {each.severity for each in changes(f"{COLLECTED}{SELECT} where true{text}", "11", "12")}


@pytest.mark.parametrize("value", ["name | trim", "dbt_utils.slugify(name)"])
def test_tidying_a_value_is_an_edit(value):
    text = f"{NAMES}{SELECT} where true" + looping(f" and status <> '{{{{ {value} }}}}'")
    assert [each.severity for each in changes(text, value, "name")] == ["breaking"]


def test_a_new_column_may_ask_a_new_question():
    asking = "amount, {{ 1 if run_query('select 1') else 2 }} as n"
    assert [each.rule for each in changes(SELECT, "amount", asking)] == ["column-added"]


def test_a_finding_shows_the_value_as_jinja():
    [edited_query] = changes(TEMPLATES["or and default"][0], "max(", "min(")
    assert "query('select max(id) from stg')" in edited_query.before
    assert "query('select min(id) from stg')" in edited_query.after
    [edited_test] = changes(TEMPLATES["threshold"][0], "100", "200")
    assert "| int is gt 100 }} => " in edited_test.message


def test_each_edit_to_a_condition_needs_its_own_waiver():
    one, other = (changes(TEMPLATES["threshold"][0], "100", limit)[0].digest for limit in ("200", "300"))
    assert one != other


def test_a_table_that_only_a_branch_reads_is_a_parent():
    text = f"select id from {{% if run_query('select 1') %}}raw.a{{% else %}}{STG}{{% endif %}}"
    edit = {"models/stg.sql": STAGED["models/stg.sql"].replace("select id", "select id + 1 as id")}
    assert findings(STAGED | {MODEL: text}, edit) == [("column-changed", True)]


def test_a_branch_on_the_target_is_still_only_unchecked():
    text = TEMPLATES["or and default"][0] + "{% if target.name == 'ci' %} limit 10{% endif %}"
    assert [each.rule for each in changes(text, "limit 10", "limit 20")] == ["branch-unchecked"]


def test_with_too_many_answers_an_edit_is_unverified_and_a_lost_column_is_named():
    text = SELECT + " where true{% for n in range(9) if run_query('select ' ~ n) %} and id <> {{ n }}{% endfor %}"
    assert model(text, STAGED).is_sample
    assert sorted(each.rule for each in changes(text, ", amount", "")) == ["column-removed", "model-unverified"]


def test_columns_that_the_warehouse_may_now_supply_are_not_called_removed():
    text = f"select {{{{ dbt_utils.pivot('status', ['paid']) }}}} from {STG}"
    found = changes(text, "['paid']", "dbt_utils.get_column_values(ref('stg'), 'status')")
    assert [each.rule for each in found] == ["model-unverified"]


PIVOT = {
    MODEL: "select id, {{ dbt_utils.pivot('status', dbt_utils.get_column_values(ref('stg'), 'status'),"
    f" then_value='amount') }}}} from {STG} group by 1",
    "models/all.sql": "select * from {{ ref('m') }}",
    "models/reader.sql": "select paid from {{ ref('all') }}",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "rules"),
    [
        (MODEL, "then_value=", "agg='max', then_value=", [("model-unverified", True)]),
        ("models/stg.sql", "amount", "amount * 2 as amount", [("column-changed", True)]),
        (MODEL, " from ", ", count(*) as n from ", [("column-added", False)]),
    ],
)
def test_a_reader_may_name_any_column_that_the_warehouse_names(path, old, new, rules):
    files = STAGED | PIVOT
    assert findings(files, {path: files[path].replace(old, new)}) == rules


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("* 2", "* 3", ["model-unverified"]),
        (", amount * 2 as twice", "", ["model-unverified"]),
        ("id, a", "id, 1 as b, a", []),
    ],
)
def test_a_name_from_the_warehouse_may_mean_any_inner_column(old, new, rules):
    text = f"{NAMES}with s as (select id, amount * 2 as twice from {STG}) select id"
    text += "{% for name in names %} + {{ name }}{% endfor %} as total from s"
    assert [each.rule for each in changes(text, old, new)] == rules


@pytest.mark.parametrize("reader", [{}, {"models/reader.sql": "select spare from {{ ref('m') }}"}])
@pytest.mark.parametrize(("old", "new"), [("11", "12"), (", 11 as spare", "")])
def test_a_column_that_only_a_branch_writes_is_compared(reader, old, new):
    text = f"select id{{% if not run_query('select 1') %}}, 11 as spare{{% endif %}} from {STG}"
    assert [
        is_breaking for _, is_breaking in findings(STAGED | reader | {MODEL: text}, {MODEL: text.replace(old, new)})
    ] == [True]


def test_a_list_that_holds_itself_is_shown_in_bounded_time():
    text = "{% set all = [] %}{% for _ in range(9) %}{% do all.append(all) %}{% endfor %}"
    text += "select {{ run_query('select 1')[all] }}"
    assert [problem.code for problem in model(text).problems] == ["limit-exceeded"]


def test_artifacts_give_the_findings_of_the_files(tmp_path):
    files = BASE | STAGED | MACROS | {f"models/m{n}.sql": text for n, (text, _) in enumerate(TEMPLATES.values())}
    edited = {f"models/m{n}.sql": text.replace(*edits[0]) for n, (text, edits) in enumerate(TEMPLATES.values())}
    for side, own in (("old", files), ("new", files | edited)):
        write(tmp_path / side, own)
        run("extract", side, "-o", f"{side}.json", cwd=tmp_path)
    said = [
        run("diff", *sides, "--format", "json", cwd=tmp_path).out
        for sides in (("./old", "./new"), ("old.json", "new.json"))
    ]
    assert said[0] == said[1]
    assert len({found["node"] for found in json.loads(said[0])["findings"]}) == len(TEMPLATES)


@pytest.mark.parametrize(
    ("code", "added"),
    [
        ("select *, cast(now() as date) as day from ({{ sql }}) as q", ["day"]),
        ("with q as ({{ sql }}) select 1 as batch, q.* from q", ["batch"]),
        ("{{ sql }}; alter table {{ this }} add column note text", ["note"]),
        ("{{ sql }}; select count(*) as n from {{ this }}; alter table t add column {{ name }} text", []),
    ],
)
def test_the_columns_that_a_materialization_adds(code, added):
    built = {"macros/mine.sql": f"{{% materialization mine, default %}}{code}{{% endmaterialization %}}"}
    assert columns(lineage(built | {MODEL: "{{ config(materialized='mine') }} select 1 as a"})) == ["a", *added]


@pytest.mark.parametrize(("table", "added"), [("{{ this }}", ["note"]), ("audit.log", [])])
def test_the_column_that_a_hook_adds(table, added):
    text = f"{{{{ config(post_hook='alter table {table} add column note text') }}}} select 1 as a"
    assert columns(lineage({MODEL: text})) == ["a", *added]


@pytest.mark.parametrize(
    "text",
    [
        "select {{ get_columns_in_query('select a from raw.t') | join(', ') }} from raw.t",
        "select '{{ modules.datetime.datetime.strptime(highest() | trim, '%Y') }}' as a",
    ],
)
def test_what_the_first_release_could_not_follow_lists_the_vars_that_its_artifacts_list(text):
    files = STAGED | MACROS | {"dbt_project.yml": "name: shop\nvars: {spare: 1}"}
    found = model(text + "{% if false %}{{ var('spare') }}{% endif %}", files)
    assert not found.opaque
    assert "var spare" in map(str, found.ingredients)
