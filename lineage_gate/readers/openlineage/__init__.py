"""OpenLineage events: jobs outside the repository, and what they assert about data."""

from lineage_gate.readers.openlineage.events import Event, parse_event, parse_event_file
from lineage_gate.readers.openlineage.jobs import current_runs
from lineage_gate.readers.openlineage.join import OWN_NAMESPACE, DatasetNames, join_jobs

__all__ = ["OWN_NAMESPACE", "DatasetNames", "Event", "current_runs", "join_jobs", "parse_event", "parse_event_file"]
