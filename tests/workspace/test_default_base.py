"""Which commit a check starts from when none is named."""

import pytest

from lineage_gate.model import InputError
from lineage_gate.workspace import find_repository
from tests.support.git import Repo, git


def branched(path, branch):
    """A repository whose default branch has moved on since `feature`, now checked out, left it."""
    repo = Repo(path, branch)
    fork = repo.commit({"a": "1"})
    repo.commit({"a": "2"})
    repo.git("switch", "--quiet", "--create", "feature", fork)
    repo.commit({"b": "1"})
    return repo, fork


@pytest.mark.parametrize("branch", ["main", "master", "trunk"])
def test_it_is_the_merge_base_with_a_usual_branch(tmp_path, branch):
    repo, fork = branched(tmp_path, branch)
    assert find_repository(repo.path).default_base() == fork


def test_the_remote_says_which_branch_is_the_default(tmp_path):
    origin, fork = branched(tmp_path / "origin", "production")
    origin.git("branch", "main", "feature")
    origin.git("switch", "--quiet", "production")
    git(tmp_path, "clone", "--quiet", origin.path, "clone")
    git(tmp_path / "clone", "switch", "--quiet", "feature")
    repository = find_repository(tmp_path / "clone")
    assert (repository.default_branch(), repository.default_base()) == ("origin/production", fork)


def test_unpushed_commits_on_the_default_branch_are_checked(tmp_path):
    pushed = Repo(tmp_path / "origin").commit({"a": "1"})
    git(tmp_path, "clone", "--quiet", "origin", "clone")
    Repo(tmp_path / "clone").commit({"a": "2"})
    assert find_repository(tmp_path / "clone").default_base() == pushed


def test_a_lone_local_branch_is_the_default_and_there_is_no_base_before_the_first_commit(tmp_path):
    repo = Repo(tmp_path, "work")
    assert find_repository(tmp_path).default_base() is None
    head = repo.commit({"a": "1"})
    assert find_repository(tmp_path).default_base() == head


def test_a_clone_of_one_branch_is_not_compared_with_itself(tmp_path):
    origin, _ = branched(tmp_path / "origin", "main")
    origin.git("switch", "--quiet", "main")
    git(tmp_path, "clone", "--quiet", "--depth=1", "--branch=feature", origin.path.as_uri(), "clone")
    with pytest.raises(InputError, match=r"cannot tell which branch.*fetch-depth: 0"):
        find_repository(tmp_path / "clone").default_base()

    git(tmp_path / "clone", "fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main")
    with pytest.raises(InputError, match=r"shallow clone.*git fetch --unshallow"):
        find_repository(tmp_path / "clone").default_base()


def test_tags_come_newest_first(tmp_path):
    repo = Repo(tmp_path)
    repo.commit()
    for tag in ("v1.9", "v1.10", "other"):
        repo.git("tag", tag)
    assert find_repository(tmp_path).tags(["v*"]) == ["v1.10", "v1.9"]
    assert find_repository(tmp_path).tags([]) == []
