"""Findings where LookML spreads one field over views and files, with `extends`, refinements and explores."""

from textwrap import dedent

import pytest

from tests.support.cli import run
from tests.support.projects import write

FILES = {
    "lineage-gate.yml": "dialect: duckdb\n",
    "orders.sql": "select id, amount, channel, customer_id, created from raw.shop_orders\n",
    "customers.sql": "select id, region from raw.shop_customers\n",
    "report.sql": "select o.id from orders o join customers c on c.id=1\n",
    "lk/shop.model.lkml": """\
        connection: "x"
        include: "*.view.lkml"
        include: "*.dashboard.lookml"
        explore: orders {
          join: customers {
            relationship: many_to_one
            sql_on: ${orders.customer_id} = ${customers.id} ;;
          }
        }
        """,
    "lk/orders.view.lkml": """\
        view: orders {
          sql_table_name: analytics.orders ;;
          dimension: id { primary_key: yes }
          dimension: customer_id {}
          dimension: amount {
            sql: ${TABLE}.amount ;;
          }
          dimension_group: created {
            type: time
            timeframes: [raw, date, week, month]
            sql: ${TABLE}.created ;;
          }
          dimension_group: lost {
            type: time
            timeframes: [raw, date]
            sql: ${TABLE}.lost ;;
          }
          measure: takings {
            type: sum
            sql: ${amount} ;;
          }
          dimension: stale {
            sql: ${TABLE}.gone ;;
          }
          dimension: dangling {
            sql: ${nothing} ;;
          }
          measure: top {
            type: max
            sql: ${id} ;;
          }
        }
        """,
    "lk/kid.view.lkml": """\
        include: "orders.view"
        view: kid {
         extends: [orders]
        }
        """,
    "lk/ref.view.lkml": """\
        include: "orders.view"
        view: +orders {
         dimension: channel {}
         dimension: oldie { sql: ${TABLE}.oldie ;; }
         measure: top { type: min }
        }
        """,
    "lk/customers.view.lkml": """\
        view: customers {
         sql_table_name: analytics.customers ;;
         dimension: id { primary_key: yes }
         dimension: region {}
        }
        """,
    "lk/fin.dashboard.lookml": """\
        - dashboard: fin
          title: Finance overview
          elements:
          - name: daily
            title: Daily takings
            model: shop
            explore: orders
            type: looker_line
            fields: [orders.created_date, orders.takings]
          - name: reg
            title: By region
            model: shop
            explore: orders
            type: looker_line
            fields: [customers.region, orders.top]
            limit: 10
        """,
}
VIEW, MODEL, REFINEMENT = "lk/orders.view.lkml", "lk/shop.model.lkml", "lk/ref.view.lkml"
JOIN = dedent(FILES[MODEL]).partition("explore: orders {")[2].removesuffix("}\n")
GARBLED = [
    (VIEW, "measure: takings {", "measure: takings {{"),
    (REFINEMENT, "channel {}", "channel {{"),
    (MODEL, "join: customers {", "join customers {"),
    ("lk/fin.dashboard.lookml", "orders.takings]", "orders.takings"),
]


@pytest.fixture
def check(tmp_path):
    def checked(*edits, backwards=False, earlier=()):
        """An edit is a path, a text and what replaces it. With no text, that is the whole file."""
        files = {path: dedent(text) for path, text in FILES.items()}
        for side, steps in (("a", earlier), ("b", edits)):
            for path, old, new in steps:
                assert not old or old in files[path]
                files[path] = files[path].replace(old, new) if old else new
            write(tmp_path / side, files)
        result = run("check", *(("b", "a") if backwards else ("a", "b")), "--no-cache", cwd=tmp_path)
        return [line.strip() for line in result.out.splitlines()]

    return checked


def breaking(lines):
    return [line.removeprefix("breaking: ") for line in lines if line.startswith("breaking: ")]


def test_an_inherited_field_breaks_once(check):
    lines = check((VIEW, "${amount}", "${amuont}"))
    assert [line.partition(":")[0] for line in breaking(lines)] == ["orders.takings is broken"]
    assert {"breaks Daily takings on Finance overview", "breaks field kid.takings"} <= {*lines}


def test_a_dropped_join_key_breaks_only_the_charts_that_go_through_the_join(check):
    lines = check(("orders.sql", "customer_id, ", ""))
    assert breaking(lines) == ["removed column orders.customer_id [column-removed]"]
    assert {"breaks By region on Finance overview", "breaks joins or filters of shop::orders"} <= {*lines}


def test_a_removed_join_is_blamed_for_the_chart_that_needs_it(check):
    assert check((MODEL, JOIN, ""))[:3] == [
        "breaking: removed the join to customers in explore shop::orders [column-removed]",
        "at lk/shop.model.lkml:5",
        "breaks By region on Finance overview",
    ]


def test_a_removed_view_names_its_charts(check):
    assert any("By region on Finance overview" in line for line in check(("lk/customers.view.lkml", "", None)))


def test_a_measure_that_follows_a_renamed_field_is_unchanged_beside_old_faults(check):
    lines = check((VIEW, "dimension: amount", "dimension: total"), (VIEW, "${amount}", "${total}"))
    assert breaking(lines) == ["renamed field orders.amount => total [column-renamed]"]


@pytest.mark.parametrize(
    "edit",
    [
        ("lk/heir.view.lkml", "", 'include: "orders.view"\nview: heir { extends: [orders] }'),
        (MODEL, "explore: orders {", "explore: sold { from: orders }\nexplore: orders {"),
        (VIEW, "[raw, date]", "[raw, date, year]"),
    ],
)
def test_old_faults_stay_old(check, edit):
    assert check(edit)[-1] == "Lineage check passed: 1 change, 0 breaking."


def test_a_field_that_is_broken_in_one_branch_only_is_still_protected(check):
    sql = "{% if _user_attributes['team'] == 'a' %} ${TABLE}.gone {% else %} ${TABLE}.id {% endif %}"
    lines = check((VIEW, "  measure: top", f"  dimension: half {{\n sql: {sql} ;;\n}}\n  measure: top"), backwards=True)
    assert breaking(lines) == ["removed field orders.half [column-removed]"]


def test_a_fields_sort_key_goes_with_it(check):
    edit = (VIEW, "  measure: top", "  dimension: day {\n sql: 1 ;;\n order_by_field: id\n}\n  measure: top")
    assert breaking(check(edit, backwards=True)) == ["removed field orders.day [column-removed]"]


def test_a_second_reference_to_a_missing_field_is_new(check):
    lines = check((VIEW, "  measure: top", "  dimension: second {\n sql: ${nothing} ;;\n}\n  measure: top"))
    assert [line.partition(":")[0] for line in breaking(lines)] == ["orders.second is broken"]


@pytest.mark.parametrize("edit", GARBLED)
def test_a_syntax_error_is_the_only_finding_and_mending_it_passes(check, edit):
    assert [line.partition(":")[0] for line in breaking(check(edit))] == [f"{edit[0]} can no longer be read"]
    assert check(edit, backwards=True)[-1].startswith("Lineage check passed")


DASHBOARD = "lk/fin.dashboard.lookml"
STALE = "dimension: stale {\n    sql: ${TABLE}.gone ;;\n  }"
USER = "dimension: user { sql: ${stale} ;; }"
WITH_USER = (VIEW, "  measure: top", f"  {USER}\n  measure: top")
STALE_TILE = (DASHBOARD, "orders.top]", "orders.top, orders.nope]")


@pytest.mark.parametrize(
    ("earlier", "edits", "broken"),
    [
        ([], [(VIEW, STALE, "measure: fresh { type: sum sql: ${TABLE}.gone ;; }")], "orders.fresh"),
        ([], [(VIEW, STALE, ""), (VIEW, "${TABLE}.amount", "${TABLE}.gone")], "orders.amount"),
        ([WITH_USER], [(VIEW, USER, ""), (VIEW, "${amount}", "${stale}")], "orders.takings"),
        ([WITH_USER], [(VIEW, USER, ""), (DASHBOARD, "orders.takings", "orders.stale")], "Looker chart Daily takings"),
        ([], [(VIEW, "n: stale", "n: old"), (DASHBOARD, "orders.top", "orders.old")], "Looker chart By region"),
        (
            [STALE_TILE],
            [(DASHBOARD, "name: reg", "name: r"), (DASHBOARD, ", orders.nope", ""), (DASHBOARD, "s.takings", "s.nope")],
            "Looker chart Daily takings",
        ),
    ],
)
def test_a_fault_that_goes_excuses_no_other(check, earlier, edits, broken):
    assert [line.partition(":")[0] for line in breaking(check(*edits, earlier=earlier))] == [f"{broken} is broken"]


@pytest.mark.parametrize(
    ("earlier", "edit"),
    [
        ([], (VIEW, "dimension: stale", "dimension: outdated")),
        ([WITH_USER], (VIEW, "dimension: user", "dimension: reader")),
        ([STALE_TILE], (DASHBOARD, "name: reg", "name: regions")),
        ([(DASHBOARD, "orders.top", "orders.stale")], (DASHBOARD, "name: reg", "name: regions")),
    ],
)
def test_a_fault_stays_old_under_a_new_name(check, earlier, edit):
    assert check(edit, earlier=earlier)[-1].startswith("Lineage check passed")


def test_mending_a_file_does_not_hide_a_dropped_column(check):
    path, sound, garbled = GARBLED[0]
    lines = check((path, garbled, sound), ("orders.sql", "amount, ", ""), earlier=GARBLED[:1])
    assert [line.partition(":")[0] for line in breaking(lines)] == ["orders.amount is broken"]


def test_a_removal_says_where_to_mend_what_it_breaks(check):
    assert f"note: Mend or remove what still names it, at {VIEW}:5." in check(("orders.sql", "amount, ", ""))


def test_a_waiver_covers_only_the_charts_that_its_reviewer_saw_break(check, tmp_path):
    rename, follow = (VIEW, "measure: takings", "measure: sales"), (DASHBOARD, "orders.takings", "orders.sales")
    accept = ("accept", "a", "b", "--project", "b", "--no-cache")
    check(rename, follow)
    assert run(*accept, "--reason", "Renamed", cwd=tmp_path).code == 0
    assert any("is outdated: the change now also reaches exposure." in line for line in check(rename))
    assert run(*accept, "--renew", cwd=tmp_path).code == 0
    assert check(rename)[-1].startswith("Lineage check passed")
    assert check(rename, follow)[-1].startswith("Lineage check passed")
