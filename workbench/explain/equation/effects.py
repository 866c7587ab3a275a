"""What an equation says of each predictor: odds ratios, hazard ratios or, for a number, differences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.explain.equation.equation import Equation
from workbench.explain.equation.rules import Cap
from workbench.explain.equation.variable import IS_MISSING, Variable

MOST_TERMS = 1_000
ON_A_CURVE, OF_A_PARTNER, MOST_SETTINGS = 6, 4, 16
Comparison = tuple[str, float, float]  # its name, a state, and the state that this is set against


def effects(equation: Equation) -> pd.DataFrame:
    """predictor, comparison, where, estimate, low, high and p. With more than two classes, `class` comes first.

    A coefficient of a spline or an interaction means nothing alone, so each row compares two patients who differ in
    one predictor. `where` has their values of those that it interacts with. An endless estimate is NaN.
    """
    if len(equation.terms) > MOST_TERMS:
        raise WorkbenchError(
            f"The equation has {len(equation.terms):,} coefficients. Effects are given for up to {MOST_TERMS:,}."
        )
    names, contrasts = [], [np.zeros((0, len(equation.terms)))]
    for source, variable in equation.variables.items():
        straight = _is_straight(variable)
        own = _uncapped(equation, source) if straight else equation
        marked = ((source, IS_MISSING),) in equation.terms
        settings = settings_of(equation, equation.partners(source), MOST_SETTINGS)
        for where, others in settings:
            for name, *pair in _comparisons(variable, straight):
                # Such a label was merged with the commonest, whose effect would pass for its own.
                if variable.levels and f"{variable.column.name} {variable.levels[int(pair[0])]}" in equation.repeating:
                    continue
                states = {other: np.full(2, state) for other, state in others.items()} | {source: np.array(pair)}
                names.append((variable.column.name, name, where))
                contrasts.append(-np.diff(own.design(states, 2), axis=0))
        if marked:
            names.append((variable.column.name, "missing, against the median", ""))
            contrasts.append(np.array([[term == ((source, IS_MISSING),) for term in equation.terms]]))
    rows, tables = pd.DataFrame(names, columns=["predictor", "comparison", "where"]), []
    for output, label in enumerate(equation.outputs):
        found = equation.inferred(np.vstack(contrasts), output)
        found["estimate"] = found["estimate"].where(found.pop("finite"))
        if equation.labels:
            with np.errstate(over="ignore"):
                found[["estimate", "low", "high"]] = np.exp(found[["estimate", "low", "high"]])
        tables.append(pd.concat([rows, found], axis=1))
        if len(equation.outputs) > 1:
            tables[-1].insert(0, "class", label)
    return pd.concat(tables, ignore_index=True)


def settings_of(equation: Equation, sources: Sequence[int], most: int) -> list[tuple[str, dict[int, float]]]:
    """Combinations of some predictors' states, each with its name. Where they would be too many, the first alone."""
    choices = [equation.variables[source].settings(OF_A_PARTNER) for source in sources]
    if prod(map(len, choices)) > most:
        choices = [each[:1] for each in choices]
    labels = [equation.titles.label(equation.variables[source].column.name) for source in sources]
    return [
        (
            ", ".join(f"{label} = {name}" for label, (_, name) in zip(labels, chosen, strict=True)),
            {source: state for source, (state, _) in zip(sources, chosen, strict=True)},
        )
        for chosen in product(*choices)
    ]


def _is_straight(variable: Variable) -> bool:
    return not variable.levels and variable.keeps_units and not len(variable.knots) and len(variable.codes) != 2


def _uncapped(equation: Equation, source: int) -> Equation:
    variable = equation.variables[source]
    free = replace(variable, finish=tuple(rule for rule in variable.finish if not isinstance(rule, Cap)))
    return replace(equation, variables={**equation.variables, source: free})


def _comparisons(variable: Variable, straight: bool) -> Iterator[Comparison]:
    if straight:
        span = np.nan_to_num(variable.usual[1] - variable.usual[0])
        step = 1.0 if variable.codes or not span else 10 ** np.floor(np.log10(span / 3))
        yield f"per {step:,.12g}{' days' if variable.column.date else ''}", step, 0.0
        return
    settings = variable.settings(ON_A_CURVE)
    if settings:
        base, called = settings[0 if variable.levels else (len(settings) - 1) // 2]
        yield from ((f"{name} against {called}", state, base) for state, name in settings if name != called)
