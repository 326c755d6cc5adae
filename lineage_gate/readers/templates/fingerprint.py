"""Digests of SQL templates that no comment, layout or formatter changes, and every other edit does."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from lineage_gate.model import digest
from lineage_gate.readers.templates.tags import STRING, Tag, tags

# What stands for a tag while the SQL around it is read. An expression can be part of a word; a statement cannot.
EXPRESSION, STATEMENT = "\ue000", "\ue001"

_BACKSLASH_ESCAPES = {"bigquery", "clickhouse", "databricks", "hive", "mysql", "redshift", "snowflake", "spark"}
_LINE_COMMENTS = {"bigquery": "--|#", "mysql": "--|#", "clickhouse": "--|#", "snowflake": "--|//"}
_JINJA_TOKEN = re.compile(rf"{STRING}|\w+|\S", re.DOTALL)
_CONFIG = re.compile(r"config\s*\(")
_RELATION = re.compile(r"(?:ref|source)\s*\([^()]*\)")
_KEYWORDS = {"in", "not", "and", "or", "if", "elif", "else", "is", "do"}
_OPENERS = {"=", ",", "(", "[", ":", "if", "elif", "else", "do"}
_CONSTANTS = {"True": "true", "False": "false", "None": "none"}


@lru_cache(maxsize=32768)
def source_digest(text: str, dialect: str, *, with_config: bool = True) -> str:
    """`with_config=False` leaves out `{{ config(...) }}`, for callers that compare the settings themselves."""
    pieces: list[str] = []
    kept: list[Tag] = []
    position = 0
    for tag in tags(text):
        pieces.append(text[position : tag.start])
        position = tag.end
        if tag.kind == "#" or (not with_config and tag.kind == "{" and _CONFIG.match(tag.body)):
            continue
        pieces.append(STATEMENT if tag.kind == "%" else EXPRESSION)
        kept.append(tag)
    pieces.append(text[position:])
    words, commented = sql_words("".join(pieces), dialect)
    code = [
        _jinja_words(tag.body) if tag.kind in "{%" else tag.body
        for index, tag in enumerate(kept)
        if not (index in commented and tag.kind == "{" and _RELATION.fullmatch(tag.body))
    ]
    live = [str(index - sum(other < index for other in commented)) for index in sorted(commented)]
    dropped = len(kept) - len(code)
    return digest(words, *code, *(live if len(commented) > dropped else ()))


def sql_words(skeleton: str, dialect: str) -> tuple[str, set[int]]:
    """The SQL's tokens, with words in lower case, and the numbers of the tags that lie in its comments."""
    words: list[str] = []
    commented: set[int] = set()
    seen = 0
    # Splitting gives code, kept text and comment in turn, and leaves the bulk of the work to `str` methods.
    parts = _special(dialect).split(skeleton)
    for index, part in enumerate(parts):
        if not part:
            continue
        count = part.count(EXPRESSION) + part.count(STATEMENT)
        if index % 3 == 0:
            words += _spaced(part if dialect == "clickhouse" else part.lower()).split()
        elif index % 3 == 1:
            words.append(part)
        else:
            commented.update(range(seen, seen + count))
        seen += count
    while words and words[-1] == ";":
        words.pop()
    return " ".join(words), commented


def _spaced(code: str) -> str:
    """Several times faster than `translate`, which looks up every character."""
    for sign in "!#%&()*+,-./:;<=>?[]^{|}~" + STATEMENT:
        if sign in code:
            code = code.replace(sign, f" {sign} ")
    return code


@cache
def _special(dialect: str) -> re.Pattern[str]:
    quoted = STRING if dialect in _BACKSLASH_ESCAPES else "'[^']*+'|\"[^\"]*+\""
    if dialect == "bigquery":
        quoted = f"'''.*?'''|\"\"\".*?\"\"\"|{quoted}"
    # The keys of a path into semi-structured data (`payload:userId`) keep their case.
    kept = rf"{quoted}|`[^`]*+`|\$\$.*?\$\$|:(?<!::)[A-Za-z_][\w.]*+"
    comment = rf"(?:{_LINE_COMMENTS.get(dialect, '--')})[^\n]*+|/\*.*?(?:\*/|\Z)"
    return re.compile(rf"""(?=['"`$:#/-])(?:({kept})|({comment}))""", re.DOTALL)


@lru_cache(maxsize=32768)
def _jinja_words(code: str) -> str:
    """Without the quoting style, trailing commas and enclosing brackets that a formatter chooses."""
    tokens = [_CONSTANTS.get(word, word) for word in _JINJA_TOKEN.findall(code)]
    opened: list[list[int]] = []  # For each open bracket, its place and how many commas it holds.
    needless: set[int] = set()
    for place, word in enumerate(tokens):
        if word[0] in "'\"" and len(word) > 1:
            tokens[place] = repr(word[1:-1].replace("\\'", "'").replace('\\"', '"'))
        elif word in "([{":
            opened.append([place, 0])
        elif word == "," and opened:
            opened[-1][1] += 1
        elif word in ")]}" and opened:
            start, commas = opened.pop()
            before, after = tokens[start - 1] if start else "=", "".join(tokens[place + 1 : place + 2])
            groups = word == ")" and (before in _KEYWORDS or not (before[-1].isalnum() or before[-1] in "_)]"))
            if tokens[place - 1] == "," and not (groups and commas == 1):
                needless.add(place - 1)
            compares = before == "=" and start > 1 and tokens[start - 2] in "=!<>"
            encloses = groups and not commas and place > start + 1 and before in _OPENERS and after in ",)]}"
            if (encloses and not compares) or (start, before, after) == (1, "set", "="):
                needless |= {start, place}
    return " ".join(word for place, word in enumerate(tokens) if place not in needless)


def plain_words(sql: str, dialect: str) -> str:
    """A statement on one line, the same whatever its comments, layout and case."""
    return _TIGHT.sub(lambda found: "".join(found.groups("")), sql_words(sql, dialect)[0])


_TIGHT = re.compile(
    r"""('[^']*'|"[^"]*")| ?(\.) ?| ([,)])|\b((?:min|max|sum|count|cast|coalesce)\b) (?=\()|(\(|[<>!:|](?= [=>:|])) """
)
