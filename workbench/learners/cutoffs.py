"""Finding the values of a number at which the outcome jumps, as it does where a laboratory cut-off defines it."""

from dataclasses import replace

import numpy as np

from workbench.data.sample import Column
from workbench.learners.rows import EncodedRows
from workbench.learners.solvers.small_tree import LEAST_GAIN, Split, splits_of
from workbench.numerals import predictor_value
from workbench.steps.encode import TWO_VALUED_GAP, Cutoffs, Encoding

RAMP = 1.0  # in SDs. The learners follow a change that is spread so widely without help.
RAMP_PASSES = 6
MOST_CELLS = 2**21


def with_cutoffs(encoding: Encoding, rows: EncodedRows, only_sharp: bool) -> Encoding:
    """The encoding, with an indicator for each cut that a small tree makes in a number of more than two values."""
    numbers, rows = encoding.numbers, rows.take(np.arange(0, len(rows), -(-rows.x.size // MOST_CELLS)))
    y, classes = rows.y.astype(float), 0 if rows.response.numeric else len(rows.response.present)
    found: dict[str, tuple[int, float, float]] = {}
    for split in splits_of(rows.x, y, classes, rows.weights):
        at, values = split.column, rows.x[:, split.column]
        if at >= len(numbers.source) or not np.any((values > values.min()) & (values < values.max())):
            continue
        if not only_sharp or _sharpness(split, rows, y, classes) >= LEAST_GAIN:
            column = encoding.inputs[numbers.source[at]]
            ends = (values[values < split.cut].max(), values[values > split.cut].min())
            cut = _roundest(*numbers.restore(np.tile(np.array(ends)[:, None], len(numbers.source)))[:, at])
            found[f"{column.name} > {predictor_value(column, cut)}"] = at, cut, float(np.mean(values > split.cut))
    if not found:
        return encoding
    places, cuts, shares = map(np.array, zip(*found.values(), strict=True))
    gains = np.full(len(found), TWO_VALUED_GAP)
    cutoffs = Cutoffs(numbers.source[places], cuts, numbers.median[places] > cuts, shares, gains)
    columns = (*encoding.columns, *(Column(name, scaled=True) for name in found))
    return replace(encoding, columns=columns, cutoffs=cutoffs)


def _roundest(low: float, high: float) -> float:
    """A number with few digits near the middle of a gap."""
    return round((low + high) / 2, 1 - int(np.floor(np.log10(max(high - low, 1e-12)))))


def _sharpness(split: Split, rows: EncodedRows, y: np.ndarray, classes: int) -> float:
    """How much likelier the rows' outcomes are under a step at the cut than under a ramp across it."""
    beyond, y, weights = rows.x[split.rows, split.column] - split.cut, y[split.rows], rows.weights[split.rows]
    step, ramp = (beyond > 0).astype(float), np.clip(beyond / RAMP + 0.5, 0, 1)
    return _likelihood(step, y, classes, weights) - _likelihood(ramp, y, classes, weights)


def _likelihood(above: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray) -> float:
    """The log likelihood of outcomes that are a blend of two kinds, in which `above` is the share of the second."""
    if not classes:
        (spread, shared), (_, own) = np.cov(above, y, aweights=weights)
        return -weights.sum() / 2 * np.log(own - shared**2 / spread + 1e-9)
    y, second = y.astype(np.intp), above
    for _ in range(RAMP_PASSES):  # expectation and maximisation
        low, high = (np.bincount(y, weights * share, classes) + 1e-9 for share in (1 - second, second))
        low, high = (1 - above) * (low / low.sum())[y], above * (high / high.sum())[y]
        second = high / (low + high)
    return weights @ np.log(low + high)
