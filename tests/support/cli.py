"""Running the command line in this process."""

import io
import json
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from lineage_gate.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*arguments, cwd=".", env=None):
    """Runs as on a developer's machine, whatever CI the tests run in, with these further environment variables."""
    out, err = io.StringIO(), io.StringIO()
    variables = {"GITHUB_ACTIONS": "", "FORCE_COLOR": "", "NO_COLOR": ""} | (env or {})
    with chdir(cwd), mock.patch.dict(os.environ, variables), redirect_stdout(out), redirect_stderr(err):
        code = main([str(argument) for argument in arguments])
    return Result(code, out.getvalue(), err.getvalue())
