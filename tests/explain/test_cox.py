"""Cox regression against R's survival, riskRegression and glmnet, and as it is published. R runs once."""

import io
import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import workbench as wb
from tests.explain.test_equation import assert_true_of
from tests.learners.test_follow_up import followed as sample_of
from workbench.learners.cox import Cox
from workbench.learners.training import Training

NUMBERS = ["age", "crp", "change"]
PROGRAM = """
suppressMessages({library(survival); library(riskRegression); library(prodlim); library(rms); library(glmnet)})
d <- read.csv("patients.csv"); y <- Surv(d$months, d$relapse == "yes"); x <- as.matrix(d[c("age", "crp", "change")])
say <- function(name, values) cat(sprintf("%s,%.17g\\n", name, values), sep = "")
exact <- coxph.control(eps = 1e-11); risk <- function(fit) 1 - summary(survfit(fit, d), times = 12)$surv
fit <- coxph(y ~ age + crp + change + treated + smoker + site, d, control = exact)
say("estimates", coef(fit)); say("intervals", t(confint(fit))); say("risks", risk(fit))
say("zph", t(cox.zph(fit)$table)); say("baseline", with(basehaz(fit, centered = FALSE), hazard[time == 12]))
curved <- coxph(y ~ rcs(age, 4) + crp + change + treated + smoker + site + crp:site, d, control = exact)
say("curved zph", t(cox.zph(curved)$table))
w <- rep(c(0.5, 1, 1.5, 1), 100); fit <- coxph(y ~ age + crp + change, d, weights = w, robust = TRUE, control = exact)
say("weighted", coef(fit)); say("weighted errors", vcov(fit)); say("weighted risks", risk(fit))
say("clustered errors", vcov(coxph(y ~ x, cluster = (0:399) %/% 2, control = exact)))
z <- scale(x) * sqrt(400 / 399); say("ridge", coef(coxph(y ~ ridge(z, theta = 30, scale = FALSE), control = exact)))
last <- max(12, sort(d$months[d$relapse == "yes"])[50])
early <- Surv(pmin(d$months, last), d$relapse == "yes" & d$months <= last)
say("early ridge", coef(coxph(early ~ ridge(z, theta = 30, scale = FALSE), control = exact)))
untied <- Surv(d$months + (1:400) / 1000, d$relapse == "yes")
for (alpha in c(1, 0.5)) say(paste("net", alpha),
  as.vector(coef(glmnet(x, untied, "cox", alpha = alpha, lambda = 20 / 400, thresh = 1e-20))))
d$cause <- match(d$ending, c("relapse", "died"), 0)
both <- CSC(Hist(months, cause) ~ age + crp + change + treated + smoker + site, d)
say("causes", sapply(both$models, coef)); say("cause intervals", sapply(both$models, function(m) t(confint(m))))
say("second zph", t(cox.zph(both$models[[2]])$table))
d$months <- d$months + (1:400) / 1000
say("incidence", predictRisk(CSC(Hist(months, cause) ~ age + crp + change + treated + smoker + site, d), d, 12, 1))
"""


@pytest.fixture(scope="module")
def r_says(r_follow_up, r_regression, followed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    followed.to_csv(folder / "patients.csv", index=False)
    (folder / "fit.R").write_text(PROGRAM)
    out = subprocess.run([r_follow_up, "fit.R"], cwd=folder, capture_output=True, text=True, check=True).stdout
    return {name: own[1].to_numpy() for name, own in pd.read_csv(io.StringIO(out), header=None).groupby(0)}


@pytest.fixture(scope="module")
def plain(followed, cox):
    return cox(followed, "cox penalty=0")


@pytest.fixture(scope="module")
def competing(followed, cox):
    return cox(followed, "cox penalty=0", competing=True)


def untied(followed):
    return followed.assign(months=followed["months"] + np.arange(1, 401) / 1000)


def fitted(line, followed, **fields):
    """The model, its sample, and the SDs that take its coefficients to the file's units."""
    x = followed[NUMBERS].to_numpy()
    sample = sample_of(x, followed["months"], (followed["relapse"] == "yes").astype(int), 12, **fields)
    return Cox.parse(line).fit(Training(sample)), sample, x.std(axis=0)


def test_with_no_penalty_it_is_coxph(plain, followed, r_says):
    assert (followed["months"][followed["relapse"] == "yes"] == 0).sum() > 1
    table = plain.equation().coefficients()
    np.testing.assert_allclose(table["estimate"][1:], r_says["estimates"], atol=1e-8)
    np.testing.assert_allclose(table[["low", "high"]][1:].to_numpy().ravel(), r_says["intervals"], atol=1e-8)
    np.testing.assert_allclose(np.exp(table["estimate"][0]), r_says["baseline"], rtol=1e-7)
    assert table.iloc[0][["low", "high", "p"]].isna().all()
    np.testing.assert_allclose(plain.predict(followed)["p_yes"], r_says["risks"], atol=1e-8)


def test_a_hazard_ratio_is_the_exponential_of_its_coefficient(plain, r_says):
    smoker = plain.equation().hazard_ratios().set_index("predictor").loc["smoker", ["estimate", "low", "high"]]
    np.testing.assert_allclose(smoker.to_numpy(float), np.exp([r_says["estimates"][4], *r_says["intervals"][8:10]]))
    with pytest.raises(wb.WorkbenchError, match="hazard ratios, not odds ratios"):
        plain.equation().odds_ratios()


def test_the_check_of_proportional_hazards_is_cox_zph(plain, competing, followed, cox, r_says):
    curved = cox(followed, "cox penalty=0 splines=age interactions=crp:site")
    for model, cause, name in (
        (plain, "yes", ""),
        (curved, "yes", "curved "),
        (competing, "competing event", "second "),
    ):
        tests = model.equation().proportional_hazards().set_index("cause").loc[cause]
        # An interaction's own line depends on where its predictors' zeros lie, and ours are centred.
        alike = (tests["predictor"] != "crp × site").to_numpy()
        expected = r_says[f"{name}zph"].reshape(-1, 3)
        np.testing.assert_allclose(tests[["chi2", "df", "p"]][alike], expected[alike], atol=1e-5)


def test_weights_and_clusters_give_robust_errors(followed, r_says):
    model, sample, spreads = fitted("cox penalty=0", followed, weights=np.resize([1, 2, 3, 2.0], 400))
    np.testing.assert_allclose(model.model.weights[:, 0] / spreads, r_says["weighted"], atol=1e-8)
    np.testing.assert_allclose(model.predict(sample.predictors)[:, 1], r_says["weighted risks"], atol=1e-8)
    clustered = fitted("cox penalty=0", followed, groups=np.arange(400) // 2)[0]
    for each, name in ((model, "weighted errors"), (clustered, "clustered errors")):
        covariance = each.model.inference.covariance[1:, 1:] / np.outer(spreads, spreads)
        np.testing.assert_allclose(covariance.ravel(), r_says[name], rtol=1e-6)


@pytest.mark.parametrize(("until", "name"), [("until=end", "ridge"), ("", "early ridge")])
def test_a_ridge_is_that_of_coxph(until, name, followed, r_says):
    model = fitted(f"cox penalty=30 cap=no {until}", followed)[0]
    np.testing.assert_allclose(model.model.weights[:, 0], r_says[name], atol=1e-5)


@pytest.mark.parametrize(("shrinkage", "name"), [("lasso", "net 1"), ("elastic-net", "net 0.5")])
def test_the_lasso_and_the_elastic_net_are_those_of_glmnet(shrinkage, name, followed, r_says):
    model, _, spreads = fitted(f"cox penalty=20 shrinkage={shrinkage} cap=no until=end", untied(followed))
    np.testing.assert_allclose(model.model.weights[:, 0] / spreads, r_says[name], atol=1e-5)
    assert r_says[name].any()


def test_competing_events_have_a_model_each(competing, followed, cox, r_says):
    table = competing.equation().coefficients().query("term != '(intercept)'")
    assert table["class"].unique().tolist() == ["relapse", "competing event"]
    np.testing.assert_allclose(table["estimate"], r_says["causes"], atol=1e-6)
    np.testing.assert_allclose(table[["low", "high"]].to_numpy().ravel(), r_says["cause intervals"], atol=1e-6)
    # riskRegression multiplies 1 - hazard where we take exp(-hazard), and so can pass 1.
    risks = cox(untied(followed), "cox penalty=0", competing=True).predict(followed)["p_relapse"]
    assert np.abs(risks - r_says["incidence"]).mean() < 0.002
    np.testing.assert_allclose(risks, r_says["incidence"], atol=0.015)


@pytest.mark.parametrize(
    ("line", "competes"),
    [("cox splines=age interactions=crp:site", True), ("log | select k=4 | cox shrinkage=lasso", False)],
)
def test_the_equation_gives_the_models_own_risks(line, competes, followed, cox):
    assert_true_of(cox(followed.assign(crp=followed["crp"].where(followed.index > 30)), line, competes))


def test_the_nomogram_ends_in_the_models_risks(plain):
    ticks = plain.equation().nomogram().table.query("scale.str.startswith('Risk') and kind == 'number'")
    assert "12" in ticks["scale"].iloc[0]
    sums = np.log(-np.log1p(-ticks["value"].str.rstrip("%").astype(float) / 100))
    assert len(ticks) > 3 and np.corrcoef(sums, ticks["points"])[0, 1] == pytest.approx(1, abs=1e-9)


def test_the_summary_and_the_report_hold_it_all(plain, competing, r_says):
    about = json.loads(json.dumps(plain.summary(), allow_nan=False))["equation"]
    assert about["baseline"]["risk"] == pytest.approx(1 - np.exp(-r_says["baseline"][0]))
    assert about["proportional_hazards"][-1]["p"] == pytest.approx(r_says["zph"][-1], abs=1e-5)
    assert "hazard_ratios" in about and "odds_ratios" not in about
    report = competing.report_bytes(".html").decode()
    for words in ("Adjusted hazard ratios", "A check of proportional hazards", "Stretch", "There is no nomogram"):
        assert words in report
    assert "odds ratio" not in report.casefold()


@pytest.mark.parametrize(("line", "scale"), [("cox", 8), ("cox until=end", 15), ("cox penalty=0", 15)])
def test_hazards_that_cross_are_warned_of(line, scale, followed, cox):
    """By default only the follow-up until the horizon is fitted and checked, so they must cross well before it."""
    months = scale * np.random.default_rng(0).weibull(np.where(followed["treated"], 0.6, 2.5))
    model = cox(followed.assign(months=months), line)
    [warning] = [each.text for each in model.trained.findings if "proportional" in each.text]
    assert "most plainly for treated" in warning


def test_a_group_with_no_events_and_a_repeated_column_are_named(followed, cox):
    table = followed.assign(relapse=followed["relapse"].where(followed["site"] != "south", "no"))
    equation = cox(table.assign(total=table["age"] + table["crp"]), "cox penalty=0").equation()
    endless, repeated = equation.cautions()[:2]
    assert "no finite estimate for site = south," in endless and "total" in repeated
    ratios = equation.hazard_ratios().set_index("comparison")["estimate"]
    assert np.isnan(ratios["south against east"]) and np.isfinite(ratios["north against east"])


def test_a_label_that_repeats_another_has_no_hazard_ratio(followed, cox):
    gaps = followed.assign(**{name: followed[name].where(followed.index > 40) for name in ("smoker", "site")})
    ratios = cox(gaps, "cox penalty=0").equation().hazard_ratios()
    assert ratios["predictor"][ratios["comparison"].str.startswith("missing")].tolist() == ["smoker"]


def test_a_shrunken_effect_does_not_pass_for_one_that_changes_with_time(followed, cox):
    table = followed.assign(marker=followed["change"].where(followed.index != 0))
    table.loc[0, ["months", "relapse"]] = [1, "yes"]  # the one patient with a gap has an early event
    table = table.drop(columns="change")
    shrunken, free = (
        cox(table, f"cox penalty={penalty} cap=no until=end").equation().proportional_hazards().iloc[-1]
        for penalty in (300, 0)
    )
    assert shrunken["p"] > 0.05 and shrunken["chi2"] == pytest.approx(free["chi2"], abs=1e-4)


def test_a_warning_that_rests_on_few_events_says_so(followed, cox):
    months = 15 * np.random.default_rng(0).weibull(np.where(followed["treated"], 0.4, 5))
    for rows, is_sparse in ((110, True), (400, False)):
        [warning] = cox(followed.assign(months=months)[:rows], "cox").equation().cautions()
        assert ("may not be proportional" in warning) == ("false alarm" in warning) == is_sparse


def test_the_typical_risk_does_not_depend_on_where_a_predictors_zero_lies(followed, cox, r_says):
    model = cox(followed.assign(change=followed["change"] + 1970), "cox penalty=0")
    expected = -np.expm1(-np.exp(np.log(-np.log1p(-r_says["risks"])).mean()))
    assert model.summary()["equation"]["baseline"]["typical_risk"] == pytest.approx(expected)
    assert f"at its mean, the risk is {100 * expected:.3g}%" in model.report_bytes(".html").decode()


def test_with_too_few_events_the_check_is_withheld_and_says_why(followed, cox):
    table = followed.assign(months=15 * np.random.default_rng(0).weibull(np.where(followed["treated"], 0.4, 5)))[:60]
    equation = cox(table, "cox").equation()
    assert not equation.cautions() and "7 coefficients that takes 42 events" in equation.describe()
    with pytest.raises(wb.WorkbenchError, match="often raises a false alarm"):
        equation.proportional_hazards()


def test_each_cause_is_checked_by_its_own_events(followed, cox):
    equation = cox(followed[:200], "cox penalty=1/10", competing=True).equation()
    assert set(equation.proportional_hazards()["cause"]) == {"relapse"}
    assert "not checked for the competing event" in equation.describe()


def test_a_fold_makes_no_check(followed):
    assert fitted("cox", followed)[0].model.proportionality is None


def test_a_recalibrated_model_keeps_its_hazard_ratios_and_has_a_true_equation(plain, recalibrated_cox, followed):
    assert_true_of(recalibrated_cox)
    before, after = plain.equation(), recalibrated_cox.equation()
    pd.testing.assert_frame_equal(after.hazard_ratios(), before.hazard_ratios())
    slope, shift = map(float, re.search(r"change M to (\S+) × M \+ ([\d.]+\d)", after.describe()).groups())
    old, new = (logit(each.predict(followed)["p_yes"]) for each in (plain, recalibrated_cox))
    np.testing.assert_allclose(new[old < 10], slope * old[old < 10] + shift, atol=1e-4)
    ticks = after.nomogram().table.query("scale.str.startswith('Risk') and kind == 'number'")
    risks = expit((logit(ticks["value"].str.rstrip("%").astype(float) / 100) - shift) / slope)
    assert np.corrcoef(np.log(-np.log1p(-risks)), ticks["points"])[0, 1] == pytest.approx(1, abs=1e-9)
