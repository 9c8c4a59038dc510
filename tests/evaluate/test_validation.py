"""Black-box validation on made-up patients."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from curator.evaluate.combat import combat
from curator.evaluate.outcomes import Outcome
from curator.evaluate.stats.association import Score, association
from curator.evaluate.stats.calls import cutoffs, mcc
from curator.evaluate.stats.regression import backward_elimination, design, fit
from curator.evaluate.stats.roc import auc
from curator.evaluate.validation import Claim, Plan, validate
from curator.model.columns import BUILT_IN, Variable, defined
from curator.model.errors import CuratorError
from tests.evaluate import made_up

OUTCOMES = ["response", "rfs", "shrinkage"]


@pytest.fixture
def patients():
    return made_up.patients()


@given(st.lists(st.integers(0, 5), min_size=8, max_size=30))
def test_auc_and_mcc_agree_with_scikit_learn_under_ties(values):
    score = np.array(values)
    y = np.arange(len(score)) % 3 == 0
    assert auc(y, score).value == pytest.approx(roc_auc_score(y, score))
    assert np.nan_to_num(mcc(y, score > 2)) == pytest.approx(matthews_corrcoef(y, score > 2))


def test_the_logistic_model_is_unpenalised(patients):
    terms = design(patients, ["score", "age_years", "centre"])
    theirs = LogisticRegression(C=np.inf, tol=1e-10, max_iter=999).fit(terms, patients.response)
    ours = fit(Outcome.of(patients, "response"), terms).fitted
    np.testing.assert_allclose(ours, theirs.predict_proba(terms)[:, 1], atol=1e-5)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_good_score_passes_in_its_declared_direction_only(patients, outcome):
    result = validate(patients, plan=Plan(outcome))
    assert result.better_than_chance and result.adds_to_clinical
    assert result.covariates == ["age_years", "sex"]
    wrong = validate(patients, Claim("lower"), Plan(outcome))
    assert not wrong.better_than_chance and wrong.adds_to_clinical is None
    assert "against its declared direction" in wrong.verdict


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("factor", [-1e-9, 1e9])
def test_a_scores_unit_changes_nothing(patients, outcome, factor):
    plain = validate(patients, plan=Plan(outcome))
    claim = Claim("lower" if factor < 0 else "higher")
    scaled = validate(patients.assign(score=patients.score * factor), claim, Plan(outcome))
    (ours,), (theirs,) = plain.scores, scaled.scores
    assert (scaled.p, theirs.added_value.p) == pytest.approx(
        (plain.p, ours.added_value.p), abs=0, rel=1e-4
    )
    assert [cut.counts for cut in theirs.cutoffs] == [cut.counts for cut in ours.cutoffs]


def test_a_score_that_restates_age_adds_nothing(patients):
    patients = made_up.patients(400, effect=0)
    result = validate(patients.assign(score=patients.score - patients.age_years))
    assert (result.better_than_chance, result.adds_to_clinical) == (True, False)
    copy = validate(patients.assign(score=-patients.age_years))
    assert copy.adds_to_clinical is None and "a combination of the others" in copy.verdict


def test_a_failed_score_goes_on_only_as_exploratory():
    patients = made_up.patients(effect=0)
    (stopped,) = validate(patients).scores
    assert stopped.added_value is None and "stops" in stopped.not_computed["added_value"]
    result = validate(patients, plan=Plan(exploratory=True))
    assert result.scores[0].added_value and result.adds_to_clinical is None
    assert "Exploratory" in result.verdict


def test_permuted_outcomes_are_rarely_significant(patients):
    rng, score = np.random.default_rng(0), Score("score", patients.score)
    shuffled = (patients.assign(response=rng.permutation(patients.response)) for _ in range(300))
    found = [association(Outcome.of(table, "response"), score) for table in shuffled]
    assert 0.02 < np.mean([each.p < 0.05 for each in found]) < 0.08
    assert np.mean([each.better_than_chance for each in found]) < 0.05


@pytest.mark.parametrize(
    ("changes", "outcome", "message"),
    [
        ({"response": 1}, "response", "single class"),
        ({"response": [1] * 4 + [0] * 156}, "response", "too few events"),
        ({"response": np.nan}, "response", "no patient has a value"),
        ({"score": 2.0}, "response", "same for every patient"),
        ({"rfs_event": 0}, "rfs", "too few events"),
        ({"rfs_event": 2}, "rfs", "must be 1 for an event"),
        ({"rfs_days": [-1] + [5] * 159}, "rfs", "negative for GSM1"),
        ({}, "rfs_event", "half of a survival endpoint"),
        ({}, "rfs_event=1", "half of a survival endpoint"),
        ({}, "rfs_days<730", "half of a survival endpoint"),
        ({}, "rfs_days>=9999", "no patient is known to be event-free"),
        ({}, "sex", "must hold numbers"),
        ({}, "centre=East", "never has"),
        ({}, "respnose", "no column respnose"),
    ],
)
def test_what_cannot_be_judged_is_an_error(patients, changes, outcome, message):
    with pytest.raises(CuratorError, match=message):
        validate(patients.assign(**changes), plan=Plan(outcome))


def test_times_of_zero_count(patients):
    shifted = patients.assign(rfs_days=(patients.rfs_days - 100).clip(lower=0))
    at_zero = validate(shifted, plan=Plan("rfs"))
    later = validate(shifted.assign(rfs_days=shifted.rfs_days + 1), plan=Plan("rfs"))
    assert (at_zero.n, at_zero.p) == (160, later.p)
    assert at_zero.scores[0].quartiles.log_rank == later.scores[0].quartiles.log_rank


def test_at_a_milestone_the_others_stand_for_those_censored_before_it():
    table = pd.DataFrame({"os_days": [10, 10, 50, 50, 90, 90], "os_event": [1, 0] * 3})
    outcome = Outcome.of(table, "os", 50)
    assert list(outcome.weights) == pytest.approx([1, 0, 1.25, 1.25, 1.25, 1.25])
    assert outcome.labelled().table["value"].to_dict() == {0: 0, 2: 0, 3: 1, 4: 1, 5: 1}
    assert outcome.events == 2


def test_a_condition_on_a_time_is_a_milestone(patients):
    by_condition = validate(patients, plan=Plan("rfs_days>1500"))
    assert by_condition == validate(patients, plan=Plan("rfs", 1500))
    assert by_condition.ratio_low > 1 and by_condition.adds_to_clinical
    assert by_condition.events == (patients.rfs_event * (patients.rfs_days <= 1500)).sum()


@pytest.mark.parametrize(
    ("levels", "sizes"),
    [
        ([0] * 140 + [1] * 20, [140, 20]),
        ([0, 1] * 80, [80, 80]),
        ([0] * 120 + [*range(1, 41)], [120, 40]),
    ],
)
def test_a_tied_score_has_a_curve_at_each_end(patients, levels, sizes):
    (score,) = validate(patients.assign(score=levels), plan=Plan("rfs", exploratory=True)).scores
    assert [curve.n for curve in score.quartiles.curves] == sizes
    assert score.quartiles.log_rank and list(score.quartile_model.terms) == ["high"]


def test_five_events_that_all_tie_prove_nothing():
    patients = pd.DataFrame({"response": [1] * 5 + [0] * 195, "score": [1] * 180 + [0] * 20})
    result = validate(patients)
    assert result.auc_low < 0.5 < result.auc and not result.better_than_chance
    assert result.scores[0].association.permutation_p == pytest.approx(0.9**5, abs=0.02)


def test_the_owners_cutoff_is_reported_whatever_the_verdict():
    patients = made_up.patients(effect=0)
    (own,) = validate(patients, Claim("lower", cutoff=0.5)).scores[0].cutoffs
    assert (own.threshold, own.counts.tp) == (0.5, patients.response[patients.score < 0.5].sum())
    curves = validate(patients, Claim(cutoff=0.5), Plan("rfs")).scores[0].by_cutoff.curves
    assert (curves[1].group, curves[1].n) == ("positive", (patients.score > 0.5).sum())


def test_a_covariate_may_be_a_condition(patients):
    by_term = validate(patients, plan=Plan(covariates=["age_years>=50"]))
    by_hand = validate(
        patients.assign(old=1.0 * (patients.age_years >= 50)), plan=Plan(covariates=["old"])
    )
    assert by_term.scores[0].added_value.p == by_hand.scores[0].added_value.p


def test_a_newly_defined_covariate_enters_the_clinical_model(patients):
    patients = patients.assign(
        ebv=["positive", "negative"] * 80,
        her2_status=patients.sex.map({"male": "positive", "female": "negative"}),
    )
    columns = BUILT_IN | defined({"ebv": Variable(values={"positive": [], "negative": []})})
    result = validate(patients, columns=columns)
    assert result.covariates == ["age_years", "sex", "ebv"]  # HER2 only repeats sex here
    assert "ebv=negative" in result.scores[0].added_value.clinical.terms


def test_a_covariate_that_varies_only_among_the_unscored_is_not_named(patients):
    patients["score"] = patients.score.where(patients.sex == "female")
    assert validate(patients, plan=Plan(allow_missing=True)).covariates == ["age_years"]


def test_a_score_that_works_in_one_subgroup_only():
    noise = np.random.default_rng(1).normal(size=160)
    patients = made_up.patients(effect=4)
    patients["score"] = patients.score.where(patients.sex == "male", noise)
    sex, age = validate(patients, plan=Plan(subgroups=["sex", "age_years>=55"])).subgroups
    assert {k: v.better_than_chance for k, v in sex.groups.items()} == {
        "female": False,
        "male": True,
    }
    assert sex.interaction.p < 0.001 < age.interaction.p
    assert sex.interaction.ratio.value == pytest.approx(
        sex.groups["male"].ratio.value / sex.groups["female"].ratio.value
    )


def test_compared_models_share_their_rows(patients):
    patients.iloc[:9, patients.columns.get_loc("age_years")] = np.nan
    patients.iloc[5:12, patients.columns.get_loc("score")] = np.nan
    result = validate(patients)
    added = result.scores[0].added_value
    assert (result.n, added.clinical.n, added.with_score.n) == (153, 148, 148)


@pytest.mark.parametrize(("outcome", "column"), [("response", "response"), ("rfs", "rfs_days")])
def test_a_perfect_score_is_flagged_and_still_passes(patients, outcome, column):
    perfect = patients.assign(
        score=patients[column].rank()
        if outcome == "rfs"
        else patients[column] + patients.score / 99
    )
    result = validate(perfect, plan=Plan(outcome, covariates=["age_years"]))
    assert result.better_than_chance and result.adds_to_clinical
    assert "separation" in result.scores[0].added_value.with_score.problem


def test_a_call_that_nobody_gets_has_no_predictive_value():
    outcome = Outcome.of(pd.DataFrame({"response": np.arange(20) < 5}), "response")
    quantile, _ = cutoffs(outcome, (np.arange(20) < 12).astype(float))
    assert quantile.ppv is None and quantile.not_computed == {"ppv": "nobody is called positive"}


def test_a_combined_score_has_fixed_weights(patients):
    weights = {"age_years>=50": -0.5, "sex=male": 0.2}
    by_weights = validate(patients, Claim(weights=weights))
    by_hand = patients.score - 0.5 * (patients.age_years >= 50) + 0.2 * (patients.sex == "male")
    assert by_weights.scores[1] == validate(patients.assign(combined=by_hand)).scores[1]
    assert list(by_weights.scores[1].added_value.with_score.terms) == ["(intercept)", "combined"]
    score, age, sex = by_weights.weights
    assert (score.relative, sex.fitted) == (pytest.approx(1), 0) and age.relative < 0


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_backward_elimination_can_drop_everything(outcome):
    patients = made_up.patients(effect=0, seed=4)
    kept = backward_elimination(Outcome.of(patients, outcome), patients[["score"]]).terms
    assert "score" not in kept


def test_a_score_that_only_tells_centres_apart_fails_within_them():
    patients = made_up.patients(200, effect=0, seed=1)
    patients["centre"] = np.where((patients.response == 1) ^ (np.arange(200) % 6 == 0), "A", "B")
    patients["score"] += 3 * (patients.centre == "A")
    patients.loc["GSM1", "centre"] = "C"
    result = validate(patients, plan=Plan(centre="centre"))
    assert result.better_than_chance and "within 0 of 2 centres" in result.verdict
    assert result.adds_to_clinical is False and result.ratio_low < 1 < result.ratio_high
    assert "single class" in result.scores[0].not_computed["centre C"]


def test_combat_removes_a_shift_and_leaves_constant_genes(patients):
    expression, north = made_up.expression(patients), (patients.centre == "North").to_numpy()
    expression.iloc[-1, north] = 3.0
    expression.iloc[-2, 0] = np.nan
    adjusted = combat(expression, patients.centre)

    def gap(matrix):
        return (matrix.loc[:, north].mean(axis=1) - matrix.loc[:, ~north].mean(axis=1))[:-2].std()

    assert gap(adjusted) < gap(expression) / 5
    pd.testing.assert_frame_equal(adjusted[-2:], expression[-2:])


def test_combat_refuses_what_it_cannot_tell_apart(patients):
    expression = made_up.expression(patients)
    with pytest.raises(CuratorError, match="collinear"):
        combat(expression, patients.centre, design(patients, ["centre"]))
    with pytest.raises(CuratorError, match="batch of one sample: East"):
        combat(expression, patients.centre.mask(patients.index == "GSM1", "East"))
    with pytest.raises(CuratorError, match="lacks the batch or a covariate of GSM1"):
        combat(expression, patients.centre[1:])


def test_subgroups_that_cannot_be_tested_are_named(patients):
    site = ["small"] * 3 + ["east", "west"] * len(patients)
    patients = patients.assign(stage=np.nan, site=site[: len(patients)])
    result = validate(patients, plan=Plan(subgroups=["stage", "site"]))
    assert "by stage is unknown: no patient has a value" in result.verdict
    assert any(line.startswith("site small: not tested") for line in result.details())
