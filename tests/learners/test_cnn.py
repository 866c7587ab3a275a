from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import correlate
from sklearn.metrics import log_loss

from tests.scans import spotted
from workbench.data.pixels import Pixels
from workbench.data.responses import response_for
from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.cnn import Cnn
from workbench.learners.solvers.convnet import ConvNet
from workbench.learners.training import Training
from workbench.study.lines import parse_step

pytestmark = pytest.mark.usefixtures("torch")
SMALL = Cnn(filters=8, dense=16)
BRIEF = SMALL.changed(epochs=2)


def sample_of(images, y=None, classes=2, **fields):
    columns = tuple(map(Column, Pixels.of_shape(*images.shape[1:]).columns))
    y = np.arange(len(images)) % 2 if y is None else y
    return Sample(Predictors(images.reshape(len(images), -1).astype(float), columns), y, classes, **fields)


def risks(learner, sample, new=None, steps=(), seed=1):
    return learner.fit(Training(sample, steps, seed)).predict((new or sample).predictors)


@pytest.mark.parametrize("shape", [(12, 12, 1), (9, 17, 3)])
def test_it_finds_a_spot_wherever_it_lies(shape):
    sample, new = (sample_of(spotted(120, shape, seed)[0]) for seed in (0, 1))
    assert log_loss(new.y, risks(SMALL, sample, new)) < 0.2


def test_it_tells_on_which_side_a_spot_lies():
    (images, corners), (others, places) = (spotted(400, (8, 24, 1), seed) for seed in (0, 1))
    sample, new = (sample_of(x[1::2], at[1::2, 1] // 7, 3) for x, at in ((images, corners), (others, places)))
    assert np.mean(risks(SMALL.changed(shift=0), sample, new).argmax(axis=1) == new.y) > 0.75


def test_it_predicts_a_number():
    rng = np.random.default_rng(0)
    level = rng.uniform(0, 100, 240)
    whole = sample_of(level[:, None, None, None] + rng.normal(0, 20, (240, 6, 6, 1)), 1000 + level, 0)
    sample, new = whole.take(np.arange(160)), whole.take(np.arange(160, 240))
    assert np.mean((risks(SMALL, sample, new)[:, 0] - new.y) ** 2) < 0.15 * level.var()


def test_the_forward_pass_is_what_the_methods_describe():
    rng = np.random.default_rng(0)
    net, image = ConvNet.untrained(3, (4,), 5, 6, 2, rng), rng.normal(size=(7, 8, 3)).astype(np.float32)
    gains, moments = (tuple(rng.uniform(0.2, 1, each.shape) for each in net.gains) for _ in range(2))
    net = replace(net, gains=gains, moments=moments, biases=np.array([1.0, -2]))

    def normalised(x, layer):
        (scale, shift), (mean, variance) = gains[layer], moments[layer]
        return np.maximum((x - mean) / np.sqrt(variance + 1e-5) * scale + shift, 0)

    padded = np.pad(image, ((2, 2), (2, 2), (0, 0)))
    filtered = np.concatenate([correlate(padded, each, "valid") for each in net.weights[0]], axis=2)
    pooled = np.pad(filtered, ((0, 1), (0, 0), (0, 0)), "edge").reshape(4, 2, 4, 2, 4).max(axis=(1, 3))
    quarters = normalised(pooled, 0).reshape(2, 2, 2, 2, 4).max(axis=(1, 3))
    expected = net.weights[2] @ normalised(net.weights[1] @ quarters.ravel(), 1) + net.biases
    np.testing.assert_allclose(net.scores(image[None])[0], expected, rtol=1e-4)


def test_a_step_of_training_is_pytorchs_own_adamw(torch):
    from workbench.learners.solvers.convolution import Pupil

    rng, nn = np.random.default_rng(0), torch.nn
    net = ConvNet.untrained(1, (2,), 3, 5, 3, rng)
    theirs = nn.Sequential(
        *[nn.Conv2d(1, 2, 3, padding=1, bias=False), nn.MaxPool2d(2), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten()],
        *[nn.Linear(8, 5, bias=False), nn.BatchNorm1d(5), nn.ReLU(), nn.Linear(5, 3)],
    )
    dense = net.weights[1].reshape(5, 4, 2).swapaxes(1, 2).reshape(5, 8)
    for layer, weights in ((0, net.weights[0].transpose(0, 3, 1, 2)), (5, dense), (8, net.weights[2])):
        theirs[layer].weight.data = torch.tensor(weights.copy())
    theirs[8].bias.data.zero_()
    optimiser, pupil = torch.optim.AdamW(theirs.parameters(), 0.01, (0.9, 0.99), weight_decay=0.05), Pupil(net, False)
    images, y = rng.normal(size=(16, 4, 4, 1)).astype(np.float32), np.arange(16) % 3
    for _ in range(5):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(theirs(torch.tensor(images).permute(0, 3, 1, 2)), torch.tensor(y))
        loss.backward()
        optimiser.step()
        assert pupil.learn(images, np.eye(3)[y], np.ones(16), np.ones((16, 5)), 0.01) == pytest.approx(
            loss.item(), 1e-4
        )


def test_the_seed_alone_decides_and_pytorchs_own_state_is_left_alone(torch):
    sample, threads, state = sample_of(spotted(60)[0]), torch.get_num_threads(), torch.get_rng_state()
    with torch.no_grad():
        alone = risks(BRIEF, sample)
    assert torch.get_num_threads() == threads and torch.equal(state, torch.get_rng_state())
    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(lambda seed: risks(BRIEF, sample, seed=seed), [1, 2, 1])
    assert np.array_equal(first, alone) and np.array_equal(again, alone) and not np.array_equal(other, alone)


def test_an_image_is_scored_the_same_alone_or_with_others():
    sample = sample_of(spotted(60)[0])
    model = BRIEF.fit(Training(sample))
    together = model.predict(sample.predictors)
    np.testing.assert_allclose(model.predict(sample.predictors.take(np.array([7]))), together[[7]], atol=1e-5)
    assert model.predict(sample.predictors.take(np.arange(0))).shape == (0, 2)


def test_a_patients_repeated_images_of_noise_do_not_make_it_confident():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(50), 4)
    sample = sample_of(rng.normal(size=(50, 6, 6, 1))[patient], patient % 2, groups=patient)
    model, new = SMALL.changed(shift=0).fit(Training(sample)), sample_of(rng.normal(size=(300, 6, 6, 1)))
    assert log_loss(new.y, model.predict(new.predictors)) < 1.15 * np.log(2)
    losses = model.parts().losses
    assert losses.kept == losses.validation.argmin() + 1 < len(losses.validation) / 2


def test_set_options_are_obeyed_and_the_rest_are_told():
    sample = sample_of(spotted(40, (20, 20, 3))[0])
    model = Cnn(blocks=4, kernel=5, filters=3, dense=7, shift=0, epochs=2).fit(Training(sample)).model
    shapes = [(3, 5, 5, 3), (6, 5, 5, 3), (12, 5, 5, 6), (12, 5, 5, 12), (7, 48), (1, 7)]
    assert [each.shape for each in model.nets[0].weights] == shapes
    assert not model.chosen() and model.epochs == len(model.training_loss) == 2
    assert Cnn(epochs=1).fit(Training(sample)).chosen() == {"blocks": 3, "filters": 16, "shift": 1}
    with pytest.raises(WorkbenchError, match="kernel is '4', but it must be an odd number"):
        Cnn.parse("cnn kernel=4")


def test_columns_may_come_in_any_order_among_others():
    sample = sample_of(spotted(40)[0])
    values, columns = sample.predictors.values, sample.predictors.columns
    mixed = Predictors(np.column_stack([sample.y, values[:, ::-1]]), (Column("age"), *columns[::-1]))
    np.testing.assert_array_equal(risks(BRIEF, replace(sample, predictors=mixed)), risks(BRIEF, sample))


def test_gaps_wild_values_blank_images_and_two_patients_give_risks():
    sample = sample_of(spotted(30)[0])
    sample.predictors.values[::3, ::5] = np.nan
    wild = sample_of(np.full((2, 12, 12, 1), 1e308))
    for found in (risks(BRIEF, sample), risks(BRIEF, sample, wild), risks(BRIEF, sample.take(np.arange(2)))):
        assert np.isfinite(found).all()
    blank = sample_of(np.zeros((80, 4, 4, 1)), (np.arange(80) % 4 == 0).astype(int))
    np.testing.assert_allclose(risks(BRIEF, blank)[:, 1], 0.25, atol=0.08)


def test_weights_move_the_risks_and_resampling_does_not():
    y = (np.arange(120) % 4 == 0).astype(int)
    sample = sample_of(np.random.default_rng(0).normal(size=(120, 4, 4, 1)), y)
    assert risks(BRIEF, sample)[:, 1].mean() == pytest.approx(0.25, abs=0.08)
    assert risks(BRIEF, replace(sample, weights=1 + 8.0 * y))[:, 1].mean() == pytest.approx(0.75, abs=0.08)
    assert risks(BRIEF, sample, steps=(parse_step("SMOTE -P 200"),))[:, 1].mean() == pytest.approx(0.25, abs=0.08)


@pytest.mark.parametrize("step", ["select k=20", "pca components=16"])
def test_a_step_that_breaks_the_images_is_refused(step):
    with pytest.raises(WorkbenchError, match="whole images"):
        BRIEF.fit(Training(sample_of(spotted(30)[0]), (parse_step(step),)))


def test_shifts_move_an_image_whole_and_no_further_than_allowed():
    from workbench.learners.solvers.cycles import shifted

    images = np.zeros((300, 7, 9, 3))
    images[:, 3, 4] = [1, 2, 3]
    moved = shifted(images, 2, np.random.default_rng(0))
    _, down, across = np.nonzero((moved == [1, 2, 3]).all(axis=3))
    assert len(down) == 300 and set(down) == {1, 2, 3, 4, 5} and set(across) == {2, 3, 4, 5, 6}


def test_the_methods_are_whole_sentences():
    for learner in (Cnn(), Cnn(blocks=1, filters=4, shift=0, epochs=3)):
        for rows, classes in ((100, 2), (10**5, 0)):
            text = learner.methods(rows, response_for(classes))
            assert text.endswith(".") and "None" not in text and ("calibrated" in text) == bool(classes)
