"""A study's prose, sentence by sentence."""

import re
from typing import NamedTuple

from curator.model.study import Study
from curator.model.suggestion import Evidence

_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<!\b[a-z]\.[a-z])[.!?]\s+(?=[A-Z\d])|\n")
_FEW_VALUES = 3
_PEOPLE = r"(?:patients|pts|women|men|children|subjects|individuals|participants|cases)\b"
_NOT_A_QUALIFIER = (
    r"(?!(?:of|from|in|for|with|and|or|to|samples?|arrays?|tumou?rs|genes?|years?|months?|days?"
    r"|weeks?|biopsies|specimens|arms|groups?|cycles?|mg|other|out|were|was|are)\b)"
)
_COUNT = re.compile(
    r"(?<![\w.,/-])(?<!stage )(?<!grade )(?<!phase )(?<!type )([1-9]\d{0,2}(?:,?\d{3})?) "
    rf"(?:{_NOT_A_QUALIFIER}[a-z(][\w+/()-]*,? ){{0,6}}?{_PEOPLE}|{_PEOPLE} \(n ?= ?(\d+)\)",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    text: str
    passage: str = ""
    field: str = ""

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.text, self.field, self.passage)

    @property
    def place(self) -> str:
        return f"the {self.passage}" if self.passage else f"“{self.field}”"

    @property
    def is_direct(self) -> bool:
        """About these very samples; a summary also gives background and other cohorts."""
        return self.passage != "summary"


def sentences(study: Study) -> list[Sentence]:
    """Of the study's own record, and of the text that every sample repeats."""
    found = [
        Sentence(sentence, passage=place)
        for place, text in study.passages.items()
        for sentence in _split(text)
    ]
    for field in study.with_role("protocol", "description", "material"):
        if len(field.values) == 1:
            found += (Sentence(sentence, field=field.key) for sentence in _split(field.values[0]))
    return found


def explanations(study: Study) -> str:
    """The text in which a submitter may explain the fields."""
    notes = [f for f in study.with_role("protocol", "description") if len(f.values) <= _FEW_VALUES]
    return "\n".join([*study.passages.values(), *(field.values[0] for field in notes)])


def stated_counts(study: Study) -> list[tuple[int, Evidence]]:
    """The numbers of patients that the study's prose states, each with its words."""
    return [
        (int((found[1] or found[2]).replace(",", "")), Evidence(found[0], passage=place))
        for place, text in study.passages.items()
        for found in _COUNT.finditer(text)
    ]


def _split(text: str) -> list[str]:
    return [sentence for part in _END.split(text) if (sentence := part.strip())]
