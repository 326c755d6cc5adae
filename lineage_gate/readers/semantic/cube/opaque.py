"""Cubes that JavaScript or Python makes. Only their names, and some of the tables that they read, can be seen."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from lineage_gate.model import Ingredient, IngredientKey, digest
from lineage_gate.readers.semantic.cube.cubes import Cube
from lineage_gate.readers.semantic.cube.templates import CubeFile
from lineage_gate.readers.semantic.entry import Entry
from lineage_gate.readers.semantic.files import is_listed
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.workspace import Project

_SCRIPT_CUBE = re.compile(r"(?<![\w.$])(?:cube|view)\s*\(\s*(?:[`'\"](\w+)[`'\"]\s*,|[^(){};]+,\s*\{|`[^`]*`\s*,)")
_SCRIPT_MARK = re.compile(r"\b(?:sql|sql_table|sqlTable|join_path|joinPath|measures)\s*:|\bcube\(\s*`")
_SCRIPT_TOKEN = re.compile(r"""`[^`]*`|'[^'\n]*'|"[^"\n]*"|//[^\n]*|/\*.*?\*/|\w+|\S""", re.DOTALL)
_SCRIPT_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*['"`](\.[^'"`\n]+)""")
_YAML_NAME = re.compile(r"""^( *)- name: *['"]?([^\n'"]+)""", re.MULTILINE)
_TABLE = re.compile(
    r"""(?:\b(?:from|join)\s|\b(?:ref|dbt_model)\(|sql_?table['"]?\s*:)\s*[`'"]?\s*((?:"?\w+"?\.)*"?\w+)""",
    re.IGNORECASE,
)


def script_cubes(path: str, layer: Layer) -> Iterator[Cube]:
    text = layer.project.searchable_text(path)
    if not _SCRIPT_MARK.search(text):
        return
    file = CubeFile(path, failure=("dynamic-sql", "it is defined in JavaScript, which only Cube can run.", 0))
    found = [(match[1], match.start()) for match in _SCRIPT_CUBE.finditer(text) if not _is_comment(text, match.start())]
    file.ingredients = imported(path, layer.project) if found else {}
    yield from _cubes(file, text, found, script_digest(text), layer)


def script_digest(text: str) -> str:
    return digest(*script_tokens(text))


def script_tokens(text: str) -> list[str]:
    return [token for token in _SCRIPT_TOKEN.findall(text) if not token.startswith(("//", "/*"))]


def imported(path: str, project: Project) -> dict[IngredientKey, Ingredient]:
    """The repository's modules that a script imports, directly or not: they may hold its SQL."""
    found: dict[IngredientKey, Ingredient] = {}
    pending = [path]
    while pending:
        importer = pending.pop()
        for name in _SCRIPT_IMPORT.findall(project.read_text(importer) or ""):
            stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
            for own in (stem + ending for ending in ("", ".js", ".json", "/index.js")):
                if IngredientKey("file", own) not in found and is_listed(project, own):
                    found[IngredientKey("file", own)] = Ingredient(script_digest(project.read_text(own) or ""), own, 1)
                    pending.append(own)
    return dict(sorted(found.items()))


def _is_comment(text: str, offset: int) -> bool:
    return text[text.rfind("\n", 0, offset) + 1 : offset].lstrip().startswith(("//", "*", "/*"))


def template_cubes(file: CubeFile, layer: Layer) -> Iterator[Cube]:
    text = layer.project.read_text(file.path) or ""
    lines = (line.rstrip() for line in re.sub(r"\{#.*?#\}", "", text, flags=re.DOTALL).split("\n"))
    kept = [line for line in lines if line and ("{" in line or not line.lstrip().startswith("#"))]
    names = list(_YAML_NAME.finditer(text))
    outermost = [match for match in names if len(match[1]) == len(names[0][1]) <= 4]
    found = [(match[2].strip() if re.fullmatch(r"\w+\s*", match[2]) else None, match.start()) for match in outermost]
    yield from _cubes(file, text, found or [(None, 0)], digest(*kept), layer)


def _cubes(file: CubeFile, text: str, found: list[tuple[str | None, int]], source: str, layer: Layer) -> Iterator[Cube]:
    """An opaque cube for each name found. Those with no literal name share one that is named after the file."""
    assert file.failure
    code, message, failing_line = file.failure
    starts = {name or file.path.rpartition("/")[2].partition(".")[0]: start for name, start in reversed(found)}
    for name, start in starts.items():
        line = text.count("\n", 0, start) + 1
        is_literal = (name, start) in found
        draft = layer.draft("cube", name, file.path, line, "cubes" if is_literal else "generated")
        draft.opaque_digest, draft.ingredients = source, file.ingredients
        end = min((other for other in starts.values() if other > start), default=len(text))
        tables = _TABLE.findall(text[start:end] if is_literal else text)
        draft.base = " ".join(f"FROM {table}" for table in tables)
        remedy = " Any edit to it fails the check." if code != "render-error" else ""
        draft.report(code, message + remedy, failing_line or line, file.path, broken=code == "render-error")
        yield Cube(name, draft, Entry({}, line), file)
