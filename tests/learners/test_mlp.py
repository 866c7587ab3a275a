import numpy as np
import pytest

from workbench.learners.mlp import Mlp
from workbench.learners.rows import all_rows
from workbench.learners.solvers.backpropagation import ACTIVATIONS, backward, forward, lay_out
from workbench.learners.solvers.committee import unpack
from workbench.learners.solvers.net import Net
from workbench.learners.training import Training
from workbench.study.lines import parse_step


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("classes", [2, 3, 0])
def test_backpropagation_agrees_with_numerical_gradients(activation, classes, task):
    rows = all_rows(Training(task(13, 5, classes, weights=np.linspace(0.5, 1.5, 13))))
    widths, rng = [5, 18, 3, len(rows.targets)], np.random.default_rng(1)
    layers, memory, places = lay_out(widths, len(rows))

    def net_in(flat):
        weights, biases = zip(*unpack(flat.astype(np.float64), widths, layers), strict=True)
        return Net(weights, biases, activation)

    for weights, biases in unpack(memory, widths, layers):
        weights[:], biases[:] = rng.normal(0, 0.5, weights.shape), rng.normal(0, 0.5, biases.shape)
    x = np.zeros((len(rows), layers[0, 0]), np.float32)
    x[:, :5] = rows.x
    compiled = layers, memory, places, ACTIVATIONS.index(activation), bool(classes)
    targets = rows.targets.T.astype(np.float32, order="C")
    loss = forward(compiled, x, targets, rows.weights.astype(np.float32), np.arange(len(rows)))
    backward(compiled, len(rows), widths[-1])

    net, gradient = net_in(memory), net_in(memory[places[0] :]).flat() / len(rows)
    point, nudges = net.flat(), 1e-6 * np.eye(len(gradient))
    numerical = [(net.at(point + nudge).loss(rows) - net.at(point - nudge).loss(rows)) / 2e-6 for nudge in nudges]
    assert loss / len(rows) == pytest.approx(net.loss(rows), rel=1e-5)
    np.testing.assert_allclose(gradient, numerical, atol=1e-5)
    assert np.abs(gradient).max() > 0.01


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_it_learns_exclusive_or(activation, sample_of):
    x = np.random.default_rng(0).normal(size=(900, 2))
    sample = sample_of(x, x[:, 0] * x[:, 1] > 0)
    model = Mlp(activation=activation).fit(Training(sample.take(np.arange(600))))
    assert np.mean(model.predict(sample.predictors).argmax(axis=1)[600:] == sample.y[600:]) > 0.9


def test_the_layers_and_epochs_that_are_set_are_used(task):
    model = Mlp.parse("mlp hidden=16,8 epochs=7").fit(Training(task(classes=3))).model
    assert [weights.shape for weights in model.nets[0].weights] == [(4, 16), (16, 8), (8, 3)]
    assert len(model.training_loss) == len(model.validation_loss) == model.epochs == 7
    assert model.activations(np.zeros((5, 4)), 0).shape == (5, 16)
    assert model.activations(np.zeros((5, 4))).shape == (5, 8)


def test_the_epoch_with_the_least_validation_loss_is_kept(task):
    model = Mlp().fit(Training(task())).model
    assert model.epochs == model.validation_loss.argmin() + 1 == len(model.validation_loss) - 10
    assert model.training_loss[-1] < model.training_loss[0] < 0.75


@pytest.mark.parametrize("steps", [(), ("select k=2",)])
def test_the_weight_path_leads_downhill_to_the_fitted_net(steps, task):
    training = Training(task(), tuple(map(parse_step, steps)))
    model = Mlp().fit(training)
    path = Mlp().parts_of(model, training).path
    first, kept = path.nets[0], path.nets[path.kept]
    np.testing.assert_allclose(kept.flat(), model.model.nets[0].flat())
    assert kept.loss(path.rows) < 0.7 * first.loss(path.rows)
    assert first.at(0 * first.flat()).loss(path.rows) == pytest.approx(np.log(2))
