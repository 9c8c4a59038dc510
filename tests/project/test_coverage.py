"""Every study against one variable, and wordings that are taught once."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import curator
from curator import CuratorError
from curator.cli import main
from curator.evaluate import validate_scores
from curator.model.curation.wordings import is_code
from curator.model.mapping import FromField
from curator.model.near_names import near_miss
from curator.project.coverage import Listing, confirm, confirm_all
from curator.project.deciding.columns import map_ruling
from curator.project.deciding.decision_log import decide
from curator.project.storage import store_parts
from curator.store.curation import precedents
from curator.tui.study.steps.columns import STEP_OF_ROLE, column_items
from tests import made_up

SIZE = 12
TYPO = ["optimal", "optimal", "subotimal"]


def ovarian(number, fields, size=SIZE):
    people = range(size)
    cells = {
        "patient id": [f"S{number}P{n}" for n in people],
        "tissue": "ovarian cancer tumor",
        "overall survival (months)": [number * 100 + n * 7 % 90 + 1 for n in people],
        "vital status": ["alive" if n % 3 else "dead" for n in people],
    }
    cells |= {key: [texts[n % len(texts)] for n in people] for key, texts in fields.items()}
    about = {"title": "Made up: ovarian cancer patients", "organisms": ["Homo sapiens"]}
    return made_up.part(f"GSE{number}", cells, first=number * 1000, **about)


def filled(project, *fields):
    """The project with a study for each set of fields, under a protocol that they all meet."""
    protocol = project.path.with_name("protocol.toml")
    protocol.write_text('name = "p"\n[patients]\nmin = 5\n[outcome]\nendpoints = ["os"]\n')
    store_parts(project, [ovarian(n, each) for n, each in enumerate(fields, 1)])
    project.use_protocol(protocol)
    return project


def stored(project, name="debulking"):
    """The rows as the screen reads them, with no refresh."""
    return {row.accession: row for row in Listing(project, name).page(0, 100)}


def teach(project, study, values, column="debulking"):
    project.set(study, column, project.edited(study, column, values=values))


def qualify(project, *studies):
    for study in studies:
        project.accept(study, "patient", "sample_type", "cancer", "os", "cohort")


def test_every_study_has_a_row_for_a_variable(project):
    filled(project, {"debulking": ["optimal", "suboptimal", "NA"]}, {}, {"debulking": TYPO})
    project.accept("GSE1", "debulking")
    done = CliRunner().invoke(main, ["--db", project.path, "coverage", "debulking", "--json"])
    names = ("accession", "column", "state", "filled", "samples")
    assert [tuple(row[name] for name in names) for row in json.loads(done.stdout)] == [
        ("GSE1", "debulking", "confirmed", 8, SIZE),
        ("GSE3", "debulking", "suggested", 8, SIZE),
        ("GSE2", "debulking", "absent", 0, SIZE),
    ]
    assert stored(project)["GSE3"].unread == ["subotimal"]
    assert [row.accession for row in project.coverage("os", query="debulking:any")] == [
        "GSE1",
        "GSE3",
    ]
    assert {"os_days", "debulking"} <= {row.column for row in project.coverage()}
    with pytest.raises(CuratorError, match="no variable “debulk”"):
        project.coverage("debulk")


def test_pages_join_up_across_the_studies_that_lack_the_variable(project):
    filled(project, *({"debulking": TYPO} if n % 2 else {} for n in range(7)))
    listing = Listing(project, "debulking")
    paged = [row for start in range(0, 8, 2) for row in listing.page(start, 2)]
    assert paged == project.coverage("debulking") and len(paged) == listing.size == 7


def test_an_endpoint_is_confirmed_with_its_whole_group(project):
    filled(project, {})
    made = confirm(project, project.review("GSE1"), "os")
    assert {d.target.subject for d in made} == {"os_days", "os_event", "os_kind"}
    assert stored(project, "os")["GSE1"].state == "confirmed"


def test_confirming_in_bulk_passes_over_what_has_changed_since_it_was_seen(project):
    plain = {"debulking": ["optimal", "suboptimal"]}
    filled(project, plain, plain, plain, {"debulking": TYPO})
    seen = Listing(project, "debulking").sure()
    with curator.open(project.path, author="colleague") as other:
        other.set("GSE2", "debulking", "optimal")
    made = confirm_all(project, seen)
    assert [(d.target.accession, d.manner) for d in made] == [("GSE1", "bulk"), ("GSE3", "bulk")]
    assert set(project.review("GSE2").cells("debulking")) == {"optimal"}
    assert len(project.undo()) == 2


def test_a_wording_taught_once_is_offered_everywhere_until_it_is_undone(project):
    other = {"surgery outcome": ["Optimal", "Optimal", "Subotimal"], "remark": TYPO[::-1]}
    filled(project, {"debulking": TYPO}, other)
    before = stored(project)["GSE2"]
    teach(project, "GSE1", {"subotimal": "suboptimal"})
    row, column = stored(project)["GSE2"], project.review("GSE2").columns["debulking"]
    assert (row.state, row.filled, row.origin) == ("suggested", SIZE, "the curation of GSE1")
    assert row.confidence == before.confidence == "medium"
    assert column.cells[:3] == ["optimal", "optimal", "suboptimal"]
    assert row.fields == ["surgery outcome"]
    project.undo()
    assert stored(project)["GSE2"] == before


def test_a_taught_wording_is_an_answer_to_a_question_and_does_not_settle_it(project):
    filled(project, {"debulking": TYPO}, {"cytoreduction": ["subotimal"] * 5 + ["optimal"]})
    teach(project, "GSE1", {"subotimal": "suboptimal"})
    assert stored(project)["GSE2"].state == "question"
    project.choose("GSE2", "debulking", 1)
    assert project.review("GSE2").cells("debulking")[4:6] == ["suboptimal", "optimal"]


def test_a_code_travels_only_with_the_same_field_and_values(project):
    coded = ["optimal", "optimal", "1"]
    filled(project, {"debulking": coded}, {"debulking": coded}, {"surgery outcome": coded})
    teach(project, "GSE1", {"1": "suboptimal"})
    assert [row.filled for row in stored(project).values()] == [SIZE, SIZE, 8]


def test_the_lists_follow_a_precedent_on_a_field_that_no_rule_reads(project):
    coded = {"rd": ["a", "b"]}
    filled(project, coded, coded, {"rd": ["a", "c"]})
    project.set("GSE1", "debulking", FromField("rd", values={"a": "optimal", "b": "suboptimal"}))
    assert project.review("GSE2").cells("debulking")[:2] == ["optimal", "suboptimal"]
    assert sorted(project.matching("debulking:optimal")) == ["GSE1", "GSE2"]
    project.undo()
    assert not project.matching("debulking:optimal")


def test_a_field_that_many_studies_have_sets_no_precedent(project, monkeypatch):
    def offered():
        listed = {row.accession for row in project.coverage("rd") if row.state == "suggested"}
        pages = {r.accession: r.columns.get("rd") for r in project.reviews(project.accessions())}
        assert listed == {name for name, column in pages.items() if column and not column.confirmed}
        return listed

    monkeypatch.setattr(precedents, "MOST_HOLDERS", 3)
    coded = {"rd": ["a", "b"]}
    filled(project, coded, coded, coded).set("GSE1", "rd", FromField("rd"))
    assert offered() == {"GSE2", "GSE3"}
    store_parts(project, [ovarian(4, coded)])
    assert offered() == set()
    project.set("GSE2", "rd", FromField("rd"))
    assert offered() == set()


@pytest.mark.parametrize("text", ["1", "B", "Yes", "not present", "type II", "group 2", ">1"])
def test_what_means_nothing_without_its_field_is_a_code(text):
    assert is_code(text) and not is_code(f"{text} subotimal")


def test_a_wording_on_which_curators_differ_is_not_offered(project):
    filled(project, {"debulking": TYPO}, {"debulked": TYPO}, {"surgery outcome": TYPO})
    teach(project, "GSE1", {"subotimal": "suboptimal"})
    teach(project, "GSE2", {"subotimal": "optimal"})
    assert stored(project)["GSE3"].unread == ["subotimal"]


def test_a_restricted_table_teaches_nothing_and_is_not_quoted_in_the_rows(project, tmp_path):
    filled(project, {}, {"surgery outcome": TYPO}, {"debulking": TYPO})
    rows = [f"GSM{1000 + n},{[*TYPO, 'hushhush'][n % 4]}" for n in range(SIZE)]
    (table := tmp_path / "clinical.csv").write_text("\n".join(["sample,debulking", *rows]))
    project.attach("GSE1", table, restricted=True)
    assert stored(project)["GSE1"].filled == 6
    teach(project, "GSE1", {"subotimal": "suboptimal"})
    assert (
        stored(project)["GSE2"].filled
        == project.review("GSE3").cells("debulking").count("optimal")
        == 8
    )
    assert "suboptimal" not in project.review("GSE3").cells("debulking")
    kept = [
        *project.db.execute("SELECT * FROM coverage"),
        *project.db.execute("SELECT * FROM taught_wordings"),
    ]
    assert "hushhush" not in str(kept)


def test_an_export_names_the_raw_values_that_leave_patients_empty(project, tmp_path):
    filled(project, {"debulking": TYPO}, {"debulking": ["optimal", "suboptimal", "1", "NA"]})
    qualify(project, "GSE1", "GSE2")
    project.accept("GSE1", "debulking")
    teach(project, "GSE2", {"optimal": "optimal"})
    notes = [note for note in project.export(tmp_path / "out").notes if "is empty for" in note]
    assert len(notes) == 2 and "“subotimal” (4)" in notes[0] and "says “1” (3)." in notes[1]


def test_a_typing_error_is_never_taken_as_it_is_written(project):
    filled(project, {"debulking": TYPO})
    with pytest.raises(CuratorError, match="subotimal"):
        project.set("GSE1", "debulking", FromField("debulking"))


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *[(slip, "debulking") for slip in ("debulk", "debluking", "debulked", "debulking_status")],
        *[("tumor_side", "tumour_side"), ("her2", ""), ("nodes", ""), ("age", "")],
        *[(name, "") for name in ("nras_status", "ar_status", "dss_days", "p_stage", "site")],
        *[(name, "") for name in ("tumour_size", "region", "gleason1", "er_percent")],
        *[(name, "") for name in ("response_6m", "response_days", "histology_detail", "sample_id")],
    ],
)
def test_a_slip_in_a_name_is_told_from_a_new_column(project, name, meant):
    assert near_miss(name, project.protocol.columns) == meant


def test_a_near_miss_of_a_column_is_refused_unless_the_protocol_declares_it(project):
    filled(project, {}, {})
    project.set("GSE1", "ascites", "yes")
    for slip, meant in (("debulk", "debulking"), ("ascittes", "ascites")):
        with pytest.raises(CuratorError, match=f"Did you mean {meant}"):
            project.set("GSE2", slip, "optimal")
    assert project.history("GSE2") == []
    (protocol := project.path.with_name("own.toml")).write_text('name = "p"\n[variables.debulk]\n')
    project.use_protocol(protocol)
    assert project.set("GSE2", "debulk", "optimal")


def test_a_new_choice_column_needs_only_data(project, tmp_path):
    fields = {"EBER": ["pos", "not detected", "pos", "neg", "neg"]}
    store_parts(project, [ovarian(1, fields, 60), ovarian(2, {})])
    (protocol := tmp_path / "protocol.toml").write_text(
        'name = "p"\n[outcome]\nendpoints = ["os"]\n[variables.ebv_status]\nnames = ["EBER"]\n'
        'values.positive = ["pos"]\nvalues.negative = ["neg", "not detected"]\n'
    )
    project.use_protocol(protocol)
    review = project.review("GSE1")
    steps = [
        step
        for step in STEP_OF_ROLE.values()
        if "ebv_status" in [item.column for item in column_items(project, review, step)]
    ]
    assert steps == ["Covariates"]
    assert project.matching("ebv_status:pos") == ["GSE1"]
    assert project.matching("ebv_status:positive confirmed:yes") == []

    qualify(project, "GSE1")
    project.accept("GSE1", "ebv_status")
    assert project.matching("ebv_status:positive confirmed:yes") == ["GSE1"]
    project.export(tmp_path / "blind", blind=True)
    seen = pd.read_csv(tmp_path / "blind" / "patients.csv")
    assert seen["ebv_status"].value_counts().to_dict() == {"negative": 36, "positive": 24}
    assert "os_event" not in seen

    project.export(tmp_path / "open")
    scores = pd.DataFrame({"sample": review.study.samples, "score": [n % 7 for n in range(60)]})
    scores.to_csv(tmp_path / "scores.csv", index=False)
    (result,) = validate_scores(tmp_path / "open", tmp_path / "scores.csv").cohorts
    assert result.covariates == ["ebv_status"]


def test_values_from_before_a_column_was_built_in_are_kept_and_do_not_spread(project):
    filled(project, {"debulking": TYPO}, {"debulking": TYPO})
    old = FromField("debulking", values={"optimal": "Opt", "subotimal": "Sub"})
    decide(project, [map_ruling(project.review("GSE1"), "debulking", old)])
    assert set(project.table("GSE1")["debulking"]) == {"Opt", "Sub"}
    offered = project.review("GSE2").columns["debulking"]
    assert set(offered.cells) == {"optimal", ""} and offered.suggestion.options == []


def test_an_endpoints_row_counts_the_events_of_patients_and_not_of_arrays(project):
    twice = {
        "patient id": [f"P{n // 2}" for n in range(SIZE)],
        "overall survival (months)": [5 + n // 2 * 7 for n in range(SIZE)],
        "vital status": ["dead", "dead", "alive", "alive"],
    }
    filled(project, twice)
    assert stored(project, "os")["GSE1"].reading.startswith("3 events")


def test_a_value_that_is_read_is_not_blamed_for_a_gap_in_another_field(project):
    filled(project, {"chemotherapy": ["cisplatin", "unknown"], "hormone therapy": ["tamoxifen"]})
    fields = [
        FromField("chemotherapy", values={"cisplatin": "cisplatin"}),
        FromField("hormone therapy", values={"tamoxifen": "tamoxifen"}),
    ]
    project.set("GSE1", "drugs", curator.DrugUnion(fields))
    row = stored(project, "drugs")["GSE1"]
    assert (row.filled, row.unread) == (SIZE // 2, [])
