"""The inner loop of every tree's predictions. Its arrays may come from a file, so it checks each index."""

import numpy as np

from workbench.compiled import kernel
from workbench.learners.nodes import EACH_LABEL, ONE_LABEL

ABREAST = 128  # walkers that step in turn, so that the processor need not wait for one's next node


@kernel(boundscheck=True)
def walk_down(
    x: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    steps: int,
    column: np.ndarray,
    cut: np.ndarray,
    test: np.ndarray,
    children: np.ndarray,
) -> None:
    """Moves each of `nodes` down by its row's values. `children` has two a node, and no step may lead back."""
    walking = np.empty(ABREAST, np.int64)
    for start in range(0, len(nodes), ABREAST):
        count, left = min(ABREAST, len(nodes) - start), steps
        for place in range(count):
            walking[place] = start + place
        while count and left:
            going = 0
            for place in range(count):
                walker = np.uint64(walking[place])
                at = np.uint64(nodes[walker])
                value = x[np.uint64(rows[walker]), np.uint64(column[at])]
                if np.isnan(value):
                    continue
                if test[at] == EACH_LABEL:
                    below = children[at + at] + np.int64(value)
                else:
                    last = value != cut[at] if test[at] == ONE_LABEL else value > cut[at]
                    below = children[at + at + np.uint64(last)]
                nodes[walker], walking[going] = max(below, np.int64(at)), walker
                going += below > np.int64(at)
            count, left = going, left - 1
