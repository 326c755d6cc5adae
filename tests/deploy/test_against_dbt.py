"""The quick mode of `scripts/prove plans`, and what dbt makes of the selectors."""

import pytest

from lineage_gate import lineage_plan
from tests.deploy.judged.judge import described, judging
from tests.deploy.judged.projects import random_edits
from tests.support.projects import write

ONE = "select 1 as id"
SNAPSHOT = "{{ config(unique_key='id', strategy='check', check_cols='all') }}" + ONE
LOOKALIKES = {
    "dbt_project.yml": "name: shop\nprofile: judge\nflags: {require_resource_names_without_spaces: false}",
    "packages.yml": "packages: [{local: kit}]",
    "kit/dbt_project.yml": "name: kit",
    "models/versions.yml": "models: [{name: dim, versions: [{v: 1}, {v: 2}]}]",
    **dict.fromkeys(("models/dim_v1.sql", "models/dim_v2.sql", "models/shop.sql", "models/kit.sql"), ONE),
    **dict.fromkeys(("models/marts.sql", "models/marts/a_b.sql", "models/a b.sql", "models/2+a,b+.sql"), ONE),
    "models/twin.sql": ONE,
    "kit/models/twin.sql": "{{ config(alias='other') }}" + ONE,
    "seeds/past.csv": "id\n1\n",
    "snapshots/past.sql": "{% snapshot earlier %}" + SNAPSHOT + "{% endsnapshot %}",
}


@pytest.fixture(scope="module")
def judge():
    with judging() as own:
        yield own


def test_the_commands_give_the_tables_of_a_build_from_scratch(judge):
    for edit, old, new in random_edits(seed=0, count=2):
        outcome = judge.trial(old, new)
        assert outcome.verdict == "right", described(edit, old, new, outcome)
    assert outcome.plan["full_refresh"]


def test_each_selector_picks_one_node(judge, tmp_path):
    old = write(tmp_path / "old", {"dbt_project.yml": "name: shop", "models/gone.sql": ONE})
    selectors = lineage_plan(old, write(tmp_path / "new", LOOKALIKES)).selectors.values()
    tables = sorted(path.removeprefix("kit/") for path in LOOKALIKES if not path.endswith(".yml"))
    assert sorted(judge.selected(LOOKALIKES, selectors)) == [[path] for path in tables]
