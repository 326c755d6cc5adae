"""What one query of a chart or of a dashboard's filter reads of its dataset."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from lineage_gate.model import InputError, Place
from lineage_gate.readers.semantic.bi.superset import controls
from lineage_gate.readers.semantic.bi.superset.datasets import SupersetDataset
from lineage_gate.readers.semantic.bi.superset.exports import from_json, text_of
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.yaml_values import line_of, listed, mapping, mappings
from lineage_gate.sql import tidy
from lineage_gate.sql.semantic.references import references_in, rewrite_names, syntax_of, tables_in

_NO_RANGE = ("", "No filter", ":")
_TIME_ALIAS = "__timestamp"
_SPATIAL_KEYS = {"latlong": ("lonCol", "latCol"), "delimited": ("lonlatCol",), "geohash": ("geohashCol",)}
_NAME = re.compile(r"[\w ]+")
_MAX_DEPTH = 6


class DatasetQuery:
    """Adds what it reads to `owner`. Each method for one value returns that value in canonical spelling."""

    def __init__(self, dataset: SupersetDataset, owner: Draft, params: Mapping[str, Any], line: int) -> None:
        self.dataset = dataset
        self.settings: dict[str, Any] = {}
        """What decides its numbers."""
        self.idle_time_columns: list[str] = []
        """Those that it does not filter by until a dashboard gives it a time range."""
        self._owner, self._params = owner, params
        self._line = self._first_line = line
        self._labels = {own["label"].lower() for own in _objects(params) if isinstance(own.get("label"), str)}
        self._members: set[str] = set()

    def read(self, viz_type: str) -> None:
        params, keys = self._params, controls.keys_in_use(viz_type, self._params)
        for key, value in params.items():
            self._line = max(line_of(params, key), self._first_line)
            if value or value == 0:
                self._keep(key, self._control(key, value, keys))
        self._read_time(controls.has_time_axis(viz_type, params))
        if not self._members:
            self.use(self.dataset.rows())

    def read_context(self, context: Any) -> None:
        """Reads the queries that were saved with a chart whose type we do not know."""
        for query in mappings(mapping(from_json(context)).get("queries")):
            filters = [own.get("col") for own in mappings(query.get("filters")) if own.get("val") != "No filter"]
            self._guess([*(query.get(key) for key in ("columns", "metrics", "orderby", "series_columns")), filters])

    def check_bundle(self, bundle: str) -> None:
        """Reports the metrics that only another bundle's copy of the dataset has."""
        for name in sorted(self._members & self.dataset.metrics.keys()):
            if self.dataset.lacks_metric(name, bundle):
                self._missing("metric", name, "Only another export has it. Restore it in this one.")

    def use(self, *members: str) -> None:
        self._members.update(members)
        self._owner.reads += [Place(self.dataset.draft.id, member) for member in members]

    def _keep(self, key: str, values: Sequence[str]) -> None:
        if kept := [value for value in values if value]:
            self.settings[key] = kept if key.startswith("order") else sorted(set(kept))

    def _control(self, key: str, value: Any, keys: frozenset[str] | None) -> list[str]:
        if key in controls.FILTER_KEYS:
            is_used = keys is None or key in (*keys, "adhoc_filters", "filters")
            return [self._filter(own) for own in mappings(value)] if is_used else []
        if key in controls.SQL_KEYS:
            return [self._sql(text_of(value))]
        if key in controls.NUMBER_KEYS:
            return [json.dumps(value, sort_keys=True).strip('"')]
        if key == "x_axis" and isinstance(value, str) and key in (keys or ()):
            value = {"sqlExpression": value}  # Superset sends it as SQL, so it need not be listed.
        if keys is not None and key in controls.METRIC_KEYS | controls.COLUMN_KEYS:
            read = self._metric if key in controls.METRIC_KEYS else self._ordering if "order" in key else self._column
            return [read(own) for own in listed(value)] if key in keys else []
        if key in controls.TIME_KEYS or (key not in controls.COLUMN_KEYS and controls.NO_FIELD.search(key)):
            # A plugin's own control may have any name, but display text is never ad hoc SQL.
            return [self._adhoc(own) for own in mappings(value) if "expressionType" in own]
        return self._guess(value)

    def _guess(self, value: Any, depth: int = 0) -> list[str]:
        """Reads a value of an unknown control: each name of a field in it, and all ad hoc SQL."""
        value = from_json(value)
        if isinstance(value, str):
            found = [self._metric(value)] if value in self.dataset.metrics else []
            return found + ([self._column(value)] if value in self.dataset.columns else [])
        if isinstance(value, dict) and ("expressionType" in value or "sqlExpression" in value):
            return [self._adhoc(value)]
        inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return [found for own in inner for found in self._guess(own, depth + 1)] if depth < _MAX_DEPTH else []

    def _adhoc(self, value: Mapping[str, Any]) -> str:
        return self._filter(value) if "clause" in value else self._metric(value)

    def _metric(self, value: Any) -> str:
        if isinstance(value, dict):
            if value.get("expressionType") != "SIMPLE" and value.get("sqlExpression"):
                return self._sql(text_of(value["sqlExpression"]))
            if "aggregate" in value or "column" in value:
                column = value.get("column")
                name = text_of(column.get("column_name") if isinstance(column, dict) else column)
                return f"{text_of(value.get('aggregate'))}({self._listed_column(name)})"
            value = value.get("metric_name") or value.get("label")
        if not (name := text_of(value)):
            return ""
        if name in self.dataset.metrics:
            self.use(name)
        elif name in self.dataset.columns:
            self.use(self.dataset.column(name))
        elif name.lower() not in self._labels:
            self._missing("metric", name, "Restore it, or point this at something else.")
        return name

    def _column(self, value: Any) -> str:
        if not isinstance(value, dict):
            name = text_of(value)
            is_name = name in self.dataset.columns or _NAME.fullmatch(name)
            return self._listed_column(name) if is_name else self._sql(name)
        if (sql := text_of(value.get("sqlExpression"))) and value.get("expressionType") != "SIMPLE":
            return self._named_column(sql) if sql in self.dataset.columns else self._sql(sql)
        if (kind := text_of(value.get("type"))) in _SPATIAL_KEYS:
            return ", ".join(self._column(value.get(key)) for key in _SPATIAL_KEYS[kind])
        if kind in ("fix", "metric"):
            return self._metric(value.get("value")) if kind == "metric" else ""
        return self._named_column(text_of(value["column_name"])) if "column_name" in value else self._metric(value)

    def _listed_column(self, name: str) -> str:
        """Reads a column that is picked from the dataset's list. Superset refuses a query with any other."""
        dataset = self.dataset
        is_known = dataset.spelling(name) or name in (*dataset.metrics, _TIME_ALIAS, "*", "")
        if dataset.columns and not is_known:
            self._missing("column", name, "Superset refuses the query. List the column, or point this at another.")
        return self._named_column(name)

    def _named_column(self, name: str) -> str:
        if name in self.dataset.metrics and name not in self.dataset.columns:
            self.use(name)
        elif name and name not in (_TIME_ALIAS, "*"):
            self.use(self.dataset.column(self.dataset.spelling(name) or name))
        return name

    def _ordering(self, value: Any) -> str:
        name, *ascending = listed(from_json(value)) or [None]
        is_label = text_of(name).lower() in self._labels and name not in self.dataset.columns
        return f"{name if is_label else self._column(name)} {'DESC' if ascending == [False] else 'ASC'}"

    def _filter(self, value: Mapping[str, Any]) -> str:
        clause = "HAVING " if str(value.get("clause")).upper() == "HAVING" else ""
        subject, operator = value.get("subject", value.get("col")), text_of(value.get("operator", value.get("op")))
        if value.get("expressionType") == "SQL" or not subject:
            return clause + self._sql(text_of(value.get("sqlExpression")))
        operand = value.get("comparator", value.get("val"))
        if operator == "TEMPORAL_RANGE" and text_of(operand) in _NO_RANGE:
            self.idle_time_columns.append(text_of(subject))
            return ""
        operands = sorted(json.dumps(own, sort_keys=True, ensure_ascii=False) for own in listed(operand))
        return f"{clause}{self._subject(subject)} {operator} {', '.join(operands)}".strip()

    def _subject(self, subject: Any) -> str:
        dataset, name = self.dataset, text_of(subject)
        if not name or name in dataset.columns or name in dataset.metrics or not dataset.columns:
            return self._column(subject)
        titles = {text_of(own[0].get("verbose_name")): column for column, own in dataset.columns.items()}
        if name in titles:
            return self._column(titles[name])
        if name not in (*dataset.template_filters, _TIME_ALIAS):
            self._missing(
                "column", name, "Superset leaves the filter out. List the column again, or remove the filter."
            )
        return name

    def _missing(self, what: str, name: str, remedy: str) -> None:
        message = f"`{self.dataset.draft.name}` has no {what} `{name}`. {remedy}"
        self._owner.report("unknown-column", message, self._line, name)

    def _read_time(self, is_axis: bool) -> None:
        params, dataset = self._params, self.dataset
        span = text_of(params.get("time_range")) or ":".join(text_of(params.get(key)) for key in ("since", "until"))
        has_range = span.replace(" : ", ":").strip() not in _NO_RANGE
        column = params.get("granularity_sqla")
        name = text_of(column)
        self._keep("time_range", [span] if has_range else [])
        if not (is_axis or has_range):
            self.idle_time_columns.append(name)
            return
        if isinstance(column, dict) or dataset.is_time(name) or (name and not dataset.setting("main_dttm_col")):
            self._keep("granularity_sqla", [self._column(column)])
            if has_range and any(copy.values.get("always_filter_main_dttm") for copy in dataset.copies):
                self.use(*dataset.main_time_column())
        elif params.get("x_axis") and not name:
            return  # Its own filter has taken the place of the range.
        elif members := dataset.main_time_column():
            self.use(*members, *([dataset.column(name)] if name in dataset.columns else []))

    def _sql(self, text: str) -> str:
        """Reads ad hoc SQL."""
        dataset, dialect = self.dataset, self.dataset.draft.dialect
        if not text:
            return ""
        try:
            variants = [sql for sql in dataset.rendered(text, self._owner, self._line).texts if sql.strip()]
        except InputError:
            variants = [text]
        for sql in variants:
            self.use(*(found.name for found in references_in(sql) if found.owner == dataset.draft.id))
            if syntax_of(sql, dialect) is None:
                self._read_words(sql)
                continue
            rewrite_names(sql, dialect, self._name_in_sql)
            if tables_in(sql, dialect):
                self.use(dataset.subquery(sql))
        return tidy(text, dialect).text

    def _name_in_sql(self, parts: Sequence[str]) -> None:
        dataset = self.dataset
        name = parts[1] if parts[1:] and dataset.is_qualifier(parts[0]) and not dataset.spelling(parts[0]) else parts[0]
        # Some warehouses let SQL name the query's own outputs.
        if dataset.spelling(name) or name.lower() not in self._labels:
            self._named_column(dataset.spelling(name) or name)

    def _read_words(self, sql: str) -> None:
        lowered = sql.lower()
        words = set(re.findall(r"\w+", lowered))
        for name in self.dataset.columns:
            if name.lower() in words or (not name.isidentifier() and name.lower() in lowered):
                self._named_column(name)
        message = "its own SQL cannot be parsed, so it counts as reading each listed column that it names."
        self._owner.report("parse-error", message, self._line, "sql", broken=False)


def _objects(params: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The ad hoc metrics and columns among the values."""
    return [own for value in params.values() for own in mappings(value) if "expressionType" in own]
