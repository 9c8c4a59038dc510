"""A table's dates, however its software wrote them, as ISO dates."""

import re
from datetime import date, timedelta
from itertools import islice

from curator.model.errors import InputError

# The starts of the months' names in English, German, French, Spanish, Italian and Dutch.
_MONTHS = [
    re.compile(names)
    for names in (
        *("jan|jän|ene|gen", "f[eé][bv]", "m[aä]r|mr[zt]|maa", "a[pvb]r", "ma[iyg]|mei"),
        *(
            "jun|juin|giu",
            "jul|juil|lug",
            "aug|ao[uû]|ago",
            "se[pt]",
            "o[ckt]t",
            "nov",
            "d[eéi][cz]",
        ),
    )
]
_TIME_OF_DAY = r"(?:[ T:]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?)?"
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[^\W\d_]{3,10})"
_YEAR, _GAP = r"(?P<year>\d{4}|\d\d)", r"[-/., ]{0,3}"
_FORMS = [
    re.compile(form + _TIME_OF_DAY, re.I)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?P<year>\d{{4}}){_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"(?:\w+day, )?{_NAME}{_GAP}{_DAY}[-/., ]{{1,3}}{_YEAR}",
    )
]
_PACKED = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)")
_SERIAL = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?", re.ASCII)  # a spreadsheet's days, 1927 to 2064
_FIRST_LOOK = 20  # distinct values, among which a column of dates has one
_FEWEST_CONVERTED = 3
_SERIAL_START = date(1899, 12, 30)
_DATE_HEADING = re.compile(
    r"(?<!up)(?<!candi)date|datum|fecha|(?<![a-z])(dt|do[bds])(?![a-z])", re.I
)
_EVENT = re.compile(
    r"diagnos|surgery|operat|follow|contact|seen|death|relapse|recurr|progress", re.I
)
_RECENT_SERIAL = re.compile(r"[34]\d{4}|29\d{3}")
_DURATION = re.compile(r"days|(?<![a-z])(age|to|from|since|until)(?![a-z])", re.I)


def iso_dates(
    headings: dict[int, str], cells: dict[int, list[str]], source: str
) -> dict[int, dict[str, str]]:
    """For each column of dates, the ISO date that each of its texts gives; empty if none.

    Whether 03/04/2001 has its day or its month first is settled by the other dates of its column,
    or else of the table. A column that they leave in doubt is not returned.
    """
    found = {}
    for place, column in cells.items():
        numbered = (text for text in dict.fromkeys(column) if re.search(r"\d", text))
        if not any(_parts(text, is_named=True) for text in islice(numbered, _FIRST_LOOK)):
            continue
        texts = {text for text in set(column) if re.search(r"\d", text)}
        is_named = _names_dates(headings[place], texts)
        parts = {text: _parts(text, is_named) for text in texts}
        if 2 * sum(map(bool, parts.values())) > len(parts):
            found[place] = parts
    orders = {place: _orders(list(parts.values())) for place, parts in found.items()}
    usual = {"first", "second"}.intersection(*orders.values())
    dates = {}
    for place, parts in found.items():
        if _is_half_converted(list(parts.values())):
            cause = (
                f"a spreadsheet seems to have swapped day and month in some of {headings[place]}: "
                "it converted the dates up to the 12th, and left the others as text. Import the "
                "original again, with that column as text"
            )
            raise InputError(source, cause)
        order = orders[place] if len(orders[place]) < 2 else usual
        if len(order) == 2 and all(part.get("mark", ".") == "." for part in parts.values()):
            order = {"first"}  # nobody writes the month first between points
        if len(order) == 1 or not any("mark" in part for part in parts.values()):
            day = min(order, default="first")
            dates[place] = {text: _iso(part, day) for text, part in parts.items()}
    return dates


def _is_half_converted(dates: list[dict[str, str]]) -> bool:
    """Whether just those dates are in ISO form whose day could have been taken for a month."""
    days = [int(parts["day"]) for parts in dates if parts.get("month", "").isdecimal()]
    left = [parts for parts in dates if "mark" in parts]
    are_unambiguous = all(len(_orders([parts])) == 1 for parts in left)
    return min(len(days), len(left)) >= _FEWEST_CONVERTED and max(days) <= 12 and are_unambiguous


def _names_dates(heading: str, texts: set[str]) -> bool:
    """Whether a heading says "date", or names an event over numbers too large to be a duration."""
    is_event = _EVENT.search(heading) and all(map(_RECENT_SERIAL.fullmatch, texts))
    return bool(is_event or _DATE_HEADING.search(heading)) and not _DURATION.search(heading)


def _parts(text: str, is_named: bool) -> dict[str, str]:
    """A date's parts as written. Bare numbers are dates only under a heading that says so."""
    if is_named and (serial := _SERIAL.fullmatch(text)):
        text = (_SERIAL_START + timedelta(int(serial[1]))).isoformat()
    for form in [*_FORMS, _PACKED] if is_named else _FORMS:
        if found := form.fullmatch(text):
            parts = found.groupdict()
            # Without a heading, 03-12-17 may as well be a specimen's number.
            is_sure = is_named or "mark" not in parts or len(parts["year"]) == 4
            return parts if is_sure and (_iso(parts, "first") or _iso(parts, "second")) else {}
    return {}


def _orders(dates: list[dict[str, str]]) -> set[str]:
    """Where the day may stand in these dates: "first", "second", either or neither."""
    numeric = [parts for parts in dates if "mark" in parts]
    return {day for day in ("first", "second") if all(_iso(parts, day) for parts in numeric)}


def _iso(parts: dict[str, str], day: str) -> str:
    if not parts:
        return ""
    month = parts.get("month") or parts["second" if day == "first" else "first"]
    names = (number for number, name in enumerate(_MONTHS, 1) if name.match(month.lower()))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if 2000 + year <= date.today().year else 1900
    try:
        number = int(month) if month.isdecimal() else next(names, 0)
        return date(year, number, int(parts.get("day") or parts[day])).isoformat()
    except ValueError:
        return ""
