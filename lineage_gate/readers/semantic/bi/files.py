"""Finding a BI tool's files, and reporting those that cannot be read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lineage_gate.model import ANY_NODE, Diagnostic, InputError
from lineage_gate.readers.semantic.files import own_files
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.workspace import Project


def bi_files(project: Project, suffixes: tuple[str, ...]) -> list[str]:
    """The files with these suffixes that may be a BI tool's: the project's own, and all in `bi_paths`."""
    elsewhere = project.files_in_bi_paths(suffixes)
    return sorted({*own_files(project, suffixes), *(path for path in elsewhere if not project.comes_back(path))})


@contextmanager
def reading_file(layer: Layer, path: str) -> Iterator[None]:
    """Turns an `InputError` into a diagnostic, so that the other files are still read. An edit to it is unchecked."""
    try:
        yield
    except InputError as error:
        message = f"{error.cause.rstrip('.')}. {error.remedy}".strip()
        layer.diagnostics.append(Diagnostic("unread-file", "", message, path, error.line or 1, path))
        layer.accounts.append(lambda survey: [survey.unchecked_file(path, "it cannot be read", (ANY_NODE,))])
