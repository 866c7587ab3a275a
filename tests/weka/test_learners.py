"""Weka's learners among the rest of the workbench."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

import workbench as wb
from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.training import Training
from workbench.weka import margin
from workbench.weka.schemes import parse_scheme

LINES = ["SMO", "SMO -M -K RBFKernel -C 50", "MultilayerPerceptron -N 40", "RBFNetwork", "Logistic", "ZeroR"]


def sample_of(values, y, classes=2):
    values = np.array(values, dtype=float)
    return Sample(Predictors(values, tuple(Column(f"x{k}") for k in range(values.shape[1]))), np.array(y), classes)


def fitted(line, sample):
    return parse_scheme(line).fit(Training(sample))


def test_they_stand_beside_ours_on_our_folds_after_a_step(ward_csv):
    result = wb.compare(ward_csv, learners=["logistic", *LINES], steps=["select k=2"], repeats=1).result
    accuracy = {run.name: np.mean(result.scored(run).called == result.held_out.y) for run in result.runs}
    assert not result.failures
    assert np.corrcoef(result.run("Logistic").values[:, 0], result.run("logistic").values[:, 0])[0, 1] > 0.9
    assert all(value > accuracy["ZeroR"] + 0.05 for name, value in accuracy.items() if name != "ZeroR")


@pytest.mark.parametrize("line", [*LINES, "SMO -M", "MultilayerPerceptron -N 5 -V 50 -H 8,8"])
@pytest.mark.parametrize(
    "sample",
    [
        sample_of([[1, 2]], [1], 3),
        sample_of([[1, 2], [3, 4], [5, 7]], [1, 1, 1]),
        sample_of([[1, np.nan]] * 4, [0, 0, 0, 2], 3),
        sample_of([[1e100, 1e-100], [-1e100, 0], [3, 0], [0, 1e-100]], [0, 1, 0, 1]),
    ],
    ids=["one row", "one class", "no information", "extreme values"],
)
def test_a_degenerate_fold_still_gives_probabilities(line, sample):
    shares = fitted(line, sample).predict(sample_of([[0, 9], [np.nan, np.nan]], [0, 0]).predictors)
    assert shares.shape == (2, sample.classes)
    assert (shares >= 0).all()
    assert shares.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("line", LINES)
def test_a_model_treats_each_row_by_itself(line):
    rng = np.random.default_rng(0)
    sample = sample_of(rng.normal(size=(150, 3)), np.arange(150) % 3, 3)
    model = fitted(line, sample)
    assert model.predict(sample.predictors.take([7])) == pytest.approx(model.predict(sample.predictors)[[7]])
    assert model.holds_patients() == ("RBFKernel" in line)


@pytest.mark.parametrize("line", LINES)
def test_a_saved_model_gives_the_same_risks(line, ward, tmp_path):
    model = wb.train(ward, line, preset="weka", folds=2)
    model.save(tmp_path / "ward.wbmodel")
    assert wb.open_model(tmp_path / "ward.wbmodel").predict(ward).equals(model.predict(ward))


def test_the_quick_solver_and_libsvm_reach_the_same_machine(monkeypatch):
    rng = np.random.default_rng(1)
    values = rng.random((200, 4))
    sample = sample_of(values, 1 * (values.sum(axis=1) + rng.normal(0, 0.3, 200) > 2))
    expected = SVC(C=5, gamma=2, tol=1e-6).fit(values, sample.y).decision_function(values)
    for most_rows in (1000, 0):
        monkeypatch.setattr(margin, "MOST_QUICK_ROWS", most_rows)
        machine = fitted("SMO -C 5 -N 2 -K 'RBFKernel -G 2'", sample).model.pairs[0].machine
        assert machine.outputs(values) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("line", LINES)
def test_a_balance_step_moves_calls_to_the_rare_class(line):
    rng = np.random.default_rng(2)
    values = rng.normal(size=(200, 2))
    sample = sample_of(values, 1 * (values[:, 0] + rng.normal(size=200) > 1.6))
    balanced = replace(sample, weights=100 / np.bincount(sample.y)[sample.y])
    plain, weighed = (fitted(line, each).predict(sample.predictors)[:, 1].mean() for each in (sample, balanced))
    assert weighed > plain + 0.1


@pytest.mark.parametrize("line", ["Logistic", "RBFNetwork", "SMO -N 1"])
def test_weights_too_small_to_standardise_by_are_refused(line):
    sample = replace(sample_of([[0], [1], [2], [3]], [0, 1, 0, 1]), weights=np.full(4, 0.25))
    with pytest.raises(wb.WorkbenchError, match="add up to only 1,"):
        fitted(line, sample)


@pytest.mark.parametrize("line", ["SMO", "RBFNetwork -B 5"])
def test_rows_of_weight_0_count_for_nothing(line):
    rng = np.random.default_rng(3)
    sample, counts = sample_of(rng.normal(size=(40, 2)), np.arange(40) % 2), rng.random(40) < 0.5
    weighed, fewer = fitted(line, replace(sample, weights=1.0 * counts)), fitted(line, sample.take(counts))
    assert weighed.predict(sample.predictors) == pytest.approx(fewer.predict(sample.predictors))


def test_a_network_too_large_for_memory_is_refused_before_fitting():
    sample = sample_of([[0], [1]], [0, 1])
    codes = Predictors(sample.predictors.values, (Column("code", tuple(map(str, range(30_000)))),))
    with pytest.raises(wb.WorkbenchError, match="'code' alone has 30,000 categories"):
        parse_scheme("MultilayerPerceptron").check(replace(sample, predictors=codes))
