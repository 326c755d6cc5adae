"""In what sense two definitions of one node are the same."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from lineage_gate.model import Definition, digest
from lineage_gate.model.definition import unversioned
from lineage_gate.sql import text_digest
from lineage_gate.sql.writes.dictionaries import dictionary_config

_STYLE = re.compile(r"\b(?:as|asc|inner|outer)\b|\s+")


def same_logic(old: Definition, new: Definition) -> bool:
    """Whether the two give the same plan over the same inputs."""
    if dictionary_config(old) != dictionary_config(new) or old.variants != new.variants:
        return False
    return (old.queries, old.members, old.relations, old.extra_columns, old.dialect, old.opaque) == (
        (new.queries, new.members, new.relations, new.extra_columns, new.dialect, new.opaque)
    )


def same_source(old: Definition, new: Definition) -> bool:
    """Whether nobody edited the node, nor a macro or var that it uses."""
    if not (old.source_digest and new.source_digest) or dictionary_config(old) != dictionary_config(new):
        return same_logic(old, new)
    return old.source_digest == new.source_digest and old.ingredients == new.ingredients


def is_recased(old: Definition, new: Definition) -> bool:
    """Whether the SQL differs only in layout and letter case. `same_source` overlooks that, yet case can be data."""
    texts = [[sql.text for sql in own.queries] for own in (old, new)]
    return texts[0] != texts[1] and logic_digest(old) == logic_digest(new)


def looks_reformatted(old: Definition, new: Definition) -> bool:
    """Whether the SQL differs only as a formatter would make it. This is a hint for saving work, and no proof."""
    if old.queries == new.queries or old.has_members:
        return False
    before, after = ([_STYLE.sub("", sql.text.lower()) for sql in own.queries] for own in (old, new))
    return before == after


def swapped_inputs(old: Definition, new: Definition) -> tuple[set[str], set[str]]:
    """The nodes that only the old definition reads, and those that only the new one does."""
    one, other = ({*own.relations.values(), *(place.node for place in own.reads)} for own in (old, new))
    return one - other, other - one


def reads_other_version(old: Definition, new: Definition) -> bool:
    dropped, taken = (set(filter(None, map(unversioned, nodes))) for nodes in swapped_inputs(old, new))
    return not dropped.isdisjoint(taken)


def renamed_sources(removed: Iterable[Definition], added: Iterable[Definition]) -> dict[str, str]:
    """The old id of each new source that keeps its table, as when a hard-coded name gives way to `source()`."""

    def table_of(source: Definition) -> str:
        return max(source.aliases, key=len, default=source.name)

    gone = {table_of(source): source for source in removed if source.kind == "source" and not source.queries}
    return {
        source.id: before.id
        for source in added
        if source.kind == "source"
        for name in source.aliases
        if (before := gone.get(name)) and not source.queries and (before.implicit or name == table_of(source))
    }


def logic_digest(definition: Definition) -> str:
    """A digest of the rendered SQL and the members that ignores comments, layout and the case of words."""
    members = [f"{m.name} {m.role} {json.dumps(m.settings, sort_keys=True)}" for m in definition.members]
    texts = [sql.text for sql in (*definition.queries, *(member.sql for member in definition.members))]
    return digest(*members, *(text_digest(text, definition.dialect) for text in texts))
