"""One pass over a syntax tree that resolves every name and builds the plan."""
