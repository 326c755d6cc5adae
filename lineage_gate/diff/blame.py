"""Reporting one edit as one finding, however many columns, models or cubes it changes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lineage_gate.diff.bi.groups import by_field_group, by_removed_input
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.sameness import same_logic
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import Finding, Ingredient, IngredientKey, Place, digest, name_of
from lineage_gate.model.finding import shared_grade
from lineage_gate.model.rules import RULES
from lineage_gate.model.wording import some_of

_MOST_NAMES = 4
_SEEN_IN_SQL = ("broken-reference", "column-changed", "column-removed", "column-renamed", "rows-changed")


def merged_by_origin(weighed: Iterable[tuple[Cause, Finding]], old: DiffSide, new: DiffSide) -> list[Finding]:
    """Merges the findings of one edit.

    That is one expression in a CTE, one dimension group, one macro or var, one parent cube,
    and one removal.
    """
    findings = map(_as_one_field, by_field_group(_by_expression(weighed), old, new))
    merged = _by_parent_cube(_by_ingredient(findings, old, new), new)
    return list(map(_with_its_fields, by_removed_input(merged, old)))


def _with_its_fields(group: Sequence[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    note = f"The change also {some_of([own.message for own in group[1:]], 2 * _MOST_NAMES)}."
    return replace(_merged(group), edges=group[0].edges, notes=(*group[0].notes, note))


def _as_one_field(group: Sequence[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    note = f"The same goes for {some_of([str(finding.column) for finding in group[1:]], _MOST_NAMES)}."
    return replace(_merged(group), notes=(*group[0].notes, note))


def _by_expression(weighed: Iterable[tuple[Cause, Finding]]) -> Iterable[Finding]:
    groups: dict[tuple[str, object], list[Finding]] = defaultdict(list)
    for position, (cause, finding) in enumerate(weighed):
        groups[cause.edit, (cause.node, cause.place, finding.severity) if cause.edit else position].append(finding)
    for (edit, _), group in groups.items():
        columns = some_of([str(finding.column) for finding in group], _MOST_NAMES)
        message = f"changed columns {columns} of {name_of(group[0].node)}: {edit}"
        yield replace(_merged(group), message=message) if group[1:] else group[0]


def _by_ingredient(findings: Iterable[Finding], old: DiffSide, new: DiffSide) -> list[Finding]:
    own: list[Finding] = []
    groups: dict[tuple[tuple[IngredientKey, ...], str, str], list[Finding]] = defaultdict(list)
    ingredients: dict[IngredientKey, Ingredient] = {}
    for finding in findings:
        edited = _edited_ingredients(finding, old, new) if RULES[finding.rule].is_in_template else {}
        ingredients |= edited
        (groups[tuple(edited), finding.rule, finding.severity] if edited else own).append(finding)
    for (names, _, _), group in groups.items():
        is_apart = len(group) == 1 and _is_setting_beside_sql(group[0], old, new)
        own.append(group[0] if is_apart else _as_one(group, names, ingredients[names[0]]))
    return own


def _is_setting_beside_sql(finding: Finding, old: DiffSide, new: DiffSide) -> bool:
    """Where a macro's edit shows in the SQL, a changed setting is more likely an edit to YAML."""
    before, after = old.definition(finding.node), new.definition(finding.node)
    return finding.rule == "settings-changed" and before.queries != after.queries


def _edited_ingredients(finding: Finding, old: DiffSide, new: DiffSide) -> dict[IngredientKey, Ingredient]:
    """The node's macros and vars that were edited. Empty if its own file was too, as either could be the cause."""
    if (node := finding.node) not in old or node not in new:
        return {}
    before, after = old.definition(node), new.definition(node)
    if not after.source_digest or before.source_digest != after.source_digest:
        return {}
    # With the SQL as it was, it is what the SQL reads that changed.
    if finding.rule in _SEEN_IN_SQL and before.queries and same_logic(before, after):
        return {}
    parents = old.graph.parents(node)
    if finding.rule == "broken-reference" and any(old.shape(parent) != new.shape(parent) for parent in parents):
        return {}
    return {name: now for name, now in sorted(after.ingredients.items()) if before.ingredients.get(name, now) != now}


def _as_one(group: list[Finding], names: tuple[IngredientKey, ...], first_edit: Ingredient) -> Finding:
    # A macro can reach thousands of columns, so its waiver has one entry for all of them.
    first = _merged(group)
    # The changes that give the finding its grade lead, as a report shows only a few.
    effects = tuple(sorted(group, key=lambda own: own.grade != first.grade))
    first = replace(first, parts=(), origin=" and ".join(map(str, names)), effects=effects)
    path, line = (first_edit.path, first_edit.line or 1) if first_edit.path else (first.path, first.line)
    example = effects[0]
    message = f"{first.heading}{', such as' if group[1:] else ''}: {example.message}"
    first = replace(first, before=example.before, after=example.after, notes=example.notes)
    return replace(first, message=message, path=path, line=line)


def _by_parent_cube(findings: Iterable[Finding], new: DiffSide) -> list[Finding]:
    """Merges each finding with its copies on the cubes that inherit the edit."""
    groups: dict[object, list[Finding]] = {}
    for finding in sorted(findings, key=lambda own: (len(new.ancestry(own.node)), _is_inherited(own, new))):
        if finding.node in new.bi_nodes and finding.column:
            # The views that share a field have it from one line of one file.
            place = finding.path, finding.line
            groups.setdefault((finding.rule, finding.severity, finding.column, place), []).append(finding)
            continue
        if not finding.node.startswith("cube."):
            groups[len(groups)] = [finding]
            continue
        texts = (finding.before, finding.after) if finding.column else (finding.message,)
        own_name = re.compile(rf"(?<![\w.]){re.escape(name_of(finding.node))}\b")
        edit = (finding.rule, finding.severity, finding.column, *(own_name.sub("", text or "") for text in texts))
        origin = next((key for node in new.ancestry(finding.node) if (key := (node, edit)) in groups), None)
        if origin:
            groups[origin].append(finding)
        else:
            groups[len(groups) if (finding.node, edit) in groups else (finding.node, edit)] = [finding]
    return list(map(_merged, groups.values()))


def _is_inherited(finding: Finding, side: DiffSide) -> bool:
    return finding.node in side.bi_nodes and side.definition(finding.node).path != finding.path


def _merged(group: Sequence[Finding]) -> Finding:
    """The first finding, with the others in its impact. Waivers still match them one by one, through `parts`."""
    first = group[0]
    if len(group) == 1:
        return first
    places = {place for finding in group for place in (Place(finding.node, finding.column), *finding.impact)}
    whole = {place.node for place in places if place.column is None}
    impact = {p for p in places if p.column is None or p.node not in whole} - {Place(first.node, first.column)}
    parts = tuple(key for finding in group for key in finding.keys)
    return replace(
        first,
        edges=tuple(edge for finding in group for edge in finding.edges),
        impact=tuple(sorted(impact, key=lambda place: (place.node, place.column or ""))),
        digest=digest(*sorted(part.digest for part in parts)),
        parts=parts,
        breaks=tuple(dict.fromkeys(place for finding in group for place in finding.breaks)),
        grade=shared_grade({finding.grade for finding in group}),
    )
