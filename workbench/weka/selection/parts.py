"""The contracts of an evaluator and a search, and finding one by its line."""

from typing import ClassVar

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, listing
from workbench.registry import Registry
from workbench.weka.flags import IDLE_EVERYWHERE, Flagged
from workbench.weka.schemes import is_called, split_head


class Part(Flagged):
    idle_switches: ClassVar[tuple[str, ...]] = IDLE_EVERYWHERE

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


def parse_part(known: Registry, line: str) -> Part:
    name = split_head(line)[0]
    for full in known:
        if is_called(full, name):
            return known.look_up(full).from_line(line)
    offered = listing(full.rpartition(".")[2] for full in known)
    raise WorkbenchError(f"Weka's {known.noun} '{name[:200]}' is not available here. The ones that are: {offered}.")
