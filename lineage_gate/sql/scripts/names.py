"""The names of tables among a statement's words."""

from __future__ import annotations

from lineage_gate.sql.scripts.words import Words, closing, find, key_at, unquoted

Name = tuple[str, ...]
"""The dotted parts, in lower case."""

_ENDS_FROM = {
    *("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "QUALIFY", "WINDOW", "UNION", "EXCEPT", "INTERSECT", "MINUS"),
    *("SELECT", "SET", "WHEN", "RETURNING", "VALUES", "VIEW", "INTO", "SETTINGS", "FETCH"),
}
_NO_TABLE = {"SELECT", "WITH", "VALUES", "LATERAL", "UNNEST", "TABLE", "FROM", "DUAL"}
_BEFORE_WRITTEN_TABLE = {"ALTER", "INTO", "OVERWRITE", "TEMP", "TEMPORARY", "UNLOGGED"}
_FROM_IS_AN_ARGUMENT = {"EXTRACT", "SUBSTRING", "SUBSTR", "TRIM", "OVERLAY", "POSITION", "NTH_VALUE"}


def read_name(words: Words, start: int) -> tuple[Name, int]:
    """The name that starts here, if any, and the position after it."""
    if (
        key_at(words, start) in {"IDENTIFIER", "TABLE"}
        and key_at(words, start + 3) == ")"
        and words[start + 2].kind == "string"
    ):
        return tuple(unquoted(words[start + 2]).lower().replace('"', "").split(".")), start + 4
    parts: list[str] = []
    index = start
    while index < len(words) and words[index].kind in {"word", "quoted"}:
        word = words[index]
        part = unquoted(word).lower()
        index += 1
        # BigQuery's project names need no quotes around their dashes.
        while key_at(words, index) == "-" and index + 1 < len(words) and not words[index].spaced:
            part += f"-{words[index + 1].text.lower()}"
            index += 2
        parts += part.split(".") if word.text.startswith("`") else [part]
        if key_at(words, index) != ".":
            break
        index += 1
    return local_name(tuple(parts)), index


def local_name(name: Name) -> Name:
    """A temporary table may be named with the schema that holds it."""
    return (
        name[-1:] if name and (name[-1].startswith("#") or name[0] in {"_session", "global_temp", "pg_temp"}) else name
    )


def trigger_name(name: Name, rest: Words, dialect: str) -> Name:
    """In PostgreSQL a trigger's name is unique only on its table."""
    return (*read_name(rest, find(rest, "ON") + 1)[0][-1:], *name) if dialect == "postgres" else name


def tables_read(words: Words) -> list[Name]:
    """The names that stand where a table does, less those of CTEs."""
    found: dict[Name, None] = {}
    ctes: set[Name] = set()
    # For each open bracket: the word before it, and whether a comma there is followed by a table.
    levels = [["", ""]]
    expects_table = False
    previous = ""
    if key_at(words, 0) == "UPDATE" and find(words, "JOIN", ",") < find(words, "SET"):
        # MySQL lists the tables that it reads before SET.
        words = [words[0]._replace(key="FROM"), *words[1:]]
    for index, word in enumerate(words):
        key = word.key
        if key == "(":
            levels.append([previous, "from" if expects_table else ""])
        elif key == ")":
            levels = levels[:-1] or levels
            expects_table = False
        elif key in {"FROM", "JOIN", "APPLY", "USING"} and previous != ".":
            is_operator = previous in {"DISTINCT", "ARRAY"} or levels[-1][0] in _FROM_IS_AN_ARGUMENT
            expects_table = not is_operator and (key != "USING" or key_at(words, index + 1) != "(")
            levels[-1][1] = "from" if expects_table else "" if previous == "ARRAY" else levels[-1][1]
        elif key == ",":
            expects_table = bool(levels[-1][1])
        elif key in _ENDS_FROM and previous != ".":
            levels[-1][1], expects_table = "", False
        elif (expects_table and not _stands_before_table(words, index)) or _is_table_query(words, index):
            name, end = read_name(words, index)
            if (
                name
                and (key not in _NO_TABLE or (key == "TABLE" and name != ("table",)))
                and (key_at(words, end) != "(" or key_at(words, end + 1) == "NOLOCK")
            ):
                found[name] = None
            expects_table = False
        if previous in {"WITH", "RECURSIVE", ","} and starts_cte(words, index):
            ctes.add((unquoted(word).lower(),))
            if (unquoted(word).lower(),) in found or _reads_its_namesake(words, index):
                ctes.discard((unquoted(word).lower(),))
        previous = key
    return [name for name in found if name not in ctes]


def _stands_before_table(words: Words, index: int) -> bool:
    is_stream = words[index].key == "STREAM" and (key_at(words, index + 1) == "(" or key_at(words, index + 2) == ".")
    return is_stream or words[index].key == "ONLY"


def _is_table_query(words: Words, index: int) -> bool:
    """Whether this is the name in `TABLE name`, which is short for `SELECT * FROM name`."""
    return key_at(words, index - 1) == "TABLE" and key_at(words, index - 2) not in _BEFORE_WRITTEN_TABLE


def starts_cte(words: Words, index: int) -> bool:
    after = closing(words, index + 1) + 1 if key_at(words, index + 1) == "(" else index + 1
    return key_at(words, after) == "AS" and key_at(words, after + 1) in {"(", "MATERIALIZED", "NOT"}


def _reads_its_namesake(words: Words, index: int) -> bool:
    """As in `WITH orders AS (SELECT * FROM orders)`. In a recursion, the name comes after UNION."""
    name = unquoted(words[index]).lower()
    opening = next(at for at in range(index, len(words)) if words[at].key == "AS") + 1
    for at in range(opening, closing(words, opening)):
        if words[at].key == "UNION":
            break
        if words[at - 1].key in {"FROM", "JOIN"} and read_name(words, at)[0] == (name,):
            return True
    return False
