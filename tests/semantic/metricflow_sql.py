"""Parses dbt projects, and writes the SQL that MetricFlow generates for each metric and saved query to `sql.json`.

Run it with dbt's own Python.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from dbt.cli.main import dbtRunner
from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

for project in map(Path, sys.argv[1:]):
    parsed = dbtRunner().invoke(["parse", "--project-dir", str(project), "--profiles-dir", str(project)])
    assert parsed.success, parsed.exception
    manifest = parse_manifest_from_dbt_generated_manifest((project / "target/semantic_manifest.json").read_text())
    client = SimpleNamespace(sql_engine_type=SqlEngine.DUCKDB, sql_plan_renderer=DuckDbSqlPlanRenderer())
    engine = MetricFlowEngine(SemanticManifestLookup(manifest), client)
    requests = {
        f"metric.{metric.name}": {"metric_names": [metric.name], "group_by_names": ["metric_time"]}
        for metric in parsed.result.metrics.values()
    } | {f"exposure.{query.name}": {"saved_query_name": query.name} for query in manifest.saved_queries}
    queries = {node: engine.explain(MetricFlowQueryRequest.create(**own)) for node, own in requests.items()}
    (project / "sql.json").write_text(json.dumps({node: query.sql_statement.sql for node, query in queries.items()}))
