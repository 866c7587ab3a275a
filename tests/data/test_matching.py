import numpy as np
import pandas as pd
import pytest

from workbench.data.matching import match, positions, to_predictors
from workbench.data.read import from_frame
from workbench.data.sample import Column
from workbench.errors import WorkbenchError

COLUMNS = (Column("blood_sugar"), Column("ward", ("icu", "Day case")), Column("grade", ("1", "2")))
NEW = {"grade": [2.0, 1.0], "extra": ["x", "y"], "Ward ": ["day  case", "ICU"], "Blood Sugar": [5, 7]}


def matched(**changes):
    table = pd.DataFrame({name: values for name, values in (NEW | changes).items() if values is not None})
    return match(from_frame(table), COLUMNS)


def test_labels_keep_their_declared_order_and_numbers_are_spelled_plainly():
    table = pd.DataFrame({"a": pd.Categorical(["x", None], ["z", "x"]), "b": [10.0, 2.0], "c": [1.5, np.inf]})
    predictors = to_predictors(table, ["a", "b", "c"], ["b"])
    assert predictors.columns == (Column("a", ("z", "x")), Column("b", ("2", "10")), Column("c"))
    np.testing.assert_array_equal(predictors.values, [[1, 1, 1.5], [np.nan, 0, np.nan]])


def test_columns_and_labels_are_matched_by_name_across_case_spaces_and_number_forms():
    assert matched().predictors.values.tolist() == [[5, 1, 1], [7, 0, 0]]
    assert matched(grade=["2.0", "1"]).predictors.values.tolist() == [[5, 1, 1], [7, 0, 0]]


def test_labels_that_differ_only_in_case_stay_apart():
    assert positions(["OTHER", "Other", "other"], ["other", "Other"]).tolist() == [-1, 1, 0]


def test_an_unseen_label_is_missing_and_marked_but_an_empty_column_is_only_missing():
    found = matched(grade=[3, 1], **{"Ward ": [np.nan, np.nan], "Blood Sugar": pd.Categorical([None, None])})
    assert found.unseen.tolist() == [[False, False, True], [False, False, False]]
    assert np.isnan(found.predictors.values).tolist() == [[True, True, True], [True, True, False]]


def test_a_missing_column_is_named_with_its_likely_misspelling():
    with pytest.raises(WorkbenchError, match=r"lacks the column grade\. If 'grad' is grade"):
        matched(grade=None, grad=[1, 2])


def test_text_in_a_numeric_column_is_named_with_its_row():
    with pytest.raises(WorkbenchError, match="row 2: Blood Sugar is 'high', but it must be a number"):
        matched(**{"Blood Sugar": ["6", "high"]})


def test_a_number_is_not_taken_for_a_date():
    columns = (Column("seen", date=True),)
    assert match(from_frame(pd.DataFrame({"seen": ["1970-01-11"]})), columns).predictors.values.tolist() == [[10]]
    with pytest.raises(WorkbenchError, match="must be a date"):
        match(from_frame(pd.DataFrame({"seen": [2024]})), columns)


def test_an_initial_matches_its_word_only_where_it_can_mean_nothing_else():
    assert positions(["Male", "female."], ["F", "M"]).tolist() == [1, 0]
    assert positions(["y", "N"], ["No", "Unknown", "Yes"]).tolist() == [2, 0]
    assert positions(["Male", "m"], ["B", "M"]).tolist() == [-1, 1]
