"""Finding the outside programs that some tests drive."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def require(program, *folders):
    """The program's path, from `.tools/bin`, the given folders or PATH. Without it, a test skips, or fails in CI."""
    search = os.pathsep.join([str(ROOT / ".tools" / "bin"), *map(str, folders), os.environ.get("PATH", "")])
    if found := shutil.which(program, path=search):
        return found
    message = f"{program} is not installed; the scripts in .ci/tools install it"
    if os.environ.get("LINEAGE_GATE_REQUIRE_TOOLS"):
        pytest.fail(message)
    pytest.skip(message)
