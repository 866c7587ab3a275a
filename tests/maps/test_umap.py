import numpy as np
import pytest

from workbench.maps.affinities import fuzzy_memberships
from workbench.maps.neighbours import nearest_by_tiles
from workbench.maps.umap import Umap, curve


def test_the_curve_is_umap_learns():
    assert curve(0.1) == pytest.approx((1.577, 0.895), abs=1e-3)


def test_memberships_start_at_one_and_sum_to_the_log_of_the_neighbours(blobs):
    weights = fuzzy_memberships(nearest_by_tiles(blobs[0], 15)[1])
    assert weights[:, 0] == pytest.approx(1)
    assert weights.sum(axis=1) == pytest.approx(4, abs=1e-3)


def test_a_larger_minimum_distance_keeps_patients_further_apart(blobs):
    tight, loose = (
        np.median(nearest_by_tiles(Umap(min_distance=gap).fit(blobs[0])[1], 1)[1]) ** 0.5 for gap in (0, 0.9)
    )
    assert loose > 2 * tight
