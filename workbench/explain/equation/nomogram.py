"""A nomogram's scales: points for each predictor's value, and the prediction for their total."""

from collections.abc import Iterator
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.explain.equation.effects import OF_A_PARTNER, settings_of
from workbench.explain.equation.equation import Equation
from workbench.explain.equation.variable import IS_MISSING, round_values
from workbench.numerals import predictor_value

MOST_SCALES, MOST_LEVELS, TICKS, FINER_TICKS, GRID = 26, 12, 14, 6, 201
RISKS = np.array([0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])


class Tick(NamedTuple):
    """`kind` is number, label, missing, or end: the unnamed end of a scale."""

    value: str
    kind: str
    score: float


class Scale(NamedTuple):
    name: str
    where: str
    ticks: list[Tick]


def nomogram(equation: Equation, predicted: str) -> pd.DataFrame:
    """A row a tick: its `line` from the top, scale, where, value, kind, points, and `position` from 0 to 1.

    Predictors that interact share their points: one has a scale for each setting of the others, which `where` names.
    A curve has a scale for each stretch in which it only rises or only falls. `predicted` names the last scale.
    """
    _check(equation)
    groups = [list(_scales(equation, group)) for group in _groups(equation)]
    if (count := sum(map(len, groups))) > MOST_SCALES:
        raise _refusal(f"it would have {count} scales, and a page holds {MOST_SCALES}")
    scores = [[tick.score for scale in group for tick in scale.ticks] for group in groups]
    lows, spans = np.array([min(each) for each in scores]), np.array([np.ptp(each) for each in scores])
    if not spans.max() > 0:
        raise _refusal("no predictor moves the prediction within its usual range")
    a_point, base = spans.max() / 100, equation.estimates[0, 0] + lows.sum()

    rows = [(0, "Points", "", str(points), "number", points, points / 100) for points in range(0, 101, 10)]
    scales = ((scale, low) for group, low in zip(groups, lows, strict=True) for scale in group)
    for line, (scale, low) in enumerate(scales, 1):
        for value, kind, score in scale.ticks:
            points = (score - low) / a_point
            rows.append((line, scale.name, scale.where, value, kind, points, points / 100))

    least, most = base, base + spans.sum()
    lowest, highest = equation.sums_for(RISKS[[0, -1]])
    if equation.labels and least < highest and most > lowest:
        least, most = max(least, lowest - 0.2), min(most, highest + 0.2)
    totals = round_values((least - base) / a_point, (most - base) / a_point, TICKS)
    ends = [Tick("", "end", least), Tick("", "end", most)]
    last = {
        "Total points": [*ends, *(Tick(f"{total:g}", "number", base + total * a_point) for total in totals)],
        predicted: _predictions(equation, least, most),
    }
    for line, (name, ticks) in enumerate(last.items(), count + 1):
        for value, kind, score in ticks:
            rows.append((line, name, "", value, kind, (score - base) / a_point, (score - least) / (most - least)))
    return pd.DataFrame(rows, columns=["line", "scale", "where", "value", "kind", "points", "position"])


def _refusal(reason: str) -> WorkbenchError:
    return WorkbenchError(f"There is no nomogram, because {reason}.")


def _check(equation: Equation) -> None:
    if len(equation.labels) > 2:
        raise _refusal("each of more than two classes has its own sum")
    if equation.hazards and equation.hazards.compete:
        raise _refusal("the event and the competing event each have their own sum")
    if equation.errors and equation.errors.drift.any():
        raise _refusal("some coefficients have no finite estimate")
    if not equation.variables:
        raise _refusal("no predictor has a coefficient")
    if len(equation.variables) > MOST_SCALES:
        raise _refusal(f"the equation has {len(equation.variables):,} predictors, and a page holds {MOST_SCALES}")
    for variable in equation.variables.values():
        if len(variable.levels) > MOST_LEVELS:
            raise _refusal(f"{variable.column.name} has more labels than the {MOST_LEVELS} that fit on a scale")
        if not variable.levels and not np.isfinite(variable.usual).all():
            raise _refusal(f"the model keeps no range of {variable.column.name}")


def _groups(equation: Equation) -> list[list[int]]:
    """The predictors that are joined by interactions, however indirectly."""
    group_of = {source: {source} for source in equation.variables}
    for term in equation.terms:
        joined = set().union(*(group_of[source] for source, _ in term))
        group_of |= dict.fromkeys(joined, joined)
    return [sorted(group) for source, group in group_of.items() if source == min(group)]


def _scales(equation: Equation, group: list[int]) -> Iterator[Scale]:
    def detail(source: int) -> float:
        variable = equation.variables[source]
        return len(variable.levels or variable.codes) or TICKS + len(variable.knots)

    source = max(group, key=detail)
    variable, others = equation.variables[source], [each for each in group if each != source]
    if prod(len(equation.variables[each].settings(OF_A_PARTNER)) for each in others) > MOST_SCALES:
        raise _refusal(f"its interactions need more than the {MOST_SCALES} scales that a page holds")
    name = (equation.titles.label if variable.levels else equation.titles.title)(variable.column.name)

    def scores(states: np.ndarray, fixed: dict[int, float]) -> np.ndarray:
        given = {other: np.full(len(states), state) for other, state in fixed.items()} | {source: states}
        return equation.design(given, len(states))[:, 1:] @ equation.estimates[1:, 0]

    for where, fixed in settings_of(equation, others, MOST_SCALES):
        if variable.levels:
            states, names = zip(*variable.settings(TICKS), strict=True)
            yield Scale(name, where, list(map(Tick, names, ["label"] * len(names), scores(np.array(states), fixed))))
            continue
        marks = np.array(variable.codes) if variable.codes else round_values(*variable.usual, TICKS)
        values = marks if variable.codes else np.union1d(marks, np.linspace(*variable.usual, GRID))
        values = values[~np.isnan(variable.state(values))]
        if not len(values):
            raise _refusal(f"a step treats the usual values of {variable.column.name} as missing")
        along = scores(variable.state(values), fixed)
        stretches = _stretches(along)
        for start, end in stretches:
            ticks = [Tick("", "end", along[start]), Tick("", "end", along[end])]
            own = values[start : end + 1][np.isin(values[start : end + 1], marks)]
            if len(own) < 2 and not variable.codes:  # a short stretch needs finer marks to be read
                own = round_values(values[start], values[end], FINER_TICKS)
                own = own[~np.isnan(variable.state(own))]
            for value, score in zip(own, scores(variable.state(own), fixed), strict=True):
                ticks.append(Tick(predictor_value(variable.column, value), "number", score))
            if not start and ((source, IS_MISSING),) in equation.terms:
                ticks.append(Tick("missing", "missing", scores(np.full(1, np.nan), fixed)[0]))
            ends = values[[start, end]].round(1 - int(np.floor(np.log10(np.ptp(values) or 1))))
            span = " to ".join(predictor_value(variable.column, each) for each in ends)
            yield Scale(name, ", ".join(filter(None, [where, span if len(stretches) > 1 else ""])), ticks)


def _stretches(scores: np.ndarray) -> list[tuple[int, int]]:
    """The first and last place of each run that only rises or only falls."""
    steps = np.diff(scores)
    moving = np.flatnonzero(np.abs(steps) > 1e-9 * np.ptp(scores))
    turns = moving[1:][np.diff(np.sign(steps[moving])) != 0]
    return list(pairwise([0, *turns.tolist(), len(scores) - 1]))


def _predictions(equation: Equation, least: float, most: float) -> list[Tick]:
    if not equation.labels:
        return [Tick(f"{value:zg}", "number", value) for value in round_values(least, most, TICKS)]
    sums = equation.sums_for(RISKS)
    risks = RISKS[(least <= sums) & (most >= sums)]
    if len(risks) < 4:
        low, high = equation.predictions(np.clip([[least], [most]], -30, 30))[:, equation.classes[1]]
        risks = round_values(low, high, TICKS // 2).clip(1e-13, 1 - 1e-13)
    ticks = (Tick(f"{100 * risk:.6g}%", "number", float(equation.sums_for(risk))) for risk in risks)
    return [tick for tick in ticks if least - 1e-6 <= tick.score <= most + 1e-6]
