"""Durable state: one set of queries, for SQLite and PostgreSQL."""
