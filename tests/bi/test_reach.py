"""Which files `bi_paths` and `--bi` let a project see, and under which paths."""

from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest

from lineage_gate.model import InputError
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.readers.semantic.bi.files import bi_files
from tests.support.git import Repo
from tests.support.projects import write

MODEL = {"orders.sql": "select 1 as id"}
VIEW = "view: orders {}\n"


def seen(folder, *bi, old=None, new=None, project=".", staged=False):
    """The LookML of the old and the new side, by path."""
    with chdir(folder):
        sides = SidePair(old, new, Options(Path(project), bi=[Path(own) for own in bi]), staged=staged)
    projects = (sides.old.files, sides.new.files)
    return [{path: own.read_text(path) for path in bi_files(own, (".lkml",))} for own in projects]


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "warehouse")
    repo.commit(MODEL)
    return repo


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("folder", ["../bi", "bi"])
def test_a_tracked_folder_is_read_from_each_revision(tmp_path, folder, staged):
    repo = Repo(tmp_path)
    repo.commit({"dbt/orders.sql": "select 1", "dbt/lineage-gate.yml": f"bi_paths: {folder}"})
    repo.commit({f"dbt/{folder}/a.lkml".replace("dbt/../", ""): "old"})
    repo.stage({f"dbt/{folder}/a.lkml".replace("dbt/../", ""): "new"})
    path = f"{folder}/a.lkml"
    assert seen(tmp_path, project="dbt", staged=staged) == [{path: "old"}, {path: "new"}]


def test_a_folder_around_the_project_gives_each_file_once(tmp_path):
    Repo(tmp_path).commit({"dbt/orders.sql": "select 1", "dbt/a.lkml": VIEW, "bi/b.lkml": VIEW})
    assert seen(tmp_path, ".", project="dbt") == [{"a.lkml": VIEW, "../bi/b.lkml": VIEW}] * 2


@pytest.mark.parametrize(("by_flag", "staged"), [(False, True), (True, False)])
@pytest.mark.parametrize("kind", ["beside", "ignored", "untracked", "nested", "submodule"])
def test_a_folder_that_is_not_tracked_serves_both_sides(repo, kind, by_flag, staged):
    folder = "../looker" if kind == "beside" else "looker"
    repo.commit(
        {".gitignore": "looker\n" * (kind == "ignored"), "lineage-gate.yml": "" if by_flag else f"bi_paths: {folder}"}
    )
    if kind == "submodule":
        origin = Repo(repo.path.parent / "origin")
        origin.commit({"a.lkml": "pinned", "gone.lkml": "pinned"})
        repo.git("submodule", "add", "--quiet", origin.path, folder)
        repo.commit()
        (repo.path / "looker/gone.lkml").unlink()
    elif kind == "nested":
        Repo(repo.path / folder).commit({"a.lkml": "committed"})
    write(repo.path / folder, {"a.lkml": VIEW})
    assert seen(repo.path, *[folder] * by_flag, staged=staged) == [{f"{folder}/a.lkml": VIEW}] * 2


def test_two_directories_share_a_folder_unless_each_has_its_own(tmp_path):
    project = MODEL | {"lineage-gate.yml": "bi_paths: ../looker"}
    write(tmp_path / "old/dbt", project)
    write(tmp_path / "new/dbt", project | {"../looker/a.lkml": "new"})
    assert seen(tmp_path, old="old/dbt", new="new/dbt") == [{"../looker/a.lkml": "new"}] * 2
    write(tmp_path, {"old/looker/a.lkml": "old"})
    assert seen(tmp_path, old="old/dbt", new="new/dbt") == [{"../looker/a.lkml": own} for own in ("old", "new")]


@pytest.mark.parametrize("place", ["looker", "far/away/looker"])
def test_paths_do_not_depend_on_where_the_checkout_lies(repo, tmp_path, place):
    Repo(tmp_path / place).commit({"views/a.lkml": VIEW})
    assert seen(repo.path, tmp_path / place / "views") == [{"../looker/views/a.lkml": VIEW}] * 2


def test_two_folders_of_one_name_stay_apart(repo, tmp_path):
    for name in ("one", "two"):
        Repo(tmp_path / name / "looker").commit({"a.lkml": name})
    found = seen(repo.path, "../one/looker", "../two/looker")
    assert found[1] == {"../looker/a.lkml": "one", "../looker-2/a.lkml": "two"}


@pytest.mark.parametrize("path", ["..", "../..", "../../looker", "../.looker", "{}/looker", ".git", "~/looker"])
def test_the_config_reaches_no_further_than_beside_the_repository(repo, tmp_path, path):
    write(tmp_path, {"looker/a.lkml": VIEW, ".looker/a.lkml": VIEW})
    repo.write({"lineage-gate.yml": f"bi_paths: ['{path.format(tmp_path)}']"})
    with pytest.raises(InputError, match=r"lineage-gate.yml:1: `bi_paths` names .*out of its reach"):
        seen(repo.path)


@pytest.mark.parametrize("path", ["link", "link/views", "../warehouse/link"])
def test_a_committed_link_leads_nowhere(repo, tmp_path, path):
    write(tmp_path, {"private/views/a.lkml": VIEW})
    (repo.path / "link").symlink_to("../private")
    repo.commit({"lineage-gate.yml": f"bi_paths: {path}"})
    with pytest.raises(InputError, match="leaves the repository"):
        seen(repo.path)


def test_another_checkout_gives_only_bi_files_and_sql(repo, tmp_path):
    secrets = {"looker.ini": "key", "compose.yml": "password: key", ".env": "key", ".private/a.sql": "key"}
    write(tmp_path / "looker", secrets | {"a.lkml": VIEW, "query.sql": "select 1"})
    write(tmp_path, {"other/a.sql": "key"})
    for name, target in {"b.sql": "looker.ini", "c.lkml": "../other/a.sql", "d.sql": ".private/a.sql"}.items():
        (tmp_path / "looker" / name).symlink_to(target)
    repo.write({"lineage-gate.yml": "bi_paths: ../looker"})
    project = SidePair(None, None, Options(repo.path)).new.files
    included = partial(project.read_included, by="../looker/a.lkml")
    assert included("../looker/query.sql") == "select 1"
    assert {read(f"../looker/{name}") for name in secrets for read in (project.read_text, included)} == {None}
    assert included("../other/a.sql") is None
    for read, name in ((included, "b.sql"), (project.read_text, "c.lkml"), (included, "d.sql")):
        with pytest.raises(InputError, match="is a link"):
            read(f"../looker/{name}")
