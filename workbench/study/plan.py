"""A Plan: a Study with its lines parsed, its patients gathered and its folds dealt. Nothing is fitted yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.matching import to_predictors
from workbench.data.sample import Predictors, Sample
from workbench.errors import listing
from workbench.learners.classless import Classless
from workbench.learners.learner import Learner, Model
from workbench.learners.training import Training
from workbench.steps.missing import Blanking
from workbench.steps.step import Step
from workbench.study.cohort import Cohort
from workbench.study.design import Design, Fold
from workbench.study.study import Study


@dataclass(frozen=True)
class Candidate:
    """A learner in a comparison. `steps` are the Study's and then its own; `line` spells its own and itself."""

    name: str
    line: str
    steps: tuple[Step, ...]
    learner: Learner
    title: str = ""

    @classmethod
    def of(cls, learner: Learner, own: Sequence[Step] = (), shared: Sequence[Step] = ()) -> "Candidate":
        before = [step.label() for step in own]
        name = " | ".join([*before, learner.label()])
        line = " | ".join([*(step.line() for step in own), learner.line()])
        title = f"{learner.proper_name()} after {listing(before)}" if own else learner.proper_name()
        return cls(name, line, (*shared, *own), learner, title)

    def taken_apart(self) -> "Candidate":
        """With any steps that its learner holds, such as a FilteredClassifier's, among its own."""
        within, learner = self.learner.taken_apart()
        return replace(self, steps=(*self.steps, *within), learner=learner)

    def fit(self, sample: Sample, seed: int, classless: Classless | None = None) -> Model:
        return self.learner.fit(Training(sample, self.steps, seed, classless))


@dataclass(frozen=True, eq=False)
class Plan:
    """A fold's `train` points into `cohort`, and its `test` into `scored`: the same cohort, or the test file's."""

    study: Study
    cohort: Cohort
    scored: Cohort
    design: Design
    folds: tuple[Fold, ...]
    candidates: tuple[Candidate, ...]
    shared_steps: tuple[Step, ...] = ()

    @property
    def first_folds(self) -> list[Fold]:
        return [fold for fold in self.folds if fold.repeat == 1]

    def training(self, fold: Fold) -> Sample:
        return self.cohort.sample.take(fold.training_rows(len(self.cohort.sample)))

    def as_recorded(self, cohort: Cohort, names: Sequence[str] | None = None) -> Predictors:
        """The included rows' values in the file's units, without those that a step treats as missing.

        By default they are those of the predictors, but any columns can be named.
        """
        blanked = Blanking.fitted(self.shared_steps, self.cohort.sample, self.study.seed).apply(
            cohort.sample.predictors
        )
        if names is None:
            return blanked
        columns = pd.concat([cohort.dataset.column(name) for name in dict.fromkeys(names)], axis=1)
        named = to_predictors(columns, names, cohort.study.categories).take(cohort.rows)
        for at, name in enumerate(names):
            if name in blanked.names and named.columns[at].labels is None:
                named.values[:, at] = blanked.values[:, blanked.names.index(name)]
        return named

    def seed(self, fold: Fold) -> int:
        """A fold's own seed. It is the same whichever learners run, wherever and in whatever order."""
        return int(np.random.SeedSequence([self.study.seed, fold.repeat, fold.number]).generate_state(1)[0] >> 1)
