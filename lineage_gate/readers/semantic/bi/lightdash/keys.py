"""What each key of a Lightdash table or config can do. The keys are those of Lightdash's JSON schemas and types."""

from __future__ import annotations

import re
from difflib import get_close_matches
from typing import Any

from lineage_gate.model import PartState
from lineage_gate.readers.ledger.keys import Keys


def _each(keys: Keys) -> Keys:
    """For a mapping from names to entries."""
    return Keys(others=lambda _key, _value: keys)


# A hidden field is only left out of the sidebar: saved charts go on using it.
_DISPLAY = (
    "label description ai_hint hidden round format separator compact group groups group_label colors urls image tags "
    "richText spotlight visibility categories default_time_dimension show_underlying_values drivers filter_autocomplete"
)
ACCESS = ("required_attributes", "any_attributes")
DIMENSION_OPTIONS = (*ACCESS, "convert_timezone", "timestamp_domain", "case_sensitive")
DIMENSION = Keys(" ".join(["name type sql time_intervals", *DIMENSION_OPTIONS]), _DISPLAY)
METRIC = Keys(" ".join(["type sql filters percentile distinct_keys", *ACCESS]), _DISPLAY)
JOIN = Keys("join alias sql_on type relationship always fields", "label description hidden")
_PARAMETER = Keys("default type", "label description options multiple allow_custom_values options_from_dimension")
_EXPLORE = Keys(
    "sql_filter sql_where required_filters default_filters case_sensitive",
    "label description tags groups group_label ai_hint",
    {"joins": JOIN, "additional_dimensions": _each(DIMENSION)},
)
_ROLLUP = Keys(harmless="name dimensions metrics sorts filters time_dimension granularity refresh")
_OF_QUERIES = re.compile(r"^sql(?:_|$)|_sql$|filters?$|^(?:where|always_join)$")


def _with_other_tools(keys: Keys) -> Keys:
    """For `meta` itself, which any tool may write to. Only a key that looks like one of Lightdash's is unchecked."""
    known = [*keys.compared.split(), *keys.inner]

    def state(key: str, _value: Any) -> PartState:
        is_near = "." not in key and (_OF_QUERIES.search(key) or get_close_matches(key, known, n=1, cutoff=0.85))
        return "unchecked" if is_near else "harmless"

    return Keys(keys.compared, keys.harmless, keys.inner, state)


COLUMN = _with_other_tools(
    Keys(inner={"dimension": DIMENSION, "metrics": _each(METRIC), "additional_dimensions": _each(DIMENSION)})
)
TABLE = _with_other_tools(
    Keys(
        " ".join([_EXPLORE.compared, "sql_from primary_key sets hidden", *ACCESS]),
        f"{_EXPLORE.harmless} group_details order_fields_by spotlight default_time_dimension "
        "default_show_underlying_values",
        {"joins": JOIN, "metrics": _each(METRIC), "explores": _each(_EXPLORE)}
        | {"parameters": _each(_PARAMETER), "pre_aggregates": _ROLLUP},
    )
)
CONFIG = Keys(
    harmless="spotlight table_groups warehouse",
    inner={
        "parameters": _each(_PARAMETER),
        "custom_granularities": _each(Keys("sql", "label type")),
        "defaults": Keys("case_sensitive additional_time_intervals", "column_totals granularity_labels"),
    },
)
