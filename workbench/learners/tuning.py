"""Choosing among settings by their loss on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")

CLEARLY_BETTER = 6  # in rows' worth of loss
CLEARLY_WORSE = 1.02


@dataclass(frozen=True, eq=False)
class Trial:
    """A penalty or cost, with its held-out loss and scores (outputs × rows, in the order of the splits)."""

    setting: float
    loss: float
    scores: np.ndarray


def smoothest_best(settings: Sequence[T], attempt: Callable[[T], Trial]) -> tuple[T, Trial]:
    """Try settings from smooth to sharp. A sharper one must be clearly better to be chosen.

    It ends at one that is clearly worse, or at a second that is worse at all.
    """
    chosen, best = 0, attempt(settings[0])
    for at, setting in enumerate(settings[1:], 1):
        trial = attempt(setting)
        if trial.loss * (1 + CLEARLY_BETTER / trial.scores.shape[1]) < best.loss:
            chosen, best = at, trial
        elif trial.loss > (CLEARLY_WORSE if at == chosen + 1 else 1) * best.loss:
            break
    return settings[chosen], best


def round_values(low: float, high: float) -> np.ndarray:
    """The values 1, 3, 10, 30 and so on, and their tenths, that lie in a range."""
    powers = range(int(np.log10(low)) - 1, int(np.log10(high)) + 1)
    values = np.array([float(f"{digit}e{power}") for power in powers for digit in (1, 3)])
    return values[(values >= low) & (values <= high)]


def two_figures(value: float) -> float:
    return float(f"{value:.2g}")
