"""`on-run-start` and `on-run-end`: statements that run while the project is built, and belong to no node."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lineage_gate.model import ANY_NODE, FilePart, Lineage, digest
from lineage_gate.readers.dbt.definitions.indirect_code import CREATES_FUNCTION
from lineage_gate.readers.dbt.definitions.ingredients import code_digest, untaken_branches
from lineage_gate.readers.dbt.definitions.render_cache import RenderCache
from lineage_gate.readers.dbt.definitions.settings import is_housekeeping
from lineage_gate.readers.dbt.definitions.tables import hook_text
from lineage_gate.readers.dbt.jinja.helpers import Return
from lineage_gate.readers.dbt.jinja.renderer import NodeRenderer
from lineage_gate.readers.dbt.jinja.warehouse import NeedsNeighbours, mentions
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.dbt.project.packages import Package
from lineage_gate.readers.dbt.project.resources import Resource
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.yaml_values import line_of, listed
from lineage_gate.sql.scripts.splitting import Routine, split
from lineage_gate.sql.scripts.words import read_words, text_of
from lineage_gate.sql.syntax.lexer import plain_words

# What dbt gives to `on-run-end`, where a loop over it often grants access.
_SCHEMAS = "{% set schemas, database_schemas = [target.schema], [(target.database, target.schema)] %}"
_CREATES_A_SCHEMA = re.compile(r"create schema [^;]*")
_WRITES_A_TABLE = re.compile(
    r"(?:insert|update|delete|merge|truncate|copy|(?:create|drop|alter) (?:\w+ )*?(?:table|view))\b"
)


class _RunHook(NamedTuple):
    statements: list[str] | None
    """Those that may change data. None if they are not known."""
    relations: dict[str, str]
    digest: str
    other_branches: str
    """A digest of the branches that are known not to run. Empty if there are none."""
    is_repeatable: bool = True


def run_hook_parts(package: Package, survey: Survey, cache: RenderCache) -> Iterator[FilePart]:
    for key in ("on-run-start", "on-run-end"):
        subject, line = f"{package.name}.{key}" if package.root else key, line_of(package.settings, key)
        for text in map(hook_text, listed(package.settings.get(key))):
            resource = Resource("model", key, package, package.path or "", (package.name, key), code=text)
            hook = cache.result(resource, None, partial(_rendered, resource), _RunHook)
            if hook.statements != []:
                changed = (
                    node for own in hook.statements or () for node in changed_by(own, hook.relations, survey.lineage)
                )
                nodes = sorted(set(changed)) if hook.statements else [ANY_NODE]
                why = "what a run hook does to tables is not worked out"
                yield FilePart(resource.path, "unchecked", why, subject, hook.digest, line, tuple(nodes))
            if hook.other_branches:
                why = "this target, vars and env do not take the edited branch"
                yield FilePart(
                    resource.path, "other-branch", why, f"{subject} (other branches)", hook.other_branches, line
                )


def _rendered(hook: Resource, dbt: DbtProject, *_: object) -> _RunHook:
    resource = replace(hook, code="")
    context = NodeRenderer(dbt, resource, None)
    statements = _statements(context, hook.text)
    untaken = [branches.digest for branches in untaken_branches([context])]
    other_branches = digest(*untaken) if untaken and not context.steered else ""
    # Where an unknown value chose the branch, the others may well be the ones that run.
    if statements is None or (context.steered and (untaken or any(statements))):
        return _RunHook(None, {}, code_digest(dbt, resource, hook.text), other_branches)
    return _RunHook(statements, context.relations, digest(*statements), other_branches)


def _statements(context: NodeRenderer, text: str) -> list[str] | None:
    """The hook's statements that may change data. None if it cannot be rendered."""
    try:
        with context:
            rendered = context.render(_SCHEMAS + text).text
    except (Exception, Return, NeedsNeighbours):
        return None
    statements = (plain_words(sql, context.dialect) for sql in (*context.warehouse.statements, rendered))
    others = (other for own in statements for other in _without_functions(own, context.dialect))
    return list(filter(changes_data, others))


def changes_data(statement: str) -> bool:
    return bool(statement) and not (is_housekeeping(statement) or _CREATES_A_SCHEMA.fullmatch(statement))


def _without_functions(script: str, dialect: str) -> list[str]:
    """The script less the functions that it creates, which are compared as ingredients of their callers."""
    if not CREATES_FUNCTION.search(script):
        return [script]
    statements = split(read_words(script, dialect), dialect).statements
    others = (own for own in statements if not (isinstance(own, Routine) and own.kind == "function" and own.name))
    return [plain_words(text_of(own.words), dialect) for own in others]


def changed_by(statement: str, relations: Mapping[str, str], lineage: Lineage) -> Sequence[str]:
    """The nodes whose tables a write names. Any other statement, such as SET or CALL, may change every table."""
    if not all(_WRITES_A_TABLE.match(own.strip()) for own in statement.split(";")):
        return [ANY_NODE]
    words = set(re.findall(r"\w+", statement))
    named = [own.id for own in lineage.definitions.values() if any(n.rpartition(".")[2] in words for n in own.aliases)]
    return [*named, *(node for name, node in relations.items() if mentions(statement, name))]
