"""A dataset as a cube. Its metrics and calculated columns are members, and its plain columns once they are used."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from lineage_gate.model import InputError, digest
from lineage_gate.readers.dbt.project.relation import identifier, quoted
from lineage_gate.readers.semantic.bi.superset.exports import Export, from_json, text_of
from lineage_gate.readers.semantic.bi.superset.includes import Includes
from lineage_gate.readers.semantic.bi.superset.templates import Renderings, as_names, render
from lineage_gate.readers.semantic.drafts import Draft, Formula, Part, Role
from lineage_gate.readers.semantic.sql_text import closed
from lineage_gate.readers.templates import has_jinja, source_digest
from lineage_gate.readers.yaml_values import copied, mapping, mappings
from lineage_gate.sql import text_digest
from lineage_gate.sql.semantic.references import OWN_TABLE, UNKNOWN, Reference, rewrite_names, syntax_of

Field = Mapping[str, Any]
_OWN = str(Reference(OWN_TABLE))
_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")
_LAST_SEMICOLON = re.compile(r";[\s;]*+(?:--[^\n]*+\s*+)*+\Z")
_TIME_FORMATS = ("python_date_format", "datetime_format")
_TABLE_KEYS = ("catalog", "schema", "table_name")
_PREDICATE = "join:fetch_values_predicate"
_MAX_NESTING = 10


class SupersetDataset:
    """All copies of one dataset. Which of them is deployed is not known, so it reads whatever any of them does."""

    def __init__(
        self, copies: Sequence[Export], draft: Draft, includes: Includes, by_id: Mapping[str, SupersetDataset]
    ):
        """`by_id` has the datasets by the numbers that Superset's database gave them, as far as charts show those."""
        self.copies, self.draft = copies, draft
        self._includes, self._by_id = includes, by_id
        self.columns = self._fields("columns", "column_name")
        self.metrics = self._fields("metrics", "metric_name")
        self._calculated = {name for name, own in self.columns.items() if any(map(_expression, own))}
        self._metric_names = {name.lower() for name in self.metrics}
        self._spellings = {name.lower(): name for name in sorted(self.columns)}
        self._depth = 0

    def _fields(self, key: str, name_key: str) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for copy in self.copies:
            for own in mappings(copy.values.get(key)):
                found.setdefault(text_of(own[name_key]), []).append(own)
        return found

    def setting(self, key: str) -> list[str]:
        """The values that its copies give a key."""
        return sorted({copy.text(key) for copy in self.copies} - {""})

    def define(self) -> None:
        """Gives the draft its query, metrics and calculated columns."""
        draft, first = self.draft, self.copies[0]
        draft.base_line = first.line_of("sql" if first.text("sql") else "table_name")
        try:
            draft.base = self._query
        except InputError as error:
            self._give_up(error)
        draft.settings |= _present(
            {
                "database": ", ".join(self.setting("database_uuid")),
                "offset in hours": ", ".join(own for own in self.setting("offset") if own != "0"),
            }
        )
        for name, own in self.metrics.items():
            self._add(name, "measure", self._formula(name, map(_expression, own), self._line(own)), self._line(own))
        for name in sorted(self._calculated):
            self.column(name)
        if draft.opaque_digest:
            # Its columns are declared and not listed members, so they must not come and go with its charts.
            for name in self.columns:
                self.column(name)
            self.rows()
            self.main_time_column()
        if texts := self.setting("fetch_values_predicate"):
            line = first.line_of("fetch_values_predicate")
            self._add(_PREDICATE, "join", self._formula("", texts, line), line, listed=True)

    # What charts and dashboards ask for. Each gives the name of a member.

    def column(self, name: str, *, is_named: bool = True) -> str:
        """Without `is_named`, it is used only because the dataset lists it, as by a filter on another dataset."""
        member = self._member_of(name)
        if member not in self.draft.parts:
            own, line = self.columns.get(name, []), self._line(self.columns.get(name, []))
            plain = f"{_OWN}.{self.quote(name)}"
            is_calculated = name in self._calculated
            texts = [_expression(each) or plain for each in own]
            formula = self._formula(name, texts, line, is_column=True) if is_calculated else Formula(plain)
            formats = sorted({text_of(each.get(key)) for each in own for key in _TIME_FORMATS} - {""})
            formula = Formula(formula.sql, options={**formula.options, "time format": ", ".join(formats)})
            self._add(member, "dimension", formula, line, listed=not is_calculated)
            self.draft.parts[member].may_be_missing = True
        self.draft.parts[member].may_be_missing &= not is_named
        return member

    def rows(self) -> str:
        """For a query that names no column, such as a count."""
        return self._add("join:rows", "join", Formula("TRUE"), self.draft.line, listed=True)

    def main_time_column(self) -> list[str]:
        """The column that a query falls back on for its time, and a member that changes when another is chosen."""
        members = [self.column(name) for name in self.setting("main_dttm_col") if name in self.columns]
        if not members:
            return []
        formula = Formula(_one_of([self.draft.reference(member) for member in members]))
        line = self.copies[0].line_of("main_dttm_col")
        return [*members, self._add("join:main_dttm_col", "join", formula, line, listed=True)]

    def values_predicate(self) -> list[str]:
        """The condition on the values that a filter offers, if it has one."""
        return [_PREDICATE] if _PREDICATE in self.draft.parts else []

    def subquery(self, sql: str) -> str:
        """For a chart's own SQL that reads further tables."""
        name = f"sql:{text_digest(sql, self.draft.dialect)[:8]}"
        return self._add(name, "dimension", Formula(self._resolved(sql, "")), self.draft.line, listed=True)

    def spelling(self, name: str) -> str | None:
        """The listed column that a name in SQL means."""
        return name if name in self.columns else self._spellings.get(name.lower())

    def is_qualifier(self, name: str) -> bool:
        """Whether it is what Superset's query calls the dataset."""
        return name.lower() in ("virtual_table", self.copies[0].text("table_name").lower())

    def lacks_metric(self, name: str, bundle: str) -> bool:
        """Whether the copy in a bundle lacks a metric. Importing that bundle deletes it, whatever other copies have."""
        return any(copy.bundle == bundle and name not in names for copy, names in self._metrics_by_copy)

    @cached_property
    def _metrics_by_copy(self) -> list[tuple[Export, set[str]]]:
        lists = ((copy, mappings(copy.values.get("metrics"))) for copy in self.copies)
        return [(copy, {text_of(own["metric_name"]) for own in metrics}) for copy, metrics in lists]

    def is_time(self, name: str) -> bool:
        return any(own.get("is_dttm") for own in self.columns.get(name, ())) or name in self.setting("main_dttm_col")

    @cached_property
    def template_filters(self) -> set[str]:
        """The names of the filters that its template applies by itself, which need not be columns."""
        return set(re.findall(r"""(?:filter_values|get_filters|get_time_filter)\(\s*['"]([^'"]+)""", self._source))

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
            return self._nested(lambda: self.rendered(_expression(other.metrics[name][0]), owner, line).texts[0])

        parameters = {**self._includes.project.config.vars, **mapping(from_json(copy.values.get("template_params")))}
        known = copied(parameters) | {"metric": metric, "dataset": self._dataset, "table_columns": [*self.columns]}
        result = render(self._includes.pasted(text, copy.path), known, self.columns, self.quote)
        owner.untaken |= result.untaken
        return result

    def _dataset(self, dataset_id: Any, include_metrics: Any = False, columns: Any = None, **_: Any) -> str:
        """Superset's `dataset()`: a subquery with another dataset's columns."""
        alias = re.sub(r"\W", "_", f"dataset_{dataset_id}")
        if (other := self._by_id.get(str(dataset_id))) is None or other is self:
            message = f"no chart shows which dataset `dataset({dataset_id})` is, so its columns are not traced."
            self.draft.report("unknown-macro", message, self.draft.base_line, alias, broken=False)
            return alias
        names = [str(name) for name in columns] if isinstance(columns, list) else [*other.columns]
        fields = {name: _expression(other.columns.get(name, [{}])[0]) or other.quote(name) for name in names}
        fields |= {name: _expression(own[0]) for name, own in other.metrics.items() if include_metrics is True}

        def query() -> str:
            texts = {name: other.rendered(text, self.draft, self.draft.line).texts[0] for name, text in fields.items()}
            outputs = ", ".join(f"{closed(sql)} AS {self.quote(name)}" for name, sql in texts.items()) or "*"
            grouping = " GROUP BY ALL" if include_metrics is True else ""
            return f"(SELECT {outputs} FROM ({closed(other._query)}) AS virtual_table{grouping}) AS {alias}"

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
    def _query(self) -> str:
        """Its query. Where copies or a template's branches differ, the union of them all."""
        queries = self._distinct(query for copy in self.copies for query in self._queries(copy))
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

    def _give_up(self, error: InputError) -> None:
        """Makes it opaque: it reads all of each table that its text seems to name."""
        draft = self.draft
        fields = (f"{name} {_expression(each)}" for name, own in self.metrics.items() for each in own)
        columns = (f"{name} {_expression(each)}" for name in sorted(self._calculated) for each in self.columns[name])
        draft.opaque_digest = digest(source_digest(self._source, draft.dialect), *sorted(fields), *columns)
        draft.base = re.sub(r"\{\{[^{}]*\}\}\.|\{%[^{}]*%\}", " ", self._source)
        draft.report("render-error", f"{str(error).rstrip('.')}.", draft.base_line, "sql", broken=False)

    @cached_property
    def _source(self) -> str:
        """The SQL of all its copies, with whatever they include."""
        texts = []
        for copy in self.copies:
            try:
                texts.append(self._includes.pasted(copy.text("sql"), copy.path))
            except InputError:
                texts.append(copy.text("sql"))
        return "\n".join(dict.fromkeys(texts))

    def _formula(self, name: str, texts: Iterable[str], line: int, *, is_column: bool = False) -> Formula:
        variants, conditions = [], []
        for text in dict.fromkeys(texts):
            try:
                result = self.rendered(text, self.draft, line)
                sqls = [sql for sql in result.texts if sql.strip()]
                if has_jinja(text) and not (sqls and all(syntax_of(sql, self.draft.dialect) for sql in sqls)):
                    raise InputError("its template gives SQL that cannot be parsed")
            except InputError as error:
                message = f"`{name or 'fetch_values_predicate'}` counts as reading every column: {error}"
                self.draft.report("render-error", f"{message.rstrip('.')}.", line, name, broken=False)
                variants.append(str(Reference(UNKNOWN, f"template #{source_digest(text, self.draft.dialect)[:8]}")))
            else:
                variants += [self._resolved(sql, name if is_column else "") for sql in sqls]
                conditions += result.conditions
        return Formula(_one_of(self._distinct(variants)), options={"Jinja conditions": conditions})

    def _resolved(self, sql: str, own_name: str) -> str:
        """The SQL with references for the calculated columns that it names."""

        def meaning(parts: Sequence[str]) -> tuple[str, int] | None:
            if parts[1:] and self.is_qualifier(parts[0]) and not self.spelling(parts[0]):
                return _OWN, 1
            name = self.spelling(parts[0])
            if name and name in self._calculated and name != own_name and name not in self._shadowing:
                return self.draft.reference(self._member_of(name)), 1
            return None

        return rewrite_names(sql, self.draft.dialect, meaning)

    @cached_property
    def _shadowing(self) -> set[str]:
        """The calculated columns that are made from a stored column of the same name, which is what SQL then means."""
        texts = {name: " ".join(map(_expression, self.columns[name])) for name in self._calculated}
        return {name for name, text in texts.items() if re.search(rf"(?<![\w']){re.escape(name)}(?![\w'(])", text)}

    def _member_of(self, column: str) -> str:
        return f"column:{column}" if column.lower() in self._metric_names else column

    def _add(self, name: str, role: Role, formula: Formula, line: int, *, listed: bool = False) -> str:
        self.draft.parts.setdefault(name, Part(name, role, line, formula, listed=listed))
        return name

    def _line(self, fields: Sequence[Field]) -> int:
        """The line of a field, if it stands in the copy that the draft is placed at."""
        is_first = fields and id(fields[0]) in self._first_fields
        return getattr(fields[0], "line", self.draft.line) if is_first else self.draft.line

    @cached_property
    def _first_fields(self) -> set[int]:
        return {id(own) for key in ("columns", "metrics") for own in mappings(self.copies[0].values.get(key))}

    def _distinct(self, texts: Iterable[str]) -> list[str]:
        unique = list(dict.fromkeys(texts))
        return list({text_digest(text, self.draft.dialect): text for text in unique}.values()) if unique[1:] else unique


def _expression(field: Field) -> str:
    return text_of(field.get("expression"))


def _one_of(texts: Sequence[str]) -> str:
    return f"ONE_OF({', '.join(map(closed, texts))})" if texts[1:] else texts[0]


def _present(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value}
