"""The files of a plain SQL project that make some tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from lineage_gate.deploy.tables import Tables
from lineage_gate.model import Definition, parents_first
from lineage_gate.sql.writes.migrations import runs_once


def script_files(tables: Tables, build: Sequence[str]) -> tuple[str, ...]:
    """Each file comes after those that make what it reads. A migration that the old side has must not run again."""
    applied = {path for own in tables.old.values() for path in _files(own) if runs_once(path)}
    earlier: dict[str, set[str]] = defaultdict(set)
    wanted, latest = set(build), dict[str, set[str]]()
    for node in tables.order:
        before = {path for parent in tables.parents[node] for path in latest.get(parent, ())}
        if node in wanted:
            for path in (*(own.path for own in tables.new_functions(node)), *_files(tables.new[node])):
                if path and path not in applied:
                    earlier[path] |= before - {path}
                    before = {path}
        latest[node] = before
    return tuple(parents_first(earlier))


def _files(own: Definition) -> list[str]:
    """The files of its statements, in the order in which they run."""
    return list(dict.fromkeys([*(mark.path or own.path for sql in own.queries for mark in sql.marks), own.path]))
