"""The designs that take the place of `kfold` and `split` under the Weka preset."""

from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.learners.classless import NO_CLASS, Classless
from workbench.study.cohort import Cohort, classless_of
from workbench.study.design import Fold
from workbench.study.designs import USUAL_FOLDS, KFold, Percentage, RandomSplit, checked_fold
from workbench.weka.folds import cross_validation, percentage_split

MOST_PLACES = 200_000_000  # every fold lists its training rows


class WekaFolds(KFold):
    def settled(self, cohort: Cohort) -> Self:
        rows, folds, repeats = len(_file_order(cohort)), self.folds or USUAL_FOLDS, self.repeats or 1
        if folds > rows:
            raise WorkbenchError(f"{folds} folds need at least {folds} rows, but there are {rows}. Use fewer folds.")
        if rows * folds * repeats > MOST_PLACES:
            raise WorkbenchError(
                f"{rows:,} rows in {folds * repeats:,} folds are too many for Weka's folds. Use fewer folds or repeats."
            )
        return self.changed(folds=folds, repeats=repeats)

    def split(self, cohort: Cohort) -> list[Fold]:
        assert self.folds and self.repeats
        sample, in_file, dealt = cohort.sample, _file_order(cohort), []
        # Weka does not stratify a number, which is to treat all rows as one class.
        classes = 0 * in_file if sample.response.numeric else np.where(in_file < 0, NO_CLASS, sample.y[in_file.clip(0)])
        classless = classless_of(cohort)
        for repeat in range(1, self.repeats + 1):
            for number, sides in enumerate(cross_validation(classes, self.folds, cohort.study.seed + repeat - 1), 1):
                train, test = (_labelled(in_file[side]) for side in sides)
                if not len(train):
                    raise WorkbenchError("One fold holds every row that has an outcome. Use more folds.")
                if len(test):
                    dealt.append(Fold(repeat, number, test, train, classless=_placed(classless, in_file[sides[0]])))
        return dealt

    def describe(self) -> str:
        seeds = " Each repeat took the next seed." if (self.repeats or 1) > 1 else ""
        return f"{super().describe()} The folds were those that Weka deals for the same seed.{seeds}"


class WekaSplit(RandomSplit):
    train: Percentage = Field(66, description="The percentage of the rows that are trained on.")

    def split(self, cohort: Cohort) -> list[Fold]:
        in_file = _file_order(cohort)
        train, test = (in_file[side] for side in percentage_split(len(in_file), self.train, cohort.study.seed))
        fold = checked_fold(cohort, _labelled(train), _labelled(test), "Change the percentage or the seed.")
        return [replace(fold, classless=_placed(classless_of(cohort), train))]

    def describe(self) -> str:
        return (
            f"Models were fitted on a random {self.train:g}% of the rows, and scored on the other "
            f"{100 - self.train:g}%. The split was not stratified: it was the one that Weka makes for the same seed."
        )


def _file_order(cohort: Cohort) -> np.ndarray:
    """Positions in the sample, among -1, -2 and so on for the rows with no outcome, which Weka deals too."""
    if cohort.sample.groups is not None:
        raise WorkbenchError(
            f"Weka's folds deal rows one by one, so they cannot keep the rows of each '{cohort.study.group}' together. "
            "Leave out the patient column to get Weka's figures, or the Weka preset to keep patients whole."
        )
    positions = np.concatenate([np.arange(len(cohort.rows)), ~np.arange(len(cohort.unlabelled))])
    return positions[np.argsort(np.concatenate([cohort.rows, cohort.unlabelled]))]


def _labelled(positions: np.ndarray) -> np.ndarray:
    return positions[positions >= 0]


def _placed(classless: Classless | None, positions: np.ndarray) -> Classless | None:
    at = np.flatnonzero(positions < 0)
    return classless and replace(classless, rows=~positions[at], before=at - np.arange(len(at)))
