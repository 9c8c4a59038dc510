"""A study's papers: finding them, storing their text, and attaching their clinical tables."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from curator.files import user_path
from curator.model.collected.paper import Paper, PaperResult
from curator.model.curation.suggestion import Evidence
from curator.model.errors import CuratorError, NotFoundError
from curator.model.report import Progress, silent
from curator.model.study import Part, Passage, Study
from curator.model.text import listed
from curator.project.collecting.harvesting import harvest_accessions, harvest_lock
from curator.project.storage import as_accessions, reading, store_parts, writing
from curator.store import studies

if TYPE_CHECKING:
    from curator.formats.papers import Sections
    from curator.project import Project
    from curator.sources.http.client import Client
    from curator.sources.literature.route import Download


def fetch_papers(
    project: Project,
    accessions: str | Iterable[str] | None = None,
    progress: Progress | None = None,
    *,
    pmids: Sequence[str] = (),
    again: bool = False,
) -> list[PaperResult]:
    """Store each study's papers, and attach the clinical tables that they published.

    With no accessions, this is done for the whole queue, less excluded studies and duplicates.
    A study that the project lacks is fetched first. One whose record names no paper gets
    candidates, of which `pmids` picks. Each paper is saved as it arrives, so the same call
    resumes. A finished paper is only checked for retractions and errata, unless `again` is set.
    """
    from curator.sources.http.client import Client

    progress = progress or silent
    if accessions is None:
        project.refresh(progress)
        lines = project.queue("", 0, len(project.accessions()))
        accessions = [s.accession for s in lines if s.state not in ("excluded", "duplicate")]
    names, results = _added(project, as_accessions(accessions), progress)
    if pmids and len(names) > 1:
        raise CuratorError("a PubMed id picks the paper of one study, so name only one")
    picked = [_pmid(text) for text in pmids]

    wanted: dict[str, list[str]] = {}  # the studies of each paper
    finished: dict[tuple[str, str], Paper] = {}
    without = []
    for study in map(project.study, names):
        finished |= {(study.accession, p.pmid): p for p in study.papers if p.complete and not again}
        ids = picked or [each for each in study.pubmed_ids if each.isascii() and each.isdecimal()]
        without += [replace(study, samples=[], fields={})] * (not ids)
        for pmid in ids:
            wanted.setdefault(pmid, []).append(study.accession)

    def is_finished(paper: Paper) -> bool:
        return all(_is_same(finished.get((name, paper.pmid)), paper) for name in wanted[paper.pmid])

    with harvest_lock(project, progress), Client() as client:
        for found in _arrivals(client, list(wanted), without, is_finished, progress):
            if isinstance(found, PaperResult):
                results.append(found)
            else:
                results += [_keep(project, name, found, again) for name in wanted[found.paper.pmid]]
    project.refresh(progress)
    order = {name: place for place, name in enumerate(names)}
    return sorted(
        results, key=lambda r: (order.get(r.accession, -1), r.paper.pmid if r.paper else "")
    )


def add_paper(
    project: Project, accession: str, file: str | os.PathLike[str], pmid: str = ""
) -> PaperResult:
    """Store the user's own copy of a study's paper: PDF, JATS XML or text. It is restricted.

    It takes the place of an earlier copy with the same file name. No request is made.
    """
    from curator.formats.papers import read_own_copy
    from curator.formats.text import name_of, opened, read_whole

    study, path = project.study(accession), user_path(file)
    with opened(path) as stream:
        data = read_whole(stream, name := name_of(path))
    article, notes = read_own_copy(data, name), []
    known = study.pubmed_ids
    pmid = _pmid(pmid) if pmid else article.pmid or (known[0] if len(known) == 1 else "")
    if known and pmid and pmid not in known:
        notes.append(f"{name} is PubMed {pmid}, but the study names {listed(known)}")
    passages = _passages(f"own copy {name}", article.sections, restricted=True)
    store_parts(
        project, [Part(study.accession, f"own copy {name}", "text", name, passages=passages)]
    )
    attached = []
    if article.sections.keys() != {"text"} and study.samples:
        found = project.attach_clinical(study.accession, [(name, data)], restricted=True)
        attached = found.attached
    project.refresh()
    paper = next((each for each in study.papers if each.pmid == pmid), Paper(pmid))
    paper = replace(paper, text="full", attached=sorted({each.file for each in attached}))
    return PaperResult(study.accession, paper, notes=notes)


def remove_paper(project: Project, accession: str, paper: str) -> None:
    """Remove a paper and its tables, by PubMed id, or an own copy, by its file's name.

    Decisions that read them stay, and become stale.
    """
    study = project.study(accession)
    with writing(project):
        held = [s for s in studies.sources(project.db, study.accession) if s.kind == "text"]
        names = (f"paper {paper}", f"own copy {user_path(paper).name}")
        if not (doomed := [source for source in held if source.name in names]):
            stored = listed(source.name for source in held) or "none"
            raise NotFoundError(f"{study.accession} has no paper {paper}; it has {stored}")
        studies.drop_part(project.db, study.accession, doomed[0].name)
    files = [name for each in study.papers if each.pmid == paper for name in each.attached]
    for name in _tables(project, study.accession) & {*files, doomed[0].source}:
        project.detach(study.accession, name)
    project.refresh()


def paper_sentences(
    project: Project, study: Study | str, columns: str | Iterable[str], most: int = 5
) -> list[Evidence]:
    """What the study's stored papers say about these columns, the most telling sentence first."""
    held = project.study(study) if isinstance(study, str) else study
    if not held.added_passages:
        return []
    from curator.project.reviewing import vocabulary_of
    from curator.suggest.paper import sentences_about

    names = [columns] if isinstance(columns, str) else list(columns)
    return sentences_about(held, names, vocabulary_of(project), project.protocol.columns)[:most]


def _pmid(typed: str) -> str:
    pmid = typed.upper().removeprefix("PMID").strip(" :")
    if not (pmid.isascii() and pmid.isdecimal()):
        raise CuratorError(f"{typed!r} is not a PubMed id, which is a number such as 20516115")
    return pmid.lstrip("0") or "0"


def _added(
    project: Project, names: list[str], progress: Progress
) -> tuple[list[str], list[PaperResult]]:
    """The studies named, once those that the project lacks are fetched, and any that failed."""
    held, failed = set(project.accessions()), []
    if lacking := [name for name in names if name not in held]:
        report = harvest_accessions(project, lacking, progress)
        held = set(project.accessions())
        failed = [PaperResult(f.accession, failure=f.reason) for f in report.failed]
        names = [*names, *report.changes]  # a DataSet or a sample stands for its series
    failed = [result for result in failed if result.accession not in held]
    return [name for name in dict.fromkeys(names) if name in held], failed


def _is_same(finished: Paper | None, paper: Paper) -> bool:
    """Whether a finished paper has not opened since, as it may when an embargo ends."""
    if finished is None or (finished.pmcid and finished.text != "full"):
        return False
    return paper.pmcid in ("", finished.pmcid) and finished.open_access >= paper.open_access


def _arrivals(
    client: Client,
    pmids: list[str],
    without: list[Study],
    is_finished: Callable[[Paper], bool],
    progress: Progress,
) -> Iterator[Download | PaperResult]:
    """Each paper as it comes, and the candidates of each study that names none."""
    from curator.sources.http.background import Lane, in_background
    from curator.sources.http.hosts import EUROPEPMC
    from curator.sources.literature import route
    from curator.sources.source import reason_for

    def fetch(download: Download) -> Download:
        try:
            if not is_finished(download.paper):
                route.fetch_open_parts(client, download)
        except Exception as fault:  # one odd paper must not end the queue
            download.failures.append(reason_for(fault, f"PubMed {download.paper.pmid}"))
        return download

    def propose(study: Study) -> PaperResult:
        try:
            return PaperResult(study.accession, candidates=route.candidates(client, study))
        except Exception as fault:
            return PaperResult(study.accession, failure=reason_for(fault, study.accession))

    def jobs() -> Iterator[Callable[[], Download | PaperResult]]:
        for start in range(0, len(pmids), route.BATCH):
            batch = route.look_up(client, pmids[start : start + route.BATCH])
            yield from (partial(fetch, download) for download in batch)
        yield from (partial(propose, study) for study in without)

    done, total = 0, len(pmids) + len(without)
    lanes = [Lane(jobs(), EUROPEPMC.transfers)]
    with closing(in_background(lanes, lambda: progress("Papers", done, total))) as arrivals:
        for found in arrivals:
            done += 1
            yield found


def _keep(project: Project, accession: str, download: Download, again: bool) -> PaperResult:
    """Store what came of a paper. Nothing that an earlier fetch stored is lost by a failure."""
    paper, name = download.paper, f"paper {download.paper.pmid}"
    failure, notes = "; ".join(dict.fromkeys(download.failures)), list[str]()
    with reading(project):
        parts = studies.parts(project.db, accession)
    old = next((part for part in parts if part.name == name), None)
    before = old.paper if old and old.paper else Paper(paper.pmid)
    if failure and not paper.title:
        return PaperResult(accession, before, failure=failure)

    # Confirmed decisions may quote the stored text, so a passage is added but never rewritten.
    kept = old.passages if old else []
    new = _passages(name, download.sections)
    passages = kept + [each for each in new if each.name not in {k.name for k in kept}]
    has_samples, attached = any(part.samples for part in parts), list(before.attached)
    is_done = before.complete and _is_same(before, paper)
    if download.files and has_samples and (again or not is_done):
        attached += _attach(project, accession, download, before, notes)
    if download.files and not has_samples:
        notes.append(f"its tables were not joined, as {accession} has no samples stored")
    if download.unread and not attached:
        notes.append(
            f"these supplements were not read, so look at them yourself: {listed(download.unread)}"
        )
    is_abstract = [each.name for each in passages] == [f"{name}, abstract"]
    kinds = {notice.kind for notice in paper.notices}
    paper = replace(
        paper,
        open_access=paper.open_access or before.open_access,
        licence=paper.licence or before.licence,
        notices=paper.notices + [each for each in before.notices if each.kind not in kinds],
        text="abstract" if is_abstract else "full" if passages else "none",
        attached=sorted(set(attached)),
        complete=not failure and (has_samples or not download.files),
    )
    source = f"PubMed {paper.pmid}" + f" ({paper.licence})" * bool(paper.licence)
    store_parts(project, [Part(accession, name, "text", source, passages=passages, paper=paper)])
    return PaperResult(accession, paper, notes=notes, failure=failure)


def _attach(
    project: Project, accession: str, download: Download, before: Paper, notes: list[str]
) -> list[str]:
    """Join the paper's clinical tables. A table of the same name that is not its own stays."""
    from curator.formats.tables.attach import is_namesake

    with reading(project):
        parts = studies.parts(project.db, accession)
    others = [part for part in parts if part.kind == "table" and part.source not in before.attached]
    of_papers = {name for part in parts if part.paper for name in part.paper.attached}
    files: list[Path] = []
    for path in download.files:
        namesakes = {part.source for part in others if is_namesake(part, path.name)}
        if namesakes - of_papers:
            notes.append(f"{path.name} was left as you attached it")
        elif namesakes:  # journals give the supplements of all their papers the same names
            files.append(
                shutil.copyfile(path, path.with_name(f"{download.paper.pmid}_{path.name}"))
            )
        else:
            files.append(path)
    found = project.attach_clinical(accession, files, restricted=False)
    for each in found.attached:
        notes += [f"{each.file}: {line.rstrip('.')}" for line in each.summary + each.omissions]
    # Most tables in a paper's body are not of patients, so those are passed over without a word.
    told = {f"{download.paper.pmcid}.xml", *(each.file for each in found.attached)}
    reasons = {each.file: each for each in found.passed_over if each.file not in told}
    doubtful = [each for each in found.passed_over if each.is_doubtful]
    shown = dict.fromkeys([*reasons.values(), *doubtful])
    notes += [f"passed over {each.file}: {each.reason}" for each in shown]
    return [each.file for each in found.attached]


def _tables(project: Project, accession: str) -> set[str]:
    """The names of the files whose tables are attached to a study."""
    with reading(project):
        return {s.source for s in studies.sources(project.db, accession) if s.kind == "table"}


def _passages(paper: str, sections: Sections, *, restricted: bool = False) -> list[Passage]:
    """A paper may describe more patients than the study has, so all of it is background."""
    return [
        Passage(f"{paper}, {heading}", text, "background", restricted)
        for heading, text in sections.items()
    ]
