import io

import numpy as np
import pandas as pd
import pytest

import workbench as wb

COUNT = 60
RNG = np.random.default_rng(0)
IDS = [f"{at:04}" for at in range(COUNT)]
PEOPLE = pd.DataFrame(
    {
        "id": IDS,
        "born": pd.date_range("1950-01-01", periods=COUNT, freq="100D"),
        "admitted": "2024-01-10",
        "age": RNG.integers(30, 90, COUNT),
        "outcome": ["yes", "no"] * (COUNT // 2),
    }
)
LABS = pd.DataFrame(
    [
        (patient, day, test, round(RNG.normal(mean, 1), 1))
        for patient in IDS[1:]
        for day in ("2024-01-05", "2024-02-01")
        for test, mean in (("crp", 20), ("sodium", 140))
    ],
    columns=["mrn", "taken", "test", "value"],
)


@pytest.fixture
def people(tmp_path):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def said(tab):
    return tab.html() + " ".join(each.value for each in (*tab.app.markdown, *tab.app.text)).replace("\\", "")


def test_an_upload_is_joined_on_guesses_after_a_preview(page_test, people):
    tab = page_test("data", people, choices={"join:file": [("labs.csv", LABS.to_csv(index=False).encode())]})
    assert "59 of the table" in said(tab) and "crp" not in tab.space.dataset.frame
    dataset = tab.press("Join it").space.dataset
    assert dataset.source.reading.join == (
        "labs.csv on=id key=mrn take=last order=taken until=admitted tests=test value=value",
    )
    assert dataset.frame["crp"][1] == LABS["value"][0] and not tab.space.choices.get("join:file")


def test_a_join_with_no_limit_is_asked_about_and_the_answer_takes_its_place(page_test, people):
    reading = {"join": ("labs.csv on=id key=mrn take=last",)}
    tab = page_test(
        "data", people, choices={"reading": reading}, other_files={"labs.csv": LABS.to_csv(index=False).encode()}
    )
    assert tab.find("button", "Compare").disabled
    [line] = tab.press("Only up to admitted").space.dataset.source.reading.join
    assert "until=admitted" in line and not tab.find("button", "Compare").disabled


def test_a_sheet_of_the_same_workbook_is_joined(page_test, tmp_path):
    with pd.ExcelWriter(tmp_path / "ward.xlsx") as book:
        PEOPLE.to_excel(book, sheet_name="People", index=False)
        pd.DataFrame({"id": IDS[:40], "ef": range(40)}).to_excel(book, sheet_name="Echo", index=False)
    tab = page_test("data", tmp_path / "ward.xlsx").set("selectbox", "Or a sheet of this workbook", "Echo")
    assert tab.press("Join it").space.dataset.frame["ef"].count() == 40


def test_visits_are_folded_after_a_preview(page_test, tmp_path):
    pd.concat([PEOPLE.assign(visit=2, age=1), PEOPLE.assign(visit=1)]).to_csv(tmp_path / "visits.csv", index=False)
    tab = page_test("data", tmp_path / "visits.csv").set("toggle", "Fold a patient's rows into one", True)
    assert "Rows after: 60" in said(tab)
    assert tab.press("Fold the rows").space.dataset.frame["age"].tolist() == PEOPLE["age"].tolist()


def test_a_redcap_export_opens_folded_and_asks_about_its_repeating_form(page_test, tmp_path):
    entries = [
        pd.DataFrame(
            {
                "id": IDS,
                "redcap_repeat_instrument": "vitals",
                "redcap_repeat_instance": at,
                "sbp": RNG.normal(130, 9, COUNT),
            }
        )
        for at in (1, 2)
    ]
    pd.concat([*entries, PEOPLE]).sort_values("id", kind="stable").to_csv(tmp_path / "export.csv", index=False)
    tab = page_test("data", tmp_path / "export.csv")
    assert len(tab.space.dataset.frame) == COUNT and tab.find("button", "Compare").disabled
    assert not tab.press("Take the first value").find("button", "Compare").disabled
    assert len(tab.press("Keep every row").space.dataset.frame) == 3 * COUNT


def test_the_pickers_have_the_codebooks_labels(page_test, people):
    reading = {"describe": ("admitted label='Date of admission'", "taken label='Sampled'")}
    tab = page_test(
        "data", people, choices={"join:file": [("labs.csv", LABS.to_csv(index=False).encode())], "reading": reading}
    )
    assert "Date of admission [admitted]" in tab.find("selectbox", "Only up to").options
    assert "Sampled [taken]" in tab.find("selectbox", "In the order of").options


def test_a_model_of_joined_rows_asks_for_the_new_patients_second_file(page_test, people):
    table = wb.load(people, join="labs.csv on=id key=mrn take=last until=admitted", files={"labs.csv": LABS})
    compared = wb.compare(table, learners="logistic", folds=2, repeats=1)
    tab = page_test("predict", comparison=compared).press("Train the model").finish()
    tab.set("file_uploader", "A table of new patients", ("new.csv", people.read_bytes(), "text/csv"))
    assert "joined to labs.csv" in tab.html("notice error")
    [box] = [each.label.replace("\\", "") for each in tab.app.file_uploader if "file like labs" in each.label]
    tab.set("file_uploader", box, ("march.csv", LABS.to_csv(index=False).encode(), "text/csv"))
    expected = wb.open_model(tab.download("Download the model")).predict(table)["p_yes"]
    np.testing.assert_allclose(pd.read_csv(io.BytesIO(tab.download("Download the predictions")))["p_yes"], expected)


def test_a_validation_asks_for_the_new_cohorts_second_file(page_test, people):
    line = "labs.csv on=id key=mrn take=last until=admitted"
    compared = wb.compare(wb.load(people, join=line, files={"labs.csv": LABS}), learners="logistic", folds=2, repeats=1)
    tab = page_test("predict", comparison=compared).press("Train the model").finish()
    others = PEOPLE.assign(age=PEOPLE["age"] + 1).to_csv(index=False).encode()
    tab.set("file_uploader", "A new cohort, with its outcome", ("new.csv", others, "text/csv"))
    assert "joined to labs.csv" in tab.finish().html("notice error")
    [box] = [each.label.replace("\\", "") for each in tab.app.file_uploader if "file like labs" in each.label]
    tab.set("file_uploader", box, ("march.csv", LABS.to_csv(index=False).encode(), "text/csv"))
    assert "In development its AUC was" in tab.finish().html("notice answer")
