"""Finding known names in text. Matches are exact, apart from case, accents and punctuation."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

from msgspec import Struct

from curator.model.drugs import Meaning, Mention
from curator.vocabulary.lexicon import WORD, plain, split

Key = tuple[str, ...]

_TIMES = re.compile(r"x(?:(?<=[A-Z]{2}x)(?=\d)|(?<=\dx)(?=[A-Z]))")  # as in FECx6 and 6xFEC
_JOINT = re.compile(r"[-\s‐-―/_+>→'’′]{0,4}|,| ?\(|\)-?")
SALT = re.compile(  # or the “antibody” of “anti-PD-1 antibody”
    r"(?:di|tri|mono)?(?:acetate|besylate|bromide|calcium|carbonate|chloride|citrate|glucuronate"
    r"|hcl|hydrate|hydrochloride|male?ate|mes[iy]late|phosphate|potassium|propionate|sodium"
    r"|succinate|sul(?:f|ph)ate|tartrate|tosylate)|monoclonal|antibod(?:y|ies)"
)
# The endings that international generic names have, and other words do not.
DRUG_LIKE = re.compile(
    r"[a-z]{3,}(?:mab|nib|ciclib|parib|lisib|sertib|zomib|coxib|platin|rubicin|taxel|tecan|leucel"
    r"|ercept|tacept|imod|milast|lukast|[aeiou]vir|vastatin|sartan|pril|olol|dipine|gliptin|lutide"
    r"|gliflozin|glitazone|oxetine|azepam|floxacin|conazole|prazole|lutamide|domide|inostat|rolimus"
    r"|clax|estrant|rsen|siran|xaban|dronate|fibrate|setron|triptan|entan|afil|caftor)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"-?\d{4}")  # PF-0123456 is a maker's code, and no regimen
_ORDINARY = re.compile("at|et|tx|beam|cap|cop|epoch|flag|ice|maid|map|pad|rice|tip", re.IGNORECASE)
_CUE_BEFORE = re.compile(
    r"\b(?:(?:cycles?|courses?) of|(?:treat(?:ed|ment)|therapy|chemotherapy) with|receiv(?:ed|ing)"
    r"|(?:were|was) given|supplement(?:ed|ation) with"
    r"|followed by|(?:neo-?)?adjuvant|(?:pre|post)-?operative|regimens?|chemotherapy|dose-dense"
    r"|(?:first|second)-line|randomi[sz]ed to|respon(?:se|ded|ders) to)(?: either)?[\s:(]{1,3}$",
    re.IGNORECASE,
)
_CUE_AFTER = re.compile(
    r"(?:-?\d{2,3})?\)?[\s-]{0,2}(?:(?:(?:neo-?)?adjuvant |combination |based |like )?"
    r"(?:(?:poly|immuno)?chemo(?:therapy)?|regimens?|(?:mono)?therapy|treated|arm|followed by)\b"
    r"|[x×] ?\d|\d[\d.,]* ?(?:mg|IU)\b)",
    re.IGNORECASE,
)
_WEAK_CUE_AFTER = re.compile(r" (?:treatment|supplementation|respon[sd]|\(?n ?=)", re.IGNORECASE)
_LINK = re.compile(r"\s?(?:[/+→]|-?>?|,? ?(?:or|and|plus|then|versus|vs\.?))\s?")
_CUE_REACH = 40
_MOST_DERIVED_WORDS = 2


@lru_cache(maxsize=1 << 12)  # the names of fields recur in study after study
def key_of(name: str) -> Key:
    return split(plain(_TIMES.sub(" ", name)))


class _Entry(Struct):
    meanings: tuple[Meaning, ...]
    is_code: bool
    in_capitals: bool


class Phrases:
    """An index of names. A name that ends in `?`, or has under four letters, is a short code."""

    def __init__(self, derived: dict[str, str]) -> None:
        """`derived` has drugs by further names. Those that do not sound like drugs are as codes."""
        self._entries: dict[Key, _Entry] = {}
        self._openings = set(derived)  # the first two words of each name
        self._derived = derived
        self._most_words = {name.partition(" ")[0]: _MOST_DERIVED_WORDS for name in derived}

    def add(self, name: str, *meanings: Meaning) -> None:
        """Add to what `name` can mean. Without a meaning, it hides the shorter names within it."""
        key = key_of(name)
        if known := self._entries.get(key):
            known.meanings = tuple(dict.fromkeys(known.meanings + meanings))
            return
        joined = "".join(key)
        is_code = name.endswith("?") or (len(joined) < 4 and (joined.isalpha() or joined.isdigit()))
        self._entries[key] = _Entry(meanings, is_code, name.isupper())
        self._openings.add(" ".join(key[:2]))
        self._most_words[key[0]] = max(len(key), self._most_words.get(key[0], 0))

    def clear(self, name: str) -> None:
        if known := self._entries.get(key_of(name)):
            known.meanings = ()

    def _entry(self, key: Key) -> _Entry | None:
        if key in self._entries or not (drug := self._derived.get(" ".join(key))):
            return self._entries.get(key)
        return _Entry((Meaning("drug", drug, (drug,)),), not DRUG_LIKE.fullmatch(key[0]), False)

    def spellings(self, *, derived: bool = False) -> dict[str, tuple[Meaning, ...]]:
        """Each name without its spaces. Of the derived names, only the generic ones."""
        generic = (name for name, drug in self._derived.items() if derived and name == drug)
        return {name: (Meaning("drug", name, (name,)),) for name in generic} | {
            "".join(key): entry.meanings for key, entry in self._entries.items()
        }

    def find(self, text: str, *, bold: bool) -> list[Mention]:
        text = text.replace("PD-(L)1", "PD-1/L1")  # else it has the same words as PD-L1
        found = list(self._longest_matches(text, bold))
        return found if bold else _supported(found, text)

    def _may_name(self, words: Key) -> bool:
        """A quick test by the first two words of each name, which most texts fail."""
        if self._most_words.keys().isdisjoint(words):
            return False
        openings = chain(words, map(" ".join, pairwise(words)))
        return not self._openings.isdisjoint(openings)

    def _longest_matches(self, text: str, bold: bool) -> Iterator[Mention]:
        words = key_of(text)
        if not self._may_name(words):
            return
        spans = list(WORD.finditer(_TIMES.sub(" ", text)))
        if not text.isascii():  # a character such as ½ is several words, or none
            words = tuple(plain(span[0]).strip() for span in spans)
        free = 0
        for first in [i for i, word in enumerate(words) if word in self._most_words]:
            if first < free:
                continue
            for stop in range(min(first + self._most_words[words[first]], len(words)), first, -1):
                entry = self._entry(words[first:stop])
                if entry is None or not _joined(text, spans[first:stop]):
                    continue
                start, end = spans[first].start(), spans[stop - 1].end()
                if entry.is_code and _NUMBERED.match(text, end):
                    continue
                if entry.is_code and not _is_written_as_code(entry, text[start:end], text, bold):
                    continue
                while stop < len(words) and SALT.fullmatch(words[stop]):
                    if not text[end : spans[stop].start()].isspace():
                        break
                    end, stop = spans[stop].end(), stop + 1
                free = stop
                if entry.meanings:
                    yield Mention(start, end, text[start:end], entry.meanings, entry.is_code)
                break


def _is_written_as_code(entry: _Entry, written: str, text: str, bold: bool) -> bool:
    if written[0].isdigit() and written[-1].isdigit():
        return "+" in written  # 3+7, not 3-7
    if not entry.in_capitals or written.isupper():
        return True
    return bold and (not _ORDINARY.fullmatch(written) or len(text) == len(written))


def _joined(text: str, spans: list[re.Match[str]]) -> bool:
    return all(_JOINT.fullmatch(text, left.end(), right.start()) for left, right in pairwise(spans))


def _supported(found: list[Mention], text: str) -> list[Mention]:
    """The mentions without those short codes that nothing beside them marks as a treatment."""
    keep = [not mention.is_code or _has_cue(mention, text) for mention in found]
    neighbours = range(1, len(found))
    linked = {i for i in neighbours if _is_linked(found[i - 1], found[i], text)}
    for i in neighbours:
        keep[i] |= keep[i - 1] and (i in linked or _abbreviates(found[i], found[i - 1], text))
    for i in reversed(neighbours):
        keep[i - 1] |= keep[i] and (i in linked or _abbreviates(found[i - 1], found[i], text))
    return [mention for mention, kept in zip(found, keep, strict=True) if kept]


def _has_cue(code: Mention, text: str) -> bool:
    before = _CUE_BEFORE.search(text, max(0, code.start - _CUE_REACH), code.start)
    is_spelt_out = not (code.text.isalpha() and code.text.isupper())
    return bool(
        before
        or _CUE_AFTER.match(text, code.end)
        or (is_spelt_out and _WEAK_CUE_AFTER.match(text, code.end))
    )


def _is_linked(left: Mention, right: Mention, text: str) -> bool:
    return _LINK.fullmatch(text, left.end, right.start) is not None


def _abbreviates(code: Mention, name: Mention, text: str) -> bool:
    """Whether a code stands beside one of its drugs, as in “cyclophosphamide (FAC)”."""
    between = text[min(code.end, name.end) : max(code.start, name.start)]
    shared = any(set(name.drugs) & set(meaning.drugs) for meaning in code.meanings)
    return shared and between.strip() in ("(", "[", ":", ",", "=")
