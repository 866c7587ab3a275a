"""Keeping the predictors that go most strongly with the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from workbench.data.association import associate, comparable, probe_rows
from workbench.data.sample import Predictors, Sample
from workbench.fitted import Fitted
from workbench.steps.columns import Columns, chosen, described
from workbench.steps.step import Step, Transform

MOST_ROWS = 20_000
MEASURE = "the strength of its test against the outcome, roughly a z score"


@dataclass(frozen=True, eq=False)
class Ranking(Fitted, kind="ranking"):
    """The predictors that a selection chose among, from the best down. `measure` says what the scores are."""

    method: str
    measure: str
    names: tuple[str, ...]
    scores: np.ndarray
    kept: np.ndarray

    @classmethod
    def of(
        cls, method: str, measure: str, predictors: Predictors, order: np.ndarray, scores: np.ndarray, kept: np.ndarray
    ) -> Self:
        """From a score for each of the predictors, and positions among them."""
        names = tuple(predictors.columns[at].name for at in order.tolist())
        return cls(method, measure, names, scores[order], np.isin(order, kept))


@dataclass(frozen=True, eq=False)
class Selected(Transform, kind="selected"):
    columns: np.ndarray
    ranking: Ranking | None = None

    def apply(self, predictors: Predictors) -> Predictors:
        kept = tuple(predictors.columns[index] for index in self.columns.tolist())
        return type(predictors)(predictors.held.take(self.columns, axis=1), kept)


class Select(Step):
    name = "select"
    title = "Select predictors"
    allows_for_censoring = True

    k: int = Field(10, ge=1, description="How many predictors to keep.")
    columns: Columns = Field((), description="The columns to choose among; the others are all kept. By default, all.")

    @property
    def supervised(self) -> bool:
        return True

    def fit(self, sample: Sample, seed: int) -> Selected:
        everything, among = np.arange(len(sample.predictors.columns)), chosen(sample.predictors, self.columns)
        sample = sample.as_classes()
        if sample.weights is not None and sample.weights.any():
            sample = sample.take(np.flatnonzero(sample.weights))
        if len(sample) > MOST_ROWS:
            sample = sample.take(probe_rows(sample.y, sample.classes, seed, MOST_ROWS))
        ranks = comparable(sample, np.arange(len(sample)))
        z = associate(ranks, sample.predictors.is_category, sample.y, sample.classes, sample.weights).z
        # Ranks tie often. Rounding lets the table's order settle a tie, where the last bits of a sum would.
        order = among[np.argsort(-z[among].round(9), kind="stable")]
        kept = np.delete(everything, order[self.k :])
        return Selected(kept, Ranking.of(self.line(), MEASURE, sample.predictors, order, z, kept))

    def describe(self) -> str:
        among = f" among {described(self.columns)}" if self.columns else ""
        return (
            f"The {self.k} predictors{among} most strongly associated with the outcome were selected afresh in every "
            "training set and inner split, by the Kruskal-Wallis, Spearman or chi-squared test as suited their types "
            f"(on a class-balanced sample of {MOST_ROWS:,} rows where there were more)."
        )
