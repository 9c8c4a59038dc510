"""Running one method over a manifest's cohorts, and writing what it found."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, Self, TypeVar

import msgspec
from msgspec import Struct

from curator import __version__
from curator.evaluate.cohorts import Cohort
from curator.evaluate.outcomes import outcome_columns
from curator.evaluate.scores.pooling import Pooled
from curator.evaluate.stats.estimates import NotApplicable, NotComputable
from curator.export.genes import UnknownMeasureError
from curator.export.manifest.package import file_hash
from curator.model.errors import CuratorError
from curator.model.text import counted, listed

Method = Literal["scores", "confidence", "signature"]

CHOICES: dict[Method, list[str]] = {
    "scores": [
        "A score is never flipped: its direction is declared beforehand.",
        "Each analysis uses the patients who have its values; compared models use the same ones.",
        "AUC intervals and comparisons are DeLong's. Wilcoxon's P is the normal approximation.",
        "Better than chance means an AUC interval that starts at 0.5 or above; for other outcomes, "
        "a two-sided P under 0.05 in the declared direction. With under 30 events, or a quarter "
        "of the scores tied, a one-sided permutation P of 0.025 or less is needed too.",
        "Ratios are per standard deviation (SD) of the score within the cohort, with Wald "
        "intervals. The C-index is Harrell's, and proportional hazards have a score test.",
        "At a milestone, patients are weighted for censoring, and predictive values are "
        "Kaplan-Meier estimates.",
        "Pooling is by DerSimonian and Laird's random effects, with a t prediction interval. "
        "Interactions have likelihood ratio tests, with P not adjusted for their number.",
        "Added value is the score's Wald or t test, or a likelihood ratio test under separation. "
        "A combined score is compared with the clinical model by the paired DeLong test.",
        "Proportions have Clopper-Pearson intervals; a joint region is two at level √0.95.",
        "Cox models use Efron's ties. The owner's terms are refitted by backward AIC.",
        "ComBat is parametric, and protects no covariate.",
    ],
    "confidence": [
        "Counts are thinned to one depth before they are taken per million.",
        "Genes are ranked by pooled-variance t, and standardised on the fitting rows alone.",
        "Each repeat keeps 5, 10, 20, 50 or 100 genes, by MCC on its held-out training rows.",
        "kNN has 5 Euclidean neighbours, ties by row order. A centroid's similarity is (1 + r)/2.",
        "Confidence is the larger similarity's share: low up to 0.6, high above 0.8.",
        "An MCC that cannot be computed counts as 0 in ranking and in Cohen's d, and nowhere else.",
        "The slope is over every band that has an MCC, at its mean confidence. MCC is said to rise "
        "only if each band beats the last and, in models of the whole training set, the slope's "
        "bootstrap interval is above 0.",
        "The negative control has new random labels in every repeat.",
        "Better than chance means a higher MCC than on random labels, and a one-sided Wilcoxon P "
        "under 0.05 for the validation patients' scores from models of the whole training set.",
    ],
    "signature": [
        "Lines are cut strictly at the tertiles, and each group needs 3.",
        "Across platforms, a gene is its probe of highest mean.",
        "Components come from the chosen lines alone, with genes centred and not scaled.",
        "Lines that separate completely are cut midway, with no probabilities.",
        "P is (1 + random draws at least as good) / (1 + draws).",
    ],
}


class _OfACohort(Protocol):
    verdict: str
    left_out: dict[str, list[str]]


Result = TypeVar("Result", bound=_OfACohort)


class Evaluation(Struct, Generic[Result]):
    """What one method found on a whole manifest."""

    method: Method
    version: str
    cohorts: list[Result]
    failed: dict[str, str]  # the reason, by cohort
    notes: list[str]
    settings: dict[str, Any]
    choices: list[str]  # our rules where the paper gives none
    pooled: Pooled | None = None

    def saved(self, folder: str | Path | None) -> Self:
        """Write the JSON, the report and its figures into `folder`, if there is one."""
        if folder is not None:
            from curator.evaluate.report import write_report  # matplotlib is slow to import

            write_report(self, Path(folder))
        return self


def run(
    method: Method,
    cohorts: list[Cohort],
    analyse: Callable[[Cohort], tuple[Cohort, Result]],
    settings: dict[str, Any],
    notes: list[str],
) -> Evaluation[Result]:
    """Analyse each cohort, and raise if none gives a result.

    `analyse` gives the cohort as it used it, and its result.
    """
    results, failed, skipped, unconfirmed = [], {}, {}, []
    for cohort in cohorts:
        try:
            used, result = analyse(cohort)
        except NotApplicable as reason:
            skipped[cohort.name] = str(reason)
        except (NotComputable, UnknownMeasureError) as reason:
            failed[cohort.name] = str(reason)
        else:
            result.left_out = used.left_out | result.left_out
            _count_lacking_endpoint(cohort, settings["outcome"], result)
            results.append(result)
            if "unconfirmed" in used.patients and used.patients["unconfirmed"].notna().any():
                unconfirmed.append(cohort.name)
        gc.collect(0)  # statsmodels' fits refer to themselves, and would pile up with their data
    if not results:
        raise CuratorError("\n".join(f"{name}: {why}" for name, why in (failed | skipped).items()))
    if unconfirmed:
        notes.append(
            f"There are values that no curator has confirmed in {listed(unconfirmed, 30)}."
        )
    for why in dict.fromkeys(skipped.values()):
        notes.append(f"Skipped {listed((n for n in skipped if skipped[n] == why), 30)}: {why}.")
    settings = msgspec.to_builtins(settings | {"manifest": cohorts[0].manifest.id})
    return Evaluation(method, __version__, results, failed, notes, settings, CHOICES[method])


def _count_lacking_endpoint(cohort: Cohort, outcome: str | None, result: _OfACohort) -> None:
    """A cohort was selected on its primary endpoint, so it may lack patients who have another."""
    if not outcome or outcome == cohort.endpoint or not (lacking := cohort.lacking_endpoint()):
        return
    result.left_out[f"not exported for having no {cohort.endpoint}"] = lacking
    result.verdict += (
        f" The manifest lacks {counted(len(lacking), 'patient')} with no {cohort.endpoint}, who "
        f"may have this outcome: to include them, run `curator cohort {cohort.accession} "
        f"--endpoint {outcome_columns(outcome)[0]}` and export again."
    )


def fingerprints(**files: str | Path | None) -> dict[str, object]:
    """The name and checksum of each input that was given, for the settings."""
    paths = {role: Path(file) for role, file in files.items() if file}
    return {role: {"file": path.name, "hash": file_hash(path)} for role, path in paths.items()}
