"""A dataset's query, and the SQL of any template that is rendered for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.readers.dbt.project.relation import identifier, quoted
from lineage_gate.readers.semantic.bi.superset.exports import Export, from_json, text_of
from lineage_gate.readers.semantic.bi.superset.includes import Includes
from lineage_gate.readers.semantic.bi.superset.templates import Renderings, as_names, render
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.sql_text import closed
from lineage_gate.readers.templates import has_jinja
from lineage_gate.readers.yaml_values import copied, mapping, mappings
from lineage_gate.sql import text_digest
from lineage_gate.sql.semantic.references import UNKNOWN, Reference, syntax_of

Field = Mapping[str, Any]
_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")
_LAST_SEMICOLON = re.compile(r";[\s;]*+(?:--[^\n]*+\s*+)*+\Z")
_TABLE_KEYS = ("catalog", "schema", "table_name")
_MAX_NESTING = 10


class DatasetSql:
    """All copies of one dataset. Which of them is deployed is not known, so it reads whatever any of them does."""

    def __init__(
        self, copies: Sequence[Export], draft: Draft, includes: Includes, by_id: Mapping[str, DatasetSql]
    ) -> None:
        """`by_id` has the datasets by the numbers that Superset's database gave them, as far as charts show those."""
        self.copies, self.draft = copies, draft
        self.columns = self._fields("columns", "column_name")
        self.metrics = self._fields("metrics", "metric_name")
        self._includes, self._by_id = includes, by_id
        self._pasted_metrics: dict[str, str] = {}
        self._depth = 0

    def _fields(self, key: str, name_key: str) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for copy in self.copies:
            for own in mappings(copy.values.get(key)):
                found.setdefault(text_of(own[name_key]), []).append(own)
        return found

    @cached_property
    def template_filters(self) -> set[str]:
        """The names of the filters that its template applies by itself, which need not be columns."""
        return set(re.findall(r"""(?:filter_values|get_filters|get_time_filter)\(\s*['"]([^'"]+)""", self.source))

    def quote(self, name: str) -> str:
        """A name as Superset writes it: in quotes, unless it is all in lower case."""
        return name if _PLAIN_NAME.fullmatch(name) else quoted(name, self.draft.dialect)

    def rendered(self, text: str, owner: Draft, line: int, copy: Export | None = None) -> Renderings:
        """The SQL of a template in this dataset or in one of its charts. `owner` is told of a missing metric."""
        if not has_jinja(text):
            return Renderings([as_names(text)])
        copy = copy or self.copies[0]

        def metric(metric_key: Any, dataset_id: Any = None) -> str:
            name, other = str(metric_key), self._by_id.get(str(dataset_id), self)
            if name not in other.metrics:
                is_unsure = dataset_id is not None and str(dataset_id) not in self._by_id
                return str(Reference(UNKNOWN, name)) if is_unsure else owner.dangling("metric", name, line)
            if other is self and not self._depth:
                return self.draft.reference(name)
            if (sql := expression_of(other.metrics[name][0])) not in self._pasted_metrics:
                self._pasted_metrics[sql] = self._nested(lambda: self.rendered(sql, owner, line).texts[0])
            return self._pasted_metrics[sql]

        parameters = {**self._includes.project.config.vars, **mapping(from_json(copy.values.get("template_params")))}
        known = copied(parameters) | {"metric": metric, "dataset": self._dataset, "table_columns": [*self.columns]}
        result = render(self._includes.pasted(text, copy.path), known, self.columns, self.quote)
        owner.untaken |= result.untaken
        if result.bare.strip() and syntax_of(_LAST_SEMICOLON.sub("", result.bare), self.draft.dialect):
            result.texts.append(result.bare)
        return result

    def _dataset(self, dataset_id: Any, include_metrics: Any = False, columns: Any = None, **_: Any) -> str:
        """Superset's `dataset()`: a subquery with another dataset's columns."""
        alias = re.sub(r"\W", "_", f"dataset_{dataset_id}")
        if (other := self._by_id.get(str(dataset_id))) is None or other is self:
            message = f"no chart shows which dataset `dataset({dataset_id})` is, so its columns are not traced."
            self.draft.report("unknown-macro", message, self.draft.base_line, alias, broken=False)
            return alias
        names = [str(name) for name in columns] if isinstance(columns, list) else [*other.columns]
        fields = {name: expression_of(other.columns.get(name, [{}])[0]) or other.quote(name) for name in names}
        fields |= {name: expression_of(own[0]) for name, own in other.metrics.items() if include_metrics is True}

        def query() -> str:
            texts = {name: other.rendered(text, self.draft, self.draft.line).texts[0] for name, text in fields.items()}
            outputs = ", ".join(f"{closed(sql)} AS {self.quote(name)}" for name, sql in texts.items()) or "*"
            grouping = " GROUP BY ALL" if include_metrics is True else ""
            return f"(SELECT {outputs} FROM ({closed(other.query)}) AS virtual_table{grouping}) AS {alias}"

        return self._nested(query)

    def _nested(self, make: Callable[[], str]) -> str:
        if self._depth >= _MAX_NESTING:
            raise InputError(
                f"its calls of `dataset` or `metric` nest over {_MAX_NESTING} deep", remedy="End the cycle."
            )
        self._depth += 1
        try:
            return make()
        finally:
            self._depth -= 1

    @cached_property
    def query(self) -> str:
        """Its query. Where copies or a template's branches differ, the union of them all."""
        queries = self.distinct(query for copy in self.copies for query in self._queries(copy))
        if not queries[1:]:
            return queries[0]
        return " UNION ALL BY NAME ".join(
            f"SELECT * FROM ({closed(query)}) AS virtual_table WHERE VARIANT_NUMBER({number})"
            for number, query in enumerate(queries, 1)
        )

    def _queries(self, copy: Export) -> Iterator[str]:
        draft = self.draft
        if not (sql := copy.text("sql")):
            # With a dot after it, an unknown value renders as a name.
            name = self.rendered("".join(f"{copy.text(key)}." for key in _TABLE_KEYS), draft, draft.line, copy).texts[0]
            yield "SELECT * FROM " + ".".join(identifier(part, draft.dialect) for part in name.split(".") if part)
            return
        self._depth += 1  # A query cannot refer to a member, so `metric()` must paste its SQL.
        try:
            result = self.rendered(sql, draft, draft.base_line, copy)
        finally:
            self._depth -= 1
        if result.conditions:
            known = draft.settings.get("Jinja conditions", [])
            draft.settings["Jinja conditions"] = list(dict.fromkeys([*known, *result.conditions]))
        for text in result.texts:
            query = _LAST_SEMICOLON.sub("", text).strip()
            if has_jinja(sql) and syntax_of(query, draft.dialect) is None:
                raise InputError("its template gives SQL that cannot be parsed, so it counts as reading every column")
            yield query

    @cached_property
    def source(self) -> str:
        """The SQL of all its copies, with whatever they include."""
        texts = []
        for copy in self.copies:
            try:
                texts.append(self._includes.pasted(copy.text("sql"), copy.path))
            except InputError:
                texts.append(copy.text("sql"))
        return "\n".join(dict.fromkeys(texts))

    def distinct(self, texts: Iterable[str]) -> list[str]:
        unique = list(dict.fromkeys(texts))
        return list({text_digest(text, self.draft.dialect): text for text in unique}.values()) if unique[1:] else unique


def expression_of(field: Field) -> str:
    return text_of(field.get("expression"))
