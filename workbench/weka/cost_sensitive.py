"""Weka's CostSensitiveClassifier: a scheme that is told what each kind of mistake costs."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, field_validator

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, listing
from workbench.learners.learner import Model
from workbench.learners.parts import ModelParts
from workbench.weka.committee import certain, parts_within
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Seed, Wrapper
from workbench.weka.numbers import java_spelled
from workbench.weka.sampling import weighted_sample

EXAMPLE = '-cost-matrix "[0 1; 5 0]"'


@dataclass(frozen=True, eq=False)
class LeastCost(Model, kind="weka-least-cost"):
    """`costs` has a row for each true class and a column for each prediction."""

    model: Model
    costs: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        shares = self.model.predict(predictors)
        expected = sum(share[:, None] * costs for share, costs in zip(shares.T, self.costs, strict=True))
        return certain(np.argmin(expected, axis=1), len(self.costs))

    def holds_patients(self) -> bool:
        return self.model.holds_patients()

    def parts(self) -> ModelParts:
        return ModelParts(text=parts_within(self.model).text)


class CostSensitiveClassifier(Wrapper):
    name = "weka-cost-sensitive"
    title = "Weka's CostSensitiveClassifier"
    java_class = "weka.classifiers.meta.CostSensitiveClassifier"
    flags: ClassVar[dict[str, str]] = {"-cost-matrix": "matrix", "-M": "least_cost", "-S": "seed", "-W": "base"}
    lacking: ClassVar[dict[str, str]] = {
        "-C": f"a file of costs, in place of {EXAMPLE}",
        "-N": f"a folder of cost files, in place of {EXAMPLE}",
    }

    matrix: str | None = Field(
        None,
        description='The costs in quotes, as "[0 1; 5 0]": a row for each true class, a column for each prediction.',
    )
    least_cost: bool = Field(False, description="Whether the cheapest class is named, in place of reweighting rows.")
    seed: Seed = Field(1, description="The seed of the sample for a scheme that takes no weights.")

    @field_validator("matrix")
    @classmethod
    def _as_weka_prints_it(cls, text: Any) -> Any:
        return text if text is None else f"[{'; '.join(' '.join(map(java_spelled, row)) for row in _costs(text))}]"

    def recipe(self) -> str:
        costs = f"the costs {self.matrix}, with a row for each true class" if self.matrix else "their costs"
        if self.least_cost:
            use = f"Each patient was given the class of least expected cost, and no probabilities, by {costs}."
        else:
            use = f"Training rows were weighted by {costs}, so the probabilities lean towards the costly classes."
        return f"{use} {self.base.recipe()}"

    def check(self, sample: Sample) -> None:
        super().check(sample)
        self._checked_costs(sample)

    def build(self, sample: Sample) -> Model:
        costs = self._checked_costs(sample)
        if self.least_cost:
            return LeastCost(self.base.build(self.base.given(sample, self.seed)), costs)
        of_class, weights = np.cumsum(costs, axis=1)[:, -1], sample.row_weights
        counts = np.bincount(sample.y, weights, sample.classes)
        if not (whole := np.cumsum(of_class * counts)[-1]):
            raise WorkbenchError(f"By -cost-matrix {self.matrix}, no mistake on a training row costs anything.")
        factors = of_class * np.cumsum(counts)[-1] / whole
        weighted = replace(sample, weights=weights * factors[sample.y])
        return self.base.build(
            weighted if self.base.takes_weights else weighted_sample(weighted, JavaRandom(self.seed))
        )

    def _checked_costs(self, sample: Sample) -> np.ndarray:
        """As given for -M, and otherwise beyond the cost of the right prediction."""
        costs = np.array(_costs(self.matrix) if self.matrix else [])
        if len(costs) != sample.classes:
            order = f" In order, they are {listing(sample.labels)}." if sample.labels else ""
            raise WorkbenchError(
                f"CostSensitiveClassifier needs a -cost-matrix with a row and a column for each of the "
                f"{sample.classes} classes.{order} Rows are the true classes, as in {EXAMPLE} for two."
            )
        if self.least_cost:
            return costs
        costs = costs - costs.diagonal()
        if (costs < 0).any():
            raise WorkbenchError(
                f"In -cost-matrix {self.matrix}, a mistake costs less than the right prediction in its column, so "
                "rows cannot be weighted by it. Put 0 on the diagonal and no negative cost, or add -M."
            )
        return costs


def _costs(text: str) -> list[list[float]]:
    rows = text.strip().removeprefix("[").removesuffix("]").strip().removesuffix(";").split(";")
    try:
        costs = [[float(cell.removesuffix(",")) for cell in row.split()] for row in rows]
    except ValueError:
        costs = []
    square = len(costs) > 1 and all(len(row) == len(costs) for row in costs)
    if not square or not all(math.isfinite(cost) and abs(cost) <= 1e100 for row in costs for cost in row):
        raise ValueError('it must be a square of numbers in quotes, with ; between rows: "[0 1; 5 0]"')
    return costs
