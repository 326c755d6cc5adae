"""A lineage as OpenLineage job events, with the column-lineage facet."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from lineage_gate.artifact import defuse
from lineage_gate.consumers.clock import timestamp
from lineage_gate.consumers.datasets import OWN_NAMESPACE
from lineage_gate.model import REMAINDER, Edge, Graph, InputError, Lineage, Node, __version__
from lineage_gate.model.table_names import TABLE_KINDS, warehouse_name

_PRODUCER = f"urn:lineage-gate:{__version__}"
_SPEC = "https://openlineage.io/spec"
_FACETS = {
    "columnLineage": ("1-2-0", "ColumnLineageDatasetFacet"),
    "schema": ("1-2-0", "SchemaDatasetFacet"),
    "jobType": ("2-0-4", "JobTypeJobFacet"),
    "ownership": ("1-0-1", "OwnershipJobFacet"),
}
_TRANSFORMATIONS = {
    "direct": ("DIRECT", "IDENTITY"),
    "renamed": ("DIRECT", "IDENTITY"),
    "joined": ("DIRECT", "IDENTITY"),
    "aggregated": ("DIRECT", "AGGREGATION"),
    "measure_source": ("DIRECT", "AGGREGATION"),
    "filtered": ("INDIRECT", "FILTER"),
    "join_key": ("INDIRECT", "JOIN"),
    "grouped": ("INDIRECT", "GROUP_BY"),
}

Json = dict[str, Any]


def openlineage_events_text(lineage: Lineage, *, namespace: str | None = None, event_time: str | None = None) -> str:
    """JSON Lines: one job event for each node that reads another. `namespace` is that of the tables."""
    writer = _Writer(lineage, namespace or "default", timestamp() if event_time is None else _checked(event_time))
    events = (writer.event(node) for node in lineage.nodes.values() if writer.graph.parents(node.id))
    return defuse("".join(f"{json.dumps(event, separators=(',', ':'))}\n" for event in events))


def _checked(text: str) -> str:
    try:
        time = datetime.fromisoformat(text)
    except ValueError as error:
        raise InputError(f"`{text}` is not a time", remedy="Write it as 2026-01-31T09:00:00Z.") from error
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).isoformat().replace("+00:00", "Z")


def _facet(key: str, **content: Any) -> Json:
    version, name = _FACETS[key]
    return {
        key: {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/facets/{version}/{name}.json#/$defs/{name}"} | content
    }


class _Writer:
    def __init__(self, lineage: Lineage, namespace: str, time: str) -> None:
        self.graph = Graph(lineage)
        self._nodes = lineage.nodes
        self._namespace = namespace
        self._time = time

    def event(self, node: Node) -> Json:
        facets = _facet("jobType", processingType="BATCH", integration="LINEAGE_GATE", jobType=node.kind.upper())
        if owner := node.about.get("owner"):
            facets |= _facet("ownership", owners=[{"name": owner}])
        output = self._name(node.id) | {"facets": self._schema(node) | self._column_lineage(node)}
        return {
            "eventTime": self._time,
            "producer": _PRODUCER,
            "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/JobEvent",
            "job": {"namespace": OWN_NAMESPACE, "name": node.id, "facets": facets},
            "inputs": [
                self._name(parent) | {"facets": self._schema(self._nodes[parent])}
                for parent in self.graph.parents(node.id)
            ],
            "outputs": [] if node.kind == "exposure" else [output],
        }

    def _name(self, node_id: str) -> Json:
        node = self._nodes[node_id]
        if node.kind in TABLE_KINDS:
            return {"namespace": node.about.get("namespace", self._namespace), "name": warehouse_name(node)}
        return {"namespace": OWN_NAMESPACE, "name": node.id}

    def _schema(self, node: Node) -> Json:
        columns = [column for column in node.columns if column.name != REMAINDER]
        fields = [{"name": column.name} | ({"type": column.type} if column.type else {}) for column in columns]
        return _facet("schema", fields=fields)

    def _column_lineage(self, node: Node) -> Json:
        edges: dict[str | None, list[Edge]] = defaultdict(list)
        for edge in self.graph.edges_into(node.id):
            if edge.source_column not in (None, REMAINDER):
                edges[edge.target_column].append(edge)
        fields = {
            column.name: {"inputFields": self._input_fields(edges[column.name], column.expression)}
            for column in node.columns
            if column.name != REMAINDER
        }
        return _facet("columnLineage", fields=fields, dataset=self._input_fields(edges[None], None))

    def _input_fields(self, edges: Iterable[Edge], expression: str | None) -> list[Json]:
        fields: dict[tuple[str, str | None], Json] = {}
        for edge in edges:
            kind, subtype = _TRANSFORMATIONS.get(edge.type, ("DIRECT", "TRANSFORMATION"))
            step = {"type": kind, "subtype": subtype, "description": (kind == "DIRECT" and expression) or ""}
            field: Json = self._name(edge.source) | {"field": edge.source_column, "transformations": []}
            fields.setdefault((edge.source, edge.source_column), field)["transformations"].append(step)
        return list(fields.values())
