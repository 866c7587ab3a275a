import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

import workbench as wb
from tests.store.write_samples import SAMPLES
from workbench.data.ranges import invented_rows
from workbench.data.sample import Column, Predictors, Sample
from workbench.explain.equation.reading import equation_of
from workbench.study.lines import parse_candidate

PLAIN = "age + crp + change + treated + C(smoker) + C(site)"


def by_equation(model, values):
    equation = equation_of(model.trained)
    return equation.predictions(equation.design(equation.states(values), len(values)) @ equation.estimates)


def assert_true_of(model):
    values = np.vstack([invented_rows(model.trained.ranges), invented_rows(model.trained.ranges).round()])
    numbers = [column.labels is None for column in model.trained.columns]
    values[:4, numbers] *= np.array([[-1], [0], [5], [100]])
    expected = model.trained.model.predict(Predictors(values, model.trained.columns))
    np.testing.assert_allclose(by_equation(model, values), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("logistic", "ill"),
        ("logistic penalty=0 cap=yes splines=age,crp interactions=age:site,crp:change,site:smoker", "ill"),
        ("logistic shrinkage=lasso splines=crp knots=5 interactions=site:treated", "grade"),
        ("logistic penalty=1/10", "ill"),
        ("log | standardise | select k=4 | logistic penalty=0 splines=crp", "grade"),
        ("standardise | log columns=age | impute method=mean | normalise | linear splines=age", "level"),
        ("missing values=0,north above=80 | normalise | discretise columns=crp,age | logistic", "ill"),
        ("impute | missing columns=crp below=3 | only columns=crp,site | linear penalty=0", "level"),
        ("ReplaceMissingValues | Normalize -S -2 -T 1 | unsupervised.attribute.Discretize -R 1 | logistic", "ill"),
        ("Logistic", "grade"),
        ("FilteredClassifier -F unsupervised.attribute.Discretize -W Logistic", "ill"),
        ("perceptron", "ill"),
    ],
)
def test_the_equation_gives_the_models_own_predictions(line, target, gappy, trained):
    assert_true_of(trained(gappy, line, target))


@pytest.mark.parametrize("name", ["logistic-state", "odds-state"])
def test_a_model_of_the_first_release_has_an_equation_that_is_true_of_it(name):
    assert_true_of(wb.open_model(SAMPLES / "model-1" / f"{name}.wbmodel"))


def test_a_recalibrated_model_has_its_new_equation_and_no_intervals(complete, trained):
    model = trained(complete[:200], "logistic penalty=0")
    updated = wb.recalibrate(model, wb.validate(model, complete[200:]), slope=True)
    assert_true_of(updated)
    assert updated.equation().coefficients()["low"].isna().all()
    assert "recalibrated" in updated.summary()["equation"]["notes"][0]


def test_a_reader_gets_the_risk_from_the_printed_figures(gappy, awkward, trained):
    model = trained(gappy, "only columns=age,crp,smoker | logistic")
    coefficients, rules = (dict(each.cells.to_numpy()[:, :2]) for each in list(model.equation().printed().values())[:2])
    total = float(coefficients["Intercept"]) + float(coefficients["crp is missing"]) * awkward["crp"].isna()
    for name in ("age", "crp"):
        fill, low, high = map(
            float, re.fullmatch(r"If missing, use (.+)\. Hold it within (.+) to (.+)\.", rules[name]).groups()
        )
        assert low % 1 == high % 1 == 0
        total += float(coefficients[name]) * awkward[name].fillna(fill).clip(low, high)
    assert rules["smoker"] == "The reference is 'no'. Count an unlisted label and a gap as 'yes'."
    total += float(coefficients["smoker = yes"]) * (awkward["smoker"] != "no")
    np.testing.assert_allclose(1 / (1 + np.exp(-total)), model.predict(awkward)["p_yes"], atol=1e-5)


def assert_agrees(model, peer, rtol=1e-6):
    names = {"Intercept": "(intercept)"} | {
        name: re.sub(r"C\((\w+)\)\[T\.(\w+)\]", r"\1 = \2", name) for name in peer.params.index[1:]
    }
    expected = pd.concat([peer.params, peer.conf_int(), peer.pvalues], axis=1).rename(index=names)
    ours = model.equation().coefficients().set_index("term")
    assert set(ours.index) == set(expected.index)
    np.testing.assert_allclose(ours, expected.loc[ours.index], rtol=rtol, atol=1e-9)


def logit(table, terms=PLAIN, **keywords):
    return smf.glm(
        f"y ~ {terms}", table.assign(y=(table["ill"] == "yes") * 1), family=sm.families.Binomial(), **keywords
    )


@pytest.mark.parametrize("steps", ["", "standardise | "])
def test_unpenalised_coefficients_and_intervals_are_those_of_statsmodels(steps, complete, trained):
    assert_agrees(trained(complete, f"{steps}logistic penalty=0"), logit(complete).fit(tol=1e-13))
    assert_agrees(trained(complete, f"{steps}linear penalty=0", "level"), smf.ols(f"level ~ {PLAIN}", complete).fit())


def test_the_reference_can_be_chosen(complete, trained):
    table = complete.assign(site=pd.Categorical(complete["site"], ["south", "east", "north"]))
    assert_agrees(trained(complete, "logistic penalty=0 reference=site:south"), logit(table).fit(tol=1e-13))


def test_the_equation_speaks_for_the_positive_class(complete, trained):
    yes, no = (trained(complete, "logistic penalty=0", positive=each).equation() for each in ("yes", "no"))
    np.testing.assert_allclose(yes.coefficients()[["estimate", "low"]], -no.coefficients()[["estimate", "high"]])


def test_many_classes_are_each_set_against_the_first(complete, trained):
    ours = trained(complete, "only columns=age,crp | logistic penalty=0", "grade").equation().coefficients()
    peer = sm.MNLogit(complete["grade"], sm.add_constant(complete[["age", "crp"]])).fit(disp=False)
    assert ours["class"].tolist() == ["moderate"] * 3 + ["severe"] * 3
    np.testing.assert_allclose(ours[["low", "high"]], peer.conf_int(), rtol=1e-6)


def test_several_rows_of_a_patient_widen_the_intervals(complete, trained):
    visits = pd.concat([complete.assign(patient=np.arange(400), change=complete["change"] + at) for at in range(3)])
    model = trained(visits, "logistic penalty=0", group="patient")
    peer = logit(visits).fit(cov_type="cluster", cov_kwds={"groups": visits["patient"], "use_correction": False})
    ours = model.equation().coefficients().set_index("term").loc["age"]
    assert (ours["high"] - ours["estimate"]) / 1.959964 == pytest.approx(peer.bse["age"] * (400 / 399) ** 0.5, rel=1e-5)
    assert "several records of one participant" in " ".join(model.summary()["equation"]["notes"])


def test_weighted_rows_get_robust_intervals(complete, trained):
    weights = 1 / complete.groupby("ill")["ill"].transform("size")
    peer = logit(complete, var_weights=weights / weights.mean()).fit(cov_type="HC0")
    table = trained(complete, "balance | logistic penalty=0").equation().coefficients().set_index("term")
    ours, share = table.loc["crp"], (complete["ill"] == "yes").mean()
    assert table["estimate"].iloc[0] == pytest.approx(peer.params["Intercept"] + np.log(share / (1 - share)))
    assert ours["estimate"] == pytest.approx(peer.params["crp"])
    assert (ours["high"] - ours["estimate"]) / 1.959964 == pytest.approx(peer.bse["crp"] * (400 / 399) ** 0.5, rel=1e-5)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("logistic", "the penalty pulls"),
        ("SMOTE | logistic penalty=0", "made up training records"),
        ("Logistic", "keeps no standard errors"),
        ("select k=3 | logistic penalty=0", "a step used the outcome"),
    ],
)
def test_it_says_why_intervals_are_lacking(line, words, complete, trained):
    summary = json.loads(json.dumps(trained(complete, line).summary(), allow_nan=False))
    assert words in summary["equation"]["notes"][0]
    assert all(each["low"] is None and each["p"] is None for each in summary["coefficients"])


def test_the_visits_of_a_few_patients_give_no_intervals(complete):
    visits = complete[["age", "crp", "ill"]].assign(patient=np.arange(len(complete)) % 12)
    summary = wb.train(visits, "logistic penalty=0", target="ill", group="patient", folds=2, repeats=1).summary()
    assert "under 30 participants" in summary["equation"]["notes"][0]
    assert all(each["low"] is None for each in summary["coefficients"])


def test_intervals_after_chained_imputation_hold_the_true_effects():
    rng, effects, held = np.random.default_rng(0), np.array([0.8, 0.3]), []
    candidate = parse_candidate("impute method=chained | logistic penalty=0")
    for _ in range(300):
        x = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 400)
        y = (rng.random(400) < expit(x @ effects - 1)).astype(int)
        x[rng.random(400) < 0.8 * expit(2 * x[:, 1]), 0] = np.nan
        model = candidate.fit(Sample(Predictors(x, (Column("a"), Column("b"))), y, 2), 1)
        numbers, errors = model.transform.transforms[-1].numbers, np.sqrt(model.model.inference.covariance.diagonal())
        held.append(abs(model.model.weights[:, 0] - effects * numbers.span / numbers.gain) < 1.96 * errors[1:])
    assert np.mean(held, axis=0).min() > 0.9


def test_separation_is_named_and_spoils_no_other_estimate(complete, trained):
    table = complete.copy()
    table.loc[table.index[table["ill"] == "no"][:6], "site"] = "west"
    model = trained(table, "logistic penalty=0")
    assert any("no finite estimate for site = west." in each.text for each in model.trained.findings)
    ours = model.equation().coefficients().set_index("term")
    peer = logit(table[table["site"] != "west"]).fit()
    np.testing.assert_allclose(ours.loc["age", ["low", "high"]], peer.conf_int().loc["age"], rtol=1e-4)
    assert ours["low"].isna().tolist() == (ours.index == "site = west").tolist()
    assert model.equation().odds_ratios().set_index("comparison")["estimate"].isna().sum() == 1
    with pytest.raises(wb.WorkbenchError, match="no finite estimate"):
        model.equation().nomogram()


def test_collinear_and_constant_columns_are_left_out_and_named(complete, trained):
    table = complete.assign(months=complete["age"] * 12 + complete["change"], unit=1.0)
    model = trained(table, "logistic penalty=0", keep=["unit", "months"])
    assert_agrees(model, logit(complete).fit(tol=1e-13))
    assert "(collinearity): months." in model.equation().cautions()[0]
    assert "constant or empty in the training records: unit." in model.equation().describe()


def test_a_label_of_one_patient_has_no_term(complete, trained):
    table = complete.copy()
    table.loc[0, "site"] = "abroad"
    model = trained(table, "logistic penalty=0")
    assert_agrees(model, logit(table[1:]).fit(tol=1e-13), rtol=1e-4)
    assert "abroad" not in json.dumps(model.summary()) and not model.equation().cautions()


def test_printed_terms_have_the_codebooks_labels_and_units(complete, tmp_path):
    (tmp_path / "book.csv").write_text("name,label,unit,values\ncrp,C-reactive protein,mg/L,\nsmoker,Smokes,,\n")
    complete[["crp", "smoker", "ill"]].to_csv(tmp_path / "ward.csv", index=False)
    table = wb.load(tmp_path / "ward.csv", codebook=tmp_path / "book.csv")
    equation = wb.train(table, "log | logistic", folds=2, repeats=1).equation()
    assert equation.coefficients()["term"].tolist() == ["(intercept)", "ln(crp)", "smoker = yes"]
    printed = next(iter(equation.printed().values())).cells["Term"].tolist()
    assert printed == ["Intercept", "ln(C-reactive protein (mg/L))", "Smokes = yes"]


def test_a_lasso_leaves_out_what_it_set_to_zero(complete, trained):
    equation = trained(complete, "logistic shrinkage=lasso penalty=25").equation()
    assert "change" not in equation.coefficients()["term"].tolist()
    assert re.search("with a coefficient of 0: [^.]*change", equation.describe())


def test_odds_ratios_follow_an_interaction(complete, trained):
    ours = trained(complete, "logistic penalty=0 interactions=age:smoker").equation().odds_ratios()
    ours = ours.set_index(["predictor", "comparison", "where"])[["estimate", "low", "high"]].sort_index()
    peer = logit(complete, f"{PLAIN} + age:C(smoker)").fit()
    for row, contrast in {
        ("age", "per 10", "smoker = yes"): {"age": 10, "age:C(smoker)[T.yes]": 10},
        ("smoker", "yes against no", "age = 60"): {"C(smoker)[T.yes]": 1, "age:C(smoker)[T.yes]": 60},
        ("treated", "1 against 0", ""): {"treated": 1},
    }.items():
        test = peer.t_test(pd.Series(contrast).reindex(peer.params.index, fill_value=0).to_numpy())
        np.testing.assert_allclose(ours.loc[row], np.exp([*test.effect, *test.conf_int()[0]]), rtol=1e-5)


def test_after_chained_imputation_it_holds_for_known_values(gappy, trained):
    model = trained(gappy, "impute method=chained | logistic penalty=0")
    values = invented_rows(model.trained.ranges)
    ours, known = by_equation(model, values), ~np.isnan(values).any(axis=1)
    assert np.isnan(ours[~known]).all()
    np.testing.assert_allclose(
        ours[known], model.trained.model.predict(Predictors(values[known], model.trained.columns))
    )
    assert "for patients whose values are known" in model.equation().describe()


@pytest.mark.parametrize(("line", "why"), [("pca | logistic", "principal components"), ("tree", "not a regression")])
def test_where_there_is_no_equation_it_says_why(line, why, complete, trained):
    model = trained(complete, line)
    with pytest.raises(wb.WorkbenchError, match=why):
        model.equation()
    assert model.summary()["coefficients"] is None


@pytest.mark.parametrize(
    ("line", "target"), [("logistic splines=age interactions=crp:smoker", "ill"), ("linear", "level")]
)
def test_points_read_off_the_nomogram_give_the_prediction(line, target, gappy, trained):
    model = trained(gappy, f"only columns=age,crp,smoker,site | {line}", target)
    ticks = model.equation().nomogram().table
    patient = {"age": "80", "crp": "missing", "site": "south"} | ({"smoker": "yes"} if target == "level" else {})
    own = ticks[(ticks["value"] == ticks["scale"].map(patient)) & (ticks["where"] != "smoker = no")]
    assert len(own) == len(patient)
    last = ticks[ticks["line"] == ticks["line"].max()]
    scores = last["value"].str.rstrip("%").astype(float)
    scores = np.log(scores / (100 - scores)) if target == "ill" else scores
    read = np.polyval(np.polyfit(last["points"], scores, 1), own["points"].sum())
    ours = model.predict({"age": 80, "crp": None, "smoker": "yes", "site": "south", "change": 0, "treated": 0}).iloc[0]
    assert read == pytest.approx(np.log(ours["p_yes"] / ours["p_no"]) if target == "ill" else ours["predicted"])
    assert ticks.loc[ticks["scale"] == "age", "line"].nunique() == (2 if target == "ill" else 1)
