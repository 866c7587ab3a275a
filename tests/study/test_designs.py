import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.study.planning import make_plan, make_study


def plan_of(table, **choices):
    dataset = wb.load(table)
    return make_plan(dataset, make_study(dataset, learners="majority", **choices))


def sides(plan, table):
    """The table's training and test rows of each fold."""
    rows = plan.cohort.rows
    return [(table.iloc[rows[f.training_rows(len(rows))]], table.iloc[rows[f.test]]) for f in plan.folds]


@pytest.fixture
def visits(ward):
    return ward.assign(who=np.arange(160) // 4, year=np.repeat(np.arange(2010, 2020), 16))


def test_each_row_is_held_out_once_a_repeat_and_classes_are_spread_evenly(ward):
    plan = plan_of(ward)
    assert plan.study.design == "kfold folds=10 repeats=5"
    held_out = [test for _, test in sides(plan, ward)]
    for start in range(0, 50, 10):
        assert sorted(pd.concat(held_out[start : start + 10]).index) == list(range(160))
    assert np.ptp([(test.outcome == "ill").sum() for test in held_out]) <= 1
    assert set(held_out[0].index) != set(held_out[10].index)


@pytest.mark.parametrize(("ill", "folds"), [(4, 4), (1, 2)])
def test_two_classes_get_no_more_folds_than_the_rarer_has_patients(ward, ill, folds):
    table = ward.assign(outcome=["ill"] * ill + ["well"] * (160 - ill))
    assert len(plan_of(table, repeats=1).folds) == folds


def test_a_thousand_rows_get_one_repeat(ward):
    table = ward[["outcome"]].sample(1000, replace=True, random_state=0)
    table["pulse"] = np.random.default_rng(0).normal(size=1000)
    assert plan_of(table).study.design == "kfold folds=10 repeats=1"


@pytest.mark.parametrize("design", ["kfold", "loo", "split", "site column=unit", "time column=year"])
def test_no_design_puts_a_patient_on_both_sides(visits, design):
    table = visits.assign(year=np.roll(visits.year, 2), unit=np.repeat(["a", "b", "c", "d"], [38, 40, 40, 42]))
    for train, test in sides(plan_of(table, design=design, group="who"), table):
        assert len(test)
        assert not set(train.who) & set(test.who)


def test_a_split_takes_its_share_of_each_class(ward):
    [(train, _)] = sides(plan_of(ward, design="split train=75"), ward)
    assert len(train) == 120
    assert abs((train.outcome == "ill").sum() - 0.75 * (ward.outcome == "ill").sum()) <= 1


def test_each_site_is_held_out_whole_and_is_no_predictor(ward):
    plan = plan_of(ward, design="site column=unit")
    assert {fold.name: set(test.unit) for fold, (_, test) in zip(plan.folds, sides(plan, ward), strict=True)} == {
        unit: {unit} for unit in ("clinic", "icu", "ward")
    }
    assert "unit" not in plan.cohort.sample.predictors.names


@pytest.mark.parametrize(("option", "first"), [("train=50", "2020-03-21"), ("start=2020-05-01", "2020-05-01")])
def test_later_patients_are_tested_on_earlier_ones(ward, option, first):
    table = ward.assign(seen=pd.date_range("2020-01-01", periods=160)[::-1])
    [(train, test)] = sides(plan_of(table, design=f"time column=seen {option}"), table)
    assert train.seen.max() < test.seen.min() == pd.Timestamp(first)
    assert len(train) + len(test) == 160


def test_later_rows_of_trained_patients_are_counted_as_left_out(visits):
    table = visits.assign(year=np.roll(visits.year, 2))
    result = wb.compare(table, design="time column=year start=2015", group="who", learners="majority").result
    assert result.exclusions[-1].rows == 4
    assert result.included_rows == 156


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"folds": 41, "group": "who"}, "41 folds need at least 41 patients, but there are 40"),
        ({"folds": 1}, "at least 2"),
        ({"design": "loo", "folds": 3}, "belong to cross-validation"),
        ({"design": "site"}, "needs the option column"),
        ({"design": "site column=unti"}, "Did you mean 'unit'"),
        ({"design": "site column=outcome"}, "outcome"),
        ({"design": "site column=temperature"}, "is missing in"),
        ({"design": "site column=hospital"}, "Site 'hospice' has only the class 'ill'"),
        ({"design": "time column=unit"}, "neither dates nor years"),
        ({"design": "time column=year start=2050"}, "test part has no rows"),
        ({"design": "split train=99.9"}, "test part has no rows"),
        ({"design": "external"}, "needs a test file"),
        ({"design": "kfld"}, "Did you mean 'kfold'"),
    ],
)
def test_a_design_that_cannot_work_is_explained_before_fitting(visits, choices, cause):
    table = visits.assign(hospital=np.where((visits.outcome == "ill") & (visits.index < 60), "hospice", "main"))
    with pytest.raises(wb.WorkbenchError, match=cause):
        plan_of(table, **choices)


def test_a_test_file_is_matched_by_name_and_its_rows_are_scored(ward):
    done = wb.compare(ward[:100], test=ward[100:].iloc[:, ::-1], learners="logistic").predictions()
    assert list(done.row) == list(range(1, 61))
    assert list(done.actual) == list(ward.outcome[100:])


def test_a_test_files_labels_stay_labels_where_they_look_like_numbers(ward, tmp_path):
    table = ward.replace({"icu": ">2", "ward": "2", "clinic": "none found"})
    short = table[100:].query("unit != 'none found'")
    short.to_csv(tmp_path / "test.csv", index=False)
    as_labels = wb.load(short.astype({"unit": "category"}))
    risks = [
        wb.compare(table[:100], test=test, learners="logistic").predictions().p_ill
        for test in (tmp_path / "test.csv", as_labels)
    ]
    np.testing.assert_allclose(*risks)


def test_a_test_file_that_lacks_a_column_is_refused(ward):
    with pytest.raises(wb.WorkbenchError, match="pulse"):
        wb.compare(ward[:100], test=ward[100:].drop(columns="pulse"))


@pytest.mark.parametrize(
    ("design", "preset"),
    [("split train=0.7", None), ("split train=0.7", "weka"), ("time column=pulse train=0.7", None)],
)
def test_a_share_given_for_a_percentage_is_refused(ward, design, preset):
    with pytest.raises(wb.WorkbenchError, match="write train=70"):
        wb.compare(ward, design=design, preset=preset)
