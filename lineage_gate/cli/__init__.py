"""The command line: parse arguments, call the API, print."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from lineage_gate.cli.process import exit_code_of, run_supervised


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit code. Without `arguments`, it reads `sys.argv` and runs in a worker."""
    words = list(sys.argv[1:] if arguments is None else arguments)

    def command() -> int:
        from lineage_gate.cli.app import run

        return run(words)

    # A worker that hits a limit is restarted, which a server must not do because of one request.
    if arguments is not None or words[:1] == ["serve"]:
        return exit_code_of(command)
    # A walk through history meets the parts of many commits, and one that has since been mended cannot be simplified.
    return run_supervised(command, may_give_up=words[:1] not in (["replay"], ["changelog"]))
