"""The member of each of a view's fields."""

from __future__ import annotations

from typing import Any

from lineage_gate.model import digest
from lineage_gate.readers.semantic.bi.lookml.cubes.references import LookmlSql
from lineage_gate.readers.semantic.bi.lookml.filter_expressions import filter_test, plain_literal
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import KEY_MEMBER, LookmlView, ViewField
from lineage_gate.readers.semantic.drafts import Formula, Part
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.readers.semantic.sql_text import AGGREGATES, aggregate, at_grain, closed
from lineage_gate.sql.semantic.references import OWN_TABLE, UNKNOWN, Reference

COMPARED_KEYS = {
    *("type", "sql", "sql_start", "sql_end", "sql_latitude", "sql_longitude", "sql_distinct_key", "case", "tiers"),
    *("bins", "style", "timeframes", "intervals", "convert_tz", "datatype", "case_sensitive", "filters", "list_field"),
    *("percentile", "precision", "direction", "approximate", "approximate_threshold", "start_location_field", "units"),
    *("end_location_field", "based_on", "based_on_time", "period", "kind", "value_to_date", "default_value", "alias"),
    *("allow_approximate_optimization", "order_by_field", "required_fields", "primary_key", "allowed_value"),
}
_SAME_TYPES = {"int": "number", "zipcode": "string", "avg": "average", "avg_distinct": "average_distinct"}
_SAME_TYPES |= {"date": "date_date", "datetime": "date_time"}
_PLAIN_TYPES = ("string", "number", "yesno", "unquoted")
_OVER_RESULTS = ("running_total", "percent_of_total", "percent_of_previous")
_DEFAULTS = {
    **dict.fromkeys(("approximate", "allow_approximate_optimization", "value_to_date"), "no"),
    **{"convert_tz": "yes", "datatype": "timestamp", "style": "classic", "direction": "row", "precision": "6"},
    **{"kind": "previous", "units": "miles"},
}
_OF_AGGREGATES = ("percentile", "precision", "approximate", "approximate_threshold", "allow_approximate_optimization")


class FieldReader:
    """Makes the members of one view."""

    def __init__(self, view: LookmlView, sql: LookmlSql) -> None:
        self._view, self._sql = view, sql
        self._parameters: list[str] = []
        self._translated: dict[tuple[str, int, str], tuple[str, list[str]]] = {}
        """The timeframes of a group share its SQL."""

    def parts(self) -> dict[str, Part]:
        parts = {name: self._part(field) for name, field in self._view.fields.items()}
        for field in self._view.fields.values():
            for name, own in field.companions().items():
                others = ", ".join(self._sql.field(other, own) for other in sorted(own.items))
                formula = Formula(f"QUERIED_WITH({others})", [], [], [])
                parts[name] = Part(name, "join", own.line, formula, path=own.path)
        blocks = (own.block.get("primary_key") for own in self._view.fields.values() if own.block.key == "dimension")
        if written := next((own for own in blocks if own and own.text == "yes"), None):
            formula = Formula(f"PRIMARY_KEY({', '.join(self._view.primary_key)})", [], [], [])
            parts[KEY_MEMBER] = Part(KEY_MEMBER, "join", written.line, formula, path=written.path)
        return parts

    def _part(self, field: ViewField) -> Part:
        block = field.block
        # A field that a refinement or a child view gives other SQL is best shown there.
        home = sql if (sql := block.get("sql")) and sql.path != block.path else block
        part = Part(field.name, "measure" if block.key == "measure" else "dimension", home.line, path=home.path)
        for own in block.inner:
            if own.key in COMPARED_KEYS and own.key not in ("timeframes", "intervals", "alias"):
                for item in own.inner or [own]:
                    key = digest(own.key, item.spelled())[:6]
                    part.key_lines[key] = item.line
                    part.key_paths |= {key: item.path} if item.path != home.path else {}
        kind = block.value("type", "string")
        kind = _SAME_TYPES.get(kind, kind)
        part.type = kind if kind in _PLAIN_TYPES and not field.variant else None
        self._parameters = []
        try:
            formula = self._measure(block, kind) if block.key == "measure" else self._dimension(field, kind)
            options = {**formula.options, **_options(block, "case_sensitive")}
            if default := block.get("default_value"):
                options["default_value"] = self._sql.filled(default)
            if required := block.listed("required_fields"):
                options["required_fields"] = ", ".join(sorted(required))  # A query is grouped by these too.
            part.formula = Formula(formula.sql, [*formula.filters], self._parameters, [], options)
        except Malformed as fault:
            content = digest(*(own.spelled() for own in block.inner if own.key in COMPARED_KEYS))[:8]
            part.formula = Formula(str(Reference(UNKNOWN, f"invalid #{content}")), [], [], [])
            self._view.report("invalid-definition", f"in `{block.text}`, {fault.cause}.", block, content)
        return part

    def _expression(self, block: Parameter, key: str = "sql") -> str:
        if (written := block.get(key)) is None:
            if key != "sql":
                raise Malformed(f"`{key}` is missing. Add it", block.line)
            # What the unseen original says is not known. Otherwise Looker takes the column of the field's name.
            return "INHERITED_SQL()" if self._view.merged.is_partial else f"{Reference(OWN_TABLE)}.{block.text}"
        if (place := (written.path, written.line, written.text)) not in self._translated:
            self._translated[place] = self._sql.expression(written), self._sql.parameters(written)
        sql, parameters = self._translated[place]
        self._parameters += parameters
        return sql

    def _field(self, block: Parameter, key: str) -> str:
        if (written := block.get(key)) is None:
            raise Malformed(f"`{key}` is missing. Add it", block.line)
        return self._sql.field(written.text, written)

    def _dimension(self, field: ViewField, kind: str) -> Formula:
        block = field.block
        if block.key == "parameter" or (block.key == "filter" and not block.get("sql")):
            return Formula(
                f"ASKED_FOR({plain_literal(block.text)})", options={} if kind in _PLAIN_TYPES else {"type": kind}
            )
        if kind.startswith("duration"):
            ends = ", ".join(closed(self._expression(block, key)) for key in ("sql_start", "sql_end"))
            unit = field.variant or kind.removeprefix("duration_")
            return Formula(
                f"DURATION_IN({plain_literal(unit)}, {ends})", options=_options(block, "convert_tz", "datatype")
            )
        if field.variant or kind.startswith("date_"):
            return self._time(block, field.variant or kind.removeprefix("date_"))
        if kind == "location":
            point = (closed(self._expression(block, key)) for key in ("sql_latitude", "sql_longitude"))
            return Formula(f"GEO_POINT({', '.join(point)})")
        if kind == "distance":
            ends = ", ".join(self._field(block, key) for key in ("start_location_field", "end_location_field"))
            return Formula(f"DISTANCE_BETWEEN({ends})", options=_options(block, "units"))
        sql = self._case(case) if (case := block.get("case")) else self._expression(block)
        if kind in ("tier", "bin"):
            bounds = [_number(own) for own in block.listed("tiers") or block.listed("bins")]
            return Formula(sql, options={"tiers": ", ".join(bounds) or "none", **_options(block, "style")})
        return Formula(sql, options={} if kind in _PLAIN_TYPES else {"type": kind})

    def _time(self, block: Parameter, timeframe: str) -> Formula:
        sql = self._expression(block)
        if timeframe == "raw":
            return Formula(
                sql, options=_options(block, "datatype") if block.value("datatype").startswith("epoch") else {}
            )
        options = _options(block, "convert_tz", "datatype")
        if options.get("datatype") in ("date", "yyyymmdd"):
            options.pop("convert_tz", None)  # A date has no time zone.
        return Formula(at_grain(closed(sql), timeframe), options=options)

    def _case(self, case: Parameter) -> str:
        if not (whens := case.all("when")):
            raise Malformed("`case` has no `when`. Add one", case.line)
        arms = (f"WHEN {closed(self._expression(own))} THEN {plain_literal(own.value('label'))}" for own in whens)
        return f"CASE {' '.join(arms)} {f'ELSE {plain_literal(other.text)}' if (other := case.get('else')) else ''} END"

    def _measure(self, block: Parameter, kind: str) -> Formula:
        options: dict[str, Any] = {}
        plain = kind if kind == "count_distinct" else kind.removesuffix("_distinct")
        if kind == "count":
            sql = "COUNT(*)"  # Looker counts rows, whatever `sql` says.
        elif kind == "list":
            sql = f"LIST_OF({self._field(block, 'list_field')})"
        elif kind == "period_over_period":
            sql = f"EARLIER_PERIOD({self._field(block, 'based_on')}, {self._field(block, 'based_on_time')})"
            options = _options(block, "period", "kind", "value_to_date")
        elif kind in _OVER_RESULTS:
            sql, options = f"{kind.upper()}({closed(self._expression(block))})", _options(block, "direction")
        elif plain in AGGREGATES:
            sql, options = aggregate(plain, self._expression(block)), _options(block, *_OF_AGGREGATES)
            if block.get("sql_distinct_key"):
                sql = f"ONCE_FOR_EACH({sql}, {closed(self._expression(block, 'sql_distinct_key'))})"
            elif plain != kind:
                sql = f"ONCE_FOR_EACH({', '.join([sql, *self._view.primary_key])})"
        elif kind.startswith("date_"):
            sql, options = (time := self._time(block, kind.removeprefix("date_"))).sql, dict(time.options)
        else:
            sql, options = self._expression(block), {} if kind in _PLAIN_TYPES else {"type": kind}
        return Formula(sql, [test for own in block.all("filters") for test in self._tests(own)], options=options)

    def _tests(self, filters: Parameter) -> list[str]:
        """The conditions of `filters: [status: "paid"]`, or of the older `filters: {field: status value: "paid"}`."""
        pairs = [(own.key, own) for own in filters.inner]
        if {key for key, _ in pairs} == {"field", "value"}:
            pairs = [(filters.value("field"), own) for own in filters.all("value")]
        tests = ((self._sql.field(name, written), self._sql.filled(written)) for name, written in pairs if name)
        return [filter_test(sql, value) for sql, value in tests if value.strip()]


def _options(block: Parameter, *keys: str) -> dict[str, Any]:
    """The values of these keys, less those that are Looker's defaults."""
    written = {own.key: own.text for own in block.inner if own.key in keys}
    return {key: text for key, text in written.items() if text != _DEFAULTS.get(key)}


def _number(text: str) -> str:
    try:
        return f"{float(text):.15g}"
    except ValueError:
        return text
