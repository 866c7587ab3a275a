"""scikit-learn's estimators as learners."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import all_estimators

import workbench as wb
from workbench.data.responses import response_for
from workbench.data.sample import Column, Predictors
from workbench.learners.adapter import Adapter
from workbench.learners.training import Training
from workbench.study.lines import parse_candidate, parse_step

QUICK = {"folds": 3, "repeats": 1}
VOTES = VotingClassifier([("a", LinearSVC()), ("b", RidgeClassifier()), ("c", LogisticRegression())])


def predictions(estimator, sample, new=None, steps=(), seed=1):
    training = Training(sample, tuple(map(parse_step, steps)), seed)
    return Adapter.of(estimator).fit(training).predict((new or sample).predictors)


def encoded(sample):
    return Training(sample).encoded()[1].predictors.values


@pytest.mark.parametrize("classes", [2, 4])
def test_risks_are_the_estimators_own(classes, task):
    sample = task(classes=classes)
    own = LinearDiscriminantAnalysis().fit(encoded(sample), sample.y).predict_proba(encoded(sample))
    np.testing.assert_allclose(predictions(LinearDiscriminantAnalysis(), sample), own)


def test_a_regressor_sees_the_outcome_in_its_own_units(task):
    sample = task(classes=0)
    own = PoissonRegressor().fit(encoded(sample), sample.y).predict(encoded(sample))
    np.testing.assert_allclose(predictions(PoissonRegressor(), sample)[:, 0], own)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator", [LinearSVC(), SVC(decision_function_shape="ovo"), VOTES], ids=["linear", "pairs", "votes"]
)
def test_scores_and_votes_become_calibrated_risks(estimator, classes, task):
    new = task(3000, classes=classes, seed=1)
    risks = predictions(estimator, task(600, classes=classes), new)
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    assert log_loss(new.y, risks) < 0.75 * np.log(classes)
    assert risks.max(axis=1).mean() == pytest.approx((risks.argmax(axis=1) == new.y).mean(), abs=0.05)
    assert "were calibrated" in Adapter.of(estimator).methods(600, response_for(classes))


def test_calibration_keeps_patients_whole_and_refits_the_steps(sample_of):
    rng, patient = np.random.default_rng(3), np.repeat(np.arange(60), 4)
    sample = sample_of(rng.normal(size=(60, 200))[patient], patient % 2, groups=patient)
    new = sample_of(rng.normal(size=(400, 200)), np.arange(400) % 2)
    assert log_loss(new.y, predictions(SVC(C=100), sample, new, ["select k=10"])) < 1.1 * np.log(2)


@pytest.mark.parametrize("estimator", [LinearSVC(), LogisticRegression(), VOTES], ids=["scores", "risks", "votes"])
def test_classes_may_have_one_row_or_none(estimator, task):
    sample = task(60)
    risks = predictions(estimator, replace(sample, y=np.append(4, 2 * sample.y[1:]), classes=5))
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    assert roc_auc_score(sample.y, risks[:, 2]) > 0.8
    assert predictions(estimator, replace(sample, y=0 * sample.y))[:, 0].min() > 0.95


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        make_pipeline("passthrough", LogisticRegression()),
        GridSearchCV(LogisticRegression(), {"C": [1]}),
    ],
    ids=["plain", "pipeline", "search"],
)
def test_weights_reach_the_estimator(estimator, task):
    sample = task(weights=np.resize([0.5, 1, 4.0], 150))
    own = LogisticRegression().fit(encoded(sample), sample.y, sample.weights).predict_proba(encoded(sample))
    np.testing.assert_allclose(predictions(estimator, sample), own, atol=1e-9)


def test_rows_are_repeated_for_an_estimator_that_takes_no_weights(task):
    sample = task(weights=np.resize([0, 1, 3.0], 150))
    x = Training(sample).encoded()[0].apply(sample.predictors).values
    rows = np.repeat(np.arange(150), sample.weights.astype(int))
    own = LinearDiscriminantAnalysis().fit(x[rows], sample.y[rows]).predict_proba(x)
    np.testing.assert_allclose(predictions(LinearDiscriminantAnalysis(), sample), own)
    assert "repeated in proportion" in Adapter.of(LinearDiscriminantAnalysis()).methods(9, response_for(2))


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), ExtraTreesClassifier(5, max_depth=2)),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 30)}, cv=KFold(2, shuffle=True)),
    ],
    ids=["pipeline", "splitter"],
)
def test_the_seed_decides_and_the_given_estimator_is_untouched(estimator, task):
    before = repr(estimator)
    first, *others = (predictions(estimator, task(), seed=seed) for seed in (1, 1, 2, 3))
    assert [np.array_equal(first, other) for other in others] == [True, False, False]
    assert repr(estimator) == before
    assert not hasattr(estimator, "classes_")


def test_a_seed_that_was_set_is_kept(task):
    estimator = ExtraTreesClassifier(5, max_depth=2, random_state=7)
    np.testing.assert_array_equal(*(predictions(estimator, task(), seed=seed) for seed in (1, 2)))


def test_a_search_by_groups_gets_the_patients_and_counts_get_no_negative_numbers(task):
    sample = task(groups=np.arange(150) // 3)
    for estimator in (GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=GroupKFold(3)), MultinomialNB()):
        assert roc_auc_score(sample.y, predictions(estimator, sample)[:, 1]) > 0.7


def test_an_estimator_that_writes_to_its_rows_spoils_no_other_learner(task):
    training = Training(task())
    before = training.encoded()[1].predictors.values.copy()
    Adapter.of(make_pipeline(FunctionTransformer(lambda x: np.negative(x, out=x)), LogisticRegression())).fit(training)
    np.testing.assert_array_equal(training.encoded()[1].predictors.values, before)


def test_a_pipeline_that_picks_columns_gets_the_table_and_its_errors_quote_no_value(task):
    sample = task()
    values = np.column_stack([sample.predictors.values, np.arange(150) % 2])
    sample = replace(
        sample, predictors=Predictors(values, (*sample.predictors.columns, Column("ward", ("Ash", "Elm"))))
    )
    parts = [("wards", OneHotEncoder(), ["ward"]), ("numbers", StandardScaler(), ["x0", "x1"])]
    pipeline = make_pipeline(ColumnTransformer(parts), LogisticRegression())
    frame = sample.predictors.frame()
    assert frame["ward"].tolist()[:2] == ["Ash", "Elm"]
    np.testing.assert_allclose(predictions(pipeline, sample), clone(pipeline).fit(frame, sample.y).predict_proba(frame))
    assert not Adapter.of(pipeline).abilities.encodes
    with pytest.raises(wb.WorkbenchError, match="estimator stopped with ValueError") as raised:
        predictions(
            make_pipeline(ColumnTransformer([("all", StandardScaler(), ["ward"])]), LogisticRegression()), sample
        )
    assert "Ash" not in str(raised.value)


@pytest.mark.parametrize(
    ("estimator", "label"),
    [
        (LinearDiscriminantAnalysis(), "LinearDiscriminantAnalysis"),
        (make_pipeline(StandardScaler(), SVC(C=10)), "StandardScaler + SVC(C=10)"),
        (GridSearchCV(SVC(kernel="linear"), {"C": [0.1, 1, 10]}), "GridSearchCV"),
        (LinearDiscriminantAnalysis(priors=np.array([0.4, 0.6])), "LinearDiscriminantAnalysis(priors=<ndarray>)"),
    ],
)
def test_its_name_is_readable_and_comes_back_from_its_line(estimator, label):
    learner = Adapter.of(estimator)
    assert learner.label() == parse_candidate(learner.line()).name == label


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_every_classifier_and_regressor_that_needs_no_argument_is_named_by_its_class():
    for name, kind in all_estimators(["classifier", "regressor"]):
        if "estimator" not in kind._get_param_names() and "estimators" not in kind._get_param_names():
            assert Adapter.of(kind()).label() == name


class TwoOnly(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        raise RuntimeError("no luck")

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (SVC, "the class SVC"),
        (StandardScaler(), "neither a classifier"),
        (Ridge(), "Ridge predicts a number"),
        (3, "must be a line"),
    ],
)
def test_what_cannot_be_compared_is_refused(learner, cause, ward):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.compare(ward, learners=[learner])


def test_one_that_fails_stops_no_other_and_one_for_two_classes_refuses_three(ward):
    [failure] = wb.compare(ward, learners=[TwoOnly(), "logistic"], **QUICK).result.failures
    assert (failure.name, failure.reason) == ("TwoOnly", "The estimator stopped with RuntimeError: no luck.")
    with pytest.raises(wb.WorkbenchError, match="predicts two classes"):
        wb.compare(ward.assign(outcome=np.resize(["a", "b", "c"], len(ward))), learners=TwoOnly())


def test_one_of_ours_runs_as_its_line(ward):
    forms = wb.estimator("log | svm C=2"), "log | svm C=2"
    ours, line = (wb.compare(ward, learners=[each], **QUICK).result.runs[0] for each in forms)
    assert ours.line == line.line
    np.testing.assert_array_equal(ours.values, line.values)


def test_estimators_that_read_alike_are_each_fitted(ward):
    whole, first = (
        make_pipeline(FunctionTransformer(pick), LogisticRegression()) for pick in (lambda x: x, lambda x: x[:, :1])
    )
    both = wb.compare(ward, learners=[whole, first], **QUICK)
    assert not np.array_equal(*(run.values for run in both.result.runs))
    again = wb.compare(ward, learners=whole, reuse=both, **QUICK)
    np.testing.assert_array_equal(again.result.runs[0].values, both.result.runs[0].values)


def test_an_experiment_takes_estimators(ward):
    found = wb.experiment([ward, ward[:120]], learners=[LinearSVC(), "logistic"], **QUICK)
    assert set(found.scores()["learner"]) == {"LinearSVC", "logistic"}


def test_a_saved_study_shows_the_result_and_holds_only_the_name(ward_csv, tmp_path):
    made, path = wb.compare(ward_csv, learners=[LinearSVC(C=2), "logistic"], **QUICK), tmp_path / "run.wbstudy"
    made.save(path)
    with zipfile.ZipFile(path) as saved:
        assert not any(b"sklearn.svm" in saved.read(name) for name in saved.namelist())
    for opened in (wb.open_study(path), wb.open_study(path, ward_csv)):
        assert opened.scores().equals(made.scores())
        assert "LinearSVC(C=2) was supplied" in opened.methods()
    with pytest.raises(wb.WorkbenchError, match=r"LinearSVC\(C=2\) was a scikit-learn estimator"):
        wb.run(path)
    for train in (
        lambda: wb.train(ward_csv, LinearSVC(C=2)),
        lambda: wb.train_from(made.result, ward_csv, "LinearSVC(C=2)"),
    ):
        with pytest.raises(wb.WorkbenchError, match=r"LinearSVC\(C=2\) cannot be saved"):
            train()
