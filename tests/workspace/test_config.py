"""`lineage-gate.yml`."""

from dataclasses import fields

import pytest
from jsonschema import Draft202012Validator

from lineage_gate.model import InputError
from lineage_gate.schemas import load_schema
from lineage_gate.workspace import Config, open_directory
from tests.support.projects import write

FULL = """\
dialect: snowflake
tables: {raw.orders: [id, amount]}
targets: [rpt_*]
exclude: scratch/
vars: {start: 2020-01-01, regions: [eu]}
env: {DEBUG: true, DAYS: 3, NAME: café}
target: ci
fail_on: any
rules: {column-added: breaking}
prove: false
consumers: [{name: export, reads: [orders.amount], owner: Finance}]
releases: ["v*"]
openlineage: [events/*.json]
openlineage_namespace: bigquery
"""


def config_of(tmp_path, content, name="lineage-gate.yml"):
    return open_directory(write(tmp_path, {name: content})).config


def test_every_key_is_read(tmp_path):
    config = config_of(tmp_path, FULL)
    assert config == Config(
        path="lineage-gate.yml",
        lines={line.split(":")[0]: number for number, line in enumerate(FULL.splitlines(), 1)},
        dialect="snowflake",
        tables={"raw.orders": ("id", "amount")},
        targets=("rpt_*",),
        exclude=("scratch/",),
        vars={"start": "2020-01-01", "regions": ["eu"]},
        env={"DEBUG": "true", "DAYS": "3", "NAME": "café"},
        target="ci",
        fail_on="any",
        rules={"column-added": "breaking"},
        prove=False,
        consumers=({"name": "export", "reads": ["orders.amount"], "owner": "Finance"},),
        releases=("v*",),
        openlineage=("events/*.json",),
        openlineage_namespace="bigquery",
    )


def test_the_schema_has_exactly_the_keys_of_the_config():
    no_keys = {"path", "lines", "pattern_lines", "target_database", "target_schema", "as_first_release"}
    assert set(load_schema("config")["properties"]) == {field.name for field in fields(Config)} - no_keys


@pytest.mark.parametrize("name", ["config", "artifact", "waiver"])
def test_the_schemas_are_valid(name):
    Draft202012Validator.check_schema(load_schema(name))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_as_windows_saves_it(tmp_path, encoding):
    assert config_of(tmp_path, FULL.replace("\n", "\r\n").encode(encoding)) == config_of(tmp_path, FULL)


def test_empty_keys_and_files_mean_the_defaults(tmp_path):
    assert config_of(tmp_path, "# nothing yet\n") == Config("lineage-gate.yml")
    config = config_of(tmp_path, "exclude:\n#  - x\ntarget:\nprove:\n")
    assert (config.exclude, config.target, config.prove) == ((), "prod", True)


def test_either_suffix_will_do_but_not_both(tmp_path):
    assert config_of(tmp_path, "fail_on: none", "lineage-gate.yaml").fail_on == "none"
    with pytest.raises(InputError, match="Keep one"):
        config_of(tmp_path, "fail_on: any")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target: a\ndialetc: duckdb", "2: unknown key `dialetc`. Did you mean `dialect`?"),
        ("fail-on: any", "1: unknown key `fail-on`. Did you mean `fail_on`?"),
        ("zzz: 1", "1: unknown key `zzz`. Use one of: bi_paths, consumers,"),
        ("fail_on: breakng", "1: `fail_on` cannot be `breakng`. Did you mean `breaking`?"),
        ("fail_on: no", "1: `fail_on` cannot be `false`. Use one of: any, breaking, none."),
        ("rules:\n  colum-added: breaking", "2: unknown rule `colum-added`. Did you mean `column-added`?"),
        ("rules:\n  column-added: error", "2: `rules.column-added` cannot be `error`. Use one of: breaking, non-"),
        ("tables:\n  t: id", "2: `tables.t` must be a list, not `id`. List the table's columns"),
        ("tables:\n  t: [id, on]", "2: `tables.t.1` must be text, not `true`. Put the column's name in quotes."),
        ("consumers:\n  - name: a\n    read: [x]", "3: unknown key `read`. Did you mean `reads`?"),
        ("consumers:\n  - {name: a, reads: [x]}\n  - name: b", "3: `consumers.1` lacks `reads`."),
        ("\nexclude: ['scratch\\']", "2: `scratch\\` is not a valid pattern. Write it as in .gitignore"),
        ("exclude: ['[z-a]']", "1: `[z-a]` is not a valid pattern."),
        ("- dialect", "1: the file must be a mapping, not a list."),
        ("fail_on: any\nfail_on: none", "2: not valid YAML: `fail_on` is also on line 1. Fix the file."),
        ("a: 1\nb: [", "not valid YAML"),
    ],
)
def test_a_fault_is_named_with_its_line_and_remedy(tmp_path, text, message):
    with pytest.raises(InputError) as caught:
        config_of(tmp_path, text)
    assert str(caught.value).startswith("lineage-gate.yml:")
    assert message in str(caught.value)
