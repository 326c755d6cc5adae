"""The words by which a node may read others or be read. They always cover what it does read, and may cover more."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from lineage_gate.model.definition import Definition, unversioned

FILE_GLOB = "/*"
"""The word for a path that ends in a glob with no suffix."""

_WORD = re.compile(r"\w+")
_AFTER_A_DOT = re.compile(r"\.\W*(\w+)")
_GLOB = re.compile(r"\*\\?['\"`]")
_QUOTES = re.compile(r"""["`\[\]]|\s+(?=\.)|(?<=\.)\s+""")


class Mentions(NamedTuple):
    """Each field has lower-case words or node ids, one to a line. Thousands are stored, and text loads fastest."""

    names: str
    """Those by which others may read it."""
    reads: str = ""
    capitals: str = ""
    """The words that it writes with a capital letter. A column of such a name may be spelled in several ways."""

    @classmethod
    def of(cls, names: Iterable[str], reads: Iterable[str] = (), capitals: Iterable[str] = ()) -> Mentions:
        return cls(*("\n".join(sorted(set(words))) for words in (names, reads, capitals)))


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


def names_of(definition: Definition) -> set[str]:
    node, aliases = definition.id, definition.aliases
    names = (unversioned(node) or node, definition.relation or node, *aliases)
    return {node, *aliases, *map(word_of, names)}


def mentions_of(definition: Definition, *, needs_schema: bool = False) -> Mentions:
    """With `needs_schema`, SQL can name the project's tables outright only with their schema, as in dbt."""
    texts = [sql.text for sql in (*definition.queries, *(member.sql for member in definition.members))]
    code = "\n".join(texts)
    build = definition.build
    stated = repr((definition.settings, definition.other_settings, build and (build.unknown, build.constraints)))
    reads = {*definition.relations.values(), *(place.node for place in definition.reads)}
    reads.update(definition.aliases if definition.kind == "source" else ())
    reads |= words_in(stated + repr([own.settings for own in definition.members]))
    if needs_schema:
        # What `ref` and `source` write ends in a table's name, which many nodes may share.
        outright = re.sub(r"""\bdbt_(?:ref|source)(?:\.["`]?\w+["`]?)+""", "", code)
        reads |= words_after_dots(outright)
    else:
        reads |= words_in(code)
    columns = (*(own.name for own in (*definition.columns, *definition.members)), *definition.extra_columns)
    names = {*names_of(definition), *(f"tag:{tag.lower()}" for tag in definition.tags)}
    return Mentions.of(names, reads, capitals_in(" ".join((code, *columns))))


def may_read(reader: Definition, table: Definition) -> bool:
    """Whether it refers to the table, has one of the table's names in its SQL, or is a source of that name."""
    node = table.id
    if reader.kind == "source" and table.kind != "source" and not set(reader.aliases).isdisjoint(table.aliases):
        return True
    if node in reader.relations.values() or any(place.node == node for place in reader.reads):
        return True
    names = (*table.aliases, table.name.lower()) if table.kind == "source" else table.aliases
    texts = (sql.text.lower() for sql in (*reader.queries, *(member.sql for member in reader.members)))
    named = (text for text in texts if any(word_of(name) in text for name in names))
    patterns = [rf"(?<!\w){re.escape(_QUOTES.sub('', name))}(?!\w)" for name in names]
    return any(re.search("|".join(patterns), _QUOTES.sub("", text)) for text in named)
