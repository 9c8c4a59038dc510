"""Numbers as a spreadsheet's locale wrote them, such as 1.234,5 or 1 200, made plain."""

import re
from collections.abc import Iterable

_SPACES = " \u00a0\u202f'"
_WRITTEN = {
    mark: re.compile(
        rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{_SPACES}{grouping}]\d{{3}})+)(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, grouping in ((".", ","), (",", "."))
}


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks with which every number in a column can be read; none for text."""
    numbers = [cell for cell in set(cells) if re.search(r"\d", cell)]
    return {mark for mark, written in _WRITTEN.items() if all(map(written.fullmatch, numbers))}


def plain_numbers(cells: list[str], marks: set[str], usual: set[str]) -> list[str] | None:
    """The column with points and no grouping; None if that takes a guess, as `1,200` may.

    `marks` are the column's possible decimal marks, and `usual` those proven in other columns.
    """
    if len(marks) == 2:
        has_commas, has_points = (
            any(m in cell and cell[-1].isdigit() for cell in cells) for m in ",."
        )
        if (has_commas and len(usual) != 1) or (has_points and usual == {","}):
            return None
        marks = usual if has_commas else {"."}
    if not marks or (marks == {"."} and set("".join(cells)).isdisjoint(_SPACES + ",")):
        return cells
    (mark,) = marks
    plain = str.maketrans(dict.fromkeys(_SPACES + ",.", "") | {mark: "."})
    return [cell.translate(plain) if _WRITTEN[mark].fullmatch(cell) else cell for cell in cells]
