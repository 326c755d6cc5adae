"""Edits to a generated project. Each changes it in place, given a table of it to start from."""

import copy
import random
import re
from contextlib import suppress

from tests.proof.fuzz.functions import is_well_typed
from tests.proof.fuzz.generation import Generator
from tests.proof.fuzz.trial import HARMLESS, RISKY
from tests.proof.fuzz.unknown_columns import project_of
from tests.proof.fuzz.writing import write_project
from tests.slices.projects import (
    COLUMNS,
    DECLARATIONS,
    FOLDERS,
    MATERIALIZATIONS,
    REFERENCE,
    Table,
    add_consumer,
    add_model,
    described_columns,
    random_query,
    reference,
    spelled,
)

EDITS = []
"""Each edit, with the kinds of table that it starts from. A likelier one is listed more often."""
_COLUMN = re.compile(rf"\b(?:{'|'.join(COLUMNS)}|extra|hidden|secret)\b", re.IGNORECASE)
_HOOKS = ("delete from {} where id = 1", "update {} set x = 0", "grant select on {} to reader", "analyze {}")


def edit(project, chance):
    """Makes one edit, and returns its name."""
    change, kinds = chance.choice(EDITS)
    if keys := project.keys(*kinds):
        change(project, chance, chance.choice(keys))
    return change.__name__.strip("_").replace("_", " ")


def _of(*kinds, weight=1):
    def listed(change):
        EDITS.extend([(change, kinds)] * weight)
        return change

    return listed


def _toggle(settings, key, value):
    if settings.pop(key, None) is None:
        settings[key] = value


def _before(project, key):
    """The tables that it can read with no cycle."""
    keys = list(project.tables)
    return [own for own in keys[: keys.index(key)] if not project.tables[own].is_gone] or keys


def _parents(project, key):
    return [own for _, own in REFERENCE.findall(project.tables[key].sql)] or _before(project, key)


def _replace_one(pattern, model, chance, replacement):
    if found := list(pattern.finditer(model.sql)):
        old = chance.choice(found)
        model.sql = model.sql[: old.start()] + replacement(old) + model.sql[old.end() :]


def _rewire(project, old, new):
    for table in project.tables.values():
        table.sql = re.sub(rf"(<[!?]?|COLUMNS_OF\(){old}\b", rf"\g<1>{new}", table.sql)
    project.consumers = {
        name: (form, new if key == old else key, column) for name, (form, key, column) in project.consumers.items()
    }


def _hook(project, chance, *others):
    return chance.choice(_HOOKS).format(chance.choice([*others, f"<!{chance.choice(list(project.tables))}>"]))


@_of("model", weight=4)
def _other_query(project, chance, key):
    model = project.tables[key]
    model.sql, model.columns = random_query(project, chance, _parents(project, key))


@_of("model", weight=4)
def _other_column(project, chance, key):
    names = (*COLUMNS, "hidden", "secret")
    _replace_one(
        _COLUMN, project.tables[key], chance, lambda old: spelled(chance, chance.choice([old[0], *names]), 0.3)
    )


@_of("model", weight=2)
def _new_column(project, chance, key):
    item = chance.choice(["1 as extra", "1 as note", "hidden", "id as Y"])
    project.tables[key].sql = project.tables[key].sql.replace(" from ", f", {item} from ", 1)


@_of("model", weight=2)
def _wrapped(project, chance, key):
    model = project.tables[key]
    condition = chance.choice(["", " where id > 1", f" where {chance.choice(model.columns)} is not null"])
    model.sql = f"select * from (\n{model.sql}\n) as wrapped{condition}"


@_of("model", weight=3)
def _other_ref(project, chance, key):
    others = list(project.tables) if chance.random() < 0.15 else _before(project, key)
    _replace_one(REFERENCE, project.tables[key], chance, lambda _: reference(chance, chance.choice(others)))


@_of("model")
def _other_form_of_ref(project, chance, key):
    _replace_one(REFERENCE, project.tables[key], chance, lambda old: f"<{chance.choice(['', '!', '?'])}{old[2]}>")


@_of("model", "source", weight=2)
def _new_model(project, chance, key):
    new = add_model(project, chance, f"added_{len(project.tables)}", [key])
    if chance.random() < 0.3:
        project.tables[new].config |= {"alias": project.tables[chance.choice(list(project.tables))].name}
        project.tables[new].config |= chance.choice([{}, {"schema": "raw"}])


@_of("model")
def _extracted_model(project, _chance, key):
    inner = f"inner_{len(project.tables)}"
    model = project.tables[key]
    project.tables[inner] = Table("model", inner, model.columns, model.sql)
    model.sql = f"select * from <{inner}>"


@_of("model")
def _inlined_model(project, chance, key):
    def inlined(old):
        return f"({project.tables[old[2]].sql})" if project.tables[old[2]].sql else old[0]

    _replace_one(REFERENCE, project.tables[key], chance, inlined)


@_of("model", "source", "seed", weight=3)
def _removed_table(project, chance, key):
    project.tables[key].is_gone = True
    if chance.random() < 0.7:
        _rewire(project, key, chance.choice(_parents(project, key)))


@_of("model", "source", "seed", weight=3)
def _renamed_table(project, chance, key):
    table = project.tables[key]
    if chance.random() < 0.25:
        # Its readers keep the old name.
        project.tables[f"renamed_{len(project.tables)}"] = renamed = copy.deepcopy(table)
        table.is_gone, table = True, renamed
    if table.kind != "seed" and chance.random() < 0.4:
        (table.entry if table.kind == "source" else table.config)[{"source": "identifier"}.get(table.kind, "alias")] = (
            table.name
        )
    table.name = f"{table.name}_new"


@_of("model")
def _swapped_names(project, chance, key):
    one, other = project.tables[key], project.tables[chance.choice(project.keys("model"))]
    one.name, other.name = other.name, one.name


@_of("model")
def _moved_model(project, chance, key):
    project.tables[key].folder = chance.choice(FOLDERS)


@_of("model", "source", weight=2)
def _disabled_table(project, chance, key):
    table = project.tables[key]
    if table.kind == "source" or chance.random() < 0.3:
        _toggle(table.entry, "config", {"enabled": False})
    else:
        _toggle(table.config, "enabled", False)


@_of("model", weight=5)
def _model_config(project, chance, key):
    settings = {
        "materialized": chance.choice(MATERIALIZATIONS),
        "alias": chance.choice([f"{key}_table", project.tables[chance.choice(list(project.tables))].name]),
        "schema": chance.choice(["raw", "other"]),
        "tags": ["nightly"],
        "unique_key": "id",
        "on_schema_change": "sync_all_columns",
        "post_hook": _hook(project, chance, "THIS"),
    }
    _toggle(project.tables[key].config, *chance.choice(list(settings.items())))


@_of("model", weight=4)
def _yaml_entry(project, chance, key):
    model = project.tables[key]
    facts = [
        *[("columns", described_columns(chance, model))] * 3,
        ("description", "Edited"),
        ("access", "public"),
        ("deprecation_date", chance.choice(["2001-01-01", "2999-01-01"])),
        ("config", {"contract": {"enforced": True}}),
        ("config", {"materialized": "incremental", "tags": ["nightly"]}),
        ("config", {"alias": f"{key}_described"}),
        ("meta", {"owner": "Finance", "metrics": {"total": {"type": "sum", "sql": "${TABLE}.x"}}}),
        ("constraints", [{"type": "primary_key", "columns": ["id"]}]),
    ]
    _toggle(model.entry, *chance.choice(facts))


@_of("model", weight=2)
def _model_version(project, chance, key):
    entry = project.tables[key].entry
    entry["versions"] = [{"v": 1}, {"v": 2}][: chance.randint(1, 2)]
    entry["latest_version"] = chance.choice(entry["versions"])["v"]


@_of("source", weight=4)
def _source_declaration(project, chance, key):
    source = project.tables[key]
    match chance.randrange(4):
        case 0:
            source.declared = chance.choice(DECLARATIONS)
        case 1:
            _toggle(source.entry, "columns", described_columns(chance, source))
        case 2:
            _toggle(source.entry, "identifier", project.tables[chance.choice(list(project.tables))].name)
        case _:
            _other_columns(project, chance, key)


@_of("source")
def _source_schema(project, chance, _key):
    project.source_schema = chance.choice(["raw", "main", "main_raw"])


@_of("source")
def _new_source(project, chance, key):
    name = chance.choice([f"landed_{len(project.tables)}", chance.choice(project.keys("model") or ["landed"])])
    project.tables[f"landed_{len(project.tables)}"] = Table("source", name, project.tables[key].columns)


@_of("seed")
def _other_columns(project, chance, key):
    table = project.tables[key]
    own = table.columns
    choices = [own[1:] or own, own[::-1], (*own, "hidden"), (*own[:-1], own[-1].swapcase())]
    table.columns = tuple(dict.fromkeys(chance.choice(choices)))


@_of("seed")
def _seed_rows(project, _chance, key):
    project.tables[key].rows += 1


@_of("source")
def _macro(project, chance, key):
    project.macro = chance.choice(["* 2", "* 3", "+ hidden", f"+ (select max(id) from {reference(chance, key)})"])


@_of("model")
def _var(project, *_):
    project.rate += 1


@_of("model", weight=2)
def _folder_config(project, chance, key):
    settings = [("+materialized", chance.choice(MATERIALIZATIONS)), ("+schema", "other"), ("+tags", ["nightly"])]
    settings += [("+enabled", False), ("+post-hook", "delete from {{ this }} where id = 2"), ("+access", "public")]
    folder = project.by_folder
    for name in project.tables[key].folder.split("/"):
        folder = folder.setdefault(name, {})
    _toggle(folder, *chance.choice(settings))


@_of("model")
def _run_hook(project, chance, _key):
    project.hooks = [] if project.hooks else [_hook(project, chance)]


@_of("model", weight=4)
def _consumer(project, chance, key):
    if not project.consumers or chance.random() < 0.4:
        return add_consumer(project, chance)
    form, table, column = project.consumers.pop(name := chance.choice(list(project.consumers)))
    if chance.random() < 0.7:
        project.consumers[name] = chance.choice([(form, key, column), (form, table, chance.choice(COLUMNS))])
    return None


@_of("model", weight=8)
def _mutated_tree(project, chance, key):
    """A rewrite, refactor, slip or mutation of `tests/proof/fuzz`."""
    if not (old := project.trees.get("t_")):
        return _other_column(project, chance, key)
    generator, changes = Generator(random.Random(chance.random()), "duckdb"), list((HARMLESS | RISKY).values())
    for change in chance.sample(changes, len(changes)):
        generator.project = old
        # An edit may leave a column out of scope.
        with suppress(KeyError):
            if (new := change(generator, old)) and is_well_typed(tuple(new.models.values())):
                project.take_texts("t_", write_project(old), write_project(new))
                project.trees["t_"] = new
                break
    return None


@_of("model", weight=3)
def _mutated_stars(project, chance, key):
    """One of `tests/proof/fuzz` among unknown columns."""
    if "u_" not in project.trees:
        return _other_query(project, chance, key)
    seed, turned = project.trees["u_"]
    old, choices = project_of(seed, "duckdb", turned)
    turned = turned | {chance.choice(choices): chance.randrange(100)}
    project.trees["u_"] = seed, turned
    return project.take_texts("u_", old.edited_texts, project_of(seed, "duckdb", turned)[0].edited_texts)
