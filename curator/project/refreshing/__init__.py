"""Keeping current the derived rows that the queue, the search and the funnel read."""
