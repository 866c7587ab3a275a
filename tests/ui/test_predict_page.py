import html
import io

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.api.test_questions import HIDDEN, hiding
from tests.store.write_samples import SAMPLES
from workbench.ui.model_download import CONSENT

QUICK = {"folds": 2, "repeats": 1}


@pytest.fixture
def trained(page_test, ward_csv):
    compared = wb.compare(ward_csv, learners=["logistic", "rbf"], **QUICK)
    return page_test("predict", comparison=compared).press("Train the model").finish()


def answer(tab):
    return html.unescape(tab.html("notice answer"))


def test_a_decimal_comma_is_read_and_a_mistyped_value_predicts_nothing(trained):
    model = wb.open_model(trained.download("Download the model"))
    risk = model.predict({"pulse": 80.4, "temperature": None, "unit": None})["p_ill"][0]
    assert f"{risk:.1%}" in answer(trained.set("text_input", "pulse", "80,4"))
    assert not answer(trained.set("text_input", "temperature", "3 7x")) and trained.html("notice error")


def test_the_patient_and_the_file_outlive_another_page_and_a_refresh(trained, ward_csv):
    trained.set("text_input", "pulse", "97").set("selectbox", "unit", "icu").set("selectbox", "Decimal mark", ".")
    trained.app.file_uploader[0].set_value(("new.csv", ward_csv.read_bytes(), "text/csv"))
    before = answer(trained.run())
    assert "Risk that" in before and "Scored 160" in trained.html()
    trained.visit("history").app.session_state["workspace"] = trained.space.copied()
    assert answer(trained.visit("predict").press("Train the model")) == before
    assert "Scored 160" in trained.html() and trained.find("selectbox", "Decimal mark").value == "."


def test_a_model_and_its_patient_never_show_under_another_learner_or_run(trained, ward_csv):
    before = answer(trained.set("text_input", "pulse", "97"))
    assert not trained.set("selectbox", "Learner", "rbf").app.text_input
    assert answer(trained.set("selectbox", "Learner", "logistic")) == before
    trained.space.show(wb.compare(ward_csv, learners="logistic", ignore="unit", **QUICK))
    assert not trained.run().app.text_input
    assert trained.press("Train the model").finish().find("text_input", "pulse").value == ""


def test_a_model_that_holds_patients_is_downloaded_only_when_that_is_asked_for(page_test, ward_csv, ward):
    compared = wb.compare(ward_csv, learners=["svm", "knn", "logistic"], **QUICK)
    tab = page_test("predict", comparison=compared)

    def is_offered(learner):
        tab.set("selectbox", "Learner", learner).press("Train the model").finish()
        return not tab.find("button", "Download the model").disabled

    assert is_offered("logistic") and not is_offered("svm")
    assert wb.open_model(tab.set("checkbox", CONSENT, True).download("Download the model")).holds_patients
    assert not is_offered("knn")
    tab.app.file_uploader[1].set_value(other_ward(ward))
    assert tab.run().finish().find("button", "Download the recalibrated model").disabled


def test_a_validation_asks_about_hidden_rows_with_buttons(trained, ward, tmp_path):
    sheet = hiding(ward[:120].assign(pulse=ward["pulse"] + 1.5), tmp_path / "later.xlsx")
    trained.app.file_uploader[1].set_value((sheet.name, sheet.read_bytes(), "application/octet-stream"))
    assert not answer(trained.run().finish())
    trained.press("Leave the hidden rows out").finish().press("See the whole result")
    assert trained.space.comparison.result.included_rows == 120 - HIDDEN


def test_the_patient_and_the_file_get_their_reasons(trained, ward_csv):
    model = wb.open_model(trained.download("Download the model"))
    reasons = model.reasons({"pulse": 97, "temperature": None, "unit": None})
    trained.set("text_input", "pulse", "97")
    assert trained.app.get("vega_lite_chart")
    assert any(f"{reasons.base:.1%} on average" in each.value.replace("\\", "") for each in trained.app.caption)
    trained.app.file_uploader[0].set_value(("new.csv", ward_csv.read_bytes(), "text/csv"))
    assert b"why_pulse" not in trained.run().download("Download the predictions")
    trained.set("toggle", "Give each patient's reasons", True).finish()
    scored = pd.read_csv(io.BytesIO(trained.download("Download the predictions")))
    np.testing.assert_allclose(scored["why_pulse"], model.predict(ward_csv, explain=True)["why_pulse"], atol=1e-12)


def other_ward(ward, **changes):
    table = ward[:120].assign(pulse=ward["pulse"][:120] + 1.5, **changes)
    return "later.csv", table.to_csv(index=False).encode(), "text/csv"


def test_a_model_is_validated_recalibrated_and_still_at_hand_under_its_validation(trained, ward):
    trained.app.file_uploader[1].set_value(other_ward(ward))
    assert "In development its AUC was" in answer(trained.run().finish())
    assert len(wb.open_model(trained.download("Download the recalibrated model")).trained.recalibrations) == 1
    assert b"Validation: Performance" in trained.download("Download joint report")
    [entry] = wb.History().entries()
    trained.press("See the whole result")
    assert trained.space.run == entry.id and "Validating a model" in trained.visit("result").app.title[0].value
    assert "In development its AUC was" in answer(trained.visit("predict")) and len(wb.History().entries()) == 1


def test_the_open_table_gives_away_its_own_patients_in_a_validation(page_test, ward_csv):
    compared = wb.compare(ward_csv, learners=["logistic"], **QUICK)
    tab = page_test("predict", ward_csv, comparison=compared).press("Train the model").finish()
    some = pd.read_csv(ward_csv).sample(120, random_state=0)
    tab.app.file_uploader[1].set_value(("some.csv", some.to_csv(index=False).encode(), "text/csv"))
    assert "may be inflated" in answer(tab.run().finish())
    tab.press("Remove").app.file_uploader[1].set_value(("few.csv", b"pulse,died\n70,no\n", "text/csv"))
    assert "How it differs" in tab.run().finish().html("notice error")


def test_a_validation_takes_a_codebook_and_converts_a_unit(trained, ward):
    trained.app.file_uploader[1].set_value(other_ward(ward))
    expected = answer(trained.run().finish())
    codes = np.where(ward["outcome"][:120] == "ill", 7, 3)
    other = other_ward(ward, temperature=ward["temperature"] * 1.8 + 32, outcome=codes)
    trained.press("Remove").app.file_uploader[1].set_value(other)
    book = f"name,values\noutcome,7=ill|3={ward['outcome'][ward['outcome'] != 'ill'].iloc[0]}\n"
    trained.run().finish().app.file_uploader[1].set_value(("codes.csv", book.encode(), "text/csv"))
    assert "Predictors and codes" in trained.run().finish().html("notice warning")
    trained.set("text_area", "New columns, a formula a line", "celsius = (temperature - 32) / 1.8")
    trained.set("multiselect", "Predictors to take from another column", ["temperature"])
    assert answer(trained.set("selectbox", "Take temperature from", "celsius").finish()) == expected


def test_a_doubt_about_units_and_a_strange_label_are_answered_on_the_page(trained, ward):
    outcome = ward["outcome"].astype(str).replace("ill", "sick")
    trained.app.file_uploader[1].set_value(
        other_ward(ward, temperature=ward["temperature"] * 1.8 + 32, outcome=outcome)
    )
    assert "sick" in trained.run().finish().html("notice error")
    assert "other units" in trained.set("selectbox", "'sick' counts as", "ill").finish().html("notice warning")
    assert "In development" in answer(trained.press("The units and codes are the same").finish())


def test_a_model_of_the_first_release_predicts_and_says_how_to_get_reasons(page_test):
    tab = page_test("predict")
    tab.app.file_uploader[0].set_value(("old.wbmodel", (SAMPLES / "model-1" / "svm-state.wbmodel").read_bytes(), "zip"))
    assert "Risk that" in answer(tab.run().set("text_input", "age", "70")) and not tab.html("notice error")
    assert any("Train it again" in each.value for each in tab.app.caption)
