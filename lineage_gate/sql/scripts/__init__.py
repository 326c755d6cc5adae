"""Scripts as words: where statements begin and end, and what each does to which table.

This needs no parser, so it copes with procedural code and vendor DDL. Queries and DML are parsed later.
"""
