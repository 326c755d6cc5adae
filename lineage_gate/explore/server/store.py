"""What was posted, in SQLite. A write returns only once it is on the disk."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lineage_gate.consumers.openlineage import Event, JobHistory, Name, parse_event
from lineage_gate.model import InputError, digest
from lineage_gate.project.project_files import SERVER_DATABASE

_FORMAT = 1
_REMEDY = "Name another file with --database."
# The first release has no `baselines` and takes no notice of them, so they need no new format.
_SCHEMA = f"""
    begin immediate;
    create table if not exists events (
        namespace text, job text, run text, content text, time text not null, body text not null,
        unique (namespace, job, run, content)
    );
    create table if not exists projects (name text primary key, artifact text not null);
    create table if not exists baselines (project text primary key, fingerprints text not null);
    pragma user_version = {_FORMAT};
    commit;
"""


def default_database(project: Path) -> Path:
    database = project / SERVER_DATABASE
    # When this fails, so does opening the database, with a message.
    with suppress(OSError):
        database.parent.mkdir()
        database.with_name(".gitignore").write_text("*\n")
    return database


class PostedProject(NamedTuple):
    artifact: str
    baseline: Mapping[str, str] | None
    """None for a post that was not taken as one of the served project, or that an earlier release stored."""


class Store:
    """It keeps what it has read in memory, until another process writes to the database."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._read_at: int | None = None
        self._events: dict[Name, dict[int, Event]] = {}
        """Each job's events by their row, in the order of their arrival."""
        self._parsed: dict[tuple[str, str], Event] = {}
        """The events as last read from the database, by their `content` and `time`."""
        self._projects: dict[str, PostedProject] = {}
        try:
            self._database = sqlite3.connect(path, timeout=30, check_same_thread=False)
            (found,) = self._database.execute("pragma user_version").fetchone()
            if found > _FORMAT:
                raise InputError("was written by a newer lineage-gate", remedy=_REMEDY, path=str(path))
            if not found and self._database.execute("select 1 from sqlite_master").fetchone():
                raise InputError("is another program's database", remedy=_REMEDY, path=str(path))
            self._database.executescript(f"pragma journal_mode = wal; pragma synchronous = full; {_SCHEMA}")
            if self._database.execute("pragma quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
        except sqlite3.Error as error:
            raise InputError(f"cannot be used as a database: {error}", remedy=_REMEDY, path=str(path)) from error

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _transaction(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                with self._database as database:
                    database.execute("begin immediate" if writes else "begin")
                    self._catch_up()
                    yield database
            except BaseException:
                # What is in memory may be ahead of what was rolled back.
                self._read_at = None
                raise

    def _catch_up(self) -> None:
        (version,) = self._database.execute("pragma data_version").fetchone()
        if version == self._read_at:
            return
        # Only new events are parsed, or each post to one of two servers would cost the other the whole database.
        known, self._events, self._parsed = self._parsed, {}, {}
        rows = self._database.execute("select rowid, content, time from events order by rowid").fetchall()
        for row, content, time in rows:
            if event := known.get((content, time)) or self._read_event(row):
                self._events.setdefault(event.job, {})[row] = self._parsed[content, time] = event
        query = "select name, artifact, fingerprints from projects left join baselines on project = name"
        self._projects = {
            name: PostedProject(artifact, baseline and json.loads(baseline))
            for name, artifact, baseline in self._database.execute(f"{query} order by projects.rowid")
        }
        self._read_at = version

    def _read_event(self, row: int) -> Event | None:
        (body,) = self._database.execute("select body from events where rowid = ?", (row,)).fetchone()
        return parse_event(json.loads(body))

    def version(self) -> tuple[int, int | None]:
        """A value that changes with every write: its first part with this process's, and its second with another's."""
        with self._transaction() as database:
            return database.total_changes, self._read_at

    def add_event(self, event: Event, body: str, *, drops_runs: bool = True) -> list[Event]:
        """Stores an event, drops the runs that can no longer count, and returns the job's events.

        It replaces an earlier one of its run that says the same, since a streaming job repeats its events.
        """
        with self._transaction(writes=True) as database:
            rows = self._events.setdefault(event.job, {})
            alike = [row for row, old in rows.items() if old.outputs == event.outputs and old.inputs == event.inputs]
            twins = [row for row in alike if replace(rows[row], time=event.time) == event]
            if all(rows[row].time < event.time for row in twins):
                self._drop(rows, twins)
                content = digest(repr(replace(event, time=datetime.min)))
                values = (*event.job, event.run, content, event.time.isoformat(timespec="microseconds"), body)
                added = database.execute("insert into events values (?, ?, ?, ?, ?, ?)", values)
                rows[added.lastrowid or 0] = event
                if drops_runs:
                    kept = JobHistory(rows.values()).runs_to_keep()
                    self._drop(rows, [row for row, old in rows.items() if old.run not in kept])
            return list(rows.values())

    def _drop(self, events: dict[int, Event], rows: list[int]) -> None:
        for row in rows:
            self._database.execute("delete from events where rowid = ?", (row,))
            del events[row]

    def events(self) -> dict[Name, list[Event]]:
        """Each job's events, in the order of their arrival."""
        with self._transaction():
            return {job: list(rows.values()) for job, rows in self._events.items()}

    def events_of(self, job: Name) -> list[Event]:
        with self._transaction():
            return list(self._events.get(job, {}).values())

    def delete_job(self, job: Name) -> None:
        with self._transaction(writes=True) as database:
            database.execute("delete from events where namespace = ? and job = ?", job)
            self._events.pop(job, None)

    def put_project(self, name: str, project: PostedProject) -> None:
        with self._transaction(writes=True) as database:
            upsert = "insert into projects values (?, ?) on conflict (name) do update set artifact = excluded.artifact"
            database.execute(upsert, (name, project.artifact))
            database.execute("delete from baselines where project = ?", (name,))
            if project.baseline is not None:
                database.execute("insert into baselines values (?, ?)", (name, json.dumps(project.baseline)))
            self._projects[name] = project

    def projects(self) -> dict[str, PostedProject]:
        """The projects, in the order in which they were first posted."""
        with self._transaction():
            return dict(self._projects)

    def delete_project(self, name: str) -> None:
        with self._transaction(writes=True) as database:
            database.execute("delete from projects where name = ?", (name,))
            database.execute("delete from baselines where project = ?", (name,))
            self._projects.pop(name, None)
