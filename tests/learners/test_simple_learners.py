"""What is particular to the perceptron, the trees, naive Bayes and knn. The suite for every learner has the rest."""

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.boosting import Boosting
from workbench.learners.forest import Forest
from workbench.learners.knn import Knn
from workbench.learners.naive_bayes import NaiveBayes
from workbench.learners.perceptron import Perceptron, correct_mistakes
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
