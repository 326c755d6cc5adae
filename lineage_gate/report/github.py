"""GitHub's workflow commands, which put each finding on its line of the pull request."""

from lineage_gate.model import Finding, Verdict
from lineage_gate.model.wording import readable
from lineage_gate.report.context import ReportContext
from lineage_gate.report.details import detail_lines, foreign_place
from lineage_gate.report.entries import entries
from lineage_gate.report.escape import safe_line, safe_lines, safe_text
from lineage_gate.report.wording import closing_line, headline, is_error, remarks, shortened

# GitHub cuts a message at 4,096 UTF-16 units and a title at 255. A character takes at most two.
_MESSAGE_LIMIT = 2048
_TITLE_LIMIT = 127


def annotations(verdict: Verdict, context: ReportContext) -> str:
    """One workflow command for each finding. What blocks comes first, since GitHub shows only ten of each level."""
    return "".join(f"{_annotation(finding, verdict, context)}\n" for finding in entries(verdict))


def render_github(verdict: Verdict, context: ReportContext) -> str:
    return annotations(verdict, context) + safe_lines([*remarks(verdict.diff), closing_line(verdict)])


def workflow_command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    return f"::{level}{' ' if listed else ''}{listed}::{_data(shortened(safe_text(message), _MESSAGE_LIMIT))}"


def _annotation(finding: Finding, verdict: Verdict, context: ReportContext) -> str:
    path = context.repository_path(finding.path)
    place = {"file": path, "line": str(max(finding.line, 1))} if path else {}
    lines = [headline(verdict, finding), *foreign_place(finding, context), *detail_lines(verdict, finding)]
    subject = finding.origin or readable(verdict.diff.name_of(finding.node, finding.column))
    return workflow_command(
        "error" if is_error(verdict, finding) and not context.overridden else "warning",
        "\n".join(safe_line(line) for line in lines),
        **place,
        title=shortened(f"{finding.rule} in {subject}", _TITLE_LIMIT),
    )


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(safe_line(text)).replace(":", "%3A").replace(",", "%2C")
