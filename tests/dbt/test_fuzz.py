"""Damaged projects give diagnostics or an InputError, never a traceback or an internal error."""

import random
from textwrap import dedent

import pytest
import yaml

from lineage_gate import lineage_from_json, lineage_json
from lineage_gate.model import InputError
from tests.dbt.test_against_dbt import PROJECT
from tests.support.dbt import codes, lineage

FILES = {path: dedent(text) for path, text in PROJECT.items()} | {
    "models/sources.yml": """
models:
  - name: stg_loans
    access: public
    config: {contract: {enforced: true}, post_hook: ["delete from {{ this }}"], meta: {a: 1}}
    constraints: [{type: primary_key, columns: [loan_id]}]
    columns: [{name: loan_id, data_type: int, data_tests: [{unique: {config: {severity: error}}}]}]
exposures: [{name: board, owner: {name: Finance}, depends_on: ["ref('stg_loans')"]}]
""",
}
ODD_VALUES = [None, 1, 1.5, True, "", "a b.c", "{{ x.y }}", "{{", "{{ var('v') }}", [], [None], [[1]], {}, {"a": [{}]}]
SCRAPS = ["{{", "}}", "{%", "%}", "{#", "'", '"', "(", ")", "\n", ",", "{% raw %}", "{% endmacro %}", "\ue002", "|"]


def damaged_yaml(text, chance):
    holder = [yaml.safe_load(text)]
    places, pending = [], [holder]
    while pending:
        owner = pending.pop()
        for key in owner if isinstance(owner, dict) else range(len(owner)):
            places.append((owner, key))
            pending += [owner[key]] if isinstance(owner[key], (dict, list)) else []
    for owner, key in chance.sample(places, min(2, len(places))):
        owner[key] = chance.choice(ODD_VALUES)
    return yaml.safe_dump(holder[0])


def damaged_text(text, chance):
    start = chance.randrange(len(text))
    return text[:start] + chance.choice(SCRAPS) + text[start + chance.randrange(6) :]


@pytest.mark.parametrize("seed", range(3))
def test_damaged_projects(seed):
    chance = random.Random(seed)
    for _ in range(25):
        files = dict(FILES)
        for path in chance.sample(sorted(files), 6):
            files[path] = (damaged_yaml if path.endswith(".yml") else damaged_text)(files[path], chance)
        try:
            found = lineage(files)
        except InputError as error:
            assert error.path
            continue
        assert "internal-error" not in codes(found), found.diagnostics
        assert lineage_from_json(lineage_json(found)).nodes == found.nodes
