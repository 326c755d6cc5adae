"""Seeded properties files, many of them odd or damaged, and how their outlines differ from the parsed files."""

import random

from lineage_gate.model import InputError
from lineage_gate.workspace import Config, MemoryTree, Project, YamlMap
from lineage_gate.workspace.yaml_outline import HINTS, SECTIONS, YamlOutline

_PATH = "models/schema.yml"
_NAMES = (
    *("orders", "Orders", "a.b-c", "'quoted'", '"quoted"', "'it''s'", '"esc\\u0061ped"', "two words", "é", "_1"),
    *("yes", "No", "null", "~", "y", "1", "1e3", "0x1f", ".inf", "2024-01-31", "'true'", "", "a#b", "a # note", "a:b"),
    *("&name anchored", "!!str 5", "[a]", "{a: b}", ">-\n  folded", "\n  below", "first\n  second", "a\n\n  b"),
    *("a\n# note\n  b", "a\t", "a\n \tb", "'a\n  b'", "'{{ var(\"x\") }}'"),
)
# `^` stands for the margin of the entry's dash, and `%` for none.
_FACTS = (
    *("description: Plain", "config:\n  enabled: false", "config: {alias: other}", "meta: {a: [1, 2.5, null]}"),
    *("columns:\n  - name: id\n    data_tests: [unique]\n  - name: x", "columns:\n- name: id\n- name: x"),
    *("description: |\n  text\n  - name: fake\n", "description: |+\n  kept\n\n", "description: >\n  one\n\n  two"),
    *("description: |\n  models:\n    - name: fake", "description: |2\n     deep\n  # no comment", "description: |+"),
    *(
        "description: |+\n  kept\n%# note\n",
        "description: |\n  text\n%    \n%",
        "description: |\n  tables:\n  - name: t",
    ),
    *('description: "one\n^- name: fake\n  two"', "description: 'one\n^- name: fake\n^  description: two'"),
    *('description: "one\n%models:\n%  - name: fake\n%last: two"', "description: 'one\n%# no comment\n  two'"),
    *("tags: [a,\n^- b]", "tags: [a,\n%b]", "meta: {a: 1,\n^name: fake}", "description: one\n  - name: two"),
    *("meta: &shared {a: 1}", "meta: *shared", "<<: *shared", "<<: {name: merged, access: public}", "meta: *top"),
    *("meta: &top {b: 2}", "name: again", "'name': again", '"n\\x61me": again', "? name\n: again", "name : again"),
    *("&key name: again", "!!str name: again", "# - name: fake", "%# models:", "%", "%  ", "^# note", "%\t# note"),
    *("versions:\n  - v: 1", "'identifier': x", '"ver\\x73ions": []', "? access\n: public", "enabled : true"),
    *("meta: {group}", "meta: [joins: 1]", "meta: {access\n  : 1}", "meta: {? group}", "tables:\n  - name: inner"),
    *("n: !!int x", "n: 0b_", "n: 0x_", "n: -0b_", "n: 0_", "n: 1:2:3", "n: ._", "n: =", "[a]: b", "n: .nan", "n:\ta"),
)
_ODD_ENTRIES = ("", "text", "[a, b]", "{name: flow}", "- name: nested", "*shared", "&entry\nname: a", "*entry", "null")
_TOP_LINES = (
    *("version: 2", "# note", "", "x: &shared {access: public}", "x: &top [1]", "y: *shared", "y: *top", "y: *entry"),
    *("models: []", "models:", "seeds: [{name: flow}]", "'models':\n  - name: quoted", "models: {a: b}", "---", "..."),
    *("x: |\n  tables:\n    - name: fake", 'x: "one\nmodels:\n  - name: fake\ny: two"', "x:\n  tables:\n    - name: a"),
    *("<<: {models: [{name: merged}]}", "models: &all\n  - name: a", "seeds: *all", "%YAML 1.1\n---", "sources: [1]"),
    *("%TAG !! tag:other,2000:\n---", "x: [\nmodels:\n  - name: a\n]", "x: |+\n  kept\n", "? x"),
)
_SIGNS = (*" \t\n\r-:#'\"[]{},&*!|>%@?\\\0\x85\xa0\u2028\ufeff", "\n---\n", "\n- ", ": ", "\r\n")


def random_text(seed):
    chance = random.Random(seed)
    parts = [chance.choice(_TOP_LINES) for _ in range(chance.choice([0, 0, 1, 2]))]
    parts += [
        _section(chance, own) for own in chance.choices([*SECTIONS, "sources", "sources"], k=chance.randint(1, 2))
    ]
    text = "\n".join(chance.sample(parts, len(parts))) + chance.choice(["\n", "\n", "\n", "", "\n\n", "\n  "])
    for _ in range(chance.choice([0, 0, 0, 1, 1, 2])):
        text = _damaged(chance, text)
    return text.replace("\n", "\r\n") if chance.random() < 0.03 else text


def _section(chance, key):
    margin = " " * chance.choice([0, 1, 2, 2, 4])
    if key != "sources":
        return _list(chance, key, margin)
    lines = ["sources:"]
    for _ in range(chance.randint(1, 2)):
        tables = _list(chance, "tables", margin + " " * chance.choice([2, 4]))
        facts = [
            f"name: {chance.choice(['raw', 'raw', 'lake'])}",
            tables,
            *chance.choices(["schema: s", "tables: []"], [9, 1]),
        ]
        lines.append(f"{margin}- " + f"\n{margin}  ".join(chance.sample(facts, 3) if chance.random() < 0.3 else facts))
    return "\n".join(lines)


def _list(chance, key, margin):
    head = f"{key}:{chance.choice(['', '', '', ' ', ' # note', chr(10), chr(10) + '# note'])}"
    return "\n".join([head, *(_entry(chance, margin) for _ in range(chance.randint(1, 3)))])


def _entry(chance, margin):
    facts = [f"name: {chance.choice(_NAMES if chance.random() < 0.3 else _NAMES[:3])}"]
    facts += [chance.choice(_FACTS if chance.random() < 0.4 else _FACTS[:6]) for _ in range(chance.randint(0, 2))]
    if chance.random() < 0.1:
        facts = chance.choice([facts[::-1], [chance.choice(_ODD_ENTRIES)]])
    dash = chance.choice(["- "] * 12 + ["-   ", f"-\n{margin}  ", f"- # note\n{margin}  "])
    inner = margin + " " * (4 if dash == "-   " else 2)
    first, *others = "\n".join(facts).split("\n")
    placed = ({"^": margin + own[1:], "%": own[1:]}.get(own[:1], inner + own) for own in others)
    return "\n".join([margin + dash + first.lstrip("^%"), *placed])


def _damaged(chance, text):
    lines = text.split("\n")
    at, place = chance.randrange(len(lines)), chance.randrange(len(text) + 1)
    line, sign = lines[at], chance.choice(_SIGNS)
    if chance.random() < 0.3:
        return text[:place] + chance.choice([sign + text[place:], text[place + 1 :], ""])
    choices = [[], [line, line], [f" {line}"], [line[1:]], [line[2:]], [line.replace("  ", "\t", 1)], [line + sign]]
    lines[at : at + 1] = chance.choice([*choices, [sign + line], [line, sign], [line, chance.choice(lines)]])
    return "\n".join(lines)


def outline_disagreement(text):
    """How the outline took the text, and the first fact on which it or its cached copy differs from the whole file."""
    project, expected = _project(text), _or_error(_facts_of_file, _project(text))
    for _ in ("new", "from the cache"):
        found = _or_error(_facts_of_outline, project)
        if found != expected:
            name = next(own for own in ("error", *expected) if found.get(own) != expected.get(own))
            return "differs", f"{name}: {found.get(name)} in the outline, {expected.get(name)} in the file"
    if "error" in expected:
        return "refused", ""
    # Only a file that is not cut up is ever read as one document.
    return "parsed whole" if _PATH in project._documents else "cut up", ""


def _project(text):
    return Project(MemoryTree({_PATH: text.encode()}), "", Config())


def _or_error(facts_of, project):
    try:
        return facts_of(project)
    except InputError as error:
        return {"error": str(error)}


def _facts_of_file(project):
    document = project.read_yaml(_PATH)
    lists = [_list_in(document, key) for key in SECTIONS]
    lists += [_list_in(source, "tables") for source in _list_in(document, "sources")]
    entries = [entry if isinstance(entry, YamlMap) else YamlMap() for own in lists for entry in own]
    return {
        "names": [repr(own.get("name")) for own in entries],
        "document": _with_lines(document),
        "lines": [own.line for own in entries if own.get("name")],
        "keys without a hint": [],
    }


def _facts_of_outline(project):
    outline = YamlOutline(project, _PATH)
    lists = [outline.entries(key) for key in SECTIONS]
    lists += [outline.entries("sources", at) for at in range(len(_list_in(outline.rest, "sources")))]
    entries = [entry for own in lists for entry in own]
    try:
        return {
            "names": [repr(own.name) for own in entries],
            "document": _with_lines(outline.document()),
            "lines": [own.value.line for own in entries if own.name],
            "keys without a hint": [key for own in entries for key in _keys(own.value) if key not in own.hints],
        }
    except InputError as error:
        # A check that never asks for this entry would pass.
        return {"error": f"only an entry is refused: {error}"}


def _list_in(mapping, key):
    return mapping[key] if isinstance(mapping, dict) and isinstance(mapping.get(key), list) else []


def _keys(value):
    if isinstance(value, dict):
        yield from (key for key in value if key in HINTS and value[key] is not None)
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(inner)


def _with_lines(value):
    if isinstance(value, YamlMap):
        return value.line, [(key, value.line_of(key), _with_lines(own)) for key, own in value.items()]
    return list(map(_with_lines, value)) if isinstance(value, list) else repr(value)
