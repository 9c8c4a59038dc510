import csv
import json


def test_json_lists_every_study_and_a_table_says_what_it_left_out(cli, add_texts):
    add_texts(*["Liver"] * 25)
    listed = json.loads(cli("search", "--json").stdout)
    assert len(listed) == 25
    assert list(listed[0])[:3] == ["accession", "title", "samples"]
    table = cli("search", "liver")
    assert table.stdout.count("GSE") == 20
    assert "20 of 25" in table.stderr


def test_options_are_filters(cli, trials):
    def found(*words):
        return sorted(cli("search", *words, "--format", "accessions").stdout.split())

    assert found("--min-patients", 10, "--drug", "taxane", "--outcome", "response") == ["GSE1"]
    assert found("--cancer", "lung cancer", "--cancer", "breast") == ["GSE1", "GSE2"]
    assert found("mice", "OR", "arms", "--max-samples", 12) == ["E-MTAB-3", "GSE1"]
    assert found('"arm', "--platform", "GPL96", "--min-samples", 0) == ["GSE2"]


def test_a_table_shows_snippets_and_basis(cli, trials):
    lines = cli("search", "taxol", "drug:taxane").stdout.splitlines()
    assert lines[1].split() == ["GSE1", "12", "12", "started", "confirmed", "Two", "arms"]
    assert lines[2].strip() == "arm: «paclitaxel», tamoxifen"


def test_near_misses_are_marked_and_never_piped(cli, add_texts):
    add_texts("Liver fibrosis", "Liver")
    assert "GSE2" not in cli("search", "liver fibrosis").stdout
    assert "near" in cli("search", "liver fibrosis", "--limit", 5).stdout
    assert "No study matches" in cli("search", "liver steatosis").stderr
    piped = cli("search", "liver fibrosis", "--limit", 5, "--format", "accessions").stdout
    cli("exclude", "-", "--reason", "piped", input=piped)
    assert cli("search", "state:excluded", "--format", "accessions").stdout == "GSE1\n"


def test_archive_text_stays_text(cli, add_texts):
    add_texts(("=1+1 [red]\x1b[2J", "liver \x1b[2J"))
    (row,) = csv.DictReader(cli("search", "--format", "csv").stdout.splitlines())
    assert row["title"].startswith("'=1+1")
    assert "\x1b" not in cli("search", "liver").stdout


def test_saving_listing_and_forgetting(cli, trials):
    cli("search", "--drug", "taxane", "--save", "mine")
    saved = json.loads(cli("search", "--saved", "--json").stdout)
    assert saved == [{"name": "mine", "query": "drug:taxane"}]
    facets = json.loads(cli("search", "saved:mine", "--facets", "--json").stdout)
    assert {"facet": "archive", "studies": 2, "value": "geo"} in facets
    cli("search", "--forget", "mine")
    assert "mine" in cli("search", "--forget", "mine", status=1).stderr


def test_similar_and_learning(cli, add_texts):
    add_texts("Heart", "Bowel mucosa", "Lung", "Inflamed bowel mucosa", "Brain")
    assert [
        h["accession"] for h in json.loads(cli("similar", "-", "--json", input="GSE2").stdout)
    ] == ["GSE4"]
    cli("include", "GSE2")
    assert cli("search", "state:new", "--learn", "--format", "accessions").stdout[:4] == "GSE4"


def test_a_wrong_query_is_wrong_usage(cli, trials):
    assert "did you mean paclitaxel" in cli("search", "drug:paclitaxl", status=2).stderr
