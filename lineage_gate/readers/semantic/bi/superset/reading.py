"""Reading all of a project's exports into the layer."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from lineage_gate.readers.semantic.bi.dialect import dialect_named
from lineage_gate.readers.semantic.bi.drafts import draft_table
from lineage_gate.readers.semantic.bi.files import reading_file
from lineage_gate.readers.semantic.bi.superset.content import TOOL, Content
from lineage_gate.readers.semantic.bi.superset.datasets import SupersetDataset
from lineage_gate.readers.semantic.bi.superset.exports import Export, exports_in, from_json, text_of
from lineage_gate.readers.semantic.bi.superset.finding import Form, is_zip
from lineage_gate.readers.semantic.bi.superset.includes import Includes
from lineage_gate.readers.semantic.bi.superset.ledger import export_parts
from lineage_gate.readers.semantic.bi.superset.templates import as_names
from lineage_gate.readers.semantic.layer import Layer
from lineage_gate.readers.yaml_values import mapping

Copies = Mapping[str, Sequence[Export]]
"""The copies of each exported thing, by its UUID."""


def read_exports(layer: Layer, paths: Sequence[str]) -> None:
    includes = Includes(layer.project)
    found: dict[Form, dict[str, list[Export]]] = defaultdict(lambda: defaultdict(list))
    unread = set(paths)
    # A finding is placed at the first copy, and only a file outside a zip has lines.
    for path in sorted(paths, key=lambda path: (is_zip(path), path)):
        with reading_file(layer, path):
            for export in exports_in(path, includes):
                found[export.form][export.uuid].append(export)
            unread.remove(path)
    datasets = _datasets(layer, found, includes)
    texts = (layer.project.searchable_text(path) for path in sorted(unread) if not is_zip(path))
    content = Content(layer, datasets, "\n".join(texts).lower())
    drafts = [(copies, datasets[uuid].draft) for uuid, copies in found["dataset"].items()]
    drafts += [(copies, content.add_chart(copies)) for _, copies in sorted(found["chart"].items())]
    drafts += [(copies, content.add_dashboard(copies)) for _, copies in sorted(found["dashboard"].items())]
    databases = [copy for copies in found["database"].values() for copy in copies]
    layer.accounts.append(partial(export_parts, drafts, databases, includes.paths))


def _datasets(layer: Layer, found: Mapping[Form, Copies], includes: Includes) -> dict[str, SupersetDataset]:
    """The datasets by UUID, and by number where that is known."""
    datasets: dict[str, SupersetDataset] = {}
    for uuid, name in _names(found["dataset"], found["chart"]).items():
        copies = found["dataset"][uuid]
        draft = draft_table(layer, TOOL, name, copies[0].path, copies[0].line_of("table_name"))
        draft.bi_id, draft.cased = uuid, True
        databases = [_database_of(copy, found["database"]) for copy in copies]
        if not draft.dialect and (database := found["database"].get(databases[0])):
            draft.dialect = dialect_named(database[0].text("driver")) or ""
        draft.settings |= {"database": ", ".join(sorted(set(databases) - {""}))} if any(databases) else {}
        datasets[uuid] = SupersetDataset(copies, draft, includes, datasets)
    defined = list(datasets.values())
    datasets |= {number: datasets[uuid] for number, uuid in _numbers(found["chart"]).items() if uuid in datasets}
    for dataset in defined:
        dataset.define()
        if paths := sorted({path for copy in dataset.copies for path in includes.named_in(copy.path)}):
            dataset.draft.about["includes"] = ", ".join(paths)
    return datasets


def _names(datasets: Copies, charts: Copies) -> dict[str, str]:
    """Each dataset's `table_name`. Namesakes gain the start of their UUIDs, but for the only one that has charts."""
    charted = {copy.text("dataset_uuid").lower() for copies in charts.values() for copy in copies}
    plain = {
        uuid: re.sub(r"\{\{\s*|\s*\}\}", "", as_names(copies[0].text("table_name"))) or uuid
        for uuid, copies in sorted(datasets.items())
    }
    with_charts = Counter(name.lower() for uuid, name in plain.items() if uuid in charted)
    keeping = {uuid for uuid, name in plain.items() if uuid in charted and with_charts[name.lower()] == 1}
    names = dict(plain)
    for length in (8, None):
        uses = Counter(name.lower() for name in names.values())
        names |= {
            uuid: f"{plain[uuid]}_{uuid[:length]}" for uuid in names.keys() - keeping if uses[names[uuid].lower()] > 1
        }
    return names


def _numbers(charts: Copies) -> dict[str, str]:
    """The UUIDs of datasets by their numbers in Superset's database, which only a chart's `datasource` gives away."""
    seen: dict[str, set[str]] = defaultdict(set)
    for copy in (copy for copies in charts.values() for copy in copies):
        number = text_of(mapping(from_json(copy.values.get("params"))).get("datasource")).partition("__")[0]
        seen[number].add(copy.text("dataset_uuid").lower())
    return {number: uuids.pop() for number, uuids in seen.items() if number.isdigit() and len(uuids) == 1}


def _database_of(dataset: Export, databases: Copies) -> str:
    """The UUID of its database. Each instance has another for it, so one that is in no export goes by its name."""
    if not (uuid := dataset.text("database_uuid").lower()) or uuid in databases:
        return uuid
    named = [own for own, copies in databases.items() if copies[0].database_name == dataset.database_name]
    return named[0] if len(named) == 1 else uuid
