"""HTML from text. Only what is wrapped in `Html` is ever taken as markup."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files

from curator.evaluate.association import Association
from curator.evaluate.estimates import Estimate, Share
from curator.evaluate.roc import Auc
from curator.model.text import printable


class Html(str):
    pass


def tag(name: str, *content: object, style: str = "") -> Html:
    opening = f'{name} class="{style}"' if style else name
    return Html(f"<{opening}>{''.join(map(_markup, content))}</{name}>\n")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    head = [tag("thead", tag("tr", *(tag("th", cell) for cell in header)))] if header else []
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", *head, tag("tbody", *body)), style="table")


def verdict(text: str, passed: bool) -> Html:
    return tag("p", text, style="verdict passed" if passed else "verdict")


def folded(summary: str, *content: object) -> Html:
    return tag("details", tag("summary", summary), *content)


def not_computed(reasons: Mapping[str, str]) -> list[Html]:
    said = (f"Not computed, {name.replace('_', ' ')}: {why}." for name, why in reasons.items())
    return [tag("p", text, style="note") for text in said]


def interval(found: Association | Auc | Estimate | Share | None) -> str:
    return (
        "–"
        if found is None
        else f"{_text(found.value)} ({_text(found.low)} to {_text(found.high)})"
    )


def document(title: str, *content: object) -> str:
    style = Html(files(__package__).joinpath("style.css").read_text("utf-8"))
    meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    head = tag("head", meta, tag("title", title), tag("style", style))
    return (
        f'<!doctype html>\n<html lang="en">{head}{tag("body", tag("h1", title), *content)}</html>\n'
    )


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e6 else f"{value:.3g}"
    return "–" if value is None else str(value)


def _markup(value: object) -> str:
    return value if isinstance(value, Html) else escape(printable(_text(value)))
