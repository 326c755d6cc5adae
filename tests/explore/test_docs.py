"""The examples in the docs hold."""

import re
import shlex

import pytest
import typer

from lineage_gate.cli.app import app_for
from tests.support.cli import run
from tests.support.tools import ROOT

EXPLORE = (ROOT / "docs" / "explore.md").read_text("utf-8")
SESSIONS = re.findall(r"```console\n\$ lineage-gate (.*?)\n(.*?)```", EXPLORE, re.DOTALL)


@pytest.mark.parametrize("command", ["lineage", "impact"])
def test_the_output_shown_is_real(command):
    [(line, shown)] = [session for session in SESSIONS if session[0].startswith(command)]
    assert run(*shlex.split(line), cwd=ROOT).out == shown


def test_the_example_references_resolve():
    section = EXPLORE.partition("## References")[2].partition("## Trace")[0]
    references = re.findall(r"`(.+?)`", "".join(re.findall(r"^\|.*\|(.*)\|$", section, re.MULTILINE)))
    assert len(references) > 10
    assert [one for one in references if run("impact", one, cwd=ROOT / "examples" / "shop").code] == []


def test_every_option_is_documented():
    text = EXPLORE + "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("http-api.md", "cli.md"))
    commands = typer.main.get_command(app_for()).commands
    ours = [*commands["lineage"].commands.values(), *(commands[name] for name in ("impact", "html", "serve"))]
    flags = {parameter.opts[0] for command in ours for parameter in command.params}
    assert [flag for flag in flags if flag.startswith("-") and f"`{flag}" not in text] == []
