import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from workbench.data.sample import Column, Predictors, Sample
from workbench.learners import row_space
from workbench.learners.logistic import Logistic
from workbench.learners.training import Training


@pytest.fixture
def wide():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 400))
    x[1] = x[0]
    y = (x[:, :40].sum(axis=1) > 0).astype(np.intp)
    return Sample(Predictors(x, tuple(Column(f"gene{at}", scaled=True) for at in range(400))), y, 2)


def test_a_ridge_in_the_rows_own_space_is_scikit_learns(wide, monkeypatch):
    monkeypatch.setattr(row_space, "FEWEST_CELLS", 0)
    new = Predictors(np.random.default_rng(1).normal(size=(30, 400)), wide.predictors.columns)
    peer = LogisticRegression(C=2 / 8, tol=1e-10, max_iter=5_000).fit(wide.predictors.values, wide.y)
    ours = Logistic(penalty=4).fit(Training(wide)).predict(new)
    np.testing.assert_allclose(ours, peer.predict_proba(new.values), atol=1e-3)


def test_it_tunes_to_the_same_penalty(wide, monkeypatch):
    plain = Logistic().fit(Training(wide)).chosen()
    monkeypatch.setattr(row_space, "FEWEST_CELLS", 0)
    assert Logistic().fit(Training(wide)).chosen() == plain
