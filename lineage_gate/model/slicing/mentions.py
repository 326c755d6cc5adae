"""The words by which a node may read others or be read. They always cover what it does read, and may cover more."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lineage_gate.model.definition import Definition, unversioned

FILE_GLOB = "/*"
"""The word for a path that ends in a glob with no suffix."""

_WORD = re.compile(r"\w+")
_AFTER_A_DOT = re.compile(r"\.\W*(\w+)")
_GLOB = re.compile(r"\*\\?['\"`]")
_PAIR = re.compile(r"(?<!\w)(\w++)[^\w.]*+\.(?=\W*(\w+))")
_RENDERED_REF = re.compile(r"""\bdbt_(?:ref|source)(?:\.["`]?\w+["`]?)+""")
_QUOTES = dict.fromkeys(b'"`[]')


class Mentions(NamedTuple):
    """Each field has lower-case words or node ids, one to a line. Thousands are stored, and text loads fastest."""

    names: str
    """Those by which others may read it."""
    reads: str = ""
    capitals: str = ""
    """The words that it writes with a capital letter. A column of such a name may be spelled in several ways."""
    others: str = ""
    """Words by which it reads no node, and may yet mean a table or a file, as a hook does."""

    @classmethod
    def of(cls, *fields: Iterable[str]) -> Mentions:
        return cls(*("\n".join(sorted(set(words))) for words in fields))


def word_of(name: str) -> str:
    """The word that any spelling of a table's name has after its last dot.

    >>> word_of('prod.RAW."Order-Lines"'), word_of("orders")
    ('order', 'orders')
    """
    return found[0] if (found := _WORD.search(name.rpartition(".")[2].lower())) else "."


def words_in(text: str) -> set[str]:
    """In lower case. Every text has the word of a name that has no letter."""
    return {".", *_WORD.findall(text.lower()), *[FILE_GLOB] * bool(_GLOB.search(text))}


def words_after_dots(text: str) -> set[str]:
    """Those of `words_in` that may end a name with a schema, or a file's name."""
    return {".", *_AFTER_A_DOT.findall(text.lower()), *[FILE_GLOB] * bool(_GLOB.search(text))}


def capitals_in(text: str) -> set[str]:
    if text == text.lower():
        return set()
    return {lower for word in set(_WORD.findall(text)) if (lower := word.lower()) != word}


def _pairs_in(text: str) -> set[str]:
    """The two words on either side of each dot, as in `raw.orders`."""
    return {f"{first}.{second}" for first, second in _PAIR.findall(text.lower())}


def names_of(definition: Definition) -> set[str]:
    """Any node that may read it has one of these among its `reads`."""
    node, aliases = definition.id, definition.aliases
    names = (unversioned(node) or node, definition.relation or node, *aliases)
    tables = (".".join(name.split(".")[-2:]) for name in (*aliases, *[definition.name] * (definition.kind == "source")))
    return {node, *aliases, *map(word_of, names), *_pairs_in(" ".join(tables))}


def mentions_of(definition: Definition, *, needs_schema: bool = False) -> Mentions:
    """With `needs_schema`, SQL can name the project's tables outright only with their schema, as in dbt."""
    code = "\n".join(_texts(definition))
    build = definition.build
    stated = definition.settings, definition.other_settings, build and (build.unknown, build.constraints)
    others = words_in(repr((stated, [own.settings for own in definition.members])))
    reads = {*definition.relations.values(), *(place.node for place in definition.reads)}
    reads.update(definition.aliases if definition.kind == "source" else ())
    if needs_schema:
        outright = _RENDERED_REF.sub(lambda name: "" if _unquoted(name[0]) in definition.relations else name[0], code)
        reads |= _pairs_in(outright)
        others |= words_after_dots(outright)
    else:
        reads |= words_in(code)
    members = (own.name for own in definition.members)
    columns = (*(own.name for own in definition.columns), *members, *definition.extra_columns)
    names = {*names_of(definition), *(f"tag:{tag.lower()}" for tag in definition.tags)}
    return Mentions.of(names, reads, capitals_in(" ".join((code, *columns))), others)


def may_read(reader: Definition, table: Definition) -> bool:
    """Whether it refers to the table, has one of the table's names in its SQL, or is a source of that name."""
    node = table.id
    if node in reader.relations.values() or any(place.node == node for place in reader.reads):
        return True
    if reader.kind == "source" and table.kind != "source" and not set(reader.aliases).isdisjoint(table.aliases):
        return True
    names = map(_unquoted, (*table.aliases, *[table.name] * (table.kind == "source")))
    texts = list(map(_unquoted, _texts(reader)))
    found = ((name, text) for name in names for text in texts if name in text)
    return any(re.search(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)", text) for name, text in found)


def _texts(definition: Definition) -> list[str]:
    return [sql.text for sql in (*definition.queries, *(member.sql for member in definition.members))]


@lru_cache(maxsize=4096)
def _unquoted(text: str) -> str:
    """In lower case, and with no quotes, and nothing but one dot between the parts of a name."""
    spaced = " ".join(text.lower().translate(_QUOTES).split())
    return spaced.replace(" .", ".").replace(". ", ".").replace("..", ".")
