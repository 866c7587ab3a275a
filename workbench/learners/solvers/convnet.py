"""One convolutional network as plain arrays, and how images are put to it. Only its arithmetic needs PyTorch."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from workbench.errors import WorkbenchError
from workbench.fitted import Fitted

GRID = 2  # the last block's strongest responses are kept for each quarter of the image
MOST_MEASURED = 500
FARTHEST = 50.0  # standard deviations


def has_torch() -> bool:
    return find_spec("torch") is not None


def require_torch() -> None:
    if not has_torch():
        raise WorkbenchError(
            "The convolutional network (cnn) needs PyTorch, which is not installed. In the workbench's folder, run: "
            'pip install ".[images]"'
        )


@dataclass(frozen=True, eq=False)
class Exposure(Fitted, kind="exposure"):
    """The size of the images, and each colour's mean and standard deviation in training."""

    height: int
    width: int
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, shape: tuple[int, int, int]) -> "Exposure":
        some = np.ma.masked_invalid(x[:: 1 + len(x) // MOST_MEASURED].reshape(-1, shape[2]).astype(float))
        centre, spread = some.mean(axis=0).filled(0), some.std(axis=0).filled(0)
        return cls(shape[0], shape[1], centre, np.where(spread > 0, spread, 1))

    def images(self, x: np.ndarray) -> np.ndarray:
        """Rows of pixels by image, line, place and colour, standardised. A missing pixel takes the mean."""
        with np.errstate(over="ignore"):
            images = (x.reshape(len(x), self.height, self.width, len(self.centre)) - self.centre) / self.spread
        images = images.clip(-FARTHEST, FARTHEST, out=images).astype(np.float32)
        images[np.isnan(images)] = 0
        return images


@dataclass(frozen=True, eq=False)
class ConvNet(Fitted, kind="convnet"):
    """`weights` has each block's filters (filter × line × place × channel), and then the dense and the output layer's.

    Each layer but the last has batch normalisation, with a row of `gains` and of `moments` for each of: scale and
    shift; mean and variance.
    """

    weights: tuple[np.ndarray, ...]
    gains: tuple[np.ndarray, ...]
    biases: np.ndarray
    moments: tuple[np.ndarray, ...]

    @classmethod
    def untrained(
        cls, colours: int, filters: tuple[int, ...], kernel: int, dense: int, outputs: int, rng: np.random.Generator
    ) -> "ConvNet":
        shapes: list[tuple[int, ...]] = [
            (after, kernel, kernel, before) for before, after in zip((colours, *filters), filters, strict=False)
        ]
        shapes += [(dense, filters[-1] * GRID**2), (outputs, dense)]
        weights = [rng.uniform(-1, 1, shape) / np.sqrt(np.prod(shape[1:])) for shape in shapes]
        gains = tuple(np.array([[1], [0]], np.float32).repeat(units, axis=1) for units in (*filters, dense))
        moments = tuple(each[::-1].copy() for each in gains)
        return cls(tuple(each.astype(np.float32) for each in weights), gains, np.zeros(outputs, np.float32), moments)

    def activations(self, images: np.ndarray) -> np.ndarray:
        """The output of the dense layer."""
        require_torch()
        from workbench.learners.solvers.convolution import dense_layer

        return dense_layer(self, images).astype(float)

    def scores(self, images: np.ndarray) -> np.ndarray:
        return self.activations(images) @ self.weights[-1].T + self.biases
