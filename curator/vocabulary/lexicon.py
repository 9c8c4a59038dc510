"""Splitting text into words, and finding known phrases whatever their case and spelling."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count
from os.path import commonprefix
from typing import NamedTuple

Words = tuple[str, ...]

# Letters, digits and each Greek letter are separate words, so that 5FU is 5-FU.
WORD = re.compile(r"[^\W\d_\u03b1-\u03c9]+(?:[\u0300-\u036f]+[^\W\d_]*)*|\d+|[\u03b1-\u03c9]")
_ASCII_WORD = re.compile(r"[A-Za-z]+|[0-9]+")  # the same, and three times as quick
_CAMEL = re.compile(r"[A-Z](?:(?<=[a-z]{3}.)|(?<=[a-z]{2}.)(?=[a-z]))")
_LONG_WORD = re.compile(r"[A-Za-z]{6,}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SPELLINGS = (
    *(("tumour", "tumor"), ("aem", "em"), ("oesoph", "esoph"), ("oestr", "estr")),
    *(("paed", "ped"), ("oedem", "edem"), ("coeliac", "celiac"), ("foet", "fet")),
    *(("isation", "ization"), ("randomis", "randomiz"), ("signalling", "signaling")),
    ("ageing", "aging"),
)


def plain(text: str) -> str:
    """The text in lower case and American spelling, without accents, and Greek letters named."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _unaccented(found[0]), text)
    text = text.lower()
    for variant, usual in _SPELLINGS:
        if variant in text:
            text = text.replace(variant, usual)
    return text


@lru_cache(maxsize=1024)
def _unaccented(character: str) -> str:
    if unicodedata.category(character)[0] in "SC":  # else Taxol™ would be TaxolTM
        return " "
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", character) if not unicodedata.combining(c)
    )
    name = unicodedata.name(letters[0], "").split() if letters else []
    return f" {name[-1]} " if name[:1] == ["GREEK"] else letters


@lru_cache(maxsize=1 << 15)
def words(text: str) -> Words:
    """Plain words and numbers: `TumourFree_5y` gives tumor, free, 5, y."""
    return words_of_all([text])


def words_of_all(texts: Iterable[str]) -> Words:
    """The words of several texts, one after another. It is quicker than asking for each."""
    return split(plain(_CAMEL.sub(lambda capital: " " + capital[0], " ".join(texts))))


def split(text: str) -> Words:
    """The words and numbers of `text`, as they are written."""
    return tuple((_ASCII_WORD if text.isascii() else WORD).findall(text))


def phrases(listing: str) -> list[str]:
    """The phrases of a vocabulary entry, which are separated by commas."""
    return [phrase for part in listing.split(",") if (phrase := " ".join(part.split()))]


class Hit(NamedTuple):
    meaning: str
    start: int
    end: int


class Lexicon:
    """Phrases and their meanings. The longest phrase wins, then the latest entry."""

    def __init__(self, entries: Iterable[tuple[str, str]], often_misspelt: Words = ()) -> None:
        self._often_misspelt = often_misspelt
        self._meanings: dict[Words, str] = {}
        self._longest: dict[str, int] = {}
        for meaning, listing in entries:
            for phrase in plain(listing).split(","):
                if found := split(phrase):
                    self._meanings[found] = meaning
                    if len(found[-1]) > 3:
                        self._meanings.setdefault((*found[:-1], found[-1] + "s"), meaning)
        for found in sorted(self._meanings, key=len):
            self._longest[found[0]] = len(found)
        self.first_words = frozenset(self._longest)
        self.entries = tuple(dict.fromkeys(self._meanings.values()))  # each meaning, once
        self.tags = frozenset(" ".join(self.entries).split())

    def scan(self, text: Words) -> list[Hit]:
        hits: list[Hit] = []
        if self.first_words.isdisjoint(text):
            return hits
        done = 0
        for start in compress(count(), map(self._longest.get, text)):
            if start >= done:
                for end in range(min(len(text), start + self._longest[text[start]]), start, -1):
                    if meaning := self._meanings.get(text[start:end]):
                        hits.append(Hit(meaning, start, end))
                        done = end
                        break
        return hits

    def meanings(self, text: str) -> list[str]:
        """The meanings of the phrases in `text`, in their order."""
        said = words(text)
        return [] if self.first_words.isdisjoint(said) else [hit[0] for hit in self.scan(said)]

    def exact(self, text: Words) -> str:
        """The meaning of the whole of `text`, or ""."""
        return self._meanings.get(text, "")

    def respelt(self, text: str) -> str:
        """With the slips in words that are often misspelt put right, as in "Progresive"."""

        def mended(found: re.Match[str]) -> str:
            word = found[0].lower()
            meant = word not in self.first_words and _meant_by(word, self._often_misspelt)
            return meant or found[0]

        return _LONG_WORD.sub(mended, text)

    def items(self) -> Iterable[tuple[Words, str]]:
        """Each phrase with its meaning."""
        return self._meanings.items()


@lru_cache(maxsize=1 << 12)
def _meant_by(word: str, known: Words) -> str:
    """A first letter is never a slip, since it may be a denial, as the n of "nresponder"."""
    near = (each for each in known if each[0] == word[0] and _is_one_slip(word, each))
    return "" if word in known else next(near, "")


def _is_one_slip(one: str, other: str) -> bool:
    """Whether they differ by one letter that is changed, added, left out or swapped."""
    same = len(commonprefix([one, other]))  # noqa: RUF071
    a, b = one[same:], other[same:]
    return a[1:] in (b[1:], b) or b in (a[1::-1] + a[2:], b[:1] + a)


def unknown_words(text: str, lexicons: Iterable[Lexicon]) -> list[str]:
    """The words of `text`, other than numbers, that are in no phrase of any of the lexicons."""
    said = words(text)
    hits = (hit for lexicon in lexicons for hit in lexicon.scan(said))
    known = {place for hit in hits for place in range(hit.start, hit.end)}
    return [word for place, word in enumerate(said) if place not in known and not word.isdigit()]
