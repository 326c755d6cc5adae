"""What it takes to run a node's SQL on made-up rows: the query in DuckDB's dialect, and what its inputs can hold."""

from lineage_gate.sql.runnable.domains import Domain, Domains
from lineage_gate.sql.runnable.stored_types import StoredTypes, duckdb_type
from lineage_gate.sql.runnable.ties import COIN, SALT
from lineage_gate.sql.runnable.translation import NotRunnable, Runnable, runnable

__all__ = ["COIN", "SALT", "Domain", "Domains", "NotRunnable", "Runnable", "StoredTypes", "duckdb_type", "runnable"]
