"""A posted manifest of the served project, laid over the repository. It counts for a node until that is edited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from lineage_gate.model import Definition, Lineage, digest, reachable
from lineage_gate.model.definition import BUILT_KINDS

NOT_COMPILED = "not-compiled"

Baseline = Mapping[str, str]
"""The `_fingerprint` of each node of the repository, at the time of a post."""


def declared(lineage: Lineage) -> dict[str, Definition]:
    """The definitions, less the sources that analysis would find again."""
    return {node: own for node, own in lineage.definitions.items() if own.closed or not own.implicit}


def _fingerprint(own: Definition | None) -> str:
    """Changes with any edit that reaches the node, through its file, a macro, a var or its properties."""
    if own is None:
        return ""
    logic = [sql.text for sql in own.queries], [(one.name, one.sql.text) for one in own.members]
    ingredients = sorted((str(key), one.digest) for key, one in own.ingredients.items())
    inputs = sorted(own.relations.items()), sorted(map(str, own.reads)), own.seed and own.seed.whole
    about = [(column.name, column.type) for column in own.columns], sorted(own.about.items()), own.tags
    return digest(own.source_digest, repr((logic, ingredients, inputs, about, sorted(own.settings.items()))))


def baseline_of(repository: Lineage) -> dict[str, str]:
    return {node: _fingerprint(own) for node, own in declared(repository).items()}


def has_same_code(first: Definition, second: Definition) -> bool:
    """Whether both were made from the same template and macros. A manifest does not record the values of vars."""
    macros = (key for key in first.ingredients.keys() & second.ingredients.keys() if key.kind == "macro")
    is_same_file = bool(first.source_digest) and first.source_digest == second.source_digest
    return is_same_file and all(first.ingredients[key].digest == second.ingredients[key].digest for key in macros)


def is_uncompiled(own: Definition) -> bool:
    return any(problem.code == NOT_COMPILED for problem in own.problems)


class OwnProject:
    def __init__(self, repository: Lineage, manifest: Lineage, baseline: Baseline) -> None:
        self._repository, self._manifest, self._baseline = repository, manifest, baseline
        self._own, self._posted = declared(repository), declared(manifest)
        self._is_compiled = not any(map(is_uncompiled, self._posted.values()))

    def _takes_post(self, node: str) -> bool:
        own, posted = self._own.get(node), self._posted.get(node)
        if own and posted:
            if self._manifest.nodes[node].analysis == "opaque":
                return False
            # dbt ran what cannot be rendered here, but only one branch of an incremental model.
            if has_same_code(own, posted) and (
                self._repository.nodes[node].analysis == "opaque" or own.incremental_sql
            ):
                return not own.incremental_sql
        # A manifest knows nothing of Cube's models, of other frameworks or of the config's consumers.
        elif own and not (self._is_compiled and own.kind in BUILT_KINDS and not own.framework):
            return False
        return self._baseline.get(node, "") == _fingerprint(own)

    def definitions(self) -> tuple[dict[str, Definition], set[str]]:
        """The definitions that count, and the ids of those among them that are the manifest's."""
        taken = set(filter(self._takes_post, {*self._own, *self._posted}))
        used = taken & self._posted.keys()
        # A model that the manifest lacks stays for as long as something of the repository's reads it.
        kept = set(reachable(self._own.keys() - taken, lambda node: self._parents(node) - used))
        definitions = {node: _named_as(self._own[node], self._posted.get(node)) for node in kept}
        definitions |= {node: _completed(self._posted[node], self._own.get(node)) for node in used}
        return dict(sorted(definitions.items())), used

    def _parents(self, node: str) -> set[str]:
        own = self._own[node]
        return {parent for parent in (*own.relations.values(), *(one.node for one in own.reads)) if parent in self._own}


def _named_as(own: Definition, posted: Definition | None) -> Definition:
    """The repository's definition with its table's full name, which only dbt knows, unless an edit has moved it."""
    if posted is None or any(own.settings.get(key) != posted.settings.get(key) for key in ("schema", "database")):
        return own
    if own.relation.lower().rpartition(".")[2] != posted.relation.lower().rpartition(".")[2]:
        return own
    return replace(own, relation=posted.relation, aliases=tuple(dict.fromkeys(own.aliases + posted.aliases)))


def _completed(posted: Definition, own: Definition | None) -> Definition:
    """The manifest's definition with what only the repository has, such as the columns in a seed's file."""
    if own is None:
        return posted
    posted = replace(posted, aliases=tuple(dict.fromkeys(posted.aliases + own.aliases)))
    if posted.kind not in ("seed", "source"):
        return posted
    names = {column.name.lower() for column in own.columns}
    added = (column for column in posted.columns if column.name.lower() not in names)
    return replace(posted, columns=(*own.columns, *added), closed=own.closed)
