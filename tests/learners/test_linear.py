import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression, Ridge

from workbench.learners.linear import Linear
from workbench.learners.logistic import Logistic
from workbench.learners.solvers import penalised
from workbench.learners.training import Training


def encoded(sample):
    return Training(sample).encoded()[1].predictors.values


@pytest.mark.parametrize(("rows", "columns", "classes"), [(150, 4, 2), (150, 4, 4), (30, 200, 2), (4500, 5, 3)])
def test_logistic_regression_matches_scikit_learn(rows, columns, classes, task):
    sample = task(rows, columns, classes, weights=np.resize([0.5, 1, 1.5], rows))
    peer = LogisticRegression(C=1 / 3, tol=1e-10, max_iter=1000).fit(encoded(sample), sample.y, sample.weights)
    ours = Logistic(penalty=3).fit(Training(sample)).predict(sample.predictors)
    np.testing.assert_allclose(ours, peer.predict_proba(encoded(sample)), atol=5e-4)


@pytest.mark.parametrize(("learner", "classes", "peer"), [(Logistic, 2, sm.Logit), (Linear, 0, sm.OLS)])
def test_with_no_penalty_it_matches_statsmodels(learner, classes, peer, task):
    sample = task(classes=classes)
    expected = peer(sample.y, sm.add_constant(encoded(sample))).fit(disp=False).predict()
    ours = learner(penalty=0).fit(Training(sample)).predict(sample.predictors)[:, -1]
    np.testing.assert_allclose(ours, expected, atol=5e-4)


@pytest.mark.parametrize("most_axes", [1500, 0])
def test_linear_regression_matches_scikit_learn_with_or_without_principal_axes(most_axes, task, monkeypatch):
    monkeypatch.setattr(penalised, "MOST_AXES", most_axes)
    sample = task(classes=0, weights=np.resize([0.5, 1, 1.5], 150))
    expected = Ridge(20).fit(encoded(sample), sample.y, sample.weights).predict(encoded(sample))
    np.testing.assert_allclose(
        Linear(penalty=20).fit(Training(sample)).predict(sample.predictors)[:, 0], expected, atol=1e-3
    )


def test_with_no_penalty_columns_that_repeat_each_other_get_modest_weights(sample_of):
    x = np.random.default_rng(0).normal(size=(100, 3))
    model = Linear(penalty=0).fit(Training(sample_of(x[:, [0, 1, 1, 1]], x.sum(axis=1))))
    np.testing.assert_allclose(model.model.weights[1:, 0], model.model.weights[1, 0], atol=1e-3)


def test_a_column_that_marks_only_a_few_of_many_rows_still_counts(sample_of):
    x = np.column_stack([np.random.default_rng(0).normal(size=9000), np.isin(np.arange(9000), [1, 2])])
    sample = sample_of(x, 5 * x[:, 1])
    assert Linear(penalty=0).fit(Training(sample)).predict(sample.predictors)[1, 0] == pytest.approx(5, abs=0.01)


def test_a_class_that_training_never_saw_is_not_called_impossible(sample_of):
    sample = sample_of(np.arange(9.0)[:, None], np.zeros(9, int), classes=2)
    assert Logistic().fit(Training(sample)).predict(sample.predictors)[0] == pytest.approx([0.95, 0.05])


def test_noise_is_penalised_more_than_signal(task, sample_of):
    signal = task(200, 10)
    noise = sample_of(signal.predictors.values, np.arange(200) % 2)
    assert (
        Logistic().fit(Training(noise)).chosen()["penalty"] >= 30 * Logistic().fit(Training(signal)).chosen()["penalty"]
    )
