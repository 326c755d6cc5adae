import pytest

from tests.explore.samples import PROJECT
from tests.support.cli import run
from tests.support.projects import write


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "shop", PROJECT)


@pytest.fixture
def ask(project):
    """Runs a command in the project, after writing the given files there, and expects it to succeed."""

    def ask(*arguments, files=None, code=0):
        write(project, files or {})
        result = run(*arguments, cwd=project)
        assert result.code == code, result.err + result.out
        assert "Traceback" not in result.err
        return result

    return ask
