"""One ArrayExpress study: its BioStudies record, its IDF and every SDRF."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from curator.formats.magetab.biostudies import MagetabFile, magetab_files, read_pagetab
from curator.formats.magetab.idf import MIRROR_CUT, read_idf, read_sdrf, sdrf_names
from curator.formats.text import read_whole
from curator.model.collected.harvest import Fetched, Stamp
from curator.model.study import Part
from curator.model.text import digest
from curator.sources.arrayexpress.biostudies import API, NoStudyError, file_url
from curator.sources.http.client import Client, Reply
from curator.sources.http.errors import MissingError, PassingError
from curator.sources.http.hosts import BIOSTUDIES, EBI_FILES, locate
from curator.sources.http.replies import expecting_shape, is_page, unpacked

T = TypeVar("T")


def fetch_study(client: Client, accession: str, held: Stamp | None) -> Fetched:
    record, magetab = read_record(client, accession)
    mirror = locate_files(client, accession)
    stamp = Stamp(digest([record.checksum, magetab, mirror.modified]))
    if stamp == held:
        return Fetched(accession)

    parts, named = [record], list[str]()
    for file in magetab:
        if file.kind == "idf":
            part, names = mirror.read(file, _idf_and_its_sdrfs)
            parts.append(part)
            named += names
    sdrfs = [file for file in magetab if file.kind == "sdrf"]
    sdrfs = sdrfs or [MagetabFile(name, "sdrf", None) for name in named]
    parts += [mirror.read(file, read_sdrf) for file in sdrfs]
    notes = [] if sdrfs else [f"{accession} has no SDRF, so only its description is stored."]
    return Fetched(accession, parts, stamp, notes=notes)


def read_record(client: Client, accession: str) -> tuple[Part, list[MagetabFile]]:
    url = f"{API}/studies/{accession}"

    def read(reply: Reply) -> tuple[Part, list[MagetabFile]]:
        record = read_pagetab(reply.content, url)
        if record.accession != accession:
            raise PassingError(f"BioStudies sent the record of {record.accession}")
        return record, magetab_files(reply.content, url)

    try:
        return client.ask(url, read)
    except MissingError:
        raise NoStudyError from None


@dataclass(frozen=True)
class Mirror:
    """Where a study's files are. Either of their two addresses may fail while the other works."""

    client: Client
    accession: str
    link: str
    modified: object

    def at_either(self, path: str, get: Callable[[str], T]) -> T:
        if locate(self.link)[0] is EBI_FILES:
            with suppress(MissingError):
                return get(f"{self.link}/Files/{quote(path)}")
        return get(file_url(self.accession, path))

    def save(self, name: str, listed_size: int | None, download: Callable[[str], Path]) -> Path:
        path = self.at_either(name, download)
        try:
            _check_length(name, path.stat().st_size, listed_size)
        except PassingError:
            path.unlink()
            raise
        return path

    def read(self, file: MagetabFile, parse: Callable[[bytes, str, str], T]) -> T:
        source = file_url(self.accession, file.path)

        def receive(reply: Reply) -> T:
            if is_page(reply):
                raise PassingError(f"{file.path} came as a web page, a fault that can last hours")
            with unpacked(reply) as stream:
                data = read_whole(stream, source)
            _check_length(file.path, len(data), file.size)
            # A whole file can differ from its listed size, so a short one needs a second sign.
            is_vouched = "Content-Length" in reply.headers and data.endswith((b"\n", b"\r"))
            if file.kind == "sdrf" and len(data) < (file.size or 0) and not is_vouched:
                raise PassingError(f"only {len(data):,} of {file.path}'s {file.size:,} bytes came")
            return parse(data, self.accession, source)

        try:
            return self.at_either(file.path, lambda url: self.client.ask(url, receive))
        except MissingError:
            raise MissingError(f"{file.path} is listed, but is at neither address") from None


def locate_files(client: Client, accession: str) -> Mirror:
    def read(reply: Reply) -> Mirror:
        with expecting_shape(BIOSTUDIES):
            if (info := json.loads(reply.content)) == {}:
                raise NoStudyError
            return Mirror(client, accession, str(info.get("httpLink", "")), info.get("modified"))

    return client.ask(f"{API}/studies/{accession}/info", read)


def _check_length(name: str, size: int, listed_size: int | None) -> None:
    """Refuse a file that the mirror cut to 4,096 bytes, unless it is listed as that long."""
    if size == MIRROR_CUT != listed_size:
        raise PassingError(f"{name} came cut to {size:,} bytes, a fault that lasts an hour or so")


def _idf_and_its_sdrfs(data: bytes, accession: str, source: str) -> tuple[Part, list[str]]:
    return read_idf(data, accession, source), sdrf_names(data, source)
