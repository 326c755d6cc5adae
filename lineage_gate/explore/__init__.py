"""Questions to a lineage: traces, impact, the page and the HTTP API."""
