"""The changelog's page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from lineage_gate.changelog import phrases
from lineage_gate.changelog.attribution import Attribution, DatedChange, Occasion
from lineage_gate.changelog.audience import Audience, Section, Sight
from lineage_gate.model.consequences.deprecation import deadline, in_words
from lineage_gate.model.definition import unversioned
from lineage_gate.model.wording import counted
from lineage_gate.report.markdown.inline import code, link, prose, sentence

_MOST_HEADINGS = 3
"""A change that more readers of one section see is told once, under a heading for them all."""
_MOST_NAMED, _MOST_CAUSES, _LONGEST_REASON = 6, 3, 1000
_PLURALS = (("is ", "are "), ("has its ", "have their "), ("has ", "have "), ("was ", "were "))
_NOUNS = {"Metrics": "metric", "Dashboards": "dashboard", "Views": "view", "Tables": "table", "Elsewhere": "part"}
_PARTS = {"Dashboards": "charts", "Views": "fields"}

_Occasions = tuple[Occasion, ...]


class _Telling(NamedTuple):
    """A sentence about one reader, or about many."""

    sights: Sequence[Sight]
    occasions: _Occasions


def as_markdown(ends: tuple[str, str], audience: Audience, attribution: Attribution, gaps: Sequence[str]) -> str:
    page, changes = _Page(audience), list(attribution.changes())
    told = [*page.changed(changes), *page.added(changes)] or ["Nothing changed for metrics, dashboards or tables."]
    old, new = (prose(label) if label == "the working tree" else code(label) for label in ends)
    opening = ["# Data changelog", f"From {old} to {new}.", *(f"> {sentence(gap)}" for gap in gaps)]
    return "\n\n".join([*opening, *told, *page.undone(attribution), *page.deprecated()]) + "\n"


class _Page:
    """Each public method gives the paragraphs of its sections."""

    def __init__(self, audience: Audience) -> None:
        self._audience, self._diff = audience, audience.diff

    def changed(self, changes: Iterable[DatedChange]) -> Iterator[str]:
        alike: dict[tuple[Section, _Occasions, str, bool], list[Sight]] = defaultdict(list)
        for change in changes:
            for sight in self._audience.sights(change.finding):
                # What only may differ needs no telling apart by whether its parts are known.
                has_parts = bool(sight.parts or sight.cause)
                alike[self._audience.section(sight.node), change.occasions, sight.predicate, has_parts].append(sight)
        headings: dict[Section, dict[tuple[str, ...], list[_Telling]]] = defaultdict(lambda: defaultdict(list))
        for (section, occasions, *_), sights in alike.items():
            by_node = _by_node(sights)
            for nodes in [tuple(by_node)] if len(by_node) > _MOST_HEADINGS else [(node,) for node in by_node]:
                headings[section][nodes].append(_Telling([own for node in nodes for own in by_node[node]], occasions))
        for section in get_args(Section):
            if section in headings:
                yield f"## {section}"
                for nodes in sorted(
                    headings[section], key=lambda own: (len(own) > 1, self._title(own[0]).strip("`").lower(), own)
                ):
                    yield from self._under_heading(section, nodes, headings[section][nodes])

    def added(self, changes: Iterable[DatedChange]) -> Iterator[str]:
        by_date: dict[str | None, list[Sight]] = defaultdict(list)
        for change in changes:
            for sight in self._audience.additions(change.finding):
                by_date[change.occasions[-1].date].append(sight)
        if by_date:
            yield "## New"
            dates = sorted(by_date, key=_recency, reverse=True)
            yield "\n".join(f"- {_when(date)}{line}" for date in dates for line in self._additions(by_date[date]))

    def undone(self, attribution: Attribution) -> Iterator[str]:
        spells: dict[tuple[str, str], set[str]] = defaultdict(set)
        for own in attribution.undone():
            for sight in self._audience.sights(own.finding):
                if self._diff.definition(sight.node):
                    spells[own.since, own.until].add(sight.node)
        if spells:
            yield "## Changed, then changed back"
            yield "\n".join(
                f"- From {since} to {until or 'now'}, other figures may have shown in {self._some(nodes)}."
                for (since, until), nodes in sorted(spells.items(), reverse=True)
            )

    def deprecated(self) -> Iterator[str]:
        definitions, lines = self._diff.new.definitions, []
        dated = sorted((date, node) for node, own in definitions.items() if (date := deadline(own.deprecation_date)))
        for date, node in dated:
            line = f"- {self._title(node)} may be removed from {in_words(date)} on."
            before = self._diff.old.definitions.get(node)
            if (was := before and deadline(before.deprecation_date)) and was != date:
                line += f" The date was {in_words(was)}."
            versions = (own for own in definitions if unversioned(node) and unversioned(own) == unversioned(node))
            if staying := [own for own in versions if not definitions[own].deprecation_date]:
                line += f" Use {self._some(staying, 'or')}."
            if readers := self._audience.readers_of(node):
                line += f" It still feeds {self._some(readers)}."
            lines.append(line)
        if lines:
            yield "## Deprecated"
            yield "\n".join(lines)

    def _under_heading(self, section: Section, nodes: Sequence[str], entries: Sequence[_Telling]) -> Iterator[str]:
        titles = [self._title(node) for node in nodes]
        definition = self._diff.definition(nodes[0])
        address = definition.labels.get("url", "") if definition and not nodes[1:] else ""
        yield f"### {link(_listed(titles, _MOST_HEADINGS), address)}"
        sentences: dict[_Occasions, list[str]] = defaultdict(list)
        for entry in entries:
            sentences[entry.occasions].append(_sentence(section, entry.sights))
        lines = []
        for occasions in sorted(sentences, key=lambda own: _recency(own[-1].date), reverse=True):
            lines.append(f"- {' '.join(sentences[occasions])}")
            lines += [f"  - {line}" for own in occasions if (line := _occasion(own))]
        yield "\n".join(lines)
        by_node = _by_node(sight for entry in entries for sight in entry.sights)
        is_all_said = (
            len(nodes) <= _MOST_HEADINGS + 1 and len({tuple(_part_names(own)) for own in by_node.values()}) == 1
        )
        if not is_all_said:
            rows = [
                f"- {title}{_parts(section, by_node[node], ': ')}" for node, title in zip(nodes, titles, strict=True)
            ]
            yield f"<details><summary>All {counted(len(nodes), _NOUNS[section])}</summary>"
            yield "\n".join(rows)
            yield "</details>"

    def _additions(self, sights: Sequence[Sight]) -> Iterator[str]:
        for section in get_args(Section):
            own = [sight for sight in sights if self._audience.section(sight.node) == section]
            whole = {sight.node for sight in own if not sight.parts}
            if whole:
                yield f"New {_NOUNS[section]}{'s' * (len(whole) > 1)} {self._some(whole, limit=2 * _MOST_NAMED)}."
            grown = _by_node(sight for sight in own if sight.node not in whole)
            if len(grown) > _MOST_NAMED:
                yield f"New {_PARTS.get(section, 'columns')} in {self._some(grown)}."
            else:
                alike = defaultdict(list)
                for node, new in grown.items():
                    alike[_parts(section, new)].append(node)
                yield from (f"{self._some(nodes)} gain{'s' * (not nodes[1:])} {new}." for new, nodes in alike.items())

    def _some(self, nodes: Iterable[str], joint: str = "and", limit: int = _MOST_NAMED) -> str:
        order = get_args(Section)
        ranked = sorted(nodes, key=lambda node: (order.index(self._audience.section(node)), node))
        return _listed([self._title(node) for node in ranked], limit, joint)

    def _title(self, node: str) -> str:
        return phrases.title(definition) if (definition := self._diff.definition(node)) else "The project"


def _sentence(section: Section, sights: Sequence[Sight]) -> str:
    """For sights of one predicate."""
    by_node, predicate = _by_node(sights), sights[0].predicate
    parts = {tuple(_part_names(own)) for own in by_node.values()}
    if parts == {()} or (len(parts) > 1 and () in parts):
        subject, is_plural = ("They", True) if len(by_node) > 1 else ("It", False)
    elif len(parts) > 1:
        subject, is_plural = f"Some of their {_PARTS.get(section, 'columns')}", True
    else:
        is_plural = len(next(iter(parts))) > 1
        subject = f"The chart{'s' * is_plural} " * (section == "Dashboards") + _parts(section, sights)
    for one, many in _PLURALS if is_plural else ():
        if predicate.startswith(one):
            predicate = many + predicate.removeprefix(one).replace(" and is ", " and are ", 1)
    causes = list(dict.fromkeys(own.cause for own in sights if own.cause))
    more = f"; and {counted(len(causes) - _MOST_CAUSES, 'more change')}" * (len(causes) > _MOST_CAUSES)
    return f"{subject} {predicate}{', because ' * bool(causes)}{'; '.join(causes[:_MOST_CAUSES])}{more}."


def _part_names(sights: Iterable[Sight]) -> list[str]:
    """Empty if any of them is of the whole."""
    parts = [own.parts for own in sights]
    return sorted({name for names in parts for name in names}) if all(parts) else []


def _parts(section: Section, sights: Iterable[Sight], lead: str = "") -> str:
    names = [f"“{prose(name, 120)}”" if section == "Dashboards" else code(name) for name in _part_names(sights)]
    return lead + _listed(names, _MOST_NAMED) if names else ""


def _occasion(occasion: Occasion) -> str:
    why = occasion.why and f"{'Reason' if occasion.is_reason else 'From the commit message'}: "
    return f"{_when(occasion.date)}{why}{sentence(occasion.why, _LONGEST_REASON)}".strip().removesuffix(" ·")


def _when(date: str | None) -> str:
    return "" if date is None else f"**{date or 'Not committed yet'}** · "


def _recency(date: str | None) -> str:
    return "" if date is None else date or "now"


def _by_node(sights: Iterable[Sight]) -> dict[str, list[Sight]]:
    found = defaultdict(list)
    for sight in sights:
        found[sight.node].append(sight)
    return dict(sorted(found.items()))


def _listed(names: Sequence[str], limit: int, joint: str = "and") -> str:
    shown = names if len(names) <= limit + 1 else [*names[:limit], f"{len(names) - limit} more"]
    return f" {joint} ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
