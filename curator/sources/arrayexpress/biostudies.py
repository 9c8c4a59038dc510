"""BioStudies' search of ArrayExpress, and its list of a study's files."""

import json
from datetime import date
from itertools import count
from urllib.parse import quote, urlencode

from msgspec import Struct, convert

from curator.formats.magetab.idf import EXPERIMENT
from curator.model.collected.harvest import Hits, ListedFile
from curator.sources.http.client import Client, Reply
from curator.sources.http.errors import ArchiveError, MissingError, PassingError
from curator.sources.http.hosts import BIOSTUDIES
from curator.sources.http.replies import expecting_shape

API = f"{BIOSTUDIES.url}/api/v1"
PAGE = 100  # the documented maximum; and never 20, which a failed search echoes
DEEPEST_HIT = 20_000
FILES_PAGE = 1000
_FIRST_YEAR = 1999


class NoStudyError(MissingError):
    def __init__(self) -> None:
        super().__init__("ArrayExpress has no such study, or has not released it")


class _Item(Struct, rename={"size": "Size", "section": "Section"}):
    path: str
    size: int | None = None
    section: str | None = None


class _Page(Struct):
    accessions: list[str]
    total: int  # too low at times, and never too high


def peek(client: Client, query: str, size: int) -> Hits:
    """How many studies match, at least, and the first `size` of them."""
    page = _page(client, {"query": query}, 1, size or 1)
    return Hits(page.total, _experiments(page.accessions[:size]))


def search(client: Client, query: str) -> Hits:
    """Every study that matches. Raises rather than give only some of them."""
    listed, total = _pages(client, {"query": query})
    found = dict.fromkeys(listed)
    if len(found) < max(total, len(listed)) or len(found) >= DEEPEST_HIT:
        # Hits past the deepest are not served, and a tie that comes on two pages displaces another.
        for year in range(_FIRST_YEAR, date.today().year + 2):
            listed, _ = _pages(client, {"query": query, "facet.released_year": str(year)})
            found |= dict.fromkeys(listed)
    if len(found) < total:
        raise ArchiveError(f"BioStudies counted {total:,} studies but listed {len(found):,}")
    studies = _experiments(list(found))
    return Hits(len(studies), studies)


def file_url(accession: str, name: str) -> str:
    return f"{BIOSTUDIES.url}/files/{accession}/{quote(name)}"


def files(client: Client, accession: str) -> list[ListedFile]:
    found: list[ListedFile] = []

    def read(reply: Reply) -> int:
        with expecting_shape(BIOSTUDIES):
            content = json.loads(reply.content)
            total = int(content["pagination"]["total"])
            items = convert(content["items"], list[_Item], strict=False)
        page = [
            ListedFile(i.path, file_url(accession, i.path), i.size, i.section or "") for i in items
        ]
        if len(page) < min(FILES_PAGE, total - len(found)):
            raise PassingError("BioStudies sent a short page of files")
        found.extend(page)
        return total

    url = f"{API}/studies/{accession}/files?limit={FILES_PAGE}&offset="
    try:
        while client.ask(f"{url}{len(found)}", read) > len(found):
            pass
    except MissingError:
        raise NoStudyError from None
    return found


def _experiments(accessions: list[str]) -> list[str]:
    """Leave out the array designs, which the collection also holds."""
    return [accession for accession in accessions if EXPERIMENT.fullmatch(accession)]


def _pages(client: Client, asked: dict[str, str]) -> tuple[list[str], int]:
    found: list[str] = []
    for number in count(1):
        page = _page(client, asked, number, PAGE)
        found += page.accessions
        if len(page.accessions) < PAGE or number * PAGE >= DEEPEST_HIT or page.total > DEEPEST_HIT:
            break
    return found, page.total


def _page(client: Client, asked: dict[str, str], number: int, size: int) -> _Page:
    def read(reply: Reply) -> _Page:
        with expecting_shape(BIOSTUDIES):
            content = json.loads(reply.content)
            if (content.get("page"), content.get("pageSize")) != (number, size):
                raise PassingError("BioStudies could not run the search; is the query well formed?")
            accessions = [str(hit["accession"]) for hit in content.get("hits") or []]
            total = int(content["totalHits"])
        if len(accessions) < min(size, total - (number - 1) * size):
            raise PassingError(f"BioStudies sent a short page ({len(accessions)} of {total} hits)")
        return _Page(accessions, total)

    paging = {"page": number, "pageSize": size, "sortBy": "release_date"}
    return client.ask(f"{API}/arrayexpress/search?{urlencode(asked | paging)}", read)
