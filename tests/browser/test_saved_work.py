from playwright.sync_api import expect

import workbench as wb
from tests.browser.test_comparison import press


def type_patient(app, page):
    for name, value in (("pulse", "97"), ("temperature", "98.6")):
        box = app.settle(page).get_by_role("textbox", name=name)
        box.fill(value)
        box.press("Enter")
    app.choose(page, "unit", "icu")


def test_a_study_is_saved_reopened_after_a_restart_and_used_on_a_new_patient(app, ward_csv):
    page = app.visit(app.compare(app.upload(ward_csv)), "History")
    app.tick(page, 1)
    page.get_by_role("textbox", name="Name").fill("First *try*")
    press(app, page, "Rename")
    study = app.download(app.settle(page), "Download the study")

    app.restart()
    page = app.visit(app.tab(), "History")
    app.tick(page, 1)
    expect(page.get_by_role("textbox", name="Name")).to_have_value("First *try*")
    press(app, page, "Open this run")
    expect(page.get_by_role("heading", name="Predicting outcome")).to_be_visible()
    press(app, app.visit(page, "History"), "Delete")
    press(app, page, "Delete for good")
    expect(page.get_by_text("There is none yet")).to_be_visible()

    page = app.visit(app.tab(), "History")
    press(app, page, "Open a saved study")
    page.locator("input[type=file]").set_input_files(study)
    expect(page.get_by_role("heading", name="Predicting outcome")).to_be_visible()
    expect(app.visit(page, "Predict").get_by_text("does not hold its table")).to_be_visible()
    page.locator("input[type=file]").set_input_files(ward_csv)
    press(app, page, "Train the model")
    model = app.download(page, "Download the model")
    risk = wb.open_model(model).predict({"pulse": 97, "temperature": 98.6, "unit": "icu"})["p_ill"][0]
    type_patient(app, page)
    expect(page.get_by_text(f"Risk that outcome is 'ill': {risk:.1%}")).to_be_visible()
    expect(page.get_by_text("temperature is far above")).to_be_visible()

    page = app.visit(app.tab(), "Predict")
    page.locator("input[type=file]").set_input_files(model)
    page.get_by_role("tab", name="A file of patients").click()
    app.settle(page).get_by_role("tabpanel").locator("input[type=file]").set_input_files(ward_csv)
    assert len(app.download(page, "Download the predictions").read_text(encoding="utf-8").splitlines()) == 161
