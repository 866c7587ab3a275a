import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, estimator_checks_generator

import workbench as wb

CLASSIFIERS = ["svm", "mlp", "rbf", "logistic", "majority"]
REGRESSORS = ["svm", "mlp", "rbf", "linear", "mean"]
# Copies of a row fall into different inner folds, which a weight cannot; the other needs SciPy's array API mode.
NOT_APPLICABLE = ("check_sample_weight_equivalence", "check_array_api")


@pytest.mark.parametrize(
    ("line", "task"), [(line, "classes") for line in CLASSIFIERS] + [(line, "number") for line in REGRESSORS]
)
def test_it_passes_scikit_learns_checks(line, task):
    estimator, ran = wb.estimator(line, task), 0
    for each, check in estimator_checks_generator(estimator):
        if not check.func.__name__.startswith(NOT_APPLICABLE):
            check(each)
            ran += 1
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
    assert ran > 40


def test_its_parameters_are_the_lines_options():
    estimator = clone(wb.estimator("svm kernel=linear C=2")).set_params(degree=4)
    assert estimator.get_params().items() >= {"kernel": "linear", "C": 2, "gamma": None, "degree": 4}.items()
    assert repr(estimator) == "SvmClassifier(C=2.0, degree=4, kernel='linear')"


def test_the_task_decides_between_classifier_and_regressor():
    assert is_classifier(wb.estimator("mlp"))
    assert is_regressor(wb.estimator("mlp", "number"))
    assert is_regressor(wb.estimator("linear"))
    with pytest.raises(wb.WorkbenchError, match="logistic cannot predict a number"):
        wb.estimator("logistic", "number")


def test_a_grid_search_runs_on_a_raw_frame(ward):
    outcome = ward.pop("outcome")
    search = GridSearchCV(wb.estimator("logistic"), {"penalty": np.array([1, 10**6])}, cv=3, scoring="neg_log_loss")
    assert search.fit(ward, outcome).best_params_ == {"penalty": 1}
    assert set(search.predict(ward)) == {"ill", "well"}


@pytest.mark.parametrize("line", ["select k=2 | rbf", "svm C=0.1/1", "mlp hidden=8,4"])
def test_any_line_can_be_cross_validated(ward, line):
    outcome = ward.pop("outcome")
    assert cross_val_score(wb.estimator(line), ward, outcome, cv=3, scoring="roc_auc").mean() > 0.65


def test_categories_are_matched_by_label_and_not_by_code(ward):
    outcome = ward.pop("outcome")
    fitted = pickle.loads(pickle.dumps(wb.estimator("logistic").fit(ward, outcome)))
    reordered = ward.assign(unit=pd.Categorical(ward.unit, ["ward", "theatre", "icu", "clinic"]))
    np.testing.assert_allclose(fitted.predict_proba(reordered), fitted.predict_proba(ward))
    assert np.isfinite(fitted.predict_proba(ward.assign(unit="theatre"))).all()


def test_groups_reach_the_inner_splits():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 5)
    x, y = rng.normal(size=(60, 8))[patient], (np.arange(60) % 2)[patient]
    fresh = rng.normal(size=(200, 8))
    grouped = wb.estimator("svm").fit(x, y, groups=[f"P{number}" for number in patient]).predict_proba(fresh)
    parted = wb.estimator("svm").fit(x, y).predict_proba(fresh)
    assert np.abs(grouped - 0.5).mean() < 0.1 < np.abs(parted - 0.5).mean()


def test_an_option_out_of_range_is_named_when_fitting(ward):
    with pytest.raises(wb.WorkbenchError, match="C is '-1'"):
        wb.estimator("svm").set_params(C=-1).fit(ward[["pulse"]], ward.outcome)
