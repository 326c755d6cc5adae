"""Statements that run with one node and write the table of another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import ANY_NODE, UNKNOWN_PREFIX, Definition, name_of
from lineage_gate.model.wording import some_of

_SCRIPTS = ("pre_hook", "post_hook", "sql_header", "statements")
# A manifest has its hooks as templates.
_TABLE = r"""(?:\{\s*\{.{0,200}?\}\s*\}|[\w."`\[\]-])+"""
_WRITE = re.compile(
    r"\b(?:delete(?: from)?|update(?! set)|(?:insert|merge|copy|replace(?= into))"
    r"(?: or \w+)?(?: into| overwrite)?(?: table)?"
    r"|truncate(?: table)?|(?:create(?: or replace)?|drop|alter)(?: \w+)? (?:table|view)(?: if(?: not)? exists)?"
    rf"|swap with|rename to|(?:optimize|repair) table|refresh (?:table|materialized view))(?: only)? ({_TABLE})"
)
_RUNS_CODE = re.compile(r"(?:call|exec|execute|do|template)\b|\{\s*[{%]")
# These make something new, look after what there is, or last no longer than the session.
_CHANGES_NO_TABLE = re.compile(
    r"(?:create(?! or replace (?:schema|database))|grant|revoke|alter default privileges|alter \w+ \S+ owner to|comment"
    r"|analyze|vacuum|optimize|cluster|reindex|checkpoint|invalidate|(?:alter|drop) (?:index|statistics)|unload|export"
    r"|set(?! global)|reset|use|declare|alter (?:session|warehouse)|install|load(?! data)|attach|detach|pragma"
    r"|begin|start|commit|end|rollback|lock|show|describe|explain)\b|select [^(]*$|$"
)
_REPLACES_FUNCTION = re.compile(r"\bcreate or replace (?:secure |table )?(?:function|macro) [^(]{0,200}?(\w+)\W{0,2}\(")
_TEXT = re.compile(r"""(?s)\$ ?\$.*?\$ ?\$|"{3}.*?"{3}|'[^']*+'""")
_BY_REF = {"ref", "dbt_ref"}
_MOST_NAMED = 3


class HookTargets:
    """The old side's tables by name, and the statements that it ran."""

    def __init__(self, old: DiffSide) -> None:
        self._old = old
        self._usual: set[str] = set()
        self._unread = old.definitions()

    def is_usual(self, statement: str) -> bool:
        """Whether the project runs it already, as it does a hook that every model inherits."""
        while statement not in self._usual and (definition := next(self._unread, None)):
            self._usual.update(_less_name(own, definition) for own in _statements(definition))
        return statement in self._usual

    def _called(self, name: str, qualifiers: list[str]) -> set[str]:
        named = self._old.named(name, may_be_undeclared=_BY_REF.isdisjoint(qualifiers))
        tables = (own for own in named if own.aliases or own.kind == "source")
        return {own.id for own in tables if any(n.lower().rpartition(".")[2] == name for n in (own.name, *own.aliases))}

    def callers_of(self, statement: str) -> Iterator[str]:
        """The nodes that call a function which the statement replaces."""
        for name in _REPLACES_FUNCTION.findall(statement):
            call = re.compile(rf"\b{name}\W{{0,2}}\(", re.IGNORECASE)
            yield from (own.id for own in self._old.definitions() if any(call.search(sql.text) for sql in own.queries))

    def written_by(self, statement: str) -> Iterator[str]:
        for table in _WRITE.findall(statement):
            *qualifiers, name = ["", *re.findall(r"[^\W\d]\w*", re.sub(r",\s*v\w*\s*=.*", "", table).lower())]
            yield from (node for node in self._called(name, qualifiers) if self._may_be(node, qualifiers))

    def _may_be(self, node: str, qualifiers: list[str]) -> bool:
        """Whether the words before a table's name fit the node. A schema that only a profile gives fits any."""
        if _BY_REF.intersection(qualifiers):
            return not node.startswith("source.")
        definition = self._old.definition(node)
        if {"source", "dbt_source"}.intersection(qualifiers):
            return definition.kind == "source" and definition.name.lower().partition(".")[0] in qualifiers
        schemas = (definition.relation or definition.name).lower().split(".")[-2:-1]
        return not schemas or qualifiers[-1] in ("", "schema", *schemas)


def hook_writes(node: str, old: DiffSide, new: DiffSide, targets: HookTargets) -> Iterator[Cause]:
    """The tables of other nodes that an added, edited or removed statement writes."""
    was, now = (_statements(side.definition(node)) if node in side else set() for side in (old, new))
    definition = (new if node in new else old).definition(node)
    edited = sorted(was ^ now)
    if not edited or not definition.build:
        return
    if node not in old:
        edited = [statement for statement in edited if not targets.is_usual(_less_name(statement, definition))]
    reaches = {table for statement in edited for table in targets.written_by(statement)} - {node}
    if node not in old and any(UNKNOWN_PREFIX in statement for statement in edited):
        reaches |= {place.node for place in definition.reads if not definition.opaque}
    what = f"writes {some_of(sorted(map(name_of, reaches)), _MOST_NAMED)}"
    # An existing node's hooks are among its settings.
    if node not in old and any(map(_may_do_anything, edited)):
        reaches, what = {ANY_NODE}, "may write any table"
    elif callers := {own for statement in edited for own in targets.callers_of(statement)} - {node}:
        reaches, what = (
            reaches | callers,
            f"replaces a function of {some_of(sorted(map(name_of, callers)), _MOST_NAMED)}",
        )
    if reaches:
        message = f"a statement that runs with {definition.name} was edited and not checked: it {what}"
        place = (new if node in new else old).place(node)
        yield Cause("edit-unchecked", node, None, message, place, reaches=tuple(sorted(reaches)), content=(*edited,))


def has_other_statements(old: Definition, new: Definition) -> bool:
    return _statements(old) != _statements(new)


def _may_do_anything(script: str) -> bool:
    """Whether one of its statements is neither a write to a named table nor known to change none."""
    statements = map(str.strip, _TEXT.sub("''", script).split(";"))
    return any(_RUNS_CODE.match(own) or not (_WRITE.search(own) or _CHANGES_NO_TABLE.match(own)) for own in statements)


def _statements(definition: Definition) -> set[str]:
    scripts = (definition.settings.get(key) for key in _SCRIPTS if not definition.is_disabled)
    return {str(statement) for script in scripts if isinstance(script, list | tuple) for statement in script}


def _less_name(statement: str, definition: Definition) -> str:
    names = {definition.name.lower(), *(alias.rpartition(".")[2] for alias in definition.aliases)}
    return re.sub(r"\w+", lambda word: "" if word[0].lower() in names else word[0], statement)
