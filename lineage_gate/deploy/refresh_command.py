"""The one command that a check offers for the full refreshes. The plan has the whole build."""

from __future__ import annotations

import shlex
from dataclasses import replace

from lineage_gate.deploy.build_plan import build_plan
from lineage_gate.deploy.dbt_commands import DbtCall
from lineage_gate.deploy.tables import Tables, materialization
from lineage_gate.model import LineageDiff, reachable

_KEEP_NOTHING = ("view", "table", "seed")


def with_refresh_command(diff: LineageDiff, call: DbtCall) -> LineageDiff:
    """The diff with all of the plan's refreshes, and the command that makes them."""
    plan, tables = build_plan(diff, call), Tables(diff)
    refreshed = {own.node for own in plan.full_refresh if not own.instead}

    def is_safe(node: str) -> bool:
        own = tables.new[node]
        return own.kind != "snapshot" and (node not in tables.old or materialization(own) in _KEEP_NOTHING)

    # A refresh that read a parent as it was would store the old values again.
    above = set(reachable(refreshed, lambda node: tables.parents.get(node, ())))
    selectors = plan.selection([node for node in plan.build if node in refreshed or (node in above and is_safe(node))])
    command = shlex.join(["dbt", "build", "--full-refresh", "--select", *selectors, *call.flags]) if selectors else ""
    return replace(diff, refreshes=plan.full_refresh, refresh_selectors=selectors, refresh_command=command)
