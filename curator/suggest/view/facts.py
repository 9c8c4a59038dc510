"""Facts: the fields of a study, and the pieces of its free text that act as fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import repeat

from curator.model.columns import Unit, is_missing
from curator.model.curation.suggestion import Evidence
from curator.model.mapping import FromField, part_of
from curator.model.study import Field, Role, Study
from curator.suggest.view.labels import read_label
from curator.suggest.view.legend import find_gloss, split_legend
from curator.vocabulary.lexicon import Lexicon, words, words_of_all

_READ_ROLES: tuple[Role, ...] = (
    "characteristic",
    "table",
    "material",
    "title",
    "description",
    "source",
)
_PACKED_NAME = re.compile(
    r"(?:^|[;,|\n]|\. )\s*([^\W\d](?:[^:=;,|.()\n]|\.(?! )|\([^()]{0,60}\)){0,60}+)[:=]"
)
_PACKED_START = r"(?:^|[;,|\n]|\. )\s*"
_PACKED_VALUE = r"(.*?)\s*(?:[;|\n]|[,.] [^,:=;]*[:=]|\.?$)"
_DIGITS = re.compile(r"\d+")
_GLIMPSE = 20
_WORDY = ("disease", "diagnosis", "tissue", "group", "comment", "ihc")
_REFERENCE = re.compile(r"reference|pool", re.IGNORECASE)
_NO_RANGE = r"(?![a-z\d]|\s*(?:[-/&]|or|and|to)\s*(?:[iv]+[abc]?|[1-4][abc]?)\b)"
_ITEM, _ITEM_END = r"(?:^|[,;|\n])\s*", r"\s*(?:[,;|\n]|$)"  # of a list
_YEARS = r"[2-9]\d(?:\.\d+)? ?(?:years?|yrs?|y/?o|y)"
_BEFORE_SEX = r"old|gender|sex|\d ?y(?:rs?|/?o)"
_SPAN = r"[\d.]+ (?:day|week|month|year)s?"
_RELAPSE = r"(?<![a-z])((?:no[-n_ ]+)?(?:relapsed?|recurren(?:ce|t))(?:[ -](?:free|yes|no))?)"
# A cue to look for, the name that the piece would have as a field, and the piece.
_INLINE = (
    ("duke", "dukes", rf"duke'?s?'?[ _]*(?:stage)?[ _]*([a-d][12]?){_NO_RANGE}"),
    ("stage", "stage", rf"(?<!\b[tnm][ -])stage[ _]*((?:iv|i+|[1-4])[abcs]?\d?){_NO_RANGE}"),
    ("grade", "grade", rf"(?<!gleason )grade[ _]*(iv|i+|[1-4]){_NO_RANGE}"),
    ("differentiated", "grade", r"(?<!to )(?<!/)\b(well|moderately|poorly)[ -]differentiated"),
    (", g", "grade", rf", g([1-4]){_ITEM_END}"),
    ("who", "grade", rf"\bwho[ _°]*(iv|i+){_NO_RANGE}"),
    ("male", "sex", r"(?<![a-z])(female|male)(?![a-z])"),
    (
        r" (?:woman|man|girl|boy|[fm])\b",
        "sex",
        rf"(?:{_BEFORE_SEX}) (woman|man|girl|boy|[fm])\b(?!/)",
    ),
    (
        r"y(?:(?<=\d.)|(?<=\d .))",
        "age",
        rf"{_ITEM}({_YEARS})(?:{_ITEM_END}| (?:female|male|[fm])\b)",
    ),
    (
        "live",
        "vital status",
        rf"{_ITEM}((?:a?live|dead|died|deceased)\b(?: (?:at|after) {_SPAN})?)",
    ),
    # "Relapse" with no opposite is as often a sample taken at relapse.
    (r"no[-n_ ]+re[lc]|(?:relapse|recurrence)[ -](?:free|no)", "relapse", _RELAPSE + _ITEM_END),
    ("survival", "survival", rf"{_ITEM}(?:overall )?survival (?:time )?({_SPAN})"),
    ("old", "age", r"(?<![-\d.])([\d.]+[ -]?(?:year|yr|month)s?)[ -]old"),
    ("age", "age", r"\baged? ([\d.]*\d(?: (?:year|month|week|day)s?)?)(?![-\d]| to )"),
)
_CUES = [re.compile(cue) for cue, _, _ in _INLINE]


class Fact:
    """A field, or the part of it that `pattern` takes."""

    def __init__(
        self, field: Field, lexicon: Lexicon, name: str, pattern: str = "", prose: str = ""
    ) -> None:
        self.field, self.name, self.pattern = field, name, pattern
        self.name_words = words(name)
        self.is_text = not name  # free text, such as a title, which has no name to go by
        parts = [part_of(value, pattern) for value in field.values] if pattern else field.values
        signs = ("-",) if "+" in parts else ()
        missing = {*filter(is_missing, parts)}.difference(signs)
        parts = ["" if part in missing else part for part in parts] if missing else parts
        self.cells = [*map(parts.__getitem__, field.codes)]
        # The samples that have each value, leaving out those that mean "missing".
        self.counts: dict[str, int] = dict(Counter(filter(None, self.cells)))
        self.filled = sum(self.counts.values())
        head, self.legend = split_legend(name, self.counts)
        self.head = head  # the name without its legend
        self.tags, self.unknown, self.start = read_label(head, lexicon)
        if gloss := find_gloss(name, prose, self.counts):
            head, legend = split_legend(gloss, self.counts)
            self.legend = self.legend or legend
            self.tags += () if legend else read_label(head, lexicon).tags
        self.tag_set = frozenset(self.tags)

    @cached_property
    def glimpse(self) -> list[str]:
        """A selection of the values, large enough to show whatever half of the samples say."""
        if len(self.counts) <= _GLIMPSE:
            return [*self.counts]
        filled = [cell for cell in self.cells if cell]
        # Steps of the golden ratio fall in with no pattern, such as alternating pre and post.
        return [filled[int(step * 0.618034 % 1 * len(filled))] for step in range(_GLIMPSE)]

    @cached_property
    def shapes(self) -> list[list[str]]:
        """The values, in groups that differ only in their numbers, as most names do."""
        alike = defaultdict(list)
        for value in self.counts:
            alike[_DIGITS.sub("0", self.said(value))].append(value)
        return [*alike.values()]

    @cached_property
    def wording(self) -> str:
        """The words of all its values, between spaces."""
        return f" {' '.join(words_of_all(self.counts))} "

    @cached_property
    def value_words(self) -> frozenset[str]:
        return frozenset(self.wording.split())

    @cached_property
    def is_descriptive(self) -> bool:
        """Whether its values may mention anything about a sample, as a title or a diagnosis may."""
        is_summary = not self.unknown and self.tags in (("patient",), ("clinical",))
        return self.is_text or self.has(*_WORDY) or is_summary

    @property
    def shown(self) -> str:
        """The field's name as a reason or a question quotes it."""
        within = f" in “{self.field.key}”" if self.pattern else ""
        return f"“{self.name or self.field.key}”{within}"

    @property
    def doubt(self) -> int:
        """How far this is from a field whose whole name is understood."""
        return len(self.unknown) + bool(self.pattern)

    def has(self, *tags: str) -> bool:
        return not self.tag_set.isdisjoint(tags)

    @property
    def has_denial(self) -> bool:
        """Whether the name denies something, as "no relapse" and "chemotherapy refused" do."""
        # A "no" has the tag of a number, unless it is that of "(yes/no)".
        return self.has("not") or (self.has("id") and "no" in words(self.head))

    @property
    def is_from_table(self) -> bool:
        """A clinical table may be a later follow-up than the samples' own record."""
        return self.field.role == "table"

    def overlaps(self, other: "Fact") -> bool:
        return any(a and b for a, b in zip(self.cells, other.cells, strict=True))

    def said(self, value: str) -> str:
        """What a value stands for."""
        return self.legend.get(value, value)

    def share(self, values: Collection[str]) -> float:
        """The share of the filled samples that have one of these distinct values."""
        return sum(map(self.counts.get, values, repeat(0))) / max(self.filled, 1)

    def mapping(self, table: dict[str, str] | None = None, unit: Unit | None = None) -> FromField:
        """A mapping that reads the fact through `table`, which is left out if it is idle."""
        if table is not None and all(table.get(value) == value for value in self.counts):
            table = None
        return FromField(self.field.key, self.pattern, table and dict(sorted(table.items())), unit)

    def evidence(self, values: Iterable[str] | None = None) -> list[Evidence]:
        """The commonest few of `values`, or of all."""
        common = sorted(sorted(values or self.counts), key=self.counts.__getitem__, reverse=True)
        return [Evidence(value, self.field.key) for value in common[:3]]


def field_fact(field: Field, lexicon: Lexicon, prose: str = "") -> Fact:
    is_named = field.role in ("characteristic", "table")
    is_named &= not field.key.startswith("characteristics_ch")
    return Fact(field, lexicon, field.name if is_named else "", prose=prose)


def read_facts(study: Study, lexicon: Lexicon, prose: str) -> list[Fact]:
    """`prose` may explain the names and codes of fields."""
    fields = _without_reference(study.with_role(*_READ_ROLES))
    whole = [field_fact(field, lexicon, prose) for field in fields]
    named = {fact.name.lower() for fact in whole}
    parts = [part for fact in whole for part in _parts(fact, lexicon, named)]
    return [fact for fact in whole + parts if fact.counts]


def _without_reference(fields: list[Field]) -> list[Field]:
    """The fields, less those of a channel that holds the same reference on every array."""
    if all(field.channel == 1 for field in fields):
        return fields
    variety: Counter[int] = Counter()
    references = set()
    own = [field for field in fields if field.role not in ("title", "description")]
    for field in own:
        if ":factor" not in field.key:  # a factor describes the array, and so both channels
            variety[field.channel] += len({*field.values} - {""}) - 1
        if any(map(_REFERENCE.search, field.values[:20])):
            references.add(field.channel)
    is_swapped = len(references) > 1 and all(variety.values())
    if len(variety) < 2 or min(variety.values()) > 1 or is_swapped:
        return fields
    patients = max(sorted(variety), key=lambda each: (variety[each], each not in references))
    kept = [field for field in fields if field.channel == patients or field not in own]
    return [field for field in kept if ":factor#" not in field.key]  # the second is the reference's


def _parts(fact: Fact, lexicon: Lexicon, named: set[str]) -> Iterator[Fact]:
    text = "\n".join(fact.counts)
    if len(fact.counts) > 1 and (":" in text or "=" in text):
        names = Counter(name.strip().lower() for name in _PACKED_NAME.findall(text))
        for name, count in names.items():
            if count * 4 >= len(fact.counts) and count > 1 and name not in named:
                start = re.escape(name).replace("\\ ", " ") + r"\s*[:=]\s*"
                strict, short = _PACKED_START + start + _PACKED_VALUE, start + "([^;,]*)"
                if len((part := _part(fact, lexicon, name, strict, short)).counts) > 1:
                    yield part
    yield from _slashed(fact, lexicon)
    lines = dict.fromkeys(text.lower().split("\n")) if fact.is_descriptive else ()
    lower = "\n".join(lines)
    for cue, (_, name, pattern) in zip(_CUES, _INLINE, strict=True) if lower else ():
        if cue.search(lower) and re.search(pattern, lower):
            part = _part(fact, lexicon, name, pattern, pattern.removesuffix(_NO_RANGE))
            # The same paragraph on every sample describes the study, not the sample.
            if len(part.counts) > 1 or len(text) < 100 * len(fact.counts):
                yield part


def _slashed(fact: Fact, lexicon: Lexicon) -> Iterator[Fact]:
    """A fact for each part of a field such as `er/pr/her2: pos/neg/neg`."""
    names = [name.strip() for name in fact.name.split("/")]
    slashes = len(names) - 1
    if slashes and fact.share([v for v in fact.counts if v.count("/") == slashes]) >= 0.8:
        for place, name in enumerate(names):
            pieces = ("([^/]*)" if at == place else "[^/]*" for at in range(len(names)))
            yield Fact(fact.field, lexicon, name, rf"^(?!n/[ad]$){'/'.join(pieces)}$")


def _part(fact: Fact, lexicon: Lexicon, name: str, strict: str, short: str) -> Fact:
    """A part of a field, by the `short` pattern if that takes the same text as `strict`."""
    is_same = all(part_of(value, strict) == part_of(value, short) for value in fact.field.values)
    return Fact(fact.field, lexicon, name, short if is_same else strict)
