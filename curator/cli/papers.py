"""The command that finds and stores a study's papers."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from curator.cli import common
from curator.cli.common import echo, echo_json, json_option, open_project, say

if TYPE_CHECKING:
    from curator.model.collected.paper import Paper, PaperResult


@click.command()
@click.argument("accessions", nargs=-1, metavar="[ACCESSION]...")
@click.option(
    "--pmid", "pmids", multiple=True, metavar="ID", help="Use the paper with this PubMed id."
)
@click.option(
    "--file",
    type=common.existing_file,
    help="Add your own copy: PDF, XML or text. It is restricted.",
)
@click.option("--remove", metavar="ID|FILE", help="Remove this paper or own copy, with its tables.")
@click.option("--again", is_flag=True, help="Look for tables again in papers already fetched.")
@json_option
def papers(
    accessions: tuple[str, ...],
    pmids: tuple[str, ...],
    file: Path | None,
    remove: str | None,
    again: bool,
    as_json: bool,
) -> None:
    """Fetch studies' papers, and attach their clinical tables.

    With no accession, this is done for every study that is not excluded or a duplicate; `-` reads
    accessions from stdin. If a study names no paper, you get a list to choose from with --pmid. Run
    the same command again to resume.

    \b
    Example:
      curator papers GSE160638
      curator papers GSE16446 --file paper.pdf
    """
    names = common.with_piped(accessions)
    if (pmids or file or remove) and len(names) != 1:
        raise click.UsageError("--pmid, --file and --remove need exactly one accession")
    project = open_project(create=bool(names) and not (file or remove), refresh=False)
    if remove:
        project.remove_paper(names[0], remove)
        return say(f"Removed {remove} from {names[0]}.")
    if file:
        results = [project.add_paper(names[0], file, "".join(pmids[:1]))]
        say(f"{file.name} is stored. It is restricted, so it stays in this project.")
    else:
        with common.progress() as shown:
            chosen = names if accessions else None
            results = project.papers(chosen, shown, pmids=pmids, again=again)
    for result in results:
        if not as_json:
            _echo_result(result)
        subject = result.accession + (f", PubMed {result.paper.pmid}" if result.paper else "")
        for note in (*_advice(result), *result.notes):
            say(f"{subject}: {note}.")
        if result.failure:
            say(f"Failed: {subject}: {result.failure}")
    if as_json:
        echo_json([_row(result) for result in results])
    elif not results:
        say("The queue has no study to find papers for.")
    if any(result.failure for result in results):
        say("The same command will try again what failed.")
        sys.exit(1)
    return None


def _echo_result(result: PaperResult) -> None:
    if (paper := result.paper) and (paper.title or not result.failure):
        stored = {"full": "full text", "abstract": "abstract only", "none": "no text"}[paper.text]
        echo(f"{result.accession}  {_cited(paper)}")
        echo(f"  Stored: {stored}. Attached: {', '.join(paper.attached) or 'no clinical table'}.")
    for each in result.candidates:
        authors = ", ".join(each.shared_authors) or "none"
        echo(f"{result.accession}  Candidate: {_cited(each.paper)}")
        echo(f"  It names {each.names}. Authors shared with the record: {authors}.")


def _cited(paper: Paper) -> str:
    year = f" ({paper.year})" if paper.year else ""
    name = f"PubMed {paper.pmid}" if paper.pmid else "Your own copy"
    return f"{name}{year}  {'RETRACTED: ' * paper.retracted}{paper.title}".rstrip()


def _advice(result: PaperResult) -> list[str]:
    command, paper = f"curator papers {result.accession}", result.paper
    if paper is None:
        if result.failure:
            return []
        if result.candidates:
            return [f"its record names no paper; pick a candidate with `{command} --pmid ID`"]
        return [f"no paper was found; if you know it, give `{command} --pmid ID`"]
    advice = [notice.wording for notice in paper.notices]
    if not (paper.open_access or result.failure) and paper.complete:
        is_read = paper.text == "full"
        text = "" if is_read else f"add your own copy with `{command} --file FILE`, and "
        tables = f"give its supplements to `curator attach {result.accession}`"
        advice.append(f"the paper is not open access; {text}{tables}")
    return advice


def _row(result: PaperResult) -> dict[str, object]:
    paper = result.paper
    return {
        "accession": result.accession,
        "pmid": (paper and paper.pmid) or None,
        "title": paper.title if paper else "",
        "open_access": bool(paper and paper.open_access),
        "retracted": bool(paper and paper.retracted),
        "attached": paper.attached if paper else [],
        "text": paper.text if paper else "none",
        "notices": paper.notices if paper else [],
        "candidates": [
            {"pmid": each.paper.pmid, "title": each.paper.title, "year": each.paper.year}
            | {"shared_authors": each.shared_authors, "names": each.names}
            for each in result.candidates
        ],
        "failure": result.failure,
    }


COMMANDS = [papers]
