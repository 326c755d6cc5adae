"""What counts as consumed on a side, and what stops being so."""
