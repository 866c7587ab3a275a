"""The designs that take the place of `kfold` and `split` under the Weka preset."""

from typing import Self

import numpy as np
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.study.cohort import Cohort
from workbench.study.design import Fold
from workbench.study.designs import USUAL_FOLDS, KFold, Percentage, RandomSplit, checked_fold
from workbench.weka.folds import cross_validation, percentage_split

UNLABELLED = -1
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
        classes = (
            0 * in_file if sample.response.numeric else np.where(in_file == UNLABELLED, UNLABELLED, sample.y[in_file])
        )
        for repeat in range(1, self.repeats + 1):
            for number, sides in enumerate(cross_validation(classes, self.folds, cohort.study.seed + repeat - 1), 1):
                train, test = (_labelled(in_file[side]) for side in sides)
                if not len(train):
                    raise WorkbenchError("One fold holds every row that has an outcome. Use more folds.")
                if len(test):
                    dealt.append(Fold(repeat, number, test, train))
        return dealt

    def describe(self) -> str:
        seeds = " Each repeat took the next seed." if (self.repeats or 1) > 1 else ""
        return f"{super().describe()} The folds were those that Weka deals for the same seed.{seeds}"


class WekaSplit(RandomSplit):
    train: Percentage = Field(66, description="The percentage of the rows that are trained on.")

    def split(self, cohort: Cohort) -> list[Fold]:
        in_file = _file_order(cohort)
        train, test = (
            _labelled(in_file[side]) for side in percentage_split(len(in_file), self.train, cohort.study.seed)
        )
        return [checked_fold(cohort, train, test, "Change the percentage or the seed.")]

    def describe(self) -> str:
        return (
            f"Models were fitted on a random {self.train:g}% of the rows, and scored on the other "
            f"{100 - self.train:g}%. The split was not stratified: it was the one that Weka makes for the same seed."
        )


def _file_order(cohort: Cohort) -> np.ndarray:
    """Positions in the sample, among the rows with no outcome: Weka deals those too, and drops them only afterwards."""
    if cohort.sample.groups is not None:
        raise WorkbenchError(
            f"Weka's folds deal rows one by one, so they cannot keep the rows of each '{cohort.study.group}' together. "
            "Leave out the patient column to get Weka's figures, or the Weka preset to keep patients whole."
        )
    positions = np.concatenate([np.arange(len(cohort.rows)), np.full(len(cohort.unlabelled), UNLABELLED)])
    return positions[np.argsort(np.concatenate([cohort.rows, cohort.unlabelled]))]


def _labelled(positions: np.ndarray) -> np.ndarray:
    return positions[positions != UNLABELLED]
