"""An outline gives what parsing the whole file gives: the document, its lines, the names, and the errors."""

import pytest

from tests.slices.yaml_texts import outline_disagreement, random_text


def test_an_outline_reads_as_the_whole_file():
    outcomes = {text: outline_disagreement(text) for text in map(random_text, range(1500))}
    assert {text: fault for text, (_, fault) in outcomes.items() if fault} == {}
    ways = [way for way, _ in outcomes.values()]
    assert min(ways.count(way) for way in ("cut up", "parsed whole", "refused")) > len(ways) / 10


@pytest.mark.parametrize("text", ["models:\n  - name: m\n  -"])
def test_a_text_that_was_once_misread(text):
    assert outline_disagreement(text)[1] == ""
