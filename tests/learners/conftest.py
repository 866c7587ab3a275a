import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from workbench.data.sample import Column, Predictors, Sample


@pytest.fixture(autouse=True, scope="module")
def _one_blas_thread():
    """As in a comparison. Small products are far slower on several threads of a busy machine."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def sample_of():
    """Makes a Sample of numeric columns. Whole-number outcomes are classes."""

    def make(x, y, classes=None, **fields):
        y = np.asarray(y)
        y = y if y.dtype.kind == "f" else y.astype(np.int64)
        classes = classes or (0 if y.dtype.kind == "f" else int(y.max()) + 1)
        return Sample(Predictors(x, tuple(Column(f"x{at}") for at in range(x.shape[1]))), y, classes, **fields)

    return make


@pytest.fixture
def task(sample_of):
    """Makes patients whose outcome follows the first two columns, with noise. With no classes it is a number."""

    def make(rows=150, columns=4, classes=2, seed=0, **fields):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(rows, columns))
        if classes:
            angles = 2 * np.pi * np.arange(classes) / classes + np.pi / 4
            y = (2 * x[:, :2] @ [np.cos(angles), np.sin(angles)] + rng.gumbel(size=(rows, classes))).argmax(axis=1)
        else:
            y = 100 + 10 * (x[:, 0] + x[:, 1]) + rng.normal(0, 5, rows)
        return sample_of(10 * x + 50, y, classes, **fields)

    return make
