"""A Plan: a Study with its lines parsed, its patients gathered and its folds dealt. Nothing is fitted yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.matching import to_predictors
from workbench.data.sample import Predictors, Sample
from workbench.data.titles import Titles
from workbench.errors import WorkbenchError, listing
from workbench.learners.classless import Classless
from workbench.learners.learner import Learner, Model, Preprocessed
from workbench.learners.score import Score
from workbench.learners.training import Training
from workbench.steps.missing import Blanking
from workbench.steps.only import Only, narrowed
from workbench.steps.select import Selected
from workbench.steps.step import Step
from workbench.study.cohort import Cohort
from workbench.study.design import Design, Fold
from workbench.study.study import Study

COLUMNS_IN_TITLE = 4


@dataclass(frozen=True)
class Candidate:
    """A learner in a comparison. `steps` are the Study's and then its own; `line` spells its own and itself.

    Before any step, it is given only its own `columns` if it has any, and otherwise all but the `hidden` ones.
    """

    name: str
    line: str
    steps: tuple[Step, ...]
    learner: Learner
    title: str = ""
    columns: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    is_named: bool = False

    @classmethod
    def of(cls, learner: Learner, own: Sequence[Step] = (), shared: Sequence[Step] = ()) -> "Candidate":
        if isinstance(learner, Score):
            if own:
                raise WorkbenchError("An existing score is taken as it stands, so no step may come before it.")
            return cls(learner.label(), learner.line(), (), learner, learner.proper_name(), (learner.column,))
        only, rest = [each for each in own if isinstance(each, Only)], [x for x in own if not isinstance(x, Only)]
        if only[1:]:
            raise WorkbenchError("A learner has the step only twice. Name all its predictors in one.")
        columns = tuple(dict.fromkeys(only[0].columns)) if only else ()
        name = " | ".join([*(step.label() for step in (*only, *rest)), learner.label()])
        line = " | ".join(part.line() for part in (*only, *rest, learner))
        title = learner.proper_name() + (f" on {listing(columns, COLUMNS_IN_TITLE)}" if only else "")
        title += f" after {listing(step.label() for step in rest)}" if rest else ""
        return cls(name, line, (*shared, *rest), learner, title, columns)

    @property
    def is_score(self) -> bool:
        return isinstance(self.learner, Score)

    @property
    def only(self) -> tuple[Step, ...]:
        """Its own predictors as a step, for where it is fitted outside a comparison."""
        return (Only(columns=self.columns),) if self.columns else ()

    def labelled(self, titles: Titles) -> "Candidate":
        """With its columns' labels in its title, unless the analyst named it."""
        if self.is_named or not self.columns:
            return self
        names, labels = (listing(each, COLUMNS_IN_TITLE) for each in (self.columns, map(titles.label, self.columns)))
        before = "(" if self.is_score else " on "
        return replace(self, title=self.title.replace(before + names, before + labels, 1))

    def given(self, sample: Sample) -> tuple[Selected, Sample]:
        """What picks its columns, and the sample with no others."""
        return narrowed(sample, self.columns or set(sample.predictors.names).difference(self.hidden))

    def training(self, sample: Sample, seed: int, classless: Classless | None = None) -> tuple[Selected, Training]:
        picking, own = self.given(sample)
        if classless is not None and own is not sample:
            classless = replace(classless, values=classless.values.take(picking.columns, axis=1))
        return picking, Training(own, self.steps, seed, classless)

    def taken_apart(self) -> "Candidate":
        """With any steps that its learner holds, such as a FilteredClassifier's, among its own."""
        within, learner = self.learner.taken_apart()
        return replace(self, steps=(*self.steps, *within), learner=learner)

    def fit(self, sample: Sample, seed: int, classless: Classless | None = None) -> Model:
        """A model that takes all the sample's columns."""
        picking, training = self.training(sample, seed, classless)
        model = self.learner.fit(training)
        return model if training.sample is sample else Preprocessed(picking, model)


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
        for at, name in enumerate(blanked.names if blanked is not cohort.sample.predictors else ()):
            if cohort.roles.get(name) == "score":  # which no step changes
                blanked.values[:, at] = cohort.sample.predictors.values[:, at]
        if names is None:
            return blanked
        columns = pd.concat([cohort.dataset.column(name) for name in dict.fromkeys(names)], axis=1)
        named = to_predictors(columns, names, cohort.study.categories).take(cohort.rows)
        for at, name in enumerate(names):
            if name in blanked.names and named.columns[at].labels is None:
                named.values[:, at] = blanked.values[:, blanked.names.index(name)]
        return named

    def seed(self, fold: Fold) -> int:
        return fold_seed(self.study.seed, fold.repeat, fold.number)


def fold_seed(seed: int, repeat: int = 1, number: int = 1) -> int:
    """A fold's own seed. It is the same whichever learners run, wherever and in whatever order."""
    return int(np.random.SeedSequence([seed, repeat, number]).generate_state(1)[0] >> 1)
