"""Rows that are computed from the studies and decisions, and the list of those out of date."""
