"""What is particular to views, charts and dashboards, once the nodes have been compared like any others."""

from __future__ import annotations

from lineage_gate.diff.bi.blame import at_their_edits
from lineage_gate.diff.bi.content import told_by_title, with_own_queries
from lineage_gate.diff.bi.documented import less_documented
from lineage_gate.diff.bi.faults import Faults
from lineage_gate.diff.bi.tables import switched_tables
from lineage_gate.diff.bi.unread import with_unread_files
from lineage_gate.diff.bi.views import as_fields, less_listed, without_echoes
from lineage_gate.diff.cause import Cause
from lineage_gate.diff.side import DiffSide


def with_bi_changes(causes: list[Cause], old: DiffSide, new: DiffSide) -> list[Cause]:
    if not any(side.bi_nodes or side.unread_files for side in (old, new)):
        return causes
    faults, causes = Faults(old, new), with_own_queries(causes, old, new)
    causes = [*causes, *switched_tables(causes, old, new)]
    causes = [as_fields(cause, old, new) for cause in told_by_title(causes, old, new)]
    causes = without_echoes(causes, faults, old, new)
    causes = at_their_edits(causes, faults.fresh, old, new)
    return with_unread_files(less_documented(less_listed(causes, old, new), old, new), old, new)
