import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.store.made_up import members
from workbench.api import training
from workbench.errors import WorkbenchError

QUICK = {"folds": 3, "repeats": 1}
PATIENT = {"pulse": 85, "temperature": 37.1, "unit": "icu"}


@pytest.fixture
def model(ward):
    return wb.open_model(wb.train(ward, "logistic", **QUICK).to_bytes())


def flag_for(model, **values):
    return model.predict(PATIENT | values)["flags"][0]


def test_a_model_fitted_on_all_rows_gives_the_risks_of_statsmodels(ward):
    from statsmodels.formula.api import logit

    table = ward.assign(pulse=np.linspace(60, 100, len(ward)))[["pulse", "unit", "outcome"]]
    expected = logit("ill ~ pulse + unit", table.assign(ill=1 * (table["outcome"] == "ill"))).fit(disp=0).predict()
    found = wb.train(table, "logistic penalty=0", **QUICK).predict(table)
    np.testing.assert_allclose(found["p_ill"], expected, atol=1e-3)


def test_columns_and_labels_are_matched_by_name(ward, model):
    few = ward[ward["unit"] == "ward"].drop(columns="outcome").iloc[:, ::-1].assign(bed=3)
    np.testing.assert_allclose(model.predict(few)["p_ill"], model.predict(ward)["p_ill"][few.index])


def test_one_patient_gets_the_risk_of_the_same_row_in_a_table(ward, model):
    gap = ward["temperature"].isna().idxmax()
    patient = ward.loc[gap].to_dict() | {"temperature": None}
    assert model.predict(patient)["p_ill"][0] == pytest.approx(model.predict(ward)["p_ill"][gap])


def test_a_missing_column_is_named(model):
    with pytest.raises(WorkbenchError, match="lacks the column unit"):
        model.predict({"pulse": 80, "temperature": 37})


@pytest.mark.parametrize(
    ("values", "flag"),
    [
        ({"unit": "theatre"}, "unit has a category that was not seen"),
        ({"temperature": 98.6}, "temperature is far above"),
        ({"pulse": 1.4}, "pulse is far below"),
        ({"pulse": None}, "pulse is missing"),
        (dict.fromkeys(PATIENT), "no predictor has a value"),
    ],
)
def test_a_patient_unlike_the_training_rows_is_flagged(model, values, flag):
    assert flag in flag_for(model, **values)


def test_flags_fall_on_their_own_rows(ward, model):
    ward.loc[[3, 90], "pulse"], ward.loc[[90, 17], "unit"] = 900, "theatre"
    flags = model.predict(ward)["flags"]
    assert {row: text.count(";") + 1 for row, text in flags.items() if text} == {3: 1, 17: 1, 90: 2}


def test_a_mistyped_training_value_neither_widens_the_range_nor_is_kept(ward):
    ward.loc[0, "pulse"] = 16021.5
    model = wb.train(ward, "logistic", **QUICK)
    assert "far above" in flag_for(model, pulse=800)
    assert not any(np.float64(16021.5).tobytes() in part for part in members(model.to_bytes()).values())


def test_rows_that_the_study_filtered_out_are_flagged(ward):
    model = wb.train(ward, "logistic", filters="unit != clinic", **QUICK)
    assert "trained only where unit != clinic" in flag_for(model, unit="clinic")
    assert "not seen in training" in flag_for(model, unit="clinic")
    assert flag_for(model) == ""


def test_a_rule_gives_the_saved_model_its_threshold(ward):
    model = wb.open_model(wb.train(ward, "logistic", threshold="sensitivity=0.9", **QUICK).to_bytes())
    scored = model.predict(ward)
    assert (scored["predicted"] == "ill").tolist() == (scored["p_ill"] >= model.threshold).tolist()
    assert 0.85 < (scored["predicted"] == "ill")[ward["outcome"] == "ill"].mean() < 0.97


def test_a_result_gives_its_scores_and_moved_threshold_without_a_second_validation(ward, monkeypatch):
    comparison = wb.compare(ward, learners=["majority", "logistic"], **QUICK).at_threshold(0.2)
    monkeypatch.delattr(training, "run_plan")
    model = wb.train_from(comparison.result, ward, "logistic")
    assert model.threshold == 0.2 and "after seeing" in model.describe()
    assert model.scores()["value"][:-2].tolist() == comparison.scores().query("learner == 'logistic'")["value"].tolist()
    with pytest.raises(WorkbenchError, match="differs"):
        wb.train_from(comparison.result, ward.iloc[1:], "logistic")


def test_a_give_away_travels_with_the_model(ward):
    leaky = ward.assign(treated=np.where(ward["outcome"] == "ill", "yes", "no"))
    model = wb.open_model(wb.train(leaky, "logistic", target="outcome", **QUICK).to_bytes())
    assert any(each.level == "inflates" and "treated" in each.columns for each in model.trained.findings)


def test_a_number_is_predicted_in_its_own_units():
    dose = np.linspace(1, 20, 60)
    table = pd.DataFrame({"dose": dose, "level": 100 + 5 * dose + np.tile([-2, 2], 30)})
    model = wb.open_model(wb.train(table, "linear", **QUICK).to_bytes())
    assert model.predict({"dose": 10})["predicted"][0] == pytest.approx(150, abs=0.5)
    assert model.threshold is None


@pytest.mark.parametrize(("line", "name"), [("umap | svm", "umap"), ("umap | knn k=3/5", "umap")])
def test_what_cannot_be_saved_is_refused_by_name_before_training(ward, monkeypatch, line, name):
    monkeypatch.delattr(training, "run_plan")
    with pytest.raises(WorkbenchError, match=f"with {name} cannot be saved"):
        wb.train(ward, line)


def test_a_model_file_does_not_say_where_the_table_lay(ward_csv):
    content = members(wb.train(ward_csv, "logistic", **QUICK).to_bytes())["content.json"]
    assert json.loads(content)["trained"]["study"]["source"]["path"] is None
    assert ward_csv.parent.name.encode() not in content


def test_the_commands_train_and_then_predict_in_a_new_process(cli, ward, ward_csv, tmp_path):
    saved, out = tmp_path / "ένα model.wbmodel", tmp_path / "scored.csv"
    status, text, _ = cli("train", ward_csv, "--learner", "select k=2 | svm", "--repeats", 1, "--out", saved)
    assert status == 0 and "AUC" in text and "holds the predictor values" in text
    assert text.count("not a medical device") == 1
    subprocess.run([sys.executable, "-m", "workbench", "predict", saved, ward_csv, "--out", out], check=True)
    np.testing.assert_allclose(pd.read_csv(out)["p_ill"], wb.open_model(saved).predict(ward)["p_ill"])
    assert "holds the" not in cli("train", ward_csv, "--learner", "logistic", "--repeats", 1, "--out", saved)[1]
    status, _, error = cli("predict", saved, ward_csv, "--out", ward_csv)
    assert status == 2 and "input file" in error


def test_a_label_that_looks_like_a_lab_value_stays_a_label_for_one_patient(ward, cli, tmp_path):
    table = ward.replace({"icu": ">2", "ward": "2", "clinic": "none found"})
    model = wb.train(table, "logistic", repeats=1)
    model.save(tmp_path / "ward.wbmodel")
    row = table.index[table.unit == ">2"][0]
    table.loc[[row]].to_csv(tmp_path / "one.csv", index=False)
    cli("predict", tmp_path / "ward.wbmodel", tmp_path / "one.csv", "--out", tmp_path / "out.csv")
    alone = [model.predict(dict(table.loc[row])), model.predict(table.loc[[row]]), pd.read_csv(tmp_path / "out.csv")]
    assert [each["p_ill"].iloc[0] for each in alone] == pytest.approx([model.predict(table)["p_ill"][row]] * 3)


def test_an_outcome_too_large_to_square_is_refused(ward):
    with pytest.raises(wb.WorkbenchError, match="too large"):
        wb.train(ward.assign(outcome=ward.pulse * 1e200), "linear")


@pytest.mark.parametrize(("line", "cautioned"), [("SMOTE -P 300 | Logistic", True), ("SMOTE -P 300 | logistic", False)])
def test_a_risk_that_is_too_high_on_average_comes_with_a_caution(ward, line, cautioned):
    model = wb.open_model(wb.train(ward, line, repeats=1).to_bytes())
    said = model.in_words(model.predict({"pulse": 90, "temperature": 37, "unit": "icu"}))
    assert (f"and {(ward.outcome == 'ill').mean():.0%} had it" in said) == cautioned
