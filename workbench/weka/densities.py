"""NaiveBayes's two estimates of a number's density within a class. Both round it to a step, and take an area."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.fitted import Fitted

USUAL_STEP = 0.01
LEAST_KERNEL_STEP = 1e-6
ROOT_HALF = math.sqrt(0.5)
STRIDE = 32  # centres visited at once
_erf, _erfc = np.frompyfunc(math.erf, 1, 1), np.frompyfunc(math.erfc, 1, 1)


@dataclass(frozen=True, eq=False)
class Normals(Fitted, kind="weka-normals"):
    """`means` and `deviations` are predictors × classes. `lone` says that some mean is one patient's value."""

    steps: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    lone: bool

    def of(self, values: np.ndarray) -> np.ndarray:
        """Rows × predictors × classes. Where the value is missing, the answer means nothing."""
        steps = self.steps[:, None]
        apart = _rounded(np.nan_to_num(values), self.steps)[:, :, None] - self.means
        return _area(apart, steps, self.deviations) / steps

    def holds_patients(self) -> bool:
        return self.lone


@dataclass(frozen=True, eq=False)
class Kernels(Fitted, kind="weka-kernels"):
    """A Gaussian at each distinct value. Those of predictor `i` and class `k` are run `i × classes + k` of `edges`."""

    steps: np.ndarray
    edges: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    deviations: np.ndarray

    def of(self, values: np.ndarray) -> np.ndarray:
        """As for Normals."""
        classes = self.deviations.shape[1]
        rounded, found = _rounded(np.nan_to_num(values), self.steps), np.empty((*values.shape, classes))
        for column, step in enumerate(self.steps):
            distinct, places = np.unique(rounded[:, column], return_inverse=True)
            for index, deviation in enumerate(self.deviations[column]):
                run = slice(self.edges[column * classes + index], self.edges[column * classes + index + 1])
                density = _kernel_density(distinct, self.centres[run], self.weights[run], step, deviation)
                found[:, column, index] = density[places]
        return found

    def holds_patients(self) -> bool:
        return len(self.centres) > 0


def fit_normals(values: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int) -> Normals:
    steps = _steps(values)
    means, deviations = np.zeros((2, values.shape[1], classes))
    lone = False
    for index in range(classes):
        own = _rounded(values[y == index], steps)
        heft = np.where(np.isnan(own), 0, weights[y == index, None])
        own = np.nan_to_num(own)
        total, first, second = heft.sum(axis=0), (own * heft).sum(axis=0), (own * own * heft).sum(axis=0)
        total[total == 0] = 1
        means[:, index] = first / total
        deviations[:, index] = np.fmax(np.sqrt(np.abs(second - means[:, index] * first) / total), steps / 6)
        lone |= bool((np.count_nonzero(heft, axis=0) == 1).any())
    return Normals(steps, means, deviations, lone)


def fit_kernels(values: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int) -> Kernels:
    steps = np.maximum(_steps(values), LEAST_KERNEL_STEP)
    deviations = np.repeat(steps[:, None] / 6, classes, axis=1)
    centres: list[np.ndarray] = [np.empty(0)]
    hefts = centres.copy()
    for column, rounded in enumerate(_rounded(values, steps).T):
        for index in range(classes):
            rows = (y == index) & (weights > 0) & ~np.isnan(rounded)
            distinct, places = np.unique(rounded[rows], return_inverse=True)
            centres.append(distinct)
            hefts.append(np.bincount(places, weights[rows]))
            if len(distinct):
                spread = np.ptp(distinct) / math.sqrt(hefts[-1].sum())
                deviations[column, index] = max(spread, deviations[column, index])
    edges = np.cumsum([len(each) for each in centres])
    return Kernels(steps, edges, np.concatenate(centres), np.concatenate(hefts), deviations)


def _steps(values: np.ndarray) -> np.ndarray:
    """The mean gap between each column's distinct values."""
    gaps = np.nan_to_num(np.diff(np.sort(values, axis=0), axis=0, prepend=np.nan))
    counts = np.count_nonzero(gaps, axis=0)
    # cumsum adds in order, and the last bit decides which way a value on a half is rounded.
    return np.where(counts > 0, np.cumsum(gaps, axis=0)[-1] / np.maximum(counts, 1), USUAL_STEP)


def _rounded(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.rint(values / steps) * steps


def _area(apart: np.ndarray, step: np.ndarray | float, deviation: np.ndarray | float) -> np.ndarray:
    # Far above the mean this cancels to 0, and Weka's results rest on that.
    return _normal_integral((apart + step / 2) / deviation) - _normal_integral((apart - step / 2) / deviation)


def _normal_integral(z: np.ndarray) -> np.ndarray:
    """Φ, in the steps of Cephes's `ndtr`. Importing SciPy's takes longer than a whole run of NaiveBayes."""
    x = z * ROOT_HALF
    near, integral = np.abs(x) < ROOT_HALF, np.empty(x.shape)
    integral[near] = 0.5 + 0.5 * _erf(x[near]).astype(float)
    tails = 0.5 * _erfc(np.abs(x[~near])).astype(float)
    integral[~near] = np.where(x[~near] > 0, 1 - tails, tails)
    return integral


def _kernel_density(
    values: np.ndarray, centres: np.ndarray, weights: np.ndarray, step: float, deviation: float
) -> np.ndarray:
    """Each value walks up the centres and then down, for as long as those that it has not visited could matter."""
    if not len(centres):
        return _area(values, step, deviation)
    from scipy.special import ndtr  # here there are many areas to a value, which repays the import

    total, start = weights.sum(), np.searchsorted(centres, values)
    sums, visited = np.zeros((2, len(values)))
    for way, first in ((1, start), (-1, start - 1)):
        walking, walked = np.arange(len(values)), 0
        while len(walking):
            places = first[walking, None] + way * (walked + np.arange(STRIDE))
            inside = (places >= 0) & (places < len(centres))
            heft = np.where(inside, weights.take(places, mode="clip"), 0)
            apart = centres.take(places, mode="clip") - values[walking, None]
            areas = ndtr((apart + step / 2) / deviation) - ndtr((apart - step / 2) / deviation)
            so_far, seen = _running(sums[walking], areas * heft), _running(visited[walking], heft)
            ends = ~inside | (areas * (total - seen) < 0.01 * so_far)
            ended = ends.any(axis=1)
            last = np.arange(len(walking)), np.where(ended, ends.argmax(axis=1), -1)
            sums[walking], visited[walking] = so_far[last], seen[last]
            walking, walked = walking[~ended], walked + STRIDE
    return sums / (total * step)


def _running(start: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.cumsum(np.column_stack([start, terms]), axis=1)[:, 1:]
