"""Searching the store."""

from curator.project.reviewing import Reviewing


class Searching(Reviewing):
    pass
