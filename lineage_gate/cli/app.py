"""The list of commands, and the exit code for each way in which typer ends one."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from lineage_gate.cli.commands import (
    accept,
    changelog,
    check,
    doctor,
    drift,
    explain,
    explore,
    extract,
    init,
    plan,
    replay,
)
from lineage_gate.cli.output import emit, note
from lineage_gate.cli.process import COULD_NOT_CHECK, PASSED
from lineage_gate.model import __version__

# typer does not export this class, and its home differs between the versions that we allow.
_UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


def _show_version(wanted: bool) -> None:
    if wanted:
        emit(f"lineage-gate {__version__}\n")
        raise typer.Exit


@app.callback()
def _lineage_gate(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fails a pull request that changes what a consumed column or metric means.

    Exit codes: 0 passed, 1 the gate failed, 2 could not check.
    """


for _command in (
    *(check.check, check.diff, accept.accept, plan.plan, extract.extract, doctor.doctor, drift.drift),
    *(explore.impact, explore.html, explore.serve, init.init, replay.replay, changelog.changelog, explain.explain),
):
    app.command()(_command)

_lineage = typer.Typer(help="Trace a column or metric up and down.", rich_markup_mode=None)
_lineage.command()(explore.column)
_lineage.command()(explore.metric)
app.add_typer(_lineage, name="lineage")


def run(arguments: list[str]) -> int:
    """Runs a command and returns its exit code. typer's own runner would exit with 1 on an abort or a closed pipe."""
    command = typer.main.get_command(app)
    try:
        with command.make_context("lineage-gate", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code if arguments else COULD_NOT_CHECK
    except _UsageError as error:
        path = error.ctx.command_path if error.ctx else "lineage-gate"
        note(f"error: {error.format_message()}\nTry `{path} --help`.")
        return COULD_NOT_CHECK
    except BrokenPipeError:
        return COULD_NOT_CHECK
    return PASSED
