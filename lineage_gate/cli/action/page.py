"""The page of a run: writing it in the check step, and linking it once a later step has attached it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from lineage_gate import api
from lineage_gate.cli.action.comment import revise_comment
from lineage_gate.cli.action.job import Job, say
from lineage_gate.cli.process import PASSED
from lineage_gate.model import InputError, Verdict
from lineage_gate.report import ReportContext
from lineage_gate.report.markdown import page_link, with_page_link

_NOT_ATTACHED = (
    "The page could not be attached to the run, so nothing links to it. The step before has the cause. "
    "On GitHub Enterprise Server and under act, set `page: file`."
)


def write_page(folder: Path, options: api.Options, verdict: Verdict, context: ReportContext) -> Path | None:
    """The page's file, or None after a warning."""
    from lineage_gate.explore.inputs import ExploreInputs
    from lineage_gate.explore.page import render_review

    try:
        inputs = ExploreInputs(options, lambda text: say("notice", text))
        path = folder / _artifact_name(inputs.title)
        api.write_file(path, render_review(inputs.view_of_diff(verdict.diff), inputs.title, verdict, context))
    # Whatever goes wrong here, the verdict stands.
    except Exception as error:
        cause = error if isinstance(error, InputError) else type(error).__name__
        say("warning", f"The page could not be written ({cause}). The verdict stands.")
        return None
    return path


def _artifact_name(project: str) -> str:
    """A run refuses a second artifact of one name, and nothing that a step is told sets a matrix's jobs apart."""
    return "-".join(["lineage", *re.findall(r"\w+", project[:60], re.ASCII), os.urandom(4).hex()]) + ".html"


def link_page(environment: Mapping[str, str]) -> int:
    """Adds the page's address to the job summary, the report's file and the comment, which the check step wrote."""
    job = Job(environment)
    if not (address := job.variable("PAGE_URL")):
        say("warning", _NOT_ATTACHED)
        return PASSED
    job.add_summary(f"\n{page_link(address)}\n")
    file, inputs = Path(job.variable("REPORT")), job.inputs()
    report = file.read_text("utf-8")
    linked = with_page_link(report, address)
    api.write_file(file, linked)
    try:
        if inputs.comment:
            revise_comment(job, inputs.project, report, linked)
    except Exception as error:
        say("warning", f"The comment could not be given the page's link ({error}). The job summary has it.")
    return PASSED
