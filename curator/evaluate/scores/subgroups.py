"""A score within groups of patients, and whether its effect differs between them."""

from functools import partial

import pandas as pd
from msgspec import Struct

from curator.evaluate.outcomes import Outcome, term_label
from curator.evaluate.stats.association import Association, Score, association
from curator.evaluate.stats.estimates import NotComputable, Ratio, attempt, is_significant, p_text
from curator.evaluate.stats.regression import fit, likelihood_ratio_p


class Interaction(Struct, frozen=True):
    """A likelihood ratio test that the score's slope is the same in every group."""

    groups: list[str]
    p: float
    ratio: Ratio | None  # of two groups' ratios per standard deviation: the second over the first


class Subgroups(Struct, frozen=True):
    """Each group's ratio is per standard deviation of all the patients, so that they compare."""

    by: str
    groups: dict[str, Association | None]
    interaction: Interaction | None
    not_computed: dict[str, str]

    @property
    def verdict(self) -> str:
        if not self.interaction:
            why = self.not_computed[f"interaction with {self.by}"]
            why = why if self.groups else "no patient has a value of it"
            return f"Whether its effect differs by {term_label(self.by)} is unknown: {why}."
        differs = "differs" if is_significant(self.interaction.p) else "is not shown to differ"
        test = f"interaction {p_text(self.interaction.p)}"
        return f"Its effect {differs} by {term_label(self.by)} ({test})."


def subgroups(outcome: Outcome, score: Score, by: str, labels: "pd.Series[str]") -> Subgroups:
    labels = labels[labels.index.isin(outcome.among(score.known).index)]
    reasons: dict[str, str] = {}
    groups = {
        str(name): attempt(
            reasons, f"{by} {name}", partial(association, outcome.among(rows), score)
        )
        for name, rows in labels.groupby(labels).groups.items()
    }
    tested = labels[labels.isin([name for name, found in groups.items() if found])]
    test = attempt(reasons, f"interaction with {by}", partial(_interaction, outcome, score, tested))
    return Subgroups(by, groups, test, reasons)


def _interaction(outcome: Outcome, score: Score, labels: "pd.Series[str]") -> Interaction:
    if len(names := sorted(set(labels))) < 2:
        raise NotComputable("it needs two groups with enough events")
    outcome, values = outcome.among(labels.index), score.values
    z = ((values - values.mean()) / values.std())[labels.index]
    groups = pd.get_dummies(labels, drop_first=True, dtype=float)
    shared = groups.add_prefix("in ").assign(score=z)
    separate = fit(outcome, shared.join(groups.mul(z, axis=0).add_prefix("score in "))).model
    term, ratio = f"score in {names[1]}", None
    if len(names) == 2 and outcome.kind != "continuous" and separate.is_finite(term, 1):
        ratio = Ratio.of(separate.terms[term].value, separate.terms[term].se)
    return Interaction(names, likelihood_ratio_p(fit(outcome, shared).model, separate), ratio)
