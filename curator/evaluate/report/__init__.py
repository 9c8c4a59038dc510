"""Self-contained HTML reports, with their plots."""
