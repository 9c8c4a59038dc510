import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curator.model.search import QueryError
from curator.project.storage import store_parts
from curator.search.syntax import FILTERS
from tests.made_up import part


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("adriamycin", "Response to doxorubicin", "Response to epirubicin"),
        ("adriamycin", "Lymphoma treated with CHOP", "The CHOP gene under stress"),
        ("taxane", "Weekly Taxol", "Weekly cisplatin"),
        ("5-FU", "Adjuvant fluorouracil", "5 patients with no FU visit"),
        ("T/FAC", "Patients received TFAC", "Patients received FAC"),
        ("NSCLC", "Lung adenocarcinoma", "Small cell lung cancer"),
        ("colorectal carcinoma", "Tumours of the colon", "Colorectal polyps"),
        ("seminoma", "A seminoma", "Embryonal carcinoma"),
        ("tongue cancer", "Tongue carcinoma", "Laryngeal carcinoma"),
        ("ALL", "Acute lymphoblastic leukaemia", "All patients"),
        ("inflammatory bowel disease", "Ileum in Crohn's disease", "Irritable bowel syndrome"),
        ("Crohn's disease", "Regional enteritis", "Inflammatory bowel disease"),
        ("Lou Gehrig's disease", "Spinal cord in ALS", "Spinal cord injury"),
        ("COPD", "Chronic obstructive pulmonary disease", "Chronic kidney disease"),
        ("rheumatoid arthritis", "Rheumatoid arthritis", "Rheumatoid factor in gout"),
        ("carcinoma", "A carcinoma", "A sarcoma"),
        ("CD4:CD8", "The CD4:CD8 ratio", "CD4 cells"),
        ("GO:0006915", "Genes in GO:0006915", "Genes"),
        ('"note:this"', "Note: this", "This note"),
        ("tumor", "Primary tumours", "Tumescence"),
        ("leukaemia", "Leukemia", "Leukocytes"),
        ("HER2+", "HER-2-positive disease", "HER2-negative disease"),
        ("er-", "ER negative cases", "ER+ cases"),
        ("MCF7", "MCF-7 cells", "MCF-10A cells"),
        ("TGF-beta", "TGF-β signalling", "TGF-α signalling"),
        ("Sjogren", "Sjögren’s syndrome", "Other syndromes"),
        ("ALS", "Spinal cord in ALS", "As in Smith et al."),
        ("treated", "How to treat", "Untreated"),
        ("chemo*", "Chemotherapy", "Chemistry"),
        ('"cell line"', "Many cell lines", "A line of cells"),
        ("“cell line”", "Many cell lines", "A line of cells"),
        ('liver" (', "Liver", "Kidney"),
        ("effect of diet", "Diet effects", "Effect of age"),
        ("liver NOT cell line", "Liver cells", "Liver cell lines"),
        ("-mouse liver", "Human liver", "Mouse liver"),
        ("human (fat pad OR liver)", "Human liver", "Human fat"),
        ("liver AND rat OR kidney AND pig", "Pig kidney", "Rat kidney"),
        ("liver or kidney", "Kidney", "Lung"),
        ("gse1", "Anything", "Unlike GSE1"),
        ("ratio 1:2", "A ratio of 1:2", "A ratio"),
    ],
)
def test_finds_one_and_not_the_other(add_texts, found, query, text, other):
    add_texts(text, other)
    assert found(query) == ["GSE1"]


def test_a_phrase_does_not_run_from_one_passage_into_the_next(project, found):
    store_parts(project, [part(summary="Ends with cell", design="line one")])
    assert found("cell line") == ["GSE1"]
    assert found('"cell line"') == []


def test_abbreviations_are_learnt_from_the_store(add_texts, found):
    defining = "Airways in bronchoalveolar lavage fluid (BALF)"
    add_texts(defining, defining, "Cells in BALF", "Bronchoalveolar lavage fluid", "Gut")
    everything_but_the_gut = ["GSE1", "GSE2", "GSE3", "GSE4"]
    assert found("bronchoalveolar lavage fluid") == everything_but_the_gut
    assert found("balf") == everything_but_the_gut


def test_a_disputed_abbreviation_stands_for_nothing(add_texts, found):
    add_texts(*["Mesenchymal stem cells (MSC)", "Muscle satellite cells (MSC)"] * 2, "Aged MSC")
    assert found("muscle satellite cells") == ["GSE2", "GSE4"]


def test_a_changed_study_is_found_by_its_new_text_alone(project, found):
    for title in ("Before", "Afterwards"):
        store_parts(project, [part(title=title)])
        project.refresh()
    assert (found("before"), found("afterwards")) == ([], ["GSE1"])
    project.db.execute("INSERT INTO search_text (search_text) VALUES ('integrity-check')")


def test_a_decision_rewrites_no_text(project):
    store_parts(project, [part(title="Liver")])
    project.refresh()
    statements = []
    project.db.set_trace_callback(statements.append)
    project.exclude("GSE1", "not wanted")
    assert project.count("state:excluded") == 1
    assert not [sql for sql in statements if "INTO search_text" in sql or "INTO search_doc" in sql]


def test_a_projects_own_drug_names_are_synonyms(project, add_texts, found):
    folder = project.path.with_suffix(".vocabulary")
    folder.mkdir()
    (folder / "drugs.csv").write_text("drug,synonyms\nmadeupinib,Fictrex\n")
    add_texts("Treated with Fictrex", "Untreated")
    assert found("madeupinib") == ["GSE1"]


def test_a_query_without_words_finds_nothing(add_texts, found):
    add_texts("Liver")
    assert (found(""), found('" ???')) == (["GSE1"], [])


@pytest.mark.parametrize("query", ["liver " * 400, "(" * 50 + "liver", "NOT " * 50 + "liver"])
def test_an_outsize_query_is_refused(project, query):
    with pytest.raises(QueryError, match="at most"):
        project.search(query)


PIECES = [
    "AND",
    "OR",
    "NOT",
    "NEAR",
    "arm",
    "taxol",
    "GSM1",
    "GSE1",
    "100",
    "yes",
    "5-FU",
    " ",
    " ",
]
PIECES += [*"()\"'*-+:=<>,.^{}[]%_\\\0β", *(f" {name}:" for name in FILTERS)]


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_query_is_answered_or_explained(trials, query):
    assert trials.count(query) == len(trials.queue(query))
    trials.snippets(query, ["GSE1"])
    try:
        assert len(trials.search(query, 2)) <= 2
    except QueryError as error:
        assert str(error)


@pytest.mark.parametrize("query", ["GSE1,GSE3", "gse1, gse3", "GSE1,GSE3,"])
def test_a_list_of_accessions_may_have_commas(add_texts, found, query):
    add_texts("One", "Two", "Three")
    assert found(query) == ["GSE1", "GSE3"]
