import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import workbench as wb
from workbench.errors import WorkbenchError

QUICK = {"target": "ill", "folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 3)), columns=["age", "crp", "news"])
    return frame.assign(ill=np.where(frame["news"] + rng.normal(size=90) > 0, "yes", "no"))


def test_a_dict_names_estimators_and_lines_and_a_saved_study_keeps_the_names(table, tmp_path):
    learners = {"Fisher's rule": LinearDiscriminantAnalysis(), "Ours": wb.estimator("logistic"), "Line": "naive-bayes"}
    result = wb.compare(table, learners=learners, reference="Fisher's rule", **QUICK)
    result.save(path := tmp_path / "named.wbstudy")
    opened = wb.open_study(path)
    assert [run.called for run in opened.result.runs] == list(learners)
    assert b"LinearDiscriminantAnalysis" in opened.report_bytes(".html")
    assert wb.train_from(result.result, table, "Ours").describe().startswith("Ours predicts")
    with pytest.raises(WorkbenchError, match="cannot be saved"):
        wb.train_from(result.result, table, "Fisher's rule")


@pytest.mark.parametrize(("name", "why"), [("", "from 1 to 60"), ("svm", "another kind"), ("a", "Two learners")])
def test_an_estimators_name_is_checked_like_any_other(table, name, why):
    with pytest.raises(WorkbenchError, match=why):
        wb.compare(table, learners=[(name, LinearDiscriminantAnalysis()), "logistic name=A"], **QUICK)


@pytest.mark.parametrize(
    ("learners", "ignore", "why"),
    [
        (["only columns=age | logistic splines=crp"], [], "crp, which is not among its own"),
        (["logistic interactions=age:news", "score column=news"], [], "news, which is an existing score"),
        (["logistic splines=crp"], ["crp"], "crp, which is left out"),
        (["logistic splines=crpp"], [], "Did you mean 'crp'"),
    ],
)
def test_a_term_for_a_column_that_the_learner_is_not_given_says_why(table, learners, ignore, why):
    with pytest.raises(WorkbenchError, match=why):
        wb.compare(table, learners=learners, ignore=ignore, **QUICK)
