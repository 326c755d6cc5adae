"""What the cache stores comes back the same."""

import copy
import pickle
from collections.abc import Sequence
from dataclasses import dataclass

import orjson
import pytest

from lineage_gate.model import DeclaredColumn, Edge, Mark
from lineage_gate.runtime import codec_for, key_of


@dataclass(frozen=True, slots=True)
class Sample:
    edges: tuple[Edge, ...]
    columns: tuple[DeclaredColumn, ...]
    marks: Sequence[Mark]


@pytest.mark.parametrize("size", [0, 1, 9, 700, 1000])
def test_records_come_back_whether_their_values_recur_or_not(size):
    sample = Sample(
        tuple(Edge(f"model.{i // 3}", None if i % 2 else f"c{i}", "model.x", None, "rows") for i in range(size)),
        tuple(DeclaredColumn(f"c{i}", None if i % 3 else "int", i) for i in range(size)),
        tuple(Mark(i, i // 5, "é\udce9") for i in range(size)),
    )
    codec = codec_for(Sample)
    loaded = codec.load(orjson.loads(orjson.dumps(codec.dump(sample))))
    assert (repr(loaded), tuple(loaded.marks), len(loaded.marks)) == (repr(sample), sample.marks, size)
    assert pickle.loads(pickle.dumps(loaded)) == copy.deepcopy(loaded) == sample


def test_a_key_tells_where_its_parts_end():
    assert len({key_of("ab", "c"), key_of("a", "bc"), key_of("abc"), key_of("abc", "")}) == 4
