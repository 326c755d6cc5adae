"""A definition's statements to the one relation that they leave behind.

Besides SQL, a stored script holds the directives that `sql.scripts.directives` describes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from lineage_gate.model import Definition
from lineage_gate.sql.parsing import Unanalysable, parse
from lineage_gate.sql.plan import Call, Condition, Query, Subquery, project
from lineage_gate.sql.resolve.context import Context, Environment
from lineage_gate.sql.resolve.inserts import insert, insert_into_several
from lineage_gate.sql.resolve.queries import with_ctes
from lineage_gate.sql.resolve.schemas import alter, create
from lineage_gate.sql.resolve.session import Session, unsupported
from lineage_gate.sql.resolve.sources import table_name
from lineage_gate.sql.resolve.spelling import Spellings
from lineage_gate.sql.resolve.targets import Target, part_of
from lineage_gate.sql.resolve.updates import delete, deleted_rows, merge, update
from lineage_gate.sql.scripts import directives
from lineage_gate.sql.scripts.actions import Action, Alter, Assign, Create, Drop, Read, Unknown, Write
from lineage_gate.sql.scripts.dml import standard_spelling
from lineage_gate.sql.scripts.names import Name
from lineage_gate.sql.scripts.statements import read_statement
from lineage_gate.sql.scripts.words import Words, digest_of, read_words

_ALIAS_FROM_TEMPLATE = re.compile(r"\b[aA][sS] \w*jinja__\w*+(?!\()")
_QUERY = re.compile(r"\s*(\(|(select|with)\b)", re.IGNORECASE)


def resolve_definition(text: str, definition: Definition, context: Context, *, exact: bool) -> Query:
    context.has_unknown_names = definition.unverifiable or bool(_ALIAS_FROM_TEMPLATE.search(text))
    if ";" not in text and _QUERY.match(text):
        parsed = parse(text, context.dialect)
        if isinstance(query := parsed.statements[0], exp.Query) and not query.args.get("into"):
            context.spellings = Spellings(parsed) if exact else None
            return context.resolve_query(query, Environment(context))
    return _Script(definition, context, exact=exact).run(read_words(text, context.dialect))


def _separated(words: Words) -> Iterator[Words]:
    start = 0
    for index in [*(index for index, word in enumerate(words) if word.key == ";"), len(words)]:
        if index > start:
            yield words[start:index]
        start = index + 1


class _Script:
    def __init__(self, definition: Definition, context: Context, *, exact: bool) -> None:
        self._context = context
        self._session = Session(definition, context, exact=exact)
        self._result: Query | str | None = None
        """The last query, or the key of the last table written."""

    def run(self, words: Words) -> Query:
        session, context = self._session, self._context
        for statement in _separated(words):
            if directives.is_next_script(statement):
                session.script += 1
            elif condition := directives.read_guard(statement):
                session.guards.append(Call("guard", [session.value(condition)]))
            else:
                assignment = directives.read_assignment(statement, context.dialect)
                for action in [assignment] if assignment else read_statement(statement, context.dialect):
                    self._apply(action, statement)
                session.guards = []
        if isinstance(self._result, str) and session.definition.id in session.states:
            self._result = session.definition.id
        if self._result is None or (isinstance(self._result, str) and self._result not in session.states):
            cause = "it holds no query" if words else "it is empty"
            raise Unanalysable("parse-error", f"cannot analyse `{session.definition.name}`: {cause}.")
        query = session.finished(self._result) if isinstance(self._result, str) else self._result
        # What the script sets and no expression was seen to read, such as a time zone, may decide anything.
        if unread := sorted(context.variables.keys() - context.variables_read):
            query = project(query)
            query.effects += [Call(f"set:{name}", [context.variables[name]]) for name in unread]
        return query

    def _apply(self, action: Action, words: Words) -> None:
        session = self._session
        if isinstance(action, Read):
            if isinstance(self._result, Query):
                message = f"cannot analyse `{session.definition.name}`: it holds several queries."
                raise Unanalysable("parse-error", message, words[0].start)
            self._result = query = session.query(action.query)
            if session.guards:
                self._result = select = project(query)
                select.where = session.guards
        elif isinstance(action, Create):
            self._result = create(action, session)
        elif isinstance(action, Alter):
            self._result = alter(action, session)
        elif isinstance(action, Drop):
            for name in action.names:
                session.forget(name)
        elif isinstance(action, Write):
            self._write(action, words)
            self._result = session.key(action.names[0])
        elif isinstance(action, Assign):
            self._assign(action)
        elif isinstance(action, Unknown) and action.code == "dynamic-sql":
            raise Unanalysable(action.code, directives.DYNAMIC_SQL, words[0].start)
        else:
            session.parse(words)
            raise unsupported(words)

    def _assign(self, action: Assign) -> None:
        session, context = self._session, self._context
        whole = session.value(action.value) if action.value else Call("null")
        for position, name in enumerate(action.names):
            value = part_of(whole, position, len(action.names))
            parts = [kind] if (kind := context.variable(f"{name}.type")) else []
            # Under a condition, or from a query that finds no row, the variable keeps its value.
            if session.guards or (isinstance(whole, Subquery) and name in context.variables):
                parts += [context.variables.get(name) or Call("null"), *map(Condition, session.guards)]
            context.variables[name] = Call("assigned", [value, *parts], "carry", value.node) if parts else value

    def _write(self, action: Write, words: Words) -> None:
        session = self._session
        if action.how == "dml":
            self._change(standard_spelling(words), action.names)
        for name in action.names if action.how != "dml" else ():
            target = Target(name, session)
            if action.how == "truncate" and not any(word.key == "PARTITION" for word in words):
                target.empty()
            else:
                target.affect(Call(f"{action.how}:{digest_of(words, self._context.dialect)}"))

    def _change(self, words: Words, names: Sequence[Name]) -> None:
        session = self._session
        node = session.parse(words)
        session.says_default = any(word.key == "DEFAULT" for word in words)
        clause = node.args.get("with_")
        deleting = [cte for cte in (clause.expressions if clause else []) if isinstance(cte.this, exp.Delete)]
        emptied = {cte: table_name(cte.this.this) for cte in deleting}
        names = [name for name in names if name not in emptied.values()] or names[-1:]
        for name in [*names, *(own for own in emptied.values() if session.key(own) == session.definition.id)]:
            session.state(name)
        environment = session.environment(words, names if isinstance(node, exp.Insert) and not deleting else ())
        returned = {cte.alias.lower(): deleted_rows(cte.this, environment) for cte in deleting}
        for cte, name in emptied.items():
            if session.key(name) in session.states:
                delete(cte.this, [name], session, environment)
        environment = with_ctes(node, replace(environment, ctes={**environment.ctes, **returned}))
        if isinstance(node, exp.MultitableInserts) and all(
            part.expression for part in node.expressions if isinstance(part, exp.Insert)
        ):
            insert_into_several(node, session, environment)
        elif isinstance(node, exp.Update) and (len(names) == 1 or not node.args.get("returning")):
            update(node, names, session, environment)
        elif len(names) > 1:
            raise unsupported(words)
        elif isinstance(node, exp.Insert):
            insert(node, session, environment)
        elif isinstance(node, exp.Delete):
            delete(node, names, session, environment)
        elif isinstance(node, exp.Merge) and all(when.args.get("then") for when in node.args["whens"].expressions):
            merge(node, names, session, environment)
        else:
            raise unsupported(words)
