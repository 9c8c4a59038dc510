from random import Random

import pytest

from curator.model.errors import NotFoundError
from curator.project.storage import store_parts
from curator.search import ranking
from tests.made_up import part

GUT = ("bowel", "mucosa", "ileum", "inflammation")
HEART = ("ventricle", "myocardium", "infarction", "fibrosis")


def abstracts(count, title, subject, seed=0):
    random = Random(seed)
    filler = [a + b + "ol" for a in ("ba", "ke", "mi", "to", "zu") for b in "dfgklmnprstv"]
    return [
        (title, " ".join(random.sample(subject, 3) + random.sample(filler, 8)))
        for _ in range(count)
    ]


def accessions(hits):
    return [hit.accession for hit in hits]


def test_a_study_about_the_words_outranks_one_that_mentions_them(project, add_texts):
    add_texts(("Colitis", "Only the ventricle"))
    add_texts(*abstracts(12, "Colitis", GUT), *abstracts(40, "Hearts", HEART))
    assert project.matching("colitis")[0] == "GSE1"
    assert "GSE1" not in accessions(project.search("colitis", 5))


def test_a_study_whose_samples_have_the_word_outranks_one_whose_background_has(project, add_texts):
    add_texts(
        ("", "Asthma is common", "Cultured cells"), ("", "Cultured cells", "Asthma is common")
    )
    assert accessions(project.search("asthma")) == ["GSE2", "GSE1"]


@pytest.mark.parametrize(
    ("query", "name"),
    [("asthma", "asthma"), ("lung carcinoma", "NSCLC"), ("liver fibrosis", "liver fibrosis")],
)
def test_a_name_beside_the_patients_outranks_one_in_the_background(project, add_texts, query, name):
    add_texts(
        ("", f"The gene matters in {name} and in many diseases"),
        ("", f"We took blood from patients with {name} at two visits in one year"),
    )
    assert accessions(project.search(query)) == ["GSE2", "GSE1"]


def test_initials_count_in_a_study_that_gives_the_name_but_find_no_other(project, add_texts):
    add_texts(
        ("Gaucher disease (GD)", ""),
        ("", "Gaucher disease is rare"),
        ("GD neurons", "Gaucher disease is rare and little is known of the brain in it"),
        ("GD patients", "Hyperthyroidism"),
    )
    found = accessions(project.search("Gaucher disease"))
    assert found.index("GSE3") < found.index("GSE2")
    assert "GSE4" not in found


def test_words_side_by_side_outrank_scattered_ones(project, add_texts):
    add_texts(
        ("", "Tolerance to cold, and acute stress"), ("", "How plants gain acute cold tolerance")
    )
    assert accessions(project.search("acute cold tolerance")) == ["GSE2", "GSE1"]


def test_every_subtype_counts_as_a_mention(project, add_texts):
    add_texts(
        ("", "Unlike dementia, gout comes from crystals"),
        ("Pick disease", "Cortex from patients with Pick disease"),
    )
    assert accessions(project.search("dementia")) == ["GSE2", "GSE1"]


@pytest.mark.parametrize(
    ("noun", "text"),
    [
        ("hypoxia", "Hypoxic"),
        ("osteoarthritis", "Osteoarthritic"),
        ("necrosis", "Necrotic"),
        ("prognosis", "Prognostic"),
    ],
)
def test_a_noun_finds_its_adjective(project, add_texts, found, noun, text):
    add_texts(f"{text} cartilage", "Cartilage")
    assert found(noun) == ["GSE1"]
    assert found(f'"{noun}"') == []
    assert f"«{text}»" in project.snippets(f"{noun} ", ["GSE1"])["GSE1"].marked()


def test_a_noun_finds_no_word_that_only_looks_like_its_adjective(add_texts, found):
    add_texts("Malar rash", "Aspergillus niger")
    assert found("malaria") == found("Nigeria") == []


def test_the_typed_word_outranks_another_with_its_stem(project, add_texts):
    add_texts(
        ("", "Matched by age, and age at onset"), ("", "Changes in muscle that come with aging")
    )
    assert accessions(project.search("aging")) == ["GSE2", "GSE1"]


def test_near_misses_fill_a_limit_and_keep_to_the_filters(project, add_texts, found):
    add_texts("Liver fibrosis", "Liver", "Lung fibrosis", "Kidney")
    hits = project.search("liver fibrosis -lung", 10)
    assert [(hit.accession, hit.match) for hit in hits] == [("GSE1", "full"), ("GSE2", "near")]
    assert found("liver fibrosis") == found("liver AND fibrosis", 10) == ["GSE1"]


def test_in_a_large_store_a_near_miss_needs_none_of_the_words(project, add_texts, monkeypatch):
    add_texts(*abstracts(12, "Colitis", GUT), *abstracts(40, "Hearts", HEART), " ".join(GUT))
    assert len(project.search("colitis", 13)) == 12
    monkeypatch.setattr(ranking, "_SMALL_STORE", 50)
    assert project.search("colitis", 13)[-1].accession == "GSE53"


@pytest.mark.parametrize("query", ["", "state:new", "colitis", "mucosa OR colitis"])
@pytest.mark.parametrize("most_titles", [11, 100])
def test_pages_add_up_to_the_whole_list(project, add_texts, monkeypatch, query, most_titles):
    monkeypatch.setattr(ranking, "_MOST_TITLES", most_titles)
    monkeypatch.setattr(ranking, "_FIRST", 10)
    monkeypatch.setattr(ranking, "_FIRST_PAGE", 4)
    add_texts(*abstracts(12, "Colitis", GUT), *abstracts(9, "Other", ("colitis", *GUT[:2])))
    pages = [line for offset in range(0, 25, 5) for line in project.queue(query, offset, 5)]
    assert accessions(pages) == project.matching(query)
    assert len(pages) == project.count(query) == 21
    for limit in (3, 4, 5, 15):
        assert project.search(query, limit) == project.search(query)[:limit]


def test_the_queue_follows_every_key(project, add_texts):
    add_texts("Patients responding to docetaxel", "Other")
    for length in range(2, len("responding") + 1):
        assert project.matching(f"state:new (taxane {'responding'[:length]}") == ["GSE1"]
    assert project.matching("doce") == ["GSE1"]
    assert project.matching("doce ") == []
    assert project.count("state:") == project.count("state:n") == project.count("(") == 2


def test_similar_finds_what_the_seeds_share(project, add_texts):
    add_texts(*abstracts(6, "", GUT), *abstracts(30, "", HEART, seed=1))
    assert sorted(accessions(project.similar(["GSE1", "gse2", "GSE3"], 3))) == [
        "GSE4",
        "GSE5",
        "GSE6",
    ]
    assert accessions(project.similar("GSE1", query="GSE5")) == ["GSE5"]
    with pytest.raises(NotFoundError, match="GSE99"):
        project.similar("GSE99")


def test_similar_reads_sample_fields(project):
    tissues = ["ileum", "ventricle", "cortex", "ileum"]
    store_parts(
        project, (part(f"GSE{n}", {"tissue": t}, first=10 * n) for n, t in enumerate(tissues))
    )
    assert accessions(project.similar("GSE0", 1)) == ["GSE3"]


def test_the_queue_learns_and_unlearns(project, add_texts):
    add_texts(*abstracts(8, "", HEART), *abstracts(8, "", ("a", "b", "c"), 1))
    add_texts(*abstracts(6, "", GUT, 2))
    before = project.queue()
    project.include(["GSE21", "GSE22"])
    project.exclude(["GSE1", "GSE2"], "hearts")
    project.learn()
    project.flag("GSE17")  # rewriting a standing keeps what was learnt
    order = [int(accession[3:]) for accession in project.matching("state:new")]
    assert set(order[:4]) == {17, 18, 19, 20}
    assert set(order[-6:]) == {3, 4, 5, 6, 7, 8}
    for _ in range(3):
        project.undo()
    project.learn()
    assert project.queue() == before


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("adriamycin", "Lung adenocarcinoma was treated with «CHOP» or HER2+ tumours were not."),
        ("nsclc", "«Lung adenocarcinoma» was treated with CHOP or HER2+ tumours were not."),
        (
            "her2+ tumor -lung",
            "Lung adenocarcinoma was treated with CHOP or «HER2+ tumours» were not.",
        ),
        ("pcr", "response: «pCR», RD"),
    ],
)
def test_snippets_mark_words_and_synonyms(project, query, marked):
    summary = "Lung adenocarcinoma was\x1b treated with CHOP or HER2+ tumours were not."
    store_parts(project, [part(fields={"response": ["pCR", "RD"]}, summary=summary)])
    project.refresh()
    shown = project.snippets(query, ["GSE1"])["GSE1"].marked()
    assert marked.endswith(shown.lstrip("…")) and "«" in shown


def test_a_snippet_of_a_long_text_is_short(project, add_texts):
    add_texts(("", "word " * 5000 + "needle " + "x" * 5000))
    snippet = project.snippets("needle", ["GSE1"])["GSE1"]
    assert len(snippet.text) < 210 and "«needle»" in snippet.marked()
