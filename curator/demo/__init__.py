"""A project of made-up studies that shows every way to pass and to fail."""
