"""Pooling cohorts and comparing arms, on exported manifests of made-up patients."""

import json

import pandas as pd
import pytest
import statsmodels.formula.api as models
from scipy.stats import chi2

import curator
from curator.evaluate import Plan, validate_scores
from curator.evaluate.scores import on_manifest
from curator.evaluate.scores.pooling import random_effects
from curator.evaluate.stats.estimates import Ratio
from tests.evaluate import made_up
from tests.evaluate.exported import export

STUDIES = {f"GSE{i}": made_up.patients(110, 1, seed=i, first=1000 * i) for i in (1, 2, 3)}
STUDIES["GSE3"] = STUDIES["GSE3"].assign(response=["NA"] * 4 + list(STUDIES["GSE3"].response[4:]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = export(tmp_path_factory.mktemp("pooling"), STUDIES, blind=False)
    pd.concat(STUDIES.values()).score.to_csv(folder / "scores.csv", index_label="sample")
    return folder


@pytest.fixture
def manifest(folder, monkeypatch):
    """One whose tables a test may change before it calls `pooled`."""
    loaded = curator.load_manifest(folder / "manifest")
    monkeypatch.setattr(on_manifest, "load_manifest", lambda _: loaded)
    return loaded


@pytest.fixture
def pooled(folder):
    return lambda **plan: validate_scores(
        folder / "manifest", folder / "scores.csv", plan=Plan(pool=True, covariates=[], **plan)
    )


def test_the_pooled_row_comes_last(folder, cli, tmp_path):
    options = "--pool", "--subgroup", "sex", "--json", "--out", tmp_path
    done = cli("evaluate", "scores", folder / "manifest", folder / "scores.csv", *options)
    *cohorts, last = json.loads(done.stdout)
    assert (last["cohort"], last["n"], last["better_than_chance"]) == ("pooled", 326, True)
    ratios = [row["ratio"] for row in cohorts]
    assert 1 < last["ratio_low"] < last["ratio"] < last["ratio_high"] and 0 <= last["i2"] <= 100
    assert min(ratios) < last["ratio"] < max(ratios)
    assert list(last["subgroups"][0]["groups"]) == ["female", "male"]
    forest = (tmp_path / "scores-figures/figure-01-pooled-response.svg").read_text("utf-8")
    assert f"{last['ratio']:.2f} ({last['ratio_low']:.2f} to" in forest


def test_cohorts_that_agree_have_no_heterogeneity():
    model = random_effects([Ratio.of(0.5, 0.2), Ratio.of(0.51, 0.2)])
    assert (model.tau2, model.i2, model.prediction) == (0, 0, None)
    assert (model.ratio.log, model.ratio.se) == pytest.approx((0.505, 0.2 / 2**0.5))


def test_odds_and_hazards_are_never_pooled(manifest, pooled):
    manifest.cohorts.loc[0, "endpoint"] = "rfs"
    row = pooled(mix_kinds=True).pooled
    assert (row.cohorts, row.not_pooled) == (["GSE2", "GSE3"], {"GSE1": "its endpoint is rfs"})


@pytest.mark.parametrize(
    ("outcome", "kinds", "mix", "cohorts", "is_said"),
    [
        ("rfs", ["dmfs", "pfs", "dmfs"], False, ["GSE1", "GSE3"], False),
        ("rfs", ["dmfs", "pfs", "dmfs"], True, ["GSE1", "GSE2", "GSE3"], True),
        ("rfs", ["dmfs", None, "dmfs"], False, ["GSE1", "GSE2", "GSE3"], True),
        ("os", ["dss", None, None], False, ["GSE2", "GSE3"], False),
    ],
)
def test_kinds_of_endpoint_are_never_mixed_unawares(
    manifest, pooled, outcome, kinds, mix, cohorts, is_said
):
    patients = manifest.patients
    patients[["os_days", "os_event"]] = patients[["rfs_days", "rfs_event"]]
    patients[f"{outcome}_kind"] = patients.cohort.map(dict(zip(STUDIES, kinds, strict=True)))
    row = pooled(outcome=outcome, mix_kinds=mix).pooled
    assert (row.cohorts, "not known to agree" in row.verdict) == (cohorts, is_said)


def test_with_no_two_cohorts_alike_only_the_pool_fails(manifest, pooled):
    patients = manifest.patients
    patients["rfs_kind"] = patients.cohort.map({"GSE1": "dmfs", "GSE2": "pfs", "GSE3": "efs"})
    found = pooled(outcome="rfs")
    assert len(found.cohorts) == 3 and not found.pooled and "--mix-kinds" in found.failed["pooled"]


def test_a_patient_who_may_be_in_two_cohorts_counts_once(manifest, pooled):
    manifest.overlaps.loc[0] = [
        "GSE2",
        "GSE2",
        "GSM2000",
        "GSE1",
        "GSM1000",
        "patients",
        "suggested",
    ]
    manifest.overlaps.loc[1] = ["GSE3", "GSE3", None, "GSE1", None, "patients", "suggested"]
    found = pooled()
    assert found.cohorts[1].left_out == {"counted in GSE1": ["GSM2000"]}
    assert (found.pooled.n, list(found.pooled.not_pooled)) == (219, ["GSE3"])


@pytest.mark.parametrize("has_codes", [True, False])
def test_another_outcome_names_the_patients_whom_the_manifest_lacks(manifest, pooled, has_codes):
    if has_codes:
        manifest.table("left_out")["reason"] = "in other words"
    else:
        del manifest.table("left_out")["code"]
    *_, by_relapse = pooled(outcome="rfs").cohorts
    assert by_relapse.left_out == {
        "not exported for having no response": [f"GSM300{i}" for i in range(4)]
    }
    assert "lacks 4 patients" in by_relapse.verdict and not pooled().cohorts[2].left_out


def test_two_arms_of_one_study_get_an_interaction_test(manifest, pooled):
    manifest.cohorts.loc[1, "accession"] = "GSE1"
    manifest.patients.loc[manifest.patients.cohort == "GSE2", "drugs"] = "paclitaxel"
    first, second, third = pooled().cohorts
    study = pd.concat([STUDIES["GSE1"].assign(arm=0), STUDIES["GSE2"].assign(arm=1)])
    shared, separate = (
        models.logit(f"response ~ score {op} arm", study).fit(disp=0) for op in "+*"
    )
    test = first.treatment.interaction
    assert (test.groups, second.treatment, third.treatment) == (
        ["epirubicin", "paclitaxel"],
        first.treatment,
        None,
    )
    assert test.ratio.log == pytest.approx(separate.params["score:arm"] * study.score.std())
    assert test.p == pytest.approx(chi2.sf(2 * (separate.llf - shared.llf), 1))


def test_pathological_response_is_not_pooled_with_recist_unawares(manifest, pooled):
    rows = manifest.table("mappings")
    said = {"GSE1": "field “pcr”", "GSE2": "RD → 0, pCR → 1", "GSE3": "PD → 0, PR → 1, SD → 0"}
    rows["description"] = rows.accession.map(said)
    assert pooled().pooled.not_pooled == {"GSE3": "its endpoint is response (clinical)"}
    assert len(pooled(mix_kinds=True).pooled.cohorts) == 3


def test_a_cohort_that_fails_is_named_beside_the_pool(manifest, pooled):
    manifest.patients.loc[manifest.patients.cohort == "GSE2", "response"] = 0
    assert list(pooled().pooled.not_pooled) == ["GSE2"]
