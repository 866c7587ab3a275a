"""What Weka's trees have in common."""

from typing import Annotated

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.weka.learner import WekaLearner

Variance = Annotated[float, Field(ge=0, le=1e12, description="Weka uses it only for a numeric outcome.")]


class TreeLearner(WekaLearner):
    def cells(self, sample: Sample) -> int:
        # Categories are not spread over columns, so a tree needs little more than the table itself.
        return sample.classes * max((len(column.labels or ()) for column in sample.predictors.columns), default=1)


def with_a_class(sample: Sample) -> np.ndarray:
    return np.flatnonzero(sample.y >= 0)
