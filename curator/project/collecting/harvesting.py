"""Searching the archives, and storing the studies that they hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from curator.model.collected.harvest import Check, Fetched, Hits
from curator.model.errors import CuratorError, StoreError
from curator.model.protocol import Filters
from curator.model.report import Change, Failure, Progress, Report, silent
from curator.model.study import ARCHIVES, Study, archive_of
from curator.model.text import counted, listed
from curator.project.refreshing.scheduling import refresher_of
from curator.project.storage import as_accessions, reading, store_parts, writing
from curator.store import harvests, studies
from curator.store.harvests import Hit, Search

if TYPE_CHECKING:
    from curator.project import Project
    from curator.project.refreshing.batches import Refresher
    from curator.sources.http.client import Client


class Answer(Struct, frozen=True):
    """What one archive said to one query. If `error` is set, the hits are unknown."""

    archive: str
    query: str
    hits: Hits = Hits(0, [])
    error: str = ""


class HarvestReport(Report):
    """A search that failed is listed under its archive's name, and is not a study found."""

    @property
    def found(self) -> int:
        return super().found - sum(failure.accession in ARCHIVES for failure in self.failed)


def harvest(
    project: Project,
    filters: Filters | None = None,
    archive: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Search GEO, ArrayExpress or both, and store every study found.

    With no filter, the search is the protocol's. Each study is saved as it arrives, so the
    same call resumes a harvest that was stopped, and repeats only what failed or changed.
    Studies that this search found before and no longer finds are kept up to date too.
    """
    from curator.sources.http.client import Client

    filters, progress = _or_protocols(project, filters), progress or silent
    report = HarvestReport()
    with refresher_of(project) as refresher, harvest_lock(project, progress), Client() as client:
        answers = _ask(client, filters, archive, report, progress, count_only=False)
        searches, waiting = {}, []
        with writing(project):
            for a in answers:
                search = harvests.begin(project.db, a.archive, a.query, filters, a.hits, a.error)
                searches[a.archive] = search
                waiting += _resume(project, search, report)
        lost = _no_longer_found(project, searches.values())
        for fetched in _fetch_studies(refresher, client, [*waiting, *sorted(lost)], progress):
            with writing(project):
                if fetched.accession in lost:
                    _keep_lost(project, fetched, report)
                    continue
                hit = _keep(project, client, fetched, filters, report)
                harvests.settle(project.db, searches[archive_of(hit.accession)], hit)
        with writing(project):
            harvests.finish(project.db, searches.values())
        refresher.finish(progress)
    return _sorted(report)


def harvest_accessions(
    project: Project, accessions: Iterable[str], progress: Progress | None = None
) -> Report:
    """Fetch and store these studies. A GDS or a GSM stands for its series."""
    from curator.sources.archives import source_of
    from curator.sources.http.background import Lane, in_background
    from curator.sources.http.client import Client

    progress, report = progress or silent, Report()
    names = as_accessions(accessions)

    def resolve(name: str) -> list[str]:
        try:
            if name.startswith(("GPL", "A-")):
                advice = f"try `curator harvest --platform {name}`"
                raise CuratorError(f"a platform, not a study; {advice}")
            found = source_of(client, name).studies_named(name)
        except CuratorError as fault:
            report.failed.append(Failure(name, str(fault)))
            return []
        report.notes += [f"{name} is part of {study}." for study in found if study != name]
        return found

    with refresher_of(project, len(names)) as refresher, Client() as client:
        lane = Lane([partial(resolve, name) for name in names], 1)
        named = in_background([lane], partial(progress, "Looking up", 0, 0))
        wanted = list(dict.fromkeys(study for found in named for study in found))
        for fetched in _fetch_studies(refresher, client, wanted, progress):
            with writing(project):
                _keep(project, client, fetched, Filters(), report)
        refresher.finish(progress)
    return _sorted(report)


def preview_harvest(
    project: Project, filters: Filters | None = None, archive: str | None = None
) -> tuple[list[Answer], Report]:
    """Each archive's query and its count of hits, with any notes. Nothing is stored."""
    from curator.sources.http.client import Client

    filters, report = _or_protocols(project, filters), HarvestReport()
    with Client() as client:
        return _ask(client, filters, archive, report, silent, count_only=True), report


def searches(project: Project) -> list[Search]:
    """Every search made, oldest first, with its query, date and hits."""
    with reading(project):
        return harvests.searches(project.db)


def check_archives(project: Project, *, papers: bool = False) -> Iterator[Check]:
    """Send the protocol's search, and try each thing that a harvest assumes of the services.

    With `papers`, the literature services are tried too.
    """
    from curator.sources import dtp
    from curator.sources.archives import SOURCES
    from curator.sources.http.client import Client
    from curator.sources.literature import route

    filters = project.protocol.search or Filters()
    with Client() as client:
        for archive in _queries(filters, None, lambda _: None):
            yield from SOURCES[archive](client).checks(filters)
        yield from dtp.checks(client)
        yield from route.checks(client) if papers else ()


@contextmanager
def harvest_lock(project: Project, progress: Progress) -> Iterator[None]:
    """Wait for any other harvest: two would double the pace, and resume each other's work."""
    from filelock import FileLock, Timeout

    store = project.path.resolve()
    lock = FileLock(store.with_name(f".{store.name}.harvest"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            progress("Waiting for another harvest of this project", 0, 0)
        except OSError as fault:
            cause = f"its folder may be read-only or full ({fault.strerror})"
            raise StoreError(f"{project.path}: {cause}") from None
    try:
        yield
    finally:
        lock.release()


def _or_protocols(project: Project, filters: Filters | None) -> Filters:
    for candidate in (filters, project.protocol.search):
        if candidate and replace(candidate, query=candidate.query.strip()) != Filters():
            return candidate
    raise CuratorError("the protocol has no search of its own, so give at least one filter")


def _resume(project: Project, search: int, report: Report) -> list[str]:
    """The hits that an interrupted run has not already settled."""
    hits = harvests.hits_of(project.db, search)
    if done := [hit.accession for hit in hits if hit.outcome not in ("waiting", "left out")]:
        report.record(dict.fromkeys(done, "unchanged"))
        report.notes.append(f"Resumed after {counted(len(done), 'study', 'studies')}.")
    for change in ("added", "updated"):
        if names := listed((hit.accession for hit in hits if hit.outcome == change), 30):
            report.notes.append(f"The interrupted run had {change} {names}.")
    return [hit.accession for hit in hits if hit.outcome == "waiting"]


def _no_longer_found(project: Project, searches: Iterable[int]) -> set[str]:
    """The studies that have left these searches, as by shrinking, unless they are excluded."""
    with reading(project):
        lost = {
            name for search in searches for name in harvests.no_longer_found(project.db, search)
        }
    return {name for name in lost if not project.review(name).exclusion}


def _fetch_studies(
    refresher: Refresher, client: Client, accessions: Sequence[str], progress: Progress
) -> Iterator[Fetched]:
    """Each study as it arrives. Those that the caller has stored are judged meanwhile."""
    from curator.sources.archives import SOURCES
    from curator.sources.http.background import in_background

    done, held = 0, harvests.stamps(refresher.project.db, accessions)
    lanes = [
        source(client).lane([name for name in accessions if archive_of(name) == archive], held)
        for archive, source in SOURCES.items()
    ]

    def beat() -> None:
        progress("Studies", done, len(accessions))

    with closing(in_background(lanes, beat, refresher.keep_up)) as arrivals:
        for fetched in arrivals:
            done += 1
            yield fetched


def _keep(
    project: Project, client: Client, fetched: Fetched, filters: Filters, report: Report
) -> Hit:
    """Store a fetched study, unless it contradicts the filters, and say what became of it."""
    from curator.sources.archives import source_of

    def study() -> Study:
        return Study.of(fetched.parts) if fetched.parts else project.study(accession)

    accession = fetched.accession
    report.notes += fetched.notes
    if fetched.failure:
        store_parts(project, fetched.parts)
        report.failed.append(Failure(accession, fetched.failure))
        return Hit(accession, "failed", fetched.failure)
    if reason := source_of(client, accession).mismatch(study, filters):
        report.notes.append(f"{accession} was left out: {reason}.")
        if studies.find(project.db, accession):
            _update(project, fetched, report)
        return Hit(accession, "left out", reason)
    change = _store(project, fetched)
    report.record({accession: change})
    return Hit(accession, change)


def _keep_lost(project: Project, fetched: Fetched, report: Report) -> None:
    """Bring a study that the search no longer finds up to date, or say what became of it."""
    if fetched.failure:
        store_parts(project, fetched.parts)
        lost = "The search no longer finds it. It stays in the project, unless you exclude it"
        report.failed.append(Failure(fetched.accession, f"{fetched.failure}. {lost}"))
    else:
        _update(project, fetched, report)


def _update(project: Project, fetched: Fetched, report: Report) -> None:
    """Store a study that is held but is no result of this search. Only a change is reported."""
    if _store(project, fetched) == "updated":
        report.record({fetched.accession: "updated"})


def _store(project: Project, fetched: Fetched) -> Change:
    change = store_parts(project, fetched.parts).get(fetched.accession, "unchanged")
    return "updated" if fetched.parts and harvests.put_stamp(project.db, fetched) else change


def _sorted(report: Report) -> Report:
    """Sort the report, which threads filled in any order."""
    report.changes = dict(sorted(report.changes.items()))
    report.failed.sort(key=lambda failure: failure.accession)
    report.notes = list(dict.fromkeys(report.notes))
    return report


def check_filters(filters: Filters, archive: str | None = None) -> None:
    """Raises unless some archive can be asked this. Needs no project and makes no request."""
    _queries(filters, archive, lambda _: None)


def _ask(
    client: Client,
    filters: Filters,
    only: str | None,
    report: Report,
    progress: Progress,
    *,
    count_only: bool,
) -> list[Answer]:
    """Search the archives that can take these filters, side by side."""
    from curator.sources.archives import SOURCES
    from curator.sources.http.background import Lane, in_background

    def answer(archive: str, query: str) -> Answer:
        source = SOURCES[archive](client)
        try:
            hits = source.peek(query, 0) if count_only else source.search(query)
        except CuratorError as fault:
            return Answer(archive, query, error=str(fault))
        return Answer(archive, query, hits)

    queries = _queries(filters, only, report.notes.append)
    lane = Lane([partial(answer, *asked) for asked in queries.items()], len(queries))
    came = {a.archive: a for a in in_background([lane], partial(progress, "Searching", 0, 0))}
    answers = [came[archive] for archive in queries]
    report.notes += [f"{warning}." for a in answers for warning in a.hits.warnings]
    report.failed += [
        Failure(a.archive, f"the search failed: {a.error}") for a in answers if a.error
    ]
    return answers


def _queries(filters: Filters, only: str | None, note: Callable[[str], None]) -> dict[str, str]:
    from curator.sources.archives import SOURCES
    from curator.sources.queries import UntranslatableError

    if only and only not in ARCHIVES:
        raise CuratorError(f"{only!r} is not an archive; choose {' or '.join(ARCHIVES)}")
    queries, skipped = {}, []
    for archive in [only] if only else ARCHIVES:
        try:
            queries[archive] = SOURCES[archive].query(filters)
        except UntranslatableError as cause:
            skipped.append(f"{ARCHIVES[archive].name} was not searched: {cause}")
    if not queries:
        raise CuratorError("; ".join(skipped))
    for reason in skipped:
        note(f"{reason}.")
    return queries
