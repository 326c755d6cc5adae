"""Recognising Superset's files by their text, so that other YAML is never parsed."""

from __future__ import annotations

import re
from typing import Literal

from lineage_gate.readers.semantic.bi.files import bi_files
from lineage_gate.readers.semantic.files import FLOW_START
from lineage_gate.workspace import Project

Form = Literal["dataset", "chart", "dashboard", "database"]
YAML = (".yaml", ".yml")

# The key that each form must have, and those of which it must have one, by Superset's import schemas.
_SIGNS: dict[Form, tuple[str, str]] = {
    "chart": ("slice_name", "uuid|dataset_uuid|viz_type"),
    "dashboard": ("dashboard_title", "uuid|position"),
    "dataset": ("table_name", "uuid|database_uuid"),
    "database": ("sqlalchemy_uri", "uuid"),
}


def may_be_exports(project: Project) -> list[str]:
    """The paths of Superset's YAML files, and of all zip files."""
    paths = bi_files(project, (*YAML, ".zip"))
    return [path for path in paths if is_zip(path) or project.search(path, "Superset's form", Form, form_of)]


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def form_of(text: str) -> Form | None:
    """What the YAML is an export of, if anything."""
    for form, keys in _SIGNS.items():
        if keys[0] in text:
            start = r"[{,]\s*" if FLOW_START.match(text) else "^"
            if all(re.search(rf"""{start}["']?(?:{key})["']?[ \t]*:""", text, re.MULTILINE) for key in keys):
                return form
    return None
