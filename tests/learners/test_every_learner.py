"""What every learner of tables must do, on generated tasks. A new one is covered by being registered."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from workbench.data.responses import response_for
from workbench.data.sample import Column, Predictors
from workbench.fitted import Fitted
from workbench.learners.abilities import CLASSES, NUMBER
from workbench.learners.training import Training
from workbench.registry import LEARNERS
from workbench.study.lines import parse_step

KINDS = {name: kind for name, kind in LEARNERS.classes().items() if not kind.abilities.needs_images}
BLIND = [name for name, kind in KINDS.items() if kind.abilities.ignores_predictors]


def cases(*class_counts, blind=True):
    chosen = [
        pytest.param(kind(), classes, id=f"{name}-{classes or 'number'}")
        for name, kind in KINDS.items()
        for classes in class_counts
        if kind.abilities.outcomes & (CLASSES if classes else NUMBER) and (blind or name not in BLIND)
    ]
    return pytest.mark.parametrize(("learner", "classes"), chosen)


def predictions(learner, sample, predictors=None, steps=(), seed=1):
    predictors = sample.predictors if predictors is None else predictors
    values = learner.fit(Training(sample, steps, seed)).predict(predictors)
    assert values.shape == (len(predictors), max(sample.classes, 1))
    assert np.isfinite(values).all()
    if sample.classes:
        assert values.min() >= 0
        np.testing.assert_allclose(values.sum(axis=1), 1, atol=1e-6)
    return values


def loss_against_chance(values, sample):
    if not sample.classes:
        return np.mean((values[:, 0] - sample.y) ** 2) / sample.y.var()
    return log_loss(sample.y, values, labels=range(sample.classes)) / np.log(sample.classes)


@cases(2, 4, 0, blind=False)
def test_it_learns_a_signal(learner, classes, task):
    new = task(400, classes=classes, seed=1)
    assert loss_against_chance(predictions(learner, task(250, classes=classes), new.predictors), new) < 0.8


@cases(2, 0)
def test_a_row_is_predicted_the_same_alone_or_with_others(learner, classes, task):
    sample = task(80, classes=classes)
    model = learner.fit(Training(sample))
    together = model.predict(sample.predictors)
    for row in (0, 41, 79):
        np.testing.assert_allclose(model.predict(sample.predictors.take(np.array([row]))), together[[row]], atol=1e-6)


@cases(3, 0)
def test_the_seed_alone_decides_the_result(learner, classes, task):
    sample = task(80, classes=classes)
    used = Training(sample)
    for other in ("rbf", "svm", "mlp"):
        KINDS[other]().fit(used)
    with ThreadPoolExecutor(2) as pool:
        alone, after_others = pool.map(
            lambda each: learner.fit(each).predict(sample.predictors), [Training(sample), used]
        )
    np.testing.assert_array_equal(alone, after_others)


@cases(2, 0)
def test_it_survives_awkward_columns(learner, classes, task):
    sample, rng = task(60, classes=classes), np.random.default_rng(0)
    values = np.column_stack(
        [sample.predictors.values, np.full(60, np.nan), np.ones(60), rng.integers(0, 2, 60), np.arange(60)]
    )
    values[rng.random(values.shape) < 0.1] = np.nan
    values[0, 2], values[1, 3] = 1e300, -1e300
    extra = (
        Column("empty"),
        Column("constant"),
        Column("unit", ("a", "b", "c")),
        Column("note", tuple(map(str, range(60)))),
    )
    awkward = Predictors(values, sample.predictors.columns + extra)
    new = values.copy()
    new[:, 0], new[:, 4:7] = 1e308, [5, -5, 2]
    values.flags.writeable = False
    predictions(learner, replace(sample, predictors=awkward), replace(awkward, values=np.vstack([values, new])))


@cases(2, 0)
def test_with_no_usable_column_it_predicts_about_the_average(learner, classes, sample_of):
    y = (np.arange(80) % 4 == 0) if classes else np.arange(80) / 158
    values = predictions(learner, sample_of(np.ones((80, 2)), y))
    np.testing.assert_allclose(values[:, -1], 0.25, atol=0.12)


@cases(5)
def test_classes_may_have_two_rows_one_or_none(learner, classes, task):
    sample = task(60)
    y = np.concatenate([[3, 3, 4], 2 * sample.y[3:]])
    values = predictions(learner, replace(sample, y=y, classes=5))
    assert values[:, [1, 3, 4]].mean() < 0.1


@cases(2, 0)
def test_an_outcome_that_never_varies_is_predicted(learner, classes, task):
    sample = task(20, classes=classes)
    values = predictions(learner, replace(sample, y=np.ones_like(sample.y)))
    np.testing.assert_allclose(values[:, -1], 1, atol=0.05)


@cases(2, 0)
@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (3, 1), (20, 100)])
def test_it_fits_tiny_and_wide_tables(learner, classes, rows, columns, sample_of):
    x = np.random.default_rng(0).normal(size=(rows, columns))
    predictions(learner, sample_of(x, np.arange(rows) % 2 if classes else x[:, 0]))


@cases(2, 0)
def test_rows_of_no_weight_have_no_say(learner, classes, task):
    sample = task(90, classes=classes, weights=np.resize([0, 0.5, 1.5], 90))
    unweighed = sample.weights == 0
    spoilt = replace(sample, y=np.where(unweighed, sample.y[::-1], sample.y))
    spoilt = replace(
        spoilt, predictors=replace(sample.predictors, values=sample.predictors.values + 99 * unweighed[:, None])
    )
    np.testing.assert_allclose(predictions(learner, spoilt, sample.predictors), predictions(learner, sample), atol=1e-9)


@cases(2, 0)
def test_heavier_rows_pull_harder(learner, classes, sample_of):
    x, high = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 2
    sample = sample_of(x, high if classes else high * 1.0, weights=np.where(high, 0.08, 0.02))
    assert predictions(learner, sample)[:, -1].mean() > 0.62


@cases(2, blind=False)
def test_repeated_visits_of_noise_do_not_make_it_confident(learner, classes, sample_of):
    rng, patient = np.random.default_rng(3), np.repeat(np.arange(80), 4)
    x = rng.normal(size=(80, 6))[patient] + rng.normal(size=(320, 6)) / 20
    new = sample_of(rng.normal(size=(400, 6)), np.arange(400) % 2)
    values = predictions(learner, sample_of(x, patient % 2, groups=patient), new.predictors)
    assert loss_against_chance(values, new) < 1.15


@cases(2, blind=False)
def test_selecting_among_noise_does_not_make_it_confident(learner, classes, sample_of):
    rng = np.random.default_rng(4)
    sample, new = (sample_of(rng.normal(size=(rows, 500)), np.arange(rows) % 2) for rows in (80, 300))
    values = predictions(learner, sample, new.predictors, (parse_step("select k=10"),))
    assert loss_against_chance(values, new) < 1.2


@cases(2, 0)
def test_what_it_chose_can_be_set_and_is_then_not_tuned(learner, classes, task):
    sample = task(80, classes=classes)
    chosen = learner.fit(Training(sample)).chosen()
    assert all(getattr(learner, option) is None for option in chosen)
    settled = learner.changed(**chosen)
    assert not settled.fit(Training(sample)).chosen()
    assert type(learner).parse(settled.line()) == settled


def is_plain(value):
    if isinstance(value, Fitted):
        registered = Fitted.kinds[value.kind] is type(value)
        return registered and all(is_plain(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, tuple | dict):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value.dtype != object if isinstance(value, np.ndarray) else isinstance(value, int | float | str | None)


@cases(3, 0)
def test_a_model_that_can_be_saved_is_plain_data(learner, classes, task):
    assert not learner.abilities.saveable or is_plain(learner.fit(Training(task(60, classes=classes))))


@cases(2, 5, 0)
def test_it_explains_itself(learner, classes):
    assert all(field.description for field in type(learner).model_fields.values())
    for rows in (100, 10**6):
        text = learner.methods(rows, response_for(classes))
        assert text[0].isupper()
        assert text.endswith(".")
        assert "None" not in text
