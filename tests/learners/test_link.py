import numpy as np
import pytest
from sklearn.calibration import _sigmoid_calibration

from workbench.learners.link import platt


def test_two_classes_get_scikit_learns_platt_scaling():
    rng = np.random.default_rng(0)
    scores = rng.normal(3, 5, 300)
    y = (0.3 * scores - 2 + rng.logistic(size=300) > 0) * 1.0
    _, slope, intercepts = platt(scores[None], y[None], np.ones(300))
    assert (-slope, -intercepts[0]) == pytest.approx(_sigmoid_calibration(scores, y), rel=0.01)


def test_many_classes_recover_the_slope_and_intercepts_that_made_them():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3, 20_000))
    y = (2 * scores + [[0], [1], [-1]] + rng.gumbel(size=scores.shape)).argmax(axis=0)
    _, slope, intercepts = platt(scores, np.eye(3)[y].T, np.ones(20_000))
    assert [slope, *(intercepts[1:] - intercepts[0])] == pytest.approx([2, 1, -1], abs=0.07)


def test_scores_that_point_the_wrong_way_are_flattened_and_never_reversed():
    scores = np.linspace(-1, 1, 100)
    assert 0 < platt(scores[None], (scores < 0)[None] * 1.0, np.ones(100))[1] < 0.02


def test_separable_scores_do_not_give_certainty():
    scores = np.repeat([-1.0, 1.0], 8)
    _, slope, intercepts = platt(scores[None], (scores > 0)[None] * 1.0, np.ones(16))
    assert 1 / (1 + np.exp(-slope - intercepts[0])) == pytest.approx(9 / 10, abs=0.005)
