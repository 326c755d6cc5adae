"""The replies to posts: what each was matched to, and what was left out."""

from __future__ import annotations

from lineage_gate.consumers.datasets import DatasetMatching, OurTables
from lineage_gate.consumers.jobs import job_id, why_left_out
from lineage_gate.consumers.openlineage import Event, JobHistory
from lineage_gate.explore.server import replies
from lineage_gate.explore.server.job_index import JobIndex
from lineage_gate.explore.server.own_project import has_same_code, is_uncompiled
from lineage_gate.explore.server.projects import Combined, Whereabouts
from lineage_gate.model import Definition, Lineage
from lineage_gate.model.definition import BUILT_KINDS

_OTHER_CODE = "The repository has other code for it, which is hidden until it is edited or the project is deleted."
DATASET_EVENT = replies.EventReceipt(
    job=None,
    stored=False,
    effect="none",
    left_out=[replies.LeftOut(name="the event", reason="A dataset event names no job, and so holds no lineage.")],
)


def event_receipt(
    event: Event, history: JobHistory, run: Event | None, jobs: JobIndex, ours: OurTables, *, is_kept: bool
) -> replies.EventReceipt:
    """Describes the job as it stands after the event. `run` has the datasets to list."""
    counted = next((own for own in history.counting if own.whole.run == event.run), None)
    receipt = replies.EventReceipt(
        job="/".join(event.job),
        stored=is_kept,
        effect="none" if not (counted and is_kept) else "replaced" if counted.is_complete else "added",
    )
    if receipt.effect == "none":
        receipt.left_out.append(replies.LeftOut(name="the event", reason=_why_idle(event, history)))
    if run is None:
        return receipt
    matching = DatasetMatching(ours, jobs.runs_around(run))
    matches = matching.matches()
    for role, names in (("input", run.input_names), ("output", [output.name for output in run.outputs])):
        receipt.datasets += [
            replies.MatchedDataset(
                namespace=name.namespace,
                name=name.name,
                role=role,
                node=matches[name].node,
                in_project=matches[name].node in ours.lineage.nodes,
                reason=matches[name].reason,
                ambiguous=matches[name].doubt or None,
            )
            for name in names
        ]
    if reason := why_left_out(run, matching, {name: match.node for name, match in matches.items()}):
        receipt.left_out.append(replies.LeftOut(name="the job", reason=reason))
    else:
        receipt.node = job_id(event.job)
    return receipt


def _why_idle(event: Event, history: JobHistory) -> str:
    if (last := history.last_complete) and event.datasets:
        return (
            f"The run {last.whole.run} completed at {last.rank[0].isoformat()}, and replaces earlier ones. "
            "If that time is wrong, delete the job and post again."
        )
    return "It names no input or output, so the job's lineage stays as it was."


def project_receipt(
    name: str, sent: Lineage, stored: Lineage, combined: Combined, repository: Lineage | None
) -> replies.ProjectReceipt:
    """`stored` is what was sent with the SQL of earlier posts. `repository` is given for the served project."""
    lineage, placements = combined.lineage, combined.placements[name]
    receipt = replies.ProjectReceipt(
        project=name,
        nodes=len(sent.nodes),
        edges=len(sent.edges),
        diagnostics=len(sent.diagnostics),
        served=repository is not None,
    )
    for node, own in sent.definitions.items():
        if own.kind not in BUILT_KINDS:
            continue
        placed = placements[node]
        counted = lineage.definitions.get(placed.node or "")
        origin, reason = _origin(own, stored.definitions[node], counted, placed, is_served=receipt.served)
        if placed.node:
            analysis = lineage.nodes[placed.node].analysis
            receipt.models.append(
                replies.MatchedModel(name=own.name, node=placed.node, origin=origin, analysis=analysis)
            )
        ours = repository.definitions.get(node) if repository and placed.is_used else None
        if ours and own.sql and own.source_digest and not has_same_code(ours, own):
            reason = _OTHER_CODE
        if reason:
            receipt.left_out.append(replies.LeftOut(name=node, reason=reason))
    for node in sorted(repository.definitions.keys() - lineage.nodes.keys()) if repository else ():
        receipt.left_out.append(replies.LeftOut(name=node, reason="The repository has it, but the manifest does not."))
    return receipt


def _origin(
    sent: Definition, stored: Definition, shown: Definition | None, placed: Whereabouts, *, is_served: bool
) -> tuple[replies.ModelOrigin, str]:
    """Whose definition of the model counts, and why the manifest's gives no SQL."""
    lack = "The manifest has no compiled SQL for it" if is_uncompiled(sent) else "Its code cannot be analysed"
    if shown is None:
        return "repository", "The repository has deleted it since an earlier post."
    if not placed.is_used and not is_served:
        return "another project", f"{lack}, and another project has the same table."
    if not placed.is_used and sent.kind == "seed":
        return "repository", ""
    if not placed.is_used:
        why = lack if sent.opaque or not shown.incremental_sql else "The manifest has only one branch of its SQL"
        return "repository", f"{why}, so the repository's definition counts."
    if stored.opaque:
        return "manifest", f"{lack}, so only its parents are known." + " Run `dbt compile`." * is_uncompiled(sent)
    if sent.opaque:
        outdated = " It was edited since: run `dbt compile`." * is_uncompiled(stored)
        return "earlier post", f"{lack}, so that of an earlier post counts.{outdated}"
    return "manifest", ""
