"""Adding OpenLineage jobs to a lineage: each dataset becomes a table, and each job a consumer of its inputs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from lineage_gate.consumers.additions import Additions
from lineage_gate.consumers.datasets import OWN_NAMESPACE, DatasetMatching, OurTables
from lineage_gate.model import Edge, Graph, Kind, Lineage, Node, Place, name_of
from lineage_gate.readers.openlineage import Dataset, Event, Name, current_runs


def job_id(job: Name) -> str:
    return f"exposure.job:{job.namespace}/{job.name}"


def dataset_ids(lineage: Lineage, runs: Sequence[Event], own_namespace: str | None) -> dict[Name, str]:
    """The node id of each dataset that the runs name: one of ours, or a new one."""
    matches = DatasetMatching(OurTables(lineage, own_namespace), runs).matches()
    return {name: match.node for name, match in matches.items()}


def with_events(
    lineage: Lineage, events: Iterable[Event], namespace: str | None = None, *, guesses: bool = True
) -> Lineage:
    """The lineage with the runs that count of each outside job. `namespace` is that of our own tables.

    Without `guesses`, a dataset that might be one of our tables is that table, so that no read of it is missed.
    """
    if not (runs := current_runs(events)):
        return lineage
    matching = DatasetMatching(OurTables(lineage, namespace), runs)
    ids = {name: one.node if guesses else one.might_be or one.node for name, one in matching.matches().items()}
    additions = Additions(lineage)
    for name, node_id in ids.items():
        kind: Kind = "model" if node_id.startswith("model.") else "source"
        about = {"type": "dataset", "namespace": name.namespace}
        additions.nodes.setdefault(node_id, Node(node_id, node_id.partition(".")[2], kind, about=about))
    outside = [run for run in runs if not why_left_out(run, matching, ids)]
    # Every column must be known before a job can be said to read all of a table.
    for dataset in (dataset for run in runs for dataset in run.datasets):
        if ids[dataset.name] not in lineage.nodes:
            for field, type in dataset.fields:
                additions.column(ids[dataset.name], field, type or None)
    graph = matching.ours.graph
    known = {run.job: [_link_columns(additions, output, ids, graph) for output in run.outputs] for run in outside}
    for run in outside:
        _add_job(additions, run, known[run.job], ids, graph)
    return additions.lineage()


def why_left_out(run: Event, matching: DatasetMatching, ids: Mapping[Name, str]) -> str | None:
    """Why the job is no node of the lineage. None if it is one."""
    nodes = matching.ours.lineage.nodes
    are_ours = all(ids[dataset.name] in nodes for dataset in run.datasets)
    if are_ours and run.job.namespace == OWN_NAMESPACE and run.job.name in nodes:
        return "It is the project's own export."
    if not run.outputs:
        only_tests = all(dataset.assertions for dataset in run.inputs)
        return "It only tests its inputs, so only its assertions count." if only_tests else None
    if are_ours and run.job not in matching.copying_jobs and matching.ours.already_builds(run, ids):
        return "It only builds the project's own models from their parents, and their SQL says more."
    return None


def _is_new_link(graph: Graph, source: str, target: str) -> bool:
    """Whether the lineage lacks this link. Its own edges are exact, and a job's coarser ones would only blur them."""
    return source != target and source not in graph.parents(target)


def _link_columns(additions: Additions, output: Dataset, ids: dict[Name, str], graph: Graph) -> set[Place]:
    """Adds the output's column lineage, and returns the columns that it reads."""
    target = ids[output.name]
    read: set[Place] = set()
    for edge in output.edges:
        source = ids[edge.dataset]
        read.add(Place(source, additions.column(source, edge.field)))
        if _is_new_link(graph, source, target):
            column = additions.column(target, edge.target) if edge.target else None
            additions.edges.add(Edge(source, additions.column(source, edge.field), target, column, edge.type))
            if column and edge.description:
                additions.explain(target, column, edge.description)
    return read


def _add_job(additions: Additions, run: Event, known: list[set[Place]], ids: dict[Name, str], graph: Graph) -> None:
    job = job_id(run.job)
    about = {
        "label": run.job.name,
        "type": f"{run.integration} job".strip(),
        "namespace": run.job.namespace,
        "last_used": run.time.date().isoformat(),
    }
    additions.nodes[job] = Node(
        job, name_of(job), "exposure", about=about | ({"owner": run.owner} if run.owner else {})
    )
    inputs = {ids[dataset.name] for dataset in run.inputs}
    if not run.outputs:
        additions.read(job, _all_places(additions, inputs))
    for output, columns in zip(run.outputs, known, strict=True):
        target = ids[output.name]
        additions.describe(target, job=f"{run.job.namespace}/{run.job.name}")
        if run.owner and target not in graph.lineage.nodes:
            additions.describe(target, owner=run.owner)
        # An input that the column lineage leaves out may matter in any column.
        coarse = _all_places(additions, inputs - {place.node for place in columns})
        coarse += [Place(place.node, None) for place in columns]
        additions.read(job, [*columns, *coarse])
        additions.read(target, [place for place in coarse if _is_new_link(graph, place.node, target)])


def _all_places(additions: Additions, nodes: set[str]) -> list[Place]:
    names = {node: [column.name for column in additions.columns(node)] for node in nodes}
    return [Place(node, column) for node, columns in names.items() for column in (None, *columns)]
