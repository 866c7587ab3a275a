"""The one form in which every tree is kept, and the one walk that answers from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.fitted import Fitted

LEAF = -1
AT_MOST, UNDER, ONE_LABEL, EACH_LABEL = range(4)  # the tests; their numbers are part of the file format
MOST_WALKERS = 2**20


@dataclass(frozen=True, eq=False)
class Nodes(Fitted, kind="tree-nodes"):
    """One tree or several. Node 0 is a root, and children come after their parent.

    `children` has each node's first and last child, or LEAF. A row takes the first if its `column` is AT_MOST `cut`
    (or UNDER it, or is that ONE_LABEL, as `test` says), and otherwise the last. EACH_LABEL has a child for each.
    Where there are `shares`, a row that lacks the value takes each node from the first to the last by its share.
    `rows` is the training weight that reaches each node, and `scores` is nodes × outputs.
    """

    column: np.ndarray
    cut: np.ndarray
    children: np.ndarray
    rows: np.ndarray
    scores: np.ndarray
    test: np.ndarray | None = None
    shares: np.ndarray | None = None

    @cached_property
    def inner(self) -> np.ndarray:
        """Which nodes ask something. One that points back counts as a leaf, so no damaged file can make a walk loop."""
        return np.minimum(self.children[:, 0], self.children[:, 1]) > np.arange(len(self.children))

    def test_at(self, node: int) -> int:
        return AT_MOST if self.test is None else int(self.test[node])

    def branches(self, node: int) -> list[int]:
        """A node's children. Of three round a two-way test, the one for missing values is listed last."""
        first, last = self.children[node].tolist()
        if not self.inner[node]:
            return []
        if self.test_at(node) == EACH_LABEL:
            return list(range(first, last + 1))
        return [first, last, *(range(first + 1, last) if self.shares is not None else ())]

    def reached(self, x: np.ndarray, rows: np.ndarray, nodes: np.ndarray, steps: int = -1) -> np.ndarray:
        """Where rows get to from those nodes: a leaf, a question that they cannot answer, or so many `steps` down."""
        nodes, cells, children = nodes.copy(), x.ravel(), self.children.ravel()
        walking = np.flatnonzero(self.inner[nodes])
        at, starts = nodes[walking], rows[walking] * x.shape[1]
        if len(walking) and self._widest_column >= x.shape[1]:
            raise IndexError("A tree asks about a column that is not there.")
        while len(walking) and steps:
            values, cut = cells[starts + self.column[at]], self._upper[at]
            known = values == values
            if self.test is None:
                below = children[2 * at + (values > cut)]
            else:
                test = self.test[at]
                each, last = test == EACH_LABEL, np.where(test == ONE_LABEL, values != cut, values > cut)
                below = children[2 * at + (last & ~each)] + np.where(each & known, values, 0).astype(np.intp)
            nodes[walking] = at = np.where(known, below, at)
            going = np.flatnonzero(known & self.inner[at])
            walking, at, starts, steps = walking[going], at[going], starts[going], steps - 1
        return nodes

    def answers(self, x: np.ndarray, roots: np.ndarray | None = None, downwards: bool = False) -> np.ndarray:
        """Each row's scores, summed over the trees that start at `roots`.

        Shares multiply from the leaves up, or `downwards` from the root. Only the last bit differs, but it breaks ties.
        """
        roots = np.zeros(1, np.intp) if roots is None else roots
        x, total = np.ascontiguousarray(x), np.zeros((len(x), self.scores.shape[1]))
        start, size = 0, max(MOST_WALKERS // (8 * len(roots)), 1)
        while start < len(x):
            some = x[start : start + size]
            found = self._walk(some, roots, downwards)
            if found is None:
                size = len(some) // 2
                continue
            for tree in found.reshape(len(roots), len(some), -1):
                total[start : start + size] += tree
            start += size
        return total

    def _walk(self, x: np.ndarray, roots: np.ndarray, downwards: bool) -> np.ndarray | None:
        """Each tree's answer for each row, or None if their gaps send them down too many branches at once."""
        rows, nodes = np.tile(np.arange(len(x)), len(roots)), np.repeat(roots, len(x)).astype(np.intp)
        parts, walkers, forks = np.ones(len(rows)), len(rows), []
        while True:
            nodes = self.reached(x, rows, nodes)
            found = self.scores.take(nodes, axis=0)
            if downwards:
                found *= parts[:, None]
            stopped = np.flatnonzero(self.inner[nodes])
            if self.shares is None or not len(stopped):
                break
            first, last = self.children[nodes[stopped]].T
            walkers += int((last - first + 1).sum())
            if walkers > max(MOST_WALKERS, len(self.inner)):
                if len(x) == 1:
                    raise IndexError("A tree's branches join up.")
                return None
            owners, nodes = spans(first, last - first + 1)
            taken = np.flatnonzero(self.shares[nodes] > 0)
            owners, nodes = owners[taken], nodes[taken]
            forks.append((found, stopped, owners, self.shares[nodes]))
            rows, parts = rows[stopped][owners], parts[stopped][owners] * self.shares[nodes]
        for above, stopped, owners, shares in reversed(forks):
            for output, scores in enumerate(found.T):
                above[stopped, output] = np.bincount(owners, scores if downwards else scores * shares, len(stopped))
            found = above
        return found

    @cached_property
    def _upper(self) -> np.ndarray:
        """The cuts, with each UNDER turned into an AT_MOST."""
        return np.where(self.test == UNDER, np.nextafter(self.cut, -np.inf), self.cut)

    @cached_property
    def _widest_column(self) -> int:
        return int(self.column[self.inner].max())


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of consecutive numbers, end to end: which run each belongs to, and the numbers."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]
