"""One predictor as an equation takes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from math import isnan

import numpy as np

from workbench.data.sample import Column
from workbench.errors import listing
from workbench.explain.equation.rules import Bands, Logarithm, Rescale, Rule, Spelling
from workbench.measures.splines import spline_terms
from workbench.numerals import predictor_value

VALUE, IS_MISSING = 0, -1  # two parts of a number; its spline terms count from 1
MISSING_LEVEL, OTHER_LEVEL = "is missing", "is anything else"
LABELS_NAMED = 8


@dataclass(frozen=True, eq=False)
class Variable:
    """`rules` take the file's value to its state, which is a number, a gap, or a position among `levels`.

    A number is marked as missing by its state, and then goes through `finish`. For a category or bands, `level_of`
    has the level of a gap and then of each label or band; the first level is the reference. NaN there, or a number that
    nothing fills, means that the gap is estimated from the other predictors, which an equation cannot say.
    `usual` has the bounds of the training patients' values, and `codes` the values themselves if they were few.
    """

    column: Column
    rules: tuple[Rule, ...]
    usual: tuple[float, float]
    codes: tuple[float, ...] = ()
    finish: tuple[Rule, ...] = ()
    knots: np.ndarray = field(default_factory=lambda: np.zeros(0))
    levels: tuple[str, ...] = ()
    level_of: np.ndarray = field(default_factory=lambda: np.zeros(0))
    untrained: int | None = None  # a level that no training row had, of which a penalty takes the average

    def state(self, values: np.ndarray) -> np.ndarray:
        values = _through(self.rules, values)
        return self.level_of[np.nan_to_num(values + 1).astype(np.intp)] if self.levels else values

    def part(self, states: np.ndarray, part: int) -> np.ndarray:
        """A factor of a term: for a level, whether the patient has it."""
        if self.levels:
            return np.where(np.isnan(states), np.nan, states == part)
        if part == IS_MISSING:
            return np.isnan(states).astype(float)
        values = _through(self.finish, states)
        return values if part == VALUE else spline_terms(values, self.knots)[:, part - 1]

    def part_name(self, part: int, label: str, title: str) -> str:
        """`label` is what the column is called, and `title` the same with its unit."""
        if self.levels or part == IS_MISSING:
            return f"{label} {self.levels[part] if self.levels else MISSING_LEVEL}"
        for rule in self.rules:
            if isinstance(rule, Logarithm):
                title = f"ln(1 + {title})" if rule.floor is None else f"ln({title})"
            elif isinstance(rule, Rescale):
                title = f"rescaled {title}"
        return title + "'" * part

    def level_name(self, level: int) -> str:
        """Without the sign or verb that joins it to the column's name."""
        return self.levels[level].partition(" ")[2]

    @property
    def keeps_units(self) -> bool:
        return all(rule.keeps_units for rule in self.rules)

    @property
    def needs_value(self) -> bool:
        return bool(np.isnan(self.part(self.state(np.full(1, np.nan)), VALUE))[0])

    def settings(self, count: int) -> list[tuple[float, str]]:
        """States to show, with their names: every level seen, or up to so many round values in the usual range."""
        if self.levels:
            return [(level, self.level_name(level)) for level in range(len(self.levels)) if level != self.untrained]
        values = np.array(self.codes) if 0 < len(self.codes) <= count else round_values(*self.usual, count)
        named = zip(self.state(values).tolist(), values.tolist(), strict=True)
        return [(state, predictor_value(self.column, value)) for state, value in named if not isnan(state)]

    def instructions(self) -> list[str]:
        """What a reader does with the file's value, in order."""
        said = ["Count it in days since 1 January 1970"] if self.column.date and not self.levels else []
        rules = (*self.rules, *self.finish)
        said += [rule.words(spelling(self.column, rules[:at])) for at, rule in enumerate(rules)]
        if len(self.knots):
            said.append(f"Its knots are {listing(map(spelling(self.column, rules), self.knots.tolist()))}")
        if self.levels:
            said += self._level_instructions()
        return [*said, "It must be known"] if self.needs_value else said

    def _level_instructions(self) -> list[str]:
        last = self.rules[-1] if self.rules else None
        names = last.labels(spelling(self.column, self.rules[:-1])) if isinstance(last, Bands) else self.column.labels
        named = set(self.column.named_labels if self.column.labels else names or ())
        gap, *levels = self.level_of.tolist()
        moved: dict[int, list[str]] = {}
        for name, level in zip(names or (), levels, strict=True):
            if not isnan(level) and name in named and self.levels[int(level)] != f"= {name}":
                moved.setdefault(int(level), []).append(f"'{name}'")
        if not isnan(gap) and self.column.labels:
            moved.setdefault(int(gap), []).append("an unlisted label")
        if not isnan(gap) and self.levels[int(gap)] != MISSING_LEVEL:
            moved.setdefault(int(gap), []).append("a gap")
        counts = [f"Count {listing(each, LABELS_NAMED)} as '{self.level_name(to)}'" for to, each in moved.items()]
        return [f"The reference is '{self.level_name(0)}'", *counts]


def spelling(column: Column, before: Sequence[Rule]) -> Spelling:
    """How to print a column's values once they have been through these rules."""

    def number(value: float) -> str:
        return f"{value:z.12g}" if abs(value) >= 1e6 else f"{value:z.7g}"

    def date(value: float) -> str:
        return f"{predictor_value(column, value)} (day {number(value)})" if abs(value) < 2e6 else number(value)

    return date if column.date and all(rule.keeps_units for rule in before) else number


def round_values(low: float, high: float, most: int) -> np.ndarray:
    """The multiples of the least round step that has no more than `most` of them in the range."""
    if not low < high:
        return np.array([np.nan_to_num(low)])
    power = 10 ** np.floor(np.log10((high - low) / most))
    for step in power * np.array([1, 2, 5, 10, 20]):
        multiples = np.arange(np.ceil(round(low / step, 9)), np.floor(round(high / step, 9)) + 1)
        if len(multiples) <= most:
            break
    return np.array([float(f"{value:.12g}") for value in (multiples * step if len(multiples) > 1 else (low, high))])


def _through(rules: Sequence[Rule], values: np.ndarray) -> np.ndarray:
    return reduce(lambda done, rule: rule.apply(done), rules, values)
