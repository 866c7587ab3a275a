import html
import io
from dataclasses import replace

import pandas as pd
import pytest

import workbench as wb
from workbench.store.study_file import save_study

ENDLESS = "MultilayerPerceptron -N 1000000"
QUICK = {"learners": ["logistic", "rbf", "majority"], "folds": 3, "repeats": 2}


@pytest.fixture
def compared(ward_csv):
    return wb.compare(ward_csv, **QUICK)


def test_the_first_screen_has_the_answer_proper_names_and_a_quiet_baseline(page_test, compared):
    tab = page_test("result", comparison=compared)
    assert html.escape(compared.headline()) in tab.html("notice answer")
    table = tab.html("printed").split("\n")[0]
    assert "Logistic regression" in table and ">rbf<" not in table
    assert table.count('class="quiet"') == 1
    auc = compared.scores().query("measure == 'auc'").value.max()
    assert f">{auc:.3f}</mark>" in table
    assert "160 " in tab.app.text[0].value


def test_compare_leads_to_the_result_and_its_report(page_test, ward_csv):
    tab = page_test("data", ward_csv).press("Compare").finish()
    assert tab.page == "result" and not tab.html("notice error")
    assert b"<svg" in tab.download("Download report")


def test_going_back_to_the_planned_threshold_moves_the_slider_back(page_test, compared):
    tab = page_test("result", comparison=compared, choices={"view": "Threshold"})
    tab.set("select_slider", "Threshold", "0.3").press("Use this threshold")
    assert compared.result.moved_threshold == 0.3
    tab.set("select_slider", "Threshold", "0.4").press("Go back to the planned one")
    assert compared.result.moved_threshold is None
    assert tab.find("select_slider", "Threshold").value == "as in the table of scores"


def test_a_study_of_the_last_release_is_not_said_to_have_other_settings(page_test, ward_csv, compared, tmp_path):
    study = compared.result.study
    earlier = replace(compared.completed(), study=study.changed(source=study.source.changed(edition=1)))
    save_study(earlier, tmp_path / "old.wbstudy")
    tab = page_test("data", ward_csv)
    tab.space.show(wb.open_study(tmp_path / "old.wbstudy"))
    tab.space.asked["seed"] = 99
    assert "settings on the Data page have changed" in tab.visit("result").html()
    assert "An earlier release made this result" in tab.press("Go back to its settings").html()
    assert "settings on the Data page" not in tab.html()


def test_a_run_from_the_history_is_not_headed_cancelled(page_test, ward_csv, compared):
    tab = page_test("data", ward_csv, choices={"typed": ENDLESS}).press("Compare").press("Cancel")
    assert "Cancelled" in tab.html()
    tab.space.show(compared)
    assert "Cancelled" not in tab.run().html() and tab.html("notice answer")


def test_a_second_comparison_leaves_the_first_running_and_is_not_started_twice(page_test, ward_csv):
    tab = page_test("data", ward_csv, choices={"typed": ENDLESS}).press("Compare")
    [first] = tab.visit("data").press("Compare").space.comparing
    tab.space.choices["typed"] = ""
    assert tab.visit("data").press("Compare").space.awaited.wait(180)
    assert tab.run().html("notice answer") and first.state == "running"
    assert tab.press("Cancel").run().space.comparing == [] and first.state == "cancelled"


def test_cuts_take_a_decimal_comma_and_belong_to_their_column(page_test, compared):
    tab = page_test("result", comparison=compared, choices={"view": "Subgroups"})
    tab.set("selectbox", "Divide the patients by", "temperature").set("multiselect", "Cut at", ["37,5"])
    assert "37.5" in tab.html("printed")
    assert tab.set("selectbox", "Divide the patients by", "pulse").find("multiselect", "Cut at").value == []


def test_small_subgroups_are_hidden_in_the_report_but_not_on_the_screen(page_test, ward, tmp_path):
    ward.loc[:2, "unit"] = "theatre"
    compared = wb.compare(ward, **QUICK)
    tab = page_test("result", comparison=compared, choices={"view": "Subgroups"})
    tab.set("selectbox", "Divide the patients by", "unit")
    assert "theatre" in tab.html("printed") and "hidden" not in tab.html("printed")
    assert b"theatre" not in tab.download("Save as CSV")
    assert b"theatre" not in tab.press("Add to the report").download("Download report")


def test_a_curves_points_are_a_download_without_the_baseline(page_test, compared):
    tab = page_test("result", comparison=compared, choices={"view": "ROC"})
    assert not tab.app.dataframe
    points = pd.read_csv(io.BytesIO(tab.download("Its points")))
    assert set(points.learner) == {"Logistic regression", "RBF network"}


@pytest.mark.parametrize(("line", "said"), [("mlp epochs=2.5", "whole number"), ("svm C=a", "must be a number")])
def test_a_mistyped_option_is_explained_in_an_analysts_words(ward, line, said):
    with pytest.raises(wb.WorkbenchError, match=said) as refusal:
        wb.compare(ward, learners=line)
    assert "parse" not in str(refusal.value)


def test_one_switch_shows_and_reports_the_inflated_figure(page_test, ward_csv):
    compared = wb.compare(ward_csv, steps="select k=2", **QUICK)
    tab = page_test("result", comparison=compared)
    tab.app.toggle[0].set_value(True)
    assert "nflated" in tab.run().finish().html("printed") and "published" in compared.result.report.views
    tab.app.toggle[0].set_value(False)
    assert "nflated" not in tab.run().html("printed") and "published" not in compared.result.report.views


def test_a_press_that_a_later_click_cut_short_still_counts(page_test, ward_csv):
    tab = page_test("data", ward_csv)
    tab.space.presses.add("compare")
    assert tab.run().finish().html("notice answer")
