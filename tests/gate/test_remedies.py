"""The advice for a revision that cannot be found."""

import re

from tests.gate.samples import BREAK
from tests.support.cli import run
from tests.support.git import git


def test_the_fetch_that_a_shallow_clone_is_told_to_make_is_enough(repo, tmp_path):
    repo.commit(BREAK)
    git(tmp_path, "clone", "--quiet", "--depth=1", repo.path.as_uri(), "clone")
    clone = tmp_path / "clone"
    git(clone, *re.search(r"`git (fetch .*)`", run("check", "origin/main", cwd=clone).err)[1].split())
    assert run("check", "origin/main", cwd=clone).code == 1


def test_a_range_is_explained(repo):
    result = run("check", "main...feature", cwd=repo.path)
    assert result.code == 2
    assert "A range is not a side" in result.err
