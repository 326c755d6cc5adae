"""A posted manifest of the served project, laid over the repository. For each node, the later of the two counts."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lineage_gate.model import Definition, Lineage, digest, reachable
from lineage_gate.model.definition import BUILT_KINDS

NOT_COMPILED = "not-compiled"

Baseline = Mapping[str, str]
"""The nodes for which the manifest counts, each with the repository's `_fingerprint` of it at the time of the post."""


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


def edited_files(own: Definition, posted: Definition | None) -> list[str]:
    """The node's own file and those of its macros, where they differ from what the manifest was made from."""
    if posted is None or not own.source_digest:
        return [own.path]
    macros = ((one, posted.ingredients.get(key, one)) for key, one in own.ingredients.items() if key.kind == "macro")
    return [own.path] * (own.source_digest != posted.source_digest) + [
        one.path for one, other in macros if one.digest != other.digest
    ]


def _files_of_vars(own: Definition) -> list[str]:
    """A manifest does not record the values of vars, so these files may differ with no sign of it."""
    return [one.path for key, one in own.ingredients.items() if key.kind == "var" and one.path]


def _folder_if_gone(root: Path, posted: Definition | None) -> list[str]:
    """The folder of a model whose file the repository lacks. Deleting a file changes its folder's time."""
    is_gone = posted and posted.kind in BUILT_KINDS and not posted.package and not os.path.lexists(root / posted.path)
    return [posixpath.dirname(posted.path)] if posted and is_gone else []


def is_uncompiled(own: Definition) -> bool:
    return any(problem.code == NOT_COMPILED for problem in own.problems)


def _is_later(file: Path, time: float | None) -> bool:
    with suppress(OSError, ValueError):
        return time is not None and file.stat().st_mtime > time
    return False


class OwnProject:
    def __init__(self, repository: Lineage, manifest: Lineage) -> None:
        self._repository, self._manifest = repository, manifest
        self._own, self._posted = declared(repository), declared(manifest)

    def baseline(self, folder: Path, written: float | None, earlier: tuple[Lineage, Baseline] | None) -> Baseline:
        """The baseline of a new post. It leaves out what was edited after dbt wrote the manifest."""
        nodes = set(self._posted)
        if not any(map(is_uncompiled, self._posted.values())):
            # A manifest knows nothing of Cube's models, of other frameworks or of the config's consumers.
            nodes |= {node for node, own in self._own.items() if own.kind in BUILT_KINDS and not own.framework}
        baseline = {}
        for node in sorted(nodes):
            own, posted = self._own.get(node), self._posted.get(node)
            files = [*edited_files(own, posted), *_files_of_vars(own)] if own else _folder_if_gone(folder, posted)
            if any(_is_later(folder / path, written) for path in files):
                continue
            # To say the same again does not undo an edit that was made since it was first said.
            was_overtaken = earlier and earlier[1].get(node) != _fingerprint(own)
            is_repeat = earlier and _fingerprint(earlier[0].definitions.get(node)) == _fingerprint(posted)
            if not (was_overtaken and is_repeat) or (written and self._has_same_code(node)):
                baseline[node] = _fingerprint(own)
        return baseline

    def undated_baseline(self) -> Baseline:
        """The baseline of a post that has none. Whatever could differ from the repository may be a later edit."""

        def counts(node: str) -> bool:
            if (own := self._own.get(node)) is None:
                return not is_uncompiled(self._posted[node])
            has_gaps = self._repository.nodes[node].analysis != "complete"
            return self._has_same_code(node) and (has_gaps or not _files_of_vars(own))

        return {node: _fingerprint(self._own.get(node)) for node in self._posted if counts(node)}

    def _has_same_code(self, node: str) -> bool:
        own = self._own.get(node)
        return own is not None and not edited_files(own, self._posted.get(node))

    def _is_opaque(self, node: str) -> bool:
        return self._manifest.nodes[node].analysis == "opaque"

    def _takes_post(self, node: str, baseline: Baseline) -> bool:
        own, posted = self._own.get(node), self._posted.get(node)
        if own and posted:
            if self._is_opaque(node):
                return False
            # dbt ran what cannot be rendered here, but only one branch of an incremental model.
            if self._has_same_code(node) and (self._repository.nodes[node].analysis == "opaque" or own.incremental_sql):
                return not own.incremental_sql
        return baseline.get(node) == _fingerprint(own)

    def definitions(self, baseline: Baseline) -> tuple[dict[str, Definition], set[str]]:
        """The definitions that count, and the ids of those among them that are the manifest's."""
        taken = {node for node in {*self._own, *self._posted} if self._takes_post(node, baseline)}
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
