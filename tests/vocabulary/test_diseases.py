"""Names and ids of diseases."""

import pytest

from curator.vocabulary.diseases import FOLDER, WORDINGS, wording_of
from curator.vocabulary.loading import load_vocabulary

VOCABULARY = load_vocabulary()
DISEASES = VOCABULARY.diseases


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Crohn's Disease", "Crohn disease"),
        ("coeliac", "celiac disease"),
        ("COPD", "chronic obstructive pulmonary disease"),
        ("breast carcinoma", "breast cancer"),
        ("mondo:0008383", "rheumatoid arthritis"),
        ("MONDO:1", None),
        ("no asthma", None),
        ("healthy", None),
    ],
)
def test_a_typed_name_is_made_standard(typed, name):
    assert DISEASES.standardise(typed) == name


def test_every_cancer_has_an_id_of_its_own():
    ids = {DISEASES.id_of(name) for name in VOCABULARY.cancers.names} - {""}
    assert len(ids) == len(VOCABULARY.cancers.names)
    assert DISEASES.id_of("breast cancer") == "MONDO:0007254"


def test_a_disease_lies_within_broader_ones():
    assert "inflammatory bowel disease" in DISEASES.lineage("Crohn disease")
    assert DISEASES.narrowest(["inflammatory bowel disease", "Crohn disease"]) == ["Crohn disease"]


def test_the_longest_wording_wins_and_vague_words_name_nothing():
    assert DISEASES.find("Psoriatic arthritis, a chronic disease") == ["psoriatic arthritis"]


def test_the_wordings_were_derived_with_the_present_spelling_rules():
    """If this fails, run curator/vocabulary/derive_diseases.py again."""
    lines = (FOLDER / WORDINGS).read_text(encoding="utf-8").splitlines()
    text = " ".join(line.partition("\t")[0] for line in lines)
    assert lines == sorted(lines)
    assert {word for word in set(text.split()) if wording_of(word) != word} == set()
