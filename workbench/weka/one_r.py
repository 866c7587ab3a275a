"""Weka's OneR: a rule on the one predictor that gets the most training rows right (Holte, 1993)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Model
from workbench.learners.parts import ModelParts
from workbench.weka.learner import WekaLearner
from workbench.weka.numbers import java_spelled
from workbench.weka.row_text import stored_number
from workbench.weka.sampling import labelled
from workbench.weka.zero_r import ZeroR


@dataclass(frozen=True, eq=False)
class OneRule(Model, kind="weka-one-rule"):
    """`called` has the class for each label, or each stretch between `cuts`, and last for a missing value."""

    column: int
    cuts: np.ndarray | None
    called: np.ndarray
    sizes: np.ndarray  # the training rows behind each of those
    right: int
    classes: int

    def predict(self, predictors: Predictors) -> np.ndarray:
        values = predictors.values[:, self.column]
        places = values if self.cuts is None else np.searchsorted(self.cuts, values, side="right")
        return np.eye(self.classes)[self.called[np.where(np.isnan(values), -1, places).astype(np.intp)]]

    def holds_patients(self) -> bool:
        return bool((self.sizes == 1).any())

    def parts(self) -> ModelParts:
        return ModelParts(text=self._text)

    def _text(self, columns: Sequence[Column], labels: Sequence[str], outcome: str) -> str:
        column = columns[self.column]
        if self.cuts is None:
            tests = list(column.labels or ())
        else:
            cuts = [java_spelled(stored_number(column, cut)) for cut in self.cuts.tolist()]
            tests = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        tests += ["?"] if self.sizes[-1] else []
        lines = [f"\t{test}\t-> {labels[called]}" for test, called in zip(tests, self.called, strict=False)]
        return "\n".join([f"{column.name}:", *lines, f"({self.right}/{self.sizes.sum()} instances correct)", ""])


class OneR(WekaLearner):
    name = "weka-oner"
    title = "Weka's OneR"
    java_class = "weka.classifiers.rules.OneR"
    abilities = Abilities(weights=False, cuts_at_half=True)
    flags: ClassVar[dict[str, str]] = {"-B": "bucket"}

    bucket: int = Field(6, ge=0, lt=2**31, description="The fewest rows of its class that a range of a number needs.")

    def recipe(self) -> str:
        return (
            "A rule on a single predictor (1R; Holte, 1993) named the commonest class of each category, or of each "
            f"range that held at least {self.bucket} rows of that class. Any weights were met by drawing rows."
        )

    def cells(self, sample: Sample) -> int:
        return len(sample) * sample.classes

    def build(self, sample: Sample) -> Model:
        known = self.given(labelled(sample), seed=1)
        rules = (self._rule(known, column) for column in range(len(known.predictors.columns)))
        return max(filter(None, rules), key=lambda rule: rule.right, default=None) or ZeroR().build(sample)

    def _rule(self, sample: Sample, column: int) -> OneRule | None:
        values, labels = sample.predictors.values[:, column], sample.predictors.columns[column].labels
        known, cuts = ~np.isnan(values), None
        if labels is not None:
            groups, size = values[known].astype(np.intp), len(labels)
        elif known.any():
            distinct, groups = np.unique(values[known], return_inverse=True)
            size = len(distinct)
        else:
            return None
        counts = np.bincount(groups * sample.classes + sample.y[known], minlength=size * sample.classes)
        counts = counts.reshape(size, sample.classes)
        if labels is None:
            starts = np.arange(size)
            for bucket in (self.bucket, 0):
                size = _join(counts, starts, bucket)
                counts, starts = counts[:size], starts[:size]
            lower, upper = distinct[starts[1:] - 1], distinct[starts[1:]]
            cuts = np.maximum(lower / 2 + upper / 2, np.nextafter(lower, upper))  # a value on a cut goes up
        counts = np.vstack([counts, np.bincount(sample.y[~known], minlength=sample.classes)])
        right = int(counts.max(axis=1).sum())
        return OneRule(column, cuts, counts.argmax(axis=1), counts.sum(axis=1), right, sample.classes)


@kernel(_nrt=False)
def _join(counts: np.ndarray, starts: np.ndarray, bucket: int) -> int:
    """Let each group absorb the next if they agree, or its majority is under `bucket`. Gives how many are left."""
    last = 0
    for group in range(1, len(counts)):
        ours, theirs = 0, 0
        for each in range(counts.shape[1]):
            ours = each if counts[last, each] > counts[last, ours] else ours
            theirs = each if counts[group, each] > counts[group, theirs] else theirs
        absorbs = ours == theirs or counts[last, ours] < bucket
        if not absorbs:
            last += 1
            starts[last] = starts[group]
        for each in range(counts.shape[1]):
            counts[last, each] = counts[group, each] + (counts[last, each] if absorbs else 0)
    return last + 1
