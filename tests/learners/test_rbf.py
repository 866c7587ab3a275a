import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from workbench.learners.rbf import Rbf
from workbench.learners.training import Training


@pytest.fixture
def two_crowds():
    return np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[60, 100], [80, 140]], 100, axis=0)


def test_the_output_layer_is_ridge_regression_on_gaussian_units(task):
    training = Training(task(classes=0))
    model = Rbf(centres=12, width=1.5, penalty=0.1).fit(training)
    units = rbf_kernel(training.encoded()[1].predictors.values, model.model.centres, gamma=1 / (2 * 1.5**2))
    expected = Ridge(0.1).fit(units, training.sample.y).predict(units)
    assert units.shape == (150, 12)
    np.testing.assert_allclose(model.predict(training.sample.predictors)[:, 0], expected, atol=0.05)


def test_centres_are_typical_patients_in_the_original_units(two_crowds, sample_of):
    model = Rbf(centres=2).fit(Training(sample_of(two_crowds, np.arange(200) // 100)))
    typical = model.transform.transforms[-1].restore(model.model.centres).values
    np.testing.assert_allclose(np.sort(typical, axis=0), [[60, 100], [80, 140]], atol=0.3)
    assert model.model.patients.tolist() == [100, 100]
    assert not model.holds_patients()


def test_a_centre_of_one_patients_visits_holds_that_patient(two_crowds, sample_of):
    sample = sample_of(two_crowds, np.arange(200) % 2, groups=np.minimum(np.arange(200), 100))
    assert Rbf(centres=2).fit(Training(sample)).holds_patients()


def test_there_are_no_more_centres_than_distinct_rows(sample_of):
    x = np.resize([0.0, 1, 2], (60, 1))
    model = Rbf(centres=20).fit(Training(sample_of(x, x[:, 0] == 1)))
    assert len(model.model.centres) == 3
    assert model.predict(sample_of(x, x[:, 0]).predictors)[:3].argmax(axis=1).tolist() == [0, 1, 0]
