"""Reading cubes and views into the layer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lineage_gate.model import name_of
from lineage_gate.readers.semantic.cube import members
from lineage_gate.readers.semantic.cube.braces import Translator
from lineage_gate.readers.semantic.cube.cubes import Cube, Written, gather
from lineage_gate.readers.semantic.cube.opaque import script_cubes, template_cubes
from lineage_gate.readers.semantic.cube.templates import CubeFile, read_file
from lineage_gate.readers.semantic.cube.views import include_members
from lineage_gate.readers.semantic.drafts import Draft, Part, Role
from lineage_gate.readers.semantic.entry import Entry, Malformed
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.sql.semantic.pasting import regrouped
from lineage_gate.sql.semantic.references import UNKNOWN, Reference, references_in

_ROLES: dict[str, Role] = {"measures": "measure", "dimensions": "dimension", "segments": "dimension"}
_FORMULAS = {"measures": members.measure, "dimensions": members.dimension, "segments": members.segment}
_SETTINGS = ("access_policy", "default_filters", "calendar")
_KNOWN_KEYS = {
    *("name", "sql", "sql_table", "sql_alias", "extends", "public", "shown", "data_source", "refresh_key", "joins"),
    *("pre_aggregations", "hierarchies", "folders", "cubes", "includes", "excludes", "view_group", "view_groups"),
    *("rewrite_queries", *_ROLES, *_SETTINGS),
}
_JOIN_KEYS = ("name", "sql", "relationship")
_MENTIONS = ("measures", "dimensions", "segments", "time_dimension", "levels", "drill_members")


def _cubes_in(file: CubeFile, layer: Layer) -> Iterator[Cube]:
    if file.failure:
        yield from template_cubes(file, layer)
        return
    document = Entry.of(file.document)
    for key in ("cubes", "views"):
        for entry in layer.named(document, key, "cube", file.path):
            draft = layer.draft("cube", entry.name, file.path, entry.line_of("name"), "cubes")
            draft.describe(entry)
            draft.untaken |= file.untaken
            yield Cube(entry.name, draft, entry, file, is_view=key == "views")


class CubeReading:
    def __init__(self, layer: Layer, scripts: list[str], python: list[str]) -> None:
        self._layer, self._scripts = layer, scripts
        self._files = [read_file(path, layer, python) for path in layer.files["cube"]]
        layer.rendered |= {file.path: file.document for file in self._files}
        layer.templates |= {own.path for file in self._files for own in file.ingredients.values()}
        self._cubes: dict[str, Cube] = {}
        self._based: dict[Cube, bool] = {}
        """False while a cube's source is being translated."""

    def read(self) -> None:
        layer = self._layer
        cubes = [cube for file in self._files for cube in _cubes_in(file, layer)]
        cubes += [cube for path in self._scripts for cube in script_cubes(path, layer)]
        self._cubes = gather(cubes)
        declared = {cube: self._declare(cube) for cube in cubes if not cube.is_opaque}
        for cube in declared:
            self._base_of(cube)
            if cube.is_view:
                include_members(cube, self._cubes, layer)
        for cube, own in declared.items():
            for group, written, part in own:
                self._define(cube, group, written, part)
            self._check_mentions(cube)
        for cube in declared:
            self._note_missing_brackets(cube.draft)

    def _translator(self, cube: Cube, written: Written) -> Translator:
        return Translator(cube, written, self._cubes, self._layer, self._base_of)

    def _declare(self, cube: Cube) -> list[tuple[str, Written, Part]]:
        """Adds a cube's members with no formulas yet, since formulas refer to members of other cubes."""
        draft, entry = cube.draft, cube.entry
        draft.about |= {"type": "view"} if cube.is_view else {}
        draft.hidden, draft.cased = members.is_hidden(entry), True
        draft.settings = entry.picked(_SETTINGS)
        draft.settings |= entry.picked(["data_source"] if entry.get("data_source") != "default" else [])
        draft.other_settings = entry.unknown(_KNOWN_KEYS)
        declared = []
        for group, role in _ROLES.items():
            for written in cube.groups[group]:
                name, kind = written.entry.name, written.entry.get("type")
                part = Part(name, role, written.line_of(), type=str(kind) if kind and group == "dimensions" else None)
                # Cube hides a primary key unless it is told otherwise.
                is_key = written.entry.flag("primary_key")
                part.hidden = members.is_hidden(written.entry) and not is_key
                draft.hidden_keys += [name] if is_key and members.is_hidden(written.entry, default=True) else []
                declared += [(group, written, part)] if draft.add(part) else []
                for grain in draft.named(written.entry, "granularities"):
                    part = Part(f"{name}:{grain.name}", role, written.line or grain.line)
                    declared += [("granularities", written._replace(entry=grain), part)] if draft.add(part) else []
                if unknown := written.entry.unknown(members.KNOWN_KEYS):
                    draft.other_settings[name] = unknown
        for written in cube.groups["joins"]:
            name = written.entry.name
            target = self._cubes[name].draft.id if name in self._cubes else f"cube.{name}"
            declared.append(("joins", written, part := draft.add_join(target, name, written.line_of())))
            if unknown := written.entry.unknown(_JOIN_KEYS):
                draft.other_settings[part.name] = unknown
        return declared

    def _base_of(self, cube: Cube) -> str:
        draft, source = cube.draft, cube.source
        if cube.is_opaque:
            return f"SELECT {draft.reference('')}"
        if cube not in self._based:
            self._based[cube] = False
            with draft.checking():
                if source:
                    self._read_source(cube, source)
                elif not cube.is_view and "extends" not in cube.entry:
                    raise Malformed("a cube needs `sql` or `sql_table`", draft.line)
            self._based[cube] = True
        if not self._based[cube]:
            message = f"the SQL of `{cube.name}` includes itself. Remove one of the `sql()` references."
            draft.report("cycle", message, source.line_of("sql") if source else draft.line, "sql")
        return draft.base

    def _read_source(self, cube: Cube, source: Written) -> None:
        entry, draft = source.entry, cube.draft
        key = "sql" if "sql" in entry else "sql_table"
        text = self._translator(cube, source).query(entry.text(key), key)
        raw = entry.get(key)
        self._layer.base(text, draft, source.line_of(key) + (not source.line and str(raw).endswith("\n")))
        if unknown := [found.name for found in references_in(text) if found.owner == UNKNOWN]:
            draft.opaque_digest = " ".join([cube.entry.digest, entry.digest, *unknown])
        if key == "sql" and "sql_table" in entry:
            raise entry.fault("sql_table", "and `sql` cannot both be given. Remove one")

    def _define(self, cube: Cube, group: str, written: Written, part: Part) -> None:
        entry, sql = written.entry, self._translator(cube, written)
        with cube.draft.defining(part, entry):
            if written.line:
                # The keys of a member that it inherits from another file have no lines in this one.
                part.key_lines = {}
            if group != "granularities":
                entry.refuse_typos(_JOIN_KEYS if group == "joins" else members.KNOWN_KEYS, group.removesuffix("s"))
            if group == "joins":
                part.formula = members.join(entry, cube, self._cubes.get(entry.name), sql)
                return
            if group == "granularities":
                formula = members.granularity(entry, cube.draft.reference(part.name.partition(":")[0]), sql)
            else:
                formula = _FORMULAS[group](entry, cube, sql)
            starts = sql.reached if cube.is_view else [cube.draft.id]
            joins = [*formula.joins, *sql.joins, *self._layer.joins_between(starts, sql.reached)]
            part.formula = replace(formula, joins=joins)
            if not cube.is_view and not any(other.is_opaque for other in self._cubes.values()):
                self._check_joined(cube.draft, sql.reached, written.line_of())

    def _check_joined(self, draft: Draft, others: Iterable[str], line: int) -> None:
        """Reports cubes that a member reads with no join to them. Cube itself fails only when it is queried."""
        for other in sorted(others):
            if other != draft.id and not self._layer.joins_between([draft.id], [other]):
                draft.dangling("join to", name_of(other), line, "Add one, or point this at something else.")

    def _note_missing_brackets(self, draft: Draft) -> None:
        """Marks references whose pasted SQL regroups without brackets, so that brackets count there and only there."""
        for part in draft.parts.values():
            texts = (part.formula.sql, *part.formula.filters)
            if names := sorted(own.name for text in texts for own in regrouped(text, self._sql_of, draft.dialect)):
                part.formula = replace(part.formula, options={**part.formula.options, "unbracketed": names})

    def _sql_of(self, reference: Reference) -> str:
        """A member's SQL, looking through members that only name another, as a view's do."""
        sql, seen = str(reference), set()
        while [str(found) for found in references_in(sql)] == [sql] and sql not in seen:
            seen.add(sql)
            owner, name = references_in(sql)[0]
            if owner in self._layer.nodes and (part := self._layer.nodes[owner].parts.get(name)):
                sql = part.formula.sql
        return sql

    def _check_mentions(self, cube: Cube) -> None:
        """Reports rollups, hierarchies and drill-downs that name a missing member, which Cube refuses."""
        draft = cube.draft
        rollups = [Written(own, cube.file) for own in draft.named(cube.entry, "pre_aggregations")]
        for written in (*rollups, *cube.groups["hierarchies"], *cube.groups["measures"]):
            with draft.checking(written.entry.name):
                for key in _MENTIONS:
                    for path in written.entry.texts(key):
                        for owner, name in references_in(self._translator(cube, written).member(path, key)):
                            other = self._layer.nodes.get(owner)
                            if other and not other.opaque_digest and name not in other.parts:
                                draft.dangling("member", path, written.line_of(key))
