"""The main job, on real breast cancer series."""

import csv
import json
from itertools import combinations

import pytest

from tests.curated import use


@pytest.fixture
def trials(project, shared):
    project.add(shared / "data/trials")
    return project


def test_the_papers_cohort_qualifies_and_is_exported(trials, cli, shared, tmp_path):
    cli("drugs", "load", shared / "data/dtp/scherf2000_neglog_gi50.tsv.gz")
    cli("accept", "GSE16446", "patient", "sample_type", "cancer", "drugs", "response", "cohort")
    assert json.loads(cli("funnel", "--json").stdout)["qualified"] == ["GSE16446"]
    assert [left.reason for left in trials.review("GSE16446").best.left_out] == [
        "no outcome: response is not stated"
    ] * 6
    cli("export", tmp_path / "out")
    with (tmp_path / "out/patients.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), sum(row["response"] == "1" for row in rows)) == (114, 16)
    assert {(row["drugs"], row["grade"], row["os_days"]) for row in rows} == {
        ("epirubicin", "", "")
    }


def test_with_everything_accepted_one_series_qualifies(trials):
    for accession in trials.accessions():
        trials.accept(accession, *trials.review(accession).columns)
        trials.accept(accession, *(cohort.id for cohort in trials.review(accession).cohorts))
    assert trials.funnel().qualified == ["GSE16446"]
    assert "tamoxifen" in trials.review("GSE17705").obstacle.reason
    assert trials.review("GSE7390").obstacle.reason == "all were untreated"


def test_subsets_count_once(trials):
    duplicates = {
        r.accession: r.duplicate_of for r in trials.reviews(trials.accessions()) if r.duplicate_of
    }
    assert duplicates == {"GSE25055": "GSE25066", "GSE25065": "GSE25066", "GSE2990": "GSE6532"}


def test_series_with_no_identifiers_in_common_do_not_export_their_patients_twice(project, shared):
    names = ["GSE20194", "GSE20271", "GSE25066", "GSE32646"]
    project.add(*(shared / f"data/trials/{name}_series_matrix.txt.gz" for name in names))
    use(project, "[patients]\nmin = 30\n[outcome]")
    twins = project.review("GSE20194").columns["patient"].suggestion.options[0]
    project.set("GSE20194", "patient", twins.mapping)
    for name in names:
        project.accept(name, *project.review(name).columns, "cohort")
    assert project.funnel().qualified == ["GSE25066", "GSE32646"]
    assert [(o.a, o.b) for o in project.overlaps()] == list(combinations(names[:3], 2))
