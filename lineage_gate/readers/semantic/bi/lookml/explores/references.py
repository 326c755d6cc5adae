"""Translating the SQL of an explore, in which views go by their aliases."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lineage_gate.readers.semantic.bi.liquid import plain_expression, plain_variants
from lineage_gate.readers.semantic.bi.lookml.cubes.references import LookmlSql, Surroundings
from lineage_gate.readers.semantic.bi.lookml.cubes.tables import ViewTables
from lineage_gate.readers.semantic.bi.lookml.explores.joins import Explore, ExploreJoin
from lineage_gate.readers.semantic.bi.lookml.files import LookmlFiles
from lineage_gate.readers.semantic.bi.lookml.filter_expressions import filter_test, plain_literal
from lineage_gate.readers.semantic.bi.lookml.syntax import Parameter
from lineage_gate.readers.semantic.bi.lookml.views import LookmlView, LookmlViews, ViewField
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.sql.semantic.references import BASE_OF, MISSING, Masked, Reference, rewrite_names, syntax_of

_BARE_WORD = re.compile(r"(?<![\w.])(?!(?:and|or|not|is|null|true|false|via|lgref\w+)\b)[a-z_]\w*\b(?!\s*\()", re.I)
_STRING = re.compile(r"'[^']*'")
_TOKEN = re.compile(r"(?P<field>VIA\(lgref\w+, '\w+'\)|lgref\w+)|'[^']*'|(?P<alias>\w+)\.(?P<column>\w+)|\w+|\S")
_UNNESTS = {"unnest", "flatten", "explode", "lateral"}
_AFTER_FROM = re.compile(r"\b(?:from|join)\s+$", re.IGNORECASE)


class ExploreSql(LookmlSql):
    """Translates the SQL of one of an explore's joins, and reports on `draft` the references that mean nothing."""

    def __init__(
        self, explore: Explore, home: ExploreJoin, draft: Draft, known: tuple[LookmlFiles, LookmlViews, ViewTables]
    ) -> None:
        files, views, tables = known
        self._explore, self._home, self._dialect = explore, home, draft.dialect

        def views_named(name: str) -> list[LookmlView]:
            join = explore.joins.get(name.lower())
            return [view for view in (views.find(name, explore.home) or (join and join.view),) if view]

        around = Surroundings(files, views_named, set(), tables.table_of)
        super().__init__(LookmlView(home.alias, explore.merged, draft), around)

    def expression(self, written: Parameter) -> str:
        sql = super().expression(written)
        masked = Masked(sql)
        if not _BARE_WORD.search(_STRING.sub("", masked.text)):
            return sql
        if syntax_of(sql, self._dialect) is None:
            return masked.restore(_TOKEN.sub(lambda token: self._aliased_column(token) or token[0], masked.text))
        return rewrite_names(sql, self._dialect, self._column)

    def clause(self, written: Parameter) -> str:
        """A join's whole `sql`, which is no expression, as a call of its words and of all that it reads."""
        calls = []
        for variant in plain_variants(self.filled(written), written.line, self.choices):
            masked = Masked(self._without_comments(self.query(variant.text, written)))
            words, reads = [variant.when], []
            for token in _TOKEN.finditer(masked.text):
                if read := token["field"] or self._aliased_column(token):
                    reads.append(masked.restore(read))
                words.append("?" if read else token[0] if token[0].startswith("'") else token[0].lower())
            # Only as a query does it show what it reads of further tables.
            query = f"EXISTS (SELECT 1 FROM (SELECT 1 AS one) AS first_view {masked.restore(masked.text)}\n)"
            if sum(word in ("select", "join") for word in words) > 1 and syntax_of(query, self._dialect):
                reads += [] if _UNNESTS.intersection(words) else [rewrite_names(query, self._dialect, self._column)]
            text = " ".join(word for word in words if word not in ("", "as", "outer"))
            calls.append(f"JOIN_SQL({', '.join([plain_literal(text), *reads])})")
        return " AND ".join(calls)

    def plain(self, written: Parameter) -> str:
        """The expression with no Liquid or constants, and with its references as they are written."""
        return plain_expression(self.filled(written), self._dialect, written.line, self.choices)

    def matches(self, name: str, value: Parameter) -> str:
        """The condition of a filter on a field."""
        return filter_test(self.field(name, value), self.filled(value))

    def find(self, name: str) -> tuple[LookmlView, ViewField] | None:
        found = self._explore.field_named(name, self._home) or self._explore.field_named(name)
        return (found.join.view, found.field) if found and found.join.view else None

    def _translated(self, found: re.Match[str]) -> str:
        return self._home.alias if found[2] == "TABLE" and not found[1] else super()._translated(found)

    def _field(self, owner: str, name: str) -> str:
        explore, full = self._explore, f"{owner}.{name}" if owner else name
        if found := explore.field_named(full, self._home) or explore.field_named(full):
            return found.sql
        if explore.join_of(full) is None:
            cause = f"`{explore.merged.name}` joins no `{owner}`"
            return self._fault("unknown-relation", full, cause, explore.surely_lacks(full))
        cause = f"`{owner or self._home.alias}` has no field `{name}`"
        return self._fault("unknown-column", full, cause, explore.surely_lacks(full))

    def _aliased_column(self, token: re.Match[str]) -> str | None:
        """The reference for `alias.column` in text that is not parsed."""
        alias, before = (token["alias"] or "").lower(), token.string[max(token.start() - 20, 0) : token.start()]
        if alias not in self._explore.joins or _AFTER_FROM.search(before):
            return None
        return self._column([alias, token["column"].lower()])[0]

    def _column(self, names: Sequence[str]) -> tuple[str, int]:
        """A column of a view's table. With no alias, it is that of the first view with a field of its name."""
        joins = self._explore.joins
        if names[1:] and (join := joins.get(names[0].lower())):
            name, taken = names[1], 2
        else:
            name, taken = names[0], 1
            owners = (own for own in (self._home, *joins.values()) if own.view and own.view.field_named(name))
            join = next(owners, self._home)
        view = join.view
        if view and view.draft.base and not view.draft.opaque_digest:
            return join.through_alias(str(Reference(BASE_OF + view.draft.name, name))), taken
        return (view and view.reference(name)) or str(Reference(MISSING, f"{join.alias}.{name}")), taken
