import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from tests.results import copied, invented, printed, result_of, viewed
from workbench.errors import WorkbenchError
from workbench.measures.blocks import mean_over_samples
from workbench.measures.measure import MEASURES, Measure
from workbench.outcomes.two_classes import TwoClasses
from workbench.views.confusion import confusion
from workbench.views.scores import Scores, scores


def stated(result, key, learner="svm", label=None):
    row = scores(result, label).set_index(["learner", "measure"]).loc[learner, key]
    return [row["value"], row["low"], row["high"]]


def reason(result, key, learner="svm"):
    return scores(result).set_index(["learner", "measure"]).loc[(learner, key), "reason"]


def corrected_t(fold_scores, folds, overlap=None):
    error = np.sqrt(np.var(fold_scores, ddof=1) * (1 / len(fold_scores) + (overlap or 1 / (folds - 1))))
    return [np.mean(fold_scores), *stats.t.interval(0.95, folds - 1, np.mean(fold_scores), error)]


def by_fold(result, score, learner="svm"):
    return [score(result.held_out.y[span], result.run(learner).values[span]) for span in result.held_out.slices]


@pytest.mark.parametrize("decimals", [1, 12])
def test_auc_is_the_mean_over_folds_with_a_corrected_t_interval(decimals):
    result = invented(313, repeats=3)
    result = replace(result, runs=(replace(result.runs[0], values=result.runs[0].values.round(decimals)),))
    areas = by_fold(result, lambda y, p: metrics.roc_auc_score(y, p[:, 1]))
    assert stated(result, "auc") == pytest.approx(corrected_t(areas, 10))


@pytest.mark.parametrize(
    ("key", "score"),
    [("brier", lambda y, p: metrics.brier_score_loss(y, p[:, 1])), ("log_loss", metrics.log_loss)],
)
@pytest.mark.parametrize("learner", ["svm", "majority"])
def test_a_mean_loss_has_the_wider_of_the_intervals_over_folds_and_over_patients(key, score, learner):
    result = invented(300)
    y, risk = result.held_out.y, result.run(learner).values[:, 1]
    losses = (y - risk) ** 2 if key == "brier" else -stats.bernoulli.logpmf(y, risk)
    value, low, high = corrected_t(by_fold(result, score, learner), 10)
    plain = stats.ttest_1samp(losses, 0).confidence_interval()
    assert stated(result, key, learner) == pytest.approx([value, min(low, plain.low), max(high, plain.high)])


def test_accuracy_has_the_wider_of_the_corrected_t_and_wilsons_interval():
    result = invented(300)
    for learner in ("svm", "majority"):
        value, low, high = corrected_t(by_fold(result, lambda y, p: np.mean(p.argmax(1) == y), learner), 10)
        wilson = proportion_confint(value * 300, 300, method="wilson")
        assert stated(result, "accuracy", learner) == pytest.approx([value, min(low, wilson[0]), max(high, wilson[1])])


def test_pooled_scores_match_scikit_learn():
    result = invented(313, repeats=2)
    y, called = result.held_out.y, result.runs[0].values.argmax(axis=1)
    plus, minus = metrics.class_likelihood_ratios(y, called)
    expected = {
        "f1": metrics.f1_score(y, called),
        "kappa": metrics.cohen_kappa_score(y, called),
        "mcc": metrics.matthews_corrcoef(y, called),
        "lr_positive": plus,
        "lr_negative": minus,
    }
    assert {key: stated(result, key)[0] for key in expected} == pytest.approx(expected)


def test_kappas_interval_is_close_to_that_of_the_folds_own_kappas():
    result = invented(3000)
    kappas = by_fold(result, lambda y, p: metrics.cohen_kappa_score(y, p.argmax(1)))
    assert stated(result, "kappa") == pytest.approx(corrected_t(kappas, 10), abs=0.002)


def test_shares_and_ratios_count_each_case_once_however_many_repeats():
    result = invented(300, repeats=4)
    (tn, fp), (fn, tp) = metrics.confusion_matrix(result.held_out.y, result.runs[0].values.argmax(axis=1)) / 4
    for key, hits, misses in (("sensitivity", tp, fn), ("specificity", tn, fp), ("ppv", tp, fp), ("npv", tn, fn)):
        interval = proportion_confint(hits, hits + misses, method="wilson")
        assert stated(result, key) == pytest.approx([hits / (hits + misses), *interval])
    assert stated(result, "lr_positive")[1:] == pytest.approx(Table2x2([[tp, fn], [fp, tn]]).riskratio_confint())
    assert stated(result, "lr_negative")[1:] == pytest.approx(Table2x2([[fn, tp], [tn, fp]]).riskratio_confint())


def test_what_is_undefined_is_nan_with_a_reason():
    result = invented()
    assert np.isnan(stated(result, "ppv", "majority")).all()
    assert reason(result, "ppv", "majority") == "No patient was called positive."
    table = scores(result)
    assert (table.loc[table["low"].isna(), "reason"] != "").all()


def test_a_constant_learner_has_an_auc_of_a_half_whatever_each_folds_offset():
    result = result_of([0, 0, 1, 0, 1, 1] * 2, {"svm": np.repeat([0.6, 0.4, 0.7, 0.3], 3)}, [3] * 4)
    assert stated(result, "auc") == pytest.approx([0.5, np.nan, np.nan], nan_ok=True)


def test_intervals_stay_within_the_measures_range():
    result = result_of([0, 1] * 4, {"svm": [0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.6, 0.4]}, [2] * 4)
    assert stated(result, "auc") == [0.75, 0, 1]


def test_auc_averages_only_the_folds_that_hold_both_classes():
    result = invented(100, shares=(0.94, 0.06), seed=3, skills={"svm": 0.5})
    areas = by_fold(result, lambda y, p: metrics.roc_auc_score(y, p[:, 1]) if y.any() else None)
    areas = [area for area in areas if area is not None]
    assert 2 < len(areas) < 10
    assert stated(result, "auc") == pytest.approx(np.clip(corrected_t(areas, len(areas), 1 / 9), 0, 1))
    assert f"{len(areas)} of 10 folds" in reason(result, "auc")


def test_many_classes_are_averaged_as_scikit_learn_does():
    result = invented(400, shares=(0.4, 0.3, 0.2, 0.1), repeats=2)
    y, values = result.held_out.y, result.runs[0].values
    ppv, sensitivity, f1, _ = metrics.precision_recall_fscore_support(y, values.argmax(1), average="macro")
    expected = {
        "ppv": ppv,
        "sensitivity": sensitivity,
        "f1": f1,
        "kappa": metrics.cohen_kappa_score(y, values.argmax(1)),
        "mcc": metrics.matthews_corrcoef(y, values.argmax(1)),
        "brier": metrics.brier_score_loss(y, values),
        "log_loss": metrics.log_loss(y, values),
    }
    assert {key: stated(result, key)[0] for key in expected} == pytest.approx(expected)
    areas = by_fold(result, lambda y, p: metrics.roc_auc_score(y, p, multi_class="ovr"))
    assert stated(result, "auc") == pytest.approx(corrected_t(areas, 10))


def test_a_rare_class_weighs_as_much_as_a_common_one():
    result = invented(200, shares=(0.5, 0.465, 0.035), seed=1)
    each = viewed(result, "classes").query("learner == 'svm' and measure == 'auc'")
    assert 5 <= each["rows"].min() < 10
    assert stated(result, "auc")[0] == pytest.approx(each["value"].mean())


def test_each_class_is_scored_against_the_rest():
    result = invented(400, shares=(0.4, 0.3, 0.3))
    recalls = metrics.recall_score(result.held_out.y, result.runs[0].values.argmax(1), average=None)
    assert viewed(result, "classes").query("learner == 'svm' and measure == 'sensitivity'")["value"].tolist() == list(
        recalls
    )
    areas = by_fold(result, lambda y, p: metrics.roc_auc_score(y == 2, p[:, 2]))
    assert stated(result, "auc", label="type 3") == pytest.approx(corrected_t(areas, 10))
    with pytest.raises(WorkbenchError, match="Did you mean 'type 3'"):
        scores(result, "type3")


def test_a_mean_that_leaves_out_a_class_says_so():
    assert "1 of 3 classes" in reason(invented(shares=(0.5, 0.3, 0.2)), "ppv", "majority")


def test_a_declared_class_without_rows_changes_no_score():
    plain = invented()
    values = {run.name: np.insert(run.values, 0, 0, axis=1) for run in plain.runs}
    sizes = [fold.test_rows for fold in plain.held_out.folds]
    declared = result_of(plain.held_out.y + 1, values, sizes, labels=("unused", "well", "ill"))
    assert scores(declared).equals(scores(plain))
    assert confusion(declared, "svm").shape == (3, 3)


@pytest.mark.parametrize("folds", [10, 1])
@pytest.mark.parametrize("shares", [(0.6, 0.4), (0.4, 0.3, 0.3), ()])
def test_copies_of_each_patients_row_do_not_narrow_any_interval(folds, shares):
    once = invented(folds=folds, shares=shares)
    ends = ["value", "low", "high"]
    np.testing.assert_allclose(scores(copied(once, 4))[ends], scores(once)[ends], atol=5e-4)


def test_one_patient_with_most_of_the_rows_widens_a_share():
    patient = np.concatenate([np.zeros(200, int), np.arange(1, 101)])
    y = np.concatenate([np.ones(250, int), np.zeros(50, int)])
    result = result_of(y, {"svm": np.where((patient == 0) | (patient % 2 == 1), 0.9, 0.1)}, patient=patient)
    _, low, high = stated(result, "sensitivity")
    assert high - low > np.ptp(proportion_confint(0.9 * 51, 51, method="wilson")) * 1.5


def test_leave_one_out_withholds_auc_and_gives_only_wilsons_intervals():
    result = invented(60, folds=60, scheme="leave-one-out")
    assert np.isnan(stated(result, "auc")[0]) and "Leave-one-out" in reason(result, "auc")
    value, *interval = stated(result, "accuracy")
    assert interval == pytest.approx(proportion_confint(value * 60, 60, method="wilson"))
    with_intervals = scores(result).dropna(subset="low")["measure"]
    assert set(with_intervals) == {"accuracy", "sensitivity", "specificity", "ppv", "npv"}


def test_a_test_file_with_one_class_keeps_the_scores_that_exist():
    result = result_of([0] * 10, {"svm": np.linspace(0.05, 0.65, 10)})
    assert np.isnan(stated(result, "auc")[0]) and np.isnan(stated(result, "sensitivity")[0])
    assert stated(result, "specificity")[0] == 0.7


def test_a_moved_threshold_moves_the_counts_but_not_auc():
    result = invented()
    moved, y, risk = result.at_threshold(0.2), result.held_out.y, result.runs[0].values[:, 1]
    assert stated(moved, "sensitivity")[0] == metrics.recall_score(y, risk >= 0.2)
    assert stated(moved, "auc") == stated(result, "auc")


def test_numeric_scores_match_scikit_learn():
    result = invented(300, shares=(), repeats=2)
    y, predicted = result.held_out.y, result.runs[0].values
    assert stated(result, "rmse")[0] == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert stated(result, "r2")[0] == pytest.approx(metrics.r2_score(y, predicted))
    assert stated(result, "mae") == pytest.approx(corrected_t(by_fold(result, metrics.mean_absolute_error), 10))


@pytest.mark.parametrize("rows", [500, 5000])
def test_a_numeric_test_set_has_the_intervals_of_a_bootstrap(rows):
    result = invented(rows, shares=(), folds=1)
    y, error = result.held_out.y, result.runs[0].values[:, 0] - result.held_out.y
    found = stats.bootstrap(
        (y, error), lambda y, e, axis: 1 - np.mean(e**2, axis) / np.var(y, axis), paired=True, n_resamples=500, rng=0
    )
    assert np.ptp(stated(result, "r2")[1:]) == pytest.approx(2 * 1.96 * found.standard_error, rel=0.1)


def test_the_confusion_matrix_is_averaged_over_repeats():
    result = invented(200, shares=(0.5, 0.3, 0.2), repeats=3)
    y, called = result.held_out.y, result.runs[0].values.argmax(1)
    np.testing.assert_allclose(confusion(result, "svm"), metrics.confusion_matrix(y, called) / 3)
    np.testing.assert_allclose(
        confusion(result, "svm", shares=True), metrics.confusion_matrix(y, called, normalize="true")
    )


def test_a_cell_leads_to_its_rows():
    result = result_of([1, 1, 0] * 2, {"svm": [0.2, 0.4, 0.1, 0.4, 0.9, 0.1]}, [2, 1] * 2, repeats=2)
    missed = viewed(result, "cell", learner="svm", actual="ill", called="well")
    np.testing.assert_allclose(missed, [[1, 2, 0.7, 0.3], [2, 1, 0.6, 0.4]])
    assert viewed(result, "cell", learner="svm", actual="well", called="ill").empty


def test_scoring_does_not_keep_a_result_alive():
    result = invented()
    scores(result)
    references = [weakref.ref(each) for each in (result, result.runs[0], result.held_out)]
    del result
    gc.collect()
    assert [each() for each in references] == [None] * 3


def test_one_function_and_one_line_add_a_measure(monkeypatch):
    monkeypatch.setitem(MEASURES, "alerts", None)

    @Measure("alerts", "Alerts", "The share of patients who are called positive.")
    def alerts(of):
        return mean_over_samples(of, of.positive)

    monkeypatch.setattr(TwoClasses, "measures", (*TwoClasses.measures, alerts))
    result = invented()
    share = (result.predictions().query("learner == 'svm'").predicted == "ill").mean()
    assert stated(result, "alerts")[0] == pytest.approx(share)
    assert f"{share:.3f}" in printed(result, Scores()).cells.set_index("Measure")["svm"]["Alerts"]


def test_observed_over_expected_has_its_interval_on_the_log_scale():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.6, 900)
    y = (rng.random(900) < 0.7 * risk).astype(int)
    result = result_of(y, {"svm": np.column_stack([1 - risk, risk])}, scheme="test-set")
    ratio = y.sum() / risk.sum()
    error = np.std(y / y.mean() - risk / risk.mean(), ddof=1) / np.sqrt(900)  # the delta method
    assert stated(result, "oe_ratio") == pytest.approx(ratio * np.exp([0, -1.96 * error, 1.96 * error]), rel=1e-3)
