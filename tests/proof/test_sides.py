"""A verdict is the same whether its sides are directories, git revisions or artifacts."""

from itertools import product

import pytest

from lineage_gate import extract_lineage, lineage_diff, lineage_from_json, lineage_json
from tests.proof.fuzz.trial import trials
from tests.proof.shop import CASES, projects
from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

SAMPLE = {
    *("macro-body-changed", "lookup-to-declared-key-through-staging", "renamed-columns-swapped-in-one-reader"),
    *("intermediate-model-inlined-and-deleted", "added-column-makes-name-ambiguous", "comments-added"),
}


@pytest.mark.parametrize("name", sorted(SAMPLE))
def test_every_pairing_of_sides_gives_one_verdict(name, tmp_path):
    case = next(case for case in CASES if case["id"] == name)
    repo, forms, previous = Repo(tmp_path / "repo"), [], {}
    for side, files in zip(("old", "new"), projects(case), strict=True):
        revision = repo.commit(dict.fromkeys(previous) | files)
        folder, artifact = write(tmp_path / side, files), tmp_path / f"{side}.json"
        lineage_json(extract_lineage(folder), artifact)
        forms.append((folder, revision, artifact))
        previous = files

    def check(one, other):
        result = run("check", one, other, "--format", "json", cwd=repo.path)
        return result.code, result.json["findings"]

    first, *others = (check(*pair) for pair in product(*forms))
    assert (first[0], bool(first[1])) == (case["verdict"] == "breaking", case["verdict"] != "unchanged")
    assert all(other == first for other in others)
    for folder, revision, artifact in forms:
        assert check(folder, revision) == check(revision, artifact) == check(artifact, folder) == (0, [])


@pytest.mark.parametrize("seed", range(1000, 1004))
def test_random_projects_are_judged_alike_from_their_artifacts(seed):
    outcomes = list(trials(seed))
    assert outcomes
    for outcome in outcomes:
        old, new = (lineage_from_json(lineage_json(side.lineage)) for side in (outcome.old, outcome.new))
        assert lineage_diff(old, new).findings == outcome.findings, outcome
        assert not lineage_diff(new, outcome.new.lineage).findings, outcome
