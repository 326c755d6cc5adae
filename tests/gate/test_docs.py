"""The examples and tables in the docs hold."""

import re
import tomllib

import pytest
import typer
import yaml
from jsonschema import validate

from lineage_gate.cli.app import app_for
from lineage_gate.schemas import load_schema
from tests.gate.samples import EXAMPLES

DOCS = EXAMPLES.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("code", blocks("python-api.md", "python"), ids=lambda code: code.split()[1])
def test_the_python_examples_run(code, monkeypatch):
    monkeypatch.chdir(EXAMPLES.parent)
    exec(code, {})


@pytest.mark.parametrize(("page", "schema"), [("configuration.md", "config"), ("waivers.md", "waiver")])
def test_the_yaml_examples_are_valid(page, schema):
    [example] = blocks(page, "yaml")
    validate(yaml.safe_load(example), load_schema(schema))


@pytest.mark.parametrize(("page", "schema"), [("configuration.md", "config"), ("artifact.md", "artifact")])
def test_every_key_is_documented(page, schema):
    assert [key for key in load_schema(schema)["properties"] if f"`{key}`" not in (DOCS / page).read_text()] == []


@pytest.mark.parametrize("command", ["check", "diff", "accept", "replay", "extract", "doctor", "drift"])
def test_every_option_is_documented(command):
    text = "".join((DOCS / page).read_text() for page in ("cli.md", "waivers.md", "dbt-artifacts.md"))
    flags = [
        flag for parameter in typer.main.get_command(app_for()).commands[command].params for flag in parameter.opts
    ]
    assert [flag for flag in flags if flag.startswith("-") and f"`{flag}" not in text] == []


def test_the_install_without_a_compiler_names_every_other_dependency():
    declared = tomllib.loads((EXAMPLES.parent / "pyproject.toml").read_text())["project"]["dependencies"]
    named = blocks("cli.md", "sh")[-1].partition("requirements.lock")[2].replace("\\\n", "").splitlines()[0].split()
    assert {*named, "sqlglotc"} == {re.match(r"[\w-]+", requirement)[0] for requirement in declared}
