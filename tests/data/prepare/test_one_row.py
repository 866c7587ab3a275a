import io

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.errors import Question

VISITS = """id,visit,enrolled,seen,sbp,died
007,V10,2024-01-05,2024-09-01,150,yes
007,V2,2024-01-05,2024-01-02,,no
7,V2,2024-02-05,2024-02-01,120,no
7,V3,2024-02-05,2024-03-01,130,no
,V2,2024-02-05,2024-02-01,110,no
,V2,2024-02-05,2024-02-01,115,no
"""


def folded(line):
    return wb.load(pd.read_csv(io.StringIO(VISITS), dtype=str), one_row=line)


def codes(dataset):
    return {finding.code for finding in dataset.findings}


def test_the_first_visit_is_not_filled_from_later_ones_unless_that_is_asked():
    dataset = folded("on=id take=first order=visit")
    np.testing.assert_array_equal(dataset.frame["sbp"], [np.nan, 120, 110, 115])
    assert dataset.frame["id"].tolist()[:2] == ["007", "7"] and {"gaps-kept", "no-key"} <= codes(dataset)
    assert (dataset.source.changes[0].rows_before, dataset.source.changes[0].rows_after) == (6, 4)
    assert folded("on=id take=first order=visit gaps=skip").frame["sbp"][0] == 150


def test_until_bears_on_predictors_but_not_on_the_outcome():
    table = folded("on=id take=last until=enrolled outcome=died").frame
    np.testing.assert_array_equal(table["sbp"], [np.nan, 120, 110, 115])
    assert table["died"].tolist() == ["yes", "no", "no", "no"] and table["enrolled"].notna().all()
    assert "later-rows" in codes(folded("on=id take=mean"))


def test_what_to_take_and_whose_rows_are_asked_for():
    with pytest.raises(Question, match="take=first"):
        folded("on=id")
    with pytest.raises(Question, match="on=id"):
        folded("take=first")


def visits():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"patient_id": np.repeat(range(60), 3), "visit": [2, 1, 3] * 60, "sbp": rng.normal(130, 9, 180)}
    )
    return table.assign(died=np.where((table["visit"] == 3) & (table["patient_id"] % 2 == 0), "yes", "no"))


def test_an_outcome_that_changes_between_visits_is_asked_about():
    dataset = wb.load(visits(), one_row="on=patient_id take=first order=visit")
    with pytest.raises(Question, match=r"The outcome died is not the same.*outcome=died") as asked:
        wb.compare(dataset, target="died", learners=["majority"])
    answered = {each.label: wb.load(visits(), **dict(each.reading)) for each in asked.value.answers}
    assert [(each.frame["died"] == "yes").sum() for each in answered.values()] == [30, 0, 30]
    result = wb.compare(answered["Yes, if any row says so"], target="died", learners=["majority"], repeats=1)
    assert "whether there was any for died" in result.methods()


def test_the_audit_offers_one_row_for_repeated_visits():
    found = next(each for each in wb.inspect(visits(), target="died").findings if each.code == "patients")
    assert dict(found.remedy.reading) == {"one_row": "on=patient_id take=first order=visit"}


def test_the_number_of_the_last_visit_is_no_predictor():
    dataset = wb.load(visits().drop(index=range(1, 90, 3)), one_row="on=patient_id take=last order=visit outcome=died")
    assert dataset.codebook.entry("visit").is_later


def test_a_long_table_of_its_own_gets_a_column_a_test():
    table = pd.DataFrame({"id": [1, 1, 2], "sex": ["f", "f", "m"], "test": ["na", "k", "k"], "value": [140, 4.5, 3.5]})
    wide = wb.load(table.replace("na", "sodium"), one_row="on=id").frame
    assert list(wide) == ["id", "sex", "k", "sodium"] and wide["k"].tolist() == [4.5, 3.5]
