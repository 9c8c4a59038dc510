"""What a method gives for a whole manifest."""

from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

Method = Literal["scores", "confidence", "signature"]
Result = TypeVar("Result")

CHOICES: dict[Method, list[str]] = {
    "scores": [
        "A score is never flipped: its direction is declared beforehand.",
        "Each analysis uses the patients who have its values; compared models use the same ones.",
        "AUC intervals and comparisons are DeLong's. Wilcoxon's P is the normal approximation.",
        "Better than chance means an AUC interval that starts at 0.5 or above; for other outcomes, "
        "a two-sided P under 0.05 in the declared direction.",
        "Added value is the score's Wald or t test, or a likelihood ratio test under separation. "
        "A combined score is compared with the clinical model by the paired DeLong test.",
        "Proportions have Clopper-Pearson intervals; a joint region is two at level √0.95.",
        "Cox models use Efron's ties. The owner's terms are refitted by backward AIC.",
        "ComBat is parametric, and protects no covariate.",
    ],
    "confidence": [
        "Genes are ranked by pooled-variance t, and standardised on the fitting rows alone.",
        "Each repeat keeps 5, 10, 20, 50 or 100 genes, by MCC on its held-out training rows.",
        "kNN has 5 Euclidean neighbours, ties by row order. A centroid's similarity is (1 + r)/2.",
        "Confidence is the larger similarity's share: low up to 0.6, high above 0.8.",
        "An MCC that cannot be computed counts as 0 in ranking and in Cohen's d, and nowhere else.",
        "The slope is over every band that has an MCC, at its mean confidence.",
        "Better than chance means a higher MCC than on random labels, and a one-sided Wilcoxon P "
        "under 0.05 for the share of repeats that call each validation patient positive.",
    ],
    "signature": [
        "Lines are cut strictly at the tertiles, and each group needs 3.",
        "Across platforms, a gene is its probe of highest mean.",
        "Components come from the chosen lines alone, with genes centred and not scaled.",
        "Lines that separate completely are cut midway, with no probabilities.",
        "P is (1 + random draws at least as good) / (1 + draws).",
    ],
}


class Evaluation(Struct, Generic[Result]):
    method: Method
    version: str
    cohorts: list[Result]
    failed: dict[str, str]  # the reason, by cohort
    notes: list[str]
    settings: dict[str, Any]
    choices: list[str]  # our rules where the paper gives none
