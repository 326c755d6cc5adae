"""Loading exported documents from YAML files, from templates of those, and from zip files in memory."""

from __future__ import annotations

import io
import json
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lineage_gate.model import InputError, digest
from lineage_gate.readers.semantic.bi.superset.finding import YAML, Form, form_of, is_zip
from lineage_gate.readers.semantic.bi.superset.includes import Includes
from lineage_gate.readers.semantic.rendered_yaml import with_source_lines
from lineage_gate.readers.templates import Run, Unknown, UnknownCause, failure_of, has_jinja
from lineage_gate.readers.yaml_values import copied, line_of, mapping
from lineage_gate.workspace import decode, load_yaml
from lineage_gate.workspace.bi_files import NAMES_AN_EXPORT

MAX_UNPACKED = 32_000_000
"""The most bytes of YAML that are read from one zip file."""
MAX_ENTRIES = 10_000
JINJA_GLOBALS = ("range", "dict", "namespace", "cycler", "joiner")

_EXPORTED = re.compile(r"(?:^|/)(?:charts|dashboards|datasets|databases)/")
_UNPACK = "Unpack it, or list it under `exclude` in lineage-gate.yml."
_SET_ON_DEPLOYMENT = UnknownCause("", "", "")
_SHAPES: Mapping[Form, Mapping[str, type]] = {
    "dataset": {"columns": list, "metrics": list, "sql": str, "fetch_values_predicate": str},
    "chart": {"params": dict},
    "dashboard": {"position": dict, "metadata": dict, "position_json": dict, "json_metadata": dict},
}


@dataclass(frozen=True, slots=True)
class Export:
    """One copy of a dataset, chart, dashboard or database."""

    form: Form
    path: str
    """Its file, or the zip file that holds it."""
    place: str
    """Its path, which may lead into a zip file."""
    values: Mapping[str, Any]
    untaken: str = ""
    """A digest of the branches that were left out, if its file is a template."""

    @property
    def uuid(self) -> str:
        return self.text("uuid").lower() or posixpath.splitext(posixpath.basename(self.place))[0]

    @property
    def bundle(self) -> str:
        """The folder of the export that it is part of."""
        return _EXPORTED.split(self.place)[0]

    @property
    def database_name(self) -> str:
        """The name after which Superset calls a database's file, and the folder of its datasets."""
        folder, file = posixpath.split(self.place)
        return posixpath.splitext(file)[0] if self.form == "database" else posixpath.basename(folder)

    def text(self, key: str) -> str:
        return text_of(self.values.get(key))

    def line_of(self, key: str) -> int:
        return line_of(self.values, key)


def text_of(value: Any) -> str:
    """A scalar as text. Anything else is empty."""
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def from_json(value: Any) -> Any:
    """The value, or what it holds if it is a list or mapping written as JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def exports_in(path: str, includes: Includes) -> Iterator[Export]:
    """Raises `InputError` if the file cannot be read. Of a zip file, it first gives all that can."""
    project = includes.project
    if not is_zip(path):
        yield from _export(project.searchable_text(path), path, path, includes)
        return
    faults = []
    for name, text in _unzipped(project.read_bytes(path) or b"", path):
        try:
            yield from _export(text, path, f"{path}/{name}", includes)
        except InputError as error:
            faults.append(f"in {name}: {error.cause}")
    if faults:
        raise InputError(faults[0], remedy=_UNPACK, path=path)


def _unzipped(data: bytes, path: str) -> Iterator[tuple[str, str]]:
    """The name and text of each YAML file that lies where an export has them."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Windows PowerShell writes backslashes.
            files = {own.filename.replace("\\", "/"): own for own in archive.infolist()}
            files = {name: own for name, own in files.items() if name.lower().endswith(YAML)}
            names = sorted(name for name in files if _EXPORTED.search(name) and "__MACOSX/" not in name)
            if len(names) > MAX_ENTRIES or sum(files[name].file_size for name in names) > MAX_UNPACKED:
                cause = f"it holds over {MAX_ENTRIES:,} files or {MAX_UNPACKED:,} bytes of YAML"
                raise InputError(cause, remedy=_UNPACK, path=path)
            for name in names:
                # Only these two methods unpack no more than is asked for, whatever size the file claims.
                if files[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError("only deflated files are read")
                with archive.open(files[name]) as entry:
                    yield name, decode(entry.read(files[name].file_size + 1))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        if NAMES_AN_EXPORT.search(data):
            raise InputError("it is a damaged or encrypted zip file", remedy=_UNPACK, path=path) from error


def _export(text: str, path: str, place: str, includes: Includes) -> Iterator[Export]:
    if (form := form_of(text)) == "database":
        yield Export(form, path, place, _connection(text))
    elif form:
        document, untaken = _document(text, path, includes)
        document = copied(document) if is_zip(path) else document
        _check_shapes(form, document, path)
        yield Export(form, path, place, document, untaken)


def _connection(text: str) -> dict[str, str]:
    """A database's UUID and driver. The rest may be a password, so it is not parsed, and never reaches the cache."""
    found = (re.search(rf"""\b{key}["']?[ \t]*:[\s"'{{>|-]*([\w+-]+)""", text) for key in ("uuid", "sqlalchemy_uri"))
    return {key: value[1] for key, value in zip(("uuid", "driver"), found, strict=True) if value}


def _document(text: str, path: str, includes: Includes) -> tuple[Any, str]:
    """The document, and a digest of the branches left out if it is YAML only once it is rendered."""
    try:
        document = load_yaml(text, path) if is_zip(path) else includes.project.read_yaml(path)
    except InputError:
        if not has_jinja(text):
            raise
        return _rendered(text, path, includes)
    return _rendered(text, path, includes) if has_jinja(text) and _has_bare_tag(document) else (document, "")


def _has_bare_tag(value: Any) -> bool:
    """Whether it holds an unquoted `{{ x }}`, which YAML reads as a mapping whose key is a mapping."""
    if isinstance(value, dict):
        return any((key.startswith("{'") and item is None) or _has_bare_tag(item) for key, item in value.items())
    return isinstance(value, list) and any(map(_has_bare_tag, value))


def _rendered(text: str, path: str, includes: Includes) -> tuple[Any, str]:
    known = includes.project.config.vars

    def value_of(name: str) -> Any:
        return None if name in JINJA_GLOBALS else known.get(name, Unknown(name, _SET_ON_DEPLOYMENT, symbol=True))

    source = includes.pasted(text, path)
    with Run(value_of) as run:
        try:
            output = run.render(source)
        except Exception as error:
            _, message, line = failure_of(error, run)
            raise InputError(f"it is not valid YAML. {message}", path=path, line=line) from error
    untaken = sorted(run.branches - run.taken)
    return with_source_lines(output, path), digest(*untaken) if untaken else ""


def _check_shapes(form: Form, document: Any, path: str) -> None:
    remedy = "Correct it, or export it again."
    if not isinstance(document, dict):
        raise InputError("it must hold keys and values", remedy=remedy, path=path)
    for key, shape in _SHAPES[form].items():
        value = from_json(document.get(key)) if shape is dict else document.get(key)
        if value and not isinstance(value, shape):
            what = {"list": "a list", "str": "text", "dict": "a mapping, or one written as JSON"}[shape.__name__]
            raise InputError(f"`{key}` must be {what}", remedy=remedy, path=path, line=line_of(document, key))
    needs = {"columns": ("column_name",), "metrics": ("metric_name", "expression")} if form == "dataset" else {}
    for key, required in needs.items():
        for item in document.get(key) or ():
            if missing := [name for name in required if not text_of(mapping(item).get(name))]:
                line = getattr(item, "line", line_of(document, key))
                raise InputError(f"an entry of `{key}` has no `{missing[0]}`", remedy=remedy, path=path, line=line)
