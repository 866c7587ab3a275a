import numpy as np
import pytest
from scipy.spatial.distance import cdist

from workbench.neighbours import nearest


@pytest.mark.parametrize("count", [1, 7])
@pytest.mark.parametrize("own", [False, True])
def test_the_nearest_points_are_those_of_a_table_of_all_pairs(count, own):
    points = 1e4 + np.random.default_rng(0).normal(size=(2500, 5))
    asked = np.arange(0, 2500, 2)
    every = cdist(points[asked], points, "sqeuclidean")
    found, squares = nearest(points, count, points[asked], asked if own else None)
    np.testing.assert_array_equal(found, np.argsort(every, axis=1)[:, own : own + count])
    np.testing.assert_allclose(squares, np.sort(every, axis=1)[:, own : own + count], atol=1e-9)
