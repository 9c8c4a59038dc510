"""What a manifest holds, and what it must not."""

import json
import random
import re
import sqlite3
from contextlib import closing

import pytest

import curator
from curator.export.checking import verify
from curator.formats.decisions import write_decisions
from curator.model.cohort import Cohort
from curator.model.columns import STANDARD_COLUMNS
from curator.model.curation.decision import Decision, Define, Map, Target
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, FromField, evidence_digest
from curator.store.curation import decisions
from tests.curated import curate, store, use
from tests.export.conftest import SMALL
from tests.export.helpers import add_table, column, fetch, files, rows, text_of

AGES = [str(30 + i) for i in range(20)]


def test_patients_are_the_cohort_and_the_rest_are_left_out_with_a_reason(project, folder):
    curate(project, size=20, response=["1"] * 5 + ["0"] * 13 + ["", ""])
    done = project.export(folder)
    assert (done.cohorts, done.patients) == (["GSE1"], 18)
    patients = rows(folder, "patients")
    assert list(patients[0]) == ["cohort", "accession", *STANDARD_COLUMNS, "person"]
    assert [p["response"] for p in patients] == ["1"] * 5 + ["0"] * 13
    [cohort] = rows(folder, "cohorts")
    assert [cohort[c] for c in ("endpoint", "events", "left_out")] == ["response", "5", "2"]
    assert column(folder, "left_out", "samples") == ["GSM19", "GSM20"]
    assert set(column(folder, "left_out", "reason")) == {"no outcome: response is not stated"}
    assert column(folder, "drugs", "nsc") == ["256942"]


def test_one_sample_stands_for_each_patient_and_has_its_raw_files(project, folder):
    pairs = [f"P{i // 2}" for i in range(20)]
    curate(project, size=20, patient=pairs, response=[str(i // 2 % 2) for i in range(20)])
    add_table(project, "GSE1", "file", raw=[f"https://x.invalid/{i}.CEL\nb{i}" for i in range(20)])
    project.export(folder)
    first, *others = rows(folder, "samples")
    assert len(others) == 9
    assert (first["sample_name"], first["other_samples"]) == ("GSM1", "GSM2")
    assert first["raw_files"] == "https://x.invalid/0.CEL; b0"


def test_the_same_store_gives_the_same_bytes(project, tmp_path, monkeypatch):
    curate(project, size=20)
    fetch(project, "GSE1")
    for blind in (False, True):
        project.export(tmp_path / f"a{blind}", blind=blind)
        monkeypatch.setenv("CURATOR_AUTHOR", "someone else")
        project.export(tmp_path / f"b{blind}", blind=blind)
        assert files(tmp_path / f"a{blind}") == files(tmp_path / f"b{blind}")


def test_suggested_values_stay_out_but_a_confirmed_cell_goes(project, folder):
    review = curate(project, size=20, fields={"age (years)": AGES})
    assert review.columns["age_years"].state == "suggested"
    project.override("GSE1", "age_years", {"GSM2": "77"}, "from the paper")
    project.export(folder)
    assert column(folder, "patients", "age_years") == ["", "77", *[""] * 18]
    [cell] = [row for row in rows(folder, "mappings") if row["column"] == "age_years"]
    assert (cell["sample"], cell["reason"], cell["author"]) == ("GSM2", "from the paper", "tester")

    project.export(folder, include_suggested=True)
    assert column(folder, "patients", "age_years")[:3] == ["30", "77", "32"]
    marks = [mark.split("; ") for mark in column(folder, "patients", "unconfirmed")]
    assert ["age_years" in mark for mark in marks[:3]] == [True, False, True]


def test_stale_values_stay_out(project, folder):
    curate(project, size=20, age_years=AGES)
    store(project, size=20, age_years=AGES[::-1])
    done = project.export(folder)
    assert set(column(folder, "patients", "age_years")) == {""}
    assert [finding.check for finding in done.findings] == ["stale"]


def test_an_unconfirmed_cohort_goes_only_when_asked_and_an_excluded_one_never(project, folder):
    curate(project, "GSE1", 20, cohort=False)
    curate(project, "GSE2", 20, first=101)
    curate(project, "GSE3", 20, first=201)
    project.exclude("GSE3", "retracted")
    done = project.export(folder)
    assert done.cohorts == ["GSE2"]
    left_out, left_empty = done.notes
    assert left_out == "Left out until a curator confirms them: GSE1."
    assert "GSE2" in left_empty and "disease" in left_empty
    assert column(folder, "studies", "reason") == ["to confirm: cohort", "", "retracted"]
    project.export(folder, include_suggested=True)
    assert [(c["cohort"], c["basis"], c["awaiting"]) for c in rows(folder, "cohorts")] == [
        ("GSE1", "suggested", "cohort"),
        ("GSE2", "confirmed", ""),
    ]


def test_an_empty_export_says_what_to_confirm_and_writes_nothing(project, cli, folder):
    curate(project, size=20, cohort=False)
    assert "GSE1: to confirm: cohort" in cli("export", folder, status=1).stderr
    assert not folder.exists()


def test_accessions_can_be_piped(project, cli, folder):
    for number in (1, 2, 3):
        curate(project, f"GSE{number}", 20, first=100 * number, cohort=number < 3)
    result = cli("export", folder, "-", "--json", input="gse2\nGSE3\n")
    assert json.loads(result.stdout)["cohorts"] == ["GSE2"]
    assert "GSE3 is left out: to confirm: cohort" in result.stderr
    assert "empty" in cli("export", folder, "-", input="", status=1).stderr
    assert "GSE9 is not in this project" in cli("export", folder, "GSE9", status=1).stderr


def test_waivers_and_bulk_acceptance_travel(project, folder):
    curate(project, size=20, drugs="tamoxifen", fields={"age (years)": AGES})
    project.waive("GSE1", "drugs", "a prodrug")
    project.accept("GSE1")
    project.export(folder)
    [cohort] = rows(folder, "cohorts")
    assert cohort["waived"] == "drugs"
    assert "age_years" in cohort["accepted_in_bulk"]
    [waived] = [row for row in rows(folder, "verdicts") if row["waiver"]]
    assert (waived["result"], waived["waiver"], waived["waived_by"]) == (
        "fail",
        "a prodrug",
        "tester",
    )
    manners = {row["column"]: row["manner"] for row in rows(folder, "mappings")}
    assert (manners["age_years"], manners["response"]) == ("bulk", "set")


def test_findings_are_printed_until_dismissed_and_always_recorded(project, cli, folder):
    review = curate(project, size=20, age_years=["300", *AGES[1:]])
    assert "Audit of GSE1: age_years is negative or above" in cli("export", folder).stderr
    project.dismiss("GSE1", project.audit(review)[0].id, "a typo in the archive")
    assert "Audit" not in cli("export", folder).stderr
    [finding] = rows(folder, "findings")
    assert (finding["dismissed"], finding["reason"]) == ("TRUE", "a typo in the archive")


def test_a_person_has_one_key_and_one_row_across_studies(project, folder):
    curate(project, "GSE1", 30)
    curate(project, "GSE2", 24, first=21)
    project.export(folder)
    persons = column(folder, "patients", "person")
    assert len(persons) == len(set(persons)) == 44
    shared = [(row["sample"], row["other_accession"]) for row in rows(folder, "overlaps")]
    assert sorted(shared) == [(f"GSM{i}", "GSE2") for i in range(21, 31)]
    assert set(column(folder, "left_out", "reason")) == {"counted in GSE1"}


class TestRestrictedTables:
    @pytest.fixture(autouse=True)
    def study(self, project):
        curate(project, size=20, response=None, cohort=False)
        secrets = {"r": ["Wxyz"] * 7 + ["Qrst"] * 12 + [""], "a": ["4321", *AGES[1:]]}
        add_table(project, "GSE1", restricted=True, arm=["Hjkl"] * 19 + ["Vbnm"], **secrets)
        project.set("GSE1", "response", FromField("r", values={"Wxyz": "1", "Qrst": "0"}))
        project.set("GSE1", "age_years", FromField("a"))
        project.set("GSE1", "arm", FromField("arm"))
        project.accept("GSE1", "cohort")

    @pytest.mark.parametrize("suggested", [False, True])
    def test_nothing_of_them_leaves(self, project, folder, suggested):
        done = project.export(folder, include_suggested=suggested)
        project.report(folder / "report.html", include_suggested=suggested)
        text = text_of(folder)
        for secret in ("Wxyz", "Qrst", ",4321,", "Hjkl", "7 responders", "above 120"):
            assert secret not in text
        assert set(column(folder, "patients", "response")) == {""}
        [cohort] = rows(folder, "cohorts")
        assert (cohort["events"], cohort["withheld"]) == ("", "response; age_years; arm")
        assert column(folder, "left_out", "reason") == ["withheld: may quote a restricted table"]
        assert "--include-restricted" in done.notes[0]
        assert "above 120" in done.findings[0].message

    def test_they_go_when_asked_for(self, project, folder):
        project.export(folder, include_restricted=True)
        assert column(folder, "patients", "response").count("1") == 7
        assert curator.load_manifest(folder).provenance.include_restricted

    def test_a_cohort_selected_by_one_stays(self, project, folder):
        project.define_cohort("GSE1", {"arm": ["Hjkl"]}, replaces="GSE1")
        with pytest.raises(CuratorError, match="who is in it gives away arm"):
            project.export(folder)

    def test_the_reason_of_a_study_that_fails_on_one_stays(self, project, folder):
        curate(project, "GSE2", 20, first=101)
        project.set("GSE1", "cancer", FromField("arm"))
        project.export(folder)
        assert "Hjkl" not in text_of(folder)


def test_text_cannot_run_as_a_formula_and_comes_back_as_it_was(project, folder):
    labels = ["=1+1", "@x", "-a", "007", 'a,"b"', "None", "é", "line\nbreak", *AGES[:12]]
    curate(project, size=20, patient=labels, shift=["-1.5", *AGES[1:]], code=["007", *AGES[1:]])
    project.set("GSE1", "unconfirmed", Constant("yes"))
    project.export(folder)
    assert column(folder, "patients", "patient")[:4] == ["'=1+1", "'@x", "'-a", "007"]
    assert len((folder / "patients.csv").read_bytes().splitlines()) == 21
    patients = curator.load_manifest(folder).patients
    assert patients["patient"].tolist()[:8] == [*labels[:7], "line break"]
    assert (patients["shift"][0], patients["code"][0]) == (-1.5, "007")
    assert (patients["response"].dtype, patients["os_days"].dtype) == ("Int64", "Float64")
    assert set(patients["unconfirmed_"]) == {"yes"}


def test_expression_is_aligned_to_the_patients(project, folder):
    review = curate(project, size=20, response=["", *"1" * 9, *"0" * 10])
    table = fetch(project, "GSE1", review.study.samples[:-1])
    done = project.export(folder)
    assert done.notes == ["GSE1: no expression values were fetched for GSM20."]
    manifest = curator.load_manifest(folder)
    values = manifest.expression("GSE1")
    assert values.columns.tolist() == manifest.patients["sample"].tolist()
    assert values.index.tolist() == ["1007_s_at", "007", "NA"]
    assert values["GSM7"].tolist() == pytest.approx(table["GSM7"].tolist(), rel=1e-14)
    assert values["GSM20"].isna().all()
    assert manifest.symbols("GSE1").to_dict() == {"1007_s_at": "DDR1"}

    project.export(folder, expression=False)
    assert curator.load_manifest(folder).expression("GSE1") is None
    assert not (folder / "expression").exists()


def test_a_cohorts_id_from_a_colleague_is_no_path(project, folder, tmp_path):
    curate(project, size=20, cohort=False)
    cohort = Cohort("../../x")
    theirs = Decision("1", Target("GSE1", "cohort", cohort.id), Define(cohort), "them", "", "1")
    (tmp_path / "theirs.jsonl").write_bytes(write_decisions([theirs]))
    project.merge(tmp_path / "theirs.jsonl")
    fetch(project, "GSE1")
    project.export(folder)
    assert "expression/______x.tsv" in files(folder)
    assert curator.load_manifest(folder).expression(cohort.id).shape == (3, 20)


def test_anndata_has_the_patients_as_observations(project, folder):
    anndata = pytest.importorskip("anndata")
    curate(project, size=20)
    table = fetch(project, "GSE1")
    first = project.export(folder, anndata=True)
    data = anndata.read_h5ad(folder / "expression/GSE1.h5ad")
    assert data.obs["response"].tolist() == [0, 1] * 10
    assert data["GSM7"].X[0].tolist() == table["GSM7"].tolist()
    assert data.var["symbol"].iloc[0] == "DDR1"
    assert project.export(folder, anndata=True).id == first.id


def test_values_that_another_project_fetched_are_checked_for_overlaps(project, folder):
    use(project, SMALL.replace("10", "15"))  # too many for the two to share the 20 out
    for accession, first in [("GSE1", 1), ("GSE2", 501)]:
        curate(project, accession, 20, first=first)
        fetch(project, accession, features=[f"probe{n}" for n in range(500)])  # the same values
    assert project.export(folder).cohorts == ["GSE1"]
    assert [(o.kind, o.shared) for o in project.overlaps()] == [("expression", 20)]


def test_a_drug_on_which_releases_disagree_says_so(project, folder):
    curate(project, size=20, drugs="dacarbazine")
    assert project.check_drugs("dacarbazine")[0].releases_disagree
    if not project.review("GSE1").best.passes:
        project.waive("GSE1", "drugs", "passes in the paper")
    project.export(folder)
    [drug] = rows(folder, "drugs")
    assert drug["releases_disagree"] == "TRUE"
    assert "Releases disagree" in drug["reason"]


def test_a_waiver_shows_in_every_output(project, cli, folder):
    curate(project, size=20, drugs="tamoxifen")
    project.waive("GSE1", "drugs", "a prodrug")
    assert "qualifies only by a waiver of: drugs" in cli("export", folder, "--blind").stderr
    assert (column(folder, "drugs", "waived"), column(folder, "cohorts", "waived")) == (
        ["TRUE"],
        ["drugs"],
    )
    assert project.funnel().waived == {"drugs": 1}
    assert project.db.execute("SELECT criterion FROM study_verdicts WHERE waived").fetchall() == [
        ("drugs",)
    ]


def test_an_export_names_the_columns_that_nobody_confirmed(project, folder):
    curate(
        project, size=20, fields={"age (years)": AGES, "her2 status": ["positive", "negative"] * 10}
    )
    assert "age_years; her2_status" in project.export(folder).notes[0]
    assert column(folder, "cohorts", "not_confirmed") == ["age_years; her2_status"]
    project.accept("GSE1", "age_years", "her2_status")
    assert project.export(folder).notes == []


@pytest.mark.parametrize(
    ("time", "status", "told"),
    [
        ("disease specific survival (months)", "dss event", ("os_kind", "dss")),
        ("OS from second line (months)", "death", ("os_start", "second line")),
    ],
)
def test_unusual_survival_is_told_even_if_only_its_times_were_confirmed(
    project, folder, time, status, told
):
    curate(project, size=20, fields={time: AGES, status: [*"0110" * 5]})
    project.accept("GSE1", "os_days", "os_event")
    name, value = told
    assert any(value in note for note in project.export(folder).notes)
    assert value in column(folder, "cohorts", name)[0]


def test_a_protocols_variable_is_a_checked_column_in_both_packages(project, folder):
    variable = '[variables.ebv]\nvalues.positive = ["pos"]\nvalues.negative = []'
    curate(project, size=20, ebv=["positive", "positive", "negative", "negative"] * 5)
    use(project, f"{SMALL}\n{variable}")
    project.export(folder, blind=True)
    assert set(column(folder, "patients", "ebv")) == {"positive", "negative"}
    [field] = [
        f
        for f in curator.load_manifest(folder).descriptor.resources[0].schema.fields
        if f.name == "ebv"
    ]
    assert field.constraints.enum == ["positive", "negative"]
    use(project, f"{SMALL}\n{variable.replace('negative', 'absent')}")
    with pytest.raises(CuratorError, match="GSE1: ebv is “negative” for 10 patients"):
        project.export(folder, blind=True)


def test_an_older_column_under_a_built_in_name_keeps_its_values_as_text(project, folder, tmp_path):
    curate(project, size=20)
    mapping = Constant("T2b")
    action = Map(mapping, evidence_digest(mapping, project.study("GSE1")))
    older = Decision("1", Target("GSE1", "column", "t_stage"), action, "them", "", "1")
    decisions.append(project.db, [older])
    assert "t_stage is “T2b” for 20 patients" in project.export(folder).notes[0]
    assert not verify(folder).faults
    assert set(curator.load_manifest(folder).patients["t_stage"]) == {"T2b"}


def test_diseases_and_drugs_have_ontology_ids(project, folder):
    curate(project, size=20)
    project.export(folder)
    assert column(folder, "cohorts", "disease_id")[0].startswith("MONDO:")
    assert column(folder, "drugs", "ids")[0].startswith("NCIT:")
    assert set(column(folder, "patients", "disease_id")) == set(
        column(folder, "cohorts", "disease_id")
    )


def test_each_mapping_has_its_origin(project, folder):
    curate(project, size=20, fields={"age (years)": AGES, "q": ["a", "b"] * 10})
    project.set("GSE1", "stage", FromField("q", values={"a": "1", "b": "2"}))
    curate(project, "GSE2", 20, first=101, fields={"q": ["a", "b"] * 10})
    project.accept("GSE1", "age_years")
    project.accept("GSE2", "stage")
    project.export(folder)
    origins = {(m["accession"], m["column"]): m["origin"] for m in rows(folder, "mappings")}
    assert (origins["GSE1", "age_years"], origins["GSE1", "stage"]) == ("record", "curator")
    assert "GSE1" in origins["GSE2", "stage"]


@pytest.mark.parametrize("blind", [False, True])
def test_the_sqlite_file_has_the_same_rows_with_keys_and_search(project, folder, blind):
    labels = ["=1+1", "007", *AGES[2:]]
    curate(
        project,
        size=20,
        patient=labels,
        age_years=AGES,
        about={"title": "Tumours and their trials"},
    )
    first = project.export(folder, sqlite=True, blind=blind)
    assert project.export(folder, sqlite=True, blind=blind).id == first.id
    with closing(sqlite3.connect(folder / "manifest.sqlite")) as db:
        for table in (path.stem for path in folder.glob("*.csv")):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (
                len(rows(folder, table)),
            )
        assert db.execute("SELECT min(age_years), count(stage) FROM patients").fetchone() == (30, 0)
        assert "cohorts" in [key[2] for key in db.execute("PRAGMA foreign_key_list(patients)")]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert len(db.execute("SELECT * FROM cohorts_fts('trial')").fetchall()) == (not blind)
        if not blind:
            assert db.execute("SELECT patient FROM patients ORDER BY rowid LIMIT 2").fetchall() == [
                ("=1+1",),
                ("007",),
            ]
    assert (b"response" in (folder / "manifest.sqlite").read_bytes()) != blind
    assert not verify(folder).faults


def test_a_protocols_exception_travels_as_a_waiver(project, folder):
    use(project, f'{SMALL}\nexceptions.tamoxifen = "a prodrug"')
    curate(project, size=20, drugs="tamoxifen")
    project.export(folder)
    [waived] = [row for row in rows(folder, "verdicts") if row["waiver"]]
    assert (waived["waiver"], waived["waived_by"]) == ("tamoxifen: a prodrug", "the protocol")
    assert column(folder, "drugs", "waived") == ["TRUE"]


@pytest.mark.parametrize("shared", [0, 60])
def test_unconfirmed_cohorts_that_seem_to_share_patients_are_pointed_out(project, folder, shared):
    draw = random.Random(1)
    ranges = {"age_years": (30, 75), "t_stage": (1, 4), "n_stage": (0, 3), "grade": (1, 3)}
    people = {name: [str(draw.randint(*ends)) for _ in range(240)] for name, ends in ranges.items()}
    for accession, start in (("GSE1", 0), ("GSE2", 120 - shared)):
        own = {name: cells[start : start + 120] for name, cells in people.items()}
        curate(project, accession, first=int(accession[3:]) * 1000, cohort=False, **own)
    counts = re.findall(
        r"GSE1 and GSE2 seem to share about (\d+)",
        str(project.export(folder, include_suggested=True).notes),
    )
    assert [int(count) for count in counts] == [pytest.approx(shared, abs=8)] * bool(shared)
    report = project.report(folder.with_name("report.md"), include_suggested=True)
    assert ("counted twice" in report.read_text(encoding="utf-8")) == bool(shared)


@pytest.mark.parametrize(
    ("wrong", "share"), [((0, 19), "1 of 2"), ((19,), "none of 1"), ((0,), "")]
)
def test_a_finding_says_how_much_of_it_is_exported(project, folder, wrong, share):
    ages = ["150" if i in wrong else age for i, age in enumerate(AGES)]
    curate(project, size=20, response=["1", "0"] * 9 + ["", ""], age_years=ages)
    [finding] = project.export(folder).findings
    assert finding.message.partition("exported patients: ")[2].rstrip(")") == share
    assert column(folder, "findings", "message") == [finding.message]


def test_an_unconfirmed_arm_that_overlaps_another_study_is_left_out_with_a_note(project, folder):
    curate(project, size=50, drugs=["epirubicin"] * 30 + ["doxorubicin"] * 20)
    curate(project, "GSE2", 20, first=46, drugs="doxorubicin")
    done = project.export(folder, include_suggested=True)
    assert done.patients == 50
    assert any("GSE1 (doxorubicin) is left out" in note for note in done.notes)
    project.accept("GSE1", "cohorts")
    assert project.export(folder, include_suggested=True).patients == 65


def test_a_cohorts_name_spells_its_class_of_drugs_as_people_do():
    assert Cohort("GSE1-a", {"drugs": ["class:anti-pd-1"]}).name == "GSE1 (an anti-PD-1)"
