"""From chosen genes to a call: principal components of the training lines, then a probit."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats

from curator.evaluate.stats.calls import balanced_accuracy
from curator.evaluate.stats.estimates import Array
from curator.evaluate.stats.genes import GeneRanker


@dataclass(frozen=True)
class Predictor:
    """A fitted signature, for samples by chosen genes. It has no `probit` if the lines separate."""

    means: Array
    loadings: Array  # components by genes; the first is the one that predicts
    variance_share: float
    probit: tuple[float, float] | None
    midpoint: float

    def project(self, samples: Array) -> Array:
        return np.asarray((samples - self.means) @ self.loadings.T)

    def calls(self, samples: Array) -> Array:
        intercept, slope = self.probit or (-self.midpoint, 1)
        return intercept + slope * self.project(samples)[:, 0] > 0

    def probabilities(self, samples: Array) -> Array | None:
        if self.probit is None:
            return None
        return np.asarray(
            stats.norm.cdf(self.probit[0] + self.probit[1] * self.project(samples)[:, 0])
        )


def train(lines: Array, sensitive: Array) -> Predictor:
    """Fit a predictor on the cell lines alone, with no patient's values."""
    return _predictor(lines, sensitive, *_components(lines))


def train_with_leak(lines: Array, sensitive: Array, patients: Array) -> Predictor:
    """Repeat the published mistake, in which the patients help to form the components."""
    means, loadings, shares = _components(np.r_[lines, patients])
    t = GeneRanker((lines - means) @ loadings[:3].T).t(np.where(sensitive, 1, -1)[None])[0]
    order = np.argsort(-np.abs(t))
    return _predictor(lines, sensitive, means, loadings[order], shares[order])


def draw_lines(lines: int, sensitive: int, resistant: int, draws: int, seed: int) -> Array:
    """Random labels, a row for each draw: 1 for sensitive, -1 for resistant, 0 for neither."""
    labels = np.repeat((1, -1, 0), (sensitive, resistant, lines - sensitive - resistant))
    return np.random.default_rng(seed).permuted(np.tile(labels, (draws, 1)), axis=1)


def accuracies(
    panel: Array, labels: Array, patients: Array, y: Array, genes: int, weights: Array | None = None
) -> Array:
    """The balanced accuracy that each labelling of the panel gives, gene choice included."""
    calls = []
    for row, chosen in zip(labels, GeneRanker(panel).top(labels, genes), strict=True):
        drawn = row != 0
        calls.append(train(panel[:, chosen][drawn], row[drawn] > 0).calls(patients[:, chosen]))
    return balanced_accuracy(y, np.array(calls), weights)


def _components(samples: Array) -> tuple[Array, Array, Array]:
    means = samples.mean(axis=0)
    _, singular, loadings = np.linalg.svd(samples - means, full_matrices=False)
    return means, loadings, singular**2 / np.sum(singular**2)


def _predictor(
    lines: Array, sensitive: Array, means: Array, loadings: Array, shares: Array
) -> Predictor:
    scores = (lines - means) @ loadings[:2].T
    signs = np.where(scores[sensitive].mean(axis=0) < scores[~sensitive].mean(axis=0), -1, 1)
    first = scores[:, 0] * signs[0]
    lowest, highest = first[sensitive].min(), first[~sensitive].max()
    probit = None
    if lowest < highest:
        from statsmodels.discrete.discrete_model import Probit  # no other method needs it

        with warnings.catch_warnings(action="ignore"):  # of probabilities close to 0 or 1
            model = Probit(sensitive.astype(float), np.c_[np.ones(len(first)), first])
            intercept, slope = model.fit(disp=False, maxiter=100, skip_hessian=True).params.tolist()
        probit = intercept, slope
    oriented = loadings[:2] * signs[:, None]
    return Predictor(means, oriented, float(shares[0]), probit, float(lowest + highest) / 2)
