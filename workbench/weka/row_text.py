"""Values and rows as Weka writes them, and the generator that it seeds from a row's text."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

import numpy as np

from workbench.data.sample import Column, Sample
from workbench.weka.java_random import JavaRandom, signed

ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)  # room for the largest double


def number_text(value: float, decimals: int = 6) -> str:
    """The exact binary value rounded half up, with no exponent and no trailing zeros."""
    is_tie = value * 2 ** (decimals + 1) % 2 == 1  # only there does Python, which is quicker, round otherwise
    text = f"{_EXACT.quantize(Decimal(value), Decimal(1).scaleb(-decimals)) if is_tie else value:.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def stored_number(column: Column, value: float) -> float:
    """A value as Weka holds it, and prints it in a model: a date is milliseconds since 1970."""
    return float(round(value * 86_400_000)) if column.date else value


@lru_cache(4096)
def quoted(label: str) -> str:
    escaped = label.translate(ESCAPES)
    return f"'{escaped}'" if escaped != label or label in ("", "?") or set(label) & set(" ,{}") else label


def row_text(sample: Sample, row: int) -> str:
    """All of a row's values in the file's order, with its class."""
    cells = list(map(_cell, sample.predictors.columns, sample.predictors.values[row].tolist()))
    labels = sample.labels or tuple(map(str, range(sample.classes)))
    outcome = quoted(labels[sample.y[row]]) if sample.y[row] >= 0 else "?"
    cells.insert(max(len(cells) - sample.after_outcome, 0), outcome)
    return ",".join(cells)


def seeded_by_a_row(sample: Sample, seed: int, rows: np.ndarray | None = None) -> JavaRandom:
    """A generator that depends on the seed and on one of the rows, which are all the sample's unless given."""
    at = JavaRandom(seed).below(len(sample if rows is None else rows))
    return JavaRandom(seed + java_hash(row_text(sample, at if rows is None else rows[at])))


def java_hash(text: str) -> int:
    """Java's `String.hashCode`."""
    code = 0
    for unit in memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]:  # after the byte-order mark
        code = (31 * code + unit) & 0xFFFFFFFF
    return signed(code)


def _cell(column: Column, value: float) -> str:
    if math.isnan(value):
        return "?"
    if column.labels is not None:
        return quoted(column.labels[int(value)])
    # A date takes ARFF's default format, since a file's own is not kept.
    return str(np.datetime64(round(value * 86_400), "s")) if column.date else number_text(value)
