"""Giving one learner only some of the predictors."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.steps.columns import chosen, described
from workbench.steps.select import Selected
from workbench.steps.step import Step


class Only(Step):
    """In a comparison it acts before every other step, the shared ones too, and so equals ignoring the rest."""

    name = "only"
    title = "Only these predictors"

    columns: tuple[str, ...] = Field(min_length=1, description="The predictors that the learner is given.")

    def fit(self, sample: Sample, seed: int) -> Selected:
        return Selected(chosen(sample.predictors, self.columns))

    def describe(self) -> str:
        return f"It was given only {described(self.columns)}."


def narrowed(sample: Sample, names: Collection[str]) -> tuple[Selected, Sample]:
    """The sample as it would be if the table had no other predictors, and the transform that makes it so."""
    everything, wanted = sample.predictors.names, set(names)
    picking = Selected(np.flatnonzero([name in wanted for name in everything]))
    if len(picking.columns) == len(everything):
        return picking, sample
    after = np.count_nonzero(picking.columns >= len(everything) - sample.after_outcome)
    return picking, replace(sample, predictors=picking.apply(sample.predictors), after_outcome=int(after))
