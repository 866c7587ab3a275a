import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from workbench.learners.rows import all_rows, inner_splits, set_aside, tuning_splits
from workbench.learners.training import Training
from workbench.study.lines import parse_candidate

THREE = ("svm", "mlp", "rbf")


def learner_of(line):
    return parse_candidate(line, ()).learner


def encoding_of(model):
    return model.transform.transforms[-1]


def held_out_loss(line, sample, trained):
    model = learner_of(line).fit(Training(sample.take(np.arange(trained))))
    rest = sample.take(np.arange(trained, len(sample)))
    return sample.response.losses(model.predict(rest.predictors), rest.y).mean()


@pytest.fixture
def laboratory(sample_of):
    """Ill above 6 on the first test, unless above 2 on the second. Values have one decimal, and some are missing."""

    def make(rows, numeric=False, **fields):
        rng = np.random.default_rng(0)
        x = rng.lognormal([1.7, 0.3, 0, 0, 0], 0.6, (rows, 5)).round(1)
        x[::25, 0] = np.nan
        ill = (x[:, 0] > 6) & (x[:, 1] <= 2)
        return sample_of(x, ill + rng.normal(0, 0.1, rows) if numeric else ill, **fields)

    return make


@pytest.mark.parametrize("rows", [800, 2500, 10_500])
def test_the_limits_that_define_a_disease_are_found_and_named(rows, laboratory):
    model = learner_of("rbf").fit(Training(laboratory(rows)))
    assert {"x0 > 6.05", "x1 > 2.05"} <= {column.name for column in encoding_of(model).columns}
    assert [key for key in model.chosen() if key.startswith("cut-off")] == ["cut-off in x0", "cut-off in x1"]


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("name", THREE)
def test_marking_cutoffs_cuts_the_loss_by_two_fifths(name, numeric, laboratory):
    sample = laboratory(3000, numeric)
    assert held_out_loss(name, sample, 800) < 0.6 * held_out_loss(f"{name} cutoffs=no", sample, 800)


def test_a_missing_value_lies_on_the_medians_side_of_a_cutoff(laboratory):
    sample = laboratory(800)
    encoding = encoding_of(learner_of("mlp").fit(Training(sample)))
    marks = encoding.apply(sample.predictors).frame()["x0 > 6.05"] > 0
    filled = np.nan_to_num(sample.predictors.values[:, 0], nan=np.nanmedian(sample.predictors.values[:, 0]))
    assert marks.tolist() == (filled > 6).tolist()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_smooth_outcome_on_a_small_table_changes_nothing(classes, task):
    sample = task(700, classes=classes)
    usual, plain = (learner_of(line).fit(Training(sample)) for line in ("svm", "svm cutoffs=no relevance=no"))
    assert np.array_equal(usual.predict(sample.predictors), plain.predict(sample.predictors))


@pytest.mark.parametrize("line", ["logistic", "svm kernel=linear", "svm gamma=0.1", "rbf width=2"])
def test_regression_and_kernels_of_a_given_size_keep_the_plain_inputs(line, laboratory):
    training = Training(laboratory(2500))
    assert learner_of(line).adapted(training) is training
    assert "pilot" not in learner_of(line).methods(2500, training.sample.response)


@pytest.mark.parametrize("name", ["svm", "rbf"])
def test_kernels_see_past_columns_that_do_not_matter(name, sample_of):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12_000, 30))
    risk = expit(x[:, 0] * x[:, 1] + x[:, 2] - x[:, 3] ** 2 / 2)
    y = rng.random(len(x)) < risk
    least, sample = -np.log(np.where(y, risk, 1 - risk))[6000:].mean(), sample_of(x, y)
    assert held_out_loss(name, sample, 6000) < 1.03 * least < held_out_loss(f"{name} relevance=no", sample, 6000)


def test_scaled_inputs_can_be_taken_back_to_the_files_units(laboratory):
    sample = laboratory(2500)
    encoding = encoding_of(learner_of("rbf").fit(Training(sample)))
    restored = encoding.restore(encoding.apply(sample.predictors).values)
    np.testing.assert_allclose(restored.values, sample.predictors.values, atol=1e-9)


def test_each_inner_split_adapts_its_inputs_to_its_own_training_rows(laboratory):
    sample, svm = laboratory(2500), learner_of("svm")
    for inner in tuning_splits(svm.adapted(Training(sample))):
        trained, adaptation = inner.rows.patients[~inner.held_out[0]], svm.adapted(Training(sample)).adaptation
        alone = adaptation(Training(sample.take(trained)))
        np.testing.assert_allclose(inner.rows.x, alone.apply(sample.predictors.take(inner.rows.patients)).values)


def test_a_large_set_adapts_to_patients_whom_no_inner_split_holds_out(laboratory):
    sample = laboratory(12_000, groups=np.arange(12_000) // 2)
    training = learner_of("svm").adapted(Training(sample))
    aside = set_aside(training)
    for inner in (*tuning_splits(training), *inner_splits(training, 5)):
        assert not set(inner.rows.patients[inner.scored]) & set(sample.groups[aside])
    # The others' outcomes have no say. The rows are dealt by their classes, so the same ones are set aside by hand.
    other = Training(replace(sample, y=np.where(aside, sample.y, 1 - sample.y)))
    other.shared("aside", lambda: aside)
    assert np.array_equal(all_rows(other.adapted_by(training.adaptation)).x, all_rows(training).x)


@pytest.mark.parametrize("steps", ["select k=3", "balance", "SMOTE"])
def test_it_works_behind_steps_that_see_the_outcome(steps, laboratory):
    sample, candidate = laboratory(3500), parse_candidate(f"{steps} | mlp", ())
    model = candidate.fit(sample.take(np.arange(2500)), 1)
    assert np.mean(model.predict(sample.predictors).argmax(axis=1) != sample.y) < 0.005


def test_the_path_of_an_adapted_net_ends_in_the_net_that_was_kept(laboratory):
    for rows in (800, 10_500):
        training, mlp = Training(laboratory(rows)), learner_of("mlp epochs=4")
        model = mlp.fit(training)
        path = mlp.parts_of(model, training).path
        np.testing.assert_allclose(path.nets[path.kept].flat(), model.model.nets[0].flat())


@pytest.mark.parametrize("name", THREE)
def test_the_methods_say_what_looked_at_the_outcome(name, task):
    response = task().response
    small, middle, large = (learner_of(name).methods(rows, response) for rows in (500, 5000, 50_000))
    assert "ramp" in small and "slope" not in small and "afresh in each inner split" in small
    assert "ramp" not in middle and "slope" in middle and "afresh in each inner split" in middle
    assert "which no inner split held out" in large
    assert "pilot" not in learner_of(f"{name} cutoffs=no relevance=no").methods(5000, response)


def test_a_folds_rows_are_freed_without_a_search_for_garbage(laboratory):
    """The commands seldom search, so each fold of a large table would otherwise stay in memory."""
    training = Training(laboratory(2500))
    gc.disable()
    try:
        for name in THREE:
            learner_of(name).fit(training)
        rows = [weakref.ref(all_rows(each)) for each in (training, learner_of("svm").adapted(training))]
        del training
        assert [each() for each in rows] == [None, None]
    finally:
        gc.enable()
