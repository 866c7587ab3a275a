from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tests.results import copied, invented, printed, result_of, viewed
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.views.confusion import Confusion, whole
from workbench.views.scores import scores
from workbench.views.threshold import AtThreshold

pytestmark = pytest.mark.filterwarnings("error")
CURVES = ("roc", "precision-recall", "calibration", "decision", "risks")
ONE = {"svm": 1.2}


def outcome_and_risk(result):
    return result.held_out.y, result.runs[0].values[:, 1]


@pytest.mark.parametrize(
    "design", [{"repeats": 3}, {"folds": 1}, {"rows": 100, "shares": (0.94, 0.06)}, {"rows": 2000}]
)
def test_the_area_under_the_drawn_roc_curve_is_the_stated_auc(design):
    result = invented(**design)
    stated = scores(result).query("measure == 'auc' and learner != 'majority'")["value"]
    for (_, curve), auc in zip(viewed(result, "roc").groupby("learner"), stated, strict=True):
        assert metrics.auc(curve["false_positive_rate"], curve["sensitivity"]) == pytest.approx(auc, abs=0.002)
        assert curve["sensitivity"].is_monotonic_increasing


def test_a_test_sets_roc_curve_is_scikit_learns_even_with_ties():
    y, risk = outcome_and_risk(invented(301, folds=1))
    curve = viewed(result_of(y, {"svm": risk.round(1)}), "roc").iloc[2:]
    rates, sensitivities, _ = metrics.roc_curve(y, risk.round(1))
    np.testing.assert_allclose(
        curve["sensitivity"], np.interp(curve["false_positive_rate"], rates, sensitivities), atol=1e-6
    )


def test_leave_one_out_has_no_roc_curve():
    with pytest.raises(WorkbenchError, match="Leave-one-out"):
        viewed(invented(40, folds=40, scheme="leave-one-out"), "roc")


def test_precision_and_recall_match_scikit_learn():
    result = invented(skills=ONE)
    curve = viewed(result, "precision-recall")
    assert curve["average_precision"][0] == pytest.approx(metrics.average_precision_score(*outcome_and_risk(result)))
    precision, recall, _ = metrics.precision_recall_curve(*outcome_and_risk(result))
    assert curve["ppv"].tolist() == pytest.approx([precision[recall >= level][-1] for level in curve["sensitivity"]])


def test_calibration_bands_match_scikit_learn():
    result = invented(500, skills=ONE)
    observed, predicted = calibration_curve(*outcome_and_risk(result), n_bins=10, strategy="quantile")
    np.testing.assert_allclose(viewed(result, "calibration")[["observed", "predicted"]].T, [observed, predicted])


def test_no_band_of_risk_shows_a_few_patients():
    risk = np.array([0.01] * 2 + [0.5] * 195 + [0.99] * 3)
    assert viewed(result_of(np.arange(200) % 2, {"svm": risk}), "calibration")["rows"].min() >= 5
    assert viewed(copied(result_of([0, 1, 1], {"svm": [0.2, 0.5, 0.7]}), 30), "calibration").empty


def test_risks_of_only_zero_and_one_have_two_bands_and_no_slope():
    result = result_of(np.arange(100) % 2, {"svm": np.arange(100) % 10 > 0})
    assert viewed(result, "calibration")["predicted"].tolist() == [0, 1]
    assert viewed(result, "calibration-scores")["value"].isna().all()


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (3, 4), (0.2, -3)])
def test_calibration_slope_and_intercept_match_statsmodels(stretch, shift):
    y, risk = outcome_and_risk(invented(600, folds=1, skills={"svm": 0.7}))
    odds = stretch * logit(risk) + shift
    slope = sm.GLM(y, sm.add_constant(odds), sm.families.Binomial()).fit(cov_type="HC0")
    intercept = sm.GLM(y, np.ones(600), sm.families.Binomial(), offset=odds).fit(cov_type="HC0")
    found = viewed(result_of(y, {"svm": expit(odds)}), "calibration-scores")
    assert found["value"][2] == pytest.approx(y.sum() / expit(odds).sum())
    found = found[:2]
    np.testing.assert_allclose(found["value"], [intercept.params[0], slope.params[1]], atol=1e-5)
    np.testing.assert_allclose((found["high"] - found["low"]) / 3.92, [intercept.bse[0], slope.bse[1]], rtol=0.01)


def test_a_slope_that_does_not_exist_says_why():
    result = result_of([0, 0, 1, 1], {"svm": [0.1, 0.2, 0.7, 0.8], "majority": [0.5] * 4})
    slopes = viewed(result, "calibration-scores").query("measure == 'slope'")
    assert slopes["value"].isna().all() and slopes["reason"].str.contains("infinite|same risk").all()


def test_net_benefit_follows_from_the_counts_at_each_threshold():
    result = invented(repeats=2, skills=ONE)
    y, risk = outcome_and_risk(result)
    for row in viewed(result, "decision").iloc[::14].itertuples():
        (_, fp), (_, tp) = metrics.confusion_matrix(y, risk >= row.threshold, normalize="all")
        odds = row.threshold / (1 - row.threshold)
        assert [row.net_benefit, row.treat_all] == pytest.approx([tp - fp * odds, y.mean() - (1 - y.mean()) * odds])
        at = viewed(result, "threshold", threshold=row.threshold).set_index("measure")
        assert at.loc["net_benefit", "value"] == pytest.approx(row.net_benefit)


def test_a_rare_outcome_gets_low_thresholds():
    assert viewed(invented(2000, shares=(0.985, 0.015)), "decision")["threshold"].max() < 0.1


def test_the_decision_curve_reaches_a_threshold_that_was_chosen_and_any_that_is_asked_for():
    result = invented(2000, shares=(0.95, 0.05))
    assert 0.2 < viewed(result, "decision")["threshold"].max() < 0.3
    assert viewed(result.at_threshold(0.45), "decision")["threshold"].max() > 0.45
    assert viewed(result, "decision", up_to=0.1)["threshold"].max() == 0.099


def test_risks_by_outcome_are_densities_with_the_risks_own_mean():
    result = invented(3000, skills=ONE)
    y, risk = outcome_and_risk(result)
    ill = viewed(result, "risks").query("outcome == 'ill'")
    assert np.trapezoid(ill["density"], ill["risk"]) == pytest.approx(1, abs=0.01)
    assert np.trapezoid(ill["density"] * ill["risk"], ill["risk"]) == pytest.approx(risk[y == 1].mean(), abs=0.01)


def test_the_risks_of_under_five_patients_are_left_out():
    result = result_of([1] * 4 + [0] * 16, {"svm": np.linspace(0.9, 0.1, 20)})
    assert set(viewed(result, "risks")["outcome"]) == {"well"}


@pytest.mark.parametrize("curve", CURVES)
def test_a_curve_is_small_whatever_the_rows_and_takes_any_class(curve):
    result = invented(20_000, shares=(0.5, 0.3, 0.2), skills=ONE)
    assert 0 < len(viewed(result, curve, label="type 2")) < 300
    with pytest.raises(WorkbenchError, match="Name the class"):
        viewed(result, curve)
    with pytest.raises(WorkbenchError, match="is a number"):
        viewed(invented(shares=()), curve)


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5, 1])
def test_the_figures_at_a_threshold_are_those_of_the_result_moved_to_it(threshold):
    result = invented(repeats=2)
    result = replace(result, runs=tuple(replace(run, values=run.values.round(1)) for run in result.runs))
    quick = (
        viewed(result, "threshold", threshold=threshold)
        .query("measure != 'net_benefit'")
        .set_index(["learner", "measure"])
    )
    assert quick.equals(scores(result.at_threshold(threshold)).set_index(["learner", "measure"]).loc[quick.index])
    assert (
        printed(result, AtThreshold(threshold=threshold)).cells[["TP", "FP", "FN", "TN"]].astype(float).sum(axis=1)
        == 300
    ).all()


def test_each_folds_own_threshold_is_used():
    result = result_of([1, 0, 1, 0], {"svm": [0.3, 0.1, 0.7, 0.6]}, [2, 2])
    result = replace(result, runs=(replace(result.runs[0], thresholds=np.array([0.2, 0.65])),))
    assert printed(result, AtThreshold()).cells.loc[0, ["TP", "FP", "FN", "TN"]].tolist() == ["2", "0", "0", "2"]
    assert viewed(result, "chosen")["chosen"].tolist() == ["0.2 in 1 of 2 folds; 0.65 in 1 of 2 folds"]


def test_predictive_values_at_another_prevalence_are_those_of_a_table_with_it():
    result = invented(skills=ONE)
    y, risk = outcome_and_risk(result)
    weights = np.where(y == 1, 0.02 / y.mean(), 0.98 / (1 - y.mean()))
    npv, ppv = metrics.precision_score(y, risk >= 0.4, sample_weight=weights, average=None)
    found = viewed(result, "prevalence", prevalence=0.02, threshold=0.4)
    assert found["value"].tolist() == pytest.approx([ppv, npv])
    assert ((found["low"] < found["value"]) & (found["value"] < found["high"])).all()


def test_predictive_values_survive_empty_cells():
    result = result_of([0, 0, 1, 1], {"svm": [0.1, 0.2, 0.7, 0.8], "majority": [0.4] * 4})
    np.testing.assert_allclose(viewed(result, "prevalence", prevalence=0.1)["value"], [1, 1, np.nan, 0.9])


def test_an_impossible_threshold_or_prevalence_is_refused():
    with pytest.raises(WorkbenchError, match="from 0 to 1"):
        viewed(invented(), "threshold", threshold=30)
    with pytest.raises(WorkbenchError, match=r"write 0\.05 or 5%"):
        viewed(invented(), "prevalence", prevalence=5)


def test_each_fold_has_its_own_scores():
    result = invented(skills=ONE)
    y, risk = outcome_and_risk(result)
    areas = [metrics.roc_auc_score(y[span], risk[span]) for span in result.held_out.slices]
    assert viewed(result, "folds")["auc"].tolist() == pytest.approx(areas)
    with pytest.raises(WorkbenchError, match="too few"):
        viewed(invented(30, folds=30, scheme="leave-one-out"), "folds")


def test_what_only_some_folds_chose_is_counted_against_them_all():
    result = invented(skills=ONE)
    chosen = ({"gamma": 2, "cut-off in age": "yes", "cut-off in TSH, serum": "yes"}, {"cut-off in TSH, serum": "yes"})
    table = viewed(replace(result, runs=(replace(result.runs[0], chosen=chosen + ({},) * 8),)), "chosen")
    assert table["chosen"].tolist() == ["2 in 1 of 10 folds", "TSH, serum in 2 of 10 folds; age in 1 of 10 folds"]


def test_chosen_options_are_tallied():
    result = invented(skills=ONE)
    chosen = tuple({"C": 10 if fold < 3 else 1, "kernel": "rbf", "gamma": fold + 1.0} for fold in range(10))
    table = viewed(replace(result, runs=(replace(result.runs[0], chosen=chosen),)), "chosen")
    assert table["chosen"].tolist() == ["1 in 7 of 10 folds; 10 in 3 of 10 folds", "rbf", "median 5.5, from 1 to 10"]


def test_a_numeric_outcome_is_shown_in_bands():
    predicted = np.arange(200.0)
    result = result_of(2 * predicted, {"svm": predicted}, labels=())
    bands, errors = viewed(result, "observed"), viewed(result, "residuals")
    assert bands["predicted"].tolist() == errors["residual"].tolist() == list(np.arange(9.5, 200, 20))
    assert (bands["observed"] == 2 * bands["predicted"]).all() and (bands["rows"] == 20).all()


def test_stratified_folds_do_not_narrow_the_interval_of_the_calibration_intercept():
    """For a constant risk, its standard error is that of the log odds of the prevalence."""
    result = invented(skills={"majority": 0})
    cases = result.held_out.y.sum()
    intercept = viewed(result, "calibration-scores").set_index("measure").loc["intercept"]
    margin = 1.96 * np.sqrt(1 / cases + 1 / (300 - cases))
    assert (intercept["high"] - intercept["low"]) / 2 == pytest.approx(margin, rel=0.1)


@pytest.mark.parametrize("curve", CURVES)
def test_the_majority_baseline_is_in_no_curve(curve):
    assert set(viewed(invented(), curve)["learner"]) == {"svm", "mlp", "logistic"}


def test_a_matrix_shows_whole_patients_whose_rows_add_up():
    means = pd.DataFrame([[3.4, 3.4, 3.2], [0.5, 0.5, 0.0], [7.0, 0.2, 0.8]])
    assert whole(means).to_numpy().tolist() == [[4, 3, 3], [1, 0, 0], [7, 0, 1]]
    shown = Comparison(invented(repeats=5)).show(Confusion(learner="svm"))
    assert shown.printed.cells.iloc[:, 1:].astype(int).to_numpy().sum() == 300 and "rounded" in shown.reading
