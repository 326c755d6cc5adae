"""Translating LookML's references, such as `${TABLE}.amount` and `${customers.region}`, into `Reference`s."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lineage_gate.readers.semantic.bi.liquid import has_liquid, plain_expression
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, ViewField
from lineage_gate.readers.semantic.sql_text import literal
from lineage_gate.sql import tidy
from lineage_gate.sql.semantic.references import BASE_OF, MISSING, OWN_TABLE, Masked, Reference, rewrite_names

_REFERENCE = re.compile(r"\$\{(?:([\w ]+)\.)?([\w ]+)(?:::([\w ]+))?\}")
_OWN_REFERENCE = re.compile(r"\$\{[^{}]*\}")
_CONSTANT = re.compile(r"@\{\s*(\w+)\s*\}")
_COMMENT = re.compile(r"--|/\*|#|//")
_QUALIFIER = re.compile(r"""(?<![\w.{])(\w+)["`]?\.["`\w]""")
_PARAMETER = re.compile(r"\bparameter\s+([\w.]+)\s*-?%\}|([\w.]+)\._parameter_value")
_AFTER_A_TABLE = (
    "where|on|using|group|order|having|limit|union|except|intersect|qualify|join|left|right|inner|full|cross"
)
_ALIAS = re.compile(rf"\s+(?!(?:{_AFTER_A_TABLE})\b)[\w\"`]", re.IGNORECASE)
_OWN_TABLE = str(Reference(OWN_TABLE))


class Surroundings(NamedTuple):
    """What the SQL of a view can name outside it."""

    files: LookmlFiles
    views_named: Callable[[str], Sequence[LookmlView]]
    words: set[str]
    """In lower case, every word that may be a view's name or alias."""
    table_of: Callable[[LookmlView], str | None]
    """A view's table or query, as it may follow FROM. None if it has none, or if it includes itself."""


class LookmlSql:
    """Translates the SQL of one view, and reports on its draft the references that mean nothing."""

    def __init__(self, view: LookmlView, around: Surroundings) -> None:
        self._view, self._around = view, around
        self.looks_outside = False
        """Whether what it has given may depend on other files than those that define the view."""
        self._faults: dict[str, tuple[str, str, bool]] = {}
        """By its placeholder, each reference that means nothing: a code, a cause, and whether that is certain."""

    def expression(self, written: Parameter) -> str:
        text = self.filled(written)
        if has_liquid(text):
            text = plain_expression(text, self._view.draft.dialect, written.line, self.choices)
        sql = self._without_comments(_REFERENCE.sub(self._translated, text)).strip()
        self._report(sql, written)
        qualifiers = _QUALIFIER.findall(_OWN_REFERENCE.sub(" ", sql))
        self.looks_outside |= bool(qualifiers)
        if any(own.lower() in self._around.words for own in qualifiers):
            sql = rewrite_names(sql, self._view.draft.dialect, self._qualified)
        return sql or "NULL"

    def query(self, text: str, written: Parameter) -> str:
        """Translates text that has no Liquid left, and keeps its lines."""
        sql = _REFERENCE.sub(self._translated, text)
        if self._faults:
            self._report(self._without_comments(sql), written)
        return sql

    def field(self, name: str, written: Parameter) -> str:
        """The SQL for a field that a parameter names without `${}`."""
        owner, _, own = name.strip("${} ").rpartition(".")
        self._report(sql := self._field(owner, own), written)
        return sql

    def find(self, name: str) -> tuple[LookmlView, ViewField] | None:
        owner, _, own = name.strip("${} ").rpartition(".")
        views = self._views(owner)
        return next(((view, field) for view in views if (field := view.field_named(own))), None)

    def filled(self, written: Parameter) -> str:
        """Its text with the constants filled in. One that is not defined stays as a plain word."""
        text = written.text
        return _CONSTANT.sub(r"\1", self._around.files.filled(text, written.path)) if "@{" in text else text

    def parameters(self, written: Parameter) -> list[str]:
        """References to the `parameter` fields that its Liquid reads."""
        text = self.filled(written)
        found = (
            (self.find("".join(names)) for names in _PARAMETER.findall(text)) if "{%" in text or "{{" in text else ()
        )
        return [view.draft.reference(own.name) for view, own in filter(None, found) if own.block.key == "parameter"]

    def choices(self, parameter: str) -> list[str]:
        """The values that an unquoted parameter may put into the SQL."""
        found = self.find(parameter)
        allowed = found[1].block.all("allowed_value") if found and found[1].block.value("type") == "unquoted" else ()
        return [self.filled(value) for own in allowed if (value := own.get("value"))]

    def _views(self, name: str) -> Sequence[LookmlView]:
        self.looks_outside |= bool(name)
        return self._around.views_named(name) if name else [self._view]

    def _without_comments(self, sql: str) -> str:
        if not _COMMENT.search(sql):
            return sql
        masked = Masked(sql)
        return masked.restore(tidy(masked.text, self._view.draft.dialect).text)

    def _translated(self, found: re.Match[str]) -> str:
        owner, name, kind = (word.replace(" ", "") for word in found.groups(""))
        if name == "TABLE" and not owner:
            return _OWN_TABLE
        if name == "SQL_TABLE_NAME":
            return self._table(owner, has_alias=_ALIAS.match(found.string, found.end()) is not None)
        sql = self._field(owner, name)
        return f"AS_TYPE({sql}, {literal(kind)})" if kind else sql

    def _table(self, owner: str, *, has_alias: bool) -> str:
        views = self._views(owner)
        self.looks_outside = True
        view = next((own for own in views if own.name == owner), next(iter(views), None))
        if view is None:
            return self._missing_view(owner)
        if (table := self._around.table_of(view)) is None:
            return self._fault(
                "cycle", owner, f"the table of `{owner or view.name}` includes itself, or is too large", True
            )
        return f"{table} AS {view.name}" if table.startswith("(") and not has_alias else table

    def _field(self, owner: str, name: str) -> str:
        views = self._views(owner)
        if not views:
            return self._missing_view(owner)
        if found := [sql for view in views if (sql := view.reference(name))]:
            return f"ONE_OF({', '.join(found)})" if found[1:] else found[0]
        label, files = f"{owner}.{name}" if owner else name, self._around.files
        is_certain = not any(own.merged.is_partial or files.may_be_unseen(label, own.merged.home) for own in views)
        return self._fault("unknown-column", label, f"there is no field `{label}`", is_certain)

    def _missing_view(self, name: str) -> str:
        is_certain = not self._around.files.may_be_unseen(name, self._view.merged.home)
        return self._fault("unknown-relation", name, f"there is no view `{name}`", is_certain)

    def _fault(self, code: str, name: str, cause: str, is_certain: bool) -> str:
        self.looks_outside = True
        self._faults[sql := str(Reference(MISSING, name))] = code, cause, is_certain
        return sql

    def _report(self, sql: str, written: Parameter) -> None:
        """Reports the faults that are still in the SQL, and so not those in its comments."""
        for placeholder, (code, cause, is_certain) in self._faults.items():
            if placeholder in sql:
                remedy = (
                    "Restore it, or point this at something else." if is_certain else "It may be in an unread file."
                )
                self._view.report(code, f"{cause}. {remedy}", written, cause, broken=is_certain)
        self._faults.clear()

    def _qualified(self, names: Sequence[str]) -> tuple[str, int] | None:
        """Looker gives each table its view's alias, so that qualifies columns without `${}` too."""
        views = self._around.views_named(names[0]) or self._around.views_named(names[0].lower()) if names[1:] else ()
        if self._view in views:
            return _OWN_TABLE, 1
        # A column that holds a struct may have the name of a view.
        if not views or self._view.field_named(names[0]):
            return None
        other = views[0]
        if self._around.table_of(other) is None or other.draft.opaque_digest:
            return other.reference(names[1]) or str(Reference(MISSING, ".".join(names[:2]))), 2
        return str(Reference(BASE_OF + other.draft.name, names[1])), 2
