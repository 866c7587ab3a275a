"""Existing scores, and learners with predictors and names of their own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import workbench as wb
from workbench import WorkbenchError
from workbench.errors import Question
from workbench.study.lines import parse_candidate

QUICK = {"target": "outcome", "folds": 3, "repeats": 1}
OLD = "score column=old"


def cohort(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(35, 85, rows), "marker": rng.normal(size=rows).round(3)})
    table["smoker"], table["noise"] = rng.choice(["no", "yes"], rows), rng.normal(size=rows).round(3)
    odds = 0.08 * (table.age - 60) + 1.2 * table.marker + 0.7 * (table.smoker == "yes") - 0.5
    table["old"] = (1 / (1 + np.exp(-0.07 * (table.age - 62)))).round(4)
    table["outcome"] = np.where(rng.random(rows) < 1 / (1 + np.exp(-odds)), "yes", "no")
    return table


def points(table):
    return table.assign(old=(table.age - 35) // 8)


def held(comparison, at=0):
    table = comparison.predictions()
    return table[table.learner == comparison.result.runs[at].name].reset_index(drop=True)


def scores_of(comparison, at=0):
    table = comparison.scores()
    return table[table.learner == comparison.result.runs[at].name].set_index("measure")


def mean_auc(comparison, values):
    folds = held(comparison).groupby("fold")
    return np.mean([roc_auc_score(fold.actual == "yes", values.to_numpy()[fold.row - 1]) for _, fold in folds])


def finding(comparison, code):
    return next(each for each in comparison.findings if each.code == code)


@pytest.mark.parametrize("design", ["kfold folds=3 repeats=2", "loo", "split", "site column=site", "time column=year"])
def test_a_risk_stands_as_it_is_in_every_design_whatever_the_steps(design):
    table = cohort(60).assign(site=["a", "b"] * 30, year=np.arange(60) // 6 + 2010)
    steps = ["missing below=0.3", "standardise", "balance", "select k=1"]
    ran = wb.compare(
        table, learners=[OLD, "naive-bayes"], target="outcome", design=design, steps=steps, ignore="smoker"
    )
    np.testing.assert_array_equal(held(ran).p_yes, table.old[held(ran).row - 1])


def test_a_score_is_no_predictor_and_no_give_away_even_where_one_learner_names_it():
    table = cohort().assign(old=lambda t: (t.outcome == "yes") * 0.9 + np.linspace(0.01, 0.09, len(t)))
    ran = wb.compare(table, learners=[OLD, "logistic", "only columns=old,marker | logistic"], **QUICK)
    assert not ran.result.inflating and "old" not in ran.result.predictors
    assert held(ran, 1).p_yes.equals(held(wb.compare(table, learners="logistic", ignore="old", **QUICK)).p_yes)
    assert scores_of(ran, 2).value["auc"] == 1


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (lambda p: p, ""),
        (lambda p: 15 - p, ""),
        (lambda p: 15 - p, " direction=lower"),
        (lambda p: p / 10, " scale=points"),
        (lambda p: np.exp(8.0 * p), " scale=points"),
        (lambda p: p.map(dict(enumerate("gfedcba"))), " order=g,f,e,d,c,b,a"),
    ],
)
def test_points_are_judged_by_their_ranking_and_what_needs_a_risk_is_withheld(column, options):
    table = points(cohort())
    ran = wb.compare(table.assign(old=column(table.old)), learners=[OLD + options, "logistic"], **QUICK)
    found = scores_of(ran)
    assert found.value["auc"] == pytest.approx(mean_auc(ran, table.old))
    for key in ("brier", "log_loss", "oe_ratio"):
        assert np.isnan(found.value[key]) and "no risks" in found.reason[key]
    assert held(ran).p_yes.isna().all() and "cut" in found.reason["sensitivity"]


def test_views_of_risks_leave_out_points_and_say_why_and_a_saved_study_holds_only_ranks(tmp_path):
    table = points(cohort())
    wb.compare(table, learners=[OLD + " name=Points", "logistic"], **QUICK).save(tmp_path / "a.wbstudy")
    ran = wb.open_study(tmp_path / "a.wbstudy")
    for view in (each for each in ran.report_views() if each.name in ("calibration", "risks", "decision")):
        shown = ran.show(view)
        assert "Points" not in set(shown.table.learner) and "only ranks patients: Points" in shown.reading
    assert "Points" in set(ran.view("roc").learner)
    np.testing.assert_allclose(np.unique(ran.result.runs[0].values[:, 1]), (np.arange(7) + 0.5) / 7)
    alone = wb.compare(table, learners=OLD, **QUICK)
    assert b"Existing score" in alone.report_bytes("html")
    with pytest.raises(WorkbenchError, match="needs risks"):
        alone.view("decision")


@pytest.mark.parametrize(
    ("column", "options"),
    [(lambda p: p, " cut=4"), (lambda p: 10 - p, " cut=6"), (lambda p: np.where(p >= 4, "alarm", "calm"), "")],
)
def test_points_are_called_positive_from_their_own_cut_wherever_the_threshold_is_moved(column, options):
    table = points(cohort())
    ran = wb.compare(table.assign(old=column(table.old)), learners=OLD + options, **QUICK)
    for each in (ran, ran.at_threshold(0.05)):
        assert (held(each).predicted == "yes").tolist() == (table.old >= 4).tolist()


def test_points_with_no_cut_are_cut_where_the_training_rows_reach_the_threshold():
    table, later = points(cohort()), points(cohort(seed=1))
    ran = wb.compare(table, test=later, learners=OLD, target="outcome", threshold=0.4)
    risk = LogisticRegression(C=1e9).fit(table[["old"]], table.outcome).predict_proba(later[["old"]])[:, 1]
    assert (held(ran).predicted == "yes").tolist() == (risk >= 0.4).tolist()


def test_a_score_is_calibrated_on_the_training_rows_alone():
    table, later = points(cohort()), points(cohort(seed=1))
    ran = wb.compare(table, test=later, learners=OLD + " calibrate=yes", target="outcome")
    fitted = FrozenEstimator(LogisticRegression().fit(table[["old"]], table.outcome))
    platt = CalibratedClassifierCV(fitted).fit(table[["old"]], table.outcome)
    np.testing.assert_allclose(held(ran).p_yes, platt.predict_proba(later[["old"]])[:, 1], atol=0.005)


@pytest.mark.parametrize(
    ("column", "options"), [(lambda p: 100 * p, " scale=percent"), (lambda p: 1 - p, " scale=risk direction=lower")]
)
def test_a_percentage_or_the_chance_of_the_other_class_is_a_risk_when_so_declared(column, options):
    table = cohort()
    ran = wb.compare(table.assign(old=column(table.old)), learners=OLD + options, **QUICK)
    np.testing.assert_allclose(held(ran).p_yes, table.old)


def test_patients_without_the_score_are_left_out_for_every_learner_in_both_files():
    table, later = (each.assign(old=each.old.mask(each.index % 8 == 0)) for each in (cohort(), cohort(seed=1)))
    ran = wb.compare(table, test=later, learners=[OLD, "logistic"], target="outcome")
    plain = wb.compare(table.dropna(), test=later.dropna(), learners="logistic", ignore="old", target="outcome")
    np.testing.assert_array_equal(held(ran, 1).p_yes, held(plain).p_yes)
    assert held(ran).row.tolist() == (later.dropna().index + 1).tolist()
    assert finding(ran, "no-score").level == "warning"
    assert [each.rows for each in (*ran.result.exclusions, *ran.result.test_exclusions)] == [30, 30]


def test_a_code_for_missing_in_a_score_is_asked_about():
    table = cohort().assign(old=lambda t: t.old.mask(t.index < 12, 999))
    with pytest.raises(Question, match="999 may stand for missing") as asked:
        wb.compare(table, learners=OLD, **QUICK)
    ran = wb.compare(table, learners=OLD, filters=asked.value.answers[0].filters, **QUICK)
    np.testing.assert_array_equal(held(ran).p_yes, table.old[12:])


def test_a_prediction_of_a_number_stands_as_it_is_and_points_must_be_calibrated():
    table, later = (
        each.assign(outcome=each.age + 4 * each.marker, old=each.age) for each in (cohort(), cohort(seed=1))
    )
    assert held(wb.compare(table, learners=OLD, **QUICK)).predicted.tolist() == table.old.tolist()
    table, later = points(table), points(later)
    with pytest.raises(WorkbenchError, match="calibrate=yes"):
        wb.compare(table, learners=OLD, **QUICK)
    ran = wb.compare(table, test=later, learners=OLD + " calibrate=yes", target="outcome")
    np.testing.assert_allclose(held(ran).predicted, np.polyval(np.polyfit(table.old, table.outcome, 1), later.old))


@pytest.mark.parametrize(
    ("learner", "choices"),
    [
        ("logistic", {"steps": ["log columns=age", "pca"]}),
        ("select k=1 | tree", {"steps": ["balance method=oversample"]}),
        ("J48", {"steps": ["SMOTE"]}),
        ("Bagging -I 3 -W J48", {"preset": "weka"}),
    ],
)
def test_only_equals_ignoring_the_other_columns(learner, choices):
    table = cohort(120)[["age", "noise", "marker", "outcome", "smoker", "old"]]
    table = table.assign(outcome=table.outcome.mask(table.index % 15 == 0))
    ran = wb.compare(table, learners=[f"only columns=smoker,marker | {learner}", "naive-bayes"], **QUICK | choices)
    alone = wb.compare(table, learners=learner, ignore=["age", "noise", "old"], **QUICK | choices)
    np.testing.assert_array_equal(held(ran).p_yes, held(alone).p_yes)


def test_columns_that_no_learner_is_given_are_not_audited_or_asked_of_a_test_file():
    table, later = cohort().assign(leak=lambda t: t.outcome), cohort(seed=1)[["age", "marker", "outcome"]]
    lines = ["only columns=age | logistic", "only columns=age,marker | logistic", "majority"]
    ran = wb.compare(table, test=later, learners=lines, target="outcome")
    assert ran.result.predictors == ["age", "marker"] and not ran.result.inflating


def test_views_that_refit_keep_to_each_learners_columns():
    lines = [OLD, "only columns=age,noise | logistic name=A", "logistic"]
    table = cohort().assign(old=lambda t: t.old.mask(t.index < 5))
    ran = wb.compare(table, learners=lines, steps="select k=1", **QUICK)
    harm = ran.view("importance", learner="A").set_index("predictor").value
    assert harm["age"] > 0.05 and harm["marker"] == harm["old"] == 0
    alone = wb.compare(
        table.dropna(), learners="logistic", steps="select k=1", ignore=["old", "marker", "smoker"], **QUICK
    )
    inflated = ran.view("published")
    assert inflated[inflated.learner == "A"].inflated.tolist() == alone.view("published").inflated.tolist()


@pytest.mark.parametrize("learner", ["logistic", "J48 -C 0.1", 'Vote -B "J48 -U" -B NaiveBayes', "svm C=1/10", OLD])
@pytest.mark.parametrize(("typed", "name"), [("Bedside", "Bedside"), ('"Dr O\'Neil | *v2*"', "Dr O'Neil | *v2*")])
def test_any_learner_takes_a_name_that_its_line_keeps(learner, typed, name):
    named = parse_candidate(f"{learner} name={typed}")
    assert named.name == named.title == name and named.learner == parse_candidate(learner).learner
    assert parse_candidate(named.line) == named


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"learners": ["logistic name=A", "tree name=a"]}, "Two learners are called 'A'"),
        ({"learners": ["logistic", "tree name='Logistic regression'"]}, "Two learners are called"),
        ({"learners": "tree name=svm"}, "another kind of learner"),
        ({"learners": "tree name="}, "from 1 to 60"),
        ({"learners": "only columns=agee | tree"}, "Did you mean 'age'"),
        ({"learners": "only columns=outcome | tree"}, "is the outcome"),
        ({"learners": "only columns=age | tree", "ignore": "age"}, "Stop ignoring it"),
        ({"learners": "only columns=patient_id,age | tree"}, "--keep patient_id"),
        ({"learners": "tree", "steps": "only columns=age"}, "belongs to one learner"),
        ({"learners": "score column=outcome"}, "is the outcome"),
        ({"learners": "score"}, "needs the option column"),
        ({"learners": f"log | {OLD}"}, "no step may come before"),
        ({"learners": "score column=grade"}, "does not give their order"),
        ({"learners": "score column=grade order=low,high"}, "lacks medium"),
        ({"learners": "score column=age scale=risk"}, "outside that in 240"),
        ({"learners": "score column=age cut=old"}, "must be a number"),
        ({"learners": OLD, "steps": "missing values=0 columns=old"}, "no step changes an existing score"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(choices, cause):
    table = cohort().assign(patient_id=np.arange(240) + 1000, grade=["low", "medium", "high"] * 80)
    with pytest.raises(WorkbenchError, match=cause):
        wb.compare(table, **QUICK | choices)


@pytest.mark.parametrize(("line", "asked"), [(1, ["age", "smoker"]), (2, ["age", "marker", "smoker", "noise"])])
def test_a_saved_model_asks_only_for_its_own_predictors(line, asked):
    table, lines = cohort(), [OLD, "only columns=smoker,age | logistic name=Bedside", "logistic"]
    result = wb.compare(table, learners=lines, reference="old", **QUICK).result
    model = wb.open_model(wb.train_from(result, table, result.runs[line].name).to_bytes())
    alone = wb.train(table[[*asked, "outcome"]], "logistic", **QUICK)
    assert [column.name for column in model.trained.columns] == asked
    assert model.predict(table[asked]).equals(alone.predict(table[asked]))
    with pytest.raises(WorkbenchError, match="no model to save"):
        wb.train_from(result, table, OLD)


def test_adding_a_score_refits_the_learners_that_had_its_column():
    from workbench.study.planning import plan_for
    from workbench.study.runner import run_plan

    dataset = wb.load(cohort())
    before, plan = (
        run_plan(plan_for(dataset, learners="logistic", **QUICK)),
        plan_for(dataset, learners=["logistic", OLD], **QUICK),
    )
    np.testing.assert_array_equal(run_plan(plan, reuse=before).runs[0].values, run_plan(plan).runs[0].values)
