import pytest

from tests.diff.shop import SOURCES, diff, reached, verdicts

STAGED = {
    "stg": "select id, customer_id, status, amount from raw.orders",
    "mart": "with o as (select * from @stg) select customer_id, sum(amount) as total from o group by 1",
}
SEEDED = {"seeds/rates.csv": "code,rate,note\nEUR,1.1,a\nGBP,1.3,b\n", "m": "select code, rate from @rates"}
UNPARSED = {
    "stg": "select id, status from raw.orders",
    "odd": "select id from @stg frobnicate by twos",
    "mart": "select id from @odd",
}
INCREMENTAL = """{{{{ config(materialized='incremental') }}}}
    select id, amount from raw.orders
    {{% if is_incremental() %}} where id {} (select max(id) from {{{{ this }}}}) {{% endif %}}"""
BRANCHED = "select id from raw.orders {{% if target.name == 'dev' %}} limit {} {{% endif %}}"


def configured(model, settings):
    return {model: f"{{{{ config({settings}) }}}} {STAGED[model]}"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param(STAGED, {"extra": "select from where"}, ["node-added extra"], id="new-opaque-model"),
        pytest.param(STAGED, {"mart": None}, ["!node-removed mart"], id="target-removed"),
        pytest.param(
            STAGED | SEEDED,
            {"mart": None, "stg": None},
            ["!node-removed mart", "node-removed stg"],
            id="reader-gone-too",
        ),
        pytest.param(
            STAGED,
            {"extra": "select amuont from @stg where false union all select 1 from (select 1 as a) where b"},
            ["!broken-reference extra", "node-added extra"],
            id="new-model-cannot-run",
        ),
        pytest.param(
            STAGED,
            {"stg": "select id, customer_id, upper(status) as status, amount from raw.orders"},
            ["column-changed stg.status"],
            id="unconsumed-behind-star",
        ),
        pytest.param(
            STAGED | {"lineage-gate.yml": "dialect: duckdb\ntargets: [stg]\n"},
            {"stg": "select id, customer_id, upper(status) as status, amount from raw.orders"},
            ["!column-changed stg.status"],
            id="configured-target",
        ),
        pytest.param(
            STAGED,
            {"stg": "select customer_id, id, status, amount from raw.orders"},
            ["columns-reordered stg"],
            id="reordered",
        ),
        pytest.param(STAGED, configured("mart", "alias='other'"), ["!settings-changed mart"], id="alias"),
        pytest.param(STAGED, configured("mart", "materialized='table', tags=['x']"), [], id="table-and-tags"),
        pytest.param(STAGED, configured("mart", "sparkle=3"), ["!edit-unchecked mart"], id="unknown-setting"),
        pytest.param(STAGED, configured("stg", "materialized='ephemeral'"), ["settings-changed stg"], id="ephemeral"),
        pytest.param(
            STAGED, configured("mart", "materialized='ephemeral'"), ["!settings-changed mart"], id="ephemeral-target"
        ),
        pytest.param(
            {"m": "select order_id from raw.payments"},
            {"models/sources.yml": SOURCES.replace("order_id, data_type: integer", "order_id, data_type: INT")},
            [],
            id="type-respelled",
        ),
        pytest.param(
            {"m": "select order_id from raw.payments"},
            {"models/sources.yml": SOURCES.replace("order_id, data_type: integer", "order_id, data_type: text")},
            ["!type-changed raw.payments.order_id"],
            id="type-changed",
        ),
        pytest.param(SEEDED, {"seeds/rates.csv": "code,rate,note\nGBP,1.3,b\nEUR,1.1,a\n"}, [], id="seed-shuffled"),
        pytest.param(
            SEEDED,
            {"seeds/rates.csv": "code,rate,note\nEUR,1.3,a\nGBP,1.1,b\n"},
            ["!seed-data-changed rates.rate"],
            id="seed-values-swapped",
        ),
        pytest.param(
            SEEDED,
            {"seeds/rates.csv": "code,rate,note\nEUR,1.1,a\nGBP,1.3,c\n"},
            ["seed-data-changed rates.note"],
            id="seed-value-unread",
        ),
        pytest.param(
            SEEDED, {"seeds/rates.csv": "code,rate,note\nEUR,1.1,a\n"}, ["!seed-data-changed rates"], id="seed-row-gone"
        ),
        pytest.param(
            SEEDED,
            {"seeds/rates.csv": "code,note\nEUR,a\nGBP,b\n"},
            ["!broken-reference m", "!column-removed rates.rate"],
            id="seed-column-gone",
        ),
        pytest.param(
            {"m": INCREMENTAL.format(">")},
            {"m": INCREMENTAL.format(">=")},
            ["!rows-changed m"],
            id="incremental-branch",
        ),
        pytest.param(
            {"m": INCREMENTAL.format(">")},
            {"m": INCREMENTAL.format(">").replace(", amount", "{% if not is_incremental() %}, amount{% endif %}")},
            ["!column-removed m.amount"],
            id="column-lost-on-incremental-runs",
        ),
        pytest.param(
            configured("stg", "materialized='incremental', unique_key='id'") | {"mart": STAGED["mart"]},
            {
                "stg": "{{ config(materialized='incremental', unique_key='id') }} "
                + STAGED["stg"].replace("id,", "-id as id,", 1)
            },
            ["!column-changed stg.id"],
            id="merge-key-that-nothing-reads",
        ),
        pytest.param(
            STAGED,
            {"mart": STAGED["mart"].replace("customer_id,", "customer_id, upper(status) as status,")},
            ["!broken-reference mart"],
            id="column-missing-from-the-grouping",
        ),
        pytest.param({"m": BRANCHED.format(5)}, {"m": BRANCHED.format(6)}, ["branch-unchecked m"], id="other-branch"),
        pytest.param(
            STAGED | {"packages.yml": "packages: [{package: dbt-labs/dbt_utils, version: 1.1.0}]"},
            {"packages.yml": "packages: [{package: dbt-labs/dbt_utils, version: 1.3.0}]"},
            ["packages-changed dbt-labs/dbt_utils"],
            id="package-version",
        ),
        pytest.param(
            {"a": "select 1 as x", "b": "select x from @a"},
            {"a": "select x from @b"},
            ["!broken-reference a", "target-lost b.*"],
            id="cycle",
        ),
    ],
)
def test_rule(tmp_path, before, after, expected):
    assert verdicts(diff(tmp_path, before, after)) == expected


def test_a_column_that_a_reader_only_filters_on_reaches_all_of_that_reader(tmp_path):
    before = STAGED | {"mart": "select id from @stg where status = 'paid'", "top": "select count(*) as n from @mart"}
    after = {"stg": "select id, customer_id, lower(status) as status, amount from raw.orders"}
    (finding,) = diff(tmp_path, before, after).findings
    assert (finding.severity, reached(finding)) == ("breaking", ["mart", "top"])


def test_an_unedited_reader_that_breaks_is_reported_at_its_own_line(tmp_path):
    before = STAGED | {"mart": "select\n  id,\n  status\nfrom @stg"}
    result = diff(tmp_path, before, {"stg": "select id from raw.orders"})
    (broken,) = (finding for finding in result.findings if finding.rule == "broken-reference")
    assert (broken.node, broken.column, broken.path, broken.line) == ("model.mart", None, "models/mart.sql", 3)


class TestOpaque:
    def test_a_comment_or_layout_is_no_edit(self, tmp_path):
        assert verdicts(diff(tmp_path, UNPARSED, {"odd": "-- Hm.\nSELECT id\nfrom @stg frobnicate by twos"})) == []

    def test_an_edit_fails_and_reaches_its_readers(self, tmp_path):
        (finding,) = diff(tmp_path, UNPARSED, {"odd": "select id from @stg frobnicate by threes"}).findings
        assert (finding.rule, finding.severity, reached(finding)) == ("model-unverified", "breaking", ["mart"])

    def test_it_counts_as_reading_every_column(self, tmp_path):
        result = diff(tmp_path, UNPARSED, {"stg": "select id, lower(status) as status from raw.orders"})
        assert verdicts(result) == ["!column-changed stg.status"]

    def test_a_new_input_column_matters_only_under_a_star(self, tmp_path):
        wider = {"stg": "select id, status, amount from raw.orders"}
        starred = UNPARSED | {"odd": "select * from @stg frobnicate by twos"}
        assert verdicts(diff(tmp_path / "a", UNPARSED, wider)) == ["column-added stg.amount"]
        assert verdicts(diff(tmp_path / "b", starred, wider)) == ["!model-unverified odd", "column-added stg.amount"]

    def test_a_model_that_stops_parsing_is_the_only_finding(self, tmp_path):
        before = {"stg": "select id, status from raw.orders", "mart": "select * from @stg"}
        assert verdicts(diff(tmp_path, before, {"stg": "select id, (status from raw.orders"})) == [
            "!model-unverified stg"
        ]


class TestOrder:
    SORTED = "select id, status from raw.orders order by id {}"

    def test_a_sort_that_nothing_depends_on_is_no_finding(self, tmp_path):
        before = {"stg": self.SORTED.format("asc"), "mart": "select status, count(*) as n from @stg group by 1"}
        assert verdicts(diff(tmp_path, before, {"stg": self.SORTED.format("desc")})) == []

    def test_a_sort_that_a_later_model_depends_on_is_found_there(self, tmp_path):
        before = {"stg": self.SORTED.format("asc"), "mid": "select * from @stg", "mart": "select id from @mid limit 3"}
        (finding,) = diff(tmp_path, before, {"stg": self.SORTED.format("desc")}).findings
        assert finding.message == "changed rows of mart: it depends on the order of mid, which changed"
