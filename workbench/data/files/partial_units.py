"""A column in which only some numbers carry the unit."""

import numpy as np

FEWEST_TO_JUDGE = 5
# Among bare ages or stays, '6 months' is written out because it is not in the unit of the rest.
TIMES = ("min", "hr", "hour", "day", "wk", "week", "mo", "yr", "year")


def shares_the_unit(unit: str, marked: np.ndarray, bare: np.ndarray) -> bool:
    """Whether the numbers with the unit are like those without: 120 mmHg among pressures, not 160 lb among kilos."""
    if len(bare) < FEWEST_TO_JUDGE or (unit.lower().startswith(TIMES) and "/" not in unit):
        return False
    low, high = np.quantile(bare, [0.05, 0.95])
    return bool(low <= np.median(marked) <= high)


def are_fractions(percentages: np.ndarray, small: np.ndarray) -> bool:
    """Whether bare numbers up to 1 fit the percentages beside them only when multiplied by 100."""
    low, middle, high = np.quantile(percentages, [0.1, 0.5, 1])
    typical = np.median(small)
    return bool(low > 1 and middle > 10 * typical and 100 * typical <= 2 * high)
