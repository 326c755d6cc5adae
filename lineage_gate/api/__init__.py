"""The functions that front ends call. They import the SQL parser and Jinja only when they come to need them."""

from lineage_gate.api.library import (
    LineageCheckFailure,
    extract_lineage,
    lineage_changelog,
    lineage_check,
    lineage_comparison_sql,
    lineage_diff,
    lineage_from_json,
    lineage_json,
    lineage_plan,
    on_github_actions,
)
from lineage_gate.commands.accept import accept_findings, prune_waivers, renew_waivers, stage_waivers
from lineage_gate.commands.check import CheckResult, run_check, run_diff
from lineage_gate.commands.plan import run_plan
from lineage_gate.project.dbt_files import project_from_manifest
from lineage_gate.project.loading import holds_lineage, load_side
from lineage_gate.project.options import Options, parse_vars
from lineage_gate.project.sides import MissingAtRevision, load_config, open_project
from lineage_gate.workspace import write_file

__all__ = [
    "CheckResult",
    "LineageCheckFailure",
    "MissingAtRevision",
    "Options",
    "accept_findings",
    "extract_lineage",
    "holds_lineage",
    "lineage_changelog",
    "lineage_check",
    "lineage_comparison_sql",
    "lineage_diff",
    "lineage_from_json",
    "lineage_json",
    "lineage_plan",
    "load_config",
    "load_side",
    "on_github_actions",
    "open_project",
    "parse_vars",
    "project_from_manifest",
    "prune_waivers",
    "renew_waivers",
    "run_check",
    "run_diff",
    "run_plan",
    "stage_waivers",
    "write_file",
]
