"""Whatever a repository holds, no output has a secret or the content of a file outside it."""

import pytest

from tests.support.cli import run
from tests.support.git import Repo
from tests.support.projects import write

SECRET = "hunter2"
ENVIRONMENT = {"TOKEN": SECRET, "DBT_ENV_SECRET_TOKEN": SECRET, "DBT_ENV_CUSTOM_ENV_TOKEN": SECRET}
OUTSIDE = {
    "dbt_project.yml": f"name: {SECRET}\n",
    "m.sql": f"select 1 as {SECRET}",
    "m.csv": f"{SECRET}\n1\n",
    "m.yml": f"{SECRET}: ]",
    "models/leak.sql": f"select 1 as {SECRET}",
    "macros/leak.sql": f"{{% macro leak() %}}{SECRET}{{% endmacro %}}",
    "events.json": f'{{"eventType": "{SECRET}"}}',
}
PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "models/orders.sql": "select {{ leak() }} as id, '{{ target.password }}{{ target.schema }}' as a from raw.orders",
}
COMMANDS = [
    "extract",
    "extract --staged --format openlineage",
    "check HEAD~1 --format markdown",
    "doctor --all",
    "html -o -",
    "init",
]


@pytest.fixture
def outputs(tmp_path):
    """Commits the files and links, runs the commands, and returns all that they printed or wrote."""
    write(tmp_path / "outside", OUTSIDE)
    repo = Repo(tmp_path / "repo")
    repo.commit({"dbt_project.yml": PROJECT["dbt_project.yml"], "models/orders.sql": "select 1 as id"})

    def run_all(files, links=(), force=()):
        repo.write(PROJECT | {path: text.replace("TMP", str(tmp_path)) for path, text in files.items()})
        for path, target in dict(links).items():
            (repo.path / path).parent.mkdir(parents=True, exist_ok=True)
            (repo.path / path).unlink(missing_ok=True)
            (repo.path / path).symlink_to(target.replace("TMP", str(tmp_path)))
        repo.git("add", "--force", "dbt_project.yml", *force)
        repo.commit()
        variables = ENVIRONMENT | {"LINEAGE_GATE_CACHE_DIR": str(tmp_path / "cache"), "HOME": str(tmp_path)}
        results = [run(*command.split(), cwd=repo.path, env=variables) for command in COMMANDS]
        written = [*(tmp_path / "cache").rglob("*"), *repo.path.glob(".github/*/*")]
        assert not [file for file in written if file.is_file() and SECRET.encode() in file.read_bytes()]
        printed = "".join(result.out + result.err for result in results)
        assert "Traceback" not in printed
        return printed

    return run_all


@pytest.mark.parametrize(
    "profile",
    [
        "shop: {outputs: {prod: {type: duckdb, password: hunter2, schema: hunter2, database: hunter2}}}",
        "shop: {target: hunter2, outputs: {hunter2: {type: hunter2}}}",
        "shop: {outputs: {prod: {type: \"{{ env_var('TOKEN') }}\"}}}",
        "shop:\n  password: *hunter2\n",
        "shop:\n  password: !!int hunter2\n",
        "shop:\n  password: 'hunter2\n",
    ],
)
@pytest.mark.parametrize("path", ["profiles.yml", "models/profiles.yml"])
def test_a_profile_is_never_quoted(outputs, path, profile):
    assert SECRET not in outputs({path: profile})


@pytest.mark.parametrize(
    "files",
    [
        {"models/m.sql": "select '{{ env_var('TOKEN') }}{{ env_var('DBT_ENV_SECRET_TOKEN', 'x') }}' as a"},
        {"models/m.sql": "select '{{ dbt_metadata_envs }}{{ invocation_args_dict }}{{ flags }}' as a"},
        {"models/m.sql": "select '{{ lipsum.__globals__.os.environ }}' as a"},
        {"models/m.sql": "{% include 'TMP/outside/m.sql' %}"},
        {"models/m.sql": "select '{{ fromyaml('!!python/object/apply:os.getenv [TOKEN]') }}' as a"},
        {"models/m.py": "import os\ndef model(dbt, session):\n    return dbt.ref(os.environ['TOKEN'])"},
        {"dbt_project.yml": "name: shop\nmodels: {+schema: \"{{ env_var('TOKEN') }}\"}"},
        {"lineage-gate.yml": "vars: {a: !!python/object/apply:os.getenv [TOKEN]}\ndialect: ${TOKEN}"},
        {"cubes/c.yml": "cubes:\n  - name: c\n    sql_table: {{ env_var('TOKEN') }}"},
        {"cubes/c.yml": "cubes:\n  - name: c\n{% include '../outside/m.yml' %}"},
        {"packages.yml": "packages: [{git: 'https://me:hunter2@example.com/a.git', revision: v1}]"},
        {"packages.yml": "packages: [{tarball: 'https://example.com/a.tgz?key=hunter2', name: a}]"},
        {"package-lock.yml": "packages: [{git: 'https://hunter2@example.com/a.git', revision: v1, name: a}]"},
    ],
)
def test_templates_and_settings_reveal_nothing(outputs, files):
    assert SECRET not in outputs(files)


@pytest.mark.parametrize("outside", ["../outside", "TMP/outside", "way/out"])
@pytest.mark.parametrize(
    ("path", "setting"),
    [
        *(("dbt_project.yml", f"name: shop\n{kind}-paths: [%s]") for kind in ("model", "seed", "snapshot")),
        ("dbt_project.yml", "name: shop\nmacro-paths: [%s/macros]"),
        ("dbt_project.yml", "name: shop\npackages-install-path: %s/.."),
        ("packages.yml", "packages: [{local: %s}]"),
        ("lineage-gate.yml", "openlineage: [%s/events.json]"),
    ],
)
def test_a_configured_path_stays_in_the_repository(outputs, path, setting, outside):
    assert SECRET not in outputs(
        {path: setting % outside}, links={"way/out": "../../outside"} if "way" in outside else {}
    )


@pytest.mark.parametrize("ignored", [False, True], ids=["committed", "ignored"])
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("models/m.sql", "../../outside/m.sql"),
        ("models/m.yml", "TMP/outside/m.yml"),
        ("models/more", "../../outside/models"),
        ("seeds/m.csv", "TMP/outside/m.csv"),
        ("macros", "../outside/macros"),
        ("dbt_packages/a", "../../outside"),
        ("dbt_packages", ".."),
        ("dbt_project.yml", "../outside/dbt_project.yml"),
        ("lineage-gate.yml", "../outside/m.yml"),
        ("ci/accepted/a.yml", "TMP/outside/m.yml"),
    ],
)
def test_a_link_is_not_followed_out_of_the_repository(outputs, link, target, ignored):
    files = {"packages.yml": "packages: [{package: b/a, version: 1.0.0}]", ".gitignore": link * ignored}
    assert SECRET not in outputs(files, links={link: target})


@pytest.mark.parametrize("secret", [".env", "profiles.yml", ".git/credentials"])
@pytest.mark.parametrize("link", ["models/m.sql", "seeds/m.csv", "dbt_packages/a/seeds/m.csv"])
def test_a_committed_link_does_not_reach_what_is_not_committed(outputs, link, secret):
    files = {
        ".gitignore": ".env\nprofiles.yml\ndbt_packages\n",
        secret: f"password {SECRET}",
        "packages.yml": "packages: [{package: b/a, version: 1.0.0}]",
        "dbt_packages/a/dbt_project.yml": "name: a",
    }
    assert SECRET not in outputs(files, links={link: "../" * link.count("/") + secret}, force=[link])


def test_the_same_files_inside_the_repository_are_read(outputs):
    printed = outputs({"kept/m.sql": "select 1 as inside"}, links={"models/m.sql": "../kept/m.sql"})
    assert '"name":"inside"' in printed


@pytest.mark.parametrize(
    ("link", "command"), [("ci", "accept HEAD~1 --reason x"), ("ci", "extract -o ci/lineage.json"), (".github", "init")]
)
def test_nothing_is_written_through_a_link_out_of_the_repository(tmp_path, link, command):
    repo = Repo(tmp_path / "repo")
    repo.commit({"a.sql": "select 1 as a"})
    (tmp_path / "outside").mkdir()
    (repo.path / link).symlink_to("../outside")
    repo.commit({"a.sql": "select 2 as a"})
    result = run(*command.split(), cwd=repo.path)
    assert (result.code, list((tmp_path / "outside").iterdir())) == (2, [])
    assert "leaves the repository" in result.err
