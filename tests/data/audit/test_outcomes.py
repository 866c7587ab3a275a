from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.data.audit.invented import finding, gathered, markers, remedied
from workbench.data.codebook import Codebook, Entry
from workbench.data.read import from_frame
from workbench.errors import Question

TABLE = markers(120).drop(columns="outcome").assign(died=[0, 0, 1] * 40)


@pytest.mark.parametrize("name", ["smoker", "diagnosis"])
def test_a_default_outcome_is_doubted_beside_a_likelier_one(name):
    table = TABLE.assign(**{name: ["a", "b"] * 60})
    doubt = finding(gathered(table), "guessed-outcome")
    assert (doubt.level, doubt.columns) == ("warning", (name,))
    assert "died" in doubt.done
    assert finding(gathered(table, target=name), "guessed-outcome") is None


def test_a_last_column_that_is_named_like_an_event_is_not_doubted():
    assert finding(gathered(TABLE.assign(readmitted=[0, 1] * 60)), "guessed-outcome") is None


@pytest.mark.parametrize(
    ("values", "choices"),
    [
        (["Dead", "Alive"] * 55 + ["Unknown"] * 10, {}),
        (["Dead", "Alive"] * 55 + ["Unknown"] * 10, {"positive": "Dead"}),
        ([0, 1] * 55 + [9] * 10, {}),
        ([*np.linspace(4, 12, 110), *[999] * 10], {}),
        ([*np.linspace(4, 12, 110), *[999] * 10], {"cut": 7}),
    ],
)
def test_an_outcome_that_means_unknown_is_found_and_its_rows_can_be_left_out(values, choices):
    cohort = remedied(gathered(markers(120).assign(outcome=values), **choices), "unknown-outcome")
    assert cohort.rows.tolist() == list(range(110))
    assert finding(cohort, "unknown-outcome") is None


def test_a_class_nine_among_digits_is_a_real_class():
    assert finding(gathered(markers(120).assign(outcome=list(range(10)) * 12)), "unknown-outcome") is None


@pytest.mark.parametrize(
    ("name", "labels", "guess"),
    [
        ("outcome", (1, 2), "2"),
        ("outcome", ("ALL", "AML"), "AML"),
        ("survived", (0, 1), "1"),
        ("Alive_at_1y", ("no", "yes"), "yes"),
        ("diseaseFree", ("N", "Y"), "Y"),
    ],
)
def test_a_guessed_positive_class_is_a_warning_whose_remedy_chooses_the_other(name, labels, guess):
    cohort = gathered(TABLE.drop(columns="died").assign(**{name: [labels[0], *labels] * 40}))
    doubt = finding(cohort, "guessed-positive")
    assert (cohort.study.positive, doubt.level, doubt.columns) == (guess, "warning", (name,))
    after = remedied(cohort, "guessed-positive")
    assert (after.study.positive, finding(after, "guessed-positive")) == (str(labels[0]), None)
    assert finding(gathered(cohort.dataset, positive=guess), "guessed-positive") is None


@pytest.mark.parametrize(
    ("name", "labels", "choices"),
    [
        ("died", (0, 1), {}),
        ("non_survivor", ("no", "yes"), {}),
        ("survived", ("survived", "died"), {}),
        ("survival", (3.5, 20), {"cut": 12}),
    ],
)
def test_a_positive_class_that_the_labels_settle_is_no_guess(name, labels, choices):
    table = TABLE.drop(columns="died").assign(**{name: [*labels] * 60})
    assert finding(gathered(table, **choices), "guessed-positive") is None


@pytest.mark.parametrize(
    ("name", "values"),
    [("baseline_complete", [0, 2, 2] * 40), ("Complete?", ["Complete", "Incomplete"] * 60)],
)
def test_the_state_of_a_form_is_passed_over_for_the_outcome(name, values):
    cohort = gathered(TABLE.assign(**{name: values}))
    assert (cohort.study.target, cohort.roles[name]) == ("died", "ignored")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("part", ["train", "train", "test"] * 40),
        ("sex", ["F", "M"] * 60),
        ("remarks", ["moved", "recheck", None, None, None] * 24),
        ("zq", range(120)),
        ("sodium", np.linspace(130, 150, 120)),
    ],
)
def test_a_last_column_that_is_plainly_no_outcome_is_asked_about(name, values):
    table = TABLE.assign(**{name: values})
    with pytest.raises(Question, match="--target"):
        gathered(table)
    seen = wb.inspect(table)
    assert (seen.summary()["target"], seen.answers[0].target) == (None, "died")
    assert gathered(table, target=name).study.target == name
    assert gathered(replace(from_frame(table), relation="ward")).study.target == name


@pytest.mark.parametrize(("order", "target"), [(["died", "m0", "m1"], None), (["m0", "m1", "died"], "column_3")])
def test_a_file_with_no_header_is_asked_about_unless_only_its_last_column_fits(order, target, tmp_path):
    TABLE[order].to_csv(tmp_path / "bare.csv", index=False, header=False)
    seen = wb.inspect(tmp_path / "bare.csv")
    assert (seen.study.target, bool(seen.question)) == (target, target is None)


def test_the_roles_that_a_file_gives_are_obeyed_until_the_analyst_says_otherwise():
    entries = {"m0": Entry(role="outcome"), "died": Entry(role="ignored")}
    dataset = replace(from_frame(TABLE), codebook=Codebook(entries))
    cohort = gathered(dataset)
    assert (cohort.roles["m0"], cohort.roles["died"], finding(cohort, "guessed-outcome")) == (
        "outcome",
        "ignored",
        None,
    )
    assert remedied(cohort, "file-roles").roles["died"] == "predictor"
    assert gathered(dataset, target="died").sample.predictors.names == ["m1", "m2", "m3"]


def strayed(cases):
    return markers(200).assign(outcome=["No?", "maybe", *["Yes"] * cases, *["No"] * (198 - cases)])


def test_stray_cells_beside_a_rare_class_are_asked_about():
    with pytest.raises(Question, match=r'--filter "outcome in No,Yes".*--accept rare-classes') as asked:
        gathered(strayed(12))
    leave, keep = asked.value.answers
    assert gathered(strayed(12), filters=leave.filters).labels == ("No", "Yes")
    assert len(gathered(strayed(12), accept=keep.accept).labels) == 4


@pytest.mark.parametrize(
    ("cases", "choices"), [(90, {}), (12, {"preset": "weka"}), (12, {"task": "classes", "threshold": "0.5"})]
)
def test_they_are_not_asked_about_if_balanced_or_for_weka_or_a_saved_study(cases, choices):
    assert len(gathered(strayed(cases), **choices).labels) == 4


@pytest.mark.parametrize("tick", ["Y", "x", 1])
def test_the_answers_make_two_classes_of_a_tick_and_a_blank(tick):
    table = markers(200).assign(outcome=[tick] * 120 + [None] * 80)
    with pytest.raises(Question, match=r'--merge "\(blank\)=no"') as first:
        gathered(table)
    with pytest.raises(Question) as second:
        gathered(table, target=first.value.answers[0].target)
    cohort = gathered(table, target="outcome", merge=dict(second.value.answers[0].merge))
    assert (cohort.study.positive, np.bincount(cohort.sample.y).tolist()) == (str(tick), [80, 120])
