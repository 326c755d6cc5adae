"""A lineage as text: sorted, with one edge, column or entry a line, so that its git diff reads well."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from lineage_gate.artifact.definitions import dump_definition, dump_diagnostic
from lineage_gate.artifact.json_text import compact, defuse, in_order, present
from lineage_gate.model import Column, Edge, Lineage, Location, Node

FORMAT_VERSION = 1


def dump_lineage(lineage: Lineage) -> str:
    ids = sorted(lineage.nodes)
    definitions = {node: dump_definition(lineage.definitions[node]) for node in ids}
    sections = {"format_version": compact(FORMAT_VERSION), "generator": compact(in_order(lineage.generator))}
    if not lineage.prove:
        sections["prove"] = compact(False)
    if lineage.packages:
        sections["packages"] = _entries(sorted(lineage.packages.items()))
    if lineage.disabled:
        sections["disabled"] = _entries(sorted(lineage.disabled.items()))
    if lineage.leftovers is not None:
        sections["leftovers"] = _lines(compact(present(**asdict(part))) for part in lineage.leftovers.values())
    if lineage.patterns is not None:
        sections["patterns"] = compact(present(targets=lineage.patterns.targets, protect=lineage.patterns.protect))
    if lineage.waivers:
        sections["waivers"] = _lines(map(compact, lineage.waivers))
    if lineage.bi_folders is not None:
        sections["bi_folders"] = _entries(sorted(lineage.bi_folders.items()))
    sections |= {
        "nodes": _lines(_node(lineage.nodes[node]) for node in ids),
        "edges": _lines(compact(edge._asdict()) for edge in sorted(lineage.edges, key=Edge.sort_key)),
        "diagnostics": _lines(compact(dump_diagnostic(diagnostic)) for diagnostic in lineage.diagnostics),
        "definitions": _entries((node, definitions[node][0]) for node in ids),
        "locations": _entries((node, _location(lineage.locations[node], definitions[node][1])) for node in ids),
    }
    return defuse(_lines((f'"{key}": {text}' for key, text in sections.items()), "{}", indent="") + "\n")


def _lines(items: Iterable[str], brackets: str = "[]", indent: str = "  ") -> str:
    body = f",\n{indent}  ".join(items)
    return f"{brackets[0]}\n{indent}  {body}\n{indent}{brackets[1]}" if body else brackets


def _entries(entries: Iterable[tuple[str, Any]]) -> str:
    return _lines((f"{compact(key)}: {compact(value)}" for key, value in entries), "{}")


def _node(node: Node) -> str:
    head = {"id": node.id, "name": node.name, "kind": node.kind, "target": node.target, "analysis": node.analysis}
    rest = present(
        open_tables=node.open_tables, hidden=node.hidden, settings=in_order(node.settings), about=in_order(node.about)
    )
    columns = _lines((compact(_column(column)) for column in node.columns), indent="    ")
    return f'{compact(head | rest)[:-1]},"columns":{columns}}}'


def _column(column: Column) -> dict[str, Any]:
    rest = present(type=column.type, inferred=column.inferred, role=column.role, target=column.target)
    return {"name": column.name, "expression": column.expression} | rest


def _location(location: Location, definition: dict[str, Any]) -> dict[str, Any]:
    stored = {"path": location.path, "line": location.line}
    # The definition's own path and line are nearly always those of the node, and are then not repeated.
    own = {"path": "", "line": 1} | definition
    definition = {key: value for key, value in own.items() if value != stored.get(key)}
    return stored | present(columns=in_order(location.columns), definition=definition)
