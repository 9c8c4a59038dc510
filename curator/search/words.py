"""Splitting text into the words that the index holds, alike for studies and queries."""

import re
from collections.abc import Iterator

from curator.vocabulary.lexicon import WORD, plain

# HER2+ and ER- say something, but “pre- and post-” and “cisplatin+taxol” do not.
_POSITIVE = re.compile(r"\+(?<=\w\+)(?:ve\b|(?![\w+]))")
_NEGATIVE = re.compile(r"-(?:(?<=[A-Z\d]-)|(?<=\b[a-z]{2}-))(?:ve\b|(?![\w-]))")
_WORD = re.compile(rf"(?:gs[em]|gpl)\d+|{WORD.pattern}")  # accessions stay whole
_ASCII_WORD = re.compile(r"(?:gs[em]|gpl)[0-9]+|[a-z]+|[0-9]+")  # the same, and quicker
_NOISE = re.compile(r"'s\b|’s\b|et al\b(?<!\w.{5})")
_IN_BRACKETS = re.compile(r"\(([A-Za-z][\w-]{1,9}?)s?[),;]")
# Not every -ia: the stem of “malaric” is that of “malar”.
_ADJECTIVES = {
    "emia": "emic",
    "enia": "enic",
    "exia": "exic",
    "oxia": "oxic",
    "itis": "itic",
    "gnosis": "gnostic",
    "osis": "otic",
    "asis": "atic",
    "ism": "istic",
}
CANCER_NOUNS = ("cancer", "carcinoma", "tumor", "neoplasm")
BREAK = "_"  # a word that keeps a phrase from running on into the next passage
END_OF_SUMMARY = "__"  # a break too; the prose after it describes the samples
STOP_WORDS = frozenset(
    ("a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or")
) | {"all", "that", "the", "to", "was", "were", "with"}


def words(text: str) -> list[str]:
    """Plain words, with a marker's sign spelt out: `ER-` gives er, negative."""
    text = _NEGATIVE.sub(" negative ", _POSITIVE.sub(" positive ", text.replace("−", "-")))
    text = _NOISE.sub("", plain(text)).replace("metastases", "metastasis")
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def gist(phrase: list[str]) -> str:
    """A loose form for comparing phrases, in which “lung tumors” equals “lung cancer”."""
    singular = (word.removesuffix("s") if len(word) > 3 else word for word in phrase)
    return " ".join("cancer" if word in CANCER_NOUNS else word[:10] for word in singular)


def adjective(word: str) -> str:
    """A medical noun's adjective, which the stemmer keeps apart from it: hypoxia gives hypoxic."""
    for noun, ending in _ADJECTIVES.items() if len(word) > 5 and word.isalpha() else ():
        if word.endswith(noun):
            return word.removesuffix(noun) + ending
    return ""


def concept(kind: str, name: str) -> str:
    """One word for a drug, cancer or the like, which no text can hold and no stemmer alters."""
    return f"_{kind}_{''.join(words(name))}_"


def abbreviates(short: str, phrase: list[str]) -> bool:
    """Whether `short` takes its letters from these words in order, with their initials."""
    letters = iter("".join(phrase))
    initials = iter(short)
    return (
        short[0] == phrase[0][0]
        and all(letter in letters for letter in short)
        and all(word[0] in initials for word in phrase[:-1] if word not in STOP_WORDS)
    )


def definitions(text: str) -> Iterator[tuple[str, list[str]]]:
    """The abbreviations that a text defines, as in “multiple sclerosis (MS)”."""
    for found in _IN_BRACKETS.finditer(text):
        if sum(map(str.isupper, found[1])) < 2:
            continue
        short = "".join(words(found[1]))
        before = words(text[max(found.start() - 100, 0) : found.start()])
        for length in range(1, min(len(before), len(short) + 2) + 1):
            phrase = before[-length:]
            if phrase[0] not in STOP_WORDS and phrase != [short] and abbreviates(short, phrase):
                yield found[1], phrase
                break
