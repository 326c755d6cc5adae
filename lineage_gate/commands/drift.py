"""What changed in the warehouse between two catalogs, and what that reaches in the project."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lineage_gate.analysis import analyse
from lineage_gate.commands.check import CheckResult
from lineage_gate.model import (
    REMAINDER,
    Definition,
    FailOn,
    Finding,
    Graph,
    Kind,
    Lineage,
    LineageDiff,
    Node,
    Place,
    Use,
)
from lineage_gate.model.rules import RULES
from lineage_gate.policy import judge
from lineage_gate.project.dbt_files import load_catalog
from lineage_gate.project.loading import LoadedSide, Loader
from lineage_gate.project.options import DEFAULTS, Options
from lineage_gate.project.pipeline import compare_sides
from lineage_gate.project.sides import open_side, working_side
from lineage_gate.readers.catalog import CatalogTable, WarehouseCatalog
from lineage_gate.report import ReportContext
from lineage_gate.sql import check_dialect
from lineage_gate.workspace import Config, NothingToRead

_KINDS: dict[str, Kind] = {"source": "source", "seed": "seed", "snapshot": "snapshot", "model": "model"}
_ALL_CONSUMED = "No table of the catalogs belongs to a project here, so every column counts as consumed. See --project."


def run_drift(
    old: Path, new: Path, options: Options = DEFAULTS, *, artifact: Path | None = None, fail_on: FailOn | None = None
) -> CheckResult:
    """Compares two catalogs, each as a lineage of tables with no SQL.

    The project, read with the old catalog's columns, says which columns are consumed and what each one reaches.
    """
    catalogs = load_catalog(old), load_catalog(new)
    home, loader = working_side(options.project), Loader(options, catalogs[0])
    assert home.project
    try:
        project = loader.read(home if artifact is None else open_side(artifact, options.project))
    except NothingToRead:
        if options.project != Path():
            raise
        project = loader.analyse([])
    tables = _CatalogTables(catalogs, project, options.dialect)
    before, after = map(tables.lineage, catalogs)
    changes = compare_sides(LoadedSide(before), LoadedSide(after), loader, lambda _: [tables.consumer(before, after)])
    findings = tuple(map(tables.traced, changes.findings))

    diff, config = LineageDiff(findings, _joined(before, project), _joined(after, project)), home.project.config
    verdict = judge(diff, Config(fail_on=fail_on or config.fail_on, rules=config.rules), ())
    return CheckResult(verdict, ReportContext(home.project.folder), () if tables.nodes else (_ALL_CONSUMED,))


def _joined(tables: Lineage, project: Lineage) -> Lineage:
    """The catalog's tables and the project's nodes together, since a report looks up both."""
    return replace(
        project,
        nodes={**tables.nodes, **project.nodes},
        definitions={**tables.definitions, **project.definitions},
        locations={**tables.locations, **project.locations},
        diagnostics=(),
    )


class _CatalogTables:
    """Gives each table one id in both catalogs, and knows which nodes of the project it is."""

    def __init__(self, catalogs: Sequence[WarehouseCatalog], project: Lineage, dialect: str | None) -> None:
        self._project, self._graph = project, Graph(project)
        self._dialect = next(
            (d.dialect for d in project.definitions.values() if d.dialect), check_dialect(dialect or "")
        )
        counts = [Counter(table.parts[-2:] for table in catalog.tables) for catalog in catalogs]
        self._repeated = {parts for count in counts for parts, number in count.items() if number > 1}
        fitting = self._fitting_tables(catalogs)
        self._ids = {self._name(table): table.node for catalog in catalogs for table in catalog.tables if table.node}
        for node, tables in fitting.items():
            if len(names := {self._name(table) for table in tables}) == 1:
                self._ids.setdefault(names.pop(), node)
        self.nodes: dict[str, list[str]] = defaultdict(list)
        for node, tables in fitting.items():
            for table_id in dict.fromkeys(map(self._id, tables)):
                self.nodes[table_id].append(node)

    def _fitting_tables(self, catalogs: Sequence[WarehouseCatalog]) -> dict[str, list[CatalogTable]]:
        """The tables that each node of the project may be.

        A model's schema depends on the target, so a table of its name in any schema fits, unless it is a source's.
        """
        own = [definition for definition in self._project.definitions.values() if definition.kind in _KINDS]
        fitting = {d.id: [t for c in catalogs for t in c.tables_for(d, in_any_schema=d.kind != "source")] for d in own}
        of_sources = {self._name(table) for d in own if d.kind == "source" for table in fitting[d.id]}
        for node in (d.id for d in own if d.kind != "source"):
            fitting[node] = [t for t in fitting[node] if t.node == node or self._name(t) not in of_sources]
        return fitting

    def _name(self, table: CatalogTable) -> tuple[str, ...]:
        """Schema and name, with the database only where those repeat: two exports may come from two databases."""
        return table.parts if table.parts[-2:] in self._repeated else table.parts[-2:]

    def _id(self, table: CatalogTable) -> str:
        return table.node or self._ids.get(self._name(table)) or f"source.{'.'.join(self._name(table))}"

    def lineage(self, catalog: WarehouseCatalog) -> Lineage:
        definitions = []
        for table_id, table in {self._id(table): table for table in catalog.tables}.items():
            kind, _, name = table_id.partition(".")
            bare = Definition(_KINDS.get(kind, "model"), name, catalog.path, table.line, self._dialect)
            definitions.append(replace(bare, columns=table.columns, closed=True))
        lineage = analyse(definitions)
        # Here nothing reads anything, which would make a target of every model.
        return replace(lineage, nodes={key: replace(node, target=False) for key, node in lineage.nodes.items()})

    def consumer(self, old: Lineage, new: Lineage) -> Node:
        """The whole project as one consumer of the tables that differ between the two catalogs."""
        changed = [node for node in old.nodes.values() if old.definitions[node.id] != new.definitions.get(node.id)]
        places = [Place(node.id, name) for node in changed for name in (None, *node.shape.columns)]
        read = [place for place in places if not self.nodes or any(map(self._is_read, self._in_project(place)))]
        return Node("exposure.project", "project", "exposure", uses=(Use(frozenset(read)),))

    def _is_read(self, place: Place) -> bool:
        return self._project.nodes[place.node].is_target_at(place.column) or any(self._graph.edges_from(place))

    def _in_project(self, place: Place) -> list[Place]:
        """The same column as the project spells it. One that it cannot see may be part of what a star carries."""
        places = []
        for node in (self._project.nodes[key] for key in self.nodes.get(place.node, ())):
            column = place.column and (node.column(place.column) or node.column(REMAINDER))
            places.append(Place(node.id, column.name if column else place.column))
        return places

    def traced(self, finding: Finding) -> Finding:
        """The finding with its impact in the project, located where the project declares the table."""
        if not (starts := self._in_project(Place(finding.node, finding.column))):
            return finding
        location = self._project.locations[starts[0].node]
        line = location.columns.get(starts[0].column or "", location.line)
        impact = () if RULES[finding.rule].breaking == "no" else tuple(self._graph.impact(starts))
        return replace(finding, path=location.path or finding.path, line=line, impact=impact)
