"""Weka's BayesNet: a Bayesian network over banded predictors, in which the class is a parent of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model, Preprocessed
from workbench.steps.step import fit_steps
from workbench.weka.filters.discretize import SupervisedDiscretize
from workbench.weka.filters.values import ReplaceMissingValues
from workbench.weka.flags import Flagged, joined, or_its_line, trailing_words
from workbench.weka.label_shares import LabelShares, label_shares
from workbench.weka.learner import WekaLearner
from workbench.weka.logistic import shares_of_logs
from workbench.weka.network_search import K2, Labelled, NetworkSearch, parse_search

MOST_TABLE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Network(Model, kind="weka-network"):
    """Predictor `i` has its row in `tables` at its own label plus those of `parents[i]`, each times its stride."""

    prior: np.ndarray
    parents: np.ndarray
    strides: np.ndarray
    tables: LabelShares
    lone: bool

    def predict(self, predictors: Predictors) -> np.ndarray:
        places = _places(predictors.values, self.parents, self.strides)
        logs = np.zeros((len(predictors), len(self.prior)))
        for column in range(places.shape[1]):
            logs += np.log(self.tables.shares[self.tables.starts[column] + places[:, column]])
        return shares_of_logs(logs + np.log(self.prior))

    def holds_patients(self) -> bool:
        return self.lone


def _places(labels: np.ndarray, parents: np.ndarray, strides: np.ndarray) -> np.ndarray:
    labels = labels.astype(np.intp)
    return sum((labels[:, each] * stride for each, stride in zip(parents.T, strides.T, strict=True)), labels)


class SimpleEstimator(Flagged):
    java_class = "weka.classifiers.bayes.net.estimate.SimpleEstimator"
    flags: ClassVar[dict[str, str]] = {"-A": "added"}

    added: float = Field(0.5, ge=1e-100, le=1e12, description="What is added to each count.")


class BayesNet(WekaLearner):
    name = "weka-bayes-net"
    title = "Weka's BayesNet"
    java_class = "weka.classifiers.bayes.BayesNet"
    flags: ClassVar[dict[str, str]] = {"-Q": "search", "-E": "estimator"}
    lacking: ClassVar[dict[str, str]] = {"-B": "a network in a file, to compare with"}

    search: Annotated[NetworkSearch, or_its_line(parse_search)] = Field(
        default_factory=lambda: K2(most_parents=1), description="The search for parents, as a line of its own."
    )
    estimator: Annotated[SimpleEstimator, or_its_line(SimpleEstimator.from_line)] = Field(
        default_factory=SimpleEstimator, description="The estimator, likewise."
    )

    @classmethod
    def settings(cls, options: Sequence[str]) -> dict[str, Any]:
        """-Q and -E may each be followed by `--` and options, which run up to the other of the two."""
        words: list[str] = []
        inside = False
        for word in options:
            if word == "--" and words[-2:-1] in (["-Q"], ["-E"]) and not inside:
                inside = True
            elif inside and word not in ("-Q", "-E", *cls.idle_switches, *cls.idle_values):
                words[-1] += f" {joined([word])}"
            else:
                words.append(word)
                inside = False
        return super().settings(words)

    def option_words(self, brief: bool = False) -> list[str]:
        words, usual = [] if brief else ["-D"], type(self)()
        if not brief or self.search != usual.search:
            words += ["-Q", *trailing_words(self.search, brief)]
        if not brief or self.estimator != usual.estimator:
            words += ["-E", *trailing_words(self.estimator, brief)]
        return words

    def recipe(self) -> str:
        return (
            "A Bayesian network was fitted, after numbers had been cut into bands by Fayyad and Irani's rule and "
            f"missing values had taken the training mode. {self.search.in_words()} Each count had "
            f"{self.estimator.added:g} added."
        )

    def cells(self, sample: Sample) -> int:
        return sample.predictors.values.size

    def build(self, sample: Sample) -> Model:
        steps, sample = fit_steps((SupervisedDiscretize(), ReplaceMissingValues()), sample, 0)
        labels, added = sample.predictors.values.astype(np.intp), self.estimator.added
        widths = [len(column.labels or ()) or 1 for column in sample.predictors.columns]
        found = self.search.parents(Labelled(np.ascontiguousarray(labels.T), widths, sample.y, sample.classes))
        contexts = [math.prod(widths[parent] for parent in own) for own in found]
        if sum(map(math.prod, zip(contexts, widths, strict=True))) * sample.classes > MOST_TABLE_CELLS:
            raise WorkbenchError(
                f"{self.label()} found a network whose tables are too large. Allow fewer parents, as with -P 2, or "
                "ignore the predictors that have many categories."
            )
        parents, strides = np.zeros((2, len(found), max(map(len, found), default=0)), np.intp)
        for column, own in enumerate(found):
            parents[column, : len(own)] = own
            strides[column, : len(own)] = np.cumprod([widths[each] for each in (column, *own)])[:-1]
        outcome = sample.y, sample.row_weights, sample.classes
        tables = label_shares(_places(labels, parents, strides), widths, *outcome, added, contexts)
        counts = np.bincount(*outcome) + added
        lone = bool((np.bincount(sample.y) == 1).any())
        return Preprocessed(steps, Network(counts / counts.sum(), parents, strides, tables, lone))
