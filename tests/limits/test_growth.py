"""Large but lawful SQL is analysed in full, an edit to it is found, and the work grows in step with its size."""

import cProfile
import gc
import pstats
import subprocess
import sys

import pytest

from bench import shapes
from bench.shapes import files, joins, union_diamond
from lineage_gate import extract_lineage, lineage_diff
from lineage_gate.diff.proof import prover
from lineage_gate.diff.side import DiffSide
from lineage_gate.runtime import on_deep_stack
from lineage_gate.sql.canonical import View, attempts, evaluation
from lineage_gate.sql.canonical.evaluation import Evaluator
from lineage_gate.sql.canonical.hashing import Hasher
from lineage_gate.sql.logged_statements import without_constants
from lineage_gate.sql.resolve import context
from tests.sql.examples import SHOP, whole_plan
from tests.support.projects import write

EDITS_EVERY_COLUMN = shapes.renamed_columns, shapes.replaced_columns, shapes.changed_columns
OF_MANY_JOINS = shapes.self_joins, shapes.full_joins
SHAPES = {shape: size for shape, size in shapes.SHAPES.items() if shape not in (*EDITS_EVERY_COLUMN, *OF_MANY_JOINS)}
AT_FULL_SIZE = {"columns", "union", "model_chain", "ors", "long_sum", "cte_chain"}
each_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)


def diff_of(root, old, new):
    return lineage_diff(
        *(extract_lineage(write(root / name, own), cache=False) for name, own in (("a", old), ("b", new)))
    )


def assert_finds_the_edit(diff):
    assert {found.code for found in diff.new.diagnostics} <= {"unexpanded-star"}
    [finding] = diff.findings
    assert finding.severity == "breaking"
    assert finding.rule in {"column-changed", "rows-changed"}
    assert "1" in finding.before and "2" in finding.after


def size_with_edit(shape):
    return SHAPES[shape] if shape.__name__ in AT_FULL_SIZE else max(SHAPES[shape] // 10, 40)


# The count of calls finds the edit in the smaller ones, but lowers the limits that `union_diamond` meets.
@pytest.mark.parametrize(
    "shape",
    [shape for shape in SHAPES if size_with_edit(shape) > 40 or shape is union_diamond],
    ids=lambda shape: shape.__name__,
)
def test_an_edit_is_found(shape, tmp_path):
    models = shape(size_with_edit(shape))
    assert_finds_the_edit(diff_of(tmp_path, files(models, 1), files(models, 2)))


@each_shape
def test_a_harmless_rewrite_is_proven(shape, tmp_path):
    models = shape(40)
    assert diff_of(tmp_path, files(models, 1), files(models, "(1)")).findings == ()


# Each join of one SELECT looks at those before it.
@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape is not joins], ids=lambda shape: shape.__name__)
def test_twice_the_size_is_about_twice_the_calls(shape, tmp_path, monkeypatch):
    if shape is union_diamond:
        # It works up to these limits at any size, which would hide the part that grows.
        monkeypatch.setattr(evaluation, "_MOST_WORK_TO_PUSH", 2000)
        monkeypatch.setattr(evaluation, "_MERGE_LIMIT", 20)
        monkeypatch.setattr(attempts, "_LEAST_WORK", 2000)

    @on_deep_stack
    def calls(size):
        with cProfile.Profile(subcalls=False) as profile:
            diff = diff_of(tmp_path / str(size), files(shape(size), 1), files(shape(size), 2))
        assert_finds_the_edit(diff)
        return pstats.Stats(profile).total_calls

    size = min(SHAPES[shape] // 2, 60)
    calls(2)
    assert calls(2 * size) < 2.4 * calls(size)


@pytest.mark.parametrize("shape", [*EDITS_EVERY_COLUMN, shapes.self_joins], ids=lambda shape: shape.__name__)
def test_many_findings_or_copies_take_calls_in_step(shape, tmp_path):
    @on_deep_stack
    def calls(size):
        with cProfile.Profile(subcalls=False) as profile:
            assert diff_of(tmp_path / str(size), files(shape(size), 1), files(shape(size), 2)).findings
        return pstats.Stats(profile).total_calls

    calls(2)
    assert calls(80) < 2.2 * calls(40)


def test_a_filter_on_a_long_chain_of_full_joins_changes_only_the_rows(tmp_path):
    models = shapes.full_joins(110)
    assert [own.rule for own in diff_of(tmp_path, files(models, 1), files(models, 2)).findings] == ["rows-changed"]


@pytest.mark.parametrize("source", ["raw.t", "(select * from raw.t union all select * from raw.u) s"])
def test_renames_in_another_order_are_paired_beside_a_new_filter(source, tmp_path):
    old, new = f"select a + 1 as p, b as q, c as r from {source}", f"select d as x, b as y, a + 1 as z from {source}"
    found = diff_of(tmp_path, files({"m": old}, 1), files({"m": f"{new} where e > 0"}, 1)).findings
    assert {(own.before, own.after) for own in found if own.rule == "column-renamed"} == {("p", "z"), ("q", "y")}


def test_a_union_of_too_many_short_branches_is_refused():
    lineage = extract_lineage({"m": " union ".join(["select 1"] * 20_001)}, cache=False)
    assert [(own.code, "20,000 branches" in own.message) for own in lineage.diagnostics] == [("limit-exceeded", True)]


def test_a_formatter_run_keeps_no_plan(tmp_path, monkeypatch):
    kept, plans = [], DiffSide.plans
    monkeypatch.setattr(DiffSide, "plans", lambda side, node: kept.append(len(side._plans)) or plans(side, node))
    link = "select l.a, r.x from {{{{ ref('m{0}') }}}} l left join {{{{ ref('m{0}') }}}} r on l.a = r.a"
    old = {"m0": "select a, x from raw.t", **{f"m{i + 1}": link.format(i) for i in range(5)}}
    new = {name: sql.replace("select", "SELECT") for name, sql in old.items()}
    assert diff_of(tmp_path, files(old, 1), files(new, 1)).findings == ()
    assert max(kept) == 1


def test_moved_logic_is_proven_among_many_real_edits(tmp_path, monkeypatch):
    monkeypatch.setattr(prover, "_MOST_WORK_IN_VAIN", 0)
    models = {"a": "select k, x + EDIT as x from raw.t", "b": "select k, x * EDIT as x from {{ ref('a') }}"}
    models |= {"p": "select k, x from raw.u", "q": "select k, x from {{ ref('p') }}"}
    old, new = models | {"p": models["p"] + " where x > 7"}, models | {"q": models["q"] + " where x > 7"}
    rules = {own.node: own.rule for own in diff_of(tmp_path, files(old, 2), files(new, 3)).findings}
    assert (rules["model.b"], rules["model.q"]) == ("column-changed", "rerouted")


@pytest.mark.parametrize(
    ("one", "other", "is_shared"),
    [
        ("where a > 1 and b in ('x', 'y') -- run 1", "where a > 25 and b in ('z') -- run 2", True),
        ("order by 1", "order by 2", False),
        ("where a = b", "where a = c", False),
        ("where a -> 'x' > 1", "where a -> 'y' > 1", False),
        ('where "a = 1" > 0', 'where "a = 2" > 0', False),
        ("where a = '--' and b > 0", "where a = '--' and c > 0", False),
        ("where columns(c -> c = 'a') > 0", "where columns(c -> c = 'b') > 0", False),
    ],
)
def test_logged_queries_share_an_analysis_only_if_they_read_the_same(one, other, is_shared):
    assert (without_constants(one, "duckdb") == without_constants(other, "duckdb")) == is_shared


def test_a_wide_cube_over_a_wide_table_is_within_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(context, "MAX_COLUMNS_IN_ALL", 500)
    measures = "".join(f"  - {{name: m{i}, sql: d{i}, type: sum}}\n" for i in range(40))
    cube = {"model/cubes/c.yml": f"cubes:\n- name: c\n  sql_table: top\n  measures:\n{measures}"}
    lineage = extract_lineage(write(tmp_path, files(shapes.changed_columns(40), 1) | cube), cache=False)
    assert lineage.nodes["cube.c"].analysis == "complete"


def test_the_callers_settings_are_left_as_they_were():
    # The count falls whenever a frozen object is freed.
    gc.unfreeze()
    before = sys.getrecursionlimit(), gc.isenabled(), gc.get_freeze_count()
    extract_lineage({"m": "select " + " + ".join(["a"] * 3000) + " as x from t"}, cache=False)
    assert (sys.getrecursionlimit(), gc.isenabled(), gc.get_freeze_count()) == before


@pytest.mark.parametrize("enabled", [True, False])
def test_the_callers_garbage_collector_is_left_as_it_was(enabled):
    def is_frozen(value):
        return not any(value is other for other in gc.get_objects())

    thresholds, early = gc.get_threshold(), []
    gc.freeze()
    late = []
    gc.set_threshold(1234, 5, 6)
    (gc.enable if enabled else gc.disable)()
    try:
        before = gc.isenabled(), gc.get_threshold()
        columns = ", ".join(f"a + {number} as c{number}" for number in range(3000))
        extract_lineage({"m": f"select {columns} from t", "n": "select * from m"}, cache=False)
        assert (gc.isenabled(), gc.get_threshold()) == before
        assert (is_frozen(early), is_frozen(late)) == (True, False)
    finally:
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        gc.enable()


def test_the_benchmark_runs(pytestconfig):
    command = [sys.executable, "-m", "bench", "--only", "ratios", "--models", "20", "--rounds", "1"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    # At this size, starting Python alone is over the bounds.
    assert (done.returncode, done.stderr, done.stdout.count(" units, ")) == (1, "", 6)


def test_copies_of_a_table_share_the_hash_of_what_does_not_read_them():
    def work(copies):
        tables = ", ".join(f"orders as o{n}" for n in range(copies))
        tests = " and ".join(f"c.id + {n} > 0" for n in range(300))
        plan = whole_plan(f"select c.id from customers as c, {tables} where ({tests}) or o0.id = 1", "duckdb")
        evaluator = Evaluator(View(SHOP), "duckdb")
        terms = evaluator.terms
        rows, before = terms.scope(terms.binder(evaluator.evaluate(plan.query).block)), terms.work
        Hasher(terms).hash(rows)
        return terms.work - before

    assert work(12) < 1.5 * work(3)


def test_a_search_that_was_cut_off_hides_nothing_from_a_later_one(tmp_path):
    models = {"m0": "select id, cast(s as varchar) collate nocase as s from raw.t"}
    models |= {f"m{number + 1}": f"select id, s from {{{{ ref('m{number}') }}}}" for number in range(42)}

    def side(sql):
        readers = {"a_far": sql.replace("@", "{{ ref('m42') }}"), "z_near": sql.replace("@", "{{ ref('m3') }}")}
        return files(models | readers, 1)

    old = side("select count(distinct s) as n from @")
    new = side("select count(s) as n from (select s from @ group by s) as q")
    assert "model.z_near" in {own.node for own in diff_of(tmp_path, old, new).breaking}
