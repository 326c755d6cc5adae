"""Indexing a dbt project's nodes by what they may read, and finding those that may differ between two sides."""
