"""Reading numbers with either decimal mark, such as 12,5, 1.234,5 or 1 200.

`1,200` and `1.200` can each be read in two ways, so only the rest of their column settles them.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from curator.model.text import is_number

_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))", re.ASCII)
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)  # decimal, or of thousands
_HUNDREDS = 300
_SPACES = " \u00a0\u202f'"
_WRITTEN = {
    mark: re.compile(
        rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{_SPACES}{grouping}]\d{{3}})+)(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, grouping in ((".", ","), (",", "."))
}


@lru_cache(maxsize=2**14)  # several rules read each value
def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma. `1,234` could be either reading, so it is None."""
    text = text.strip()
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return float(text) if is_number(text) and len(text) < 100 else None


def parse_ungrouped(text: str) -> float | None:
    """A number of a kind that never groups thousands, so that any comma is a decimal one."""
    return parse_number(text.replace(",", ".").replace("−", "-"))


def with_points(cells: Sequence[str]) -> list[str]:
    """A column of measurements with decimal points, if one of them shows a decimal comma.

    A point in such a column becomes a comma, so that a mixture of marks is never read as numbers.
    """
    cells = [cell.replace("−", "-") for cell in cells]
    swapped = str.maketrans(",.", ".,") if any(map(_DECIMAL_COMMA.fullmatch, cells)) else {}
    return [cell.translate(swapped) for cell in cells]


def settled_numbers(cells: Collection[str]) -> dict[str, float]:
    """The values of cells such as `1,234`: decimals beside `12,5`, thousands beside 450."""
    either = [*filter(_EITHER_MARK.fullmatch, cells)]
    is_decimal = either and any(map(_DECIMAL_COMMA.fullmatch, cells))
    if not (is_decimal or (either and _has_thousands(cells))):
        return {}
    return {cell: float(re.sub("[.,]", "." if is_decimal else "", cell)) for cell in either}


def _has_thousands(cells: Iterable[str]) -> bool:
    """Whether `1,234` or `1.234` is a thousand here: the other numbers are whole, some hundreds."""
    others = {
        cell: number
        for cell in set(cells)
        if not _EITHER_MARK.fullmatch(cell) and (number := parse_number(cell)) is not None
    }
    return len(others) > 2 and all(map(str.isdecimal, others)) and max(others.values()) > _HUNDREDS


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks with which every number in a column can be read; none for text."""
    numbers = [cell for cell in set(cells) if re.search(r"\d", cell)]
    return {mark for mark, written in _WRITTEN.items() if all(map(written.fullmatch, numbers))}


def plain_numbers(
    cells: list[str], marks: set[str], usual: set[str], separator: str
) -> list[str] | None:
    """The column with points and no grouping; None if that takes a guess, as `1,200` may.

    `marks` are the column's possible decimal marks, and `usual` those proven in other columns.
    `separator` is the table's, if it was saved as text.
    """
    if len(marks) == 2:
        marks = _likely_marks(cells, usual, separator)
        if len(marks) != 1:
            return None
    if not marks or (marks == {"."} and set("".join(cells)).isdisjoint(_SPACES + ",")):
        return cells
    (mark,) = marks
    plain = str.maketrans(dict.fromkeys(_SPACES + ",.", "") | {mark: "."})
    return [cell.translate(plain) if _WRITTEN[mark].fullmatch(cell) else cell for cell in cells]


def in_doubt(cells: list[str]) -> list[str]:
    """Write `1.200` as `1,200`, which a mapping leaves empty rather than read as 1.2."""
    return [c.replace(".", ",") if _EITHER_MARK.fullmatch(c.lstrip("+-")) else c for c in cells]


def _likely_marks(cells: list[str], usual: set[str], separator: str) -> set[str]:
    """The likelier decimal mark of a column that can be read with either; both if in doubt."""
    written = {mark for mark in ",." for cell in cells if mark in cell and cell[-1].isdigit()}
    # A workbook's own numbers have decimal points and no zeros at the end; `1.200` there is text.
    is_stored = not separator and not any(c[-1] == "0" for c in cells if _EITHER_MARK.fullmatch(c))
    if not written or (written == {"."} and is_stored):
        return {"."}
    if _has_thousands(cells):
        return {",", "."} - written
    # Semicolons separate cells where the comma is the decimal mark.
    may_group = separator == ";" or any(len(cell) == 3 and cell.isdecimal() for cell in cells)
    return usual if "," in written or usual == {","} or may_group else {"."}
