"""Relational databases: their tables, with the keys that they declare."""
