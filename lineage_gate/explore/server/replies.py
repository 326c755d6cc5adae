"""The shapes of the API's replies. FastAPI checks each reply against them and derives the OpenAPI document."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ModelOrigin = Literal["manifest", "repository", "earlier post", "another project"]


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Asset(_Reply):
    artifact_id: str = Field(description="Such as model.fct_orders.")
    artifact_type: str = Field(description="Such as model, model_column, source_column, cube_measure or metric.")
    artifact_name: str
    column_name: str | None = Field(description="Null for all of a table.")
    label: str = Field("", description="For a BI tool's chart or dashboard: its title.")


class Edge(_Reply):
    source: Asset
    target: Asset
    edge_type: str
    transformation: str | None = Field(description="The expression of the target column.")


class Status(Asset):
    status: str = Field(description="pass, warn or fail.")


class FailingTest(Status):
    test: str
    message: str
    root_cause: bool = Field(description="No other failing test lies upstream of it.")


class Quality(_Reply):
    statuses: list[Status]
    failing: list[FailingTest]


class Trace(_Reply):
    root: Asset
    nodes: list[Asset]
    edges: list[Edge]
    computed_at: str
    depth: int = Field(description="The steps to the farthest node.")
    truncated: bool = Field(description="Whether max_depth or max_nodes left something out.")
    sources: list[str] = Field([], description="For a metric: the columns at which it starts.")
    path: list[str] = Field([], description="For a metric: the shortest way from each source.")
    edge_summary: dict[str, int] = Field({}, description="For a metric: the number of edges of each type.")
    quality: Quality | None = Field(None, description="When there are test results.")


class Reached(_Reply):
    id: str
    name: str
    owner: str | None


class ReachedTable(Reached):
    columns: list[str] | None = Field(description="Null for all of them.")
    job: str | None = Field(description="The outside job that writes it.")


class ReachedConsumer(Reached):
    label: str = Field(description="Its title, or its name if it has none.")
    tool: str | None = Field(description="The BI tool in whose files it is defined.")
    type: str | None
    url: str | None
    last_used: str | None


class Release(_Reply):
    name: str = Field(description="The git tag.")
    holds: list[str] = Field(description="The affected metrics and targets in it.")
    problem: str | None = Field(description="Why the tag could not be checked.")


class Impact(_Reply):
    root: Asset
    models: list[ReachedTable]
    measures: list[Reached]
    dimensions: list[Reached]
    metrics: list[Reached]
    releases: list[Release]
    consumers: list[ReachedConsumer]
    owners: list[str]
    not_fully_analysed: list[str]


class LeftOut(_Reply):
    name: str = Field(description="`the event`, `the job`, or the id of a model.")
    reason: str


class MatchedDataset(_Reply):
    namespace: str
    name: str
    role: str = Field(description="input or output.")
    node: str = Field(description="The id of the node that it is.")
    in_project: bool = Field(description="Whether that is a table of the repository or of a posted project.")
    reason: str
    ambiguous: str | None = Field(description="Why the match may be wrong, and the remedy.")


class EventReceipt(_Reply):
    job: str | None = Field(description="NAMESPACE/NAME. Null for a dataset event.")
    stored: bool = Field(description="False for an event that can never count, such as a START that names nothing.")
    effect: Literal["replaced", "added", "none"] = Field(description="What the event's run does to the job's lineage.")
    node: str | None = Field(default=None, description="The job's id in the lineage. Null if it is not shown.")
    datasets: list[MatchedDataset] = Field(default=[], description="All that the job now reads and writes.")
    left_out: list[LeftOut] = []


class Size(_Reply):
    nodes: int
    edges: int


class MatchedModel(_Reply):
    name: str
    node: str = Field(description="Its id in the lineage.")
    origin: ModelOrigin = Field(description="Whose definition of it counts.")
    analysis: str = Field(description="complete, partial or opaque.")


class ProjectReceipt(Size):
    project: str
    diagnostics: int
    served: bool = Field(description="Whether it is the repository's own project.")
    models: list[MatchedModel] = Field(default=[], description="Its models, seeds and snapshots.")
    left_out: list[LeftOut] = []


class ListedJob(_Reply):
    job: str = Field(description="NAMESPACE/NAME.")
    namespace: str
    name: str
    runs: int = Field(description="How many are kept.")
    last_event: str


class ListedProject(_Reply):
    project: str
    served: bool = Field(description="Whether it is the repository's own project.")


class Posts(_Reply):
    jobs: list[ListedJob]
    projects: list[ListedProject]


class DeletionReceipt(_Reply):
    deleted: str
    remains: str | None = Field(description="What is still shown under that name, and why.")


class Problem(_Reply):
    detail: str


class NotFound(Problem):
    suggestions: list[str]
