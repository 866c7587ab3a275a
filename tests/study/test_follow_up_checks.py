import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.data.audit.invented import finding, gathered
from tests.followed import HORIZON, OUTCOME, dated, followed
from workbench.data.follow_up import CENSORED, COMPETING, EVENT
from workbench.study.designs import KFold
from workbench.study.gather import gather
from workbench.study.threshold import Rule, best_cut, default_rule


@pytest.fixture
def table():
    return followed()[0]


def asked(table, **choices):
    with pytest.raises(wb.Question) as caught:
        gathered(table, **choices)
    return caught.value


def test_the_event_counts_up_to_the_horizon_and_the_time_is_no_predictor(table):
    table.loc[:3, ["days", "status"]] = [[0, "died"], [0, "alive"], [HORIZON, "died"], [HORIZON, "alive"]]
    cohort = gathered(table, **OUTCOME)
    assert cohort.sample.y.tolist() == ((table.status == "died") & (table.days <= HORIZON)).tolist()
    assert cohort.sample.follow_up.known[:4].tolist() == [True, False, True, True]
    assert cohort.sample.predictors.names == ["marker", "noise"] and cohort.roles["days"] == "follow-up"
    assert cohort.outcome.by_when == " by 365 days" and cohort.study.censored == ("alive",)


def test_patients_who_end_a_trial_on_the_same_day_are_not_taken_for_one():
    rng = np.random.default_rng(0)
    died = rng.random(1200) < 0.1
    days = 2 * rng.integers(0, 200, 1200) + died  # visits and deaths seldom share a day
    table = pd.DataFrame({"marker": rng.normal(died), "days": days, "status": np.where(died, "died", "alive")})
    seen = wb.inspect(table, **OUTCOME)
    assert seen.question is None and seen.cohort.sample.groups is None


def test_two_dates_give_days_and_one_date_asks_for_the_other(table):
    choices = OUTCOME | {"follow_up": "last_seen"}
    [answer] = asked(dated(table), **choices).answers
    cohort = gathered(dated(table), **choices, **answer.choices())
    assert np.array_equal(cohort.sample.follow_up.time, table.days)
    assert cohort.sample.predictors.names == ["marker", "noise"] and not finding(cohort, "date")
    [swap] = asked(dated(table), **choices | {"follow_up": "enrolled", "follow_up_from": "last_seen"}).answers
    assert swap.choices() == {"follow_up": "last_seen", "follow_up_from": "enrolled"}


def test_a_third_value_is_asked_about_and_each_answer_counts_it_as_it_says():
    table = followed(competing=1 / 1500)[0]
    question, dataset = asked(table, **OUTCOME), wb.inspect(table).cohort.dataset
    assert "--competing transplant" in str(question)
    for answer, ending in zip(question.answers, (COMPETING, CENSORED, EVENT), strict=True):
        cohort = gather(dataset, wb.Study(source=dataset.source, **OUTCOME).remedied(answer))
        expected = table.status.map({"alive": CENSORED, "died": EVENT, "transplant": ending})
        assert cohort.sample.follow_up.event.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("name", "codes"), [("status", (1, 2)), ("censor", (0, 1)), ("CNSR", (0, 1)), ("alive", (0, 1))]
)
def test_which_code_is_the_event_is_never_guessed(table, name, codes):
    coded = table.drop(columns="status").assign(**{name: np.where(table.status == "died", *codes)})
    assert {each.positive for each in asked(coded, **OUTCOME | {"target": name}).answers} == set(map(str, codes))


def test_missing_times_are_left_out_and_counted(table):
    table.loc[:39, "days"] = np.nan
    cohort = gathered(table, **OUTCOME)
    assert [(each.reason, each.rows) for each in cohort.exclusions] == [("No follow-up time was recorded", 40)]
    assert finding(cohort, "no-time").level == "warning" and cohort.rows[0] == 40


def test_a_negative_time_is_placed_and_can_be_left_out(table):
    table.loc[6, "days"] = -3
    question = asked(table, **OUTCOME)
    assert "negative in 1 row; the first is row 7" in str(question)
    assert len(gathered(table, **OUTCOME, filters=question.answers[0].filters).sample) == len(table) - 1


@pytest.mark.parametrize(
    ("horizon", "said"),
    [
        (None, "By when"),
        (50_000, "no patient is still followed"),
        (0.5, "no patient has had the event"),
        (1500, "too few"),
    ],
)
def test_a_horizon_that_cannot_be_used_is_refused_with_one_that_can(table, horizon, said):
    table["days"] = table.days.where(table.days.rank() > len(table) - 5, table.days.clip(upper=1400))
    table.loc[table.days.idxmax(), "days"] = 1600
    question = asked(table, **OUTCOME | {"horizon": horizon})
    assert said in str(question) and question.answers[0].horizon == 365  # half have left by 600 log 2 = 416 days


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"filters": ("status = alive",)}, "no events"),
        ({"filters": ("status = alive",), "positive": "died"}, "no events"),
        ({"horizon": -1}, "above 0"),
        ({"follow_up": None}, "belong to follow-up"),
        ({"target": "days"}, "the time itself"),
        ({"target": "marker"}, "says how it ended"),
        ({"keep": ("days",)}, "cannot be a predictor"),
        ({"preset": "weka"}, "do not allow for censoring"),
        ({"competing": ("died",), "positive": "died"}, "two meanings"),
        ({"competing": ("moved",)}, "no value of status called 'moved'"),
        ({"follow_up_from": "noise"}, "two columns of dates"),
        ({"learners": ("only columns=days | svm",)}, "is the follow-up time"),
        ({"learners": ("score column=days",)}, "is the follow-up time"),
    ],
)
def test_choices_that_cannot_work_say_why(table, choices, said):
    with pytest.raises(wb.WorkbenchError, match=said):
        gathered(table, **OUTCOME | choices)


def test_the_default_threshold_goes_by_the_risk_and_not_by_the_events_that_were_seen():
    table, truth = followed(4000, leaving=1 / 200)
    sample = gathered(table, **OUTCOME).sample
    assert sample.y.mean() < 0.3 < truth.mean() == pytest.approx(sample.share(1), abs=0.03)
    assert default_rule(sample) == Rule("fixed")


def test_a_rule_for_the_threshold_counts_weights_as_copies():
    rng = np.random.default_rng(0)
    risk, copies = rng.random(200), rng.integers(1, 4, 200)
    ill = rng.random(200) < risk
    for rule in (Rule("youden"), Rule("sensitivity", 0.8), Rule("specificity", 0.8)):
        assert best_cut(rule, risk, ill, 1.0 * copies) == best_cut(rule, risk.repeat(copies), ill.repeat(copies))


def test_folds_share_out_the_events_and_a_lone_censored_patient_costs_none():
    table = followed(leaving=1e-9)[0]
    table.loc[0, ["days", "status"]] = [5, "alive"]
    cohort = gathered(table, **OUTCOME)
    folds = KFold(repeats=1).settled(cohort).split(cohort)
    assert len(folds) == 10 and np.ptp([cohort.sample.y[fold.test].sum() for fold in folds]) <= 1


def test_selection_does_not_take_the_censored_for_well(table):
    cohort = gathered(table, **OUTCOME)
    early, rng = ~cohort.sample.follow_up.known, np.random.default_rng(7)
    table["noise"] = np.where(early, 9, rng.normal(size=len(table)))  # it only marks who left
    table["marker"] += rng.normal(0, 1.5, len(table))
    seen = table.drop(columns="days").assign(status=cohort.sample.y)
    assert list(wb.preview(seen, "select k=1", target="status").after()) == ["noise"]
    assert list(wb.preview(table, "select k=1", **OUTCOME).after()) == ["marker"]


@pytest.mark.parametrize(
    "step", ["balance", "SMOTE", "weka.filters.supervised.attribute.Discretize", "umap supervision=0.5"]
)
def test_a_step_that_needs_classes_is_refused(table, step):
    with pytest.raises(wb.WorkbenchError, match="left before the horizon"):
        wb.preview(table, step, **OUTCOME)


def test_a_map_tells_the_censored_from_the_well_and_is_not_supervised(table):
    drawn = wb.map(table, "pca", **OUTCOME).vectors.outcome
    early = (table.status == "alive") & (table.days < HORIZON)
    assert (drawn == "censored early").tolist() == early.tolist()
    with pytest.raises(wb.WorkbenchError, match="left before the horizon"):
        wb.map(table, "umap supervision=0.5", **OUTCOME)


def test_inspect_counts_each_state():
    table = followed(competing=1 / 1500)[0]
    summary = wb.inspect(table, **OUTCOME, competing="transplant").summary()
    ended = table.status.where((table.days < HORIZON) | (table.days.eq(HORIZON) & table.status.ne("alive")), "followed")
    assert summary["labels"] == ["no event", "died", "competing event", "censored early"]
    assert summary["counts"] == pd.Series(ended).value_counts()[["followed", "died", "transplant", "alive"]].tolist()
