"""The charts, dashboards and fields that a finding breaks or changes, by the names that people know them by."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lineage_gate.model import Definition, Finding, LineageDiff, Place, name_of
from lineage_gate.model.wording import counted, field_groups
from lineage_gate.report.wording import shortened

_MOST_LINES, _MOST_CHARTS, _MOST_FIELDS = 3, 4, 8
_TITLE_LIMIT, _FIELDS_LIMIT = 100, 400
_VERBS = {"structure": "reaches", "build": "reaches", "unknown": "may change", None: "reaches"}


class Hit(NamedTuple):
    """One line of a report. Its names are repository text."""

    verb: str
    names: Sequence[tuple[str, str]]
    """Each with the words that follow it."""
    rest: str = ""
    """Words for those that are left out."""
    dashboard: str = ""
    noun: str = ""

    def words(self, quoted: Callable[[str], str]) -> str:
        names = ", ".join(f"{quoted(name)}{remark}" for name, remark in self.names)
        listed = " and ".join(filter(None, (names, self.rest)))
        return " ".join(filter(None, (self.noun, listed, self.dashboard and f"on {quoted(self.dashboard)}")))

    def line(self) -> str:
        return f"{self.verb} {self.words(str)}"


def hits(finding: Finding, diff: LineageDiff) -> list[Hit]:
    """What can no longer run comes before what only changes, and charts come before fields."""
    if finding.grade is None and finding.severity != "breaking":
        return []
    broken, whole = set(finding.breaks), {place.node for place in finding.breaks if not place.column}
    others = [place for place in finding.impact if place not in broken and place.node not in whole]
    verb = _VERBS.get(finding.grade, "changes") if finding.severity == "breaking" else "reaches"
    # What the change removes too is told by a finding of its own, unless its file can no longer be read.
    sides = (diff.near.new, diff.near.old) if finding.rule == "edit-unchecked" else (diff.near.new,)
    reached = dict.fromkeys(place.node for place in (*finding.breaks, *others))
    nodes = {node: own for node in reached for side in sides if (own := side.definitions.get(node)) and own.bi_tool}
    dashboards = [own for own in nodes.values() if own.noun == "dashboard"]
    told = {Place(key.node, key.column) for key in finding.keys if key.node == finding.node and not finding.breaks}
    found: list[Hit] = []
    for word, places in (("breaks", finding.breaks), (verb, others)):
        places = [place for place in places if place.node in nodes and place != (finding.node, finding.column)]
        content = {place.node: nodes[place.node] for place in places if place.node.startswith("exposure.")}
        found += _charts(word, content, dashboards)
        uses = Counter(place for chart in content.values() for place in chart.reads)
        found += _fields(word, [place for place in places if place not in told], nodes, uses)
        found += _joins(word, places, nodes)
    return found


def _charts(verb: str, content: dict[str, Definition], dashboards: Sequence[Definition]) -> Iterator[Hit]:
    """A line for each dashboard, that with the most charts first, then one for the charts that are on none."""
    charts = {node: own for node, own in content.items() if own.noun != "dashboard"}
    boards = [(own, [charts[node] for node in dict(own.reads) if node in charts]) for own in dashboards]
    boards = [(board, shown) for board, shown in boards if shown or board.id in content]
    boards.sort(key=lambda pair: (-len(pair[1]), pair[0].title))
    for board, shown in boards[:_MOST_LINES]:
        yield (
            _listed(verb, shown)._replace(dashboard=_title(board))
            if shown
            else Hit(verb, [(_title(board), " (dashboard)")])
        )
    if rest := boards[_MOST_LINES:]:
        names = [(_title(board), f" ({counted(len(shown), 'chart')})" * bool(shown)) for board, shown in rest]
        noun = "dashboards" if rest[1:] else "dashboard"
        yield Hit(verb, names[:_MOST_CHARTS], _more(len(names) - _MOST_CHARTS, "dashboard"), noun=noun)
    placed = {chart.id for _, shown in boards for chart in shown}
    if alone := [own for node, own in charts.items() if node not in placed]:
        yield _listed(verb, alone)


def _listed(verb: str, charts: Sequence[Definition]) -> Hit:
    titles = sorted(Counter(map(_title, charts)).items())
    names = [(title, f" ({number} charts)" * (number > 1)) for title, number in titles[:_MOST_CHARTS]]
    return Hit(verb, names, _more(sum(number for _, number in titles[_MOST_CHARTS:]), "chart"))


def _fields(verb: str, places: Sequence[Place], views: dict[str, Definition], uses: Counter[Place]) -> Iterator[Hit]:
    """The fields that the most charts use come first, then measures. Those of a dimension group count as one."""
    wanted: dict[str, set[str | None]] = defaultdict(set)
    for place in places:
        wanted[place.node].add(place.column)
    ranked = []
    for node, names in wanted.items():
        members = {
            own.name: own
            for own in views[node].members
            if own.is_field and (own.name in names or (None in names and not own.is_listed))
        }
        for turn, group in enumerate(field_groups({name: own.line for name, own in members.items()})):
            used = sum(uses[Place(node, name)] for name in group)
            remark = f" (+{counted(len(group) - 1, 'timeframe')})" * bool(group[1:])
            first = members[group[0]]
            rank = -used, None in names, first.path not in ("", views[node].path), first.role != "measure", turn, node
            ranked.append((rank, shortened(name_of(node, group[0]), _TITLE_LIMIT), remark))
    if ranked:
        ranked.sort()
        lengths = accumulate(len(name) + len(remark) for _, name, remark in ranked[:_MOST_FIELDS])
        fitting = sum(length <= _FIELDS_LIMIT for length in lengths)
        rest = _more(len(ranked) - fitting, "field")
        names_of_views = sorted({name_of(rank[-1]) for rank, _, _ in ranked[fitting:]})
        rest += f" in {counted(len(names_of_views), 'view')}" if names_of_views[1:] else ""
        shown = [(name, remark) for _, name, remark in ranked[:fitting]]
        yield Hit(verb, shown, rest, noun="fields" if ranked[1:] else "field")


def _joins(verb: str, places: Sequence[Place], views: dict[str, Definition]) -> Iterator[Hit]:
    """The explores and tables in which a join, or an explore's standing filter, is hit."""
    owners = {node for node, name in places if views[node].noun == "explore" or (name or "").startswith("join:")}
    if names := sorted(_title(views[node]) for node in owners):
        shown = [(name, "") for name in names[:_MOST_CHARTS]]
        yield Hit(
            verb, shown, f"{len(names) - len(shown)} more" * (len(names) > len(shown)), noun="joins or filters of"
        )


def _more(number: int, noun: str) -> str:
    return counted(number, f"more {noun}") if number > 0 else ""


def _title(content: Definition) -> str:
    return shortened(" ".join(content.title.split()), _TITLE_LIMIT)
