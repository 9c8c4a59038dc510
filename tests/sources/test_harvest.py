import gzip
import json
import logging
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import curator
from curator.model.errors import CuratorError
from curator.model.protocol import Filters
from curator.project.collecting.harvesting import harvest_accessions
from tests.curated import curate
from tests.sources.loopback import Reply, as_json, matrix, page, sdrf, soft_samples, soft_series

ANY = Filters(min_samples=1)
CHALLENGE = page('<base href="https://www.google.com/recaptcha/challengepage/">')
TABLE = "GEO accession\trelapse\n" + "\n".join(f"GSM{1000 + i}\t{i % 2}" for i in range(4))


def reasons(report):
    return {failure.accession: failure.reason for failure in report.failed}


def test_a_harvest_stores_both_archives_and_records_its_searches(archive, project):
    archive.add_series("GSE1")
    archive.add_study("E-MTAB-1")
    report = project.harvest(ANY)
    assert report.changes == {"E-MTAB-1": "added", "GSE1": "added"}
    assert [len(project.study(name).samples) for name in report.changes] == [4, 4]
    assert len(archive.asked("^/geo_")) == 1
    geo, ebi = project.searches()
    assert (geo.query, geo.accessions) == ("1:9999999[NSAM] AND GSE[ETYP]", ["GSE1"])
    assert (ebi.archive, ebi.accessions, ebi.finished) == ("arrayexpress", ["E-MTAB-1"], True)


def test_an_export_after_a_harvest_lists_only_the_new_search(archive, project, tmp_path):
    curate(project, "GSE2", 120)
    project.export(tmp_path / "manifest")
    project.harvest(ANY, "geo")
    (change,) = project.export(tmp_path / "manifest").changes
    assert (change.table, change.change, change.key[0]) == ("searches", "added", "geo")


def test_reading_stops_at_the_table(archive, project):
    samples = archive.add_series()
    whole = matrix("GSE1", samples, rows=[random.Random(0).randbytes(400_000).hex()])
    archive.fail("matrix", Reply(whole, cut_at=50_000))
    assert project.harvest(ANY, "geo").changes == {"GSE1": "added"}
    assert len(archive.asked("matrix")) == 1


def test_at_most_four_transfers_run_at_once(archive, project):
    for number in range(1, 13):
        archive.add_series(f"GSE{number}")
    archive.delay = 0.03
    assert project.harvest(ANY, "geo").found == 12
    assert 1 < archive.most_busy <= 4


def test_a_repeat_fetches_only_what_changed(archive, project):
    archive.add_series("GSE1")
    archive.add_study("E-MTAB-1")
    project.harvest(ANY)
    archive.requests.clear()
    archive.add_series("GSE2")
    changes = project.harvest(ANY).changes
    assert changes == {"E-MTAB-1": "unchanged", "GSE1": "unchanged", "GSE2": "added"}
    assert ["If-Modified-Since" in r.headers for r in archive.asked("GSE1_")] == [True]
    assert not archive.asked("sdrf")

    archive.add_series("GSE1", fields={"pcr": ["yes", "yes", "yes", "no"]})
    archive.add_study("E-MTAB-1", {"E-MTAB-1.sdrf.txt": sdrf(5)})
    archive.modified = "Sat, 02 Jan 2010 12:00:00 GMT"
    assert project.harvest(ANY).accessions("updated") == ["E-MTAB-1", "GSE1"]


def test_a_series_without_a_matrix_is_not_fetched_again_either(archive, project):
    archive.add_series(with_matrix=False)
    archive.put("GSE1", "soft/GSE1_family.soft.gz", b"never read")
    project.harvest(ANY, "geo")
    assert project.harvest(ANY, "geo").changes == {"GSE1": "unchanged"}
    assert len(archive.asked("acc.cgi")) == 2


def test_a_blank_query_is_no_licence_to_fetch_everything(archive, project):
    project.harvest(Filters(" "), "geo")
    assert project.searches()[0].filters == project.protocol.search


def test_a_repeat_restores_what_a_local_file_replaced(archive, project, tmp_path):
    samples = archive.add_series()
    project.harvest(ANY, "geo")
    (tmp_path / "old.txt.gz").write_bytes(matrix("GSE1", samples, fields={"x": "abcd"}))
    project.add(tmp_path / "old.txt.gz")
    assert project.harvest(ANY, "geo").changes == {"GSE1": "updated"}


def test_samples_that_the_archive_dropped_are_dropped(archive, project):
    both = {"E-MTAB-1.hyb.sdrf.txt": sdrf(2), "E-MTAB-1.seq.sdrf.txt": sdrf(5)}
    archive.add_study(files=both)
    harvest_accessions(project, ["E-MTAB-1"])
    assert len(project.study("E-MTAB-1").samples) == 5
    del both["E-MTAB-1.seq.sdrf.txt"]
    assert harvest_accessions(project, ["E-MTAB-1"]).changes == {"E-MTAB-1": "updated"}
    assert len(project.study("E-MTAB-1").samples) == 2


def test_a_stopped_harvest_resumes_without_asking_again(archive, project):
    for number in range(1, 9):
        archive.add_series(f"GSE{number}")

    def stop(doing, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.harvest(ANY, "geo", stop)
    saved = project.accessions()
    assert (len(saved), project.searches()[0].finished) == (3, False)
    report = project.harvest(ANY, "geo")
    assert (report.accessions("unchanged"), report.found) == (saved, 8)
    assert f"The interrupted run had added {', '.join(saved)}." in report.notes
    assert [len(archive.asked(f"{name}_")) for name in saved] == [1, 1, 1]
    (search,) = project.searches()
    assert [hit.outcome for hit in search.hits] == ["added"] * 8


def test_one_bad_study_is_listed_and_tried_again_next_time(archive, project):
    archive.add_series("GSE1")
    archive.add_series("GSE2")
    archive.fail("GSE1_", *[page("", 503)] * 6)
    report = project.harvest(ANY, "geo")
    assert (report.changes, list(reasons(report))) == ({"GSE2": "added"}, ["GSE1"])
    assert project.searches()[0].failures == report.failed
    assert project.harvest(ANY, "geo").changes == {"GSE1": "added", "GSE2": "unchanged"}


def test_a_failed_search_is_recorded_as_failed_and_spares_the_other(archive, project):
    archive.add_study()
    archive.fail("esearch", *[as_json({"esearchresult": {"ERROR": "Backend failed"}})] * 6)
    report = project.harvest(ANY)
    assert (report.found, list(reasons(report))) == (1, ["geo"])
    assert "Backend failed" in project.searches()[0].error


@pytest.mark.parametrize("spoil", [lambda body: Reply(body[:60]), lambda _: page("Busy")])
def test_a_spoilt_matrix_is_asked_for_again(archive, project, spoil):
    archive.fail("matrix", spoil(matrix("GSE1", archive.add_series())))
    project.harvest(ANY, "geo")
    assert "pcr" in project.study("GSE1").fields


def test_each_platform_has_a_matrix(archive, project):
    archive.add_series(with_matrix=False)
    archive.summaries["200000001"]["gpl"] = "97;96"
    for gpl, samples in {"GPL96": ["GSM1", "GSM2"], "GPL97": ["GSM3", "GSM4"]}.items():
        archive.put("GSE1", f"matrix/GSE1-{gpl}_series_matrix.txt.gz", matrix("GSE1", samples, gpl))
    project.harvest(ANY, "geo")
    assert project.study("GSE1").cells("platform") == ["GPL96", "GPL96", "GPL97", "GPL97"]
    assert len(archive.asked("^/geo_")) == 2


def test_a_split_matrix_is_found_by_the_listing(archive, project):
    samples = archive.add_series(with_matrix=False)
    for number, half in enumerate([samples[:2], samples[2:]], 1):
        archive.put("GSE1", f"matrix/GSE1_series_matrix-{number}.txt.gz", matrix("GSE1", half))
    project.harvest(ANY, "geo")
    assert project.study("GSE1").samples == samples
    assert not archive.asked("acc.cgi")


def test_matrices_that_lack_samples_give_way_to_the_viewer(archive, project):
    samples = archive.add_series()
    archive.put("GSE1", "matrix/GSE1_series_matrix.txt.gz", matrix("GSE1", samples[:3]))
    project.harvest(ANY, "geo")
    assert project.study("GSE1").samples == samples


def test_a_series_is_never_stored_with_too_few_samples(archive, project):
    samples = archive.add_series(with_matrix=False)
    archive.viewer["GSE1", "gsm"] = soft_samples(samples[:3])
    assert "3 of its 4" in reasons(project.harvest(ANY, "geo"))["GSE1"]
    assert project.accessions() == []


def test_a_human_check_is_reported_once_and_the_file_tree_used(archive, project):
    for accession in ("GSE1", "GSE2"):
        samples = archive.add_series(accession, with_matrix=False)
        family = soft_series(accession, samples) + soft_samples(samples)
        archive.put(accession, f"soft/{accession}_family.soft.gz", gzip.compress(family.encode()))
    archive.fail("acc.cgi", *[CHALLENGE] * 9)
    report = project.harvest(ANY, "geo")
    assert report.accessions("added") == ["GSE1", "GSE2"]
    assert ["human check" in note for note in report.notes] == [True]
    assert len(archive.asked("acc.cgi")) <= 2


@pytest.mark.parametrize("challenged", [False, True])
def test_a_series_without_an_outcome_gets_its_own_table(archive, project, challenged):
    samples = archive.add_series(fields={"bone relapse": "0101"})
    record = archive.viewer["GSE1", "self"] = soft_series("GSE1", samples, TABLE)
    family = gzip.compress(f"{record}^PLATFORM = GPL570\n".encode())
    archive.put("GSE1", "soft/GSE1_family.soft.gz", family)
    archive.fail("acc.cgi", *[CHALLENGE] * challenged)
    project.harvest(ANY, "geo")
    tables = {field.name: field.cells() for field in project.study("GSE1").with_role("table")}
    assert tables["relapse"] == ["0", "1", "0", "1"]
    assert len(archive.asked("^/geo_")) == 2 + challenged


def test_time_and_status_need_no_table(archive, project):
    archive.add_series(size=8, fields={"rfs_months": range(8), "rfs_event": "01010101"})
    assert project.harvest(ANY, "geo").found == 1
    assert not archive.asked("acc.cgi")


def test_a_table_that_could_not_be_asked_for_is_asked_for_next_time(archive, project):
    samples = archive.add_series(fields={})
    archive.viewer["GSE1", "self"] = soft_series("GSE1", samples, TABLE)
    archive.fail("acc.cgi", CHALLENGE)
    assert "samples are stored" in reasons(project.harvest(ANY, "geo"))["GSE1"]
    assert project.harvest(ANY, "geo").changes == {"GSE1": "updated"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (
            page("is currently private and is scheduled to be released on Aug 28, 2028."),
            "private until Aug 28, 2028",
        ),
        (
            page('"GSE1" was deleted by the GEO staff on Sep 16, 2024.'),
            "withdrawn from GEO on Sep 16, 2024",
        ),
        (page('Could not find a public or private accession "GSE1"'), "no such accession"),
        (CHALLENGE, "human check"),
    ],
)
def test_an_absent_series_is_explained_and_what_is_held_stays(archive, project, reply, reason):
    archive.add_series()
    harvest_accessions(project, ["GSE1"])
    archive.summaries.clear()
    archive.fail("acc.cgi", reply)
    assert reason in reasons(harvest_accessions(project, ["GSE1"]))["GSE1"]
    assert project.accessions() == ["GSE1"]


def test_accessions_of_every_kind(archive, project):
    archive.add_series()
    archive.add_study()
    archive.summaries["7"] = {"accession": "GDS7", "gse": "1"}
    archive.fail("E-MTAB-3", as_json({"errorMessage": "Study not accessible"}, 403))
    names = ["gds7", " e-mtab-1", "E-MTAB-2", "E-MTAB-3", "GPL570", "../x"]
    report = harvest_accessions(project, names)
    assert report.accessions("added") == ["E-MTAB-1", "GSE1"]
    causes = ["not an accession", "no such study", "private", "--platform GPL570"]
    assert all(cause in f.reason for cause, f in zip(causes, report.failed, strict=True))
    assert project.searches() == []


@pytest.mark.parametrize("fault", [Reply(sdrf(400)[:4096]), page("Index of /"), page("", 404)])
def test_an_sdrf_that_the_mirror_spoils_still_comes_whole(archive, project, fault):
    archive.add_study(files={"E-MTAB-1.sdrf.txt": sdrf(400)})
    archive.fail("/Files/", fault)
    project.harvest(ANY, "arrayexpress")
    assert len(project.study("E-MTAB-1").samples) == 400


@pytest.mark.parametrize(
    ("table", "reason"),
    [(sdrf(4, "A-AFFY-1"), "A-AFFY-1"), (sdrf(2), "2 assays"), (sdrf(4, raw="gpr"), "CEL")],
)
def test_a_hit_whose_files_contradict_the_filters_is_left_out(archive, project, table, reason):
    archive.add_study(files={"E-MTAB-1.sdrf.txt": table})
    project.harvest(Filters(platforms=["GPL570"], min_samples=3, raw_type="cel"), "arrayexpress")
    (hit,) = project.searches()[0].hits
    assert (hit.outcome, project.accessions()) == ("left out", [])
    assert reason in hit.reason


def test_an_archive_that_cannot_take_the_query_is_not_searched(archive, project):
    report = project.harvest(Filters("smith[INST]"))
    assert [search.archive for search in project.searches()] == ["geo"]
    assert "ArrayExpress was not searched" in report.notes[0]
    with pytest.raises(CuratorError, match="not searched"):
        project.harvest(Filters("smith[INST]"), "arrayexpress")


@pytest.mark.parametrize(
    "fault",
    [
        as_json({"error": "API key invalid", "api-key": "made-up-key"}, 400),
        as_json({"error": "Backend failed for made-up-key"}),
        Reply(status=307, headers={"Location": "/geo_files/elsewhere"}),
    ],
)
def test_the_key_goes_only_to_eutils(archive, project, cli, monkeypatch, caplog, fault):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    caplog.set_level(logging.DEBUG)
    archive.add_series(fields={})
    archive.add_study()
    cli("harvest", "--min-samples", 1)
    archive.fail("esearch", *[fault] * 6)
    output = cli("harvest", "--min-samples", 1, status=1).output
    assert "made-up-key" not in output + caplog.text + "".join(project.db.iterdump())
    assert [r for r in archive.requests if "api_key" in r.parameters] == archive.asked("^/eutils")


def test_the_command_prints_the_fixed_keys(archive, cli):
    archive.add_series()
    printed = json.loads(cli("harvest", "--archive", "geo", "--json").stdout)
    counts = [printed[key] for key in ("found", "added", "updated", "unchanged", "failed")]
    assert counts == [1, 1, 0, 0, []]
    assert "1 found" in cli("searches").stdout
    assert json.loads(cli("searches", "--json").stdout)[0]["hits"][0]["accession"] == "GSE1"


def test_the_command_shows_no_count_for_a_failed_search(archive, cli):
    archive.fail("esearch", *[page("", 500)] * 6)
    result = cli("harvest", "--archive", "geo", status=1)
    assert result.stdout == ""
    assert "the search failed" in result.stderr


def test_a_dry_run_counts_and_starts_no_project(archive, cli, tmp_path):
    archive.add_series()
    rows = json.loads(cli("harvest", "--platform", "GPL96,GPL570", "--dry-run", "--json").stdout)
    assert [(row["archive"], row["count"]) for row in rows] == [("geo", 1), ("arrayexpress", 0)]
    assert "GPL96[ACCN] OR GPL570[ACCN]" in rows[0]["query"]
    assert len(archive.requests) == 2
    assert not (tmp_path / "curator.db").exists()


def test_add_takes_a_dataset_or_a_sample_for_its_series(archive, project):
    archive.add_series("GSE1")
    archive.summaries["7"] = {"accession": "GDS7", "gse": "1"}
    archive.summaries["300001000"] = {"accession": "GSM1000", "gse": "1"}
    assert project.add("gds7").changes == {"GSE1": "added"}
    assert project.add("GSM1000").changes == {"GSE1": "unchanged"}
    assert project.add(listed=b"GDS7\n").changes == {"GSE1": "unchanged"}
    assert "harvest --platform GPL570" in reasons(project.add("GPL570"))["GPL570"]


def test_a_list_in_a_pipe_is_read_and_each_fault_counts(archive, project, piped):
    archive.add_series("GSE1")
    report = project.add(piped(b"GSE1\nGSE2x\nGSM3\n"))
    assert (report.changes, len(report.failed), report.found) == ({"GSE1": "added"}, 2, 3)


def test_a_table_in_a_pipe_is_attached(archive, project, piped):
    archive.add_series("GSE1")
    project.add("GSE1")
    assert project.attach("GSE1", piped(TABLE.encode()))[0].samples == 4


def test_a_series_table_that_cannot_be_joined_is_pointed_out(archive, project):
    samples = archive.add_series("GSE1", fields={})
    archive.viewer["GSE1", "self"] = soft_series("GSE1", samples, "No.\trelapse\n1\t0\n2\t1")
    (note,) = project.harvest(ANY, "geo").notes
    assert "not joined" in note
    assert "GSE1_family.soft.gz" in note


@pytest.mark.parametrize(
    "wrong",
    [("--platform", "u13"), ("--since", "2020-13"), ("--query", "(a"), ("--query", "Sj\udcf6gren")],
)
def test_a_wrong_filter_is_wrong_usage_and_starts_no_project(archive, cli, tmp_path, wrong):
    cli("--db", tmp_path / "new.db", "harvest", *wrong, status=2)
    assert not (archive.requests or (tmp_path / "new.db").exists())


def test_a_second_harvest_waits_for_the_first(archive, project):
    for number in range(1, 5):
        archive.add_series(f"GSE{number}")
    archive.delay = 0.03

    def harvest(_):
        with curator.open(project.path) as own:
            return len(own.harvest(ANY, "geo").accessions("added"))

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(harvest, range(2))) == [0, 4]
    assert [search.finished for search in project.searches()] == [True, True]


@pytest.mark.parametrize(
    "cut", [Reply(sdrf(200), states_length=False), Reply(sdrf(400)[: len(sdrf(200)) - 2])]
)
def test_an_sdrf_shorter_than_its_listed_size_is_never_stored(archive, project, cut):
    archive.add_study(files={"E-MTAB-1.sdrf.txt": sdrf(400)})
    archive.fail("/Files/", *[cut] * 6)
    assert "bytes came" in reasons(project.harvest(ANY, "arrayexpress"))["E-MTAB-1"]
    assert project.accessions() == []


def test_a_throttled_matrix_brings_no_heavier_requests(archive, project):
    archive.add_series()
    archive.fail("series_matrix", *[page("Access forbidden!", 403)] * 6)
    assert "403" in reasons(project.harvest(ANY, "geo"))["GSE1"]
    assert not archive.asked("acc.cgi|family")


def test_a_folder_of_matrices_that_cannot_be_listed_gives_way_to_the_viewer(archive, project):
    archive.add_series(with_matrix=False)
    archive.fail("matrix/$", *[page("Access forbidden!", 403)] * 6)
    assert project.harvest(ANY, "geo").changes == {"GSE1": "added"}


def test_an_unexpected_fault_is_logged_with_its_traceback_and_without_the_key(
    archive, project, monkeypatch, caplog
):
    def broken(*_):
        raise ValueError("made-up-key")

    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    monkeypatch.setattr("curator.sources.geo.source.fetch_series", broken)
    archive.add_series()
    reason = reasons(project.harvest(ANY, "geo"))["GSE1"]
    assert "in broken" in caplog.text
    assert "made-up-key" not in reason + caplog.text


def test_a_study_that_no_longer_matches_the_search_is_still_kept_current(archive, project):
    archive.add_series(size=6)
    project.harvest(ANY, "geo")
    archive.add_series(size=3)
    for change in ({"GSE1": "updated"}, {}):
        archive.fail("esearch", as_json({"esearchresult": {"count": "0"}}))
        report = project.harvest(ANY, "geo")
        assert (report.changes, report.failed) == (change, [])
        assert len(project.study("GSE1").samples) == 3
    assert project.searches()[-1].hits == []


def test_a_stored_study_is_updated_although_its_files_now_contradict_the_filters(archive, project):
    archive.add_study(files={"E-MTAB-1.sdrf.txt": sdrf(6)})
    project.harvest(Filters(min_samples=5), "arrayexpress")
    archive.add_study(files={"E-MTAB-1.sdrf.txt": sdrf(3)})
    report = project.harvest(Filters(min_samples=5), "arrayexpress")
    assert report.changes == {"E-MTAB-1": "updated"}
    assert len(project.study("E-MTAB-1").samples) == 3
    assert project.searches()[-1].hits[0].outcome == "left out"


def test_a_withdrawn_series_fails_each_harvest_until_it_is_excluded(archive, project):
    archive.add_series()
    project.harvest(ANY, "geo")
    archive.summaries.clear()
    for _ in range(2):
        archive.fail("acc.cgi", page('"GSE1" was deleted by the GEO staff on Sep 16, 2024.'))
        assert "withdrawn from GEO" in reasons(project.harvest(ANY, "geo"))["GSE1"]
    assert project.harvest(Filters(min_samples=2), "geo").failed == []
    project.exclude("GSE1", "unavailable")
    assert project.harvest(ANY, "geo").failed == []


@pytest.mark.parametrize("fields", [{"bone relapse": "0101"}, None])
@pytest.mark.parametrize(
    ("table", "cells"),
    [("", []), (TABLE.replace("\t0", "\t1"), [["1"] * 4]), (TABLE.replace("GSM", "case "), [])],
    ids=["removed", "corrected", "not joined"],
)
def test_a_series_own_table_follows_the_archive(archive, project, fields, table, cells):
    samples = archive.add_series(fields={"bone relapse": "0101"})
    archive.viewer["GSE1", "self"] = soft_series("GSE1", samples, TABLE)
    project.harvest(ANY, "geo")
    archive.add_series(fields=fields)
    archive.viewer["GSE1", "self"] = soft_series("GSE1", samples, table)
    archive.modified = "Sat, 02 Jan 2010 12:00:00 GMT"
    assert project.harvest(ANY, "geo").changes == {"GSE1": "updated"}
    held = project.study("GSE1").with_role("table")
    assert [field.cells() for field in held if field.name == "relapse"] == cells


def test_a_harvest_drops_a_platform_that_only_an_old_file_has(archive, project, tmp_path):
    samples = archive.add_series()
    (tmp_path / "old.txt.gz").write_bytes(matrix("GSE1", [*samples, "GSM9"], "GPL96"))
    project.add(tmp_path / "old.txt.gz")
    project.harvest(ANY, "geo")
    study = project.study("GSE1")
    assert (study.samples, study.platforms) == (samples, ["GPL570"])
