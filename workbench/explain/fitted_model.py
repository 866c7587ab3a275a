"""A fitted model laid open, with some of the patients that it was trained on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.scoring import ScoringModel
from workbench.learners.search import Searched
from workbench.steps.encode import Encode, Encoding
from workbench.steps.missing import Blanking
from workbench.steps.step import Chain
from workbench.study.cohort import Cohort

MOST_ROWS = 10_000
MOST_CELLS = 2**23
FEWEST_ROWS = 500


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`sample` is all `total` training rows or a random part of them, shuffled. `row` counts the file's from 1.

    The model is fed from `sample`. What is shown comes from `measured`, which lacks the values that count as missing.
    """

    model: Model
    sample: Sample
    measured: Predictors
    row: np.ndarray
    total: int
    outcome: str
    labels: tuple[str, ...]
    positive: int | None

    @classmethod
    def of(cls, model: Model, cohort: Cohort, blanking: Blanking) -> "FittedModel":
        study, sample = cohort.study, cohort.sample
        most = np.clip(MOST_CELLS // len(sample.predictors.columns), FEWEST_ROWS, MOST_ROWS)
        drawn = np.random.default_rng(study.seed).permutation(len(sample))[:most]
        positive = None if study.positive is None else cohort.labels.index(study.positive)
        model = model.model if isinstance(model, Searched) else model
        part, rows = sample.take(drawn), cohort.rows[drawn] + 1
        measured = blanking.apply(part.predictors)
        return cls(model, part, measured, rows, len(sample), str(study.target), cohort.labels, positive)

    @property
    def core(self) -> ScoringModel | None:
        """The model behind the steps and the encoding. Weka's learners and the constant baselines have none."""
        inner = self.model.model if isinstance(self.model, Preprocessed) else None
        return inner if isinstance(inner, ScoringModel) else None

    @cached_property
    def chain(self) -> Chain:
        """From raw predictors to the core's inputs or, with no core, to like numbers."""
        if self.core is None:
            return Chain((Encode().fit(replace(self.sample, predictors=self.measured), 0),))
        assert isinstance(self.model, Preprocessed) and isinstance(self.model.transform, Chain)
        return self.model.transform

    @property
    def encoding(self) -> Encoding:
        last = self.chain.transforms[-1]
        assert isinstance(last, Encoding)
        return last

    @cached_property
    def encoded(self) -> Predictors:
        return self.chain.apply(self.sample.predictors if self.core else self.measured)

    @cached_property
    def typical(self) -> np.ndarray:
        return typical_row(self.measured)

    @property
    def outcomes(self) -> pd.Categorical | np.ndarray:
        return pd.Categorical.from_codes(self.sample.y, self.labels) if self.labels else self.sample.y

    @property
    def outputs(self) -> list[str]:
        """What each of the core's scores speaks for, once multiplied by `sign`."""
        if not self.labels or self.core is None:
            return [self.outcome]
        present = self.core.link.present
        if len(present) > 2:
            return [self.labels[each] for each in present]
        return [self.labels[present[0 if self.sign < 0 else 1]]]

    @property
    def sign(self) -> int:
        """A single score speaks for the second class, so it is turned round where the first is the positive one."""
        present = [] if self.core is None else self.core.link.present.tolist()
        return -1 if len(present) == 2 and present[0] == self.positive else 1

    def as_shown(self, weights: np.ndarray) -> np.ndarray:
        """Output weights that speak for `outputs`, and for a number are in its own units."""
        return weights * (self.sign if self.labels or self.core is None else self.core.link.slope)


def typical_row(predictors: Predictors) -> np.ndarray:
    """Each number's median and each category's commonest label, among the values that are not missing."""
    ordered = np.sort(predictors.values, axis=0)
    last, columns = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0), np.arange(ordered.shape[1])
    typical = ordered[last // 2, columns] / 2 + ordered[(last + 1) // 2, columns] / 2
    for at in np.flatnonzero(predictors.is_category & ~np.isnan(typical)):
        typical[at] = np.bincount(ordered[: last[at] + 1, at].astype(int)).argmax()
    return typical


def spelled(column: Column, value: float) -> str:
    """A predictor's value as people write it."""
    if np.isnan(value):
        return "missing"
    if column.labels is not None:
        return column.labels[int(value)]
    if column.date:
        return str(np.datetime64(int(np.floor(value)), "D"))
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:z.4g}"
