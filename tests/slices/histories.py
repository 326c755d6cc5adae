"""Seeded series of changes. Each change is its name, and the files of its old and its new side."""

import copy
import random
from functools import partial

from tests.dbt.judged import mutations as of_dbt
from tests.deploy.judged import projects as dbt_plans
from tests.deploy.judged_by_sqlmesh import projects as sqlmesh_plans
from tests.frameworks.judged.dataform import mutations as of_dataform
from tests.frameworks.judged.sqlmesh import edits as of_sqlmesh
from tests.projects.test_cases import CASES, SHOP
from tests.proof.quotes.edits import edited_filters
from tests.slices.edits import edit
from tests.slices.projects import Project, Table, add_model, add_trees, random_project
from tests.slices.writing import WRITERS, files_of

_MOST_EDITS = (1, 1, 1, 2, 3)


def generated(framework, seed, count):
    """Most changes build on the one before. Those that may well break the project are branches that end there."""
    chance = random.Random(seed)
    project = random_project(chance, framework)
    if chance.random() < 0.4:
        add_trees(project, chance)
    # What an edit can do, the project may have had from the start.
    for _ in range(chance.randrange(8)):
        edit(project, chance)
    old = files_of(project)
    while count:
        edited = copy.deepcopy(project)
        if chance.random() < 0.2:
            names, new = ["a random line"], _with_a_line_edited(framework, old, chance)
        else:
            names = [edit(edited, chance) for _ in range(chance.choice(_MOST_EDITS))]
            new = files_of(edited)
        if new != old:
            count -= 1
            yield ", ".join(names), *((old, new) if chance.random() < 0.85 else (new, old))
            if names != ["a random line"] and chance.random() < 0.8:
                project, old = edited, new


def _with_a_line_edited(framework, files, chance):
    if framework != "dataform":
        return with_edits(files, of_dbt.mutate(files, chance))
    path = chance.choice(list(files))
    return files | {path: of_dataform.edited_text(path, files[path], chance)}


def with_edits(files, edits):
    return {path: text for path, text in (files | edits).items() if text is not None}


def _bystanders(framework, seed):
    """The files of models that read `raw.orders` and each other, and need nothing else of the project."""
    chance = random.Random(seed)
    project = Project(framework, {"orders": Table("source", "orders", declared="undeclared")})
    for number in range(12):
        key = add_model(project, chance, f"other_{number}", list(project.tables)[-2:] if number % 3 else ["orders"])
        model = project.tables[key]
        model.sql, model.folder = model.sql.replace("SCALED", "abs").replace("RATE", "2"), "others"
    writer = WRITERS[framework](project)
    return {path: text for key in project.keys("model") for path, text in writer.model(project.tables[key]).items()}


def _of_fixed_projects(framework, projects, mutations, seed):
    others = _bystanders(framework, seed) | {"lineage-gate.yml": "dialect: duckdb\n" * (framework == "dbt")}
    others["lineage-gate.yml"] += "targets: ['*']\n" * (seed % 2)
    for name, edits in sorted(mutations, key=lambda own: own[0]):
        yield f"{name}: {', '.join(edits)}", projects[name] | others, with_edits(projects[name] | others, edits)


def dbt_lines(seed, count):
    return _of_fixed_projects("dbt", of_dbt.PROJECTS, of_dbt.distinct_mutations(seed, count), seed)


def dataform_lines(seed, count):
    return _of_fixed_projects("dataform", of_dataform.PROJECTS, of_dataform.distinct_mutations(seed, count), seed)


def sqlmesh_tokens(seed, count):
    edits = (of_sqlmesh.random_edit(seed * count + number) for number in range(count))
    mutations = [(name, {path: text}) for name, path, text in edits]
    return _of_fixed_projects("sqlmesh", of_sqlmesh.PROJECTS, mutations, seed)


def dbt_builds(seed, count):
    others = _bystanders("dbt", seed) | {"lineage-gate.yml": "dialect: duckdb\n"}
    return ((name, old | others, new | others) for name, old, new in dbt_plans.random_edits(seed, count))


def sqlmesh_builds(seed, count):
    others = _bystanders("sqlmesh", seed)
    for name, *sides in sqlmesh_plans.random_edits(seed, count):
        yield name, *({path.removeprefix("mesh/"): text for path, text in own.items()} | others for own in sides)


def plain_filters(seed, count):
    others = _bystanders("plain", seed) | {"top.sql": "select * from m1", "lineage-gate.yml": "dialect: duckdb\n"}
    for _, sides in zip(range(count), edited_filters(seed), strict=False):
        yield "filters", *(others | {"m1.sql": own.texts["m1"]} for own in sides)


def case_lines(seed, count):
    """The project cases hold the rarest features. An edit to one line leaves most of those outside the slice."""
    chance = random.Random(seed)
    for _ in range(count):
        case = chance.choice(CASES)
        before = (SHOP if case.get("shop") else {}) | case["before"]
        old = with_edits(before, chance.choice([{}, case["after"]]))
        path = chance.choice(list(old) or ["model.sql"])
        edits = [{path: None}, {path: old.get(path, "").replace("select ", "select distinct 1 as first, ", 1)}]
        if written := {path: text for path, text in old.items() if any(map(str.isalnum, text))}:
            edits += [of_dbt.mutate(written, chance) for _ in range(2)]
        new = with_edits(old, chance.choice([own for own in edits if with_edits(old, own) != old]))
        yield case["id"], *chance.sample([old, new], 2)


_BORROWED = case_lines, dbt_lines, dbt_builds, sqlmesh_tokens, sqlmesh_builds, dataform_lines, plain_filters
HISTORIES = {framework: partial(generated, framework) for framework in WRITERS}
HISTORIES |= {own.__name__.replace("_", "-"): own for own in _BORROWED}
