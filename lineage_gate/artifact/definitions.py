"""A definition as two JSON objects: what it means, and where its parts are written.

The second goes under `locations`, so that an edit to layout changes nothing else. A new field of `Definition` needs a
property in the schema, and a line in `_FORMS` unless it is stored as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import MISSING, asdict, fields, replace
from typing import Any, NamedTuple

from msgspec import convert

from lineage_gate.artifact import packed_fields as packed
from lineage_gate.artifact.json_text import in_order, present
from lineage_gate.model import Definition, Diagnostic, Member, SeedData, Sql, Variant
from lineage_gate.model.table_names import TABLE_KINDS


class _StoredForm(NamedTuple):
    """How one field is split into a meaning and a place, and joined again."""

    join: Callable[[Any, Any], Any] = lambda meaning, _: meaning
    """The field in the shape that msgspec reads, from its stored meaning and place. Either may be None."""
    meaning: Callable[[Any], Any] | None = in_order
    place: Callable[[Any], Any] | None = None


def _marks(sql: Sql) -> list[Any]:
    return [mark[:] if mark.path else mark[:2] for mark in sql.marks]


def _join_sql(text: Any, marks: Any) -> dict[str, Any]:
    return {"text": text, "marks": marks or ()}


def _join_columns(columns: Any, lines: Any) -> list[Any]:
    pairs = zip(convert(columns, list), lines or [0] * len(columns), strict=True)
    return [column | {"line": line} for column, line in pairs]


def _member(member: Member) -> dict[str, Any]:
    stored = {"name": member.name, "role": member.role, "sql": member.sql.text}
    return stored | present(settings=in_order(member.settings))


def _member_place(member: Member) -> dict[str, Any]:
    lines = present(line=member.line, sql=_marks(member.sql), keys=in_order(member.key_lines))
    return lines | present(path=member.path, key_paths=in_order(member.key_paths))


def _join_members(members: Any, places: Any) -> list[Any]:
    return [
        member
        | {"sql": _join_sql(member["sql"], place.get("sql"))}
        | {"line": place.get("line", 0), "key_lines": place.get("keys", {})}
        | {"path": place.get("path", ""), "key_paths": place.get("key_paths", {})}
        for member, place in zip(convert(members, list), places or [{}] * len(members), strict=True)
    ]


def _variant(variant: Variant) -> dict[str, Any]:
    sql = variant.sql and variant.sql.text
    return present(answers=in_order(variant.answers), sql=sql, unseen=variant.unseen, fails=variant.fails)


def _join_variants(variants: Any, places: Any) -> list[Any]:
    pairs = zip(convert(variants, list[dict[str, Any]]), places or [None] * len(variants), strict=True)
    return [own | {"sql": _join_sql(own["sql"], marks)} if "sql" in own else own for own, marks in pairs]


def _join_ingredients(digests: Any, places: Any) -> dict[Any, Any]:
    return {packed.unpack_key(key): (places or {}).get(key, {}) | {"digest": digest} for key, digest in digests.items()}


def _short_text(seed: SeedData) -> Any:
    """A lookup table's text lets a finding show its values."""
    return {"text": text, "delimiter": seed.delimiter} if (text := seed.short_text) else []


def _join_seed(digests: Any, place: Any) -> SeedData:
    seed, file = packed.unpack_seed(convert(digests, dict[str, str])), convert(place or {}, dict[str, str])
    return replace(seed, text=file.get("text", ""), delimiter=file.get("delimiter", ","))


def dump_diagnostic(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        key: value for key, value in asdict(diagnostic).items() if value or key not in ("subject", "broken", "member")
    }


_SQL = _StoredForm(_join_sql, lambda sql: sql.text, _marks)
_FORMS = {
    "path": _StoredForm(lambda _, path: path, None, str),
    "line": _StoredForm(lambda _, line: line, None, int),
    "sql": _SQL,
    "incremental_sql": _SQL,
    "variants": _StoredForm(
        _join_variants,
        lambda variants: [_variant(own) for own in variants],
        lambda variants: [_marks(own.sql) if own.sql else [] for own in variants],
    ),
    "members": _StoredForm(
        _join_members,
        lambda members: [_member(member) for member in members],
        lambda members: [_member_place(member) for member in members],
    ),
    "reads": _StoredForm(
        lambda stored, _: [(read["node"], read.get("column")) for read in stored],
        lambda reads: [{key: part for key, part in read._asdict().items() if part is not None} for read in reads],
    ),
    "columns": _StoredForm(
        _join_columns,
        lambda columns: [{"name": column.name} | present(type=column.type) for column in columns],
        lambda columns: [column.line for column in columns],
    ),
    "lax_keys": _StoredForm(meaning=lambda keys: [{"columns": list(k.columns), "setting": k.setting} for k in keys]),
    "build": _StoredForm(meaning=lambda build: in_order(present(**asdict(build)))),
    "untaken": _StoredForm(lambda stored, _: packed.unpack_untaken(stored), packed.pack_untaken),
    "ingredients": _StoredForm(
        _join_ingredients,
        lambda used: in_order({packed.pack_key(key): part.digest for key, part in used.items()}),
        lambda used: {
            packed.pack_key(key): present(path=used[key].path, line=used[key].line)
            for key in sorted(used, key=packed.pack_key)
        },
    ),
    "seed": _StoredForm(_join_seed, packed.pack_seed, _short_text),
    "problems": _StoredForm(lambda _, problems: problems, None, lambda problems: list(map(dump_diagnostic, problems))),
}
_DEFAULTS = {
    field.name: field.default if field.default_factory is MISSING else field.default_factory()
    for field in fields(Definition)
    if field.name not in ("kind", "name", "relation", "package", "installed", "extends", "is_semantic_model")
}
_STORED_AS = {"untaken": "unchecked_digest", "seed": "data", "labels": "about"}
_FIELDS = {name: _FORMS.get(name, _StoredForm()) for name in _DEFAULTS}


def dump_definition(definition: Definition) -> tuple[dict[str, Any], dict[str, Any]]:
    meaning, places = {}, {}
    for name, form in _FIELDS.items():
        if (value := getattr(definition, "about" if name == "labels" else name)) != _DEFAULTS[name]:
            if form.meaning:
                meaning[_STORED_AS.get(name, name)] = form.meaning(value)
            if form.place and (place := form.place(value)) != []:
                places[name] = place
    if definition.untaken and definition.kind not in TABLE_KINDS:
        # A semantic file's branches are all its own, and are stored as one bare digest.
        meaning["unchecked_digest"] = definition.untaken[0].digest
    return meaning, places


def load_definition(kind: Any, name: str, meaning: Mapping[str, Any], places: Mapping[str, Any]) -> Definition:
    values = {
        field: form.join(meaning.get(_STORED_AS.get(field, field)), places.get(field))
        for field, form in _FIELDS.items()
        if _STORED_AS.get(field, field) in (meaning if form.meaning else places)
    }
    facts = packed.unpack_about(convert(values.get("labels", {}), dict[str, str]))
    return convert({"kind": kind, "name": name, **values, **facts}, Definition)
