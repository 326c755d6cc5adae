"""Which policy and which waivers apply to a pair of sides."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lineage_gate.commands.idle_patterns import idle_patterns
from lineage_gate.model import FailOn, InputError, LineageDiff, Policy, Verdict
from lineage_gate.policy import VERSION, Protection, Waiver, judge, read_waivers
from lineage_gate.project.config_edits import edited_keys, spelled
from lineage_gate.project.side_pair import SidePair
from lineage_gate.project.sides import base_side, errors_in, open_project
from lineage_gate.workspace import Config

_VERDICT_KEYS = ("fail_on", "rules", "policy", "protect", "owners")


def verdict_on(
    sides: SidePair, diff: LineageDiff, waivers: Sequence[Waiver], fail_on: FailOn | None, policy: Policy | None = None
) -> Verdict:
    """`fail_on` and `policy` win over the config."""
    config = _judging_config(sides)
    return judge(diff, replace(config, fail_on=fail_on or config.fail_on, policy=policy or config.policy), waivers)


def pattern_cautions(sides: SidePair, diff: LineageDiff) -> list[str]:
    """A sentence for each pattern that matches nothing. They are the new config's, where a change can mend them."""
    config = (sides.new.project or sides.old.project or open_project(sides.home)).config
    if sides.near and not sides.near.may_be_idle:
        return []
    return [f"{own.path}:{own.line}: {own.message}" for own in idle_patterns(config, diff.old, diff.new)]


def waiver_cautions(waivers: Sequence[Waiver], diff: LineageDiff) -> list[str]:
    """A sentence for each waiver of version 1 that covers a finding."""
    paths = {own.path for own in waivers if own.version < VERSION and own.matching(diff.findings, diff.near.old)}
    return [
        f"{path} is in an older format, so it covers any edit to what it names. Run `lineage-gate accept --renew`."
        for path in sorted(paths)
    ]


def protection_in(sides: SidePair, diff: LineageDiff) -> Protection:
    return Protection(diff, _judging_config(sides).protect)


def waivers_of(sides: SidePair) -> list[Waiver]:
    """The waivers that count: those of the new side, and those on the disk unless what is staged must be enough."""
    found = [] if sides.staged else [waiver for _, waiver in waivers_on_disk(sides)]
    if sides.new.reviewed and sides.new.directory is None:
        with errors_in(sides.new.label):
            waivers = read_waivers(sides.new.reviewed)
        found += unspent(sides, waivers, sides.home)
    return found


def waivers_on_disk(sides: SidePair) -> list[tuple[Path, Waiver]]:
    """The unspent waivers in the new side's folder and in the project's, each after its file."""
    folders = {folder.resolve(): folder for folder in sides.waiver_homes if folder.is_dir()}.values()
    return [(folder / own.path, own) for folder in folders for own in unspent(sides, waivers_in(folder), folder)]


def waivers_in(folder: Path) -> list[Waiver]:
    project = open_project(folder)
    with errors_in(str(folder), folder):
        return read_waivers(project)


def unspent(sides: SidePair, waivers: Sequence[Waiver], folder: Path) -> list[Waiver]:
    """Those of a folder's waivers whose files the old side lacks. The others were for changes that it has already."""
    held = sides.old_waivers if waivers else set()
    new = [waiver for waiver in waivers if waiver.path not in (held or ())]
    # A stored file may be behind the default branch, and a merged waiver of version 1 would cover every later edit.
    doubtful = [] if sides.old.project else [own.path for own in new if held is None or own.version < VERSION]
    merged = merged_waivers(folder).intersection(doubtful) if doubtful else set()
    return [waiver for waiver in new if waiver.path not in merged]


def merged_waivers(folder: Path) -> set[str]:
    """The paths of those that the default branch held when HEAD left it. Empty where git cannot tell."""
    with suppress(InputError):
        if base := base_side(folder, staged=False).project:
            return set(base.waiver_paths())
    return set()


def _judging_config(sides: SidePair) -> Config:
    """The old side's config where it has one, so that a pull request cannot disarm its own gate."""
    old, new = (side.project.config if side.project else Config() for side in (sides.old, sides.new))
    if not sides.old.project:
        return new if sides.new.project else open_project(sides.home).config
    # A project's first config may set these two at once, as a team that adopts the gate expects.
    config = old if old.path else replace(old, fail_on=new.fail_on, rules=new.rules)
    if new.path and (keys := edited_keys(_with_defaults(config), _with_defaults(new), _VERDICT_KEYS)):
        sides.notices.append(f"Values for {spelled(keys)} come from the old side: edits in {new.path} apply later.")
    return config


def _with_defaults(config: Config) -> Config:
    return replace(config, fail_on=config.fail_on or "breaking", policy=config.policy or "strict")
