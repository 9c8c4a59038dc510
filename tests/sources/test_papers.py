import gzip
import io
import json
import shlex

import pytest

from curator.formats.papers import read_jats, read_own_copy
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, quotation
from tests.sources.loopback import Reply, as_json, jats, page

TREATED = "All patients received cisplatin and gemcitabine before surgery."
DEFINED = "Response was defined as no residual disease in these patients."
TEXT = jats(f"{TREATED} {DEFINED} Cell lines of patients were treated with 5 nM paclitaxel.")
CLINICAL = b"sample,os_months,death\n" + b"".join(
    b"GSM%d,%d,%d\n" % (1000 + i, 10 + i, i % 2) for i in range(4)
)
FILES = {"s1.csv": b"gene,fold\nTP53,2\nMYC,3\n", "s2.csv": CLINICAL, "figure.jpg": b"\xff\xd8"}
FIELDS = {"pcr": ["no", "yes"] * 2, "tissue": ["bladder tumor biopsy"] * 4, "patient": "ABCD"}
NOT_OPEN = b"<n:errorBean xmlns:n='x'><errMsg>It is not open access one</errMsg></n:errorBean>"


@pytest.fixture
def series(archive):
    archive.add_series(pmids=["11"], fields=FIELDS)
    return archive


def rows(cli, *arguments, status=0):
    return json.loads(cli("papers", *arguments, "--json", status=status).stdout)


def export(project, folder):
    (folder / "any.toml").write_text('name = "any"\n')
    project.use_protocol(folder / "any.toml")
    project.export(folder / "out", include_suggested=True)


def text_of(project):
    return "\n".join(passage.text for passage in project.study("GSE1").added_passages)


@pytest.mark.parametrize("services", ["europepmc pmc", "europepmc", "pmc"])
def test_one_command_goes_from_an_accession_to_the_papers_table(series, project, cli, services):
    series.add_paper(text=TEXT, files=FILES, services=services)
    (row,) = rows(cli, "gse1")
    expected = ["GSE1", "11", "A made-up paper.", True, False, ["s2.csv"]]
    assert list(row.values())[:6] == expected
    assert project.review("GSE1").cells("os_event") == ["0", "1", "0", "1"]
    assert not any(field.restricted for field in project.study("GSE1").fields.values())
    assert TREATED in text_of(project)
    assert "We studied it (P<0.05)." in text_of(project)
    assert "bleomycin" not in text_of(project)
    assert not series.asked("jpg")


def test_a_repeat_asks_only_for_the_record_and_learns_of_a_retraction(series, project, cli):
    series.add_paper(text=TEXT, files=FILES)
    rows(cli, "GSE1")
    series.requests.clear()
    remarks = [{"type": "Retraction in", "id": "12"}, {"type": "Erratum for", "id": "13"}]
    series.papers["11"]["commentCorrectionList"] = {"commentCorrection": remarks}
    (row,) = rows(cli)
    assert (row["retracted"], row["attached"], row["text"]) == (True, ["s2.csv"], "full")
    assert len(series.requests) == 1
    (finding,) = [each for each in project.audit("GSE1") if each.check == "retraction"]
    assert "retracted (see PubMed 12)" in finding.message


def test_a_retraction_travels_with_the_export_and_the_text_does_not(series, project, tmp_path):
    series.add_paper(text=TEXT, pubTypeList={"pubType": ["Retracted Publication"]}, license="cc by")
    project.papers("GSE1")
    export(project, tmp_path)
    exported = b"".join(path.read_bytes() for path in (tmp_path / "out").glob("*.*")).decode()
    assert "retracted" in (tmp_path / "out/findings.csv").read_text()
    assert "PubMed 11 (cc by)" in (tmp_path / "out/sources.csv").read_text()
    assert DEFINED not in exported


def test_a_closed_paper_says_so_and_only_its_record_is_asked_for(series, project, cli):
    series.add_paper(license="cc by")
    result = cli("papers", "GSE1")
    assert "not open access" in result.stderr
    assert project.study("GSE1").papers[0].text == "abstract"
    assert len(series.asked("^/(europepmc|pmc)")) == 1


def test_a_manuscript_comes_from_pmc_alone(series, project):
    series.add_paper(text=TEXT, isOpenAccess="N")
    (result,) = project.papers("GSE1")
    assert (result.paper.open_access, result.paper.text, result.failure) == (False, "full", "")
    assert not series.asked("fullTextXML|supplementaryFiles")


@pytest.mark.parametrize(
    "fault",
    [as_json({"errMsg": "bad"}), as_json({"version": "6.9"}), page("Down"), page("", 503)],
)
def test_a_failed_search_is_never_read_as_no_paper(series, project, cli, fault):
    series.add_paper(text=TEXT)
    series.fail("europepmc/search", *[fault] * 6)
    (row,) = rows(cli, "GSE1", status=1)
    assert "Europe PMC" in row["failure"]
    assert project.study("GSE1").papers == []
    assert rows(cli, "GSE1")[0]["text"] == "full"


@pytest.mark.parametrize("fault", [page("", 500), page("", 404), Reply(TEXT[:200]), page("Wait")])
def test_a_failed_text_is_retried_once_and_then_asked_of_pmc(series, project, fault):
    series.add_paper(text=TEXT)
    series.fail("fullTextXML", *[fault] * 6)
    assert project.papers("GSE1")[0].failure == ""
    assert TREATED in text_of(project)
    assert len(series.asked("fullTextXML")) <= 2


@pytest.mark.parametrize("fault", [Reply(b"damaged"), page("Preparing to download ...")])
def test_a_bad_file_from_pmc_gives_way_to_the_zip(series, project, fault):
    series.add_paper(text=TEXT, files=FILES)
    series.fail("s2.csv", *[fault] * 6)
    assert project.papers("GSE1")[0].paper.attached == ["s2.csv"]
    assert project.review("GSE1").cells("os_event") == ["0", "1", "0", "1"]


def test_a_cut_zip_is_a_failure_that_the_next_run_mends(series, project):
    series.add_paper(text=TEXT, files=FILES, services="europepmc")
    series.fail("supplementaryFiles", *[Reply(b"PK\x03\x04 and no more")] * 4)
    (result,) = project.papers("GSE1")
    assert ("cut off" in result.failure, result.paper.text) == (True, "full")
    assert project.papers("GSE1")[0].paper.attached == ["s2.csv"]


def test_supplements_that_are_not_open_are_no_failure(series, project):
    series.add_paper(text=TEXT, services="europepmc")
    series.fail("supplementaryFiles", Reply(NOT_OPEN))
    assert project.papers("GSE1")[0].failure == ""


def test_a_stopped_queue_resumes_and_a_shared_paper_is_fetched_once(archive, project):
    for number in range(1, 7):
        archive.add_series(f"GSE{number}", pmids=[str(10 + min(number, 5))])
        archive.add_paper(str(10 + number), TEXT)
    project.add(*(f"GSE{number}" for number in range(1, 7)))
    project.exclude("GSE1", "not wanted")

    def stop(doing, done, total):
        if (doing, done) == ("Papers", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.papers(progress=stop)
    saved = {paper.pmid for name in project.accessions() for paper in project.study(name).papers}
    assert sorted(result.accession for result in project.papers()) == [
        f"GSE{number}" for number in range(2, 7)
    ]
    assert [len(archive.asked(f"PMC{pmid}/fullTextXML")) for pmid in saved] == [1, 1]


def test_candidates_are_ranked_by_shared_authors_and_stored_only_when_picked(archive, project, cli):
    archive.add_series()
    archive.viewer["GSE1", "self"] += "!Series_contributor = Ana,,Pérez\n"
    archive.add_paper("21", TEXT, authorString="Other A, Reuser B.")
    archive.add_paper("22", TEXT, FILES, authorString="Perez A, Kim S.")
    archive.naming["GSE1"] = ["21", "22"]
    (row,) = rows(cli, "GSE1")
    assert (row["pmid"], [each["pmid"] for each in row["candidates"]]) == (None, ["22", "21"])
    assert project.study("GSE1").papers == []
    assert rows(cli, "GSE1", "--pmid", "22")[0]["attached"] == ["s2.csv"]
    assert rows(cli, "GSE1")[0]["pmid"] == "22"
    cli("papers", "GSE1", "--remove", "22")
    assert (text_of(project), project.study("GSE1").with_role("table")) == ("", [])


def test_of_alternative_drugs_the_paper_first_offers_their_class(series, project):
    series.add_paper(text=jats("All patients received nivolumab or pembrolizumab."))
    project.papers("GSE1")
    options = project.review("GSE1").columns["drugs"].suggestion.options
    offered = [each.mapping.value for each in options if each.origin == "the paper"]
    assert offered == ["class:anti-pd-1", "nivolumab", "pembrolizumab"]


def test_prose_gives_options_and_evidence_but_no_value(series, project):
    series.add_paper(text=TEXT)
    project.papers("GSE1")
    drugs = project.review("GSE1").columns["drugs"]
    assert (drugs.state, any(drugs.cells)) == ("question", False)
    (option,) = [each for each in drugs.suggestion.options if each.origin == "the paper"]
    assert option.mapping == Constant("cisplatin+gemcitabine", TREATED.rstrip("."))
    project.set("GSE1", "drugs", option.mapping)
    assert project.review("GSE1").cells("drugs") == ["cisplatin+gemcitabine"] * 4
    assert quotation(DEFINED, project.study("GSE1")) == ("", "paper 11, Methods")
    assert [each.quote for each in project.paper_sentences("GSE1", "response")] == [DEFINED[:-1]]


def test_fetching_a_paper_makes_no_decision_stale(series, project, tmp_path):
    own = tmp_path / "s2.csv"
    own.write_bytes(CLINICAL.replace(b",10,", b",19,"))
    project.add("GSE1")
    project.attach("GSE1", own)
    project.accept("GSE1", "patient", "response", "os_days", "os_event")
    before = project.review("GSE1").columns
    series.add_paper(text=TEXT, files=FILES | {"a0.csv": CLINICAL})
    project.papers("GSE1")
    project.set("GSE1", "drugs", Constant("cisplatin", TREATED))
    series.add_paper(text=jats("The text was rewritten."))
    project.papers("GSE1", again=True)
    after = project.review("GSE1").columns
    for name in ("patient", "response", "os_days", "os_event"):
        assert (after[name].state, after[name].cells) == ("confirmed", before[name].cells)
    assert after["drugs"].state == "confirmed"


def pdf(text):
    from matplotlib.figure import Figure

    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0.5, text)
    figure.savefig(file, format="pdf")
    return file.getvalue()


@pytest.mark.parametrize(
    "copy",
    [
        lambda: TEXT,
        lambda: TREATED.replace("gemcitabine", "gemci-\r\ntabine").encode("utf-16"),
        lambda: pdf(TREATED),
    ],
)
def test_an_own_copy_is_read_offline_and_stays_restricted(series, project, cli, tmp_path, copy):
    project.add("GSE1")
    series.requests.clear()
    (tmp_path / "mine").write_bytes(copy())
    cli("papers", "GSE1", "--file", tmp_path / "mine")
    assert TREATED in text_of(project)
    assert not series.requests
    options = project.review("GSE1").columns["drugs"].suggestion.options
    project.choose("GSE1", "drugs", len(options))
    assert project.review("GSE1").cells("drugs") == ["cisplatin+gemcitabine"] * 4
    export(project, tmp_path)
    project.share(tmp_path / "out" / "decisions.jsonl")
    assert not any(b"patients received" in p.read_bytes() for p in (tmp_path / "out").glob("*.*"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.4 and no more", "PDF"), (TEXT[:200], "cut off"), (b"<html>Log in</html>", "HTML")],
)
def test_a_bad_copy_is_refused(data, cause):
    with pytest.raises(CuratorError, match=cause):
        read_own_copy(data, "mine")


def test_an_entity_is_never_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    declared = f'[<!ENTITY own SYSTEM "{tmp_path / "private"}">]'.encode()
    data = jats("Before &own; after").replace(b'SYSTEM "absent.dtd"', declared)
    assert "private" not in str(read_jats(data, "x").sections)


def test_recorded_replies(archive, project, shared):
    def recorded(name):
        return (shared / "data/papers/replies" / name).read_bytes()

    archive.add_series(pmids=["7914452"])
    archive.fail("europepmc/search", Reply(recorded("epmc_search_no_hits.json")))
    archive.pubmed["7914452"] = recorded("pubmed_efetch_retracted.xml")
    (result,) = project.papers("GSE1")
    assert [(n.kind, n.pmid) for n in result.paper.notices] == [("retraction", "7550304")]
    assert text_of(project).startswith("Epilepsy is a dominant trait")

    archive.add_series("GSE2")
    hits = json.loads(gzip.decompress(recorded("epmc_search_core.json.gz"))) | {"hitCount": 25}
    archive.fail("europepmc/search", as_json(hits))
    (result,) = project.papers("GSE2")
    assert [each.paper.notices for each in result.candidates] == [[]] * 10


def test_real_full_texts(shared):
    folder = shared / "data/papers/fulltext"
    article = read_jats((folder / "GSE77959_PMC5354681.xml").read_bytes(), "x")
    assert (article.licence, article.pmid) == ("cc by", "28076331")
    assert "oncotarget-08-10565-s002.docx" in article.supplements
    assert "GSE77959" in " ".join(article.sections.values())
    assert read_jats((folder / "efetch_pmc_articleset.xml").read_bytes(), "x").has_body


def test_a_real_series_gets_its_outcomes_from_its_papers_table(archive, project, cli, shared):
    folder = shared / "data/supplements/GSE160638"
    archive.add_series("GSE160638", 73)
    record = "GSE160638_series_matrix.txt.gz"
    archive.put("GSE160638", f"matrix/{record}", (folder / record).read_bytes())
    archive.add_paper("37074069", TEXT, {p.name: p.read_bytes() for p in folder.glob("files/*")})
    assert rows(cli, "GSE160638")[0]["attached"] == ["cir-22-0184_table_s2.xlsx"]
    columns = ["patient", "response", "os_days", "os_event"]
    project.accept("GSE160638", *columns)
    review = project.review("GSE160638")
    assert review.patients == 73
    assert [sum(map(bool, review.cells(name))) for name in columns] == [73] * 4


def test_a_users_table_is_not_replaced_by_the_papers_under_another_name(series, project, tmp_path):
    (tmp_path / "corrected.csv").write_bytes(CLINICAL.replace(b",10,", b",19,"))
    project.add("GSE1")
    project.attach("GSE1", tmp_path / "corrected.csv")
    project.accept("GSE1", "os_days")
    before = project.review("GSE1").cells("os_days")
    series.add_paper(text=TEXT, files=FILES)
    project.papers("GSE1")
    column = project.review("GSE1").columns["os_days"]
    assert (column.state, column.cells) == ("confirmed", before)


def test_two_papers_may_name_their_tables_alike(archive, project):
    archive.add_series(pmids=["11", "12"], fields=FIELDS)
    archive.add_paper("11", TEXT, {"mmc1.csv": CLINICAL})
    archive.add_paper(
        "12", TEXT, {"mmc1.csv": CLINICAL.replace(b"os_months,death", b"age,relapse")}
    )
    project.papers("GSE1")
    names = {field.name for field in project.study("GSE1").with_role("table")}
    assert names >= {"os_months", "age"}


def test_the_command_for_a_doubtful_namesake_attaches_it_beside_the_other(archive, project, cli):
    archive.add_series(pmids=["11", "12"], fields={"patient": ["P1", "P2", "P3", "P4"]})
    archive.add_paper("11", TEXT, {"mmc1.csv": CLINICAL})
    archive.add_paper("12", TEXT, {"mmc1.csv": b"patient,age\nP1,50\nP2,61\nP3,47\nP4,70\n"})
    project.papers("GSE1", pmids=["11"])
    (result,) = project.papers("GSE1", pmids=["12"])
    cli(*shlex.split(result.notes[-1].split("`")[1])[1:])
    names = {field.name for field in project.study("GSE1").with_role("table")}
    assert names >= {"os_months", "age"}
