"""A dataset as a cube. Its metrics and calculated columns are members, and its plain columns once they are used."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from lineage_gate.model import InputError, digest
from lineage_gate.readers.semantic.bi.superset.dataset_sql import DatasetSql, Field, expression_of
from lineage_gate.readers.semantic.bi.superset.exports import Export, text_of
from lineage_gate.readers.semantic.bi.superset.includes import Includes
from lineage_gate.readers.semantic.drafts import Draft, Formula, Part, Role
from lineage_gate.readers.semantic.sql_text import closed
from lineage_gate.readers.templates import has_jinja, source_digest
from lineage_gate.readers.yaml_values import mappings
from lineage_gate.sql import text_digest
from lineage_gate.sql.semantic.references import OWN_TABLE, UNKNOWN, Reference, rewrite_names, syntax_of

_OWN = str(Reference(OWN_TABLE))
_TIME_FORMATS = ("python_date_format", "datetime_format")
_PREDICATE = "setting:fetch_values_predicate"


class SupersetDataset(DatasetSql):
    """A dataset that gives its draft members: first its own, then those that charts and dashboards ask for."""

    def __init__(
        self, copies: Sequence[Export], draft: Draft, includes: Includes, by_id: Mapping[str, DatasetSql]
    ) -> None:
        super().__init__(copies, draft, includes, by_id)
        self._calculated = {name for name, own in self.columns.items() if any(map(expression_of, own))}
        self._metric_names = {name.lower() for name in self.metrics}
        self._spellings = {name.lower(): name for name in sorted(self.columns)}

    def setting(self, key: str) -> list[str]:
        """The values that its copies give a key."""
        return sorted({copy.text(key) for copy in self.copies} - {""})

    def define(self) -> None:
        """Gives the draft its query, metrics and calculated columns."""
        draft, first = self.draft, self.copies[0]
        draft.base_line = first.line_of("sql" if first.text("sql") else "table_name")
        try:
            draft.base = self.query
        except InputError as error:
            self._give_up(error)
        if offsets := [own for own in self.setting("offset") if own != "0"]:
            draft.settings["offset in hours"] = ", ".join(offsets)
        for name, own in self.metrics.items():
            self._add(name, "measure", self._formula(name, map(expression_of, own), self._line(own)), self._line(own))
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

    def column(self, name: str, *, is_named: bool = True) -> str:
        """The name of a column's member. Without `is_named`, it is used only because the dataset lists it."""
        member = self._member_of(name)
        if member not in self.draft.parts:
            own, line = self.columns.get(name, []), self._line(self.columns.get(name, []))
            plain = f"{_OWN}.{self.quote(name)}"
            is_calculated = name in self._calculated
            texts = [expression_of(each) or plain for each in own]
            formula = self._formula(name, texts, line, is_column=True) if is_calculated else Formula(plain)
            formats = sorted({text_of(each.get(key)) for each in own for key in _TIME_FORMATS} - {""})
            formula = Formula(formula.sql, options={**formula.options, "time format": ", ".join(formats)})
            self._add(member, "dimension", formula, line, listed=not is_calculated)
            self.draft.parts[member].may_be_missing = True
        self.draft.parts[member].may_be_missing &= not is_named
        return member

    def rows(self) -> str:
        """The member for a query that names no column, such as a count."""
        return self._add("all:rows", "join", Formula("TRUE"), self.draft.line, listed=True)

    def main_time_column(self) -> list[str]:
        """The column that a query falls back on for its time, and a member that changes when another is chosen."""
        members = [self.column(name) for name in self.setting("main_dttm_col") if name in self.columns]
        if not members:
            return []
        formula = Formula(_one_of([self.draft.reference(member) for member in members]))
        line = self.copies[0].line_of("main_dttm_col")
        return [*members, self._add("setting:main_dttm_col", "join", formula, line, listed=True)]

    def values_predicate(self) -> list[str]:
        """The condition on the values that a filter offers, if it has one."""
        return [_PREDICATE] if _PREDICATE in self.draft.parts else []

    def subquery(self, sql: str) -> str:
        """The member for a chart's own SQL that reads further tables."""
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

    def _give_up(self, error: InputError) -> None:
        """Makes it opaque: it reads all of each table that its text seems to name."""
        draft = self.draft
        fields = (f"{name} {expression_of(each)}" for name, own in self.metrics.items() for each in own)
        columns = (f"{name} {expression_of(each)}" for name in sorted(self._calculated) for each in self.columns[name])
        settings = [*self.setting("fetch_values_predicate"), *self.setting("main_dttm_col")]
        draft.opaque_digest = digest(source_digest(self.source, draft.dialect), *sorted(fields), *columns, *settings)
        draft.base = re.sub(r"\{\{[^{}]*\}\}\.|\{%[^{}]*%\}", " ", self.source)
        draft.report("render-error", f"{str(error).rstrip('.')}.", draft.base_line, "sql", broken=False)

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
        return Formula(_one_of(self.distinct(variants)), options={"Jinja conditions": conditions})

    def _resolved(self, sql: str, own_name: str) -> str:
        """The SQL with references for the calculated columns that it names."""

        def meaning(parts: Sequence[str]) -> tuple[str, int] | None:
            if parts[1:] and self.is_qualifier(parts[0]) and not self.spelling(parts[0]):
                return _OWN, 1
            name = self.spelling(parts[0])
            if name and name in self._calculated and name != own_name and name not in self._shadowing:
                return self.draft.reference(self._member_of(name)), 1
            return None

        return rewrite_names(sql, self.draft.dialect, meaning) if self._calculated or "." in sql else sql

    @cached_property
    def _shadowing(self) -> set[str]:
        """The calculated columns that are made from a stored column of the same name, which is what SQL then means."""
        texts = {name: " ".join(map(expression_of, self.columns[name])) for name in self._calculated}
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


def _one_of(texts: Sequence[str]) -> str:
    return f"ONE_OF({', '.join(map(closed, texts))})" if texts[1:] else texts[0]
