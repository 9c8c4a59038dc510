"""Names and ids of diseases."""

import pytest

from curator.vocabulary.diseases import FOLDER, TERMS, WORDINGS, wording_of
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


@pytest.mark.parametrize(
    ("disease", "within", "not_within"),
    [
        ("psoriatic arthritis", "spondyloarthropathy", "rheumatoid arthritis"),
        ("ankylosing spondylitis", "spondyloarthropathy", "rheumatoid arthritis"),
        ("ulcerative colitis", "inflammatory bowel disease", "Crohn disease"),
        ("ischemic colitis", "colitis", "inflammatory bowel disease"),
        ("lupus nephritis", "systemic lupus erythematosus", "rheumatoid arthritis"),
        ("allergic contact dermatitis", "dermatitis", "atopic eczema"),
        ("bronchiectasis", "respiratory system disorder", "chronic obstructive pulmonary disease"),
        ("chronic lymphocytic leukaemia", "leukaemia", "acute lymphoblastic leukaemia"),
        ("acute myeloid leukaemia", "leukaemia", "myeloproliferative neoplasm"),
        ("multiple myeloma", "plasma cell neoplasm", "lymphoma"),
        ("hepatoblastoma", "liver cancer", "hepatocellular carcinoma"),
        ("adrenocortical carcinoma", "carcinoma", "kidney cancer"),
        ("anal cancer", "digestive system cancer", "colorectal cancer"),
        ("retinoblastoma", "cancer", "head and neck cancer"),
    ],
)
def test_a_disease_does_not_lie_within_one_that_trials_keep_apart(disease, within, not_within):
    assert {within, not_within} & {*DISEASES.lineage(disease)} == {within}
    assert DISEASES.id_of(not_within)


def test_a_correction_leaves_no_disease_without_a_parent():
    rows = (line.split("\t") for line in (FOLDER / TERMS).read_text(encoding="utf-8").splitlines())
    assert {name for _, name, parents in rows if not parents} == {"human disease", "injury"}


def test_the_longest_wording_wins_and_vague_words_name_nothing():
    assert DISEASES.find("Psoriatic arthritis, a chronic disease") == ["psoriatic arthritis"]


def test_the_wordings_were_derived_with_the_present_spelling_rules():
    """If this fails, run curator/vocabulary/derive_diseases.py again."""
    lines = (FOLDER / WORDINGS).read_text(encoding="utf-8").splitlines()
    text = " ".join(line.partition("\t")[0] for line in lines)
    assert lines == sorted(lines)
    assert {word for word in set(text.split()) if wording_of(word) != word} == set()
