"""What the training rows were like, kept coarsely, to tell when a new patient is unlike them."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.data.sample import Predictors

TAIL = 0.025
TAIL_ROWS = 5  # so many rows lie at or beyond each bound, where there are enough, so that it is no one's extreme
LARGEST = 1e150
WIDEST_RATIO = 36  # a range this wide all but starts at zero
MANY_COLUMNS = 50
PROBES = 24
MOST_CODES, ROWS_A_CODE = 10, 10
NARROWEST_BAND = 10
IMAGES_AT_ONCE = 1_000
LAST_DAY = 2_900_000  # in the year 9909


@dataclass(frozen=True, eq=False)
class Ranges:
    """For each predictor: the rounded bounds of its usual values, and whether any was negative or missing.

    `seen` has the labels that occurred, as positions. It is empty for a number, and a category's bounds are NaN.
    `codes` has the values of each numeric predictor, by position, that held only a few whole numbers. `rows` counts
    the rows that had a value. Of images, `looks` has the rounded bounds of their brightness, then of their contrast.
    """

    low: np.ndarray
    high: np.ndarray
    signed: np.ndarray
    gaps: np.ndarray
    seen: tuple[tuple[int, ...], ...]
    codes: dict[int, tuple[float, ...]] = field(default_factory=dict)
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    looks: tuple[float, ...] = ()

    def without(self, secret: np.ndarray) -> Self:
        """With no bounds for some predictors. A round bound of record numbers may well be one."""
        low, high = np.where(secret, np.nan, [self.low, self.high])
        return replace(self, low=low, high=high, codes={at: each for at, each in self.codes.items() if not secret[at]})

    def share_outside(self) -> np.ndarray:
        """The chance that a like patient lies outside each range, were it not rounded."""
        return 2 * (_trimmed(self.rows) + 1) / (self.rows + 1)

    def new_codes(self, predictors: Predictors) -> np.ndarray:
        """The cells that hold a code, or a label that was declared, which training did not show."""
        strange = np.zeros(predictors.values.shape, dtype=bool)
        pairs = enumerate(zip(predictors.columns, self.seen, strict=True))
        unused = {at: seen for at, (column, seen) in pairs if len(seen) < len(column.labels or ())}
        for at, known in (*self.codes.items(), *unused.items()):
            values = np.ascontiguousarray(predictors.values[:, at])
            strange[:, at] = (values != np.array(known)[:, None]).all(axis=0) & (values == values)
        return strange

    def odd_looks(self, predictors: Predictors) -> dict[str, np.ndarray]:
        """The images that are far from the usual brightness or contrast, under the words for that."""
        if not self.looks:
            return {}
        (dark, bright, flat, _), (brightness, contrast) = self.looks, _looks(predictors.held)
        margin = (bright - dark) / 2
        return {
            "far darker": brightness < dark - margin,
            "far brighter": brightness > bright + margin,
            "far flatter": contrast < flat / 2,
        }

    def in_words(self, at: int, date: bool) -> str:
        bounds = self.low[at], self.high[at]
        if at in self.codes:
            return ", ".join(f"{code + 0:.10g}" for code in self.codes[at])
        if not np.isfinite(bounds).all():
            return ""
        if date:
            return " to ".join(str(np.datetime64(int(day), "D")) for day in np.clip(bounds, -LAST_DAY, LAST_DAY))
        return " to ".join(f"{bound + 0:.10g}" for bound in bounds)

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
    if predictors.held.dtype == np.uint8:
        count, none = len(predictors.columns), np.zeros(len(predictors.columns), bool)
        looks = tuple(end for each in _looks(predictors.held) for end in _rounded(*_usual(np.sort(each))))
        rows = np.full(count, len(predictors))
        return Ranges(
            np.zeros(count), np.full(count, 255.0), none, none, ((),) * count, {}, rows, tuple(map(float, looks))
        )
    bounds = np.full((len(predictors.columns), 2), np.nan)
    seen, codes = [], {}
    for at, column in enumerate(predictors.columns):
        values = predictors.values[:, at]
        values = values[~np.isnan(values)]
        if column.labels is None and len(values):
            ordered = np.sort(np.clip(values, -LARGEST, LARGEST))
            bounds[at] = _rounded(*_usual(ordered))
            if not column.date and (found := _codes(ordered)):
                codes[at] = found
        seen.append(() if column.labels is None else tuple(np.flatnonzero(np.bincount(values.astype(int))).tolist()))
    signed, rows = (predictors.values < 0).max(axis=0), np.count_nonzero(~np.isnan(predictors.values), axis=0)
    return Ranges(bounds[:, 0].copy(), bounds[:, 1].copy(), signed, rows < len(predictors), tuple(seen), codes, rows)


def _looks(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    blocks = (
        pixels[start : start + IMAGES_AT_ONCE].astype(np.float32) for start in range(0, len(pixels), IMAGES_AT_ONCE)
    )
    brightness, contrast = np.hstack([(each.mean(axis=1), each.std(axis=1)) for each in blocks]).astype(float)
    return brightness, contrast


def coarsened(numbers: np.ndarray) -> np.ndarray:
    """Each whole number as the middle of one of 5 to 50 round bands, which is itself no whole number."""
    known = np.sort(numbers[~np.isnan(numbers)])
    low, high = _usual(known) if len(known) else (0, 0)
    step = _unit(max((high - low) / 5, NARROWEST_BAND))
    return np.floor(numbers / step) * step + (step - 1) / 2


def _codes(ordered: np.ndarray) -> tuple[float, ...]:
    """The values, if they are a few whole numbers that repeat. One lone value may be a slip, but more make a scale."""
    changes = ordered[1:] != ordered[:-1]
    if np.count_nonzero(changes) >= min(MOST_CODES, len(ordered) // ROWS_A_CODE):
        return ()
    starts = np.flatnonzero(changes) + 1
    levels, repeated = ordered[np.append(0, starts)], np.diff(starts, prepend=0, append=len(ordered)) > 1
    are_codes = repeated.sum() >= max(2, len(levels) - 1) and not (levels % 1).any()
    return tuple(levels[repeated].tolist()) if are_codes else ()


def _trimmed(rows: np.ndarray | int) -> np.ndarray:
    return np.minimum(np.maximum(TAIL_ROWS - 1, np.multiply(TAIL, rows).astype(int)), rows // 5)


def _usual(ordered: np.ndarray) -> tuple[float, float]:
    trim = _trimmed(len(ordered))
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


def invented_rows(ranges: Ranges) -> np.ndarray:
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
