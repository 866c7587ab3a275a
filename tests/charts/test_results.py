from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import vl_convert

import workbench as wb
from tests.evaluation.results import invented
from workbench.charts.confusion import confusion_chart
from workbench.charts.curves import decision_chart, learning_curve_chart, precision_recall_chart, roc_chart
from workbench.charts.dependence import dependence_chart
from workbench.charts.forest import differences_chart, forest_chart, grouped_chart, importance_chart
from workbench.charts.panels import calibration_chart, observed_chart, residuals_chart, risks_chart
from workbench.charts.theme import Series, shortened, themed
from workbench.errors import WorkbenchError
from workbench.evaluation.calibration import calibration, calibration_scores
from workbench.evaluation.confusion import confusion
from workbench.evaluation.decision_curve import decision_curve
from workbench.evaluation.dependence import dependence
from workbench.evaluation.differences import differences
from workbench.evaluation.importance import importance
from workbench.evaluation.learning_curve import learning_curve
from workbench.evaluation.residuals import predicted_against_observed, residuals
from workbench.evaluation.risks import risks_by_outcome
from workbench.evaluation.roc import precision_recall, roc
from workbench.evaluation.scores import class_scores, scores
from workbench.evaluation.subgroups import subgroups

AWKWARD = "a.b['c\"]<i>π\\"
SKILLS = {AWKWARD: 1.2, "constructor": 0.8, "majority": 0}
CHARTS = {
    "roc": lambda result: roc_chart(roc(result)),
    "precision": lambda result: precision_recall_chart(precision_recall(result)),
    "decision": lambda result: decision_chart(decision_curve(result)),
    "calibration": lambda result: calibration_chart(calibration(result), calibration_scores(result)),
    "risks": lambda result: risks_chart(risks_by_outcome(result)),
    "forest": lambda result: forest_chart(scores(result)),
    "differences": lambda result: differences_chart(differences(result)),
    "classes": lambda result: grouped_chart(class_scores(result), "label"),
    "confusion": lambda result: confusion_chart(confusion(result, AWKWARD), title=AWKWARD),
}


def words(chart):
    """The text that a reader sees."""
    return " | ".join(ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict())).itertext())


@pytest.mark.parametrize("name", CHARTS)
def test_a_users_text_is_drawn_as_it_stands(name):
    shown = words(CHARTS[name](invented(skills=SKILLS, labels=("constructor", "ill"))))
    assert AWKWARD in shown and "constructor" in shown


def test_the_decision_curve_names_the_plain_policies():
    assert "Treat all | Treat none" in words(CHARTS["decision"](invented()))


def test_numeric_charts_have_a_panel_a_learner():
    result = invented(shares=(), skills=SKILLS)
    for chart in (observed_chart(predicted_against_observed(result)), residuals_chart(residuals(result))):
        assert len(chart.concat) == 3 and AWKWARD in words(chart)


def test_the_views_are_drawn_with_a_users_column_names(ward):
    ward["admitted"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(160) * 37 % 150, "D")
    ward = ward.rename(columns={"pulse": AWKWARD})
    comparison = wb.compare(ward, target="outcome", keep="admitted", learners="logistic", repeats=1)
    study = comparison.result, comparison.plan
    assert AWKWARD in words(importance_chart(importance(*study)))
    assert "Training rows" in words(learning_curve_chart(learning_curve(*study)))
    assert "icu" in words(grouped_chart(subgroups(*study, "unit"), "subgroup"))
    for predictor, text in ((AWKWARD, AWKWARD), ("unit", "icu"), ("admitted", "Mar")):
        assert text in words(dependence_chart(dependence(*study, predictor)))


def test_a_chart_with_too_few_patients_says_so():
    assert "too few patients" in words(calibration_chart(calibration(invented(4, folds=2, shares=(0.5, 0.5)))))


def test_the_forest_plot_prints_the_scores_of_the_table():
    result = invented()
    assert "{:.3f} ({:.3f} to {:.3f})".format(*scores(result).iloc[0, 2:5]) in words(forest_chart(scores(result)))
    with pytest.raises(WorkbenchError, match="no AUC"):
        forest_chart(scores(invented(30, folds=30, scheme="leave-one-out")), "auc")


def test_a_confusion_matrix_shows_counts_or_shares():
    counts = pd.DataFrame([[30, 10], [0, 0]], ["well", "ill"], ["well", "ill"])
    assert "30 | 10 | 0 | 0" in words(confusion_chart(counts))
    assert "75.0% | 25.0% | – | –" in words(confusion_chart(counts, shares=True))


def test_a_learner_keeps_its_look_when_others_are_left_out():
    table = roc(invented())
    whole, part = Series(table).lines(), Series(table[table["learner"] == "logistic"]).lines()
    for channel in ("color", "strokeDash"):
        assert part[channel].to_dict()["scale"]["range"] == whole[channel].to_dict()["scale"]["range"][2:3]


def test_fifty_learners_all_look_different():
    looks = Series(pd.DataFrame({"learner": [f"svm C={cost}" for cost in range(50)]})).lines()
    pairs = zip(*(map(str, channel.to_dict()["scale"]["range"]) for channel in looks.values()), strict=True)
    assert len(set(pairs)) == 50


def test_long_labels_are_cut_short_but_stay_distinct():
    names = [f"{'x' * 40}{middle}{'y' * 40}" for middle in "ab"] + ["a\x00b", "a b", "a b (2)"]
    labels = list(shortened(names).values())
    assert len(set(labels)) == 5 and all(len(label) <= 40 and label.isprintable() for label in labels)


def test_a_dark_copy_leaves_the_chart_as_it_was():
    light = roc_chart(roc(invented()))
    backgrounds = [chart.to_dict()["config"]["background"] for chart in (themed(light, dark=True), light)]
    assert backgrounds == ["#0E1117", "#FFFFFF"]
