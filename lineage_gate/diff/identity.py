"""The digest that identifies a finding. Waivers match on it, and code-scanning platforms track findings by it.

It is made of what was edited: the pieces of the user's own text that one side has and the other lacks. So it outlives
layout, aliases and a rebase, and never depends on the canonical form, on sqlglot's names or on a message.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.sameness import logic_digest, same_logic
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Definition, Place, digest, reachable
from lineage_gate.sql import text_digest
from lineage_gate.sql.written import Excerpts, WrittenQuery


class Identities:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._old, self._new = ledger.old, ledger.new
        self._written = cache(_written)
        self._clause_edits = cache(lambda node: self._edit(node, self._clauses))
        self._sources = cache(_sources)
        self._added_nodes_with = cache(self._index_of_added_nodes)
        self._node_edit = cache(self._edit_with_upstream)
        self._addition = cache(self._added_column)
        self._additions = cache(self._added_columns)
        self._replacements = cache(self._index_of_replacements)

    def of(self, cause: Cause) -> str:
        return digest(cause.rule, cause.node, (cause.column or "").lower(), *self._change(cause))

    def _change(self, cause: Cause) -> Iterable[str]:
        """What the change consists of. A rule that is not named here covers every edit to its node."""
        node, name = cause.node, (cause.column or "").lower()
        match cause.rule:
            case "column-changed" | "column-added" | "column-renamed":
                new_name = (cause.new_name or name).lower()
                return [cause.new_name or "", *self._column_edit(node, name, new_name), *self._upstream(node, new_name)]
            case "rows-changed":
                kept = set.intersection(*(_columns(side, node) for side in (self._old, self._new)))
                layout = self._edit(node, lambda side, _: self._from_plans(side, node, lambda sql: sql.layout(kept)))
                return [*self._clause_edits(node), *layout, *self._upstream(node, None, *kept)]
            case "node-removed":
                if len(successors := self._successors(node)) == 1:
                    return self._renaming(node, successors[0])
                return [edit for other in successors for edit in self._node_edit(other)]
            case "seed-data-changed" if all(seeds := [side.definition(node).seed for side in (self._old, self._new)]):
                before, after = (seed.columns if seed else {} for seed in seeds)
                now = {name.lower(): values for name, values in after.items()}
                pairs = [(name, was, now.get(name.lower(), was)) for name, was in sorted(before.items())]
                return [digest(*pair) for pair in pairs if pair[1] != pair[2]] or self._node_edit(node)
            case "column-removed":
                return self._additions(node, self._replacements(node).get(name, frozenset()))
            case "type-changed" | "packages-changed":
                return [str(cause.before).lower(), str(cause.after).lower()]
            case "settings-changed" if not cause.content:
                return self._edit(node, lambda side, _: _settings(side, node, unknown_too=cause.is_harmless))
        return cause.content or self._node_edit(node)

    def _edit_with_upstream(self, node: str) -> list[str]:
        columns = self._sources(self._new, node) if node in self._new else ()
        return [digest(*self._edit(node, _everything), *self._upstream(node, *columns))]

    def _added_columns(self, node: str, groups: frozenset[frozenset[str]]) -> list[str]:
        return [self._addition(node, name) for name in sorted(frozenset().union(*groups))]

    def _added_column(self, node: str, name: str) -> str:
        return digest(name, *self._column_edit(node, name, name), *self._upstream(node, name))

    def _renaming(self, node: str, successor: str) -> list[str]:
        """How a model differs under its new name. What a rebase does to both leaves a mere rename the same."""
        edits = _difference(_everything(self._old, node), _everything(self._new, successor))
        return [successor, *edits, *self._upstream(successor, *self._sources(self._new, successor), was=node)]

    def _edit(self, node: str, read: Callable[[DiffSide, str], Excerpts]) -> list[str]:
        return _difference(*(read(side, node) if node in side else set() for side in (self._old, self._new)))

    def _column_edit(self, node: str, old_name: str, new_name: str) -> list[str]:
        old, new = self._column(self._old, node, old_name), self._column(self._new, node, new_name)
        return [*self._clause_edits(node), *_difference(old, new)]

    def _column(self, side: DiffSide, node: str, name: str) -> Excerpts:
        if node not in side:
            return set()
        definition, column = side.definition(node), side.node(node).column(name)
        if definition.has_members:
            members = side.members_named(node, name)
            return {(f"{m.role} {_json(m.settings)}", text_digest(m.sql.text, definition.dialect)) for m in members}
        found = self._from_plans(side, node, lambda sql: sql.column(name))
        return found if self._written(side, node) else {("stored", column.expression or "" if column else "")}

    def _clauses(self, side: DiffSide, node: str) -> Excerpts:
        definition = side.definition(node)
        if self._written(side, node):
            return self._from_plans(side, node, WrittenQuery.rows) | _variants(definition)
        if definition.has_members:
            return {("sql", text_digest(sql.text, definition.dialect)) for sql in definition.queries}
        return _everything(side, node)

    def _from_plans(self, side: DiffSide, node: str, read: Callable[[WrittenQuery], Excerpts]) -> Excerpts:
        runs = enumerate(self._written(side, node))
        return {(f"{run} {label}", text) for run, sql in runs for label, text in read(sql)}

    def _upstream(self, node: str, *columns: str | None, was: str | None = None) -> list[str]:
        """What the columns newly read, and all edits to that, which may have no breaking finding of their own.

        None stands for the rows. A node that was not edited changed through its inputs, so they all count, as they
        do for one that `was` another.
        """
        old, new = self._sources(self._old, was or node), self._sources(self._new, node)
        is_kept = node in self._old and node in self._new
        is_unedited = is_kept and same_logic(self._old.definition(node), self._new.definition(node))
        edits, fresh = set[str](), set[Place]()
        for column in {None, *columns}:
            before, after = old.get(column, set()), new.get(column, set())
            edits |= {f"{column} {place.node} {place.column}" for place in before ^ after}
            fresh |= after if is_unedited or was else after - before
        for parent, column in reachable(fresh, self._read_by):
            if parent in self._ledger.touched:
                edits.update(self._column_edit(parent, column, column) if column else self._clause_edits(parent))
                edits.update(self._edit(parent, _settings))
        return sorted(edits)

    def _read_by(self, place: Place) -> Iterator[Place]:
        """What a place reads on the new side, if an edit may lie above it. A whole node reads all its sources."""
        sources = self._sources(self._new, place.node) if place.node in self._ledger.touched else {}
        is_whole = place.node in self._new and self._new.node(place.node).analysis == "opaque"
        return (source for own in (sources if is_whole else (None, place.column)) for source in sources.get(own, ()))

    def _successors(self, node: str) -> list[str]:
        """The new nodes that may be a removed one renamed.

        They have the most of its columns, at least half. Failing that, the same goes for the columns that it read.
        """
        for marks in (_columns, _columns_read):
            own = marks(self._old, node)
            shared = Counter(other for mark in own for other in self._added_nodes_with(marks).get(mark, ()))
            if shared and 2 * (best := max(shared.values())) >= len(own):
                return sorted(other for other, count in shared.items() if count == best)
        return []

    def _index_of_replacements(self, node: str) -> dict[str, frozenset[frozenset[str]]]:
        """For each removed column, the groups of added ones that may be it renamed and edited.

        They stand in its place, or read a column that it read.
        """
        kept = _columns(self._old, node) & _columns(self._new, node)
        added_with = defaultdict(set)
        for name, marks in self._marks_beside(self._new, node, kept):
            for mark in marks:
                added_with[mark].add(name)
        groups = {mark: frozenset(names) for mark, names in added_with.items()}
        removed = self._marks_beside(self._old, node, kept)
        return {name: frozenset(groups[mark] for mark in marks if mark in groups) for name, marks in removed}

    def _marks_beside(self, side: DiffSide, node: str, kept: set[str]) -> Iterator[tuple[str, set[Place | int]]]:
        """Each column that is not kept, with the columns that it reads and the number of kept ones before it."""
        position, sources = 0, self._sources(side, node)
        for name in (column.name.lower() for column in side.node(node).columns if not column.inferred):
            if name in kept:
                position += 1
            else:
                yield name, {position, *(place for place in sources.get(name, ()) if place.column)}

    def _index_of_added_nodes(self, marks: Callable[[DiffSide, str], set[str]]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node in self._new.ids - self._old.ids:
            for mark in marks(self._new, node):
                found[mark].append(node)
        return found


def _difference(old: Excerpts, new: Excerpts) -> list[str]:
    return sorted(digest(sign, *excerpt) for sign, only in (("-", old - new), ("+", new - old)) for excerpt in only)


def _written(side: DiffSide, node: str) -> Collection[WrittenQuery]:
    """Its full build, then its incremental run. Empty where there is no query to cut up."""
    is_whole = side.definition(node).has_members or side.node(node).analysis == "opaque"
    plans = [] if is_whole else side.plans(node)
    return [WrittenQuery(plan, plans[0] if run else None) for run, plan in enumerate(plans)]


def _columns(side: DiffSide, node: str) -> set[str]:
    return {column.name.lower() for column in side.node(node).columns if not column.inferred}


def _variants(definition: Definition) -> set[tuple[str, str]]:
    """What the template does for each of the warehouse's answers, apart from its SQL."""
    return {("variant", _json([own.answers, own.unseen, own.fails])) for own in definition.variants}


def _columns_read(side: DiffSide, node: str) -> set[str]:
    edges = side.graph.edges_into(node)
    return {
        f"{edge.source}.{edge.source_column}".lower() for edge in edges if edge.source_column and edge.target_column
    }


def _sources(side: DiffSide, node: str) -> dict[str | None, set[Place]]:
    """What each column reads, and under None what the rows read. Names are in lower case."""
    found: dict[str | None, set[Place]] = {}
    for source, column, _, target_column, _ in side.graph.edges_into(node):
        found.setdefault(target_column and target_column.lower(), set()).add(Place(source, column and column.lower()))
    return found


def _settings(side: DiffSide, node: str, *, unknown_too: bool = False) -> Excerpts:
    definition = side.definition(node)
    settings = {**(definition.other_settings if unknown_too else {}), **side.node(node).settings}
    hidden = {("hidden", member.name) for member in definition.members if member.settings.get("hidden")}
    return hidden | {(name, _json(value)) for name, value in settings.items()}


def _everything(side: DiffSide, node: str) -> Excerpts:
    """All that a node is made from: its own files, its macros and vars, and the columns of its parents."""
    definition = side.definition(node)
    shapes = {parent: side.node(parent).shape for parent in side.graph.parents(node)}
    return _settings(side, node) | {
        ("source", definition.source_digest),
        ("logic", logic_digest(definition)),
        ("seed", definition.seed.whole if definition.seed else ""),
        *((str(key), ingredient.digest) for key, ingredient in definition.ingredients.items()),
        *_variants(definition),
        *(("untaken", branches.digest) for branches in definition.untaken),
        *(("broken", found.subject.lower()) for found in side.diagnostics(node) if found.broken),
        *((parent, f"{at} {name}") for parent, shape in shapes.items() for at, name in enumerate(shape.columns)),
    }


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)
