"""Ranker: keeping the predictors that score highest by themselves."""

import sys
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, counted
from workbench.weka.selection.cfs import Cfs
from workbench.weka.selection.parts import Evaluator, Search
from workbench.weka.sorting import sort_order

LOWEST = -sys.float_info.max


class Ranker(Search):
    java_class = "weka.attributeSelection.Ranker"
    flags: ClassVar[dict[str, str]] = {"-T": "threshold", "-N": "count"}
    lacking: ClassVar[dict[str, str]] = {"-P": "columns to pass over"}

    threshold: float = Field(LOWEST, description="Predictors must score above it.")
    count: int = Field(-1, ge=-1, description="How many to keep, whatever the threshold; -1 leaves it to that.")

    def check(self, evaluator: Evaluator) -> None:
        if isinstance(evaluator, Cfs):
            raise WorkbenchError("CfsSubsetEval scores sets of predictors, which Ranker cannot rank. Use BestFirst.")

    def choose(self, evaluator: Evaluator, sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores = evaluator.scores(sample)
        order = sort_order(scores)[::-1]
        return order[: self.count] if self.count >= 0 else order[scores[order] > self.threshold], order, scores

    def recipe(self, evaluator: Evaluator) -> str:
        if self.count >= 0:
            return f"The best {counted(self.count, 'predictor')} by {evaluator.measure}"
        if self.threshold > LOWEST:
            return f"The predictors that scored above {self.threshold:g} by {evaluator.measure}"
        return f"All predictors, in order of {evaluator.measure},"
