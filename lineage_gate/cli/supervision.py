"""Running a command as a process of its own: in a worker under the kernel's limits, with a progress bar."""

from __future__ import annotations

import sys
from collections.abc import Callable

from lineage_gate.cli import COULD_NOT_CHECK, exit_code_of
from lineage_gate.model import InputError
from lineage_gate.runtime.progress import shown_on
from lineage_gate.runtime.worker import supervised


def run_supervised(command: Callable[[], int]) -> int:
    def with_progress() -> int:
        with shown_on(sys.stderr):
            return command()

    def watch() -> int:
        try:
            return supervised(lambda: exit_code_of(with_progress))
        except InputError as error:
            from lineage_gate.cli.output import note

            note(f"error: {error}")
            return COULD_NOT_CHECK

    return exit_code_of(watch)
