"""A commit, the index and the checkout, read from real repositories."""

import hashlib
import os

import pytest

from lineage_gate.model import InputError
from lineage_gate.workspace import find_repository, open_commit, open_directory, open_index
from tests.support.git import Repo, git
from tests.support.projects import write


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def contents(project, folder=""):
    return {path: project.read_bytes(path) for path in project.files(folder)}


def sides(repo, folder=""):
    repository = find_repository(repo.path)
    commit = open_commit(repository, repository.commit("HEAD"), folder)
    return commit, open_index(repository, folder), open_directory(repo.path / folder)


def assert_all_hold(repo, expected, folder=""):
    assert [contents(side) for side in sides(repo, folder)] == [expected] * 3


def test_each_side_has_its_own_content(repo):
    repo.commit({"a.sql": "committed", "gone.sql": "x"})
    repo.stage({"a.sql": "staged"})
    repo.write({"a.sql": "edited", "new.sql": "untracked", "gone.sql": None})
    commit, index, checkout = map(contents, sides(repo))
    assert commit == {"a.sql": b"committed", "gone.sql": b"x"}
    assert index == {"a.sql": b"staged", "gone.sql": b"x"}
    assert checkout == {"a.sql": b"edited", "new.sql": b"untracked"}


def test_odd_names_and_files_that_an_archive_would_omit(repo):
    files = {"é dir/a b.sql": b"1", 'q"uote\tt.sql': b"2", "line\nfeed.sql": b"", "big.sql": b"x" * 300_000}
    repo.commit(files | {".gitattributes": "* export-ignore"})
    assert_all_hold(repo, files | {".gitattributes": b"* export-ignore"})


def test_a_project_in_a_folder_reads_above_itself_but_not_outside(repo):
    repo.commit({"dbt/a.sql": "a", "shared/m.sql": "m", "dbt2/b.sql": "b"})
    assert_all_hold(repo, {"a.sql": b"a"}, "dbt")
    for side in sides(repo, "dbt"):
        assert contents(side, "../shared") == {"../shared/m.sql": b"m"}
        with pytest.raises(InputError, match="outside the repository"):
            side.read_bytes("../../x")


def test_ignored_files_and_environments_are_on_no_side(repo):
    repo.commit({"p/a.sql": "a", ".gitignore": "scratch/\n*.tmp.sql\n", "p/env/pyvenv.cfg": "", "p/env/x.sql": "x"})
    repo.write({"p/scratch/b.sql": "b", "p/c.tmp.sql": "c", "p/venv/pyvenv.cfg": "", "p/venv/lib/d.sql": "d"})
    Repo(repo.path / "p/clone").commit({"e.sql": "e"})
    assert_all_hold(repo, {"a.sql": b"a"}, "p")


def test_an_ignored_file_is_read_by_name_on_every_side_and_an_untracked_one_is_not(repo):
    repo.commit({".gitignore": "profiles.yml\ndbt_packages/\n"})
    repo.write({"profiles.yml": "p", "new.yml": "n", "dbt_packages/utils/m.sql": "m"})
    assert [side.read_bytes("profiles.yml") for side in sides(repo)] == [b"p"] * 3
    assert [side.read_bytes("new.yml") for side in sides(repo)] == [None, None, b"n"]
    assert [side.working_tree.files("dbt_packages") for side in sides(repo)] == [["dbt_packages/utils/m.sql"]] * 3


def test_a_project_in_an_ignored_folder_is_a_plain_directory(repo):
    repo.commit({".gitignore": "tmp/\n"})
    repo.write({"tmp/p/a.sql": "a"})
    assert contents(open_directory(repo.path / "tmp/p")) == {"a.sql": b"a"}


def make_links(root):
    write(root, {"shared/m.sql": "m", "p/a.sql": "a"})
    links = {"file.sql": "../shared/m.sql", "chain.sql": "file.sql", "folder": "../shared", "dangling.sql": "nothing"}
    for name, target in (links | {"loop.sql": "loop.sql", "self": "."}).items():
        (root / "p" / name).symlink_to(target)
    return {"a.sql": b"a", "chain.sql": b"m", "file.sql": b"m"}


def test_links_are_followed_alike(repo):
    expected = make_links(repo.path)
    repo.commit()
    assert_all_hold(repo, expected, "p")
    for side in sides(repo, "p"):
        assert contents(side, "folder") == {"folder/m.sql": b"m"}


def test_links_outside_git_are_followed_the_same_way(tmp_path):
    expected = {f"p/{name}": data for name, data in make_links(tmp_path).items()}
    write(tmp_path, {"p/venv/pyvenv.cfg": "", "p/venv/x.sql": "", "p/.hidden/y.sql": ""})
    assert contents(open_directory(tmp_path), "p") == expected


@pytest.mark.parametrize("absolute", [False, True])
def test_a_link_out_of_the_repository_is_refused_on_every_side(repo, tmp_path, absolute):
    write(tmp_path, {"outside/secret.sql": "secret"})
    start = f"{tmp_path}/outside" if absolute else "../outside"
    (repo.path / "a.sql").symlink_to(f"{start}/secret.sql")
    (repo.path / "models").symlink_to(start)
    repo.commit()
    for side in sides(repo):
        for attempt in (lambda s: s.read_bytes("a.sql"), lambda s: s.files("models")):
            with pytest.raises(InputError, match="leaves the repository"):
                attempt(side)


def test_links_that_git_wrote_as_plain_files(repo, tmp_path):
    expected = make_links(repo.path)
    repo.commit()
    git(tmp_path, "clone", "--quiet", "--config", "core.symlinks=false", repo.path, "plain")
    assert_all_hold(Repo(tmp_path / "plain"), expected, "p")


def test_a_submodule_is_read_at_the_commit_that_each_side_pins(repo, tmp_path):
    Repo(tmp_path / "library").commit({"macros/m.sql": "one"})
    repo.git("submodule", "add", "--quiet", tmp_path / "library", "p/vendor")
    repo.commit({"p/a.sql": "a"})
    assert_all_hold(repo, {"a.sql": b"a", "vendor/macros/m.sql": b"one"}, "p")

    Repo(repo.path / "p/vendor").commit({"macros/m.sql": "two"})
    read = [contents(side, "vendor/macros")["vendor/macros/m.sql"] for side in sides(repo, "p")]
    assert read == [b"one", b"one", b"two"]

    git(tmp_path, "clone", "--quiet", repo.path, "without")
    assert_all_hold(Repo(tmp_path / "without"), {"a.sql": b"a"}, "p")


def test_a_sparse_checkout_has_not_deleted_anything(repo):
    repo.commit({"a/x.sql": "x", "b/y.sql": "y"})
    repo.git("sparse-checkout", "set", "a")
    assert not (repo.path / "b").exists()
    assert_all_hold(repo, {"a/x.sql": b"x", "b/y.sql": b"y"})


def test_a_large_file_pointer_stands_for_its_content(repo):
    name = hashlib.sha256(b"id\n1\n").hexdigest()
    repo.commit({"seed.csv": f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 5\n"})
    repo.write({"seed.csv": "id\n1\n", f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": "id\n1\n"})
    assert_all_hold(repo, {"seed.csv": b"id\n1\n"})


def test_a_file_only_intended_to_be_added_is_not_in_the_index(repo):
    repo.commit({"a.sql": "a"})
    repo.write({"b.sql": "b"})
    repo.git("add", "--intent-to-add", "b.sql")
    assert sides(repo)[1].files() == ["a.sql"]


def test_an_index_with_a_conflict_is_refused(repo):
    repo.commit({"a.sql": "a"})
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({"a.sql": "b"})
    repo.git("switch", "--quiet", "main")
    repo.commit({"a.sql": "c"})
    with pytest.raises(AssertionError):
        repo.git("merge", "other")
    with pytest.raises(InputError, match=r"a\.sql: has an unresolved merge conflict"):
        open_index(find_repository(repo.path), "")


def test_a_blob_missing_from_the_clone_is_an_error_and_not_an_empty_file(repo):
    repo.commit({"a.sql": "a"})
    oid = repo.git("rev-parse", "HEAD:a.sql")
    (repo.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    with pytest.raises(InputError, match="missing from this clone"):
        sides(repo)[0].read_bytes("a.sql")


def test_a_hooks_index_counts_for_its_own_repository_alone(repo, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    other.commit({"other.sql": "o"})
    repo.commit({"p/a.sql": "a"})
    repo.git("worktree", "add", "--quiet", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    git_folder = linked.git("rev-parse", "--absolute-git-dir")
    linked.stage({"p/a.sql": "in the hook's index"})
    os.link(f"{git_folder}/index", tmp_path / "next-index")
    linked.stage({"p/a.sql": "in the usual index"})
    monkeypatch.setenv("GIT_DIR", git_folder)
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "next-index"))
    monkeypatch.chdir(linked.path / "p")

    repository = find_repository(linked.path / "p")
    assert repository.top == linked.path
    assert contents(open_index(repository, "p")) == {"a.sql": b"in the hook's index"}
    assert contents(open_index(find_repository(other.path), "")) == {"other.sql": b"o"}


def test_reading_leaves_the_repository_untouched(repo):
    repo.commit({"a.sql": "a"})
    os.utime(repo.path / "a.sql", (1, 1))

    def state():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = state()
    assert_all_hold(repo, {"a.sql": b"a"})
    assert state() == before


@pytest.mark.parametrize(
    "suffixes", [(), ("",), (".sql",), (".yml", ".sql"), ("/b.yml", ".sql.j2"), ("file", ".sql"), (".sql", "a.sql")]
)
def test_files_are_picked_by_any_ending_in_any_case(suffixes, repo):
    paths = sorted(
        ["Makefile", "a.SQL", "a.sql.j2", "a.yml", "m-1/b.yml", "m.sql/sql", "m/b.yml", "m/c.sql", "m0/d.sql"]
    )
    repo.commit(dict.fromkeys(paths, "x"))
    for side in sides(repo):
        assert side.files(suffixes=suffixes) == [path for path in paths if path.lower().endswith(suffixes)]
        assert side.files("m") == ["m/b.yml", "m/c.sql"]
