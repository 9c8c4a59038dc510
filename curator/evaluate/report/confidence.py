"""The report on clinical confidence."""

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes
from scipy import stats

from curator.evaluate.confidence import Confidence
from curator.evaluate.confidence.resampling import Performance
from curator.evaluate.report.parts import (
    BLUE,
    GREEN,
    GREY,
    not_computed,
    number,
    pairwise,
    plot,
    survival_plot,
    verdict,
)
from curator.evaluate.running import Evaluation
from curator.export.report.document import Block, Folded, Heading, Paragraph, Table

SOURCE = "Shao et al., PLoS ONE 2012"


def title(found: Evaluation[Confidence]) -> str:
    return "Clinical confidence"


def opening(found: Evaluation[Confidence]) -> Iterator[Block]:
    for result in found.cohorts:
        yield from verdict(f"{result.cohort}: {result.verdict}")
    for result in found.cohorts:
        axes = "Mean confidence of the band", "MCC"
        yield plot(f"{result.cohort}: MCC by confidence", *axes, partial(_bands, result))
    axes = "Predictability (Cohen's d)", "Slope of MCC on confidence"
    yield plot("Slope against effect size", *axes, partial(_slopes, found.cohorts))


def _runs(result: Confidence) -> list[tuple[str, Performance, str]]:
    """The endpoint and its controls, each with its name and colour."""
    runs = [
        (result.outcome, result.model, BLUE),
        (f"{result.control} (positive control)", result.positive_control, GREEN),
        ("random labels (negative control)", result.negative_control, GREY),
    ]
    return [(name, run, colour) for name, run, colour in runs if run]


def section(result: Confidence, is_alone: bool) -> Iterator[Block]:
    split = result.split
    sizes = f"{len(split.training)} for training and {len(split.validation)} for validation"
    yield Paragraph(
        f"Split {split.rule}: {sizes}. Figures are means of {len(result.calls)} repeats."
    )
    yield Table(
        ("Labels", "MCC", "MCC, training labels shuffled", "Predictability (Cohen's d)", "Slope"),
        [
            (name, *map(number, (run.mcc, run.shuffled_mcc, run.predictability, run.slope)))
            for name, run, _ in _runs(result)
        ],
    )
    yield Table(
        ("Band", "Share of patients", "Mean confidence", "MCC"),
        [(b.band, *map(number, (b.share, b.confidence, b.mcc))) for b in result.model.bands],
    )
    if result.survival:
        yield Heading(3, "Survival by confidence")
        yield Paragraph(
            "Confident calls of a good outcome should do best, and of a poor one worst."
        )
        for name, curves in result.survival.items():
            yield survival_plot(f"{result.cohort}: {name}", curves)
        for name, curves in result.survival.items():
            yield from pairwise(name, curves)
    if result.duplicates:
        yield Heading(3, "Samples on both sides of the split")
        yield Table(
            ("Training", "Validation (left out)", "Evidence", "Labels conflict"),
            [
                (d.first, d.second, "; ".join(d.evidence), d.labels_conflict)
                for d in result.duplicates
            ],
        )
    header = ("Sample", "Outcome", "Majority call", "Mean confidence", "Band")
    rows = [(p.sample, p.outcome, p.call, number(p.confidence), p.band) for p in result.patients]
    yield Folded("Each validation patient", [Table(header, rows)])
    yield from not_computed(result.model.not_computed | result.not_computed)


def _bands(result: Confidence, axes: Axes) -> None:
    axes.axhline(0, linestyle=":", color=GREY)
    for name, run, colour in _runs(result):
        if points := [(band.confidence, band.mcc) for band in run.bands if band.mcc is not None]:
            axes.plot(*zip(*points, strict=True), "o-", color=colour, label=name)
    axes.set(xlim=(0.48, 1.02))


def _slopes(results: list[Confidence], axes: Axes) -> None:
    """Shao et al. found that the more predictable an endpoint is, the more confidence matters."""
    points = {}
    for result in results:
        for name, run, colour in _runs(result):
            if run.predictability is not None and run.slope is not None:
                points[result.cohort, name] = run.predictability, run.slope
                label = name if result is results[0] else None
                axes.plot(run.predictability, run.slope, "o", color=colour, label=label)
    if len({d for d, _ in points.values()}) > 2:
        line = stats.linregress(*zip(*points.values(), strict=True))
        label = f"r = {line.rvalue:.2f}, over {len(points)} endpoints"
        axes.axline((0, line.intercept), slope=line.slope, color=GREY, lw=0.8, label=label)
