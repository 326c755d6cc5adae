"""A script as a list of words, and helpers to search and build such lists.

Unlike sqlglot's tokenizer, this accepts any text, and knows the commands of clients such as psql and SQL*Plus.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lineage_gate.model import Mark, Sql, digest
from lineage_gate.runtime import Overrun
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.dialects import default_schema, stored_name
from lineage_gate.sql.syntax.lexer import end_of_block_comment, lexicon

MAX_WORDS = 1_000_000


class Word(NamedTuple):
    kind: str
    """`word`, `quoted` (a name), `string`, `number`, `symbol`, `template` (as `${env}`), `client` (a client's command),
    `batch` (a separator such as GO), or `unclosed` (the rest of the text, after a quote or comment with no end)."""
    text: str
    key: str
    """What keywords and symbols are matched against: upper case, and empty for anything in quotes."""
    line: int
    start: int = 0
    spaced: bool = True


Words = Sequence[Word]

_SQLPLUS = (
    r"(?:PROMPT|REM(?:ARK)?|SPOOL|WHENEVER|SHOW\s+ERR\w*|(?:UN)?DEFINE|@@?[\w./]+)(?![\w$#])[^\n]*"
    r"|(?:ACCEPT|COL(?:UMN)?|CONN(?:ECT)?|DISCONNECT|HOST|PAUSE|VARIABLE)(?![\w$#])(?![^\n]*:=)[^\n]*"
    r"|SET\s+(?:DEFINE|ECHO|FEEDBACK|HEADING|LINESIZE|PAGESIZE|SERVEROUTPUT|SQLBLANKLINES|TERMOUT|TIMING|VERIFY)"
    r"\s+\w[^\n]*"
)
_CLIENT_COMMANDS = (
    (traits.HAS_SOURCE_COMMAND, r"SOURCE[ \t][^\n;]*"),
    (traits.HAS_SQLPLUS_COMMANDS, _SQLPLUS),
    (traits.HAS_BANG_COMMANDS, r"![a-z]+[^\n]*"),
    (traits.HAS_DOT_COMMANDS, r"\.[a-z]+(?:[ \t][^\n,]*)?$"),
)
_BATCH_ENDS = ((traits.GO_ENDS_BATCH, r"GO(?:[ \t]+\d+)?;?"), (traits.HAS_SQLPLUS_COMMANDS, "/"))
# The case of these does not matter even in a dialect where that of names does.
_KEYWORDS = {"AND", "AS", "BY", "ENGINE", "FROM", "ORDER", "PARTITION", "SELECT", "SETTINGS", "WHERE"}
# A fast path for plain words, numbers and signs. A word at the start of a line might be a client's command.
_USUAL = re.compile(
    r"(?!^)[ \t]*+(?:(?P<word>[A-Za-z_]\w*+(?!['\"$#]))|(?P<number>\d\w*+)|(?P<symbol>[,()=+<>]|(?<=\w)\.(?=\w)))",
    re.MULTILINE,
)
_END_OF_DATA = re.compile(r"^\\\.[ \t]*$|\Z", re.MULTILINE)


@cache
def _pattern(dialect: str, delimiter: str, *, at_start: bool = True) -> re.Pattern[str]:
    """A pattern with a group for each kind of word. `delimiter` is what MySQL's DELIMITER has chosen, if anything."""
    string, quoted_name, line_comment = lexicon(dialect, dollar_quotes="$" not in delimiter)
    batches = [rf"^[ \t]*{end}[ \t]*(?=--|$)" for trait, end in _BATCH_ENDS if dialect in trait]
    clients = [r":(?:setvar|r|on|connect)[ \t][^\n]*"]
    # Within a statement, `remark` or `.lower()` at the start of a line is no command.
    if at_start:
        clients += [r"DELIMITER[ \t]+\S+(?=[ \t]*$)", *(own for trait, own in _CLIENT_COMMANDS if dialect in trait)]
    first = r"@@?|##?|[^\W\d]" if dialect in traits.HASH_MARKS_TEMPORARY_TABLES else r"@@?|[^\W\d]"
    inner = r"[\w$#]" if dialect in traits.NAMES_CONTAIN_SIGNS else r"(?:\w|\$(?![${(]))"
    if "$" in delimiter:
        # A delimiter such as `$$` may follow a word directly.
        inner = r"[\w#]"
    kinds = {
        "batch": "|".join([*batches, re.escape(delimiter) or "(?!)"]),
        "client": rf"^[ \t]*(?:{'|'.join(clients)})|\\[a-z!.][^\n]*",
        "space": r"[^\S\n]*\n|[^\S\n]+|\ufeff",
        "comment": line_comment,
        "block": r"/\*(?:!\d*)?",
        "string": string,
        "quoted": quoted_name,
        "template": r"\$\{[\w:.-]+\}|\$\(\w+\)|\{\{[^{}]*\}\}",
        "word": f"(?:{first}){inner}*",
        "number": r"\d\w*",
        "unclosed": r"['\"`].*",
        "symbol": r"::|:=|\*/|.",
    }
    return re.compile("|".join(f"(?P<{k}>{p})" for k, p in kinds.items()), re.DOTALL | re.MULTILINE | re.IGNORECASE)


def read_words(text: str, dialect: str, line: int = 1) -> list[Word]:
    """The words of a script whose first line has the number `line`. Comments are left out.

    >>> [(word.kind, word.text) for word in read_words("drop table [a b] -- gone", "tsql")]
    [('word', 'drop'), ('word', 'table'), ('quoted', '[a b]')]
    """
    words: list[Word] = []
    delimiter, position, spaced, in_code_comment = "", 0, True, False
    pattern = _pattern(dialect, delimiter)
    while position < len(text):
        if len(words) > MAX_WORDS:
            raise Overrun(f"has over {MAX_WORDS:,} tokens")
        if not delimiter and (usual := _USUAL.match(text, position)):
            kind = usual.lastgroup or ""
            piece, (start, end) = usual[kind], usual.span(kind)
            key = "" if kind == "number" else piece.upper()
            words.append(tuple.__new__(Word, (kind, piece, key, line, start, spaced or start > position)))
            position, spaced = end, False
            continue
        if not (match := pattern.match(text, position)):
            break
        if match.lastgroup == "client" and _is_in_statement(words):
            match = _pattern(dialect, delimiter, at_start=False).match(text, position) or match
        kind, end = match.lastgroup or "", match.end()
        if kind == "block":
            # MySQL runs what stands in `/*!50001 ... */`, and its dumps define views that way.
            in_code_comment = dialect in traits.RUNS_CODE_IN_COMMENTS and "!" in match[0]
            closing = end if in_code_comment else end_of_block_comment(text, end, dialect)
            kind, end = ("comment", closing) if closing else ("unclosed", len(text))
        piece = text[position:end]
        if kind in {"space", "comment"} or (in_code_comment and piece == "*/"):
            spaced = True
        elif kind == "client" and piece.split()[0].upper() == "DELIMITER":
            delimiter = "" if piece.split()[1] == ";" else piece.split()[1]
            pattern = _pattern(dialect, delimiter)
        else:
            key = piece.upper() if kind in {"word", "symbol"} else ""
            word = Word(kind, piece.rstrip() if kind == "unclosed" else piece, key, line, position, spaced)
            end = _add_word(words, word, text, end, dialect)
            spaced = False
        line += text.count("\n", position, end)
        position = end
    return words


def _is_in_statement(words: Words) -> bool:
    return bool(words) and words[-1].key != ";" and words[-1].kind not in {"batch", "client"}


def _add_word(words: list[Word], word: Word, text: str, end: int, dialect: str) -> int:
    """Appends a word that ends at `end`, after any word that it implies. Returns the offset at which to go on."""
    if word.key == "." and words and words[-1].key == "." and dialect in traits.DOUBLE_DOT_SKIPS_SCHEMA:
        schema = default_schema(dialect)
        words.append(Word("word", schema, schema.upper(), word.line, word.start, spaced=False))
    if word.key == ";" and [own.key for own in words[-2:]] == ["FROM", "STDIN"]:
        # The rows that follow COPY in a dump count as one word.
        end = next(_END_OF_DATA.finditer(text, end)).end()
        words.append(Word("string", f"'{digest(text[word.start : end])}'", "", word.line, word.start))
    words.append(word)
    return end


def compose(beside: Word, *parts: str | Words) -> list[Word]:
    """Joins lists of words with text of our own, which is split at spaces and placed on the line of `beside`."""
    words: list[Word] = []
    for part in parts:
        words += (
            [Word("word", own, own.upper(), beside.line) for own in part.split()] if isinstance(part, str) else part
        )
    return words


def render(statements: Iterable[tuple[Words, str]]) -> Sql:
    """The statements as one line of SQL. Each comes with the path of its file, for the marks that lead back to it."""
    pieces: list[str] = []
    marks: list[Mark] = []
    size = 0
    for words, path in statements:
        previous = ";" if pieces else "("
        size += bool(pieces)
        pieces += [";"] if pieces else []
        for word in words:
            if (word.spaced or previous in {",", ";"}) and previous != "(" and word.key not in {")", ","}:
                pieces.append(" ")
                size += 1
            if not marks or marks[-1][1:] != (word.line, path):
                marks.append(Mark(size, word.line, path))
            pieces.append(word.text)
            size += len(word.text)
            previous = word.key
    return Sql("".join(pieces), tuple(marks))


def text_of(words: Words) -> str:
    return render([(words, "")]).text


def digest_of(words: Iterable[Word], dialect: str) -> str:
    """A digest that is equal for words that differ only in layout, or in case and quotes that the warehouse ignores."""
    known: dict[tuple[str, str, str], str] = {}
    return digest(*[known.get(own := word[:3]) or known.setdefault(own, _normalised(word, dialect)) for word in words])


def digest_literal(beside: Word, words: Words, dialect: str) -> list[Word]:
    """A string literal that stands for words which we do not analyse, and that changes when they do."""
    return compose(beside, f"'{digest_of(words, dialect)}'")


def _normalised(word: Word, dialect: str) -> str:
    if word.kind not in {"word", "quoted"}:
        return word.text
    if word.key in _KEYWORDS and dialect in traits.NAMES_KEEP_CASE:
        return word.key
    return stored_name(dialect, unquoted(word), quoted=word.kind == "quoted")


def top_level(words: Words, start: int = 0) -> Iterator[tuple[int, Word]]:
    """The words outside brackets, with the outermost opening brackets themselves."""
    depth = 0
    for index in range(start, len(words)):
        word = words[index]
        if depth <= 0:
            yield index, word
        depth += (word.key in {"(", "["}) - (word.key in {")", "]"})


def find(words: Words, *keys: str, start: int = 0) -> int:
    """The position of the first of these keywords outside brackets, or the number of words."""
    return next((index for index, word in top_level(words, start) if word.key in keys), len(words))


def has(words: Words, *keys: str) -> bool:
    """Whether one of these keywords stands outside brackets."""
    return find(words, *keys) < len(words)


def words_after(words: Words, *keys: str) -> Words:
    """What follows the first of these keywords outside brackets, or nothing."""
    return words[find(words, *keys) + 1 :]


def skip(words: Words, index: int, *keys: str) -> int:
    """The first position from `index` on that holds none of these keywords."""
    while key_at(words, index) in keys:
        index += 1
    return index


def key_at(words: Words, index: int) -> str:
    return words[index].key if 0 <= index < len(words) else ""


def closing(words: Words, opening: int) -> int:
    """The position of the bracket that closes this one, or the number of words."""
    return find(words, ")", start=opening + 1)


def bracketed(words: Words, opening: int) -> Words:
    """The words between the bracket at `opening` and the one that closes it."""
    return words[opening + 1 : closing(words, opening)]


def comma_separated(words: Words, *, angles: bool = False) -> list[Words]:
    """The items of a list. With `angles`, the commas of a type such as `MAP<INT, INT>` separate nothing."""
    parts: list[Words] = []
    start = depth = 0
    for index, word in top_level(words):
        if angles and word.key == "<" and (depth or key_at(words, index - 1) in {"ARRAY", "MAP", "STRUCT", "RANGE"}):
            depth += 1
        elif word.key == ">" and depth:
            depth -= 1
        elif word.key == "," and not depth:
            parts.append(words[start:index])
            start = index + 1
    return [part for part in [*parts, words[start:]] if part]


def unquoted(word: Word) -> str:
    if word.kind == "quoted":
        return word.text[1:-1].replace(word.text[-1] * 2, word.text[-1])
    if word.kind != "string":
        return word.text
    if word.text.startswith("$"):
        size = word.text.index("$", 1) + 1
        return word.text[size:-size]
    quote = word.text[-1]
    return word.text[word.text.index(quote) + 1 : -1].replace(quote * 2, quote)


def mentions(words: Iterable[Word]) -> Iterator[str]:
    """Each name in lower case, and each short string, as DuckDB and psql name variables in strings."""
    for word in words:
        if word.kind == "word":
            yield word.text.lower()
        elif word.kind == "quoted" or (word.kind == "string" and len(word.text) < 80):
            yield unquoted(word).lower().rpartition(".")[2]
