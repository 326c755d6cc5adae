"""Telling SQL's strings, quoted names and comments from its code, in any text at all.

sqlglot's tokenizer refuses Jinja, client commands and unclosed quotes, so templates and scripts are read with this.
There are two sets of rules. `lexicon` follows the tokenizer, and `scripts.words` adds the clients' commands to it.
`_frozen_lexicon` is for digests that artifacts store, so the functions that use it must never change their results.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import load_dialect

# Stand-ins for Jinja tags, in the SQL of a template. An expression can be part of a word; a statement cannot.
EXPRESSION, STATEMENT = "\ue000", "\ue001"

_COMMENT_MARK = re.compile(r"/\*|\*/")
# Quoted text, which stays as it is, and the spaces that nobody would write, as in `sum ( t . a )`.
_NEEDLESS_SPACE = re.compile(
    r"""('[^']*'|"[^"]*")| ?(\.) ?| ([,)])|\b((?:min|max|sum|count|cast|coalesce)\b) (?=\()|(\(|[<>!:|](?= [=>:|])) """
)


class Lexicon(NamedTuple):
    """Regular expressions, to be compiled with DOTALL."""

    string: str
    quoted_name: str
    line_comment: str


def lexicon(dialect: str, *, dollar_quotes: bool = True) -> Lexicon:
    """The rules that the dialect's tokenizer follows. Compile them with IGNORECASE too, for prefixes such as `N'`."""
    tokenizer = load_dialect(dialect).tokenizer_class
    backslash = "\\" in tokenizer.STRING_ESCAPES
    quotes = [quote for quote in "'\"" if quote in tokenizer.QUOTES and quote not in tokenizer.IDENTIFIERS]
    strings = ["e" + _with_doubling("'", backslash=True)]
    if dialect in traits.HAS_TRIPLE_QUOTES:
        strings += [r"'''(?:[^\\]|\\.)*?'''", r'"""(?:[^\\]|\\.)*?"""']
    if dialect in traits.HAS_Q_STRINGS:
        strings.append(r"q'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<mark>\S).*?(?P=mark))'")
    if dollar_quotes and dialect not in traits.NO_DOLLAR_QUOTES:
        strings.append(r"(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)")
    if dialect in traits.HAS_RAW_STRINGS:
        strings += [f"r{_quoted(quote)}" for quote in "'\""]
    strings += [f"n?{_with_doubling(quote, backslash=backslash)}" for quote in quotes]
    names = [_with_doubling(quote) for quote in '"`']
    if ("[", "]") in tokenizer.IDENTIFIERS:
        names.append(r"\[(?:[^\]]|\]\])*+\]")
    comments = [mark for mark in ("--", "#", "//") if mark in tokenizer.COMMENTS]
    return Lexicon("|".join(strings), "|".join(names), rf"(?:{'|'.join(comments)})[^\n]*+")


def _frozen_lexicon(dialect: str) -> Lexicon:
    """The simpler rules that stored digests are computed by. To them `'it''s'` is two strings, and `"a"` is one."""
    strings = ["'''.*?'''", '""".*?"""'] if dialect in traits.DIGEST_TRIPLE_QUOTES else []
    strings += [_quoted(quote, backslash=dialect in traits.DIGEST_BACKSLASH_ESCAPES) for quote in "'\""]
    marks = {"#": traits.DIGEST_HASH_COMMENTS, "//": traits.DIGEST_SLASH_COMMENTS}
    comments = ["--", *(mark for mark, trait in marks.items() if dialect in trait)]
    return Lexicon("|".join(strings), _quoted("`"), rf"(?:{'|'.join(comments)})[^\n]*+")


def _quoted(quote: str, *, backslash: bool = False) -> str:
    return rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}" if backslash else rf"{quote}[^{quote}]*+{quote}"


def _with_doubling(quote: str, *, backslash: bool = False) -> str:
    """A pattern for quoted text in which two quotes stand for one."""
    return rf"{quote}(?:[^{quote}\\]|\\.|{quote}{quote})*+{quote}" if backslash else f"(?:{_quoted(quote)})++"


def end_of_block_comment(text: str, start: int, dialect: str) -> int | None:
    """The offset after the comment whose `/*` ends at `start`, or None if it is never closed."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start) if load_dialect(dialect).tokenizer_class.NESTED_COMMENTS else ():
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    end = text.find("*/", start)
    return end + 2 if end >= 0 else None


QUOTED_OR_LINE_COMMENT = re.compile("|".join(_frozen_lexicon(traits.GENERIC)))
_ROUGH_TOKEN = re.compile(rf"{QUOTED_OR_LINE_COMMENT.pattern}|/\*.*?\*/|(?P<unclosed>/\*.*)|\w+|\S", re.DOTALL)


def rough_tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Each quoted text, comment, word or other character, with whether it is a comment. An unclosed comment is not.

    >>> list(rough_tokens("a+'b c' -- d"))
    [('a', False), ('+', False), ("'b c'", False), ('-- d', True)]
    """
    for token in _ROUGH_TOKEN.finditer(text):
        yield token[0], token[0].startswith(("--", "/*")) and not token["unclosed"]


@lru_cache(2)  # Each stage asks about the two sides of a long text.
def has_more_tokens(text: str, most: int) -> bool:
    """Whether `rough_tokens` gives more than so many."""
    return any(islice(_ROUGH_TOKEN.finditer(text), most, None))


def plain_words(sql: str, dialect: str) -> str:
    """A statement on one line, the same whatever its comments, layout and case.

    >>> plain_words("DELETE  FROM t /* old */ WHERE Kind IN ( 'A','B' );", "postgres")
    "delete from t where kind in ('A', 'B')"
    """
    return _NEEDLESS_SPACE.sub(lambda found: "".join(found.groups("")), sql_words(sql, dialect)[0])


def sql_words(sql: str, dialect: str) -> tuple[str, set[int]]:
    """The tokens with a space between each, in lower case, and the positions of the stand-ins that lie in comments."""
    words: list[str] = []
    commented: set[int] = set()
    seen = 0
    # Splitting gives code, verbatim text and comment in turn, and leaves the bulk of the work to `str` methods.
    for index, part in enumerate(_verbatim_or_comment(dialect).split(sql)):
        if not part:
            continue
        count = part.count(EXPRESSION) + part.count(STATEMENT)
        if index % 3 == 0:
            words += _spaced(part if dialect in traits.NAMES_KEEP_CASE else part.lower()).split()
        elif index % 3 == 1:
            words.append(part)
        else:
            commented.update(range(seen, seen + count))
        seen += count
    while words and words[-1] == ";":
        words.pop()
    return " ".join(words), commented


def _spaced(code: str) -> str:
    """The code with spaces around each sign. This is several times faster than `translate`."""
    for sign in "!#%&()*+,-./:;<=>?[]^{|}~" + STATEMENT:
        if sign in code:
            code = code.replace(sign, f" {sign} ")
    return code


@cache
def _verbatim_or_comment(dialect: str) -> re.Pattern[str]:
    string, name, line_comment = _frozen_lexicon(dialect)
    # The keys of a path into semi-structured data (`payload:userId`) keep their case.
    verbatim = rf"{string}|{name}|\$\$.*?\$\$|:(?<!::)[A-Za-z_][\w.]*+"
    return re.compile(rf"""(?=['"`$:#/-])(?:({verbatim})|({line_comment}|/\*.*?(?:\*/|\Z)))""", re.DOTALL)
