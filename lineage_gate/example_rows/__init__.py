"""A few input rows on which the old and new SQL of a finding differ."""
