"""A study's prose, sentence by sentence."""

import re
from typing import NamedTuple

from curator.model.curation.suggestion import Evidence
from curator.model.study import Scope, Study
from curator.vocabulary.numerals import NUMERAL, count_of

_END = re.compile(r"[.!?\n](?:(?<=\n)|(?<!\bvs.)(?<!\bal.)(?<!\b[a-z]\.[a-z].)\s+(?=[A-Z\d]))")
_FEW_VALUES, _LONGEST_NAME = 3, 50
_ABBREVIATION = re.compile(r" (?:\(|- )([A-Z]{2,5})[),;]")
PEOPLE = r"(?:patients|pts|women|men|children|subjects|individuals|participants|cases)\b"
_TUMOURS = r"(?:cancers|tumou?rs|[a-z]+omas|metastases|controls|donors)\b"
_NOT_A_QUALIFIER = (
    r"(?!(?:of|from|in|for|with|and|or|to|samples?|arrays?|tumou?rs|genes?|years?|months?|days?"
    r"|weeks?|biopsies|specimens|arms|groups?|cycles?|mg|other|out|were|was|are)\b)"
)
_NUMBER_OF = (
    rf"(?<![\w.,/-])(?<!stage )(?<!grade )(?<!phase )(?<!type )({NUMERAL}) "
    rf"(?:{_NOT_A_QUALIFIER}[a-z(][\w+/()-]*,? ){{0,6}}?"
)
_PATIENT_COUNT, _TUMOUR_COUNT = (
    re.compile(rf"\b(?:{_NUMBER_OF}{noun}|{noun} \(n ?= ?(\d+)\))", re.IGNORECASE)
    for noun in (PEOPLE, _TUMOURS)
)
# Background, results and subgroups, as opposed to what was done.
_GENERAL = re.compile(
    r"\b(?:is|are|may|can|will|often|commonly|usually|currently|remains?|standard|many|most|some"
    r"|however|although|despite|eventually|frequently|typically|widely|majority|subset|subgroup"
    r"|correlat\w+|associat(?:ed|ions)|predicted|significant\w*|for (?:cases|patients)"
    r"|previously (?:shown|reported)|published|ha(?:s|ve) been (?:shown|used))\b|\d ?%",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    text: str
    passage: str = ""
    field: str = ""
    scope: Scope = "samples"

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.text, self.field, self.passage)

    @property
    def place(self) -> str:
        return f"the {self.passage}" if self.passage else f"“{self.field}”"

    @property
    def is_direct(self) -> bool:
        """Whether it describes these very samples. A summary also tells of other cohorts."""
        return self.scope == "samples"

    def is_general(self, until: int | None = None) -> bool:
        return _GENERAL.search(self.text[:until]) is not None


def sentences(study: Study) -> list[Sentence]:
    """The sentences about the study itself, with those that every sample repeats."""
    found = sentences_in(study, "samples", "study")
    for field in study.with_role("protocol", "description", "material"):
        if len(field.values) == 1:
            found += (Sentence(sentence, field=field.key) for sentence in _split(field.values[0]))
    return found


def sentences_in(study: Study, *scopes: Scope) -> list[Sentence]:
    return [
        Sentence(sentence, passage.name, scope=passage.scope)
        for passage in study.passages.values()
        if passage.scope in scopes
        for sentence in _split(passage.text)
    ]


def explanations(study: Study) -> str:
    """The text in which a submitter may explain the fields."""
    notes = [f for f in study.with_role("protocol", "description") if len(f.values) <= _FEW_VALUES]
    return "\n".join([*study.prose.values(), *(field.values[0] for field in notes)])


def stated_counts(study: Study) -> list[tuple[int, Evidence]]:
    """The numbers of patients that the study's prose states, each with its words."""
    return _counts(study, _PATIENT_COUNT)


def tumour_counts(study: Study) -> list[tuple[int, Evidence]]:
    """Counts such as "230 breast cancers" and "12 controls", which usually count people."""
    return _counts(study, _TUMOUR_COUNT)


def _counts(study: Study, pattern: re.Pattern[str]) -> list[tuple[int, Evidence]]:
    return [
        (count, Evidence(found[0], passage=place))
        for place, text in study.prose.items()
        for found in pattern.finditer(text)
        # A small number in words counts something else: "two independent breast cancer cases".
        if (count := count_of(numeral := found[1] or found[2])) >= 10 or numeral.isdigit()
    ]


def abbreviations(text: str) -> dict[str, str]:
    """The words of each abbreviation that a text defines, as "necrotizing enterocolitis (NEC)"."""
    found: dict[str, str] = {}
    for short in _ABBREVIATION.finditer(text):
        before = text[max(0, short.start() - _LONGEST_NAME) : short.start()]
        letters = "[a-z' -]*".join(short[1])
        if spelt := re.search(rf"(?is).*\b({letters}[a-z]*)$", before):
            found.setdefault(short[1], spelt[1])
    return found


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _split(text: str) -> list[str]:
    return [sentence for part in _END.split(text) if (sentence := part.strip())]
