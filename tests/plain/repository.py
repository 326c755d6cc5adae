"""Small repositories in memory."""

from lineage_gate import extract_lineage, lineage_diff, lineage_from_json, lineage_json
from lineage_gate.model import VALUE_TYPES, name_of


def read(files, dialect="postgres", tables=None):
    """The keys are paths without `.sql`. None leaves a file out."""
    return extract_lineage({name: sql for name, sql in files.items() if sql is not None}, dialect, tables, cache=False)


def findings(before, edit, dialect="postgres", tables=None):
    """Each as `severity rule place`. The old side goes through its artifact."""
    old = lineage_from_json(lineage_json(read(before, dialect, tables)))
    found = lineage_diff(old, read(before | edit, dialect, tables)).findings
    return sorted(f"{finding.severity} {finding.rule} {name_of(finding.node, finding.column)}" for finding in found)


def breaking(before, edit, dialect="postgres", tables=None):
    return [text.partition(" ")[2] for text in findings(before, edit, dialect, tables) if text.startswith("breaking")]


def columns(lineage, node):
    return [column.name for column in lineage.nodes[node].columns if not column.inferred]


def feeds(lineage):
    edges = (edge for edge in lineage.edges if edge.type in VALUE_TYPES and edge.target_column)
    return {f"{name_of(e.source, e.source_column)} > {name_of(e.target, e.target_column)}" for e in edges}


def problems(lineage):
    return [f"{found.code} {found.path}:{found.line}" for found in lineage.diagnostics]
