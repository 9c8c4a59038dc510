"""What commands share: the project, options and ways of printing. Light to import."""

from __future__ import annotations

import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from curator.model.text import counted, listed, printable, single_line, spreadsheet_safe

if TYPE_CHECKING:
    from curator.model.curation.decision import Decision
    from curator.model.report import Progress, Report
    from curator.model.review import Review
    from curator.project import Project

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reason_option = click.option(
    "--reason", "-r", default="", help="Your reason, which is kept in the log."
)
existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
new_file = click.Path(dir_okay=False, path_type=Path)
_QUIET_SECONDS = 0.5  # a job shorter than this shows no progress
_LOG_SECONDS = 10


def db_path() -> Path:
    path: Path = click.get_current_context().find_root().params["db"]
    return path


def open_project(*, create: bool = False, refresh: bool = True) -> Project:
    """The project named by --db, closed when the command ends."""
    from curator.project import Project

    context = click.get_current_context()
    project = context.with_resource(Project(db_path(), create=create))
    context.call_on_close(lambda: _announce_losses(project))
    if refresh:
        with progress() as shown:
            project.refresh(shown)
    return project


def open_to_read(*accessions: str) -> Project:
    """The project for a command that only reads, perhaps these studies. It never waits long."""
    from curator.project.refreshing.scheduling import refresh_or_hide
    from curator.project.storage import as_accessions

    project = open_project(refresh=False)
    if waiting := refresh_or_hide(project, as_accessions(accessions)):
        say(
            f"Note: {waiting:,} studies are not yet judged. Lists leave them out, and overlaps "
            "with them may be missing. `curator refresh` judges them."
        )
    return project


def _announce_losses(project: Project) -> None:
    """Whatever the command, no finished cohort leaves the manifest or shrinks without a word."""
    for change in project.cohort_changes():
        if change.after < change.before:
            say(f"Note: {change}")


def for_each_accession(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command on one study take `-`, and then run for each accession on standard input."""

    @functools.wraps(command)
    def run(accession: str | None, **options: object) -> None:
        for each in with_piped([accession]) if accession == "-" else [accession]:
            command(accession=each, **options)

    return run


def _piped() -> str:
    from curator.formats.text import decode

    return decode(sys.stdin.buffer.read())


def with_piped(accessions: Iterable[str]) -> list[str]:
    """The accessions in upper case, with `-` replaced by those on standard input."""
    words = [_piped().replace(",", " ").split() if word == "-" else [word] for word in accessions]
    return list(dict.fromkeys(word.strip().upper() for group in words for word in group))


def echo(text: str = "") -> None:
    """Print a result. Archive text cannot steer the terminal."""
    click.echo(printable(text))


def say(message: str) -> None:
    """Print a message, on stderr."""
    click.echo(printable(message), err=True)


def echo_json(value: object) -> None:
    import json

    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def echo_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. On a terminal the last one wraps; in a pipe each row is one line."""
    import shutil
    import textwrap

    raw = [header, *rows]
    table = [[single_line("" if c is None else str(c)) for c in r] for r in raw]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    numeric = [
        any(type(cell) in (int, float) for cell in cells) for cells in zip(*raw, strict=True)
    ]
    indent = sum(widths[:-1]) + 2 * len(widths[:-1])
    room = shutil.get_terminal_size().columns - indent
    lines = []
    for row in table:
        cells = [
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ]
        if len(row[-1]) > room >= 20 and sys.stdout.isatty():
            cells[-1] = f"\n{' ' * indent}".join(textwrap.wrap(row[-1], room))
        lines.append("  ".join(cells).rstrip())
    if any(header):
        click.secho(lines[0], bold=True)
    if lines[1:]:
        click.echo("\n".join(lines[1:]))


def echo_data(header: Sequence[str], rows: Iterable[Sequence[object]], style: str) -> None:
    """Print rows as json, csv or tsv. In the last two, no cell can run as a formula."""
    if style == "json":
        echo_json([dict(zip(header, row, strict=True)) for row in rows])
        return
    import csv
    import io

    safe = functools.cache(spreadsheet_safe)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if style == "csv" else "\t", lineterminator="\n")
    writer.writerows([safe("" if c is None else str(c)) for c in row] for row in [header, *rows])
    click.echo(text.getvalue().encode(), nl=False)


def echo_decisions(decisions: list[Decision], prefix: str = "") -> None:
    from curator.model.curation.decision import describe

    for decision in decisions:
        because = f" ({decision.reason})" if decision.reason else ""
        echo(f"{prefix}{decision.target.accession} {describe(decision)}{because}")


def echo_status(review: Review) -> None:
    """Say whether the study qualifies and, if not, what to do next."""
    step, accession = review.obstacle, review.accession
    for cohort in review.qualified_cohorts:
        echo(f"{cohort.name} qualifies, with {counted(len(cohort.members), 'patient')}")
    if review.conflicts:
        echo(f"{accession} is not exported while {review.dispute}; see `curator conflicts`")
    elif review.exclusion:
        echo(f"{accession} is excluded ({step.reason}); `curator include` brings it back")
    elif review.state != "qualified" and step.name == "confirmed":
        echo(f"{accession} would qualify; {step.reason}")
    elif review.state != "qualified":
        verb = "fails on" if step.result == "fail" else "is unknown on"
        echo(f"{accession} {verb} {step.name}: {step.reason}")
        for verdict in review.best.verdicts:
            if verdict.criterion == step.name and verdict.advice:
                echo(verdict.advice)
    if outdated := [cohort.name for cohort in review.outdated_cohorts]:
        echo(f"No patient fits {listed(outdated)} any more. Accepting a new cohort withdraws it.")
    if (passing := review.passing_cohorts) and (len(passing) > 1 or review.qualified_cohorts):
        echo(f"`curator accept {accession} cohorts` confirms {listed(c.name for c in passing)}")


def echo_report(report: Report, as_json: bool) -> None:
    """The result of `add` or `harvest`. Exits with 1 if anything failed."""
    added, updated = report.accessions("added"), report.accessions("updated")
    counts = {"found": report.found, "added": len(added), "updated": len(updated)}
    counts["unchanged"] = len(report.accessions("unchanged"))
    for failure in report.failed:
        named = failure.reason.startswith(failure.accession)
        say(f"Failed: {failure.reason if named else f'{failure.accession}: {failure.reason}'}")
    for note in report.notes:
        say(note)
    if as_json:
        echo_json(counts | {"failed": report.failed, "new": added, "changed": updated})
    else:
        counts["failed"] = len(report.failed)
        echo(", ".join(f"{n} {kind}" for kind, n in counts.items()))
        for heading, accessions in (("New", added), ("Updated", updated)):
            if accessions:
                echo(f"{heading}: {listed(accessions, 30)}")
    if report.failed:
        sys.exit(1)


@contextmanager
def progress() -> Iterator[Progress]:
    """Count, rate and time left on stderr: a live line on a terminal, else one now and then."""
    live = sys.stderr.isatty()
    began: dict[str, tuple[float, int]] = {}
    shown = time.monotonic() + (_QUIET_SECONDS if live else 0)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal shown
        now = time.monotonic()
        since, done_then = began.setdefault(doing, (now, done))
        if now - shown < (0.1 if live else _LOG_SECONDS):
            return
        shown, line = now, f"{doing} {done:,}" + (f"/{total:,}" if total else "")
        if done > done_then and now > since:
            rate = (done - done_then) / (now - since)
            minutes, seconds = divmod(round(max(total - done, 0) / rate), 60)
            line += f", {rate:,.1f}/s" + (f", {minutes}:{seconds:02} left" if total else "")
        click.echo(f"\r{line}\x1b[K" if live else line, err=True, nl=not live)

    try:
        yield show
    finally:
        if live and began:
            click.echo("\r\x1b[K", err=True, nl=False)
