"""The dashboards in `*.dashboard.lookml` files, each with what it extends merged in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lineage_gate.model import InputError
from lineage_gate.readers.semantic.bi.files import reading_file
from lineage_gate.readers.semantic.bi.lookml.files import shared_folders
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import entries, listed
from lineage_gate.workspace import YamlMap

_DEEPEST = 50


@dataclass(slots=True)
class DashboardItem:
    """An element or a filter, and where it was last written."""

    values: Mapping[str, Any]
    path: str
    line: int


@dataclass(eq=False, slots=True)
class LookmlDashboard:
    name: str
    path: str
    written: YamlMap
    values: dict[str, Any] = field(default_factory=dict)
    elements: dict[str, DashboardItem] = field(default_factory=dict)
    filters: dict[str, DashboardItem] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """The names in `extends` that mean nothing, or that lead back to it."""


def read_dashboards(layer: Layer, paths: Iterable[str]) -> tuple[list[LookmlDashboard], list[str]]:
    """The dashboards, and the files that could be read."""
    dashboards, read = [], []
    for path in paths:
        with reading_file(layer, path):
            dashboards += [LookmlDashboard(str(own["dashboard"]), path, own) for own in _written(layer, path)]
            read.append(path)
    by_name: dict[str, list[LookmlDashboard]] = {}
    for own in dashboards:
        by_name.setdefault(own.name, []).append(own)
    done: dict[LookmlDashboard, bool] = {}

    def merge(own: LookmlDashboard, depth: int) -> bool:
        if own not in done and depth < _DEEPEST:
            done[own] = False
            for name in map(str, listed(own.written.get("extends"))):
                parent = max(
                    by_name.get(name, ()), key=lambda other: shared_folders(other.path, own.path), default=None
                )
                if parent and merge(parent, depth + 1):
                    _lay_over(own, parent.values, parent.elements, parent.filters)
                else:
                    own.missing.append(name)
            _lay_over(own, own.written, _items(own, "elements"), _items(own, "filters"))
            done[own] = True
        return done.get(own, False)

    for own in dashboards:
        merge(own, 0)
    return dashboards, read


def _written(layer: Layer, path: str) -> list[YamlMap]:
    document = listed(layer.project.read_yaml(path))
    for own in document:
        if not (isinstance(own, YamlMap) and own.get("dashboard")):
            line = own.line if isinstance(own, YamlMap) else 1
            raise InputError(
                "it is no list of dashboards", path=path, line=line, remedy="Begin each with `- dashboard:`."
            )
        for key in ("elements", "filters"):
            if len(entries(listed(own.get(key)))) < len(listed(own.get(key))):
                cause, remedy = f"an item of `{key}` holds no keys", "Begin each with `- name:`."
                raise InputError(cause, path=path, line=own.line_of(key), remedy=remedy)
    return document


def _items(dashboard: LookmlDashboard, key: str) -> dict[str, DashboardItem]:
    items = entries(listed(dashboard.written.get(key)))
    names = numbered(str(own.get("name") or own.get("title") or "untitled") for own in items)
    return {name: DashboardItem(own, dashboard.path, own.line) for name, own in zip(names, items, strict=True)}


def numbered(names: Iterable[str]) -> Iterator[str]:
    """The names, with a number after each that came before."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name.lower()] += 1
        yield name if seen[name.lower()] == 1 else f"{name} #{seen[name.lower()]}"


def _lay_over(
    own: LookmlDashboard,
    values: Mapping[str, Any],
    elements: dict[str, DashboardItem],
    filters: dict[str, DashboardItem],
) -> None:
    own.values |= values
    for held, items in ((own.elements, elements), (own.filters, filters)):
        for name, item in items.items():
            held[name] = (
                DashboardItem(_merged(held[name].values, item.values), item.path, item.line) if name in held else item
            )


def _merged(under: Any, over: Any) -> Any:
    """Mappings merge key by key, at any depth. Any other value replaces the one under it."""
    if isinstance(under, Mapping) and isinstance(over, Mapping):
        return {**under, **{key: _merged(under.get(key), value) for key, value in over.items()}}
    return over
