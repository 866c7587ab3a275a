"""Existing scores and named copies of learners, without a line being typed."""

import pytest

from tests.study.test_rivals import cohort
from workbench.ui.setup import adopt


@pytest.fixture
def tab(page_test, tmp_path):
    cohort().assign(grade=["low", "medium", "high"] * 80).to_csv(tmp_path / "cohort.csv", index=False)
    tab = page_test("data", tmp_path / "cohort.csv")
    tab.space.asked["target"], tab.space.choices["learners:classes"] = "outcome", ["logistic"]
    return tab.run()


def test_a_score_and_a_named_copy_are_added_compared_and_removed(tab):
    assert "Choose the column of the existing score" in tab.press("Add an existing score").html("notice")
    tab.set("selectbox", "Column of the existing score", "old").press("Add a learner with its own predictors")
    tab.set("text_input", "Name of the learner", "Dr O'Neil's *model*").set("multiselect", "Its predictors", ["age"])
    plan = tab.set("selectbox", "Reference learner", "Dr O'Neil's *model*").space.setup.plan()
    assert [each.name for each in plan.candidates] == ["logistic", "score column=old", "Dr O'Neil's *model*"]
    assert plan.candidates[2].columns == ("age",) and plan.study.reference == "Dr O'Neil's *model*"
    tab.app.button(key="remove:added:copy:2").click()
    assert tab.run().space.asked["learners"] == ["logistic", "score column=old"] and not tab.space.asked["reference"]


def test_a_scores_card_says_so_and_a_copy_is_offered_terms_of_its_own_predictors(tab):
    tab.press("Add an existing score").set("selectbox", "Column of the existing score", "old")
    assert tab.find("selectbox", "Role of old").value == "score"
    assert "existing score" not in tab.find("selectbox", "Role of age").options
    tab.press("Add a learner with its own predictors").set("multiselect", "Its predictors", ["age", "marker"])
    assert ["age:marker"] in [each.options for each in tab.app.multiselect]


def test_grades_are_put_in_order_by_picking_them(tab):
    tab.press("Add an existing score").set("selectbox", "Column of the existing score", "grade")
    assert "does not give their order" in tab.html("notice")
    tab.set("multiselect", "Its categories, from the lowest risk up", ["low", "medium", "high"])
    assert tab.space.setup.plan().candidates[1].line == "score column=grade order=low,medium,high"


def test_a_saved_studys_lines_come_back_as_forms(tab):
    lines = [
        "score column=age direction=higher cut=60.5 name='Old age'",
        "logistic penalty=0",
        "only columns=marker,old | weka.classifiers.trees.J48 -C 0.1 -M 2 name=Tree",
    ]
    study = tab.space.setup.study().changed(learners=tuple(lines), reference="Tree")
    adopt(tab.space, study)
    assert list(tab.run().space.setup.plan().study.learners) == lines
    assert tab.space.choices["typed"] == "" and tab.space.asked["reference"] == "Tree"
