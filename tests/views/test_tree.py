"""A tree's picture in a report."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.explain.tree import with_few_hidden
from workbench.views.catalogue import parse_view

QUICK = {"folds": 2, "repeats": 1}


def test_no_small_count_can_be_had_by_subtraction():
    # 100 is 60 and 40; 60 is 58 and 2; 40 is 33, 4, 3 and 0.
    rows = [100.0, 60, 40, 58, 2, 33, 4, 3, 0]
    table = pd.DataFrame({"node": range(9), "parent": [-1, 0, 0, 1, 1, 2, 2, 2, 2], "rows": rows, "value": 0.5})
    hidden = with_few_hidden(table)
    assert np.flatnonzero(hidden["rows"].isna()).tolist() == [0, 1, 4, 6, 7]
    assert np.flatnonzero(hidden["value"].isna()).tolist() == [0, 1, 4, 6, 7, 8]


@pytest.mark.parametrize(
    "choices",
    [
        {"learners": "J48 -U -J -O -M 1"},
        {"learners": "FilteredClassifier -F Resample -W RandomTree", "target": "unit"},
        {"learners": "tree depth=6 leaf=1", "target": "pulse"},
    ],
    ids=["two classes", "many classes", "a number"],
)
def test_small_leaves_are_whole_on_the_screen_and_hidden_in_the_saved_report(ward, tmp_path, choices):
    comparison, view = wb.compare(ward, **QUICK, **choices), parse_view("tree depth=6")
    comparison.add_to_report(view)
    comparison.save(tmp_path / "a.wbstudy")
    opened = wb.open_study(tmp_path / "a.wbstudy")
    whole, kept = (each.show(view, own_screen=True).table for each in (comparison, opened))
    small = whole["rows"].between(0, 5, inclusive="neither")
    assert small.any() and kept.loc[small, ["rows", "value"]].isna().all(axis=None)
    assert kept[["answer", "called"]].equals(whole[["answer", "called"]])
    assert (kept["rows"] == whole["rows"])[whole["leaf"] & ~small].all()
    assert "n &lt; 5" in opened.show(view).to_bytes("svg").decode()
    assert "The tree of" in opened.report_bytes(".html").decode()


def test_it_is_the_tree_of_inside_a_model(ward):
    comparison = wb.compare(ward, learners=["logistic", "REPTree", "J48"], **QUICK)
    drawn = comparison.show(parse_view("tree learner=J48 depth=20"), own_screen=True).table
    inside = wb.inside(ward, "J48").tree().table
    pd.testing.assert_frame_equal(drawn[list(inside)], inside)


def test_a_label_that_one_patient_has_is_not_kept(ward):
    ward["outcome"] = np.where(ward["unit"] == "icu", "ill", "well")
    ward.loc[3, "unit"] = "Smith's room"
    comparison = wb.compare(ward, preset="weka", learners="J48", folds=2)
    assert "Smith" not in comparison.view("tree").to_string()
    assert "Smith" in comparison.show(parse_view("tree"), own_screen=True).table.to_string()


@pytest.mark.parametrize("learner", ["logistic", "RandomForest -I 2", "Bagging -I 2"])
def test_it_is_not_offered_without_one_tree(ward, learner):
    comparison = wb.compare(ward, learners=learner, **QUICK)
    assert "tree" not in [kind.name for kind in comparison.views()]
    with pytest.raises(wb.WorkbenchError, match="one tree"):
        comparison.view("tree")
