import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Three well-parted groups of 120, 80 and 40 patients in six dimensions, and each patient's group."""
    rng = np.random.default_rng(3)
    group = rng.permutation(np.repeat([0, 1, 2], [120, 80, 40]))
    return rng.normal(size=(240, 6)) + 12 * np.eye(6)[group], group
