import shutil

import pytest

from tests.robustness.inputs import write_inputs


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("clean"))


@pytest.fixture
def folder(clean, tmp_path):
    """A copy of the inputs, under a name such as people give."""
    return shutil.copytree(clean, tmp_path / "Mes données (copie 2)")
