"""Derive the shipped names and ids of diseases from the Mondo Disease Ontology (CC BY 4.0).

Usage: python -m curator.vocabulary.derive_diseases MONDO.json

The input is Mondo as the PyPI package cellxgene-ontology-guide holds it. Version 1.11.1 has
cellxgene_ontology_guide/data/MONDO-ontology-v2026-05-05.json.zst; unpack that with `zstd -d`.
"""

import json
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from curator.vocabulary.diseases import FOLDER, TERMS, WORDINGS, wording_of
from curator.vocabulary.loading import load_vocabulary

HUMAN_DISEASE, INJURY = "MONDO:0700096", "MONDO:0021178"
MOST_WORDS, FEWEST_LETTERS = 5, 5  # longer synonyms are not written, and shorter ones mislead
# Our cancers whose name Mondo lacks or gives to a wider term, each with Mondo's label.
CANCERS = {
    "anal cancer": "anal carcinoma",
    "bladder cancer": "urinary bladder cancer",
    "myelomonocytic leukaemia": "myelodysplastic/myeloproliferative neoplasm",
    "waldenstrom macroglobulinaemia": "Waldenstrom macroglobulinemia",
}
Terms = dict[str, dict[str, Any]]


def diseases(mondo: Terms) -> Terms:
    """The current terms, without numbered genetic subtypes such as "cataract 46"."""
    current = {
        key: term
        for key, term in mondo.items()
        if not term["deprecated"] and {HUMAN_DISEASE, INJURY} & {key, *term["ancestors"]}
    }
    parents = {parent for term in current.values() for parent in term["ancestors"]}
    return {
        key: term
        for key, term in current.items()
        if key in parents or _is_written(term["label"]) or any(map(_is_plain, _synonyms(term)))
    }


def _synonyms(term: dict[str, Any]) -> list[str]:
    """A term's synonyms, without abbreviations, most of which stand for several things."""
    return [each for each in term.get("synonyms", []) if not each.rstrip("s").isupper()]


def _is_written(name: str) -> bool:
    return len(wording_of(name).split()) <= MOST_WORDS


def _is_plain(name: str) -> bool:
    return _is_written(name) and not any(map(str.isdigit, name))


def wordings(terms: Terms) -> dict[str, str]:
    """Each wording with its term. A synonym that several terms share names none of them."""
    shared = defaultdict(set)
    for key, term in terms.items():
        for synonym in filter(_is_written, _synonyms(term)):
            if len(wording := wording_of(synonym)) >= FEWEST_LETTERS:
                shared[wording].add(key)
    found = {wording: keys.pop() for wording, keys in shared.items() if len(keys) == 1}
    return found | {wording_of(term["label"]): key for key, term in terms.items()}


def parents_of(terms: Terms) -> dict[str, set[str]]:
    """Each term's direct parents, after the changes in corrections.toml."""
    parents = {
        key: {p for p, steps in term["ancestors"].items() if steps == 1 and p in terms}
        for key, term in terms.items()
    }
    key_of = {term["label"]: key for key, term in terms.items()}
    corrections = tomllib.loads((FOLDER / "corrections.toml").read_text(encoding="utf-8"))
    for action, change in (("remove", set.remove), ("add", set.add)):
        for parent, children in corrections[action].items():
            for child in children:
                change(parents[key_of[child]], key_of[parent])
    return parents


def main(path: str) -> None:
    terms = diseases(json.loads(Path(path).read_text(encoding="utf-8")))
    found = wordings(terms)
    names = {key: term["label"] for key, term in terms.items()}
    for cancer in load_vocabulary().cancers.names:
        key = found[wording_of(cancer)] = found[wording_of(CANCERS.get(cancer, cancer))]
        names[key] = cancer
    rows = [
        f"{key[6:]}\t{names[key]}\t{' '.join(sorted(p[6:] for p in parents))}"
        for key, parents in parents_of(terms).items()
    ]
    _write(FOLDER / TERMS, rows)
    _write(FOLDER / WORDINGS, [f"{wording}\t{key[6:]}" for wording, key in found.items()])


def _write(path: Path, rows: list[str]) -> None:
    path.write_text("\n".join(sorted(rows)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
