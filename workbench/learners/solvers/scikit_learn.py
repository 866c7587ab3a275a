"""What the learners that call scikit-learn share: importing it late, keeping it to one thread, and its trees."""

import threading
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from workbench.learners.nodes import LEAF, Nodes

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


def nodes_of(grown: Any) -> Nodes:
    """A DecisionTreeRegressor's tree, whose scores are each node's mean targets."""
    tree = grown.tree_
    children = np.column_stack([tree.children_left, tree.children_right]).astype(np.int64)
    column, counts = np.maximum(tree.feature, 0).astype(np.int64), tree.n_node_samples.astype(np.int64)
    return Nodes(column, tree.threshold.copy(), children, counts, tree.value[:, :, 0].copy())


def as_grown(x: np.ndarray) -> np.ndarray:
    """Such a tree is grown in single precision, which decides the side of a value that lies on a cut."""
    return x.astype(np.float32).astype(float, order="C")


def boosted_trees(booster: Any) -> tuple[np.ndarray, list[Nodes]]:
    """A histogram booster's starting scores and its trees, each of which adds to one output.

    scikit-learn has no public way to read them, so pyproject.toml bounds its version.
    """
    start, trees = booster._baseline_prediction.ravel().astype(float), []
    for one_round in booster._predictors:
        for output, predictor in enumerate(one_round):
            nodes, scores = predictor.nodes, np.zeros((len(predictor.nodes), len(start)))
            scores[:, output] = nodes["value"]
            children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.int64)
            children[nodes["is_leaf"] > 0] = LEAF
            column, counts = nodes["feature_idx"].astype(np.int64), nodes["count"].astype(np.int64)
            trees.append(Nodes(column, nodes["num_threshold"], children, counts, scores))
    return start, trees
