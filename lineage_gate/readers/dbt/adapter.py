"""The `adapter` and `api` objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lineage_gate.readers.dbt.builtins.types import type_name
from lineage_gate.readers.dbt.helpers import Members
from lineage_gate.readers.dbt.relation import Column, Relation, quoted
from lineage_gate.readers.templates import Exposed

if TYPE_CHECKING:
    from lineage_gate.readers.dbt.context import Context


class Adapter(Exposed):
    def __init__(self, context: Context) -> None:
        self._context = context

    def type(self) -> str:
        return self._context.world.environment.adapter

    def dispatch(self, macro_name: str, macro_namespace: Any = None, packages: Any = None) -> Any:
        return self._context.dispatch(macro_name, macro_namespace if isinstance(macro_namespace, str) else None)

    def quote(self, identifier: Any) -> str:
        return quoted(identifier, self._context.dialect)

    def quote_as_configured(self, identifier: Any, quote_key: Any = None) -> Any:
        return identifier

    def get_columns_in_relation(self, relation: Any) -> Any:
        is_own = relation is not None and (found := self._context.warehouse.find(relation)) is None
        return self._context.warehouse.columns(relation if is_own or relation is None else found)

    def get_relation(self, database: Any = None, schema: Any = None, identifier: Any = None) -> Any:
        return self._context.warehouse.find(Relation(database, schema, identifier))

    def check_schema_exists(self, database: Any = None, schema: Any = None) -> bool:
        return True

    def execute(self, sql: Any, *args: Any, **kwargs: Any) -> Any:
        result = self._context.warehouse.query(sql)
        return result["response"], result["table"]

    def __getitem__(self, name: str) -> Any:
        """Any other method would ask the warehouse."""
        if name in ("Relation", "Column"):
            return getattr(Api(self._context), name)
        return self._context.warehouse.answer(f"adapter.{name}")


class Api(Exposed):
    def __init__(self, context: Context) -> None:
        def relation(database: Any = None, schema: Any = None, identifier: Any = None, **options: Any) -> Any:
            made = Relation(database, schema, identifier, type=options.get("type"))
            resource = context.world.catalog.at(schema, identifier)
            if resource is None or resource is context.resource:
                return made
            return context.use(context.world.catalog.relation(resource))

        def column(column: Any, dtype: Any = None, *sizes: Any, **options: Any) -> Column:
            return Column(column, dtype or type_name("string", context.dialect), context.dialect)

        members = {
            "create": column,
            "from_description": column,
            "translate_type": lambda dtype: type_name(str(dtype), context.dialect),
            "string_type": lambda size: f"varchar({size})",
            "numeric_type": lambda dtype, precision, scale: f"{dtype}({precision}, {scale})" if precision else dtype,
        }
        self.Relation = Members({"create": relation}.get)
        self.Column = Members(members.get, column)
