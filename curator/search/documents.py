"""A study's entry in the text index: its own words, and the drugs and cancers that they name."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from curator.model.columns import is_missing
from curator.model.drugs import Mention
from curator.model.search import Document, Entry
from curator.model.study import Field, Study
from curator.search.words import BREAK, END_OF_SUMMARY, concept, definitions, gist, words
from curator.vocabulary.loading import Vocabulary

Abbreviations = dict[str, list[str]]

_ANNOTATIONS = ("characteristic", "table")
_FREE_TEXT = ("title", "material", "description", "protocol")
_FEW_VALUES = 30  # beyond so many, a value is kept only if it brings a new word
_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITALS = re.compile(r"\b[a-z]{0,2}[A-Z][A-Z\d]{1,7}(?=s?\b)")


def entry_of(study: Study, vocabulary: Vocabulary) -> Entry:
    """A study's entry, from its record alone. This needs no store, so any core can do it."""
    about = study.about
    defined = dict(chain.from_iterable(map(definitions, study.prose.values())))
    methods = [text for place, text in study.prose.items() if place not in ("title", "summary")]
    prose = (_column(passages, [], defined, vocabulary) for passages in ([about.summary], methods))
    values = dict.fromkeys(text for _, text in field_passages(study))
    record = [*about.organisms, *study.platforms, *about.pubmed_ids]
    document = Document(
        _column([about.title], [study.accession], defined, vocabulary),
        f" {END_OF_SUMMARY} ".join(prose),
        _column(["; ".join(values)] if values else [], record, {}, vocabulary),
    )
    rows = [("".join(words(s)), gist(phrase), " ".join(phrase)) for s, phrase in defined.items()]
    return Entry(document, rows)


def field_passages(study: Study) -> Iterator[tuple[str, str]]:
    """What the samples' fields say, each with the name of its field."""
    for field in study.fields.values():
        if field.role in _ANNOTATIONS:
            yield field.name, f"{field.name}: {', '.join(_telling_values(field))}"
        elif field.role in _FREE_TEXT:
            yield from ((field.name, value) for value in _telling_values(field))


def _telling_values(field: Field) -> Iterator[str]:
    """A field's values, without those that only repeat words with other numbers."""
    seen: set[str] = set()
    keep_all = len(field.values) <= _FEW_VALUES and field.role in _ANNOTATIONS
    for value in filter(_LETTERS.search, field.values):
        letters = _LETTERS.findall(value)
        if (keep_all or not seen.issuperset(letters)) and not is_missing(value):
            seen.update(letters)
            yield value


def _column(
    passages: list[str], names: list[str], defined: Abbreviations, vocabulary: Vocabulary
) -> str:
    """The words of the passages and names, followed by what the passages' words stand for."""
    said = [" ".join(words(text)) for text in (*passages, *names)]
    meant = [phrase for text in passages for phrase in _meant(text, defined, vocabulary)]
    return f" {BREAK} ".join(filter(None, [*said, " ".join(meant)]))


def _meant(text: str, defined: Abbreviations, vocabulary: Vocabulary) -> Iterable[str]:
    """The phrase for each use of an abbreviation, and the concept for each cancer and drug."""
    capitals = _CAPITALS.findall(text)
    yield from (" ".join([*defined[short], BREAK]) for short in capitals if short in defined)
    yield from (concept("short", s) for s in capitals if len(s) > 2 and s not in defined)
    for cancer in vocabulary.cancers.find(text):
        yield from (concept("cancer", c) for c in vocabulary.cancers.lineage(cancer))
    for mention in vocabulary.drugs.mentions(text):
        yield from drug_concepts(mention, vocabulary)


def drug_concepts(mention: Mention, vocabulary: Vocabulary) -> list[str]:
    """The concepts of a regimen, its drugs and their classes; of a code, those in every meaning."""
    meant = [
        {*meaning.drugs, *chain(*map(vocabulary.drugs.classes_of, meaning.drugs))}
        for meaning in mention.meanings
    ]
    regimen = [concept("regimen", mention.name)] if mention.kind == "regimen" else []
    return regimen + [concept("drug", drug) for drug in sorted(set.intersection(*meant))]
