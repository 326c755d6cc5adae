"""Views and explores with their refinements and `extends` merged in, parameter by parameter.

Later ones win, in this order: what the object extends, what its refinements extend, the object, its refinements.
https://cloud.google.com/looker/docs/lookml-refinements
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from lineage_gate.model import reachable
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter

FIELD_KEYS = ("dimension", "dimension_group", "measure", "filter", "parameter")
_ADDITIVE = {"extends", "filters", "link", "action", "allowed_value", "bind_filters", "sorts", "access_filter"}
_NAMED = {*FIELD_KEYS, "set", "join", "query", "aggregate_table", "column", "derived_column", "explore_source"}
_RIVALS = {"sql_table_name": "derived_table", "derived_table": "sql_table_name"}
_EXTENDED, _EXTENDED_ITEMS = "${EXTENDED}", "EXTENDED*"
_DEEPEST, _LONGEST = 50, 100_000


@dataclass(eq=False, slots=True)
class Merged:
    """A view or an explore."""

    name: str
    layers: list[Parameter]
    """Its own block, then its refinements in order. It has only those if it comes from a project that is not here."""
    block: Parameter
    """All its parameters, the inherited ones too. Each has the path and line at which it is written."""
    home: str
    """The file from which to look up the names in it: its own, or a model's if models refine it differently."""
    models: list[str]
    """The model files that see it as it is here."""
    parents: list[Merged] = field(default_factory=list)
    missing: list[Parameter] = field(default_factory=list)
    """The items of `extends` that name nothing, or that lead back to it."""

    @property
    def is_abstract(self) -> bool:
        return any(own.value("extension") == "required" for own in self.layers)

    def descends_from(self, other: Merged) -> bool:
        return other in reachable([self], lambda own: own.parents)

    @property
    def is_partial(self) -> bool:
        """Whether it refines or extends something that we do not see, and so may have further parameters."""
        family = reachable([self], lambda own: own.parents)
        return any(own.missing or own.layers[0].text.startswith("+") for own in family)


class MergedObjects:
    """All the views, or all the explores: `key` is `view` or `explore`."""

    def __init__(self, files: LookmlFiles, key: str) -> None:
        self._files = files
        written: dict[str, list[Parameter]] = defaultdict(list)
        for document in files.documents.values():
            for block in document.all(key):
                written[block.text.removeprefix("+")].append(block)
        self._by_name = {name: self._refined(name, blocks) for name, blocks in sorted(written.items())}
        self.all = [own for same in self._by_name.values() for own in same]
        """In order of name. Of several with one name, those that a model includes come first."""
        self._extended: dict[Merged, bool] = {}
        for own in self.all:
            self._extend(own, 0)

    def find(self, name: str, path: str) -> Merged | None:
        """What a name means in a file. Of several, the one that the file's models see, and then the nearest."""
        same = self._by_name.get(name, [])
        if not same[1:]:
            return next(iter(same), None)
        models = {path} if path in self._files.models else {*self._files.models_of(path)}
        return min(same, key=lambda own: (models.isdisjoint(own.models), self._distance(path, own.block.path)))

    def _distance(self, path: str, other: str) -> tuple[bool, ...]:
        files = self._files
        is_apart = {*files.models_of(path)}.isdisjoint(files.models_of(other))
        is_foreign = files.project_of(path) != files.project_of(other)
        return other != path, other not in files.included(path), is_apart, is_foreign

    def _refined(self, name: str, blocks: list[Parameter]) -> list[Merged]:
        originals = [block for block in blocks if not block.text.startswith("+")]
        originals.sort(key=lambda block: -len(self._files.models_of(block.path)))
        groups = [[block] for block in originals] or [[]]
        for block in (block for block in blocks if block.text.startswith("+")):
            distances = [self._distance(block.path, own.path) for own in originals] or [()]
            for group, distance in zip(groups, distances, strict=True):
                group += [block] if distance == min(distances) else []
        return [own for group in groups for own in self._versions(name, group)]

    def _versions(self, name: str, blocks: list[Parameter]) -> list[Merged]:
        """One for each way in which models refine the first block, the most refined first."""
        files, first = self._files, blocks[0]
        models_by_order: dict[tuple[int, ...], list[str]] = defaultdict(list)
        # With no original, each model may refine another project's object of this name.
        own = [] if first.text.startswith("+") else [0]
        for model in sorted({model for block in blocks[: 1 if own else None] for model in files.models_of(block.path)}):
            places = {path: place for place, path in enumerate(files.included(model))} if blocks[len(own) :] else {}
            seen = [index for index in range(len(own), len(blocks)) if blocks[index].path in places]
            models_by_order[*own, *sorted(seen, key=lambda index: places[blocks[index].path])].append(model)
        orders = sorted(models_by_order, key=lambda order: (-len(order), -len(models_by_order[order])))
        if len({index for order in orders for index in order}) < len(blocks):
            # The model that includes the others may lie in another repository. A file follows those that it includes.
            rest = sorted(range(1, len(blocks)), key=lambda index: len(files.included(blocks[index].path)))
            orders.append((0, *rest))
        versions = []
        for order in orders:
            layers, models = [blocks[index] for index in order], models_by_order[order]
            home = next(iter(models), layers[-1].path) if orders[1:] else first.path
            versions.append(Merged(name, layers, replace(_overlaid(layers), text=name), home, models))
        return versions

    def _extend(self, own: Merged, depth: int) -> bool:
        """Merges in what it extends. Returns False while that is under way, so that a cycle shows."""
        if own not in self._extended and depth < _DEEPEST:
            self._extended[own] = False
            for item in (item for extends in own.block.all("extends") for item in extends.inner or [extends]):
                if (parent := self.find(item.text, own.home)) and self._extend(parent, depth + 1):
                    own.parents.append(parent)
                elif item.text:
                    own.missing.append(item)
            if own.parents:
                inherited = _overlaid([parent.block for parent in own.parents])
                inner = tuple(each for each in inherited.inner if each.key not in ("extension", "extends", "final"))
                own.block = _over(replace(own.block, inner=inner), own.block)
            self._extended[own] = True
        return self._extended.get(own, False)


def _overlaid(blocks: list[Parameter]) -> Parameter:
    merged = blocks[0]
    for block in blocks[1:]:
        merged = _over(merged, block)
    return merged


def _over(under: Parameter, upper: Parameter) -> Parameter:
    """The lower block with the upper one's parameters in place of its own."""
    inner = list(under.inner)
    places = {_identity(own): place for place, own in enumerate(inner)}
    for own in upper.inner:
        place = places.get(_identity(own))
        if place is None or (own.key in _ADDITIVE and under.key not in ("always_filter", "conditionally_filter")):
            # Two parents may both have it from one grandparent.
            inner += [] if place is not None and any(own is other for other in inner) else [own]
        elif own.key in _NAMED or own.key == "derived_table":
            inner[place] = replace(_over(inner[place], own), key=own.key, text=own.text)
        else:
            inner[place] = _with_extended(inner[place], own)
    written = {own.key for own in upper.inner}
    gone = {rival for key, rival in _RIVALS.items() if key in written} - written
    if under.key == "derived_table" and written & (
        sources := {"sql", "explore_source", "create_process", "sql_create"}
    ):
        gone = sources - written
    return replace(under, inner=tuple(own for own in inner if own.key not in gone))


def _with_extended(under: Parameter, upper: Parameter) -> Parameter:
    """The upper parameter with the lower one's value for `${EXTENDED}` in its SQL, or for `EXTENDED*` in its list."""
    if 0 < upper.text.count(_EXTENDED) * len(under.text) < _LONGEST:
        return replace(upper, text=upper.text.replace(_EXTENDED, under.text))
    if _EXTENDED_ITEMS in (items := upper.items):
        place = items.index(_EXTENDED_ITEMS)
        return replace(upper, inner=(*upper.inner[:place], *under.inner, *upper.inner[place + 1 :]))
    return upper


def _identity(own: Parameter) -> tuple[str, str]:
    return own.key, own.text if own.key in _NAMED - {"explore_source"} else ""
