"""The corrections that a curator makes to a mapping."""

from collections.abc import Callable

from msgspec import structs

from curator.model.columns import Unit, choices, is_missing, standard_value
from curator.model.errors import CuratorError
from curator.model.mapping import (
    Constant,
    DrugUnion,
    FirstFilled,
    FromField,
    Joined,
    Listed,
    Mapping,
    Switch,
    is_quoted,
    keys_read,
    part_of,
    pattern_fault,
    read_value,
    walk,
)
from curator.model.study import Role, Study
from curator.model.text import listed


def value_table(mapping: FromField, study: Study, column: str) -> dict[str, str]:
    """Each text that the mapping meets in its field, with the value that it gives."""
    texts = study.fields[mapping.key].values if mapping.key in study.fields else []
    table = {part_of(text, mapping.pattern): read_value(mapping, text, column) for text in texts}
    return {text: value for text, value in table.items() if text}


def misfit(mapping: Mapping, study: Study) -> str:
    """Why a mapping that was made for other values does not fit these; empty if it does."""
    if gone := [key for key in keys_read(mapping) if key not in study.fields]:
        return f"the study has no field “{gone[0]}”"
    for part in walk(mapping):
        if isinstance(part, Constant) and part.quote and not is_quoted(part.quote, study):
            return f"the study does not say “{part.quote}”"
        if isinstance(part, FromField) and (unread := _unread(part, study.fields[part.key].values)):
            return f"the value table of “{part.key}” lacks {listed(unread, 3)}"
    return ""


def may_travel(mapping: FromField, role: Role, values: list[str]) -> bool:
    """Whether a mapping from another study suits a field that has its key, and these values.

    Every study has titles and descriptions, so those are alike only if their values are.
    """
    if mapping.values is None:
        return role in ("characteristic", "table")
    return not _unread(mapping, values)


def _unread(mapping: FromField, values: list[str]) -> list[str]:
    """The texts that the mapping's value table lacks, if it has one."""
    if mapping.values is None:
        return []
    known = {*mapping.values, *mapping.missing}
    texts = (part_of(text, mapping.pattern) for text in values)
    return [text for text in texts if text not in known and not is_missing(text)]


def with_reading(
    mapping: Mapping, study: Study, column: str, pattern: str | None, rows: dict[str, str]
) -> FromField:
    """A one-field mapping that takes another part of the text, or has rows of its table changed."""
    if not isinstance(mapping, FromField):
        raise CuratorError(f"{column} is not read from one field; name the field to read")
    if pattern:
        mapping = _with_pattern(mapping, study, column, pattern)
    if not rows:
        return mapping
    # The table holds values before their unit is converted.
    table = value_table(structs.replace(mapping, unit=None), study, column)
    if unknown := [text for text in rows if text not in table]:
        raise CuratorError(f"“{mapping.key}” has no {listed(unknown)}, only {listed(table, 12)}")
    missing = [text for text in mapping.missing if text not in rows]
    return structs.replace(mapping, values=table | rows, missing=missing)


def _with_pattern(old: FromField, study: Study, column: str, pattern: str) -> FromField:
    """What the old reading knew of the codes, such as that 0 is a death, carries over."""
    new = structs.replace(old, pattern=pattern, values=None)
    if fault := pattern_fault(new):
        raise CuratorError(fault)
    if old.values is None or old.key not in study.fields:
        return new
    # Such a value's meaning goes with its samples, however it is now cut out of the text.
    meant: dict[str, set[str]] = {}
    for text in study.fields[old.key].values if choices(column) else ():
        meant.setdefault(part_of(text, pattern), set()).add(read_value(old, text, column))
    plain = value_table(structs.replace(new, unit=None), study, column)
    table = dict(plain)
    for part, value in plain.items():
        if part in old.values:
            table[part] = old.values[part]
        elif not value.isalpha() and (known := meant.get(part, set()) - {""}):
            table[part] = known.pop() if len(known) == 1 else ""
    return new if table == plain else structs.replace(new, values=table)


def flipped(mapping: Mapping, study: Study, column: str, allowed: tuple[str, ...]) -> Mapping:
    """The mapping with the two values of a yes-or-no column exchanged."""
    if len(allowed) != 2:
        raise CuratorError(f"{column} does not have two values to exchange")
    opposite = dict(zip(allowed, reversed(allowed), strict=True))

    def exchanged(table: dict[str, str]) -> dict[str, str]:
        return {key: opposite.get(standard_value(column, v), "") for key, v in table.items()}

    def flip(leaf: Mapping) -> Mapping:
        if isinstance(leaf, FromField):
            return structs.replace(leaf, values=exchanged(value_table(leaf, study, column)))
        if isinstance(leaf, Listed):
            return Listed(exchanged(leaf.values))
        if isinstance(leaf, Constant):
            return structs.replace(leaf, value=opposite.get(leaf.value, ""))
        return leaf

    return each_part(mapping, flip)


def in_unit(mapping: Mapping, unit: Unit) -> Mapping:
    """The mapping with its fields read in another unit."""
    if not any(isinstance(part, FromField) for part in walk(mapping)):
        raise CuratorError("Only a time that is read from a field has a unit to change")
    return each_part(
        mapping, lambda m: structs.replace(m, unit=unit) if isinstance(m, FromField) else m
    )


def with_drug(mapping: Mapping, study: Study, unnamed: str, named: str) -> Mapping:
    """A mapping of drugs in which `named` takes the place of a class or of an unnamed drug."""

    def swapped(cell: str) -> str:
        return "+".join(named if drug == unnamed else drug for drug in cell.split("+"))

    def swap(leaf: Mapping) -> Mapping:
        if isinstance(leaf, Constant):
            return structs.replace(leaf, value=swapped(leaf.value))
        if isinstance(leaf, FromField | Listed):
            table = leaf.values if isinstance(leaf, Listed) else value_table(leaf, study, "drugs")
            return structs.replace(leaf, values={key: swapped(cell) for key, cell in table.items()})
        return leaf

    return each_part(mapping, swap)


def each_part(mapping: Mapping, change: Callable[[Mapping], Mapping]) -> Mapping:
    """The mapping with each of its parts changed, the innermost first."""
    if isinstance(mapping, Switch):
        cases = {text: each_part(case, change) for text, case in mapping.cases.items()}
        mapping = structs.replace(mapping, cases=cases)
    elif isinstance(mapping, FirstFilled | DrugUnion | Joined):
        mapping = type(mapping)([each_part(option, change) for option in mapping.options])
    return change(mapping)
