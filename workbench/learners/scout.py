"""One quick net, fitted only to learn which inputs matter and whether some extra ones help."""

from dataclasses import dataclass

import numpy as np

from workbench.learners.rows import EncodedRows, Inner
from workbench.learners.solvers.committee import Recipe, train_committee
from workbench.learners.solvers.net import Net

RECIPE = Recipe(hidden=(32,), activation="relu", rate=0.01, penalty=0.5, batch=64, epochs=30, patience=3)
MOST_SLOPE_ROWS = 1_000
LEAST_FACTOR = 0.05  # of the largest, so that no input is lost to a rough estimate


@dataclass(frozen=True, eq=False)
class Scout:
    """`loss` is on the rows held out. `factors` has one an input, and leaves the inputs' summed variance as it was."""

    loss: float
    factors: np.ndarray

    @classmethod
    def of(cls, inner: Inner, seed: int) -> "Scout":
        trained = train_committee([inner], RECIPE, seed)
        return cls(float(trained.losses[trained.epochs - 1, 1]), _factors(trained.nets[0], inner.rows))


def _factors(net: Net, rows: EncodedRows) -> np.ndarray:
    """The root of each input's root mean square slope. The slope itself would all but drop the weaker inputs."""
    x = rows.x[:: 1 + len(rows) // MOST_SLOPE_ROWS]
    active = (net.activations(x) > 0).astype(float)
    first, last = net.weights
    last = last - last.mean(axis=1, keepdims=True) if last.shape[1] > 1 else last  # only classes' differences count
    squares = np.maximum(np.vecdot(first @ ((active.T @ active) * (last @ last.T)), first), 1e-300)
    factors, variances = np.maximum((squares / squares.max()) ** 0.25, LEAST_FACTOR), x.var(axis=0) + 1e-12
    return factors * np.sqrt(variances.sum() / (variances @ factors**2))
