"""Fetching a study's papers, picking among candidates, and adding one's own copy."""

from collections.abc import Callable, Iterator
from functools import partial

from rich.console import Group, RenderableType

from curator.model.collected.paper import PaperCandidate, PaperResult
from curator.model.report import Progress
from curator.model.study import Study
from curator.model.text import counted, listed
from curator.project import Project
from curator.tui import jobs
from curator.tui.dialogs.basic import Choice, Entry, Form, Picker
from curator.tui.screens import BaseScreen
from curator.tui.study.evidence import cited
from curator.tui.widgets.style import QUIET, nothing, sentence, words

_STORED = {"full": "Its full text", "abstract": "Only its abstract", "none": "None of its text"}
Fetch = Callable[[Project, Progress], list[PaperResult]]


def menu(screen: BaseScreen, study: Study) -> Picker:
    accession = study.accession

    def by_id() -> Form:
        entry = Entry("PubMed id", "such as 21422418", required=True)
        return Form(
            f"Which paper describes {accession}?",
            [entry],
            partial(_pick, screen, accession),
            verb="fetch",
        )

    def own_copy() -> Form:
        def add(file: str) -> None:
            _start(screen, lambda own, _: [own.add_paper(accession, file)])

        advice = nothing("Your copy is restricted: its words stay in this project.")
        entry = Entry("File", "PDF, JATS XML or text", required=True)
        return Form(f"Your copy of the paper of {accession}", [entry], add, lambda _: advice, "add")

    def stored() -> RenderableType:
        return (
            Group(*(words(cited(p)) for p in study.papers))
            if study.papers
            else nothing("No paper is stored yet.")
        )

    def fetch(which: str | None) -> None:
        _start(screen, lambda own, progress: own.papers(which, progress))

    choices = [
        Choice("Fetch its papers and their clinical tables", partial(fetch, accession), stored),
        Choice("Give its paper's PubMed id", by_id, stored),
        Choice("Add your own copy of a closed paper", own_copy, stored),
        Choice("Fetch the papers of the whole queue", partial(fetch, None), stored),
    ]
    return Picker(f"The papers of {accession}", choices)


def _pick(screen: BaseScreen, accession: str, pmid: str) -> None:
    _start(screen, lambda own, progress: own.papers(accession, progress, pmids=[pmid]))


def _start(screen: BaseScreen, fetch: Fetch) -> None:
    def job(own: Project, progress: Progress) -> jobs.Result:
        results = fetch(own, progress)
        if len(results) == 1 and results[0].candidates:
            return f"{results[0].accession} names no paper; P lists candidates.", partial(
                _candidates, screen, results[0]
            )
        papers = [r.paper for r in results if r.paper and (r.paper.title or not r.failure)]
        tables = counted(sum(len(paper.attached) for paper in papers), "clinical table")
        failed = sum(bool(result.failure) for result in results)
        headline = (
            f"{counted(len(papers), 'paper')} stored, {tables} attached"
            + f", {failed:,} failed" * bool(failed)
        )
        return headline, [text for result in results for text in _sentences(result)]

    jobs.start(screen, "Papers", job)


def _candidates(screen: BaseScreen, result: PaperResult) -> Picker:
    def choice(candidate: PaperCandidate) -> Choice:
        paper, shared = candidate.paper, listed(candidate.shared_authors) or "none"
        about = Group(
            words(cited(paper)),
            words(f"By {listed(paper.authors, 4)}. It names {candidate.names}.", QUIET),
            words(f"Authors shared with the record: {shared}."),
        )
        return Choice(
            cited(paper), partial(_pick, screen, result.accession, paper.pmid), lambda: about
        )

    heading = f"Which paper describes {result.accession}? Some may only have reused its data."
    return Picker(heading, list(map(choice, result.candidates)), asking=True)


def _sentences(result: PaperResult) -> Iterator[str]:
    """What became of one paper, and what the curator can do next."""
    if paper := result.paper:
        tables = listed(paper.attached) or "no table"
        yield f"{result.accession}: {cited(paper) if paper.pmid else 'your own copy'}"
        yield f"  {_STORED[paper.text]} is stored. Attached: {tables}."
        yield from (f"  {sentence(notice.wording)}" for notice in paper.notices)
        if paper.complete and not paper.open_access and paper.text != "full":
            yield "  It is not open access. P adds your own copy, and A attaches its supplements."
    elif result.candidates:
        yield f"{result.accession}: its record names no paper. Press P on it to pick a candidate."
    elif not result.failure:
        yield f"{result.accession}: no paper was found. If you know it, P takes its PubMed id."
    if result.failure:
        yield f"{result.accession}: {result.failure.rstrip('.')}. Fetch again to resume."
    yield from (f"  {note}" for note in result.notes)
