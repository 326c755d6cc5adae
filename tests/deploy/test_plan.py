"""What `plan` builds, drops and prints."""

import shlex

from lineage_gate import lineage_plan
from tests.support.cli import run
from tests.support.dbt import BASE, ORDERS, lineage
from tests.support.projects import write

TABLE, VIEW, EPHEMERAL, INCREMENTAL = (
    f"{{{{ config(materialized='{how}') }}}} " for how in ("table", "view", "ephemeral", "incremental")
)
STG = f"select id, amount, status from {ORDERS}"
SHOP = {
    "models/stg.sql": TABLE + STG,
    "models/amounts.sql": TABLE + "select id, amount from {{ ref('stg') }}",
    "models/states.sql": "select id, status from {{ ref('stg') }}",
    "models/total.sql": TABLE + "select sum(amount) as total from {{ ref('amounts') }}",
}
CENTS = STG.replace("amount", "amount * 100 as amount")


def planned(edits, before=None, dialect="duckdb"):
    old = SHOP | (before or {})
    return lineage_plan(lineage(old, dialect), lineage(old | edits, dialect))


def names(plan):
    return [node.partition(".")[2] for node in plan.build]


def test_only_the_readers_of_a_changed_column_are_built():
    plan = planned({"models/stg.sql": TABLE + CENTS})
    assert plan.build == ("model.stg", "model.amounts", "model.total")
    assert plan.commands == ("dbt build --select stg amounts total",)


def test_the_command_prints_text_and_json(tmp_path):
    write(tmp_path / "old", BASE | SHOP)
    write(tmp_path / "my shop", BASE | SHOP | {"models/stg.sql": TABLE + CENTS, "models/states.sql": None})
    arguments = ("plan", "./old", "--project", "my shop", "--vars", "{who: O'Neil}")
    found = run(*arguments, "--format", "json", cwd=tmp_path).json
    assert found["drop"] == ["states"]
    assert [shlex.split(command)[-4:] for command in found["commands"]] == [
        ["--project-dir", "my shop", "--vars", """{"who": "O'Neil"}"""]
    ]
    text = run(*arguments, cwd=tmp_path).out
    assert '-- drop view if exists <target_schema>."states";' in text
    assert shlex.split(text.partition("Run:")[2].replace("\\\n", "")) == shlex.split(found["commands"][0])
    assert run("plan", "./old", "./old", cwd=tmp_path)[:2] == (0, "Nothing to build.\n")
