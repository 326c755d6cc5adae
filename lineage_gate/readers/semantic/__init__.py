"""Semantic layers and consumers. Each format is read into the drafts of `model`, which become definitions."""

from __future__ import annotations

from collections.abc import Sequence

from lineage_gate.model import Deferred, Definition
from lineage_gate.readers.dbt import DbtReading
from lineage_gate.readers.semantic.building import build
from lineage_gate.readers.semantic.consumers import read_consumers
from lineage_gate.readers.semantic.cube import read_cubes
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.files import find_files
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.semantic.simple import define_metrics
from lineage_gate.readers.semantic.tables import Tables
from lineage_gate.workspace import Project


def read_semantic(
    project: Project, dialect: str, dbt: DbtReading | None, tables: Sequence[Definition | Deferred]
) -> list[Definition | Deferred]:
    """`tables` is all that the other readers found."""
    files = find_files(project, dbt)
    layer = Layer(project, dialect, dbt, (entry.id for entry in tables))
    documents = {
        file.path: file.document for file in read_cubes(layer, files["cube"], files["script"], files["python"])
    }
    metrics = []
    for path in sorted([*files["metrics"], *files["dbt"]]):
        document = documents[path] if path in documents else project.read_yaml(path)
        for entry in layer.named(Entry(document if isinstance(document, dict) else {}), "metrics", "metric", path):
            if "expression" in entry:
                metrics.append((layer.draft("metric", entry.name, path, entry.line_of("name")), entry))
    define_metrics(metrics, layer)
    definitions = build(layer, Tables(tables))
    nodes = {entry.id for entry in tables} | layer.nodes.keys()
    return [*definitions, *read_consumers(project.config, dialect, nodes)]
