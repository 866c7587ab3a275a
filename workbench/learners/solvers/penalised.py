"""Linear scores over any features, with a ridge penalty that is tuned on inner splits.

This is all of logistic and linear regression, the RBF network's output layer, and the SVM on landmarks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.data.responses import Response
from workbench.learners.rows import MANY_ROWS, EncodedRows, Inner
from workbench.learners.solvers.descent import BLOCK, LOG_LOSS, SQUARED_ERROR, descend, workspace
from workbench.learners.tuning import CLEARLY_WORSE, Trial

Features = Callable[[np.ndarray], np.ndarray]

ROWS_AT_ONCE = 4 * BLOCK
ROWS_FOR_AXES, MOST_ROWS_FOR_AXES = 1_200, 3_000  # the second for a table with more columns than rows
WORSE_IN_ONE_SPLIT = 1.15  # one split is too noisy to give up on as soon as several
MOST_AXES = 1_500  # finding more would cost more than it saves
# In loss a row. Many outputs make each step dear and the last steps many, so they stop sooner.
TUNING_TOLERANCE, FINAL_TOLERANCE, ROWS_COUNTED, OUTPUTS_COUNTED = 1e-4, 1e-5, 3_000, 8


@dataclass(frozen=True)
class Loss:
    """One of descent's losses. Errors within `margin` of a numeric outcome cost nothing.

    With a `corner`, a squared loss holds only for errors under it, and larger ones cost their size. A `balanced`
    loss counts every class the same in all.
    """

    kind: int
    margin: float = 0.0
    corner: float = 0.0
    balanced: bool = False

    @classmethod
    def usual(cls, response: Response) -> "Loss":
        return cls(SQUARED_ERROR if response.numeric else LOG_LOSS)


@dataclass(frozen=True, eq=False)
class Basis:
    """Rows' features, centred and turned onto their principal axes, where descent needs few steps.

    Turning does not change a ridge penalty. `squares` has each axis's sum of squares.
    """

    rows: EncodedRows
    blocks: np.ndarray
    squares: np.ndarray
    centre: np.ndarray
    axes: np.ndarray | None

    @classmethod
    def of(cls, rows: EncodedRows, features: Features = np.asarray, whitening: np.ndarray | None = None) -> "Basis":
        """With `whitening`, the penalty falls on the weights of `features @ whitening`."""
        few = len(rows) <= max(ROWS_FOR_AXES, min(rows.x.shape[1], MOST_ROWS_FOR_AXES))
        some = features(rows.x if few else rows.x[np.linspace(0, len(rows) - 1, ROWS_FOR_AXES).astype(int)])
        centre = some.mean(axis=0)
        some = some - centre
        axes = whitening
        if min(some.shape) <= MOST_AXES:
            # A direction in which a sample of the rows does not vary may matter to the rest.
            turn = principal_axes(some if whitening is None else some @ whitening, complete=not few)
            axes = turn if whitening is None else whitening @ turn
        used = len(centre) if axes is None else axes.shape[1]
        single = None if axes is None else axes.T.astype(np.float32)
        blocks = np.zeros((-(-len(rows) // BLOCK), used // 4 * 4 + 4, BLOCK), np.float32)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            centred = some[part] if few else features(rows.x[part].astype(np.float32)) - centre.astype(np.float32)
            turned = in_blocks(centred.T if single is None else single @ centred.astype(np.float32, copy=False).T)
            blocks[start // BLOCK : start // BLOCK + len(turned), :used] = turned
        blocks[:, -1] = 1
        return cls(rows, blocks, np.vecdot(blocks, blocks).sum(axis=0, dtype=np.float64), centre, axes)

    def solve(self, loss: Loss, penalty: float, tolerance: float = FINAL_TOLERANCE) -> tuple[np.ndarray, np.ndarray]:
        """The weights (features × outputs) and intercepts that minimise the summed loss + penalty × |weights|² / 2."""
        weights = self.rows.weights[None]
        point = self._descend(loss, weights, 0 * weights, np.array([penalty]), tolerance)[0]
        point = point.reshape(len(self.rows.targets), -1).T
        slopes = point[: len(self.centre)] if self.axes is None else self.axes @ point[: self.axes.shape[1]]
        return slopes, point[-1] - self.centre @ slopes

    def solve_as_tuned(self, loss: Loss, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """A large set stops where its inner fits did. Going on is slow, and outruns the scores that were calibrated."""
        return self.solve(loss, penalty, TUNING_TOLERANCE if len(self.rows) > MANY_ROWS else FINAL_TOLERANCE)

    def held_out(self, inner: Inner, loss: Loss, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The held-out loss and scores at each penalty, as far as they were worth trying."""
        held = self.rows.weights * inner.held_out
        _, losses, scores = self._descend(loss, inner.training_weights, held, penalties.copy(), TUNING_TOLERANCE)
        return losses, scores[:, :, inner.scored]

    def _descend(
        self, loss: Loss, weights: np.ndarray, held: np.ndarray, penalties: np.ndarray, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        outputs, splits = len(self.rows.targets), len(weights)
        problem = self.blocks, self.squares, in_blocks(self.rows.targets), loss.kind, loss.margin, loss.corner
        both = np.vstack([weights, held]) * self.rows.costs(loss.balanced)
        both = np.ascontiguousarray(in_blocks(both).transpose(1, 0, 2))
        points, losses = np.zeros((splits, outputs * len(self.squares))), np.empty(len(penalties))
        scores = np.zeros((len(penalties), outputs, len(self.blocks) * BLOCK), np.float32)
        give_up = CLEARLY_WORSE if splits > 1 else WORSE_IN_ONE_SPLIT
        tolerance *= min(len(self.rows), ROWS_COUNTED) * min(outputs, OUTPUTS_COUNTED)
        work = workspace(len(self.blocks), outputs, len(self.squares))
        trained = both[:splits, : np.flatnonzero(weights.any(axis=0)).max(initial=0) // BLOCK + 1].copy()
        tried = descend(problem, trained, both[splits:], penalties, tolerance, give_up, points, losses, scores, work)
        return points, losses[:tried], scores[:tried]


def try_penalties(
    splits: list[Inner], basis_of: Callable[[EncodedRows], Basis], loss: Loss, penalties: np.ndarray
) -> Trial:
    """`penalties` run from strong to weak."""
    paths, tried = [], len(penalties)
    for inner in splits:
        paths.append(basis_of(inner.rows).held_out(inner, loss, penalties[:tried]))
        tried = len(paths[-1][0])
    totals = np.sum([losses[:tried] for losses, _ in paths], axis=0)
    best = int(np.argmin(totals))
    scores = np.hstack([scores[best] for _, scores in paths], dtype=np.float64)
    return Trial(float(penalties[best]), float(totals[best]), scores)


def principal_axes(centred: np.ndarray, complete: bool = False) -> np.ndarray:
    """Orthonormal columns that span the rows. `complete` keeps those of no variance, unless the table is wide."""
    wide = centred.shape[1] > len(centred)
    values, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = values > max(values.max(initial=0) * 1e-13, 1e-20)
    return centred.T @ (vectors[:, kept] / np.sqrt(values[kept])) if wide else vectors[:, kept | complete]


def in_blocks(lines: np.ndarray) -> np.ndarray:
    """Lines × rows as blocks × lines × BLOCK, in single precision and padded with zeros."""
    padded = np.zeros((len(lines), -(-lines.shape[1] // BLOCK), BLOCK), np.float32)
    padded.reshape(len(lines), padded.shape[1] * BLOCK)[:, : lines.shape[1]] = lines
    return np.ascontiguousarray(padded.transpose(1, 0, 2))
