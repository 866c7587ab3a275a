"""What the comparisons with a live Weka leave out: results that Weka has no counterpart for."""

import re

import pytest
from sklearn.metrics import roc_auc_score

import workbench as wb
from workbench.report.weka_text import weka_text
from workbench.views.kit.weka_notes import weka_notes
from workbench.weka.figures import figures


def test_repeats_are_averaged(clinic):
    def of(**choices):
        result = wb.compare(clinic(), preset="weka", learners=["Logistic"], **choices).result
        return figures(result.scored(result.runs[0]))

    twice, first, second = of(repeats=2), of(seed=1), of(seed=2)
    assert twice.confusion == pytest.approx((first.confusion + second.confusion) / 2)
    assert twice.mae == pytest.approx((first.mae + second.mae) / 2)
    assert twice.weighted[-2:] == pytest.approx((first.weighted[-2:] + second.weighted[-2:]) / 2)


def test_our_own_learners_are_printed_all_together_or_one_alone(ward):
    result = wb.compare(ward, learners=["logistic", "majority"], repeats=3).result
    assert weka_text(result).count("Total Number of Instances              160") == 2
    assert weka_text(result).count("=== Confusion Matrix ===") == 2
    assert weka_notes(result) == []


@pytest.mark.parametrize("threshold", [0.0, 0.2])
def test_a_moved_threshold_is_stated(ward, threshold):
    result = wb.compare(ward, learners=["logistic"], repeats=1).result
    assert "Threshold" not in weka_text(result)
    assert f"Threshold:    {threshold} for ill" in weka_text(result.at_threshold(threshold))


def test_a_numeric_outcome_gets_a_summary_alone(ward):
    text = weka_text(wb.compare(ward, target="pulse", learners=["linear"], preset="weka").result)
    assert "Correlation coefficient" in text
    assert "Confusion" not in text


def test_the_low_auc_of_votes_is_explained_only_for_smo_without_m(ward):
    result = wb.compare(ward, learners=["SMO -C 2", "SMO -M"], preset="weka").result
    assert "the AUC of SMO -C 2 understates" in weka_notes(result)[0]
    assert "Without -M" in weka_text(result)


def test_wekas_learners_on_our_folds_are_not_passed_off_as_wekas_figures(ward):
    (note,) = weka_notes(wb.compare(ward, learners=["Logistic"], repeats=1).result)
    assert "Weka itself would print other figures" in note


def test_the_text_says_why_its_area_is_not_the_tables_auc(ward):
    comparison = wb.compare(ward, learners="logistic", repeats=1)
    rows = comparison.predictions()
    pooled = roc_auc_score(rows["actual"] == "ill", rows["p_ill"])
    assert re.search(rf"{pooled:.3f} +\S+ +ill", comparison.weka_text())
    assert "Weka pools all folds" in comparison.weka_text()
    assert "=== Stratified cross-validation ===\n=== Summary ===" in comparison.weka_text()
    assert "pools" not in wb.compare(ward, learners="logistic", design="split").weka_text()


def test_wekas_text_counts_weights_and_our_table_counts_rows(clinic, tmp_path):
    table = wb.load(clinic(weighted=True))
    wb.compare(table, preset="weka", learners="Logistic").save(tmp_path / "a.wbstudy")
    opened = wb.open_study(tmp_path / "a.wbstudy")
    total = re.search(r"Total Number of Instances +(\S+)", opened.weka_text())[1]
    assert float(total) == pytest.approx(table.weights.sum())
    assert opened.confusion("Logistic").to_numpy().sum() == 120
    assert any("count each row once" in note for note in opened.comparative_table().notes)


def test_a_pasted_line_equal_to_a_chosen_learner_runs_once(ward):
    pasted = "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"
    result = wb.compare(ward, preset="weka", learners=["Logistic", pasted, "Logistic -R 1"]).result
    assert [run.name for run in result.runs] == ["Logistic", "Logistic -R 1"]
