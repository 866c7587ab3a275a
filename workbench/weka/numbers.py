"""Numbers as Weka prints them."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np


def java_spelled(value: float) -> str:
    """With every digit, as Java's Double.toString."""
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:  # where Java writes no exponent
        return repr(float(value))
    return np.format_float_scientific(value, trim="0", exp_digits=1).upper().replace("+", "")


def half_up(value: float, decimals: int) -> Decimal:
    """As Java rounds: from the shortest digits that spell the number."""
    return Decimal(repr(float(value))).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP, Context(prec=400))


def number(value: float, width: int, decimals: int = 4) -> str:
    """With spaces in place of trailing zeros, so that the points line up."""
    if not math.isfinite(value):
        return f"{'?':>{width - decimals - 1}}{'':{decimals + 1}}"
    text = f"{half_up(value, decimals):z{width}f}"
    return text.rstrip("0").rstrip(".").ljust(len(text)) if decimals else text
