"""A run imports only what its project needs, since importing is half of a warm check."""

import subprocess
import sys

from tests.support.projects import write


def modules_after(code, folder):
    script = f"import sys; {code}; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=True)
    return {name.removeprefix("lineage_gate.") for name in done.stderr.split()}


def test_finding_the_sides_needs_no_parser(tmp_path):
    assert not modules_after("import lineage_gate.api", tmp_path) & {"sqlglot", "jinja2", "jsonschema"}


def test_a_check_of_dbt_alone_imports_no_other_command_or_reader(tmp_path):
    write(tmp_path, {"dbt_project.yml": "name: p", "models/a.sql": "select 1 as a", "models/a.yml": "version: 2"})
    modules = modules_after("from lineage_gate.cli import main; main(['check', '.', '.'])", tmp_path)
    assert {"cli.commands.check", "readers.dbt"} <= modules
    readers = (
        "frameworks.together",
        "semantic.cube.reading",
        "semantic.metricflow.reading",
        "semantic.ledger.documents",
    )
    assert not modules & {"cli.commands.explore", *(f"readers.{name}" for name in readers)}
