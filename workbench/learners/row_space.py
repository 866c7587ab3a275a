"""A large, wide table in as many columns as it has rows, on which a ridge gives the same fit."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.learners.rows import EncodedRows

FEWEST_CELLS = 1_000_000
JITTER = 1e-11  # centred or repeated rows would leave their inner products with no Cholesky factor


@dataclass(frozen=True, eq=False)
class RowSpace:
    """`rows` have the inner products of the `wide` ones. They are the table itself, where little would be saved."""

    rows: EncodedRows
    wide: np.ndarray | None = None

    @classmethod
    def of(cls, rows: EncodedRows) -> "RowSpace":
        if rows.x.shape[1] < 2 * len(rows) or rows.x.size < FEWEST_CELLS:
            return cls(rows)
        products = rows.x @ rows.x.T
        products[np.diag_indices(len(rows))] += JITTER * (products.trace() or 1)
        return cls(replace(rows, x=np.linalg.cholesky(products)), rows.x)

    def of_columns(self, weights: np.ndarray) -> np.ndarray:
        """Weights for the table's own columns that give the same scores, at the same penalty."""
        return weights if self.wide is None else self.wide.T @ np.linalg.solve(self.rows.x.T, weights)
