"""Handing over: manifests, their checks, and the report."""

from pathlib import Path
from typing import Any

import click

from curator.cli.common import echo, echo_json, json_option, open_project, progress, say, with_piped

_folder = click.Path(path_type=Path)
_accessions = click.argument("accessions", nargs=-1, metavar="[ACCESSION]...")
_suggested = click.option(
    "--include-suggested", is_flag=True, help="Also take unconfirmed cohorts and values, marked."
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
@click.option("--expression/--no-expression", default=True, help="Take fetched expression values.")
@click.option("--anndata", is_flag=True, help="Write those values as AnnData too.")
@json_option
def export(folder: Path, accessions: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Write the qualified cohorts as a manifest.

    DIR becomes a Frictionless Data Package and a PEP, with confirmed values only. Name studies to
    take only those; ACCESSION `-` reads them from standard input.

    \b
    Example:
      curator export manifest
      curator export blinded GSE16446 --blind
    """
    from curator.model.text import counted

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


COMMANDS: list[click.Command] = [export]
