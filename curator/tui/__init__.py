"""The terminal UI. It holds no rules: every decision is a call to the project."""
