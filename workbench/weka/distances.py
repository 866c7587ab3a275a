"""Weka's distances between rows, and each row's nearest others with all that tie.

Ties hang on the last bit, so the distances that decide are summed column by column, as Weka sums them. A matrix product
first rules out the rows that are clearly too far, a block of rows at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

CELLS_AT_ONCE = 2**19
FEWEST_AT_ONCE = 16  # a matrix product of fewer rows waits on memory
MOST_CODED_LABELS = 16  # beyond this, comparing labels is cheaper than a column for each
ROUNDING = 1e-12  # far more than a matrix product loses, as a share of its terms


@dataclass(frozen=True, eq=False)
class Near:
    """Pairs of a query and a point, by query and then nearest first. A Euclidean distance is left squared."""

    query: np.ndarray
    point: np.ndarray
    distance: np.ndarray

    def within(self, count: int) -> np.ndarray:
        """Which pairs are among their query's `count` nearest, or tie with the last of those."""
        first, end = (np.searchsorted(self.query, self.query, side) for side in ("left", "right"))
        return self.distance <= self.distance[np.minimum(first + count, end) - 1]

    def take(self, pairs: np.ndarray) -> "Near":
        return Near(self.query[pairs], self.point[pairs], self.distance[pairs])


@dataclass(frozen=True, eq=False)
class Search:
    """For each of `queries` among `points`. `low` and `width` have a row a query: the ranges by which it scales."""

    points: np.ndarray
    queries: np.ndarray
    is_category: np.ndarray
    low: np.ndarray
    width: np.ndarray
    power: int
    scaled: bool

    def nearest(self, count: int, skip_self: bool = False) -> Iterator[Near]:
        """Block after block of queries. With `skip_self` the queries are the points, and none finds itself."""
        count = min(count, len(self.points) - skip_self)
        if not count or not len(self.queries):
            return
        screen, step = _Screen(self), max(CELLS_AT_ONCE // len(self.points), FEWEST_AT_ONCE)
        for start in range(0, len(self.queries), step):
            rows = np.arange(start, min(start + step, len(self.queries)))
            rough, slack = screen.distances(rows)
            if skip_self:
                rough[rows - start, rows] = np.inf
            last = rough.min(axis=1) if count == 1 else np.partition(rough, count - 1, axis=1)[:, count - 1]
            query, point = np.divmod(np.flatnonzero(~(rough > (last + slack)[:, None])), len(self.points))
            if skip_self:
                query, point = query[query + start != point], point[query + start != point]
            distance = self._distances(query + start, point)
            near = Near(query + start, point, distance).take(np.lexsort((distance, query)))
            yield near.take(near.within(count))

    def _distances(self, query: np.ndarray, point: np.ndarray) -> np.ndarray:
        if not self.points.shape[1]:
            return np.zeros(len(query))
        sums, step = [], CELLS_AT_ONCE // self.points.shape[1] + 1
        for start in range(0, len(query), step):
            rows, others = query[start : start + step], self.points[point[start : start + step]]
            numbers = self.terms(self.queries[rows], others, self.low[rows], self.width[rows])
            terms = np.where(self.is_category, self.queries[rows] != others, numbers)
            sums.append(np.cumsum(terms, axis=1)[:, -1])  # cumsum adds in order; sum adds in pairs
        return np.concatenate(sums)

    def terms(self, a: np.ndarray, b: np.ndarray, low: np.ndarray, width: np.ndarray) -> np.ndarray:
        """What each pair of numbers adds to a distance."""
        if self.scaled:
            width = np.where(width > 0, width, np.inf)
            a, b = (a - low) / width, (b - low) / width
        apart = np.abs(a - b)
        if np.isnan(apart).any():
            known = np.fmax(a, b)
            least, span = (0, 1) if self.scaled else (low, width)
            far = np.where(np.isnan(known), span, np.maximum(known - least, least + span - known))
            apart = np.where(np.isnan(apart), far, apart)
        return apart * apart if self.power == 2 else apart


class _Screen:
    """Distances to within rounding. Each is a sum of products of what is known of the query and of the point."""

    def __init__(self, search: Search) -> None:
        self.search = search
        points, is_category = search.points, search.is_category
        labels = np.nan_to_num(np.fmax.reduce(points), nan=-1) + 1
        coded = is_category & (labels <= MOST_CODED_LABELS)
        counts = np.where(coded, labels, 0).astype(np.intp)
        self.source = np.repeat(np.arange(len(counts)), counts)
        self.label = np.arange(len(self.source)) - (np.cumsum(counts) - counts)[self.source]
        squared = ~is_category & (search.power == 2 and search.scaled)
        self.numbers, self.one_by_one = np.flatnonzero(squared), np.flatnonzero(~coded & ~squared)
        # The first query's ranges hold every point. Later ones may be wider, which only shrinks a column's part.
        self.low, self.width = search.low[:1, self.numbers], search.width[:1, self.numbers]
        unit, known = self._unit(points)
        far = np.where(known, np.maximum(unit, 1 - unit), 1)
        factors = [points[:, self.source] == self.label, known, unit, unit * unit, far * far]
        self.right = np.concatenate([each.T for each in factors], dtype=float)

    def _unit(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = values[:, self.numbers]
        known = ~np.isnan(numbers)
        return np.where(known, (numbers - self.low) / np.where(self.width > 0, self.width, np.inf), 0), known

    def distances(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These queries' distances, less a constant for each query, and how far out they may be."""
        search = self.search
        queries, low, width = search.queries[rows], search.low[rows], search.width[rows]
        numbers, least, span = queries[:, self.numbers], low[:, self.numbers], width[:, self.numbers]
        known, same_range = ~np.isnan(numbers), (least == self.low) & (span == self.width)
        span = np.where(span > 0, span, np.inf)
        # A point's scaled value is `shrink` × its unit value + something, and `at` is the query's less that something.
        shrink, at = np.where(known, self.width / span, 0), np.where(known, (numbers - self.low) / span, 0)
        to_gap = np.where(known, search.terms(numbers, np.full(1, np.nan), least, span), 0)
        matches = queries[:, self.source] == self.label
        left = [-1.0 * matches, at * at - to_gap, -2 * shrink * at, shrink * shrink, ~known & same_range]
        rough = np.concatenate(left, axis=1) @ self.right
        for column in self.one_by_one.tolist():
            rough += self._column(rows, column)
        left_out = ~known & ~same_range
        for index in np.flatnonzero(left_out.any(axis=0)):
            rough[left_out[:, index]] += self._column(rows[left_out[:, index]], self.numbers[index])
        # Unscaled terms are as large as their columns' ranges.
        sizes = np.ones(width.shape) if search.scaled else np.maximum(width, 1) ** search.power
        return rough, ROUNDING * np.sqrt(queries.shape[1]) * sizes.sum(axis=1)

    def _column(self, rows: np.ndarray, column: int) -> np.ndarray:
        search, cells = self.search, (rows[:, None], column)
        if search.is_category[column]:
            return search.queries[cells] != search.points[:, column]
        return search.terms(search.queries[cells], search.points[:, column], search.low[cells], search.width[cells])
