"""The inflated figure of a paper that filtered the whole table first, beside the honest one."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb

RESAMPLE = "weka.filters.supervised.instance.Resample -B 1.0 -S 1 -Z 200.0"
QUICK = {"folds": 5, "repeats": 1}


@pytest.fixture
def noise():
    """Nothing here tells the outcome."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(80, 300))).add_prefix("gene")
    return table.assign(outcome=rng.permutation(["ill"] * 30 + ["well"] * 50))


def aucs(comparison):
    return comparison.view("published").query("measure == 'auc'").set_index("learner")


@pytest.mark.parametrize("step", [RESAMPLE, "weka.filters.supervised.instance.ClassBalancer"])
def test_the_inflated_figures_are_those_of_weka_on_the_filtered_file(weka39, ward, tmp_path, cli, step):
    ward.to_csv(tmp_path / "ward.csv", index=False)
    whole, filtered = tmp_path / "ward.arff", tmp_path / "filtered.arff"
    cli("convert", tmp_path / "ward.csv", whole)
    weka39(step, "-i", whole, "-o", filtered, "-c", "last")
    printed = weka39("weka.classifiers.trees.J48", "-t", filtered, "-o", "-v")
    *_, f_measure, _, roc_area, _ = printed.partition("Weighted Avg.")[2].splitlines()[0].split()
    percent = printed.partition("Correctly Classified Instances")[2].split()[1]
    found = wb.compare(whole, preset="weka", learners="J48", steps=step).view("published").set_index("measure")
    theirs = [float(roc_area), float(percent) / 100, float(f_measure)]
    assert found["inflated"][["weka_roc", "weka_accuracy", "weka_f"]].tolist() == pytest.approx(theirs, abs=5.1e-4)


@pytest.mark.parametrize(
    "choices",
    [
        {"steps": "select k=10", "learners": "logistic"},
        {"learners": ["select k=10 | logistic", "logistic"], "ignore": "gene0", "filters": "gene1 < 2"},
        {"steps": RESAMPLE, "learners": KNeighborsClassifier(1)},
    ],
    ids=["shared step", "a learner's own step", "copies are dealt apart"],
)
def test_noise_looks_good_only_in_the_inflated_figure(noise, choices):
    comparison = wb.compare(noise, **QUICK, **choices)
    before = comparison.scores()
    [(learner, found)] = aucs(comparison).iterrows()
    assert found["inflated"] > 0.8 > 0.7 > found["honest"]
    assert found["honest"] == before.query("measure == 'auc'").set_index("learner")["value"][learner]
    assert comparison.scores().equals(before)


def test_it_stands_beside_the_honest_figure_wherever_it_is_shown(noise, tmp_path, cli):
    noise.to_csv(table := tmp_path / "noise.csv", index=False)
    asked = ["--learner", "logistic", "--step", "select k=10", "--repeats", 1, "--view", "published"]
    summary = json.loads(cli("compare", table, *asked, "--json", "--save", tmp_path / "a.wbstudy")[1])
    found = summary["views"]["published"][0]
    assert summary["learners"][0]["scores"]["auc"]["value"] == pytest.approx(found["honest"])
    sentence = f"an inflated AUC of {found['inflated']:.3f}, where the honest one is {found['honest']:.3f}"
    opened = wb.open_study(tmp_path / "a.wbstudy")
    printed, page = " ".join(cli("compare", table, *asked)[1].split()), opened.report_bytes(".html").decode()
    assert all(sentence in text for text in (summary["verdict"], opened.answer(), printed, page))
    assert all(f"{found['inflated']:.3f} (inflated)" in text for text in (printed, page))
    assert "--view published" in opened.command_line()
    opened.remove_from_report("published")
    assert "inflated AUC" not in opened.answer()


def test_a_filter_gives_one_inflated_figure_wherever_its_line_has_it(ward):
    ranked = '-E InfoGainAttributeEval -S "Ranker -N 1"'
    for step, holder in (
        (RESAMPLE, f'FilteredClassifier -F "{RESAMPLE}"'),
        (f"AttributeSelection {ranked}", f"AttributeSelectedClassifier {ranked}"),
    ):
        shared = aucs(wb.compare(ward, preset="weka", learners="J48", steps=step))["inflated"].item()
        for line in (f"{step} | J48", f"{holder} -W J48"):
            comparison = wb.compare(ward, preset="weka", learners=line)
            assert "published" in [kind.name for kind in comparison.views()]
            assert aucs(comparison)["inflated"].item() == shared


def test_a_learners_own_step_may_name_a_column_that_a_later_one_drops(ward):
    comparison = wb.compare(ward, learners="impute columns=temperature | select k=1 | logistic", **QUICK)
    assert aucs(comparison)["inflated"].notna().all()


def test_a_model_has_the_honest_scores(noise):
    comparison = wb.compare(noise, learners="logistic", steps="select k=10", **QUICK)
    honest = aucs(comparison)["honest"].item()
    scores = wb.train_from(comparison.result, noise, "logistic").scores()
    assert scores.set_index("measure")["value"]["auc"] == honest


def test_both_sides_follow_a_moved_threshold(ward):
    comparison = wb.compare(ward, learners="logistic", steps="select k=2", **QUICK)
    comparison.view("published")
    found = comparison.at_threshold(0).view("published").set_index("measure")
    assert found.loc["sensitivity", ["honest", "inflated"]].tolist() == [1, 1]


@pytest.mark.parametrize(
    "choices",
    [
        {"target": "pulse", "learners": "linear", "steps": "select k=1"},
        {"target": "unit", "learners": "logistic", "steps": ["impute", "pca"]},
        {"learners": "logistic", "steps": "SMOTE", "group": "patient", "target": "outcome"},
        {"learners": "logistic", "steps": "select k=1", "design": "site column=unit"},
    ],
    ids=["a number", "many classes", "patients", "sites"],
)
def test_other_outcomes_and_designs_get_both_figures(ward, choices):
    table = ward.assign(patient=np.arange(len(ward)) // 2) if "group" in choices else ward
    comparison = wb.compare(table, **choices)
    assert comparison.view("published")[["honest", "inflated"]].notna().all(axis=None)
    assert "where the honest one is" in comparison.answer()


def test_without_a_step_or_with_a_test_file_there_is_nothing_to_repeat(ward):
    with pytest.raises(wb.WorkbenchError, match="needs a step"):
        wb.compare(ward, learners="logistic", **QUICK).view("published")
    with pytest.raises(wb.WorkbenchError, match="separate test file"):
        wb.compare(ward[:100], test=ward[100:], learners="logistic", steps="select k=1").view("published")
