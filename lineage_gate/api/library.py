"""The functions that `lineage_gate` exports."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lineage_gate.artifact import compact, dump_lineage
from lineage_gate.commands.check import example_step
from lineage_gate.commands.judging import unspent, waiver_cautions, waivers_in
from lineage_gate.commands.plan import plan_for
from lineage_gate.model import FailOn, InputError, Lineage, LineageDiff, Policy
from lineage_gate.policy import judge
from lineage_gate.project.loading import Loader, load_side
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import OpenedSide, Spec, open_project
from lineage_gate.report import ReportContext, render
from lineage_gate.report import annotations as annotations_of
from lineage_gate.workspace import Config, MemoryTree, Project, write_file

if TYPE_CHECKING:
    from lineage_gate.deploy.build_plan import BuildPlan

_SOURCE_CALL = re.compile(r"""\bsource\s*\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]+)['"]""")


class LineageCheckFailure(Exception):
    """The gate failed. The message is the text report, and `diff` holds the findings."""

    def __init__(self, message: str, diff: LineageDiff) -> None:
        super().__init__(message, diff)
        self.diff = diff

    def __str__(self) -> str:
        return str(self.args[0])


def extract_lineage(
    source: Spec | Mapping[str, str] = ".",
    dialect: str | None = None,
    tables: Mapping[str, Sequence[str]] | None = None,
    *,
    vars: Mapping[str, Any] | None = None,
    catalog: Spec | None = None,
    cache: bool = True,
    bi: Spec | Sequence[Spec] = (),
) -> Lineage:
    """The lineage of a project's folder, of a dbt manifest, or of `{model name: SQL}`.

    `tables` gives all the columns of tables defined elsewhere. It, `vars` and `bi` add to the project's config.
    """
    for name, columns in (tables or {}).items():
        if isinstance(columns, str):
            raise InputError(f"the columns of `{name}` are one string", remedy="Give a list of names.")
    options = Options(Path(), dialect, vars or {}, None if catalog is None else Path(catalog), cache, tables or {})
    options = replace(options, bi=_folders(bi))
    if not isinstance(source, Mapping):
        return load_side(Path(source), options)
    files = {
        f"{name.removesuffix('.sql')}.sql": sql.encode("utf-8", "backslashreplace") for name, sql in source.items()
    }
    if declared := _sources_named_in(source.values()):
        files["sources.yml"] = compact({"sources": declared}).encode()
    loader = Loader(options)
    lineage = loader.from_project(Project(MemoryTree(files), "", Config()))
    return loader.read(OpenedSide("the models", document=lineage))


def _folders(given: Spec | Sequence[Spec]) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | os.PathLike) else tuple(map(Path, given))


def _sources_named_in(models: Iterable[str]) -> list[dict[str, Any]]:
    """A YAML declaration for each table that a `source()` call names, since models given as text have no YAML."""
    calls = sorted({call for sql in models for call in _SOURCE_CALL.findall(sql)})
    groups = groupby(calls, key=lambda call: call[0])
    return [{"name": name, "tables": [{"name": table} for _, table in group]} for name, group in groups]


def lineage_json(lineage: Lineage, path: Spec | None = None) -> str:
    """The artifact's text. With a path, it is also written there, whole or not at all."""
    text = dump_lineage(lineage)
    if path is not None:
        write_file(path, text)
    return text


def lineage_from_json(source: Spec | bytes) -> Lineage:
    """The lineage in an artifact, given as a path or as its JSON text."""
    if isinstance(source, bytes) or (isinstance(source, str) and (not source.strip() or _is_json_text(source))):
        return Loader(Options()).read(_text_side(source))
    if Path(source).is_dir():
        raise InputError("is a folder", path=os.fspath(source), remedy="Read a project with `extract_lineage`.")
    return load_side(Path(source))


def lineage_diff(
    old: Lineage | Spec, new: Lineage | Spec, *, bi: Spec | Sequence[Spec] = (), examples: bool = False
) -> LineageDiff:
    """The findings between two sides. Each is a lineage or its JSON, or names an artifact, directory or revision.

    With `examples`, a finding gets a few input rows on which the old and new SQL differ, where some are found.
    """
    illustrated = example_step(examples)
    return illustrated(_pair(old, new, bi).diff())


def lineage_plan(old: Lineage | Spec, new: Lineage | Spec, *, bi: Spec | Sequence[Spec] = ()) -> BuildPlan:
    """What to build, refresh and drop to take the warehouse from one side to the other."""
    sides = _pair(old, new, bi)
    return plan_for(sides, sides.diff())


def lineage_comparison_sql(
    old: Lineage | Spec, new: Lineage | Spec, old_schema: str, new_schema: str, *, bi: Spec | Sequence[Spec] = ()
) -> str:
    """Queries that count how the affected targets differ between a build of each side."""
    # Imported here, so that a check does not pay for it.
    from lineage_gate.deploy.comparison import BuildSchemas, comparison_sql

    schemas = BuildSchemas(old_schema, new_schema)
    return comparison_sql(_pair(old, new, bi).diff(whole=True), schemas)


def _pair(old: Lineage | Spec, new: Lineage | Spec, bi: Spec | Sequence[Spec]) -> SidePair:
    # Two lineages in memory belong to no folder, and so have no cache.
    options = Options(cache=not (isinstance(old, Lineage) and isinstance(new, Lineage)), bi=_folders(bi))
    return SidePair(_side(old), _side(new), options)


def _side(given: Lineage | Spec) -> OpenedSide | Spec:
    if isinstance(given, Lineage):
        return OpenedSide("the lineage", document=given)
    return _text_side(given) if isinstance(given, str) and _is_json_text(given) else given


def _text_side(text: str | bytes) -> OpenedSide:
    data = text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
    return OpenedSide("the JSON text", document=data)


def lineage_check(
    old: Lineage | Spec,
    new: Lineage | Spec,
    fail_on: FailOn = "breaking",
    annotate: bool | None = None,
    *,
    project: Spec | None = None,
    policy: Policy | None = None,
    bi: Spec | Sequence[Spec] = (),
    examples: bool = False,
) -> LineageDiff:
    """The findings of `lineage_diff`. Raises `LineageCheckFailure` if they fail the gate.

    `annotate` prints GitHub annotations; None means when running on GitHub Actions. With `project`, that folder's
    waivers, `rules`, `policy` and `protect` apply, and annotations get paths from its repository's root.
    """
    illustrated = example_step(examples)
    opened = Project(MemoryTree({}), "", Config()) if project is None else open_project(Path(project))
    sides = _pair(old, new, bi)
    waivers = [] if project is None else unspent(sides, waivers_in(Path(project)), Path(project))
    config = replace(opened.config, fail_on=fail_on, policy=policy or opened.config.policy)
    verdict = judge(sides.diff(), config, waivers)
    verdict = replace(verdict, diff=illustrated(verdict.diff))
    for caution in waiver_cautions(waivers, verdict.diff):
        warnings.warn(caution, stacklevel=2)
    context = ReportContext(opened.folder, is_foreign=sides.is_foreign)
    if on_github_actions() if annotate is None else annotate:
        sys.stdout.write(annotations_of(verdict, context))
    if verdict.failed:
        raise LineageCheckFailure(render(verdict, "text", context).rstrip("\n"), verdict.diff)
    return verdict.diff


def lineage_changelog(
    old: Lineage | Spec,
    new: Lineage | Spec | None = None,
    *,
    project: Spec = ".",
    dialect: str | None = None,
    vars: Mapping[str, Any] | None = None,
    catalog: Spec | None = None,
    cache: bool = True,
    bi: Spec | Sequence[Spec] = (),
    commits: int = 100,
) -> str:
    """The Markdown that the `changelog` command prints. With no `new`, it is the working tree."""
    from lineage_gate.changelog import run_changelog

    options = Options(Path(project), dialect, vars or {}, None if catalog is None else Path(catalog), cache)
    return run_changelog(
        _side(old), None if new is None else _side(new), replace(options, bi=_folders(bi)), commits
    ).markdown


def on_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _is_json_text(text: str) -> bool:
    is_file = "\0" not in text and len(text) < 4096 and os.access(text, os.F_OK)
    return text.lstrip("\ufeff \t\r\n").startswith(("{", "[")) and not is_file
