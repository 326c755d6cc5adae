"""Seeded projects of several groups of models. The groups share their sources, and now and then read each other.

In a model's SQL, `<key>` refers to a table as the framework does, `<!key>` names it outright, and `<?key>` computes
its name. `SCALED(x)` calls a macro, `RATE` is a var, and `COLUMNS_OF(key)` asks for a table's columns.
"""

import random
import re
from contextlib import suppress
from dataclasses import dataclass, field

from tests.proof.fuzz.algebra import SOURCES
from tests.proof.fuzz.generation import Generator
from tests.proof.fuzz.unknown_columns import project_of
from tests.proof.fuzz.warehouse import MODEL_NAME
from tests.proof.fuzz.writing import write_project

FOLDERS = ("staging", "marts", "marts/finance", "reports")
MATERIALIZATIONS = ("view", "table", "table", "incremental", "ephemeral")
DECLARATIONS = ("typed", "named", "partly", "bare", "undeclared", "closed")
COLUMNS = ("id", "k", "x", "y", "amount", "note")
REFERENCE = re.compile(r"<([!?]?)(\w+)>")
_QUERIES = (
    *["select * from {p}"] * 3,
    *["select {a}, {b}, {c} from {p}"] * 3,
    "select *, {a} + 1 as extra from {p}",
    "select * EXCLUDE ({a}) from {p}",
    "select distinct * from {p} where {a} > 0",
    "select {a} as id, {b} as k, cast({c} as int) as x from {p}",
    "select {a}, SCALED({b}) as amount, {c} * RATE as y from {p}",
    "select {a}, sum({b}) as amount, count(*) as x from {p} group by 1",
    "with imported as (select * from {p})\nselect {a}, {b} from imported where {c} is not null",
    "select l.{a}, {b}, r.{d} as y from {p} as l\nleft join {q} as r on l.{a} = r.{d}",
    "select l.{a}, l.{b} from {p} as l\nleft join {q} as r on l.{a} = r.id",
    "select l.*, r.{d} as extra from {p} as l\njoin {q} as r on l.{a} = r.{d}",
    "select * from {p} as l join {q} as r using (id)",
    "select * from {p}\nunion all\nselect * from {q}",
    "select {a} from {p}\nunion\nselect {d} from {q}",
    "select {a}, {b} from {p} where {a} in (select {d} from {q})",
    "select {a}, {b} from {p} as l where exists (select 1 from {q} as r where {c} = r.{d})",
    "select count(*) as x from {p}",
)


@dataclass
class Table:
    kind: str
    """`source`, `seed` or `model`."""
    name: str
    columns: tuple = COLUMNS
    """Of a model, those that its readers take it to have."""
    sql: str = ""
    folder: str = "staging"
    declared: str = "typed"
    config: dict = field(default_factory=dict)
    entry: dict = field(default_factory=dict)
    """What dbt's YAML says of it."""
    rows: int = 2
    is_gone: bool = False


@dataclass
class Project:
    framework: str
    tables: dict = field(default_factory=dict)
    """By a key that a rename keeps."""
    consumers: dict = field(default_factory=dict)
    """Each is its form, the key of the table that it reads, and a column."""
    trees: dict = field(default_factory=dict)
    """By the prefix of their models' keys: the random projects of `tests/proof/fuzz`."""
    settings: dict = field(default_factory=dict)
    """The gate's own."""
    by_folder: dict = field(default_factory=dict)
    hooks: list = field(default_factory=list)
    source_schema: str = "raw"
    macro: str = "* 2"
    rate: int = 3

    def keys(self, *kinds):
        return [key for key, own in self.tables.items() if own.kind in kinds and not own.is_gone]

    def take_texts(self, prefix, old, new):
        """Follows an edit to the SQL of a random project of `tests/proof/fuzz`."""
        for name in old.keys() - new.keys():
            self.tables[prefix + name].is_gone = True
        for name, sql in new.items():
            if old.get(name) != sql:
                table = self.tables.setdefault(prefix + name, Table("model", prefix + name, ("id", "k", "x")))
                table.sql = re.sub(r"\braw\.(\w+)", r"<raw_\1>", MODEL_NAME.sub(rf"<{prefix}\g<0>>", sql))
                table.is_gone = False


def random_project(chance, framework, groups=4):
    project = Project(framework)
    for name in ("orders", "people", "events", "stock"):
        columns = tuple(spelled(chance, own, 0.05) for own in COLUMNS[: chance.randint(3, 6)])
        project.tables[name] = Table("source", name, columns, declared=chance.choice(DECLARATIONS))
    project.tables["rates"] = Table("seed", "rates", ("id", "k", "amount"))
    for group in range(groups):
        own = chance.sample(project.keys("source", "seed"), 2)
        for number in range(chance.randint(3, 5)):
            strangers = chance.sample(list(project.tables), chance.random() < 0.1)
            own.append(add_model(project, chance, f"g{group}_{number}", own[-3:] + strangers))
    for _ in range(chance.randint(1, 4)):
        add_consumer(project, chance)
    if chance.random() < 0.3:
        project.settings["targets"] = chance.choice([["*"], ["g1_*", "g2_2"], ["tag:nightly"], ["*", "!g0_*"]])
    return project


def add_trees(project, chance):
    """Adds a project of each generator of `tests/proof/fuzz`."""
    for table, columns in SOURCES.items():
        project.tables[table.replace(".", "_")] = Table(
            "source", table[4:], columns, declared=chance.choice(DECLARATIONS)
        )
    while "t_" not in project.trees:
        # A tree may read a column that is out of its scope.
        with suppress(KeyError):
            tree = Generator(random.Random(chance.random()), "duckdb").new_project()
            project.take_texts("t_", {}, write_project(tree))
            project.trees["t_"] = tree
    seed = chance.randrange(1 << 30)
    project.take_texts("u_", {}, project_of(seed, "duckdb", {})[0].edited_texts)
    project.trees["u_"] = seed, {}


def add_model(project, chance, key, parents):
    model = Table("model", key, folder=chance.choice(FOLDERS))
    model.sql, model.columns = random_query(project, chance, parents)
    if chance.random() < 0.4:
        model.config["materialized"] = chance.choice(MATERIALIZATIONS)
    if chance.random() < 0.3:
        model.entry["columns"] = described_columns(chance, model)
    project.tables[key] = model
    return key


def random_query(project, chance, parents):
    """The SQL, and the columns that it seems to have."""
    first, second = chance.choice(parents), chance.choice(parents)
    offered = project.tables[first].columns
    # Now and then a name is one that the parent does not list.
    names = [*chance.sample(offered, len(offered)), *(own for own in COLUMNS if own not in offered)]
    names = [chance.choice(["hidden", "secret"]) if chance.random() < 0.04 else spelled(chance, own) for own in names]
    form = "select COLUMNS_OF({key}) from {p}" if chance.random() < 0.02 else chance.choice(_QUERIES)
    tables = {"p": reference(chance, first), "q": reference(chance, second), "key": first}
    sql = form.format(
        **dict(zip("abc", names, strict=False)), **tables, d=chance.choice(project.tables[second].columns)
    )
    items = sql.rpartition(")\n")[2].partition(" from ")[0]
    listed = tuple(dict.fromkeys(re.findall(r"(\w+)(?:,|$)", items)))
    return sql, (*offered, *listed) if "*" in items.replace("(*)", "").replace("* RATE", "") or not listed else listed


def reference(chance, key):
    return f"<{chance.choices(['', '!', '?'], [20, 3, 1])[0]}{key}>"


def spelled(chance, column, share=0.06):
    return chance.choice([column.upper(), column.title()]) if chance.random() < share else column


def described_columns(chance, table):
    facts = [{}, {"data_type": "int"}, {"data_tests": ["unique"]}, {"data_tests": ["unique", "not_null"]}]
    return [{"name": spelled(chance, own), **chance.choice(facts)} for own in dict.fromkeys(table.columns)]


def add_consumer(project, chance):
    forms = [
        "cube",
        "cube query",
        "metric",
        "look",
        *["exposure", "exposure", "semantic", "test"] * (project.framework == "dbt"),
    ]
    key = chance.choice(project.keys("model", "model", "source"))
    column = chance.choice([*project.tables[key].columns, "hidden"])
    project.consumers[f"reader_{len(project.consumers)}_{chance.randrange(100)}"] = chance.choice(forms), key, column
