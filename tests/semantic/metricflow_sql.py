"""Runs in dbt's own environment, and asks MetricFlow for its SQL."""

from pathlib import Path
from types import SimpleNamespace

from dbt.cli.main import dbtRunner
from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup


def generated_sql():
    """The SQL of each metric and saved query of the project in the working directory."""
    parsed = dbtRunner().invoke(["parse", "--project-dir", ".", "--profiles-dir", "."])
    assert parsed.success, parsed.exception
    manifest = parse_manifest_from_dbt_generated_manifest(Path("target/semantic_manifest.json").read_text())
    client = SimpleNamespace(sql_engine_type=SqlEngine.DUCKDB, sql_plan_renderer=DuckDbSqlPlanRenderer())
    engine = MetricFlowEngine(SemanticManifestLookup(manifest), client)
    requests = {
        f"metric.{metric.name}": {"metric_names": [metric.name], "group_by_names": ["metric_time"]}
        for metric in parsed.result.metrics.values()
    } | {f"exposure.{query.name}": {"saved_query_name": query.name} for query in manifest.saved_queries}
    queries = {node: engine.explain(MetricFlowQueryRequest.create(**own)) for node, own in requests.items()}
    return {node: query.sql_statement.sql for node, query in queries.items()}
