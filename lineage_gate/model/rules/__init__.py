"""The one catalogue of rules. Reports, `explain`, the config's `rules` and the reference in the docs all read it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Rule(NamedTuple):
    """`description` and `advice` are sentences that may hold Markdown code spans and no other markup."""

    id: str
    breaking: Literal["no", "if consumed", "always"]
    predicate: str
    """Makes a heading when it follows the name of a finding's column or node."""
    summary: str
    description: str
    advice: str


_NOTHING_TO_DO = "Nothing, unless `fail_on` is `any`."

_CATALOGUE = (
    Rule(
        "node-added",
        "no",
        "is new",
        "A model, source, seed, snapshot, cube, metric or exposure is new",
        "Nothing read the node before, so nothing can break. This holds even when it cannot be analysed.",
        _NOTHING_TO_DO,
    ),
    Rule(
        "column-added",
        "no",
        "is new",
        "A node has a new column",
        "Existing columns keep their values. Where the new column does change a reader, for example through "
        "`select distinct *`, that reader has a finding of its own.",
        _NOTHING_TO_DO,
    ),
    Rule(
        "node-removed",
        "if consumed",
        "is gone",
        "A node is gone",
        "The node was deleted, renamed or disabled. Outside a target, the removal is not breaking when every reader "
        "is gone too or is proven to give the same result.",
        "Move its readers first, or keep a view under the old name until they have moved.",
    ),
    Rule(
        "column-removed",
        "if consumed",
        "is gone",
        "A column is gone",
        "Whatever reads the column fails or loses it. Outside a target, the removal is not breaking when every "
        "reader is gone too or is proven to give the same result.",
        "Move its readers first, or keep the column until they have moved.",
    ),
    Rule(
        "column-renamed",
        "if consumed",
        "has another name",
        "A column has the same values under another name",
        "Whatever reads the old name fails. Outside a target, the rename is not breaking when every reader follows "
        "it and is proven to give the same result.",
        "Select the column under both names until its readers have moved.",
    ),
    Rule(
        "column-changed",
        "if consumed",
        "is computed differently",
        "A column is computed differently",
        "The column's expression differs, or an edge into it was added, removed or changed. Readers keep running and "
        "get other values under the same name.",
        "Put the new logic in a new column, or tell the owners of what it reaches and accept the change.",
    ),
    Rule(
        "rows-changed",
        "if consumed",
        "returns other rows",
        "A node returns other rows",
        "A filter, join, grain, `distinct`, `limit` or set operation differs. That can change every column of the "
        "node and of whatever reads it.",
        "Put the new logic in a new model, or tell the owners of what it reaches and accept the change.",
    ),
    Rule(
        "type-changed",
        "if consumed",
        "has another type",
        "A column's declared type differs",
        "Both sides declare a type, and the two differ by more than spelling. Declaring a type for the first time, "
        "or dropping the declaration, is never breaking.",
        "Check the readers for rounding, overflow and comparisons, then accept the change.",
    ),
    Rule(
        "settings-changed",
        "if consumed",
        "has other settings",
        "A setting that decides a table's name or content differs",
        "Such settings are the alias, schema and database, incremental and snapshot settings, and hooks. Descriptions, "
        "tags, tests, tuning settings and the choice of table or view give no finding. A setting that lineage-gate "
        "does not know is reported and is not breaking.",
        "Check who queries the table by name and whether it needs a full refresh, then accept the change.",
    ),
    Rule(
        "seed-data-changed",
        "if consumed",
        "holds other data",
        "A seed's values differ",
        "A seed is data that lives in the repository, so an edit to it changes its readers as an edit to SQL would.",
        "Review the edited rows, then accept the change.",
    ),
    Rule(
        "broken-reference",
        "always",
        "reads something missing or ambiguous",
        "A node newly reads something that is missing or ambiguous",
        "The reader cannot run as written, so the finding names all of it. A reference that was already broken on the "
        "old side is only a diagnostic.",
        "Correct the name, qualify it with its table, or restore what it reads.",
    ),
    Rule(
        "model-unverified",
        "always",
        "was edited and cannot be checked",
        "Something that cannot be analysed was edited",
        "The SQL does not parse or render, or depends on an answer from the warehouse, so the edit's effect is "
        "unknown. While nobody edits the model or the macros that it uses, it is only a diagnostic. Code that shapes a "
        "table from outside its SQL, such as a custom materialization, cannot be analysed either.",
        "Run `lineage-gate doctor` for the cause. If it cannot be removed, review the edit and accept it.",
    ),
    Rule(
        "branch-unchecked",
        "no",
        "was edited in a branch that was not taken",
        "An edit lies in a Jinja branch that was not taken",
        "The configured `target`, `vars` and `env` do not reach the edited branch, so the SQL that was compared is the "
        "same on both sides. An edit to a model that they disable counts the same.",
        "If production takes that branch, set `target`, `vars` or `env` in `lineage-gate.yml` to match.",
    ),
    Rule(
        "packages-changed",
        "no",
        "has another version",
        "A dbt package's version differs",
        "Only one version of the package is installed, and both sides were rendered with it. What the other version "
        "changes was not checked.",
        "Read the package's release notes.",
    ),
    Rule(
        "rerouted",
        "no",
        "reads from elsewhere",
        "A node reads from elsewhere and gives the same result",
        "Its edges have other endpoints, and its values and rows are proven to be the same.",
        _NOTHING_TO_DO,
    ),
    Rule(
        "columns-reordered",
        "no",
        "has its columns in another order",
        "A node has the same columns in another order",
        "Readers that name their columns are not affected. One that depends on position, such as a `union all` over "
        "`select *`, has a finding of its own.",
        "Check any reader outside the repository that takes columns by position.",
    ),
)

RULES: Mapping[str, Rule] = {rule.id: rule for rule in _CATALOGUE}
