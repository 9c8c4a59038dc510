"""A search gives all of its hits or fails. It is never "no hits" by mistake."""

import pytest

from curator.sources.arrayexpress import biostudies
from curator.sources.geo import addresses, eutils
from curator.sources.http.client import Client
from curator.sources.http.errors import ArchiveError, RefusedError
from tests.sources.loopback import Reply, as_json, page

GEO_FAULTS = [
    as_json({"error": "API rate limit exceeded", "api-key": "127.0.0.1"}),
    Reply(b'{"esearchresult": {"ERROR": "Search Backend failed:\n no database"}}'),
    Reply(b"<?xml version='1.0'?><eSearchResult><ERROR>Invalid db</ERROR></eSearchResult>"),
    as_json({"esearchresult": {"count": "3", "idlist": ["200000001"]}}),
    as_json({"esearchresult": {}}),
    as_json([]),
    Reply(b""),
    page("Down for maintenance"),
]
EBI_FAULTS = [
    as_json({"page": 1, "pageSize": 20, "totalHits": 0, "hits": []}),
    as_json({"query": "x"}),
    as_json({"page": 1, "pageSize": 100, "totalHits": 3}),
    page("Down for maintenance"),
]
SHAPES = [(eutils, f) for f in GEO_FAULTS] + [(biostudies, f) for f in EBI_FAULTS]


@pytest.fixture
def held(archive):
    for number in (1, 2, 3):
        archive.add_series(f"GSE{number}")
        archive.add_study(f"E-MTAB-{number}")
    return archive


@pytest.mark.parametrize(("service", "fault"), SHAPES)
def test_an_error_with_status_200_is_retried_and_then_reported(held, service, fault):
    held.fail("search", fault)
    assert service.search(Client(), "x").count == 3
    held.fail("search", *[fault] * 9)
    with pytest.raises(ArchiveError):
        service.search(Client(), "x")


@pytest.mark.parametrize("service", [eutils, biostudies])
def test_no_hits_is_an_answer(archive, service):
    assert service.search(Client(), "x").accessions == []


@pytest.mark.parametrize("service", [eutils, biostudies])
def test_all_pages_are_read(held, monkeypatch, service):
    monkeypatch.setattr(service, "PAGE", 2)
    assert len(set(service.search(Client(), "x").accessions)) == 3


def test_repeated_hits_do_not_pass_for_the_whole(held):
    held.fail("search", as_json({"esearchresult": {"count": "2", "idlist": ["200000001"] * 2}}))
    with pytest.raises(ArchiveError, match="counted 2 series but listed 1"):
        eutils.search(Client(), "x")


def test_a_total_that_is_too_low_does_not_end_the_paging(held, monkeypatch):
    monkeypatch.setattr(biostudies, "PAGE", 2)
    hits = [{"accession": "E-MTAB-1"}, {"accession": "E-MTAB-2"}]
    held.fail("search", as_json({"page": 1, "pageSize": 2, "totalHits": 2, "hits": hits}))
    assert biostudies.search(Client(), "x").count == 3


def test_a_search_past_the_deepest_hit_is_split_by_year(held, monkeypatch):
    monkeypatch.setattr(biostudies, "PAGE", 1)
    monkeypatch.setattr(biostudies, "DEEPEST_HIT", 2)
    assert biostudies.search(Client(), "x").count == 3
    assert max(int(request.parameters["page"]) for request in held.requests) == 2


def test_what_geo_ignored_is_a_warning(archive):
    result = {"count": "0", "querytranslation": "aging[All Fields] AND GSE[Entry Type]"}
    result["errorlist"] = {"phrasesnotfound": ["zzq"]}
    archive.fail("search", as_json({"esearchresult": result}))
    first, second = eutils.search(Client(), "aging[TITL] AND zzq AND GSE[ETYP]").warnings
    assert "zzq" in first
    assert "did not apply the field tag [TITL]" in second


@pytest.mark.parametrize(
    "reply",
    [
        {"eutilsresult": {"ERROR": "Input XML size is 9 bytes. the max size is 10MB"}},
        {"error": "Too many UIDs in request."},
    ],
)
def test_a_batch_that_is_too_large_is_halved(held, reply):
    held.fail("esummary", as_json(reply))
    assert list(eutils.summaries(Client(), ["GSE1", "GSE2", "GSE3"])) == ["GSE1", "GSE2", "GSE3"]
    assert [request.parameters["id"].count(",") for request in held.requests] == [2, 0, 1]


def test_good_summaries_beside_an_invalid_uid_are_kept(held):
    result = {"200000001": held.summaries["200000001"]}
    held.fail("esummary", as_json({"error": "Invalid uid", "result": result}))
    assert list(eutils.summaries(Client(), ["GSE1", "GSE2"])) == ["GSE1"]


def test_records_that_a_reply_passes_over_are_asked_for_again(held):
    held.summaries["200000003"]["gpl"] = None
    held.fail("esummary", as_json({"result": {"200000001": held.summaries["200000001"]}}))
    assert list(eutils.summaries(Client(), ["GSE1", "GSE2", "GSE3"])) == ["GSE1", "GSE2"]
    assert held.requests[1].parameters["id"] == "200000002,200000003"


def test_a_blocked_address_is_reported_and_the_redirect_not_followed(held):
    location = f"{held.origin}/misuse.ncbi.nlm.nih.gov/error/abuse.shtml"
    held.fail("esearch", Reply(status=302, headers={"Location": location}))
    with pytest.raises(RefusedError, match="blocked"):
        eutils.search(Client(), "x")
    assert len(held.requests) == 1


def test_recorded_replies(archive, shared):
    def replay(path):
        archive.fail("", Reply((shared / "data" / path).read_bytes()))
        return Client()

    assert eutils.search(replay("ncbi/esearch_no_hits.json"), "x").count == 0
    assert eutils.page(replay("ncbi/esearch_GSE93374.json"), "x", 0, 1).accessions == ["GSE93374"]
    summary = eutils.summaries(replay("ncbi/esummary_GSE56924.json"), ["GSE56924"])["GSE56924"]
    assert (len(summary.platforms), summary.sample_count) == (1, 96)
    sample = eutils.summaries(replay("ncbi/esummary_GSM1371490.json"), ["GSM1371490"])
    assert "GSE56924" in sample["GSM1371490"].series
    assert eutils.summaries(replay("ncbi/esummary_invalid_uid.json"), ["GSE1"]) == {}
    folder = addresses.folder("GSE10072", "suppl")
    files = addresses.listing(replay("ncbi/listing_suppl_GSE10072.html"), folder)
    assert [(f.name, f.size) for f in files] == [
        ("GSE10072_RAW.tar", 375 * 2**20),
        ("filelist.txt", 5837),
    ]
    assert addresses.listed_matrices(replay("ncbi/listing_matrix_GSE185553.html"), "GSE185553")
    assert biostudies.peek(replay("arrayexpress/recorded/search_no-hits.json"), "x", 5).count == 0


def test_a_hit_that_moves_between_pages_is_found_though_the_total_is_too_low(held, monkeypatch):
    monkeypatch.setattr(biostudies, "PAGE", 2)
    held.add_study("E-MTAB-4")
    names = list(held.studies)
    for number, shown in enumerate([names[:2], names[1:3], []], 1):
        hits = [{"accession": name} for name in shown]
        held.fail("search", as_json({"page": number, "pageSize": 2, "totalHits": 3, "hits": hits}))
    with Client() as client:
        assert sorted(biostudies.search(client, "*:*").accessions) == sorted(names)
