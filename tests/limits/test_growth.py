"""Large but lawful SQL is analysed in full, an edit to it is found, and the work grows in step with its size."""

import cProfile
import gc
import pstats
import subprocess
import sys

import pytest

from bench.shapes import SHAPES, files, joins, union_diamond
from lineage_gate import extract_lineage, lineage_diff
from lineage_gate.runtime import on_deep_stack
from lineage_gate.sql.canonical import View, attempts, evaluation
from lineage_gate.sql.canonical.evaluation import Evaluator
from lineage_gate.sql.canonical.hashing import Hasher
from tests.sql.examples import SHOP, whole_plan
from tests.support.projects import write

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
    assert (done.returncode, done.stderr, done.stdout.count(" units, ")) == (1, "", 4)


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
