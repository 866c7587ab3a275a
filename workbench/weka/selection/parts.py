"""The contracts of an evaluator and a search, and finding one by its line."""

from typing import Any, ClassVar

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, listing
from workbench.registry import EVALUATORS, SEARCHES, Registry
from workbench.weka.flags import Flagged
from workbench.weka.schemes import is_called, split_head


class Part(Flagged):
    idle_switches: ClassVar[tuple[str, ...]] = ("-output-debug-info", "-do-not-check-capabilities")

    def __str__(self) -> str:
        return self.spelled(brief=True)


class Evaluator(Part):
    measure: ClassVar[str]  # what its scores are, within a sentence

    def scores(self, sample: Sample) -> np.ndarray:
        """One for each predictor, where higher is better. Every row has a class, and none a weight."""
        raise NotImplementedError


class Search(Part):
    def check(self, evaluator: Evaluator) -> None:
        """Raise a WorkbenchError if the two do not go together."""

    def choose(self, evaluator: Evaluator, sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The predictors to keep in the order of the output, all of them from the best down, and their scores."""
        raise NotImplementedError

    def recipe(self, evaluator: Evaluator) -> str:
        """What is kept, as the subject of a sentence."""
        raise NotImplementedError


def as_evaluator(value: Any) -> Any:
    return _from_line(EVALUATORS, value)


def as_search(value: Any) -> Any:
    return _from_line(SEARCHES, value)


def _from_line(known: Registry, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    name = split_head(value)[0]
    for full in known:
        if is_called(full, name):
            return known.look_up(full).from_line(value)
    offered = listing(full.rpartition(".")[2] for full in known)
    raise WorkbenchError(f"Weka's {known.noun} '{name[:200]}' is not available here. The ones that are: {offered}.")
