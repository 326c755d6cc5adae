"""Files in which git's conflict markers were left. A reader may well take one of the two versions, and say nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from lineage_gate.model import ANY_NODE, FilePart
from lineage_gate.readers.protocol import Survey

# The `conflict-marker-size` attribute makes markers longer. A line of `=` or a `<<<<<<< banner >>>>>>>` is decoration.
_MARKER = re.compile(r"\n(?:<{7,}|>{7,}) (?!.*[<>]{3}).*")


def conflicted_files(survey: Survey, parts: Sequence[FilePart]) -> Iterator[FilePart]:
    """A part for each file that has a marker and is compared, unless its parse error says so already."""
    unparsed = {own.path for own in survey.lineage.diagnostics if own.code == "parse-error"}
    compared = {part.path for part in parts if part.state in ("compared", "other-branch")}
    for path in filter(survey.project.may_have_conflict, filterfalse(survey.is_unchanged, sorted(compared - unparsed))):
        text = f"\n{survey.project.read_text(path)}"
        if marker := _MARKER.search(text):
            whole = survey.unchecked_file(path, "it marks a merge conflict", (ANY_NODE,))
            yield replace(whole, subject=marker[0].strip(), line=text.count("\n", 0, marker.end()))
