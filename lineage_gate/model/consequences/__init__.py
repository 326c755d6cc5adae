"""What a change means for the tables in the warehouse."""
