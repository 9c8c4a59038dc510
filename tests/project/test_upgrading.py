"""An upgrade changes no confirmed value and no qualified cohort.

format_1.db.gz was curated with the release of store format 1, under a protocol that asks for 20
patients. Its studies are made up:

GSE1, GSE2  22 and 30 patients, of whom 6 are shared; that release gave them all to GSE2
GSE3        disease-specific survival
GSE4        a survival endpoint, and a drug in `other_therapy`
GSE5        time points that the release could not read ("T0" and "4 wks")
GSE6        a confirmed cohort whose response is not confirmed, so it was not exported
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import curator
from curator import Constant, FromField
from curator.model.curation.suggestion import Suggestion
from curator.project import reviewing, upgrading
from curator.project.deciding.columns import map_ruling
from curator.project.deciding.decision_log import decide
from curator.project.suggesting import Suggester
from curator.store import connection
from tests.curated import curate, store, use

EXPORTED = {"GSE2": 30, "GSE3": 24, "GSE4": 24, "GSE5": 24}


@pytest.fixture
def old_file(tmp_path):
    packed = Path(__file__).with_name("format_1.db.gz").read_bytes()
    (tmp_path / "curator.db").write_bytes(gzip.decompress(packed))
    return tmp_path / "curator.db"


@pytest.fixture
def old(old_file):
    with curator.open(old_file) as project:
        yield project


def patients(project):
    project.export(folder := project.path.with_name("manifest"))
    return curator.load_manifest(folder).patients


def sizes(project):
    return patients(project).groupby("cohort").size().to_dict()


def reported(project):
    findings = (f for accession in project.accessions() for f in project.audit(accession))
    return {f.accession: f.message for f in findings if f.check == "upgrade"}


def upgrade(monkeypatch, **suggested):
    """Become a later version, which suggests these mappings for every study and nothing else."""
    monkeypatch.setattr(reviewing, "RULES_VERSION", reviewing.RULES_VERSION + 1)
    made = [Suggestion(name, mapping, "high", "") for name, mapping in suggested.items()]
    monkeypatch.setattr(Suggester, "run", lambda *_: made)


def test_the_cohorts_of_format_1_are_exported_as_they_were(old):
    assert sizes(old) == EXPORTED
    assert old.cohort_changes() == []


def test_a_cohort_beside_a_withdrawn_one_is_not_announced_as_new(old_file):
    with closing(sqlite3.connect(old_file)) as db, db:
        db.execute(
            "INSERT INTO decisions SELECT NULL, 'f00d', accession, topic, 'GSE3-0', author, 0,"
            " json_set(record, '$.id', 'f00d', '$.action', NULL, '$.target.subject', 'GSE3-0')"
            " FROM decisions WHERE accession = 'GSE3' AND topic = 'cohort'"
        )
    with curator.open(old_file) as project:
        assert (sizes(project), project.cohort_changes()) == (EXPORTED, [])


def test_what_todays_rules_would_change_is_reported(old):
    told = reported(old)
    assert told.keys() == EXPORTED.keys()
    assert "from 30 to 24" in told["GSE2"] and "os_kind" in told["GSE3"]
    assert "tamoxifen" in told["GSE4"] and "timepoint" in told["GSE5"]


@pytest.mark.parametrize("decided", ["GSE1", "GSE2"])
def test_a_decision_on_a_study_or_its_relative_applies_todays_rules(old, decided):
    old.note(decided, "This decides nothing.")
    assert sizes(old) == EXPORTED
    old.accept(decided, "cohort")
    assert sizes(old) == EXPORTED | {"GSE1": 22, "GSE2": 24}
    assert [(c.cohort, c.after) for c in old.cohort_changes()] == [("GSE1", 22), ("GSE2", 24)]


def test_an_upgrade_that_is_cut_off_loses_nothing(old_file, monkeypatch):
    def dying(review, cohorts):
        if review.accession == "GSE4":
            raise KeyboardInterrupt
        return finished_of(review, cohorts)

    finished_of = upgrading.finished_of
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(upgrading, "finished_of", dying)
        curator.open(old_file)
    with curator.open(old_file) as project:
        assert sizes(project) == EXPORTED


def test_an_old_store_in_a_read_only_folder_is_read_and_left_as_it_is(old_file, monkeypatch):
    before = old_file.read_bytes()
    monkeypatch.setattr(connection.os, "access", lambda *_: False)
    with curator.open(old_file) as project:
        assert sizes(project) == EXPORTED
        assert len(project.search("epirubicin")) == 6
        with pytest.raises(curator.CuratorError, match="read-only"):
            project.note("GSE1", "This could not be kept.")
    assert old_file.read_bytes() == before


def test_a_cohort_stays_through_two_upgrades(old, monkeypatch):
    old.refresh()
    upgrade(monkeypatch, timepoint=Constant("post"))
    assert sizes(old) == EXPORTED


@pytest.mark.parametrize("change", ["harvest", "protocol"])
def test_a_later_upgrade_keeps_a_cohort_until_its_grounds_change(project, monkeypatch, change):
    curate(project, fields={"visit": ["v1"] * 110 + ["v2"] * 10})
    before = patients(project)
    upgrade(monkeypatch, timepoint=FromField("visit", values={"v1": "pre", "v2": "post"}))
    assert patients(project).equals(before)
    if change == "harvest":
        store(project, fields={"visit": ["v1"] * 109 + ["v2"] * 11})
    else:
        use(project, "[patients]\nmin = 50")
    assert project.review("GSE1").best.awaiting == ["timepoint"]


def test_a_borrowed_value_outlasts_a_new_suggestion_for_its_lender(project, monkeypatch):
    store(project, "GSE1", fields={"sex": "female"})
    store(project, "GSE2", first=61)
    project.accept("GSE2", "sex")
    upgrade(monkeypatch, sex=Constant("male"))
    project.refresh()
    sex = project.review("GSE2").columns["sex"]
    assert (sex.state, sex.cells[0]) == ("confirmed", "female")
    assert list(reported(project)) == ["GSE2"]


def test_a_confirmed_time_outlasts_a_new_suggestion_for_its_status(project, monkeypatch):
    fields = {
        "vital_status": ["dead", "alive"] * 10,
        "days_to_death": [str(300 + 13 * i) if i % 2 == 0 else "NA" for i in range(20)],
        "days_to_last_followup": [str(2000 + 37 * i) for i in range(20)],
    }
    store(project, size=20, fields=fields)
    project.accept("GSE1", "os_days")
    upgrade(monkeypatch, os_event=FromField("vital_status", values={"dead": "0", "alive": "1"}))
    days = project.review("GSE1").columns["os_days"]
    assert (days.state, days.cells[:2]) == ("confirmed", ["300", "2037"])


def test_a_curators_own_disease_ids_are_not_filled_in(project):
    review = curate(project, fields={"icd": ["C50", ""] * 60})
    # Only the release of format 1 let a curator set a column of this name.
    decide(project, [map_ruling(review, "disease_id", FromField("icd"))])
    assert set(patients(project).disease_id.dropna()) == {"C50"}
