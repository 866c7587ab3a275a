"""What every learner of an event by a horizon must do, on cohorts whose true risks are known."""

from dataclasses import replace

import numpy as np
import pytest

from tests.learners.test_every_learner import BLIND, KINDS, is_plain, predictions
from workbench.data.follow_up import FollowUp
from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.abilities import FOLLOW_UP
from workbench.learners.framing import around_horizon
from workbench.learners.score import EnteredScore
from workbench.learners.training import Training
from workbench.study.lines import parse_candidate, parse_step

ABLE = [name for name, kind in KINDS.items() if kind.abilities.outcomes & FOLLOW_UP]
FLAGSHIPS = ["svm", "mlp", "rbf", "cox"]
every = pytest.mark.parametrize("name", ABLE)


def followed(x, time, event, horizon=1.0, **fields):
    follow_up = FollowUp(np.asarray(time, float), np.asarray(event), horizon)
    columns = tuple(Column(f"x{at}") for at in range(x.shape[1]))
    return Sample(Predictors(x, columns), follow_up.case.astype(np.intp), 2, follow_up=follow_up, **fields)


def cohort(rows, competing=1e-9, seed=0):
    """Over 40% leave before the horizon. It comes with each patient's true risk."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    hazard = np.exp(x @ [0.9, -0.5, 0]) / 2
    times = rng.exponential(size=(3, rows)) / [np.ones(rows), hazard, np.full(rows, competing)]
    truth = hazard / (hazard + competing) * -np.expm1(-hazard - competing)
    return followed(x, times.min(axis=0), times.argmin(axis=0)), truth


def risks(line, sample, predictors=None, steps=()):
    return predictions(parse_candidate(line).learner, sample, predictors, steps)[:, 1]


@every
@pytest.mark.parametrize("competing", [1e-9, 0.7])
def test_risks_are_right_on_average_although_many_leave(name, competing):
    (sample, _), (new, truth) = cohort(2000, competing), cohort(2000, competing, seed=1)
    found = risks(name, sample, new.predictors)
    assert truth.mean() - sample.y.mean() > 0.07
    assert found.mean() == pytest.approx(truth.mean(), abs=0.035)
    if name not in BLIND:
        assert np.abs(found - truth).mean() < (0.06 if name in FLAGSHIPS else 0.14)


@pytest.mark.parametrize("line", ["svm", "rbf", "cox", "logistic penalty=1/1000"])
def test_a_large_cohort_is_calibrated_on_a_sample_of_it(line, monkeypatch):
    monkeypatch.setattr("workbench.learners.rows.MOST_TUNING_ROWS", 1500)
    monkeypatch.setattr("workbench.learners.svm.MOST_EXACT_ROWS", 1000)
    sample, truth = cohort(4000)
    assert np.abs(risks(line, sample) - truth).mean() < 0.04


@every
def test_follow_up_that_ends_before_the_horizon_gives_the_risk_by_its_end(name):
    sample, _ = cohort(500)
    time, event = sample.follow_up.time, sample.follow_up.event
    short = followed(sample.predictors.values, np.minimum(time, 0.5), event * (time < 0.5))
    by_then = -np.expm1(-np.exp(sample.predictors.values @ [0.9, -0.5, 0]) / 4)
    assert risks(name, short).mean() == pytest.approx(by_then.mean(), abs=0.06)


@every
@pytest.mark.parametrize(
    ("time", "event", "most"),
    [
        ([0, 0, 0, 1, 1, 1, 2, 2], [1, 0, 2, 1, 0, 1, 0, 1], 1),
        ([0.2, 0.5, 2, 3, 4, 5, 6, 7], [0, 0, 1, 1, 0, 0, 1, 0], 0.1),
        ([0.5] * 8, [0] * 8, 0.1),
        ([0] * 8, [1, 0] * 4, 1),
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], [0, 0, 0, 0, 0, 0, 1, 0], 1),
        ([0.5, 3], [1, 0], 1),
    ],
)
def test_it_survives_ties_a_time_of_0_and_few_events(name, time, event, most):
    assert risks(name, followed(np.random.default_rng(0).normal(size=(len(time), 2)), time, event)).max() <= most


@pytest.mark.parametrize("line", [*FLAGSHIPS, "cox penalty=0", "cox shrinkage=lasso", "kaplan-meier"])
def test_rows_of_no_weight_have_no_say(line):
    sample = replace(cohort(150, 0.5)[0], weights=np.resize([0, 0.5, 1.5], 150))
    without = sample.take(np.flatnonzero(sample.weights))
    np.testing.assert_allclose(risks(line, sample), risks(line, without, sample.predictors), atol=1e-7)


@pytest.mark.parametrize("line", [*FLAGSHIPS, "cox shrinkage=elastic-net"])
@pytest.mark.parametrize("steps", [(), (parse_step("select k=10"),)])
def test_a_wide_table_of_noise_does_not_make_it_confident(line, steps):
    noise = np.random.default_rng(5).normal(size=(400, 300))
    follow_up = cohort(100)[0].follow_up
    sample = followed(noise[:100], follow_up.time, follow_up.event)
    assert risks(line, sample, replace(sample.predictors, values=noise[100:]), steps).std() < 0.15


@pytest.mark.parametrize("line", [*FLAGSHIPS, "cox penalty=0"])
def test_with_no_usable_column_it_predicts_about_the_observed_risk(line):
    follow_up = cohort(200)[0].follow_up
    sample = followed(np.ones((200, 2)), follow_up.time, follow_up.event)
    np.testing.assert_allclose(risks(line, sample), risks("kaplan-meier", sample), atol=0.05)


@every
def test_it_can_be_saved_and_says_what_it_did_about_censoring(name):
    learner, sample = KINDS[name](), cohort(80, 0.5)[0]
    assert is_plain(learner.fit(Training(sample)))
    assert any(word in learner.account(80, sample.response) for word in ("censoring", "Efron", "Aalen"))
    assert "censoring" not in learner.account(80, sample.as_classes().response)


def test_learners_that_share_a_fold_do_not_change_each_other():
    sample = cohort(150)[0]
    shared = Training(sample)
    for name in ("logistic", "svm", "cox", "tree", "rbf", "mlp"):
        np.testing.assert_array_equal(
            KINDS[name]().fit(shared).predict(sample.predictors)[:, 1], risks(name, sample), name
        )


def test_an_existing_score_is_calibrated_to_the_true_risk():
    sample, truth = cohort(3000)
    points = np.log(truth / (1 - truth))[:, None] * 7 + 3
    sample = replace(sample, predictors=Predictors(points, (Column("points"),)))
    score = EnteredScore(column="points", scale="points", direction="higher", calibrate=True, sides=(0, 1))
    assert np.abs(predictions(score, sample)[:, 1] - truth).mean() < 0.025


def test_an_earlier_event_and_a_longer_time_without_one_count_for_more():
    time = np.geomspace(0.3, 3.3, 40)
    framed = around_horizon(followed(np.zeros((40, 1)), time, np.ones(40, int)))
    assert framed.y.tolist() == sorted(framed.y, reverse=True)
    assert (np.diff(framed.weights * (2 * framed.y - 1)) <= 1e-12).all()
    assert framed.weights[[0, -1]].min() > 5 * framed.weights.min() > 0
