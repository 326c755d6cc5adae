"""Real dbt judges the build plan."""
