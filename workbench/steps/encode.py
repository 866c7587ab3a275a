"""The last step before a learner: any predictors in, complete numbers on one scale out."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.data.sample import Column, Predictors
from workbench.fitted import Fitted
from workbench.steps.step import Transform

Wild = Literal["drawn in", "capped", "kept"]

MOST_LABELS = 50
MOST_INDICATOR_CELLS = 2**27
BLOCK_CELLS = 2**17
MISSING = -1
LARGEST = 1e100  # differences and squares of numbers under this do not overflow
LARGEST_SCALED = 1e6

# In spans, the distance from a column's 5th to its 95th centile. A normal column's fences lie 2.5 SD from its mean.
TAIL = 0.05
FENCE = 0.25
SOFTNESS = 0.1
FURTHEST = 2.0

# Two patients who differ in a yes-or-no column are as far apart as two who differ in one with many labels.
TWO_VALUED_GAP = 2**0.5

GAPS_METHOD = (
    "Where a training set had missing values, a number was replaced by its median and marked by an indicator, and a "
    "category had missing as a label."
)
NO_GAPS_METHOD = "No predictor value was missing in training; a number that is missing later takes the training median."
ENCODING_METHOD = (
    f"Within each training set, categories became indicators of their labels (at most the {MOST_LABELS} commonest), "
    "and constant columns were dropped. Numbers far outside the 5th to 95th centiles were drawn in logarithmically, "
    f"and then standardised, or stretched to any range that an earlier step had set. {GAPS_METHOD}"
)


@dataclass(frozen=True, eq=False)
class Numbers(Fitted, kind="encoded-numbers"):
    """How each numeric column is completed, tamed and scaled. `low` and `high` are its fences, in spans.

    Values beyond them are drawn in or, unless it is `soft`, stopped there.
    """

    source: np.ndarray
    median: np.ndarray
    span: np.ndarray
    low: np.ndarray
    high: np.ndarray
    gain: np.ndarray
    offset: np.ndarray
    soft: bool = True

    def encode(self, values: np.ndarray) -> np.ndarray:
        tamed = _tamed(_in_spans(values[:, self.source], self.median, self.span), self.low, self.high, self.soft)
        return tamed * self.gain + self.offset

    def restore(self, encoded: np.ndarray) -> np.ndarray:
        tamed = (encoded - self.offset) / self.gain
        inside = np.clip(tamed, self.low, self.high)
        beyond = np.clip(tamed - inside, -FURTHEST, FURTHEST)
        return (inside + np.sign(beyond) * SOFTNESS * np.expm1(np.abs(beyond) / SOFTNESS)) * self.span + self.median


@dataclass(frozen=True, eq=False)
class Indicators(Fitted, kind="encoded-indicators"):
    """Columns that mark one label of a category, or a missing value. `share` is how many training rows had it.

    Where a category has two labels, or a reference, the commonest is not marked, and is named by `otherwise`.
    """

    source: np.ndarray
    code: np.ndarray
    otherwise: np.ndarray
    share: np.ndarray
    gain: np.ndarray

    def encode(self, values: np.ndarray) -> np.ndarray:
        picked = values[:, self.source]
        return (np.where(self.code == MISSING, np.isnan(picked), picked == self.code) - self.share) * self.gain

    def redundant(self) -> np.ndarray:
        """Flags one indicator of each category whose indicators cover every training row, so the others imply it."""
        flags = np.zeros(len(self.source), dtype=bool)
        for source in np.flatnonzero(np.bincount(self.source, self.share) > 1 - 1e-12):
            flags[np.argmax(self.share * (self.source == source))] = True
        return flags


@dataclass(frozen=True, eq=False)
class Cutoffs(Fitted, kind="encoded-cutoffs"):
    """Columns that mark a number above a `value`. A missing one lies where the median does, which `missing` says."""

    source: np.ndarray
    value: np.ndarray
    missing: np.ndarray
    share: np.ndarray
    gain: np.ndarray

    def encode(self, values: np.ndarray) -> np.ndarray:
        picked = values[:, self.source]
        return (np.where(np.isnan(picked), self.missing, picked > self.value) - self.share) * self.gain


@dataclass(frozen=True, eq=False)
class Encoding(Transform, kind="encoding"):
    """Makes `columns` from `inputs`: first the numbers, then the indicators, then any cut-offs."""

    inputs: tuple[Column, ...]
    columns: tuple[Column, ...]
    numbers: Numbers
    indicators: Indicators
    cutoffs: Cutoffs | None = None

    @property
    def source(self) -> np.ndarray:
        """For each number and indicator, its position among the inputs. It is empty where no input was usable."""
        return np.concatenate([self.numbers.source, self.indicators.source])

    def apply(self, predictors: Predictors) -> Predictors:
        return predictors.changed_by(self._encode)

    def _encode(self, predictors: Predictors) -> Predictors:
        encoded = np.zeros((len(predictors), len(self.columns)))
        numbers, used = len(self.numbers.source), len(self.source)
        step = max(1, BLOCK_CELLS // len(self.columns))
        for start in range(0, len(encoded), step):
            rows = slice(start, start + step)
            if numbers:
                encoded[rows, :numbers] = self.numbers.encode(predictors.values[rows])
            if used > numbers:
                encoded[rows, numbers:used] = self.indicators.encode(predictors.values[rows])
            if self.cutoffs:
                encoded[rows, used:] = self.cutoffs.encode(predictors.values[rows])
        return Predictors(encoded, self.columns)

    def times(self, factors: np.ndarray) -> "Encoding":
        """The same columns, each multiplied by a positive factor."""
        numbers, marks, cuts = np.split(factors, [len(self.numbers.source), len(self.source)])
        return replace(
            self,
            numbers=replace(self.numbers, gain=self.numbers.gain * numbers, offset=self.numbers.offset * numbers),
            indicators=replace(self.indicators, gain=self.indicators.gain * marks),
            cutoffs=self.cutoffs and replace(self.cutoffs, gain=self.cutoffs.gain * cuts),
        )

    def restore(self, encoded: np.ndarray) -> Predictors:
        """Points of the encoded space in the inputs' units. A category gets its likeliest label."""
        values = np.full((len(encoded), len(self.inputs)), np.nan)
        numbers, marks = len(self.numbers.source), self.indicators
        values[:, self.numbers.source] = self.numbers.restore(encoded[:, :numbers])
        shares = encoded[:, numbers : len(self.source)] / marks.gain + marks.share
        for source in np.unique(marks.source):
            own = np.flatnonzero(marks.source == source)
            codes = marks.code[own][shares[:, own].argmax(axis=1)]
            if len(own) == 1:
                other = values[:, source] if self.inputs[source].labels is None else marks.otherwise[own[0]]
                values[:, source] = np.where(shares[:, own[0]] > 0.5, np.where(codes == MISSING, np.nan, codes), other)
            else:
                values[:, source] = codes
            if self.inputs[source].labels is not None:
                values[values[:, source] == MISSING, source] = np.nan
        return Predictors(values, self.inputs)


def fit_encoding(
    predictors: Predictors, weights: np.ndarray | None = None, wild: Wild = "drawn in", reference: bool = False
) -> Encoding:
    """Impute, mark what was missing, spell out categories, tame outliers and scale.

    With `reference`, every label of a category but the commonest is marked, however many there are.
    """
    inputs, values = predictors.columns, predictors.held.astype(float, copy=False)
    if weights is not None and not weights.all() and weights.any():
        values = values[weights > 0]
    numbers = _fit_numbers(values, inputs, wild)
    indicators = _fit_indicators(values, predictors.is_category, reference)
    names = [inputs[source].name for source in numbers.source.tolist()]
    for source, code in zip(indicators.source.tolist(), indicators.code.tolist(), strict=True):
        name, labels = inputs[source].name, inputs[source].labels or ()
        names.append(f"{name} is missing" if code == MISSING else f"{name} = {labels[code]}")
    # With nothing usable there is one column of zeros, so that a learner needs no special case.
    columns = tuple(Column(name, scaled=True) for name in names or ["(no usable predictor)"])
    return Encoding(inputs, columns, numbers, indicators)


def _in_spans(values: np.ndarray, median: np.ndarray, span: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        spans = np.clip((values - median) / span, -LARGEST, LARGEST)
    spans[np.isnan(spans)] = 0
    return spans


def _tamed(spans: np.ndarray, low: np.ndarray, high: np.ndarray, soft: bool) -> np.ndarray:
    """If `soft`, values beyond the fences keep their order, but grow only as a logarithm, and only so far."""
    inside = np.minimum(np.maximum(spans, low), high)
    if not soft:
        return inside
    wild = inside != spans
    beyond = spans[wild] - inside[wild]
    inside[wild] += np.copysign(np.minimum(SOFTNESS * np.log1p(np.abs(beyond) / SOFTNESS), FURTHEST), beyond)
    return inside


def _fit_numbers(values: np.ndarray, inputs: tuple[Column, ...], wild: Wild) -> Numbers:
    numeric = np.array([at for at, column in enumerate(inputs) if column.labels is None], dtype=np.int64)
    scaled = np.array([column.scaled for column in inputs], dtype=bool)
    ranged = np.array([column.ranged for column in inputs], dtype=bool)
    step = max(8, BLOCK_CELLS // len(values))
    blocks = [numeric[start : start + step] for start in range(0, max(len(numeric), 1), step)]
    parts = [
        _describe_numbers(np.ascontiguousarray(values[:, block].T), block, scaled[block], ranged[block], wild)
        for block in blocks
    ]
    numbers = Numbers(*(np.concatenate(field) for field in zip(*parts, strict=True)))  # type: ignore[arg-type]
    return replace(numbers, soft=wild == "drawn in")


def _describe_numbers(
    columns: np.ndarray, source: np.ndarray, scaled: np.ndarray, ranged: np.ndarray, wild: Wild
) -> tuple[np.ndarray, ...]:
    """The fields of Numbers for those of `columns`, which has a column a row, that vary."""
    ordered = np.sort(np.clip(columns, -LARGEST, LARGEST), axis=1)
    last = np.maximum((ordered == ordered).sum(axis=1, keepdims=True) - 1, 0)
    places = np.hstack([np.ceil(last * [0, TAIL, 0.5]), np.floor(last * [0.5, 1 - TAIL, 1])]).astype(np.int64)
    centiles = np.take_along_axis(ordered, places, axis=1)
    varies = centiles[:, 0] < centiles[:, -1]
    ordered, source, scaled = ordered[varies], source[varies], scaled[varies]
    least, lower, above, below, upper, most = centiles[varies].T
    median = (above + below) / 2

    two_valued = ~((ordered > least[:, None]) & (ordered < most[:, None])).any(axis=1)
    whole_range = two_valued | (upper <= lower)
    lower[whole_range], upper[whole_range] = least[whole_range], most[whole_range]
    span = np.where(scaled, 1, upper - lower)
    low, high = (lower - median) / span - FENCE, (upper - median) / span + FENCE
    if wild == "capped":
        low, high = (_round_caps(lower, upper, two_valued, least < 0) - median) / span
    free = scaled | (wild == "kept")
    low, high = np.where(free, -LARGEST_SCALED, low), np.where(free, LARGEST_SCALED, high)

    spans = _in_spans(ordered, median[:, None], span[:, None])
    tamed = _tamed(spans, low[:, None], high[:, None], wild == "drawn in")
    # A column that is nearly constant has a tiny SD, which would turn its few other values into outliers.
    spread = np.where(two_valued, 1 / TWO_VALUED_GAP, np.maximum(tamed.std(axis=1), 1 / 6))
    gain = np.where(scaled, 1, 1 / spread)
    offset = np.where(scaled, np.clip(median, -LARGEST_SCALED, LARGEST_SCALED), -tamed.mean(axis=1) * gain)
    if (kept := ranged[varies] & ~scaled).any():
        gain[kept] = (most - least)[kept] / np.ptp(tamed[kept], axis=1)
        offset[kept] = least[kept] - tamed[kept].min(axis=1) * gain[kept]
    return source, median, span, low, high, gain, offset


def _round_caps(lower: np.ndarray, upper: np.ndarray, two_valued: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """The fences, moved outwards to round numbers. An amount stops at 0, and a yes-or-no column at its two values."""
    reach = np.where(two_valued, 0, FENCE * (upper - lower))
    step = 10 ** np.floor(np.log10(np.maximum((upper - lower) / 3, 1 / LARGEST)))
    low, high = np.floor(((lower - reach) / step).round(6)) * step, np.ceil(((upper + reach) / step).round(6)) * step
    return np.array([np.where(signed, low, np.maximum(low, 0)), high])


def _fit_indicators(values: np.ndarray, is_category: np.ndarray, reference: bool) -> Indicators:
    rows = len(values)
    missing = np.isnan(values).sum(axis=0)
    found: list[tuple[int, int, int, int, bool]] = []  # source, code, otherwise, count, two-valued
    for source in np.flatnonzero(is_category | (missing > 0)).tolist():
        if not is_category[source]:
            if missing[source] < rows:
                found.append((source, MISSING, MISSING, missing[source], False))
            continue
        counts = np.bincount((np.fmax(values[:, source], MISSING) - MISSING).astype(np.int64))
        seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        if reference or len(seen) <= 2:
            found += [(source, at + MISSING, seen[0] + MISSING, counts[at], len(seen) == 2) for at in sorted(seen[1:])]
        else:
            found += [(source, at + MISSING, MISSING, counts[at], False) for at in sorted(seen[:MOST_LABELS])]
    table = np.array(found, dtype=np.int64).reshape(-1, 5)
    commonest = np.argsort(-table[:, 3], kind="stable")[: MOST_INDICATOR_CELLS // rows]
    source_of, code, otherwise, count, two_valued = table[np.sort(commonest)].T.copy()
    return Indicators(source_of, code, otherwise, count / rows, np.where(two_valued, TWO_VALUED_GAP, 1.0))
