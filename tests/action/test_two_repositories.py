"""The workflows of docs/bi.md, with each checkout made as actions/checkout makes it."""

import pytest
import yaml

from tests.action.hosting import SHOP, Origin
from tests.action.test_workflows import check, yaml_blocks
from tests.bi.warehouse import DROPS_AMOUNT, DROPS_COUPON, ORDERS, VIEW, WAREHOUSE, view
from tests.support.projects import write
from tests.support.runner_log import commands_in

WORKFLOWS = dict(zip(("warehouse", "looker"), (own for own in yaml_blocks("bi.md") if "jobs:" in own), strict=True))


@pytest.fixture
def run_workflow(tmp_path, action):
    origins = {name: Origin(tmp_path / "hosted" / name) for name in WORKFLOWS}
    origins["warehouse"].commit(dict.fromkeys(SHOP) | WAREHOUSE | {"lineage-gate.yml": "bi_paths: ../looker"})
    origins["looker"].commit(dict.fromkeys(SHOP) | view())

    def run(name, edit, steps=None):
        merge, event = origins[name].pull_request(edit)
        *checkouts, last = steps or yaml.safe_load(WORKFLOWS[name])["jobs"]["lineage"]["steps"]
        workspace = write(tmp_path / merge / "work", {})
        for step in checkouts:
            given = step.get("with", {})
            origin = origins[given.get("repository", name).removeprefix("example/")]
            commit = origin.git("rev-parse", "main") if "repository" in given else merge
            clone = origin.clone_at(commit, workspace / given.get("path", "."))
        clone.path = workspace
        return action(merge, event, clone=clone, **{"project": "."} | last["with"])

    return run


def annotated(result):
    return {own.properties.get("file") for own in commands_in(result.log) if own.name == "error"}


def test_the_workflows_are_valid(tmp_path):
    write(tmp_path, {f"{name}.yml": text for name, text in WORKFLOWS.items()})
    check("actionlint", *tmp_path.glob("*.yml"))


def test_the_warehouse_may_drop_only_a_column_that_no_field_reads(run_workflow):
    assert run_workflow("warehouse", DROPS_COUPON).code == 0
    result = run_workflow("warehouse", DROPS_AMOUNT)
    assert (result.code, annotated(result) - {None}, "sales.revenue" in result.summary) == (1, {ORDERS}, True)
    assert "/looker/views" not in result.summary


def test_looker_may_add_only_a_field_whose_column_exists(run_workflow):
    assert run_workflow("looker", view("coupon")).code == 0
    result = run_workflow("looker", view("discount"))
    assert (result.code, annotated(result), f"/{VIEW}#L5" in result.summary) == (1, {VIEW}, True)


@pytest.mark.parametrize(
    ("name", "edit", "file"), [("warehouse", DROPS_AMOUNT, ORDERS), ("looker", view("discount"), VIEW)]
)
def test_with_both_side_by_side_the_event_says_which_is_checked(run_workflow, name, edit, file):
    steps = [{"with": {"path": own} | ({} if own == name else {"repository": own})} for own in WORKFLOWS]
    result = run_workflow(name, edit, [*steps, {"with": {"project": "warehouse", "bi": "\nlooker/views\n"}}])
    assert (result.code, annotated(result) - {None}) == (1, {file})
