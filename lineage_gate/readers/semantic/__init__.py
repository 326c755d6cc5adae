"""Semantic layers and consumers. Each format's reader adds drafts to one `Layer`, and the drafts become definitions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from lineage_gate.model import Deferred, Definition
from lineage_gate.readers.protocol import Reading
from lineage_gate.readers.semantic.bi.lightdash import LightdashReader
from lineage_gate.readers.semantic.bi.lookml import LookmlReader
from lineage_gate.readers.semantic.bi.superset import SupersetReader
from lineage_gate.readers.semantic.building import build
from lineage_gate.readers.semantic.consumers import read_consumers
from lineage_gate.readers.semantic.cube import CubeReader
from lineage_gate.readers.semantic.datasets import DatasetReader
from lineage_gate.readers.semantic.layer import Layer, SemanticReader
from lineage_gate.readers.semantic.ledger import semantic_parts
from lineage_gate.readers.semantic.metricflow import MetricFlowReader
from lineage_gate.workspace import Project

SEMANTIC_READERS: tuple[Callable[[Layer], SemanticReader], ...] = (
    MetricFlowReader,
    CubeReader,
    DatasetReader,
    LookmlReader,
    LightdashReader,
    SupersetReader,
)
"""Where two formats use one name, the earlier keeps it and the later gets a prefix, so add new ones at the end."""


def read_semantic(project: Project, dialect: str, tables: Reading) -> Reading:
    """The cubes, metrics and consumers on top of the tables that the project's reader found."""
    layer = Layer(project, dialect, tables)
    readers = [new_reader(layer) for new_reader in SEMANTIC_READERS]
    for reader in readers:
        reader.read()
    for reader in readers:
        reader.link()
    nodes = tables.ids() | layer.nodes.keys()
    cubes = build(layer, tables.table_names())
    entries: list[Definition | Deferred] = [*cubes, *read_consumers(project.config, dialect, nodes)]
    return Reading(entries, diagnostics=layer.diagnostics, accounts=[partial(semantic_parts, layer), *layer.accounts])
