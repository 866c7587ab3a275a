from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import vl_convert

import workbench as wb
from tests.results import invented, viewed
from workbench.api.comparison import Comparison
from workbench.charts.confusion import confusion_chart
from workbench.charts.forest import forest_chart
from workbench.charts.theme import Series, shortened, themed
from workbench.errors import WorkbenchError
from workbench.views.scores import scores

AWKWARD = "a.b['c\"]<i>π\\"
SKILLS = {AWKWARD: 1.2, "constructor": 0.8, "majority": 0}
CHARTS = (
    "roc",
    "precision-recall",
    "decision",
    "calibration",
    "risks",
    "scores",
    "differences",
    "classes",
    "confusion",
)


def chart(result, name, **options):
    return Comparison(result).chart(name, **options)


def words(chart):
    """The text that a reader sees."""
    return " | ".join(ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict())).itertext())


@pytest.mark.parametrize("name", CHARTS)
def test_a_users_text_is_drawn_as_it_stands(name):
    shown = words(chart(invented(skills=SKILLS, labels=("constructor", "ill")), name))
    assert AWKWARD in shown and "constructor" in shown


def test_the_decision_curve_names_the_plain_policies():
    assert "Treat all | Treat none" in words(chart(invented(), "decision"))


def test_numeric_charts_have_a_panel_a_learner():
    result = invented(shares=(), skills=SKILLS)
    for drawn in (chart(result, "observed"), chart(result, "residuals")):
        assert len(drawn.concat) == 2 and AWKWARD in words(drawn)


def test_the_views_are_drawn_with_a_users_column_names(ward):
    ward["admitted"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(160) * 37 % 150, "D")
    ward = ward.rename(columns={"pulse": AWKWARD})
    comparison = wb.compare(ward, target="outcome", keep="admitted", learners="logistic", repeats=1)
    assert AWKWARD in words(comparison.chart("importance"))
    assert "Size of the training set" in words(comparison.chart("learning-curve"))
    assert "icu" in words(comparison.chart("subgroups", column="unit"))
    for predictor, text in ((AWKWARD, AWKWARD), ("unit", "icu"), ("admitted", "Mar")):
        assert text in words(comparison.chart("dependence", predictor=predictor))


def test_a_chart_with_too_few_patients_says_so():
    assert "too few patients" in words(chart(invented(4, folds=2, shares=(0.5, 0.5)), "calibration"))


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
    table = viewed(invented(), "roc")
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
    light = chart(invented(), "roc")
    backgrounds = [chart.to_dict()["config"]["background"] for chart in (themed(light, dark=True), light)]
    assert backgrounds == ["#0E1117", "#FFFFFF"]


def test_long_labels_keep_the_words_in_which_they_differ():
    names = [
        f"Support vector machine (kernel={kernel} C={cost}) after select k=20"
        for kernel in ("linear", "rbf")
        for cost in (1, 10)
    ]
    for name, label in shortened(names).items():
        assert len(label) <= 36 and name.partition("(")[2].partition(")")[0] in label


def test_a_panels_title_keeps_its_end():
    shown = words(
        chart(invented(skills={f"Support vector machine (gamma={each})": 1 for each in (1, 2)}), "calibration")
    )
    assert "(gamma=1)" in shown and "(gamma=2)" in shown


def test_one_learners_matrix_has_its_proper_name(ward):
    comparison = wb.compare(ward, learners="logistic", folds=2, repeats=1)
    assert "Logistic regression" in words(comparison.chart("confusion", learner="logistic"))
