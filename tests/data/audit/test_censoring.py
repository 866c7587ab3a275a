import numpy as np
import pytest

import workbench as wb
from tests.data.audit.invented import finding, gathered
from tests.followed import HORIZON, OUTCOME, dated, followed
from workbench.study.gather import gather


@pytest.fixture
def table():
    return followed()[0]


def early(table, limit=HORIZON):
    alive = table[table.status == "alive"]
    return f"{(alive.days < limit).sum()} of the {len(alive)} patients with no event were last seen before {limit} days"


def remedied(cohort, found):
    return gather(cohort.dataset, cohort.study.remedied(found.remedy))


def alarms(cohort):
    return [each for each in cohort.findings if each.level in ("warning", "inflates")]


def test_the_first_remedy_for_follow_up_time_is_a_horizon(table):
    found = finding(cohort := gathered(table), "follow-up")
    assert [each.label for each in found.remedies] == [
        "Predict the risk by 365 days (outcome: status)",
        "Leave out days",
    ]
    assert early(table) in found.text and not alarms(remedied(cohort, found))


def test_leaving_the_time_out_keeps_a_warning(table):
    found = finding(cohort := gathered(table, ignore=("days",)), "censored-early")
    assert found.level == "warning" and early(table) in found.seen
    assert remedied(cohort, found).study.ignore == ()


@pytest.mark.parametrize(
    ("derive", "choices"),
    [((), {"target": "days", "cut": 200}), ("soon = status = 'died' and days <= 200", {"target": "soon"})],
)
def test_so_does_cutting_it(table, tmp_path, derive, choices):
    table.to_csv(path := tmp_path / "cohort.csv", index=False)
    found = finding(cohort := gathered(wb.load(path, derive=derive), **choices), "censored-early")
    assert early(table, 200) in found.seen
    mended = remedied(cohort, found)
    assert (mended.study.target, mended.study.horizon) == ("status", 200)
    assert mended.sample.predictors.names == ["marker", "noise"]


def test_follow_up_is_found_between_two_dates(table):
    born = dated(table).assign(born=lambda each: each.enrolled - np.timedelta64(20_000, "D"))
    found = finding(cohort := gathered(born, target="status"), "censored-early")
    assert early(table) in found.seen
    assert np.array_equal(remedied(cohort, found).sample.follow_up.time, table.days)


def test_there_is_no_warning_where_nobody_is_lost(table):
    whole = followed(leaving=1e-9)[0]
    whole.loc[whole.days > 400, ["days", "status"]] = [400, "alive"]
    assert not finding(gathered(whole, ignore=("days",)), "censored-early")
    assert not finding(gathered(table.rename(columns={"days": "icu days"}), ignore=("icu days",)), "censored-early")
    other = table.assign(smoker=np.where(table.marker > 0, "yes", "no"))
    assert not finding(gathered(other, target="smoker", ignore=("days", "status", "marker")), "censored-early")


LEAKS = {
    "of any event": lambda table: np.where(table.status == "died", "certified", "none"),
    "of the horizon": lambda table: 1 * ((table.status == "died") & (table.days <= HORIZON)),
    "of any ending": lambda table: 1 * (table.status != "alive"),
    "of the time": lambda table: (table.days / 30.4).round(1),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_column_that_knows_how_follow_up_ended_is_found(leak):
    table = followed(competing=1 / 900)[0]
    choices = OUTCOME | {"competing": ("transplant",)}
    assert not alarms(gathered(table, **choices))
    assert [each.columns for each in alarms(gathered(table.assign(x=LEAKS[leak](table)), **choices))] == [("x",)]


def test_several_rows_of_a_patient_and_a_code_for_a_missing_time_are_doubted(table):
    assert finding(gathered(table.assign(patient_id=np.arange(400) // 2), **OUTCOME), "several-follow-ups")
    assert not finding(gathered(table.assign(patient_id=np.arange(400)), **OUTCOME), "several-follow-ups")
    table.loc[:9, "days"] = 99999
    assert finding(gathered(table, **OUTCOME), "time-codes").remedy.filters == ("days not in 99999",)


def test_a_horizon_that_few_reach_is_doubted():
    found = finding(gathered(followed(3000)[0], **OUTCOME | {"horizon": 1300}), "long-horizon")
    assert found.level == "warning" and found.remedy.horizon == HORIZON


def test_beside_a_column_of_deaths_the_time_belongs_to_the_outcome_that_it_goes_with():
    rng, table = np.random.default_rng(0), followed(hazard=1 / 1500, leaving=0)[0]
    closing = rng.integers(500, 1500, len(table))
    table = table.assign(days=np.minimum(table.days, closing), status=table.status.where(table.days < closing, "alive"))
    table = table.assign(mace=1 * (table.status == "died"), smoker=rng.integers(2, size=len(table)))
    table = table.assign(death=table.mace * rng.integers(2, size=len(table))).drop(columns="status")
    assert finding(gathered(table, target="mace"), "follow-up").remedy.follow_up == "days"
    assert not any(each.horizon for found in gathered(table, target="smoker").findings for each in found.remedies)
