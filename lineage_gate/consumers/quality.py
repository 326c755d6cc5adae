"""Test results from dbt and OpenLineage, placed on the columns of a lineage."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lineage_gate.consumers.jobs import dataset_ids
from lineage_gate.consumers.outside_files import read_outside_file
from lineage_gate.consumers.usage import main_dialect
from lineage_gate.model import Lineage, Place
from lineage_gate.model.wording import counted
from lineage_gate.readers.openlineage import Event, current_runs
from lineage_gate.readers.run_results import TestResult, read_run_results


class Check(NamedTuple):
    """One test on a column, or on all of a table. `status` is `pass`, `warn` or `fail`."""

    place: Place
    name: str
    status: str
    message: str = ""


def read_test_run(paths: Sequence[Path], lineage: Lineage) -> tuple[list[Check], str]:
    """The checks in dbt's run results, and a sentence on them. Of two results for one test, the later file's counts."""
    from lineage_gate.analysis import QueryReader

    reader, dialect = QueryReader(lineage), main_dialect(lineage)
    results: dict[tuple[str, Place | None], TestResult] = {}
    for path in paths:
        beside = path.with_name("manifest.json") if path.name else path
        text = read_outside_file(path)
        for result in read_run_results(
            text, str(path), lineage, read_outside_file(beside) if beside.is_file() else None
        ):
            if result.status or (result.name, result.place) not in results:
                results[result.name, result.place] = result
    checks: list[Check] = []
    unplaced = 0
    for result in results.values():
        if result.status:
            # A test's SQL tells which tables it reads, but not which of their columns it is about.
            read = reader.columns_read(result.sql, dialect) if result.sql and not result.place else None
            places = [result.place] if result.place else sorted({Place(place.node, None) for place in read or ()})
            checks += [Check(place, result.name, result.status, result.message) for place in places]
            unplaced += not places
    return checks, _summary(checks, sum(result.status is None for result in results.values()), unplaced)


def _summary(checks: Iterable[Check], not_run: int, unplaced: int) -> str:
    tests = {check.name: check.status for check in checks}
    parts = [counted(len(tests), "test"), f"{sum(status != 'pass' for status in tests.values())} failing"]
    parts += [f"{not_run} not run"] if not_run else []
    parts += [f"{unplaced} on nothing in this lineage"] if unplaced else []
    hint = " `dbt docs generate` overwrites the file without running them." if not_run and not tests else ""
    return f"Run results: {', '.join(parts)}.{hint}"


def asserted_checks(lineage: Lineage, events: Iterable[Event], namespace: str | None = None) -> list[Check]:
    """The latest assertions of the runs that count, under the node ids that `with_events` gives to this lineage."""
    runs = current_runs(events)
    if not any(dataset.assertions for run in runs for dataset in run.datasets):
        return []
    ids = dataset_ids(lineage, runs, namespace)
    checks: dict[tuple[Place, str], Check] = {}
    for run in sorted(runs, key=lambda run: run.time):
        for dataset in run.datasets:
            for name, column, success, severity in dataset.assertions:
                node = lineage.nodes.get(ids[dataset.name])
                known = node.column(column) if node and column else None
                place = Place(ids[dataset.name], known.name if known else column)
                status = "pass" if success else "warn" if severity.startswith("warn") else "fail"
                checks[place, name] = Check(place, name, status, f"asserted by {run.job.name} on {run.time.date()}")
    return list(checks.values())
