"""What the learners that call scikit-learn share: importing it late, and keeping it to one thread."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np
from threadpoolctl import ThreadpoolController

from workbench.learners.scoring import ScoringModel

_importing = threading.Lock()


def scikit_learn(module: str) -> ModuleType:
    # Its modules import each other in circles, which can fail when several folds' threads enter them at once.
    with _importing:
        return import_module(f"sklearn.{module}")


def one_thread() -> AbstractContextManager[object]:
    """Keeps OpenMP to the calling thread, since the folds already fill the cores."""
    return _openmp().limit(limits=1)


@cache
def _openmp() -> ThreadpoolController:
    scikit_learn("base")
    return ThreadpoolController().select(user_api="openmp")


@dataclass(frozen=True, eq=False)
class LibraryModel(ScoringModel):
    """Scores by a function that holds a library's own objects. It has no kind, so it is never saved."""

    scorer: Callable[[np.ndarray], np.ndarray]
    keeps_rows: bool = False

    def scores(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.empty((0, len(self.link.intercepts)))
        with one_thread():
            return self.scorer(x)

    def holds_patients(self) -> bool:
        return self.keeps_rows


def as_columns(function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    return function(x).reshape(len(x), -1)
