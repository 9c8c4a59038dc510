"""The query language's grammar. Stray quotes, brackets and operators are never errors."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from curator.model.search import QueryError

LONGEST_QUERY, DEEPEST_QUERY = 2000, 10
FILTERS = (
    *("archive", "platform", "organism", "type", "date", "year", "samples", "patients"),
    *("cancer", "drug", "class", "outcome", "having", "field", "verdict", "state"),
    *("flagged", "included", "confirmed", "saved", "assigned", "added"),
)
_TOKEN = r"""(?P<minus>(?<![^\s(])-(?=[\w"(]))
    | (?P<filter>(?i:FILTER))(?::|(?=[<>=]))(?P<value>(?:"[^"]*"?|[^\s()"])*)
    | "(?P<phrase>[^"]*)"
    | (?P<operator>[()]|(?:AND|OR|or|NOT)(?![^\s("])|(?:not|and)(?=\s+(?i:FILTER):))
    | (?P<word>[^\s()"]+)"""

_BEFORE_ACCESSION = re.compile(r"(?<=\d),(?=GS[EM]\d|E-[A-Z]{4}-\d)", re.IGNORECASE)
_LIKE_FILTER = re.compile(r"([A-Za-z]\w+)(:|[<>]=?(?=\d))[^\s/:]")


class Words(Struct, frozen=True):
    """Plain words in a row. One that ends in `*` is a prefix."""

    typed: tuple[str, ...]


class Phrase(Struct, frozen=True):
    typed: str


class Filter(Struct, frozen=True):
    name: str
    value: str


class Group(Struct, frozen=True):
    operator: Literal["beside", "AND", "OR", "NOT"]
    parts: tuple["Node", ...]


Node = Words | Phrase | Filter | Group
_Tokens = deque[Node | str]


def parse(query: str, filters: Sequence[str] = FILTERS, *, typing: bool = False) -> Group:
    """Parse a query in which `filters` are the names of filters.

    From the tightest bond to the loosest: words in a row, NOT, AND, OR, and mere spaces.
    While `typing`, a word at the very end is taken as a prefix.
    """
    if len(query) > LONGEST_QUERY:
        raise QueryError(f"A query may have {LONGEST_QUERY:,} characters at most.")
    tokens = _tokens(re.sub("[“”]", '"', query), filters, typing)
    parts: list[Node] = []
    while tokens:
        parts += _beside(tokens, 0).parts
        if tokens:
            tokens.popleft()  # a closing bracket that nothing opened
    return Group("beside", tuple(parts))


def _tokens(query: str, filters: Sequence[str], typing: bool) -> _Tokens:
    tokens: _Tokens = deque()
    for found in re.finditer(_TOKEN.replace("FILTER", "|".join(filters)), query, re.VERBOSE):
        if word := found["word"]:
            _refuse_unknown_filter(query[found.start() :], filters)
            is_last = typing and found.end() == len(query) and word[-1].isalnum()
            typed = tuple(_BEFORE_ACCESSION.split(word + "*" * is_last))
            alone = len(tokens) > 1 and tokens[-2] == "-"
            if tokens and isinstance(before := tokens[-1], Words) and not alone:
                tokens.pop()
                typed = before.typed + typed
            tokens.append(Words(typed))
        elif found["filter"]:
            tokens.append(Filter(found["filter"].lower(), found["value"].replace('"', "")))
        elif found["phrase"] is not None:
            tokens.append(Phrase(found["phrase"]))
        else:
            tokens.append(found[0].upper())
    return tokens


def _refuse_unknown_filter(text: str, filters: Sequence[str]) -> None:
    """Raise an error if `text` begins like a filter, rather than find no study with such words.

    Text such as GO:0006915 or CD4:CD8 is passed, unless it is nearly a filter's name.
    """
    if not (named := _LIKE_FILTER.match(text)):
        return
    from difflib import get_close_matches

    name = named[1].lower()
    begun = [each for each in filters if each.startswith(f"{name}_")]
    near = begun or get_close_matches(name, filters, 1, 0.7)
    advice = f"did you mean {near[0]}:?" if near else "`curator search --help` lists them."
    is_name = named[2] == ":" and re.fullmatch("[a-z_]+", named[1])
    if is_name or (near and not named[1].isupper()):
        raise QueryError(f"{named[1]}: is not a filter; {advice} To find text, put it in quotes.")


def _beside(tokens: _Tokens, depth: int) -> Group:
    parts = []
    while tokens and tokens[0] != ")":
        if part := _joined(tokens, "OR", depth):
            parts.append(part)
    return Group("beside", tuple(parts))


def _joined(tokens: _Tokens, operator: Literal["AND", "OR"], depth: int) -> Node | None:
    parts = []
    while True:
        part = _joined(tokens, "AND", depth) if operator == "OR" else _one(tokens, depth)
        parts += [part] if part else []
        if not tokens or tokens[0] != operator:
            return Group(operator, tuple(parts)) if len(parts) > 1 else next(iter(parts), None)
        tokens.popleft()


def _one(tokens: _Tokens, depth: int) -> Node | None:
    if depth > DEEPEST_QUERY:
        raise QueryError(f"A query may nest {DEEPEST_QUERY} levels deep at most.")
    if not tokens or tokens[0] in (")", "AND", "OR"):
        return None
    token = tokens.popleft()
    if not isinstance(token, str):
        return token
    if token != "(":
        negated = _one(tokens, depth + 1)
        return Group("NOT", (negated,)) if negated else None
    inside = _beside(tokens, depth + 1)
    if tokens:
        tokens.popleft()
    return inside if inside.parts else None
