"""A convolutional network's forward pass and its steps of training. No other file imports PyTorch.

All chance comes from numpy generators and all sums from one thread, so the seed alone decides the result.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.learners.solvers.convnet import GRID, ConvNet

PIXELS_AT_ONCE = 2**16  # more would outgrow the processor's cache
MOMENTUM, MEMORY, DECAY = 0.9, 0.99, 0.05


@contextmanager
def _one_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _forward(
    images: np.ndarray, weights: Sequence[Tensor], gains: Sequence[Tensor], moments: Sequence[Tensor], training: bool
) -> Tensor:
    """As far as the dense layer. In training it updates the `moments`."""

    def normalised(x: Tensor, layer: int) -> Tensor:
        (mean, variance), (scale, shift) = moments[layer], gains[layer]
        return functional.batch_norm(x, mean, variance, scale, shift, training).relu_()

    # Permuting moves nothing, so channels stay last in memory, where convolutions are fastest.
    x = torch.from_numpy(images).permute(0, 3, 1, 2)
    for block, filters in enumerate(weights[:-2]):
        x = functional.conv2d(x, filters.permute(0, 3, 1, 2), padding=filters.shape[1] // 2)
        x = normalised(functional.max_pool2d(x, 2, ceil_mode=True), block)  # pooling first leaves a quarter of the work
    x = functional.adaptive_max_pool2d(x, GRID).permute(0, 2, 3, 1).flatten(1)
    return normalised(functional.linear(x, weights[-2]), -1)


def _tensors(arrays: Sequence[np.ndarray]) -> list[Tensor]:
    return [torch.tensor(each, dtype=torch.float32) for each in arrays]


def dense_layer(net: ConvNet, images: np.ndarray) -> np.ndarray:
    weights, gains, moments = map(_tensors, (net.weights, net.gains, net.moments))
    step = max(PIXELS_AT_ONCE // (images.shape[1] * images.shape[2]), 1)
    units = np.empty((len(images), len(net.weights[-2])), np.float32)
    with _one_thread():
        for start in range(0, len(images), step):
            units[start : start + step] = _forward(images[start : start + step], weights, gains, moments, False).numpy()
    return units


class Pupil:
    """A net in training by AdamW (Loshchilov and Hutter 2019).

    Its values lie in one vector, so a step is a few operations. torch.optim takes longer to import than a small net
    takes to train.
    """

    def __init__(self, net: ConvNet, numeric: bool) -> None:
        arrays = (*net.weights, *net.gains, net.biases)
        self.numeric, self.layers, self.steps = numeric, len(net.weights), 0
        self.shapes, self.sizes = [each.shape for each in arrays], [each.size for each in arrays]
        self.values = torch.cat([each.ravel() for each in _tensors(arrays)]).requires_grad_()
        self.moments = _tensors(net.moments)
        self.mean, self.square = torch.zeros_like(self.values), torch.zeros_like(self.values)

    def net(self) -> ConvNet:
        weights, gains, biases = self._parts(self.values.detach().clone())
        moments = tuple(each.numpy().copy() for each in self.moments)
        return ConvNet(tuple(w.numpy() for w in weights), tuple(g.numpy() for g in gains), biases.numpy(), moments)

    def learn(
        self, images: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, kept: np.ndarray, rate: float
    ) -> float:
        """One step on a batch, whose loss it gives. `kept` multiplies the dense layer, for dropout."""
        with _one_thread(), torch.enable_grad():
            wanted, says, units_kept = _tensors([targets, row_weights, kept])
            weights, gains, biases = self._parts(self.values)
            units = _forward(images, weights, gains, self.moments, True) * units_kept
            loss = (self._losses(functional.linear(units, weights[-1], biases), wanted) * says).mean()
            [slope] = torch.autograd.grad(loss, self.values)
            self.steps += 1
            self.mean.lerp_(slope, 1 - MOMENTUM)
            self.square.lerp_(slope * slope, 1 - MEMORY)
            size = rate * (1 - MEMORY**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
            self.values.detach().mul_(1 - rate * DECAY).addcdiv_(self.mean, self.square.sqrt().add_(1e-8), value=-size)
        return loss.item()

    def _losses(self, scores: Tensor, targets: Tensor) -> Tensor:
        if self.numeric:
            return (scores - targets)[:, 0] ** 2
        if scores.shape[1] == 1:
            return functional.binary_cross_entropy_with_logits(scores, targets, reduction="none")[:, 0]
        return functional.cross_entropy(scores, targets, reduction="none")

    def _parts(self, values: Tensor) -> tuple[list[Tensor], list[Tensor], Tensor]:
        parts = [part.view(shape) for part, shape in zip(values.split(self.sizes), self.shapes, strict=True)]
        return parts[: self.layers], parts[self.layers : -1], parts[-1]
