"""A stand-in for a macro equals only itself, unless real dbt writes the same SQL."""

import inspect
import json

import pytest

from lineage_gate.model import Mark, Sql
from lineage_gate.readers.dbt.jinja.registry import BUILTINS, MARKED
from lineage_gate.readers.dbt.jinja.stand_ins import CONFIRMED, RECORDED
from lineage_gate.sql import text_digest
from lineage_gate.sql.stand_ins import edited, mark_spans, marked, unmarked
from tests.dbt.real_macros import CALLS, RECORD, written_by_dbt
from tests.support.cli import run
from tests.support.dbt import BASE, ORDERS, STAGED, breaks, codes, lineage, model, sources_of
from tests.support.projects import write
from tests.support.real_dbt import run_dbt

REAL = json.loads(RECORD.read_text())
ARRANGING = ("types", "generate_surrogate_key", "pivot", "safe_add", "safe_divide", "safe_subtract")


def plainly(sql):
    """Without an alias that nothing uses, and with the standard name of `now()`."""
    return sql.replace(" as tt ", " ").replace("now()", "current_timestamp")


def is_as_recorded(name, dialect):
    """Whether each call has dbt's own words. They have no mark then."""
    opening = "" if name == "deduplicate" else "select "
    ours = (model(f"{opening}{{{{ {call} }}}}", dialect=dialect).sql.text for call in CALLS[name])
    theirs = (opening + plainly(REAL[dialect][call]) for call in CALLS[name])
    return [text_digest(sql, dialect) for sql in ours] == [text_digest(sql, dialect) for sql in theirs]


def test_the_record_is_what_dbt_writes(tmp_path):
    calls = [call for call in REAL["duckdb"] if call.startswith("dbt.")]
    assert written_by_dbt(run_dbt, "duckdb", calls, tmp_path) == {call: REAL["duckdb"][call] for call in calls}
    assert set(REAL) == RECORDED


@pytest.mark.parametrize("name", [*CONFIRMED, *ARRANGING])
def test_what_has_no_mark_is_what_dbt_writes(name):
    assert [dialect for dialect in CONFIRMED.get(name, RECORDED) if not is_as_recorded(name, dialect)] == []


def test_every_argument_of_a_marked_macro_counts_and_the_mark_comes_off():
    functions = {f"{package}.{name}": own for package in BUILTINS for name, own in BUILTINS[package].items()}
    for name, function in functions.items():
        if function in MARKED:
            parameters = list(inspect.signature(function).parameters)[1:]
            given = {own: [f"{own}_1"] if own in ("fields", "inputs") else f"{own}_1" for own in parameters}
            text = model(f"select {{{{ {name}(**{given}) }}}}", dialect="mysql").sql.text
            assert [own for own in parameters if f"{own}_1" not in text] == [], name
            assert f"'macro {name.partition('.')[2]}" in text
            assert "dbt_stand_in" not in unmarked(text)


def test_a_marked_aggregate_still_aggregates_and_takes_a_window():
    text = "select {{ dbt.listagg('distinct status') }} over (partition by id) as a from {{ ref('stg') }}"
    found = lineage(STAGED | {"models/m.sql": text}, "mysql")
    assert (codes(found), sources_of(found, "a")) == ([], {"stg.status", "stg.id"})


@pytest.mark.parametrize("dialect", ["duckdb", "trino"])
def test_a_marked_deduplicate_still_shows_its_key(dialect):
    files = STAGED | {"models/one.sql": "{{ dbt_utils.deduplicate(ref('stg'), 'id', 'amount') }}"}
    files["models/m.sql"] = text = "select s.id from {{ ref('stg') }} as s"
    assert breaks(files, {"models/m.sql": text + " left join {{ ref('one') }} as o on o.id = s.id"}, dialect) == []
    resorted = {"models/one.sql": files["models/one.sql"].replace("amount", "status")}
    assert breaks(files, resorted, dialect) == ["rows-changed"]


def test_taking_marks_off_keeps_each_part_at_its_line():
    text = f"{marked('one', marked('other', 'a'), 'it' + chr(39) + 's')} + b"
    sql = Sql(text, (Mark(0, 1), Mark(text.index("a,"), 2), Mark(len(text) - 1, 3)))
    bare = edited(sql, mark_spans(text))
    assert (bare.text, bare.marks) == ("a + b", (Mark(0, 2), Mark(4, 3)))
    assert edited(sql, mark_spans(text, "one".__eq__)).text == f"{marked('other', 'a')} + b"


WEEKS = f"select id, {{{{ dbt.datediff('id', 'amount', 'week') }}}} as weeks from {ORDERS}"
WRITTEN_OUT = f"select id, date_diff('week', id, amount) as weeks from {ORDERS}"
PROJECT = BASE | {"lineage-gate.yml": "dialect: duckdb"}


def write_earlier_artifact(folder, files):
    """An artifact as it was before stand-ins had marks."""
    write(folder, PROJECT | files)
    artifact = json.loads(unmarked(run("extract", cwd=folder).out))
    del artifact["leftovers"]
    artifact["generator"]["version"] = "0.1.0"
    for edge in artifact["edges"]:
        edge["type"] = "direct" if edge["target_column"] == "id" else edge["type"]
    (folder / "old.json").write_text(json.dumps(artifact))


def test_an_earlier_artifact_gives_no_finding_and_hides_no_edit(tmp_path):
    union = "{{ dbt_utils.union_relations([ref('stg'), ref('m')]) }}"
    files = STAGED | {"models/m.sql": WEEKS, "models/union.sql": union}
    write_earlier_artifact(tmp_path, files)
    assert "0 changes" in run("check", "old.json", ".", cwd=tmp_path).out
    write(tmp_path, {"models/stg.sql": f"select id, amount from {ORDERS}"})
    assert "in 1 model: union.status" in run("check", "old.json", ".", cwd=tmp_path).out
    write_earlier_artifact(tmp_path, files | {"models/m.sql": WRITTEN_OUT})
    write(tmp_path, files)
    assert run("check", "old.json", ".", cwd=tmp_path).code == 1


STAR = "select {{ dbt_utils.star(ref('stg')) }} from {{ ref('stg') }}"
UNION = "{{ dbt_utils.union_relations([ref('stg'), ref('m')]) }}"


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ({"m": STAR}, {"stg": f"select id, amount from {ORDERS}"}, 1),
        ({"m": STAR, "last": STAR.replace("stg", "m")}, {"stg": f"select id, amount from {ORDERS}"}, 1),
        ({"m": STAR}, {"stg": f"select id, amount, status, 1 as more from {ORDERS}"}, 0),
        ({"m": WEEKS}, {"m": WEEKS.replace(" from", ", 1 as more from")}, 0),
        ({"m": WEEKS}, {"moved": WEEKS, "m": "select id, weeks from {{ ref('moved') }}"}, 0),
        ({"m": STAR, "u": UNION}, {"u": "{{ dbt_utils.union_relations([ref('m'), ref('stg')]) }}"}, 1),
    ],
)
def test_an_edit_against_an_earlier_artifact(before, after, code, tmp_path):
    write_earlier_artifact(tmp_path, STAGED | {f"models/{name}.sql": text for name, text in before.items()})
    write(tmp_path, {f"models/{name}.sql": text for name, text in after.items()})
    result = run("check", "old.json", ".", cwd=tmp_path)
    assert result.code == code, result


def test_no_mark_reaches_a_finding_or_a_column(tmp_path):
    unnamed = WEEKS.replace(" from", ", {{ dbt.safe_cast('id', 'int') }} from")
    write(tmp_path / "old", PROJECT | {"models/m.sql": WRITTEN_OUT})
    write(tmp_path / "new", PROJECT | {"models/m.sql": unnamed})
    said = run("check", "./old", "./new", "--format", "json", cwd=tmp_path).out
    assert "/* macro datediff */" in said
    assert "dbt_stand_in" not in (said + str(run("extract", "new", cwd=tmp_path).json["nodes"])).lower()


def test_a_first_version_waiver_for_an_unverified_model_covers_its_changed_columns(tmp_path):
    entry = "{rule: model-unverified, node: model.m, digest: 5d9542cbc9eb6614e039c632}"
    for side, step in (("old", 1), ("new", 2)):
        hook = {"dbt_project.yml": f"name: shop\non-run-start: ['create macro f(x) as x + {step}']"}
        write(tmp_path / side, PROJECT | hook | {"models/m.sql": f"select f(id) as a from {ORDERS}"})
    write(tmp_path / "new", {"ci/accepted/m.yml": f"reason: Agreed\nfindings: [{entry}]"})
    assert "1 accepted" in run("check", "./old", "./new", cwd=tmp_path).out
    run("accept", "./old", "./new", "--renew", cwd=tmp_path)
    assert "column-changed" in (tmp_path / "new/ci/accepted/m.yml").read_text()
    assert run("check", "./old", "./new", cwd=tmp_path).code == 0


@pytest.mark.parametrize(("source", "code"), [(WEEKS, 0), (WRITTEN_OUT, 1)])
def test_a_mark_counts_against_a_manifest_only_if_its_node_did_not_call_the_macro(source, code, tmp_path):
    node = {"raw_code": source, "compiled_code": WRITTEN_OUT.replace(ORDERS, "raw.orders")}
    manifest = {
        "metadata": {"dbt_schema_version": "manifest/v12.json", "adapter_type": "duckdb", "project_name": "shop"},
        "nodes": {"model.shop.m": node | {"depends_on": {"nodes": ["source.shop.raw.orders"]}}},
        "sources": {"source.shop.raw.orders": {"schema": "raw"}},
    }
    write(tmp_path / "new", PROJECT | {"models/m.sql": WEEKS.replace(" from", ", 1 as more from")})
    write(tmp_path, {"manifest.json": json.dumps(manifest)})
    result = run("check", "manifest.json", "./new", cwd=tmp_path)
    assert result.code == code, result


def test_the_cast_of_union_relations_is_left_out_of_another_change(tmp_path):
    union = "{{ dbt_utils.union_relations([ref('a'), ref('b')]) }}"
    models = {"models/a.sql": "select x, y from t", "models/b.sql": "select x from u", "models/m.sql": union}
    write(tmp_path / "old", PROJECT | models)
    write(tmp_path / "new", PROJECT | models | {"models/b.sql": "select x, y from u"})
    assert "m.y: NULL => y [column-changed]" in run("check", "./old", "./new", cwd=tmp_path).out
