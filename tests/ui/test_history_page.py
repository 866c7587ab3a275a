import pytest

import workbench as wb


def name_of(run):
    return {each.id: each.name for each in wb.History().entries()}[run]


def keep(path, **choices):
    return wb.History().add(wb.compare(path, **{"learners": "logistic", "folds": 2, "repeats": 1} | choices).result)


def test_default_names_say_what_differs_and_no_run_is_ticked(page_test, ward_csv):
    for choices in ({}, {"ignore": "unit"}, {"learners": ["logistic", "rbf"]}, {}):
        keep(ward_csv, **choices)
    tab = page_test("history")
    again, more, fewer, first = tab.app.dataframe[0].value["Name"]
    assert (first, again) == ("outcome in ward.csv", "outcome in ward.csv, run 2")
    assert more == "outcome in ward.csv (with RBF network)" and fewer.endswith("(without unit)")
    assert set(tab.app.dataframe[0].value["Learners"]) == {"Logistic regression", "Logistic regression and RBF network"}
    assert not tab.app.text_input and not tab.html("printed")


def test_a_typed_name_is_kept_and_an_empty_one_refused(page_test, ward_csv):
    run = keep(ward_csv)
    tab = page_test("history", choices={"history:ticked": [run]}).set("text_input", "Name", "First try")
    assert tab.visit("data").visit("history").find("text_input", "Name").value == "First try"
    assert "name needs" in tab.set("text_input", "Name", " ").html("notice error")
    assert name_of(run) == "First try"


def test_a_saved_study_opens_once(page_test, ward_csv):
    tab, content = page_test("history"), wb.History().path(keep(ward_csv)).read_bytes()
    tab.app.file_uploader[0].set_value(("a.wbstudy", content, "application/zip"))
    opened = tab.run().space.comparison
    assert tab.page == "result"
    assert tab.visit("history").page == "history" and tab.space.comparison is opened


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ({"categories": "unit"}, {}, "unit as numbers"),
        ({"steps": "standardise"}, {}, "no preprocessing"),
        ({"steps": "select k=1"}, {"steps": "select k=2"}, "with the step Select predictors k=2"),
        ({}, {"steps": "weka.filters.supervised.instance.SMOTE -P 50"}, "with the step Weka's SMOTE -P 50"),
        ({"ignore": ["unit", "pulse"]}, {"ignore": "unit"}, "with pulse"),
        ({"filters": "pulse > 60"}, {"seed": 3}, "seed 3; all rows"),
        ({}, {"filters": "pulse > 60", "folds": 3}, "only where pulse > 60; 3 folds"),
        ({}, {"design": "split train=60", "folds": None, "repeats": None}, "one random split, 60% to train"),
        ({"learners": ["logistic", "tree", "rbf"]}, {"learners": ["logistic", "tree"]}, "without RBF network"),
    ],
)
def test_a_default_name_is_in_an_analysts_words(ward_csv, first, second, said):
    keep(ward_csv, **first)
    assert name_of(keep(ward_csv, **second)) == f"outcome in ward.csv ({said})"


def test_a_changed_file_is_another_version(ward, ward_csv):
    keep(ward_csv)
    ward[:150].to_csv(ward_csv, index=False)
    assert name_of(keep(ward_csv)) == "outcome in ward.csv (version 2 of the file)"
