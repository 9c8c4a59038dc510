"""How commands tell what was decided, and where that leaves the study."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from curator.cli.common import echo

if TYPE_CHECKING:
    from curator.model.decision import Decision
    from curator.model.review import Review

reason_option = click.option("--reason", "-r", default="", help="Why; it is kept in the log.")


def echo_decisions(decisions: list[Decision], prefix: str = "") -> None:
    from curator.model.decision import describe

    for decision in decisions:
        because = f" ({decision.reason})" if decision.reason else ""
        echo(f"{prefix}{decision.target.accession} {describe(decision)}{because}")


def echo_standing(review: Review) -> None:
    step = review.obstacle
    if review.state == "qualified":
        echo(f"{review.accession} qualifies, with {len(review.best.members)} patients")
    elif step.name == "confirmed":
        echo(f"{review.accession} would qualify; {step.reason}")
    else:
        verb = "fails on" if step.result == "fail" else "is unknown on"
        echo(f"{review.accession} {verb} {step.name}: {step.reason}")
