"""The changelog: what changed for those who read metrics, dashboards and tables, when and why.

What changed comes from comparing the two ends, so a change that was taken back is not told as one that stands. The
commits between them give only the dates and the reasons.
"""

from __future__ import annotations

from typing import NamedTuple

from lineage_gate.changelog.attribution import Attribution
from lineage_gate.changelog.audience import Audience
from lineage_gate.changelog.markdown import as_markdown
from lineage_gate.changelog.timeline import read_timeline
from lineage_gate.model import InputError
from lineage_gate.project.options import Options
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import OpenedSide, Spec

__all__ = ["Changelog", "run_changelog"]


class Changelog(NamedTuple):
    markdown: str
    notices: tuple[str, ...]
    """Sentences about the run itself, for a log."""


def run_changelog(old: Spec | OpenedSide, new: Spec | OpenedSide | None, options: Options, commits: int) -> Changelog:
    """With no `new`, it is the working tree. At most `commits` are read, the latest first."""
    if commits < 0:
        raise InputError("the number of commits is negative", remedy="Give 0 or more.")
    sides = SidePair(old, new, options)
    diff = sides.diff(whole=True)
    timeline = read_timeline(sides, diff, commits)
    ends = sides.old.label, sides.new.label
    text = as_markdown(ends, Audience(diff), Attribution(diff, timeline), [*timeline.gaps, *sides.cautions])
    return Changelog(text, (*sides.notices, *timeline.notices))
