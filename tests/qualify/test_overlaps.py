import csv
import gzip
from itertools import permutations
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import curator
from curator.model.curation.decision import Target
from curator.model.errors import CuratorError
from curator.model.mapping import FromField
from curator.model.study import About, Field, Part, Relation
from curator.project import reviewing
from curator.project.checks import person_keys
from curator.project.storage import store_parts
from curator.project.viewing import state_counts, study_cells
from curator.qualify.overlap.expression import by_expression
from tests.curated import curate, look_alikes, results, store, use
from tests.export.helpers import add_table
from tests.made_up import part


def found(project):
    return [(o.a, o.b, o.shared, o.kind) for o in project.overlaps()]


def exported_people(project):
    reviews = list(project.reviews(project.funnel().qualified))
    keys = person_keys(project, (review.accession for review in reviews))
    return [
        keys[r.accession, m.sample] for r in reviews for c in r.qualified_cohorts for m in c.members
    ]


def ages(seed, size=120):
    random = Random(seed)
    return [str(random.randint(30, 80)) for _ in range(size)]


def test_a_subset_counts_once_whatever_the_order_of_arrival(tmp_path):
    parts = [part("GSE1", size=200), part("GSE2", size=120), part("GSE3", size=80, first=121)]
    for i, order in enumerate(permutations(parts)):
        with curator.open(tmp_path / f"{i}.db") as project:
            for each in order:
                store_parts(project, [each])
                project.refresh()
            assert found(project) == [
                ("GSE1", "GSE2", 120, "subset"),
                ("GSE1", "GSE3", 80, "subset"),
            ]
            first = project.funnel().steps[0]
            assert (first.entered, first.passed, first.failed) == (3, 1, 2)


def test_the_smaller_is_kept_if_only_it_has_clinical_data(project):
    store_parts(project, [part("GSE1", size=200)])
    curate(project, "GSE2", cohort=False)
    assert [r.duplicate_of for r in project.reviews(["GSE1", "GSE2"])] == ["GSE2", ""]


def test_excluding_the_larger_brings_the_subset_back(project):
    store_parts(project, [part("GSE1", size=200), part("GSE2", size=120)])
    project.refresh()
    project.exclude("GSE1", "a compendium")
    assert state_counts(project) == {"excluded": 1, "new": 1}


def test_a_series_excluded_for_a_criterion_still_stands_for_its_unfinished_subset(project):
    curate(project, "GSE1", size=200, cohort=False)
    curate(project, "GSE2", size=120, cohort=False)
    project.exclude("GSE1", "treatment")
    assert state_counts(project) == {"excluded": 1, "duplicate": 1}
    project.accept("GSE2", "cohort")
    assert project.funnel().qualified == ["GSE2"]


def test_a_finished_subset_gives_way_only_to_a_finished_whole(project):
    curate(project, "GSE1", size=150, cohort=False)
    curate(project, "GSE2", size=120)
    assert project.funnel().qualified == ["GSE2"]
    project.accept("GSE1", "cohort")
    assert project.funnel().qualified == ["GSE1"]


def test_an_import_counts_once_and_geo_is_preferred(project):
    fields = [Field.of("source_name", ["GSM1 1", "GSM2 1"], "source")]
    mirror = Part("E-GEOD-1", "sdrf", "samples", "made up", About(), ["a", "b"], fields)
    store_parts(project, [mirror, part("GSE1", size=2)])
    assert found(project) == [("E-GEOD-1", "GSE1", 2, "mirror")]
    assert [r.duplicate_of for r in project.reviews(["E-GEOD-1", "GSE1"])] == ["GSE1", ""]


def test_a_declared_part_needs_no_samples(project):
    record = About(relations=[Relation("superseries_of", "GSE2")])
    store_parts(project, [Part("GSE1", "series", "series", "made up", record), part("GSE2")])
    assert found(project) == [("GSE1", "GSE2", 0, "subset")]


def test_a_declared_reanalysis(project):
    links = Field.of("relation", ["Reanalysis of: GSM1", "Reanalysis of: GSM2"], "relation")
    again = Part("GSE2", "GPL570", "samples", "made up", About(), ["GSM91", "GSM92"], [links])
    store_parts(project, [part("GSE1"), again])
    assert found(project) == [("GSE1", "GSE2", 2, "reanalysis")]
    with pytest.raises(CuratorError, match="archives themselves"):
        project.judge_overlap("GSE1", "GSE2", same=False)


def test_shared_patients_go_to_one_cohort_and_size_is_judged_again(project):
    curate(project, "GSE1", size=130)
    smaller = curate(project, "GSE2", size=120, first=71).best
    assert (len(smaller.members), results(smaller)["patients"]) == (60, "fail")
    assert {left.reason for left in smaller.left_out} == {"counted in GSE1"}
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE2")
    assert sizes(project) == {"GSE2": 120}


def test_a_study_that_will_not_be_exported_takes_no_patients(project):
    curate(project, "GSE1", size=150, drugs="tamoxifen")
    assert len(curate(project, "GSE2", size=130, first=111).best.members) == 130


def test_a_suspected_overlap_holds_a_cohort_back_until_it_is_judged(project, cli):
    titles = [f"M{100 + 3 * i}" for i in range(260)]
    years = ages(1, 260)
    curate(project, "GSE1", 150, fields={"title": titles[:150]}, age_years=years[:150])
    renamed = [f"BR_FNA_{title}" for title in titles[130:]]
    curate(project, "GSE2", 130, first=500, fields={"title": renamed}, age_years=years[130:])
    assert found(project) == [("GSE1", "GSE2", 20, "identifiers")]
    assert project.review("GSE2").best.awaiting == ["overlap with GSE1"]
    cli("overlaps", "--confirm", "GSE2", "GSE1")
    people = exported_people(project)
    assert len(people) == len(set(people)) == 260
    keys = person_keys(project, ["GSE1"])
    assert keys["GSE1", "GSM131"] == keys["GSE2", "GSM500"]
    cli("overlaps", "--dismiss", "GSE1", "GSE2")
    assert len(set(exported_people(project))) == 280


@pytest.mark.parametrize("title", ["P{}", "patient {}", "Tumor_{}_rep1", "BC{:03}"])
@pytest.mark.parametrize("with_ages", [True, False])
def test_studies_that_number_their_patients_alike_do_not_overlap(project, title, with_ages):
    for n in (1, 2):
        fields = {"title": [title.format(i) for i in range(1, 121)]} | (
            {"age": ages(n)} if with_ages else {}
        )
        store(project, f"GSE{n}", first=1000 * n, fields=fields)
    assert found(project) == []


def test_rare_combinations_of_values_give_patients_away(project):
    random = Random(0)
    days, years = [str(random.randint(30, 4000)) for _ in range(330)], ages(0, 330)
    for n, start in enumerate((0, 90, 210), 1):
        rows = slice(start, start + 120)
        curate(project, f"GSE{n}", first=1000 * n, age_years=years[rows], os_days=days[rows])
    assert found(project) == [("GSE1", "GSE2", 30, "clinical")]


def test_coarse_values_that_coincide_by_chance_do_not(project):
    for n in (1, 2):
        random = Random(n)
        days = [str(365 * random.randint(1, 10)) for _ in range(120)]
        curate(project, f"GSE{n}", first=1000 * n, age_years=ages(n + 9), os_days=days)
    assert found(project) == []


def test_a_series_with_no_text_borrows_from_its_part_and_says_so(project):
    store(
        project, "GSE1", size=150, drugs=None, about={"summary": "This SuperSeries is composed of"}
    )
    curate(project, "GSE2", cohort=False)
    drugs = project.review("GSE1").columns["drugs"]
    assert (drugs.state, drugs.cells.count("epirubicin")) == ("suggested", 120)
    assert "GSE2" in drugs.suggestion.reason


def test_studies_that_contradict_each_other_raise_a_question(project):
    fields, about = {"chemotherapy": "cisplatin"}, {"summary": "Tumours of patients."}
    store(project, "GSE1", size=150, drugs=None, fields=fields, about=about)
    curate(project, "GSE2", cohort=False)
    drugs = project.review("GSE1").columns["drugs"]
    assert (drugs.state, any(drugs.cells), len(drugs.suggestion.options)) == ("question", False, 2)


def test_one_array_in_two_tables():
    random = Random(0)
    values = pd.DataFrame([[random.gauss(8, 1) for _ in range(60)] for _ in range(200)])
    left = values.iloc[:, :32].add_prefix("L")
    right = 2 ** (values.iloc[:, 29:].add_prefix("R") + 3)
    overlap = by_expression({"GSE2": [right], "GSE1": [left]})
    assert overlap.pairs == [("L29", "R29"), ("L30", "R30"), ("L31", "R31")]
    assert overlap.status == "suggested"


def rows_of(shared, name):
    with gzip.open(shared / f"data/evaluate/{name}.tsv.gz", "rt") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("age_is_known", [True, False])
def test_real_patients_under_new_accessions_by_title(project, shared, age_is_known):
    tables = {
        "GSE20194": (rows_of(shared, "gse20194_clinical"), "age"),
        "GSE25055": (
            [r for r in rows_of(shared, "gse25066_clinical") if r["subseries"] == "GSE25055"],
            "age_years",
        ),
    }
    for accession, (rows, age) in tables.items():
        fields = [Field.of("title", [row["title"] for row in rows], "title")]
        fields += [Field.of("age", [row[age] for row in rows])] * age_is_known
        samples = [row["gsm"] for row in rows]
        store_parts(
            project, [Part(accession, "GPL96", "samples", "table", About(), samples, fields)]
        )
    (overlap,) = project.overlaps()
    truth = {
        (r["gse20194_gsm"], r["gse25066_gsm"])
        for r in rows_of(shared, "gse20194_gse25066_same_patient")
    }
    assert overlap.shared == 188
    assert truth <= set(overlap.pairs)


def test_real_patients_under_new_accessions_by_expression(shared):
    table = pd.read_csv(shared / "data/evaluate/breast36_expression.tsv.gz", sep="\t", index_col=0)
    tables = {
        name: [table[table.series == name].iloc[:, 2:].T] for name in ("GSE20194", "GSE25055")
    }
    truth = {
        (r["gse20194_gsm"], r["gse25066_gsm"])
        for r in rows_of(shared, "gse20194_gse25066_same_patient")
    }
    pairs = set(by_expression(tables).pairs)
    assert (len(pairs), pairs - truth) == (181, set())


def twins(project, titles=None, others=None, *, with_ages=True, **second):
    """Two finished studies of the same 120 patients, under different GSMs."""
    titles = titles or [f"M{100 + 3 * i}" for i in range(120)]
    years = ages(1) if with_ages else None
    curate(project, "GSE1", fields={"title": titles}, age_years=years)
    curate(
        project,
        "GSE2",
        **{"first": 500} | second,
        fields={"title": others or titles},
        age_years=years,
    )


@pytest.mark.parametrize(
    ("one", "other"), [("MDA-{}", "MDA{}"), ("MDA_{}", "MDA {}"), ("TCGA-BH-{}-01", "TCGA.BH.{}")]
)
@pytest.mark.parametrize("with_ages", [True, False])
def test_identifiers_with_separators(project, one, other, with_ages):
    titles = ([form.format(2000 + 7 * i) for i in range(120)] for form in (one, other))
    twins(project, *titles, with_ages=with_ages)
    assert found(project) == [("GSE1", "GSE2", 120, "identifiers")]


def test_numbering_by_site_is_no_overlap(project):
    twins(project, [f"PT{1001 + 1000 * (i // 40) + i % 40}" for i in range(120)], with_ages=False)
    assert found(project) == []


@pytest.mark.parametrize(
    "link", [{"first": 120}, {"about": {"relations": [Relation("reanalysis_of", "GSE1")]}}]
)
def test_a_declared_link_does_not_hide_further_shared_patients(project, link):
    twins(project, **link)
    assert project.funnel().qualified == ["GSE1"]
    assert project.overlaps()[0].status == "suggested"


def test_common_identifiers_are_found_by_their_ages(project):
    titles = [f"BC{i}" for i in range(120)]
    for n in range(10, 20):
        store(project, f"GSE{n}", first=1000 * n, fields={"title": titles, "age": ages(n)})
    twins(project, titles)
    assert found(project) == [("GSE1", "GSE2", 120, "identifiers")]


def test_what_counts_as_a_response_does_not_tell_patients_apart(project):
    use(project, "[outcome]\nendpoints = ['os']\n[response]\nresponder = ['SD']")
    for number, first in ((1, 0), (2, 30)):
        people = [Random(person) for person in range(first, first + 60)]
        fields = {
            "age": [one.randint(30, 80) for one in people],
            "overall survival (days)": [one.randint(30, 3000) for one in people],
            "response": [one.choice(["CR", "SD", "PD"]) for one in people],
        }
        store_parts(project, [part(f"GSE{number}", fields, first=1000 * number)])
    project.accept("GSE1", "response", "cohort")
    assert [overlap.shared for overlap in project.overlaps()] == [30]


def test_a_confirmed_overlap_outlives_its_evidence(project):
    twins(project, [f"P{i}" for i in range(120)])
    project.judge_overlap("GSE1", "GSE2", same=True)
    project.set("GSE2", "age_years", "")
    assert (found(project), project.funnel().qualified) == (
        [("GSE1", "GSE2", 120, "stated")],
        ["GSE1"],
    )


def test_an_overlap_known_from_a_paper(project):
    curate(project, "GSE1")
    curate(project, "GSE2", first=500)
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE2", reason="the paper says so")
    assert project.funnel().qualified == ["GSE2"]
    project.undo()
    assert project.funnel().qualified == ["GSE1", "GSE2"]


def test_two_parts_that_only_their_whole_links(project):
    curate(project, "GSE1")
    curate(project, "GSE2", first=121)
    curate(
        project,
        "GSE3",
        size=240,
        cohort=False,
        patient=[f"P{i % 120}" for i in range(240)],
        response="1",
    )
    assert project.funnel().qualified == ["GSE1"]
    assert {left.reason for left in project.review("GSE2").best.left_out} == {"counted in GSE1"}


def test_keeping_one_of_three_copies_keeps_one(project):
    store_parts(project, (part(f"GSE{n}") for n in (1, 2, 3)))
    project.refresh()
    project.judge_overlap("GSE1", "GSE3", same=True, keep="GSE3")
    assert project.funnel().steps[0].passed == 1


def test_lent_values_go_stale_when_the_lender_is_corrected(project):
    store(project, "GSE1", size=150, response=None)
    curate(project, "GSE2", cohort=False)
    project.accept("GSE1", "response")
    project.set("GSE2", "response", project.edited("GSE2", "response", flip=True))
    assert project.review("GSE1").columns["response"].state == "stale"
    project.accept("GSE1", "response")
    assert (
        study_cells(project, "GSE1")["response"][:120] == study_cells(project, "GSE2")["response"]
    )


@pytest.mark.parametrize("recall", ["column", "cell", "restricted"])
def test_lent_values_go_stale_when_the_lender_takes_them_back(project, recall):
    store(project, "GSE1", size=150, response=None)
    curate(project, "GSE2", cohort=False, response=None)
    add_table(project, "GSE2", answer=["0", "1"] * 60)
    project.set("GSE2", "response", FromField("answer"))
    assert project.accept("GSE1", "response").confirmed == ["response"]
    assert project.review("GSE1").columns["response"].confirmed
    if recall == "column":
        project.set("GSE2", "response", "")
    elif recall == "cell":
        project.override("GSE2", "response", {"GSM7": ""})
    else:
        add_table(project, "GSE2", restricted=True, answer=["0", "1"] * 60)
    assert project.review("GSE1").columns["response"].state == "stale"


def test_a_study_that_gave_way_to_one_part_takes_nothing_from_the_other(project):
    curate(project, "GSE1", size=240)
    curate(project, "GSE2")
    curate(project, "GSE3", first=121)
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE2")
    assert project.funnel().qualified == ["GSE2", "GSE3"]
    assert len(set(exported_people(project))) == 240


def test_finished_parts_stand_for_their_unfinished_whole(project):
    store(project, "GSE1", size=240)
    curate(project, "GSE2")
    assert project.review("GSE1").state != "duplicate"
    curate(project, "GSE3", first=121)
    assert (project.review("GSE1").state, project.funnel().steps[0].passed) == ("duplicate", 2)


def test_the_audit_sees_a_response_that_a_subset_contradicts(project):
    curate(project, "GSE1", size=150)
    curate(project, "GSE2", cohort=False)
    assert not project.audit("GSE1")
    project.override("GSE2", "response", {"GSM1": "1"})
    assert [(f.check, f.samples) for f in project.audit("GSE1")] == [("contradicted", ["GSM1"])]


def sizes(project):
    reviews = project.reviews(project.funnel().qualified)
    people = exported_people(project)
    assert len(people) == len(set(people))
    return {c.id: len(c.members) for review in reviews for c in review.qualified_cohorts}


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(1, 110), (81, 150)], {"GSE1": 110, "GSE2": 120}),  # the larger can spare them all
        ([(1, 110), (91, 110)], {"GSE1": 100, "GSE2": 100}),  # each can spare half
        ([(1, 140), (61, 130), (161, 110)], {"GSE1": 140, "GSE3": 110}),  # the middle fails anyway
        ([(1, 130), (111, 125), (216, 105)], {"GSE1": 120, "GSE2": 100, "GSE3": 100}),
    ],
)
def test_shared_patients_go_where_most_cohorts_qualify_in_any_order(tmp_path, spans, expected):
    studies = list(enumerate(spans, 1))
    for i, order in enumerate((studies, studies[::-1])):
        with curator.open(tmp_path / f"{i}.db") as project:
            for number, (first, size) in order:
                response = [str(n % 2) for n in range(first, first + size)]
                curate(project, f"GSE{number}", size, first=first, response=response)
            assert sizes(project) == expected


def test_a_change_at_one_end_of_a_chain_reaches_the_other(project):
    for n in range(5):
        curate(project, f"GSE{n + 1}", 130 - n, first=1 + 60 * n)
    assert list(sizes(project)) == ["GSE1", "GSE3", "GSE5"]
    project.exclude("GSE1", "retracted")
    assert state_counts(project)["qualified"] == 2
    assert list(sizes(project)) == ["GSE2", "GSE4"]


def test_an_unfinished_cohort_is_promised_what_a_finished_one_can_spare(project, cli):
    curate(project, "GSE1", size=150)
    waiting = curate(project, "GSE2", size=110, first=121, cohort=False).best
    assert (results(waiting)["patients"], waiting.spare) == ("unknown", 30)
    assert sizes(project) == {"GSE1": 150}
    assert "GSE1 goes from 150 to 120" in cli("accept", "GSE2").stderr
    assert sizes(project) == {"GSE1": 120, "GSE2": 110}


def test_a_cohort_is_not_promised_patients_whom_a_curator_keeps_elsewhere(project):
    curate(project, "GSE1", size=150, cohort=False)
    curate(project, "GSE2", size=110, first=121, cohort=False)
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE1")
    before = project.review("GSE2").best
    project.accept("GSE2", "cohort")
    for cohort in (before, project.review("GSE2").best):
        assert (results(cohort)["patients"], len(cohort.members), cohort.spare) == ("fail", 80, 0)


def test_the_evidence_on_several_drugs_is_one_sentence(project):
    evidence = curate(project, drugs="cisplatin+paclitaxel").best.verdicts[1].evidence
    assert "; paclitaxel" in evidence and ".;" not in evidence


def test_a_finished_cohort_never_leaves_unannounced(project):
    curate(project, "GSE1", size=110)
    curate(project, "GSE2", size=150, first=21, cohort=False)
    project.cohort_changes()
    project.accept("GSE2", "cohort")
    lost, gained = project.cohort_changes()
    assert (lost.cohort, lost.before, lost.after, gained.after) == ("GSE1", 110, 0, 150)
    assert "GSE2" in lost.why and project.cohort_changes() == []


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(1, 25), st.integers(10, 16)), min_size=3, max_size=5))
def test_any_tangle_counts_each_patient_once_and_leaves_no_stale_row(tmp_path_factory, spans):
    with curator.open(tmp_path_factory.mktemp("tangle") / "a.db") as project:
        project.db.execute("PRAGMA synchronous = OFF")
        use(project, "[patients]\nmin = 10")
        for number, (first, size) in enumerate(spans, 1):
            curate(project, f"GSE{number}", size, first=first, response="1")
        qualified = sizes(project)
        assert qualified and min(qualified.values()) >= 10
        fresh = {r.accession: r.state for r in project.reviews(project.accessions())}
        assert {row.accession: row.state for row in project.queue()} == fresh


def test_strangers_who_are_alike_by_chance_are_no_overlap(project):
    look_alikes(project, 0)
    assert (project.overlaps(), project.funnel().qualified) == ([], ["GSE1", "GSE2"])


def test_cohorts_whose_times_tell_them_apart_are_never_compared(project, monkeypatch):
    monkeypatch.delattr("curator.qualify.overlap.comparing.excess")
    look_alikes(project, 60, timed=("GSE1", "GSE2"))
    assert (project.overlaps(), project.funnel().qualified) == ([], ["GSE1", "GSE2"])


def test_look_alikes_are_sought_where_times_are_rounded_differently(project):
    look_alikes(project, 60, timed=("GSE1", "GSE2"))
    months = {days: str(int(days) // 30) for days in project.review("GSE1").cells("os_days")}
    mapping = project.review("GSE1").columns["os_days"].mapping
    project.set("GSE1", "os_days", FromField(mapping.key, values=months, unit="months"))
    assert project.funnel().qualified == ["GSE2"]


@pytest.mark.parametrize("timed", [(), ("GSE1",)])
@pytest.mark.parametrize("order", [("GSE1", "GSE2"), ("GSE2", "GSE1")])
def test_too_many_look_alikes_hold_one_cohort_back(project, tmp_path, order, timed):
    look_alikes(project, 60, order, timed)
    [overlap] = project.overlaps()
    assert (overlap.shared, overlap.pairs) == (pytest.approx(60, abs=8), [])
    assert results(project.review("GSE1").best)["patients"] == "unknown"
    done = project.export(tmp_path / "out", include_suggested=True)
    assert done.patients == 130 and "GSE1 is left out" in str(done.notes)


@pytest.mark.parametrize(
    ("ruling", "patients"),
    [(["--dismiss"], 250), (["--confirm"], 130), (["--keep", "GSE1", "--confirm"], 120)],
)
def test_a_curator_settles_an_estimated_overlap(project, cli, tmp_path, ruling, patients):
    look_alikes(project, 60)
    cli("overlaps", *ruling, "GSE1", "GSE2")
    done = project.export(tmp_path / "out")
    assert done.patients == patients and "twice" not in str(done.notes)


@pytest.mark.parametrize("ages_are_confirmed", [True, False])
def test_an_upgrade_that_sees_look_alikes_keeps_both_cohorts(
    project, tmp_path, monkeypatch, ages_are_confirmed
):
    with monkeypatch.context() as earlier:
        earlier.setattr("curator.qualify.overlap.comparing.excess", lambda *_: None)
        look_alikes(project, 60)
        if not ages_are_confirmed:
            table = project.table("GSE1")[["sample", "age_years"]]
            table.set_axis(["sample", "age"], axis=1).to_csv(tmp_path / "ages.csv", index=False)
            project.attach("GSE1", tmp_path / "ages.csv")
            project.withdraw(Target("GSE1", "column", "age_years"))
    monkeypatch.setattr(reviewing, "RULES_VERSION", reviewing.RULES_VERSION + 1)
    done = project.export(tmp_path / "out")
    assert done.patients == 250 and "counted twice" in str(done.notes)
    assert len(project.overlaps()) == 1
    warned = [r.accession for r in project.reviews(["GSE1", "GSE2"]) if r.since_upgrade]
    project.accept("GSE2", "cohort")
    assert (warned, project.funnel().qualified) == (["GSE1"], ["GSE2"])


RECOUNTED = {
    "tenths of months": (int, lambda days: round(days / 30.4375, 1) * 30.4375),
    "years of 365 days": (int, lambda days: days / 365 * 365.25),
    "months of 30 days": (int, lambda days: round(days / 30, 2) * 30.4375),
    "the first day too": (int, lambda days: days + 1),
    "both of those": (int, lambda days: round((days + 1) / 30, 2) * 30.4375),
    "rounded ages": (round, float),
}


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("counting", RECOUNTED)
def test_all_shared_patients_are_paired_though_their_values_were_computed_otherwise(
    project, counting, order
):
    draw = Random(3)
    people = [(draw.uniform(30, 80), draw.randint(30, 4000)) for _ in range(220)]
    studies = {1: (people[:140], int, float), 2: (people[80:], *RECOUNTED[counting])}
    for n in order:
        own, age_of, days_of = studies[n]
        years, days = [age_of(age) for age, _ in own], [days_of(days) for _, days in own]
        curate(project, f"GSE{n}", 140, first=1000 * n, age_years=years, os_days=days)
    [overlap] = project.overlaps()
    assert overlap.pairs == [(f"GSM{1080 + i}", f"GSM{2000 + i}") for i in range(60)]


@pytest.mark.parametrize(
    ("rulings", "exported"),
    [
        (["12", "23"], "13"),
        (["122", "233"], "13"),
        (["12", "23", "34"], "13"),
        (["12", "23", "133"], "2"),
    ],
)
def test_a_study_that_is_left_out_keeps_no_stranger_out(project, rulings, exported):
    """Each ruling names two studies, and then perhaps the one to keep."""
    for n in sorted(set("".join(rulings))):
        curate(project, f"GSE{n}", 150 - int(n), first=1000 * int(n))
    for a, b, *kept in rulings:
        keep = "".join(f"GSE{n}" for n in kept)
        project.judge_overlap(f"GSE{a}", f"GSE{b}", same=True, keep=keep, reason="the papers")
    assert project.funnel().qualified == [f"GSE{n}" for n in exported]


def test_a_kept_study_that_comes_to_fail_gives_way_to_its_look_alike(project):
    look_alikes(project, 60)
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE1")
    use(project, "[patients]\nmin = 125")
    assert project.funnel().qualified == ["GSE2"]
