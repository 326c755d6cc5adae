"""A model's tree as SQL. The style decides where one SELECT ends and the next begins."""

import re
from itertools import count

from tests.proof.fuzz.algebra import (
    Col,
    Filter,
    Op,
    Subquery,
    Unnest,
    Window,
    columns_of,
    is_per_row,
    parts,
    used_columns,
)
from tests.proof.fuzz.blocks import REFERENCE, Block, qualified
from tests.proof.fuzz.generation import NAMES
from tests.proof.fuzz.spelling import Speller
from tests.proof.fuzz.style import Style

_KEYWORDS = re.compile(r"\b(select|from|where|group by|order by|having|union|left join|inner join|qualify)\b")


def write_project(project):
    """The SQL of each model. Raises KeyError if a tree reads a column that is out of its scope."""
    given = project.edited_texts
    return {name: given.get(name) or Writer(project, name).sql() for name in project.models or given}


class Writer:
    """`outer` holds the SQL of the columns that a correlated subquery takes from around it."""

    def __init__(self, project, name):
        self._project = project
        self._model = project.models[name]
        self._style = Style(project.style, project.dialect)
        self._used = used_columns(self._model)
        self._ctes = {}
        self._numbers = count(1)
        self._recursive = False

    def sql(self):
        model, style = self._model, self._style
        block = self._block(model.query, {})
        if model.star:
            body = self._text(block, [], {}, star="*")
        else:
            body = self._select(block, list(zip(model.names, model.columns, strict=True)), {})
        if style.says("unused CTEs", model.columns, 0.1):
            self._ctes["unused"] = "unused as (select k, count(*) as n from raw.b group by k)"
        ctes = list(self._ctes.values())
        if len(ctes) > 1 and next(iter(self._ctes)) not in ctes[1] and style.says("CTE order", ""):
            ctes[:2] = ctes[1], ctes[0]
        sql = f"with {'recursive ' * self._recursive}{', '.join(ctes)} {body}" if ctes else body
        layouts = [r"\1", r"\1", r"\1", r"\n  \1", r"-- a note\n\1", r"/* \1 */ \1"]
        sql = _KEYWORDS.sub(style.pick("layout, case and comments", "", layouts), sql)
        return _KEYWORDS.sub(lambda m: m[0].upper(), sql) if style.says("layout, case and comments", 1, 0.2) else sql

    def _name(self, prefixes):
        return f"{self._style.pick('table aliases and CTE names', prefixes, prefixes)}{next(self._numbers)}"

    def _table(self, sql, names, columns):
        alias = self._name("tuv")
        return Block(f"{sql} as {alias}", {alias: names}, {column: f"«{alias}.{name}»" for name, column in columns})

    def _nested(self, sql, subject, outer):
        if outer or self._style.says("CTE or subquery", subject, 0.4):
            return f"({sql})"
        name = self._name(["cte", "step"])
        self._ctes[name] = f"{name} as ({sql})"
        return name

    def _text(self, block, outputs, outer, star=""):
        # Among tables whose columns nothing declares, only a qualifier shows the owner.
        is_known = self._project.sources != "undeclared"
        is_clear = is_known or (len(block.items) == 1 and not outer)
        return block.sql(outputs, self._style, may_unqualify=is_clear, may_shadow=is_known, star=star)

    def _select(self, block, outputs, outer):
        block = block if block.can_list(column for _, column in outputs) else self._wrap(block, outer)
        return self._text(block, outputs, outer)

    def _wrap(self, block, outer):
        """A new select over this one."""
        style, subject = self._style, list(block.columns)
        has_star = len(block.items) == 1 and block.group is None and not block.distinct
        has_star = has_star and style.says("stars", subject, 0.4)
        taken = list(next(iter(block.items.values()))) if has_star else []
        starred, outputs = [], []
        wanted = self._used | block.required
        for column, sql in block.columns.items():
            reference = REFERENCE.fullmatch(sql)
            if has_star and reference:
                starred.append((reference[2], column))
            elif column in wanted or style.says("unused inner columns", column, 0.2) or wanted.isdisjoint(subject):
                own = [reference[2]] if reference and not style.says("inner column names", column, 0.2) else []
                # An undeclared table behind a star could have any of the usual names.
                usual = [] if has_star else [style.pick("inner column names", column, NAMES)]
                names = (*own, *usual, f"c{column.number}", f"c{column.number}_{len(taken)}")
                taken.append(next(name for name in names if name not in taken))
                outputs.append((taken[-1], column))
        if (
            not block.limit
            and not outer
            and not block.distinct
            and outputs
            and style.says("unread sort", subject, 0.06)
        ):
            block.order = [(sql, "") for sql in [block.columns[outputs[0][1]]] if REFERENCE.fullmatch(sql)]
        sql = self._text(block, outputs, outer, "*" * has_star)
        return self._table(self._nested(sql, subject, outer), taken, starred + outputs)

    def _block(self, query, outer):
        block = getattr(self, f"_{type(query).__name__.lower()}")(query, outer)
        subject = type(query).__name__, columns_of(query)
        if self._model.star:
            return block
        if block.is_bare and len(block.items) == 1:
            return self._wrap(block, outer) if self._style.says("pass-through selects", subject, 0.12) else block
        return self._wrap(block, outer) if self._style.says("selects merged or split", subject, 0.3) else block

    def _input(self, query, outer, fits, values=()):
        """The block of a query, in a new select unless these values can be added to the one that it has."""
        block = self._block(query, outer)
        read = [block.columns[column] for column in parts(values, Col) if column in block.columns]
        # A bare number in GROUP BY or ORDER BY would be a position, and DuckDB cannot repeat a subquery there.
        is_odd = any("«" not in sql or "select" in sql for sql in read)
        is_odd = is_odd or bool(parts(values, Subquery) and not block.is_flat)
        return block if fits(block) and not is_odd else self._wrap(block, outer)

    def _speller(self, block, outer):
        def subquery(value):
            inner = self._outer_of(value.query, block, outer)
            return self._select(self._block(value.query, inner), [("v", value.value)], inner)

        return Speller(self._style, outer | block.columns, subquery, block.name_window)

    def _outer_of(self, query, block, outer):
        read = set(parts(query, Col))
        return {column: qualified(sql) for column, sql in (outer | block.columns).items() if column in read}

    def _scan(self, scan, outer):
        names = self._project.names_of(scan.table) or scan.names
        # A column that the table has lost stays in scope if it is read, as after a careless edit.
        columns = [(n, c) for n, c in zip(scan.names, scan.columns, strict=True) if n in names or c in self._used]
        return self._table(scan.table, names, columns)

    def _filter(self, query, outer):
        def fits(block):
            qualifies = self._style.is_duckdb and block.windowed & set(parts(query.test, Col))
            return not block.is_finished and (not block.windowed or qualifies)

        block = self._input(query.child, outer, fits, query.test)
        clause = block.qualify if block.windowed else block.where if block.group is None else block.having
        clause.append(self._speller(block, outer).sql(query.test))
        return block

    def _extend(self, query, outer):
        value, read = query.value, set(parts(query.value, Col))

        def fits(block):
            if isinstance(value, Window):
                return not (block.is_finished or block.qualify or block.windowed & read)
            return not block.is_finished if is_per_row(value) else block.is_flat

        block = self._input(query.child, outer, fits, value)
        block.columns[query.column] = self._speller(block, outer).sql(value)
        if isinstance(value, Window) or block.windowed & read:
            block.windowed.add(query.column)
        elif not is_per_row(value):
            block.unnests, block.required = True, {query.column}
        return block

    def _group(self, query, outer):
        def fits(block):
            keys = {block.columns[key] for key in query.keys}
            are_plain = all(map(REFERENCE.fullmatch, keys)) and len(keys) == len(query.keys)
            return block.is_flat and (are_plain or not query.sets)

        block = self._input(query.child, outer, fits, (query.keys, query.aggregates))
        speller = self._speller(block, outer)
        block.group, block.sets = [block.columns[key] for key in query.keys], query.sets
        block.columns = dict(zip(columns_of(query), map(speller.sql, query.keys + query.aggregates), strict=True))
        block.required = set() if query.keys else set(query.columns[:1])
        return block

    def _distinct(self, query, outer):
        block = self._input(query.child, outer, lambda b: not b.is_finished and b.can_list(query.keys), query.keys)
        block.columns = {key: block.columns[key] for key in query.keys}
        block.distinct, block.required = True, set(query.keys)
        return block

    def _limit(self, query, outer):
        block = self._input(query.child, outer, lambda block: not (block.limit or block.unnests), query.order)
        speller = self._speller(block, outer)
        block.order = [(speller.sql(key.value), speller.direction(key)) for key in query.order]
        offset = f" offset {query.offset}" * bool(query.offset)
        is_fetch = self._style.says("LIMIT or FETCH", query.order, 0.2)
        block.limit = f"{offset} fetch first {query.count} rows only" if is_fetch else f" limit {query.count}{offset}"
        return block

    def _join(self, join, outer):
        style, kind, subject = self._style, join.kind, join.test
        if kind in {"semi", "anti"} and (style.says("semi-join or EXISTS", subject) or not style.is_duckdb):
            listed = max(columns_of(join.right), key=self._used.__contains__)
            test = Subquery("exists", Filter(join.right, join.test), listed)
            return self._filter(Filter(join.left, test if kind == "semi" else Op("not", (test,))), outer)
        first, second = join.left, join.right
        if kind == "left" and not join.lateral and style.says("RIGHT or LEFT", subject, 0.2):
            kind, first, second = "right", second, first
        read = (join.test, second) if join.lateral else join.test
        left = self._input(first, outer, lambda b: b.is_bare if kind in {"right", "full"} else b.is_flat, read)
        right = self._joined(second, kind, join, self._outer_of(second, left, outer) if join.lateral else outer)
        both = Block("", left.items | right.items, left.columns | right.columns, left.where + right.where)
        test = self._speller(both, outer).sql(join.test)
        keys = re.fullmatch(r"\(«(\w+)\.(\w+)» = «(\w+)\.\2»\)", test)
        owners = [alias for alias, names in both.items.items() if keys and keys[2] in names]
        spans = keys and len(owners) == 2 and {keys[1], keys[3]} == set(owners) and owners[1] in right.items
        if (
            spans
            and not join.lateral
            and self._project.sources != "undeclared"
            and style.says("USING or ON", subject, 0.7)
        ):
            both.source = f"{left.source} {kind} join {right.source} using ({keys[2]})"
        elif kind == "inner" and style.says("ON or WHERE in an inner join", subject, 0.2):
            both.source = f"{left.source} cross join {right.source}"
            both.where.append(test)
        else:
            both.source = f"{left.source} {kind} join {right.source} on {qualified(test)}"
        if kind in {"semi", "anti"}:
            both.columns = left.columns
            # A star here would be right, but the second item keeps it away.
            both.items = left.items | dict.fromkeys(right.items, ())
        return both

    def _joined(self, query, kind, join, outer):
        """The right side of a join, as one item."""
        if isinstance(query, Unnest):
            alias, values = self._name("tuv"), Speller(self._style, outer, None, None).listed(query.values)
            return Block(f"unnest(array[{values}]) as {alias}(e)", {alias: ("e",)}, {query.column: f"«{alias}.e»"})
        if not join.lateral:
            may_merge = kind in {"inner", "right"}
            return self._input(
                query, outer, lambda b: len(b.items) == 1 and (b.is_flat if may_merge else b.is_bare), join.test
            )
        block = self._wrap(self._block(query, outer), outer)
        block.source = "lateral " * block.source.startswith("(") + block.source
        return block

    def _branch(self, branch, outer, names):
        return self._select(self._block(branch.query, outer), list(zip(names, branch.columns, strict=True)), outer)

    def _setoperation(self, query, outer):
        names = [self._style.shuffled("inner column names", (*NAMES, f"c{i}")) for i in range(len(query.branches))]
        width = len(query.columns)
        branches = [f"({self._branch(b, outer, own[:width])})" for b, own in zip(query.branches, names, strict=True)]
        sql = self._nested(f" {query.op} ".join(branches), query.columns, outer)
        return self._table(sql, names[0][:width], zip(names[0], query.columns, strict=False))

    def _recursion(self, query, outer):
        name, names = self._name(["walk", "loop"]), self._style.shuffled("inner column names", NAMES)
        names = names[: len(query.columns)]
        seed = self._branch(query.seed, {}, names[1:])
        speller = Speller(self._style, {c: f"r.{n}" for n, c in zip(names, query.columns, strict=True)}, None, None)
        self._recursive = True
        counter = f"r.{names[0]}"
        self._ctes[name] = (
            f"{name}({', '.join(names)}) as (select 0, s.* from ({seed}) as s {query.op} "
            f"select {counter} + 1, {speller.listed(query.steps)} from {name} as r where {counter} < {query.depth})"
        )
        return self._table(name, names, zip(names, query.columns, strict=True))
