"""Turning the layer's drafts into definitions."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lineage_gate.model import (
    DeclaredColumn,
    Definition,
    Diagnostic,
    Member,
    Sql,
    UntakenBranches,
    digest,
    find_cycles,
    name_of,
)
from lineage_gate.model.table_names import TableNames
from lineage_gate.readers.semantic.drafts import Draft, Formula, Part
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.runtime import codec_for, key_of
from lineage_gate.sql import tidy
from lineage_gate.sql.semantic.references import BASE_OF, Masked, Reference, references_in, tables_in

_NODE_KINDS = ("cube.", "metric.", "model.")
_FROM = re.compile(r"\b(?:from|join)\s+([\w.\"`]+)", re.IGNORECASE)


def build(layer: Layer, tables: Callable[[str], TableNames]) -> list[Definition]:
    logic = {draft: _known_logic(draft, layer) for draft in layer.drafts}
    _report_cycles(layer, logic)
    return [_definition(draft, logic[draft], layer, tables) for draft in layer.drafts]


class _DraftLogic(NamedTuple):
    """All that takes reading a draft's SQL."""

    sql: Sql | None
    members: tuple[Member, ...]
    columns: tuple[DeclaredColumn, ...]
    digest: str
    """Of its own SQL, if it also holds the queries of other cubes."""
    nodes: list[str]
    tables: list[str]
    inputs: dict[str, list[Reference]]
    """The members that each member reads, for those that read any."""


def _known_logic(draft: Draft, layer: Layer) -> _DraftLogic:
    if not draft.parts_key:
        return _logic(draft, layer)
    base = (draft.base, str(draft.base_line), draft.base_path, draft.opaque_digest)
    key, cache, codec = key_of("logic", draft.parts_key, draft.id, *base), layer.project.cache, codec_for(_DraftLogic)
    known: _DraftLogic | None = cache.find(key, codec)
    return known or cache.keep(key, codec, _logic(draft, layer))


def _logic(draft: Draft, layer: Layer) -> _DraftLogic:
    parts = sorted(draft.parts.values(), key=lambda part: part.name)
    read = {part.name: sorted(own for text in part.formula.texts() for own in references_in(text)) for part in parts}
    members = () if draft.opaque_digest else tuple(_member(part, read[part.name], draft, layer) for part in parts)
    bases = [base for member in members for base in member.settings.get("bases", {}).values()]
    texts = {draft.base, *bases, *(text for part in parts for text in part.formula.texts())}
    owners = {own.owner for found in (references_in(draft.base), *read.values()) for own in found}
    may_loop = _NODE_KINDS if draft.kind == "cube" else ()
    inputs = {
        name: [own for own in found if own.owner == draft.id or own.owner.startswith(may_loop)]
        for name, found in read.items()
    }
    return _DraftLogic(
        _base(draft) if draft.base and not draft.opaque_digest else None,
        members,
        tuple(DeclaredColumn(p.name, p.type, p.line) for p in parts if p.type or draft.opaque_digest),
        _own_digest(draft, members) if bases else "",
        sorted(owner for owner in owners if owner.startswith(_NODE_KINDS)),
        sorted({name for text in texts for name in _table_names(text, draft.dialect)}),
        {name: found for name, found in inputs.items() if found},
    )


def _definition(draft: Draft, logic: _DraftLogic, layer: Layer, tables: Callable[[str], TableNames]) -> Definition:
    owner = layer.dbt and layer.dbt.group_owners.get(draft.about.get("group", ""))
    is_twin = layer.nodes[draft.id] is not draft
    source = draft.entry.digest if is_twin else draft.source_digest or logic.digest
    return Definition(
        draft.kind,
        draft.name,
        draft.path,
        draft.line,
        draft.dialect,
        sql=logic.sql,
        members=logic.members,
        hidden_keys=tuple(sorted(draft.hidden_keys)),
        relations=_relations(draft, logic, layer, tables),
        reads=tuple(sorted(set(draft.reads), key=lambda place: (place.node, place.column or ""))),
        columns=logic.columns,
        settings=draft.settings,
        other_settings=draft.other_settings,
        labels=({"owner": owner} if owner else {}) | draft.about,
        package=draft.package,
        installed=draft.installed,
        extends=draft.extends,
        is_semantic_model=draft.is_semantic_model,
        bi_tool=draft.bi_tool,
        bi_id=draft.bi_id,
        target=draft.kind == "exposure" and not draft.bi_tool,
        opaque=bool(draft.opaque_digest),
        source_digest=draft.opaque_digest or source,
        untaken=(UntakenBranches(None, digest(*sorted(draft.untaken))),) if draft.untaken else (),
        ingredients=draft.ingredients,
        problems=tuple(dict.fromkeys(draft.problems)),
    )


def _base(draft: Draft) -> Sql:
    sql = _tidied(draft.base, draft.dialect, draft.base_line)
    if draft.base_path in ("", draft.path):
        return sql
    return Sql(sql.text, tuple(mark._replace(path=draft.base_path) for mark in sql.marks))


def _relations(draft: Draft, logic: _DraftLogic, layer: Layer, tables: Callable[[str], TableNames]) -> dict[str, str]:
    """The nodes that a draft reads, by the names that its SQL uses."""
    # Where two cubes differ only in their letter case, as LookML's may, each goes by its own spelling.
    spellings = Counter(node.lower() for node in logic.nodes)
    relations = {node if spellings[node.lower()] > 1 else node.lower(): node for node in logic.nodes}
    node_named = TableNames.read_by_bi_tool if draft.bi_tool else TableNames.read_by_semantic_layer
    for name in logic.tables:
        if node := layer.relations.get(name) or node_named(tables(name), name):
            relations[name] = node
    return dict(sorted(relations.items()))


def _table_names(text: str, dialect: str) -> set[str]:
    """The tables that the SQL reads. If it does not parse, the names after FROM and JOIN stand in."""
    if not (rough := _FROM.findall(text)):
        return set()
    parsed = tables_in(text, dialect)
    return {re.sub(r'["`]', "", name).lower() for name in rough} if parsed is None else parsed


@lru_cache(maxsize=16384)
def _tidied(text: str, dialect: str, line: int = 1) -> Sql:
    masked = Masked(text)
    sql = tidy(masked.text, dialect, first_line=line)
    return Sql(masked.restore(sql.text), sql.marks)


def _own_digest(draft: Draft, members: Sequence[Member]) -> str:
    """A digest of the draft less other cubes' queries, so that an edit to those is not taken for an edit to it."""
    own = [(m.name, m.role, m.sql.text, {k: v for k, v in m.settings.items() if k != "bases"}) for m in members]
    return digest(_tidied(draft.base, draft.dialect).text, json.dumps(own, sort_keys=True))


def _member(part: Part, read: Iterable[Reference], draft: Draft, layer: Layer) -> Member:
    dialect = draft.dialect
    settings = _settings(part.formula, dialect)
    owners = {found.owner for found in read}
    others = [layer.nodes[f"cube.{name_of(owner)}"] for owner in sorted(owners) if owner.startswith(BASE_OF)]
    settings |= _present(
        bases={other.name: _tidied(other.base, dialect).text for other in others},
        internal=part.internal,
        starred=part.starred,
        may_be_missing=part.may_be_missing,
        listed=part.listed,
        documented=part.documented,
        hidden=part.role != "join" and (part.hidden or draft.hidden),
        cased=draft.cased and part.name != part.name.lower(),
    )
    settings |= {} if part.offers in (None, ["*"]) else {"offers": part.offers}
    below = {key: line for key, line in sorted(part.key_lines.items()) if line != part.line or key in part.key_paths}
    path = "" if part.path == draft.path else part.path
    return Member(part.name, part.role, Sql(settings.pop("sql")), settings, part.line, below, path, part.key_paths)


def _settings(formula: Formula, dialect: str) -> dict[str, Any]:
    def tidied(texts: Iterable[str]) -> list[str]:
        return sorted({_tidied(text, dialect).text for text in texts})

    return {"sql": _tidied(formula.sql, dialect).text} | _present(
        filters=tidied(formula.filters),
        joins=tidied(formula.joins),
        grouped=tidied(formula.grouped),
        options={key: value for key, value in sorted(formula.options.items()) if _is_set(value)},
        inputs={name: _settings(own, dialect) for name, own in sorted(formula.inputs.items())},
    )


def _is_set(option: Any) -> bool:
    return bool(option) or (option == 0 and option is not False)


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _report_cycles(layer: Layer, logic: Mapping[Draft, _DraftLogic]) -> None:
    """Reports cycles among members, and metrics that read themselves. The analysis reports the other cycles."""
    graph = {
        Reference(node, name): inputs
        for node, draft in sorted(layer.nodes.items())
        for name, inputs in logic[draft].inputs.items()
    }
    # A member that reads no other, or that none reads, is in no cycle. Most are of these kinds.
    inner = graph.keys() & {own for inputs in graph.values() for own in inputs}
    for cycle in find_cycles({member: inputs for member, inputs in graph.items() if member in inner}):
        draft = layer.nodes[cycle[0].owner]
        route = " -> ".join(
            name_of(owner, name if draft.kind == "cube" else None) for owner, name in [*cycle, cycle[0]]
        )
        message = f"a cycle: {route}. Each reads the next; remove one of these references."
        part = draft.parts[cycle[0].name]
        draft.problems.append(Diagnostic("cycle", draft.id, message, part.path or draft.path, part.line, route, True))
