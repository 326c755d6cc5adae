import pytest

from tests.gate.samples import PROJECT
from tests.support.git import Repo
from tests.support.projects import write


@pytest.fixture
def repo(tmp_path):
    """The sample project on `main`, with a new branch checked out."""
    repo = Repo(tmp_path / "repo")
    repo.commit(PROJECT)
    repo.git("switch", "--quiet", "--create", "feature")
    return repo


@pytest.fixture
def pair(tmp_path):
    """Writes the sample project as `old` and `new`, each with edits, and returns the folder that holds both."""

    def write_pair(new, old=None):
        write(tmp_path / "old", PROJECT | (old or {}))
        write(tmp_path / "new", PROJECT | (old or {}) | new)
        return tmp_path

    return write_pair
