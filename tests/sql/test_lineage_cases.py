from collections import defaultdict

import pytest

from lineage_gate.model import VALUE_TYPES, name_of
from tests.sql.corpus import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_edges_columns_and_diagnostics_match_the_labels(case):
    lineage = case.lineage()
    feeds, types, rows = defaultdict(set), defaultdict(set), defaultdict(set)
    for edge in lineage.edges:
        source, target = name_of(edge.source, edge.source_column), name_of(edge.target, edge.target_column)
        if edge.target_column is None:
            rows[target.lower()].add(source.lower())
        elif edge.type in VALUE_TYPES:
            feeds[target.lower()].add(source.lower())
            types[target.lower()].add(edge.type)
    expected_codes = {case.diagnostic} - {None}
    messages = [diagnostic.message for diagnostic in lineage.diagnostics]
    assert {diagnostic.code for diagnostic in lineage.diagnostics} == expected_codes, messages

    models = {target.rpartition(".")[0] for target in case.columns}
    written = [node for node in lineage.nodes.values() if node.name.lower() in models]
    columns = [f"{node.name}.{c.name}".lower() for node in written for c in node.columns if not c.inferred]
    assert columns == sorted(
        case.columns, key=lambda target: [n.name.lower() for n in written].index(target.rpartition(".")[0])
    )
    found = {target: feeds[target] - set(case.optional.get(target, [])) for target in case.columns}
    assert found == {target: set(sources) for target, sources in case.columns.items()}
    for model, sources in case.rows.items():
        assert set(sources) <= rows[model]
    for target, kind in case.types.items():
        assert types[target] == ({kind} if case.columns[target] else set())
