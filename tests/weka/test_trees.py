"""Weka's trees and OneR, against a live Weka and against answers worked by hand."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.matching import to_predictors
from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.explain.tree import laid_out
from workbench.learners import nodes
from workbench.weka.schemes import parse_scheme

SINGLE = [
    "J48",
    "J48 -C 0.45 -M 1 -A",
    "J48 -U -B",
    "J48 -S -O -J -doNotMakeSplitPointActualValue",
    "RandomTree",
    "RandomTree -K 2 -M 3 -depth 4 -S -5",
    "REPTree",
    "REPTree -P -M 1 -L 3",
    "REPTree -N 4 -S 3 -I 1",
    "DecisionStump",
]
FORESTS = ["RandomForest -I 6", "RandomForest -I 4 -P 60 -K 1 -S 7"]
NESTED = [
    "Bagging -I 3",
    "Bagging -I 3 -W J48",
    "Bagging -I 3 -W NaiveBayes",
    "AdaBoostM1 -I 2 -W RandomForest -- -I 3",
    'Vote -B "RandomForest -I 3" -B J48',
]
TABLES = {"gaps": {"classes": 3, "unused": 1}, "weights": {"weighted": True, "unlabelled": 0.2}}


def sample_of(x, y, columns=None, weights=None):
    x = np.asarray(x, float).reshape(len(y), -1)
    columns = columns or tuple(Column(f"x{at}") for at in range(x.shape[1]))
    return Sample(Predictors(x, columns), np.asarray(y), 2, weights)


def printed_model(weka, line, path):
    printed = weka(parse_scheme(line).line(), "-t", path, "-no-cv", "-v")
    return printed.rpartition("training set) ===")[2].partition("Time taken")[0].strip()


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("line", [*SINGLE, *FORESTS, *NESTED])
def test_every_held_out_probability_is_wekas(line, table, clinic, both_risks):
    ours, theirs = both_risks(line, clinic(rows=200, **TABLES[table]), "-x", 3, folds=3)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("line", SINGLE + FORESTS)
def test_rows_with_no_class_count_as_they_do_in_weka(line, clinic, weka39):
    path, later = clinic(rows=200, classes=3, unlabelled=0.2, weighted=True), clinic(classes=3, seed=2, name="new.arff")
    as_csv = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    printed = weka39(parse_scheme(line).line(), "-t", path, "-T", later, "-classifications", as_csv)
    theirs = [row.replace("*", "").split(",")[4:] for row in printed.splitlines() if row[:1].isdigit()]
    ours = wb.inside(path, line, preset="weka").model.predict(predictors_of(later))
    np.testing.assert_allclose(ours, np.array(theirs, float), atol=1e-9)


def predictors_of(path):
    return to_predictors((frame := wb.load(path).frame), list(frame.columns[:-1]), set(), declared=True)


@pytest.mark.parametrize("line", SINGLE)
def test_a_tree_is_printed_as_weka_prints_it(line, clinic, weka39):
    path = clinic(rows=200, classes=3, unused=1, unlabelled=0.1, seed=1)
    assert wb.inside(path, line, preset="weka").view("text").text.strip() == printed_model(weka39, line, path)


def test_reduced_error_pruning_is_that_of_weka_36(clinic, weka36):
    """Weka 3.9.7 fails on -R."""
    path, line = clinic(rows=300, classes=3, weighted=True), "J48 -R -N 4 -Q 2"
    ours = wb.inside(path, line, preset="weka").view("text").text.strip()
    assert ours.count("\n") > 12 and ours in weka36(parse_scheme(line).line(), "-t", path, "-x", 2)


@pytest.mark.parametrize("line", ["OneR", "OneR -B 2", "OneR -B 60"])
def test_one_r_is_wekas(line, clinic, both_risks, weka39):
    path = clinic(classes=3, unused=1, unlabelled=0.1)
    path.write_text(path.read_text().replace("0.1,?,", "0.1,1,"))  # Weka 3.9.7 fails on an empty column
    np.testing.assert_array_equal(*both_risks(line, path))
    assert wb.inside(path, line, preset="weka").view("text").text.strip() == printed_model(weka39, line, path)


def test_a_forest_is_wekas_without_gaps_and_with_the_class_first(tmp_path, both_risks):
    rng = np.random.default_rng(0)
    doses, units = rng.integers(0, 40, (150, 3)) / 128, rng.choice(["'a b'", "'5\\%'", "c"], 150)
    ill = np.where(doses.sum(axis=1) + rng.normal(0, 0.1, 150) > 0.45, "'very ill'", "well")
    head = ["@relation r", "@attribute state {well,'very ill'}", *(f"@attribute dose{k} numeric" for k in range(3))]
    rows = map(",".join, np.column_stack([ill, doses.astype(str), units]))
    (path := tmp_path / "first.arff").write_text("\n".join([*head, "@attribute unit {'a b','5\\%',c}", "@data", *rows]))
    np.testing.assert_allclose(*both_risks("RandomForest -I 5", path, "-c", 1, target="state"), atol=1e-9)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("J48 -U -C 0.1", "-C says how to prune, and -U"),
        ("J48 -U -S", "-S says how to prune"),
        ("J48 -R -C 0.1", "-R asks for another way"),
        ("J48 -N 5", "Add -R"),
        ("J48 -C 1", "J48 -C"),
        ("RandomTree -N 3", r"-N \(backfitting\)"),
        ("RandomTree -U", "-U .* is not available"),
        ("RandomForest -B", "-B .* is not available"),
        ("RandomForest -attribute-importance", "-attribute-importance .* is not available"),
        ("REPTree -R", "-R .* is not available"),
        ("DecisionStump -M 2", "no option '-M'"),
    ],
)
def test_an_option_that_we_lack_or_that_clashes_is_refused_by_name(line, message):
    with pytest.raises(WorkbenchError, match=message):
        parse_scheme(line)


@pytest.mark.parametrize(
    "line",
    [
        "J48 -C 0.25 -M 2",
        "J48 -U -M 2",
        "J48 -R -N 3 -Q 1 -M 2",
        "RandomTree -K 0 -M 1.0 -V 0.001 -S 1",
        "RandomForest -P 100 -I 100 -num-slots 1 -K 0 -M 1.0 -V 0.001 -S 1 -depth 5",
        "REPTree -M 2 -V 0.001 -N 3 -S 1 -L -1 -I 0.0",
    ],
)
def test_wekas_line_is_printed_back(line):
    assert parse_scheme(line).line() == f"weka.classifiers.trees.{line}"


@pytest.mark.parametrize("line", ["J48", "RandomTree", "RandomForest -I 3", "REPTree -P", "DecisionStump", "OneR"])
def test_degenerate_rows_still_give_probabilities(line):
    y, ramp = np.arange(12) % 2, np.arange(12.0)
    for sample in (
        sample_of(np.full(12, np.nan), y),
        sample_of(np.ones(12), y),
        sample_of(ramp, 0 * y),
        sample_of([1], [1]),
        sample_of(ramp, y, weights=(ramp > 8).astype(float)),
        sample_of(ramp, y, weights=np.full(12, 1e-9)),
        sample_of(np.where(y, 1.7e308, 1.6e308), y),
        sample_of(np.full(12, np.nan), y, (Column("empty", ()),)),
        Sample(Predictors(np.empty((12, 0)), ()), y, 2),
    ):
        risks = parse_scheme(line).build(sample).predict(sample.predictors)
        assert risks.min() >= 0 and risks.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("line", ["RandomTree", "REPTree -P", "DecisionStump", "OneR"])
def test_neighbouring_doubles_are_parted(line):
    y = np.arange(20) % 2
    sample = sample_of(np.where(y, np.nextafter(1, 2), 1), y)
    assert parse_scheme(line).build(sample).predict(sample.predictors).argmax(axis=1).tolist() == y.tolist()


def test_a_tree_thousands_of_levels_deep_is_grown_in_little_memory():
    sample, learner = sample_of(np.arange(3000), np.arange(3000) % 2), parse_scheme("RandomTree")
    learner.build(sample.take(np.arange(9)))
    tracemalloc.start()
    model = learner.build(sample)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 1000
    assert model.predict(sample.predictors).argmax(axis=1).tolist() == sample.y.tolist()


def test_patients_with_many_gaps_are_answered_alike_in_small_batches(monkeypatch):
    rng = np.random.default_rng(0)
    x = np.where(rng.random((200, 4)) < 0.4, np.nan, rng.normal(size=(200, 4)))
    sample = sample_of(x, rng.integers(2, size=200))
    model = parse_scheme("RandomForest -I 3").build(sample)
    at_once = model.predict(sample.predictors)
    monkeypatch.setattr(nodes, "MOST_WALKERS", 2000)
    np.testing.assert_array_equal(model.predict(sample.predictors), at_once)


def test_a_tree_whose_branches_join_up_cannot_fill_the_memory():
    first = np.minimum(np.arange(1, 81), 79)
    children = np.column_stack([first, np.minimum(first + 1, 79)])
    tangle = nodes.Nodes(np.zeros(80, int), np.zeros(80), children, np.ones(80), np.ones((80, 2)))
    with pytest.raises(IndexError, match="join up"):
        replace(tangle, shares=np.full(80, 0.5)).answers(np.full((1, 1), np.nan))


@pytest.fixture
def units():
    """Everyone in icu is ill, and so is anyone over 59 on a ward."""
    age, unit = np.tile(np.arange(20, 80), 3), np.repeat(["clinic", "icu", "ward"], 60)
    ill = (unit == "icu") | ((unit == "ward") & (age > 59))
    return pd.DataFrame({"age": age, "unit": unit, "outcome": np.where(ill, "ill", "well")})


def test_the_picture_has_a_branch_for_each_label(units):
    shown = wb.inside(units, "J48", positive="ill").tree()
    assert shown.table[["answer", "rows", "value"]].to_numpy().tolist() == [
        ["All rows", 180, 80 / 180],
        ["unit = clinic", 60, 0],
        ["unit = icu", 60, 1],
        ["unit = ward", 60, 20 / 60],
        ["age ≤ 59", 40, 0],
        ["age > 59", 20, 1],
    ]
    assert "unit = ward" in shown.chart.to_json()
    assert {"age < 59.5", "age ≥ 59.5"} < set(wb.inside(units, "REPTree -P").tree().table["answer"])
    stump = wb.inside(units, "DecisionStump").tree().table
    assert stump["answer"].tolist() == ["All rows", "unit = icu", "unit ≠ icu", "unit is missing"]


def test_a_question_with_many_answers_is_drawn_in_part_and_listed_whole():
    site = np.repeat(np.arange(30), 10)
    table = pd.DataFrame({"site": [f"site {k}" for k in site], "outcome": np.where(site % 2, "ill", "well")})
    shown = wb.inside(table, "J48", preset="weka").tree()
    assert len(shown.table) == 31 and laid_out(shown.table, None)["more"].tolist() == [True] + [False] * 12


def test_a_saved_tree_shares_out_a_patient_who_lacks_a_value(units, tmp_path):
    wb.train(units, "J48", positive="ill", folds=2, repeats=1).save(tmp_path / "j48.wbmodel")
    new = pd.DataFrame({"age": [70, 30, np.nan], "unit": [None, None, "ward"]})
    assert wb.open_model(tmp_path / "j48.wbmodel").predict(new)["p_ill"].tolist() == pytest.approx(
        [2 / 3, 1 / 3, 1 / 3]
    )


def test_a_model_says_when_its_cuts_are_patients_own_values():
    sample = sample_of(np.arange(40), (np.arange(40) > 19).astype(int))
    lines = ["J48", "J48 -doNotMakeSplitPointActualValue", "REPTree", "DecisionStump", "OneR", "RandomForest -I 2"]
    assert [parse_scheme(line).build(sample).holds_patients() for line in lines] == [True, *[False] * 4, True]


def test_one_r_does_not_pass_over_weights():
    y = (np.arange(90) % 3 == 0).astype(int)
    sample = sample_of(np.ones(90), y, weights=np.where(y, 20.0, 1))
    assert parse_scheme("OneR").build(sample).predict(sample.predictors)[0].tolist() == [0, 1]
