"""`curator set`: every correction of a column."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from curator.cli.common import (
    echo,
    echo_decisions,
    echo_status,
    for_each_accession,
    open_project,
    reason_option,
)
from curator.model.text import listed

if TYPE_CHECKING:
    from curator.model.mapping import Mapping
    from curator.model.review import Review
    from curator.project import Project


@click.command("set")
@click.argument("accession")
@click.argument("column")
@click.argument("value", required=False)
@click.option("--sample", "samples", multiple=True, help="Give VALUE to this sample alone.")
@click.option("--option", type=int, metavar="N", help="Answer the question that `show` lists.")
@click.option("--field", help="Read the column from this field.")
@click.option("--pattern", help="Use the part of the field that this regular expression finds.")
@click.option(
    "--map",
    "pairs",
    multiple=True,
    metavar="RAW=VALUE",
    help="Say what one of the field's values means.",
)
@click.option(
    "--unit",
    type=click.Choice(["days", "weeks", "months", "years"]),
    help="The unit of the field's times.",
)
@click.option("--flip", is_flag=True, help="Swap the column's two values, such as 0 and 1.")
@click.option("--mapping", metavar="JSON", help="A whole mapping, as `show --json` gives them.")
@click.option(
    "--clear", is_flag=True, help="Withdraw your decision, and go back to the suggestion."
)
@reason_option
@for_each_accession
def set_column(
    accession: str,
    column: str,
    value: str | None,
    samples: tuple[str, ...],
    option: int | None,
    clear: bool,
    reason: str,
    **edits: Any,
) -> None:
    """Correct a column, or add one.

    VALUE is given to every sample, and "" says that the study does not state the column. --pattern,
    --map, --unit and --flip change how a field is read: the one that you name with --field, or else
    the one that the column already uses.

    \b
    Examples:
      curator set GSE17920 drugs ABVD --reason "PMID 20220182"
      curator set GSE16391 rfs_event --flip
      curator set GSE16446 os_days --field os_time --unit days
      curator set GSE16446 patient P7 --sample GSM411290 --sample GSM411291
    """
    from collections import Counter

    from curator.model.curation.decision import Target

    if [value is not None, option is not None, clear, any(edits.values())].count(True) != 1:
        raise click.UsageError("Give just one of VALUE, --option, --clear or a change of mapping.")
    if samples and value is None and not clear:
        raise click.UsageError("--sample goes with a VALUE or --clear.")
    project = open_project()
    review = project.review(accession)
    if clear:
        cells = [Target(review.accession, "cell", f"{column}:{sample}") for sample in samples]
        made = project.withdraw(cells or Target(review.accession, "column", column), reason)
    elif option is not None:
        made = project.choose(review, column, option, reason)
    elif value is not None and samples:
        made = project.override(review, column, dict.fromkeys(samples, value), reason)
    else:
        mapping = _edited(project, review, column, **edits) if value is None else value
        made = project.set(review, column, mapping, reason)
    echo_decisions(made)
    review = project.review(accession)
    tally = Counter(review.cells(column)).most_common()
    echo("Gives " + listed((f"{cell or 'empty'} ({n})" for cell, n in tally), 6))
    echo_status(review)


def _edited(
    project: Project,
    review: Review,
    column: str,
    *,
    mapping: str | None,
    pairs: tuple[str, ...],
    **edits: Any,
) -> Mapping:
    import msgspec

    from curator.model.mapping import Mapping

    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write each as RAW=VALUE", param_hint="--map")
    try:
        whole = msgspec.json.decode(mapping, type=Mapping) if mapping else None
    except msgspec.DecodeError as error:
        raise click.BadParameter(str(error), param_hint="--mapping") from None
    values = {raw: value for raw, _, value in (pair.rpartition("=") for pair in pairs)}
    return project.edited(review, column, whole, values=values, **edits)
