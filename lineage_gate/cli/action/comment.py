"""The one comment that the Action keeps on a pull request."""

from __future__ import annotations

import posixpath
from pathlib import Path
from typing import Any

from lineage_gate.cli.action.github_api import ApiError, GitHubApi
from lineage_gate.cli.action.job import Job
from lineage_gate.model import digest


def keep_comment(job: Job, project: Path, report: str, *, worth_starting: bool) -> None:
    """Creates or updates the project's comment on the pull request. Does nothing outside a pull request."""
    if not (comments := _comments_path(job)):
        return
    body = _body(project, report)
    if (comment := _find(job, comments, project)) is None:
        if worth_starting:
            job.api().request("POST", comments, {"body": body})
    elif comment["body"].strip() != body.strip():
        _edit(job, comment, body)


def revise_comment(job: Job, project: Path, report: str, revised: str) -> None:
    """Edits the comment only if it still holds the report: a later run's verdict must stay."""
    comment = _find(job, comments, project) if (comments := _comments_path(job)) else None
    if comment and comment["body"].strip() == _body(project, report).strip():
        _edit(job, comment, _body(project, revised))


def _comments_path(job: Job) -> str | None:
    number = job.event("pull_request", "number") or job.event("number")
    return f"/repos/{job.repository}/issues/{number}/comments" if isinstance(number, int) else None


def _marker(project: Path) -> str:
    return f"<!-- lineage-gate {digest(posixpath.normpath(project.as_posix()))} -->"


def _body(project: Path, report: str) -> str:
    return f"{_marker(project)}\n{report}"


def _find(job: Job, comments: str, project: Path) -> dict[str, Any] | None:
    api, marker = job.api(), _marker(project)
    marked = (one for one in api.items(comments) if str(one.get("body")).startswith(marker))
    return next((one for one in marked if _is_ours(one, api)), None)


def _edit(job: Job, comment: dict[str, Any], body: str) -> None:
    job.api().request("PATCH", f"/repos/{job.repository}/issues/comments/{comment['id']}", {"body": body})


def _is_ours(comment: dict[str, Any], api: GitHubApi) -> bool:
    """Whether a bot or the token's user wrote the comment. A person who copied the marker could edit the verdict."""
    author = comment.get("user") or {}
    if author.get("type") == "Bot" or author.get("login") == "github-actions[bot]":
        return True
    try:
        return bool(api.request("GET", "/user")["login"] == author.get("login"))
    except ApiError as error:
        # The workflow's own token has no user.
        if error.refused:
            return False
        raise
