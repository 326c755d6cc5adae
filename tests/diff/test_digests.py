"""Stored waivers hold these digests. If one changes, users must accept that change again after an upgrade."""

import pytest

from tests.diff.shop import diff

BEFORE = """
select o.customer_id, sum(o.amount) as total
from raw.orders as o left join raw.payments as p on p.order_id = o.id
where o.status = 'paid' group by 1
"""
EDITS = [
    ("sum(", "avg(", "column-changed", "af4834f427b3f8d275f85d5a"),
    ("'paid'", "'open'", "rows-changed", "ffb767a3698157304f4a1c5c"),
    ("left join", "inner join", "rows-changed", "ac8f95cc79cb3d3a1e1762ea"),
    ("as total", "as spent", "column-renamed", "7ff340d100bb1e4ad58ee538"),
    (", sum(o.amount) as total", "", "column-removed", "906b2eccdb89943a1987983a"),
    ("group by 1", "group by (", "model-unverified", "592c47e6788c52e08d5e6df2"),
]


@pytest.mark.parametrize(("old", "new", "rule", "digest"), EDITS)
def test_a_change_keeps_its_digest(tmp_path, old, new, rule, digest):
    [finding] = diff(tmp_path, {"totals": BEFORE}, {"totals": BEFORE.replace(old, new)}).findings
    assert (finding.rule, finding.digest) == (rule, digest)
