"""What becomes of an edit to an export's files and keys."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lineage_gate.model import FilePart, PartState
from lineage_gate.readers.ledger.keys import Keys, document_parts
from lineage_gate.readers.protocol import Survey
from lineage_gate.readers.semantic.bi.superset.exports import Export, text_of
from lineage_gate.readers.semantic.bi.superset.finding import is_zip
from lineage_gate.readers.semantic.drafts import Draft
from lineage_gate.readers.yaml_values import mappings


def _state_of_unknown(key: str, value: Any) -> PartState:
    # Tools that deploy exports keep their notes under `_` keys. A newer Superset writes its new keys unset.
    return "harmless" if key.startswith("_") or value is False or value in ("", [], {}) else "unchecked"


_SHOWN = "verbose_name description extra uuid warning_text warning_markdown certified_by certification_details"
_COLUMN = Keys(
    compared="column_name expression python_date_format datetime_format",
    # Superset copies the types from the table, and the flags say what its editor offers.
    harmless=f"{_SHOWN} type type_generic advanced_data_type is_dttm is_active groupby filterable",
    others=_state_of_unknown,
)
_METRIC = Keys(
    compared="metric_name expression", harmless=f"{_SHOWN} metric_type d3format currency", others=_state_of_unknown
)
_DATASET = Keys(
    compared="table_name catalog schema sql uuid database_uuid offset main_dttm_col always_filter_main_dttm "
    "fetch_values_predicate template_params columns metrics",
    harmless="description default_endpoint cache_timeout params extra version filter_select_enabled normalize_columns "
    "is_managed_externally external_url folders source_db_engine currency_code_column data data_file tags owners",
    others=_state_of_unknown,
)


def export_parts(
    drafts: Sequence[tuple[Sequence[Export], Draft]],
    databases: Sequence[Export],
    included: Iterable[str],
    survey: Survey,
) -> Iterator[FilePart]:
    """An edit to a chart or dashboard breaks nothing by itself, so only a dataset's keys are gone through."""
    paths = {*included, *(copy.path for copies, _ in drafts for copy in copies)}
    yield from (FilePart(path, "compared") for path in sorted(paths))
    for path in sorted({copy.path for copy in databases if not is_zip(copy.path)}):
        yield FilePart(path, "harmless", "it only says how to connect")
    for copies, draft in drafts:
        parts = (part for copy in copies for part in _leftovers(copy, survey))
        unique = {(part.subject, part.digest): part for part in parts}
        yield from (replace(part, reaches=(draft.id,)) for part in unique.values())


def _leftovers(copy: Export, survey: Survey) -> Iterator[FilePart]:
    if copy.untaken:
        why = "a deployment may take a branch of the template that is not read"
        yield FilePart(copy.path, "unchecked", why, f"{copy.uuid}.branches", copy.untaken)
    if copy.form == "dataset":
        yield from (part for _, part in document_parts(survey, copy.path, copy.values, _DATASET, (copy.uuid,)))
        for key, keys in (("column", _COLUMN), ("metric", _METRIC)):
            for own in mappings(copy.values.get(f"{key}s")):
                at = (copy.uuid, f"{key}s", text_of(own[f"{key}_name"]))
                # A column that is only listed has no logic, whatever its keys.
                if own.get("expression"):
                    yield from (part for _, part in document_parts(survey, copy.path, own, keys, at))
