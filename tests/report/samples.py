"""Diffs built by hand, so that a report's tests depend on nothing but the report."""

from dataclasses import replace

from lineage_gate.model import (
    Diagnostic,
    Edge,
    EdgeChange,
    Finding,
    Lineage,
    LineageDiff,
    Location,
    Node,
    Place,
    Verdict,
)

HOSTILE = [
    "a\n::error::forged\r::stop-commands::x",
    "  ::error::forged",
    "##[error]forged ###[group] ##vso[task.complete]",
    "a,b: 100%0A",
    "`a` ``b`` ```\n```",
    "a | b \\| c",
    "@octocat @org/team #12 GH-12 :tada: www.example.com https://example.com a@example.com",
    '<img src=x onerror="alert(1)"></details><!-- &amp; <script>',
    "[a](https://example.com) ![b](https://example.com/b.png) **c** _d_ ~~e~~ $f$ [^1]",
    '"] --> x["y"] %%{init: {}}%% end #quot; fa:fa-user',
    "\x1b[31mred\x07 \u202eright \u2028 \x85 \x00 \udc80",
    "direction LR",
    "trailing\\",
]


def lineage(edges=(), about=None, diagnostics=()):
    about = about or {}
    ids = sorted({end for edge in edges for end in (edge.source, edge.target)} | set(about))
    nodes = {one: Node(one, one.partition(".")[2], one.partition(".")[0], about=about.get(one, {})) for one in ids}
    locations = {one: Location(f"models/{node.name}.sql", 1, {}) for one, node in nodes.items()}
    return Lineage({}, nodes, tuple(edges), tuple(diagnostics), {}, locations)


SHOP_EDGES = (
    Edge("source.raw.orders", "amount", "model.totals", "total_spent", "aggregated"),
    Edge("model.totals", "total_spent", "model.customers", "value", "renamed"),
    Edge("model.totals", "total_spent", "model.customers", "tier", "derived"),
    Edge("model.customers", "tier", "model.tiers", "tier", "direct"),
    Edge("model.customers", "value", "metric.monthly_revenue", "value", "metric_source"),
    Edge("model.tiers", None, "exposure.finance_board", None, "rows"),
    Edge("model.tiers", "tier", "exposure.finance_board", None, "filtered"),
)
BOARD = {"owner": "Finance", "label": "Finance board", "url": "https://bi.example.com/boards/7"}
SHOP = lineage(SHOP_EDGES, {"exposure.finance_board": BOARD})

CHANGED = Finding(
    "column-changed",
    "breaking",
    "model.totals",
    "total_spent",
    "changed edge raw.orders.amount -> totals.total_spent: SUM(amount) => AVG(amount)",
    "models/marts/totals.sql",
    4,
    edges=(EdgeChange(SHOP_EDGES[0], "changed"),),
    impact=(
        Place("exposure.finance_board", None),
        Place("metric.monthly_revenue", "value"),
        Place("model.customers", "tier"),
        Place("model.customers", "value"),
        Place("model.tiers", "tier"),
    ),
    before="SUM(amount)",
    after="AVG(amount)",
    digest="1",
)
ADDED = Finding(
    "column-added",
    "non-breaking",
    "model.totals",
    "max_amount",
    "added column totals.max_amount",
    "models/marts/totals.sql",
    5,
    edges=(EdgeChange(Edge("source.raw.orders", "amount", "model.totals", "max_amount", "aggregated"), "added"),),
    digest="2",
)


def verdict(*findings, fail_on="breaking", old=SHOP, new=None, proven=()):
    return Verdict(LineageDiff(findings, old, new or old, proven), fail_on)


def hostile_verdict(text):
    """The text in every place where a repository can put some."""
    model, reader, board = f"model.{text}", f"model.reader {text}", f"exposure.{text}"
    edges = (Edge(model, text, reader, text, "direct"), Edge(reader, text, board, None, "filtered"))
    about = {board: {"owner": text, "label": f"{text} too", "url": f"javascript:{text}"}}
    side = lineage(edges, about, [Diagnostic("parse-error", model, text, text, 3)])
    impact = (Place(board, None), Place(reader, text))
    changes = (EdgeChange(edges[0], "added"),)
    message = f"{text}: {text} => {text}"
    finding = Finding("column-changed", "breaking", model, text, message, text, 2, changes, impact, text, text, (text,))
    others = replace(finding, accepted=text), replace(finding, severity="non-breaking", message=text)
    return verdict(finding, *others, old=side, proven=(reader,))
