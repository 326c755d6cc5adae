"""Every column in the SQL that MetricFlow and Cube themselves generate must be upstream in our lineage."""

import json
import os
import subprocess
from pathlib import Path

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from tests.semantic.support import PROJECTS, columns_behind, files_of, sample
from tests.support.projects import write
from tests.support.real_dbt import call_in_dbt
from tests.support.tools import ROOT, require

HERE = Path(__file__).parent
QUIET = {
    "DO_NOT_TRACK": "1",
    "CUBEJS_TELEMETRY": "false",
    "CUBEJS_TESSERACT_SQL_PLANNER": "false",
    "NODE_PATH": str(ROOT / ".tools" / "cube" / "node_modules"),
}


def offline(*command, cwd):
    command = [require("unshare"), "--map-root-user", "--net", *map(str, command)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | QUIET, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def pruned(query):
    """Cube pastes in a cube's whole query. What that selects and nothing around it names feeds no member."""
    for subquery in list(query.find_all(exp.Subquery)):
        inner = subquery.this
        if isinstance(inner.args["from_"].this, exp.Table) and not (inner.is_star or inner.args.get("distinct")):
            own = {id(column) for column in inner.find_all(exp.Column)}
            used = {column.name for column in query.find_all(exp.Column) if id(column) not in own}
            inner.set("expressions", [item for item in inner.expressions if item.alias_or_name in used])
    return query


def columns_read(query):
    """As `table.column`, by sqlglot's own scopes. A subquery that is a bare star hands its table on."""

    def table_of(source):
        while not isinstance(source, exp.Table):
            sources = list(source.selected_sources.values())
            if not (source.expression.is_star and len(sources) == 1):
                return None
            source = sources[0][1]
        return source.name

    found = set()
    for scope in traverse_scope(query):
        sources = {name.lower(): source for name, (_, source) in scope.selected_sources.items()}
        derived = {name for subquery in scope.derived_tables for name in subquery.this.named_selects}
        for column in (column for column in scope.columns if column.table or column.name not in derived):
            source = sources.get(column.table.lower()) if column.table else next(iter(sources.values()))
            if source is not None and (table := table_of(source)):
                found.add(f"{table}.{column.name}")
    return found


def test_metricflow_reads_exactly_the_columns_that_we_find(tmp_path):
    for form in ("dbt_standalone", "dbt_embedded"):
        queries = call_in_dbt(HERE / "metricflow_sql.py", "generated_sql", cwd=write(tmp_path / form, files_of(form)))
        lineage = sample(form)
        assert set(queries) == {node for node in lineage.nodes if "metric." in node} | {"exposure.weekly_sales"}
        for node, sql in queries.items():
            theirs = columns_read(sqlglot.parse_one(sql, "duckdb"))
            assert theirs == columns_behind(lineage, node, kind="model"), (form, node, sql)


def test_cube_reads_no_column_that_we_miss(tmp_path):
    files = sorted((PROJECTS / "cube").rglob("*.yml"))
    offline(require("cube-node"), HERE / "cube_sql.cjs", *files, cwd=tmp_path)
    queries = json.loads((tmp_path / "sql.json").read_text())
    lineage = sample("cube")
    members = {f"{n.name}.{c.name}" for n in lineage.nodes.values() for c in n.columns if c.role not in (None, "join")}
    assert set(queries) == members
    for name, sql in queries.items():
        cube, member = name.split(".")
        ours = {column.removeprefix("shop.") for column in columns_behind(lineage, f"cube.{cube}", member)}
        theirs = columns_read(pruned(sqlglot.parse_one(sql, "postgres")))
        assert theirs, name
        assert theirs <= ours, (name, sql)
