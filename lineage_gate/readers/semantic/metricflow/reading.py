"""Reading semantic models, metrics and saved queries into the layer."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.readers.semantic.drafts import VALUE, Draft, Part
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.semantic.metricflow.configs import Section, is_enabled
from lineage_gate.readers.semantic.metricflow.filters import Semantics
from lineage_gate.readers.semantic.metricflow.metrics import (
    TYPES,
    FormulaWriter,
    Metric,
    Metrics,
    is_dbt_metric,
    outline,
)
from lineage_gate.readers.semantic.metricflow.models import SemanticModel, add_measure, embedded_model, standalone_model
from lineage_gate.readers.semantic.metricflow.paths import Paths
from lineage_gate.readers.semantic.metricflow.retired import is_retired, retired_formula
from lineage_gate.readers.semantic.metricflow.saved_queries import read_saved_query
from lineage_gate.readers.semantic.simple import KEYS, define_metrics
from lineage_gate.readers.semantic.sql_text import GRAINS
from lineage_gate.sql.semantic.references import Reference

_DEFAULT_SPINE = Reference("model.metricflow_time_spine", "date_day")


class MetricFlowReading:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._documents: dict[str, Entry] = {}
        self._models: list[SemanticModel] = []
        self._metrics: list[Metric] = []
        self._retired: list[tuple[Draft, Entry]] = []
        self._simple: list[tuple[Draft, Entry]] = []
        self._proxies: list[tuple[str, Entry]] = []
        """The measures that ask for a metric of their own name, with their files."""

    def read(self) -> None:
        layer = self._layer
        paths = sorted([*layer.files["dbt"], *layer.files["metrics"]])
        self._documents = {path: self._document(path) for path in paths}
        for path, document in self._documents.items():
            for entry in self._enabled(document, "semantic-models", path):
                self._models.append(model := standalone_model(entry, path, layer))
                self._proxies += [(path, m) for m in model.draft.named(entry, "measures") if m.flag("create_metric")]
            for entry in _named(document, "models"):
                if "semantic_model" in entry:
                    self._read_embedded(layer.render_settings(entry, path), path)
        for path, document in self._documents.items():
            if path not in layer.files["metrics"] or not _holds_foreign_metrics(document):
                self._read_metrics(document, path)

    def _document(self, path: str) -> Entry:
        layer = self._layer
        home = layer.dbt.homes.get(path) if layer.dbt else None
        project = home.project if home else layer.project
        return Entry.of(layer.rendered[path] if path in layer.rendered else project.read_yaml(path))

    def _read_metrics(self, document: Entry, path: str) -> None:
        for written in self._layer.named(document, "metrics", "metric", path):
            entry = self._layer.render_settings(written, path)
            if is_retired(entry) or is_dbt_metric(entry):
                self._declare_metric(entry, path)
            else:
                self._simple.append((self._layer.draft("metric", entry.name, path, entry.line_of("name")), entry))

    def _enabled(self, document: Entry, section: Section, path: str) -> Iterator[Entry]:
        layer, key = self._layer, section.replace("-", "_")
        written = layer.named(document, key, "exposure" if section == "saved-queries" else "cube", path)
        entries = (layer.render_settings(entry, path) for entry in written)
        return (entry for entry in entries if is_enabled(section, entry, path, layer))

    def _read_embedded(self, entry: Entry, path: str) -> None:
        if (model := embedded_model(entry, path, self._layer)) is None:
            return
        self._models.append(model)
        for metric in model.draft.named(entry, "metrics"):
            is_new = metric.name.lower() not in model.measures and is_enabled("metrics", metric, path, self._layer)
            if str(metric.get("type")).lower() == "simple" and is_new:
                add_measure(model, metric, self._layer)
            self._declare_metric(metric, path, model)

    def _declare_metric(self, entry: Entry, path: str, holder: SemanticModel | None = None) -> None:
        if not is_enabled("metrics", entry, path, self._layer):
            return
        draft = self._layer.draft("metric", entry.name, path, entry.line_of("name"))
        draft.describe(entry)
        draft.add(part := Part(VALUE, "metric", draft.line))
        if is_retired(entry):
            self._retired.append((draft, entry))
            return
        with draft.defining(part, entry):
            self._metrics.append(metric := outline(draft, entry, holder))
            # A manifest calls it `is_private`.
            part.hidden = metric.entry.flag("hidden") or metric.entry.flag("is_private")

    def link(self) -> None:
        layer = self._layer
        for path, measure in self._proxies:
            if layer.find("metric", measure.name) is None:
                values = measure.picked(["name"]) | {"type": "simple", "type_params": {"measure": measure.name}}
                self._declare_metric(Entry(values | {"label": measure.get("label")}, measure.line), path)
        metrics = Metrics(self._metrics, self._models)
        semantics = Semantics(layer, Paths(self._models), metrics.models_under)
        self._find_spine(semantics)
        for metric in self._metrics:
            with metric.draft.checking():
                metric.draft.parts[VALUE].formula = FormulaWriter(metric, metrics, semantics).formula()
        for draft, entry in self._retired:
            with draft.defining(draft.parts[VALUE], entry):
                draft.parts[VALUE].formula = retired_formula(draft, entry, layer)
        for path, document in self._documents.items():
            for entry in self._enabled(document, "saved-queries", path):
                read_saved_query(entry, path, semantics)
        define_metrics(self._simple, layer)

    def _find_spine(self, semantics: Semantics) -> None:
        """Finds the time spine. Of several, the coarsest: MetricFlow takes a finer one only when a query needs it."""
        spines = [(GRAINS.index("day"), _DEFAULT_SPINE)] if self._layer.has_node(_DEFAULT_SPINE.owner) else []
        for model in (entry for document in self._documents.values() for entry in _named(document, "models")):
            node, spine = f"model.{model.name}", model.get("time_spine")
            if not isinstance(spine, dict) or not self._layer.has_node(node):
                continue
            column = str(spine.get("standard_granularity_column"))
            grains = [own.get("granularity") for own in _named(model, "columns") if own.name == column]
            rank = min(GRAINS.index(grains[0] if grains and grains[0] in GRAINS else "day"), GRAINS.index("day"))
            spines = [*(own for own in spines if own[1].owner != node), (rank, Reference(node, column))]
            for own in _named(Entry(spine), "custom_granularities"):
                reference = Reference(node, str(own.get("column_name") or own.name))
                semantics.custom_grains[own.name.lower()] = str(reference)
        semantics.spine += [str(max(spines)[1])] if spines else []


def _named(entry: Entry, key: str) -> list[Entry]:
    """The list's entries that have a name. The others are not the semantic layer's to report."""
    return [own for own in entry.mappings(key) if isinstance(name := own.written.get("name"), str) and name.strip()]


def _holds_foreign_metrics(document: Entry) -> bool:
    """Whether `metrics:` is a monitoring tool's list. None of those has an expression or one of dbt's types."""
    metrics = document.mappings("metrics")
    if any(own.get("type") in TYPES or {"expression", "type_params", "timestamp"} & {*own.values} for own in metrics):
        return False
    return any(key for own in metrics for key in own.unknown(KEYS) if not key.startswith(("exp", "sql")))
