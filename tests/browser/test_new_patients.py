import pandas as pd
import pytest
from playwright.sync_api import expect

import workbench as wb

NEW = "Reg No,pulse,temperature,unit\n12.10,80 {0},37,icu\n12.1,,,\n007,<60 {0},pending,ward\n"


@pytest.fixture
def training(ward, tmp_path):
    ward.loc[3, "unit"] = "Zanzibar"
    ward.assign(pulse=ward["pulse"].astype(str) + " bpm").to_csv(tmp_path / "training.csv", index=False)
    return tmp_path / "training.csv"


def upload(app, page, unit):
    path = app.folder / f"new-{unit}.csv"
    path.write_text(NEW.format(unit), encoding="utf-8")
    if app.settle(page).get_by_text("new-Hz.csv", exact=True).count():
        page.get_by_role("button", name="Remove").last.click()
    app.settle(page).get_by_role("tabpanel").locator("input[type=file]").set_input_files(path)
    return app.settle(page)


def test_a_model_names_its_units_refuses_others_and_carries_the_record_numbers(app, training):
    wb.train(training, "logistic", repeats=1).save(app.folder / "ward.wbmodel")
    page = app.visit(app.tab(), "Predict")
    page.locator("input[type=file]").set_input_files(app.folder / "ward.wbmodel")
    expect(page.get_by_role("textbox", name="bpm")).to_be_visible()
    app.open_list(page, "unit")
    expect(page.get_by_role("option")).to_have_text(["(unknown)", "clinic", "icu", "ward"])
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="A file of patients").click()
    expect(upload(app, page, "Hz").get_by_text("pulse is in Hz here, but was in bpm")).to_be_visible()
    expect(upload(app, page, "BPM").get_by_text("Scored 2 of 3 rows")).to_be_visible()
    scored = pd.read_csv(app.download(page, "Download the predictions"), dtype=str)
    assert scored["Reg No"].tolist() == ["12.10", "12.1", "007"]
    assert scored["p_ill"].isna().tolist() == [False, True, False]


def test_a_map_refuses_another_unit_and_lists_new_patients_by_record_number(app, training):
    page = app.visit(app.upload(training), "Maps")
    page.get_by_role("button", name="Draw the map").click()
    page.get_by_role("tab", name="Place new patients").click()
    expect(upload(app, page, "Hz").get_by_text("pulse is in Hz here, but was in bpm")).to_be_visible()
    placed = pd.read_csv(app.download(upload(app, page, "BPM"), "Save as CSV"), dtype=str)
    assert placed["Reg No"].tolist() == ["12.10", "12.1", "007"]
    assert placed["x"].isna().tolist() == [False, True, False]
