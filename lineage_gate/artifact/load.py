"""A parsed artifact as a lineage.

The loader checks as it builds, since validating a large artifact against the schema takes seconds.
"""

from __future__ import annotations

from operator import itemgetter
from typing import Any, get_args

from lineage_gate.artifact.definitions import load_definition, load_diagnostic
from lineage_gate.artifact.dump import FORMAT_VERSION
from lineage_gate.artifact.values import ROLES, expect, mapping_of, one_of, text_or_none, texts
from lineage_gate.model import (
    REMAINDER,
    ROW_TYPES,
    SEMANTIC_TYPES,
    VALUE_TYPES,
    Analysis,
    Column,
    DeclaredColumn,
    Definition,
    Edge,
    InputError,
    Kind,
    Lineage,
    Location,
    Node,
)
from lineage_gate.schemas import load_schema

REMEDY = "Write it again with `lineage-gate extract -o FILE`."
Loaded = tuple[Any, Lineage]
"""A parsed artifact, and the lineage made of it."""
_KINDS, _ANALYSES = get_args(Kind), get_args(Analysis)
_ROLES = (None, *ROLES)
_EDGE_TYPES = frozenset((*VALUE_TYPES, *SEMANTIC_TYPES, *ROW_TYPES))
_COLUMN_NAME_TYPES = {str, type(None)}


def load_lineage(document: Any, path: str, earlier: Loaded | None = None) -> Lineage:
    """What an `earlier` artifact stored in just the same way is taken from its lineage, not built again."""
    if not isinstance(document, dict) or "format_version" not in document:
        raise InputError("is not a lineage artifact: it has no `format_version`", path=path, remedy=REMEDY)
    version = document["format_version"]
    if type(version) is int and version > FORMAT_VERSION:
        cause = f"has `format_version` {version}, and this lineage-gate reads up to {FORMAT_VERSION}"
        raise InputError(cause, path=path, remedy="Upgrade lineage-gate.")
    try:
        return _lineage(document, earlier)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"is not a valid lineage artifact: {_schema_fault(document) or error}"
        raise InputError(cause, path=path, remedy=REMEDY) from error


def _schema_fault(document: Any) -> str | None:
    from jsonschema import Draft202012Validator

    error = next(iter(Draft202012Validator(load_schema("artifact")).iter_errors(document)), None)
    if error is None:
        return None
    # The message opens with the value at fault, which can be most of the file.
    message = error.message if len(error.message) < 200 else f"…{error.message[-80:]}"
    return f"at {error.json_path}, {message}"


def _lineage(document: dict[str, Any], earlier: Loaded | None) -> Lineage:
    if expect(int, document["format_version"]) != FORMAT_VERSION:
        raise ValueError("unknown `format_version`")
    known = _stored_parts(earlier[0]) if earlier else {}
    nodes, definitions, locations = {}, {}, {}
    for key, parts in sorted(_stored_parts(document).items()):
        if earlier and known.get(key) == parts:
            same = earlier[1]
            nodes[key], definitions[key], locations[key] = same.nodes[key], same.definitions[key], same.locations[key]
        else:
            nodes[key], definitions[key], locations[key] = _loaded_parts(*parts)
    has_same_edges = earlier and earlier[0]["edges"] == document["edges"] and earlier[1].nodes.keys() <= nodes.keys()
    return Lineage(
        generator=mapping_of(str, document.get("generator", {})),
        nodes=nodes,
        edges=earlier[1].edges if earlier and has_same_edges else _edges(expect(list, document["edges"]), nodes),
        diagnostics=tuple(map(load_diagnostic, expect(list, document.get("diagnostics", [])))),
        definitions=definitions,
        locations=locations,
        packages=mapping_of(str, document.get("packages", {})),
        prove=expect(bool, document.get("prove", True)),
    )


def _stored_parts(document: dict[str, Any]) -> dict[str, tuple[Any, Any, Any]]:
    """By id, each node with its definition and its location."""
    meanings, places = (expect(dict, document.get(key, {})) for key in ("definitions", "locations"))
    parts = {}
    for node in expect(list, document["nodes"]):
        if (key := expect(str, node["id"])) in parts:
            raise ValueError(f"it lists {key} twice")
        parts[key] = node, meanings.get(key), places.get(key, {})
    return parts


def _loaded_parts(stored: Any, meaning: Any, place: Any) -> tuple[Node, Definition, Location]:
    node = _node(stored)
    path, line = expect(str, place.get("path", "")), expect(int, place.get("line", 1))
    location = Location(path, line, mapping_of(int, place.get("columns", {})))
    if meaning is None:
        return node, _stand_in(node, path, line), location
    places = {"path": path, "line": line} | place.get("definition", {})
    return node, load_definition(node.kind, node.name, expect(dict, meaning), places), location


def _node(stored: Any) -> Node:
    node = Node(
        id=expect(str, stored["id"]),
        name=expect(str, stored["name"]),
        kind=one_of(_KINDS, stored["kind"]),
        target=expect(bool, stored.get("target", False)),
        analysis=one_of(_ANALYSES, stored.get("analysis", "complete")),
        columns=tuple(map(_column, expect(list, stored.get("columns", [])))),
        open_tables=texts(stored.get("open_tables", [])),
        hidden=texts(stored.get("hidden", [])),
        settings=expect(dict, stored.get("settings", {})),
        about=mapping_of(str, stored.get("about", {})),
    )
    if node.id != f"{node.kind}.{node.name}":
        raise ValueError(f"the id {node.id} is not the node's kind and name")
    return node


def _column(stored: Any) -> Column:
    name, expression = expect(str, stored["name"]), text_or_none(stored.get("expression"))
    if len(stored) == 2 and "expression" in stored:
        return Column(name, expression)
    inferred = expect(bool, stored.get("inferred", False))
    return Column(name, expression, text_or_none(stored.get("type")), inferred, one_of(_ROLES, stored.get("role")))


def _edges(stored: list[Any], nodes: dict[str, Node]) -> tuple[Edge, ...]:
    edges = list(map(Edge._make, map(itemgetter(*Edge._fields), stored)))
    if not edges:
        return ()
    sources, source_columns, targets, target_columns, types = zip(*edges, strict=True)
    if not (set(types) <= _EDGE_TYPES and set(map(type, source_columns + target_columns)) <= _COLUMN_NAME_TYPES):
        raise TypeError("not an edge")
    if unknown := set(sources + targets) - nodes.keys():
        raise ValueError(f"an edge names {min(unknown)}, which is not among the nodes")
    return tuple(sorted(edges, key=Edge.sort_key))


def _stand_in(node: Node, path: str, line: int) -> Definition:
    """For an artifact stripped of `definitions`: with no SQL, the diff goes by edges and expressions."""
    known = (column for column in node.columns if not column.inferred and column.name != REMAINDER)
    columns = tuple(DeclaredColumn(column.name, column.type) for column in known)
    return Definition(
        node.kind,
        node.name,
        path,
        line,
        columns=columns,
        settings=node.settings,
        target=node.target,
        source_digest="absent",
    )
