"""One side has dbt_packages/ and the other has not, as when a committed artifact meets a bare checkout."""

import pytest

from lineage_gate import lineage_diff, lineage_from_json, lineage_json
from tests.support.dbt import STAGED, lineage

BARE = STAGED | {
    "packages.yml": "packages: [{package: a/kit, version: 1.0.0}]",
    "macros/own.sql": "{% macro own() %}1{% endmacro %}",
    "models/m.sql": "select {{ kit.scaled('amount') }} as a, {{ own() }} as b from {{ ref('stg') }}",
    "models/n.sql": "select id from {{ ref('kit__items') }}",
}
INSTALLED = BARE | {
    "dbt_packages/kit/dbt_project.yml": "name: kit\nvars: {factor: 2}",
    "dbt_packages/kit/macros/m.sql": "{% macro scaled(c) %}{{ var('factor', 3) }} * {{ c }}{% endmacro %}",
    "dbt_packages/kit/models/kit__items.sql": "select 1 as id",
    "dbt_packages/kit/models/kit__report.sql": "select id from {{ ref('kit__items') }}",
}


def rules(old, new):
    stored = lineage_from_json(lineage_json(lineage(old)))
    return [finding["rule"] for finding in lineage_diff(stored, lineage(new)).to_dict()["findings"]]


@pytest.mark.parametrize(("old", "new"), [(INSTALLED, BARE), (BARE, INSTALLED)])
def test_only_real_edits_count(old, new):
    assert rules(old, new) == []
    assert "column-changed" in rules(old, new | {"macros/own.sql": "{% macro own() %}2{% endmacro %}"})


def test_an_edit_to_a_package_that_both_sides_have_counts():
    edit = {"dbt_packages/kit/macros/m.sql": "{% macro scaled(c) %}{{ c }}{% endmacro %}"}
    assert rules(INSTALLED, INSTALLED | edit) == ["column-changed"]
