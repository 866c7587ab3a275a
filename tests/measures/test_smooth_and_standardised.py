import subprocess

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.interpolate import CubicSpline
from scipy.spatial.distance import mahalanobis
from scipy.special import expit, logit

from tests.results import copied, invented, result_of
from workbench.measures import standardised
from workbench.measures.smooth_calibration import smooth_calibration


def curve_of(result):
    return smooth_calibration(result.scored(result.runs[0]))


def bent(rows):
    rng = np.random.default_rng(3)
    odds = rng.normal(-1, 1.2, rows)
    return (rng.random(rows) < expit(0.3 + odds + 0.2 * odds**2)).astype(int), expit(odds)


def natural_basis(x, knots):
    spline, inside = CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), x.clip(knots[0], knots[-1])
    return spline(inside) + spline(inside, 1) * (x - inside)[:, None]


@pytest.mark.parametrize(("rows", "centiles"), [(150, [10, 50, 90]), (600, [5, 35, 65, 95])])
def test_the_smooth_curve_and_its_band_are_those_of_statsmodels(rows, centiles):
    y, risk = bent(rows)
    curve, knots = curve_of(result_of(y, {"svm": risk})), np.percentile(logit(risk), centiles)
    model = sm.GLM(y, natural_basis(logit(risk), knots), sm.families.Binomial())
    at = natural_basis(logit(curve.predicted), knots)
    plain, robust = (model.fit(cov_type=kind).get_prediction(at).summary_frame() for kind in ("nonrobust", "HC0"))
    np.testing.assert_allclose(curve.observed, plain["mean"], atol=1e-6)
    np.testing.assert_allclose(curve.low, np.minimum(plain.mean_ci_lower, robust.mean_ci_lower), atol=1e-5)
    np.testing.assert_allclose(curve.high, np.maximum(plain.mean_ci_upper, robust.mean_ci_upper), atol=1e-5)


def test_the_smooth_curve_is_that_of_rs_natural_splines(rscript, tmp_path):
    y, risk = bent(2000)
    curve = curve_of(result_of(y, {"svm": risk}))
    pd.DataFrame({"y": y, "x": logit(risk)}).to_csv(tmp_path / "rows.csv")
    pd.DataFrame({"x": logit(curve.predicted)}).to_csv(tmp_path / "grid.csv")
    script = (
        "d <- read.csv('rows.csv'); k <- quantile(d$x, c(.05, .275, .5, .725, .95));"
        "fit <- glm(y ~ splines::ns(x, knots = k[2:4], Boundary.knots = k[c(1, 5)]), binomial, d);"
        "cat(predict(fit, read.csv('grid.csv'), type = 'response'))"
    )
    out = subprocess.run([rscript, "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    np.testing.assert_allclose(curve.observed, np.array(out.split(), dtype=float), atol=1e-5)


def test_copies_of_each_row_do_not_narrow_the_band():
    result = invented(400)
    once, thrice = curve_of(result), curve_of(copied(result, 3))
    assert np.mean(thrice.high - thrice.low) == pytest.approx(np.mean(once.high - once.low), rel=0.1)


def test_the_curve_stops_short_of_the_most_extreme_patients():
    y, risk = bent(150)
    predicted = curve_of(result_of(y, {"svm": risk})).predicted
    assert min((risk < predicted[0]).sum(), (risk > predicted[-1]).sum()) >= 4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("risk", [np.tile([0.0, 1.0], 50), np.full(100, 0.3), np.linspace(0.1, 0.9, 100)])
def test_votes_one_risk_for_all_and_parted_classes_have_no_curve(risk):
    assert curve_of(result_of(np.arange(100) >= 50, {"svm": risk})) is None


def test_a_standardised_difference_of_numbers_pools_the_two_variances_equally():
    # Means 4 and 2, variances 4 and 2.
    found = standardised.of_numbers(np.array([2, 4, 6, np.nan]), np.array([1.0, 3.0]))
    assert found == pytest.approx(2 / np.sqrt(3))
    assert np.isnan(standardised.of_numbers(np.ones(5), np.ones(4)))


def test_that_of_two_categories_has_a_sign():
    assert standardised.of_counts([80, 20], [25, 25]) == pytest.approx(-0.3 / np.sqrt((0.16 + 0.25) / 2))


def test_that_of_many_categories_is_the_mahalanobis_distance_of_their_indicators():
    counts = [30, 50, 20, 0], [10, 15, 25, 0]
    first, second = (np.eye(4)[np.repeat(range(4), each)][:, 1:3] for each in counts)
    pooled = (np.cov(first.T, ddof=0) + np.cov(second.T, ddof=0)) / 2
    expected = mahalanobis(first.mean(axis=0), second.mean(axis=0), np.linalg.inv(pooled))
    assert standardised.of_counts(*counts) == pytest.approx(expected)
