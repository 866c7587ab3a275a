"""Steps that return other rows, with every learner. On noise, any confidence that a learner gains is a leak."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

import workbench as wb
from workbench.data.responses import members
from workbench.errors import WorkbenchError
from workbench.learners.inner_predictions import inner_predictions
from workbench.learners.rows import inner_splits
from workbench.learners.training import Training
from workbench.registry import LEARNERS, SCHEMES, STEPS
from workbench.steps.step import Drawn, Resampler, fit_steps
from workbench.study.lines import parse_candidate, parse_step

KINDS = {name: kind for name, kind in LEARNERS.classes().items() if not kind.abilities.needs_images}
FOR_CLASSES = [name for name, kind in KINDS.items() if "two classes" in kind.abilities.outcomes]
FOR_NUMBERS = [name for name, kind in KINDS.items() if "number" in kind.abilities.outcomes]
# Without tuning or calibration these have no inner split to protect.
TUNED = [name for name in FOR_CLASSES if not KINDS[name].abilities.ignores_predictors and name != "forest"]


class Interpolate(Resampler):
    """As SMOTE does, adds rows that lie between two patients of one class."""

    name = "interpolate"
    title = "Interpolate"

    times: int = 3
    only: int | None = None

    def resample(self, sample, seed):
        rng, x = np.random.default_rng(seed), sample.predictors.values
        strata = sample.response.strata(sample.y)
        made = np.repeat(np.flatnonzero(strata >= 0 if self.only is None else sample.y == self.only), self.times)
        partners = np.array([rng.choice(np.flatnonzero(strata == strata[row])) for row in made], dtype=int)
        between = x[made] + rng.random((len(made), 1)) * (x[partners] - x[made])
        return Drawn(np.concatenate([np.arange(len(x)), made]), np.vstack([x, between]))

    def describe(self):
        return "Rows were interpolated."


class Draw(Resampler):
    """Draws so many rows with replacement, which copies some and drops others."""

    name = "draw"
    title = "Draw"

    rows: int

    def resample(self, sample, seed):
        return Drawn(np.random.default_rng(seed).integers(len(sample), size=self.rows))


@pytest.fixture
def noise(sample_of):
    def make(seed):
        rng = np.random.default_rng(seed)
        return [sample_of(rng.normal(size=(rows, 40)), np.arange(rows) % 2) for rows in (100, 400)]

    return make


@pytest.mark.parametrize("line", [*TUNED, "svm loss=hinge"])
def test_rows_made_from_noise_do_not_make_it_confident(line, noise):
    learner, losses = parse_candidate(line).learner, []
    for sample, new in map(noise, range(4)):
        # The same rows made beforehand stay with their origin, but the second patient in each leaks.
        beforehand = replace(fit_steps([Interpolate()], sample, 1)[1], origins=None)
        models = [learner.fit(each) for each in (Training(sample, (Interpolate(),)), Training(beforehand))]
        losses.append([log_loss(new.y, model.predict(new.predictors)) / np.log(2) for model in models])
    honest, leaky = np.mean(losses, axis=0)
    assert honest < min(1.1, leaky)


@pytest.mark.parametrize("line", [*FOR_CLASSES, *SCHEMES])
def test_the_predictions_behind_searches_and_threshold_rules_find_nothing_in_noise(line, noise):
    sample = noise(5)[0]
    line += {
        "forest": " trees=20",
        "MultilayerPerceptron": " -N 20",
        "Vote": " -B J48 -B NaiveBayes",
        "CostSensitiveClassifier": ' -cost-matrix "[0 1; 5 0]" -W J48',
    }.get(line.rpartition(".")[2], "")
    risks = inner_predictions(parse_candidate(line).learner, Training(sample, (Interpolate(),)))
    assert len(risks) == len(sample)
    assert roc_auc_score(sample.y, risks[:, 1]) < 0.65


@pytest.mark.parametrize("most_rows", [None, 200])
@pytest.mark.parametrize("grouped", [False, True])
def test_held_out_rows_are_real_and_no_training_row_has_a_trace_of_them(most_rows, grouped, sample_of):
    # Each patient has a column of their own, so a row shows everyone whom it was made from.
    patient = np.arange(240) % 120 if grouped else np.arange(240)
    sample = sample_of(np.eye(patient.max() + 1)[patient], patient % 2, groups=patient if grouped else None)
    sample = replace(sample, predictors=replace(sample.predictors, columns=scaled(sample.predictors.columns)))
    scored = []
    for inner in inner_splits(Training(sample, (Interpolate(),)), 4, most_rows):
        [held] = inner.held_out
        assert not set(inner.rows.patients[held]) & set(inner.rows.patients[~held])
        # The encoding keeps only columns that vary in training, so a trace of a held-out patient would set them apart.
        assert len(np.unique(inner.rows.x[held], axis=0)) == 1
        assert len(inner.rows) == pytest.approx(most_rows or 780, abs=20)
        scored += inner.rows.patients[held].tolist()
    assert sorted(scored) == sorted(patient) if most_rows is None else len(scored) <= 210


def scaled(columns):
    return tuple(replace(column, scaled=True) for column in columns)


def test_rows_keep_their_origin_patient_outcome_and_weight_through_two_steps(task):
    sample = task(50, groups=np.arange(50) // 2 + 100, weights=np.arange(50) + 1.0)
    drawn = fit_steps([Draw(rows=80), Draw(rows=30)], sample, 1)[1]
    assert len(drawn) == 30
    np.testing.assert_array_equal(drawn.predictors.values, sample.predictors.values[drawn.origins])
    for field in ("y", "weights", "groups"):
        np.testing.assert_array_equal(getattr(drawn, field), getattr(sample, field)[drawn.origins])


@pytest.mark.parametrize("line", ["balance", "balance method=undersample", "SMOTE -P 600"])
@pytest.mark.parametrize("name", [*TUNED, "forest"])
def test_risks_after_balancing_are_the_true_ones(name, line, sample_of):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 3))
    truth = expit(x @ [1, 0.6, 0] - 2.7)
    rows = sample_of(x, rng.random(3000) < truth)
    training = Training(rows.take(np.arange(1500)), (parse_step(line),))
    risks = KINDS[name]().fit(training).predict(rows.predictors.take(np.arange(1500, 3000)))[:, 1]
    assert risks.mean() == pytest.approx(truth.mean(), abs=0.02)


@pytest.mark.parametrize("name", ["logistic", "boosting"])
def test_many_classes_get_their_real_shares_back_though_one_is_absent_and_one_has_a_single_row(name, sample_of):
    y = np.repeat([0, 1, 3, 4], [420, 120, 59, 1])
    sample = sample_of(np.random.default_rng(0).normal(size=(600, 2)), y)
    risks = KINDS[name]().fit(Training(sample, (parse_step("balance"),))).predict(sample.predictors)
    np.testing.assert_allclose(risks.mean(axis=0), [0.7, 0.2, 0, 0.1, 0], atol=0.04)


@pytest.mark.parametrize(
    ("line", "corrected"),
    [
        ("balance | logistic", True),
        ("ClassBalancer | logistic penalty=1/10", True),
        ("Resample -B 1 | logistic", True),
        ("SpreadSubsample -M 1 | logistic", True),
        ("balance risks=balanced | logistic", False),
        ("balance | Logistic", False),
    ],
)
def test_the_methods_and_the_threshold_follow_whether_risks_were_corrected(line, corrected):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400), "outcome": np.where(np.arange(400) % 5, "no", "yes")})
    result = wb.compare(table, learners=line, folds=4, repeats=1).result
    [run], share = result.runs, 0.2 if corrected else 0.5
    assert ("were corrected for the rebalancing" in run.methods) == corrected
    assert run.values[:, result.positive].mean() == pytest.approx(share, abs=0.02)
    assert (0.5 if run.thresholds is None else run.thresholds) == pytest.approx(share)


def test_held_out_rows_are_weighted_to_the_classes_as_resampled(sample_of):
    sample = sample_of(np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) % 5 == 0)
    inner = inner_splits(Training(sample, (Interpolate(only=1),)), 5)[0]
    shares = members(inner.rows.targets)[:, inner.scored] @ inner.rows.weights[inner.scored]
    assert shares[0] == pytest.approx(shares[1])


@pytest.mark.parametrize("step", [Interpolate(times=1), Draw(rows=150)], ids=str)
@pytest.mark.parametrize(("name", "classes"), [(name, 3) for name in TUNED] + [(name, 0) for name in FOR_NUMBERS])
def test_a_signal_is_still_learned(name, classes, step, task):
    learner, new = KINDS[name](), task(300, classes=classes, seed=1)
    values = learner.fit(Training(task(200, classes=classes), (step,))).predict(new.predictors)
    if classes:
        assert log_loss(new.y, values) < 0.85 * np.log(3)
    else:
        assert np.mean((values[:, 0] - new.y) ** 2) < new.y.var() * (1.1 if name == "mean" else 0.6)


def test_keeping_few_of_many_rows_keeps_the_inner_splits_small(task):
    assert max(len(inner.rows) for inner in inner_splits(Training(task(30_000), (Draw(rows=300),)), 5, 10_000)) < 800


def test_wekas_rows_kept_back_are_refused_after_resampling(task):
    with pytest.raises(WorkbenchError, match="Leave out -V"):
        parse_candidate("MultilayerPerceptron -V 20").learner.fit(Training(task(), (Interpolate(),)))


def test_a_step_that_keeps_nothing_is_explained(task):
    with pytest.raises(WorkbenchError, match="leaves no rows"):
        fit_steps([Draw(rows=0)], task(), 1)


def test_one_class_and_one_line_make_it_a_step_of_comparisons_previews_and_models(ward, monkeypatch, tmp_path):
    monkeypatch.setattr("workbench.steps.step.Interpolate", Interpolate, raising=False)
    monkeypatch.setitem(STEPS, "interpolate", "steps.step:Interpolate")
    table = ward.select_dtypes("number").assign(outcome=ward.outcome)
    choices = {"steps": "interpolate times=1", "folds": 3, "repeats": 1, "threshold": "youden"}
    assert len(wb.compare(table, learners="logistic", **choices).result.runs[0].values) == len(table)
    assert wb.preview(table, "interpolate times=1").after(1000).index.tolist() == 2 * list(range(1, len(table) + 1))
    wb.train(table, "logistic", **choices).save(tmp_path / "made.wbmodel")
    assert len(wb.open_model(tmp_path / "made.wbmodel").predict(table)) == len(table)
