"""An artifact as a lineage.

msgspec checks the types as it builds. The schema only words the message for a bad artifact, since validating a large
one against it takes seconds.
"""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

from msgspec import Raw, Struct, convert, json
from msgspec.structs import astuple

from lineage_gate.artifact.definitions import load_definition
from lineage_gate.artifact.dump import FORMAT_VERSION
from lineage_gate.model import (
    REMAINDER,
    ROW_TYPES,
    SEMANTIC_TYPES,
    STAND_IN_DIGEST,
    VALUE_TYPES,
    BiOrigin,
    DeclaredColumn,
    Definition,
    Diagnostic,
    Edge,
    FilePart,
    InputError,
    Lineage,
    Location,
    Node,
    TargetPatterns,
)
from lineage_gate.schemas import load_schema

REMEDY = "Write it again with `lineage-gate extract -o FILE`."
# What loading raises for a document that is not as it should be. msgspec's errors are `ValueError`s.
_FAULTS = (AttributeError, KeyError, RecursionError, TypeError, ValueError)
_EDGE_TYPES = {*VALUE_TYPES, *SEMANTIC_TYPES, *ROW_TYPES}
_Parts = tuple[Node, Definition, Location]
_Json = TypeVar("_Json")


# msgspec reads a named tuple from an array only, and the artifact has an object for each edge and column.
class _StoredEdge(Struct, gc=False):
    source: str
    source_column: str | None
    target: str
    target_column: str | None
    type: str


class _StoredColumn(Struct):
    name: str
    expression: str | None = None
    type: str | None = None
    inferred: bool = False
    role: Literal["measure", "dimension", "metric", "join"] | None = None
    target: bool = False


class _StoredLocation(Struct):
    path: str = ""
    line: int = 1
    columns: dict[str, int] = {}
    definition: dict[str, Any] = {}


class _StoredPatterns(Struct):
    targets: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()


class _NodeId(Struct):
    id: str


class _StoredLineage(Struct, Generic[_Json]):
    """`_Json` is what belongs to one node: its unparsed text, or its parsed value."""

    format_version: int
    nodes: list[_Json]
    edges: list[_StoredEdge]
    definitions: dict[str, _Json] = {}
    locations: dict[str, _Json] = {}
    diagnostics: tuple[Diagnostic, ...] = ()
    generator: dict[str, str] = {}
    packages: dict[str, str] = {}
    disabled: dict[str, str] = {}
    leftovers: list[FilePart] | None = None
    prove: bool = True
    waivers: tuple[str, ...] = ()
    patterns: _StoredPatterns | None = None
    bi_folders: dict[str, BiOrigin] | None = None


class ArtifactReader:
    """Reads the artifacts of one run. A node that two of them share is built once."""

    def __init__(self) -> None:
        self._parts: dict[tuple[bytes, ...], _Parts] = {}

    def read(self, data: bytes) -> Lineage | None:
        """None unless it is a sound artifact in plain UTF-8. `load_lineage` reads the others, or names their fault."""
        try:
            stored = json.decode(data, type=_StoredLineage[Raw])
            return _lineage(stored, (self._parts_of(node, stored) for node in stored.nodes))
        except _FAULTS:
            return None

    def _parts_of(self, node: Raw, stored: _StoredLineage[Raw]) -> _Parts:
        node_id = json.decode(node, type=_NodeId).id
        meaning, place = stored.definitions.get(node_id, b"null"), stored.locations.get(node_id, b"{}")
        if (texts := (bytes(node), bytes(meaning), bytes(place))) not in self._parts:
            self._parts[texts] = _load_parts(*map(json.decode, texts))
        return self._parts[texts]


def load_lineage(document: Any, path: str) -> Lineage:
    """From parsed JSON."""
    if not isinstance(document, dict) or "format_version" not in document:
        raise InputError("is not a lineage artifact: it has no `format_version`", path=path, remedy=REMEDY)
    version = document["format_version"]
    if type(version) is int and version > FORMAT_VERSION:
        cause = f"has `format_version` {version}, and this lineage-gate reads up to {FORMAT_VERSION}"
        raise InputError(cause, path=path, remedy="Upgrade lineage-gate.")
    try:
        stored = convert(document, _StoredLineage[Any])
        meanings, places = stored.definitions, stored.locations
        parts = (_load_parts(node, meanings.get(node["id"]), places.get(node["id"], {})) for node in stored.nodes)
        return _lineage(stored, parts)
    except _FAULTS as error:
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


def _lineage(stored: _StoredLineage[Any], parts: Iterable[_Parts]) -> Lineage:
    if stored.format_version != FORMAT_VERSION:
        raise ValueError("unknown `format_version`")
    nodes, definitions, locations = {}, {}, {}
    for node, definition, location in sorted(parts, key=lambda own: own[0].id):
        if node.id in nodes:
            raise ValueError(f"it lists {node.id} twice")
        nodes[node.id], definitions[node.id], locations[node.id] = node, definition, location
    edges = convert(list(map(astuple, stored.edges)), list[Edge])
    if not _EDGE_TYPES.issuperset(map(attrgetter("type"), edges)):
        raise ValueError("an edge has an unknown type")
    if unknown := {*map(attrgetter("source"), edges), *map(attrgetter("target"), edges)} - nodes.keys():
        raise ValueError(f"an edge names {min(unknown)}, which is not among the nodes")
    return Lineage(
        generator=stored.generator,
        nodes=nodes,
        edges=tuple(sorted(edges, key=Edge.sort_key)),
        diagnostics=stored.diagnostics,
        definitions=definitions,
        locations=locations,
        packages=stored.packages,
        disabled=stored.disabled,
        leftovers=None if stored.leftovers is None else {part.key: part for part in stored.leftovers},
        prove=stored.prove,
        waivers=stored.waivers,
        patterns=TargetPatterns(*astuple(stored.patterns)) if stored.patterns else None,
        bi_folders=stored.bi_folders,
    )


def _load_parts(stored: Any, meaning: Any, stored_place: Any) -> _Parts:
    """From a node, and its entries under `definitions` and `locations`."""
    columns = convert(stored.get("columns", []), list[_StoredColumn])
    node = convert(stored | {"columns": list(map(astuple, columns))}, Node)
    if node.id != f"{node.kind}.{node.name}":
        raise ValueError(f"the id {node.id} is not the node's kind and name")
    place = convert(stored_place, _StoredLocation)
    location = Location(place.path, place.line, place.columns)
    if meaning is None:
        return node, _stand_in(node, place.path, place.line), location
    places = {"path": place.path, "line": place.line} | place.definition
    return node, load_definition(node.kind, node.name, convert(meaning, dict[str, Any]), places), location


def _stand_in(node: Node, path: str, line: int) -> Definition:
    """A definition for an artifact stripped of `definitions`. With no SQL, the diff goes by edges and expressions."""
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
        source_digest=STAND_IN_DIGEST,
    )
