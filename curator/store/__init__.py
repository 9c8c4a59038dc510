"""The SQLite store. All SQL is here, in functions that take the connection."""
