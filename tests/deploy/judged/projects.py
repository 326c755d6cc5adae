"""Seeded dbt projects of every materialization, and edits to them that keep them valid."""

import copy
import random
from dataclasses import dataclass, field

# The project is `shop`, and has a folder `marts`.
NAMES = ("orders", "shop", "marts", "lines", "daily", "facts", "report", "board")
KINDS = ("view", "view", "table", "table", "incremental", "incremental", "ephemeral")
FORMS = ("{}", "{}", "{} + 1", "coalesce({}, 0)", "{{{{ scaled('{}') }}}}", "{} * {{{{ var('rate') }}}}")
FORMS += ("cast({} as integer)", "cast({} as bigint)", "cast({} as double)")
SCHEMA_CHANGES = ("ignore", "append_new_columns", "sync_all_columns", "fail")
SOURCES = "sources: [{name: raw, tables: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]}]\n"


@dataclass
class Model:
    """Every model has one row for each `id`. Its values are made of its parents' columns, by name."""

    kind: str
    parents: list
    values: dict
    """Each column's form and input. Empty for a star over the first parent."""
    folder: str = "staging"
    condition: str = "true"
    imports: bool = False
    config: dict = field(default_factory=dict)


@dataclass
class Project:
    models: dict
    seed: dict
    seed_types: dict = field(default_factory=dict)
    factor: int = 2
    rate: int = 3

    def columns(self, name):
        """Those besides `id`. A value whose input is gone goes with it."""
        if name in ("source", "rates"):
            return ["amount", "customer_id"] if name == "source" else list(self.seed)
        model = self.models[name]
        kept = [column for column, (_, read) in model.values.items() if read in self.offered(model)]
        return kept if model.values else self.columns(model.parents[0])

    def offered(self, model):
        return [f"{side}.{own}" for side, name in zip("ab", model.parents, strict=False) for own in self.columns(name)]

    def files(self):
        rows = [["id", *self.seed], *zip(range(1, 5), *self.seed.values(), strict=False)]
        first, *_, last = self.models
        picked = [f"{side}.{['id', *self.columns(name)][-1]}" for side, name in (("a", first), ("b", last))]
        return {
            "dbt_project.yml": f"name: shop\nprofile: judge\nvars: {{rate: {self.rate}}}\n"
            f"seeds: {{+column_types: {self.seed_types}}}\n",
            "models/sources.yml": SOURCES,
            "macros/scaled.sql": f"{{% macro scaled(column) %}}{{{{ column }}}} * {self.factor}{{% endmacro %}}\n",
            "seeds/rates.csv": "".join(f"{','.join(map(str, row))}\n" for row in rows),
            # It fails if it runs before both of its tables are built.
            "tests/both.sql": f"select {picked[0]} as x, {picked[1]} as y "
            f"from {_named(first)} a, {_named(last)} b where false",
            **{f"models/{own.folder}/{name}.sql": self._sql(name, own) for name, own in self.models.items()},
        }

    def _sql(self, name, model):
        values = [
            f"{form.format(read)} as {own}" for own, (form, read) in model.values.items() if own in self.columns(name)
        ]
        config = "".join(f", {key}={value!r}" for key, value in model.config.items())
        first, *others = map(_named, model.parents)
        return "\n".join(
            [
                f"{{{{ config(materialized='{model.kind}'{config}) }}}}",
                *[f"with imported as (select * from {first})"] * model.imports,
                f"select {', '.join(['a.id', *values]) if model.values else 'a.*'}",
                f"from {'imported' if model.imports else first} as a",
                *(f"left join {other} as b on b.id = a.id" for other in others),
                f"where {model.condition}",
                "{% if is_incremental() %} and a.id not in (select id from {{ this }}) {% endif %}\n",
            ]
        )


def _named(name):
    if name == "source":
        return "(select id, amount, customer_id from {{ source('raw', 'orders') }})"
    return f"{{{{ ref('{name}') }}}}"


def random_project(chance):
    project = Project({}, {"price": [5, 6, 7, 8], "cost": [1, 2, 3, 4]})
    for name in chance.sample(NAMES, len(NAMES)):
        _add_model(project, chance, name)
    return project


def _add_model(project, chance, name=None):
    known = ["source", "rates", *project.models]
    parents = [chance.choice(known[-3:]), *chance.sample(known, chance.random() < 0.35)]
    model = Model(chance.choice(KINDS), parents, {}, chance.choice(["staging", "marts"]), imports=chance.random() < 0.3)
    model.config["on_schema_change"] = chance.choice(SCHEMA_CHANGES)
    if chance.random() < 0.75:
        model.values = {f"c{number}": _value(project, model, chance) for number in range(chance.randint(1, 3))}
    project.models[name or f"added_{len(project.models)}"] = model


def _value(project, model, chance):
    return chance.choice(FORMS), chance.choice(project.offered(model) or ["a.gone"])


def _rename(project, old, new):
    project.models = {new if name == old else name: model for name, model in project.models.items()}
    for model in project.models.values():
        model.parents = [new if parent == old else parent for parent in model.parents]


def _edit(project, chance):
    name = chance.choice(list(project.models))
    model = project.models[name]
    column = chance.choice(list(model.values) or ["c0"])
    match edit := chance.choice(EDITS):
        case "value" | "new column":
            model.values[column if edit == "value" else "extra"] = _value(project, model, chance)
        case "drop column":
            model.values.pop(column, None)
        case "reorder":
            model.values = dict(reversed(model.values.items()))
        case "filter":
            model.condition = chance.choice(["a.id > 2", "a.id % 2 = 0"])
        case "import":
            model.imports = not model.imports
        case "materialization":
            model.kind = chance.choice(KINDS)
        case "alias" | "schema":
            model.config[edit] = f"{name}_moved"
        case "rename" | "rename in place":
            model.config |= {"alias": model.config.get("alias", name)} if edit == "rename in place" else {}
            _rename(project, name, f"{name}_renamed")
        case "swap tables":
            other = chance.choice(list(project.models))
            own, theirs = (project.models[each].config.get("alias", each) for each in (name, other))
            model.config["alias"], project.models[other].config["alias"] = theirs, own
        case "extract":
            inner = {f"{name}_inner": copy.deepcopy(model)}
            inner[f"{name}_inner"].kind, inner[f"{name}_inner"].config = chance.choice(KINDS), {}
            project.models[name] = Model(model.kind, list(inner), {}, model.folder, config=model.config)
            project.models = inner | project.models
        case "remove":
            del project.models[name]
            for own in project.models.values():
                own.parents = [model.parents[0] if parent == name else parent for parent in own.parents]
        case "new model":
            _add_model(project, chance)
        case "seed value" | "seed column":
            project.seed["price" if edit == "seed value" else "tax"] = [chance.choice([9, 9.5]), 6, 7, 8]
        case "seed type":
            project.seed_types["cost"] = chance.choice(["bigint", "double"])
        case "macro":
            project.factor += 1
        case "var":
            project.rate += 1
    return f"{edit} ({name})"


EDITS = (
    *("value", "value", "value", "new column", "new column", "drop column", "reorder", "filter", "import", "extract"),
    *("materialization", "materialization", "alias", "schema", "rename", "rename in place", "swap tables", "remove"),
    *("new model", "seed value", "seed column", "seed type", "macro", "var"),
)


def random_edits(seed, count, per_project=10):
    """`(what was edited, old files, new files)`, with one to three edits in each."""
    chance = random.Random(seed)
    for number in range(count):
        if number % per_project == 0:
            old = random_project(chance)
        new, done = copy.deepcopy(old), []
        while not done or new.files() == old.files():
            done += [_edit(new, chance) for _ in range(chance.randint(1, 3))]
        yield ", ".join(done), old.files(), new.files()
