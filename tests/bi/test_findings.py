"""What a check, `doctor` and `impact` say about views, charts and dashboards, whatever the tool."""

from textwrap import dedent

import pytest

from lineage_gate.model import name_of
from lineage_gate.readers import semantic
from lineage_gate.report import FORMATS
from tests.bi.toy import ToyReader
from tests.support.cli import run
from tests.support.projects import write

FILES = {
    "lineage-gate.yml": "dialect: duckdb\n",
    "orders.sql": "select id, amount, channel, region, created from raw.shop_orders\n",
    "report.sql": "select id from orders\n",
    "bi/orders.toy": """\
        view orders analytics.orders
        dimension amount amount
        measure takings sum(@amount)
        measure tally sum(id)
        group created created
        dimension stale gone
        measure stale_sum sum(@stale)
        """,
    "bi/sales.toy": """\
        view sales analytics.orders
        listed channel channel
        listed region region
        listed vanished vanished
        """,
    "bi/charts.toy": """\
        chart c1 Daily takings: orders.takings orders.created_date
        chart c2 Order count: orders.tally
        chart c3 By region: sales.region
        chart c4 Old news: orders.stale
        dashboard d1 Finance overview: c1 c2
        """,
}
FILES = {path: dedent(text) for path, text in FILES.items()}
DROP_AMOUNT = ("orders.sql", "amount, ", "")
AVERAGE = ("bi/orders.toy", "sum(id)", "avg(id)")
GARBLE = ("bi/orders.toy", "measure tally", "maesure tally")


@pytest.fixture(autouse=True)
def toy_reader(monkeypatch):
    monkeypatch.setattr(semantic, "SEMANTIC_READERS", (*semantic.SEMANTIC_READERS, ToyReader))


def edited(*edits):
    """An edit is a path, a text and what replaces it. With no text it appends, and None deletes the file."""
    files = dict(FILES)
    for path, old, new in edits:
        assert not old or old in files[path]
        files[path] = files[path].replace(old, new) if old else new and f"{files.get(path, '')}{new}\n"
    return {path: text for path, text in files.items() if text}


@pytest.fixture
def check(tmp_path):
    def checked(*edits, before=(), words=(), command="check"):
        write(tmp_path / "old", edited(*before))
        write(tmp_path / "new", edited(*edits))
        return run(command, "../old", ".", "--no-cache", *words, cwd=tmp_path / "new")

    return checked


@pytest.fixture
def ask(tmp_path):
    return lambda *words: run(*words, "--no-cache", cwd=write(tmp_path, FILES))


def summary(result):
    """Each finding as its rule and place, after `!` if it is breaking."""
    marks = {"breaking": "!", "non-breaking": ""}
    return [
        f"{marks[own['severity']]}{own['rule']} {name_of(own['node'])} {own['column'] or ''}".strip()
        for own in result.json["findings"]
    ]


CASES = {
    "a dropped column is one finding": ([DROP_AMOUNT], ["!column-removed orders amount"]),
    "another edit to the view still shows": (
        [DROP_AMOUNT, AVERAGE],
        ["!column-changed orders tally", "!column-removed orders amount"],
    ),
    "a renamed column": ([("orders.sql", "amount,", "amount as total,")], ["!column-renamed orders amount"]),
    "a renamed column that the view follows": (
        [("orders.sql", "amount,", "amount as total,"), ("bi/orders.toy", "amount amount", "amount total")],
        ["rerouted orders", "column-renamed orders amount"],
    ),
    "a removed model": (
        [("orders.sql", "", None), ("report.sql", "", None)],
        ["!node-removed orders", "!node-removed report"],
    ),
    "a misspelt column": (
        [("bi/orders.toy", "amount amount", "amount amuont"), AVERAGE],
        ["!broken-reference orders amount", "!column-changed orders tally"],
    ),
    "a second field names the missing column": (
        [("bi/orders.toy", "", "dimension also gone")],
        ["!broken-reference orders also", "column-added orders also"],
    ),
    "a new measure over a broken field": (
        [("bi/orders.toy", "", "measure top max(@stale)")],
        ["!broken-reference orders top", "column-added orders top"],
    ),
    "a new view copies a broken field": (
        [("bi/copy.toy", "", "view copy analytics.orders\n\n\n\n\ndimension stale gone")],
        ["!broken-reference copy stale", "node-added copy"],
    ),
    "a new chart of a broken field": (
        [("bi/charts.toy", "", "chart c5 New: orders.stale")],
        ["!broken-reference c5", "node-added c5"],
    ),
    "a broken chart under another id": ([("bi/charts.toy", "c4", "c9")], ["node-removed c4", "node-added c9"]),
    "a moved file": ([("bi/orders.toy", "", None), ("bi/moved.toy", "", f"\n\n{FILES['bi/orders.toy']}")], []),
    "a view extends one with a broken field": ([("bi/more.toy", "", "child more orders")], ["node-added more"]),
    "a broken field is mended": ([("bi/orders.toy", "stale gone", "stale id")], ["column-changed orders stale"]),
    "its column comes back": ([("orders.sql", "id,", "id, gone,")], ["column-added orders gone"]),
    "broken fields are removed": (
        [("bi/orders.toy", "dimension stale gone\nmeasure stale_sum sum(@stale)\n", "")],
        ["column-removed orders stale", "column-removed orders stale_sum"],
    ),
    "a dimension group is edited": (
        [("bi/orders.toy", "created created", "created created + 1")],
        ["!column-changed orders created_date"],
    ),
    "a dimension group is removed": (
        [("bi/orders.toy", "group created created\n", "")],
        ["!column-removed orders created_date"],
    ),
    "a listed column is dropped": ([("orders.sql", "channel, ", "")], ["column-removed orders channel"]),
    "a listed column changes": (
        [("orders.sql", "channel,", "upper(channel) as channel,")],
        ["column-changed orders channel"],
    ),
    "the list changes": ([("bi/sales.toy", "channel channel", "other other")], []),
    "a listed column in use is dropped": ([("orders.sql", "region, ", "")], ["!column-removed orders region"]),
    "also from the list": (
        [("orders.sql", "region, ", ""), ("bi/sales.toy", "listed region region\n", "")],
        ["!column-removed orders region"],
    ),
    "only from the list": ([("bi/sales.toy", "listed region region\n", "")], ["!column-removed sales region"]),
    "together with its chart": (
        [("orders.sql", "region, ", ""), ("bi/charts.toy", "chart c3 By region: sales.region\n", "")],
        ["node-removed c3", "column-removed orders region"],
    ),
    "while its chart moves on": (
        [("orders.sql", "region, ", ""), ("bi/charts.toy", "sales.region", "sales.channel")],
        ["settings-changed c3", "column-removed orders region"],
    ),
    "a listed column in use changes": (
        [("orders.sql", "region,", "upper(region) as region,")],
        ["!column-changed orders region"],
    ),
    "a chart starts to use a stale entry": (
        [("bi/charts.toy", "sales.region", "sales.vanished")],
        ["!broken-reference c3", "settings-changed c3"],
    ),
    "a chart names no field": (
        [("bi/charts.toy", "orders.tally", "orders.nothing")],
        ["!broken-reference c2", "settings-changed c2"],
    ),
    "a new title": ([("bi/charts.toy", "Daily takings", "Takings")], []),
    "a field that a chart uses is removed": (
        [("bi/orders.toy", "measure tally sum(id)\n", "")],
        ["!column-removed orders tally"],
    ),
    "a renamed field that its chart follows": (
        [("bi/orders.toy", "tally", "total"), ("bi/charts.toy", "tally", "total")],
        ["!column-renamed orders tally", "settings-changed c2"],
    ),
    "a renamed view keeps its old faults": (
        [("bi/orders.toy", "view orders", "view sold"), ("bi/charts.toy", "orders.", "sold.")],
        [
            "!node-removed orders",
            "settings-changed c1",
            "settings-changed c2",
            "settings-changed c4",
            "node-added sold",
        ],
    ),
    "a dashboard goes with its tiles": (
        [
            (
                "bi/charts.toy",
                FILES["bi/charts.toy"],
                "chart c3 By region: sales.region\nchart c4 Old news: orders.stale",
            )
        ],
        ["node-removed d1"],
    ),
    "a chart goes and its dashboard keeps it": (
        [("bi/charts.toy", "chart c2 Order count: orders.tally\n", "")],
        ["!node-removed c2"],
    ),
    "a file becomes unreadable": ([GARBLE], ["!edit-unchecked bi/orders.toy"]),
}


@pytest.mark.parametrize(("edits", "expected"), CASES.values(), ids=CASES)
def test_findings(check, edits, expected):
    assert summary(check(*edits, words=["--format", "json"])) == expected


def test_a_dropped_column_names_what_it_breaks_at_the_edit(check):
    assert check(DROP_AMOUNT).out.splitlines()[:4] == [
        "breaking: removed column orders.amount [column-removed]",
        "  at orders.sql:1",
        "  breaks Daily takings on Finance overview",
        "  breaks fields orders.takings, orders.amount",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_titles_and_fields_and_no_old_faults(check, format):
    out = check(DROP_AMOUNT, words=["--format", format]).out
    assert all(words in out for words in ("Daily takings", "Finance overview", "orders.takings"))
    assert not any(words in out for words in ("Order count", "stale", "fully analysed"))


@pytest.mark.parametrize("format", FORMATS)
def test_a_title_is_only_text(check, format):
    title = ("bi/charts.toy", "Daily takings", "\x1b[2J ##[error] <img src=x> @all")
    out = check(DROP_AMOUNT, title, before=[title], words=["--format", format]).out
    assert "\x1b" not in out
    assert "##[error]" not in out
    assert format != "markdown" or "`\\x1b[2J ##[\\error] <img src=x> @all`" in out


def test_timeframes_count_as_one_field_and_long_lists_are_cut(check):
    charts = ("bi/many.toy", "", "\n".join(f"chart m{number} Chart {number}: orders.tally" for number in range(9)))
    out = check(("orders.sql", "shop_orders", "shop_orders where id > 0"), charts, before=[charts]).out
    assert "changes Daily takings, Order count on Finance overview\n" in out
    assert "changes By region, Chart 0, Chart 1, Chart 2 and 7 more charts\n" in out
    assert "changes fields orders.tally, orders.takings, orders.created_date (+7 timeframes)," in out


def test_a_fault_in_an_unedited_view_is_placed_at_the_edit(check):
    star = ("orders.sql", "id, amount, channel, region, created", "*")
    findings = check(before=[star], words=["--format", "json"]).json["findings"]
    assert findings
    assert {own["path"] for own in findings} == {"orders.sql"}


def test_the_fields_that_go_with_a_column_are_part_of_its_finding(check):
    target = ("lineage-gate.yml", "", "targets: [orders]")
    fields = ("bi/orders.toy", "dimension amount amount\nmeasure takings sum(@amount)\nmeasure tally sum(id)\n", "")
    result = check(DROP_AMOUNT, fields, target, before=[target], words=["--format", "json"])
    assert summary(result) == ["!column-removed orders tally", "!column-removed orders amount"]
    assert "removed field orders.takings" in result.json["findings"][1]["notes"][0]


def test_a_list_leaves_a_column_with_no_other_reader_protected(check):
    below = [("orders.sql", "raw.shop_orders", "base"), ("base.sql", "", FILES["orders.sql"])]
    assert check(*below, ("base.sql", "channel,", "upper(channel) as channel,"), before=below).code == 1


def test_accept_covers_a_dropped_column_with_all_that_it_breaks(check):
    assert check(DROP_AMOUNT, command="accept", words=["--reason", "Retired"]).code == 0
    assert check(DROP_AMOUNT).code == 0
    assert check(DROP_AMOUNT, ("bi/orders.toy", "", "dimension again amount")).code == 1


def test_accept_takes_a_broken_chart_by_its_title(check):
    edit = ("bi/charts.toy", "orders.tally", "orders.nothing")
    check(edit, command="accept", words=["--reason", "Soon there", "--only", "Order count"])
    assert check(edit).code == 0


def test_a_removal_that_the_config_lets_pass_still_fails_for_what_it_breaks(check):
    rules = ("lineage-gate.yml", "", "rules: {column-removed: non-breaking}")
    assert check(DROP_AMOUNT, rules, before=[rules]).code == 1


def test_the_team_policy_blocks_a_broken_field_and_a_changed_one_only_if_it_is_protected(check):
    assert check(AVERAGE, words=["--policy", "team"]).code == 0
    protect = ("lineage-gate.yml", "", "protect: [exposure.d1]")
    assert "Finance overview, which `protect`" in check(AVERAGE, before=[protect], words=["--policy", "team"]).out
    assert check(DROP_AMOUNT, words=["--policy", "team"]).code == 1


def test_a_syntax_error_leads_the_report(check):
    assert check(GARBLE, ("report.sql", "id", "id + 1 as id")).out.splitlines()[:2] == [
        "breaking: bi/orders.toy can no longer be read: `maesure` is no keyword. Correct it [edit-unchecked]",
        "  at bi/orders.toy:4",
    ]


def test_mending_a_file_passes_with_the_old_faults_in_it(check):
    assert check(before=[GARBLE]).code == 0
    assert check(("bi/sales.toy", "", "dimension fresh nothing"), before=[GARBLE]).code == 1


def test_a_file_that_stays_unreadable_is_named_with_its_line_and_an_edit_to_it_fails(check):
    result = check(GARBLE, before=[GARBLE])
    assert (result.code, result.out.splitlines()[0]) == (
        0,
        "Not read: bi/orders.toy:4: `maesure` is no keyword. Correct it.",
    )
    result = check(GARBLE, ("bi/orders.toy", "sum(@amount)", "avg(@amount)"), before=[GARBLE])
    assert result.code == 1
    assert "any table" not in result.out


def test_artifacts_give_the_same_findings(check, tmp_path):
    expected = check(DROP_AMOUNT, AVERAGE, ("bi/orders.toy", "", "dimension also gone"), words=["--format", "json"])
    for side in ("old", "new"):
        run("extract", side, "--output", f"{side}.json", "--no-cache", cwd=tmp_path)
    assert run("check", "old.json", "new.json", "--format", "json", cwd=tmp_path).json == expected.json


def test_doctor_lists_the_broken_fields_and_the_share_that_is_traced(ask):
    out = ask("doctor").out
    assert "  bi/orders.toy:6: orders.stale: unknown column `gone`" in out
    assert "vanished" not in out
    assert "Toy: 13 of 16 fields traced to columns (81.2%); 2 broken." in out
    report = ask("doctor", "--format", "json").json
    assert report["bi_fields"] == {"Toy": {"fields": 16, "traced": 13, "broken": 2, "constant": 0, "share": 0.8125}}
    assert [own["field"] for own in report["causes"][0]["diagnostics"]] == ["orders.stale"]


def test_impact_means_the_models_column_and_gives_titles(ask):
    impact = ask("impact", "orders.amount", "--format", "json").json
    assert impact["root"]["artifact_id"] == "model.orders"
    assert [own["label"] for own in impact["consumers"]] == ["Daily takings", "Finance overview"]
    assert impact["not_fully_analysed"] == []
    assert "  Daily takings     chart; in Toy" in ask("impact", "orders.takings").out


@pytest.mark.parametrize("format", ["tree", "json", "dot", "mermaid"])
def test_a_trace_starts_from_a_title_and_shows_titles(ask, format):
    out = ask("lineage", "column", "finance overview", "--format", format).out
    assert all(words in out for words in ("Finance overview", "Daily takings", "takings"))
