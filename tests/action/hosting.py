"""A hosted repository with a pull request, and clones of it as actions/checkout makes them."""

import shutil
from pathlib import Path

from tests.support.git import Repo
from tests.support.tools import ROOT, require

TOTALS = "shop/models/marts/totals.sql"
SUMMED = "select\n    customer_id,\n    sum(amount) as total_spent\nfrom {{ ref('stg_orders') }}\ngroup by 1\n"
SHOP = {
    "shop/dbt_project.yml": "name: shop\n",
    "shop/models/stg_orders.sql": "select id, customer_id, amount from raw.orders\n",
    "shop/models/marts/counts.sql": "select count(*) as orders from {{ ref('stg_orders') }}\n",
    TOTALS: SUMMED,
}
BREAKING = {TOTALS: SUMMED.replace("sum(", "avg(")}
HARMLESS = {TOTALS: SUMMED.replace("    sum(", "    max(amount) as largest,\n    sum(")}
SOMEONE_ELSES_BREAK = {"shop/models/marts/counts.sql": "select count(id) + 1 as orders from {{ ref('stg_orders') }}\n"}


class Origin(Repo):
    def __init__(self, path):
        super().__init__(path)
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.commit({"README.md": "Shop\n"})
        self.start = self.commit(SHOP)

    def pull_request(self, *commits, meanwhile=None, labels=()):
        """The test merge and the event. As on GitHub, `base.sha` does not follow what is merged meanwhile."""
        base = self.git("rev-parse", "main")
        self.git("checkout", "--quiet", "-B", "feature", "main")
        head = [self.commit(files) for files in commits][-1]
        self.git("checkout", "--quiet", "main")
        if meanwhile:
            self.commit(meanwhile)
        self.git("checkout", "--quiet", "--detach", "main")
        self.git("merge", "--quiet", "--no-ff", "--message", "Test merge", head)
        merge = self.git("rev-parse", "HEAD")
        self.git("update-ref", "refs/pull/7/merge", merge)
        self.git("checkout", "--quiet", "main")
        pull_request = {
            "number": 7,
            "head": {"sha": head, "ref": "feature"},
            "base": {"sha": base, "ref": "main"},
            "labels": [{"name": name} for name in labels],
        }
        return merge, {"number": 7, "pull_request": pull_request, "repository": {"default_branch": "main"}}

    def clone_at(self, commit, path, *, whole=False):
        clone = Repo(path)
        clone.git("remote", "add", "origin", self.path.as_uri())
        clone.git("fetch", "--quiet", "--no-tags", *([] if whole else ["--depth=1"]), "origin", commit)
        clone.git("checkout", "--quiet", "--detach", commit)
        return clone


def copy_of_this_project(path):
    """What a runner or pre-commit downloads: the files, with no history."""
    path.mkdir(parents=True)
    for name in ("action", "lineage_gate"):
        shutil.copytree(ROOT / name, path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", ".pre-commit-hooks.yaml", "pyproject.toml", "requirements.lock", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, path)
    return path


def offline_environment(home):
    """For a program that installs this project: pip finds the dependencies on the disk, and asks no index."""
    require("wheels-python")
    home.mkdir(parents=True, exist_ok=True)
    return {
        "PATH": f"{ROOT / '.venv' / 'bin'}:{Path(require('git')).parent}:/usr/bin:/bin",
        "HOME": str(home),
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(ROOT / ".tools" / "wheels"),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
