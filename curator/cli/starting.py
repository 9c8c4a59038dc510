"""Commands that start work: the demo, the TUI and the protocol."""

import os
import sys
from pathlib import Path

import click

from curator.cli.common import db_path, echo, new_file, open_project, progress, say, with_piped
from curator.cli.viewing import funnel
from curator.model.errors import CuratorError


@click.command()
@click.pass_context
def demo(ctx: click.Context) -> None:
    """Build a project of made-up studies, and open it.

    It needs no network. Without a terminal, it prints the funnel instead. It never mixes made-up
    studies into a project of real ones.

    \b
    Example:
      curator --db demo.db demo
    """
    from curator.demo.build import build

    with progress() as shown:
        build(open_project(create=True), shown)
    say(f"{db_path()} holds made-up studies, for trying curator out.")
    ctx.invoke(curate if has_terminal() else funnel)


@click.command()
@click.argument("accession", required=False)
def curate(accession: str | None) -> None:
    """Confirm and correct suggestions in the terminal UI.

    With ACCESSION, it opens at that study's first step. With `-`, its queue has the studies on
    standard input. Press ? for the keys.

    \b
    Example:
      curator curate GSE16446
    """
    piped = with_piped([accession]) if accession == "-" else None
    if piped == []:
        raise CuratorError("Standard input names no study, so there is nothing to curate.")
    if piped and sys.stdout.isatty() and hasattr(os, "ttyname"):
        with Path(os.ttyname(sys.stdout.fileno())).open("rb") as keyboard:
            os.dup2(keyboard.fileno(), sys.stdin.fileno())
    if not has_terminal():
        raise CuratorError("`curate` needs a terminal; scripts can use `accept` and `set`")
    from curator.project.deciding.curating import held_accessions
    from curator.project.searching import check_query
    from curator.project.storage import remember
    from curator.tui.app import run

    project = open_project(create=True)
    if piped:
        query = " ".join(held_accessions(project, piped))
        check_query(project, query)
        remember(project, "queue", f"0 {query}")
        remember(project, "study", "")
    run(project, project.study(accession).accession if accession and not piped else None)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@click.group()
def protocol() -> None:
    """Write, use or show the criteria that cohorts must meet.

    \b
    Example:
      curator protocol init protocol.toml    # then edit the file
      curator protocol use protocol.toml
    """


@protocol.command()
@click.argument("file", type=new_file, default="protocol.toml")
@click.option(
    "--from",
    "name",
    default="wang2013",
    help="wang2013 (the default), survival, rnaseq-survival, drug-response or immunotherapy.",
)
def init(file: Path, name: str) -> None:
    """Write a commented protocol file to edit.

    \b
    Example:
      curator protocol init survival.toml --from rnaseq-survival
    """
    from curator.project.viewing import built_in_protocol

    text = built_in_protocol(name)
    with file.open("x", encoding="utf-8") as written:
        written.write(text)
    echo(f"Wrote {file}. Edit it, then run: curator protocol use {file}")


@protocol.command()
@click.argument("source", metavar="FILE|NAME")
def use(source: str) -> None:
    """Put a protocol in force, and judge every study again.

    The project keeps a copy, so run this again after editing the file. No decision is lost.

    \b
    Example:
      curator protocol use rnaseq-survival
    """
    from curator.project.viewing import criterion_names

    project = open_project(create=True, refresh=False)
    with progress() as shown:
        used = project.use_protocol(source, shown)
    echo(f"{used.name} is in force. Criteria: {', '.join(criterion_names(project)) or 'none'}")


@protocol.command()
def show() -> None:
    """Print the protocol in force.

    \b
    Example:
      curator protocol show
    """
    from curator.project.viewing import protocol_text

    echo(protocol_text(open_project(refresh=False)).rstrip())


@click.command()
def refresh() -> None:
    """Judge the studies that an interruption or an upgrade left waiting.

    Commands that change the project do this too. Commands that only read it do not, if many studies
    are waiting.

    \b
    Example:
      curator refresh
    """
    open_project()
    say("Every study is judged.")


COMMANDS = [demo, curate, protocol, refresh]
