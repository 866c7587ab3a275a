import html
import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.store.write_samples import SAMPLES
from workbench.cli import run
from workbench.report.write import FORMATS

QUICK = {"folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 90, 400),
            "crp": rng.lognormal(2, 0.5, 400).round(1),
            "smoker": rng.choice(["no", "yes"], 400, p=[0.7, 0.3]),
            "ward": rng.choice(["north", "south", "east"], 400),
        }
    )
    table.loc[:29, "crp"], table.loc[100:102, "ward"] = np.nan, "annex"
    risk = 1 / (1 + np.exp(4.5 - 0.06 * table["age"] - (table["smoker"] == "yes")))
    return table.assign(outcome=np.where(rng.random(400) < risk, "ill", "well"))


@pytest.fixture(scope="module")
def model(clinic):
    return wb.open_model(wb.train(clinic, "rbf", filters="age >= 35", **QUICK).to_bytes())


def page(model):
    return html.unescape(model.report_bytes(".html").decode())


def test_the_report_says_what_is_predicted_for_whom_and_from_what(model, clinic):
    text, eligible = page(model), clinic[clinic["age"] >= 35]
    for words in ("risk of 'ill'", "age ≥ 35", f"{len(eligible)} participants", "Calibration slope", "north"):
        assert words in text
    assert f"{(eligible['smoker'] == 'yes').sum()} ({(eligible['smoker'] == 'yes').mean():.1%})" in text


@pytest.mark.parametrize("ending", FORMATS)
def test_the_report_comes_in_every_format(model, ending, tmp_path):
    model.report(tmp_path / f"model{ending}")
    assert (tmp_path / f"model{ending}").read_bytes()[:2] in (b"PK", b"%P", b"<!")


def test_the_model_keeps_no_small_count(model):
    wards = model.trained.account.profile.query("characteristic == 'ward'")
    assert "annex" not in set(wards["level"]) and wards["count"].isna().sum() == 2


def test_the_dependence_is_the_mean_prediction_with_one_value_given_to_all(clinic):
    few = clinic[:180]
    model = wb.train(few, "mlp", **QUICK)
    curve = model.trained.account.dependence.query("predictor == 'age'")
    expected = [model.predict(few.assign(age=age))["p_ill"].mean() for age in curve["at"]]
    np.testing.assert_allclose(curve["prediction"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("steps", "column", "said", "fill"),
    [
        ((), "age", "Taken as the median", pd.Series.median),
        ((), "smoker", "Taken as the commoner category", lambda _: "no"),
        (("impute method=mean",), "crp", "Taken as the mean", pd.Series.mean),
    ],
)
def test_a_gap_is_treated_as_the_report_says(clinic, steps, column, said, fill):
    model = wb.train(clinic, "rbf", steps=steps, **QUICK)
    assert {each["column"]: each["if_missing"] for each in model.summary()["inputs"]}[column] == said
    gap, filled = (model.predict(clinic.assign(**{column: each}))["p_ill"] for each in (np.nan, fill(clinic[column])))
    np.testing.assert_allclose(gap, filled, atol=1e-6)


@pytest.mark.parametrize(("target", "words"), [("ward", "probability of each class"), ("age", "RMSE")])
def test_many_classes_and_a_number_have_a_report(clinic, target, words):
    assert words in page(wb.train(clinic[clinic["ward"] != "annex"], "rbf", target=target, **QUICK))


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("model-1/*.wbmodel")), ids=lambda path: path.stem)
def test_a_model_of_the_first_release_says_what_its_report_lacks(path):
    model = wb.open_model(path)
    assert "saved by an earlier release" in page(model)
    assert json.loads(json.dumps(model.summary(), allow_nan=False))["patients"] is None


def test_show_prints_a_model_and_refuses_what_is_for_a_study(model, tmp_path, capsys):
    model.save(path := tmp_path / "m.wbmodel")
    assert run(["show", str(path), "--json", "--report", str(tmp_path / "m.html"), "--title", "Our model"]) == 0
    assert json.loads(capsys.readouterr().out)["threshold"] == model.threshold
    assert "Our model" in (tmp_path / "m.html").read_text(encoding="utf-8")
    assert run(["show", str(path), "--view", "roc"]) == 2 and "is a model" in capsys.readouterr().err
