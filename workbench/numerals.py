"""How scores are printed, in the app, on the command line and in reports alike."""

from math import floor, isnan, log10

import numpy as np

from workbench.data.sample import Column
from workbench.measures.estimate import Estimate
from workbench.measures.measure import Measure

DASH = "–"


def figure(value: float, decimals: int = 3) -> str:
    """Three decimals, or a dash for what is undefined."""
    return DASH if isnan(value) else f"{value:z.{decimals}f}"


def decimals_for(measure: Measure | None, size: float) -> int:
    """Three, but an error in the outcome's units has more if it is tiny, and only four digits if it is large."""
    return decimals_to_show(size) if measure and measure.in_units else 3


def decimals_to_show(size: float) -> int:
    if abs(size) >= 10:
        return max(0, 4 - len(f"{abs(size):.0f}"))
    return 2 - floor(log10(abs(size))) if 1e-12 < abs(size) < 0.01 else 3


def with_interval(
    value: float, low: float, high: float, measure: Measure | None = None, decimals: int | None = None
) -> str:
    """`0.832 (0.790 to 0.871)`, or the value alone where it has no interval."""
    decimals = _decimals(measure, value, low, high) if decimals is None else decimals
    text = figure(value, decimals)
    return text if isnan(low) else f"{text} ({figure(low, decimals)} to {figure(high, decimals)})"


def stated(estimate: Estimate, measure: Measure | None = None, more: str = "") -> str:
    """For a sentence, with the digits of a table: `0.832 (95% interval 0.790 to 0.871)`. `more` ends the bracket."""
    value, low, high, _ = estimate.cells()
    return with_interval(value, low, high, measure).replace("(", "(95% interval ").replace(")", f"{more})")


def _decimals(measure: Measure | None, value: float, low: float, high: float) -> int:
    return decimals_for(measure, value if isnan(low) or abs(value) >= 1 else max(abs(low), abs(high)))


def percent(risk: float) -> str:
    return f"{risk:.1%}".replace(".0%", "%")


def plain(value: float, digits: int = 3) -> str:
    """A number in its own units, to a few significant digits. Whole numbers are not cut short."""
    if abs(value) >= 10**digits:
        return f"{value:.0f}"
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def p_value(p: float) -> str:
    """As journals print it: three decimals under 0.1 and two above, and never 0 or 1."""
    if p < 0.001 or p > 0.99:
        return "<0.001" if p < 0.001 else ">0.99"
    return figure(p, 3 if p < 0.1 else 2)


def p_stated(p: float) -> str:
    """For a sentence: `p = 0.36`, or `p < 0.001`."""
    text = p_value(p)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def count(value: float) -> str:
    """A count of rows, which has a decimal only where it is a mean over repeats."""
    return f"{value:,.1f}".removesuffix(".0")


def seconds(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 0}f} s"


def predictor_value(column: Column, value: float) -> str:
    """A predictor's value as people write it."""
    if np.isnan(value):
        return "missing"
    if column.labels is not None:
        return column.labels[int(value)]
    if column.date:
        return str(np.datetime64(int(np.floor(value)), "D"))
    return f"{value:z,.12g}" if abs(value) >= 1e4 and value % 1 == 0 else as_recorded(value)


def as_recorded(value: float) -> str:
    """Every digit of a number that was written down, and six of one that was computed."""
    text = f"{value:z.12g}"
    return text if float(text) == value else f"{value:z.{max(6, len(f'{abs(value):.0f}'[:12]))}g}"
