from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.store.write_samples import QUICK, SAMPLES, patients
from workbench.api.models import TrainedModel
from workbench.api.outputs import chart_spec
from workbench.data.sample import Predictors
from workbench.data.titles import Titles
from workbench.errors import WorkbenchError
from workbench.explain.shapley import shapley_values
from workbench.store.model_file import model_bytes


def by_every_order(predict, background, patient):
    """Shapley's own definition: each predictor's mean gain over all the orders in which they could be told."""
    count, worth = len(patient), {}
    for subset in np.ndindex(*[2] * count):
        worth[subset] = predict(np.where(subset, patient, background)).mean()
    gains, orders = np.zeros(count), list(permutations(range(count)))
    for order in orders:
        told = [0] * count
        for at in order:
            before, told[at] = worth[tuple(told)], 1
            gains[at] += worth[tuple(told)] - before
    return worth[(0,) * count], gains / len(orders)


def found_and_true(function, count):
    rng = np.random.default_rng(0)
    background, new = rng.normal(size=(20, count)), rng.normal(size=(2, count))
    found = shapley_values(lambda x: function(x)[:, None], background, new, np.zeros(2, int), function(new), 1)[1]
    return found, np.array([by_every_order(function, background, each)[1] for each in new])


def total(scored):
    return scored["base"] + scored.filter(regex="^why_[^ ]*$").sum(axis=1, skipna=False)


@pytest.fixture(scope="module")
def model():
    return wb.open_model(wb.train(patients("state", 200), "logistic", **QUICK).to_bytes())


@pytest.mark.parametrize("count", [1, 2, 6])
def test_few_predictors_get_the_exact_values(count):
    np.testing.assert_allclose(*found_and_true(lambda x: np.tanh(x.prod(axis=1) + x[:, 0]), count), atol=1e-12)


def test_many_predictors_get_the_exact_values_of_pairs_and_nearly_those_of_a_risk():
    np.testing.assert_allclose(*found_and_true(lambda x: x[:, 0] * x[:, 6] + np.sin(x[:, 2]), 7), atol=1e-12)
    found, true = found_and_true(lambda x: 1 / (1 + np.exp(1 - x @ np.linspace(-1, 1, 7))), 7)
    np.testing.assert_allclose(found, true, atol=0.01)


@pytest.mark.parametrize(
    ("line", "outcome", "label"),
    [
        ("forest trees=5", "state", "ill"),
        ("boosting rounds=5", "grade", "severe"),
        ("knn k=5", "level", None),
        ("impute method=chained | naive-bayes", "state", "well"),
        ("J48", "grade", "mild"),
    ],
)
def test_a_saved_model_gives_the_shapley_values_of_its_prediction(line, outcome, label):
    table = patients(outcome, 90)
    opened = wb.open_model(wb.train(table, line, **QUICK).to_bytes())
    trained, scored = opened.trained, opened.score(table[:3], explain=label or True)

    output = trained.labels.index(label) if label else 0

    def predict(values):
        return trained.model.predict(Predictors(values, trained.columns))[:, output]

    for row, patient in enumerate(scored.reasons.patients.values):
        base, shares = by_every_order(predict, trained.background, patient)
        found = scored.table.loc[row, ["base", "why_age", "why_dose", "why_unit"]].astype(float)
        np.testing.assert_allclose(found, [base, *shares], atol=1e-9)


def test_with_many_classes_the_predicted_one_is_explained_and_named():
    table = patients("grade", 90)
    graded = wb.train(table, "logistic", **QUICK)
    scored = graded.predict(table, explain=True)
    assert (scored["explains"] == "p_" + scored["predicted"].astype(str)).all() and scored["explains"].nunique() > 1
    np.testing.assert_allclose(total(scored), scored.filter(regex="^p_").max(axis=1), atol=1e-12)
    with pytest.raises(WorkbenchError, match="no class called 'grave'"):
        graded.predict(table, explain="grave")


def test_sampled_reasons_add_up_ignore_the_unused_and_are_the_same_alone_as_in_a_file():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(150, 12)).round(2)).add_prefix("x")
    table["state"] = np.where(table["x0"] * table["x1"] + table["x0"] + table["x1"] > 0, "ill", "well")
    wide = wb.train(table, "select k=4 | forest trees=10", **QUICK)
    scored = wide.predict(table[:20], explain=True)
    np.testing.assert_allclose(total(scored), scored["p_ill"], atol=1e-12)
    assert (scored.filter(like="why_").abs().max() > 1e-12).sum() == 4
    alone = wb.open_model(wide.to_bytes()).predict(table[13:14], explain=True)
    np.testing.assert_allclose(alone.filter(like="why_"), scored.filter(like="why_")[13:14], atol=1e-14)


def test_a_recalibrated_model_explains_its_new_risk():
    first, later = wb.train(patients("state", 200), "boosting rounds=9", **QUICK), patients("state", 150)
    later.loc[::2, "state"] = "well"
    updated = wb.open_model(wb.recalibrate(first, wb.validate(first, later)).to_bytes())
    before, after = (each.predict(later[:5], explain=True) for each in (first, updated))
    np.testing.assert_allclose(total(after), after["p_ill"], atol=1e-12)
    assert after["base"][0] == pytest.approx((later["state"] == "ill").mean(), abs=0.05)
    assert after["base"][0] < before["base"][0] - 0.1


def test_empty_rows_have_none_flagged_rows_have_them_and_the_files_own_columns_give_way(model):
    new = pd.DataFrame(
        {"age": [70, None, 900], "dose": [3, None, 3], "unit": ["a", None, "z"], "base": "x", "why_age": "y"}
    )
    scored = model.predict(new, explain=True)
    assert scored.columns.is_unique and "explains" not in scored
    assert scored.loc[0, ["base (in the file)", "why_age (in the file)"]].tolist() == ["x", "y"]
    assert scored.loc[1, ["base", "why_age"]].isna().all() and "far above" in scored["flags"][2]
    np.testing.assert_allclose(total(scored), scored["p_ill"], atol=1e-12)
    assert model.predict(new[1:2], explain=True)["base"].isna().all()
    with pytest.raises(WorkbenchError, match="no predictor has a value"):
        model.reasons(new[1:2])


def test_the_summary_follows_the_training_rows_and_holds_nobodys_value():
    rng = np.random.default_rng(0)
    height = rng.normal(170, 9, 400)
    table = pd.DataFrame(
        {"height": height, "weight": height - 100 + rng.normal(0, 4, 400), "smoker": np.arange(400) % 4 // 3}
    )
    table["unit"] = ["rare"] * 4 + ["a", "b"] * 198
    table["crp"] = np.where(np.arange(400) % 5, rng.gamma(2, 5, 400), 999)
    table["state"] = np.where(table["weight"] + rng.normal(0, 9, 400) > 80, "ill", "well")
    fitted = wb.train(table, "missing values=999 columns=crp | logistic", target="state", **QUICK)
    invented = Predictors(fitted.trained.background, fitted.trained.columns).frame()
    for name in ("height", "weight", "crp"):
        assert not invented[name].isin(table[name]).any()
    np.testing.assert_allclose(np.sort(invented["height"]), np.quantile(height, np.arange(0.025, 1, 0.05)), rtol=0.02)
    assert invented["height"].corr(invented["weight"]) > 0.7 and set(invented["unit"]) == {"a", "b"}
    assert (invented["smoker"].astype(float).mean(), invented["crp"].isna().mean()) == (0.25, 0.2)
    base = fitted.predict(table[:1], explain=True)["base"][0]
    assert base == pytest.approx(fitted.predict(table)["p_ill"].mean(), abs=0.003)


def test_one_patients_many_visits_do_not_put_their_value_in_the_summary():
    table = patients("state", 60).assign(age=np.random.default_rng(0).normal(60, 9, 60), patient=np.arange(60))
    visits = table.loc[table.index.repeat(6)].assign(dose=np.arange(360) % 17)
    trained = wb.train(visits, "logistic", target="state", group="patient", **QUICK).trained
    assert not np.isin(trained.background[:, 0], table["age"]).any()


def test_a_model_of_the_first_release_and_a_very_wide_one_say_why_they_have_none():
    with pytest.raises(WorkbenchError, match=r"earlier release.*Train it again"):
        wb.open_model(SAMPLES / "model-1" / "svm-state.wbmodel").predict(patients("state"), explain=True)
    table = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(30, 501)))
        .add_prefix("gene")
        .assign(state=["ill", "well"] * 15)
    )
    with pytest.raises(WorkbenchError, match="up to 500 predictors, and this model has 501"):
        wb.train(table, "naive-bayes", target="state", **QUICK).predict(table, explain=True)


@pytest.mark.parametrize("spoil", [lambda rows: rows[:, :2], lambda rows: rows[:0], lambda rows: rows + 9])
def test_a_damaged_summary_is_refused(model, spoil):
    with pytest.raises(WorkbenchError, match="damaged: its summary"):
        wb.open_model(model_bytes(replace(model.trained, background=spoil(model.trained.background))))


def test_one_patients_table_and_chart_use_the_codebooks_words(model):
    titled = TrainedModel(replace(model.trained, titles=Titles(labels={"age": "Age"}, units={"age": "years"})))
    patient = {"age": 85, "dose": None, "unit": "b"}
    reasons, scored = titled.reasons(patient), titled.predict(patient, explain=True)
    assert reasons.table.iloc[0].tolist() == ["age", "Age (years)", "85", scored["why_age"][0]]
    assert f"{scored['base'][0]:.1%}" in reasons.caption() and f"{scored['p_ill'][0]:.1%}" in reasons.caption()
    spec = str(chart_spec(reasons.chart()))
    assert all(text in spec for text in ("Age (years): 85", "dose: missing", f"+{100 * scored['why_age'][0]:.1f}"))


def test_the_command_writes_the_reasons(cli, model, tmp_path):
    saved, new, out = tmp_path / "m.wbmodel", tmp_path / "new.csv", tmp_path / "out.csv"
    model.save(saved)
    patients("state", 10).to_csv(new, index=False)
    for options, risk in ((["--explain"], "p_ill"), (["--explain-class", "well"], "p_well")):
        assert cli("predict", saved, new, "--out", out, *options)[0] == 0
        scored = pd.read_csv(out)
        np.testing.assert_allclose(total(scored), scored[risk], atol=1e-12)
