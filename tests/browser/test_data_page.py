import re

import numpy as np
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def outline(page):
    return page.get_by_text("predictors go to")


def test_the_first_columns_are_in_view_and_a_role_is_changed_there(app, ward_csv):
    page = app.upload(ward_csv)
    expect(page.get_by_role("img", name="pulse by outcome")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("combobox", name="Role of pulse")).to_be_in_viewport(ratio=1)
    app.choose(page, "Role of pulse", "left out")
    expect(outline(page)).to_contain_text("Left out: pulse.")
    app.choose(page, "Role of outcome", "left out")
    expect(page.get_by_text("No column is the outcome")).to_be_visible()
    expect(button(page, "Compare")).to_be_disabled()


def test_a_double_click_adds_one_step_and_removes_one_filter_and_one_press_adds_a_typed_filter(app, ward_csv):
    page = app.open_options(app.upload(ward_csv), "Preprocessing")
    button(app.choose(page, "New step", "Take logarithms"), "Add this step").dblclick(delay=60)
    expect(outline(app.settle(page))).to_contain_text("Steps: log.")
    page.get_by_role("tab", name="Rows and columns").click()
    for column, value in (("pulse", "60"), ("temperature", "36,5")):
        app.choose(page, "Column", column, exact=True)
        app.choose(page, "Condition", ">=").get_by_role("textbox", name="Value").fill(value)
        button(page, "Add this filter").click(delay=150)
        app.settle(page)
    expect(outline(page)).to_contain_text(re.compile(r"where: pulse >\W?= 60 and temperature >\W?= 36.5\."))
    button(page, "Remove").first.dblclick(delay=120)
    expect(outline(app.settle(page))).to_contain_text(re.compile(r"where: temperature >\W?= 36.5\."))
    expect(page.locator(".notice.error")).to_have_count(0)


def test_a_remedy_pressed_while_the_select_boxes_load_changes_nothing_else(app, ward, tmp_path):
    died = (ward.pop("outcome") == "ill").to_numpy()
    days = np.random.default_rng(0).uniform(np.where(died, 1, 60), np.where(died, 90, 280)).round()
    ward.assign(time=days, death_event=died.astype(int)).to_csv(source := tmp_path / "heart.csv", index=False)
    held = []
    page = app.tab(prepare=lambda page: page.route(re.compile("/Selectbox[^/]*js"), lambda route: held.append(route)))
    page.locator("input[type=file]").first.set_input_files(source)
    expect(button(page, "Compare")).to_be_enabled()
    button(app.settle(page, loaded=False), "Leave out time").click()
    expect(outline(page)).to_contain_text("Left out: time.")
    assert held and not page.get_by_role("combobox", name="Outcome", exact=True).count()
    for route in held:
        route.continue_()
    expect(page.get_by_role("combobox", name="Outcome", exact=True)).to_have_value("death_event")
    page.get_by_role("radio", name="Rows", exact=True).click()
    expect(app.settle(page).get_by_role("combobox", name="Outcome", exact=True)).to_have_value("death_event")
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("1")


def test_a_run_that_ends_leaves_the_options_open_and_half_typed_text_alone(app, ward_csv):
    page = app.upload(ward_csv)
    with app.job_paused(page):
        button(page, "Compare").click()
        expect(button(page, "Cancel")).to_be_visible()
        app.open_options(app.visit(page, "Data"), "Validation")
        (seed := page.get_by_role("textbox", name="Seed")).press_sequentially("12")
        expect(button(page, "Cancel")).to_be_visible()
    expect(button(page, "See the result")).to_be_visible()
    expect(app.settle(page).get_by_role("tab", name="Validation")).to_have_attribute("aria-selected", "true")
    expect(seed).to_be_focused()
    expect(seed).to_have_value("12")


def test_compare_refuses_a_mistyped_box_and_takes_the_first_press_once_it_is_mended(app, ward_csv):
    page = app.open_options(app.upload(ward_csv), "Validation")
    page.get_by_role("textbox", name="Repeats").fill("one")
    button(page, "Compare").click()
    expect(page.get_by_text("Nothing was run")).to_be_visible()
    app.settle(page).get_by_role("textbox", name="Repeats").fill("1")
    button(page, "Compare").click()
    expect(button(page, "Download report")).to_be_visible()
