"""Reading OpenLineage events, and working out which of a job's runs give its lineage."""

from lineage_gate.readers.openlineage.events import Dataset, Event, Name, parse_event, parse_event_file
from lineage_gate.readers.openlineage.runs import JobHistory, current_runs

__all__ = ["Dataset", "Event", "JobHistory", "Name", "current_runs", "parse_event", "parse_event_file"]
