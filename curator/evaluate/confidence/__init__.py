"""Clinical confidence (Shao et al. 2012): are a classifier's confident calls its better ones?"""

from contextlib import suppress

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from curator.evaluate.classifiers import BANDS, band_of, predict_at_each_size
from curator.evaluate.confidence.resampling import ConfidencePlan, Performance, Resampling, trend
from curator.evaluate.confidence.splits import Split, split_patients
from curator.evaluate.duplicates import Duplicate, find_duplicates
from curator.evaluate.outcomes import Outcome, column_named, outcome_columns
from curator.evaluate.stats.calls import Counts
from curator.evaluate.stats.estimates import (
    Estimate,
    NotComputable,
    attempt,
    is_significant,
    left_out,
    p_text,
)
from curator.evaluate.stats.roc import wilcoxon
from curator.evaluate.stats.survival import Curves, curves_by_group
from curator.model.columns import ENDPOINT_GROUPS
from curator.model.text import counted

_CONTROLS = ("sex=male", "er_status=positive")  # each leaves a strong mark on expression


class PatientCall(Struct, frozen=True):
    sample: str
    outcome: int
    call: int  # the majority over repeats
    confidence: float  # the mean
    band: str


class Confidence(Struct):
    cohort: str
    outcome: str
    n: int
    events: int
    better_than_chance: bool
    p: float  # that models of the whole training set lean further to positive for positives
    trend: Estimate | None  # the slope of those models' MCC on their confidence
    counts: Counts
    model: Performance
    control: str  # what the positive control predicts
    positive_control: Performance | None
    negative_control: Performance
    split: Split
    duplicates: list[Duplicate]
    survival: dict[str, Curves]
    patients: list[PatientCall]
    calls: list[list[int]]  # repeats by patients
    confidences: list[list[float]]
    genes: list[int]
    not_computed: dict[str, str]
    left_out: dict[str, list[str]]
    verdict: str = ""

    @property
    def rises(self) -> bool:
        """Whether each band beats the one below, by more than the choice of patients explains."""
        return bool(self.trend and self.trend.low > 0 and self.model.is_monotone)


def assess_confidence(
    expression: pd.DataFrame, patients: pd.DataFrame, plan: ConfidencePlan, cohort: str = ""
) -> Confidence:
    """Run the method on one cohort. `expression` is log genes by samples, `patients` by sample."""
    endpoint = plan.outcome or "response"
    outcome = Outcome.of(patients, endpoint, plan.milestone_days)
    if outcome.kind != "binary":
        way = "give a milestone" if outcome.kind == "survival" else f"cut it, as in {endpoint}>=1"
        raise NotComputable(f"a classifier needs two classes, and {endpoint} has not: {way}")
    outcome = outcome.labelled()
    outcome.require_enough()
    expression = expression[outcome.index].dropna()
    if len(expression) < 3:
        raise NotComputable("a classifier needs at least 3 genes that every patient has")
    split = split_patients(patients, outcome, plan.split, plan.date)
    if not split.training or not split.validation:
        raise NotComputable(f"the split ({split.rule}) leaves one side with no patient")
    unused = outcome.index.difference(split.training + split.validation)
    sides = expression[split.training], expression[split.validation]
    duplicates = find_duplicates(*sides, dict(outcome.table["value"]), one_series=True)
    seen = {pair.second for pair in duplicates}
    split = structs.replace(split, validation=[s for s in split.validation if s not in seen])

    protocol = Resampling(expression, split, plan)
    model, predictions = protocol.run(outcome)
    reasons: dict[str, str] = {}
    control, positive = _positive_control(protocol, patients.loc[outcome.index], endpoint, reasons)
    negative = protocol.run_on_random_labels()

    validated = outcome.among(pd.Index(split.validation))
    y = validated.values
    votes, confidence = predictions.calls.mean(axis=0), predictions.confidence.mean(axis=0)
    train, test = (expression[side].to_numpy().T for side in (split.training, split.validation))
    # The verdict rests on these models, which no seed can change.
    labels = outcome.among(pd.Index(split.training)).values
    whole = predict_at_each_size(train, labels, test, plan.classifier)
    shares = np.where(whole.calls, whole.confidence, 1 - whole.confidence).mean(axis=0).round(9)
    calls, p = votes > 0.5, wilcoxon(y, shares)[1] if np.ptp(shares) else 1.0
    bands = np.array(BANDS)[band_of(confidence)]
    columns = (y.astype(int), calls.astype(int), confidence.round(9), bands)
    called = list(map(PatientCall, split.validation, *(column.tolist() for column in columns)))
    # Any other outcome, such as a relapse or ER-negative disease, may be the bad one.
    is_benefit = endpoint == "response" or outcome.milestone is not None
    names = ("good", "poor") if is_benefit else ("positive", "negative")
    survival = attempt(reasons, "survival", lambda: _survival(patients, endpoint, called, names))
    result = Confidence(
        cohort,
        outcome.name,
        n=len(y),
        events=validated.events or 0,
        better_than_chance=is_significant(p) and (model.mcc or 0) > (negative.mcc or 0),
        p=p,
        trend=trend(y, validated.weights, whole),
        counts=Counts.of(y, calls),
        model=model,
        control=control,
        positive_control=positive,
        negative_control=negative,
        split=split,
        duplicates=duplicates,
        survival=survival or {},
        patients=called,
        calls=predictions.calls.astype(int).tolist(),
        confidences=predictions.confidence.tolist(),
        genes=predictions.genes.tolist(),
        not_computed=reasons,
        left_out=outcome.unknown(patients)
        | left_out("on neither side of the split", unused)
        | left_out("with the values of a training sample", sorted(seen)),
    )
    result.verdict = _verdict(result)
    return result


def _positive_control(
    protocol: Resampling, patients: pd.DataFrame, endpoint: str, reasons: dict[str, str]
) -> tuple[str, Performance | None]:
    """The name and performance of the first control that the cohort can give."""
    if chosen := protocol.plan.control:
        outcome = Outcome.of(patients, chosen)
        if outcome.kind != "binary":
            raise NotComputable(f"the control must be yes or no, such as {chosen}>=1")
        return chosen, protocol.run(outcome)[0]
    for term in _CONTROLS:
        if column_named(term) != column_named(endpoint):
            with suppress(NotComputable):
                return term, protocol.run(Outcome.of(patients, term))[0]
    # Any cohort has this one: its own most variable gene, cut at the training set's median.
    training = protocol.expression[protocol.split.training]
    gene = int(training.var(axis=1).to_numpy().argmax())
    name = f"high {training.index[gene]}"
    is_high = protocol.expression.iloc[gene] > training.iloc[gene].median()
    outcome = Outcome(name, "binary", is_high.astype(float).to_frame("value"))
    return name, attempt(reasons, "positive_control", lambda: protocol.run(outcome)[0])


def _survival(
    patients: pd.DataFrame, endpoint: str, called: list[PatientCall], names: tuple[str, str]
) -> dict[str, Curves]:
    """Survival curves by band of confidence, for those called 1 and 0, under these `names`."""
    candidates = dict.fromkeys(
        (outcome_columns(endpoint)[0], *sorted(ENDPOINT_GROUPS, reverse=True))
    )
    timed = [
        name for name in candidates if patients.filter([f"{name}_days"]).notna().any(axis=None)
    ]
    if not timed:
        raise NotComputable("the cohort has no survival endpoint")
    outcome, curves = Outcome.of(patients, timed[0]), {}
    for label, call in zip(names, (1, 0), strict=True):
        bands = pd.Series({p.sample: p.band for p in called if p.call == call}, dtype=object)
        if len((group := outcome.among(bands.index)).index):
            levels = bands[group.index].to_numpy(str)
            name = f"{outcome.name}, predicted {label}"
            curves[name] = curves_by_group(group.values, group.event, levels, BANDS)
    return curves


def _verdict(result: Confidence) -> str:
    model, control = result.model, result.negative_control.mcc or 0
    found = (
        "no MCC, as every call is the same" if model.mcc is None else f"mean MCC {model.mcc:.2f}"
    )
    figures = f"{found}; {control:z.2f} on random labels; {p_text(result.p)}"
    if not result.better_than_chance:
        words = [
            f"Not shown to be better than chance ({figures}), so its confidences mean nothing."
        ]
    elif model.slope is None or not (line := result.trend):
        words = [f"Better than chance ({figures}).", "Too few bands to say if confidence matters."]
    else:
        rises = "rises" if result.rises else "is not shown to rise"
        bands = ", ".join(f"{b.band} {b.mcc:.2f}" for b in model.bands if b.mcc is not None)
        slope = f"{line.value:.2f} (95% CI {line.low:.2f} to {line.high:.2f})"
        words = [
            f"Better than chance ({figures}).",
            f"MCC {rises} with confidence ({bands}).",
            f"In models of the whole training set, its slope is {slope}.",
        ]
    if not result.split.chronological:
        words.append("The split is not known to be chronological.")
    if copies := {pair.second for pair in result.duplicates}:
        words.append(f"Left out for matching a training sample: {counted(len(copies), 'patient')}.")
    return " ".join(words)
