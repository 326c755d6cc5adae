"""dbt's semantic layer: the form with `semantic_models:`, and the one embedded in `models:`."""

from __future__ import annotations

from lineage_gate.readers.semantic.layer import Layer, SemanticReader


class MetricFlowReader(SemanticReader):
    """Also reads the metrics of our simple form, which stand in the same `metrics:` lists as dbt's."""

    def __init__(self, layer: Layer) -> None:
        self._reading = None
        if layer.files["dbt"] or layer.files["metrics"]:
            # Imported here, so that a project without metrics does not pay for it.
            from lineage_gate.readers.semantic.metricflow.reading import MetricFlowReading

            self._reading = MetricFlowReading(layer)

    def read(self) -> None:
        if self._reading:
            self._reading.read()

    def link(self) -> None:
        if self._reading:
            self._reading.link()
