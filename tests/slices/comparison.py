"""Running a check both ways: near the edit alone, and with a whole analysis, which is the judge."""

import difflib
import pprint
from dataclasses import dataclass, replace

from lineage_gate.commands.plan import plan_for
from lineage_gate.model import InputError
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from tests.support.projects import write

COLD = Options(cache=False)
_OF_THE_DIFF = ("findings", "proven", "refreshes", "false_changes", "consents")
_OF_THE_REFRESH = ("refresh_selectors", "refresh_command", "refresh_warnings")


@dataclass(frozen=True)
class Comparison:
    way: str
    """`lazy`, `whole` where the check fell back, or `refused` for bad input."""
    left_out: float = 0
    """The share of the new side's nodes that its slice lacks."""
    has_findings: bool = False
    disagreement: str = ""


def compare(old, new, options=COLD, judge=None):
    """The whole analysis shares no cache with the check. `judge` is a `Loader` that keeps its own from pair to pair."""
    near, lazy = _checked(lambda: SidePair(old, new, options), whole=False)
    diff, whole = _checked(lambda: SidePair(old, new, replace(options, cache=False), loader=judge), whole=True)
    disagreement = _disagreement(lazy, whole)
    if not (near and diff and near.slices):
        return Comparison("whole" if near else "refused", disagreement=disagreement)
    left_out = len(diff.new.nodes.keys() - near.slices[1].nodes.keys()) / max(len(diff.new.nodes), 1)
    return Comparison("lazy", left_out, bool(diff.findings), disagreement)


def write_files(folder, files):
    # Bytes, so that the margin of a file stays as it is.
    folder.mkdir(parents=True, exist_ok=True)
    return write(folder, {path: text if text is None else text.encode() for path, text in files.items()})


def _checked(open_sides, *, whole):
    """The diff, and all that a user is told of it."""
    try:
        diff = (sides := open_sides()).diff(whole=whole)
    except InputError as error:
        return None, {"error": str(error)}
    facts = {"report": diff.to_dict(), "differences": dict(diff.differences)}
    facts |= {name: getattr(diff, name) for name in (*_OF_THE_DIFF, *_OF_THE_REFRESH)}
    try:
        plan = plan_for(sides, diff)
    except InputError as error:
        plan = str(error)
    return diff, facts | {"plan": plan, "cautions": sides.cautions, "notices": sides.notices}


def _disagreement(lazy, whole):
    """The first fact that differs, and how."""
    for name in sorted(lazy | whole, key=lambda own: own != "error"):
        if lazy.get(name) != whole.get(name):
            texts = (pprint.pformat(own.get(name), width=160).splitlines() for own in (lazy, whole))
            return "\n".join([name, *difflib.unified_diff(*texts, "lazy", "whole", n=1, lineterm="")])
    return ""
