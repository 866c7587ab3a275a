import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC, SVR, LinearSVC

from workbench.data.responses import response_for
from workbench.learners import svm
from workbench.learners.svm import Svm
from workbench.learners.training import Training

KERNELS = {
    "kernel=rbf gamma=0.3": {"kernel": "rbf", "gamma": 0.3},
    "kernel=linear": {"kernel": "linear"},
    "kernel=polynomial gamma=0.2 degree=2": {"kernel": "poly", "gamma": 0.2, "degree": 2, "coef0": 1},
    "kernel=sigmoid gamma=0.02 coef0=-0.5": {"kernel": "sigmoid", "gamma": 0.02, "coef0": -0.5},
}


def fitted(line, sample):
    """The model behind its encoding, and the encoded rows."""
    training = Training(sample)
    return Svm.parse(line).fit(training).model, training.encoded()[1].predictors.values


@pytest.mark.parametrize("options", KERNELS)
def test_the_hinge_loss_gives_libsvms_scores(options, task):
    sample = task(weights=np.resize([0.5, 1, 1.5], 150))
    model, x = fitted(f"svm loss=hinge C=2 {options}", sample)
    peer = SVC(C=2, tol=1e-6, **KERNELS[options]).fit(x, sample.y, sample.weights)
    np.testing.assert_allclose(model.scores(x)[:, 0], peer.decision_function(x), atol=0.01)
    assert abs(len(model.vectors) - len(peer.support_)) <= 2


@pytest.mark.parametrize("options", KERNELS)
def test_regression_gives_libsvms_scores(options, task):
    sample = task(classes=0)
    model, x = fitted(f"svm loss=hinge C=2 epsilon=0.2 {options}", sample)
    peer = SVR(C=2, epsilon=0.2, tol=1e-6, **KERNELS[options]).fit(x, (sample.y - sample.y.mean()) / sample.y.std())
    np.testing.assert_allclose(model.scores(x)[:, 0], peer.predict(x), atol=0.01)


@pytest.mark.parametrize("exact_rows", [3000, 0])
def test_the_squared_loss_gives_liblinears_weights_for_each_class(exact_rows, task, monkeypatch):
    monkeypatch.setattr(svm, "MOST_EXACT_ROWS", exact_rows)
    sample = task(classes=3, weights=np.resize([0.5, 1, 1.5], 150))
    model, x = fitted("svm kernel=linear C=0.5", sample)
    peer = LinearSVC(C=0.5, intercept_scaling=100, tol=1e-10, dual=False).fit(x, sample.y, sample.weights)
    np.testing.assert_allclose(model.weights, peer.coef_.T, atol=0.02)
    np.testing.assert_allclose(model.intercepts, peer.intercept_, atol=0.02)


@pytest.mark.parametrize("exact_rows", [3000, 0])
def test_a_rare_class_costs_more_but_keeps_its_true_prevalence(exact_rows, task, monkeypatch):
    monkeypatch.setattr(svm, "MOST_EXACT_ROWS", exact_rows)
    even = task(1000)
    sample = even.take(np.flatnonzero((even.y == 0) | (np.arange(1000) < 60)))
    model, x = fitted("svm kernel=linear C=0.5", sample)
    peer = LinearSVC(C=0.5, intercept_scaling=100, tol=1e-10, dual=False, class_weight="balanced").fit(x, sample.y)
    np.testing.assert_allclose(model.weights, peer.coef_.T, atol=0.03)
    assert model.link.apply(model.scores(x))[:, 1].mean() == pytest.approx(sample.y.mean(), abs=0.01)


@pytest.mark.parametrize("classes", [2, 0])
@pytest.mark.parametrize("loss", ["squared", "hinge"])
def test_landmarks_come_close_to_the_exact_solution(classes, loss, task, monkeypatch):
    sample, line = task(400, 3, classes), f"svm C=1 gamma=0.1 loss={loss}"
    exact, x = fitted(line, sample)
    monkeypatch.setattr(svm, "MOST_EXACT_ROWS", 0)
    approximate, _ = fitted(line, sample)
    assert (exact.landmarks, approximate.landmarks) == (False, True)
    assert np.abs(approximate.scores(x) - exact.scores(x)).mean() < 0.06


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial", "sigmoid"])
def test_every_kernel_learns_from_a_large_table(kernel, task):
    model, new = Svm(kernel=kernel).fit(Training(task(3100))), task(1000, seed=1)
    assert roc_auc_score(new.y, model.predict(new.predictors)[:, 1]) > 0.93
    assert len(model.model.vectors) <= 300


def test_tuning_finds_a_sharp_kernel_for_a_chequerboard(sample_of):
    x = np.random.default_rng(0).uniform(0, 4, (1200, 2))
    sample = sample_of(x, np.floor(x).sum(axis=1) % 2 == 1)
    model = Svm().fit(Training(sample.take(np.arange(800))))
    assert np.mean(model.predict(sample.predictors).argmax(axis=1)[800:] == sample.y[800:]) > 0.88


@pytest.mark.parametrize(
    "line",
    ["svm kernel=polynomial degree=10 gamma=1000 C=1", "svm kernel=sigmoid gamma=9 C=1e6", "svm gamma=1e6 C=1e-6"],
)
def test_extreme_options_still_give_probabilities(line, task):
    sample = task(60)
    assert np.isfinite(Svm.parse(line).fit(Training(sample)).predict(sample.predictors)).all()


def test_support_vectors_count_as_patients_and_a_large_linear_model_has_none(task):
    assert Svm().fit(Training(task())).holds_patients()
    assert not Svm(kernel="linear").fit(Training(task(3100))).holds_patients()


def test_the_methods_say_when_landmarks_and_a_sample_are_used():
    assert "Nyström" not in Svm().methods(3000, response_for(2))
    assert "Nyström" in Svm().methods(3001, response_for(2))
    assert "sample of about 10,000" in Svm().methods(70_000, response_for(2))
    assert "C = 2. Its γ was chosen" in Svm(C=2).methods(100, response_for(2))
