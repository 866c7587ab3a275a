import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import workbench as wb
from workbench.study.threshold import Rule, best_cut, parse_rule


@pytest.fixture
def scored():
    rng = np.random.default_rng(0)
    ill = rng.random(400) < 0.3
    return (1 / (1 + np.exp(-rng.normal(ill * 1.2 - 1)))).round(2), ill


@pytest.mark.parametrize("rule", [Rule("youden"), Rule("sensitivity", 0.9), Rule("specificity", 0.8)])
def test_a_rule_finds_the_best_point_of_scikit_learns_roc_curve(scored, rule):
    risk, ill = scored
    false, true, _ = roc_curve(ill, risk, drop_intermediate=False)
    called = risk >= best_cut(rule, risk, ill)
    sensitivity, specificity = called[ill].mean(), 1 - called[~ill].mean()
    if rule.kind == "youden":
        assert sensitivity + specificity - 1 == pytest.approx((true - false).max())
    elif rule.kind == "sensitivity":
        assert sensitivity >= 0.9
        assert specificity == pytest.approx(1 - false[true >= 0.9].min())
    else:
        assert specificity >= 0.8
        assert sensitivity == pytest.approx(true[1 - false >= 0.8].max())


def test_the_threshold_does_not_depend_on_the_test_rows(ward):
    def thresholds(test):
        return wb.compare(ward[:110], test=test, learners="logistic", threshold="youden").result.runs[0].thresholds

    assert thresholds(ward[110:]) == thresholds(ward[110:].assign(pulse=ward.pulse[110:] * -1))


def test_a_required_sensitivity_is_about_what_held_out_patients_get(ward):
    rows = wb.compare(ward, learners="logistic", threshold="sensitivity=90%").predictions()
    assert (rows.predicted == "ill")[rows.actual == "ill"].mean() == pytest.approx(0.9, abs=0.05)


def test_a_fixed_threshold_cuts_the_risks(ward):
    rows = wb.compare(ward, learners="logistic", threshold=0.2, repeats=1).predictions()
    assert list(rows.predicted == "ill") == list(rows.p_ill >= 0.2)


@pytest.mark.parametrize("text", ["", "1.5", "nan", "sensitivity", "recall=0.9", "youden=1", "sensitivity=90"])
def test_a_bad_rule_is_refused(text):
    with pytest.raises(wb.WorkbenchError, match=r"sensitivity=0\.9"):
        parse_rule(text)


@pytest.fixture
def strokes():
    rng = np.random.default_rng(3)
    age = rng.normal(60, 14, 1500).round()
    stroke = rng.random(1500) < 1 / (1 + np.exp(3.3 - (age - 60) / 14))
    return pd.DataFrame({"age": age, "outcome": np.where(stroke, "yes", "no")})


def rates(comparison, learner):
    scores = comparison.scores().set_index(["learner", "measure"])["value"]
    return scores[learner, "sensitivity"], scores[learner, "specificity"]


def test_a_rare_outcome_is_cut_at_its_share_of_each_training_set(strokes):
    comparison = wb.compare(strokes, learners=["logistic", "majority", "ZeroR", "Logistic"], repeats=1)
    rows = comparison.predictions().query("learner == 'logistic'")
    for fold, held_out in rows.groupby("fold"):
        share = (rows[rows.fold != fold].actual == "yes").mean()
        assert list(held_out.predicted == "yes") == list(held_out.p_yes >= share)
    assert min(rates(comparison, "logistic")) > 0.55
    assert rates(comparison, "majority") == rates(comparison, "ZeroR") == (0, 1)
    assert rates(comparison, "Logistic")[0] < 0.1


@pytest.mark.parametrize("method", ["weights", "oversample", "undersample"])
def test_a_balanced_learner_is_cut_at_the_share_that_its_risks_follow(strokes, method):
    comparison = wb.compare(strokes, learners=["logistic", "majority"], steps=f"balance method={method}", repeats=1)
    assert min(rates(comparison, "logistic")) > 0.55
    assert rates(comparison, "majority") == (0, 1)


def test_the_threshold_stays_at_a_half_where_asked_or_where_the_outcome_is_common(strokes, ward):
    assert wb.compare(ward, learners="logistic", repeats=1).result.study.threshold == "0.5"
    assert rates(wb.compare(strokes, learners="logistic", threshold=0.5), "logistic")[0] < 0.1
    assert wb.compare(strokes, learners="ZeroR", preset="weka").result.study.threshold == "0.5"


def test_a_model_of_a_rare_outcome_keeps_the_share_as_its_threshold(strokes):
    assert wb.train(strokes, "logistic").threshold == pytest.approx((strokes.outcome == "yes").mean())
