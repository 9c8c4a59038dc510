"""Fields of numbers, with the units and marks that submitters write beside them."""

import re
from functools import cached_property
from statistics import median

from msgspec import structs

from curator.model.columns import DAYS_IN, Unit, format_number
from curator.model.curation.suggestion import Option
from curator.model.mapping import FromField, part_of
from curator.model.numbers import parse_number, settled_numbers
from curator.suggest.building import question
from curator.suggest.candidate import Candidate
from curator.suggest.view.facts import Fact
from curator.vocabulary.lexicon import Lexicon, words

_NUMBER = r"(-?[\d.,]*\d)"
_QUANTITY = re.compile(rf"(\D*?)(?<![<≤])(?<![<≤] ){_NUMBER}(\D*)")
_YEARS_AND_MONTHS = re.compile(r"(?i)(\d{1,3}) ?y[a-z]*,? ?(?:and )?(\d{1,2}) ?m[a-z]*")
_DIVIDED = re.compile(r"(?i)(?:days|weeks|months) ?/ ?\d")
# The "5-year" of "5-year survival time" is how long patients were followed, and no unit.
_HORIZON = re.compile(r"(?i)(?:[2-9]|\d\d|(?<![a-z])1(?=[ _-]?y))[ _.-]?([ym][a-z]*)")
_BRACKETED = re.compile(r"[(\[](?:in )?([a-z]+)[)\]]", re.IGNORECASE)
_UNKNOWN_CODES = (999, 9999, 99999)


class Quantities:
    """The number in each value of a fact, and what else the value says."""

    def __init__(self, fact: Fact, lexicon: Lexicon) -> None:
        self.fact = fact
        self.numbers: dict[str, float] = {}
        self.rests: dict[str, str] = {}  # the text round a number
        for value in fact.counts:
            number, rest = parse_number(value), ""
            if number is None and len(value) < 200 and (found := _QUANTITY.fullmatch(value)):
                number, rest = parse_number(found[2]), f"{found[1]} {found[3]}".strip()
            elif number is None and (found := _YEARS_AND_MONTHS.fullmatch(value)):
                number, rest = int(found[1]) + int(found[2]) / 12, "years"
            if number is not None and number >= 0:
                self.numbers[value], self.rests[value] = number, rest
        for value, settled in settled_numbers(fact.counts).items():
            self.numbers[value], self.rests[value] = settled, ""
        self._drop_unknown_codes()
        rests = {*self.rests.values()}
        # A capital that every value has cannot mark some patients out, so "12 M" is in months.
        self._units = {r: unit_in(r.lower() if rests < {"M", "W"} else r, lexicon) for r in rests}
        self._named_unit = unit_in(fact.field.unit, lexicon) or _named_unit(fact, lexicon)

    def _drop_unknown_codes(self) -> None:
        *_, second, top = 0, 0, *sorted(set(self.numbers.values()))
        if top in _UNKNOWN_CODES and top > 2.5 * second:
            self.numbers = {value: n for value, n in self.numbers.items() if n != top}

    @cached_property
    def unit(self) -> Unit | None:
        """The unit, as the values, the name or the source state it."""
        written = [unit for unit in DAYS_IN if unit in self._units.values()]
        # A unit is written beside a few values because they are not in that of the others.
        bare = [value for value, rest in self.rests.items() if not self._units[rest]]
        is_usual = 2 * self.fact.share(bare) < self.fact.share(self.numbers)
        return written[-1] if written and is_usual else self._named_unit

    @property
    def is_numeric(self) -> bool:
        """Whether the values are mostly numbers, and not ranges, dates or codes."""
        share = self.fact.share
        odd = [v for v in self.fact.counts if parse_number(v) is None and re.search(r"\d", v)]
        return share(self.numbers) > max(0.2, 3 * share({*odd} - {*self.numbers}))

    @cached_property
    def cells(self) -> list[float | None]:
        return [*map(self.numbers.get, self.fact.cells)]

    @cached_property
    def largest(self) -> float:
        return max(self.numbers.values(), default=0)

    @cached_property
    def median(self) -> float:
        return median([number for number in self.cells if number is not None] or [0])

    def ask_unit(self, column: str, rule: str) -> Candidate:
        units: list[Unit] = ["months", "years", "days", "weeks"]
        options = [Option(unit, self.mapping(unit)) for unit in units]
        asked = f"In what unit is {self.fact.shown}, which goes up to {self.largest:g}?"
        return question(column, rule, asked, self.fact.evidence(self.numbers), options)

    def mapping(self, unit: Unit) -> FromField:
        """The plainest mapping that gives these numbers and no others."""
        fact = self.fact
        numbers = self.numbers
        if len({own or unit for own in self._units.values()}) > 1:
            own = {value: self._units[self.rests[value]] or unit for value in numbers}
            numbers = {v: n * DAYS_IN[own[v]] / DAYS_IN[unit] for v, n in numbers.items()}
        elif [*map(parse_number, numbers)] == [*numbers.values()]:
            codes = sorted(
                v for v in fact.counts if v not in numbers and parse_number(v) is not None
            )
            return structs.replace(fact.mapping(unit=unit), missing=codes)
        elif not fact.pattern and all(
            parse_number(part_of(value, _NUMBER)) == numbers.get(value) for value in fact.counts
        ):
            return FromField(fact.field.key, _NUMBER, unit=unit)
        return fact.mapping({value: format_number(n) for value, n in numbers.items()}, unit)


def _named_unit(fact: Fact, lexicon: Lexicon) -> Unit | None:
    """The unit in a field's name. Of several, only one that is alone in brackets counts."""
    horizons = [unit_in(word, lexicon) for word in _HORIZON.findall(fact.name)]
    units = [unit for unit in DAYS_IN if fact.tags.count(unit) > horizons.count(unit)]
    if len(units) == 1 and not _DIVIDED.search(fact.name):
        return units[0]
    bracketed = _BRACKETED.search(fact.name)
    return unit_in(bracketed[1], lexicon) if bracketed and units else None


def unit_in(text: str, lexicon: Lexicon) -> Unit | None:
    """A lone "d" or "m" in brackets or capitals is a mark, such as for "dead"."""
    if re.fullmatch(r"\W*[DMW]\W*|\([dmw]\)", text):
        return None
    meanings = [hit.meaning for hit in lexicon.scan(words(text))]
    return next((unit for unit in DAYS_IN if unit in meanings), None)
