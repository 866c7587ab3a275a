"""What a model's training rows were like, kept coarsely, so that it can tell when a new patient is unlike them."""

from dataclasses import dataclass

import numpy as np

from workbench.data.sample import Predictors

TAIL = 0.025
TAIL_ROWS = 5  # so many rows lie at or beyond each bound, where there are enough, so that it is no one's extreme
LARGEST = 1e150
WIDEST_RATIO = 36  # a range this wide all but starts at zero
MANY_COLUMNS = 50
PROBES = 24


@dataclass(frozen=True, eq=False)
class Ranges:
    """For each predictor: the rounded bounds of its usual values, and whether any was negative or missing.

    `seen` has the labels that occurred, as positions. It is empty for a number, and a category's bounds are NaN.
    """

    low: np.ndarray
    high: np.ndarray
    signed: np.ndarray
    gaps: np.ndarray
    seen: tuple[tuple[int, ...], ...]

    def fences(self, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values beyond which a number is far outside its range."""
        span, signed = self.high - self.low, self.signed | dates
        # Amounts are judged by ratio, which catches mmol/L given for mg/dL and forgives a long upper tail.
        amount = (self.low > 0) & ~dates
        ratio = np.clip(np.divide(self.high, self.low, out=np.ones_like(span), where=amount), 1, WIDEST_RATIO)
        # Among thousands of columns, nearly everyone is unusual in some.
        stretch = max(1, len(span) / MANY_COLUMNS) ** 0.5
        lowest = np.where(signed, self.low - stretch * span, 0)
        lowest = np.where(amount, self.low / ratio**stretch * (ratio < WIDEST_RATIO), lowest)
        reach = np.where(amount, np.maximum(np.sqrt(ratio) / 2, 0.75), np.where(signed, 1, 2))
        return lowest, self.high + stretch * reach * span


def ranges_of(predictors: Predictors) -> Ranges:
    bounds = np.full((len(predictors.columns), 2), np.nan)
    seen = []
    for at, column in enumerate(predictors.columns):
        values = predictors.values[:, at]
        values = values[~np.isnan(values)]
        if column.labels is None and len(values):
            bounds[at] = _rounded(*_usual(np.sort(np.clip(values, -LARGEST, LARGEST))))
        seen.append(() if column.labels is None else tuple(np.flatnonzero(np.bincount(values.astype(int))).tolist()))
    signed, gaps = (predictors.values < 0).max(axis=0), np.isnan(predictors.values).max(axis=0)
    return Ranges(bounds[:, 0].copy(), bounds[:, 1].copy(), signed, gaps, tuple(seen))


def _usual(ordered: np.ndarray) -> tuple[float, float]:
    trim = min(max(TAIL_ROWS - 1, int(TAIL * len(ordered))), len(ordered) // 5)
    low, high = ordered[trim], ordered[-1 - trim]
    others = ordered[ordered != low]
    if low < high or not len(others):
        return low, high
    # Nearly all rows are alike, as for a rare yes or a dose that few get. The others' middle is usual too.
    middle = np.median(others)
    return min(low, middle), max(high, middle)


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Outwards, to about a twentieth of their distance. A positive bound stays positive."""
    if low == high:
        return low, high
    step = _unit((high - low) / 5)
    low_step = min(step, _unit(low)) if low > 0 else step
    bounds = np.floor(round(low / low_step, 6)) * low_step, np.ceil(round(high / step, 6)) * step
    return float(f"{bounds[0]:.15g}"), float(f"{bounds[1]:.15g}")


def _unit(value: float) -> float:
    return 10.0 ** max(np.floor(np.log10(value)), -100)


def probe_rows(ranges: Ranges) -> np.ndarray:
    """Invented patients, from the middle of every range out to beyond its ends, some of them with gaps."""
    rng = np.random.default_rng(0)
    shape = (PROBES, len(ranges.low))
    reach = np.linspace(0.1, 0.7, PROBES)[:, None]
    rows = ranges.low + (ranges.high - ranges.low) * (0.45 + reach * rng.uniform(-1, 1, shape))
    for at, seen in enumerate(ranges.seen):
        if seen:
            rows[:, at] = rng.choice(seen, PROBES)
    rows[::4][rng.random(rows[::4].shape) < 0.25] = np.nan
    return rows
