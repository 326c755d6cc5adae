"""Whatever has become of the cache's folder, the result is the same."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from lineage_gate.runtime import Cache, cache_file, codec_for
from lineage_gate.runtime.cache_file import CacheFile
from tests.support.cli import run
from tests.support.projects import write

TEXT = codec_for(str)
PROJECT = {
    "dbt_project.yml": "name: p\nprofile: p",
    "profiles.yml": "p: {target: dev, outputs: {dev: {type: postgres, password: swordfish}}}",
    "packages.yml": "packages: [{git: 'https://swordfish@git.example.com/kit.git'}]",
    "models/orders.sql": "select id, amount * 2 as doubled from raw.orders",
}


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", PROJECT)


DAMAGE = {
    "empty": lambda data: b"",
    "cut off": lambda data: data[: len(data) // 2],
    "less its last line": lambda data: data[: data.rindex(b"\n", 0, -1) + 1],
    "another value": lambda data: data.replace(b"amount * 2", b"amount * 3"),
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "a pickle": lambda data: b"cos\nabort\n(tR.",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_ignored_and_replaced(damage, project, cache):
    expected = run("extract", cwd=project)
    [file] = cache.iterdir()
    whole = file.read_bytes()
    assert DAMAGE[damage](whole) != whole
    file.write_bytes(DAMAGE[damage](whole))
    assert run("extract", cwd=project) == expected
    assert file.read_bytes() == whole


def test_other_code_does_not_read_the_file(project, cache, work, monkeypatch):
    run("extract", cwd=project)
    monkeypatch.setattr(cache_file, "code_digest", lambda: "edited")
    run("extract", cwd=project)
    assert work.count("analyse orders") == 2


def test_the_code_digest_follows_the_source(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_file, "__file__", str(tmp_path / "runtime" / "cache_file.py"))
    digests = set()
    for text in ("a = 1", "a = 2"):
        write(tmp_path, {"sql/edges.py": text})
        digests.add(cache_file.code_digest.__wrapped__())
    assert len(digests) == 2


@pytest.mark.parametrize("folder", ["a file", "a file/below"])
def test_a_folder_that_cannot_be_written_changes_nothing(folder, project, tmp_path):
    write(tmp_path, {"a file": ""})
    result = run("extract", cwd=project, env={"LINEAGE_GATE_CACHE_DIR": str(tmp_path / folder)})
    assert result == run("extract", "--no-cache", cwd=project)


def test_runs_at_the_same_time_each_get_their_own_result(project, cache, tmp_path):
    for number in range(4):
        write(tmp_path / str(number), PROJECT | {"models/orders.sql": f"select a + {number} as x from t"})
    commands = [[sys.executable, "-m", "lineage_gate", "extract", str(number)] for number in range(4)]
    processes = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for command in commands]
    for number, process in enumerate(processes):
        expected = run("extract", number, "--no-cache", cwd=tmp_path).out
        assert process.communicate()[0].decode() == expected
    assert len(list(cache.iterdir())) == 1


def test_the_folder_is_bounded_and_keeps_the_files_of_others(project, cache, monkeypatch):
    monkeypatch.setattr(cache_file, "MAX_FOLDER_BYTES", 150_000)
    write(cache, dict.fromkeys(("older.lineage-cache", "newer.lineage-cache", "notes.txt"), "x" * 100_000))
    os.utime(cache / "older.lineage-cache", (0, 0))
    run("extract", cwd=project)
    left = {file.name for file in cache.iterdir()}
    assert len(left) == 3
    assert left > {"newer.lineage-cache", "notes.txt"}


def test_one_projects_file_does_not_grow_with_its_history(project, cache, monkeypatch):
    monkeypatch.setattr("lineage_gate.runtime.cache._SPARE_BYTES", 0)
    sizes = []
    for number in range(8):
        run("extract", cwd=write(project, {"models/orders.sql": f"select a + {number} as x from t"}))
        sizes.append(next(cache.iterdir()).stat().st_size)
    assert sizes[-1] == sizes[3]


def test_no_secret_is_stored(project, cache):
    run("extract", cwd=project)
    assert b"swordfish" not in next(cache.iterdir()).read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
@pytest.mark.parametrize(("xdg", "expected"), [("/x", "/x"), ("", "/home/data/.cache"), ("x", "/home/data/.cache")])
def test_the_default_folder_is_the_users(xdg, expected, monkeypatch):
    monkeypatch.delenv("LINEAGE_GATE_CACHE_DIR")
    monkeypatch.setenv("HOME", "/home/data")
    monkeypatch.setenv("XDG_CACHE_HOME", xdg)
    assert cache_file.cache_folder() == Path(expected, "lineage-gate")


def saved(folder, **values):
    """One run, which keeps the values."""
    cache = Cache(CacheFile(folder))
    for key, value in values.items():
        cache.keep(key, TEXT, value)
    cache.save()
    return cache


def found(folder, *keys):
    cache = Cache(CacheFile(folder))
    return [cache.find(key, TEXT) for key in keys]


def test_a_run_adds_to_the_file_and_leaves_the_rest(tmp_path, cache):
    saved(tmp_path, a="x" * 10_000, b="old")
    [file] = cache.iterdir()
    before = file.read_bytes()
    saved(tmp_path, b="new", c="more")
    assert file.read_bytes().startswith(before)
    assert file.stat().st_size < len(before) + 200
    assert found(tmp_path, "a", "b", "c", "d") == ["x" * 10_000, "new", "more", None]
    assert Cache(CacheFile(tmp_path)).find("b", TEXT, lambda value: value != "new") == "old"


def test_a_result_with_no_conditions_replaces_the_one_before(tmp_path):
    saved(tmp_path, a="old")
    cache = Cache(CacheFile(tmp_path))
    cache.keep("a", TEXT, cache.find("a", TEXT) + "er")
    cache.save()
    assert list(map(TEXT.load, CacheFile(tmp_path).results("a"))) == ["older"]


def test_no_damage_gives_a_wrong_result_and_the_next_run_mends_it(tmp_path, cache):
    saved(tmp_path, a="first")
    saved(tmp_path, b="second")
    [file] = cache.iterdir()
    whole = file.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.unlink()
            file.write_bytes(damaged)
            a, b = found(tmp_path, "a", "b")
            assert (a or "first", b or "second") == ("first", "second")
            saved(tmp_path, a="first", b="second")
            assert found(tmp_path, "a", "b") == ["first", "second"]


def test_a_file_that_has_grown_keeps_the_latest_results(tmp_path, cache, monkeypatch):
    monkeypatch.setattr("lineage_gate.runtime.cache._SPARE_BYTES", 3500)
    for number in range(30):
        saved(tmp_path, **{str(number): "x" * 1000})
        assert next(cache.iterdir()).stat().st_size < 8000
        assert all(found(tmp_path, *map(str, range(max(0, number - 3), number + 1))))
    assert found(tmp_path, "0") == [None]


def test_a_run_adds_to_a_file_that_another_has_replaced(tmp_path, cache):
    saved(tmp_path, a="1", b="2")
    slow = saved(tmp_path, c="3")
    next(cache.iterdir()).unlink()
    saved(tmp_path, d="4")
    slow.keep("e", TEXT, slow.find("a", TEXT))
    slow.save()
    assert found(tmp_path, "a", "d", "e") == [None, "4", "1"]
