"""Well-known learners from scikit-learn, to measure the others against. Their models cannot be saved."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from workbench.learners.abilities import CLASSES, NUMBER, Abilities
from workbench.learners.borrowed import as_scores, one_thread, scikit_learn
from workbench.learners.held_out import held_out_scores, least_loss
from workbench.learners.link import best_link, plain_link
from workbench.learners.rows import Outcome, Rows, all_rows, held_out_outcomes, inner_splits, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.training import Training

ROWS_A_TREE = 20_000
ROWS_A_LEAF = 1_000  # a forest's leaves grow by a row for so many that a tree draws
MOST_ROUNDS, PATIENCE, STOPPING_FOLDS = 500, 10, 5
LEAST_GAIN = 1e-3  # in mean loss, over PATIENCE rounds
NEIGHBOURS = (1, 3, 5, 9, 15, 25, 45, 75, 125)
VARIANCE_FLOOR = 0.01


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


class Yardstick(ScoringLearner):
    abilities = Abilities(saveable=False, encodes=True)


class Forest(Yardstick):
    """Averages many trees, each grown on a random draw of the rows and columns."""

    name = "forest"
    title = "Random forest"
    abilities = Abilities(CLASSES | NUMBER, saveable=False, encodes=True)

    trees: int = Field(200, ge=1, le=5000, description="How many trees are averaged.")
    leaf: int | None = Field(
        None, ge=1, le=1_000_000, description="The fewest rows in a leaf. If unset, it grows with the table."
    )

    def fit_encoded(self, training: Training) -> LibraryModel:
        rows = all_rows(training)
        leaf = self._leaf(len(rows))
        # As for the single tree, squared error on class indicators is the Gini impurity.
        forest = scikit_learn("ensemble").RandomForestRegressor(
            self.trees,
            min_samples_leaf=leaf,
            max_features="sqrt" if rows.outcome.classes else 1 / 3,
            max_samples=min(len(rows), ROWS_A_TREE),
            random_state=training.seed,
        )
        forest.fit(rows.x, rows.targets[0] if len(rows.targets) == 1 else rows.targets.T, rows.weights)
        scorer = partial(_forest_scores, forest, _mean_targets(rows), rows.outcome)
        return LibraryModel(plain_link(rows.outcome, len(rows)), self.open_options(leaf=leaf), scorer, leaf == 1)

    def methods(self, rows: int, classes: int) -> str:
        drawn = f"of {ROWS_A_TREE:,} rows" if rows > ROWS_A_TREE else "of the rows"
        return (
            f"A random forest (scikit-learn) averaged {self.trees} trees, each grown on a bootstrap sample {drawn}, "
            f"with at least {self._leaf(rows)} rows in a leaf and {'the square root' if classes else 'a third'} of the "
            "number of columns tried at each split. The training set's mean outcome counted as one more tree."
        )

    def _leaf(self, rows: int) -> int:
        return self.leaf or 2 + min(rows, ROWS_A_TREE) // ROWS_A_LEAF


class Boosting(Yardstick):
    """Adds small trees one by one, each fitted to what the others got wrong."""

    name = "boosting"
    title = "Gradient boosting"
    abilities = Abilities(CLASSES | NUMBER, saveable=False, encodes=True)

    rounds: int | None = Field(
        None, ge=1, le=10_000, description="How many trees are added. If unset, it stops when they stop helping."
    )
    learning_rate: float = Field(0.1, gt=0, le=1, description="How much of each tree's correction is taken.")
    depth: int = Field(4, ge=1, le=30, description="The depth of each tree.")

    def fit_encoded(self, training: Training) -> LibraryModel:
        rows = all_rows(training)
        with one_thread():
            rounds = self.rounds or self._best_rounds(training)
            booster = self._booster(rows, training.seed, max_iter=rounds, early_stopping=False)
            booster.fit(rows.x, _outcomes(rows), rows.weights)
        scorer = partial(_as_columns, booster.decision_function if rows.outcome.classes else booster.predict)
        return LibraryModel(plain_link(rows.outcome, len(rows)), self.open_options(rounds=rounds), scorer)

    def methods(self, rows: int, classes: int) -> str:
        stopped = (
            f"The number of rounds, at most {MOST_ROUNDS}, was that with the least loss on a held-out fifth of the "
            "training set's patients, and the model was then refitted on all of them."
        )
        rounds = f"It ran {self.rounds} rounds." if self.rounds else stopped
        return (
            f"Gradient boosting (scikit-learn's histogram method) used trees of depth {self.depth}, a learning rate of "
            f"{self.learning_rate:g} and a ridge penalty of 1. {rounds}"
        )

    def _booster(self, rows: Rows, seed: int, **stopping: Any) -> Any:
        ensemble = scikit_learn("ensemble")
        kind = (
            ensemble.HistGradientBoostingClassifier if rows.outcome.classes else ensemble.HistGradientBoostingRegressor
        )
        return kind(
            learning_rate=self.learning_rate,
            max_depth=self.depth,
            min_samples_leaf=int(np.clip(len(rows) // 20, 1, 20)),
            l2_regularization=1,
            random_state=seed,
            **stopping,
        )

    def _best_rounds(self, training: Training) -> int:
        """scikit-learn's own early stopping would put one patient's rows on both sides of its split."""
        inner = inner_splits(training, STOPPING_FOLDS)[0]
        rows, y, held = inner.rows, _outcomes(inner.rows), inner.held_out[0]
        checked = held & np.isin(y, y[~held]) if rows.outcome.classes else held
        if not checked.any() or np.ptp(y[~held]) == 0:
            return PATIENCE
        booster = self._booster(
            rows, training.seed, max_iter=MOST_ROUNDS, early_stopping=True, n_iter_no_change=PATIENCE, tol=LEAST_GAIN
        )
        validation = {"X_val": rows.x[checked], "y_val": y[checked], "sample_weight_val": rows.weights[checked]}
        booster.fit(rows.x[~held], y[~held], rows.weights[~held], **validation)
        return max(1, int(booster.validation_score_.argmax()))


class NaiveBayes(Yardstick):
    """Weighs each predictor's evidence as if it were independent of the others."""

    name = "naive-bayes"
    title = "Naive Bayes"

    def fit_encoded(self, training: Training) -> LibraryModel:
        rows, splits = all_rows(training), tuning_splits(training)
        scores = held_out_scores(splits, lambda some, x: Evidence.of(some).scores(x)[None])
        link = best_link(rows.outcome, len(rows), scores, *held_out_outcomes(splits))[1]
        return LibraryModel(link, {}, Evidence.of(rows).scores)

    def methods(self, rows: int, classes: int) -> str:
        return (
            "Naive Bayes (scikit-learn) took numbers as Gaussian within each class, and two-valued columns as "
            "Bernoulli with Laplace's correction. Since it counts related predictors twice, its log odds were "
            f"compressed by arcsinh and recalibrated by Platt scaling on {tuning_text(rows)}."
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    """Naive Bayes in two halves: Bernoulli for the `two_valued` columns, cut at `middle`, and Gaussian for the rest."""

    two_valued: np.ndarray
    middle: np.ndarray
    bernoulli: Any
    gaussian: Any
    classes: int

    @classmethod
    def of(cls, rows: Rows) -> "Evidence":
        bayes, x, y = scikit_learn("naive_bayes"), rows.x, _outcomes(rows)
        least, most = x.min(axis=0), x.max(axis=0)
        two_valued = ((x == least) | (x == most)).all(axis=0)
        middle, bernoulli, gaussian = ((least + most) / 2)[two_valued], None, None
        if two_valued.any():
            bernoulli = bayes.BernoulliNB().fit(x[:, two_valued] - middle, y, rows.weights)
        if not two_valued.all():
            gaussian = bayes.GaussianNB(var_smoothing=VARIANCE_FLOOR).fit(x[:, ~two_valued], y, rows.weights)
        return cls(two_valued, middle, bernoulli, gaussian, len(rows.outcome.present))

    def scores(self, x: np.ndarray) -> np.ndarray:
        joint = np.zeros(1)
        if self.bernoulli:
            joint = self.bernoulli.predict_joint_log_proba(x[:, self.two_valued] - self.middle)
        if self.gaussian:
            counted = self.bernoulli.class_log_prior_ if self.bernoulli else 0
            joint = joint - counted + self.gaussian.predict_joint_log_proba(x[:, ~self.two_valued])
        # A class that this split lacks is as unlikely as its least likely one.
        logs = np.repeat(joint.min(axis=1, keepdims=True), self.classes, axis=1)
        logs[:, (self.bernoulli or self.gaussian).classes_] = joint
        # A few patients get log odds in the hundreds, and would otherwise decide the calibration of all.
        return np.arcsinh(logs[:, 1:] - logs[:, :1] if self.classes == 2 else logs - logs.max(axis=1, keepdims=True))


class Knn(Yardstick):
    """Gives a patient the mean outcome of the most alike training patients."""

    name = "knn"
    title = "Nearest neighbours"
    abilities = Abilities(CLASSES | NUMBER, saveable=False, encodes=True)

    k: int | None = Field(None, ge=1, le=10_000, description="How many neighbours are asked.")

    def fit_encoded(self, training: Training) -> LibraryModel:
        rows, k = all_rows(training), self.k
        if k is None:
            splits = tuning_splits(training)
            with one_thread():
                scores = held_out_scores(splits, lambda some, x: _asker(some, NEIGHBOURS, training.seed)(x))
            k = NEIGHBOURS[least_loss(splits, scores)]
        scorer = partial(_as_columns, _asker(rows, (k,), training.seed))
        return LibraryModel(plain_link(rows.outcome, len(rows)), self.open_options(k=k), scorer, keeps_rows=True)

    def methods(self, rows: int, classes: int) -> str:
        loss = "log loss" if classes else "squared error"
        tuned = f"k, from {NEIGHBOURS[0]} to {NEIGHBOURS[-1]}, was chosen for the lowest {loss} in {tuning_text(rows)}"
        return (
            "The k nearest neighbours by Euclidean distance (scikit-learn) gave their mean outcome, with the training "
            f"set's mean as one more neighbour; {f'k was {self.k}' if self.k else tuned}."
        )


def _outcomes(rows: Rows) -> np.ndarray:
    """Each row's position among the classes that are present, or its standardised number."""
    return rows.outcome.members(rows.targets).argmax(axis=0) if rows.outcome.classes else rows.targets[0]


def _mean_targets(rows: Rows) -> np.ndarray:
    return np.average(rows.targets, axis=1, weights=rows.weights)


def _as_columns(function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    return function(x).reshape(len(x), -1)


def _forest_scores(forest: Any, overall: np.ndarray, outcome: Outcome, x: np.ndarray) -> np.ndarray:
    trees = forest.n_estimators
    return as_scores((_as_columns(forest.predict, x) * trees + overall) / (trees + 1), outcome)


def _asker(rows: Rows, counts: tuple[int, ...], seed: int) -> Callable[[np.ndarray], np.ndarray]:
    # Of equally near rows the first are taken, so a table that is sorted by outcome would tilt the vote.
    rows = rows.take(np.random.default_rng(seed).permutation(len(rows)))
    index = scikit_learn("neighbors").NearestNeighbors(algorithm="brute").fit(rows.x)
    return partial(_neighbour_scores, index, rows, counts)


def _neighbour_scores(index: Any, rows: Rows, counts: tuple[int, ...], x: np.ndarray) -> np.ndarray:
    """The scores with each count of neighbours, as counts × rows × outputs."""
    nearest = index.kneighbors(x, min(max(counts), len(rows)), return_distance=False)
    weights, overall = rows.weights[nearest][:, :, None], _mean_targets(rows)
    votes = rows.targets.T[nearest] * weights
    means = [(votes[:, :k].sum(axis=1) + overall) / (weights[:, :k].sum(axis=1) + 1) for k in counts]
    return as_scores(np.stack(means), rows.outcome)
