import html

import numpy as np
import pandas as pd
import pytest

import workbench as wb

BMI = "weight / (height / 100) ^ 2"


@pytest.fixture
def people(tmp_path):
    rng = np.random.default_rng(0)
    days, height = rng.integers(30 * 365, 85 * 365, 90), rng.normal(170, 9, 90).round()
    seen = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 90), unit="D")
    table = {
        "id": [f"{n:04}" for n in range(90)],
        "born": seen - pd.to_timedelta(days, unit="D"),
        "seen": seen,
        "height": height,
        "weight": (rng.normal(27, 4, 90) * (height / 100) ** 2).round(1),
        "bp": [f"{top}/{top - 45}" for top in rng.integers(100, 180, 90)],
        "outcome": np.where(days / 365 + rng.logistic(0, 9, 90) > 58, "yes", "no"),
    }
    pd.DataFrame(table).to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def derive(tab, name, formula):
    return tab.set("text_input", "New column", name).set("text_input", "Formula", formula)


def remove(tab, line):
    tab.app.button(key=f"unprepare:derive:{line}").click()
    return tab.run()


def test_a_formula_is_previewed_applied_and_removed(page_test, people):
    tab = derive(page_test("data", people), "body mass", f"={BMI}")
    assert any("Rows with a value: 90." in each.value for each in tab.app.text)
    assert "body mass" not in tab.space.dataset.frame and "not applied yet" in tab.press("Compare").html()
    tab.press("Add this column")
    assert tab.space.setup.study().source.reading.derive == (f"[body mass] = {BMI}",)
    assert tab.find("text_input", "Formula").value == "" and tab.find("selectbox", "Outcome").value == "outcome"

    tab.set("text_input", "New column", "twice").set("text_input", "Formula", "2 *")
    assert "a value must follow" in tab.html("notice error") and "Nothing was run" in tab.press("Compare").html()
    tab.set("selectbox", "Put a column in", "body mass").press("Add this column")
    remove(tab, f"[body mass] = {BMI}")
    assert "no column called" in tab.html("notice error") and "twice" in tab.space.dataset.frame
    remove(remove(tab, "twice = 2 * [body mass]"), f"[body mass] = {BMI}")
    assert not tab.space.dataset.source.changes


def test_age_and_index_take_one_click_and_the_form_asks_for_raw_values(page_test, people):
    tab = page_test("data", people, asked={"learners": ["logistic"], "ignore": ["bp"]})
    tab.press("Add the age at seen").press("Add the BMI, from cm and kg")
    derive(tab, "top", 'part(bp, "/", 1)').press("Add this column")
    assert {"age", "bmi", "top"} <= set(tab.space.setup.plan().cohort.sample.predictors.names)
    compared = wb.compare(tab.space.dataset, learners="logistic", ignore="bp", folds=2, repeats=1)
    tab = page_test("predict", comparison=compared).press("Train the model").finish()
    assert not {"bmi", "top", "age (years)"} & {each.label.replace("\\", "") for each in tab.app.text_input}
    patient = {"height": "180", "weight": "81", "bp": "150/90", "born": "1950-06-01", "seen": "2024-06-01"}
    for name, value in patient.items():
        tab.set(*(("date_input", name, pd.Timestamp(value).date()) if "-" in value else ("text_input", name, value)))
    model = wb.open_model(tab.download("Download the model"))
    risk = model.predict({"height": 180, "weight": 81, "bmi": 25, "top": 150, "age": 74}).p_yes[0]
    assert f"{risk:.1%}" in html.unescape(tab.html("notice answer"))


def test_a_saved_result_asks_for_every_file_of_its_table(page_test, people, tmp_path):
    labs = pd.DataFrame({"id": [f"{n:04}" for n in range(90)], "crp": np.arange(90) % 17})
    labs.to_csv(tmp_path / "labs.csv", index=False)
    table = wb.load(people, join="labs.csv on=id", derive="high = crp > 8")
    wb.compare(table, learners="logistic", folds=2, repeats=1).save(tmp_path / "s.wbstudy")
    tab = page_test("predict", comparison=wb.open_study(tmp_path / "s.wbstudy"))
    for box, name in (("people.csv", "labs.csv"), ("labs.csv", "people.csv")):  # each is known by its content
        tab.set("file_uploader", box, (name, (tmp_path / name).read_bytes(), "text/csv"))
    pd.testing.assert_frame_equal(tab.visit("data").space.dataset.frame, table.frame)
