"""One GEO series, by the cheapest route that gives all of its samples."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from curator.formats.geo.family import NOT_JOINED
from curator.formats.geo.matrix import read_matrix
from curator.formats.geo.soft import read_soft
from curator.model.collected.harvest import Fetched, Stamp
from curator.model.columns import is_missing
from curator.model.errors import CuratorError, InputError
from curator.model.study import Field, Part
from curator.model.text import digest
from curator.sources.geo import addresses
from curator.sources.geo.addresses import NotPublicError
from curator.sources.geo.eutils import Summary
from curator.sources.http.client import Client, Reply
from curator.sources.http.errors import ArchiveError, MissingError, UnchangedError
from curator.sources.http.replies import unpacked

_RESPONSE = re.compile(r"\b(p ?cr|respon(se|ders?)|recist)\b")
_SURVIVAL = re.compile(
    r"surviv|relaps|recur|death|dead|alive|vital|metasta|progress|event|follow|censor"
    r"|\b(os|d?rfs|d[fs]s|dmfs|pfs|efs)\b"
)
_MOST_STATES = 6


def fetch_series(client: Client, summary: Summary, held: Stamp | None) -> Fetched:
    if held and held.record == digest(summary) and _is_current(client, held):
        return Fetched(summary.accession)
    return Series(client, summary).fetch(had_tables=bool(held and held.has_tables))


def _is_current(client: Client, held: Stamp) -> bool:
    """Whether none of a series' files has changed. Its summary has no date that would tell."""

    def is_unchanged(url: str, modified: str) -> bool:
        try:
            now = client.ask(url, _modified, headers=lambda: {"If-Modified-Since": modified})
        except UnchangedError:
            return True
        except MissingError:
            return False
        return now == modified

    files = held.modified.items()
    return bool(files) and all(date and is_unchanged(url, date) for url, date in files)


def _modified(reply: Reply) -> str:
    return reply.headers.get("Last-Modified", "")


def sample_count(parts: Sequence[Part]) -> int:
    return len({name for part in parts if part.kind == "samples" for name in part.samples})


@dataclass
class Series:
    client: Client
    summary: Summary
    _dates: dict[str, str] = field(default_factory=dict)
    _notes: list[str] = field(default_factory=list)

    @property
    def accession(self) -> str:
        return self.summary.accession

    def fetch(self, *, had_tables: bool) -> Fetched:
        """Fetch the samples, and the series' own tables if they are needed or were stored."""
        try:
            parts = self.matrices()
        except (MissingError, InputError) as fault:
            parts = self._without_matrices(fault)
        else:
            try:
                parts += self._tables(parts) if had_tables or may_lack_outcome(parts) else []
            except CuratorError as fault:
                failure = f"its samples are stored, but its own table, if any, is not: {fault}"
                return Fetched(self.accession, parts, failure=failure, notes=self._notes)
        if any(part.name.endswith(NOT_JOINED) for part in parts):
            self._notes.append(
                f"{self.accession} has a table of its own that was not joined to its samples."
                f" Give {addresses.family_url(self.accession)}, once saved, to `curator attach`."
            )
        stamp = Stamp(digest(self.summary), self._dates)
        return Fetched(self.accession, parts, stamp, notes=self._notes)

    def matrices(self) -> list[Part]:
        """The header of each matrix. Raises MissingError unless they hold the whole series."""
        platforms = self.summary.platforms
        named = platforms if len(platforms) > 1 else [""]
        urls = [addresses.matrix_url(self.accession, platform) for platform in named]
        parts: dict[str, Part] = {}
        with suppress(MissingError):
            for url in urls:
                parts[url] = self._matrix(url)
        if len(parts) < len(urls) or sample_count([*parts.values()]) < self.summary.sample_count:
            listed = addresses.listed_matrices(self.client, self.accession)
            parts |= {url: self._matrix(url) for url in listed if url not in parts}
        if not parts:
            raise MissingError("no series matrix of it is listed")
        found = list(parts.values())
        expected = self.summary.sample_count or found[0].about.sample_count
        if (held := sample_count(found)) < expected:
            raise MissingError(f"its matrices hold {held} of its {expected} samples")
        return found

    def _matrix(self, url: str) -> Part:
        def read(reply: Reply) -> list[Part]:
            with unpacked(reply) as stream:
                return [read_matrix(stream, url, header_only=True)]

        return self.client.ask(url, lambda reply: self._own(read(reply), reply, url))[0]

    def _without_matrices(self, cause: CuratorError) -> list[Part]:
        self._dates.clear()
        try:
            parts = self._from_viewer()
            self._date_by_family_file()
        except NotPublicError:
            raise
        except CuratorError as fault:
            self._note_viewer(fault)
            try:
                parts = self._from_family_file()
            except CuratorError as last:
                raise ArchiveError(f"{cause}; {fault}; and for its SOFT file, {last}") from None
        if (held := sample_count(parts)) < self.summary.sample_count:
            raise ArchiveError(f"GEO gave {held} of its {self.summary.sample_count} samples")
        return parts

    def _from_viewer(self) -> list[Part]:
        """Fetch the series and its samples from the record viewer, without their values."""
        record = addresses.own_record(self.client, self.accession, "full")
        url = addresses.viewer_url(self.accession, "gsm", "brief")

        def read(reply: Reply) -> list[Part]:
            with unpacked(reply, before=record + b"\n") as stream:
                parts = read_soft(stream, url)
            if not sample_count(parts) and self.summary.sample_count:
                raise InputError(url, "it holds no samples")
            return self._own(parts, reply, url)

        return addresses.view(self.client, url, read)

    def _date_by_family_file(self) -> None:
        """Keep the family file's date, as the viewer gives none. It shows later changes."""
        url = addresses.family_url(self.accession)
        with suppress(CuratorError):
            date = self.client.ask(url, _modified, headers=lambda: {"Range": "bytes=0-0"})
            self._dates = {url: date}

    def _from_family_file(self, *, known: Sequence[Part] = ()) -> list[Part]:
        """Read the family SOFT file; only its series, if the samples are `known` already."""
        url = addresses.family_url(self.accession)

        def read(reply: Reply) -> list[Part]:
            with unpacked(reply) as stream:
                parts = read_soft(stream, url, series_only=bool(known), known=known)
            return parts if known else self._own(parts, reply, url)

        return self.client.ask(url, read)

    def _tables(self, known: list[Part]) -> list[Part]:
        url = addresses.viewer_url(self.accession, "self", "full")

        def read(reply: Reply) -> list[Part]:
            with unpacked(reply) as stream:
                return read_soft(stream, url, series_only=True, known=known)

        try:
            parts = addresses.view(self.client, url, read)
        except CuratorError as fault:
            self._note_viewer(fault)
            parts = self._from_family_file(known=known)
        return [part for part in parts if part.kind == "table" and part.accession == self.accession]

    def _note_viewer(self, fault: CuratorError) -> None:
        self._notes.append(f"{fault}. GEO's file tree was asked instead.")

    def _own(self, parts: list[Part], reply: Reply, url: str) -> list[Part]:
        """Check that `parts` belong to this series, and keep the date of their file."""
        if other := next((p.accession for p in parts if p.accession != self.accession), ""):
            raise InputError(url, f"it holds {other}, not {self.accession}")
        self._dates[url] = _modified(reply)
        return parts


def may_lack_outcome(parts: Sequence[Part]) -> bool:
    """Whether a human series states no outcome, so that its own table is worth a request.

    Being wrong costs one request, so this is far coarser than the suggester.
    """
    organisms = {organism for part in parts for organism in part.about.organisms}
    if organisms and "Homo sapiens" not in organisms:
        return False
    fields = [field for part in parts for field in part.fields if field.role == "characteristic"]
    if any(_RESPONSE.search(_words(field)) and len(_stated(field)) > 1 for field in fields):
        return False
    survival = [_stated(field) for field in fields if _SURVIVAL.search(_words(field))]
    has_time = any(sum(value[0].isdigit() for value in v) > _MOST_STATES for v in survival)
    return not (has_time and any(1 < len(values) <= _MOST_STATES for values in survival))


def _words(field: Field) -> str:
    return re.sub(r"[\W_]+", " ", field.name.lower())


def _stated(field: Field) -> list[str]:
    return [value for value in field.values if not is_missing(value)]
