import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import workbench as wb


def test_the_first_screen_holds_the_matrices_and_a_cell_lists_its_patients(app, ward_csv):
    page = app.compare(app.upload(ward_csv))
    matrices = page.locator("[data-testid=stVegaLiteChart]")
    expect(matrices.nth(3).get_by_text("Logistic regression")).to_be_visible()
    assert all(sum(map(matrices.nth(at).bounding_box().get, ("y", "height"))) <= 768 for at in range(4))

    cells = matrices.nth(3).locator(".mark-rect path")
    cells.nth(1).dblclick(position={"x": 5, "y": 5})
    said = page.get_by_text(re.compile("that Logistic regression called")).inner_text()
    actual, called = re.findall("'(.*?)'", said)[:2]
    listed = pd.read_csv(app.download(page, "Save as CSV"))
    held_out = wb.compare(ward_csv).predictions().query("learner == 'logistic'")
    inside = held_out[(held_out.actual == actual) & (held_out.predicted == called)]
    assert actual != called and set(listed.row) == set(inside.row)
    assert (listed.set_index("row").risk - inside.groupby("row").p_ill.mean()).abs().max() < 1e-6

    page.get_by_role("radio", name="ROC", exact=True).click()
    curves = app.settle(page).locator("[data-testid=stVegaLiteChart]", has_text="specificity")
    curves.hover(position={"x": 500, "y": 200})
    expect(page.locator("#vg-tooltip-element")).to_contain_text(re.compile("sensitivity", re.IGNORECASE))
    assert curves.locator("svg.marks").bounding_box()["width"] > 1200


def test_notes_typed_just_before_the_download_are_in_the_report(app, ward_csv):
    page = app.compare(app.upload(ward_csv))
    page.get_by_role("radio", name="Export", exact=True).click()
    for words in ("First thoughts", "Second thoughts"):
        page.get_by_role("textbox", name="Your notes").fill(words)
        assert words in app.download(page, "Download report").read_text(encoding="utf-8")


def test_an_outcome_of_another_kind_a_double_tick_and_a_refresh(app, ward, tmp_path):
    ward.insert(0, "ill", (ward.pop("outcome") == "ill").astype(int))
    ward[["ill", "unit", "temperature", "pulse"]].rename(columns={"pulse": "outcome"}).to_csv(
        source := tmp_path / "pulse.csv", index=False
    )
    page = app.open_options(app.choose(app.upload(source), "Outcome", "ill"), "Learners")
    page.get_by_text("Weka's J48", exact=True).dblclick(delay=30)
    expect(app.settle(page).get_by_role("checkbox", name="Weka's J48")).to_be_checked()
    app.open_options(page, "Validation").get_by_role("textbox", name="Seed").fill("42")
    page.keyboard.press("Tab")
    app.settle(page).reload()
    expect(app.open_options(app.settle(page), "Validation").get_by_role("textbox", name="Seed")).to_have_value("42")
    expect(app.compare(page).get_by_role("heading", name="Predicting ill")).to_be_visible()


def test_leaving_the_page_in_mid_word_changes_no_other_choice(app, ward_csv):
    page = app.choose(app.upload(ward_csv), "Positive class", "well")
    app.open_options(page, "Validation").get_by_role("textbox", name="Seed").fill("5")
    app.visit(app.visit(page, "History"), "Data")
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("well")
    expect(app.open_options(page, "Validation").get_by_role("textbox", name="Seed")).to_have_value("5")


@pytest.mark.parametrize("stem", ["", "chronic dermatitis of type "])
def test_the_matrices_of_six_classes_fit_the_first_screen(app, tmp_path, stem):
    kinds, noise = np.arange(180) % 6, np.random.default_rng(0).normal(size=(180, 2)).round(2)
    table = pd.DataFrame({"scaling": noise[:, 0] + kinds, "itching": noise[:, 1]})
    table.assign(outcome=[stem + "abcdef"[kind] for kind in kinds]).to_csv(source := tmp_path / "skin.csv", index=False)
    matrices = app.compare(app.upload(source)).locator("[data-testid=stVegaLiteChart]")
    expect(matrices.nth(3).get_by_text("Logistic regression")).to_be_visible()
    assert all(sum(map(matrices.nth(at).bounding_box().get, ("y", "height"))) <= 768 for at in range(4))
