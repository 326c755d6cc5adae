"""Projects that grow along one axis. Each takes a size and gives its models, where `EDIT` marks a number to change."""

from collections.abc import Callable

Models = dict[str, str]


def columns(size: int) -> Models:
    items = ", ".join(f"c{i} + 1 as d{i}" for i in range(size))
    return {"wide": f"select {items}, a + EDIT as x from raw.t", "top": "select * from {{ ref('wide') }}"}


def union(size: int) -> Models:
    branches = [f"select a, b + {i} as x from raw.t{i} where c = {i}" for i in range(size)]
    return {"top": " union all ".join([*branches, "select a, b + EDIT as x from raw.t"])}


def model_chain(size: int) -> Models:
    links = {f"m{i + 1}": f"select a, x + 1 as x from {{{{ ref('m{i}') }}}}" for i in range(size)}
    return {"m0": "select a, b + EDIT as x from raw.t", **links}


def ors(size: int) -> Models:
    return {"top": "select a from raw.t where " + " or ".join(f"a = {i + 5}" for i in range(size)) + " or b = EDIT"}


def long_sum(size: int) -> Models:
    return {"top": "select EDIT + " + " + ".join(f"c{i}" for i in range(size)) + " as x from raw.t"}


def long_case(size: int) -> Models:
    arms = " ".join(f"when a = {i} then 'v{i}'" for i in range(size))
    return {"top": f"select case {arms} when b = EDIT then 'w' end as x from raw.t"}


def cte_chain(size: int) -> Models:
    links = [f"c{i + 1} as (select a, x + 1 as x from c{i} where a <> {i})" for i in range(size)]
    return _with("select a, b + EDIT as x from raw.t", links)


def star_chain(size: int) -> Models:
    links = [f"c{i + 1} as (select * from c{i} where a <> {i})" for i in range(size)]
    return _with("select * from raw.t where b = EDIT", links)


def diamond(size: int) -> Models:
    links = [f"c{i + 1} as (select l.a, l.x + r.x as x from c{i} l join c{i} r on l.a = r.a)" for i in range(size)]
    return _with("select a, b + EDIT as x from raw.t", links)


def union_diamond(size: int) -> Models:
    links = [f"c{i + 1} as (select * from c{i} where a > {i} union all select * from c{i})" for i in range(size)]
    return _with("select a, b + EDIT as x from raw.t", links)


def star_diamond(size: int) -> Models:
    links = [f"c{i + 1} as (select * from c{i} l join c{i} r using (a))" for i in range(size)]
    return _with("select * from raw.t where b = EDIT", links)


def lateral_aliases(size: int) -> Models:
    items = ", ".join(f"x{i} + x{i} as x{i + 1}" for i in range(size))
    return _with(f"select a + EDIT as x0, {items} from (select a from raw.t) s", [f"c1 as (select x{size} from c0)"])


def joins(size: int) -> Models:
    links = " ".join(f"join raw.t{i} t{i} on t{i}.a = t.a" for i in range(size))
    return {"top": f"select t.a, t0.b + EDIT as x from raw.t t {links}"}


def self_joins(size: int) -> Models:
    return _joined("left join raw.attr j{i} on j{i}.a = t.a and j{i}.k = '{i}'", size)


def full_joins(size: int) -> Models:
    return _joined("full join raw.t{i} j{i} using (a)", size)


def _joined(link: str, size: int) -> Models:
    items = ", ".join(f"j{i}.v as v{i}" for i in range(size))
    links = " ".join(link.format(i=i) for i in range(size))
    return {"top": f"select {items} from raw.t t {links} where t.b = EDIT"}


def renamed_columns(size: int) -> Models:
    items = ", ".join(f"c{i} as d{i}_EDIT" for i in range(size))
    return {"wide": f"select {items} from raw.t", "top": "select * from {{ ref('wide') }}"}


def replaced_columns(size: int) -> Models:
    items = ", ".join(f"c{i}_EDIT as d{i}_EDIT" for i in range(size))
    return {"top": f"select {items} from raw.t where b = EDIT"}


def changed_columns(size: int) -> Models:
    return {"top": "select " + ", ".join(f"c{i} + EDIT as d{i}" for i in range(size)) + " from raw.t"}


def values(size: int) -> Models:
    rows = ", ".join(f"({i}, 'v{i}')" for i in range(size))
    return {"top": f"select a, b from (values {rows}, (EDIT, 'w')) as t (a, b)"}


def _with(first: str, links: list[str]) -> Models:
    return {"top": f"with c0 as ({first}), {', '.join(links)} select * from c{len(links)}"}


SHAPES: dict[Callable[[int], Models], int] = {
    columns: 5000,
    union: 500,
    model_chain: 2000,
    ors: 10_000,
    long_sum: 10_000,
    long_case: 5000,
    cte_chain: 1000,
    star_chain: 1000,
    diamond: 40,
    union_diamond: 40,
    star_diamond: 40,
    lateral_aliases: 2000,
    joins: 500,
    values: 10_000,
    self_joins: 240,
    full_joins: 240,
    renamed_columns: 2000,
    replaced_columns: 2000,
    changed_columns: 2000,
}
"""Each with a size beyond what real projects bring."""


def files(models: Models, number: int) -> dict[str, str]:
    """A dbt project of the models, with the number in place of `EDIT`."""
    sql = {f"models/{name}.sql": text.replace("EDIT", str(number)) for name, text in models.items()}
    return {"dbt_project.yml": "name: shape\n", "lineage-gate.yml": "dialect: duckdb\n", **sql}
