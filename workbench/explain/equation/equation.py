"""An Equation: coefficients in the file's own units, and all that a reader needs to apply them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.data.responses import response_for
from workbench.data.titles import Titles
from workbench.explain.equation.hazards import Hazards
from workbench.explain.equation.variable import Variable

Factor = tuple[int, int]  # a predictor's position, and one of its Variable's parts
Term = tuple[Factor, ...]  # their product; the intercept has none
INTERCEPT = "(intercept)"
STILL_MOVING = 1e-5


@dataclass(frozen=True, eq=False)
class Errors:
    """`covariance` runs over each output's terms in turn. `drift` is not 0 for an estimate that has no finite value.

    `freedom` is that of Student's t, and infinite for a normal interval.
    """

    covariance: np.ndarray
    drift: np.ndarray
    freedom: float


@dataclass(frozen=True, eq=False)
class Equation:
    """`estimates` has a row a term, and a column an output: the log odds of one class against another, or the number.

    `classes` has positions in `labels`: the reference class, and then each output's. Any others had no training rows,
    and share the probability `unseen`. `intervals` says how those were made, or why there are none.
    `cautions` are about the fit, and `notes` about what has no term. With `hazards` it is a Cox model: an output is
    the log of a cause's cumulative hazard by the horizon, which `by_when` names.
    """

    variables: Mapping[int, Variable]
    terms: tuple[Term, ...]
    estimates: np.ndarray
    errors: Errors | None
    target: str
    labels: tuple[str, ...]
    classes: tuple[int, ...]
    unseen: float
    titles: Titles
    intervals: str
    cautions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    repeating: tuple[str, ...] = ()  # the terms that were left out because others determine them
    by_when: str = ""
    hazards: Hazards | None = None

    @property
    def outputs(self) -> list[str]:
        if self.hazards:
            return list(self.hazards.causes)
        return [self.labels[at] for at in self.classes[1:]] or [self.target]

    @property
    def effect(self) -> str:
        """What two patients' predictions are compared by."""
        return "hazard ratio" if self.hazards else "odds ratio" if self.labels else "difference"

    def name(self, term: Term, titled: bool = False) -> str:
        """`age`, `smoker = yes` or `age' × smoker = yes`; or the same with the Codebook's labels and units."""
        names = []
        for source, part in term:
            name = self.variables[source].column.name
            called = (self.titles.label(name), self.titles.title(name)) if titled else (name, name)
            names.append(self.variables[source].part_name(part, *called))
        return " × ".join(names) or ("Intercept" if titled else INTERCEPT)

    def states(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """From the model's predictors, a row a patient."""
        return {source: variable.state(values[:, source]) for source, variable in self.variables.items()}

    def design(self, states: Mapping[int, np.ndarray], rows: int) -> np.ndarray:
        """Each term's value, a row a patient. A term of a predictor that is not among the states is 0."""
        design = np.ones((rows, len(self.terms)))
        for at, term in enumerate(self.terms):
            for source, part in term:
                design[:, at] *= self.variables[source].part(states[source], part) if source in states else 0
        return design

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """From the sums of the terms, what the model's `predict` gives."""
        if not self.labels:
            return scores
        if self.hazards:
            return self.hazards.risks(scores)
        if scores.shape[1] > 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        return response_for(len(self.labels), np.array(self.classes)).predictions(scores, self.unseen)

    def sums_for(self, risks: np.ndarray) -> np.ndarray:
        """The sums that give these risks, where there is one sum."""
        return self.hazards.sums_for(risks) if self.hazards else np.log(risks / (1 - risks))

    def coefficients(self) -> pd.DataFrame:
        """term, estimate, low, high and p. With more than two classes, `class` comes first."""
        outputs = range(len(self.outputs))
        table = pd.concat([self.inferred(None, output) for output in outputs], ignore_index=True)
        table.insert(0, "term", [self.name(term) for term in self.terms] * len(outputs))
        if len(outputs) > 1:
            table.insert(0, "class", np.repeat(self.outputs, len(self.terms)))
        return table.drop(columns="finite")

    def inferred(self, contrasts: np.ndarray | None, output: int) -> pd.DataFrame:
        """estimate, low, high, p and `finite` for weighted sums of the coefficients, a row each; or for themselves."""
        estimates = self.estimates[:, output] if contrasts is None else contrasts @ self.estimates[:, output]
        if self.errors is None:
            return pd.DataFrame({"estimate": estimates, "low": np.nan, "high": np.nan, "p": np.nan, "finite": True})
        from scipy.special import stdtr, stdtrit

        own = slice(output * len(self.terms), (output + 1) * len(self.terms))
        covariance, drift = self.errors.covariance[own, own], self.errors.drift[:, output]
        if contrasts is None:
            variances, finite = covariance.diagonal(), drift == 0
        else:
            variances, finite = np.vecdot(contrasts @ covariance, contrasts), np.abs(contrasts @ drift) < STILL_MOVING
        errors = np.sqrt(np.where(finite & (variances > 0), variances, np.nan))
        freedom = min(self.errors.freedom, 1e12)
        reach, p = stdtrit(freedom, 0.975) * errors, 2 * stdtr(freedom, -np.abs(estimates) / errors)
        return pd.DataFrame(
            {"estimate": estimates, "low": estimates - reach, "high": estimates + reach, "p": p, "finite": finite}
        )

    def partners(self, source: int) -> list[int]:
        """The predictors that one interacts with."""
        shared = {other for term in self.terms if source in dict(term) for other, _ in term}
        return sorted(shared - {source})
