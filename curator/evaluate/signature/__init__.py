"""A cell-line signature (Coombes et al. 2007), tested on patients and against random lines."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from msgspec import Meta, Struct

from curator.evaluate.duplicates import find_duplicates
from curator.evaluate.outcomes import Outcome
from curator.evaluate.signature import integrity
from curator.evaluate.signature.components import (
    Predictor,
    accuracies,
    draw_lines,
    train,
    train_with_leak,
)
from curator.evaluate.signature.lines import Lines
from curator.evaluate.signature.platforms import quantile_normalised, shared_genes
from curator.evaluate.stats.calls import Counts, balanced_accuracy
from curator.evaluate.stats.estimates import Array, NotComputable, is_significant, p_text
from curator.evaluate.stats.genes import GeneRanker, Mixture, beta_uniform_mixture
from curator.evaluate.stats.roc import Auc, auc
from curator.export.genes import Expression


class SignaturePlan(Struct, frozen=True):
    """The settings of `cell_line_signature`."""

    outcome: str | None = None  # by default, each cohort's primary endpoint
    milestone_days: float | None = None
    genes: Annotated[int, Meta(ge=3, le=5_000)] = 50
    draws: Annotated[int, Meta(ge=20, le=100_000)] = 200
    seed: Annotated[int, Meta(ge=0)] = 0
    corrections: dict[str, Annotated[int, Meta(ge=0, le=1)]] = {}  # true labels, by sample
    source_counts: tuple[int, int] | None = None  # responders and others, as the paper has them
    reported_genes: list[str] = []
    test_study_genes: list[str] = []
    joint_pca: bool = False  # also demonstrate the leak


class Point(Struct, frozen=True):
    """A line or a patient on the first two components. `label` 1 is sensitive, or responded."""

    name: str
    label: int
    x: float
    y: float
    call: int
    probability: float | None


class Trial(Struct, frozen=True):
    counts: Counts
    balanced_accuracy: float
    auc: Auc  # of the predicting component
    variance_share: float
    separated: bool  # if so, calls come from a cut midway, and there are no probabilities
    leakage: integrity.Check
    lines: list[Point]
    patients: list[Point]


class RandomLines(Struct, frozen=True):
    """How well the chosen lines do, beside the same model on lines drawn at random."""

    own: float
    p: float  # (1 + draws at least as good) / (1 + draws)
    p_strict: float  # the paper's: the share of draws that are strictly better
    accuracies: list[float]

    @classmethod
    def of(cls, ours: float, null: Array) -> "RandomLines":
        p = (1 + int((null >= ours).sum())) / (1 + len(null))
        return cls(ours, p, float((null > ours).mean()), null.tolist())


class Signature(Struct):
    cohort: str
    outcome: str
    n: int
    events: int
    better_than_chance: bool
    verdict: str
    lines: Lines
    shared_genes: int
    genes: dict[str, float]  # t, the largest first
    mixture: Mixture
    test: Trial
    random_lines: RandomLines
    checks: list[integrity.Check]
    joint_pca_demonstration: Trial | None
    left_out: dict[str, list[str]]


def assess_signature(
    panel: Expression,
    lines: Lines,
    expression: Expression,
    patients: pd.DataFrame,
    plan: SignaturePlan,
    cohort: str = "",
) -> Signature:
    """Build a signature and test it. Both matrices are in log2, and `patients` is by sample."""
    outcome = _corrected(
        Outcome.of(patients, plan.outcome or "response", plan.milestone_days).labelled(), plan
    )
    y, weights = outcome.values, outcome.weights
    training, measured = shared_genes(panel, expression, plan.genes)
    measured = measured[outcome.index]
    x, test = training.to_numpy().T, quantile_normalised(measured, training).to_numpy().T
    labels = training.columns.isin(lines.sensitive).astype(int) - training.columns.isin(
        lines.resistant
    )
    ranker, used = GeneRanker(x), labels != 0
    t, top = ranker.t(labels[None])[0], ranker.top(labels[None], plan.genes)[0]
    chosen, sensitive = x[used][:, top], labels[used] > 0

    def tested(leak: bool) -> Trial:
        def trained(rows: Array) -> Predictor:
            return train_with_leak(chosen, sensitive, rows) if leak else train(chosen, sensitive)

        rows = test[:, top]
        predictor = trained(rows)
        return Trial(
            Counts.of(y, predictor.calls(rows)),
            float(balanced_accuracy(y, predictor.calls(rows), weights)),
            auc(y, predictor.project(rows)[:, 0], weights),
            predictor.variance_share,
            separated=predictor.probit is None,
            leakage=integrity.check_leakage(lambda some: trained(some).project(some), rows),
            lines=_points(predictor, chosen, list(training.columns[used]), sensitive),
            patients=_points(predictor, rows, list(outcome.index), y),
        )

    result = tested(leak=False)
    draws = draw_lines(len(x), len(lines.sensitive), len(lines.resistant), plan.draws, plan.seed)
    by_chance = accuracies(x, draws, test, y, plan.genes, weights)
    null = RandomLines.of(result.balanced_accuracy, by_chance)
    known = {point.name: point.label for point in (*result.lines, *result.patients)}
    checks = [
        integrity.check_counts((int(y.sum()), int((~y).sum())), plan.source_counts),
        integrity.check_direction(result.auc),
        *_gene_list_checks(panel, labels, plan),
        result.leakage,
        integrity.check_duplicates(find_duplicates(training.loc[:, used], measured, known)),
    ]
    better = is_significant(null.p) and result.balanced_accuracy > 0.5
    return Signature(
        cohort,
        outcome.name,
        n=len(y),
        events=outcome.events or 0,
        better_than_chance=better,
        verdict=_verdict(better, result, null, checks, lines),
        lines=lines,
        shared_genes=len(training),
        genes=dict(zip(training.index[top], t[top].tolist(), strict=True)),
        mixture=beta_uniform_mixture(t, len(chosen) - 2, plan.genes),
        test=result,
        random_lines=null,
        checks=checks,
        joint_pca_demonstration=tested(leak=True) if plan.joint_pca else None,
        left_out=outcome.unknown(patients),
    )


def _corrected(outcome: Outcome, plan: SignaturePlan) -> Outcome:
    if outcome.kind != "binary":
        raise NotComputable(f"a signature is tested on two classes, and {outcome.name} has not")
    values = outcome.table["value"].copy()
    values.update(pd.Series(plan.corrections, dtype=float))
    corrected = replace(outcome, table=outcome.table.assign(value=values))
    corrected.require_enough()
    return corrected


def _points(predictor: Predictor, samples: Array, names: list[str], labels: Array) -> list[Point]:
    probabilities = predictor.probabilities(samples)
    columns = (
        labels.astype(int),
        *predictor.project(samples).T,
        predictor.calls(samples).astype(int),
        np.full(len(names), None) if probabilities is None else probabilities,
    )
    return list(map(Point, names, *(column.tolist() for column in columns)))


def _gene_list_checks(
    panel: Expression, labels: Array, plan: SignaturePlan
) -> list[integrity.Check]:
    """Check a published list against one chosen from all the panel's rows, as its authors did."""
    reported, complete, recomputed = plan.reported_genes, panel.values.dropna(), []
    if reported:
        count = min(len(reported), len(complete))
        top = GeneRanker(complete.to_numpy().T).top(labels[None], count)[0]
        recomputed = list(complete.index[top])
    rows = list(panel.values.index)
    return integrity.check_gene_list(reported, recomputed, rows, plan.test_study_genes)


def _verdict(
    better: bool, test: Trial, null: RandomLines, checks: list[integrity.Check], lines: Lines
) -> str:
    figures = f"balanced accuracy {test.balanced_accuracy:.2f}, {p_text(null.p)}"
    words = [
        f"{'Better' if better else 'Not shown to be better'} than random cell lines ({figures})."
    ]
    if len({patient.call for patient in test.patients}) == 1:
        words.append(
            f"Every patient is called {'sensitive' if test.patients[0].call else 'resistant'}."
        )
    if flagged := [check.name.lower() for check in checks if check.flagged]:
        words.append(f"Checks that raised a flag: {', '.join(flagged)}.")
    return " ".join(words + lines.warnings)
