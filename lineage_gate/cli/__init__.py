"""The command line: parse arguments, call the API, print."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence

PASSED, FAILED, COULD_NOT_CHECK, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit code. With no arguments given, the process is ours to run as we see fit."""
    words = list(sys.argv[1:] if arguments is None else arguments)

    def command() -> int:
        from lineage_gate.cli.app import run

        return run(words)

    # A server cannot start again for one request's sake.
    if arguments is not None or words[:1] == ["serve"]:
        return exit_code_of(command)
    from lineage_gate.cli.supervision import run_supervised

    return run_supervised(command)


def exit_code_of(command: Callable[[], int]) -> int:
    """Python's own code for a crash, 1, would say that the gate failed."""
    try:
        return command()
    except MemoryError:
        remedy = "List very large files under `exclude` in lineage-gate.yml. If there are none, report this as a bug."
        print(f"error: lineage-gate ran out of memory, so nothing was checked. {remedy}", file=sys.stderr)
        return COULD_NOT_CHECK
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except (Exception, SystemExit):
        import traceback

        from lineage_gate.cli.output import note

        note(traceback.format_exc().rstrip())
        note("error: lineage-gate crashed, so nothing was checked. Please report this as a bug, with the lines above.")
        return COULD_NOT_CHECK
