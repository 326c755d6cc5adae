"""lineage-gate."""
