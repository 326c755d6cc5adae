"""The rule catalogue for people: in a terminal, and as the reference in the docs."""

from __future__ import annotations

from difflib import SequenceMatcher
from textwrap import fill, indent

from lineage_gate.model.rules import RULES, Rule

_CONSUMED = (
    "A column is consumed when, on the old side, something in the project reads it or its node is a target. A node is "
    "consumed when it is read or is a target. Targets are cubes, metrics, snapshots, and every model that no other "
    "model reads, is named like `dim_*` or `fct_*`, lies in a folder such as `marts` or `reports`, feeds an exposure, "
    "is public or has an enforced contract. `targets` in `lineage-gate.yml` adds to them, and takes some out."
)
_OVERRIDES = """\
`rules` in `lineage-gate.yml` sets a rule's severity. The old side's config decides, so the setting takes effect once
it is merged.

```yaml
rules:
  seed-data-changed: non-breaking
  packages-changed: breaking
```"""
_TERMINAL_WIDTH = 100
_PAGE_WIDTH = 120


def rule_list() -> str:
    rows = [("Rule", "Breaking", "When"), *((rule.id, rule.breaking, rule.summary) for rule in RULES.values())]
    table = "\n".join(f"{name:<23}{breaking:<13}{summary}" for name, breaking, summary in rows)
    return f"{table}\n\n{_filled(_CONSUMED)}\n\n`lineage-gate explain RULE` says more, with an example.\n"


def rule_text(rule: Rule) -> str:
    blocks = [
        f"{rule.id}: {rule.summary}\nBreaking: {rule.breaking}",
        _filled(rule.description),
        *([_filled(_CONSUMED)] if rule.breaking == "if consumed" else []),
        f"Example:\n\n{indent(_example(rule), '  ')}",
        _filled(f"What to do: {rule.advice}"),
    ]
    return "\n\n".join(blocks) + "\n"


def rule_page(rule: Rule) -> str:
    blocks = [
        f"## {rule.id}",
        _filled(f"{rule.summary}. **Breaking: {rule.breaking}.**", _PAGE_WIDTH),
        _filled(rule.description, _PAGE_WIDTH),
        f"```diff\n{_example(rule)}\n```",
        _filled(f"**What to do:** {rule.advice}", _PAGE_WIDTH),
    ]
    return "\n\n".join(blocks) + "\n"


def rule_reference() -> str:
    rows = [f"| [`{rule.id}`](#{rule.id}) | {rule.summary} | {rule.breaking} |" for rule in RULES.values()]
    blocks = [
        "<!-- Written by `lineage-gate explain --format markdown > docs/rules.md` from model/rules.py. -->",
        "# Rules",
        "Every finding names one rule. `lineage-gate explain RULE` prints its section of this page.",
        "\n".join(["| Rule | When | Breaking |", "|---|---|---|", *rows]),
        _filled(_CONSUMED, _PAGE_WIDTH),
        _OVERRIDES,
        "Each example below is a whole project: `-` marks the lines before the edit and `+` those after it.",
    ]
    return "\n\n".join(blocks) + "\n\n" + "\n".join(map(rule_page, RULES.values()))


def _example(rule: Rule) -> str:
    before, edits = rule.example
    after = {**before, **edits}
    files = []
    for path in sorted(after, key=lambda path: path in edits):
        state = " (new)" if path not in before else " (deleted)" if after[path] is None else ""
        files.append("\n".join([f"# {path}{state}", *_compared(before.get(path, ""), after[path] or "")]))
    return "\n\n".join(files)


def _compared(before: str, after: str) -> list[str]:
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        lines += [f"{' ' if tag == 'equal' else '-'} {line}" for line in old[old_start:old_end]]
        lines += [f"+ {line}" for line in new[new_start:new_end] if tag != "equal"]
    return lines


def _filled(text: str, width: int = _TERMINAL_WIDTH) -> str:
    return fill(text, width, break_on_hyphens=False)
