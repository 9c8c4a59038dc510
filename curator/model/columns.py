"""The standard columns, and what counts as a value of each."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from curator.model.text import is_number

Unit = Literal["days", "weeks", "months", "years"]
DAYS_IN: dict[Unit, float] = {"days": 1, "weeks": 7, "months": 30.4375, "years": 365.25}

ARCHIVE_COLUMNS = ("sample", "source", "platform")
MAPPED_COLUMNS = (
    *("patient", "sample_type", "cancer", "timepoint"),
    *("drugs", "regimen", "setting", "other_therapy"),
    *("response", "response_label", "os_days", "os_event", "rfs_days", "rfs_event", "rfs_kind"),
    *("age_years", "sex", "stage", "grade", "er_status"),
)
STANDARD_COLUMNS = (*ARCHIVE_COLUMNS, *MAPPED_COLUMNS)
_CHOICES = {
    "sample_type": ("tumour", "normal", "cell_line", "other"),
    "timepoint": ("pre", "on", "post"),
    "setting": ("neoadjuvant", "adjuvant", "metastatic"),
    "response": ("0", "1"),
    "rfs_kind": ("rfs", "dfs", "pfs", "efs", "dmfs"),
    "sex": ("female", "male"),
    "stage": ("1", "2", "3", "4"),
    "er_status": ("positive", "negative"),
}
NO_DRUG, UNSPECIFIED = "none", "unspecified"

# "none" is not here: it is often a real answer.
_MISSING = re.compile(
    r"[-–—_.?*/ ]*|#?n[./ ]?[ad]\.?|<na>|nan|null(?: \w+)?|unk(?:n?own?)?\.?|missing"
    r"|no (?:data|info(?:rmation)?|records?|details|results?|follow.?up)"
    r"|not[ _](?:available|applicable|specified|known|determined|done|reported|recorded"
    r"|provided|collected|assessed|evaluable|evaluated)|unavailable|undetermined"
    r"|#(?:value!|null!|div/0!|ref!)",
    re.IGNORECASE,
)
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))", re.ASCII)
EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)  # decimal, or of thousands
_HUNDREDS = 300


def choices(column: str) -> tuple[str, ...]:
    """The values that a column allows; empty if it is not limited to a few."""
    return ("0", "1") if column.endswith("_event") else _CHOICES.get(column, ())


def unit_of(column: str) -> Unit | None:
    return "days" if column.endswith("_days") else "years" if column.endswith("_years") else None


def is_numeric(column: str) -> bool:
    return column == "grade" or unit_of(column) is not None


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text.strip()) is not None


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma. `1,234` could be either reading, so it is None."""
    text = text.strip()
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return float(text) if is_number(text) and len(text) < 100 else None


def has_thousands(cells: Iterable[str]) -> bool:
    """Whether `1,234` or `1.234` is a thousand here: the other numbers are whole, some hundreds."""
    others = {
        cell: number
        for cell in set(cells)
        if not EITHER_MARK.fullmatch(cell) and (number := parse_number(cell)) is not None
    }
    return len(others) > 2 and all(map(str.isdecimal, others)) and max(others.values()) > _HUNDREDS


def format_number(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def join_drugs(drugs: Iterable[str]) -> str:
    """One `drugs` cell. A drug outweighs `none`."""
    names = {drug.strip().lower() for drug in drugs} - {""}
    return "+".join(sorted(names - {NO_DRUG} or names))


def is_named_drug(drug: str) -> bool:
    return drug not in (NO_DRUG, UNSPECIFIED, "") and not drug.startswith("class:")


@lru_cache(maxsize=2**14)
def standard_value(column: str, text: str, unit: Unit | None = None) -> str:
    """`text` as a value of `column`, or "" if it is none. Times are converted from `unit`."""
    text = text.strip()
    if is_missing(text):
        return ""
    if allowed := choices(column):
        number = parse_number(text)
        value = text.lower() if number is None else f"{number:g}"
        return value if value in allowed else ""
    if is_numeric(column):
        if (number := parse_number(text)) is None:
            return ""
        own = unit_of(column)
        return format_number(number * DAYS_IN[unit] / DAYS_IN[own] if unit and own else number)
    return join_drugs(text.split("+")) if column == "drugs" else text


def endpoint_name(column: str) -> str:
    return re.sub("_(days|event)$", "", column)


def endpoint_columns(endpoint: str, columns: Iterable[str]) -> tuple[str, ...]:
    """The columns that hold an endpoint: a time and a status, or one column of that name."""
    timed = (f"{endpoint}_days", f"{endpoint}_event")
    return timed if endpoint in ("os", "rfs") or set(timed) & set(columns) else (endpoint,)


def value_type(column: str) -> type[int] | type[float] | type[str]:
    """The type of a column's values, as far as its name tells."""
    if is_numeric(column):
        return float
    return int if any(map(str.isdigit, choices(column))) else str
