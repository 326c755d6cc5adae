"""The shapes of a lineage case's nodes, as they are found on demand and in a whole analysis."""

from lineage_gate.analysis import Memo
from lineage_gate.analysis.analyser import Analyser
from lineage_gate.analysis.indexed_side import IndexedSide
from lineage_gate.model import TargetPatterns
from lineage_gate.readers import ProjectFiles
from lineage_gate.workspace import Config, MemoryTree, Project


def shapes_of(case, layout):
    """Both shapes of each node. Empty where the nodes form a cycle, since a check then analyses them all."""
    files, tables = layout(case)
    config = Config(dialect=case.dialect or None, tables={name: tuple(own) for name, own in tables.items()})
    project = Project(MemoryTree({path: text.encode() for path, text in files.items()}), "", config)
    read, memo = ProjectFiles(project, None), Memo()
    whole = Analyser(read.whole().entries, memo)
    whole.run()
    side = IndexedSide(read.indexed(None).index, memo, TargetPatterns(), prove=True)
    shapes = {node: (side.shape_of(node), whole.shape_of(node)) for node in whole.definitions}
    return {} if side.has_met_a_cycle else shapes


def differing(shapes):
    return {node: (on_demand, whole) for node, (on_demand, whole) in shapes.items() if on_demand != whole}


def _over_closed_tables(case):
    return {"result.sql": case.sql}, case.tables


def _over_capitals(case):
    return {"result.sql": case.sql}, {name: list(map(str.upper, own)) for name, own in case.tables.items()}


def _over_models(case):
    """Each table is a model over one that nothing declares, and lists its columns or hands on a star."""
    lists = {name: ", ".join(own) if number % 2 == 0 else "*" for number, (name, own) in enumerate(case.tables.items())}
    views = (f"create view {name} as select {own} from landed.table_{len(own)};" for name, own in lists.items())
    return {"result.sql": case.sql, "inputs.sql": "\n".join(views)}, {}


LAYOUTS = _over_closed_tables, _over_capitals, _over_models
