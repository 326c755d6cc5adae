"""A node's shape is the same whether it is found on demand or in a whole analysis."""

from itertools import cycle

from tests.slices.shapes import LAYOUTS, differing, shapes_of
from tests.sql.corpus import CASES


def test_the_lineage_cases_have_the_same_shapes_on_demand():
    """Each case takes one layout. `scripts/prove slices` tries all three."""
    shapes = {case.id: shapes_of(case, layout) for case, layout in zip(CASES, cycle(LAYOUTS))}
    assert {case: found for case, own in shapes.items() if (found := differing(own))} == {}
    assert sum(any(node.startswith("model.") for node in own) for own in shapes.values()) > 0.9 * len(CASES)
