"""Why the rows or the query that a table keeps are out of date."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lineage_gate.diff.ledger import Ledger
from lineage_gate.diff.refreshing.content import ContentChanges, content_settings
from lineage_gate.diff.refreshing.keeping import materialization
from lineage_gate.diff.sameness import logic_digest
from lineage_gate.diff.side import DiffSide
from lineage_gate.model import REMAINDER, Definition, name_of, reachable
from lineage_gate.model.wording import readable, some_of
from lineage_gate.sql.syntax import traits

_MOST_NAMED = 3


def listed(names: Iterable[str]) -> str:
    """Some of the columns, in order."""
    words = ("the columns under its star" if name == REMAINDER else readable(name) for name in sorted(names))
    return some_of(list(words), _MOST_NAMED)


def changed_setup(node: str, ledger: Ledger) -> Iterator[str]:
    """The settings by which the stored rows were made, matched or laid out."""
    before, after = ledger.old.definition(node), ledger.new.definition(node)
    was, now = materialization(before), materialization(after)
    if was != now and was in ("materialized_view", "dynamic_table"):
        yield f"it was a {was.replace('_', ' ')}, to which no run can add rows"
    sizes = [own.settings.get("batch_size") for own in (before, after)]
    changes = {
        "incremental_strategy": was == now and _strategy(before) != _strategy(after),
        "partitioning": has_other_partitioning(node, ledger),
        "batch_size": all(sizes) and sizes[0] != sizes[1],
    }
    keys = [*content_settings(before, after), *filter(changes.get, changes)]
    if keys == ["event times of inputs"]:
        yield "each batch now reads other rows of its inputs, so old rows are wrong only if those decide a result"
    elif keys:
        yield f"old rows were written before the change to its {some_of(keys, _MOST_NAMED)}"


def has_other_partitioning(node: str, ledger: Ledger) -> bool:
    before, after = (side.build(node).partitioning for side in (ledger.old, ledger.new))
    return bool(before and after and before != after)


def _strategy(model: Definition) -> object:
    """These adapters' default is to replace by the key, or with none to append."""
    strategy = model.settings.get("incremental_strategy")
    if model.dialect not in ("", *traits.DEFAULT_STRATEGY_REPLACES_BY_KEY):
        return strategy
    defaults = ("default", "delete+insert", *(() if "unique_key" in model.settings else ("append",)))
    return None if strategy in defaults else strategy


def stale_rows(node: str, ledger: Ledger, content: ContentChanges) -> Iterator[str]:
    if not (changed := content.of(node)):
        return
    if content.is_in_doubt(node):
        yield "its change cannot be analysed, so old rows may be out of date"
        return
    own, inputs = content.own(node), content.changed_inputs(node)
    settings = content_settings(ledger.old.definition(node), ledger.new.definition(node))
    has_other_rows = any(cause.column is None and (cause.rule != "settings-changed" or cause.content) for cause in own)
    columns = {name for name in changed if name} - ledger.removed[node] - ledger.added[node]
    model = ledger.new.definition(node)
    # With a key and no filter, a run overwrites all that the inputs still hold.
    overwrites = "unique_key" in model.settings and not (model.incremental_sql or "batch_size" in model.settings)
    rows = "the rows that a run does not overwrite" if overwrites else "old rows"
    effects = [f"{rows} keep their old values in {listed(columns)}"] if columns else []
    if None in changed and (has_other_rows or inputs or not settings):
        effects.append("its rows may differ, and the old ones would stay")
    if effects:
        origin = f" (through {some_of([*map(name_of, inputs)], _MOST_NAMED - 1)})" if inputs and not own else ""
        yield "; ".join(effects) + origin


def stale_query(node: str, ledger: Ledger, content: ContentChanges) -> Iterator[str]:
    """The warehouse keeps such a table up to date with its inputs, but dbt never looks whether its SQL changed."""
    old, new = ledger.old, ledger.new
    parts = [own for own in _with_inlined(node, new) if own in old]
    is_edited = any(logic_digest(old.definition(own)) != logic_digest(new.definition(own)) for own in parts)
    # Even a proven refactor counts if what the stored query reads may be gone.
    reads_others = any(_reads(own, old) != _reads(own, new) for own in parts)
    has_other_columns = ledger.added[node] or ledger.removed[node]
    if has_other_columns or content.is_in_doubt(node) or (is_edited and (content.of(node) or reads_others)):
        kind = materialization(new.definition(node)).replace("_", " ")
        yield f"its query changed, and an ordinary run keeps a {kind}'s old one"


def _with_inlined(node: str, side: DiffSide) -> Iterable[str]:
    return reachable(
        [node],
        lambda own: [each for each in side.graph.parents(own) if side.build(each).materialized == "ephemeral"],
    )


def _reads(node: str, side: DiffSide) -> set[tuple[str, str]]:
    return {(edge.source, (edge.source_column or "").lower()) for edge in side.graph.edges_into(node)}
