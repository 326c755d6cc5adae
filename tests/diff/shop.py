"""Small dbt projects over one source, and their diff."""

import re

from lineage_gate import extract_lineage, lineage_diff
from tests.support.projects import write

SOURCES = """
sources:
  - name: raw
    tables:
      - name: orders
        columns: [{name: id}, {name: customer_id}, {name: status}, {name: channel}, {name: amount}]
      - name: payments
        columns: [{name: id}, {name: order_id, data_type: integer}, {name: method}, {name: amount}]
      - name: customers
        columns: [{name: id, data_type: integer, data_tests: [unique]}, {name: name}, {name: country}]
      - name: events
"""
BASE = {"dbt_project.yml": "name: shop\n", "lineage-gate.yml": "dialect: duckdb\n", "models/sources.yml": SOURCES}


def project(root, files):
    """A key with no extension is a model, in whose SQL `raw.x` is a source and `@x` a ref."""
    expanded = dict(BASE)
    for name, text in files.items():
        if "." not in name and text is not None:
            text = re.sub(r"\braw\.(\w+)", r"{{ source('raw', '\1') }}", text)
            text = re.sub(r"@(\w+)", r"{{ ref('\1') }}", text)
        expanded[name if "." in name else f"models/{name}.sql"] = text
    return extract_lineage(write(root, expanded))


def diff(root, before, after):
    return lineage_diff(project(root / "old", before), project(root / "new", before | after))


def verdicts(result):
    """One line for each finding: `!` if it is breaking, its rule, and its node and column."""
    return sorted(
        f"{'!' * (f.severity == 'breaking')}{f.rule} {f.node.partition('.')[2]}{f'.{f.column}' if f.column else ''}"
        for f in result.findings
    )


def reached(finding):
    return [f"{node.partition('.')[2]}{f'.{column}' if column else ''}" for node, column in finding.impact]
