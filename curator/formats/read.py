"""Any archive file to parts. The format is told by content, never by the file's name."""

import re
from pathlib import Path

from curator.formats.biostudies import read_pagetab
from curator.formats.magetab import EXPERIMENT, read_idf, read_sdrf
from curator.formats.matrix import read_matrix
from curator.formats.soft import read_soft
from curator.formats.source import NotAStudyError, check_start, decode, opened, read_whole
from curator.model.errors import InputError
from curator.model.study import Part


def read_file(path: Path) -> list[Part]:
    source = path.name
    with opened(path) as stream:
        check_start(stream.head, source)
        head = decode(stream.head).lstrip("\ufeff \t\r\n").lower()
        if head.startswith("^"):
            return read_soft(stream, source)
        if head.startswith("!series_"):
            return [read_matrix(stream, source)]
        if head.startswith("{"):
            return [read_pagetab(read_whole(stream, source), source)]
        if re.match(r'"?source.?name"?\t', head):
            return [read_sdrf(read_whole(stream, source), _experiment(path), source)]
        if re.search(r'(^|[\r\n])"?investigation ?title"?\t', head):
            return [read_idf(read_whole(stream, source), _experiment(path), source)]
    raise NotAStudyError(source, "this is not a file of GEO or ArrayExpress")


def _experiment(path: Path) -> str:
    if found := EXPERIMENT.search(path.name.upper()):
        return found[0]
    raise InputError(path.name, "put the study's accession, such as E-MTAB-365, in the file's name")
