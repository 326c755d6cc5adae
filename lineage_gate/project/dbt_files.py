"""The files that dbt and warehouses write: manifests and catalogs."""

from __future__ import annotations

import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from lineage_gate.artifact import parse_json
from lineage_gate.model import InputError, Lineage
from lineage_gate.runtime import on_deep_stack
from lineage_gate.workspace import decode, read_file

if TYPE_CHECKING:
    from lineage_gate.readers.catalog import WarehouseCatalog


def dbt_file_kind(document: object) -> str | None:
    """`manifest`, `catalog`, `run-results` and so on, for a file that dbt wrote."""
    metadata = document.get("metadata") if isinstance(document, dict) else None
    address = metadata.get("dbt_schema_version") if isinstance(metadata, dict) else None
    return address.rpartition("/")[0].rpartition("/")[2] if isinstance(address, str) else None


def load_catalog(file: Path) -> WarehouseCatalog:
    from lineage_gate.readers.catalog import REMEDY, WarehouseCatalog, tables_in_csv, tables_in_json, tables_in_records

    name = str(file)
    text = unicodedata.normalize("NFC", decode(read_file(file, name)))
    if not text.lstrip().startswith(("{", "[")):
        return WarehouseCatalog(name, tables_in_csv(text, name))
    document = parse_json(text.encode(), decode, name, REMEDY)
    return WarehouseCatalog(name, (tables_in_records if isinstance(document, list) else tables_in_json)(document, name))


@on_deep_stack
def project_from_manifest(data: bytes) -> tuple[str, Lineage]:
    """The name and lineage of the project that a dbt manifest's bytes describe."""
    from lineage_gate.analysis import analyse
    from lineage_gate.readers.manifest import REMEDY, Manifest, read_manifest

    name = "manifest.json"
    document = parse_json(data, decode, name, REMEDY)
    if dbt_file_kind(document) != "manifest":
        raise InputError("is not a dbt manifest", path=name, remedy=REMEDY)
    manifest = Manifest(document, name)
    return manifest.project, analyse(read_manifest(manifest))
