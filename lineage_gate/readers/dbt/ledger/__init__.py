"""Accounting for the files of a dbt project: which parts are compared, which are harmless, and which are left over."""

from __future__ import annotations

from collections.abc import Iterator

from lineage_gate.model import FilePart
from lineage_gate.readers.dbt.definitions.project_functions import function_files
from lineage_gate.readers.dbt.definitions.render_cache import RenderCache
from lineage_gate.readers.dbt.ledger.macros import macro_parts
from lineage_gate.readers.dbt.ledger.resolution import resolution_parts
from lineage_gate.readers.dbt.ledger.run_hooks import run_hook_parts
from lineage_gate.readers.dbt.ledger.yaml_keys import yaml_parts
from lineage_gate.readers.dbt.project.dbt_project import DbtProject
from lineage_gate.readers.protocol import Survey


def dbt_parts(dbt: DbtProject, survey: Survey, cache: RenderCache) -> Iterator[FilePart]:
    """The parts of the root project and of the packages in this repository. An installed one goes by its version."""
    yield from resolution_parts(dbt, survey)
    for package in dbt.packages.values():
        if package.installed:
            files = package.project.files(package.folder) if package.project is survey.project else ()
            yield from (FilePart(path, "harmless", "an installed package goes by its version") for path in files)
            continue
        yield from (FilePart(own.path, "compared") for own in dbt.resources if own.package is package)
        yield from (FilePart(path, "compared") for path in function_files(package))
        yield from (FilePart(path, "harmless", "a test") for path in package.files("test", (".sql", ".csv")))
        yield from (FilePart(path, "harmless", "an analysis") for path in package.files("analysis", ("",)))
        yield from yaml_parts(dbt, package, survey)
        yield from run_hook_parts(package, survey, cache)
        yield from macro_parts(dbt, package, survey)
