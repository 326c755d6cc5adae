"""The formulas of dimensions and metrics."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from lineage_gate.readers.dbt.project.relation import quoted
from lineage_gate.readers.semantic.bi.lightdash import signs
from lineage_gate.readers.semantic.bi.lightdash.expressions import FieldTranslator
from lineage_gate.readers.semantic.bi.lightdash.keys import ACCESS, DIMENSION_OPTIONS
from lineage_gate.readers.semantic.bi.lightdash.tables import TableField
from lineage_gate.readers.semantic.drafts import Formula
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.sql_text import aggregate, at_grain, closed, literal
from lineage_gate.readers.yaml_values import listed
from lineage_gate.sql.semantic.references import OWN_TABLE, Reference

_PLAIN_VALUE = re.compile(r"(?!(?:null|empty|between|(?:not)?inThe\w*)\b)\w[\w .-]*", re.IGNORECASE)
_COMPARISON = re.compile(r"([<>]=?)\s*(-?\d+(?:\.\d+)?)")
_SQL_NAME = re.compile(r"""[^\W\d][\w.$]*|"[^"]+"|`[^`]+`""")
_DEFAULTS = {"convert_timezone": True}


def field_formula(field: TableField, sql: FieldTranslator) -> Formula:
    if field.parent and field.interval:
        field.uses.append(("", field.parent))
        if text := field.entry.text("sql", "").replace("${COLUMN}", f"${{{field.parent.column}}}"):
            return Formula(sql.expression(Entry({"sql": text}, field.part.line), "sql"), options=sql.options)
        return Formula(at_grain(field.parent.reference, field.interval))
    return _metric(field, sql) if field.part.role == "measure" else _dimension(field, sql)


def column_sql(name: str, dialect: str) -> str:
    """A column of the member's own table. Lightdash pastes the name in, so dots lead into a struct."""
    return f"{Reference(OWN_TABLE)}.{name if _SQL_NAME.fullmatch(name) else quoted(name, dialect)}"


def _dimension(field: TableField, sql: FieldTranslator) -> Formula:
    entry, draft = field.entry, field.table.draft
    with draft.checking(field.part.name, [field.part.name, entry.get("type")]):
        entry.choice("type", signs.DIMENSION_TYPES, "")
    text = sql.expression(entry, "sql") if entry.get("sql") else column_sql(field.column, draft.dialect)
    stated = {key: entry.get(key) for key in DIMENSION_OPTIONS if entry.get(key) not in (None, _DEFAULTS.get(key))}
    return Formula(text, options=as_text(stated) | sql.options)


def _metric(field: TableField, sql: FieldTranslator) -> Formula:
    entry = field.entry
    with field.table.draft.checking(field.part.name, [field.part.name, entry.get("type")]):
        entry.choice("type", signs.METRIC_TYPES)
    if field.parent and not entry.get("sql"):
        field.uses.append(("", field.parent))
        text = field.parent.reference
    else:
        text = sql.expression(entry, "sql")
    kind, options = entry.text("type", ""), as_text({key: entry.get(key) for key in ACCESS})
    if kind in signs.AGGREGATE_TYPES:
        text = aggregate(kind, text)
    elif kind not in signs.DIMENSION_TYPES:
        text = f"{kind.upper() if kind in signs.METRIC_TYPES else 'UNKNOWN_METRIC'}({closed(text)})"
    options |= {"percentile": entry.text("percentile", "50")} if kind == "percentile" else {}
    keys = entry.texts("distinct_keys") if kind in signs.DISTINCT_TYPES else ()
    grouped = [sql.field(key.strip("${}"), entry.line_of("distinct_keys")) for key in keys]
    # Lightdash skips a filter that has several keys.
    rules = [own for own in entry.children("filters") if len(own.written) == 1]
    filters = [filter_sql(rule.written, sql, rule.line) for rule in rules]
    return Formula(text, filters, grouped=grouped, options=options | sql.options)


def filter_sql(rule: Mapping[str, Any], sql: FieldTranslator, line: int) -> str:
    """`{stage: Won}` as a condition. Other operators than equality and order stay in Lightdash's words."""
    [(name, value)] = rule.items()
    field = sql.field(name, line, any_case=True)
    if value is None or value in ("null", "NULL", "!null", "!NULL"):
        return f"{field} IS {'NOT ' * str(value).startswith('!')}NULL"
    if isinstance(value, str) and (comparison := _COMPARISON.fullmatch(value.strip())):
        return f"{field} {comparison[1]} {comparison[2]}"
    if (isinstance(value, str) and not _PLAIN_VALUE.fullmatch(value)) or not listed(value):
        return f"MATCHES_FILTER({field}, {_text(value)})"
    # Lightdash quotes a value or not by the dimension's type, so `true` and `'true'` are one.
    values = sorted({_text(str(own).lower() if isinstance(own, bool) else own) for own in listed(value)})
    return f"{field} IN ({', '.join(values)})" if values[1:] else f"{field} = {values[0]}"


def _text(value: Any) -> str:
    """A string literal that any dialect reads alike."""
    return literal(str(value).replace("%27", "%2527").replace("\\", "%5C").replace("'", "%27"))


def as_text(options: Mapping[str, Any]) -> dict[str, str]:
    """The options that are set, as text, so that `false` counts too."""
    return {key: json.dumps(own, sort_keys=True, default=str) for key, own in options.items() if own not in (None, {})}
