"""Damaged input is read, or refused in words. LINEAGE_GATE_FUZZ_ROUNDS=1000 makes a long run of this."""

import json
import os
import random

import pytest
import yaml

from tests.robustness.inputs import INPUTS, read

ROUNDS = int(os.environ.get("LINEAGE_GATE_FUZZ_ROUNDS", "12"))
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, float("inf"), float("nan")),
    *("", " ", ".", "a.b", "a.b.c.d", "*", "[", "../x", "/", "\0", "\n", "\ud800", "{{", "select", "model.orders"),
    *([], [None], [1], [""], [[]], [{}], {}, {"name": None}, {"": ""}, {"a": [{}]}),
]
SCRAPS = [
    *(bytes([byte]) for byte in b"\"'{}[](),;:\\\n\r\t\0&*!|#-\xff\x81"),
    *(b"\xff\xfe", b"\x1f\x8b", b"null", b"1e999", b"9" * 5000, b"[" * 2000, b"\\ud800", b"{%", b"<<: ", b"\n---\n"),
]


def slots(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots(holder[key])


def with_odd_values(data, path, chance):
    """Still well-formed, so that the damage gets past the parser."""
    is_yaml = path.endswith(".yml")
    lines = data.splitlines() if path.endswith(".jsonl") else [data]
    documents = [(yaml.safe_load if is_yaml else json.loads)(line) for line in lines]
    places = list(slots(documents))
    holder, key = chance.choice(places)
    action = chance.random()
    if action < 0.15 and isinstance(holder, dict):
        del holder[key]
    elif action < 0.25 and isinstance(holder, dict):
        holder[chance.choice([value for value in ODD_VALUES if isinstance(value, str)])] = holder.pop(key)
    elif action < 0.45:
        other, other_key = chance.choice(places)
        holder[key] = json.loads(json.dumps(other[other_key]))
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return "\n".join(map(yaml.safe_dump if is_yaml else json.dumps, documents)).encode()


def with_odd_bytes(data, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        rest = chance.choice([data[start:], data[start + 1 :], data[chance.randrange(len(data) + 1) :], b""])
        data = data[:start] + chance.choice([b"", *SCRAPS]) + rest
    return data


@pytest.mark.parametrize("kind", INPUTS)
def test_damaged_input(folder, kind):
    path = INPUTS[kind].path
    whole, outcomes, faults = (folder / path).read_bytes(), set(), {}
    for number in range(ROUNDS):
        chance = random.Random(f"{kind} {number}")
        by_value = number % 3 and not path.endswith((".sql", ".csv"))
        (folder / path).write_bytes(with_odd_values(whole, path, chance) if by_value else with_odd_bytes(whole, chance))
        result = read(kind, folder)
        outcomes.add(result)
        if "report this" in result.out + result.err or (result.code == 2 and not result.err.startswith("error: ")):
            faults.setdefault(result.err[-700:], number)
    assert faults == {}
    assert len(outcomes) > 1, "the damage never reached the reader"
