import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from workbench.learners.solvers.small_tree import splits_of


def cuts_of(tree):
    return sorted((at, cut) for at, cut in zip(tree.feature, tree.threshold, strict=True) if at >= 0)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("digits", [1, 4])
def test_it_cuts_where_scikit_learns_tree_does(classes, digits, task):
    sample, weights = task(3000, classes=classes), np.random.default_rng(1).uniform(0.5, 1.5, 3000)
    x, least = sample.predictors.values.round(digits), 10 / np.log(2) / weights.sum()
    peer = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=16, min_samples_leaf=5, min_impurity_decrease=least
    )
    expected = cuts_of(peer.fit(x, sample.y, weights).tree_)
    found = sorted((each.column, each.cut) for each in splits_of(x, sample.y.astype(float), classes, weights))
    assert len(expected) > 8
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_its_first_cut_of_a_number_leaves_the_least_squared_error(task):
    sample = task(500, classes=0)
    x, y = sample.predictors.values, (sample.y - sample.y.mean()) / sample.y.std()
    first = next(splits_of(x, y, 0, np.ones(500)))
    assert (first.column, first.cut) == pytest.approx(cuts_of(DecisionTreeRegressor(max_depth=1).fit(x, y).tree_)[0])


@pytest.mark.parametrize("y", [np.zeros(400), np.arange(400.0) % 2])
def test_it_leaves_noise_uncut(y):
    assert not list(splits_of(np.random.default_rng(0).normal(size=(400, 5)), y, 2, np.ones(400)))
