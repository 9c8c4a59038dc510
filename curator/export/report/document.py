"""A document's blocks, as HTML or as Markdown. All text in them is plain, and is escaped here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from urllib.parse import quote

from curator.model.text import is_number, printable

_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]")


@dataclass(frozen=True)
class Link:
    text: str
    address: str


Cell = str | int | Link


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str = ""  # a heading with one begins a printed page


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Cell]
    style: str = ""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Figure:
    name: str  # for its file
    caption: str
    svg: str


Block = Heading | Paragraph | Table | Figure


def escaped(text: str) -> str:
    return escape(" ".join(printable(text).split()))


def as_html(title: str, blocks: Iterable[Block]) -> str:
    return page(title, map(_html, blocks))


def page(title: str, markup: Iterable[str]) -> str:
    """The self-contained frame of every report."""
    style = files(__package__).joinpath("style.css").read_text("utf-8")
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escaped(title)}</title><style>\n{style}</style></head><body>",
            f"<h1>{escaped(title)}</h1>",
            *markup,
            "</body></html>\n",
        ]
    )


def _html(block: Block) -> str:
    match block:
        case Heading(level, text, anchor):
            named = f' id="{escape(anchor)}"' if anchor else ""
            return f"<h{level}{named}>{escaped(text)}</h{level}>"
        case Paragraph(parts, style):
            return f'<p class="{style}">{" ".join(map(_html_cell, parts))}</p>'
        case Figure(_, caption, svg):
            return f"<figure>{svg}<figcaption>{escaped(caption)}</figcaption></figure>"
        case Table(header, rows):
            styles = [' class="number"' * right for right in _numeric(block)]

            def row(tag: str, cells: Sequence[Cell]) -> str:
                pairs = zip(styles, map(_html_cell, cells), strict=True)
                return f"<tr>{''.join(f'<{tag}{s}>{cell}</{tag}>' for s, cell in pairs)}</tr>\n"

            head, body = row("th", header), "".join(row("td", cells) for cells in rows)
            table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
            return f'<div class="table">{table}</div>'


def _html_cell(cell: Cell) -> str:
    if isinstance(cell, Link):
        return f'<a href="{escape(cell.address)}">{escaped(cell.text)}</a>'
    # A long regimen may break after a plus sign.
    return escaped(cell).replace("+", "+<wbr>") if isinstance(cell, str) else f"{cell:,}"


def as_markdown(title: str, blocks: Iterable[Block], figures: str) -> str:
    """`figures` is the folder, beside the document, that has a file for each figure."""
    return "\n\n".join(_markdown(block, figures) for block in [Heading(1, title), *blocks]) + "\n"


def _markdown(block: Block, figures: str) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_markdown_cell(text)}"
        case Paragraph(parts, style):
            return "> " * (style == "warning") + " ".join(map(_markdown_cell, parts))
        case Figure(name, caption):
            text = _markdown_cell(caption)
            return f"![{text}]({quote(f'{figures}/{name}.svg')})\n\n{text}"
        case Table(header, rows):
            first, *body = ([*map(_markdown_cell, cells)] for cells in [header, *rows])
            rule = ["--:" if right else "---" for right in _numeric(block)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in [first, rule, *body])


def _markdown_cell(cell: Cell) -> str:
    if isinstance(cell, Link):
        address = quote(cell.address, safe=":/?=#")
        return f"[{_markdown_cell(cell.text)}]({address})"
    text = " ".join(printable(cell).split()) if isinstance(cell, str) else f"{cell:,}"
    return escape(_MARKDOWN.sub(r"\\\g<0>", text), quote=False)


def _numeric(table: Table) -> list[bool]:
    def holds_numbers(column: int) -> bool:
        cells = (row[column] for row in table.rows)
        return all(isinstance(cell, int) or is_number(str(cell or 0)) for cell in cells)

    return [*map(holds_numbers, range(len(table.header)))]
