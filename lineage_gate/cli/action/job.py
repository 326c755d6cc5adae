"""What the runner tells a step, and the files through which the step answers."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast, get_args

from lineage_gate.cli.action.github_api import ApiError, GitHubApi
from lineage_gate.cli.output import emit
from lineage_gate.model import FailOn, InputError, Policy
from lineage_gate.report import workflow_command


@dataclass(frozen=True)
class Inputs:
    project: Path
    dialect: str | None
    bi: tuple[Path, ...]
    fail_on: FailOn | None
    policy: Policy | None
    check_claim: bool
    base: str
    baseline: str
    comment: bool
    override_label: str
    examples: bool
    page: bool
    """Whether to write the page. Whether it is then attached is for `action.yml` to say."""


class Job:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.event_name = self.variable("GITHUB_EVENT_NAME")
        self.repository = self.variable("GITHUB_REPOSITORY")
        self.server_url = self.variable("GITHUB_SERVER_URL").rstrip("/")
        self.token = self.variable("INPUT_TOKEN")
        self.is_rerun = self.variable("GITHUB_RUN_ATTEMPT") not in ("", "1")

    def variable(self, name: str) -> str:
        return self._environment.get(name, "").strip()

    def inputs(self) -> Inputs:
        baseline = self.variable("INPUT_BASELINE")
        return Inputs(
            project=Path(self.variable("INPUT_PROJECT")),
            dialect=self.variable("INPUT_DIALECT") or None,
            bi=tuple(Path(line.strip()) for line in self.variable("INPUT_BI").splitlines() if line.strip()),
            fail_on=cast("FailOn | None", self._choice("fail-on", get_args(FailOn))),
            policy=cast("Policy | None", self._choice("policy", get_args(Policy))),
            check_claim=self._choice("check-claim", ("true", "false")) != "false",
            base=self.variable("INPUT_BASE"),
            baseline=baseline and posixpath.normpath(baseline),
            comment=self._choice("comment", ("true", "false")) != "false",
            override_label=self.variable("INPUT_OVERRIDE_LABEL"),
            examples=self._choice("examples", ("true", "false")) == "true",
            page=self._choice("page", ("true", "file", "false")) in ("true", "file"),
        )

    def event(self, *keys: str) -> Any:
        """A value in the event's payload, or None."""
        value = self._payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def api(self, token: str = "") -> GitHubApi:
        if not (token := token or self.token):
            raise ApiError("there is no token")
        if not (url := self.variable("GITHUB_API_URL")):
            raise ApiError("GITHUB_API_URL is not set")
        return GitHubApi(url, token)

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        delimiter = os.urandom(16).hex()
        lines = (f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in outputs.items())
        self._append("GITHUB_OUTPUT", "".join(lines))

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    @cached_property
    def _payload(self) -> Any:
        if not (path := self.variable("GITHUB_EVENT_PATH")):
            return None
        try:
            return json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"the event cannot be read: {error}", path=path, remedy="Run the job again.") from error

    def _choice(self, name: str, choices: tuple[str, ...]) -> str | None:
        value = self.variable(f"INPUT_{name.upper().replace('-', '_')}").lower()
        if value and value not in choices:
            raise InputError(f"the input `{name}` cannot be `{value}`", remedy=f"Use one of {', '.join(choices)}.")
        return value or None

    def _append(self, variable: str, text: str) -> None:
        if path := self.variable(variable):
            with Path(path).open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)


def say(level: str, message: str, title: str = "lineage-gate") -> None:
    emit(f"{workflow_command(level, message, title=title)}\n")
