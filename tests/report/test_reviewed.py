"""What a journal's reviewer would mark."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import workbench as wb
from workbench.api.training import train_from
from workbench.measures.measure import MEASURES
from workbench.numerals import with_interval
from workbench.report.layout import panels
from workbench.views.characteristics import Characteristics
from workbench.views.cohorts import Cohorts
from workbench.views.kit.blocks import Table
from workbench.views.kit.names import without_few

QUICK = {"target": "died", "folds": 3, "repeats": 1}
LINE = "only columns=age,size,grade,nodes,treated | logistic penalty=0 splines=age,nodes name=Ours"
BANDS = ["<=20", "20-50", ">50"]


def cohort(seed, grades, shift=0.0):
    rng, rows = np.random.default_rng(seed), 400
    table = pd.DataFrame(
        {
            "age": rng.uniform(30, 80, rows).round(1),
            "size": rng.choice(BANDS, rows),
            "grade": rng.choice(grades, rows),
            "nodes": rng.poisson(4, rows) * (rng.random(rows) < 0.5),
            "treated": rng.integers(0, 2, rows),
        }
    )
    score = 0.002 * (table["age"] - 32) ** 2 + 0.1 * table["nodes"] - 2
    died = rng.random(rows) < expit(score + shift)
    return table.assign(index=(score + rng.normal(0, 0.3, rows)).round(2), died=died.astype(int))


def words(content):
    return " ".join(html.unescape(re.sub(r"(?s)<(svg|style).*?</\1>|<[^>]+>", " ", content.decode())).split())


@pytest.fixture(scope="module")
def first():
    return cohort(0, [2, 3])


@pytest.fixture(scope="module")
def second():
    return cohort(1, [1, 2, 3], shift=1)


@pytest.fixture(scope="module")
def comparison(first):
    return wb.compare(first, learners=[LINE, "logistic", "score column=index"], **QUICK)


@pytest.fixture(scope="module")
def model(comparison, first):
    return train_from(comparison.result, first, "Ours")


@pytest.fixture(scope="module")
def validation(model, second):
    return wb.validate(model, second, accept=["grade"])


@pytest.fixture(scope="module")
def paper(model, comparison, validation):
    return words(model.report_bytes(".html", [comparison, validation]))


def test_the_methods_give_the_knots_that_were_placed(model):
    knots = {each["column"]: len(each["knots"]) for each in model.summary()["equation"]["predictors"]}
    assert (knots["age"], knots["nodes"]) == (4, 3)
    assert "It has 4 knots for age, and 3 knots for nodes." in model.methods()
    assert "Model. The model was given only" in model.methods()


@pytest.mark.parametrize(
    ("splines", "title"),
    [("pulse,icu", "Logistic regression (spline for pulse, 3 knots)"), ("icu", "Logistic regression")],
)
def test_a_title_names_no_spline_for_a_column_of_0_and_1(ward, splines, title):
    table = ward.drop(columns="unit").assign(icu=(ward["unit"] == "icu").astype(int))
    trained = wb.train(table, f"logistic splines={splines} knots=3", repeats=1)
    assert f"{title} predicts" in words(trained.report_bytes(".html"))
    assert "a straight line for icu" in trained.methods()


def test_the_methods_speak_of_indicators_only_where_values_were_missing(first, paper):
    assert "marked by an indicator" not in paper and "No predictor value was missing in training" in paper
    gappy = first.assign(age=first["age"].mask(first.index < 30))
    assert "marked by an indicator" in wb.compare(gappy, learners="logistic", **QUICK).methods()


def test_a_corrected_p_does_not_pass_for_that_of_its_interval(paper):
    assert re.search(r"to -?0\.\d+, uncorrected; p [=>] 0\.\d+ after correcting for all the pairs\)", paper)
    assert "No learner is shown to be better than the reference" in paper


def test_two_learners_have_their_difference_once(first):
    answer = wb.compare(first, learners=[LINE, "score column=index"], **QUICK).summary()["verdict"]
    assert answer.count("difference") == 1 and "uncorrected" not in answer


def test_each_figure_of_calibration_has_its_own_verdict(validation):
    summary = validation.summary()
    ratio = summary["learners"][0]["scores"]["oe_ratio"]
    said = "{value:.3f} (95% interval {low:.3f} to {high:.3f}), so its risks were too low on average.".format(**ratio)
    assert f"{said} The calibration slope was" in summary["verdict"]


def test_a_model_that_fails_its_validation_is_called_worse_than_a_guess(model):
    later = cohort(2, [2, 3])
    validation = wb.validate(model, later.assign(died=1 - later["died"]))
    assert "It does worse than chance." in validation.answer() and "does worse than" in validation.headline()


def test_the_joint_report_says_each_thing_once(paper):
    assert "Development: Summary" not in paper and "In development its AUC" not in paper
    assert paper.index("Development. Performance") < paper.index("Validation. The scores")
    assert paper.count("not a medical device") == paper.count("Software. ") == 1
    assert "Given only to a learner that names it: index" in paper
    assert "with the outcome and" in paper and "with died = 0" not in paper


def test_the_development_scores_stand_only_beside_the_validation(model, validation):
    paper = words(model.report_bytes(".html", [validation]))
    assert "held-out participants of the development cohort" not in paper and "In held-out participants it had" in paper


def test_both_cohorts_are_printed_as_table_1_is(comparison, validation, first, second):
    one, both = (
        Characteristics().printed(comparison.result, comparison.view("characteristics")),
        Cohorts().printed(validation.result, validation.view("cohorts")),
    )
    one, both = (each.cells.rename(columns=lambda name: name.split()[0]) for each in (one, both))
    one, both = (each.set_index(each["Characteristic"].str.strip()) for each in (one, both))
    for name in ("age", "nodes", *BANDS, "treated"):
        assert one.loc[name, "All"] == both.loc[name, "Development"]
    assert both.loc["age", "Development"] == "{:.1f} ({:.1f} to {:.1f})".format(
        *first["age"].quantile([0.5, 0.25, 0.75])
    )
    assert list(both.index[2:10]) == ["size", *BANDS, "grade", "1", "2", "3"]
    spread = np.sqrt((first["age"].var() + second["age"].var()) / 2)
    assert both.loc["age", "SMD"] == f"{abs(first['age'].mean() - second['age'].mean()) / spread:.2f}"
    assert both.loc["size", "SMD"] and not both.loc[BANDS, "SMD"].any()


@pytest.mark.parametrize(
    "bands",
    [
        BANDS,
        ["0", "1-3", "≥4", "unknown"],
        ["under 18", "18 to 64", "65+"],
        ["(-Inf,5]", "(5,100]", "(100,Inf]"],
        ["<0.25", "0.25-0.5", "0.5-1", ">1"],
        ["<900", "900-1,500", "1,500-2,500", ">2,500"],
    ],
)
def test_bands_are_in_the_order_of_their_numbers(bands):
    table = wb.load(pd.DataFrame({"band": bands[::-1] * 10, "age": range(10 * len(bands))}))
    assert table.frame["band"].cat.categories.tolist() == bands


def test_the_lowest_band_is_the_reference_but_an_earlier_study_keeps_its_order(model, first):
    terms = [each["term"] for each in model.summary()["coefficients"] if each["term"].startswith("size")]
    assert terms == ["size = 20-50", "size = >50"]
    table = wb.load(first)
    earlier = table.as_read_for(table.source.changed(edition=1))
    assert earlier.frame["size"].cat.categories.tolist() == ["20-50", "<=20", ">50"]
    pd.testing.assert_frame_equal(model.predict(earlier), model.predict(table))


def test_every_stretch_of_a_nomogram_has_two_marks():
    age = np.linspace(21, 100, 200)
    table = pd.DataFrame({"age": age, "level": (age - 28) ** 2 + np.random.default_rng(0).normal(0, 5, 200)})
    model = wb.train(table, "linear penalty=0 splines=age knots=7", **QUICK | {"target": "level"})
    ticks = model.equation().nomogram().table
    short = ticks[(ticks["line"] == 1) & (ticks["kind"] == "number")]
    assert short["where"].iloc[0].startswith("20 to 2") and {"22", "24"} <= set(short["value"])
    assert ticks.groupby("line")["kind"].agg(lambda kinds: (kinds != "end").sum()).min() >= 2


@pytest.mark.parametrize(
    ("text", "reported"),
    [
        ("crp is missing in 3 rows.", "crp is missing in fewer than 5 rows."),
        ("Some values are words (line 12).", "Some values are words (fewer than 5)."),
        ("Some rows are hidden (4 in all, from row 7).", "Some rows are hidden (fewer than 5)."),
        ("Some rows are hidden (1,004 in all, from row 7).", "Some rows are hidden (1,004 in all)."),
        ("1 row has no age.", "Fewer than 5 rows have no age."),
        ("age (2 of 94 out of its usual range)", "age (fewer than 5 of 94 out of its usual range)"),
        (
            "It has 13 rows, 1,002 rows, 0.3 of 1 and 3 predictors.",
            "It has 13 rows, 1,002 rows, 0.3 of 1 and 3 predictors.",
        ),
    ],
)
def test_a_finding_is_reported_without_its_small_counts(text, reported):
    assert without_few(text) == reported


def test_a_validation_does_not_count_the_few_with_a_strange_value(model, second):
    validation = wb.validate(model, second.assign(size=second["size"].mask(second.index < 3, "huge")), accept=["grade"])
    assert any(re.search(r"\b3 (of|rows)", each.seen) for each in validation.findings)
    assert not re.search(r"\b3 (of 400|records)", words(validation.report_bytes(".html")))


def test_a_large_error_has_four_digits():
    assert with_interval(650.119, 590.24, 1012.77, MEASURES["rmse"]) == "650.1 (590.2 to 1012.8)"


def test_the_column_with_more_to_say_is_wider():
    [panel] = panels(Table("tripod", "", ("What", "Answer"), [("word " * 25, "word " * 150)]))
    assert panel.widths[1] > 1.4 * panel.widths[0]
