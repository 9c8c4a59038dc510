"""Made-up patients, expression and cell lines."""

import numpy as np
import pandas as pd


def patients(n=160, effect=1.5, seed=0, first=1):
    """A high score goes with response, long survival and much shrinkage."""
    rng = np.random.default_rng(seed)
    score, age = rng.normal(size=n), rng.normal(55, 10, n).round()
    merit = effect * score - (age - 55) / 15
    relapse = rng.exponential(900 * np.exp(merit / 2))
    follow_up = rng.uniform(400, 3000, n)
    columns = {
        "score": score,
        "response": (merit + rng.logistic(size=n) > 0.5).astype(int),
        "rfs_days": np.minimum(relapse, follow_up).round(),
        "rfs_event": (relapse <= follow_up).astype(int),
        "shrinkage": (merit + rng.normal(size=n)).round(2),
        "age_years": age,
        "sex": rng.choice(["female", "male"], n),
        "centre": rng.choice(["North", "South"], n),
    }
    return pd.DataFrame(columns, [f"GSM{first + i}" for i in range(n)])


def expression(table, genes=200, seed=0):
    """Ten genes follow the score, five follow sex, and every gene is shifted by the centre."""
    rng = np.random.default_rng([seed, 1])
    values = rng.normal(8, 1, (genes, len(table)))
    values[:10] += 1.5 * np.outer([1, -1] * 5, table.score)
    values[10:15] += 4 * np.outer([1, -1, 1, -1, 1], table.sex == "male")
    values += np.outer(rng.normal(0, 0.5, genes), table.centre == "North")
    return pd.DataFrame(values.round(3), [f"G{i}" for i in range(genes)], table.index)


def cell_lines(lines=30, genes=200):
    """A panel in which the same ten genes follow sensitivity, and its -log10 GI50."""
    table = patients(lines, seed=7).assign(sex="female", centre="South")
    table.index = [f"LINE-{i}" for i in range(lines)]
    return expression(table, genes, seed=7), (6 + table.score / 2).to_frame("gi50")
