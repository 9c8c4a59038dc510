"""A waiver holds while the shortfall is no worse than the curator saw."""

import pytest

from tests.curated import curate, use


def test_more_missing_outcomes(project):
    curate(project, cohort=False, response=["NA"] * 6 + ["0", "1"] * 57)
    project.define_cohort("GSE1", keep_missing=True)
    project.waive("GSE1", "outcome", "six are missing")
    project.override("GSE1", "response", {"GSM1": "1"})
    assert project.review("GSE1").best.qualified
    project.override("GSE1", "response", {"GSM7": "", "GSM8": ""})
    assert not project.review("GSE1").best.qualified


def test_fewer_patients_in_the_paper(project):
    curate(project, size=94)
    project.waive("GSE1", "patients", "six short")
    assert project.review("GSE1").best.qualified
    project.state_patients("GSE1", 47, "Table 1")
    assert not project.review("GSE1").best.qualified


@pytest.mark.parametrize(
    ("rule", "column", "worse"),
    [("min_events = 70", "response", "0"), ('column = "sex"\none_of = ["female"]', "sex", "male")],
)
def test_further_from_a_protocols_own_criterion(project, rule, column, worse):
    use(project, f'[[criteria]]\nname = "own"\n{rule}')
    curate(project, sex=["male"] + ["female"] * 119)
    project.waive("GSE1", "own", "near enough")
    assert project.review("GSE1").best.qualified
    project.override("GSE1", column, {"GSM2": worse})
    assert not project.review("GSE1").best.qualified
