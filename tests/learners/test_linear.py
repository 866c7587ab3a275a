import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge

from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.linear import Linear
from workbench.learners.logistic import Logistic
from workbench.learners.solvers import penalised
from workbench.learners.training import Training
from workbench.steps.terms import TermEncoder
from workbench.study.lines import parse_candidate


def encoded(sample):
    return Training(sample).encoded_by(TermEncoder(cap=True, reference=False)).encoded()[1].predictors.values


@pytest.mark.parametrize(("rows", "columns", "classes"), [(150, 4, 2), (150, 4, 4), (30, 200, 2), (4500, 5, 3)])
def test_logistic_regression_matches_scikit_learn(rows, columns, classes, task):
    sample = task(rows, columns, classes, weights=np.resize([0.5, 1, 1.5], rows))
    peer = LogisticRegression(C=1 / 3, tol=1e-10, max_iter=1000).fit(encoded(sample), sample.y, sample.weights)
    ours = Logistic(penalty=3).fit(Training(sample)).predict(sample.predictors)
    np.testing.assert_allclose(ours, peer.predict_proba(encoded(sample)), atol=5e-4)


@pytest.mark.parametrize(("learner", "classes", "peer"), [(Logistic, 2, sm.Logit), (Linear, 0, sm.OLS)])
def test_with_no_penalty_it_matches_statsmodels(learner, classes, peer, task):
    sample = task(classes=classes)
    expected = peer(sample.y, sm.add_constant(sample.predictors.values)).fit(disp=False).predict()
    ours = learner(penalty=0).fit(Training(sample)).predict(sample.predictors)[:, -1]
    np.testing.assert_allclose(ours, expected, atol=1e-9)


@pytest.mark.parametrize("most_axes", [1500, 0])
def test_linear_regression_matches_scikit_learn_with_or_without_principal_axes(most_axes, task, monkeypatch):
    monkeypatch.setattr(penalised, "MOST_AXES", most_axes)
    sample = task(classes=0, weights=np.resize([0.5, 1, 1.5], 150))
    expected = Ridge(20).fit(encoded(sample), sample.y, sample.weights).predict(encoded(sample))
    np.testing.assert_allclose(
        Linear(penalty=20).fit(Training(sample)).predict(sample.predictors)[:, 0], expected, atol=1e-3
    )


def test_with_no_penalty_columns_that_repeat_an_earlier_one_are_left_out(sample_of):
    x = np.random.default_rng(0).normal(size=(100, 3))
    model = Linear(penalty=0).fit(Training(sample_of(x[:, [0, 1, 1, 1]], x.sum(axis=1))))
    assert model.model.inference.repeating == ("x2", "x3")
    assert model.parameters() == 2 and not model.model.weights[2:].any()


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


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(60, 10, 300), rng.normal(5, 1, 300), rng.integers(0, [2, 4], (300, 2))])
    values[:20, 1] = np.nan
    columns = (Column("age"), Column("urea (mmol/L)"), Column("sex", ("f", "m")), Column("site", tuple("abcd")))
    return Sample(Predictors(values, columns), rng.integers(0, 2, 300), 2)


@pytest.mark.parametrize(
    ("options", "count"),
    [("", 7), ("splines='age,urea (mmol/L)' knots=5", 13), ("splines=age interactions=age:site,sex*site,site:age", 21)],
)
@pytest.mark.parametrize("penalty", ["penalty=0", "penalty=1", "shrinkage=lasso"])
def test_it_counts_the_parameters_that_it_fitted(options, count, penalty, mixed):
    assert parse_candidate(f"logistic {penalty} {options}").fit(mixed, 1).parameters() == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("splines=aeg", "Did you mean 'age'"),
        ("splines=sex", "sex holds categories"),
        ("interactions=age", "two predictors with a colon"),
        ("interactions=age:age", "names age twice"),
        ("interactions=age:sex:site", "more than two"),
        ("interactions=age:gender", "no predictor called 'gender'"),
        ("penalty=lasso", "write shrinkage=lasso"),
        ("mix=0.2", "Add shrinkage=elastic-net"),
        ("reference=sex:x", "no label of sex called 'x'"),
        ("reference=age:50", "age holds numbers"),
        ("reference=f", "a predictor and its label"),
        ("knots=5", "knots is for splines"),
    ],
)
def test_a_mistaken_option_is_refused_before_fitting(options, message, mixed):
    with pytest.raises(WorkbenchError, match=message):
        parse_candidate(f"logistic {options}").learner.check(mixed)


def test_too_many_unpenalised_coefficients_are_refused(task):
    with pytest.raises(WorkbenchError, match="1,200 coefficients"):
        Logistic(penalty=0).fit(Training(task(20, 1200)))


def test_by_default_a_wild_value_counts_as_one_at_the_cap(task):
    sample = task()
    far = Predictors(np.array([[500.0, 50, 50, 50], [5000, 50, 50, 50]]), sample.predictors.columns)
    capped, free = (Logistic(cap=cap, penalty=500).fit(Training(sample)).predict(far)[:, 1] for cap in (None, False))
    assert capped[0] == capped[1] > free[0] > free[1]


def test_a_tuned_lasso_drops_noise_and_does_as_well_as_scikit_learn(task):
    sample, new = task(200, 40), task(2000, 40, seed=1)
    model = Logistic(shrinkage="lasso", cap=False).fit(Training(sample))
    assert model.model.weights[:2].all() and np.count_nonzero(model.model.weights) < 15
    peer = LogisticRegressionCV(
        l1_ratios=[1], solver="saga", scoring="neg_log_loss", use_legacy_attributes=False, tol=1e-2
    )
    theirs = peer.fit((sample.predictors.values - 50) / 10, sample.y).predict_proba((new.predictors.values - 50) / 10)
    ours, theirs = (new.response.losses(each, new.y).mean() for each in (model.predict(new.predictors), theirs))
    assert ours < 1.02 * theirs


def test_its_name_and_methods_say_what_was_set(mixed):
    learner = parse_candidate("logistic shrinkage=elastic-net mix=0.3 splines=age knots=5 interactions=age:sex").learner
    assert (
        learner.proper_name()
        == "Logistic regression (elastic net, lasso share 0.3, spline for age, 5 knots, age × sex)"
    )
    for words in ("elastic net penalty (lasso share 0.3)", "capped", "5 knots", "interaction age × sex"):
        assert words in learner.methods(100, mixed.response)
    assert "capped" not in Logistic(penalty=0).methods(100, mixed.response)
