"""A regression's encoding: plain caps, and then the splines and interactions that the analyst names."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError, unknown
from workbench.fitted import Fitted
from workbench.measures.splines import harrell_knots, spline_terms
from workbench.steps.encode import MOST_INDICATOR_CELLS, Encoding, fit_encoding
from workbench.steps.step import Transform

MOST_PRODUCTS = 2_000
JOINERS = re.compile(r"[:*×]")


@dataclass(frozen=True, eq=False)
class Curve(Fitted, kind="spline"):
    """The spline of one encoded column. `mix` takes 1, that column and its spline terms to the new columns.

    They are uncorrelated and have an SD of 1, so a penalty shrinks the curve towards a straight line.
    """

    column: int
    knots: np.ndarray
    mix: np.ndarray

    def columns(self, encoded: np.ndarray) -> np.ndarray:
        return _basis(encoded[:, self.column], self.knots) @ self.mix


@dataclass(frozen=True, eq=False)
class Expanded(Transform, kind="expanded"):
    """The encoding's columns, then those of each curve, and then the product of each of `pairs` among all these.

    `straight` names the predictors that had too few values for a spline.
    """

    encoding: Encoding
    curves: tuple[Curve, ...]
    pairs: np.ndarray
    columns: tuple[Column, ...]
    straight: tuple[str, ...] = ()

    def apply(self, predictors: Predictors) -> Predictors:
        encoded = self.encoding.apply(predictors).values
        single = np.hstack([encoded, *(curve.columns(encoded) for curve in self.curves)])
        return Predictors(np.hstack([single, single[:, self.pairs[:, 0]] * single[:, self.pairs[:, 1]]]), self.columns)


@dataclass(frozen=True)
class TermEncoder:
    """Fits the encoding. A named predictor that a step has taken away is passed over."""

    cap: bool
    reference: bool
    splines: tuple[str, ...] = ()
    knots: int = 4
    interactions: tuple[tuple[str, str], ...] = ()

    def __call__(self, predictors: Predictors, weights: np.ndarray | None) -> Encoding | Expanded:
        encoding = fit_encoding(predictors, weights, "capped" if self.cap else "kept", self.reference)
        if not self.splines and not self.interactions:
            return encoding
        names, members = [column.name for column in encoding.columns], _members(encoding)
        curves, straight = [], []
        for name, curve in self._curves(predictors, encoding).items():
            if curve is None:
                straight.append(name)
                continue
            curves.append(curve)
            for marks in range(1, curve.mix.shape[1] + 1):
                members[name].append(len(names))
                names.append(name + "'" * marks)
        crossed = [(members.get(one, []), members.get(other, [])) for one, other in self.interactions]
        count = sum(len(one) * len(other) for one, other in crossed)
        if count > (most := min(MOST_PRODUCTS, MOST_INDICATOR_CELLS // len(predictors))):
            raise WorkbenchError(
                f"The interactions make {count:,} terms, and the limit is {most:,}. Name fewer, or merge rare labels."
            )
        pairs = [pair for one, other in crossed for pair in product(one, other)]
        names += [f"{names[one]} × {names[other]}" for one, other in pairs]
        columns = tuple(Column(name, scaled=True) for name in names)
        return Expanded(encoding, tuple(curves), np.array(pairs, np.int64).reshape(-1, 2), columns, tuple(straight))

    def _curves(self, predictors: Predictors, encoding: Encoding) -> dict[str, Curve | None]:
        check_numbers(self.splines, predictors)
        encoded, curves = encoding.numbers.encode(predictors.values), {}
        for column, source in enumerate(encoding.numbers.source.tolist()):
            if (name := predictors.columns[source].name) in self.splines:
                known = ~np.isnan(predictors.values[:, source])
                curves[name] = _curve(column, encoded[:, column], harrell_knots(encoded[known, column], self.knots))
        return curves


def check_numbers(splines: Collection[str], predictors: Predictors) -> None:
    for column in predictors.columns:
        if column.name in splines and column.labels is not None:
            raise WorkbenchError(f"A spline needs numbers, but {column.name} holds categories. Take it off the list.")


def pair_in(interaction: str, names: Collection[str]) -> tuple[str, str]:
    """The two predictors of `age:sex`. A name may itself hold a colon."""
    splits = [
        (interaction[: joiner.start()].strip(), interaction[joiner.end() :].strip())
        for joiner in JOINERS.finditer(interaction)
    ]
    if not splits:
        raise WorkbenchError(f"Write the interaction '{interaction}' as two predictors with a colon between: age:sex")
    one, other = max(splits, key=lambda pair: sum(name in names for name in pair))
    for name in (one, other):
        if name not in names:
            if all(part.strip() in names for part in JOINERS.split(name)):
                raise WorkbenchError(f"The interaction '{interaction}' joins more than two predictors. Give pairs.")
            raise unknown("predictor called", name, names)
    if one == other:
        raise WorkbenchError(f"The interaction '{interaction}' names {one} twice. For a curve, give it a spline.")
    return one, other


def _members(encoding: Encoding) -> dict[str, list[int]]:
    """Each predictor's columns that enter an interaction: its number, or its labels but one."""
    numbers = len(encoding.numbers.source)
    redundant, members = encoding.indicators.redundant(), dict[str, list[int]]()
    for at, source in enumerate(encoding.source.tolist()):
        column = encoding.inputs[source]
        if at < numbers or (column.labels is not None and not redundant[at - numbers]):
            members.setdefault(column.name, []).append(at)
    return members


def _curve(column: int, values: np.ndarray, knots: np.ndarray) -> Curve | None:
    if not len(knots):
        return None
    upper = np.linalg.qr(_basis(values, knots) / np.sqrt(len(values))).R
    return Curve(column, knots, np.linalg.inv(upper * np.sign(upper.diagonal())[:, None])[:, 2:])


def _basis(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(values)), values, spline_terms(values, knots)])
