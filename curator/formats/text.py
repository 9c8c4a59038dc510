"""Opening files and turning their bytes into text, within the limits that all readers share."""

import csv
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import inf
from pathlib import Path
from string import ascii_letters, digits
from typing import BinaryIO, Protocol, cast
from unicodedata import normalize

from isal import igzip, isal_zlib

from curator.model.errors import InputError

MB = 2**20
LONGEST_LINE = 64 * MB
LARGEST_DOCUMENT = 128 * MB  # of a format that is read whole; streamed ones may be any size
LARGEST_RATIO = 300  # unpacked to packed, once past LARGEST_DOCUMENT
MOST_ROWS = 2_000_000
MOST_CELLS = 20_000_000
MOST_FIELDS = 5_000
MOST_RECORDS = 300_000  # samples of a series, or columns of a table
BAD_GZIP = cast(tuple[type[Exception], ...], (EOFError, igzip.BadGzipFile, isal_zlib.error))
# What zipfile raises for damage, a password, or a compression that it lacks.
BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u00ad\u200b\ufeff", "")
    | {chr(ord(sign) + 0xFEE0): sign for sign in ascii_letters + digits + ".-"}
)
_HTML = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+)?(html|head|body)", re.I)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class NotAStudyError(InputError):
    """A sound file that says nothing about a study, such as a README or a platform's probes."""


def decode(data: bytes) -> str:
    """The text of bytes in UTF-8, UTF-16 or Windows' Western encoding, without a byte order mark.

    A table has too little prose to tell other code pages apart, so none is tried, and the text is
    not sampled: the first encoding that fits every byte is taken.
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data,
        steps=1,
        chunk_size=0,
        threshold=inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return str(matches.best())


def tidy(text: str) -> str:
    """Text without the differences that nobody sees: odd spaces, split accents, wide letters."""
    return text if text.isascii() else normalize("NFC", text).translate(_LOOKALIKES)


def typed_text(path: Path) -> str:
    """The text of a small file that a person wrote, such as a protocol."""
    return re.sub(r"\r\n?", "\n", tidy(decode(path.read_bytes())))


def gunzipped(packed: Path | io.IOBase) -> BinaryIO:
    return cast(BinaryIO, igzip.open(packed))  # type: ignore[no-untyped-call]


def name_of(path: Path) -> str:
    """A file's name as text that can be stored, even if the disk's is not UTF-8."""
    return decode(os.fsencode(path.name))


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, but for hidden ones, in the order of their names."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, f"cannot be read: {error.strerror}")

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        files += [path for path in paths if path.is_file() or not path.exists()]
    return files


def is_office_file(archive: zipfile.ZipFile) -> bool:
    """Whether a zip archive is one workbook or document, rather than a collection of files."""
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def check_start(head: bytes, source: str) -> None:
    """Refuse an empty file or an HTML page, which are what failed downloads leave behind."""
    if not head.strip():
        raise InputError(source, "the file is empty")
    if _HTML.match(head.removeprefix(b"\xef\xbb\xbf")):
        raise InputError(source, "this is an HTML page, not data; download the file again")


def cut_off(source: str, sign: str) -> InputError:
    return InputError(source, f"the file is cut off ({sign}); download it again")


def check_cells(rows: int, columns: int, source: str, *, most_columns: int = MOST_CELLS) -> None:
    if columns > most_columns:
        raise InputError(source, f"more than the limit of {most_columns:,} fields")
    if rows * columns > MOST_CELLS:
        raise InputError(source, f"more than the limit of {MOST_CELLS:,} cells")


def read_whole(stream: Readable, source: str, limit: int = 0) -> bytes:
    data, limit = bytearray(), limit or LARGEST_DOCUMENT
    while block := stream.read(MB):
        data += block
        if len(data) > limit:
            raise InputError(source, f"larger than the limit of {limit // MB} MB")
    return bytes(data)


def document(data: bytes, source: str) -> str:
    """The text of a file that is read whole."""
    check_start(data, source)
    if "\0" in (text := decode(data)):
        raise InputError(source, "it has NUL bytes, so it is not text; save it as CSV in UTF-8")
    return text


def delimited(text: str, source: str, separator: str = "\t") -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, trimmed, each with the line it starts on."""
    csv.field_size_limit(LARGEST_DOCUMENT)
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS:
        raise InputError(source, f"more than the limit of {MOST_ROWS:,} lines")
    check_cells(text.count(separator), 1, source)
    lines = io.StringIO(text, newline="").readlines()
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, line = parse(lines), 1
    for row in reader:
        check_cells(1, len(row), source, most_columns=MOST_RECORDS)
        if reader.line_num > line:  # a stray quotation mark would swallow the rows below it
            try:
                next(parse(lines[line - 1 : reader.line_num], strict=True))
            except csv.Error:
                raise InputError(source, "a quotation mark is never closed", line) from None
        if any(cells := [cell.strip() for cell in row]):
            yield line, cells
        line = reader.line_num + 1


class Unpacked:
    """A local file's content, gzipped or not, whose first bytes can be looked at."""

    def __init__(self, file: io.BufferedReader, source: str) -> None:
        self._file, self.source, self._size = file, source, 0
        self._packed = file.peek(2).startswith(b"\x1f\x8b")
        self._stream = gunzipped(file) if self._packed else file
        self.head = self._unread = self._stream.read(2**14)

    def read(self, size: int, /) -> bytes:
        if self._unread:
            block, self._unread = self._unread[:size], self._unread[size:]
            return block
        block = self._stream.read(size)
        self._size += len(block)
        is_large = self._packed and self._size > LARGEST_DOCUMENT
        if is_large and self._size > LARGEST_RATIO * self._file.tell():
            raise InputError(self.source, f"unpacks to over {LARGEST_RATIO} times its size")
        return block


@contextmanager
def opened(file: Path | bytes, name: str = "") -> Iterator[Unpacked]:
    """Open a file, or its bytes. Whatever goes wrong in reading becomes an `InputError`."""
    place = str(file) if isinstance(file, Path) else name
    try:
        if isinstance(file, Path):
            name, stream = name_of(file), file.open("rb")
        else:
            stream = io.BufferedReader(cast(io.RawIOBase, io.BytesIO(file)))
        with stream:
            yield Unpacked(stream, name)
    except EOFError:
        raise cut_off(name, "its gzip data ends early") from None
    except BAD_GZIP as error:
        raise InputError(name, f"its gzip data is damaged ({error})") from None
    except OSError as error:
        raise InputError(place, f"cannot be read: {error.strerror or error}") from None
