"""Treating values as missing: codes such as 0 or 999, and values beyond bounds."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from workbench.data.audit.concern import bounds
from workbench.data.matching import positions
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, listing
from workbench.steps.columns import Columns, chosen, chosen_numbers, described
from workbench.steps.step import Step, Transform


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
    name: ClassVar[str] = "missing"
    title: ClassVar[str] = "Treat values as missing"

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
