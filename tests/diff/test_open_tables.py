"""Sources whose columns are declared in part, or not at all."""

import pytest

from tests.diff.shop import SOURCES, diff, reached, verdicts

THROUGH_STAR = {"stg": "select * from raw.events", "mart": "select kind, sum(weight) as total from @stg group by 1"}
DECLARED_STAR = {"stg": "select * from raw.customers", "mart": "select distinct * from @stg"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param(
            THROUGH_STAR,
            {"mart": "select kind, sum(weight) as total, max(seen_at) as last from @stg group by 1"},
            ["column-added mart.last"],
            id="a-newly-inferred-column-is-no-finding",
        ),
        pytest.param(
            DECLARED_STAR,
            {"extra": "select nickname from raw.customers"},
            ["node-added extra"],
            id="a-source-turns-out-to-be-partial",
        ),
        pytest.param(
            DECLARED_STAR,
            {"models/sources.yml": SOURCES.replace(", {name: country}", "")},
            ["column-removed raw.customers.country"],
            id="undeclaring",
        ),
        pytest.param(
            DECLARED_STAR,
            {"models/sources.yml": SOURCES.replace("{name: country}", "{name: city}, {name: country}")},
            ["column-added raw.customers.city"],
            id="declaring",
        ),
        pytest.param(
            THROUGH_STAR,
            {"models/sources.yml": SOURCES + "        columns: [{name: kind}, {name: weight}]\n"},
            [],
            id="declaring-what-was-inferred",
        ),
        pytest.param(
            THROUGH_STAR,
            {"stg": "select kind, weight from raw.events"},
            ["column-removed stg.*"],
            id="star-to-the-columns-in-use",
        ),
        pytest.param(
            THROUGH_STAR,
            {"stg": "select kind from raw.events"},
            ["!broken-reference mart", "!column-removed stg.weight", "column-removed stg.*"],
            id="star-to-too-few-columns",
        ),
        pytest.param(
            THROUGH_STAR,
            {"stg": "select * replace (weight * 2 as weight) from raw.events"},
            ["!column-changed stg.weight"],
            id="replace-in-a-star",
        ),
        pytest.param(
            THROUGH_STAR,
            {"stg": "select * exclude (secret) from raw.events"},
            ["column-removed stg.secret"],
            id="exclude-an-unread-column",
        ),
        pytest.param(
            {"m": "select * from raw.events"},
            {"m": "select * exclude (secret) from raw.events"},
            ["!column-removed m.secret"],
            id="exclude-in-a-target",
        ),
        pytest.param(
            {"m": "select * exclude (secret) from raw.events"},
            {"m": "select * from raw.events"},
            ["column-added m.secret"],
            id="stop-excluding",
        ),
        pytest.param(
            THROUGH_STAR,
            {"stg": "select *, weight * 2 as double_weight from raw.events"},
            ["column-added stg.double_weight"],
            id="a-column-beside-a-star",
        ),
        pytest.param(
            {"m": "select * from raw.events"},
            {"m": "select kind from raw.events"},
            ["!column-removed m.*"],
            id="a-target-loses-its-star",
        ),
        pytest.param(
            {"m": "select id from analytics.people"},
            {"m": "select id from analytics.staff"},
            ["!rows-changed m"],
            id="another-undeclared-table",
        ),
    ],
)
def test_open_table(tmp_path, before, after, expected):
    assert verdicts(diff(tmp_path, before, after)) == expected


def test_impact_follows_an_inferred_column(tmp_path):
    result = diff(tmp_path, THROUGH_STAR, {"stg": "select * replace (weight * 2 as weight) from raw.events"})
    assert reached(result.findings[0]) == ["mart.total"]


@pytest.mark.parametrize("table", ["raw.events", "@events"])
@pytest.mark.parametrize("selected", ["id", "id, method"])
def test_a_name_that_loses_its_column_does_not_fall_to_an_open_table(tmp_path, table, selected):
    before = {
        "events": "select * from raw.events",
        "paid": "select order_id, method from raw.payments",
        "mart": f"with j as (\nselect e.id,\nmethod from {table} as e join @paid as p on p.order_id = e.id)\n"
        f"select {selected} from j",
    }
    findings = diff(tmp_path, before, {"paid": "select order_id from raw.payments"}).findings
    [broken] = [finding for finding in findings if finding.rule == "broken-reference"]
    assert (broken.node, broken.line, broken.severity) == ("model.mart", 3, "breaking")
    assert "`method` is no longer in paid" in broken.message


@pytest.mark.parametrize(("name", "is_broken"), [("method", True), ("e.method", False)])
def test_an_edited_reader_is_broken_only_while_that_name_is_bare(tmp_path, name, is_broken):
    mart = "with j as (select e.id, {} from raw.events as e join @paid as p on p.order_id = e.id) select id{} from j"
    before = {"paid": "select order_id, method from raw.payments", "mart": mart.format("method", "")}
    after = {"paid": "select order_id from raw.payments", "mart": mart.format(name, ", 1 as one")}
    assert ("!broken-reference mart" in verdicts(diff(tmp_path, before, after))) == is_broken
