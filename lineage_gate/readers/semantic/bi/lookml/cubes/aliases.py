"""The names that explores give to views. A field may refer to another view by any of them."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from lineage_gate.readers.semantic.bi.lookml.merging import MergedObjects
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, LookmlViews


class ViewUse(NamedTuple):
    """One place in an explore at which a view is used."""

    block: Parameter
    """The explore or its join."""
    names: dict[str, LookmlView]
    """The explore's views by alias, its own view first."""


class ViewAliases:
    def __init__(self, views: LookmlViews, explores: MergedObjects) -> None:
        self._views = views
        self.uses: dict[LookmlView, list[ViewUse]] = defaultdict(list)
        self._anywhere: dict[str, list[LookmlView]] = defaultdict(list)
        self._meant: dict[tuple[LookmlView, str], list[LookmlView]] = {}
        self.words = {view.name.lower() for view in views.all}
        """Every name and alias, in lower case."""
        for explore in explores.all:
            names: dict[str, LookmlView] = {}
            for block in (explore.block, *explore.block.all("join")):
                alias = block.value("view_name", block.text)
                self.words.add(alias.lower())
                if view := views.find(block.value("from", alias), explore.home):
                    names[alias] = view
                    self.uses[view].append(ViewUse(block, names))
                    self._anywhere[alias].append(view)

    def meant(self, name: str, view: LookmlView) -> list[LookmlView]:
        """The views that a name in one of the view's fields stands for, which may differ from explore to explore."""
        if (view, name) not in self._meant:
            found = [use.names[name] for use in self.uses.get(view, ()) if name in use.names]
            named = view if name == view.name else self._views.find(name, view.merged.home)
            if named and named.merged.is_abstract:
                named = view if view.merged.descends_from(named.merged) else None
            found = [view] if view in found else found or ([named] if named else self._anywhere.get(name, []))
            usable = (own for own in found if not own.merged.is_abstract)
            self._meant[view, name] = sorted({*usable}, key=lambda own: own.draft.name)
        return self._meant[view, name]
