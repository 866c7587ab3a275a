"""The one form in which every tree is kept, and the one walk that answers from it."""

from collections.abc import Sequence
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

    @property
    def holds_patients(self) -> bool:
        """Whether some leaf was made for one training row."""
        return bool((self.rows == 1).any())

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
        from workbench.learners.solvers.tree_walk import walk_down  # numba takes long to import

        nodes, x = nodes.astype(np.int64), np.ascontiguousarray(x, float)
        if self.inner.any():
            walk_down(x, rows.astype(np.int64, copy=False), nodes, steps, *self._questions)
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
    def _questions(self) -> tuple[np.ndarray, ...]:
        """The columns, cuts, tests and children as the walk takes them. Each UNDER has become an AT_MOST."""
        count, inner = len(self.children), self.inner
        test = np.full(count, AT_MOST) if self.test is None else self.test
        if {self.column.shape, self.cut.shape, test.shape, self.scores.shape[:1]} != {(count,)}:
            raise ValueError("A tree's arrays differ in length.")
        if self.children.shape != (count, 2) or self.children.max() >= count:
            raise IndexError("A tree has a branch that leads nowhere.")
        cut = np.where(test == UNDER, np.nextafter(self.cut, -np.inf), self.cut).astype(float)
        children = np.where(inner[:, None], self.children, LEAF).astype(np.int64).ravel()
        return (self.column * inner).astype(np.int64), cut, (test * inner).astype(np.int8), children


def joined(trees: Sequence[Nodes]) -> tuple[Nodes, np.ndarray]:
    """Trees that ask only AT_MOST, end to end, and the root of each."""
    roots = np.cumsum([0, *(len(tree.cut) for tree in trees[:-1])])
    moved = [np.where(tree.inner[:, None], tree.children + root, LEAF) for tree, root in zip(trees, roots, strict=True)]
    fields = ((tree.column, tree.cut, own, tree.rows, tree.scores) for tree, own in zip(trees, moved, strict=True))
    return Nodes(*map(np.concatenate, zip(*fields, strict=True))), roots


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of consecutive numbers, end to end: which run each belongs to, and the numbers."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]
