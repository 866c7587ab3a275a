"""Generated tables of patients."""

import numpy as np
import pandas as pd


def patients(rows: int, columns: int = 12, classes: int = 2, seed: int = 0) -> pd.DataFrame:
    """Correlated measurements, some skewed and some missing, with a category in every fifth column.

    The outcome, in the last column, depends on up to eight of them through straight, curved and joint effects.
    """
    rng = np.random.default_rng(seed)
    latent = 0.8 * rng.normal(size=(rows, columns)) + 0.6 * rng.normal(size=(rows, 1))
    causes = latent[:, :8]
    terms = np.column_stack([causes, causes[:, 0] ** 2 - 1, causes[:, 1] * causes[:, 2]])
    scores = terms @ rng.normal(scale=0.45, size=(terms.shape[1], classes)) + rng.gumbel(size=(rows, classes))
    table = {}
    for index, values in enumerate(latent.T):
        if index % 5 == 4:
            table[f"grade_{index}"] = pd.Categorical.from_codes(
                np.digitize(values, [-0.5, 0.7]), ["low", "mid", "high"]
            )
        else:
            measured = np.exp(values / 2) if index % 3 == 2 else 10 * values + 100
            table[f"marker_{index}"] = np.where(rng.random(rows) < 0.03 * (index % 4 == 3), np.nan, measured.round(3))
    labels = ["well", "ill"] if classes == 2 else [f"type {k + 1}" for k in range(classes)]
    return pd.DataFrame(table | {"outcome": pd.Categorical.from_codes(scores.argmax(axis=1), labels)})
