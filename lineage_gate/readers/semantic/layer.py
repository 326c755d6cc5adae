"""What the readers of all formats share: the drafts so far, their names, and the joins between them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from lineage_gate.model import Diagnostic, Kind, reachable
from lineage_gate.readers.dbt.reading import DbtReading
from lineage_gate.readers.protocol import Account, Reading
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.files import files_by_format
from lineage_gate.readers.templates import has_jinja, source_digest
from lineage_gate.sql.semantic.references import Reference
from lineage_gate.workspace import Project, YamlMap

_RELATION_CALL = re.compile(r"\{\{-?\s*(ref|source)\s*\(([^()]*)\)\s*-?\}\}")
_UNVERIFIED = "templates that ask the warehouse"
_SQL_KEYS = {"expr", "expression", "sql", "model", "filter", "filters", "where", "group_by", "order_by"}
_UNRENDERED = {"description", "meta", "tests", "data_tests", "pre_hook", "post_hook", "pre-hook", "post-hook"}
_QUERY = re.compile(r"(?<![\w.\"`])(?:select|from|values)(?![\w.])", re.IGNORECASE)


class SemanticReader(Protocol):
    """Reads one semantic or BI format. All readers are constructed, then all `read`, then all `link`."""

    def read(self) -> None:
        """Adds the format's cubes, metrics and consumers to the layer, with `Layer.draft`."""

    def link(self) -> None:
        """Fills in whatever may refer to another format's drafts, which all exist by now."""


class Layer:
    """The drafts of all formats in one project, and what their readers need to know of the project."""

    def __init__(self, project: Project, dialect: str, tables: Reading) -> None:
        self.project = project
        self.dialect = dialect
        self.dbt = tables if isinstance(tables, DbtReading) else None
        self.files = files_by_format(project, self.dbt)
        self.rendered: dict[str, Any] = {}
        """By path, the documents of Cube's files, which are YAML only once rendered and may also hold metrics."""
        self.templates: set[str] = set()
        """The paths of the templates and Python files that those files are rendered with."""
        self.drafts: list[Draft] = []
        self.nodes: dict[str, Draft] = {}
        """The drafts by id. Of several with one id, the first."""
        self.relations: dict[str, str] = {}
        """Node ids by the table names that `ref` and `source` rendered to."""
        self.diagnostics: list[Diagnostic] = []
        """Problems that belong to no node, such as a file that cannot be read."""
        self.accounts: list[Account] = []
        """What becomes of an edit to the files of the readers that find their own."""
        self._scopes = dict.fromkeys(tables.ids(), "")
        self._lowered: dict[str, Draft] = {}

    def draft(self, kind: Kind, name: str, path: str, line: int, scope: str = "", dialect: str = "") -> Draft:
        """Adds a draft. If another scope, such as another format, has taken the name, it becomes `scope.name`."""
        if self._scopes.setdefault(f"{kind}.{name}", scope) != scope:
            name = f"{scope}.{name}"
        draft = Draft(kind, name, path, line, self.dialect or dialect)
        if self.dbt and path not in self.dbt.property_files and (home := self.dbt.homes.get(path)):
            draft.package, draft.installed = home.name, home.installed
        self.drafts.append(draft)
        self.nodes.setdefault(draft.id, draft)
        self._lowered.setdefault(draft.id.lower(), draft)
        return draft

    def find(self, kind: Kind, name: str) -> Draft | None:
        return self.nodes.get(f"{kind}.{name}") or self._lowered.get(f"{kind}.{name}".lower())

    def named(self, entry: Entry, key: str, kind: Kind, path: str) -> Iterator[Entry]:
        """The list's entries that have a name. A node named after the file reports the others."""
        holder = Draft(kind, path, path, entry.line_of(key), self.dialect)
        yield from holder.named(entry, key)
        if holder.problems:
            (self.nodes.get(holder.id) or self.draft(kind, path, path, holder.line)).problems += holder.problems

    def render(self, text: str, draft: Draft, line: int) -> str:
        """Renders dbt's Jinja in SQL. Where there is no dbt project, `ref` and `source` simply name a table."""
        if not has_jinja(text):
            return text
        if self.dbt is None:
            return _RELATION_CALL.sub(_table_name, text)
        rendered = self.dbt.render(text, draft.path, line)
        self.relations |= rendered.relations
        draft.problems += rendered.problems
        draft.untaken |= rendered.untaken
        if any(problem.code == "needs-warehouse" for problem in rendered.problems):
            # The warehouse may steer it another way, so what it rendered to does not show every edit.
            known = draft.settings.get(_UNVERIFIED, [])
            draft.settings[_UNVERIFIED] = sorted({*known, source_digest(text, draft.dialect)[:8]})
        return rendered.text or text

    def render_settings(self, entry: Entry, path: str) -> Entry:
        """The entry with dbt's Jinja rendered, as a setting may come from a var. Its SQL is left for `render`."""
        untaken: set[str] = set()

        def rendered_value(value: Any, key: str) -> Any:
            if isinstance(value, dict) and key not in _UNRENDERED:
                copy = YamlMap(value.line if isinstance(value, YamlMap) else entry.line)
                copy.key_lines = value.key_lines if isinstance(value, YamlMap) else {}
                copy.update({name: rendered_value(item, name) for name, item in value.items()})
                return copy
            if isinstance(value, list):
                return [rendered_value(item, key) for item in value]
            if self.dbt and isinstance(value, str) and has_jinja(value) and key not in _SQL_KEYS | _UNRENDERED:
                rendered = self.dbt.render(value, path, 1)
                untaken.update(rendered.untaken)
                return rendered.text.strip() or (value if rendered.problems else None)
            return value

        result = Entry(rendered_value(entry.written, ""), entry.line)
        result.untaken = untaken
        return result

    def has_node(self, node: str) -> bool:
        return node in self._scopes

    def exists(self, call: str, path: str) -> bool:
        """Whether a `ref` finds its model. Without a dbt project, any table may exist."""
        return self.dbt is None or all(map(self.has_node, self.dbt.render(call, path, 1).relations.values()))

    def base(self, text: str, draft: Draft, line: int) -> None:
        """Gives a cube its query, from a query or a table's name."""
        text = self.render(text, draft, line).strip().rstrip(";")
        draft.base, draft.base_line = text if _QUERY.search(text) else f"SELECT * FROM {text}", line

    def joins_between(self, starts: Iterable[str], ends: Iterable[str]) -> list[str]:
        """The joins on the shortest way from each start to each end. Joins are followed backwards only if need be."""
        pairs = [(start, end) for end in sorted({*ends}) for start in sorted({*starts}) if start != end]
        ways = (self._way(*pair, both_ways=False) or self._way(*pair, both_ways=True) for pair in pairs)
        return sorted({join for way in ways for join in way})

    def _way(self, start: str, end: str, *, both_ways: bool) -> list[str]:
        ways: dict[str, list[str]] = {start: []}
        queue = deque([start])
        while queue and end not in ways:
            here = queue.popleft()
            for there, owner, names in self._steps(here, both_ways):
                if there not in ways:
                    ways[there] = [*ways[here], *(str(Reference(owner, name)) for name in names)]
                    queue.append(there)
        return ways.get(end, [])

    def _steps(self, cube: str, both_ways: bool) -> list[tuple[str, str, list[str]]]:
        own = self.nodes[cube].joins if cube in self.nodes else {}
        steps = sorted((there, cube, names) for there, names in own.items())
        if both_ways:
            steps += sorted(
                (node, node, other.joins[cube]) for node, other in self.nodes.items() if cube in other.joins
            )
        return steps

    def cubes_under(self, references: Iterable[Reference]) -> list[str]:
        """The ids of the cubes that these references read, directly or through metrics."""
        nodes = reachable((reference.owner for reference in references), self._inputs_of_metric)
        return sorted(node for node in nodes if node.startswith("cube.") and node in self.nodes)

    def _inputs_of_metric(self, node: str) -> list[str]:
        parts = self.nodes[node].parts.values() if node.startswith("metric.") and node in self.nodes else ()
        return [found.owner for part in parts for found in part.formula.value_references()]


def _table_name(call: re.Match[str]) -> str:
    names: list[str] = re.findall(r"""['"]([^'"]+)['"]""", call[2])
    return ".".join(names if call[1] == "source" else names[-1:]) or call[0]
