import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from workbench.maps.neighbours import nearest_by_tiles


@settings(max_examples=25)
@given(st.integers(2, 900), st.integers(1, 6), st.integers(1, 300), st.integers(0, 99))
def test_neighbours_are_those_of_a_full_search(rows, columns, count, seed):
    points = np.random.default_rng(seed).normal(size=(rows, columns)).round(1) + 1e6
    every = cdist(points, points, "sqeuclidean") + np.diag(np.full(rows, np.inf))
    found, squares = nearest_by_tiles(points, count)
    assert np.allclose(squares, np.sort(every)[:, : min(count, rows - 1)], atol=1e-4)
    assert np.allclose(squares, np.take_along_axis(every, found, axis=1), atol=1e-4)
    assert (np.diff(np.sort(found), axis=1) > 0).all()


def test_new_patients_find_their_neighbours_among_the_old():
    points, queries = np.split(np.random.default_rng(0).normal(size=(9_600, 3)), [600])
    assert (nearest_by_tiles(points, 1, queries)[0][:, 0] == cdist(queries, points).argmin(axis=1)).all()


def test_the_earlier_row_wins_a_tie():
    found, squares = nearest_by_tiles(np.zeros((600, 2)), 3)
    assert found[[0, 2, 599]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]
    assert squares == pytest.approx(0)
