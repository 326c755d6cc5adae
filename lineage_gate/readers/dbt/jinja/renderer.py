"""Rendering a node's Jinja, with a value for each name that dbt offers to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lineage_gate.model import IngredientKey
from lineage_gate.readers.dbt.jinja import builtins  # noqa: F401 (fills BUILTINS)
from lineage_gate.readers.dbt.jinja.adapter import Adapter, Api
from lineage_gate.readers.dbt.jinja.context import NodeContext
from lineage_gate.readers.dbt.jinja.graph import DbtGraph
from lineage_gate.readers.dbt.jinja.helpers import HELPERS
from lineage_gate.readers.dbt.jinja.nodes import ConfigCall, node_data
from lineage_gate.readers.dbt.jinja.registry import BUILTINS
from lineage_gate.readers.templates import Exposed
from lineage_gate.readers.templates.modules import Members, run_symbol


class NodeRenderer(NodeContext):
    """Renders the templates of one node, and keeps the record of what they used."""

    def _lookup(self, name: str) -> Any:
        if name not in self._names:
            if (macro := self.dbt.macros.named(name, self.package.name)) is not None:
                self._names[name] = self.bound(macro)
            elif (own := self.provided(name)) is not None:
                self._names[name] = own
            elif name in self.dbt.packages or name in BUILTINS:
                self._names[name] = PackageMacros(self, name)
            else:
                self._names[name] = self.member("dbt", name)
        return self._names[name]

    def provided(self, name: str) -> Any:
        """The value that dbt itself gives a name, even if a macro has the same name."""
        return _PROVIDERS[name](self) if name in _PROVIDERS else HELPERS.get(name)


class PackageMacros(Exposed):
    __iter__ = None  # Python would otherwise count through `__getitem__` for ever.

    def __init__(self, context: NodeContext, package: str) -> None:
        self._context, self._package = context, package

    def __getitem__(self, name: str) -> Any:
        found = self._context.member(self._package, name)
        return self._context.missing(f"{self._package}.{name}") if found is None else found

    def get(self, name: str, default: Any = None) -> Any:
        return self._context.member(self._package, name) or default

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None


def _env_var(context: NodeContext) -> Callable[..., Any]:
    def env_var(var: str, *args: Any, **kwargs: Any) -> Any:
        if var in context.dbt.environment.config.env:
            context.facts[IngredientKey("env", var)] = context.dbt.environment.config.env[var]
        return context.dbt.environment.env_var(var, *args, **kwargs)

    return env_var


def _flags(context: NodeContext) -> Members:
    fixed = {"WHICH": "run", "STORE_FAILURES": False, "EMPTY": False}
    return Members(lambda name: context.full_refresh_flag() if name == "FULL_REFRESH" else fixed.get(name))


_PROVIDERS: dict[str, Callable[[NodeRenderer], Any]] = {
    "ref": lambda context: Members({"config": run_symbol("runtime_config")}.get, context.ref),
    "source": lambda context: context.source,
    "function": lambda context: context.function,
    "config": ConfigCall,
    "var": lambda context: context.var,
    "env_var": _env_var,
    "this": lambda context: context.dbt.index.relation(context.resource),
    "target": lambda context: context.dbt.environment.target(),
    "is_incremental": lambda context: context.is_incremental,
    "flags": _flags,
    "adapter": Adapter,
    "api": Api,
    "model": lambda context: node_data(context.dbt, context.resource, context),
    "graph": DbtGraph,
    "project_name": lambda context: context.dbt.root.name,
    "schema": lambda context: context.provided("this").schema,
    "database": lambda context: context.provided("this").database,
    "builtins": lambda context: Members(context.provided),
    "context": lambda context: Members(context.lookup),
    "render": lambda context: lambda string: context.render(str(string)).text,
    "load_result": lambda context: context.warehouse.result,
    "selected_resources": lambda context: [],
}
PROVIDED_NAMES = _PROVIDERS.keys() | HELPERS.keys()
