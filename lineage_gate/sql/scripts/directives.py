"""The statements of our own in a stored script, which stand for the procedural code around its SQL.

| Directive | Meaning |
|---|---|
| `NEXT SCRIPT` | What follows comes from another file or routine, or runs after another statement read the table |
| `WHEN condition` | The next statement runs only under this condition |
| `LET a, b = value` | Variables, or a setting of the session, get a value |
| `CREATE FUNCTION name AS 'digest'` | A function that the script calls |
| `LOAD 'digest' INTO name` | Rows arrive from a file |
"""

from __future__ import annotations

from lineage_gate.sql.scripts.actions import Assign
from lineage_gate.sql.scripts.ddl import skip
from lineage_gate.sql.scripts.names import Name, read_name
from lineage_gate.sql.scripts.words import Word, Words, comma_separated, digest_of, find, made, unquoted

DYNAMIC_SQL = "the statement is put together at run time, so it has no lineage. An edit to it fails the gate."


def next_script(beside: Word) -> Words:
    return made("NEXT SCRIPT", beside)


def is_next_script(words: Words) -> bool:
    return [word.key for word in words[:3]] == ["NEXT", "SCRIPT"]


def guard(condition: Words) -> Words:
    return [*made("WHEN", condition[0]), *_spaced(condition)]


def read_guard(words: Words) -> Words:
    return words[1:] if words[0].key == "WHEN" else ()


def assignment(action: Assign, beside: Word) -> Words:
    names = [word for name in action.names for word in (*made(",", beside), _quoted(name, beside))]
    return [*made("LET", beside), *names[1:], *made("=", beside), *_spaced(action.value)]


def function(name: str, body: str, beside: Word) -> Words:
    return [*made("CREATE FUNCTION", beside), _quoted(name, beside), *made(f"AS '{body}'", beside)]


def read_assignment(words: Words, dialect: str) -> Assign | None:
    if words[0].key == "CREATE" and (at := find(words[:5], "FUNCTION")) < len(words[:5]):
        name, after = read_name(words, skip(words, at + 1, "IF", "NOT", "EXISTS"))
        return Assign([f"function.{'.'.join(name[-1:])}"], made(f"'{digest_of(words[after:], dialect)}'", words[0]))
    if words[0].key != "LET":
        return None
    sign = find(words, "=")
    return Assign([unquoted(part[0]) for part in comma_separated(words[1:sign])], words[sign + 1 :])


def load(name: Name, content: str, beside: Word) -> Words:
    return [*made(f"LOAD '{content}' INTO", beside), *table(name, beside)]


def table(name: Name, beside: Word) -> Words:
    parts = [word._replace(spaced=False) for part in name for word in (*made(".", beside), _quoted(part, beside))]
    return _spaced(parts[1:])


def _quoted(name: str, beside: Word) -> Word:
    if name.lstrip("@").isidentifier():
        return Word("word", name, name.upper(), beside.line)
    return Word("quoted", f"`{name.replace('`', '``')}`", "", beside.line)


def _spaced(words: Words) -> Words:
    return [word._replace(spaced=True) for word in words[:1]] + [word for word in words[1:] if word.key != ";"]
