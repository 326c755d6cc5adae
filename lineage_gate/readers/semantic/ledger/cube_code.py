"""Cube's JavaScript, Python and templates, and the files that they name. None of that code is run."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator

from lineage_gate.model import ANY_NODE, FilePart, digest
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.cube.opaque import imported, script_digest, script_tokens
from lineage_gate.readers.semantic.entry import snake_case
from lineage_gate.readers.semantic.files import own_files
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.workspace import Project

# The options in Cube's "Configuration options" that only log, cache, schedule or serve.
_TUNING = re.compile(
    r"logger|telemetry|http|base_path|web_sockets_base_path|process_subscriptions_interval|cache_and_queue_driver"
    r"|compiler_cache_size|(?:max|update)_compiler_cache_keep_alive|orchestrator_options|pre_aggregations_schema"
    r"|scheduled_refresh_\w+|allow_js_duplicate_props_in_schema|jwt"
)
_CONFIG_SIGN = re.compile(r"\bfrom\s+cube\s+import\b|\bmodule\.exports\b|\bexport\s+default\b")
_MAKES_CUBES = re.compile(r"(?<![\w.$])(?:asyncModule\s*\(|(?:cube|view)\s*\(\s*[\w.]+\s*,)")
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+\(?([\w., ]+)", re.MULTILINE)
_DATA_FILE = re.compile(r"[\w.-]{1,200}\.(?:json|ya?ml|csv|txt)(?=['\"`])")


def code_parts(paths: list[str], layer: Layer, survey: Survey) -> Iterator[FilePart]:
    """`paths` are the JavaScript and Python files that Cube may run."""
    project = layer.project
    cubes = tuple(sorted({draft.id for draft in layer.drafts if draft.cased or draft.opaque_digest}))
    defining = {draft.path for draft in layer.drafts}
    compared = {own.path for draft in layer.drafts for own in draft.ingredients.values()} | defining | layer.templates
    unread: dict[str, str] = {}
    for path in paths:
        *folders, name = path.split("/")
        if name in ("cube.js", "cube.py") and cubes and _CONFIG_SIGN.search(project.read_text(path) or ""):
            unread |= _with_imports(path, project) if path not in defining else {}
        elif {"model", "schema"} & {*folders} and path not in compared:
            calls = _MAKES_CUBES.findall(project.searchable_text(path))
            # Where there is no cube, a function named `view` is an application's.
            unread |= _with_imports(path, project) if any(cubes or own[:4] != "view" for own in calls) else {}
    yield from (FilePart(path, "compared") for path in sorted(compared - defining))
    for path, content in unread.items():
        if content:
            why = "Cube runs this code, which may change any query"
            yield FilePart(path, "unchecked", why, digest=content, reaches=cubes or (ANY_NODE,))
        else:
            yield FilePart(path, "harmless", "it only tunes Cube")
    code = (path for path in (*compared, *unread) if path.endswith((".js", ".py")))
    names = {name for path in code for name in _DATA_FILE.findall(project.read_text(path) or "")}
    for path in own_files(project, tuple(name.lower() for name in names)) if names else ():
        if posixpath.basename(path) in names and path not in compared and path not in unread:
            yield survey.unchecked_file(path, "Cube's code names this file, whose content is not read", cubes)


def _with_imports(path: str, project: Project) -> dict[str, str]:
    """A digest of the file and of each that it imports, by path. It is empty for a config that only tunes."""
    text = project.read_text(path) or ""
    if path.endswith(".js"):
        modules = {own.path: own.digest for own in imported(path, project).values()}
        return modules | {path: _script_options(text) if path.endswith("cube.js") else script_digest(text)}
    found, pending, files = {}, [path], set(own_files(project, (".py",)))
    while pending:
        if (own := pending.pop()) not in found:
            found[own] = _python_options(text := project.read_text(own) or "")
            pending += files.intersection(_python_modules(text, {posixpath.dirname(path), posixpath.dirname(own)}))
    return found


def _python_modules(text: str, folders: Iterable[str]) -> Iterator[str]:
    for package, names in _PYTHON_IMPORT.findall(text):
        for module in (package, *(f"{package}.{name}" for name in re.findall(r"[\w.]+", names))):
            stems = [posixpath.join(folder, *module.split(".")).rstrip("/") for folder in folders]
            yield from (stem + ending for stem in stems for ending in (".py", "/__init__.py"))


def _python_options(text: str) -> str:
    try:
        kept = [ast.unparse(own) for own in ast.parse(text).body if not _is_inert(own)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        kept = text.splitlines()
    return digest(*kept) if kept else ""


def _is_inert(statement: ast.stmt) -> bool:
    """Whether it is a docstring, the import of `config`, or sets an option that only tunes."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.ImportFrom("cube"):
            return True
        case (
            ast.Assign([ast.Attribute(ast.Name("config"), option)])
            | ast.FunctionDef(option, decorator_list=[ast.Name("config")])
            | ast.FunctionDef(decorator_list=[ast.Call(ast.Name("config"), [ast.Constant(str(option))])])
        ):
            return bool(_TUNING.fullmatch(option))
    return False


def _script_options(text: str) -> str:
    """A digest of `cube.js` less the exported options that only tune."""
    kept: list[str] = []
    depth, is_exported, is_skipping, previous = 0, False, False, ""
    for token in script_tokens(text):
        depth -= token in ")]}"
        if not depth:
            is_exported, is_skipping = kept[-2:] == ["exports", "="] or kept[-1:] == ["default"], False
        elif depth == 1 and is_exported and previous in "{,":
            is_skipping = bool(_TUNING.fullmatch(snake_case(token)))
        if not (is_skipping or token == ";" or (token == "," and depth == 1 and is_exported)):
            kept.append(token)
        depth, previous = depth + (token in "([{"), token
    return "" if "".join(kept) in ("module.exports={}", "exportdefault{}") else digest(*kept)
