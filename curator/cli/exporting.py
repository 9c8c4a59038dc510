"""The commands that write, verify and compare manifests, and the one that writes the report."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from curator.cli.common import echo, echo_json, json_option, open_project, progress, say, with_piped
from curator.model.text import counted

if TYPE_CHECKING:
    from curator.model.manifest import Difference

_EXAMPLES = 3
_folder = click.Path(path_type=Path)
_accessions = click.argument("accessions", nargs=-1, metavar="[ACCESSION]...")
_suggested = click.option(
    "--include-suggested", is_flag=True, help="Add unconfirmed cohorts and values, marked as such."
)
_restricted = click.option(
    "--include-restricted", is_flag=True, help="Also take values from restricted tables."
)


@click.command()
@click.argument("folder", metavar="DIR", type=_folder)
@_accessions
@_suggested
@_restricted
@click.option("--blind", is_flag=True, help="Keep outcomes out of DIR, and write DIR-sealed too.")
@click.option(
    "--covariate",
    "covariates",
    multiple=True,
    metavar="COLUMN",
    help="With --blind: a further column that the model's owner may see.",
)
@click.option(
    "--expression/--no-expression",
    default=True,
    help="Include fetched expression values (the default).",
)
@click.option("--anndata", is_flag=True, help="Write those values as AnnData too.")
@click.option("--sqlite", is_flag=True, help="Also write the tables as DIR/manifest.sqlite.")
@json_option
def export(folder: Path, accessions: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Write the qualified cohorts as a manifest.

    DIR/patients.csv has a row for each patient, with confirmed values only. The folder is also a
    Frictionless Data Package and a PEP. Name studies to take only those; ACCESSION `-` reads them
    from standard input.

    \b
    Example:
      curator export manifest
      curator export published --sqlite
      curator export blinded GSE16446 --blind
    """
    if options["covariates"] and not options["blind"]:
        raise click.UsageError("--covariate needs --blind")
    if options["anndata"] and not options["expression"]:
        raise click.UsageError("--anndata and --no-expression contradict each other")
    named = with_piped(accessions) if accessions else None
    project = open_project()
    with progress() as shown:
        done = project.export(folder, named, progress=shown, **options)
    for finding in done.findings:
        say(f"Audit of {finding.accession}: {finding.message}")
    for note in done.notes:
        say(note)
    if as_json:
        echo_json(done)
        return
    size = f"{counted(len(done.cohorts), 'cohort')}, {counted(done.patients, 'patient')}"
    echo(f"Wrote {done.folder}: {size}.")
    if done.sealed:
        echo(f"Wrote {done.sealed} for the evaluator; keep it from the model's owner.")
    if done.changes is not None:
        say("Changes from the export that was there:" if done.changes else "Nothing has changed.")
        for paragraph in _described(done.changes, every=False):
            say(paragraph)


@click.command()
@click.argument("folder", metavar="DIR", type=_folder)
@json_option
def verify(folder: Path, as_json: bool) -> None:
    """Check a manifest's schema and checksums.

    Exits with 1, naming each file, if anything was changed after the export. A blind package is
    checked together with DIR-sealed, if that is there. No project is needed.

    \b
    Example:
      curator verify manifest
    """
    from curator.export.checking import verify

    found = verify(folder)
    for fault in found.faults:
        say(f"Failed: {fault}")
    if as_json:
        echo_json(found)
    elif not found.faults:
        tie = f", and so is {found.sealed}, which was sealed with it" if found.sealed else ""
        echo(f"{folder} is intact{tie}: {found.files} files, id {found.id}")
    if found.faults:
        sys.exit(1)


@click.command()
@click.argument("old", type=_folder)
@click.argument("new", type=_folder)
@click.option("--all", "every", is_flag=True, help="List every difference, not only the first.")
@json_option
def diff(old: Path, new: Path, every: bool, as_json: bool) -> None:
    """Say what changed between two manifests.

    \b
    Example:
      curator diff manifest-2026 manifest
    """
    from curator.export.comparing import diff

    differences = diff(old, new)
    if as_json:
        echo_json(differences)
        return
    for paragraph in [*_described(differences, every=every)] or ["No difference."]:
        echo(paragraph)


def _described(differences: "list[Difference]", *, every: bool) -> Iterator[str]:
    """A paragraph for each kind of difference, with a few examples or with all."""
    groups: dict[str, list[str]] = {}
    for d in differences:
        values = f"{d.old or 'empty'} → {d.new or 'empty'}" if d.column else ""
        line = ": ".join(filter(None, [" ".join(filter(None, d.key)), values]))
        groups.setdefault(f"{d.table}: {d.column} {d.change}".replace("  ", " "), []).append(line)
    for heading, lines in groups.items():
        shown = lines if every else lines[:_EXAMPLES]
        more = [f"and {len(lines) - len(shown):,} more"] * (len(shown) < len(lines))
        yield "\n  ".join([f"{heading} ({len(lines):,})", *shown, *more])


@click.command()
@click.argument("file", type=_folder, default="report.html")
@_accessions
@_suggested
@_restricted
def report(file: Path, accessions: tuple[str, ...], **options: bool) -> None:
    """Write a report on the selection, for a methods section.

    It has a Table 1, a flow diagram, a methods paragraph, a page for each cohort and every study's
    reason. FILE (default report.html) is one HTML page; a name ending in .md gives Markdown.

    \b
    Example:
      curator report selection.html
    """
    named = with_piped(accessions) if accessions else None
    project = open_project()
    with progress() as shown:
        written = project.report(file, named, progress=shown, **options)
    echo(f"Wrote {written}.")


COMMANDS: list[click.Command] = [export, verify, diff, report]
