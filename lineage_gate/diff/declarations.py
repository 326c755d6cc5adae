"""Changes to what is declared about a node: settings, types, a seed's values, a source's columns, a cube's members."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from lineage_gate.diff.bi.content import content_changes
from lineage_gate.diff.building.casts import unless_widened
from lineage_gate.diff.building.seeds import seed_changes
from lineage_gate.diff.building.settings import setting_changes
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.grades.column_types import with_seed_types
from lineage_gate.diff.grades.settings import settings_grade
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Definition, Member, Node, Settings, name_of
from lineage_gate.model.ingredients import FOR_PRODUCTION
from lineage_gate.model.wording import some_of
from lineage_gate.sql.canonical import normal_type
from lineage_gate.sql.semantic.references import references_in

_MOST_NAMED = 3


def declared_changes(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    before, after = old.definition(node), new.definition(node)
    if after.bi_tool and before.bi_tool and after.kind == "exposure":
        yield from content_changes(node, old, new)
        return
    place = new.place(node)
    if not (before.implicit or after.implicit):
        one, other = old.node(node).settings, new.node(node).settings
        if after.kind == "exposure":
            one, other = (_export_settings(own, is_whole=_are_alike(old, new)) for own in (one, other))
        # An ephemeral model has no table of its own, but its readers get the same rows.
        is_inlining = not old.node(node).is_target_at(None) and _less_ephemeral(one) == _less_ephemeral(other)
        yield from _settings((before, after), one, other, place, is_harmless=is_inlining)
    yield from _exposure_reads(node, old, new)
    yield from with_seed_types(seed_changes(before, after, place), old, new)
    yield from _visibility_changes(node, old, new)
    # A BI tool's query names its joins, where Cube's takes the shortest way.
    yield from (_withdrawn_members if after.bi_tool else _rerouting_joins)(node, old, new)
    was_left, is_left = (dict(own.untaken).get(FOR_PRODUCTION, "") for own in (before, after))
    if was_left != is_left:
        message = f"{after.name} has an edit in a branch that only production's gateway may take"
        remedy = "To compare it, set `target` in lineage-gate.yml to that gateway"
        yield Cause("edit-unchecked", node, None, f"{message}. {remedy}", place, content=(was_left, is_left))
    elif _untaken_differ(before, after):
        branch = "a branch that these vars" if after.framework else "a Jinja branch that this target, vars and env"
        message = f"{after.name} has an edit in {branch} do not take"
        yield Cause("branch-unchecked", node, None, message, place)
    if (was := old.stated(node)) and (now := new.stated(node)):
        yield from _type_changes(was, now, new)
        yield from _documented_columns(was, now, new)


def _exposure_reads(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """The nodes that a dashboard starts or stops listing. No table changes, but who is reached by later edits does."""
    before, after = old.definition(node), new.definition(node)
    # A saved query is a target, and is compared through its settings.
    if after.kind != "exposure" or after.target or before.reads == after.reads:
        return
    # A node that comes or goes has a finding of its own, as has the move of a latest version.
    followed = before.relations.keys() & after.relations.keys()
    explained = {own.relations[name] for own in (before, after) for name in followed}
    was, now = ({p.node for p in own.reads if p.node in old and p.node in new} - explained for own in (before, after))
    changes = (("no longer reads", was - now), ("now reads", now - was))
    if told := [f"{verb} {some_of(sorted(map(name_of, nodes)), _MOST_NAMED)}" for verb, nodes in changes if nodes]:
        yield Cause(
            "settings-changed", node, None, f"{after.name} {' and '.join(told)}", new.place(node), is_harmless=True
        )


def _are_alike(old: DiffSide, new: DiffSide) -> bool:
    """False if one side may be an artifact of the first release, which lacks hidden keys and `schema_name`."""
    return (old.leftovers is None) == (new.leftovers is None)


def _export_settings(settings: Settings, *, is_whole: bool) -> Settings:
    """An export's settings with one key for its schema. In dbt, `schema_name` wins over `schema`."""
    others = {name: value for name, value in settings.items() if name != "schema_name"}
    return others | {"schema": settings["schema_name"]} if is_whole and "schema_name" in settings else others


def _untaken_differ(before: Definition, after: Definition) -> bool:
    """Whether a branch that is not taken was edited. Starting or ceasing to use a macro does not count."""
    origins = {part.origin for part in set(before.untaken) ^ set(after.untaken)}
    return not origins.isdisjoint({None, *(before.ingredients.keys() & after.ingredients.keys())})


def _less_ephemeral(settings: Settings) -> Settings:
    return {name: value for name, value in settings.items() if (name, value) != ("materialized", "ephemeral")}


def _settings(
    sides: tuple[Definition, Definition], old: Settings, new: Settings, place: tuple[str, int], *, is_harmless: bool
) -> Iterator[Cause]:
    before, node = sides
    was, now = old, new
    if old.get("materialized") != new.get("materialized") and before.build and node.build:
        # A table and a view have no such setting, as they hold the same rows.
        was, now = {"materialized": before.build.materialized, **old}, {"materialized": node.build.materialized, **new}
    if old != new and (changes := setting_changes(was, now)):
        message = f"changed settings of {name_of(node.id)}: {'; '.join(changes)}"
        grade = settings_grade(node, old, new)
        yield Cause("settings-changed", node.id, None, message, place, is_harmless=is_harmless, grade=grade)


def _type_changes(old: Node, new: Node, side: DiffSide) -> Iterator[Cause]:
    types = {column.name.lower(): column.type for column in old.columns if column.type}
    dialect = side.definition(new.id).dialect
    for column in new.columns:
        before, after = types.get(column.name.lower()), column.type
        if before and after and before != after and normal_type(before, dialect) != normal_type(after, dialect):
            message = f"changed type of {name_of(new.id, column.name)}: {before} => {after}"
            place = side.place(new.id, column.name)
            yield unless_widened(Cause("type-changed", new.id, column.name, message, place, before, after), side)


def _documented_columns(old: Node, new: Node, side: DiffSide) -> Iterator[Cause]:
    """Columns that an open source starts or stops declaring. The table itself is what it was."""
    if old.kind != "source" or not (old.open_tables or new.open_tables) or old.columns == new.columns:
        return
    for rule, verb, has, lacks in (("column-added", "declared", new, old), ("column-removed", "undeclared", old, new)):
        known = {column.name.lower() for column in lacks.columns}
        for name in has.shape.columns:
            if name.lower() not in known:
                message, place = (
                    f"{verb} column {name_of(new.id, name)}",
                    side.place(new.id, name if has is new else None),
                )
                yield Cause(rule, new.id, name, message, place, is_harmless=True)


def edited_place(node: str, old: DiffSide, new: DiffSide, name: str) -> tuple[str, int]:
    """The file and line of the member's first key that is new or has another value, else the member's own."""
    before, after = (side.members_named(node, name) for side in (old, new))
    own = new.definition(node)
    known = {key for member in before for key in member.key_lines}
    places = [
        (member.key_paths.get(key) or member.path or own.path, line)
        for member in after
        for key, line in member.key_lines.items()
        if key not in known
    ]
    return min(places or [own.place_of(member.name) for member in after], default=(own.path, own.line))


def _visibility_changes(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """Members that become hidden, which breaks whoever queries them, and those that become visible."""
    before, after = old.definition(node), new.definition(node)
    was_hidden, now_hidden = (_hidden(side, knows_keys=_are_alike(old, new)) for side in (before, after))
    turned = [name for name, is_hidden in now_hidden.items() if was_hidden.get(name) == (not is_hidden)]
    for is_hidden, word in ((True, "no longer"), (False, "now")):
        if names := [name for name in turned if now_hidden[name] == is_hidden]:
            column = None if names[1:] else names[0]
            message = f"changed settings of {after.name}: {', '.join(names)} can {word} be queried"
            place = edited_place(node, old, new, column) if column else (after.path, after.line)
            yield Cause("settings-changed", node, column, message, place, is_harmless=not is_hidden, grade="structure")


def _hidden(cube: Definition, *, knows_keys: bool) -> dict[str, bool]:
    keys = cube.hidden_keys if knows_keys else ()
    return {member.name: bool(member.settings.get("hidden")) or member.name in keys for member in cube.members}


def _withdrawn_members(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """Members of a joined cube that its join stops offering, which breaks whoever queries them through it."""
    known, after = {own.name: own for own in old.definition(node).members}, new.definition(node)
    for join in after.members:
        was, now = (own.settings.get("offers", ["*"]) for own in (known.get(join.name, join), join))
        cubes = (own.owner for own in references_in(" ".join(join.settings.get("joins", ()))) if not own.name)
        if was != now and (cube := next((own for own in cubes if own in old and own in new), None)):
            kept = {own.name for own in old.definition(cube).members} & {
                own.name for own in new.definition(cube).members
            }
            if lost := sorted(_offered(kept, was) - _offered(kept, now)):
                names = some_of([name_of(cube, name) for name in lost], _MOST_NAMED)
                message, place = f"{after.name} no longer offers {names}", after.place_of(join.name)
                yield Cause("settings-changed", node, join.name, message, place, content=tuple(lost), grade="structure")


def _offered(members: set[str], offers: Sequence[str]) -> set[str]:
    return members - {name.removeprefix("-") for name in offers} if "*" in offers else members & {*offers}


def _rerouting_joins(node: str, old: DiffSide, new: DiffSide) -> Iterator[Cause]:
    """New joins on a way between two cubes that is no longer than the old one. A query takes the shortest."""
    known = _joins_of(node, old)
    for target, join in _joins_of(node, new).items():
        if target in known:
            continue
        before, after = ({own: _joins_of(own, side) for own in side.ids} for side in (old, new))
        backwards = defaultdict(list)
        for cube, targets in after.items():
            for own in targets:
                backwards[own].append(cube)
        starts, ends = _hops(node, backwards), _hops(target, after)
        was = {cube: _hops(cube, before) for cube in {*starts, *ends}}
        for start, end in sorted(product(starts, ends)):
            ways = [hops for hops in (was[start].get(end), was[end].get(start)) if hops is not None]
            if starts[start] + 1 + ends[end] <= min(ways, default=0):
                pair = f"{name_of(start)} and {name_of(end)}"
                message = f"added {name_of(node, join.name)}, which changes how a query joins {pair}"
                place = new.definition(node).place_of(join.name)
                yield Cause(
                    "settings-changed", node, None, message, place, content=(join.sql.text, pair), grade="grain"
                )
                break


def _joins_of(node: str, side: DiffSide) -> dict[str, Member]:
    """A cube's joins, by the id of the cube that each leads to."""
    joins = (own for own in side.definition(node).members if own.role == "join") if node.startswith("cube.") else ()
    found = ((own, references_in(" ".join(own.settings.get("joins", ())))) for own in joins)
    return {target.owner: join for join, targets in found for target in targets if not target.name}


def _hops(start: str, neighbours: Mapping[str, Iterable[str]]) -> dict[str, int]:
    hops, pending = {start: 0}, deque([start])
    while pending:
        here = pending.popleft()
        fresh = [there for there in neighbours.get(here, ()) if there not in hops]
        hops |= dict.fromkeys(fresh, hops[here] + 1)
        pending += fresh
    return hops
