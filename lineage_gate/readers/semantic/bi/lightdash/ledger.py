"""Accounting for the keys of Lightdash's tables and config."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lineage_gate.model import FilePart
from lineage_gate.readers.ledger.keys import KeyPath, Keys, document_parts
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.bi.lightdash import keys
from lineage_gate.readers.semantic.bi.lightdash.tables import LightdashTable
from lineage_gate.readers.semantic.entry import Entry


def table_parts(table: LightdashTable, survey: Survey) -> Iterator[FilePart]:
    """A key has one subject, whether it stands under `meta` or `config.meta`."""
    declared, at = table.declared, ("models", table.name)
    holders: list[tuple[Mapping[str, Any], Keys, KeyPath, str]] = [(declared.meta, keys.TABLE, (*at, "meta"), "")]
    holders += [(own.meta, keys.COLUMN, (*at, "columns", own.name, "meta"), own.name) for own in declared.columns]
    yield FilePart(declared.path, "compared")
    for meta, known, where, column in holders:
        for key, part in document_parts(survey, declared.path, meta, known, where):
            member = _member(table, key[len(where) :], column)
            named = (*where, "joins", member, *key[-1:]) if member.startswith("join:") else key
            reaches = (table.draft.id,) if part.is_leftover else ()
            line = part.line if part.line > 1 else declared.line
            yield replace(part, subject=".".join(named), line=line, reaches=reaches, column=member if reaches else "")


def _member(table: LightdashTable, key: KeyPath, column: str) -> str:
    """The member that a key below `meta` belongs to, if any."""
    name = key[1] if key[0] in ("metrics", "additional_dimensions") and key[2:] else column
    if key[0] == "joins" and key[2:] and key[1].isdigit():
        join = Entry.of(table.meta.items("joins")[int(key[1])])
        name = f"join:{join.get('alias') or join.get('join')}"
    elif key[0] == "explores" and key[2:]:
        name = f"explore:{key[1]}"
    return name if name in table.draft.parts else ""


def config_parts(path: str, config: Entry, cubes: Sequence[str], survey: Survey) -> Iterator[FilePart]:
    for _, part in document_parts(survey, path, config.written, keys.CONFIG, ("lightdash",)):
        yield replace(part, reaches=tuple(cubes)) if part.is_leftover else part
