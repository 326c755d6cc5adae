"""The command line: parse arguments, call the API, print."""

from __future__ import annotations

import sys
from collections.abc import Sequence

PASSED, FAILED, COULD_NOT_CHECK, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit code. Python's own code for a crash, 1, would say that the gate failed."""
    try:
        from lineage_gate.cli.app import run

        return run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except (Exception, SystemExit):
        import traceback

        from lineage_gate.cli.output import note

        note(traceback.format_exc().rstrip())
        note("error: lineage-gate crashed, so nothing was checked. Please report this as a bug, with the lines above.")
        return COULD_NOT_CHECK
