"""What is particular to the perceptron, the trees, naive Bayes and knn. The suite for every learner has the rest."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.boosting import Boosting
from workbench.learners.forest import Forest
from workbench.learners.knn import Knn
from workbench.learners.naive_bayes import NaiveBayes
from workbench.learners.perceptron import Perceptron, correct_mistakes
from workbench.learners.rows import all_rows
from workbench.learners.training import Training
from workbench.learners.tree import Tree


def training_on(x, y, groups=None):
    columns = tuple(Column(f"x{at}") for at in range(x.shape[1]))
    return Training(Sample(Predictors(x, columns), y.astype(np.int64), int(y.max()) + 1, groups=groups))


@pytest.fixture
def corner():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 4))
    return training_on(x, ((x[:, 0] > 0) & (x[:, 1] > -0.5)) ^ (rng.random(600) < 0.05))


def test_a_pass_of_the_perceptron_is_that_of_scikit_learn(corner):
    x, y = corner.sample.predictors.values, corner.sample.y
    last, dated = np.zeros((2, 1, 5))
    correct_mistakes(x, 2.0 * y[None] - 1, np.ones(600), np.arange(600), 0, last, dated)
    for found, averaged in ((last, False), (last - dated / 600, True)):
        options = {"penalty": None, "learning_rate": "constant", "eta0": 1, "shuffle": False, "average": averaged}
        peer = SGDClassifier("perceptron", **options).partial_fit(x, y, classes=[0, 1])
        np.testing.assert_allclose(found[0], [*peer.coef_[0], *peer.intercept_])


def test_the_perceptron_separates_what_a_line_can(corner):
    predictors = corner.sample.predictors
    y = predictors.values[:, 0] > predictors.values[:, 1]
    assert (Perceptron().fit(training_on(predictors.values, y)).predict(predictors).argmax(axis=1) == y).mean() > 0.97


def test_the_tree_parts_the_rows_as_scikit_learn_does_on_gini_impurity(corner):
    x = corner.encoded()[1].predictors.values
    nodes = Tree(depth=3, leaf=20).fit(corner).model.nodes
    peer = DecisionTreeClassifier(max_depth=3, min_samples_leaf=20, random_state=1).fit(x, corner.sample.y)
    np.testing.assert_array_equal(
        nodes.reached(x.astype(np.float32), np.arange(len(x)), np.zeros(len(x), int)), peer.apply(x)
    )


def weighted(classes):
    """A training set with weights, its encoded rows, and new patients both raw and encoded."""
    rng = np.random.default_rng(1)
    x = np.column_stack([rng.normal(size=(300, 3)).round(1), rng.integers(0, 2, (300, 2))])
    level = x[:, 0] + x[:, 1] * x[:, 3] + rng.normal(size=300)
    y = np.digitize(level, [0, 1][: classes - 1]) if classes else level
    predictors = Predictors(x, tuple(Column(f"x{at}") for at in range(5)))
    training = Training(Sample(predictors, y, classes, rng.uniform(0.5, 2, 300)).take(np.arange(200)))
    return training, all_rows(training), predictors, training.encoded()[0].apply(predictors).values


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_forest_as_arrays_predicts_as_scikit_learn_does(classes):
    training, rows, new, x = weighted(classes)
    tried = "sqrt" if classes else 1 / 3
    peer = ensemble.RandomForestRegressor(9, min_samples_leaf=2, max_features=tried, max_samples=200, random_state=1)
    means = peer.fit(rows.x, rows.targets.T.squeeze(), rows.weights).predict(x).reshape(len(x), -1)
    expected = (9 * means + rows.mean_targets) / 10 * rows.response.scale + rows.response.centre
    np.testing.assert_allclose(Forest(trees=9).fit(training).predict(new)[:, -means.shape[1] :], expected, atol=1e-12)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_boosting_as_arrays_predicts_as_scikit_learn_does(classes):
    training, rows, new, x = weighted(classes)
    kind = ensemble.HistGradientBoostingClassifier if classes else ensemble.HistGradientBoostingRegressor
    peer = kind(max_iter=15, max_depth=4, min_samples_leaf=10, l2_regularization=1).fit(rows.x, rows.y, rows.weights)
    scale, centre = rows.response.scale, rows.response.centre
    expected = peer.predict_proba(x) if classes else peer.predict(x)[:, None] * scale + centre
    np.testing.assert_allclose(Boosting(rounds=15).fit(training).predict(new), expected, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_naive_bayes_weighs_the_evidence_as_scikit_learn_does(classes):
    training, rows, _, x = weighted(classes)
    gaussian = GaussianNB(var_smoothing=0.01).fit(rows.x[:, :3], rows.y, rows.weights)
    bernoulli = BernoulliNB(fit_prior=False).fit(rows.x[:, 3:], rows.y, rows.weights)
    logs = gaussian.predict_joint_log_proba(x[:, :3]) + bernoulli.predict_joint_log_proba(x[:, 3:])
    odds = logs[:, 1:] - logs[:, :1] if classes == 2 else logs - logs.max(axis=1, keepdims=True)
    np.testing.assert_allclose(np.sinh(NaiveBayes().fit(training).model.scores(x)), odds, atol=1e-9)


def test_equally_near_neighbours_are_settled_alike_for_a_patient_alone_and_in_a_file():
    rng = np.random.default_rng(0)
    training = training_on(rng.integers(0, 2, (200, 9)).astype(float), rng.integers(0, 2, 200))
    model, new = Knn(k=5).fit(training), replace(training.sample.predictors, values=rng.integers(0, 2, (60, 9)) * 1.0)
    alone = [model.predict(new.take(np.array([row])))[0] for row in range(60)]
    np.testing.assert_allclose(alone, model.predict(new), atol=1e-12)


def test_the_tree_grows_as_deep_as_the_truth(corner):
    assert Tree().fit(corner).chosen()["depth"] in (2, 3)


def test_neighbours_vote_as_in_scikit_learn_with_the_prevalence_as_one_more(corner):
    x, y = corner.encoded()[1].predictors.values, corner.sample.y
    votes = 7 * KNeighborsClassifier(7).fit(x, y).predict_proba(x)[:, 1]
    np.testing.assert_allclose(Knn(k=7).fit(corner).predict(corner.sample.predictors)[:, 1], (votes + y.mean()) / 8)


@pytest.mark.parametrize("learner", [Tree(), Forest(trees=20), Boosting(), NaiveBayes(), Knn(), Perceptron()], ids=str)
def test_no_one_is_given_certainty(corner, learner):
    risks = learner.fit(corner).predict(corner.sample.predictors)
    assert risks.min() > 1e-4


@pytest.mark.parametrize(("learner", "option"), [(Boosting(), "rounds"), (Tree(), "depth")], ids=str)
def test_repeated_visits_of_noise_do_not_earn_a_larger_model(learner, option):
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(150), 6)
    x, y = rng.normal(size=(150, 5))[patient], rng.integers(0, 2, 150)[patient]
    together, parted = (learner.fit(training_on(x, y, groups)).chosen()[option] for groups in (patient, None))
    assert together < parted / 3
