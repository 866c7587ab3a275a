"""Treating values as missing: codes such as 0 or 999, and values beyond bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from workbench.data.audit.concern import bounds
from workbench.data.matching import positions
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, listing
from workbench.steps.columns import Columns, chosen, chosen_numbers, described
from workbench.steps.step import Chain, Step, Transform, fit_steps


@dataclass(frozen=True, eq=False)
class Blanked(Transform, kind="blanked"):
    """`codes` has a row for each of `columns`, padded with NaN. The bounds apply to the columns that are `bounded`."""

    columns: np.ndarray
    codes: np.ndarray
    bounded: np.ndarray
    below: float | None
    above: float | None

    def apply(self, predictors: Predictors) -> Predictors:
        picked = predictors.values[:, self.columns]
        blank = np.zeros(picked.shape, dtype=bool)
        for codes in self.codes.T:
            blank |= picked == codes
        if self.below is not None:
            blank |= (picked < self.below) & self.bounded
        if self.above is not None:
            blank |= (picked > self.above) & self.bounded
        return self.replacing(predictors, self.columns, np.where(blank, np.nan, picked))


class Missing(Step):
    name = "missing"
    title = "Treat values as missing"

    values: tuple[str, ...] = Field((), description="Numbers or labels that stand for missing, such as 0 or unknown.")
    below: float | None = Field(None, description="Numbers under this become missing.")
    above: float | None = Field(None, description="Numbers over this become missing.")
    columns: Columns = ()

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if not self.values and self.below is None and self.above is None:
            raise ValueError("say which values are missing, with values, below or above")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise ValueError("below is greater than above, which would leave no value")
        return self

    def fit(self, sample: Sample, seed: int) -> Blanked:
        predictors = sample.predictors
        indices = (
            chosen(predictors, self.columns) if self.values else chosen_numbers(predictors, self.columns, self.name)
        )
        numbers = pd.to_numeric(np.array(self.values, dtype=object), errors="coerce").astype(float)
        codes = np.tile(numbers, (len(indices), 1))
        is_category = predictors.is_category[indices]
        if 0 < len(self.columns) == len(indices) and not is_category.any() and np.isnan(numbers).any():
            text = self.values[int(np.isnan(numbers).argmax())]
            raise WorkbenchError(f"The step missing is given '{text}', but its columns hold only numbers.")
        for at in np.flatnonzero(is_category):
            places = positions(self.values, predictors.columns[indices[at]].labels or ())
            codes[at] = np.where(places < 0, np.nan, places)
        return Blanked(indices, codes, ~is_category, self.below, self.above)

    def describe(self) -> str:
        which = [f"of {listing(self.values)}"] if self.values else []
        which += bounds(self.below, self.above)
        return f"Values {' or '.join(which)} in {described(self.columns, 'any predictor')} were treated as missing."


@dataclass(frozen=True, eq=False)
class Blanking(Transform, kind="blanking"):
    """Empties the cells that a study treats as missing, and leaves the others in the file's units.

    Whatever shows or judges raw values takes them from here. `transforms` run up to the last `missing` step.
    """

    transforms: tuple[Transform, ...] = ()

    @classmethod
    def of(cls, chain: Chain) -> Self:
        last = max((at for at, each in enumerate(chain.transforms) if isinstance(each, Blanked)), default=-1)
        return cls(chain.transforms[: last + 1])

    @classmethod
    def fitted(cls, steps: Sequence[Step], sample: Sample, seed: int) -> Self:
        last = max((at for at, step in enumerate(steps) if isinstance(step, Missing)), default=-1)
        return cls.of(fit_steps(steps[: last + 1], sample, seed)[0])

    def apply(self, predictors: Predictors) -> Predictors:
        if not self.transforms:
            return predictors
        values, stepped = predictors.values.copy(), predictors
        place = {name: at for at, name in enumerate(predictors.names)}
        for transform in self.transforms:
            stepped = transform.apply(stepped)
            for at in transform.columns.tolist() if isinstance(transform, Blanked) else ():
                if (name := stepped.columns[at].name) in place:
                    values[np.isnan(stepped.values[:, at]), place[name]] = np.nan
        return Predictors(values, predictors.columns)
