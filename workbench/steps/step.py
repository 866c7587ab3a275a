"""The contract of a preprocessing step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import Finding, WorkbenchError
from workbench.fitted import Fitted
from workbench.options import Options


class Transform(Fitted):
    """What a step learned from the training rows. It treats each row by itself."""

    def apply(self, predictors: Predictors) -> Predictors:
        raise NotImplementedError

    @staticmethod
    def replacing(
        predictors: Predictors,
        indices: np.ndarray,
        values: np.ndarray,
        column: Callable[[int, Column], Column] | None = None,
    ) -> Predictors:
        """A copy with new values in some columns. `column` describes each anew, given its place among them."""
        changed, columns = predictors.values.copy(), list(predictors.columns)
        changed[:, indices] = values
        if column is not None:
            for at, index in enumerate(indices.tolist()):
                columns[index] = column(at, columns[index])
        return Predictors(changed, tuple(columns))


@dataclass(frozen=True, eq=False)
class Chain(Transform, kind="chain"):
    """Transforms applied in turn. With none, it changes nothing."""

    transforms: tuple[Transform, ...] = ()

    def apply(self, predictors: Predictors) -> Predictors:
        for transform in self.transforms:
            predictors = transform.apply(predictors)
        return predictors


class Step(Options):
    """Preprocessing. It is only ever fitted on training rows."""

    saveable: ClassVar[bool] = True
    allows_for_censoring: ClassVar[bool] = False  # it matters only for one that `uses_outcome`

    @property
    def supervised(self) -> bool:
        """Whether its transform depends on the outcome, so that inner splits must fit it afresh."""
        return False

    @property
    def uses_outcome(self) -> bool:
        """Whether it looks at the outcome at all, if only to weigh or draw rows."""
        return self.supervised

    @property
    def skews_risks(self) -> bool:
        """Whether it changes the classes' shares, so that a learner's risks must be moved back to the real ones."""
        return False

    def label(self) -> str:
        """Its part of a learner's name."""
        return self.line()

    def check(self, sample: Sample) -> None:
        """Raise a WorkbenchError, before any fitting, if it does not suit such an outcome."""

    def findings(self, sample: Sample) -> list[Finding]:
        """What the analyst should know before it is fitted to these rows, which have been through any earlier steps."""
        return []

    def fit(self, sample: Sample, seed: int) -> Transform:
        """What it does to the columns. A step that only weighs or resamples rows leaves them alone."""
        return Chain()

    def weigh(self, sample: Sample, seed: int) -> np.ndarray | None:
        """The rows' weights after this step. A weight can count copies, which costs less than making them."""
        return sample.weights


@dataclass(frozen=True, eq=False)
class Drawn:
    """Rows in place of a sample's. Each takes its outcome, weight and patient from the row at its place in `origins`.

    It takes that row's predictors too, unless `values` gives new ones. `weights` replaces the weights likewise.
    """

    origins: np.ndarray
    values: np.ndarray | None = None
    weights: np.ndarray | None = None

    def taken_from(self, sample: Sample) -> Sample:
        origins = np.arange(len(sample)) if sample.origins is None else sample.origins
        drawn = replace(sample, groups=sample.patients, origins=origins).take(self.origins)
        if self.weights is not None:
            drawn = replace(drawn, weights=self.weights)
        if self.values is None:
            return drawn
        return replace(drawn, predictors=replace(sample.predictors, values=self.values))


class Resampler(Step):
    """A step that copies, drops or makes up training rows, and leaves new patients as they are.

    It may mix any of the rows that it is given: every inner split is made before it, and it runs afresh on each
    training part, so it never sees a row that is held out.
    """

    @property
    def uses_outcome(self) -> bool:
        return True

    @property
    def skews_risks(self) -> bool:
        return True

    def resample(self, sample: Sample, seed: int) -> Drawn:
        raise NotImplementedError


def check_step(step: Step, sample: Sample) -> None:
    if sample.follow_up is not None and step.uses_outcome and not step.allows_for_censoring:
        raise WorkbenchError(
            f"The step {step.label()} needs each patient's class, and a patient who left before the horizon has none. "
            "Remove it. With follow-up, select chooses predictors, and the threshold allows for a rare event."
        )
    step.check(sample)


def fit_steps(steps: Sequence[Step], sample: Sample, seed: int) -> tuple[Chain, Sample]:
    """Fit each step on what the ones before it made. Gives their chain, and the sample after it."""
    transforms = []
    for step in steps:
        check_step(step, sample)
        transforms.append(step.fit(sample, seed))
        if isinstance(step, Resampler):
            sample = step.resample(sample, seed).taken_from(sample)
            if not len(sample):
                raise WorkbenchError(f"The step {step.line()} leaves no rows to train on. Let it keep more.")
        sample = replace(transformed(sample, transforms[-1]), weights=step.weigh(sample, seed))
    return Chain(tuple(transforms)), sample


def transformed(sample: Sample, transform: Transform) -> Sample:
    """Where the columns are no longer the same, the outcome comes after them."""
    predictors = transform.apply(sample.predictors)
    in_place = sample.after_outcome and predictors.names == sample.predictors.names
    return replace(sample, predictors=predictors, after_outcome=sample.after_outcome if in_place else 0)
