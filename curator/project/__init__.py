"""The library. `Project` is the one door for the command line, the TUI and scripts."""

from curator.project.dates import Dates
from curator.project.exporting import Exporting
from curator.project.fetching import Fetching
from curator.project.searching import Searching
from curator.project.teamwork import Teamwork
from curator.project.viewing import Viewing


class Project(Exporting, Teamwork, Dates, Searching, Viewing, Fetching):
    """A store of studies and of the decisions about them. Open one with `curator.open`."""
