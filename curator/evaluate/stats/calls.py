"""Yes-or-no calls against the truth: two-by-two tables, cut-offs and reclassification."""

import numpy as np
from msgspec import Struct

from curator.evaluate.outcomes import Outcome
from curator.evaluate.stats.estimates import ALPHA, Array, Estimate, NotComputable, Share, attempt

JOINT_LEVEL = (1 - ALPHA) ** 0.5  # two such intervals hold together 95% of the time


class Counts(Struct, frozen=True):
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, y: Array, calls: Array, among: Array | bool = True) -> "Counts":
        return cls(*(int(np.sum(cell & among)) for cell in cells(y, calls)))


class Cutoff(Struct, frozen=True):
    """The calls at one threshold. At a milestone, `counts` lack those censored before it."""

    rule: str
    threshold: float
    counts: Counts
    tpr: Share  # sensitivity
    fpr: Share
    specificity: Share
    ppv: Share | None
    npv: Share | None
    joint_tpr: Share
    joint_fpr: Share
    beats_chance: bool
    not_computed: dict[str, str]


class Reclassification(Struct, frozen=True):
    """Tables have the old call (negative, positive) in rows and the new call in columns."""

    nri: Estimate
    positives: list[list[int]]
    negatives: list[list[int]]


def cells(y: Array, calls: Array) -> tuple[Array, Array, Array, Array]:
    """Who is a true positive, a false positive, a false negative and a true negative."""
    return y & calls, ~y & calls, y & ~calls, ~y & ~calls


def mcc(y: Array, calls: Array, weights: Array | bool = True) -> Array:
    """The Matthews correlation along the last axis. NaN where the calls or the truth never vary."""
    return mcc_of_table(*(np.sum(c * weights, axis=-1, dtype=float) for c in cells(y, calls)))


def mcc_of_table(tp: Array, fp: Array, fn: Array, tn: Array) -> Array:
    with np.errstate(invalid="ignore"):
        product = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return np.asarray((tp * tn - fp * fn) / np.sqrt(product))


def balanced_accuracy(y: Array, calls: Array, weights: Array | None = None) -> Array:
    """The mean of sensitivity and specificity, rounded so that equal ones compare as equal."""
    weights = np.ones(len(y)) if weights is None else weights
    shares = weights / np.where(y, weights[y].sum(), weights[~y].sum())
    return np.asarray(np.round((calls == y) @ shares / 2, 12))


def positive_rate(outcome: Outcome) -> float:
    return float(np.average(outcome.values, weights=outcome.weights))


def response_rate_quantile(outcome: Outcome, values: Array) -> float:
    """The value above which there are as many patients as responded."""
    return float(np.quantile(values, 1 - positive_rate(outcome)))


def cutoffs(outcome: Outcome, score: Array, sign: int = 1) -> list[Cutoff]:
    """The two cut-offs that Wang et al. take from the cohort."""
    quantile = sign * response_rate_quantile(outcome, sign * score)
    rules = {"response-rate quantile": quantile, "mean": float(score.mean())}
    return [cutoff(outcome, score, sign, *rule) for rule in rules.items()]


def cutoff(outcome: Outcome, score: Array, sign: int, rule: str, threshold: float) -> Cutoff:
    """Patients are called positive above the threshold or, with `sign` -1, below it."""
    y, weights, calls = outcome.values, outcome.weights, sign * score > sign * threshold
    joint_tpr, joint_fpr = (Share.of(calls[rows], weights[rows], JOINT_LEVEL) for rows in (y, ~y))
    reasons: dict[str, str] = {}
    return Cutoff(
        rule,
        threshold,
        Counts.of(y, calls, weights > 0),
        tpr=Share.of(calls[y], weights[y]),
        fpr=Share.of(calls[~y], weights[~y]),
        specificity=Share.of(~calls[~y], weights[~y]),
        ppv=attempt(reasons, "ppv", lambda: _predictive_value(outcome, calls, True)),
        npv=attempt(reasons, "npv", lambda: _predictive_value(outcome, calls, False)),
        joint_tpr=joint_tpr,
        joint_fpr=joint_fpr,
        beats_chance=joint_tpr.low > joint_fpr.high,
        not_computed=reasons,
    )


def _predictive_value(outcome: Outcome, calls: Array, call: bool) -> Share:
    """How often a call is right. At a milestone, this is its own group's Kaplan-Meier estimate."""
    group = outcome.among(outcome.index[calls == call])
    name = "positive" if call else "negative"
    if group.index.empty:
        raise NotComputable(f"nobody is called {name}")
    if not np.isclose(group.weights.sum(), len(group.index)):
        raise NotComputable(f"follow-up of those called {name} ends before the milestone")
    return Share.of(group.values == call, group.weights)


def reclassification(y: Array, old: Array, new: Array, weights: Array) -> Reclassification:
    """The net reclassification improvement from one set of calls to another."""
    moves = (new.astype(int) - old) * weights / np.where(y, weights[y].sum(), -weights[~y].sum())
    positives, negatives = (
        np.bincount((2 * old + new)[rows & (weights > 0)], minlength=4).reshape(2, 2).tolist()
        for rows in (y, ~y)
    )
    return Reclassification(Estimate.of(moves.sum(), np.sqrt(moves @ moves)), positives, negatives)
