"""The list of commands, and the exit code for each way in which typer ends one."""

from __future__ import annotations

from importlib import import_module
from typing import Annotated, Any

import typer

from lineage_gate.cli.output import emit, note
from lineage_gate.cli.process import COULD_NOT_CHECK, PASSED
from lineage_gate.model import __version__

# typer does not export this class, and its home differs between the versions that we allow.
_UsageError: Any = typer.BadParameter.__base__

# The module in `commands/` that holds each command, in the order of the help.
_MODULES = {
    **dict.fromkeys(("check", "diff"), "check"),
    **{name: name for name in ("accept", "plan", "extract", "doctor", "drift")},
    **dict.fromkeys(("impact", "html", "serve"), "explore"),
    **{name: name for name in ("init", "replay", "changelog", "explain")},
}


def _show_version(wanted: bool) -> None:
    if wanted:
        emit(f"lineage-gate {__version__}\n")
        raise typer.Exit


def _lineage_gate(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fails a pull request that changes what a consumed column or metric means.

    Exit codes: 0 passed, 1 the gate failed, 2 could not check.
    """


def app_for(name: str = "") -> typer.Typer:
    """The program with the named command alone, which starts sooner. For any other word, with all of them."""
    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)
    app.callback()(_lineage_gate)
    for own in [name] if name in _MODULES else _MODULES:
        app.command()(_function(_MODULES[own], own))
    if name not in _MODULES:
        lineage = typer.Typer(help="Trace a column or metric up and down.", rich_markup_mode=None)
        for own in ("column", "metric"):
            lineage.command()(_function("explore", own))
        app.add_typer(lineage, name="lineage")
    return app


def _function(module: str, name: str) -> Any:
    return getattr(import_module(f"lineage_gate.cli.commands.{module}"), name)


def run(arguments: list[str]) -> int:
    """Runs a command and returns its exit code. typer's own runner would exit with 1 on an abort or a closed pipe."""
    command = typer.main.get_command(app_for(*arguments[:1]))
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
