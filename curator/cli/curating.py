"""Commands that make decisions."""

import sys
from collections import Counter

import click

from curator.cli.common import (
    echo,
    echo_decisions,
    echo_status,
    for_each_accession,
    open_project,
    reason_option,
    say,
    with_piped,
)
from curator.cli.setting import set_column
from curator.model.text import counted

_MOST_REASONS = 5  # for leaving patients out of a cohort


@click.command()
@click.argument("accession")
@click.argument("names", metavar="[COLUMN]...", nargs=-1)
def accept(accession: str, names: tuple[str, ...]) -> None:
    """Confirm a study's suggestions.

    Name the columns to confirm. `os` and `rfs` each stand for a survival time with its status. Add
    `cohort` to confirm the suggested cohort, `cohorts` for all that pass, or one cohort's id. If
    you name nothing, only suggestions of high confidence are confirmed, and the manifest marks them
    as accepted in bulk. ACCESSION `-` reads accessions from standard input.

    \b
    Example:
      curator accept GSE16446 patient sample_type cancer drugs response cohort
    """
    project, complete = open_project(), True
    for each in with_piped([accession]):
        accepted = project.accept(each, *names)
        for name, why in accepted.skipped.items():
            say(f"{each}: {name} is not confirmed: {why}")
        complete = complete and not accepted.skipped
        echo(f"{each}: confirmed {', '.join(accepted.confirmed) or 'nothing'}")
        echo_status(project.review(each))
    sys.exit(0 if complete else 1)


@click.command()
@click.argument("accession")
@click.option(
    "--where",
    "-w",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Take the patients who have this value. Repeat it for more.",
)
@click.option("--endpoint", default="", help="response, rfs, os or an added column.")
@click.option("--keep-missing", is_flag=True, help="Keep the patients who have no outcome.")
@click.option("--drop", metavar="ID", help="Withdraw this cohort instead.")
@for_each_accession
def cohort(
    accession: str, where: tuple[str, ...], endpoint: str, keep_missing: bool, drop: str | None
) -> None:
    """Define a cohort by arm, platform, endpoint or any other value.

    If you give several values of one column, a patient may have any of them. To select by one of
    the submitter's own fields, write `field:NAME` in place of the column.

    \b
    Examples:
      curator cohort GSE16446 --where er_status=negative --endpoint rfs
      curator cohort GSE25066 --where field:source=MDACC
    """
    from curator.model.curation.decision import Target
    from curator.model.reasons import Reason
    from curator.project.deciding.columns import typed_value

    project = open_project()
    if drop:
        echo_decisions(project.withdraw(Target(accession.upper(), "cohort", drop)))
        return
    selection: dict[str, list[str]] = {}
    columns = {"platform", *project.protocol.columns, *project.review(accession).columns}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise click.BadParameter(f"{condition} is not COLUMN=VALUE", param_hint="--where")
        value = typed_value(project, column, value) if column in columns else value.strip()
        selection.setdefault(column, []).append(value)
    defined = project.define_cohort(accession, selection, endpoint, keep_missing=keep_missing)
    size = counted(len(defined.members), "patient")
    echo(f"{defined.id}: {size}, {len(defined.left_out)} left out")
    review, reasons = project.review(accession), Counter(left.why for left in defined.left_out)
    for why, patients in reasons.most_common(_MOST_REASONS):
        echo(f"  {patients} × {why}")
    for other in review.cohorts:
        if Reason("counted_elsewhere", subject=other.id) in reasons:
            say(
                f"{other.name} was confirmed too, and a patient counts only once. To withdraw "
                f"it, run `curator cohort {review.accession} --drop {other.id}`."
            )
    echo_status(review)


@click.command()
@click.argument("accessions", nargs=-1, required=True)
@reason_option
def exclude(accessions: tuple[str, ...], reason: str) -> None:
    """Exclude studies.

    The funnel and the report count exclusions by reason. --reason is one of the protocol's
    criteria, or off_topic, duplicate, unavailable, unreliable or other; your own words may follow a
    colon. If you give other text or no reason, the study counts under the first criterion that it
    fails. `-` reads accessions from standard input.

    \b
    Examples:
      curator exclude GSE7390
      curator exclude GSE7390 --reason "unreliable: the paper was retracted"
    """
    echo_decisions(open_project().exclude(with_piped(accessions), reason))


@click.command()
@click.argument("accessions", nargs=-1, required=True)
@reason_option
def include(accessions: tuple[str, ...], reason: str) -> None:
    """Include studies, even if they were excluded before.

    \b
    Example:
      curator include GSE7390
    """
    echo_decisions(open_project().include(with_piped(accessions), reason))


@click.command()
@click.argument("accession")
@click.argument("criterion")
@click.option("--reason", "-r", required=True, help="Your reason, which the export records.")
@click.option(
    "--cohort", default="", metavar="ID", help="The cohort to waive it for.  [default: the best]"
)
@for_each_accession
def waive(accession: str, criterion: str, reason: str, cohort: str) -> None:
    """Let a cohort qualify despite one criterion.

    \b
    Example:
      curator waive GSE10255 treatment --reason "the authors pooled the three arms"
    """
    project = open_project()
    echo_decisions(project.waive(accession, criterion, reason, cohort))
    echo_status(project.review(accession))


@click.command()
@click.argument("accession")
@click.argument("question")
@click.argument("yes", metavar="yes|no", type=bool)
@reason_option
@for_each_accession
def answer(accession: str, question: str, yes: bool, reason: str) -> None:
    """Answer one of the protocol's questions.

    \b
    Example:
      curator answer GSE16446 prospective yes
    """
    echo_decisions(open_project().answer(accession, question, yes, reason))


@click.command()
@click.argument("accession")
@click.argument("patients", type=click.IntRange(min=1))
@click.option("--citation", required=True, help="Where the paper says so.")
@for_each_accession
def count(accession: str, patients: int, citation: str) -> None:
    """Record the number of patients that the paper gives.

    \b
    Example:
      curator count GSE13876 157 --citation "PMID 19192944, Table 1"
    """
    echo_decisions(open_project().state_patients(accession, patients, citation))


@click.command()
@click.argument("accession")
@click.argument("text", required=False)
@click.option("--flag/--unflag", default=None, help="Flag the study for later, or clear that.")
@for_each_accession
def note(accession: str, text: str | None, flag: bool | None) -> None:
    """Add a note to a study, or flag it for later.

    \b
    Example:
      curator note GSE16446 "asked the authors for the missing outcomes" --flag
    """
    if text is None and flag is None:
        raise click.UsageError("Give a note's text, --flag or --unflag.")
    project = open_project()
    if text is not None:
        echo_decisions(project.note(accession, text))
    if flag is not None:
        echo_decisions(project.flag(accession, flag))


@click.command()
@click.argument("accession", required=False)
@click.option("--redo", is_flag=True, help="Take back the latest undo instead.")
@for_each_accession
def undo(accession: str | None, redo: bool) -> None:
    """Take back your latest decision, or your latest on one study.

    Repeat it to go further back. The log keeps both the decision and its undoing.

    \b
    Example:
      curator undo
    """
    project = open_project(refresh=False)
    if redo:
        echo_decisions(project.redo(accession), "Redone: ")
    else:
        echo_decisions(project.undo(accession), "Undone: ")


COMMANDS = [accept, set_column, cohort, exclude, include, waive, answer, count, note, undo]
