"""The tables in a Word document or in a paper's JATS XML, as rows of text.

Each table comes as a sheet would: its caption, its rows, an empty row and its footnotes.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from curator.formats.tables.read import TABLE_LABEL
from curator.formats.text import MOST_RECORDS, check_cells, tidy
from curator.model.errors import InputError
from curator.model.study import unused
from curator.model.text import is_number

Element = etree._Element
Rows = list[list[str]]
_MOST_ELEMENTS = 2_000_000
_WIDEST_SPAN = 1000
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FOOTNOTE_MARK = re.compile(r"[a-h](, ?[a-h])*|[*†‡§¶#]+")


class _Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1
    continues: bool = False  # Word repeats a cell that is merged downwards, without its text


def jats_tables(data: bytes, source: str) -> dict[str, Rows]:
    """A paper's tables, by their labels. Those that are only pictures have no rows to give."""
    tables: dict[str, Rows] = {}
    for wrap in parse_xml(data, source).iter("{*}table-wrap"):
        label = " ".join(map(_jats_text, wrap.iterfind("{*}label"))).rstrip(".:") or "Table"
        caption = " ".join([label, *map(_jats_text, wrap.iterfind("{*}caption"))])
        notes = map(_jats_text, wrap.iterfind("{*}table-wrap-foot//{*}p"))
        rows = (map(_jats_cell, row.iterchildren("{*}td", "{*}th")) for row in wrap.iter("{*}tr"))
        if grid := _grid(rows, source):
            tables[unused(label, tables)] = [[caption], *grid, [], *([note] for note in notes)]
    return tables


def word_tables(data: bytes, source: str) -> dict[str, Rows]:
    """The tables in a document's XML. One that goes on, under its header or none, is one table."""
    found: list[tuple[str, Rows, list[str]]] = []  # caption, rows and the paragraphs below
    paragraphs: list[str] = []
    for block in parse_xml(data, source).iter(f"{_WORD}p", f"{_WORD}tbl"):
        if next(block.iterancestors(f"{_WORD}tbl"), None) is not None:
            continue
        if block.tag == f"{_WORD}p":
            paragraphs += filter(None, [_word_text(block)])
            continue
        rows = (map(_word_cell, row.iter(f"{_WORD}tc")) for row in block.iterfind(f"{_WORD}tr"))
        if not (grid := _grid(rows, source)):
            continue
        caption = next((text for text in paragraphs[:-4:-1] if TABLE_LABEL.match(text)), "")
        last = found[-1][1] if found and (not caption or "contin" in caption.lower()) else [[]]
        is_headless = len(grid[0]) == len(last[-1]) and any(map(is_number, grid[0][1:]))
        if grid[0] == last[0] or (is_headless and not paragraphs):
            last.extend(grid[grid[0] == last[0] :])
            paragraphs.clear()
        else:
            paragraphs = []
            found.append((caption, grid, paragraphs))
    tables: dict[str, Rows] = {}
    for number, (caption, grid, below) in enumerate(found, 1):
        label = named[0] if (named := TABLE_LABEL.match(caption)) else f"Table {number}"
        end = next((at for at, text in enumerate(below[:5]) if TABLE_LABEL.match(text)), 5)
        tables[unused(label, tables)] = [[caption], *grid, [], *([note] for note in below[:end])]
    return tables


def parse_xml(data: bytes, source: str) -> Element:
    """Parse XML. No DTD is loaded and no entity expanded, so a file cannot reach beyond itself."""
    if data.count(b"<") > 2 * _MOST_ELEMENTS:
        raise InputError(source, f"more than the limit of {_MOST_ELEMENTS:,} XML elements")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(source, f"its XML is cut off or damaged ({error.msg})") from None


def _grid(rows: Iterable[Iterable[_Cell]], source: str) -> Rows:
    """Lay out merged cells as a workbook has them: repeated downwards, empty to the right."""
    grid: Rows = []
    held: dict[int, tuple[_Cell, int]] = {}  # by column: a cell from above, and its last row
    widest = 0
    for number, cells in enumerate(rows):
        row: list[str] = []
        waiting = list(cells)[::-1]
        while (above := held.get(len(row), (_Cell(""), -1)))[1] >= number or waiting:
            cell = above[0] if above[1] >= number else waiting.pop()
            if cell.continues:
                cell = cell._replace(text=above[0].text)
            if above[1] < number:
                held[len(row)] = cell, number + cell.rows - 1
            row += [cell.text] + [""] * (cell.columns - 1)
            check_cells(
                number + 1, widest := max(widest, len(row)), source, most_columns=MOST_RECORDS
            )
        grid.append(row)
    return grid


def _span(written: str | None) -> int:
    is_count = written and re.fullmatch("[1-9][0-9]{0,5}", written)
    return min(int(written), _WIDEST_SPAN) if written and is_count else 1


def _jats_cell(cell: Element) -> _Cell:
    return _Cell(_jats_text(cell), _span(cell.get("colspan")), _span(cell.get("rowspan")))


def _jats_text(element: Element) -> str:
    return _joined(_jats_pieces(element))


def _jats_pieces(element: Element) -> Iterator[str]:
    """An element's text without footnote marks, which would pass for part of an identifier."""
    yield element.text or ""
    for child in element:
        name = child.tag.rpartition("}")[2] if isinstance(child.tag, str) else "break"
        text = "".join(_jats_pieces(child)) if name != "break" else ""
        if name in ("break", "p", "title"):
            yield f" {text} "
        elif child.get("ref-type") != "table-fn":
            yield _raised(text) if name == "sup" else text
        yield child.tail or ""


def _word_cell(cell: Element) -> _Cell:
    span, merge = (cell.find(f"{_WORD}tcPr/{_WORD}{name}") for name in ("gridSpan", "vMerge"))
    return _Cell(
        " ".join(filter(None, map(_word_text, cell.iter(f"{_WORD}p")))),
        1 if span is None else _span(span.get(f"{_WORD}val")),
        continues=merge is not None and merge.get(f"{_WORD}val") != "restart",
    )


def _word_text(paragraph: Element) -> str:
    """A paragraph's text without footnote marks. Text deleted in a tracked change has no `t`."""
    signs = {f"{_WORD}br": " ", f"{_WORD}tab": " ", f"{_WORD}noBreakHyphen": "-"}
    pieces = []
    for run in paragraph.iter(f"{_WORD}r"):
        text = "".join(signs.get(p.tag) or p.text or "" for p in run.iter(f"{_WORD}t", *signs))
        align = run.find(f"{_WORD}rPr/{_WORD}vertAlign")
        is_raised = align is not None and align.get(f"{_WORD}val") not in ("baseline", "subscript")
        pieces.append(_raised(text) if is_raised else text)
    return _joined(pieces)


def _raised(text: str) -> str:
    """A superscript: nothing for a footnote's letter or sign, and a number after a caret."""
    return "" if _FOOTNOTE_MARK.fullmatch(text.strip()) else "^" * text[:1].isdigit() + text


def _joined(pieces: Iterable[str]) -> str:
    """One line of text. A caret stays only where it keeps 12¹ from being read as 121."""
    return " ".join(tidy(re.sub(r"(?<!\d)\^(?=\d)", "", "".join(pieces))).split())
