import html
import json
import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import workbench as wb
from tests.followed import HORIZON, OUTCOME, dated, followed
from workbench.api.validation import choices_in

QUICK = OUTCOME | {"learners": ["cox", "kaplan-meier"], "repeats": 1, "folds": 5}
DATES = OUTCOME | {"follow_up": "last_seen", "follow_up_from": "enrolled"}


@cache
def compared():
    return wb.compare(followed(competing=1 / 1500)[0], competing="transplant", **QUICK)


@cache
def trained(learner="cox"):
    return wb.open_model(wb.train(followed(1500)[0], learner, folds=3, **OUTCOME).to_bytes())


def observed(table):
    curve = SurvfuncRight(table.days, table.status == "died")
    return 1 - curve.surv_prob[curve.surv_times <= HORIZON][-1]


def test_held_out_predictions_have_every_row_with_its_state_and_time():
    table = followed(competing=1 / 1500)[0]
    found = compared().predictions().query("learner == 'cox'")
    assert found.time.tolist() == table.days.tolist() and found.p_died.between(0, 1).all()
    assert (
        found.ending.tolist() == table.status.map({"alive": "censored", "died": "event"}).fillna("competing").tolist()
    )
    assert (found.actual == "censored early").tolist() == ((table.status == "alive") & (table.days < HORIZON)).tolist()


@pytest.mark.parametrize("design", ["loo", "split", "site column=centre", "time column=year"])
def test_every_design_scores_and_reports(design):
    table = followed(120 if design == "loo" else 600)[0]
    table = table.assign(centre=np.resize(list("abc"), len(table)), year=2000 + np.arange(len(table)) % 10)
    # One centre closes early, so that none of its patients reaches the horizon.
    table.loc[(table.centre == "c") & (table.days > 100), ["days", "status"]] = [100, "alive"]
    learners = ["only columns=marker | cox penalty=0", "kaplan-meier"]
    comparison = wb.compare(table, design=design, learners=learners, **OUTCOME)
    scores = comparison.summary()["learners"][0]["scores"]
    assert scores["accuracy" if design == "loo" else "auc"]["value"] > 0.55 and not comparison.result.failures
    assert b"censored before then" in comparison.report_bytes(".html", sections=["answer", "data", "methods", "tripod"])


def test_a_split_whose_later_patients_do_not_reach_the_horizon_is_refused():
    table = followed()[0].assign(year=2000 + np.arange(400) // 40)
    table.loc[(table.year > 2005) & (table.days > 100), ["days", "status"]] = [100, "alive"]
    with pytest.raises(wb.WorkbenchError, match="In the test part, no patient is still followed at 365 days"):
        wb.compare(table, design="time column=year", learners="cox", **OUTCOME)


def test_a_test_file_is_read_in_the_same_way():
    other = followed(seed=1)[0].rename(columns=str.upper)
    found = wb.compare(followed()[0], test=other, learners="cox", **OUTCOME).predictions()
    assert found.time.tolist() == other.DAYS.tolist()
    with pytest.raises(wb.WorkbenchError, match="values that no training row has: moved"):
        wb.compare(followed()[0], test=other.replace("alive", "moved"), learners="cox", **OUTCOME)
    with pytest.raises(wb.WorkbenchError, match="no patient is still followed at 365 days"):
        wb.compare(followed()[0], test=other.assign(DAYS=other.DAYS / 30), learners="cox", **OUTCOME)


def test_a_saved_study_opens_whole(tmp_path):
    compared().save(path := tmp_path / "a.wbstudy")
    opened = wb.open_study(path)
    pd.testing.assert_frame_equal(opened.predictions(), compared().predictions())
    assert opened.summary() == compared().summary()


def test_the_offered_command_gives_the_same_scores(cli, tmp_path):
    dated(followed(competing=1 / 1500)[0]).to_csv(path := tmp_path / "cohort.csv", index=False)
    timing = {"follow_up": "last_seen", "follow_up_from": "enrolled", "competing": "transplant"}
    command = wb.compare(path, **QUICK | timing).command_line()
    again = json.loads(cli(*shlex.split(command)[1:], "--json")[1])
    assert [each["scores"] for each in again["learners"]] == [
        each["scores"] for each in compared().summary()["learners"]
    ]


def test_the_report_says_how_each_patient_counted():
    table, text = followed(competing=1 / 1500)[0], compared().methods()
    early = ((table.status == "alive") & (table.days < HORIZON)).sum()
    assert f"{early} ({early / 400:.1%}) censored before then" in text
    assert "'alive' as censoring, and 'transplant' as a competing event" in text and "Graf E" in text
    plain = followed()[0]
    assert f"risk by 365 days was {observed(plain):.1%}" in wb.compare(plain, **QUICK).methods()


def test_what_ignores_censoring_is_refused():
    with pytest.raises(wb.WorkbenchError, match="does not allow for censoring"):
        compared().weka_text()
    with pytest.raises(wb.WorkbenchError, match="does not allow for censoring"):
        wb.compare(followed()[0], learners="J48", **OUTCOME)
    with pytest.raises(wb.WorkbenchError, match="--follow-up"):
        wb.compare(followed()[0], learners="cox")


def test_a_saved_model_gives_the_true_risks_without_any_follow_up():
    table, truth = followed(seed=1)
    found = trained().predict(table[["marker", "noise"]])
    assert np.abs(found.p_died - truth).mean() < 0.03
    assert "by 365 days" in trained().in_words(found) and "by 365 days" in trained().describe()


def test_a_validation_allows_for_censoring_and_takes_other_columns():
    table = followed(3000, seed=2, hazard=1 / 400)[0]
    expected = observed(table) / trained().predict(table).p_died.mean()
    renamed = dated(table).replace("alive", "lost")
    with pytest.raises(wb.WorkbenchError, match="use --follow-up"):
        wb.validate(trained(), renamed)
    found = wb.validate(
        trained(), renamed, follow_up="last_seen", follow_up_from="enrolled", merge={"lost": "censored"}
    )
    assert found.summary()["learners"][0]["scores"]["oe_ratio"]["value"] == pytest.approx(expected)
    assert b"by 365 days" in trained().report_bytes(".html", [found])


def test_a_cohort_whose_times_are_in_another_unit_is_doubted():
    table = followed(20_000, seed=3)[0]
    with pytest.raises(wb.Question, match=r"days \(its median is"):
        wb.validate(trained(), table.assign(days=table.days * 24))
    with pytest.raises(wb.WorkbenchError, match="is in months here, but the horizon is in days"):
        wb.validate(trained(), table.rename(columns={"days": "months"}), follow_up="months")


@pytest.mark.parametrize("learner", ["cox", "rbf"])
def test_recalibration_finds_the_new_cohorts_risks(learner):
    table, truth = followed(4000, seed=4, hazard=1 / 300)
    model = trained(learner)
    validation = wb.validate(model, table)
    updated = wb.open_model(wb.recalibrate(model, validation).to_bytes())
    before, after = (each.predict(table).p_died for each in (model, updated))
    assert np.abs(after - truth).mean() < 0.04 < 0.15 < np.abs(before - truth).mean()
    assert after.mean() == pytest.approx(observed(table), abs=0.01)
    assert updated.report_bytes(".html")


def test_several_tables_take_follow_up():
    tables = [followed(seed=seed)[0] for seed in (0, 1)]
    done = wb.experiment(tables, **QUICK)
    assert (done.scores().query("learner == 'cox'").value > 0.6).all() and b"by 365 days" in done.report_bytes(".html")
    with pytest.raises(wb.WorkbenchError, match="some do not"):
        wb.experiment(tables, each=[OUTCOME, {}])


def with_deaths_apart(seed=0):
    table = followed(seed=seed, competing=1 / 500)[0]
    late = (table.status == "died") & (table.index % 2 == 0)  # a death after the event changes nothing
    apart = table.assign(status=1 * (table.status == "died"), death=1 * ((table.status == "transplant") | late))
    return table, apart


def test_death_in_a_column_of_its_own_is_asked_about_and_can_compete():
    table, apart = with_deaths_apart()
    with pytest.raises(wb.Question, match="use --competing death=1") as caught:
        wb.compare(apart, ignore="death", **QUICK)
    competes, does_not = caught.value.answers
    assert not wb.inspect(apart, accept=does_not.accept, **OUTCOME).question
    found = wb.compare(apart, competing=competes.competing, **QUICK)
    whole = wb.compare(table, competing="transplant", **QUICK)
    assert found.predictions().p_1.tolist() == whole.predictions().p_died.tolist()
    assert "competing events" in found.headline()
    with pytest.raises(wb.WorkbenchError, match="value of death called"):
        wb.compare(apart, competing="death=2", **QUICK)


@pytest.mark.parametrize("dies_after_relapse", [0, 0.7])
def test_such_a_column_is_known_by_its_values_and_is_not_to_be_left_out(dies_after_relapse):
    rng = np.random.default_rng(0)
    severe, recent = rng.integers(2, size=(2, 900))
    closing = rng.uniform(600, 1200, 900) + 900 * (1 - recent)
    times = np.array([closing, rng.exponential(4000 / 8**severe), rng.exponential(4000, 900)])
    ending = times.argmin(axis=0)
    table = pd.DataFrame({"severe": severe, "recent": recent, "days": times.min(axis=0).round(), "status": ending % 2})
    assert not wb.inspect(table, **OUTCOME).question
    table["v17"] = np.where((ending == 2) | ((ending == 1) & (rng.random(900) < dies_after_relapse)), "p", "q")
    assert wb.inspect(table, **OUTCOME).answers[0].competing == ("v17=p",)
    named = wb.inspect(table.rename(columns={"v17": "death"}), **OUTCOME)
    [remedy] = [remedy for each in named.findings if "death" in each.columns for remedy in each.remedies][:1]
    assert remedy.competing == ("death=p",) and not remedy.ignore


def test_a_validation_reads_that_column_too():
    model = wb.train(with_deaths_apart()[1], "cox", competing="death=1", folds=2, repeats=1, **OUTCOME)
    model, (table, apart) = wb.open_model(model.to_bytes()), with_deaths_apart(1)
    found = wb.validate(model, apart).result.held_out.follow_up
    assert found.event.tolist() == table.status.map({"alive": 0, "died": 1, "transplant": 2}).tolist()
    for other in (apart.drop(columns="death"), apart.assign(death=apart.death + 1)):
        with pytest.raises(wb.WorkbenchError, match="death"):
            wb.validate(model, other)


def test_a_cohort_coded_in_another_way_is_recoded_and_loses_no_rows():
    old, new = (each.assign(status=1 * (each.status == "died")) for each in (followed()[0], followed(seed=1)[0]))
    model, shifted = wb.train(old, "cox", folds=2, repeats=1, **OUTCOME), new.assign(status=new.status + 1)
    with pytest.raises(wb.WorkbenchError, match="'1' for the event, and this file has 1 and 2") as caught:
        wb.validate(model, shifted)
    assert "filter" not in str(caught.value) and choices_in(model, shifted).strange(model, None) == ["1", "2"]
    with pytest.raises(wb.Question, match="use --merge 1=censored"):
        wb.validate(model, shifted, merge={"2": "1"})
    assert wb.validate(model, shifted, merge={"2": "1", "1": "1"}).result.held_out.follow_up.event.all()
    found = wb.validate(model, shifted, merge={"2": "1", "1": "censored"}).result.held_out.follow_up
    assert found.event.tolist() == new.status.tolist()


def test_the_answer_names_the_horizon_and_the_methods_say_once_how_the_times_were_used():
    table = followed(150, competing=1 / 1500)[0].assign(marker=np.arange(150) % 7)
    found = wb.compare(table, competing="transplant", learners=["svm", "rbf"], folds=3, repeats=1, **OUTCOME)
    assert "by 365 days" in found.headline() and found.headline().endswith("than chance at the horizon.")
    report = found.report_bytes(".html").decode()
    assert report.count("To use the times") == 1 and "in the same way as the support vector machine." in report
    assert report.count("with a competing event counts as having no event") >= 2


def test_reports_give_times_the_unit_that_two_dates_gave_and_say_what_competed():
    model = wb.train(dated(with_deaths_apart()[1]), "cox", competing="death=1", folds=2, repeats=1, **DATES)
    validation = wb.validate(model, with_deaths_apart(1)[1].rename(columns={"days": "t"}), follow_up="t")
    for each in (model, validation):
        report = html.unescape(each.report_bytes(".html").decode())
        assert "Follow-up time (days)" in report and "by time" not in report and ">365 days<" in report
        assert "We counted '0' as censoring. Where death was '1', a competing event" in report
