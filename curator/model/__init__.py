"""Typed records for studies, mappings, suggestions, decisions, cohorts and verdicts. No I/O."""
