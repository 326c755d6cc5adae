"""The parts of a query's text that its rows, or one of its columns, depend on. A finding's identity is made of them.

The plan says which select items matter and whose column a name is. The words come from the text, so neither a better
proof nor another release of sqlglot changes them.

>>> written = WrittenQuery(whole_plan("select o.amount * 2 as twice, id + 1 as later from orders o where id > 5"))
>>> sorted(written.column("twice"))
[(' 1', 'orders#0.amount * 2 twice')]
>>> sorted(written.rows())
[(' 1 from', 'from orders'), (' 1 select', 'select'), (' 1 where', 'where orders#0.id > 5')]
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from sqlglot import exp

from lineage_gate.model import REMAINDER, reachable
from lineage_gate.sql.canonical.view import output_named
from lineage_gate.sql.plan import (
    Call,
    Condition,
    Function,
    Join,
    Output,
    Query,
    Recurring,
    Recursion,
    Ref,
    Scan,
    Select,
    SetOperation,
    Source,
    Stacked,
    Subquery,
    Unresolved,
    Value,
)
from lineage_gate.sql.planner import Plan
from lineage_gate.sql.syntax import traits
from lineage_gate.sql.syntax.parsing import offset_of
from lineage_gate.sql.syntax.select_items import Item, cut_query

Excerpts = set[tuple[str, str]]
"""Pieces of text, each after a label that says where it stands."""
_Span = tuple[int, tuple[int, str]]
_Part = Query | Join | Source | Output | Value


class WrittenQuery:
    """A plan's SQL, cut into excerpts. For an incremental run, pass the `full_build`, which its plan holds."""

    def __init__(self, plan: Plan, full_build: Plan | None = None) -> None:
        self._query, self._dialect = plan.query, plan.definition.dialect
        # The full build's offsets are into another text.
        foreign = _needed([full_build.query] if full_build else [], every_column=True)
        self._foreign_nodes = {id(part.node) for part in foreign if part.node}
        everything = {part for part in _needed([plan.query], every_column=True) if self._is_own(part.node)}
        self._names = _source_names(part for part in everything if isinstance(part, Source))
        self._selects: dict[int, exp.Expr | None] = {}
        replacements = dict(sorted(span for part in everything for span in self._replacements(part)))
        self._items, self._rest = cut_query(plan.sql.text if plan.sql else "", self._dialect, replacements)
        self._references = {word for _, word in replacements.values() if "#" in word}
        # An item that the plan does not account for may matter to anything. `group by 1` is known by the item it names.
        known = self._items_of(everything, with_stars=True)
        self._unplaced = [i for i in self._items if i not in known and not (i.is_key and "".join(i.words).isdigit())]

    def rows(self) -> Excerpts:
        """Every clause, and the select items that a clause reads."""
        rest = {(place, " ".join(words)) for place, words in self._rest.items()}
        return rest | set(map(_excerpt, self._unplaced)) | self._excerpts(_needed([self._query]))

    def column(self, name: str) -> Excerpts:
        """The select items that compute it."""
        return self._excerpts(self._behind([name]))

    def layout(self, names: Iterable[str]) -> Excerpts:
        """Where these columns are computed and from what, but not how, so that a rewrite of one leaves it the same.

        Unions and subqueries are given in full: an edit to them is not always told apart from an edit to the rows.
        """
        needed = self._behind(names)
        found = self._excerpts(_needed(part for part in needed if isinstance(part, Stacked | Subquery)))
        for item in self._items_of(needed):
            read = list(dict.fromkeys(word for word in item.words if word in self._references))
            # The order shows `a.x - b.x` turned into `b.x - a.x`, where the edit to the rows blurs which is which.
            if len({word.rpartition(".")[2] for word in read}) == len(read):
                read.sort()
            found.add((item.owner, " ".join([item.words[-1], *read, "computed" * (len(item.words) > 2)])))
        return found

    def _is_own(self, node: exp.Expr | None) -> bool:
        return id(node) not in self._foreign_nodes

    def _behind(self, names: Iterable[str]) -> Set[_Part]:
        return _needed(filter(None, (output_named(self._query, name) for name in names)))

    def _excerpts(self, parts: Set[_Part]) -> Excerpts:
        """The items that hold these parts, and what their text leaves to a star or a position."""
        found = set(map(_excerpt, self._items_of(parts)))
        for part in parts:
            if isinstance(part, Output) and isinstance(part.value, Ref):
                found.add((part.name.lower(), self._spelled(part.value)))
            elif isinstance(part, Stacked):
                branches = [self._text_at(own.node) + own.name.lower() if own else "" for own in part.branches]
                found.add(("union", ", ".join(branches)))
            elif isinstance(part, Call) and (starred := [a for a in part.args if isinstance(a, Ref) and not a.node]):
                found.add(("row", ", ".join(map(self._spelled, starred))))
            elif isinstance(part, Select):
                for clause, keys in (("group", part.group or ()), ("order", part.order), ("on", part.distinct_on)):
                    found |= {(f"{clause} {number}", self._text_of(key)) for number, key in enumerate(keys)}
        return found

    def _items_of(self, parts: Iterable[_Part], *, with_stars: bool = False) -> set[Item]:
        nodes = [
            part.node
            for part in parts
            if (isinstance(part, Output) and (with_stars or not part.starred or part.name == REMAINDER))
            or (isinstance(part, Value) and not (isinstance(part, Call) and any(arg.node for arg in part.args)))
        ]
        return {item for node in nodes if (item := self._item_at(node))}

    def _item_at(self, node: exp.Expr | None) -> Item | None:
        offset = offset_of(node) if self._is_own(node) else None
        index = -1 if offset is None else bisect_right(self._items, offset, key=lambda item: item.start) - 1
        return self._items[index] if offset is not None and index >= 0 and offset <= self._items[index].end else None

    def _text_at(self, node: exp.Expr | None) -> str:
        return ": ".join(_excerpt(item)) if (item := self._item_at(node)) else ""

    def _text_of(self, key: Value) -> str:
        """The items that a sort key or a grouping key is written in, or names by their alias or position."""
        values = reachable([key], lambda value: value.args if isinstance(value, Call) else ())
        return repr(sorted(map(_excerpt, self._items_of(values))))

    def _spelled(self, column: Ref) -> str:
        return f"{self._names.get(column.source, '')}.{column.output.name.lower()}"

    def _replacements(self, part: _Part) -> Iterator[_Span]:
        """Names that stand for the same thing however they are written: aliases go, and tables and columns get ids."""
        if isinstance(part, Source) and part.node:
            if isinstance(alias := part.node.args.get("alias"), exp.TableAlias):
                yield from _spanning([alias.this], "")
            if isinstance(part.node, exp.Table) and isinstance(part.query, Scan):
                yield from _spanning(part.node.parts, part.query.table)
        elif isinstance(part, Ref) and isinstance(part.node, exp.Column):
            names = [name.name.lower() for name in part.node.parts]
            is_qualified = len(names) > 1 and names[:2] == [*part.source.names[-1:], part.output.name.lower()]
            if is_qualified or names[0] == part.output.name.lower():
                *_, name = written = part.node.parts[: 1 + is_qualified]
                keeps_case = name.args.get("quoted") or self._dialect in traits.NAMES_KEEP_CASE
                source = part.source.node
                is_outer = source is not None and self._select_around(source) is not self._select_around(name)
                table = "^" * is_outer + self._names.get(part.source, "#")
                yield from _spanning(written, f"{table}.{name.name if keeps_case else name.name.lower()}")

    def _select_around(self, node: exp.Expr) -> exp.Expr | None:
        """As `parent_select`, but it climbs each step once: in a sum of n columns, the first lies n steps deep."""
        climbed = []
        while id(node) not in self._selects and node.parent and not isinstance(node.parent, exp.Select):
            climbed.append(id(node))
            node = node.parent
        select = self._selects.get(id(node), node.parent)
        self._selects.update(dict.fromkeys(climbed, select))
        return select


def _excerpt(item: Item) -> tuple[str, str]:
    return item.owner, " ".join(item.words)


def _spanning(names: Sequence[exp.Expr | None], word: str) -> Iterator[_Span]:
    """The span of a dotted name with the word to put there, if the parser placed it."""
    first, last = (names[0], names[-1]) if names else (None, None)
    if first and last and "start" in first.meta and "end" in last.meta:
        yield first.meta["start"], (last.meta["end"] + 1, word)


def _source_names(sources: Iterable[Source]) -> dict[Source, str]:
    """Each use of a table or CTE as its name and a count of the earlier uses of that name in the same FROM."""
    placed = [(source.node, source) for source in sources if source.node]
    names: dict[Source, str] = {}
    uses: dict[tuple[int, str], list[int]] = defaultdict(list)
    for node, source in sorted(placed, key=lambda pair: (offset_of(pair[0]) or 0, pair[0].depth)):
        name = node.name.lower() if isinstance(node, exp.Table) else ""
        name = source.query.table if isinstance(source.query, Scan) else name
        earlier = uses[id(node.parent_select), name]
        earlier += [id(node)] * (id(node) not in earlier)
        names[source] = f"{name}#{earlier.index(id(node))}"
    return names


def _needed(starts: Iterable[_Part], *, every_column: bool = False) -> set[_Part]:
    """These parts and all that they depend on. A query stands for its rows, and with `every_column` for those too."""

    def following(part: _Part) -> Iterator[_Part]:
        return filter(None, (*_inputs(part), *(part.all_outputs if every_column and isinstance(part, Query) else ())))

    return set(reachable(starts, following))


def _inputs(part: _Part) -> Sequence[_Part | None]:
    match part:
        case Output():
            return [part.value]
        case Ref():
            return [part.output]
        case Call():
            return part.args
        case Source():
            return [part.query]
        case Join():
            return [part.left, part.right, *part.conditions]
        case Select():
            tests = [*part.where, *part.having, *part.qualify, *part.effects, *part.generators]
            keys = [*(part.group or ()), part.grouping_sets, *part.distinct_on, *part.order]
            return [part.source, *tests, *keys, part.limit, *(part.all_outputs if part.distinct else ())]
        case SetOperation():
            return [*part.branches, *(part.all_outputs if part.distinct or part.op != "union" else ())]
        case Stacked():
            return part.branches
        case Subquery():
            return [part.query, *part.outputs]
        case Recursion():
            return [part.body, *part.body.all_outputs]
        case Recurring():
            return [part.query]
        case Function():
            return [*part.args, *part.feeds]
        case Condition():
            return [part.test]
        case Unresolved():
            return part.candidates
    return ()
