"""A cube or metric as a plan: a select over its base query with one output for each member."""

from __future__ import annotations

from lineage_gate.model import Definition
from lineage_gate.sql.parsing import parse
from lineage_gate.sql.plan import Call, Catalog, Output, Problem, Query, Select, Source
from lineage_gate.sql.resolve.context import Context, Environment
from lineage_gate.sql.resolve.expressions import resolve
from lineage_gate.sql.resolve.queries import resolve_query
from lineage_gate.sql.resolve.sources import scope_over
from lineage_gate.sql.resolve.spelling import Spellings
from lineage_gate.sql.resolve.statements import resolve_script


def resolve_members(definition: Definition, catalog: Catalog, *, exact: bool) -> tuple[Query, list[Problem]]:
    context = Context(definition.dialect, catalog, resolve_query)
    select = Select()
    select.standalone = True
    if definition.sql:
        parsed = parse(definition.sql.text, definition.dialect)
        context.spellings = Spellings(parsed) if exact else None
        select.source = Source(resolve_script(parsed, definition, context), (definition.name.lower(),))
    scope = scope_over(select, Environment(context))
    for member in definition.members:
        parsed = parse(member.sql.text, definition.dialect)
        context.spellings = Spellings(parsed) if exact else None
        reported, node = len(context.problems), parsed.statements[0]
        value = Call(f"{member.role}:{sorted(member.settings.items())}", [resolve(node, scope)], node=node)
        select.outputs.append(Output(member.name, value, node))
        context.problems[reported:] = [p._replace(member=member.name) for p in context.problems[reported:]]
    return select, context.problems
