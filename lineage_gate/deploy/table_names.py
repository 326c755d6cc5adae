"""Telling tables apart by names that the files give only in part."""

from __future__ import annotations

import re

from lineage_gate.model import Definition
from lineage_gate.model.definition import UNKNOWN_PREFIX

TARGET_DATABASE, TARGET_SCHEMA = "target_database", "target_schema"
"""What the dbt reader puts in a name for the profile's values."""
_FROM_PROFILE = re.compile(f"{TARGET_DATABASE}|{TARGET_SCHEMA}")
# The reader puts a digest after a name whose macro it could not follow.
_GUESSED = re.compile(rf"{UNKNOWN_PREFIX}|_[0-9a-f]{{8}}$", re.IGNORECASE)


def is_guessed(part: str) -> bool:
    return bool(_GUESSED.search(part))


def full_name(table: Definition) -> str:
    return max(table.aliases, key=len, default=table.name).lower()


def may_be_one_table(one: Definition, other: Definition) -> bool:
    """Whether two dbt nodes have one table under some profile, or some result of a naming macro."""
    # Two manifests may be for different targets, which only their settings leave out.
    return all(
        all(map(_may_be_equal, reversed(parts(one)), reversed(parts(other))))
        for parts in (_configured, lambda own: full_name(own).split("."))
    )


def _configured(table: Definition) -> list[str]:
    database, schema = table.settings.get("database", TARGET_DATABASE), table.settings.get("schema", TARGET_SCHEMA)
    return [str(part).lower() for part in (database, schema, table.relation.rpartition(".")[2])]


def _may_be_equal(one: str, other: str) -> bool:
    if one == other or is_guessed(one) or is_guessed(other):
        return True
    pieces, fixed = sorted(map(_FROM_PROFILE.split, (one, other)), key=len, reverse=True)
    return len(pieces) > 1 and len(fixed) == 1 and fixed[0].startswith(pieces[0]) and fixed[0].endswith(pieces[-1])
