"""Solving one support vector machine. Any solver reaches Weka's answer, to within the tolerance of both."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.data.responses import response_for
from workbench.errors import WorkbenchError
from workbench.learners.rows import EncodedRows
from workbench.learners.solvers.smo import Dual

MOST_QUICK_ROWS = 2000
FINEST_QUICK_TOLERANCE = 1e-4  # the quick solver compares in single precision
LARGEST_QUICK_KERNEL = 1e4


def widest_margin(
    inputs: np.ndarray,
    later: np.ndarray,
    row_weights: np.ndarray,
    likeness: Callable[[np.ndarray], np.ndarray],
    for_libsvm: dict[str, Any],
    cost: float,
    tolerance: float,
) -> tuple[np.ndarray, float]:
    """Each row's signed weight, and the intercept. `likeness` gives the kernel between some rows and all of them.

    Importing libsvm takes longer than a whole small comparison, so it is kept for large and hard problems.
    """
    if len(later) <= MOST_QUICK_ROWS and tolerance >= FINEST_QUICK_TOLERANCE:
        gram = likeness(inputs)
        if gram.diagonal().max() <= LARGEST_QUICK_KERNEL:
            rows = EncodedRows(inputs, 1.0 * later[None], row_weights, np.arange(len(later)), response_for(2))
            dual = Dual(gram.astype(np.float32), rows, row_weights[None], squared=False, epsilon=0.0)
            scores = dual.solve(cost, tolerance)
            if np.allclose(scores, dual.solve(cost, tolerance), rtol=0, atol=1e-9):  # it did not run out of steps
                return dual.betas[0], float(dual.intercepts[0])

    from sklearn.svm import SVC

    solver = SVC(C=cost, tol=tolerance, random_state=0, **for_libsvm)
    try:
        solver.fit(likeness(inputs) if solver.kernel == "precomputed" else inputs, later, row_weights)
    except ValueError as error:
        raise WorkbenchError("SMO's kernel overflows on these rows. Use -N 0, or a smaller exponent.") from error
    weights = np.zeros(len(later))
    weights[solver.support_] = solver.dual_coef_[0]
    return weights, float(solver.intercept_[0])
