"""What is found in a file is kept by its content's id, so an unchanged file is not read and a changed one is."""

import hashlib

import pytest

from lineage_gate.readers.frameworks.homes import homes_in
from lineage_gate.readers.semantic.bi.lightdash.signs import files_by_form
from lineage_gate.readers.semantic.bi.superset.finding import may_be_exports
from lineage_gate.readers.semantic.files import files_by_format
from lineage_gate.runtime import Cache
from lineage_gate.runtime.cache_file import CacheFile
from lineage_gate.workspace import CommitTree, find_repository, open_commit, open_directory
from tests.support.git import Repo
from tests.support.projects import write


def length_of(project, path):
    return project.search(path, "length", int, len)


def test_a_later_run_finds_each_format_without_reading_a_file(tmp_path, monkeypatch):
    def run():
        project = open_commit(find_repository(repo.path), "HEAD", "").with_cache(Cache(CacheFile(repo.path)))
        formats = {name: paths for name, paths in files_by_format(project, None).items() if paths}
        conflicts = list(filter(project.may_have_conflict, project.files()))
        homes = [home.folder for home in homes_in(project)]
        found = formats, files_by_form(project), may_be_exports(project), homes, conflicts
        project.cache.save()
        return found

    repo = Repo(tmp_path / "repo")
    files = {"a.yml": "cubes: [{name: a, sql: b}]", "b.yml": "metricQuery: {}\nslug: b", "d.yml": "<<<<<<< ours"}
    repo.commit(files | {"c.yml": "slice_name: c\nuuid: 1", "mesh/models/m.sql": "MODEL (name m); select 1"})
    expected = ({"cube": ["a.yml"]}, {"chart": ["b.yml"]}, ["c.yml"], ["mesh"], ["d.yml"])
    assert run() == expected
    monkeypatch.setattr(CommitTree, "_content", lambda _, path, oid: pytest.fail(f"{path} was read"))
    assert run() == expected


def test_a_file_on_the_disk_has_the_id_of_its_commit(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"p/same.sql": "a", "p/edited.sql": "b", "p/gone.sql": "c", "up.sql": "d", "p/empty.sql": ""})
    repo.write({"p/edited.sql": "x", "p/gone.sql": None})
    sides = open_commit(find_repository(repo.path), "HEAD", "p"), open_directory(repo.path / "p")
    paths = ("same.sql", "edited.sql", "gone.sql", "../up.sql", "./empty.sql", "never.sql")
    assert [own for own in paths if len({side.content_id(own) for side in sides}) > 1] == ["edited.sql", "gone.sql"]


def test_a_committed_file_above_the_project_is_not_read_for_its_id(tmp_path, monkeypatch):
    (repo := Repo(tmp_path / "repo")).commit({"p/a.sql": "a", "macros/m.sql": "m"})
    monkeypatch.setattr(CommitTree, "_content", lambda _, path, oid: pytest.fail(f"{path} was read"))
    project = open_commit(find_repository(repo.path), "HEAD", "p")
    assert project.content_id("../macros/m.sql") == repo.git("rev-parse", "HEAD:macros/m.sql")


def test_a_file_fetched_from_lfs_is_not_taken_for_its_pointer(tmp_path):
    repo, cache, name = Repo(tmp_path / "repo"), Cache(), hashlib.sha256(b"id\n1\n").hexdigest()
    repo.commit({"a.csv": (pointer := f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 5\n")})
    lengths = []
    for fetched in ({}, {f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": "id\n1\n"}):
        repo.write(fetched)
        lengths.append(length_of(open_commit(find_repository(repo.path), "HEAD", "").with_cache(cache), "a.csv"))
    assert lengths == [len(pointer), 5]


def test_an_edit_during_a_run_does_not_mislead_later_ones(tmp_path):
    def opened():
        return open_directory(folder).with_cache(Cache(CacheFile(folder)))

    folder = write(tmp_path / "project", {"a.sql": "short"})
    (project := opened()).content_id("a.sql")
    write(folder, {"a.sql": "much longer"})
    length_of(project, "a.sql")
    project.cache.save()
    write(folder, {"a.sql": "short"})
    assert length_of(opened(), "a.sql") == 5
