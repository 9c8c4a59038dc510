"""`curator coverage`: every study against a variable."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

import click

from curator.cli import starting
from curator.cli.common import (
    echo,
    echo_json,
    echo_table,
    json_option,
    open_project,
    open_to_read,
    say,
)
from curator.model.errors import CuratorError
from curator.model.text import listed

if TYPE_CHECKING:
    from curator.model.coverage import Coverage


@click.command()
@click.argument("columns", nargs=-1, metavar="[COLUMN]...")
@click.option("--query", "-q", default="", help="Take only the studies that this search finds.")
@click.option(
    "--curate", is_flag=True, help="Confirm the variable study by study, in the terminal UI."
)
@json_option
def coverage(columns: tuple[str, ...], query: str, curate: bool, as_json: bool) -> None:
    """Show which studies have a variable, and confirm it.

    For each study, it shows the field that gives the variable, how its values are read, and how
    many samples have one. COLUMN may also be `os`, `rfs` or `cohort`. With none, each column gets
    one line of totals.

    \b
    Examples:
      curator coverage
      curator coverage stage os --query cancer:ovarian
      curator coverage stage grade debulking --curate
    """
    if curate and as_json:
        raise click.UsageError("--curate and --json do not go together.")
    if curate:
        _curate(columns, query)
        return
    rows = open_to_read().coverage(*columns, query=query)
    by_column = {name: list(group) for name, group in groupby(rows, lambda row: row.column)}
    if as_json:
        echo_json(rows)
    elif not rows:
        say("No study is listed.")
    elif not columns:
        header = ("Column", "Confirmed", "Suggested", "Open", "Absent", "Samples filled")
        echo_table(header, [(name, *_totals(group)) for name, group in by_column.items()])
    else:
        for place, (name, group) in enumerate(by_column.items()):
            echo("\n" * bool(place) + name)
            echo_table(("Study", "State", "Filled", "Of", "Field", "Values"), map(_line, group))


def _curate(names: tuple[str, ...], query: str) -> None:
    if not starting.has_terminal():
        raise CuratorError("--curate needs a terminal; scripts can use `accept` and `set`")
    from curator.project.coverage import check_asked, variables
    from curator.tui.app import run
    from curator.tui.coverage.screen import CoverageScreen

    project = open_project()
    check_asked(project, names, query)
    tour = list(dict.fromkeys(names))
    run(project, first=lambda: CoverageScreen((tour or variables(project))[0], query, tour))


def _totals(rows: list[Coverage]) -> tuple[int, ...]:
    states = Counter(row.state for row in rows)
    unsettled = states["question"] + states["stale"] + states["conflict"]
    filled = sum(row.filled for row in rows)
    return states["confirmed"], states["suggested"], unsettled, states["absent"], filled


def _line(row: Coverage) -> tuple[object, ...]:
    from curator.model.curation.suggestion import RECORD

    said = [row.reading]
    if row.unread:
        said.append(f"left empty: {listed(row.unread, 4)}")
    if row.origin != RECORD:
        said.append(f"from {row.origin}")
    state = f"{row.state} ({row.confidence})" if row.confidence else row.state
    return row.accession, state, row.filled, row.samples, listed(row.fields, 2), "; ".join(said)


COMMANDS = [coverage]
