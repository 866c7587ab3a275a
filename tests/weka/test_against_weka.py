"""Each learner, design and figure against a live Weka."""

import re

import numpy as np
import pandas as pd
import pytest

from workbench.data.read import from_frame
from workbench.data.write import write_table

QUICK_MLP = "MultilayerPerceptron -N 20"


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-N 30 -H 0",
        "-N 60 -H t,9,o -L 0.8 -M 0.7 -S 5",
        "-N 30 -H i -D -B",
        "-N 2 -I -L 0.01",
        "-N 200 -V 20 -E 3",
        "-N 4 -V 30",
    ],
)
def test_the_perceptron_prints_wekas_text_to_the_letter(both, clinic, options):
    ours, theirs = both(f"MultilayerPerceptron {options}", clinic(classes=3, unused=1))
    assert ours.lines == theirs.lines


def test_the_perceptron_agrees_with_more_columns_than_rows(both, clinic):
    ours, theirs = both(f"{QUICK_MLP} -H 8", clinic(rows=30, extra=60))
    assert ours.lines == theirs.lines


@pytest.mark.parametrize(
    ("scheme", "classes"),
    [
        ("Logistic", 2),
        ("Logistic -R 2 -M 4", 4),
        ("RBFNetwork", 2),
        ("RBFNetwork -B 4 -S 9 -W 0.4 -R 0.01", 3),
    ],
)
def test_logistic_and_the_rbf_network_give_wekas_figures(both, clinic, scheme, classes):
    ours, theirs = both(scheme, clinic(classes=classes, unused=2 * (classes > 2)))
    assert np.array_equal(ours.confusion, theirs.confusion)
    shared = "summary" if "RBF" in scheme else "figures"
    assert getattr(ours, shared) == pytest.approx(getattr(theirs, shared), rel=2e-4, abs=1.1e-3)


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ("-M", 2),
        ("-M -C 3 -N 1 -K 'RBFKernel -G 0.1'", 3),
        ("-M -K 'PolyKernel -E 2 -L'", 2),
        ("-K 'PolyKernel -E 1.5'", 3),
        ("-N 2 -C 0.01", 2),
    ],
)
def test_smo_solved_finely_gives_wekas_matrix(both, clinic, options, classes):
    ours, theirs = both(f"SMO -L 1e-7 {options}", clinic(classes=classes, unused=2 * (classes > 2)))
    assert np.array_equal(ours.confusion, theirs.confusion)
    # Weka's solver now and then stops short, which shows as its own figures moving with -W.
    assert ours.figures == pytest.approx(theirs.figures, rel=0.01, abs=0.02)


def test_smo_at_its_usual_tolerance_is_within_two_rows(both, clinic):
    ours, theirs = both("SMO", clinic(rows=300, classes=3))
    assert np.abs(ours.confusion - theirs.confusion).sum() <= 4


def test_logistic_stops_where_weka_does_when_the_classes_separate(both, clinic):
    ours, theirs = both("Logistic", clinic(rows=60, classes=3, extra=40))
    assert np.array_equal(ours.confusion, theirs.confusion)


def test_logistic_starts_afresh_as_weka_does_in_a_long_search(both, tmp_path):
    rng = np.random.default_rng(11)
    alike = rng.normal(size=(150, 12)) * np.logspace(0, -2.3, 12) @ rng.normal(size=(12, 12))
    table = pd.DataFrame(alike).add_prefix("x").assign(outcome=rng.choice(list("abcdefg"), 150))
    write_table(from_frame(table), path := tmp_path / "alike.arff")
    ours, theirs = both("Logistic", path, "-T", path, test=path)
    assert ours.figures == pytest.approx(theirs.figures, abs=1.1e-4)


def test_a_date_is_a_number_and_the_outcome_need_not_be_last(both, ward, tmp_path):
    table = ward.assign(seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(ward)) * 37 % 101, "D"))
    write_table(from_frame(table), path := tmp_path / "dated.arff")
    ours, theirs = both(QUICK_MLP, path, "-c", 4, target="outcome")
    assert ours.lines == theirs.lines


@pytest.mark.parametrize("scheme", ["ZeroR", "RBFNetwork -R 1", QUICK_MLP])
def test_thirty_classes_of_a_few_rows_each_agree(both, clinic, scheme):
    ours, theirs = both(scheme, clinic(rows=70, classes=30), "-x", 3, folds=3)
    assert ours.lines[-31:] == theirs.lines[-31:]


# The perceptron depends on the order of its training rows, so it shows any slip in a design.
@pytest.mark.parametrize("unlabelled", [0, 0.15])
def test_folds_follow_the_seed_and_deal_rows_with_no_outcome(both, clinic, unlabelled):
    ours, theirs = both(QUICK_MLP, clinic(classes=3, unlabelled=unlabelled), "-x", 7, "-s", 42, folds=7, seed=42)
    assert ours.without_roc_areas == theirs.without_roc_areas


def test_as_many_folds_as_rows_is_wekas_leave_one_out(both, clinic):
    ours, theirs = both(QUICK_MLP, clinic(rows=30, unlabelled=0.15), "-x", 30, folds=30)
    assert ours.without_roc_areas == theirs.without_roc_areas


@pytest.mark.parametrize(("percentage", "unlabelled"), [(66, 0), (50, 0.15)])
def test_the_percentage_split_is_wekas(both, clinic, percentage, unlabelled):
    table = clinic(rows=125, unlabelled=unlabelled)
    ours, theirs = both(
        QUICK_MLP, table, "-split-percentage", percentage, "-s", 3, design=f"split train={percentage}", seed=3
    )
    assert ours.without_roc_areas == theirs.without_roc_areas


def test_a_test_file_is_scored_after_training_in_file_order(both, clinic):
    test = clinic(rows=50, classes=3, unlabelled=0.1, seed=1, name="later.arff")
    ours, theirs = both(QUICK_MLP, clinic(classes=3, unlabelled=0.1), "-T", test, test=test)
    assert ours.without_roc_areas == theirs.without_roc_areas


def test_counts_of_four_digits_line_up_as_wekas_do(both, clinic):
    ours, theirs = both("ZeroR", clinic(rows=2500))
    assert ours.lines == theirs.lines


@pytest.mark.parametrize("scheme", [QUICK_MLP, "MultilayerPerceptron -N 200 -V 20 -E 3"])
def test_weighted_rows_give_wekas_text_to_the_letter(both, clinic, scheme):
    ours, theirs = both(scheme, clinic(classes=3, unused=1, weighted=True))
    assert ours.lines == theirs.lines


def test_a_test_files_own_weights_count(both, clinic):
    test = clinic(rows=50, seed=1, name="later.arff", weighted=True)
    ours, theirs = both(QUICK_MLP, clinic(weighted=True), "-T", test, test=test)
    assert ours.lines == theirs.lines


@pytest.mark.parametrize("scheme", ["ZeroR", QUICK_MLP, "Logistic -R 2", "SMO -L 1e-7"])
def test_gaps_weights_and_rows_with_no_class_give_wekas_risks(both_risks, clinic, scheme):
    ours, theirs = both_risks(scheme, clinic(classes=3, unused=1, unlabelled=0.1, weighted=True))
    assert ours == pytest.approx(theirs, abs=1e-5)


def test_smo_weighs_its_logistic_models_and_their_coupling(both_risks, clinic):
    ours, theirs = both_risks("SMO -L 1e-5 -M -N 1 -K 'RBFKernel -G 0.1'", clinic(classes=3, weighted=True))
    assert np.median(np.abs(ours - theirs)) < 2e-5  # in a few folds, Weka's solver stops short


def test_the_rbf_network_weighs_rows(both, clinic):
    # Weka 3.6, unlike 3.8, rounds weights down to find a cluster's commonest label. So here are numbers alone.
    table = clinic(weighted=True)
    table.write_text(re.sub(r"(smoker|unit) \{.*", r"\1 numeric", table.read_text("utf-8")), "utf-8")
    ours, theirs = both("RBFNetwork -R 1", table)
    assert ours.summary == pytest.approx(theirs.summary, rel=2e-4, abs=2e-4)


def test_logistic_drops_a_category_that_names_each_row(both_risks, ward, tmp_path):
    table = ward[:40].assign(bed=pd.Categorical(f"b{index}" for index in range(40)))[["bed", *ward]]
    write_table(from_frame(table), path := tmp_path / "beds.arff")
    ours, theirs = both_risks("Logistic -R 1", path)
    assert ours == pytest.approx(theirs, abs=1e-4)
