"""Chained imputation: each predictor's gaps are predicted from the other predictors, in turn and round after round."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.data.ranges import ranges_of
from workbench.data.responses import log_probabilities
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.fitted import Fitted
from workbench.steps.encode import MOST_LABELS
from workbench.steps.step import Transform

ROUNDS = 10
MOST_INPUTS = 40  # of one equation
MOST_TERMS = 1000
MOST_ROWS = 20_000
BLOCK_CELLS = 2**20
NUMBER = -1


@dataclass(frozen=True, eq=False)
class Terms(Fitted, kind="chained-terms"):
    """The predictors as the equations see them: a standardised term a number, and a term of 0 or 1 a label.

    Each array has an entry a term. `source` is its predictor, and `code` its label or NUMBER. A number is held within
    its `fences` (2 × terms), and what is filled in within its `usual` range. A `two_valued` one gets an end of that.
    """

    source: np.ndarray
    code: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    fences: np.ndarray
    usual: np.ndarray
    two_valued: np.ndarray

    @cached_property
    def owned(self) -> list[np.ndarray]:
        """Each predictor's terms."""
        return np.split(np.arange(len(self.source)), np.flatnonzero(np.diff(self.source)) + 1)

    def of(self, values: np.ndarray) -> np.ndarray:
        """NaN stands for a gap, and for a label that has no term."""
        picked = values[:, self.source]
        x = (np.clip(picked, *self.fences) - self.centre) / self.scale
        for own in self.owned:
            if self.code[own[0]] != NUMBER:
                marks = picked[:, own] == self.code[own]
                x[:, own] = np.where(marks.any(axis=1, keepdims=True), marks, np.nan)
        return x

    def estimated(self, own: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """One predictor's terms from its equations' scores. Until the last round is over, labels are chances."""
        if self.code[own[0]] == NUMBER:
            return np.clip(scores, *(self.usual[:, own] - self.centre[own]) / self.scale[own])
        return np.exp(log_probabilities(scores.T)).T

    def restored(self, own: np.ndarray, x: np.ndarray) -> np.ndarray:
        """One predictor's values from its terms."""
        if self.code[at := int(own[0])] != NUMBER:
            return self.code[own][x.argmax(axis=1)]
        (low, high), numbers = self.usual[:, at].tolist(), x[:, 0] * self.scale[at] + self.centre[at]
        return np.where(numbers > (low + high) / 2, high, low) if self.two_valued[at] else numbers


@dataclass(frozen=True, eq=False)
class Chained(Transform, kind="chained"):
    """Gaps begin at `start`. `weights` is terms × terms, with an equation a column. Only `columns` are filled."""

    terms: Terms
    start: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray
    columns: np.ndarray

    def apply(self, predictors: Predictors) -> Predictors:
        values = predictors.values.copy()
        rows, step = np.flatnonzero(np.isnan(values[:, self.columns]).any(axis=1)), BLOCK_CELLS // len(self.start)
        for first in range(0, len(rows), step):
            some = rows[first : first + step]
            values[some] = self._completed(values[some])
        return Predictors(values, predictors.columns)

    def _completed(self, values: np.ndarray) -> np.ndarray:
        x = self.terms.of(values)
        gaps = [(own, rows) for own in self.terms.owned if len(rows := np.flatnonzero(np.isnan(x[:, own[0]])))]
        x = np.where(np.isnan(x), self.start, x)
        for _ in range(ROUNDS):
            for own, rows in gaps:
                x[rows[:, None], own] = self.terms.estimated(own, x[rows] @ self.weights[:, own] + self.intercepts[own])
        for own, _ in gaps:
            if (source := self.terms.source[own[0]]) in self.columns:
                empty = np.flatnonzero(np.isnan(values[:, source]))
                values[empty, source] = self.terms.restored(own, x[empty[:, None], own])
        return values


def fit_chained(sample: Sample, columns: np.ndarray, seed: int) -> Chained | None:
    """None where no predictor varies. Every predictor gets an equation, since a new patient may lack any."""
    rows = np.flatnonzero(sample.row_weights > 0)
    if len(rows) > MOST_ROWS:
        rows = np.random.default_rng(seed).choice(rows, MOST_ROWS, replace=False)
    predictors, weights = sample.predictors.take(rows), sample.row_weights[rows]
    if (terms := _terms(predictors, weights)) is None:
        return None
    x = terms.of(predictors.values)
    known = ~np.isnan(x)
    start = weights @ np.where(known, x, 0) / (weights @ known)
    # The last column gives the sums and the count.
    x = np.column_stack([np.where(known, x, start), np.ones(len(x))])
    products, count = x.T * weights @ x, len(start)
    slopes, intercepts = np.zeros((count, count)), np.zeros(count)
    chain = [(own, _inputs(products, own), np.flatnonzero(~known[:, own[0]])) for own in terms.owned]

    def refit(own: np.ndarray, inputs: np.ndarray, gaps: np.ndarray) -> None:
        used = np.concatenate([inputs, own, [count]])
        lacking = x[np.ix_(gaps, used)]
        observed = products[np.ix_(used, used)] - lacking.T * weights[gaps] @ lacking
        equations = _regression if terms.code[own[0]] == NUMBER else _discriminant
        slopes[np.ix_(inputs, own)], intercepts[own] = equations(observed, len(inputs))

    for _ in range(ROUNDS):
        for own, inputs, gaps in chain:
            if len(gaps):
                refit(own, inputs, gaps)
                some = x[gaps]
                before = some[:, own].T * weights[gaps] @ some
                some[:, own] = terms.estimated(own, some[:, inputs] @ slopes[np.ix_(inputs, own)] + intercepts[own])
                products[own] += some[:, own].T * weights[gaps] @ some - before
                products[:, own], x[gaps[:, None], own] = products[own].T, some[:, own]
    for own, inputs, gaps in chain:
        if not len(gaps):
            refit(own, inputs, gaps)
    return Chained(terms, start, slopes, intercepts, columns)


def _terms(predictors: Predictors, weights: np.ndarray) -> Terms | None:
    ranges, found = ranges_of(predictors), []
    for at, (column, values) in enumerate(zip(predictors.columns, predictors.values.T, strict=True)):
        if column.labels is None and ranges.low[at] < ranges.high[at]:
            found.append((at, NUMBER))
        elif len(ranges.seen[at]) > 1:
            counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
            commonest = np.argsort(-counts, kind="stable")[: min(len(ranges.seen[at]), MOST_LABELS)]
            found += [(at, code) for code in np.sort(commonest)]
    if len(found) > MOST_TERMS:
        raise WorkbenchError(
            f"Chained imputation takes up to {MOST_TERMS:,} numbers and labels, and these predictors have "
            f"{len(found):,}. Put the step select before it, or use method=median."
        )
    if not found:
        return None
    source, code = np.array(found, np.int64).T.copy()
    fences = np.array(ranges.fences(np.array([column.date for column in predictors.columns])))[:, source]
    usual, values = np.array([ranges.low, ranges.high])[:, source], predictors.values[:, source]
    two_valued = ((values == usual[0]) | (values == usual[1]) | np.isnan(values)).all(axis=0)
    # In units of the usual range first, so that no square overflows.
    rough = Terms(source, code, usual[0], usual[1] - usual[0], fences, usual, two_valued)
    x = rough.of(predictors.values)
    shares = weights[:, None] * ~np.isnan(x)
    centre = np.average(np.nan_to_num(x), axis=0, weights=shares)
    spread = np.sqrt(np.average(np.nan_to_num(x - centre) ** 2, axis=0, weights=shares))
    return replace(rough, centre=rough.centre + centre * rough.scale, scale=np.maximum(spread, 1e-9) * rough.scale)


def _centred(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means, and the sums of products about them."""
    means = products[-1, :-1] / products[-1, -1]
    return means, products[:-1, :-1] - np.outer(means, products[-1, :-1])


def _inputs(products: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The other predictors' terms that correlate most with any of these."""
    sums, total = products[-1, :-1], products[-1, -1]
    spreads = np.sqrt(np.maximum(products.diagonal()[:-1] - sums**2 / total, 1e-12))
    correlations = (products[own, :-1] - np.outer(sums[own], sums) / total) / np.outer(spreads[own], spreads)
    strength = np.abs(correlations).max(axis=0)
    strength[own] = -1
    return np.sort(np.argsort(-strength, kind="stable")[: min(MOST_INPUTS, len(sums) - len(own))])


def _regression(products: np.ndarray, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression. A penalty of one for each input is the prior that together they explain half the variance."""
    means, scatter = _centred(products)
    slopes = np.linalg.solve(scatter[:inputs, :inputs] + inputs * np.eye(inputs), scatter[:inputs, inputs:])
    return slopes, means[inputs:] - means[:inputs] @ slopes


def _discriminant(products: np.ndarray, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Each label's log odds by linear discriminant analysis, with the same penalty."""
    sizes, total = products[-1, inputs:-1], products[-1, -1]
    means, scatter = _centred(products)
    # As if each label had one more, average patient, which tempers the mean of a rare label.
    offsets = scatter[:inputs, inputs:] / (sizes + 1)
    within = scatter[:inputs, :inputs] - offsets * sizes @ offsets.T
    slopes = np.linalg.solve((within + inputs * np.eye(inputs)) / total, offsets)
    return slopes, np.log(sizes) - ((means[:inputs, None] + offsets / 2) * slopes).sum(axis=0)
