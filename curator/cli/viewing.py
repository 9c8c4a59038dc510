"""Commands that read the project: one study, the funnel, overlaps and the audit."""

from itertools import product

import click

from curator.cli.common import (
    echo,
    echo_data,
    echo_decisions,
    echo_json,
    echo_table,
    for_each_accession,
    json_option,
    open_project,
    open_to_read,
    reason_option,
    say,
    with_piped,
)
from curator.model.text import listed


@click.command()
@click.argument("accession")
@click.option("--why", metavar="COLUMN", help="Tell which fields were considered for a column.")
@json_option
@for_each_accession
def show(accession: str, why: str | None, as_json: bool) -> None:
    """Show a study: its columns, questions, cohorts and verdicts.

    Values are the confirmed ones where there are any, else the suggested ones.

    \b
    Example:
      curator show GSE16446
      curator show GSE16446 --why os_event
    """
    from curator.cli.study import as_record, echo_study

    project = open_to_read(accession)
    review = project.review(accession)
    if why and as_json:
        echo_json(project.why(review, why))
    elif why:
        for each in project.why(review, why):
            rule = f"  (rule {each.rule})" if each.rule else ""
            echo(f"{', '.join(each.fields) or 'The text'}{rule}")
            for line in filter(None, [each.reading, each.why]):
                echo(f"    {line}")
    elif as_json:
        echo_json(as_record(review))
    else:
        echo_study(review)


@click.command()
@click.argument("accession")
@click.option("--raw", is_flag=True, help="Print the archive's own fields instead.")
@click.option("--suggested", is_flag=True, help="Print suggested values where none is confirmed.")
@click.option(
    "--format", "style", type=click.Choice(["tsv", "csv", "json"]), default="tsv", show_default=True
)
def table(accession: str, raw: bool, suggested: bool, style: str) -> None:
    """Print a study's confirmed columns, one row per sample.

    With `-`, the studies on standard input make one table, which begins with their accessions.

    \b
    Example:
      curator table GSE16446 --suggested --format csv
    """
    from curator.project.viewing import View, pooled_cells, study_cells

    if raw and suggested:
        raise click.UsageError("--raw and --suggested do not go together.")
    project = open_to_read(accession)
    view: View = "raw" if raw else "suggested" if suggested else "confirmed"
    cells = (
        pooled_cells(project, with_piped([accession]), view)
        if accession == "-"
        else study_cells(project, accession, view)
    )
    echo_data(list(cells), zip(*cells.values(), strict=True), style)


@click.command()
@json_option
def funnel(as_json: bool) -> None:
    """Count the studies at each step of the selection.

    A study goes on to the next step only if it passes, and qualifies only when a curator has
    confirmed it. An excluded study counts under the reason for its exclusion.

    \b
    Example:
      curator funnel --json
    """
    found = open_to_read().funnel()
    if as_json:
        echo_json(found)
        return
    rows = [(s.step, s.entered, s.passed, s.failed, s.unknown) for s in found.steps]
    echo_table(("Step", "Entered", "Passed", "Failed", "Unknown"), rows)
    for what, counts in (("Screened out", found.screened_out), ("Waived", found.waived)):
        if counts:
            echo(f"\n{what}: {', '.join(f'{name} ({n:,})' for name, n in counts.items())}")
    echo(f"\nQualified: {' '.join(found.qualified) or 'none yet'}")


@click.command()
@click.option(
    "--confirm", nargs=2, metavar="A B", help="Say that these two studies share patients."
)
@click.option("--dismiss", nargs=2, metavar="A B", help="Say that they do not.")
@click.option("--keep", default="", metavar="ACC", help="With --confirm: the study that gets them.")
@reason_option
@json_option
def overlaps(
    confirm: tuple[str, str] | None,
    dismiss: tuple[str, str] | None,
    keep: str,
    reason: str,
    as_json: bool,
) -> None:
    """List the studies that share samples or patients.

    Until a suggested overlap is dismissed, its patients count in one cohort only.

    \b
    Examples:
      curator overlaps
      curator overlaps --confirm GSE20194 GSE25055 --keep GSE25055
    """
    if (confirm and dismiss) or (keep and not confirm):
        raise click.UsageError("Give --confirm, with --keep if you wish, or else --dismiss.")
    project = open_project() if confirm or dismiss else open_to_read()
    if pair := confirm or dismiss:
        for a, b in _pairs(*pair):
            echo_decisions(
                project.judge_overlap(a, b, same=bool(confirm), keep=keep, reason=reason)
            )
        return
    names = ("a", "b", "shared", "kind", "status", "evidence")
    rows = [[getattr(overlap, name) for name in names] for overlap in project.overlaps()]
    if as_json:
        echo_data(names, rows, "json")
    elif rows:
        echo_table([name.capitalize() for name in names], rows)
    else:
        say("No overlap was found.")


def _pairs(a: str, b: str) -> list[tuple[str, str]]:
    """One `-` stands for each study on standard input in turn, and two for the two there."""
    if a != "-" or b != "-":
        return list(product(with_piped([a]), with_piped([b])))
    if len(both := with_piped(["-"])) != 2:
        raise click.UsageError(f"`- -` needs two accessions on standard input, not {len(both)}.")
    return [(both[0], both[1])]


@click.command()
@click.argument("accessions", nargs=-1)
@click.option("--dismiss", metavar="ID", help="Mark this finding as checked. Name its study too.")
@reason_option
@json_option
def audit(accessions: tuple[str, ...], dismiss: str | None, reason: str, as_json: bool) -> None:
    """Look for flipped outcomes, shifted rows and other faults.

    With no accession, every study that is not excluded is checked.

    \b
    Example:
      curator audit GSE17920
    """
    named = with_piped(accessions)
    project = open_project() if dismiss else open_to_read(*named)
    if dismiss:
        if len(named) != 1:
            raise click.UsageError("--dismiss needs the accession of the finding's study.")
        echo_decisions(project.dismiss(named[0], dismiss, reason))
        return
    reviews = project.reviews(named if accessions else project.accessions())
    wanted = (review for review in reviews if accessions or not review.exclusion)
    findings = [f for review in wanted for f in project.audit(review) if not f.dismissed]
    rows = [
        (
            f.accession,
            f.id,
            f.check,
            f.message + (f" ({listed(f.samples, 3)})" if f.samples else ""),
        )
        for f in findings
    ]
    if as_json:
        echo_json(findings)
    elif rows:
        echo_table(("Study", "Id", "Check", "Finding"), rows)
    else:
        say("Nothing looks wrong.")


COMMANDS = [show, table, funnel, overlaps, audit]
