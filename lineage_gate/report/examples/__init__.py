"""A finding's example rows, for the reports that people read."""
