"""A random forest, grown by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from workbench.data.responses import Response, response_for
from workbench.learners.abilities import ANY_OUTCOME, FOLLOW_UP, Abilities
from workbench.learners.framing import AROUND_HORIZON
from workbench.learners.held_out import held_out_link
from workbench.learners.link import calibration_text, plain_link
from workbench.learners.nodes import Nodes, joined
from workbench.learners.rows import EncodedRows, all_rows, tuning_scores
from workbench.learners.scoring import CORRECTION, ScoringLearner, ScoringModel
from workbench.learners.solvers.scikit_learn import as_grown, nodes_of, scikit_learn
from workbench.learners.training import Training

ROWS_A_TREE = 20_000
ROWS_A_LEAF = 1_000  # a forest's leaves grow by a row for so many that a tree draws
FEWER_TO_CALIBRATE = 4


@dataclass(frozen=True, eq=False)
class ForestModel(ScoringModel, kind="forest"):
    """The nodes' scores are mean targets. The `overall` means count as one more tree."""

    nodes: Nodes
    roots: np.ndarray
    overall: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        means = (self.nodes.answers(as_grown(x), self.roots) + self.overall) / (len(self.roots) + 1)
        return response_for(self.link.classes, self.link.present).as_scores(means)

    def holds_patients(self) -> bool:
        return self.nodes.holds_patients


class Forest(ScoringLearner):
    """Averages many trees, each grown on a random draw of the rows and columns."""

    name = "forest"
    title = "Random forest"
    abilities = Abilities(ANY_OUTCOME, encodes=True, framing=AROUND_HORIZON)
    correction = (
        f"{CORRECTION} Before that, they were calibrated to the rebalanced classes by inner cross-validation, on "
        f"forests with 1/{FEWER_TO_CALIBRATE} as many trees."
    )

    trees: int = Field(200, ge=1, le=5000, description="How many trees are averaged.")
    leaf: int | None = Field(
        None, ge=1, le=1_000_000, description="The fewest rows in a leaf. If unset, it grows with the table."
    )

    def fit_encoded(self, training: Training) -> ForestModel:
        rows = all_rows(training)
        model = self._grown(rows, self.trees, training.seed)
        if not (training.framing.relabels or training.is_skewed):
            return model
        # Small leaves partly undo weights, for censoring or for balance, so no formula gives the risks.
        fewer = -(-self.trees // FEWER_TO_CALIBRATE)
        link = held_out_link(training, lambda some, x: self._grown(some, fewer, training.seed).scores(x))
        return replace(model, link=link)

    def _grown(self, rows: EncodedRows, trees: int, seed: int) -> ForestModel:
        leaf = self._leaf(len(rows))
        # As for the single tree, squared error on class indicators is the Gini impurity.
        forest = scikit_learn("ensemble").RandomForestRegressor(
            trees,
            min_samples_leaf=leaf,
            max_features=1 / 3 if rows.response.numeric else "sqrt",
            max_samples=min(len(rows), ROWS_A_TREE),
            random_state=seed,
        )
        forest.fit(rows.x, rows.targets[0] if len(rows.targets) == 1 else rows.targets.T, rows.weights)
        nodes, roots = joined([nodes_of(tree) for tree in forest.estimators_])
        link = plain_link(rows.response, len(rows))
        return ForestModel(link, self.open_options(leaf=leaf), nodes, roots, rows.mean_targets)

    def methods(self, rows: int, response: Response) -> str:
        share = "a third" if response.numeric else "the square root"
        drawn = f"of {ROWS_A_TREE:,} rows" if rows > ROWS_A_TREE else "of the rows"
        grown = (
            f"A random forest (scikit-learn) averaged {self.trees} trees, each grown on a bootstrap sample {drawn}, "
            f"with at least {self._leaf(rows)} rows in a leaf and {share} of the "
            "number of columns tried at each split. The training set's mean outcome counted as one more tree."
        )
        scores = f"{tuning_scores(rows)}, of forests with 1/{FEWER_TO_CALIBRATE} as many trees"
        return " ".join([grown, *(calibration_text(response, scores) if response.name in FOLLOW_UP else ())])

    def _leaf(self, rows: int) -> int:
        return self.leaf or 2 + min(rows, ROWS_A_TREE) // ROWS_A_LEAF
