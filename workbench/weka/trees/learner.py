"""What Weka's trees have in common."""

from typing import Annotated

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, counted
from workbench.weka.folds import dealt
from workbench.weka.learner import WekaLearner

Variance = Annotated[float, Field(ge=0, le=1e12, description="Weka uses it only for a numeric outcome.")]


class TreeLearner(WekaLearner):
    takes_classless = True

    def cells(self, sample: Sample) -> int:
        # Categories are not spread over columns, so a tree needs little more than the table itself.
        return sample.classes * max((len(column.labels or ()) for column in sample.predictors.columns), default=1)


def pruning_folds(sample: Sample, rows: np.ndarray, folds: int, scheme: str) -> list[np.ndarray]:
    if len(rows) < folds:
        raise WorkbenchError(f"{scheme} cannot deal {counted(len(rows), 'training row')} into {folds} parts to prune.")
    return dealt(rows, sample.y, folds)
