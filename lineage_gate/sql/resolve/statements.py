"""A definition's statements to the one relation that they leave behind."""

from __future__ import annotations

from lineage_gate.model import Definition
from lineage_gate.sql.parsing import Parsed, Unanalysable, offset_of
from lineage_gate.sql.plan import Query
from lineage_gate.sql.resolve.context import Context, Environment


def resolve_script(parsed: Parsed, definition: Definition, context: Context) -> Query:
    if len(parsed.statements) != 1:
        cause = "it holds several statements" if parsed.statements else "it is empty"
        offset = offset_of(parsed.statements[1]) if parsed.statements else 0
        raise Unanalysable("parse-error", f"cannot analyse `{definition.name}`: {cause}.", offset or 0)
    return context.resolve_query(parsed.statements[0], Environment(context))
