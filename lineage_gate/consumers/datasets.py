"""Deciding which of our tables, if any, each OpenLineage dataset is.

A repository rarely knows its tables' full names, so a copy in another store can fit as well as the table itself.
A job that makes one from the other then tells them apart.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from lineage_gate.model import Graph, Lineage, reachable
from lineage_gate.model.table_names import TableNames, name_parts, warehouse_name
from lineage_gate.readers.openlineage import Event, Name

OWN_NAMESPACE = "lineage-gate"
"""The namespace of the jobs which we export, and of cubes and metrics, which are in no warehouse."""
_NO_TABLES = ("s3", "s3a", "gs", "abfss", "wasbs", "hdfs", "dbfs", "file", "kafka", "pubsub")
_GLUE_TABLE = re.compile(r"table/([^/]+)/([^/]+)")
_SET_NAMESPACE = "Set `openlineage_namespace` to the namespace of the project's tables."
_GIVE_NAMES = "Post dbt's manifest to the server, which gives it the tables' full names."


class DatasetMatch(NamedTuple):
    node: str
    """One of ours, or a new one."""
    reason: str
    doubt: str = ""
    """Why the match may be wrong, and the remedy."""
    might_be: str | None = None
    """The table of ours that only a guess says that it is not."""


class _Fit(NamedTuple):
    node: str
    parts: int
    """How many parts of the names agree."""
    table: Name
    """The dataset's own name, or that of the table that it links to."""

    @property
    def is_source(self) -> bool:
        return self.node.startswith("source.")


class _Loss(NamedTuple):
    """That a dataset is not the table that it fits, because another dataset is the project's."""

    loser: Name
    winner: Name
    is_sure: bool


def last_part(name: Name) -> str:
    """What all the spellings of a table, and all the datasets that could be taken for it, have in common."""
    return "".join(_parts(name)[-1:])


@lru_cache(maxsize=65536)
def _parts(name: Name) -> tuple[str, ...]:
    glue = ":glue:" in name.namespace and _GLUE_TABLE.fullmatch(name.name)
    return name_parts((f"{glue[1]}.{glue[2]}" if glue else name.name).lower())


def _names_agree(first: Name, second: Name) -> bool:
    return all(one == other for one, other in zip(_parts(first)[::-1], _parts(second)[::-1], strict=False))


def _is_one_table(first: Name, second: Name) -> bool:
    return first.namespace == second.namespace and _names_agree(first, second)


def _shown(name: Name) -> str:
    return f"`{name.name}` in `{name.namespace}`"


class OurTables:
    """A lineage's tables as datasets would name them. `namespace` is theirs, if the config gives it."""

    def __init__(self, lineage: Lineage, namespace: str | None) -> None:
        self.lineage = lineage
        self.namespace = namespace
        self.taken_names = {node.name.lower() for node in lineage.nodes.values()}
        self._names = TableNames.of(lineage)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.lineage)

    def candidates(self, name: Name) -> tuple[int, list[str]]:
        """The tables that the name fits best, whatever its namespace, after the number of parts that agree."""
        if name.namespace == OWN_NAMESPACE and name.name in self.lineage.nodes:
            return len(_parts(name)), [name.name]
        table = ".".join(f'"{part}"' for part in _parts(name))
        is_path = "/" in table or name.namespace.partition(":")[0] in _NO_TABLES
        return (0, []) if is_path else self._names.best_fits(table)

    def fit(self, name: Name) -> _Fit | None:
        parts, nodes = self.candidates(name)
        # In another store than ours, a table's name alone is too weak a match.
        is_enough = parts > 1 or self.namespace in (None, name.namespace)
        return _Fit(nodes[0], parts, name) if len(nodes) == 1 and is_enough else None

    def already_builds(self, run: Event, ids: Mapping[Name, str]) -> bool:
        """Whether the repository itself builds the run's outputs, and from its inputs. All must be nodes of ours."""
        inputs, outputs = ({ids[dataset.name] for dataset in side} for side in (run.inputs, run.outputs))
        if any(node.startswith("source.") for node in outputs):
            return False
        near = outputs.union(*map(self.graph.parents, outputs))
        # dbt may have run another version of the project, in which a model had other parents.
        return run.integration == "dbt" or inputs <= near or inputs <= set(reachable(near, self.graph.parents))

    def reads_namesake(self, node: str) -> bool:
        """Whether the node is built from a table of its own name, as `orders` from `raw.orders`."""
        own, *parents = (self.lineage.nodes[one] for one in (node, *self.graph.parents(node)))
        table = warehouse_name(own).lower().rpartition(".")[2]
        return any(warehouse_name(parent).lower().rpartition(".")[2] == table for parent in parents)


class DatasetMatching:
    """What each dataset that the runs name is. It depends only on the runs that name one with the same `last_part`."""

    def __init__(self, ours: OurTables, runs: Sequence[Event]) -> None:
        self.ours = ours
        self._links: dict[Name, list[Name]] = defaultdict(list)
        for dataset in (dataset for run in runs for dataset in run.datasets):
            self._links[dataset.name] += dataset.other_names
            for edge in dataset.edges:
                self._links.setdefault(edge.dataset, [])
        fits = {name: next(filter(None, map(ours.fit, (name, *links))), None) for name, links in self._links.items()}
        self._fits = {name: fit for name, fit in sorted(fits.items()) if fit}
        self._rivals: dict[str, list[Name]] = defaultdict(list)
        for name, fit in self._fits.items():
            self._rivals[fit.node].append(name)
        self._written = {output.name for run in runs for output in run.outputs}
        builds = (run for run in runs if run.integration == "dbt" and not any(self._copies(run)))
        self._named_by_dbt = {name for run in builds for name in run.dataset_names}
        by_copy = [(run.job, loss) for run in runs for loss in self._lost_by_copy(run)]
        copies = {loss.loser for _, loss in by_copy}
        found = by_copy + [(run.job, loss) for run in runs for loss in self._lost_by_export(run, copies)]
        self.copying_jobs = {job for job, _ in found}
        self._losses = self._settled([loss for _, loss in found])

    def _claim(self, name: Name) -> tuple[bool, int, bool]:
        """What speaks for the dataset being ours, the weightiest first."""
        fit = self._fits[name]
        return fit.table.namespace == self.ours.namespace, fit.parts, name in self._named_by_dbt

    def _copies(self, run: Event) -> Iterator[tuple[Name, Name]]:
        """Each input and output of the run that are two tables of one name, of which only one can be ours."""
        inputs = defaultdict(list)
        for name in filter(self._fits.__contains__, run.input_names):
            inputs[last_part(self._fits[name].table)].append(name)
        for output in (output.name for output in run.outputs if output.name in self._fits):
            made = self._fits[output]
            for name in inputs[last_part(made.table)]:
                read = self._fits[name]
                if _is_one_table(read.table, made.table) or {name, *self._links[name]} & {output, *self._links[output]}:
                    continue
                # Within one store, the project itself may build `orders` from `raw.orders`.
                may_be_build = read.node != made.node or (
                    read.parts == made.parts and self.ours.reads_namesake(made.node)
                )
                if read.table.namespace != made.table.namespace or not may_be_build:
                    yield name, output

    def _lost_by_copy(self, run: Event) -> Iterator[_Loss]:
        for read, made in self._copies(run):
            for_read, for_made = self._claim(read), self._claim(made)
            # With nothing else to go by: a job fills a source, and only the repository fills a model.
            is_ours_made = for_made > for_read if for_made != for_read else self._fits[made].is_source
            is_sure = self._fits[read].node == self._fits[made].node and for_read[:2] != for_made[:2]
            yield _Loss(read, made, is_sure) if is_ours_made else _Loss(made, read, is_sure)

    def _lost_by_export(self, run: Event, copies: Container[Name]) -> Iterator[_Loss]:
        """A model is built in the store of its parents, so a namesake that a job fills from another is none of ours."""
        read = [name for name in run.input_names if name in self._fits]
        stores = {
            self._fits[name].table.namespace if name in self._fits else name.namespace for name in run.input_names
        }
        for name in (output.name for output in run.outputs if stores and self._is_bare_namesake(output.name)):
            node, _, table = self._fits[name]
            rivals = (one for one in self._rivals[node] if not _names_agree(self._fits[one].table, table))
            elsewhere = (one for one in chain(read, rivals) if self._fits[one].table.namespace != table.namespace)
            if table.namespace not in stores and (
                winner := next((one for one in elsewhere if one not in copies), None)
            ):
                yield _Loss(name, winner, is_sure=False)

    def _is_bare_namesake(self, name: Name) -> bool:
        """Whether the dataset fits a table that the repository builds, with nothing for it but the table's name."""
        return name in self._fits and not self._fits[name].is_source and self._claim(name) == (False, 1, False)

    def _settled(self, found: Sequence[_Loss]) -> dict[Name, _Loss]:
        """One loss for each loser, under all its spellings. Datasets that are copied in a circle have none."""
        winners = defaultdict(list)
        for loser, winner, _ in found:
            if self._fits[loser].node == self._fits[winner].node:
                winners[loser].append(winner)
        losses: dict[Name, _Loss] = {}
        for loss in sorted(dict.fromkeys(found), key=lambda loss: not loss.is_sure):
            if loss.is_sure or loss.loser not in reachable([loss.winner], winners.__getitem__):
                lost, won = self._fits[loss.loser], self._fits[loss.winner]
                for name in self._rivals[lost.node]:
                    table = self._fits[name].table
                    if _is_one_table(table, lost.table) and not _is_one_table(table, won.table):
                        losses.setdefault(name, loss)
        return losses

    def matches(self) -> dict[Name, DatasetMatch]:
        # A path that one job links to a table is that table for every job.
        main = {name: next(iter(links), name) for name, links in self._links.items()}
        main |= {name: main[loss.loser] for name, loss in self._losses.items()}
        written = {main[name] for name in self._written}
        repeats = Counter(name.name for name in set(main.values()))
        matches = {}
        for name in sorted(self._links):
            namespace, table = main[name]
            if "/" in table or repeats[table] > 1 or table.lower() in self.ours.taken_names:
                table = f"{namespace.rstrip('/')}/{table.lstrip('/')}"
            new = f"{'model' if main[name] in written else 'source'}.{table}"
            is_ours = name in self._fits and name not in self._losses
            matches[name] = self._as_ours(name) if is_ours else self._as_new(name, new)
        return matches

    def _as_ours(self, name: Name) -> DatasetMatch:
        node, parts, table = self._fits[name]
        reason = f"The last {parts} parts of its name agree." if parts > 1 else "Only the table's own name agrees."
        for rival in self._rivals[node] if name not in self._named_by_dbt else ():
            is_other_table = rival not in self._losses and not _is_one_table(table, self._fits[rival].table)
            if is_other_table and self._claim(name) <= self._claim(rival):
                doubt = f"{_shown(rival)} fits {node} too, so both count as that table. {self._remedy(name, rival)}"
                return DatasetMatch(node, reason, doubt)
        if name in self._written and self._is_bare_namesake(name):
            doubt = f"A job writes it, though the repository builds {node}, so it may be a namesake. {_SET_NAMESPACE}"
            return DatasetMatch(node, reason, doubt)
        return DatasetMatch(node, reason)

    def _as_new(self, name: Name, node: str) -> DatasetMatch:
        if loss := self._losses.get(name):
            fitted = self._fits[name].node
            reason = f"Its name fits {fitted}, but {_shown(loss.winner)} is taken to be the project's, and this is not."
            if loss.is_sure:
                return DatasetMatch(node, reason)
            doubt = f"The names do not show which of the two is the project's. {self._remedy(name, loss.winner)}"
            return DatasetMatch(node, reason, doubt, fitted)
        nodes = self.ours.candidates(name)[1]
        if len(nodes) > 1:
            doubt = (
                f"It fits {' and '.join(nodes)} equally well. Have the job give its database and schema. {_GIVE_NAMES}"
            )
            return DatasetMatch(node, "It fits no single table of the project.", doubt)
        if nodes:
            return DatasetMatch(node, f"It has the name of {nodes[0]}, but is not in `openlineage_namespace`.")
        return DatasetMatch(node, "It fits no table of the project.")

    def _remedy(self, name: Name, rival: Name) -> str:
        namespaces = {self._fits[one].table.namespace for one in (name, rival)}
        return _SET_NAMESPACE if self.ours.namespace is None and len(namespaces) > 1 else _GIVE_NAMES
