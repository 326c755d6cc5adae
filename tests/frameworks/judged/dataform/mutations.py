"""Seeded edits to any line of any file. They know nothing of what a line means, so the compiler refuses many."""

import random
import re
from pathlib import Path

import yaml

PROJECTS = {
    path.stem: yaml.safe_load(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("projects/*.yml"))
}
# A word is replaced by another of its group.
SIBLINGS = [
    group.split()
    for group in (
        "sum avg min max",
        "left inner",
        "and or",
        "true false",
        "> >= < = !=",
        "+ - * /",
        "view table incremental operations assertion declaration",
        "ref resolve",
        "name schema database",
        "pre_operations post_operations",
        "uniqueKey nonNull",
        "EXTEND IGNORE SYNCHRONIZE",
        "staging landing marts",
        "id customer_id amount status",
        "schemaSuffix databaseSuffix tablePrefix",
        "datasetSuffix projectSuffix namePrefix",
        "const let var",
        "' \" `",
    )
]
# Lines that may be put anywhere, whether or not they belong there.
LINES = (
    "---",
    "-- a note",
    "// a note",
    "${when(incremental(), 'limit 5')}",
    "js { const word = 'other'; }",
    "pre_operations { set @@time_zone = 'Asia/Tokyo' }",
    "post_operations { delete from ${self()} where true }",
    "exports.BIG_ORDER = 5;",
    "module.exports.FACTOR = 2;",
    "dataform.projectConfig.vars.currency = 'USD';",
    "dataform.projectConfig.defaultSchema = 'other';",
)
SETTINGS = (
    *("disabled: true", "protected: true", "hasOutput: false", "materialized: true", 'uniqueKey: ["status"]'),
    *('name: "other"', 'schema: "other"', 'database: "other"', 'dataset: "other"', 'onSchemaChange: "FAIL"'),
    *('description: "Edited"', 'tags: ["weekly"]', "partitionExpirationDays: 2", 'updatePartitionFilter: "id > 0"'),
    *('incrementalPredicates: ["id > 0"]', 'postOperations: ["truncate table raw.notes"]'),
)
_TOKEN = re.compile(r"\w+|[<>!]=|\S")


def distinct_mutations(seed, count):
    """`(project, edits)` for that many mutations, no two of them alike. None stands for a deleted file."""
    chance, seen = random.Random(seed), set()
    while len(seen) < count:
        project = chance.choice(list(PROJECTS))
        files = PROJECTS[project]
        path = chance.choices(list(files), [text.count("\n") + 2 for text in files.values()])[0]
        text = None if chance.random() < 0.02 else edited_text(path, files[path], chance)
        if text != files[path] and (project, path, text) not in seen:
            seen.add((project, path, text))
            yield project, {path: text}


def edited_text(path, text, chance):
    lines = text.splitlines()
    at = chance.randrange(len(lines))
    edit = chance.choices(["token", "setting", "insert", "delete", "swap", "comment"], [10, 3, 3, 2, 1, 1])[0]
    if edit == "setting":
        return re.sub(r"config \{", f"config {{ {chance.choice(SETTINGS)},", text, count=1)
    if edit == "token":
        lines[at] = _with_another_token(lines[at], text, chance)
    elif edit == "insert":
        lines.insert(at + chance.randrange(2), chance.choice(LINES))
    elif edit == "delete":
        del lines[at]
    elif edit == "swap":
        lines[at : at + 2] = lines[at : at + 2][::-1]
    else:
        lines[at] = f"{'#' if path.endswith('.yaml') else '//' if path.endswith('.js') else '--'} {lines[at]}"
    return "".join(f"{line}\n" for line in lines)


def _with_another_token(line, text, chance):
    def others(token):
        numbers = [str(int(token) + 1), f"{token}.0"] if token.isdigit() else []
        return [word for group in SIBLINGS if token in group for word in group] or numbers

    tokens = list(_TOKEN.finditer(line))
    if not tokens:
        return line
    old = chance.choices(tokens, [1 if not token[0].isalnum() else 8 if others(token[0]) else 3 for token in tokens])[0]
    anything = ["", old[0].swapcase(), f"{old[0]}x", f"\\{old[0]}", chance.choice(re.findall(r"\w+", text))]
    new = chance.choice((others(old[0]) or anything) if chance.random() < 0.75 else anything)
    return line[: old.start()] + new + line[old.end() :]
