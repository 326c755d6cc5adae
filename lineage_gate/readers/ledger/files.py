"""The files that no reader speaks for: models in a language that we skip, data that SQL loads, and the rest."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence

from lineage_gate.model import ANY_NODE, FilePart, digest
from lineage_gate.readers.ledger.named_files import NamedFiles
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.yaml_values import line_of, mapping
from lineage_gate.workspace.config_file import CONFIG_NAMES
from lineage_gate.workspace.footprint import DOCUMENTATION

# Languages that exist to define tables. A file in one may be a model wherever it lies.
_QUERY_LANGUAGES = {
    ".prql": "PRQL",
    ".malloy": "Malloy",
    ".malloysql": "Malloy",
    ".kql": "KQL",
    ".ksql": "ksqlDB's SQL",
    ".sqlx": "Dataform's SQLX",
    **dict.fromkeys((".sql.j2", ".sql.jinja", ".sql.jinja2", ".sql.tpl", ".sql.tmpl", ".sql.erb"), "templated SQL"),
}
# A file in a general language is taken for a model only in a folder of models.
_GENERAL_LANGUAGES = {".py": "Python", ".scala": "Scala", ".r": "R", ".js": "JavaScript", ".ipynb": "a notebook"}
_MODEL_FOLDERS = {"models", "definitions", "transformations"}
_CODED_MIGRATION = re.compile(r"(?:^|/)migrat(?:e|ions?)/V?\d[^/]*(?<!_test)\.(?:py|go|java|kt|rb|[jt]s|php|xml)$")
# Why an edit to a key of our own config is harmless. Empty for those with which the files are read.
_CONFIG_KEYS = {
    **dict.fromkeys(("dialect", "exclude", "vars", "env", "target", "tables", "consumers", "semantic_paths"), ""),
    "bi_paths": "both sides read the folders that either names",
    **dict.fromkeys(("fail_on", "rules"), "it applies once it is merged"),
    **dict.fromkeys(("targets", "openlineage"), "it says what is consumed, and the old side's still counts"),
    "releases": "only `impact` reads it",
}
# Templates that only set up a server, as in a Helm chart, and KQL that only reads, as an alert does.
_REMARK = re.compile(r"--.*|\{[%#][^{}]*[%#]\}")
_SETS_UP_A_SERVER = re.compile(
    r"\s*(?:$|(?:grant|revoke|flush|(?:create|alter)\s+(?:user|role|login)|create\s+(?:database|extension))\s)", re.I
)
_KQL_COMMAND = re.compile(r"^\s{0,80}\.[a-z]", re.MULTILINE)


def other_files(survey: Survey, paths: Sequence[str], loads: Sequence[tuple[str, str]]) -> Iterator[FilePart]:
    defining = {definition.path for definition in survey.lineage.definitions.values()}
    named = NamedFiles(survey.lineage, loads)
    for path in paths:
        if path in CONFIG_NAMES:
            yield from _config_parts(survey, path)
        elif path in defining:
            yield FilePart(path, "compared")
        elif DOCUMENTATION.search(path):
            yield FilePart(path, "harmless", "documentation")
        elif language := _language(path, survey):
            yield survey.unchecked_file(path, f"it is a model in {language}, which is not read", (ANY_NODE,))
        elif _is_coded_migration(path, survey):
            yield survey.unchecked_file(path, "it is a migration in a language that is not read", (ANY_NODE,))
        elif nodes := named.nodes_naming(path):
            yield survey.unchecked_file(path, "SQL or a setting names this file, whose content is not read", nodes)
        else:
            yield FilePart(path, "harmless", "no build reads it")


def _config_parts(survey: Survey, path: str) -> Iterator[FilePart]:
    yield FilePart(path, "compared")
    document = mapping(survey.project.read_yaml(path)) if survey.is_whole else {}
    for key, value in document.items():
        why = _CONFIG_KEYS.get(key, "it changes no table, only how edits are judged")
        content = digest(json.dumps(value, sort_keys=True, default=str))
        yield FilePart(path, "harmless" if why else "compared", why, key, content, line_of(document, key))


def _language(path: str, survey: Survey) -> str | None:
    lower = path.lower()
    if language := next((name for suffix, name in _QUERY_LANGUAGES.items() if lower.endswith(suffix)), None):
        is_with_models = not _MODEL_FOLDERS.isdisjoint(lower.split("/"))
        return language if is_with_models or _may_build(language, survey.project.read_text(path) or "") else None
    language = _GENERAL_LANGUAGES.get(posixpath.splitext(lower)[1])
    # An application's `models/` holds its classes. Only one with SQL in it is a folder of tables.
    folder = language and next((own for own in _folders(path) if posixpath.basename(own) in _MODEL_FOLDERS), None)
    return language if folder and survey.project.files(folder, (".sql",)) else None


def _is_coded_migration(path: str, survey: Survey) -> bool:
    """Whether it runs between migrations in SQL, as goose's in Go and yoyo's in Python do."""
    folder = posixpath.dirname(path)
    others = survey.project.files(folder, (".sql",)) if _CODED_MIGRATION.search(path) else ()
    return any(posixpath.dirname(own) == folder for own in others)


def _may_build(language: str, text: str) -> bool:
    if language == "templated SQL":
        return not all(map(_SETS_UP_A_SERVER.match, _REMARK.sub("", text).split(";")))
    return language != "KQL" or bool(_KQL_COMMAND.search(text))


def _folders(path: str) -> Iterator[str]:
    return (path[: slash.start()] for slash in re.finditer("/", path))
