"""Whether the statements that fill a table leave the rows of earlier runs in it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from lineage_gate.model import Definition
from lineage_gate.sql.scripts import directives
from lineage_gate.sql.scripts.actions import Action, Create, Drop, Write
from lineage_gate.sql.scripts.statements import read_statement
from lineage_gate.sql.scripts.words import Words, read_words, top_level
from lineage_gate.sql.writes.migrations import runs_once

_ADD_ROWS = {"INSERT", "MERGE", "REPLACE", "UPSERT"}


def keeps_rows(table: Definition) -> bool:
    """Whether a file that runs again and again adds rows to the table, without first making it anew or emptying it."""
    if table.sql is None:
        return False
    own, emptied = table.name.rpartition(".")[2].lower(), set()
    for words, action, is_guarded in _actions(table.sql.text, table.dialect):
        names = (
            [action.name] if isinstance(action, Create) else action.names if isinstance(action, Write | Drop) else ()
        )
        if all(name[-1].lower() != own for name in names):
            continue
        mark, keys = table.sql.mark_at(words[0].start), {word.key for _, word in top_level(words)}
        path = mark.path if mark and mark.path else table.path
        if _empties(action, keys - {"WHERE"} if _ends_in_truth(words) else keys) and not is_guarded:
            emptied.add(path)
        elif isinstance(action, Write) and not (path in emptied or _ADD_ROWS.isdisjoint(keys) or runs_once(path)):
            return True
    return False


def _actions(text: str, dialect: str) -> Iterator[tuple[Words, Action, bool]]:
    """Each statement's actions, with its words and whether it runs only under a condition."""
    is_guarded = False
    for is_end, run in groupby(read_words(text, dialect), lambda word: word.key == ";"):
        if is_end or directives.is_next_script(words := list(run)):
            continue
        if directives.read_guard(words):
            is_guarded = True
            continue
        if not directives.read_assignment(words, dialect):
            yield from ((words, action, is_guarded) for action in read_statement(words, dialect))
        is_guarded = False


def _ends_in_truth(words: Words) -> bool:
    """BigQuery's DELETE must have a WHERE, so scripts give it one that every row passes."""
    ending = " ".join(word.text.upper() for word in words[-4:])
    return ending.endswith(("WHERE TRUE", "WHERE 1 = 1"))


def _empties(action: Action, keys: set[str]) -> bool:
    if isinstance(action, Create):
        return not action.if_missing
    if not isinstance(action, Write):
        return True
    deletes_all = "DELETE" in keys and keys.isdisjoint({"WHERE", "USING", "JOIN", "MERGE", "LIMIT", "TOP"})
    return "PARTITION" not in keys and (action.how == "truncate" or "OVERWRITE" in keys or deletes_all)
