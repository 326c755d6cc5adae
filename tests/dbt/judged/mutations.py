"""Seeded edits to any line of any file. They know nothing of what a line means, so many make dbt refuse the project."""

import posixpath
import random
import re
from pathlib import Path

import yaml

PROJECTS = {
    path.stem: yaml.safe_load(path.read_text()) for path in sorted(Path(__file__).parent.glob("projects/*.yml"))
}
# A word is replaced by another of its group.
SIBLINGS = [
    group.split()
    for group in (
        "sum avg min max count",
        "left inner right full",
        "lower upper trim",
        "and or",
        "true false",
        "> >= < = != <>",
        "+ - * /",
        "view table incremental ephemeral",
        "append merge microbatch",
        "append_new_columns ignore sync_all_columns fail",
        "invalidate new_record ignore",
        "day hour month",
        "varchar integer double decimal",
        "public protected private",
        "dev prod",
        "orders customers",
        "id customer_id amount status name region_code",
        "ordered_at updated_at",
        "pre_hook post_hook",
        "on-run-start on-run-end",
        "duckdb__label postgres__label default__label",
        "merge_exclude_columns merge_update_columns",
        "unique not_null",
        "alias schema database identifier tags description",
        "library kit",
    )
]
# Settings that an inserted line may give, whether or not they belong there.
SETTINGS = {
    "enabled": "false",
    "materialized": "'incremental'",
    "alias": "'other'",
    "schema": "'other'",
    "identifier": "'customers'",
    "tags": "['weekly']",
    "description": "'Edited'",
    "full_refresh": "true",
    "unique_key": "'status'",
    "event_time": "'updated_at'",
    "sql_header": "'set integer_division = true;'",
    "post_hook": "'delete from raw.orders where id = 4'",
    "column_types": "{'code': 'integer', 'floor': 'varchar'}",
    "incremental_predicates": "['false']",
    "quote": "true",
    "latest_version": "2",
    "lookback": "3",
    "big_order": "5",
    "suffix": "'other'",
}
_TOKEN = re.compile(r"[\w-]*\w|[<>!]=|<>|\S")


def distinct_mutations(seed, count):
    """`(project, edits)` for that many mutations, no two of them alike."""
    chance, seen = random.Random(seed), set()
    while len(seen) < count:
        project = chance.choice(list(PROJECTS))
        edits = mutate(PROJECTS[project], chance)
        if (key := (project, *edits.items())) not in seen:
            seen.add(key)
            yield project, edits


def mutate(files, chance):
    """The files that differ after one edit. None stands for a deleted file."""
    while True:
        path = chance.choices(list(files), [text.count("\n") + 2 for text in files.values()])[0]
        if chance.random() < 0.03:
            return _moved(path, files, chance)
        lines = files[path].splitlines()
        at = chance.randrange(len(lines))
        edit = chance.choices(list(_EDITS), list(_EDITS.values()))[0]
        lines[at : at + 2] = edit(lines[at : at + 2], path, files[path], chance)
        if (text := "".join(f"{line}\n" for line in lines)) != files[path]:
            return {path: text}


def _moved(path, files, chance):
    folder = chance.choice([None, *sorted({posixpath.dirname(own) for own in files} - {posixpath.dirname(path)})])
    return {path: None} | ({} if folder is None else {posixpath.join(folder, posixpath.basename(path)): files[path]})


# Each edit takes a line and the one after it, and returns what stands in their place.
def _delete(lines, *_):
    return lines[1:]


def _repeat(lines, *_):
    return [lines[0], *lines]


def _swap(lines, *_):
    return lines[::-1]


def _indent(lines, _path, _text, chance):
    return [chance.choice([f"  {lines[0]}", lines[0].removeprefix("  ")]), *lines[1:]]


def _comment_out(lines, path, _text, chance):
    form = chance.choice(["-- {}", "{{# {} #}}"]) if path.endswith(".sql") else "# {}"
    return [form.format(lines[0]), *lines[1:]]


def _add_setting(lines, path, _text, chance):
    key, value = chance.choice(list(SETTINGS.items()))
    if path.endswith(".sql"):
        return [f"{{{{ config({key}={value}) }}}}", *lines]
    margin = " " * (len(lines[0]) - len(lines[0].lstrip(" -")))
    forms = ["{}: {}", "+{}: {}"] if path.endswith("dbt_project.yml") else ["{}: {}", "config: {{{}: {}}}"]
    return [lines[0], margin + chance.choice(forms).format(key, value), *lines[1:]]


def _replace_token(lines, _path, text, chance):
    def is_plausible(token):
        return token.isdigit() or any(token in group for group in SIBLINGS)

    tokens = list(_TOKEN.finditer(lines[0]))
    if not tokens:
        return lines
    old = chance.choices(tokens, [5 if is_plausible(token[0]) else 1 for token in tokens])[0]
    siblings = [word for group in SIBLINGS if old[0] in group for word in group]
    numbers = [str(int(old[0]) + 1), f"0{old[0]}", f"{old[0]}.0"] if old[0].isdigit() else []
    anything = ["", old[0].swapcase(), f"{old[0]}x", chance.choice(re.findall(r"\w+", text))]
    new = chance.choice((siblings or numbers or anything) if chance.random() < 0.75 else anything)
    return [lines[0][: old.start()] + new + lines[0][old.end() :], *lines[1:]]


_EDITS = {_replace_token: 10, _add_setting: 4, _delete: 2, _swap: 2, _repeat: 1, _indent: 1, _comment_out: 1}
