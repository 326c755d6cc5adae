"""The consumers that query logs show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from lineage_gate.consumers.outside_files import read_outside_file
from lineage_gate.model import Lineage, Node, Place, Use, last_day
from lineage_gate.model.wording import counted
from lineage_gate.readers.query_log import read_query_log
from lineage_gate.runtime import on_deep_stack

WINDOW_DAYS = 90


def main_dialect(lineage: Lineage) -> str:
    dialects = Counter(definition.dialect for definition in lineage.definitions.values() if definition.sql)
    return dialects.most_common(1)[0][0] if dialects else ""


@on_deep_stack
def logged_consumers(paths: Sequence[Path], lineage: Lineage, dialect: str | None = None) -> tuple[list[Node], str]:
    """A consumer for each user of the last 90 days, and a sentence on what the logs held.

    A query with no date counts, since it may be recent.
    """
    from lineage_gate.analysis import QueryReader
    from lineage_gate.sql import check_dialect

    spoken = main_dialect(lineage) if dialect is None else check_dialect(dialect)
    reader = QueryReader(lineage)
    today = datetime.now(UTC).date()

    @cache
    def places_of(sql: str, schema: str, logged_in: str) -> frozenset[Place] | None:
        # The project may name no dialect, or be developed on another warehouse than the one that people query.
        for one in dict.fromkeys((spoken or logged_in, logged_in or spoken, spoken)) if sql else ():
            if (places := reader.columns_read(sql, one, schema)) is not None:
                return places
        return frozenset(reader.columns_named(sql, spoken or logged_in, schema)) or None

    counts: Counter[str] = Counter()
    uses: dict[str, dict[frozenset[Place], Use]] = defaultdict(dict)
    for query in (query for path in paths for query in read_query_log(read_outside_file(path), str(path))):
        if query.day and (today - query.day).days > WINDOW_DAYS:
            counts[f"older than {WINDOW_DAYS} days"] += 1
        elif query.left_out:
            counts["failed or sent by dbt"] += 1
        elif (places := places_of(query.sql, query.schema, query.dialect)) is None:
            counts["unparsable"] += 1
        elif not places:
            counts["reading nothing of ours"] += 1
        else:
            counts.update(["used"] if query.day else ["used", "undated"])
            by_places = uses[query.user or "unknown user"]
            earlier = by_places.get(places, Use(places))
            last = last_day([earlier, Use(places, query.day)])
            by_places[places] = Use(places, last, query.calls + (earlier.queries or 0))
    return [_user(user, tuple(uses[user].values())) for user in sorted(uses)], _summary(counts, len(uses))


def _user(user: str, uses: tuple[Use, ...]) -> Node:
    about = {"label": user, "type": "query log", "queries": str(sum(use.queries or 0 for use in uses))}
    if last := last_day(uses):
        about["last_used"] = last.isoformat()
    return Node(f"exposure.user:{user}", f"user:{user}", "exposure", about=about, uses=uses)


def _summary(counts: Mapping[str, int], users: int) -> str:
    used = f"{counted(counts.get('used', 0), 'query', 'queries')} by {counted(users, 'user')}"
    if undated := counts.get("undated"):
        used += f" ({undated} with no certain date, counted as recent)"
    skipped = [f"{count} {why}" for why, count in sorted(counts.items()) if why not in ("used", "undated")]
    return f"Query log: {used}" + (f"; skipped {', '.join(skipped)}." if skipped else ".")
