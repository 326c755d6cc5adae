"""One run of the Action: check, then annotate, summarise, set outputs, comment and write the page."""

import posixpath
import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from lineage_gate import api
from lineage_gate.cli.action.approvals import Approvals
from lineage_gate.cli.action.base import find_base
from lineage_gate.cli.action.claim import why_strict
from lineage_gate.cli.action.comment import keep_comment
from lineage_gate.cli.action.github_api import ApiError
from lineage_gate.cli.action.job import Inputs, Job, say
from lineage_gate.cli.action.page import write_page
from lineage_gate.cli.action.pull_request import PullRequest
from lineage_gate.cli.action.reruns import rerun_outdated_failures
from lineage_gate.cli.action.selectors import selector_outputs
from lineage_gate.cli.output import emit
from lineage_gate.cli.process import COULD_NOT_CHECK, FAILED, PASSED, explain_failure
from lineage_gate.commands.rejudging import held_to_strict
from lineage_gate.model import InputError, Verdict
from lineage_gate.project.bi.review import bi_review
from lineage_gate.project.ci_access import git_configured, trust_in
from lineage_gate.project.ci_checkout import CiCheckout, first_with_commit
from lineage_gate.project.project_files import project_below
from lineage_gate.report import ReportContext, annotations, render, render_markdown_error, safe_line
from lineage_gate.report.wording import override_line

_READ_ONLY = (
    "Give the job `pull-requests: write`, or set `comment: false`. "
    "Pull requests from forks and Dependabot always get a read-only token."
)


def run_action(environment: Mapping[str, str]) -> int:
    """Runs the Action, and returns the exit code that `lineage-gate check` would."""
    job = Job(environment)
    inputs = None
    try:
        inputs = job.inputs()
        workspace, folders = job.variable("GITHUB_WORKSPACE"), (inputs.project, *inputs.bi)
        with git_configured([setting for folder in folders for setting in trust_in(workspace, folder)]):
            reviewed = _reviewed_folder(job, inputs)
            checkout = CiCheckout(reviewed, job.server_url, job.token)
            with git_configured(checkout.lazy_fetch_settings()):
                return _check(job, inputs, checkout, reviewed)
    except Exception as error:
        message = explain_failure(error)
    say("error", message, title="Lineage could not be checked")
    report = render_markdown_error(message, ReportContext(prefix=job.variable("INPUT_PROJECT")))
    job.add_summary(report)
    job.set_outputs({"result": "error"})
    # An earlier run's comment must not go on saying that all is well.
    if inputs and inputs.comment:
        _comment(job, inputs, report, worth_starting=False)
    return COULD_NOT_CHECK


def _reviewed_folder(job: Job, inputs: Inputs) -> Path:
    """The project, or the root of a `bi` folder's repository if the event is about that one."""
    commits = (job.variable("GITHUB_SHA"), job.event("pull_request", "head", "sha"))
    folder = first_with_commit([inputs.project, *inputs.bi], list(filter(None, commits))) if inputs.bi else None
    review = bi_review(api.Options(inputs.project, bi=inputs.bi, reviewed=folder or Path()))
    if review and inputs.baseline:
        cause = "`baseline` is an artifact of the project, and this event is about the BI repository"
        raise InputError(cause, remedy="Leave it out.")
    return review.home if review else inputs.project


def _check(job: Job, inputs: Inputs, checkout: CiCheckout, reviewed: Path) -> int:
    base = find_base(job, checkout, inputs.base)
    checkout.complete(base, reviewed)
    emit(f"Comparing with {base}.\n")
    if base == checkout.head:
        say("notice", "The base is the commit that is checked out, so no committed change is checked.")
    below = project_below(inputs.project, base) if inputs.project == reviewed == Path() else None
    options = api.Options(below or inputs.project, inputs.dialect, bi=inputs.bi, reviewed=reviewed, holds_files=False)
    old = _old_side(checkout, base, inputs.baseline, options.project)
    result = api.run_check(old, None, options, fail_on=inputs.fail_on, policy=inputs.policy, examples=inputs.examples)
    verdict, request = result.verdict, PullRequest(job)
    claim = why_strict(verdict, request) if inputs.check_claim else None
    approvals = Approvals(job, request, checkout, base)
    verdict = approvals.applied_to(held_to_strict(verdict) if claim else verdict)
    overridden = verdict.failed and _is_overridden(request, inputs.override_label)
    context = replace(
        result.context,
        accept_command=_for_the_author(result.offer.command(verdict), old, job, inputs),
        blob_url=f"{job.server_url}/{job.repository}/blob/{checkout.head}",
        override_label=inputs.override_label,
        overridden=overridden,
        cautions=(*filter(None, [claim]), *approvals.doubts, *result.context.cautions),
        reviews=() if overridden else tuple(approvals.progress(verdict)),
        sides=(old.replace(base, base[:10]), checkout.head[:10]),
    )
    emit(annotations(verdict, context))
    for notice in (*filter(None, [claim]), *context.reviews, *result.notices):
        say("notice", notice)
    for doubt in approvals.doubts:
        say("warning", doubt)
    emit(render(verdict, "text", context))
    if context.overridden:
        emit(f"{override_line(safe_line(inputs.override_label))}\n")

    report = f"{render(verdict, 'markdown', context)}\n<sub>lineage-gate · compared with `{base[:10]}`</sub>\n"
    outcome = "overridden" if context.overridden else "failed" if verdict.failed else "passed"
    job.add_summary(report)
    reviewers = "" if overridden else ",".join(approvals.reviewers(verdict))
    job.set_outputs({"result": outcome, "base": base, "reviewers": reviewers})
    selectors = selector_outputs(result, lambda text: say("notice", text))
    folder = Path(tempfile.mkdtemp(prefix="lineage-gate-", dir=job.variable("RUNNER_TEMP") or None))
    job.set_outputs({**_counts(verdict), **selectors, **_save(folder, verdict, context, report)})
    if inputs.comment:
        has_news = verdict.diff.findings or verdict.diff.refreshes or result.context.cautions
        _comment(job, inputs, report, worth_starting=bool(has_news))
    # With nothing that could block, an earlier run failed for a reason that no review, title or label ends.
    could_block = any(own.severity == "breaking" or verdict.fail_on == "any" for own in verdict.diff.findings)
    if could_block and outcome != "failed":
        _rerun(job, request)
    if inputs.page:
        job.set_outputs({"page": write_page(folder, options, verdict, context) or ""})
    return FAILED if outcome == "failed" else PASSED


def _old_side(checkout: CiCheckout, base: str, baseline: str, project: Path) -> str:
    if not baseline:
        return base
    for path in (baseline, posixpath.normpath(posixpath.join(checkout.folder_of(project), baseline))):
        if checkout.has_file(base, path):
            return f"{base}:{path}"
    say("warning", f"The base commit has no {baseline}, so its project files were compared instead.")
    return base


def _for_the_author(command: str, old: str, job: Job, inputs: Inputs) -> str:
    """The accept command for the author to run, which compares with the merge base.

    Their branch may lack the base's newest commits. Compared with the base itself, those would look undone.
    """
    branch = job.event("pull_request", "base", "ref")
    if not branch or inputs.base:
        return command
    merge_base = f' "$(git merge-base HEAD {shlex.quote(f"origin/{branch}")})"'
    by_default = branch == job.event("repository", "default_branch")
    return command.replace(f" {shlex.quote(old)}", "" if by_default else merge_base, 1)


def _is_overridden(request: PullRequest, label: str) -> bool:
    try:
        return bool(label) and request.has_label(label)
    except ApiError as error:
        say("warning", f"The pull request's labels could not be read ({error}), so none overrides the check.")
        return False


def _counts(verdict: Verdict) -> dict[str, int]:
    summary = verdict.diff.to_dict()["summary"]
    names = ("total", "breaking", "blocking", "non_breaking", "accepted")
    return {name.replace("_", "-"): summary[name] for name in names}


def _save(folder: Path, verdict: Verdict, context: ReportContext, report: str) -> dict[str, Path]:
    paths = {"report": folder / "report.md", "json": folder / "report.json", "sarif": folder / "report.sarif"}
    for name, path in paths.items():
        api.write_file(path, report if name == "report" else render(verdict, name, context))
    return paths


def _comment(job: Job, inputs: Inputs, report: str, *, worth_starting: bool) -> None:
    try:
        keep_comment(job, inputs.project, report, worth_starting=worth_starting)
    # Whatever goes wrong here, the verdict stands.
    except Exception as error:
        advice = f" {_READ_ONLY}" if isinstance(error, ApiError) and error.refused else ""
        say("warning", f"The comment could not be written ({error}). The job summary has the report.{advice}")


def _rerun(job: Job, request: PullRequest) -> None:
    try:
        rerun_outdated_failures(job, request)
    except ApiError as error:
        advice = " The job needs `actions: write`, which forks and Dependabot never get." if error.refused else ""
        say("warning", f"If an earlier run failed on this commit, re-run it: that could not be done ({error}).{advice}")
