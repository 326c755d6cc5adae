"""An edit to how a table is built gives the same findings from files, artifacts and the manifests of real dbt."""

import json
import re

import pytest

from tests.support.cli import run
from tests.support.projects import write
from tests.support.real_dbt import compile_sides

BATCHED = "materialized='incremental', incremental_strategy='microbatch', event_time='t', batch_size='day', "
# Each «OLD|NEW» is an edit.
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "profiles.yml": "shop: {target: prod, outputs: {prod: {type: duckdb, path: ':memory:'}}}",
    "macros/m.sql": "{% materialization mine, default %}{{ config.get('meta').days }}{% endmaterialization %}",
    "seeds/zips.csv": "zip\n01234\n",
    "models/by_seed.sql": "select zip from {{ ref('zips') }}",
    "models/unknown.sql": "{{ config(tags=[]«|, never_heard_of=1») }} select 1 as a",
    "models/tuned.sql": "{{ config(materialized='table', «|sort='a', meta={'days': 1}») }} select 1 as a",
    "models/by_code.sql": "{{ config(materialized='mine', meta={'days': «1|2»}) }} select 1 as a",
    "models/refreshed.sql": "{{ config(materialized='incremental'«|, full_refresh=true») }} select 1 as a",
    "models/revoked.sql": "{{ config(grants={'select': [«'a'|'b'»]}) }} select 1 as a",
    "models/drawn.sql": "{{ config(materialized='«table|view»') }} select random() as a",
    "models/exposed.yml": "exposures: [{name: e, type: dashboard, owner: {name: a}, depends_on: [ref('tuned')]}]",
    "models/hooked.sql": """{{ config(tags=[]«|, post_hook="delete from {{ ref('tuned') }}"») }} select 1 as a""",
    "models/timed.sql": "{{ config(event_time='t') }} select 1 as a, date '2024-01-0«1|2»' as t",
    "models/batched.sql": f"{{{{ config({BATCHED}begin='2024-01-01') }}}}"
    "select a from {{ ref('timed')«|.render()» }}",
    **{f"models/{name}.sql": "select 1.25 as a" for name in ("masked", "loosened", "rounded", "hidden", "kept")},
    "models/all.yml": """
seeds: [{name: zips, config: {column_types: {«|zip: text»}}}]
models:
  - {name: masked, columns: [{name: a, policy_tags: [«|pii»]}]}
  - {name: hidden, access: «public|protected»}
  - name: loosened
    config: {materialized: table, contract: {enforced: true}}
    columns: [{name: a, data_type: double, constraints: [«{type: not_null}|»]}]
  - name: rounded
    config: {materialized: table, contract: {enforced: «false|true»}}
    columns: [{name: a, data_type: "decimal(9,1)"}]
  - name: kept
    config: {materialized: table, contract: {enforced: true}, odd: "{{ target.name }}", off_by_choice: false}
    columns:
      - name: a
        data_type: double
        quote: true
        policy_tags: ["{{ var('tag', 'x') }}"]
        constraints: [{type: foreign_key, to: "ref('masked')", to_columns: [a]}, {type: check, expression: a > 0}]
""",
}
EXPECTED = {
    *(("edit-unchecked", f"model.{name}") for name in ("unknown", "by_code", "hooked")),
    *(
        ("settings-changed", f"model.{name}")
        for name in ("refreshed", "revoked", "drawn", "batched", "masked", "hooked")
    ),
    *(("contract-weakened", f"model.{name}") for name in ("hidden", "loosened")),
    *(("type-changed", "model.rounded"), ("type-changed", "seed.zips"), ("column-changed", "model.timed")),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("building")
    for side, choice in (("old", r"\1"), ("new", r"\2")):
        write(folder / side, {path: re.sub("«(.*?)\\|(.*?)»", choice, text) for path, text in FILES.items()})
        run("extract", side, "--output", f"{side}.json", cwd=folder)
    compile_sides(folder)
    return folder


def found(folder, old, new):
    findings = json.loads(run("diff", old, new, "--format", "json", cwd=folder).out)["findings"]
    return {(each["rule"], each["node"]) for each in findings if each["severity"] == "breaking"}


@pytest.mark.parametrize(
    "forms", [("./{}", "./{}"), ("{}.json", "{}.json"), ("{}-out/manifest.json",) * 2, ("{}-out/manifest.json", "./{}")]
)
def test_every_form_of_the_sides_gives_the_same_findings(folder, forms):
    assert found(folder, forms[0].format("old"), forms[1].format("new")) == EXPECTED
    for side in ("old", "new"):
        assert found(folder, forms[0].format(side), forms[1].format(side)) == set()


def test_an_artifact_that_lacks_the_builds_gives_no_finding(folder):
    artifact = json.loads((folder / "new.json").read_text())
    for definition in artifact["definitions"].values():
        definition.pop("build", None)
    (folder / "earlier.json").write_text(json.dumps(artifact))
    assert found(folder, "earlier.json", "./new") == set()
