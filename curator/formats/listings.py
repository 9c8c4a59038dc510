"""Lists of studies: the GEO website's gds_result.txt, and accessions that people write down."""

import re
from collections.abc import Iterator

from curator.formats.source import MB, NotAStudyError, cut_off, document
from curator.formats.tables import Line, lines_in, plain
from curator.model.errors import InputError
from curator.model.study import About, Part

LARGEST_LIST = 32 * MB
_LAST_LINE = re.compile(r"^(\w+)\t+Accession: (\w+)\tID: \d+[ \t]*$", re.M)
_ACCESSION = re.compile(
    r"(?:https?://\S*[=/])?(G(?:SE|DS|SM|PL)\d+|[EA]-[A-Z]{4}-\d+)/?", re.I | re.A
)
_STUDY = ("GSE", "GDS", "E-")
_ATTEMPT = re.compile(r"\W*(G[A-Z]{2}\W?\d|E\W?[A-Z]{4}\W?\d|\d+$)", re.I)
_HEADINGS = ("accession", "geoaccession", "seriesaccession", "series", "gse", "study", "id")


def read_gds_result(data: bytes, source: str) -> list[Part]:
    """The series among a search's results. Its samples, platforms and DataSets are passed over."""
    text = document(data, source).replace("\r\n", "\n")
    parts, start = [], 0
    for last in _LAST_LINE.finditer(text):
        if last[1] == "Series":
            parts.append(
                Part(last[2], "listing", "listing", source, _about(text[start : last.start()]))
            )
        start = last.end()
    if text[start:].strip():
        raise cut_off(source, "its last record has no accession")
    if not parts:
        raise NotAStudyError(source, "these search results hold no series")
    return parts


def _about(record: str) -> About:
    title, _, rest = record.strip().partition("\n")
    summary, *facts = re.split(r"^(?=Organism:\t|Type:\t)", rest, maxsplit=1, flags=re.M)

    def stated(label: str) -> list[str]:
        found = re.search(rf"^{label}:\t+(.*)", "".join(facts), re.M)
        return [value.strip() for value in found[1].split(";")] if found else []

    size = re.search(r"^(.*) (\d{1,9}) Samples?$", "".join(facts), re.M)
    return About(
        title=title.partition(". ")[2].strip(),
        summary=summary.removeprefix("(Submitter supplied)").strip(),
        organisms=stated("Organism"),
        types=stated("Type"),
        platforms=sorted(re.findall(r"GPL\d+", size[1])) if size else [],
        sample_count=int(size[2]) if size else 0,
    )


def accession_in(word: str, *, any_record: bool = False) -> str:
    """The study that a word names, by its accession or its page's address; or empty.

    A list's samples and platforms do not count, or any clinical table would be a list.
    """
    found = _ACCESSION.fullmatch(word.strip("\"'\u201c\u201d\u2018\u2019.[]()"))
    accession = found[1].upper() if found else ""
    return accession if any_record or accession.startswith(_STUDY) else ""


def read_accessions(data: bytes, source: str) -> tuple[list[str], list[InputError]]:
    """The accessions in a list or in a table's column, and the entries that are misspelt."""
    if len(data) > LARGEST_LIST:
        cause = f"this is no archive's file, and is past a list's limit of {LARGEST_LIST // MB} MB"
        raise InputError(source, cause)
    accessions: list[str] = []
    faults = []
    for lines in lines_in(data, source)[1].values():
        for number, entry in _entries(lines):
            if accession := accession_in(entry):
                accessions.append(accession)
            elif _ATTEMPT.match(entry):
                cause = f"{entry[:40]} is not an accession such as GSE2034 or E-MTAB-365"
                faults.append(InputError(source, cause, number))
    if not accessions:
        cause = "this is no file of GEO or ArrayExpress, nor a list of their accessions"
        raise InputError(source, f"{cause}; a clinical table is for `curator attach`")
    return list(dict.fromkeys(accessions)), faults


def _entries(lines: list[Line]) -> Iterator[tuple[int, str]]:
    """Under a heading such as `accession`, that column; else the accessions that start a row."""
    column = None
    for number, cells in lines:
        headings = [plain(cell) for cell in cells]
        if column is None and (named := [name for name in _HEADINGS if name in headings]):
            column = headings.index(named[0])
        elif not cells[0].startswith("#"):
            text = " ".join(cells if column is None else cells[column : column + 1])
            text = re.sub(r"^(\d+[.)]?|[-*\u2022])\s+(?=\S)", "", text.strip())
            words = re.split(r"[\s,;]+", re.sub(r"(?i)\bGSE (?=\d)", "GSE", text))
            for place, word in enumerate(words):
                if place and not re.match(r"(?i)\W*(GSE|GDS|E-|http)", word):
                    break
                yield number, word
                if not (accession_in(word) or _ATTEMPT.match(word)):
                    break
