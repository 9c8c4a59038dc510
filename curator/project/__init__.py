"""The library. `Project` is the one door for the command line, the TUI and scripts."""

from curator.project.dates import Dates
from curator.project.exporting import Exporting
from curator.project.teamwork import Teamwork


class Project(Exporting, Teamwork, Dates):
    """A store of studies and of the decisions about them. Open one with `curator.open`."""
