"""A decision tree: grown by scikit-learn, and kept as plain arrays."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.held_out import best_candidate
from workbench.learners.link import plain_link
from workbench.learners.nodes import LEAF, Nodes
from workbench.learners.parts import ModelParts
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.solvers.scikit_learn import as_grown, nodes_of, scikit_learn
from workbench.learners.training import Training

DEEPEST = 30
DEEPEST_TRIED = 8
PARENT_ROWS = 10


@dataclass(frozen=True, eq=False)
class TreeModel(ScoringModel, kind="tree"):
    nodes: Nodes

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.nodes.answers(as_grown(x))

    def holds_patients(self) -> bool:
        return self.nodes.holds_patients

    def parts(self) -> ModelParts:
        return ModelParts(tree=self.nodes)


class Tree(ScoringLearner):
    """Asks a few yes-or-no questions in turn."""

    name = "tree"
    title = "Decision tree"
    abilities = Abilities(ANY_OUTCOME, encodes=True)

    depth: int | None = Field(None, ge=1, le=DEEPEST, description="The most questions that are asked of a patient.")
    leaf: int = Field(5, ge=1, le=1_000_000, description="The fewest training rows that a branch may end in.")

    def fit_encoded(self, training: Training) -> TreeModel:
        rows, depth = all_rows(training), self.depth or self._best_depth(training)
        nodes = self._grow(rows, depth, training.seed)
        return TreeModel(plain_link(rows.response, len(rows)), self.open_options(depth=depth), nodes)

    def methods(self, rows: int, response: Response) -> str:
        split = "squared error" if response.numeric else "Gini impurity"
        tuned = f"from 1 to {DEEPEST_TRIED}, chosen for the lowest {response.loss_name} in {tuning_text(rows)}"
        return (
            f"A decision tree (CART) was grown by scikit-learn on {split}, with at least {self.leaf} rows in a leaf "
            f"and a depth {f'of at most {self.depth}' if self.depth else tuned}. Each node's prediction was drawn "
            f"towards its parent's, which counted as {PARENT_ROWS} more rows."
        )

    def _best_depth(self, training: Training) -> int:
        def at_each_depth(rows: EncodedRows, x: np.ndarray) -> np.ndarray:
            nodes = self._grow(rows, DEEPEST_TRIED, training.seed)
            x, everyone, path = as_grown(x), np.arange(len(x)), [np.zeros(len(x), np.intp)]
            for _ in range(DEEPEST_TRIED):
                path.append(nodes.reached(x, everyone, path[-1], steps=1))
            return nodes.scores[np.stack(path[1:])]

        return 1 + best_candidate(training, at_each_depth)

    def _grow(self, rows: EncodedRows, depth: int, seed: int) -> Nodes:
        # The squared error of class indicators is the Gini impurity, so one kind of tree serves every outcome.
        grower = scikit_learn("tree").DecisionTreeRegressor
        grown = grower(max_depth=depth, min_samples_leaf=self.leaf, random_state=seed)
        nodes = nodes_of(grown.fit(rows.x, rows.targets.T, rows.weights))
        children, means, sizes = nodes.children, nodes.scores, grown.tree_.weighted_n_node_samples[:, None]
        parents = np.zeros(1, np.int64)
        while len(parents := parents[children[parents, 0] != LEAF]):
            above, parents = np.repeat(parents, 2), children[parents].ravel()
            means[parents] += (means[above] - means[parents]) * PARENT_ROWS / (sizes[parents] + PARENT_ROWS)
        return replace(nodes, scores=rows.response.as_scores(means))
