"""The resampling loops, one model at a time in scikit-learn: an oracle, and a timed peer."""

import warnings

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.metrics import balanced_accuracy_score, matthews_corrcoef
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from statsmodels.discrete.discrete_model import Probit


def best_genes(x, y, count):
    return np.argsort(-np.nan_to_num(f_classif(x, y)[0]))[:count]


def knn(train, y, test):
    return KNeighborsClassifier(5).fit(train, y).predict_proba(test)[:, 1]


def centroid(train, y, test):
    r = np.corrcoef(test, [train[y].mean(axis=0), train[~y].mean(axis=0)])[:-2, -2:]
    return (1 + r[:, 0]) / (2 + r.sum(axis=1))


def repeated_fits(train, labels, fitted, test, classifier):
    """Each repeat's support for class 1, by patient."""
    support = []
    for y, rows in zip(labels, fitted, strict=True):
        top = best_genes(train[rows], y[rows], 100)
        scale = StandardScaler().fit(train[rows][:, top]).transform
        x, held, new = (scale(part[:, top]) for part in (train[rows], train[~rows], test))
        merit = {
            g: matthews_corrcoef(y[~rows], classifier(x[:, :g], y[rows], held[:, :g]) > 0.5)
            for g in (5, 10, 20, 50, 100)
        }
        g = max(merit, key=lambda count: round(merit[count], 12))
        support.append(classifier(x[:, :g], y[rows], new[:, :g]))
    return np.array(support)


def random_lines(panel, labels, patients, y, genes):
    accuracies = []
    for row in labels:
        lines, sensitive = panel[row != 0], row[row != 0] > 0
        top = best_genes(lines, sensitive, genes)
        pca = PCA(1).fit(lines[:, top])
        own, new = (pca.transform(part[:, top])[:, 0] for part in (lines, patients))
        if own[sensitive].mean() < own[~sensitive].mean():
            own, new = -own, -new
        if own[sensitive].min() > own[~sensitive].max():
            calls = new > (own[sensitive].min() + own[~sensitive].max()) / 2
        else:
            with warnings.catch_warnings(action="ignore"):
                probit = Probit(sensitive * 1.0, np.c_[np.ones(len(own)), own]).fit(disp=False)
            calls = probit.predict(np.c_[np.ones(len(new)), new]) > 0.5
        accuracies.append(balanced_accuracy_score(y, calls))
    return np.array(accuracies)
