"""Inferring the type of one column on two sides, through CTEs and models. Only what it is made from is looked at."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Protocol

from sqlglot import exp

from lineage_gate.model import reachable
from lineage_gate.sql import operators as ops
from lineage_gate.sql.grades.function_types import mixed, operand_families, result_families
from lineage_gate.sql.grades.type_families import (
    ARRAY,
    BINARY,
    BOOLEAN,
    FRACTION,
    INTEGER,
    MOMENT,
    NUMBER,
    TEXT,
    UNKNOWN,
    Families,
    families_of_declared,
    families_of_type,
    type_change,
)
from lineage_gate.sql.plan import Call, Contested, Input, Ref, Stacked, Stored, Subquery, Value
from lineage_gate.sql.resolve.functions import arguments_of, has_named_form
from lineage_gate.sql.resolve.structs import fields_of
from lineage_gate.sql.stand_ins import MARK_NAME
from lineage_gate.sql.syntax import traits

# Beside another type, such a text may be read as a number, a date, a truth value, an array or JSON.
_MAY_BE_CONVERTED = re.compile(
    r"[\W\d].*|true|false|[tfyn]|yes|no|on|off|inf\w*|nan|epoch|now|today|null|", re.I | re.S
)
_SPLIT_TEXTS = (exp.RegexpSplit, exp.Split, exp.StringToArray)
_KEEP_ELEMENTS = (exp.ArrayDistinct, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.Window, exp.WithinGroup)


class TypedSide(Protocol):
    def value_of(self, node: str, column: str) -> Value | None:
        """What the node's SQL computes for the column."""

    def stated_families(self, node: str, column: str) -> Families:
        """What a declaration or a seed's values say of the column."""

    def identity(self, node: str, column: str) -> Hashable:
        """Equal on the two sides if the column is unchanged."""


class TypeInference:
    """An operand of unknown type is known by its use on either side: `array_to_string(x)` shows `x` to be an array."""

    def __init__(self, old: TypedSide, new: TypedSide, dialect: str) -> None:
        self._dialect = dialect
        self._shown: dict[int, Families] = {}
        numbers: dict[Hashable, int] = {}
        self._old, self._new = (SideTypes(side, dialect, numbers, self._shown) for side in (old, new))

    def families(self, old: Value, new: Value) -> tuple[Families, Families]:
        return self._old.of(old), self._new.of(new)

    def change(self, old: Value, new: Value, declared: Families = UNKNOWN) -> tuple[str, str] | None:
        """Names for a column's two types, if they are certain to differ. `declared` is what the old side declares."""
        if self._dialect in traits.COLUMNS_HAVE_NO_TYPE:
            return None
        self._old.note_uses(old)
        self._new.note_uses(new)
        if (after := self._new.of(new)) != UNKNOWN:
            before = self._old.of(old)
            is_cast = any(isinstance(_origin(value).node, exp.Cast) for value in (old, new))
            if change := type_change(before & declared or before, after, is_cast=is_cast):
                return change
        if self._dialect in traits.OBJECTS_ARE_UNTYPED:
            return None
        if after == ARRAY and (change := type_change(self._old.of_elements(old), self._new.of_elements(new))):
            return f"array of {change[0]}", f"array of {change[1]}"
        return self._field_change(old, new)

    def other_than(self, value: Value, declared: Families) -> str | None:
        """A name for the type of a value of the new side, if that is certain not to be the declared one."""
        change = type_change(declared, self._new.of(value))
        return change[1] if change and self._dialect not in traits.COLUMNS_HAVE_NO_TYPE else None

    def _field_change(self, old: Value, new: Value) -> tuple[str, str] | None:
        """For structs that both sides build, or arrays of them. A further field breaks no reader."""
        if not ((after := fields_of(new)) and (before := fields_of(old))):
            return None
        kept = {name.lower(): build for name, build in after.items()}
        for name, build in before.items():
            if name.lower() not in kept:
                return f"a struct with the field {name}", "one without"
            if change := self.change(build(), kept[name.lower()]()):
                return f"a struct whose {name} is {change[0]}", f"one where it is {change[1]}"
        return None


def branch_count(value: Value) -> int:
    """The number of a union's branches that give the column, or 1."""
    return len(origin.branches) if isinstance(origin := _origin(value), Stacked) else 1


def stated_type(value: Value, dialect: str) -> str | None:
    """The type to which a cast converts the value last, if one does."""
    node = _origin(value).node
    return node.to.sql(dialect) if isinstance(node, exp.Cast) else None


class SideTypes:
    def __init__(self, side: TypedSide, dialect: str, numbers: dict[Hashable, int], shown: dict[int, Families]) -> None:
        self._side, self._dialect, self._numbers, self._shown = side, dialect, numbers, shown
        self._families: dict[Value, Families] = {}
        self._own_numbers: dict[Value, int] = {}
        self._noted: set[Value] = set()

    def note_uses(self, value: Value) -> None:
        for part in reachable([value], lambda own: [each for each in _made_from(own) if each not in self._noted]):
            self._noted.add(part)
            if (
                isinstance(part, Call)
                and part.node
                and (wanted := operand_families(part.node, self._dialect)) != UNKNOWN
            ):
                for number in map(self._number, operands_of(part)[:1]):
                    self._shown[number] = self._shown.get(number, UNKNOWN) & wanted

    def _number(self, value: Value) -> int:
        """Equal on the two sides for the same calls over the same columns."""
        value = _origin(value)
        if value not in self._own_numbers:
            key: Hashable = value
            if isinstance(value, Stored):
                key = self._side.identity(value.table, value.column)
            elif isinstance(value, Call | Stacked):
                key = value.op if isinstance(value, Call) else "", *map(self._number, _made_from(value))
            elif isinstance(value, Input):
                key = value.aspect
            self._own_numbers[value] = self._numbers.setdefault(key, len(self._numbers))
        return self._own_numbers[value]

    def of(self, value: Value) -> Families:
        value = _origin(value)
        if value not in self._families:
            # The first entry ends the search if a node reads itself.
            self._families[value] = UNKNOWN
            self._families[value] = self._inferred(value)
        found = self._families[value]
        return (self._shown.get(self._number(value)) or UNKNOWN) if found == UNKNOWN and self._shown else found

    def of_elements(self, array: Value) -> Families:
        if isinstance(array := _origin(array), Stored) and self.of(array) == ARRAY:
            inner = self._side.value_of(array.table, array.column)
            return self.of_elements(inner) if inner else UNKNOWN
        if not (isinstance(array, Call) and (operands := operands_of(array))) or isinstance(array, Contested):
            return UNKNOWN
        if array.kind == "carry" or isinstance(array.node, _KEEP_ELEMENTS):
            return self.of_elements(operands[0])
        if isinstance(array.node, _SPLIT_TEXTS):
            return TEXT if self.of(operands[0]) == TEXT else TEXT | BINARY
        found = self.of(operands[0]) if isinstance(array.node, exp.ArrayAgg) else UNKNOWN
        # An array of arrays may be one with a further dimension, which a single index does not take apart.
        return UNKNOWN if found & ARRAY else found

    def _inferred(self, value: Value) -> Families:
        if isinstance(value, Stored):
            # The SQL comes first, as documentation may be out of date.
            inner = self._side.value_of(value.table, value.column)
            found, stated = self.of(inner) if inner else UNKNOWN, self._side.stated_families(value.table, value.column)
            return found & stated or found
        if isinstance(value, Stacked):
            is_paired = not any(branch.remainder for branch in value.query.branches)
            return self._one_of(_made_from(value), is_union=True) if is_paired else UNKNOWN
        if isinstance(value, Subquery):
            is_scalar = len(value.outputs) == 1 and not value.query.remainder
            return self.of(value.outputs[0].value) if is_scalar else UNKNOWN
        return self._of_call(value) if isinstance(value, Call) else UNKNOWN

    def _of_call(self, call: Call) -> Families:
        node, name = call.node, ops.family(call.op)
        if isinstance(call, Contested):
            return UNKNOWN
        if name == ops.TEXT:
            return TEXT
        if name == ops.NUMBER:
            digits = call.op.partition(":")[2]
            return INTEGER if digits.isdecimal() else FRACTION if re.fullmatch(r"\d*\.\d+", digits) else NUMBER
        if name == ops.CASE:
            return self._one_of([*call.args[1::2], call.args[-1]])
        if name == ops.COALESCE or isinstance(node, exp.Greatest | exp.Least):
            return self._one_of(call.args)
        if name == "stored-as":
            return families_of_declared(call.op.partition(":")[2], self._dialect)
        if node is None or name in {"yield", "member"}:
            return UNKNOWN
        if call.kind == "carry":
            return self.of(call.args[0]) if name != "field-names" and len(call.args) == 1 else UNKNOWN
        if isinstance(node, exp.Cast):
            return families_of_type(node.to, self._dialect)
        if isinstance(node, exp.Anonymous) and node.name.lower() == MARK_NAME:
            return self.of(call.args[0])
        if isinstance(node, exp.DecodeCase):
            return self._one_of([*call.args[2::2], call.args[-1]])
        if isinstance(node, exp.Nvl2):
            return self._one_of(operands_of(call)[1:])
        if isinstance(node, exp.Bracket):
            is_one = len(node.expressions) == 1 and not isinstance(node.expressions[0], exp.Slice)
            is_typed = is_one and self._dialect not in traits.OBJECTS_ARE_UNTYPED
            return self.of_elements(operands[0]) if is_typed and (operands := operands_of(call)) else UNKNOWN
        if isinstance(node, exp.WithinGroup):
            return self.of(call.args[0]) if self.of(call.args[0]) <= TEXT | BINARY | ARRAY else UNKNOWN
        return result_families(node, lambda: [*map(self.of, operands_of(call))] or [UNKNOWN] * 2, self._dialect)

    def _one_of(self, values: Sequence[Value], *, is_union: bool = False) -> Families:
        """A NULL takes the type of the others, and so may a literal text."""
        typed, texts = [], []
        for value in map(_origin, values):
            name, _, text = value.op.partition(":") if isinstance(value, Call) else ("", "", "")
            if name == ops.TEXT:
                texts.append(text)
            elif name != ops.NULL:
                typed.append(self.of(value))
        has_text = TEXT in typed
        if texts and (not typed or not all(map(_MAY_BE_CONVERTED.fullmatch, texts))):
            typed.append(TEXT)
            has_text = has_text or is_union
        if self._dialect in traits.MIXED_TYPES_MAY_BE_TEXT and (texts or any(own & TEXT for own in typed)):
            return mixed(typed) if all(own <= TEXT | BINARY for own in typed) else UNKNOWN
        is_plain = all(own <= TEXT | NUMBER | MOMENT | BOOLEAN for own in typed)
        return TEXT if has_text and is_plain and self._dialect in traits.TEXT_IS_NEVER_CONVERTED else mixed(typed)


def _origin(value: Value) -> Value:
    while isinstance(value, Ref) or (isinstance(value, Contested) and not value.is_doubtful):
        value = value.output.value if isinstance(value, Ref) else value.args[0]
    return value


def _made_from(value: Value) -> Sequence[Value]:
    if isinstance(value, Ref):
        return [value.output.value]
    if isinstance(value, Stacked):
        return [branch.value for branch in value.branches if branch]
    return value.args if isinstance(value, Call) else ()


def operands_of(call: Call) -> list[Value]:
    """A call's arguments with its first operand first. An uninterpreted call has them in the order of their keys."""
    node, args = call.node, [arg for arg in call.args if not isinstance(arg, Input)]
    if node is None or has_named_form(node) or isinstance(node, exp.Window | exp.IgnoreNulls | exp.RespectNulls):
        return args
    keys = [
        key
        for key, held in arguments_of(node)
        for item in (held if isinstance(held, list) else [held])
        if isinstance(item, exp.Expr) and not (key == "unit" and isinstance(item, exp.Var | exp.Literal))
    ]
    if len(keys) != len(args):
        return []
    return [arg for _, arg in sorted(zip(keys, args, strict=True), key=lambda pair: pair[0] != "this")]
