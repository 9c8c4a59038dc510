"""A change redoes only the work that it touches, and reading never waits for a long backlog."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

import curator
from curator import cores
from curator.model.mapping import FromField
from curator.project.refreshing import preparing, scheduling
from curator.project.storage import store_parts
from curator.store.derived import pending
from tests.curated import curate, store, use
from tests.drugs.made_up_releases import CISPLATIN, experiment, spread, write
from tests.made_up import part

DERIVED = ("standings", "overlaps", "coverage", "tallies", "search_documents")


def trials(count, size=6):
    fields = {"tissue": "breast tumor", "treatment": "epirubicin"}
    # Every tenth study repeats the samples of the one before it.
    return [
        part(f"GSE{n}", fields, size=size, first=100 * (n - (n % 10 == 0)))
        for n in range(1, count + 1)
    ]


def derived(path):
    with closing(sqlite3.connect(path)) as db:
        rows = {table: set(db.execute(f"SELECT * FROM {table}")) for table in DERIVED}
    return rows | {"tallies": {row for row in rows["tallies"] if row[-1]}}


@pytest.fixture
def jobs(monkeypatch):
    """The jobs that are prepared from now on."""
    seen, prepare = [], preparing.prepare
    monkeypatch.setattr(cores, "CORES", 1)
    monkeypatch.setattr(
        preparing, "prepare", lambda given, *rest: seen.extend(given) or prepare(given, *rest)
    )
    return seen


def test_two_cores_store_what_one_does(tmp_path, monkeypatch):
    for count in (1, 2):
        monkeypatch.setattr(cores, "CORES", count)
        with curator.open(tmp_path / f"{count}.db") as project:
            store_parts(project, trials(60))
            assert len(project.overlaps()) == 6
    assert derived(tmp_path / "1.db") == derived(tmp_path / "2.db")


def test_a_new_protocol_suggests_compares_and_indexes_nothing(project, tmp_path, jobs):
    store_parts(project, trials(10))
    project.refresh()
    jobs.clear()
    project.db.set_trace_callback((statements := []).append)
    project.use_protocol("rnaseq-survival")
    assert len(jobs) == 10
    assert not any(job.needs_clues or job.needs_entry or not job.suggestions for job in jobs)
    assert all(job.has_same_columns for job in jobs)
    written = set(re.findall(r"(?:INTO|DELETE FROM|UPDATE) (\w+)", " ".join(statements)))
    assert "standings" in written
    assert written.isdisjoint(["suggestions", "clues", "overlaps", "search_text", "search_groups"])
    with curator.open(tmp_path / "fresh.db") as fresh:
        fresh.use_protocol("rnaseq-survival")
        store_parts(fresh, trials(10))
        fresh.refresh()
    assert derived(project.path) == derived(fresh.path)


def test_a_new_release_judges_only_studies_with_drugs(project, jobs):
    store_parts(project, [*trials(1), part("GSE2", {"tissue": "liver"}, size=6, first=900)])
    project.refresh()
    jobs.clear()
    project.db.execute("UPDATE settings SET value = 'another' WHERE name = 'checked_with'")
    project.db.execute("INSERT OR IGNORE INTO settings VALUES ('checked_with', 'another')")
    project.refresh()
    assert [job.study.accession for job in jobs] == ["GSE1"]


def test_a_new_release_leaves_alone_a_study_whose_drugs_pass_in_both(project, tmp_path, jobs):
    given = ["cisplatin", "epirubicin", "tamoxifen", "cisplatin + epirubicin"]
    parts = [
        part(f"GSE{n}", {"tissue": "breast tumor", "treatment": drugs}, size=6, first=100 * n)
        for n, drugs in enumerate(given, 1)
    ]
    release = write(tmp_path, experiment(spread(2), CISPLATIN))
    use(project, "[drugs]")
    store_parts(project, parts)
    project.refresh()
    jobs.clear()
    project.load_drugs(release)
    assert [job.study.accession for job in jobs] == ["GSE2", "GSE3", "GSE4"]
    with curator.open(tmp_path / "fresh.db") as fresh:
        use(fresh, "[drugs]")
        fresh.load_drugs(release)
        store_parts(fresh, parts)
        fresh.refresh()
    assert derived(project.path) == derived(fresh.path)


def test_a_correction_judges_only_the_studies_that_it_fits(project, jobs):
    codes = ["ab", "ab", "ac"]
    store_parts(project, [part(f"GSE{n}", {"rd": c}, first=9 * n) for n, c in enumerate(codes, 1)])
    project.refresh()
    jobs.clear()
    project.set("GSE1", "sex", FromField("rd", values={"ab": "male"}))
    assert [job.study.accession for job in jobs] == ["GSE1", "GSE2"]


def test_a_correction_that_is_repeated_does_not_judge_the_other_studies_again(project, jobs):
    store_parts(project, [part(f"GSE{n}", {"rd": "a"}, first=9 * n) for n in range(1, 5)])
    project.refresh()
    project.set("GSE1", "rd", FromField("rd"))
    jobs.clear()
    project.set("GSE2", "rd", FromField("rd"))
    assert {job.study.accession for job in jobs} == {"GSE1", "GSE2"}
    project.undo("GSE1")
    assert project.coverage("rd")[-1].origin == "the curation of GSE2"


def test_a_decision_made_under_words_that_are_then_removed_leaves_no_trace_of_them(project):
    store_parts(project, [part("GSE1", {"kjønn": ["female", "male"]})])
    project.refresh()
    (folder := project.path.with_suffix(".vocabulary")).mkdir()
    (folder / "words.toml").write_text("[names]\nsex = 'kjønn'", encoding="utf-8")
    project.flag("GSE1")
    (folder / "words.toml").unlink()
    assert [row.state for row in project.coverage("sex")] == ["absent"]


def test_decisions_wait_for_the_disk_after_judging(project):
    store(project)
    assert project.db.execute("PRAGMA synchronous").fetchone() == (2,)


def test_a_new_version_with_the_same_rules_judges_nothing(project, jobs, monkeypatch):
    store(project)
    jobs.clear()
    monkeypatch.setattr(curator, "__version__", "99.0")
    with curator.open(project.path) as upgraded:
        upgraded.refresh()
    assert jobs == []


@pytest.mark.parametrize("change", ["study", "protocol"])
def test_what_changes_while_a_study_is_prepared_is_not_overwritten(project, monkeypatch, change):
    prepare = preparing.prepare

    def interrupted(*given):
        monkeypatch.setattr(preparing, "prepare", prepare)
        with curator.open(project.path) as other:
            if change == "study":
                store_parts(other, trials(1, size=9))
            else:
                use(other, "[patients]\nmin = 5")
        return prepare(*given)

    store_parts(project, trials(1))
    monkeypatch.setattr(preparing, "prepare", interrupted)
    project.refresh()
    (entry,) = project.queue()
    assert entry.samples == 9 if change == "study" else list(entry.verdicts) == ["patients"]
    assert pending.count(project.db) == 0


def test_readers_leave_out_a_long_backlog_and_say_so(project, cli, monkeypatch):
    curate(project, "GSE50", first=9000)
    store_parts(project, trials(10))
    project.refresh()
    monkeypatch.setattr(scheduling, "_SHORT_BACKLOG", 2)
    pending.mark(project.db, ["GSE50", *(f"GSE{n}" for n in range(3, 11))])

    def read(*words):
        result = cli(*words, "--json")
        assert "not yet judged" in result.stderr
        return json.loads(result.stdout)

    funnel = read("funnel")
    assert [*funnel["steps"][0].values()] == ["judged", 11, 2, 0, 9]
    assert (funnel["steps"][1]["entered"], funnel["qualified"]) == (2, [])
    for words in (["search"], ["search", "epirubicin"], ["search", "drug:epirubicin"]):
        assert sorted(hit["accession"] for hit in read(*words)) == ["GSE1", "GSE2"]
    assert ["drug", 2, "epirubicin"] in [[*row.values()] for row in read("search", "--facets")]
    assert [row["accession"] for row in read("coverage", "drugs")] == ["GSE1", "GSE2"]
    assert read("overlaps") == []
    assert pending.count(project.db) == 9

    assert read("show", "GSE50")["state"] == "qualified"
    assert pending.count(project.db) == 8
    cli("refresh")
    done = cli("funnel", "--json")
    assert (done.stderr, json.loads(done.stdout)["qualified"]) == ("", ["GSE50"])


def test_readers_judge_a_short_backlog(project, cli):
    store_parts(project, trials(3))
    assert json.loads(cli("funnel", "--json").stdout)["steps"][0]["entered"] == 3
    assert pending.count(project.db) == 0


def test_a_judge_keeps_up_with_arrivals(project):
    with scheduling.refresher_of(project, 1) as refresher:
        for study in trials(20):
            store_parts(project, [study])
            refresher.keep_up()
        assert pending.count(project.db) < 10
        refresher.finish()
    assert (pending.count(project.db), project.count()) == (0, 20)
