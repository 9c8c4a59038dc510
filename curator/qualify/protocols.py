"""Protocol files: the built-in ones, and checking a user's."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import msgspec

from curator.model.columns import choices, endpoint_name
from curator.model.errors import CuratorError, InputError
from curator.model.platforms import is_platform
from curator.model.protocol import Criterion, Protocol

DEFAULT = "wang2013"
RULES = ("platform", "drugs", "patients", "treatment", "outcome")
_RESERVED = (*RULES, "duplicates", "screening", "sample_type", "confirmed")
BUILT_IN = {path.stem: path for path in Path(__file__).with_name("data").glob("*.toml")}


@cache
def stored_protocol(text: str) -> Protocol:
    """The protocol that a store holds as text, or the default if it holds none."""
    return msgspec.toml.decode(text or BUILT_IN[DEFAULT].read_bytes(), type=Protocol)


def check_protocol(text: str, source: str, standard: Callable[[str, str], str]) -> Protocol:
    """The protocol in `text`, or an error that names the key at fault.

    `standard` gives a column's own spelling of a value.
    """
    try:
        protocol = msgspec.toml.decode(text, type=Protocol)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            source, str(error).replace("`$.", "`").replace("Object", "A table")
        ) from None
    for key, mistake in [*_mistakes(protocol), *_misspellings(protocol, standard)]:
        raise InputError(source, f"{mistake} - at `{key}`")
    return protocol


def criteria_of(protocol: Protocol) -> list[str]:
    """The names of the verdicts that a cohort gets."""
    own = [rule.name for rule in protocol.criteria] + [asked.name for asked in protocol.questions]
    return [rule for rule in RULES if getattr(protocol, rule)] + own


def _mistakes(protocol: Protocol) -> list[tuple[str, str]]:
    found = []
    allowed = protocol.platform.allowed if protocol.platform else []
    for key, names in (
        ("platform.allowed", allowed),
        ("search.platforms", protocol.search.platforms),
    ):
        unknown = [name for name in names if not is_platform(name)]
        found += [(key, f"`{name}` is no GPL, array design or family") for name in unknown]
    if protocol.patients:
        found += _outside("patients.sample_types", protocol.patients.sample_types, "sample_type")
    for name in protocol.outcome.endpoints if protocol.outcome else ():
        if name != (plain := endpoint_name(name.lower())):
            found.append(("outcome.endpoints", f"For `{name}`, write `{plain}`"))
    taken = set(_RESERVED)
    for table in ("criteria", "questions"):
        for i, rule in enumerate(getattr(protocol, table)):
            if rule.name in taken:
                found.append((f"{table}[{i}].name", f"The name `{rule.name}` is taken"))
            taken.add(rule.name)
    for i, criterion in enumerate(protocol.criteria):
        found += _criterion_mistakes(f"criteria[{i}]", criterion)
    return found


def _misspellings(
    protocol: Protocol, standard: Callable[[str, str], str]
) -> Iterator[tuple[str, str]]:
    """A brand or a short name would match no patient, and so fail them all."""
    for i, rule in enumerate(protocol.criteria):
        for value in rule.one_of if rule.column in ("cancer", "drugs") else ():
            try:
                if (spelt := standard(rule.column, value)) != value.lower():
                    yield f"criteria[{i}].one_of", f"For `{value}`, write `{spelt}`"
            except CuratorError as error:
                yield f"criteria[{i}].one_of", str(error)


def _criterion_mistakes(key: str, rule: Criterion) -> list[tuple[str, str]]:
    on_values = rule.one_of or rule.at_least is not None or rule.at_most is not None
    on_outcome = rule.min_events is not None or rule.min_follow_up_days is not None
    if on_values and not rule.column:
        return [(f"{key}.column", "`one_of`, `at_least` and `at_most` need a column")]
    if not (rule.column or on_outcome or rule.study_types):
        return [(key, "A criterion needs a column, study_types, min_events or min_follow_up_days")]
    return _outside(f"{key}.one_of", rule.one_of, rule.column)


def _outside(key: str, values: list[str], column: str) -> list[tuple[str, str]]:
    allowed = choices(column)
    wrong = [value for value in values if allowed and value not in allowed]
    return [(key, f"`{value}` is not one of {', '.join(allowed)}") for value in wrong]
