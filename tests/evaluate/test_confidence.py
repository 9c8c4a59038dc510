"""Clinical confidence on made-up patients."""

import msgspec
import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from scipy import stats

from curator.evaluate.classifiers import (
    band_of,
    draw_splits,
    predict_once,
    predict_repeatedly,
)
from curator.evaluate.confidence import assess_confidence
from curator.evaluate.confidence.resampling import Band, ConfidencePlan
from curator.evaluate.confidence.splits import split_patients
from curator.evaluate.outcomes import Outcome
from curator.evaluate.stats.estimates import Estimate
from curator.evaluate.stats.genes import GeneRanker
from curator.model.errors import CuratorError
from tests.evaluate import made_up, plainly

PATIENTS = made_up.patients(200, effect=3)
EXPRESSION = made_up.expression(PATIENTS)


def assess(patients=PATIENTS, expression=EXPRESSION, **plan):
    return assess_confidence(expression, patients, ConfidencePlan(repeats=20, **plan))


def test_t_agrees_with_scipy_and_is_zero_without_variance():
    x, labels = EXPRESSION.to_numpy().T[:12].copy(), np.array([1] * 4 + [-1] * 5 + [0] * 3)
    expected = stats.ttest_ind(x[:4], x[4:9]).statistic
    x[:9, 0], x[:, 1] = 0.1, labels * 0.3
    np.testing.assert_allclose(GeneRanker(x).t(labels[None])[0], [0, 0, *expected[2:]])


@pytest.mark.parametrize("kind", ["knn", "centroid"])
def test_the_batched_fits_equal_one_fit_at_a_time(kind):
    x, rng = EXPRESSION.to_numpy().T, np.random.default_rng(0)
    labels = np.tile(PATIENTS.response.to_numpy(bool)[:120], (8, 1))
    labels[4:] = rng.permuted(labels[4:], axis=1)
    fitted = draw_splits(labels, 0.7, rng)
    assert set((fitted & labels).sum(axis=1)) == {round(0.7 * labels[0].sum())}
    ours = predict_repeatedly(x[:120], labels, fitted, x[120:], kind)
    support = plainly.repeated_fits(x[:120], labels, fitted, x[120:], getattr(plainly, kind))
    np.testing.assert_array_equal(ours.calls, support > 0.5)
    np.testing.assert_allclose(ours.confidence, np.maximum(support, 1 - support), atol=1e-8)


def test_equal_distances_go_by_row_order():
    train, y = np.repeat([[0.0, 1, 2], [9, 9, 9]], 8, axis=0), np.arange(16) < 3
    found = predict_once(train, y, train[:1], "knn", 3)
    assert (found.calls[0, 0], found.confidence[0, 0]) == (True, 0.6)


def test_band_edges():
    assert list(band_of(np.array([0.5, 0.2 * 3, 0.61, 4 / 5, 0.81]))) == [0, 0, 1, 1, 2]


def test_a_real_signal_beats_its_controls():
    result = assess()
    assert result.better_than_chance and result.model.slope > 0 and result.model.predictability > 2
    assert result.positive_control.mcc > 0.9 > result.model.mcc > 0.4 > result.negative_control.mcc
    assert sum(band.share for band in result.model.bands) == pytest.approx(1)
    assert np.shape(result.calls) == np.shape(result.confidences) == (20, 60)
    assert list(result.survival) == ["rfs, predicted good", "rfs, predicted poor"]
    assert "not known to be chronological" in result.verdict


def test_the_seed_fixes_everything():
    first, again, other = (msgspec.json.encode(assess(seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_without_a_signal_confidences_mean_nothing():
    result = assess(PATIENTS.assign(response=np.arange(200) % 2, sex="female"))
    assert not result.better_than_chance and "mean nothing" in result.verdict


@pytest.mark.parametrize(
    ("changes", "plan", "control"),
    [
        (
            {"er_status": PATIENTS.sex.map({"male": "positive", "female": "negative"})},
            {},
            "er_status=positive",
        ),
        ({"arm": PATIENTS.sex}, {"control": "arm=male"}, "arm=male"),
        ({}, {}, "high G"),
    ],
)
def test_a_cohort_of_one_sex_has_a_positive_control(changes, plan, control):
    result = assess(PATIENTS.assign(sex="female", **changes), **plan)
    assert result.control.startswith(control) and result.positive_control.mcc > 0.6


def test_mcc_rises_only_band_by_band_and_beyond_doubt():
    result = assess()

    def rises(scores, error):
        bands = [Band("", 0.3, 0.6 + i / 5, score) for i, score in enumerate(scores)]
        model = structs.replace(result.model, bands=bands)
        return structs.replace(result, model=model, trend=Estimate.of(0.5, error)).rises

    assert rises((0.1, 0.2, 0.3), 0.2)
    assert not rises((0.08, 0.27, 0.2), 0.2) and not rises((0.1, 0.2, 0.3), 0.3)


def test_the_seed_moves_neither_the_split_nor_the_negative_control():
    runs = [assess(seed=seed) for seed in range(3)]
    assert all(run.split == runs[0].split and abs(run.negative_control.mcc) < 0.07 for run in runs)


def test_validation_patients_teach_the_model_nothing():
    patients = PATIENTS.assign(side=["Training"] * 140 + ["Validation"] * 60)
    changed = EXPRESSION.copy()
    changed.iloc[:, -20:] *= 3
    flipped = patients.assign(
        response=patients.response.mask(patients.side != "Training", 1 - patients.response)
    )
    before, after = assess(patients, split="side"), assess(flipped, changed, split="side")
    assert [row[:40] for row in before.confidences] == [row[:40] for row in after.confidences]


def test_a_copy_of_a_training_sample_is_flagged_and_left_out():
    patients = PATIENTS.assign(side=["train"] * 140 + ["test"] * 60)
    patients.loc[["GSM1", "GSM200"], "response"] = [0, 1]
    result = assess(patients, EXPRESSION.assign(GSM200=EXPRESSION.GSM1 + 0.01), split="side")
    (pair,) = result.duplicates
    assert (pair.first, pair.second, pair.labels_conflict, result.n) == ("GSM1", "GSM200", True, 59)


def test_survival_needs_a_milestone():
    with pytest.raises(CuratorError, match="give a milestone"):
        assess(outcome="rfs")
    assert assess(outcome="rfs", milestone_days=730).outcome == "rfs: event-free at day 730"


def split_by(dates):
    table = pd.DataFrame({"day": dates, "response": 1}, list("abcdefghijk")[: len(dates)])
    return split_patients(table, Outcome.of(table, "response"), None, "day")


def test_a_day_is_never_split_and_the_undated_are_left_out():
    split = split_by([f"1/{day}/2004" for day in (20, 1, 2, 3, 4, 5, 6, 7, 7, 9)] + [None])
    assert (split.training, split.validation) == (list("bcdefghi"), ["a", "j"])
    assert split.chronological


@pytest.mark.parametrize(
    ("dates", "message"),
    [(["1/2/2004", "3/2/2004"], "day first or month first"), (["2004-01-02", "soon"], "one form")],
)
def test_doubtful_dates_are_refused(dates, message):
    with pytest.raises(CuratorError, match=message):
        split_by(dates)


def test_a_condition_that_holds_is_not_called_good():
    curves = assess(outcome="response=0").survival
    assert list(curves) == ["rfs, predicted positive", "rfs, predicted negative"]
