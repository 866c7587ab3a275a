"""Each learner against a reference, scores by site, and the parameters that Riley's criteria count."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import roc_auc_score

import workbench as wb
from tests.study.test_rivals import OLD, QUICK, cohort, held, points

BEDSIDE = "only columns=age,smoker | logistic name=Bedside"


@pytest.fixture(scope="module")
def ran():
    return wb.compare(cohort(600), learners=["logistic", BEDSIDE, OLD], target="outcome", folds=5, repeats=2)


def benefits(rows, threshold):
    return (rows.p_yes >= threshold) * np.where(rows.actual == "yes", 1, -threshold / (1 - threshold))


def corrected_t(comparison, score):
    """Nadeau and Bengio's interval for the first learner minus the third, in 5 folds twice."""
    first, third = (held(comparison, at).groupby(["repeat", "fold"]).apply(score) for at in (0, 2))
    gaps = first - third
    margin = stats.t.ppf(0.975, 4) * np.sqrt(gaps.var() * (1 / 10 + 1 / 4))
    return [gaps.mean(), gaps.mean() - margin, gaps.mean() + margin]


def test_the_differences_from_the_score_are_corrected_t_intervals_of_the_folds(ran):
    found = ran.view("added-value", threshold=0.3).query("learner == 'logistic'").set_index("measure")
    assert set(found.reference) == {OLD}
    expected = {
        "auc": corrected_t(ran, lambda rows: roc_auc_score(rows.actual == "yes", rows.p_yes)),
        "net_benefit": corrected_t(ran, lambda rows: benefits(rows, 0.3).mean()),
    }
    for key, values in expected.items():
        np.testing.assert_allclose(found.loc[key, ["value", "low", "high"]].astype(float), values)


def test_the_curve_has_that_interval_at_each_threshold(ran):
    curve = ran.view("added-benefit").query("learner == 'logistic'").dropna()
    for point in curve.iloc[:: len(curve) // 4].itertuples():
        expected = corrected_t(ran, lambda rows, at=point.threshold: benefits(rows, at).mean())
        np.testing.assert_allclose([point.value, point.low, point.high], expected, atol=1e-12)


def test_on_a_test_file_net_benefit_is_paired_over_patients_at_one_threshold_whatever_the_rule():
    table = cohort()
    tested = wb.compare(table, test=cohort(seed=1), learners=["logistic", OLD], target="outcome", threshold="youden")
    share = (table.outcome == "yes").mean()
    gaps = benefits(held(tested, 0), share) - benefits(held(tested, 1), share)
    found = tested.view("added-value").set_index("measure").loc["net_benefit"]
    expected = [share, gaps.mean(), *stats.ttest_1samp(gaps, 0).confidence_interval()]
    np.testing.assert_allclose(found[["threshold", "value", "low", "high"]].astype(float), expected)


def test_the_summary_says_whether_the_score_is_beaten(ran):
    assert ran.headline().startswith("Logistic regression was better than the existing score (old): AUC")
    assert "and in net benefit at a threshold of 50% it was" in ran.answer() and ran.summary()["reference"] == OLD


@pytest.mark.parametrize(("marker", "claim"), [("marker", "improved"), ("noise", "is not shown to improve")])
def test_the_summary_says_whether_a_marker_adds_anything(marker, claim):
    lines = [f"only columns=age,smoker,{marker} | logistic", BEDSIDE]
    assert f"Adding {marker} {claim} Bedside:" in wb.compare(cohort(600), learners=lines, target="outcome").answer()


def test_the_analysts_reference_is_saved_and_must_be_a_learner(tmp_path):
    wb.compare(cohort(), learners=[OLD, "logistic", BEDSIDE], reference="Bedside", **QUICK).save(tmp_path / "a.wbstudy")
    opened = wb.open_study(tmp_path / "a.wbstudy")
    assert set(opened.view("added-value").reference) == {"Bedside"} and "--reference Bedside" in opened.command_line()
    assert set(opened.view("added-value", reference="logistic").learner) == {OLD, "Bedside"}
    with pytest.raises(wb.WorkbenchError, match="Did you mean 'Bedside'"):
        wb.compare(cohort(), learners=["logistic", BEDSIDE], reference="bedsid", **QUICK)


def test_against_points_there_is_a_difference_in_auc_and_none_in_net_benefit():
    against = wb.compare(points(cohort()), learners=[OLD, "logistic"], **QUICK)
    found = against.view("added-value").set_index("measure")
    assert found.value["auc"] > 0 and np.isnan(found.value["net_benefit"]) and "no risks" in found.reason["net_benefit"]
    assert "added-benefit" not in [view.name for view in against.report_views()]


def test_learners_are_counted_alike_everywhere():
    usual = wb.compare(cohort(), learners=["logistic", "naive-bayes", "tree", "majority"], **QUICK)
    assert "We compared 3 learners" in usual.methods() and b"comparison of 3 learners" in usual.report_bytes("html")
    assert usual.summary()["reference"] is None


def test_each_site_has_its_discrimination_and_calibration_and_a_small_one_is_hidden():
    table = cohort(500).assign(site=["a", "b", "c", "d"] * 122 + ["tiny"] * 12)
    table.loc[table.site == "tiny", "outcome"] = ["yes"] * 2 + ["no"] * 10
    sites = wb.compare(table, learners="logistic", target="outcome", design="site column=site")
    found, rows = sites.view("sites").set_index(["site", "measure"]), held(sites)
    for site in "abcd":
        own = rows[table.site == site]
        case, risk = 1.0 * (own.actual == "yes"), own.p_yes
        slope = sm.Logit(case, sm.add_constant(np.log(risk / (1 - risk)))).fit(disp=0).params.iloc[1]
        assert found.value[site, "auc"] == pytest.approx(roc_auc_score(case, risk))
        assert found.value[site, "slope"] == pytest.approx(slope, abs=1e-5)
        assert found.low[site, "auc"] < found.value[site, "auc"] < found.high[site, "auc"]
        if not np.isnan(found.events[site, "auc"]):
            assert found.value[site, "oe_ratio"] == pytest.approx(case.mean() / risk.mean())
    assert found.loc["tiny", ["events", "value"]].isna().all(axis=None)
    assert found.events.xs("auc", level="measure").isna().sum() == 2


@pytest.mark.parametrize(
    ("learners", "count"),
    [
        (["logistic"], 8),  # age, marker, its gaps, smoker, noise, and three of four wards
        (["logistic splines=age interactions=noise:smoker penalty=1", "tree"], 11),
        (["tree"], 8),
        (["select k=2 | logistic"], 8),
        ([BEDSIDE, OLD], 2),
    ],
)
def test_rileys_criteria_count_the_parameters_that_were_fitted(learners, count):
    table = cohort().assign(ward=list("abcd") * 60, marker=lambda t: t.marker.mask(t.index % 9 == 0))
    comparison = wb.compare(table, learners=learners, ignore="old", **QUICK)
    note = comparison.result.kept["sample-size"].note
    assert f" {count} parameters" in note and "Nagelkerke R² of 0.15" in note
