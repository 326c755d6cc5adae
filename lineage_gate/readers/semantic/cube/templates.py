"""Cube's Jinja, which is rendered over the whole file before the YAML is read."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lineage_gate.model import Ingredient, IngredientKey, InputError, digest
from lineage_gate.readers.semantic.files import is_listed
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.semantic.rendered_yaml import with_source_lines
from lineage_gate.readers.templates import (
    UNKNOWN_PREFIX,
    Exposed,
    RenderedText,
    Run,
    Unknown,
    UnknownCause,
    blocks,
    failure_of,
    has_jinja,
    to_text,
)
from lineage_gate.readers.templates.tags import tags
from lineage_gate.sql.semantic.references import UNKNOWN, Reference
from lineage_gate.workspace import Project

_SQL_KEYS = {"sql", "sql_table", "sqlTable", "expression", "filter", "filters", "description"}
_IMPORT = re.compile(
    r"""\{%-?\s*(?:import\s+['"](.+?)['"]\s+as\s+(\w+)|from\s+['"](.+?)['"]\s+import\s+([\w\s,]+?))"""
    r"""(?:\s+with(?:out)?\s+context)?\s*-?%\}"""
)
_TEMPLATE_NAME = re.compile(r"""\{%-?\s*(?:import|from|include|extends)\s+['"](.+?)['"]""")
_SET = re.compile(r"\{%-?\s*set\s+(\w+)")
_STAND_IN = re.compile(r"jinja__\w+")
_VARIABLE = re.compile(r"""add_variable\(\s*['"](\w+)""")
_PER_TENANT = UnknownCause("", "COMPILE_CONTEXT", "")


@dataclass(slots=True)
class CubeFile:
    path: str
    document: Any = None
    failure: tuple[str, str, int] | None = None
    """Why its cubes are opaque: a diagnostic's code, message and line."""
    untaken: set[str] = field(default_factory=set)
    ingredients: dict[IngredientKey, Ingredient] = field(default_factory=dict)
    calls: dict[str, str] = field(default_factory=dict)
    """The calls that are left to dbt or that only Python could answer, by the placeholder that they rendered to."""

    def filled(self, text: str, on_unknown: Callable[[str], None]) -> str:
        """SQL with dbt's calls written out again, and a reference for each value that cannot be known."""

        def meaning(match: re.Match[str]) -> str:
            call = self.calls.get(match[0]) or match[0].removeprefix(UNKNOWN_PREFIX).replace("___", "(", 1)
            if call.startswith(("ref(", "source(")):
                return f"{{{{ {call} }}}}"
            if match[0].startswith(("jinja__compile_context", "jinja__env")):
                return match[0]
            on_unknown(call)
            code = digest(call, *(part.digest for part in self.ingredients.values()))
            return str(Reference(UNKNOWN, f"{call.partition('(')[0]}(…) #{code[:8]}"))

        return _STAND_IN.sub(meaning, text)


def read_file(path: str, layer: Layer, python: Sequence[str]) -> CubeFile:
    text = layer.project.read_text(path) or ""
    if not has_jinja(text) or (layer.dbt and not python and _is_for_dbt(text, path, layer)):
        return CubeFile(path, layer.project.read_yaml(path))
    return _rendered_file(path, text, layer, python)


def _rendered_file(path: str, text: str, layer: Layer, python: Sequence[str]) -> CubeFile:
    file = CubeFile(path, ingredients=_templates_under(path, layer.project))
    with _CubeRun(layer, file, python) as run:
        try:
            output = run.render(run.with_imports(text))
        except InputError:
            raise
        except Exception as error:
            code, message, line = failure_of(error, run)
            # The project's Python may define the filter or test that is missing here.
            file.failure = ("unknown-macro" if python and "named" in message else code, message, line)
            file.ingredients |= _python_ingredients(python, layer.project)
            return file
    per_tenant = [" ".join(tag.body.split()) for tag in tags(text) if "COMPILE_CONTEXT" in tag.body]
    file.untaken = (run.branches - run.taken) | {tag for tag in per_tenant if " in " in tag or "=" in tag}
    unknowns = [(cause, line) for cause, line in run.unknowns.items() if cause.code]
    if unknowns:
        file.ingredients |= _python_ingredients(python, layer.project)
    try:
        file.document = with_source_lines(_quoted(output), path)
    except InputError:
        if not unknowns:
            raise
    if run.steered or (unknowns and not _is_confined(file.document, _STAND_IN.search)):
        cause, line = next(iter(unknowns or run.unknowns.items()))
        file.failure = ("unknown-macro", f"its definition depends on `{cause.subject}`, which only Cube can run.", line)
    return file


def _template_path(name: str, start: str, project: Project) -> str | None:
    """The path of an imported template. Cube looks in its model folder, which is one of those around the file."""
    folders = start.split("/")[:-1]
    paths = (posixpath.normpath("/".join([*folders[:depth], name])) for depth in range(len(folders), -1, -1))
    return next((path for path in paths if is_listed(project, path)), None)


def _templates_under(start: str, project: Project) -> dict[IngredientKey, Ingredient]:
    """The templates that a file imports or includes, at any depth. They show an edit even if it cannot be rendered."""
    found: dict[IngredientKey, Ingredient] = {}
    pending = [project.read_text(start) or ""]
    while pending:
        for name in _TEMPLATE_NAME.findall(pending.pop()):
            if (path := _template_path(name, start, project)) and IngredientKey("file", path) not in found:
                pending.append(text := project.read_text(path) or "")
                found[IngredientKey("file", path)] = Ingredient(digest(*text.split()), path, 1)
    return found


def _python_ingredients(paths: Sequence[str], project: Project) -> Iterator[tuple[IngredientKey, Ingredient]]:
    for path in paths:
        lines = (line.rstrip() for line in (project.read_text(path) or "").split("\n"))
        code = (line for line in lines if line and not line.lstrip().startswith("#"))
        yield IngredientKey("file", path), Ingredient(digest(*code), path, 1)


def _is_for_dbt(text: str, path: str, layer: Layer) -> bool:
    """Whether the file is YAML as it stands, with Jinja only in its SQL."""
    try:
        document = layer.project.read_yaml(path)
    except InputError:
        return False
    return "COMPILE_CONTEXT" not in text and _is_confined(document, has_jinja)


def _is_confined(value: Any, is_marked: Callable[[str], Any], key: str = "") -> bool:
    """Whether `is_marked` holds for nothing in the document but its SQL and descriptions."""
    if isinstance(value, dict):
        # An unquoted `{{ x }}` reads as a mapping whose key is a mapping.
        keys_are_plain = not any(is_marked(name) or name.startswith("{") for name in value)
        return keys_are_plain and all(_is_confined(item, is_marked, name) for name, item in value.items())
    if isinstance(value, list):
        return all(_is_confined(item, is_marked, key) for item in value)
    if value is None:
        return bool(key)
    return key in _SQL_KEYS or key in {"title", "public", "data_source"} or not is_marked(str(value))


def _quoted(output: RenderedText) -> RenderedText:
    """The output with quotes around printed values that YAML would misread. Cube prints values as JSON strings."""
    pieces = list(output.pieces)
    for index, (text, line, is_own) in enumerate(pieces):
        after = pieces[index + 1][0] if pieces[index + 1 :] else "\n"
        is_whole = index and pieces[index - 1][0].endswith(": ") and after.lstrip(" ").startswith("\n")
        has_signs = re.search(r"^\{[\w.]+\}|^[`*]|: | #|^'.*' ", text) and not text.startswith(("{'", '{"', "[", '"'))
        if not is_own and is_whole and has_signs and "\n" not in text:
            pieces[index] = (json.dumps(text), line, is_own)
    return RenderedText(pieces)


class _Module(Exposed):
    def __init__(self, exports: Mapping[str, Any]) -> None:
        self._exports = exports

    def __getitem__(self, name: str) -> Any:
        return self._exports[name]


class _CubeRun(Run):
    def __init__(self, layer: Layer, file: CubeFile, python: Sequence[str]) -> None:
        self._names: dict[str, Any] = {
            "COMPILE_CONTEXT": Unknown("compile_context", _PER_TENANT, symbol=True),
            "env_var": self._env_var,
            "var": self._var,
            "ref": partial(self._relation, "ref"),
            "source": partial(self._relation, "source"),
        }
        for name in (name for path in python for name in _VARIABLE.findall(layer.project.read_text(path) or "")):
            self._names[name] = Unknown(name, UnknownCause("unknown-macro", name, ""))
        super().__init__(self._names.get, layer.dialect)
        self._project, self._file = layer.project, file
        self._modules: dict[str, dict[str, Any]] = {}

    def with_imports(self, text: str) -> str:
        """The text less its imports. The sandbox reads no files, so the imported macros are handed in by name."""
        return _IMPORT.sub(self._import, text)

    def _import(self, match: re.Match[str]) -> str:
        if (path := _template_path(match[1] or match[3], self._file.path, self._project)) is None:
            return match[0]
        exports = self._exports(path)
        self._names |= {match[2]: _Module(exports)} if match[2] else {}
        for words in (item.split() for item in (match[4] or "").split(",")):
            self._names |= {words[-1]: exports[words[0]]} if words and words[0] in exports else {}
        return "{#" + "\n" * match[0].count("\n") + "#}"

    def _exports(self, path: str) -> Mapping[str, Any]:
        """A file's macros and the values that it sets. Its macros see them by their bare names."""
        if path not in self._modules:
            exports = self._modules[path] = {}
            text = self.with_imports(self._project.read_text(path) or "")
            for block in blocks(text):
                exports[block.name] = self._names[block.name] = partial(self._call, block.text)
                text = text.replace(block.text, "")
            if names := _SET.findall(text):
                self._names["keep_values"] = lambda *values: exports.update(zip(names, values, strict=True))
                self.render(f"{text}{{{{ keep_values({', '.join(names)}) }}}}")
            self._names |= exports
        return self._modules[path]

    def _call(self, text: str, *args: Any, **kwargs: Any) -> Any:
        return self.call_macro(text, args, kwargs)

    def _env_var(self, name: str, default: Any = None) -> Any:
        value = self._project.config.env.get(name, default)
        return Unknown(f"env_{name}", _PER_TENANT, symbol=True) if value is None else value

    def _var(self, name: str, *default: Any) -> Any:
        known = self._project.config.vars
        return known[name] if name in known else self.call_missing("var", (name, *default), {})

    def _relation(self, function: str, *args: Any, **kwargs: Any) -> str:
        call = _call_text(function, args, kwargs)
        self._file.calls[name := f"jinja__{digest(call)[:12]}"] = call
        return name

    def call_missing(self, name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
        value = super().call_missing(name, args, kwargs)
        self._file.calls[repr(value)] = _call_text(name, args, kwargs)
        return value


def _call_text(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    shown = [*map(_shown, args), *(f"{key}={_shown(value)}" for key, value in kwargs.items())]
    return f"{name}({', '.join(shown)})"


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, Unknown) else repr(value if isinstance(value, int) else to_text(value))
