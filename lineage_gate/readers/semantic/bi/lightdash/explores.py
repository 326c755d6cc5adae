"""A table's explores. Each is a member, as is each of its joins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lineage_gate.readers.semantic.bi.lightdash.expressions import FieldTranslator, LightdashNames
from lineage_gate.readers.semantic.bi.lightdash.fields import dimension_fields, entries_by_name
from lineage_gate.readers.semantic.bi.lightdash.formulas import as_text, filter_sql
from lineage_gate.readers.semantic.bi.lightdash.signs import JOIN_TYPES
from lineage_gate.readers.semantic.bi.lightdash.tables import LightdashExplore, LightdashTable, TableJoin
from lineage_gate.readers.semantic.drafts import Formula, Part
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.yaml_values import listed, mapping
from lineage_gate.sql.semantic.references import BASE_OF, Reference

_DEEPEST_SET = 3
_EXPLORE_KEYS = ("sql_filter", "sql_where", "required_filters", "default_filters")


def declare_explores(table: LightdashTable, names: LightdashNames) -> None:
    """A seed can only be joined. A hidden model has no explore of its own, but may have further ones."""
    resource, meta = table.declared.resource, table.meta
    if resource and resource.kind == "seed":
        return
    shared = _joins(table, meta, "", names)
    stated = [] if meta.flag("hidden") else [(table.name, meta)]
    for name, entry in (*stated, *sorted(entries_by_name(table.draft, meta, "explores"), key=lambda own: own[0])):
        part = Part(f"explore:{name}", "join", entry.line, listed=not table.is_shown)
        joins = _joins(table, entry, f"{name}.", names) if entry is not meta and "joins" in entry else shared
        explore = LightdashExplore(name, table, entry, part, joins)
        for own, dimension in entries_by_name(table.draft, entry, "additional_dimensions") if entry is not meta else ():
            explore.fields |= dimension_fields(table, own, dimension, names.config)
        taken = {*table.fields, *(own for other in table.explores for own in other.fields)}
        for own in taken.intersection(explore.fields):
            explore.fields[own].part.name = f"{name}:{own}"
        if table.draft.add(part):
            table.explores.append(explore)
            names.explores.setdefault(name, explore)


def _joins(table: LightdashTable, holder: Entry, prefix: str, names: LightdashNames) -> dict[str, TableJoin]:
    joins = {}
    for item in holder.items("joins"):
        with table.draft.checking(written=["joins", item]):
            entry = holder.as_entry("joins", item)
            alias = entry.text("alias", entry.text("join"))
            part = Part(f"join:{prefix}{alias}", "join", entry.line)
            joins[alias] = TableJoin(alias, names.tables.get(entry.text("join")), entry, part)
    return joins


def define_explore(explore: LightdashExplore, names: LightdashNames) -> None:
    """Gives the explore and its joins their formulas. The fields have theirs by now."""
    table, entry = explore.table, explore.entry
    for join in explore.joins.values():
        # Explores that inherit a join share its member.
        if table.draft.parts.get(join.part.name) is not join.part and table.draft.add(join.part):
            with table.draft.defining(join.part, join.entry):
                join.part.formula = _join_formula(join, explore, names)
    own = {key: entry.written[key] for key in _EXPLORE_KEYS if key in entry.written}
    with table.draft.defining(explore.part, Entry(own, entry.line)):
        sql = FieldTranslator(names, table.draft, table, explore)
        stated = ((holder, key) for holder in (entry, table.meta) for key in ("sql_filter", "sql_where"))
        holder, key = next(((holder, key) for holder, key in stated if holder.get(key)), (entry, ""))
        tests = [sql.expression(holder, key)] if key else []
        tests += [filter_sql(rule, sql, line) for rule, line in _required_filters(entry)]
        needed = explore.joins_for(sql.uses)
        joins = [own for own in explore.joins.values() if own in needed or own.entry.flag("always")]
        cased = entry.flag("case_sensitive", Entry.of(names.config.get("defaults")).flag("case_sensitive", True))
        explore.part.documented = entry is table.meta and cased and not (tests or joins)
        explore.part.line = holder.line_of(key)
        explore.part.formula = Formula(
            " AND ".join(f"({test}\n)" for test in tests) or "TRUE",
            joins=[table.draft.reference(own.part.name) for own in joins],
            options=as_text({"case_sensitive": None if cased else False}) | sql.options,
        )


def _required_filters(entry: Entry) -> Iterator[tuple[dict[str, object], int]]:
    """The filters that every query gets. The other default filters only fill in the form for a new one."""
    for key in ("required_filters", "default_filters"):
        for rule in entry.children(key):
            own = {name: value for name, value in rule.written.items() if name != "required"}
            if len(own) == 1 and rule.flag("required", key == "required_filters"):
                yield own, rule.line


def _join_formula(join: TableJoin, explore: LightdashExplore, names: LightdashNames) -> Formula:
    entry, table, target = join.entry, explore.table, join.table
    if target is None:
        hint = "Lightdash joins only models and seeds that have documented columns."
        missing = table.draft.dangling("table", entry.text("join"), entry.line_of("join"), hint)
        return Formula(missing, options={"written": entry.digest[:8]})
    sql = FieldTranslator(names, table.draft, target, explore, join.alias)
    condition = sql.expression(entry, "sql_on")
    join.uses = list(sql.uses)
    join.withheld = _withheld(join, target) if "fields" in entry else set()
    join.part.offers = ["*", *(f"-{name}" for name in sorted(join.withheld))]
    with table.draft.checking(join.part.name, [join.alias, entry.get("type")]):
        entry.choice("type", JOIN_TYPES, "left")
    order = list(explore.joins.values())
    earlier = [own for own in explore.joins_for(sql.uses) if order.index(own) < order.index(join)]
    # Where a join repeats a table's rows, Lightdash tells them apart by its primary key.
    relationship = entry.text("relationship", "")
    repeated = {"one-to-many": [table], "many-to-one": [target], "many-to-many": [table, target]}.get(relationship, [])
    keys = [key for own in repeated for key in _primary_key(own)]
    joins = [target.draft.reference(""), *keys, *(table.draft.reference(own.part.name) for own in earlier)]
    options = {"type": entry.text("type", "left").replace("left", ""), "relationship": relationship if keys else ""}
    return Formula(condition, joins=joins, options=options | sql.options)


def _primary_key(table: LightdashTable) -> list[str]:
    columns = map(str, table.meta.items("primary_key"))
    return [
        own.reference if (own := table.fields.get(name)) else str(Reference(BASE_OF + table.draft.name, name))
        for name in columns
    ]


def _withheld(join: TableJoin, target: LightdashTable) -> set[str]:
    """The joined table's fields that `fields` leaves out. Those in the join's condition always stay."""
    named = _expanded(join.entry.texts("fields"), target, 0)
    offered = named | {own.part.name for _, own in join.uses if own and own.table is target}
    offered |= {
        name for name, own in target.fields.items() if own.interval and own.parent and own.parent.column in named
    }
    return target.fields.keys() - offered


def _expanded(names: Sequence[str], table: LightdashTable, depth: int) -> set[str]:
    """The fields that a list names: `name*` is a set, and `-name` takes a field out again."""
    found = {name for name in names if not name.startswith("-")}
    for name in [own for own in found if own.endswith("*") and depth < _DEEPEST_SET]:
        inner = listed(mapping(mapping(table.meta.get("sets")).get(name[:-1])).get("fields"))
        found |= _expanded(list(map(str, inner)), table, depth + 1)
    return found - {name[1:] for name in names if name.startswith("-")}
