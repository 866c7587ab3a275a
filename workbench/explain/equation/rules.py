"""What is done to a number before it enters an equation. Each rule says it as arithmetic, in words and as a formula.

A formula reads one cell of a spreadsheet, which holds a number or, for a missing one, empty text.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.steps.encode import FURTHEST, SOFTNESS

Spelling = Callable[[float], str]


def literal(number: float) -> str:
    """A number in a formula, with every digit."""
    text = repr(float(number) + 0.0).upper().removesuffix(".0")
    return f"({text})" if number < 0 else text


class Rule:
    keeps_units = True

    def apply(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def words(self, spelled: Spelling) -> str:
        raise NotImplementedError

    def formula(self, cell: str) -> str:
        return f'IF({cell}="","",{self._of_known(cell)})'

    def _of_known(self, cell: str) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Blank(Rule):
    codes: tuple[float, ...]
    below: float | None
    above: float | None

    def apply(self, values: np.ndarray) -> np.ndarray:
        low, high = -np.inf if self.below is None else self.below, np.inf if self.above is None else self.above
        return np.where(np.isin(values, self.codes) | (values < low) | (values > high), np.nan, values)

    def words(self, spelled: Spelling) -> str:
        signs = {"=": "", "<": "under ", ">": "over "}
        return f"Take {' or '.join(signs[sign] + spelled(value) for sign, value in self._tests())} as missing"

    def _of_known(self, cell: str) -> str:
        return f'IF(OR({",".join(cell + sign + literal(value) for sign, value in self._tests())}),"",{cell})'

    def _tests(self) -> list[tuple[str, float]]:
        tests = [*(("=", code) for code in self.codes), ("<", self.below), (">", self.above)]
        return [(sign, value) for sign, value in tests if value is not None]


@dataclass(frozen=True)
class Fill(Rule):
    value: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.value, values)

    def words(self, spelled: Spelling) -> str:
        return f"If missing, use {spelled(self.value)}"

    def formula(self, cell: str) -> str:
        return f'IF({cell}="",{literal(self.value)},{cell})'


@dataclass(frozen=True)
class Logarithm(Rule):
    """Without a `floor`, it is the logarithm that takes zero and negative numbers too."""

    floor: float | None
    keeps_units = False

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.floor is None:
            return np.sign(values) * np.log1p(np.abs(values))
        return np.log(np.maximum(values, self.floor))

    def words(self, spelled: Spelling) -> str:
        if self.floor is None:
            return "Take ln(1 + x), or −ln(1 − x) for a negative x"
        return f"Raise it to at least {spelled(self.floor)}, and take the natural logarithm"

    def _of_known(self, cell: str) -> str:
        return f"SIGN({cell})*LN(1+ABS({cell}))" if self.floor is None else f"LN(MAX({cell},{literal(self.floor)}))"


@dataclass(frozen=True)
class Rescale(Rule):
    gain: float
    shift: float
    keeps_units = False

    def apply(self, values: np.ndarray) -> np.ndarray:
        return values * self.gain + self.shift

    def words(self, spelled: Spelling) -> str:
        return f"Multiply by {self.gain:.8g}, and add {self.shift:z.8g}"

    def _of_known(self, cell: str) -> str:
        return f"{cell}*{literal(self.gain)}+{literal(self.shift)}"


@dataclass(frozen=True)
class Bands(Rule):
    """Gives the band's position. A value on a cut goes into the band above it or, where that is `closed`, below."""

    cuts: tuple[float, ...]
    closed: tuple[bool, ...]
    keeps_units = False

    def apply(self, values: np.ndarray) -> np.ndarray:
        passed = np.where(self.closed, values[:, None] > self.cuts, values[:, None] >= self.cuts)
        return np.where(np.isnan(values), np.nan, passed.sum(axis=1))

    def words(self, spelled: Spelling) -> str:
        return f"Put it in one of {len(self.cuts) + 1} bands"

    def labels(self, spelled: Spelling) -> tuple[str, ...]:
        if not self.cuts:
            return ("all",)
        ends = list(zip(map(spelled, self.cuts), self.closed, strict=True))
        lows = [f"over {end}" if closed else end for end, closed in ends]
        highs = [end if closed else f"under {end}" for end, closed in ends]
        first = f"{highs[0]} or less" if self.closed[0] else highs[0]
        last = lows[-1] if self.closed[-1] else f"{lows[-1]} or more"
        return first, *map("{} to {}".format, lows, highs[1:]), last

    def _of_known(self, cell: str) -> str:
        signs = (">" if closed else ">=" for closed in self.closed)
        return "+".join(["0", *(f"({cell}{sign}{literal(cut)})" for sign, cut in zip(signs, self.cuts, strict=True))])


@dataclass(frozen=True)
class Cap(Rule):
    low: float
    high: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.low, self.high)

    def words(self, spelled: Spelling) -> str:
        return f"Hold it within {spelled(self.low)} to {spelled(self.high)}"

    def _of_known(self, cell: str) -> str:
        return f"MIN(MAX({cell},{literal(self.low)}),{literal(self.high)})"


@dataclass(frozen=True)
class DrawIn(Cap):
    """The Encoding's soft cap, which the regressions of format 1 have too."""

    span: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        beyond, soft = values - (inside := super().apply(values)), SOFTNESS * self.span
        return inside + np.sign(beyond) * np.minimum(soft * np.log1p(np.abs(beyond) / soft), FURTHEST * self.span)

    def words(self, spelled: Spelling) -> str:
        soft = f"{SOFTNESS * self.span:.6g}"
        return (
            f"If it lies a distance d outside {spelled(self.low)} to {spelled(self.high)}, move it in to a distance of "
            f"{soft} × ln(1 + d / {soft}), and at most {FURTHEST * self.span:.6g}"
        )

    def _of_known(self, cell: str) -> str:
        inside, soft, most = super()._of_known(cell), literal(SOFTNESS * self.span), literal(FURTHEST * self.span)
        return f"{inside}+SIGN({cell}-{inside})*MIN({soft}*LN(1+ABS({cell}-{inside})/{soft}),{most})"
