"""Parsing SQL, resolving it to a plan, reading edges off the plan, and comparing plans."""

from lineage_gate.sql.dialects import DIALECTS, GENERIC, check_dialect, known_dialect
from lineage_gate.sql.text import Origin, text_digest, tidy

__all__ = ["DIALECTS", "GENERIC", "Origin", "check_dialect", "known_dialect", "text_digest", "tidy"]
