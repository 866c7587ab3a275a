"""NaiveBayes, BayesNet, IBk and the schemes that combine others."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from workbench.data.sample import Column, Predictors, Sample
from workbench.views.weka_model import WekaModel
from workbench.weka.schemes import parse_scheme

COSTS = 'CostSensitiveClassifier -cost-matrix "[0 1 2 1; 1 0 3 1; 5 1 0 2; 1 4 1 0]"'
LINES = [
    "NaiveBayes",
    "NaiveBayes -K",
    "NaiveBayes -D",
    "BayesNet",
    "BayesNet -Q K2 -- -P 3 -E SimpleEstimator -- -A 1",
    "BayesNet -Q K2 -- -P 2 -S AIC",
    "BayesNet -Q TAN",
    "IBk",
    "IBk -K 5 -I",
    "IBk -K 4 -F -W 60",
    "IBk -K 7 -X",
    'IBk -K 3 -I -A "LinearNNSearch -A ManhattanDistance"',
    "AdaBoostM1 -I 4 -W J48",
    "AdaBoostM1 -I 4 -P 80 -W REPTree",
    "AdaBoostM1 -I 4 -Q -W IBk",
    "AdaBoostM1 -I 4 -W OneR",
    "Bagging -I 3",
    "Bagging -I 4 -P 60 -S 5 -W IBk",
    "Bagging -I 3 -represent-copies-using-weights -W NaiveBayes",
    "Bagging -I 2 -W Bagging -- -I 2 -W NaiveBayes",
    'Vote -B J48 -B NaiveBayes -B "IBk -K 3" -B OneR',
    *(f'Vote -B NaiveBayes -B "IBk -K 4" -R {rule}' for rule in ("MAJ", "PROD", "MIN", "MAX")),
    f"{COSTS} -W J48",
    f"{COSTS} -W OneR",
    f"{COSTS} -M -W NaiveBayes",
    f"{COSTS} -M -W OneR",
]


def sample_of(values, y, classes=2):
    values = np.array(values, dtype=float)
    return Sample(Predictors(values, tuple(Column(f"x{k}") for k in range(values.shape[1]))), np.array(y), classes)


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("awkward", [{}, {"weighted": True, "unlabelled": 0.1}], ids=["plain", "weights and no class"])
def test_every_held_out_probability_is_wekas(line, awkward, clinic, both_risks):
    table = clinic(classes=3, unused=1, **awkward)
    if "OneR" in line:  # Weka's fails on an empty column
        table.write_text(table.read_text("utf-8").replace(",0.1,?,", ",0.1,0,"), "utf-8")
    ours, theirs = both_risks(line, table, "-x", 3, folds=3)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("base", ["J48", "NaiveBayes", "Bagging -- -I 2"])
def test_rows_with_no_class_take_part_in_the_draws_of_a_bag(base, clinic, weka39):
    table, later = clinic(unlabelled=0.2, weighted=True), clinic(seed=2, name="later.arff")
    learner = parse_scheme(f"Bagging -I 3 -W {base}")
    as_csv = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    printed = weka39(learner.java_class, "-t", table, "-T", later, "-classifications", as_csv, *learner.option_words())
    theirs = [row.replace("*", "").split(",")[4:] for row in printed.splitlines() if row[:1].isdigit()]
    ours = wb.train(table, learner.line(), preset="weka", folds=2).predict(later)[["p_type0", "p_type1"]]
    np.testing.assert_allclose(ours, np.array(theirs, float), atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_boosted_j48_takes_a_near_tie_for_a_tie(seed, clinic, both_risks):
    # Reweighting leaves exactly half of the weight on the last model's mistakes, so such ties are common.
    ours, theirs = both_risks("AdaBoostM1 -I 20 -W J48 -- -M 25", clinic(seed=seed), "-x", 5, folds=5)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_boosted_stumps_score_as_in_weka(clinic, both):
    ours, theirs = both("AdaBoostM1", clinic())
    assert ours.lines == theirs.lines


def test_boosted_trees_print_as_in_weka(clinic, weka39):
    table, learner = clinic(), parse_scheme("AdaBoostM1 -I 3 -W J48")
    result = wb.compare(table, preset="weka", learners=[learner.line()], folds=2)
    ours = "\n".join(result.show(WekaModel(), own_screen=True).table["line"])
    assert "Iterations: 3" in ours
    assert ours in weka39(learner.java_class, "-t", table, "-no-cv", *learner.option_words())


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith(COSTS)])
@pytest.mark.parametrize(
    "sample",
    [
        sample_of([[1, 2]] * 4, [1] * 4, 3),
        sample_of([[1, np.nan]] * 4, [0, 0, 0, 2], 3),
        sample_of([[1e300, 1e-100], [-1e300, 0], [3, 0], [0, 1e-100]], [0, 1, 0, 1]),
        sample_of(np.empty((4, 0)), [0, 1, 1, 1]),
    ],
    ids=["one class", "no information", "extreme values", "no predictors"],
)
def test_a_degenerate_fold_still_gives_probabilities(line, sample):
    new = np.array([[0, 9], [np.nan, np.nan], [1e308, -1e308]])[:, : len(sample.predictors.columns)]
    shares = parse_scheme(line).build(sample).predict(replace(sample.predictors, values=new))
    assert shares.shape == (3, sample.classes)
    assert (shares >= 0).all()
    assert shares.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("line", "holds_patients"),
    [
        ("NaiveBayes", False),
        ("NaiveBayes -K", True),
        ("NaiveBayes -D", False),
        ("BayesNet -Q TAN", False),
        ("IBk -K 3 -X", True),
        ("AdaBoostM1", False),
        ("Bagging -I 2 -W IBk", True),
        ("Vote -B NaiveBayes -B Logistic", False),
        ('CostSensitiveClassifier -cost-matrix "[0 1; 3 0]" -M -W IBk', True),
    ],
)
def test_a_saved_model_scores_each_patient_alone_and_says_what_it_holds(line, holds_patients, ward, tmp_path):
    trained = wb.train(ward, line, preset="weka", folds=2)
    trained.save(tmp_path / "ward.wbmodel")
    model, new = wb.open_model(tmp_path / "ward.wbmodel"), ward.assign(pulse=ward["pulse"] + 0.33)
    mistyped = new.assign(pulse=new["pulse"].mask(new.index == 0, 8000))
    np.testing.assert_array_equal(model.predict(mistyped)["p_ill"][1:], trained.predict(new)["p_ill"][1:])
    assert model.trained.model.holds_patients() == holds_patients


def test_naive_bayes_survives_more_narrow_columns_than_a_product_can_hold():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    sample = sample_of((rng.normal(size=(40, 600)) + y[:, None]) / 1000, y)
    np.testing.assert_allclose(parse_scheme("NaiveBayes").build(sample).predict(sample.predictors)[:, 1], y, atol=1e-9)


def test_ibk_finds_the_neighbours_of_many_rows_in_little_memory():
    rng = np.random.default_rng(0)
    points, new = rng.random((8000, 4)), rng.uniform(0.1, 0.9, (4000, 4))
    points[:2] = [[0], [1]]
    sample = sample_of(points, rng.integers(2, size=8000))
    model = parse_scheme("IBk -K 3").build(sample)
    tracemalloc.start()
    shares = model.predict(replace(sample.predictors, values=new))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(points) * len(new)  # an eighth of a table of all pairs
    np.testing.assert_allclose(shares, KNeighborsClassifier(3).fit(points, sample.y).predict_proba(new), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "each of the 2 classes. In order, they are type0 and type1"),
        ('-cost-matrix "[0 1 1; 1 0 1; 1 1 0]"', "each of the 2 classes"),
        ('-cost-matrix "[2 1; 1 0]"', "costs less than the right prediction"),
    ],
)
def test_costs_that_do_not_suit_are_refused_before_fitting_at_any_depth(options, cause, clinic):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.compare(clinic(), preset="weka", learners=[f"Bagging -W CostSensitiveClassifier -- {options}"])
