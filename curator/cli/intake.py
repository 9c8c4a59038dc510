"""Commands that bring in files: add, attach and detach."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from curator.cli.common import (
    echo,
    echo_json,
    echo_report,
    echo_table,
    for_each_accession,
    json_option,
    open_project,
    progress,
)
from curator.model.text import listed

if TYPE_CHECKING:
    from curator.model.collected.attachment import Attachment, TableSearch

_ROWS_SHOWN = 20


@click.command()
@click.argument("sources", metavar="FILE|DIR|ACCESSION...", nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Store a file even if the study loses samples.")
@json_option
def add(sources: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Store studies from local files or by accession.

    Reads series matrices, SOFT, MINiML, MAGE-TAB, BioStudies JSON, gds_result.txt, pData tables
    and lists of accessions, gzipped or not. `-` reads accessions from standard input.

    \b
    Examples:
      curator add GSE16446_series_matrix.txt.gz downloads/
      curator add GSE2034 E-MTAB-365
    """
    piped = sys.stdin.buffer.read() if "-" in sources else None
    project = open_project(create=True, refresh=False)
    with progress() as shown:
        report = project.add(
            *(s for s in sources if s != "-"), listed=piped, force=force, progress=shown
        )
    echo_report(report, as_json)


@click.command()
@click.argument("accession")
@click.argument("file", metavar="FILE|DIR|ZIP", type=click.Path(exists=True, path_type=Path))
@click.option("--on", default="", metavar="COLUMN", help="The table's column of identifiers.")
@click.option("--to", default="", metavar="FIELD", help="The study's field of identifiers.")
@click.option("--sheet", default="", metavar="NAME", help="Only this sheet, even if hidden.")
@click.option("--skip-duplicates", is_flag=True, help="Leave out rows that contradict each other.")
@click.option(
    "--force", is_flag=True, help="Replace the table of this name, even if values are lost."
)
@click.option("--public", is_flag=True, help="Allow its values to be exported and shared.")
@json_option
@for_each_accession
def attach(
    accession: str,
    file: Path,
    on: str,
    to: str,
    sheet: str,
    skip_duplicates: bool,
    force: bool,
    public: bool,
    as_json: bool,
) -> None:
    """Join a clinical table to a study's samples.

    Reads CSV, TSV, Excel, Word and a paper's XML, and joins on whichever sample or patient
    identifier matches. Where that is in doubt, nothing is stored and the choices are listed.
    From a folder or zip, it attaches the study's clinical tables and passes over the rest.

    \b
    Examples:
      curator attach GSE26712 outcomes.xlsx
      curator attach GSE160638 supplements.zip --public
      curator attach GSE194040 table.csv --on patient --to 'patient id'
    """
    from curator.formats.tables.search import is_collection

    project = open_project(refresh=False)
    if on or to or sheet or skip_duplicates or force or not is_collection(file):
        options = {"skip_duplicates": skip_duplicates, "force": force}
        tables = project.attach(accession, file, not public, on=on, to=to, sheet=sheet, **options)
        echo_attachments(tables, as_json)
        return
    found = project.attach_clinical(accession, [file], not public)
    if as_json:
        echo_json(found)
    else:
        echo_search(found)
    if not found.attached:
        raise click.ClickException(f"{file} holds no clinical table that joins {accession}")


def echo_attachments(attachments: list[Attachment], as_json: bool) -> None:
    if as_json:
        echo_json(attachments)
        return
    for how in attachments:
        first, *others = how.summary
        echo(f"{how.name[:1].upper()}{how.name[1:]}{' as restricted' * how.restricted}: {first}")
        for line in others:
            echo(line)
        if rows := how.unmatched_rows:
            shown = ((row.line, row.identifier, row.reason) for row in rows[:_ROWS_SHOWN])
            echo_table(["line", "identifier", "reason"], shown)
            if len(rows) > _ROWS_SHOWN:
                echo(f"These are the first {_ROWS_SHOWN}; --json lists all.")
        for omission in how.omissions:
            echo(omission)


def echo_search(found: TableSearch) -> None:
    """Print the tables that were attached, then a line for each file and reason to pass it over."""
    echo_attachments(found.attached, as_json=False)
    sheets: dict[tuple[str, str], list[str]] = {}
    for one in found.passed_over:
        sheets.setdefault((one.file, one.reason), []).append(one.sheet)
    for (file, reason), names in sheets.items():
        echo(f"Passed over {file}{f' ({listed(names)})' * any(names)}: {reason}.")


@click.command()
@click.argument("accession")
@click.argument("file")
@for_each_accession
def detach(accession: str, file: str) -> None:
    """Remove an attached table, named by its file.

    \b
    Example:
      curator detach GSE26712 outcomes.xlsx
    """
    open_project(refresh=False).detach(accession, file)
    echo(f"Detached {file}.")


COMMANDS = [add, attach, detach]
