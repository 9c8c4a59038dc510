"""Commands for the decision log, for teams and for backups."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from curator.cli.common import (
    echo,
    echo_decisions,
    echo_json,
    echo_table,
    existing_file,
    json_option,
    new_file,
    open_project,
    open_to_read,
    progress,
    say,
    with_piped,
)
from curator.model.text import counted, listed

if TYPE_CHECKING:
    from curator.project.teamwork import MergeReport

_MOST_LINES = 20  # of one study, in the report of a merge


@click.command()
@click.argument("accession", required=False)
@json_option
def log(accession: str | None, as_json: bool) -> None:
    """List every decision, or one study's, oldest first.

    \b
    Example:
      curator log GSE16446
    """
    from curator.model.curation.decision import describe

    project = open_project(refresh=False)
    named = with_piped([accession]) if accession else [None]
    history = [decision for each in named for decision in project.history(each)]
    if as_json:
        echo_json(history)
        return
    rows = [
        (
            d.time,
            d.author,
            d.target.accession,
            "undo" if d.undoes else "redo" if d.redoes else d.manner,
            describe(d) + (f" ({d.reason})" if d.reason else ""),
        )
        for d in history
    ]
    echo_table(("Time", "Author", "Study", "How", "Decision"), rows)


@click.command()
@click.argument("file", type=new_file)
def share(file: Path) -> None:
    """Write the decisions to a text file, for git or a colleague.

    Decisions that FILE already has stay in it. Those that use a restricted table are encrypted, and
    only a colleague who attaches the same table can read them.

    \b
    Example:
      curator share decisions.jsonl
    """
    from curator.formats.decisions import read_decisions

    echo(f"{file} has {open_project(refresh=False).share(file):,} decisions")
    if locks := [decision.lock for decision in read_decisions(file) if decision.lock]:
        say(f"Locked, so that only those with the restricted table can read them: {len(locks):,}.")
    if keyless := sum(not lock.text for lock in locks):
        say(f"Nobody can read {keyless:,} of them until you attach their table and share again.")


@click.command()
@click.argument("files", nargs=-1, required=True, type=existing_file)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def merge(files: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Bring in the decisions of files that `share` wrote.

    It says what they change, study by study, and what that does to the qualified cohorts. You can
    merge files in any order, and more than once.

    \b
    Example:
      curator merge decisions.jsonl --dry-run
    """
    from curator.project.teamwork import merge_and_report, preview_merge

    project = open_project(create=not dry_run)
    with progress() as shown:
        report = (preview_merge if dry_run else merge_and_report)(project, *files, progress=shown)
    (echo_json if as_json else _echo_merge)(report)
    if dry_run:
        say("This was a dry run: nothing was saved.")
    added = report.decisions
    if absent := {decision.target.accession for decision in added} - set(project.accessions()):
        say(f"Decisions wait for `curator add` to bring: {listed(sorted(absent), 20)}")
    if waiting := sorted({d.target.accession for d in project.history() if d.lock}):
        say(f"Locked decisions wait for the same restricted table in: {listed(waiting, 20)}")


def _echo_merge(report: MergeReport) -> None:
    from curator.model.curation.decision import describe, heads

    lines: dict[str, list[str]] = {}
    for target, latest in sorted(heads(report.decisions).items()):
        dispute = " (in conflict)" if target in report.conflicts else ""
        told = [f"{decision.decider}: {describe(decision)}{dispute}" for decision in latest]
        lines.setdefault(target.accession, []).extend(told)
    for told in lines.values():
        if (more := len(told) - _MOST_LINES) > 1:
            told[_MOST_LINES:] = [f"and {more:,} more decisions"]
    for change in report.cohorts:
        lines.setdefault(change.accession, []).append(f"→ {change}")
    for accession, told in sorted(lines.items()):
        echo("\n  ".join([accession, *told]))
    conflicts = counted(len(report.conflicts), "conflict")
    echo(f"{counted(len(report.decisions), 'new decision')}, {conflicts}")
    before, after = (
        f"{counted(cohorts, 'cohort')} with {counted(patients, 'patient')}"
        for cohorts, patients in (report.totals_before, report.totals_after)
    )
    echo(f"Qualified: {before}" + (f" → {after}" if report.cohorts else ", as before"))


@click.command()
@click.argument("accessions", nargs=-1, required=True)
@click.option(
    "--to", "curator", metavar="NAME", help="The curator, by the name that signs their decisions."
)
@click.option("--clear", is_flag=True, help="Remove the studies' assignments.")
def assign(accessions: tuple[str, ...], curator: str | None, clear: bool) -> None:
    """Assign studies to a curator.

    Colleagues get the assignment through `share` and `merge`. `-` reads accessions from standard
    input.

    \b
    Example:
      curator assign GSE16446 GSE20194 --to maria
    """
    if bool(curator and curator.strip()) == clear:
        raise click.UsageError("Give either --to NAME or --clear.")
    echo_decisions(open_project().assign(with_piped(accessions), curator or ""))


@click.command()
@click.option("--settle", metavar="ID", help="End a conflict in favour of this decision.")
@json_option
def conflicts(settle: str | None, as_json: bool) -> None:
    """List the decisions on which curators disagree, or settle one.

    \b
    Example:
      curator conflicts --settle 3fa94c1e
    """
    from curator.model.curation.decision import describe

    project = open_project() if settle else open_to_read()
    if settle:
        echo_decisions(project.settle(settle))
        return
    found = list(project.conflicts().values())
    rows = [
        (d.target.accession, d.id[:8], d.decider, describe(d)) for sides in found for d in sides
    ]
    if as_json:
        echo_json(found)
    elif rows:
        echo_table(("Study", "Id", "Author", "Decision"), rows)
    else:
        say("There is no conflict.")


@click.command()
@json_option
def agreement(as_json: bool) -> None:
    """Report agreement and Cohen's kappa between curators.

    Only decisions that were made without seeing the other curator's answer count. `backup
    --without-decisions` makes a copy for that purpose.

    \b
    Example:
      curator agreement
    """
    found = open_project(refresh=False).agreement()
    rows = [
        (
            " and ".join(a.curators),
            a.on,
            a.studies,
            a.items,
            f"{a.agreement:.1%}",
            "undefined" if a.kappa is None else f"{a.kappa:.2f}",
        )
        for a in found
    ]
    if as_json:
        echo_json(found)
    elif rows:
        echo_table(("Curators", "On", "Studies", "Items", "Agreement", "Kappa"), rows)
    else:
        say("No two curators have decided the same thing independently.")


@click.command()
@click.argument("file", type=new_file)
@click.option(
    "--without-decisions", is_flag=True, help="Leave out your answers, for a second curator."
)
@click.option(
    "--include-restricted", is_flag=True, help="With --without-decisions: keep restricted tables."
)
def backup(file: Path, without_decisions: bool, include_restricted: bool) -> None:
    """Copy the project to a new file, even while it is in use.

    The copy has everything. With --without-decisions, it has neither your decisions nor restricted
    tables.

    \b
    Example:
      curator backup 2027-01-01.db
    """
    project = open_project(refresh=False)
    if without_decisions:
        project.fork(file, include_restricted=include_restricted)
    else:
        project.backup(file)
    echo(f"Wrote {file}")


COMMANDS = [log, assign, share, merge, conflicts, agreement, backup]
