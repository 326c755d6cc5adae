"""Seeded, believable dbt models: staging, joins, unions, aggregates and windows, in eight layers."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import dataclass, replace

MAX_COLUMNS = 60
# Share of the models in each layer: one staging, four intermediate, three mart.
LAYER_SHARES = (0.25, 0.15, 0.13, 0.11, 0.10, 0.10, 0.09, 0.07)
FIRST_MART_LAYER = 5
DOMAINS = ("sales", "billing", "support", "growth", "supply")
NOUNS = (
    "order", "customer", "invoice", "payment", "refund", "shipment", "product",
    "ticket", "campaign", "account", "plan", "store", "vendor", "coupon", "visit",
    "contract", "parcel", "quote", "lead", "review",
)  # fmt: skip
STATES = ("new", "active", "paused", "closed", "failed", "pending", "archived")
# Kind of column: (SQL type, name endings).
KINDS = {
    "key": ("bigint", ("id", "key", "ref")),
    "money": ("decimal(18, 2)", ("amount", "cost", "fee", "tax", "price", "margin")),
    "count": ("integer", ("count", "quantity", "rank", "days", "units")),
    "text": ("varchar", ("status", "type", "channel", "region", "tier", "code")),
    "time": ("timestamp", ("created_at", "updated_at", "closed_at", "due_at")),
    "flag": ("boolean", ("is_active", "is_test", "is_late")),
}


@dataclass(frozen=True)
class Column:
    """A column, with the ``model.column`` name of every upstream sum it depends on."""

    name: str
    kind: str
    sums: frozenset[str] = frozenset()


@dataclass
class Relation:
    """A source table, a model or a CTE."""

    name: str
    columns: list[Column]
    folder: str = ""
    sql: str = ""


class Select:
    """A select list under construction, with unique output names."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.columns: list[Column] = []

    def has(self, name: str) -> bool:
        return any(column.name == name for column in self.columns)

    def keep(self, column: Column, prefix: str = "") -> None:
        if not self.has(column.name):
            self.lines.append(f"{prefix}{column.name},")
            self.columns.append(column)

    def add(self, sql: str, name: str, kind: str, *inputs: Column) -> None:
        if not self.has(name):
            sums = frozenset(origin for column in inputs for origin in column.sums)
            self.lines.append(f"{sql} as {name},")
            self.columns.append(Column(name, kind, sums))

    def derive(self, sql: str, label: str, kind: str, *inputs: Column) -> None:
        self.add(sql, f"{label}_{new_name(self.rng, kind)}", kind, *inputs)

    def text(self) -> str:
        return "select\n" + indent("\n".join(self.lines).removesuffix(","))


def indent(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def new_name(rng: random.Random, kind: str) -> str:
    return f"{rng.choice(NOUNS)}_{rng.choice(KINDS[kind][1])}"


def pick(rng: random.Random, relation: Relation, kind: str) -> Column:
    return rng.choice([column for column in relation.columns if column.kind == kind])


def some(rng: random.Random, relation: Relation, count: int) -> list[Column]:
    """Choose about ``count`` columns, in order, with at least one of each kind."""
    chosen = {pick(rng, relation, kind) for kind in KINDS}
    rest = [column for column in relation.columns if column not in chosen]
    chosen.update(rng.sample(rest, max(0, min(len(rest), count - len(chosen)))))
    return [column for column in relation.columns if column in chosen]


def with_ctes(ctes: list[tuple[str, str]]) -> str:
    body = ",\n\n".join(f"{name} as (\n{indent(sql)}\n)" for name, sql in ctes)
    return f"with {body}\n\nselect * from {ctes[-1][0]}\n"


def make_source(rng: random.Random, index: int) -> Relation:
    kinds = list(KINDS) * 2 + rng.choices(list(KINDS), (1, 5, 3, 4, 2, 1), k=40)
    width = rng.randint(22, 52)
    names = {new_name(rng, kind): kind for kind in kinds[:width]}
    columns = [Column(name, kind) for name, kind in names.items()]
    return Relation(f"{rng.choice(NOUNS)}s_{index}", columns)


def make_staging(rng: random.Random, source: Relation) -> Relation:
    macros = rng.random() < 0.5
    select = Select(rng)
    for column in source.columns:
        name = column.name
        money = f"{{{{ cents_to_dollars('{name}') }}}}" if macros else f"abs({name})"
        cleaned = {
            "money": money,
            "count": f"coalesce({name}, 0)",
            "text": f"lower(trim({name}))",
            "time": f"cast({name} as timestamp)",
            "flag": f"coalesce({name}, false)",
        }.get(column.kind)
        if cleaned and rng.random() < 0.5:
            select.add(cleaned, name, column.kind)
        else:
            select.keep(column)
    flag = pick(rng, source, "flag").name
    ctes = [
        ("source", f"select * from {{{{ source('raw', '{source.name}') }}}}"),
        ("cleaned", f"{select.text()}\nfrom source\nwhere {flag} is not null"),
    ]
    sql, columns = calculate(rng, Relation("cleaned", select.columns), macros, MAX_COLUMNS)
    ctes.append(("final", sql))
    return Relation(f"stg_{source.name}", columns, "staging", with_ctes(ctes))


def calculate(rng: random.Random, source: Relation, macros: bool, width: int) -> tuple[str, list[Column]]:
    """Keep up to ``width`` columns and add arithmetic, CASE and window columns."""
    select = Select(rng)
    extra = rng.randint(4, 8)
    if len(source.columns) + extra <= width and rng.random() < 0.3:
        select.lines.append("*,")
        select.columns.extend(source.columns)
    else:
        for column in some(rng, source, width - extra):
            select.keep(column)
    for _ in range(extra):
        a, b = pick(rng, source, "money"), pick(rng, source, "money")
        key, count, text, time = (pick(rng, source, kind) for kind in ("key", "count", "text", "time"))
        limit, state = rng.randint(2, 500), rng.choice(STATES)
        over = f"over (\n    partition by {key.name}\n    order by {time.name}\n)"
        case = (
            f"case\n    when {a.name} > {limit * 10} then 'high'\n"
            f"    when {a.name} > {limit} and {text.name} = '{state}' then 'medium'\n"
            "    else 'low'\nend"
        )
        ratio = f"round({a.name} / nullif({count.name}, 0), 2)"
        hashed = f"md5({text.name} || cast({key.name} as varchar))"
        if macros:
            ratio = f"{{{{ safe_divide('{a.name}', '{count.name}') }}}}"
            hashed = f"{{{{ surrogate_key(['{text.name}', '{key.name}']) }}}}"
        age = f"date_diff('day', {time.name}, current_date)"
        options: list[tuple[str, str, str, tuple[Column, ...]]] = [
            (f"{a.name} - coalesce({b.name}, 0)", "net", "money", (a, b)),
            (case, "banded", "text", (a, text)),
            (ratio, "unit", "money", (a, count)),
            (hashed, "hashed", "text", (text, key)),
            (f"row_number() {over}", "nth", "count", (key, time)),
            (f"lag({a.name}) {over}", "prior", "money", (a, key, time)),
            (age, "age", "count", (time,)),
            (f"{count.name} >= {limit}", "large", "flag", (count,)),
        ]
        sql, label, kind, inputs = rng.choice(options)
        select.derive(sql, label, kind, *inputs)
    return f"{select.text()}\nfrom {source.name}", select.columns


def join(rng: random.Random, parents: list[Relation]) -> tuple[str, list[Column]]:
    select = Select(rng)
    base = parents[0]
    for parent in parents:
        width = rng.randint(12, 22) if parent is base else rng.randint(6, 8)
        for column in some(rng, parent, width):
            select.keep(column, f"{parent.name}.")
    sql = f"{select.text()}\nfrom {base.name}"
    for parent in parents[1:]:
        left, right = pick(rng, base, "key"), pick(rng, parent, "key")
        sql += f"\n{rng.choice(('left', 'left', 'inner'))} join {parent.name}"
        sql += f"\n    on {base.name}.{left.name} = {parent.name}.{right.name}"
    if rng.random() < 0.5:
        states = ", ".join(f"'{state}'" for state in rng.sample(STATES, 3))
        sql += f"\nwhere {base.name}.{pick(rng, base, 'text').name} in ({states})"
    return sql, select.columns


def union(rng: random.Random, parents: list[Relation]) -> tuple[str, list[Column]]:
    columns = some(rng, parents[0], rng.randint(12, 20))
    branches = []
    for parent in parents:
        select = Select(rng)
        for column in columns:
            if parent is parents[0]:
                select.keep(column)
            else:
                other = pick(rng, parent, column.kind)
                select.add(other.name, column.name, column.kind, column, other)
        columns = select.columns
        branches.append(f"{select.text()}\nfrom {parent.name}")
    return "\n\nunion all\n\n".join(branches), columns


def aggregate(rng: random.Random, source: Relation, model: str, macros: bool) -> tuple[str, list[Column]]:
    select = Select(rng)
    for kind in ("key", "text", "flag"):
        select.keep(pick(rng, source, kind))
    time, money = pick(rng, source, "time"), pick(rng, source, "money")
    select.derive(f"date_trunc('month', {time.name})", "monthly", "time", time)
    for _ in range(rng.randint(3, 5)):
        column, name = pick(rng, source, "money"), f"total_{new_name(rng, 'money')}"
        summed = replace(column, sums=column.sums | {f"{model}.{name}"})
        select.add(f"sum({column.name})", name, "money", summed)
    if macros:
        states, text = rng.sample(STATES, 4), pick(rng, source, "text")
        ending = f"only_{new_name(rng, 'money')}"
        select.lines += [
            f"{{%- for state in {states} %}}",
            f"sum(case when {text.name} = '{{{{ state }}}}' then {money.name} end)",
            f"    as {{{{ state }}}}_{ending},",
            "{%- endfor %}",
        ]
        select.columns += [Column(f"{s}_{ending}", "money", money.sums) for s in states]
    for _ in range(rng.randint(8, 14)):
        function = rng.choice(("min", "max"))
        column = pick(rng, source, rng.choice(("money", "count", "time")))
        select.derive(f"{function}({column.name})", function, column.kind, column)
    key = pick(rng, source, "key")
    select.derive(f"count(distinct {key.name})", "distinct", "count", key)
    select.derive("count(*)", "all", "count")
    since = "{{ var('start_date') }}" if macros else "2021-01-01"
    sql = f"{select.text()}\nfrom {source.name}\nwhere {time.name} >= '{since}'"
    return f"{sql}\ngroup by 1, 2, 3, 4", select.columns


def make_model(rng: random.Random, layers: list[list[Relation]], index: int) -> Relation:
    """Make a model one layer below the last of ``layers``."""
    mart = len(layers) >= FIRST_MART_LAYER
    prefix = rng.choice(("fct", "dim")) if mart else "int"
    name = f"{prefix}_{rng.choice(NOUNS)}s_{index}"
    macros = rng.random() < 0.5

    first = rng.choice(layers[-1])
    others = [model for layer in layers for model in layer if model is not first]
    ctes, parents = [], []
    for model in (first, *rng.sample(others, min(len(others), rng.randint(1, 3)))):
        alias = model.name.partition("_")[2]
        ctes.append((alias, f"select * from {{{{ ref('{model.name}') }}}}"))
        parents.append(Relation(alias, model.columns))

    step, combine = ("unioned", union) if rng.random() < 0.15 else ("joined", join)
    sql, columns = combine(rng, parents)
    ctes.append((step, sql))
    # The first model of a layer always aggregates, so the edit has a sum to change.
    if index % 3 == 0 or index == sum(map(len, layers)):
        sql, columns = aggregate(rng, Relation(step, columns), name, macros)
        step = "aggregated"
        ctes.append((step, sql))
    sql, columns = calculate(rng, Relation(step, columns), macros, MAX_COLUMNS)
    ctes.append(("final", sql))

    config = "{{ config(materialized='table', tags=['mart']) }}\n\n" if mart else ""
    folder = f"{'marts' if mart else 'intermediate'}/{rng.choice(DOMAINS)}"
    return Relation(name, columns, folder, config + with_ctes(ctes))


def make_graph(count: int, seed: int) -> tuple[list[Relation], list[Relation]]:
    """Return the sources and the ``count`` models, parents before children."""
    rng = random.Random(seed)
    sizes = [max(1, int(count * share)) for share in LAYER_SHARES]
    sizes[0] += count - sum(sizes)
    sources = [make_source(rng, index) for index in range(sizes[0])]
    layers = [[make_staging(rng, source) for source in sources]]
    for size in sizes[1:]:
        start = sum(map(len, layers))
        layers.append([make_model(rng, layers, start + i) for i in range(size)])
    return sources, [model for layer in layers for model in layer]


def break_one_sum(models: list[Relation]) -> str:
    """Turn the intermediate sum that feeds the most columns into an average."""
    reach = Counter(s for model in models for c in model.columns for s in c.sums)
    candidates = sorted(name for name in reach if name.startswith("int_"))
    target = max(candidates, key=reach.__getitem__)
    model_name, column = target.split(".")
    model = next(model for model in models if model.name == model_name)
    lines = model.sql.split("\n")
    index = next(
        i for i, line in enumerate(lines) if line.lstrip().startswith("sum(") and line.endswith(f" as {column},")
    )
    lines[index] = lines[index].replace("sum(", "avg(")
    model.sql = "\n".join(lines)
    return target
