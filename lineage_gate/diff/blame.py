"""Findings that come from an edit to a macro or var, which read as one however many models it reaches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lineage_gate.model import Finding, Ingredient, Lineage, Place, digest

_FROM_SQL = {
    *("column-added", "column-changed", "column-removed", "column-renamed", "rows-changed", "broken-reference"),
    *("model-unverified", "branch-unchecked", "settings-changed", "columns-reordered"),
}


def blame_ingredients(findings: Iterable[Finding], old: Lineage, new: Lineage) -> list[Finding]:
    own: list[Finding] = []
    groups: dict[tuple[tuple[str, ...], str, str], list[Finding]] = defaultdict(list)
    ingredients: dict[str, Ingredient] = {}
    for finding in findings:
        edited = _edited_ingredients(finding.node, old, new) if finding.rule in _FROM_SQL else {}
        ingredients |= edited
        (groups[tuple(edited), finding.rule, finding.severity] if edited else own).append(finding)
    return [*own, *(_as_one(group, key[0], ingredients[key[0][0]]) for key, group in groups.items())]


def _edited_ingredients(node: str, old: Lineage, new: Lineage) -> dict[str, Ingredient]:
    """Empty when the node's own file was edited too, as either edit could then be the cause."""
    before, after = old.definitions.get(node), new.definitions.get(node)
    if not (before and after and after.source_digest and before.source_digest == after.source_digest):
        return {}
    return {name: now for name, now in sorted(after.ingredients.items()) if before.ingredients.get(name, now) != now}


def _as_one(group: list[Finding], names: tuple[str, ...], first_edit: Ingredient) -> Finding:
    first, edit = group[0], " and ".join(names)
    if len(group) == 1:
        where = f" ({first_edit.path}:{first_edit.line})" if first_edit.path else ""
        notes = tuple(note for note in first.notes if "was not edited" not in note)
        return replace(first, notes=(*notes, f"It comes from the edit to {edit}{where}."))
    models = len({finding.node for finding in group})
    extent = f"{models} models" if models > 1 else "1 model"
    places = {place for finding in group for place in (Place(finding.node, finding.column), *finding.impact)}
    whole = {place.node for place in places if place.column is None}
    impact = {p for p in places if p.column is None or p.node not in whole} - {Place(first.node, first.column)}
    return replace(
        first,
        message=f"the edit to {edit} makes {len(group)} changes in {extent}, such as: {first.message}",
        path=first_edit.path or first.path,
        line=first_edit.line if first_edit.path and first_edit.line else first.line,
        edges=tuple(edge for finding in group for edge in finding.edges),
        impact=tuple(sorted(impact, key=lambda place: (place.node, place.column or ""))),
        digest=digest(*sorted(f"{finding.node}.{finding.column}:{finding.digest}" for finding in group)),
    )
