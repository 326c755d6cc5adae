"""Accounting for the semantic layers' files: which keys are compared, which are harmless, and which are left over."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from lineage_gate.model import FilePart
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.semantic.files import own_files
from lineage_gate.readers.semantic.layer import Layer


def semantic_parts(layer: Layer, survey: Survey) -> Iterator[FilePart]:
    code = own_files(layer.project, (".js", "cube.py"))
    if not (code or layer.drafts or any(layer.files.values())):
        return
    # Imported here, so that a project without a semantic layer does not pay for them.
    from lineage_gate.readers.semantic.ledger.cube_code import code_parts
    from lineage_gate.readers.semantic.ledger.documents import SemanticFile

    drafts: dict[str, list[Draft]] = defaultdict(list)
    for draft in layer.drafts:
        drafts[draft.path] += [] if draft.installed else [draft]
    for path in sorted({path for paths in layer.files.values() for path in paths}):
        home = layer.dbt.homes.get(path) if layer.dbt else None
        if not (home and home.installed) and (drafts[path] or path in layer.files["dbt"]):
            yield from SemanticFile(layer, path, drafts[path]).parts(survey)
    yield from code_parts(code, layer, survey)
