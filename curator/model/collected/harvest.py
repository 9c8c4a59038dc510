"""What an archive hands over: a search's hits, and each study's parts."""

from typing import Literal

from msgspec import Struct

from curator.model.study import Part


class Hits(Struct, frozen=True):
    count: int
    accessions: list[str]
    warnings: list[str] = []
    on_fields: list[str] = []  # those of the warnings which say that a field was not applied


class Stamp(Struct, frozen=True):
    """What is kept of a fetched study, to tell next time whether it has changed."""

    record: str = ""  # a digest of the archive's summary of the study
    modified: dict[str, str] = {}  # each file's Last-Modified, by address
    has_tables: bool = False  # whether the store has tables that came with the study


class Fetched(Struct, frozen=True):
    """The result of fetching one study. With no parts it is unchanged, unless it has a failure."""

    accession: str
    parts: list[Part] = []
    stamp: Stamp = Stamp()
    failure: str = ""
    notes: list[str] = []


class ListedFile(Struct, frozen=True):
    name: str
    url: str
    size: int | None = None  # in bytes; GEO rounds it
    section: str = ""  # ArrayExpress's, such as raw-data or processed-data


class Check(Struct, frozen=True):
    """Whether one thing that a harvest assumes of a service holds."""

    service: str
    assumption: str
    result: Literal["ok", "broken", "skipped"]
    detail: str = ""
