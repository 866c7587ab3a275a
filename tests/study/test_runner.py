import numpy as np
import pytest

import workbench as wb
from workbench.learners.logistic import Logistic
from workbench.learners.svm import Svm

QUICK = {"folds": 3, "repeats": 2}


def risks(comparison):
    return {run.name: run.values.tolist() for run in comparison.result.runs}


def test_the_seed_fixes_the_result_whatever_the_cores(ward):
    one = risks(wb.compare(ward, jobs=1, **QUICK))
    assert one == risks(wb.compare(ward, jobs=3, **QUICK)) == risks(wb.compare(ward, jobs=16, **QUICK))
    assert one["mlp"] != risks(wb.compare(ward, seed=2, **QUICK))["mlp"]


def test_a_learner_does_not_depend_on_its_company(ward):
    assert risks(wb.compare(ward, learners="rbf", **QUICK))["rbf"] == risks(wb.compare(ward, **QUICK))["rbf"]


def test_no_test_row_informs_the_prediction_of_another(ward):
    def first_ten(test):
        return np.array([run.values[:10] for run in wb.compare(ward[:120], test=test, steps="select k=2").result.runs])

    wild = ward[120:].copy()
    wild.iloc[10:, :2] = 1e4 + np.arange(60).reshape(30, 2)
    np.testing.assert_allclose(first_ten(ward[120:]), first_ten(wild), atol=1e-6)


def test_rows_with_no_outcome_are_left_out_and_counted(ward):
    ward.loc[[0, 5], "outcome"] = None
    done = wb.compare(ward, learners="majority", repeats=1)
    assert sorted(done.predictions().row) == [n for n in range(1, 161) if n not in (1, 6)]
    assert [exclusion.rows for exclusion in done.result.exclusions] == [2]


def test_a_learner_that_fails_is_shown_as_failed_and_the_others_go_on(ward, monkeypatch):
    monkeypatch.setattr(Svm, "fit", lambda *_: 1 / 0)
    result = wb.compare(ward, learners=["svm", "logistic"], **QUICK).result
    assert [run.name for run in result.runs] == ["logistic"]
    assert [(failure.name, "division by zero" in failure.reason) for failure in result.failures] == [("svm", True)]
    with pytest.raises(wb.WorkbenchError, match="No learner could be fitted"):
        wb.compare(ward, learners="svm", **QUICK)


def test_the_first_repeat_is_handed_over_as_soon_as_it_is_done(ward):
    seen = []
    whole = wb.compare(ward, learners="logistic", jobs=1, watch=seen.append, **QUICK).result
    assert [(each.done, each.total, bool(each.first_repeat)) for each in seen] == [(n, 6, n == 3) for n in range(1, 7)]
    early = seen[2].first_repeat
    assert early.partial and not whole.partial
    assert early.runs[0].values.tolist() == whole.runs[0].values[:160].tolist()


def test_adding_a_learner_reuses_the_others(ward, monkeypatch):
    earlier = wb.compare(ward, learners="logistic", **QUICK)
    fresh = wb.compare(ward, learners=["rbf", "logistic"], **QUICK)
    monkeypatch.setattr(Logistic, "fit", lambda *_: 1 / 0)
    assert risks(wb.compare(ward, learners=["rbf", "logistic"], reuse=earlier, **QUICK)) == risks(fresh)


@pytest.mark.parametrize("change", [{"seed": 2}, {"ignore": "unit"}, {"steps": "log columns=pulse"}, {"folds": 4}])
def test_nothing_is_reused_from_another_study(ward, change):
    earlier = wb.compare(ward, learners="logistic", **QUICK)
    choices = {"learners": "logistic", **QUICK, **change}
    assert risks(wb.compare(ward, reuse=earlier, **choices)) == risks(wb.compare(ward, **choices)) != risks(earlier)


def test_nothing_is_reused_from_another_table(ward):
    earlier = wb.compare(ward, learners="logistic", **QUICK)
    ward.loc[80, "pulse"] += 9
    assert risks(wb.compare(ward, learners="logistic", reuse=earlier, **QUICK)) != risks(earlier)


def test_a_learner_runs_with_and_without_a_step_on_the_same_folds(ward):
    both = risks(wb.compare(ward, learners=["logistic", "select k=1 | logistic"], **QUICK))
    assert both["logistic"] == risks(wb.compare(ward, learners="logistic", **QUICK))["logistic"]
    shared = risks(wb.compare(ward, learners="logistic", steps="select k=1", **QUICK))
    assert both["select k=1 | logistic"] == shared["logistic"] != both["logistic"]
