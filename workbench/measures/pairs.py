"""Counting pairs of rows by their order in time and in risk, in n log n."""

import numpy as np

from workbench.compiled import kernel


@kernel()
def pairs_with_earlier(
    turn: np.ndarray, rank: np.ndarray, counted: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the counted rows of earlier turns in its fold, and how many more rank under it than over it.

    Rows of one turn lie together, and ranks start from 0 in each fold. The counts are kept in Fenwick's (1994) tree.
    """
    earlier, lead = np.zeros(len(turn), np.int64), np.zeros(len(turn), np.int64)
    for fold in range(len(edges) - 1):
        start, size = edges[fold], edges[fold + 1] - edges[fold]
        tree, equal = np.zeros(size + 1, np.int64), np.zeros(size, np.int64)
        waiting, total = start, 0
        for row in range(start, start + size):
            while turn[waiting] != turn[row]:
                if counted[waiting]:
                    total += 1
                    equal[rank[waiting]] += 1
                    node = rank[waiting] + 1
                    while node <= size:
                        tree[node] += 1
                        node += node & -node
                waiting += 1
            under, node = 0, rank[row]
            while node > 0:
                under += tree[node]
                node -= node & -node
            earlier[row], lead[row] = total, 2 * under + equal[rank[row]] - total
    return earlier, lead
