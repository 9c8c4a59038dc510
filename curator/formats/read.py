"""Reading any archive's file into parts. The format is told by content, never by name."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from curator.formats.geo.matrix import read_matrix
from curator.formats.geo.pdata import is_pdata, read_pdata
from curator.formats.geo.soft import read_soft
from curator.formats.listings import read_gds_result
from curator.formats.magetab.biostudies import read_pagetab
from curator.formats.magetab.idf import EXPERIMENT, read_idf, read_sdrf
from curator.formats.tables.read import tables_in
from curator.formats.text import NotAStudyError, check_start, decode, name_of, opened, read_whole
from curator.model.errors import InputError
from curator.model.study import Part

_MATRIX = re.compile('"*!series_', re.I)
_SDRF = re.compile(r'(#[^\r\n]*+[\r\n]++)*+"?source.?name"? *\t', re.I)
_RESAVED_SDRF = re.compile(r"^(?=.*source name).*(assay|hybridization) name", re.I | re.M)
_IDF = re.compile(
    r'(^|[\r\n])"?(investigation ?title|mage-tab version|comment ?\[arrayexpress\w+\])"? *\t', re.I
)
_GDS_RESULT = re.compile(r"\d+\. .*\n(.*\n){0,9}(Organism|Type):\t")


class UnknownFormatError(NotAStudyError):
    """A file in none of the archives' formats. It may yet be a list of accessions."""

    piped: bytes | None = None  # the content, where it cannot be read again


def read_file(path: Path) -> list[Part]:
    """Read a file's parts. Raises `NotAStudyError` for another kind, `InputError` if broken."""
    with opened(path) as stream:
        source = stream.source
        check_start(stream.head, source)
        head = decode(stream.head.removeprefix(BOM_UTF8)).lstrip()
        if head.startswith("^"):
            return read_soft(stream, source)
        if _MATRIX.match(head):
            return [read_matrix(stream, source)]
        if stream.head[257:262] == b"ustar" or (head.startswith("<") and "<MINiML" in head):
            from curator.formats.geo.miniml import read_miniml, read_miniml_archive

            return (read_miniml if head.startswith("<") else read_miniml_archive)(stream, source)
        if head.startswith("{"):
            return [read_pagetab(read_whole(stream, source), source)]
        if _SDRF.match(head):
            return [read_sdrf(read_whole(stream, source), _experiment(path, ""), source)]
        if _IDF.search(head):
            return [read_idf(read_whole(stream, source), _experiment(path, head), source)]
        if _GDS_RESULT.match(head):
            return read_gds_result(read_whole(stream, source), source)
        if is_pdata(head):
            return read_pdata(tables_in(read_whole(stream, source), source)[0])
        if _RESAVED_SDRF.search(head):
            cause = "an SDRF must be tab-separated, and start with its Source Name heading"
            raise NotAStudyError(source, cause)
        unknown = UnknownFormatError(source, "this is not a file of GEO or ArrayExpress")
        unknown.piped = None if path.is_file() else read_whole(stream, source)
    raise unknown


def _experiment(path: Path, idf: str) -> str:
    """The accession of a MAGE-TAB file. An SDRF states none, so its name or folder must."""
    stated = re.search(r'ArrayExpressAccession\]"?\t"?(\S+)', idf)
    for text in (stated[1] if stated else "", path.name, path.resolve().parent.name):
        if found := EXPERIMENT.search(text.upper()):
            return found[0]
    cause = "put the study's accession, such as E-MTAB-365, in the file's name"
    raise InputError(name_of(path), cause)
