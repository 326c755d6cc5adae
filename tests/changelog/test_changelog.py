"""`changelog`, on real git repositories."""

import pytest

from lineage_gate import extract_lineage, lineage_changelog
from tests.support.cli import run
from tests.support.git import Repo, git

STAGING, SPEND = "models/stg_orders.sql", "models/fct_spend.sql"
SHOP = {
    "dbt_project.yml": "name: shop\n",
    STAGING: "select customer_id, amount, region, 1 as idle from raw.orders\n",
    SPEND: "select region, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1\n",
    "models/board.yml": """\
exposures: [{name: board, label: Finance board, type: dashboard, depends_on: ["ref('fct_spend')"]}]
""",
}
AVERAGED = "`revenue` is calculated differently: an average, where it was a sum."


def edited(path, old, new):
    return {path: SHOP[path].replace(old, new)}


AVERAGE, HIGHEST = edited(SPEND, "sum(", "avg("), edited(SPEND, "sum(", "max(")


class Shop(Repo):
    def on(self, day, files=None, message="Edit"):
        return self.commit(files, message, date=f"2030-01-{day:02}T12:00:00Z")

    def accept(self, old, reason):
        assert run("accept", old, "--reason", reason, cwd=self.path).code == 0

    def prune(self, day):
        self.git("rm", "-r", "--quiet", "ci")
        self.on(day, message="Prune")

    def changelog(self, *arguments):
        result = run("changelog", *(arguments or ["v1"]), cwd=self.path)
        assert result.code == 0, result.err
        return result.out


@pytest.fixture
def shop(tmp_path):
    repo = Shop(tmp_path / "shop")
    repo.on(1, SHOP)
    repo.git("tag", "v1")
    return repo


def test_a_change_has_its_date_and_the_reason_of_a_pruned_waiver(shop):
    shop.write(AVERAGE)
    shop.accept("HEAD", "Finance reports the typical order now")
    shop.on(2)
    shop.prune(3)
    shop.on(4, edited(STAGING, "1 as idle", "2 as idle"))
    why = "  - **2030-01-02** · Reason: Finance reports the typical order now"
    assert [line for line in shop.changelog("v1", "HEAD").splitlines() if line] == [
        "# Data changelog",
        "From `v1` to `HEAD`.",
        "## Dashboards",
        "### Finance board",
        f"- It may show other values, because the underlying {AVERAGED}",
        why,
        "## Tables",
        "### `fct_spend`",
        f"- {AVERAGED}",
        why,
    ]


def test_a_later_waiver_covers_its_own_commits_and_no_earlier_one(shop):
    start = shop.on(2, edited(SPEND, "sum(", "min("), "Unreviewed")
    shop.on(3, HIGHEST)
    shop.on(4, AVERAGE)
    shop.accept(start, "Agreed")
    shop.on(5)
    text = shop.changelog()
    assert "**2030-01-02** · From the commit message: Unreviewed" in text
    assert "**2030-01-03** · Reason: Agreed\n  - **2030-01-04** · Reason: Agreed" in text


def test_a_merge_is_one_commit_with_the_waivers_and_title_of_its_branch(shop):
    shop.git("switch", "--quiet", "--create", "develop")
    shop.write(AVERAGE)
    shop.accept("HEAD", "Agreed")
    shop.on(2)
    shop.prune(3)
    shop.on(4, edited(STAGING, "raw.orders", "raw.orders where amount > 0"))
    shop.git("switch", "--quiet", "main")
    message = "Merge pull request #7 from shop/develop\n\nLeave out refunds"
    git(shop.path, "merge", "--quiet", "--no-ff", "develop", "--message", message, date="2030-01-09T12:00:00Z")
    text = shop.changelog()
    assert f"{AVERAGED}\n  - **2030-01-09** · Reason: Agreed" in text
    assert "“orders” data has fewer rows.\n  - **2030-01-09** · From the commit message: Leave out refunds" in text
    assert "stg_orders" not in text


def test_a_reverted_change_is_not_told_as_one_that_stands(shop):
    shop.on(2, AVERAGE)
    shop.on(5, SHOP)
    text = shop.changelog()
    assert "calculated differently" not in text
    assert "From 2030-01-02 to 2030-01-05, other figures may have shown in Finance board and `fct_spend`." in text
    shop.on(6, HIGHEST)
    assert "2030-01-02" not in shop.changelog()


def test_a_revert_is_told_beside_a_change_that_stands(shop):
    shop.on(2, AVERAGE)
    shop.on(3, SHOP | edited(STAGING, "raw.orders", "raw.orders where amount > 0"))
    assert "From 2030-01-02 to 2030-01-03, other figures" in shop.changelog()


def test_a_change_keeps_its_date_when_its_model_or_column_is_renamed(shop):
    shop.on(2, AVERAGE, "Average")
    moved = "{{ config(alias='fct_spend') }}" + AVERAGE[SPEND]
    shop.on(3, {SPEND: None, "models/spend.sql": moved, "models/board.yml": None})
    assert f"{AVERAGED}\n  - **2030-01-02** · From the commit message: Average" in shop.changelog()
    shop.on(4, {"models/spend.sql": moved.replace("revenue", "typical")}, "Rename")
    assert "message: Average\n  - **2030-01-04** · From the commit message: Rename" in shop.changelog()


def test_a_commit_that_cannot_be_read_still_dates_its_change(shop):
    shop.on(2, AVERAGE | {"dbt_project.yml": "name: [\n"}, "Average")
    shop.on(3, {"dbt_project.yml": "name: shop\n"})
    text = shop.changelog()
    assert f"{AVERAGED}\n  - **2030-01-02** · From the commit message: Average" in text
    assert "2 commits could not be read" in text


def test_the_limit_leaves_earlier_changes_without_a_date(shop):
    shop.on(2, AVERAGE)
    shop.on(3, {"models/fct_new.sql": "select 1 as one\n"})
    text = shop.changelog("v1", "-n", "1")
    assert [part in text for part in (AVERAGED, "2030-01-02", "before the last 1 commit")] == [True, False, True]
    assert "- **2030-01-03** · New table `fct_new`." in text
    assert "have no date" not in shop.changelog("v1", "-n", "2")


def test_a_shallow_clone_says_what_to_fetch(shop, tmp_path):
    shop.on(2, AVERAGE)
    shop.on(3, HIGHEST)
    git(tmp_path, "clone", "--quiet", "--depth=1", shop.path.as_uri(), "clone")
    lacking = run("changelog", "v1", cwd=tmp_path / "clone")
    assert (lacking.code, "shallow" in lacking.err) == (2, True)
    git(tmp_path / "clone", "fetch", "--quiet", "--depth=1", "origin", "tag", "v1")
    cut = run("changelog", "v1", cwd=tmp_path / "clone")
    assert ("history is incomplete" in cut.out, "--unshallow" in cut.err, "highest" in cut.out) == (True, True, True)


def test_edits_that_are_not_committed_and_sides_with_no_history(shop):
    old = extract_lineage(shop.path)
    shop.write(AVERAGE)
    shop.accept("HEAD", "Agreed")
    assert "**Not committed yet** · Reason: Agreed" in shop.changelog()
    text = lineage_changelog(old, project=shop.path)
    assert ("There are no dates" in text, f"{AVERAGED}\n  - Reason: Agreed" in text) == (True, True)


def test_a_change_with_many_readers_is_told_once(shop):
    marts = {
        f"models/fct_{n}.sql": f"select amount as paid, {n} as n from {{{{ ref('stg_orders') }}}}" for n in range(9)
    }
    start = shop.on(2, marts | {SPEND: None, "models/board.yml": None})
    shop.on(3, edited(STAGING, "amount,", "amount / 100 as amount,"))
    text = shop.changelog(start)
    assert text.count("calculated") == text.count("- `paid` is calculated differently: divided by 100.") == 1
    assert "- `fct_8`: `paid`" in text


def test_charts_are_named_under_their_dashboard(shop):
    looker = {
        "looker/shop.model.lkml": """\
explore: spend {}
view: spend {
  sql_table_name: fct_spend ;;
  dimension: region { sql: ${TABLE}.region ;; }
  measure: total { type: sum sql: ${TABLE}.revenue ;; }
}
""",
        "looker/sales.dashboard.lookml": """\
- dashboard: sales
  title: Sales
  elements:
    - {name: a, title: Total, model: shop, explore: spend, fields: [spend.total]}
    - {name: b, title: Regions, model: shop, explore: spend, fields: [spend.region]}
""",
    }
    start = shop.on(2, looker)
    shop.on(3, AVERAGE)
    text = shop.changelog(start)
    assert ("### Sales\n\n- The chart “Total” may show other values" in text, "Regions" in text) == (True, False)


def test_what_is_deprecated_is_listed_and_so_is_its_removal(shop):
    shop.on(2, {"models/spend.yml": "models: [{name: fct_spend, deprecation_date: 2030-01-05}]"})
    assert "- `fct_spend` may be removed from 2030-01-05 on. It still feeds Finance board." in shop.changelog()
    shop.on(6, {"models/spend.yml": None, "models/board.yml": None, SPEND: None})
    assert "### `fct_spend`\n\n- It is gone.\n  - **2030-01-06**" in shop.changelog("HEAD~")


def test_a_refactor_is_left_out(shop):
    shop.on(2, {SPEND: "select region, sum(amount) as revenue from raw.orders group by 1\n", STAGING: None})
    assert shop.changelog().endswith("Nothing changed for metrics, dashboards or tables.\n")


def test_repository_text_stays_text(shop):
    shop.on(2, AVERAGE | edited("models/board.yml", "Finance board", "'<img src=x>'"), "[a](http://b) @all \x1b[2J")
    text = shop.changelog()
    assert "### `<img src=x>`" in text
    assert "message: `[a](http://b) @all \\x1b[2J`" in text


def test_columns_that_a_star_hands_on_are_told_in_the_table(shop):
    start = shop.on(2, {"models/fct_orders.sql": "select * from {{ ref('stg_orders') }}\n"})
    shop.on(3, edited(STAGING, "1 as idle", "1 as active, tip"))
    text = shop.changelog(start)
    assert "### `fct_orders`\n\n- `idle` is now called `active`." in text
    assert ("`fct_orders` gains `tip`." in text, "stg_orders" in text) == (True, False)
