"""Black-box validation (Wang et al. 2013) of scores in a DataFrame of one row per patient."""

from functools import partial
from math import isfinite
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import UNSET, Struct, UnsetType

from curator.evaluate.inputs import SCORE_COLUMNS
from curator.evaluate.outcomes import (
    Kind,
    Outcome,
    column_named,
    column_of,
    group_labels,
    numbers,
    term_label,
)
from curator.evaluate.scores import added_value as clinical
from curator.evaluate.scores.gene_lists import DEPTH, GenesFound
from curator.evaluate.scores.subgroups import Subgroups, subgroups
from curator.evaluate.signature import RandomLines
from curator.evaluate.stats import survival
from curator.evaluate.stats.association import RATIOS, Association, Score, association
from curator.evaluate.stats.calls import Cutoff, cutoff, cutoffs, positive_rate
from curator.evaluate.stats.estimates import (
    Estimate,
    NotComputable,
    Ratio,
    attempt,
    is_significant,
    left_out,
    p_text,
)
from curator.evaluate.stats.regression import Model, design, fit
from curator.evaluate.stats.roc import Points, auc_difference, roc_points
from curator.model.columns import BUILT_IN, Variable, columns_in, endpoint_name, variable
from curator.model.errors import CuratorError
from curator.model.text import counted, listed

Direction = Literal["higher", "lower"]
SIGNS = {"higher": 1, "lower": -1}
_MOST_SUBGROUPS = 20


class Claim(Struct, frozen=True, forbid_unknown_fields=True):
    """What the model's owner declares before any outcome is seen."""

    direction: Direction = "higher"  # the scores that go with response or long survival
    trained_on: list[str] = []  # accessions of series or samples
    weights: dict[str, float] = {}  # of the combined score's terms
    # These are left out of a lock unless they are set, so that its hash does not depend on them.
    cutoff: float | UnsetType = UNSET  # a score beyond it, in `direction`, is a positive call
    lines: dict[str, str] | UnsetType = UNSET  # a panel's cell lines: sensitive, resistant or ""

    def __post_init__(self) -> None:
        if not all(n is UNSET or isfinite(n) for n in (self.cutoff, *self.weights.values())):
            raise ValueError("a cut-off and each weight must be a finite number")


class Plan(Struct, frozen=True):
    """The evaluator's choices."""

    outcome: str | None = None  # by default, each cohort's primary endpoint
    milestone_days: float | None = None
    covariates: list[str] | None = None  # by default, the defined ones that most patients have
    standard: str | None = None
    standard_direction: Direction = "higher"
    centre: str | None = None
    exploratory: bool = False  # go on with a score that is not shown to be better than chance
    allow_missing: bool = False  # go on when most patients have no score, or most genes no values
    subgroups: list[str] = []  # columns or conditions
    pool: bool = False
    mix_kinds: bool = False  # pool different kinds of one endpoint, such as DMFS and PFS


class Comparison(Struct, frozen=True):
    """The score and the disease's standard score, on the patients who have both."""

    name: str
    score: Association
    standard: Association
    auc_difference: Estimate | None
    points: Points  # the standard score's


class ScoreResult(Struct):
    name: str
    association: Association
    points: Points  # the ROC curve, or score against a continuous outcome
    ratio: Ratio | None  # per standard deviation, adjusted for any centre
    verdict: str = ""
    exploratory: bool = False
    added_value: clinical.AddedValue | None = None
    cutoffs: list[Cutoff] = []
    c_index: Estimate | None = None
    proportional_hazards_p: float | None = None
    quartiles: survival.Curves | None = None
    quartile_model: Model | None = None
    by_cutoff: survival.Curves | None = None  # the owner's
    standard: Comparison | None = None
    centres: dict[str, Association | None] = {}
    not_computed: dict[str, str] = {}


class Validation(Struct):
    """One cohort's results. The leading figures and verdicts are those of `score`."""

    cohort: str
    n: int
    auc: float | None
    auc_low: float | None
    auc_high: float | None
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    p: float
    events: int | None
    outcome: str
    kind: Kind
    endpoint_kind: str  # such as dmfs or dss; empty if it is not stated
    positive_rate: float | None
    better_than_chance: bool
    adds_to_clinical: bool | None
    verdict: str
    covariates: list[str]
    scores: list[ScoreResult]
    subgroups: list[Subgroups]
    weights: list[clinical.Weight] | None
    not_computed: dict[str, str]
    left_out: dict[str, list[str]]  # samples, by reason
    genes: GenesFound | None = None  # for a gene list
    treatment: Subgroups | None = None  # the arms of the cohort's study, if it has several
    random_lines: RandomLines | None = None  # for a locked model that is built from cell lines

    @property
    def estimate(self) -> Ratio | None:
        return self.scores[0].ratio

    @property
    def endpoint(self) -> str:
        is_plain = self.endpoint_kind in ("", self.outcome)
        return self.outcome if is_plain else f"{self.outcome} ({self.endpoint_kind})"

    def details(self) -> list[str]:
        """Lines to print under the verdict: the other scores, further figures, and subgroups."""
        lines = [f"{other.name}: {other.verdict}" for other in self.scores[1:]]
        if self.kind == "binary" and self.estimate:
            lines.append(f"Odds ratio per SD {self.estimate}.")
        if c := self.scores[0].c_index:
            lines.append(f"C-index {c.value:.2f}, 95% CI {c.low:.2f} to {c.high:.2f}.")
        for each in filter(None, [self.treatment, *self.subgroups]):
            for name, found in each.groups.items():
                group = f"{each.by} {name}"
                if found:
                    lines.append(f"{group}, {found.n:,} patients: {found}.")
                else:
                    lines.append(f"{group}: not tested ({each.not_computed[group]}).")
        return lines


def validate(
    patients: pd.DataFrame,
    claim: Claim | None = None,
    plan: Plan | None = None,
    cohort: str = "",
    columns: dict[str, Variable] = BUILT_IN,
) -> Validation:
    """Validate the column `score`, and any others of `SCORE_COLUMNS`. No score is refitted.

    `columns` has the definitions that say which columns are covariates, and which outcomes.
    """
    claim, plan = claim or Claim(), plan or Plan()
    outcome = Outcome.of(patients, plan.outcome or "response", plan.milestone_days)
    unknown = outcome.unknown(patients)
    patients = _with_combined(patients.loc[outcome.index], claim.weights)
    covariates = _covariates(patients, outcome, claim, plan, columns)
    unscored = patients.index[column_of(patients, "score").isna()]
    lacking = f"There is no score for {len(unscored):,} of {counted(len(patients), 'patient')}"
    if 2 * len(unscored) > len(patients) and not plan.allow_missing:
        raise NotComputable(
            f"the scores do not match the patients. {lacking} ({listed(unscored.map(str), 3)}); "
            "to go on without them, add --allow-missing"
        )

    def score_in(name: str) -> Score:
        return Score(name, numbers(patients, name), SIGNS[claim.direction])

    def judged(name: str) -> ScoreResult:
        score = score_in(name)
        threshold = None if claim.cutoff is UNSET or name.startswith("combined") else claim.cutoff
        return _judged(outcome.among(score.known), score, patients, covariates, plan, threshold)

    reasons: dict[str, str] = {}
    main, weights = judged("score"), None
    if len(unscored):
        main.verdict += f" {lacking}, and leaving patients out can flatter a score."
    others = [attempt(reasons, n, partial(judged, n)) for n in SCORE_COLUMNS[1:] if n in patients]
    if claim.weights:
        refit = partial(clinical.refitted, outcome, patients, claim.weights)
        weights = attempt(reasons, "weights", refit)
    groups = [subgroups(outcome, score_in("score"), *_groups(patients, t)) for t in plan.subgroups]
    found, ratio, binary = main.association, main.ratio, outcome.kind == "binary"
    added = None if main.exploratory else main.added_value
    return Validation(
        cohort,
        found.n,
        auc=found.value if binary else None,
        auc_low=found.low if binary else None,
        auc_high=found.high if binary else None,
        ratio=ratio.value if ratio else None,
        ratio_low=ratio.low if ratio else None,
        ratio_high=ratio.high if ratio else None,
        p=found.p,
        events=found.events,
        outcome=outcome.name,
        kind=outcome.kind,
        endpoint_kind=_endpoint_kind(patients, plan.outcome or ""),
        positive_rate=positive_rate(outcome.among(score_in("score").known)) if binary else None,
        better_than_chance=found.better_than_chance,
        adds_to_clinical=added.adds if added else None,
        verdict=" ".join(filter(None, [main.verdict, *(each.verdict for each in groups)])),
        covariates=covariates,
        scores=[main, *filter(None, others)],
        subgroups=groups,
        weights=weights,
        not_computed=reasons,
        left_out=unknown | left_out("with no score", unscored),
    )


def _with_combined(patients: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    if not weights:
        return patients
    if "combined" in patients:
        raise CuratorError("give the combined score as a column or by its weights, not both")
    pairs = {"combined": "score", "combined_combat": "score_combat"}
    return patients.assign(
        **{
            name: clinical.combined_score(patients.assign(score=patients[source]), weights)
            for name, source in pairs.items()
            if source in patients
        }
    )


def _covariates(
    patients: pd.DataFrame, outcome: Outcome, claim: Claim, plan: Plan, columns: dict[str, Variable]
) -> list[str]:
    """The clinical variables, after a check of every column that the claim and the plan name."""
    judged_on, covariates = column_named(plan.outcome or ""), plan.covariates
    if covariates is None:
        defined = columns_in("covariate", declared=columns)
        candidates = [name for name in defined if name not in (judged_on, plan.centre)]
        used = outcome.among(patients.index[column_of(patients, "score").notna()]).labelled()
        covariates = clinical.usable_covariates(patients.loc[used.index], candidates, used.support)
    if DEPTH in patients and _goes_with(outcome, Score(DEPTH, patients[DEPTH])):
        covariates = [*covariates, DEPTH]  # it still shows in the genes that have few counts
    if set(covariates) & set(SCORE_COLUMNS):
        raise CuratorError("a score cannot be one of the clinical variables")
    terms = [*covariates, *claim.weights, *plan.subgroups, plan.standard, plan.centre]
    names = [column_named(term) for term in terms if term]
    if outcomes := [n for n in names if n == judged_on or variable(n, columns).role == "outcome"]:
        raise CuratorError(f"{listed(outcomes)}: an outcome cannot help to predict an outcome")
    for name in names:
        column_of(patients, name)  # a misspelt name is an error even where the gate stops early
    return [name for name in covariates if name != plan.centre]


def _goes_with(outcome: Outcome, score: Score) -> bool:
    found = attempt({}, score.name, partial(association, outcome, score))
    return bool(found and (found.better_than_chance or found.opposite))


def _groups(patients: pd.DataFrame, term: str) -> "tuple[str, pd.Series[str]]":
    labels = group_labels(patients, term)
    if labels.nunique() > _MOST_SUBGROUPS:
        raise CuratorError(
            f"{term} has {labels.nunique()} values, and {_MOST_SUBGROUPS} subgroups are the most: "
            "give a condition, such as 'age_years>=50'"
        )
    return term, labels


def _endpoint_kind(patients: pd.DataFrame, outcome: str) -> str:
    kinds = patients.get(f"{endpoint_name(column_named(outcome))}_kind")
    return "" if kinds is None else "/".join(sorted(map(str, kinds.dropna().unique())))


def _judged(
    outcome: Outcome,
    score: Score,
    patients: pd.DataFrame,
    covariates: list[str],
    plan: Plan,
    threshold: float | None,
) -> ScoreResult:
    found, values = association(outcome, score), score.of(outcome)
    result = ScoreResult(score.name, found, _points(outcome, score), found.ratio)
    reasons, centres = result.not_computed, None
    if plan.centre:
        centres = group_labels(patients, plan.centre).rename(plan.centre)
        within = subgroups(outcome, score, "centre", centres)
        result.centres = within.groups
        reasons |= {k: why for k, why in within.not_computed.items() if k.startswith("centre")}
        if found.ratio:
            terms = clinical.centre_terms(centres, outcome)
            adjusted = partial(clinical.adjusted_ratio, outcome, score, terms)
            result.ratio = attempt(reasons, "ratio", adjusted)
    if outcome.kind == "survival":
        _describe_survival(result, outcome, score, threshold)
    elif outcome.kind == "binary" and threshold is not None:
        result.cutoffs = [cutoff(outcome, values, score.sign, "owner's cut-off", threshold)]
    elif threshold is not None:
        reasons["cutoffs"] = "a cut-off needs a binary or a survival outcome"
    if not result.ratio and outcome.kind in RATIOS:
        reasons.setdefault("ratio", "the score separates the outcomes, so its ratio is infinite")

    if found.better_than_chance or plan.exploratory:
        result.exploratory = not found.better_than_chance

        def added_value() -> clinical.AddedValue:
            terms = design(patients.loc[outcome.index], covariates)
            return clinical.added_value(outcome, score, terms, centres)

        result.added_value = attempt(reasons, "added_value", added_value)
        if outcome.kind == "binary":
            result.cutoffs += cutoffs(outcome, values, score.sign)
        if outcome.kind == "survival":
            result.quartile_model = attempt(
                reasons, "quartile_model", partial(_quartile_model, outcome, score)
            )
        if plan.standard:
            theirs = numbers(patients, plan.standard)
            standard = Score(plan.standard, theirs, SIGNS[plan.standard_direction])
            result.standard = attempt(
                reasons, "standard", partial(_compared, outcome, score, standard)
            )
    else:
        reasons["added_value"] = "the analysis stops at a score that is not shown to beat chance"
    result.verdict = _verdict(result, outcome, [*covariates, *filter(None, [plan.centre])])
    return result


def _points(outcome: Outcome, score: Score) -> Points:
    x, y = score.of(outcome), outcome.values
    if outcome.kind == "binary":
        return roc_points(y, score.sign * x, outcome.weights)
    return [] if outcome.kind == "survival" else list(zip(x.tolist(), y.tolist(), strict=True))


def _describe_survival(
    result: ScoreResult, outcome: Outcome, score: Score, threshold: float | None
) -> None:
    times, values, reasons = (outcome.values, outcome.event), score.of(outcome), result.not_computed
    result.quartiles = survival.curves_by_group(
        *times, survival.score_groups(values), survival.LEVELS
    )
    if threshold is not None:
        calls = np.where(score.sign * values > score.sign * threshold, "positive", "negative")
        result.by_cutoff = survival.curves_by_group(*times, calls, ("negative", "positive"))
    result.c_index = attempt(
        reasons, "c_index", partial(survival.c_index, *times, score.sign * values)
    )
    if result.association.ratio:
        check = partial(survival.proportional_hazards_p, *times, values, result.association.value)
        result.proportional_hazards_p = attempt(reasons, "proportional_hazards", check)


def _quartile_model(outcome: Outcome, score: Score) -> Model:
    """The outer levels against the middle one or, if there is none, high against low."""
    terms = pd.get_dummies(pd.Series(survival.score_groups(score.of(outcome)), outcome.index))
    return fit(outcome, terms.drop(columns="middle" if "middle" in terms else "low")).model


def _compared(outcome: Outcome, score: Score, standard: Score) -> Comparison:
    theirs = association(outcome, standard)
    outcome = outcome.among(standard.known)
    ours = association(outcome, score)
    difference = None
    if outcome.kind == "binary":
        first, second = (each.sign * each.of(outcome) for each in (score, standard))
        difference = auc_difference(outcome.values, first, second, outcome.weights)
    return Comparison(standard.name, ours, theirs, difference, _points(outcome, standard))


def chance_verdict(is_better: bool, is_opposite: bool, figures: str) -> str:
    verdict = f"{'Better' if is_better else 'Not shown to be better'} than chance ({figures})."
    warning = " It runs against its declared direction: check --direction, and for swapped labels."
    return verdict + warning * is_opposite


def _verdict(result: ScoreResult, outcome: Outcome, variables: list[str]) -> str:
    found, added = result.association, result.added_value
    words = [chance_verdict(found.better_than_chance, found.opposite, str(found))]
    if added:
        adds = "Adds to" if added.adds else "Not shown to add to"
        label = "Exploratory: " + adds.lower() if result.exploratory else adds
        test = f"{listed(map(term_label, variables), 20)}; {added.test} {p_text(added.p)}"
        words.append(f"{label} the clinical variables ({test}).")
    elif found.better_than_chance or result.exploratory:
        words.append(f"Its added value is unknown: {result.not_computed['added_value']}.")
    if tested := [centre for centre in result.centres.values() if centre]:
        passed = sum(centre.better_than_chance for centre in tested)
        words.append(f"It beats chance within {passed} of {counted(len(tested), 'centre')} tested.")
    if result.centres and result.ratio:
        words.append(f"Adjusted for centre, its {RATIOS[outcome.kind]} per SD is {result.ratio}.")
    if DEPTH in variables and found.better_than_chance:
        words.append("Sequencing depth also goes with the outcome, so rely on the adjusted model.")
    if is_significant(drift := result.proportional_hazards_p):
        words.append(f"Its hazard ratio changes with time ({p_text(drift)}), so it is an average.")
    if early := int(np.sum(outcome.weights == 0)):
        words.append(f"Figures are weighted for {counted(early, 'patient')} censored earlier.")
    return " ".join(words)
