"""Regressions against R's glm, rms and glmnet. R runs once."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from workbench.measures.splines import harrell_knots

NUMBERS = "only columns=age,crp,change"
PROGRAM = """
suppressMessages({library(rms); library(glmnet)})
d <- read.csv("patients.csv"); y <- d$ill == "yes"; n <- nrow(d); x <- as.matrix(d[c("age", "crp", "change")])
say <- function(name, values) cat(sprintf("%s,%.17g\\n", name, values), sep = "")
fit <- glm(y ~ rcs(age, 5) * smoker + rcs(crp, 5) + site, binomial, d, control = list(epsilon = 1e-14))
say("risks", fitted(fit)); say("estimates", coef(fit)); say("intervals", t(confint.default(fit)))
net <- function(y, family, alpha, lambda) coef(glmnet(x, y, family, alpha = alpha, lambda = lambda / n, thresh = 1e-20))
say("lasso", as.vector(net(y, "binomial", 1, 25))); say("elastic", as.vector(net(y, "binomial", 0.3, 80)))
say("number", as.vector(net(d$level, "gaussian", 1, 35 * sd(d$level) * sqrt((n - 1) / n))))
many <- sapply(net(d$grade, "multinomial", 0.5, 10), as.vector); say("many", many[, -1] - many[, 1])
shapes <- read.csv("shapes.csv")
for (name in names(shapes)) for (k in 3:7)
  say(paste(name, k), suppressWarnings(rcspline.eval(shapes[[name]], nk = k, knots.only = TRUE)))
"""


@pytest.fixture(scope="module")
def shapes():
    rng = np.random.default_rng(0)
    smooth = rng.gamma(3, 4, 500)
    columns = {
        "smooth": smooth,
        "few_rows": smooth[:60],
        "many_zeros": smooth * (rng.random(500) < 0.6),
        "both_ends_tied": smooth.clip(6, 18),
        "scale": rng.binomial(12, 0.4, 500),
        "five_values": rng.integers(1, 6, 500),
    }
    return pd.DataFrame({name: pd.Series(values, dtype=float) for name, values in columns.items()})


@pytest.fixture(scope="module")
def r_says(r_regression, complete, shapes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    complete.to_csv(folder / "patients.csv", index=False)
    shapes.to_csv(folder / "shapes.csv", index=False)
    (folder / "fit.R").write_text(PROGRAM)
    out = subprocess.run([r_regression, "fit.R"], cwd=folder, capture_output=True, text=True, check=True).stdout
    return {
        name: rows["value"].to_numpy()
        for name, rows in pd.read_csv(io.StringIO(out), names=["name", "value"]).groupby("name")
    }


def test_splines_and_interactions_are_those_of_glm_with_rcs(r_says, complete, trained):
    model = trained(
        complete,
        "only columns=age,crp,smoker,site | logistic penalty=0 splines=age,crp knots=5 interactions=age:smoker",
    )
    ages, crps = ([name + "'" * primes for primes in range(4)] for name in ("age", "crp"))
    terms = ["(intercept)", *ages, "smoker = yes", *crps, "site = north", "site = south"]
    ours = model.equation().coefficients().set_index("term").loc[terms + [f"{age} × smoker = yes" for age in ages]]
    np.testing.assert_allclose(model.predict(complete)["p_yes"], r_says["risks"], atol=1e-9)
    np.testing.assert_allclose(ours["estimate"], r_says["estimates"], rtol=1e-6)
    np.testing.assert_allclose(ours[["low", "high"]].to_numpy().ravel(), r_says["intervals"], rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "line", "target"),
    [
        ("lasso", "logistic penalty=25 shrinkage=lasso", "ill"),
        ("elastic", "logistic penalty=80 shrinkage=elastic-net mix=0.3", "ill"),
        ("number", "linear penalty=35 shrinkage=lasso", "level"),
        ("many", "logistic penalty=10 shrinkage=elastic-net", "grade"),
    ],
)
def test_the_lasso_and_the_elastic_net_are_glmnets(name, line, target, r_says, complete, trained):
    ours = trained(complete, f"{NUMBERS} | {line} cap=no", target).equation().coefficients()
    expected = r_says[name].reshape(-1, 4)
    assert name != "lasso" or not expected.all()
    np.testing.assert_allclose(ours["estimate"], expected[:, expected.any(axis=0)].ravel(), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("count", range(3, 8))
def test_knots_are_harrells(count, r_says, shapes):
    for name, values in shapes.items():
        np.testing.assert_allclose(
            harrell_knots(values.dropna().to_numpy(), count), r_says[f"{name} {count}"], err_msg=name
        )
