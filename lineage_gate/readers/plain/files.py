"""A project's SQL files as words, with migrations first and in the order in which they run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from lineage_gate.sql.scripts.variables import placeholder
from lineage_gate.sql.scripts.words import Word, read_words
from lineage_gate.sql.writes.migrations import FileGroup, running_order, stem_of
from lineage_gate.workspace import Project

SUFFIXES = (".sql", ".ddl", ".dml", ".hql", ".psql", ".pgsql", ".tsql", ".bqsql", ".prc", ".pks", ".pkb", ".vw")
_UNDO = re.compile(r"U\d[\d._]*__.*|(.*\.)?down", re.IGNORECASE)
_MAY_BE_UNDO = re.compile(r"(.*[._-])?(?:down|undo|rollback)", re.IGNORECASE)
_UNDO_FOLDERS = {"down", "revert", "rollback", "undo"}
_DOWN_SECTION = re.compile(
    r"^--\s*(?:\+goose down|\+migrate down|migrate:down|//@undo|!downs).*?(?=^--\s*(?:\+\w+ |migrate:|!)ups?\b|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_WRITES = re.compile(r"(?:^|;)[ \t]*(?:create|insert|update|delete|merge|alter|drop)\s", re.IGNORECASE | re.MULTILINE)
_NAMED_BY_FOLDER = {"query", "view", "select"}


class SqlFile(NamedTuple):
    path: str
    text: str
    is_migration: bool

    def words(self, values: Mapping[str, Any], dialect: str) -> list[Word]:
        words = read_words(self.text, dialect)
        return _filled_in(words, values, dialect) if any(word.kind == "template" for word in words) else words

    @property
    def stem(self) -> str:
        """The name of the model that a bare SELECT in it defines."""
        return posixpath.basename(self._named_path)

    @property
    def folders(self) -> tuple[str, ...]:
        """The folders that it lies in, whose names tell apart two models with the same `stem`."""
        return tuple(self._named_path.split("/")[:-1])

    @property
    def _named_path(self) -> str:
        folder, name = posixpath.split(path := posixpath.splitext(self.path)[0])
        return folder if folder and name.lower() in _NAMED_BY_FOLDER else path


def read_files(project: Project) -> Iterator[SqlFile]:
    paths = sorted(project.files(suffixes=SUFFIXES), key=running_order)
    known = {posixpath.splitext(path)[0].lower() for path in paths}
    for path in paths:
        if not _is_undo(path, known):
            text = _DOWN_SECTION.sub(lambda down: "\n" * down[0].count("\n"), project.read_text(path) or "")
            yield SqlFile(path, text, running_order(path)[0] != FileGroup.NO_MIGRATION)


def fragments_among(files: Sequence[SqlFile], included: Set[str]) -> set[str]:
    """The paths of the included files that are no models too: they write no table, and no other SQL names them."""
    parts = {file.path: file.stem.lower() for file in files if file.path in included and not _WRITES.search(file.text)}
    others = (file.text.lower() for file in files if parts and file.path not in parts)
    named = {word for text in others for word in re.findall(r"\w+", text)}
    return {path for path, stem in parts.items() if stem not in named}


def _is_undo(path: str, known: set[str]) -> bool:
    """Whether the file undoes a migration. `7_scale_down` does only if `7_scale` or `7_scale_up` is beside it."""
    folder, stem = posixpath.dirname(path).lower(), stem_of(path).lower()
    if _UNDO.fullmatch(stem) or posixpath.basename(folder) in _UNDO_FOLDERS:
        return True
    match = (
        _MAY_BE_UNDO.fullmatch(stem) if running_order(path)[0] in {FileGroup.NUMBERED, FileGroup.REPEATABLE} else None
    )
    start = match and (match[1] or "")
    forward = () if start is None else (start[:-1], f"{start}up", f"{start}do", f"{start}migration")
    return any(posixpath.join(folder, name) in known for name in forward)


def _filled_in(words: list[Word], values: Mapping[str, Any], dialect: str) -> list[Word]:
    """`${name}`, `$(name)` and `{{ name }}` become the config's value, or else a word that stands for one."""
    filled: list[Word] = []
    may_join = False
    for word in words:
        is_template = word.kind == "template"
        parts = [word]
        if is_template:
            name = re.sub(r"^(hivevar|hiveconf|var):", "", word.text.strip("${}() \n"))
            # A placeholder drops punctuation, so that of an expression is added in hex: `a + b` is not `a - b`.
            signs = "".join(re.findall(r"[^\w\s.:]", name)).encode().hex() if word.text[0] == "{" else ""
            text = str(values[name]) if name in values else placeholder(f"{name} {signs}")
            parts = [part._replace(line=word.line) for part in read_words(text, dialect)]
            parts[:1] = [part._replace(spaced=word.spaced) for part in parts[:1]]
        # As in `orders_${env}`, a value can be part of a name.
        is_glued = filled and parts and not word.spaced and (is_template or may_join)
        if is_glued and filled[-1].kind == "word" and parts[0].kind in {"word", "number"}:
            text = filled[-1].text + parts.pop(0).text
            filled[-1] = filled[-1]._replace(text=text, key=text.upper())
        filled += parts
        may_join = is_template
    return filled
