"""Writing the SQL that counts how two builds of a table differ."""
