"""Weka's filters, as steps and on a whole table."""

import shlex

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.sample import Column, Predictors, Sample
from workbench.registry import FILTERS
from workbench.steps.step import fit_steps
from workbench.study.fold_models import fold_model
from workbench.study.lines import parse_step
from workbench.study.planning import plan_for
from workbench.study.runner import run_plan

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WEIGHTED, UNLABELLED = {"weighted": True}, {"unlabelled": 0.1}
BOTH = WEIGHTED | UNLABELLED
# Each has the hardest table that Weka itself takes.
CASES = [
    ("supervised.attribute.Discretize", WEIGHTED),
    ("supervised.attribute.Discretize -Y -E -V -R 2", {}),
    ("unsupervised.attribute.Discretize -B 5 -R 1,3-last -precision 2", BOTH),
    ("unsupervised.attribute.Discretize -F -B 7", BOTH),
    ("ReplaceMissingValues", BOTH),
    ("Normalize -S 2 -T -1", BOTH),
    ("Standardize", BOTH),
    ("ClassBalancer", WEIGHTED),
    ("Resample -B 0.7 -Z 130 -S 4", {}),
    ("Resample -B 1 -Z 60 -no-replacement", {}),
    ("Resample -Z 60 -no-replacement -V", {}),
    ("SpreadSubsample -M 1.2 -X 50 -W", {}),
    ("SMOTE", WEIGHTED),
    ("SMOTE -C 3 -K 3 -P 270 -S 2", {}),
    ("AttributeSelection", UNLABELLED),
    ('AttributeSelection -E "CfsSubsetEval -L" -S "BestFirst -N 2"', {}),
    ('AttributeSelection -E InfoGainAttributeEval -S "Ranker -T 0"', {}),
    ('AttributeSelection -E GainRatioAttributeEval -S "Ranker -N 6"', {}),
    ('AttributeSelection -E ChiSquaredAttributeEval -S "Ranker -N 3"', {}),
    ('AttributeSelection -E CorrelationAttributeEval -S "Ranker -N 5"', UNLABELLED),
    ('AttributeSelection -E "ReliefFAttributeEval -M 40 -K 4 -D 3" -S Ranker', {}),
]


def assert_same_table(ours, theirs):
    pd.testing.assert_frame_equal(ours.frame, theirs.frame, atol=1e-6, check_dtype=False)
    np.testing.assert_allclose(*(1 if each.weights is None else each.weights for each in (ours, theirs)), atol=1e-6)


@pytest.mark.parametrize(("line", "kind"), CASES)
def test_a_whole_table_comes_out_as_weka_writes_it(clinic, weka_for, tmp_path, line, kind):
    table, full = clinic(rows=200, classes=3, unused=1, extra=2, **kind), parse_step(line).line()
    (tmp_path / "weka.arff").write_text(weka_for(line)(full, "-i", table, "-c", "last"), encoding="utf-8")
    wb.convert(table, tmp_path / "ours.arff", steps=line)
    ours, theirs = wb.load(tmp_path / "ours.arff"), wb.load(tmp_path / "weka.arff")
    assert_same_table(ours, theirs)
    assert ours.relation == theirs.relation


@pytest.mark.parametrize("line", ["unsupervised.attribute.Discretize -R 1-3", "AttributeSelection"])
def test_an_outcome_in_the_middle_is_numbered_and_placed_as_in_weka(clinic, weka39, tmp_path, line):
    frame = wb.load(clinic(rows=200)).frame
    wb.convert(frame[["marker0", "outcome", "marker1", "marker2", "unit"]], table := tmp_path / "middle.arff")
    (tmp_path / "weka.arff").write_text(weka39(parse_step(line).line(), "-i", table, "-c", "2"), encoding="utf-8")
    wb.convert(table, tmp_path / "ours.arff", steps=line, target="outcome")
    assert_same_table(wb.load(tmp_path / "ours.arff"), wb.load(tmp_path / "weka.arff"))


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("FilteredClassifier", WEIGHTED),
        ("FilteredClassifier -F Standardize -S 7 -W RandomTree", BOTH),
        ("FilteredClassifier -F ReplaceMissingValues -W NaiveBayes", BOTH),
        (r'FilteredClassifier -F "MultiFilter -F ReplaceMissingValues -F ClassBalancer" -W OneR', {}),
        ('FilteredClassifier -F "Resample -B 1" -W REPTree', WEIGHTED),
        ('FilteredClassifier -F "SpreadSubsample -M 1" -W NaiveBayes', {}),
        (r'FilteredClassifier -F "MultiFilter -F Normalize -F \"Resample -Z 80\"" -W RandomTree', {}),
        ("AttributeSelectedClassifier", {}),
        ("AttributeSelectedClassifier -W RandomForest -- -I 5", UNLABELLED),
        ('AttributeSelectedClassifier -E GainRatioAttributeEval -S "Ranker -N 3" -W IBk', {}),
        ("AttributeSelectedClassifier -E ReliefFAttributeEval -S Ranker -W RandomTree", {}),
        ('AttributeSelectedClassifier -E InfoGainAttributeEval -S "Ranker -T 9" -W NaiveBayes', {}),
    ],
)
def test_a_scheme_behind_a_filter_gives_wekas_probabilities(clinic, both_risks, line, kind):
    np.testing.assert_allclose(*both_risks(line, clinic(rows=150, classes=3, **kind)), atol=1e-9)


@pytest.mark.parametrize("evaluator", ["InfoGainAttributeEval", "CorrelationAttributeEval", "ReliefFAttributeEval"])
def test_the_ranking_over_the_folds_is_that_of_wekas_select_attributes(clinic, weka39, evaluator):
    table = clinic(rows=200)
    printed = weka39(f"weka.attributeSelection.{evaluator}", "-i", table, "-x", "10", "-n", "1")
    rows = [line.replace("+-", " ").split() for line in printed.splitlines() if "+-" in line]
    theirs = pd.DataFrame([row[:4] for row in rows], index=[row[5] for row in rows]).astype(float)
    step = f"AttributeSelection -E {evaluator} -S Ranker"
    ours = wb.compare(table, preset="weka", learners="NaiveBayes", steps=step).view("selected").set_index("predictor")
    np.testing.assert_allclose(ours.loc[theirs.index, ["score", "score_sd"]], theirs[[0, 1]], atol=6e-4)
    np.testing.assert_allclose(ours.loc[theirs.index, ["rank", "rank_sd"]], theirs[[2, 3]], atol=6e-3)


def test_a_view_refits_the_very_model_of_a_fold_that_has_rows_with_no_class(clinic):
    plan = plan_for(
        wb.load(clinic(**UNLABELLED)), preset="weka", learners="FilteredClassifier -F Normalize -W RandomTree"
    )
    (run,), fold = run_plan(plan).runs, plan.folds[0]
    np.testing.assert_array_equal(
        fold_model(plan, run.name, fold).predict(plan.scored.sample.predictors.take(fold.test)),
        run.values[: len(fold.test)],
    )


def test_the_printed_tree_names_the_columns_that_the_filter_left(clinic, weka39):
    table, line = clinic(rows=200), 'AttributeSelectedClassifier -E InfoGainAttributeEval -S "Ranker -N 2"'
    comparison = wb.compare(table, preset="weka", learners=line)
    name, *options = shlex.split(comparison.result.runs[0].line)
    ours = [line.partition(":")[0] for line in comparison.view("weka-model")["line"] if " <= " in line]
    theirs = weka39(name, "-t", table, "-no-cv", "-v", *options).splitlines()
    assert ours and ours == [line.partition(":")[0] for line in theirs if " <= " in line]


@pytest.mark.parametrize("name", FILTERS)
def test_every_filter_parses_back_and_runs_before_a_learner_of_ours(ward, name):
    step = parse_step(name)
    assert parse_step(step.line()) == parse_step(step.label()) == step
    assert all(field.description for field in type(step).model_fields.values())
    result = wb.compare(ward, learners="logistic", steps=name, folds=3, repeats=1).result
    assert sorted(result.held_out.row) == list(range(1, len(ward) + 1))
    assert result.main_estimate(result.runs[0]).value > 0.6 and step.line() in result.methods[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Discretize", "Write supervised.attribute.Discretize or unsupervised.attribute.Discretize"),
        ("weka.filters.unsupervised.instance.Resample", "is not available here"),
        ("supervised.attribute.Discretize -K", r"-K \(Kononenko's criterion\)"),
        ("unsupervised.attribute.Discretize -F -M 5", r"-M \(the rows for each bin\)"),
        ("unsupervised.attribute.Discretize -R 0", "by number"),
        ("unsupervised.attribute.Discretize -R 99", "names column 99"),
        ("SMOTE -C 3", "has 2 classes"),
        ("MultiFilter -F Normalize", "each of its filters as a step"),
        ("AttributeSelection -E InfoGainAttributeEval", "must be Ranker"),
        ("AttributeSelection -S Ranker", "Use BestFirst"),
        ("AttributeSelection -S GreedyStepwise", "'GreedyStepwise' is not available"),
        ('AttributeSelection -S "BestFirst -D 0"', "searching backward"),
        ('AttributeSelection -E "ReliefFAttributeEval -W" -S Ranker', r"-W \(weighting by distance\)"),
        ('AttributeSelection -E InfoGainAttributeEval -S "Ranker -T 9"', "keeps no predictor"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(ward, line, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.compare(ward, learners="logistic", steps=line, folds=2, repeats=1)


@pytest.mark.parametrize("line", ["AttributeSelectedClassifier", "AttributeSelection | logistic"])
def test_wekas_selection_refuses_weights_and_its_advice_works(ward, line):
    with pytest.raises(wb.WorkbenchError, match=r"^CfsSubsetEval takes no rows with weights"):
        wb.compare(ward, learners=line, steps="ClassBalancer")
    assert wb.compare(ward, learners="J48", steps=["AttributeSelection", "ClassBalancer"], repeats=1).result.runs


def test_a_numeric_outcome_takes_only_the_filters_that_ignore_it(ward):
    assert wb.compare(ward, target="pulse", learners="linear", steps="Normalize", folds=2, repeats=1).result.runs
    with pytest.raises(wb.WorkbenchError, match=r"^SMOTE needs classes"):
        wb.compare(ward, target="pulse", learners="linear", steps="SMOTE")


def test_smote_in_the_folds_finds_nothing_in_noise_where_on_the_whole_table_it_does(tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(300, 8))).add_prefix("x").assign(outcome=["ill"] * 50 + ["well"] * 250)
    wb.convert(noise, tmp_path / "leaky.arff", steps="SMOTE -P 400")
    honest = wb.compare(noise, learners="knn k=5", steps="SMOTE -P 400", repeats=1).result
    leaky = wb.compare(tmp_path / "leaky.arff", learners="knn k=5", repeats=1).result
    assert honest.main_estimate(honest.runs[0]).value < 0.62 < 0.8 < leaky.main_estimate(leaky.runs[0]).value
    assert "inflates" in {each.level for each in leaky.findings if each.code == "weka-filter"}


@pytest.mark.parametrize("options", ["", '-E InfoGainAttributeEval -S "Ranker -N 2"'])
def test_two_telling_columns_are_found_among_seven_thousand(options):
    rng = np.random.default_rng(0)
    values, y = rng.normal(size=(80, 7000)), np.arange(80) % 2
    values[:, [17, 6500]] += 3 * y[:, None]
    sample = Sample(Predictors(values, tuple(Column(f"g{at}") for at in range(7000))), y, 2)
    kept = fit_steps([parse_step(f"AttributeSelection {options}")], sample, 1)[1].predictors.names
    assert {"g17", "g6500"} <= set(kept) and len(kept) < 60


def test_bins_too_narrow_for_their_decimals_still_have_distinct_names():
    sample = Sample(Predictors(np.linspace(0, 1e-8, 20)[:, None], (Column("dose"),)), np.arange(20) % 2, 2)
    (column,) = fit_steps([parse_step("unsupervised.attribute.Discretize")], sample, 1)[1].predictors.columns
    assert len(set(column.labels)) == 10
