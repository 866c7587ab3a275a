"""The measures under censoring, against R's survival and riskRegression, and against the truth of a simulation."""

import subprocess
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.results import HORIZON, cohort
from workbench.data.follow_up import FollowUp
from workbench.data.survival import LifeTable, censoring_weights, observed_risk
from workbench.measures.differences import benefit_differences, difference
from workbench.measures.held_out import FoldFacts, HeldOut, Predictions
from workbench.measures.measure import measure
from workbench.measures.smooth_calibration import smooth_calibration
from workbench.measures.weighing import ForCensoring

CUT = 0.3
AT_HORIZON = (
    *("auc", "brier", "log_loss", "accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "kappa", "mcc"),
    *("lr_positive", "lr_negative", "net_benefit", "oe_ratio", "intercept", "slope"),
)


def scored(follow_up, risk, folds=1, patient=None, scheme=None):
    rows = len(risk)
    facts = tuple(FoldFacts(1, at + 1, "", rows - rows // folds or rows, rows // folds, ()) for at in range(folds))
    held_out = HeldOut(facts, np.arange(1, rows + 1), follow_up.case.astype(int), patient, None, follow_up)
    scheme = scheme or ("folds" if folds > 1 else "test-set")
    return Predictions(held_out, scheme, np.column_stack([1 - risk, risk]), (risk >= CUT).astype(int), 1, CUT)


def error(estimate):
    return estimate.spread.error(estimate.value)


@pytest.fixture(scope="module")
def from_r(r_follow_up, tmp_path_factory):
    """R's answers for a cohort with ties and times of 0, without competing events and with them."""
    folder, cohorts = tmp_path_factory.mktemp("r"), [cohort(600, 1, rate, tied=True) for rate in (0, 1 / 25)]
    for at, (follow_up, a, b) in enumerate(cohorts):
        assert (follow_up.time == 0).any()
        pd.DataFrame({"time": follow_up.time, "event": follow_up.event, "a": a, "b": b}).to_csv(folder / f"{at}.csv")
    script = f"""
        suppressMessages({{library(survival); library(prodlim); library(riskRegression)}})
        for (at in 0:1) {{
          d <- read.csv(paste0(at, '.csv')); say <- function(key, x) cat(at, key, sprintf('%.12f', x), '\\n')
          s <- Score(list(a = d$a, b = d$b), Hist(time, event) ~ 1, d, times = {HORIZON}, cause = 1, null.model = FALSE)
          say('auc', s$AUC$score$AUC[1]); say('auc_se', s$AUC$score$se[1]); say('auc_p', s$AUC$contrasts$p)
          say('brier', s$Brier$score$Brier[1]); say('brier_se', s$Brier$score$se[1])
          say('brier_gap_se', s$Brier$contrasts$se)
          ends <- Surv(ifelse(d$event == 2, 1e6, d$time), d$event == 1)
          k <- lapply(list(d$a, d$b), function(risk) concordance(ends ~ risk, reverse = TRUE, influence = 1))
          say('c', coef(k[[1]])); say('c_se', sqrt(k[[1]]$var))
          say('c_gap_se', sqrt(sum((k[[1]]$dfbeta - k[[2]]$dfbeta)^2)))
          aj <- summary(survfit(Surv(time, factor(event, 0:2)) ~ 1, d), times = c(0, 4, {HORIZON}))
          say('free', aj$pstate[2, 1]); say('at_0', aj$pstate[1, 2])
          say('risk', aj$pstate[3, 2]); say('risk_se', aj$std.err[3, 2])
          g <- prodlim(Surv(time, event > 0) ~ 1, d, reverse = TRUE)
          w <- (d$time > {HORIZON} | d$event > 0) / stepfun(g$time, c(1, g$surv))(pmin(d$time, {HORIZON}) - 0.25)
          y <- d$time <= {HORIZON} & d$event == 1; x <- qlogis(d$a)
          say('slope', coef(glm(y ~ x, quasibinomial, weights = w))[2])
          say('intercept', coef(glm(y ~ offset(x), quasibinomial, weights = w)))
          knots <- quantile(x, c(.05, .35, .65, .95))
          fit <- glm(y ~ splines::ns(x, knots = knots[2:3], Boundary.knots = range(knots)), quasibinomial, weights = w)
          say('smooth', predict(fit, data.frame(x = qlogis(0.3)), type = 'response'))
        }}"""
    (folder / "check.R").write_text(script)
    done = subprocess.run([r_follow_up, "check.R"], cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    said = pd.read_csv(StringIO(done.stdout), sep=r"\s+", header=None, index_col=[0, 1])[2]
    return [(*each, said[at]) for at, each in enumerate(cohorts)]


@pytest.fixture(params=["censoring", "competing events"])
def with_r(from_r, request):
    follow_up, a, b, said = from_r[request.param != "censoring"]
    return scored(follow_up, a), scored(follow_up, b), said


def test_auc_and_brier_score_are_those_of_risk_regression(with_r):
    a, b, r = with_r
    for key in ("auc", "brier"):
        found = measure(key).estimate(a)
        assert found.value == pytest.approx(r[key], abs=1e-9)
        assert error(found) == pytest.approx(r[f"{key}_se"], rel=0.02)
    assert np.log(difference(measure("auc"), a, b)[1]) == pytest.approx(np.log(r["auc_p"]), rel=0.03)
    assert error(difference(measure("brier"), a, b)[0]) == pytest.approx(r["brier_gap_se"], rel=0.02)


def test_harrells_c_is_that_of_survival(with_r):
    a, b, r = with_r
    found = measure("c_index").estimate(a)
    assert (found.value, error(found)) == pytest.approx((r["c"], r["c_se"]), abs=1e-9)
    assert error(difference(measure("c_index"), a, b)[0]) == pytest.approx(r["c_gap_se"], abs=1e-9)


def test_curves_and_the_observed_risk_are_those_of_survfit(with_r):
    a, _, r = with_r
    follow_up = a.held_out.follow_up
    table = LifeTable.of(follow_up)
    found = table.event_free.at(4), table.incidence.at(0), observed_risk(follow_up), a.weighing.mean(a.case)
    assert found == pytest.approx((r["free"], r["at_0"], r["risk"], r["risk"]), abs=1e-9)
    assert a.weighing.completed(a.case).std() / np.sqrt(len(follow_up)) == pytest.approx(r["risk_se"], abs=1e-9)
    assert measure("oe_ratio").estimate(a).value == pytest.approx(r["risk"] / a.values[:, 1].mean())


def test_calibration_is_that_of_a_weighted_glm(with_r):
    a, _, r = with_r
    for key in ("slope", "intercept"):
        assert measure(key).estimate(a).value == pytest.approx(r[key], abs=1e-5)
    curve = smooth_calibration(a)
    assert np.interp(0.3, curve.predicted, curve.observed) == pytest.approx(r["smooth"], abs=1e-3)


def test_counts_and_log_loss_are_scikit_learns_with_the_weights():
    follow_up, risk, _ = cohort(500, competing=0.03, tied=True)
    of, weights = scored(follow_up, risk, 5), censoring_weights(follow_up)
    y, called, by = follow_up.case, risk >= CUT, {"sample_weight": weights}
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, called, **by)
    parts = np.split(np.arange(500), 5)
    expected = {
        "auc": np.mean([metrics.roc_auc_score(y[at], risk[at], sample_weight=weights[at]) for at in parts]),
        "accuracy": metrics.accuracy_score(y, called, **by),
        "f1": metrics.f1_score(y, called, **by),
        "kappa": metrics.cohen_kappa_score(y, called, **by),
        "mcc": metrics.matthews_corrcoef(y, called, **by),
        "log_loss": metrics.log_loss(y, risk, **by),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "lr_positive": metrics.class_likelihood_ratios(y, called, **by)[0],
        "net_benefit": (tp - fp * CUT / (1 - CUT)) / 500,
    }
    assert {key: measure(key).estimate(of).value for key in expected} == pytest.approx(expected)


def test_harrells_c_of_folds_is_the_mean_of_their_pairs():
    follow_up, risk, _ = cohort(240, competing=0.03, tied=True)
    time, shares = np.where(follow_up.event == 2, np.inf, follow_up.time), []
    for at in np.split(np.arange(240), 4):
        t, event, r = time[at, None], follow_up.event[at, None] == 1, risk[at, None]
        pairs = event & ((t < t.T) | ((t == t.T) & ~event.T))
        shares.append(((r > r.T) + (r == r.T) / 2)[pairs].mean())
    assert measure("c_index").estimate(scored(follow_up, risk, 4)).value == pytest.approx(np.mean(shares))


def test_pseudo_values_are_how_far_each_row_moves_a_weighted_sum():
    follow_up, values, _ = cohort(60, competing=0.03, tied=True)
    follow_up, step = replace(follow_up, horizon=10), 1e-6
    sums = [(each * censoring_weights(follow_up, each)) @ values for each in 1 + step * np.eye(61, 60)]
    np.testing.assert_allclose(ForCensoring(follow_up).completed(values), (sums[:-1] - sums[-1]) / step, atol=1e-5)


@pytest.mark.parametrize("folds", [1, 5])
def test_with_nobody_censored_every_measure_is_that_of_the_plain_outcome(folds):
    follow_up, risk, _ = cohort(300, leaving=0, competing=0.02)
    of = scored(follow_up, risk, folds)
    plain = replace(of, held_out=replace(of.held_out, follow_up=None))
    for each in map(measure, AT_HORIZON):
        assert each.estimate(of).cells()[:3] == pytest.approx(each.estimate(plain).cells()[:3]), each.key


def test_copies_of_each_row_do_not_narrow_an_interval():
    follow_up, a, b = cohort(400, tied=True)
    rows = np.repeat(np.arange(400), 3)
    once, thrice = (
        [scored(follow_up.take(at), risk[at], patient=at) for risk in (a, b)] for at in (np.arange(400), rows)
    )
    for each in map(measure, (*AT_HORIZON, "c_index")):
        assert each.estimate(thrice[0]).cells()[:3] == pytest.approx(each.estimate(once[0]).cells()[:3], abs=1e-3)
    assert difference(measure("accuracy"), *thrice)[1] == pytest.approx(difference(measure("accuracy"), *once)[1])


def test_a_fold_whose_follow_up_ends_early_is_left_out_of_auc_alone():
    follow_up, risk, _ = cohort(300)
    order = np.argsort(follow_up.time)
    order[30:] = np.random.default_rng(0).permutation(order[30:])
    of = scored(follow_up.take(order), risk[order], 10)
    assert "From 9 of 10 folds" in measure("auc").estimate(of).reason
    assert all(np.isfinite(measure(key).estimate(of).cells()[:3]).all() for key in (*AT_HORIZON, "c_index"))


def test_with_nobody_followed_to_the_horizon_only_harrells_c_is_given():
    follow_up, risk, _ = cohort(200)
    ended = FollowUp(np.minimum(follow_up.time, 8), follow_up.event * (follow_up.time < 8), HORIZON)
    of = scored(ended, risk)
    assert all("followed to the horizon" in measure(key).estimate(of).reason for key in AT_HORIZON)
    assert measure("c_index").estimate(of).value > 0.6


def test_a_learner_that_calls_nobody_has_no_agreement_and_no_rounding_error():
    of = scored(cohort(300)[0], np.full(300, 0.1), 5)
    for key, value in {"auc": 0.5, "c_index": 0.5, "kappa": 0}.items():
        found = measure(key).estimate(of)
        assert found.value == pytest.approx(value) and "does not vary" in found.reason
    assert not measure("mcc").estimate(of).defined and not measure("ppv").estimate(of).defined


def test_leave_one_out_has_wilson_and_mcnemar_but_no_harrells_c():
    follow_up, *risks = cohort(120)
    a, b = (scored(follow_up, risk, 120, scheme="leave-one-out") for risk in risks)
    assert "Leave-one-out" in measure("c_index").estimate(a).reason
    first, second = (measure("accuracy").estimate(each) for each in (a, b))
    assert first.low < first.value < first.high
    assert difference(measure("accuracy"), a, b)[0].value == pytest.approx(first.value - second.value)


def test_differences_along_the_decision_curve_are_those_of_net_benefit():
    follow_up, *risks = cohort(400)
    a, b = (scored(follow_up, risk) for risk in risks)
    along, single = benefit_differences(a, b, np.array([0.1, CUT]))[1], difference(measure("net_benefit"), a, b)[0]
    assert along.value == pytest.approx(single.value) and error(along) == pytest.approx(error(single), rel=0.05)


@pytest.mark.parametrize(("folds", "competing"), [(1, 0), (10, 0.03)])
def test_intervals_hold_the_truth_of_an_uncensored_population_nine_times_in_ten(folds, competing):
    """Harrell's C depends on the censoring, so its truth is that of a population censored in the same way."""

    def estimates(rows, seed, folds, **leaving):
        follow_up, *risks = cohort(rows, seed, competing, **leaving)
        a, b = (scored(follow_up, risk, folds) for risk in risks)
        gaps = {f"{key} gap": difference(measure(key), a, b)[0] for key in ("auc", "accuracy", "brier")}
        return {key: measure(key).estimate(a) for key in (*AT_HORIZON, "c_index")} | gaps

    truth = estimates(100_000, 999, 1, leaving=0) | {"c_index": estimates(100_000, 999, 1)["c_index"]}
    trials = (estimates(300, seed, folds) for seed in range(250))
    held = pd.DataFrame({key: it.low <= truth[key].value <= it.high for key, it in each.items()} for each in trials)
    assert held.mean().min() >= 0.9, held.mean()
    assert held.mean().mean() < 0.985
