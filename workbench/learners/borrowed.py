"""What the learners that call scikit-learn share: importing it late, keeping it to one thread, and its log odds."""

import threading
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np
from threadpoolctl import ThreadpoolController

from workbench.learners.rows import Outcome

SMALLEST_SHARE = 1e-9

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


def as_scores(means: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Means of the targets, with the outputs on the last axis, as log odds. A number stays as it is."""
    if not outcome.classes:
        return means
    logs = np.log(np.maximum(means, SMALLEST_SHARE))
    return logs - np.log(np.maximum(1 - means, SMALLEST_SHARE)) if outcome.outputs == 1 else logs
