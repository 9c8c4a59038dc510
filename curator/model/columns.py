"""The registry of columns, and what counts as a value of each."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs, toml

from curator.model.numbers import parse_number, with_points
from curator.model.text import is_number

Unit = Literal["days", "weeks", "months", "years"]
DAYS_IN: dict[Unit, float] = {"days": 1, "weeks": 7, "months": 30.4375, "years": 365.25}

Kind = Literal["choice", "number", "duration", "event", "drugs", "text", "identifier"]
Role = Literal["identity", "diagnosis", "treatment", "outcome", "covariate"]
# Whether a value holds for all of a person's samples, for one lesion or for the sample alone.
Level = Literal["person", "lesion", "sample"]


_SHARED = ("values", "neither", "unlike", "yes", "words")  # what `like` takes over


class Variable(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The definition of a column, from columns.toml or from a protocol's `[variables]`."""

    label: str = ""  # its name in prose
    about: str = ""
    kind: Kind | None = None  # `defined` fills it in: a choice if there are values, else text
    role: Role = "covariate"
    level: Level = "person"
    unit: Unit | None = None  # of a duration
    values: dict[str, list[str]] = {}  # each value, with its other wordings
    neither: list[str] = []  # wordings that are understood and give no value, such as "equivocal"
    anywhere: dict[str, list[str]] = {}  # wordings that give a value even in a title or a diagnosis
    broad: str = ""  # a value that gives way to any other beside it
    names: list[str] = []  # what fields may be called
    unlike: list[str] = []  # words in a field's name which show that it is something else
    yes: str = ""  # the value that "yes" or 1 stands for, under one of the names
    cancer: str = ""  # the cancer to which it is limited, if any
    like: str = ""  # a column whose values and wordings it shares
    tag: str = ""  # a meaning in [names] of the word files, which gives more names
    words: str = ""  # a section of the word files, which gives more wordings
    # Whether applying a mapping turns its text into a value. Other columns are checked when they
    # are set, so a mapping that was confirmed before the column was defined keeps its values.
    converted: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        """The values that the column allows; empty if it is not limited to a few."""
        if self.kind == "event":
            return ("0", "1")
        return tuple(self.values) if self.kind == "choice" else ()

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "duration")

    def allows(self, value: str) -> bool:
        if self.choices:
            return value in self.choices
        return is_number(value) or not self.is_numeric

    def value_of(self, typed: str) -> str:
        """The value that a person means by this text or by one of its wordings; "" if none."""
        number = parse_number(typed)
        if self.choices:
            text = _plain(typed) if number is None else f"{number:g}"
            wordings = {_plain(each): value for value in self.values for each in self.values[value]}
            return (wordings | {_plain(value): value for value in self.choices}).get(text, "")
        if self.is_numeric:
            return "" if number is None else with_points([typed])[0]
        return "" if is_missing(typed) else typed

    def value_type(self, values: Iterable[str] = ()) -> type[int] | type[float] | type[str]:
        """The type of the column's values; text if it holds some that it does not allow."""
        if not all(self.allows(value) for value in set(values) if value):
            return str
        if self.is_numeric:
            return float
        return int if self.choices and all(map(str.isdigit, self.choices)) else str


def _plain(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text.lower().replace("tumour", "tumor"))


def defined(variables: dict[str, Variable]) -> dict[str, Variable]:
    """The variables with what their tables leave out filled in."""
    done: dict[str, Variable] = {}
    for name, variable in variables.items():
        if model := done.get(variable.like):
            shared = {key: getattr(variable, key) or getattr(model, key) for key in _SHARED}
            variable = structs.replace(variable, **shared)
        done[name] = _completed(name, variable)
    return done


def _completed(name: str, variable: Variable) -> Variable:
    label = variable.label or name.replace("_", " ")
    if name.endswith("_event"):
        implied = Variable(kind="event", role="outcome")
    elif name.endswith("_days"):
        implied = Variable(kind="duration", role="outcome", unit="days")
    elif name.endswith("_years"):
        implied = Variable(kind="duration", role=variable.role, unit="years")
    else:
        kind = variable.kind or ("choice" if variable.values else "text")
        return structs.replace(variable, label=label, kind=kind)
    return structs.replace(
        variable,
        label=label,
        kind=implied.kind,
        role=implied.role,
        unit=implied.unit,
        converted=True,
    )


BUILT_IN = defined(
    toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, Variable])
)
ARCHIVE_COLUMNS = ("sample", "source", "platform")
MAPPED_COLUMNS = tuple(BUILT_IN)
STANDARD_COLUMNS = (*ARCHIVE_COLUMNS, *MAPPED_COLUMNS)
# The time, the status and the kind of each standard endpoint, which are only of use together.
ENDPOINT_GROUPS = {
    stem: tuple(name for name in BUILT_IN if name.startswith(f"{stem}_")) for stem in ("os", "rfs")
}
STANDARD_ENDPOINTS = ("response", "rfs", "os")  # in the usual order of preference
NO_DRUG, UNSPECIFIED = "none", "unspecified"
CLASS_PREFIX = "class:"  # of a drug that is known only by its class

# "none" is not here: it is often a real answer.
_MISSING = re.compile(
    r"[-–—_.?*/ ]*|#?n[./ ]?[ad]\.?|<na>|nan|null(?: \w+)?|unk(?:n?own?)?\.?|missing"
    r"|no (?:data|info(?:rmation)?|records?|details|results?|follow.?up)"
    r"|not[ _](?:available|applicable|specified|known|determined|done|reported|recorded"
    r"|provided|collected|assessed|evaluable|evaluated)|unavailable|undetermined"
    r"|#(?:value!|null!|div/0!|ref!)",
    re.IGNORECASE,
)


def variable(column: str, declared: dict[str, Variable] = BUILT_IN) -> Variable:
    """A column's definition. One that a curator added has only what its name's ending says.

    Pass a protocol's `columns` to include its variables.
    """
    return declared.get(column) or _added(column)


@lru_cache(maxsize=2**10)
def _added(column: str) -> Variable:
    is_outcome = endpoint_name(column) != column
    return _completed(column, Variable(level="person" if is_outcome else "lesion"))


def columns_in(*roles: Role, declared: dict[str, Variable] = BUILT_IN) -> tuple[str, ...]:
    """The defined columns that have one of these roles, in their order."""
    return tuple(name for name, each in declared.items() if each.role in roles)


def choices(column: str) -> tuple[str, ...]:
    return variable(column).choices


def unit_of(column: str) -> Unit | None:
    return variable(column).unit


@lru_cache(maxsize=2**14)
def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text.strip()) is not None


def format_number(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def join_drugs(drugs: Iterable[str]) -> str:
    """One `drugs` cell. A drug outweighs `none`."""
    names = {drug.strip().lower() for drug in drugs} - {""}
    return "+".join(sorted(names - {NO_DRUG} or names))


def is_named_drug(drug: str) -> bool:
    return drug not in (NO_DRUG, UNSPECIFIED, "") and not drug.startswith(CLASS_PREFIX)


@lru_cache(maxsize=2**14)
def standard_value(column: str, text: str, unit: Unit | None = None) -> str:
    """What a mapping's `text` gives in `column`; "" if nothing. Times are converted from `unit`."""
    text, definition = text.strip(), variable(column)
    if is_missing(text):
        return ""
    if not definition.converted:
        return text
    if definition.kind == "drugs":
        return join_drugs(text.split("+"))
    number, own = parse_number(text), definition.unit
    if definition.choices:
        value = text.lower() if number is None else f"{number:g}"
        return value if value in definition.choices else ""
    if number is None:
        return ""
    return format_number(number * DAYS_IN[unit] / DAYS_IN[own] if unit and own else number)


def endpoint_name(column: str) -> str:
    return re.sub("_(days|event)$", "", column)


def time_and_status(endpoint: str) -> tuple[str, str]:
    """The two columns of a survival endpoint."""
    return f"{endpoint}_days", f"{endpoint}_event"


def status_of(time: str) -> str:
    """The column with the status that goes with a column of times; empty for any other column."""
    return time_and_status(endpoint_name(time))[1] if unit_of(time) == "days" else ""


def endpoint_columns(endpoint: str, columns: Iterable[str]) -> tuple[str, ...]:
    """The columns that hold an endpoint: a time and a status, or one column of that name."""
    timed = time_and_status(endpoint)
    return timed if endpoint in ENDPOINT_GROUPS or set(timed) & set(columns) else (endpoint,)
