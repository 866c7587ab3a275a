import html
import io

import openpyxl

import workbench as wb
from tests.followed import OUTCOME, followed

QUICK = {"folds": 2, "repeats": 1}


def test_a_regression_shows_its_equation_and_another_learner_says_why_not(page_test, ward_csv):
    compared = wb.compare(ward_csv, learners=["logistic penalty=0", "tree"], **QUICK)
    tab = page_test("predict", comparison=compared).set("selectbox", "Learner", "logistic penalty=0")
    tab.press("Train the model").finish()
    ratio = wb.open_model(tab.download("Download the model")).equation().odds_ratios().iloc[0]
    assert "unit = icu" in tab.html() and f"({ratio['low']:.2f} to {ratio['high']:.2f})" in tab.html()
    assert "Calculator" in openpyxl.load_workbook(io.BytesIO(tab.download("Download the calculator"))).sheetnames
    tab.set("selectbox", "Learner", "tree").press("Train the model").finish()
    assert "it is not a regression" in html.unescape(tab.html()) and "unit = icu" not in tab.html()


def test_a_cox_model_is_one_press_from_hazard_ratios_with_intervals(page_test, tmp_path):
    followed()[0].to_csv(path := tmp_path / "followed.csv", index=False)
    tab = page_test("predict", comparison=wb.compare(path, learners=["cox shrinkage=lasso"], **OUTCOME, **QUICK))
    assert "There are no intervals" in " ".join(
        each.value for each in tab.press("Train the model").finish().app.caption
    )
    tab.press("Fit it with no penalty, for 95% intervals").finish()
    model, direct = (
        wb.open_model(tab.download("Download the model")),
        wb.train(path, "cox penalty=0", **OUTCOME, **QUICK),
    )
    assert model.scores().equals(direct.scores())
    assert model.methods().partition(", Python")[0] == direct.methods().partition(", Python")[0]
    ratio = direct.equation().hazard_ratios().iloc[0]
    assert f"({ratio['low']:.2f} to {ratio['high']:.2f})" in tab.html()
    said = " ".join(each.value for each in tab.app.text)
    assert "A check of proportional hazards" in said and "a typical patient" in said and "All together" in tab.html()


def test_splines_and_interactions_are_picked_in_the_form(page_test, ward_csv):
    tab = page_test("data", ward_csv)
    tab.set("multiselect", "Splines", ["pulse"]).set("multiselect", "Interactions", ["pulse:unit"])
    assert "logistic splines=pulse interactions=pulse:unit" in tab.space.asked["learners"]


def test_only_predictors_are_offered_as_terms(page_test, ward, tmp_path):
    ward.assign(patient_id=[f"P{row:04}" for row in ward.index]).to_csv(path := tmp_path / "named.csv", index=False)
    tab = page_test("data", path)
    assert tab.find("multiselect", "Interactions").options == ["pulse:temperature", "pulse:unit", "temperature:unit"]
    tab.set("selectbox", "Role of unit", "left out")
    assert tab.find("multiselect", "Splines").options == ["pulse", "temperature"]
