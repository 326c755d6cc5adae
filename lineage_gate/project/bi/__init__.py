"""Where BI files come from, and what to do when two sides did not read the same ones."""
