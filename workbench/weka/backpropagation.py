"""Backpropagation one row at a time, eight units to an instruction.

A layer is too narrow for the loops that the compiler vectorises by itself, which spend their time starting and
finishing. So the arithmetic is written on `Lanes`, eight float64 that LLVM maps to whatever registers the processor
has. Sums keep their order, so every processor with a fused multiply-add gives the same bits.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from workbench.compiled import kernel

WIDTH = 8
# Stands in for 0 in inputs and gradients. It changes no sum, but momentum then never fades into the denormal
# numbers, on which processors are a hundred times slower.
TINY = 1e-100
STEEPEST = 100.0
LN2_HIGH, LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10  # Cody and Waite's split of log 2
ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, and leaves that in the lowest bits
SERIES = tuple(1 / math.factorial(power) for power in range(14))


class Trainer:
    """A network in training. A layer has a column a unit, and its biases in the first row.

    `inputs` begins with the column that the first layer's biases multiply.
    """

    def __init__(self, inputs: np.ndarray, y: np.ndarray, layers: Sequence[np.ndarray], momentum: float) -> None:
        fan_in, self._units = np.array([layer.shape for layer in layers], dtype=np.int64).T
        blocks = -(-self._units // WIDTH)
        sizes = 2 * WIDTH * blocks * fan_in
        starts = np.cumsum(sizes) - sizes
        # For each block of eight units and each input: eight weights, and then their last changes.
        store = _aligned(sizes.sum())
        parts = zip(np.split(store, starts[1:]), blocks, strict=True)
        self._weights = [part.reshape(count, -1, 2, WIDTH)[:, :, 0].swapaxes(0, 1) for part, count in parts]
        for weights, layer in zip(self._weights, layers, strict=True):
            weights[:] = np.pad(layer, [(0, 0), (0, -layer.shape[1] % WIDTH)]).reshape(weights.shape)
        # Each layer's outputs follow a block that ends in the 1 for the next layer's biases.
        ends = WIDTH * np.cumsum(blocks + 1)
        places = ends - WIDTH * blocks
        outputs, gradients, real = (_aligned(ends[-1]) for _ in range(3))
        outputs[places - 1] = 1
        real[places[-1] : places[-1] + self._units[-1]] = 1
        rows = np.where(np.abs(inputs) < TINY, TINY, inputs).ravel()
        targets = np.eye(self._units[-1], blocks[-1] * WIDTH).ravel()
        plan = np.column_stack([blocks, fan_in, starts, places])
        self._arguments = (rows, y.astype(np.int64), targets, plan, store, outputs, gradients, real, momentum)
        self._epochs_at_once = max(1, 10**9 // (len(y) * len(store)))  # between which Ctrl-C is heard

    def run(self, rates: np.ndarray) -> list[np.ndarray]:
        """The layers after one more epoch at each rate."""
        for first in range(0, len(rates), self._epochs_at_once):
            _epochs(*self._arguments, rates[first : first + self._epochs_at_once])
        layers = zip(self._weights, self._units, strict=True)
        return [weights.reshape(len(weights), -1)[:, :units].copy() for weights, units in layers]


def _aligned(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no eight of them straddle two."""
    room = np.zeros(size + WIDTH)
    return room[-room.ctypes.data // 8 % WIDTH :][:size]


class Lanes(types.Type):
    pass


LANES = Lanes("Lanes")
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
WHOLE = ir.VectorType(ir.IntType(64), WIDTH)
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    """Lanes as they are, and a number in every lane."""
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), VECTOR.as_pointer())


def _on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: emit(builder, *(_spread(builder, a) for a in arguments))


@intrinsic
def _load(typing: Any, array: Any, at: Any) -> Any:
    return LANES(array, types.intp), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def _number(typing: Any, array: Any, at: Any) -> Any:
    """One element, without the test for a negative index."""

    def emit(*call: Any) -> Any:
        return call[1].load(call[1].bitcast(_address(*call), ir.DoubleType().as_pointer()))

    return types.float64(array, types.intp), emit


@intrinsic
def _save(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(_spread(builder, arguments[2]), _address(context, builder, signature, arguments), align=8)

    return types.none(array, types.intp, lanes), emit


@intrinsic
def _fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c."""

    def emit(builder: Any, *terms: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f64"), terms)

    return LANES(a, b, c), _on_lanes(emit)


@intrinsic
def _clip(typing: Any, lanes: Any, low: Any, high: Any) -> Any:
    def emit(builder: Any, lanes: Any, low: Any, high: Any) -> Any:
        lanes = builder.select(builder.fcmp_ordered(">", lanes, low), lanes, low)
        return builder.select(builder.fcmp_ordered("<", lanes, high), lanes, high)

    return LANES(lanes, low, high), _on_lanes(emit)


@intrinsic
def _power_of_two(typing: Any, rounded: Any) -> Any:
    """2 to the whole number that was added to ROUNDER."""

    def emit(builder: Any, rounded: Any) -> Any:
        biased = builder.add(builder.bitcast(rounded, WHOLE), WHOLE([1023] * WIDTH))
        return builder.bitcast(builder.shl(biased, WHOLE([52] * WIDTH)), VECTOR)

    return LANES(rounded), _on_lanes(emit)


@intrinsic
def _total(typing: Any, lanes: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        for distance in (4, 2, 1):
            swap = ir.VectorType(ir.IntType(32), WIDTH)([lane ^ distance for lane in range(WIDTH)])
            lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, swap))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return types.float64(lanes), _on_lanes(emit)


def _teach(operation: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    """Let an operator take lanes, or lanes and a float."""
    apply = intrinsic(lambda typing, a, b: (LANES(a, b), _on_lanes(instruction)))
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if LANES in (a, b) else None)


_teach(operator.add, ir.IRBuilder.fadd)
_teach(operator.sub, ir.IRBuilder.fsub)
_teach(operator.mul, ir.IRBuilder.fmul)
_teach(operator.truediv, ir.IRBuilder.fdiv)


@kernel(inline="always")
def _sigmoid(sums: Any) -> Any:
    """Within two units of the last place. The series of exp is summed by Estrin's scheme, which has few steps in line."""
    sums = _clip(sums, -STEEPEST, STEEPEST)
    rounded = _fma(sums, -1 / math.log(2), ROUNDER)
    twos = rounded - ROUNDER
    rest = _fma(twos, -LN2_LOW, _fma(twos, -LN2_HIGH, sums * -1.0))
    square = rest * rest
    fourth = square * square
    c = SERIES
    low = _fma(square, _fma(rest, c[3], c[2]), _fma(rest, c[1], c[0]))
    middle = _fma(square, _fma(rest, c[7], c[6]), _fma(rest, c[5], c[4]))
    high = _fma(square, _fma(rest, c[11], c[10]), _fma(rest, c[9], c[8]))
    series = _fma(fourth * fourth, _fma(fourth, _fma(rest, c[13], c[12]), high), _fma(fourth, middle, low))
    return 1.0 / _fma(series, _power_of_two(rounded), 1.0)


@kernel(inline="always")
def _move(store: np.ndarray, at: int, step: Any, source: float, momentum: float) -> Any:
    """Change the weights from one input into eight units, and give them."""
    change = _fma(step, source, _load(store, at + WIDTH) * momentum)
    weights = _load(store, at) + change
    _save(store, at + WIDTH, change)
    _save(store, at, weights)
    return weights


@kernel(inline="always")
def _weighted_sum(store: np.ndarray, at: int, sources: np.ndarray, first: int, count: int) -> Any:
    sums = _load(store, at) * _number(sources, first)
    for index in range(1, count):
        sums = sums + _load(store, at + 2 * WIDTH * index) * _number(sources, first + index)
    return sums


@kernel(_nrt=False)
def _epochs(
    rows: np.ndarray,
    y: np.ndarray,
    targets: np.ndarray,
    plan: np.ndarray,
    store: np.ndarray,
    outputs: np.ndarray,
    gradients: np.ndarray,
    real: np.ndarray,
    momentum: float,
    rates: np.ndarray,
) -> None:
    last, stride = len(plan) - 1, 2 * WIDTH
    first_blocks, inputs, first_place = plan[0, 0], plan[0, 1], plan[0, 3]
    for block in range(first_blocks):
        sums = _weighted_sum(store, block * inputs * stride, rows, 0, inputs)
        _save(outputs, first_place + block * WIDTH, _sigmoid(sums))
    for rate in rates:
        for row in range(len(y)):
            for layer in range(1, last + 1):
                blocks, fan_in, start, place = plan[layer, 0], plan[layer, 1], plan[layer, 2], plan[layer, 3]
                for block in range(blocks):
                    sums = _weighted_sum(
                        store, start + block * fan_in * stride, outputs, plan[layer - 1, 3] - 1, fan_in
                    )
                    _save(outputs, place + block * WIDTH, _sigmoid(sums))

            for block in range(plan[last, 0]):
                at = plan[last, 3] + block * WIDTH
                output = _load(outputs, at)
                error = _load(targets, (y[row] * plan[last, 0] + block) * WIDTH) - output
                _save(gradients, at, _fma(error, output * (1.0 - output) * _load(real, at), TINY))

            for layer in range(last, 0, -1):
                blocks, fan_in, start, place = plan[layer, 0], plan[layer, 1], plan[layer, 2], plan[layer, 3]
                below = plan[layer - 1, 3] - 1
                for index in range(fan_in):
                    at = start + index * stride
                    blame = _load(store, at) * _load(gradients, place)
                    for block in range(1, blocks):
                        blame = _fma(
                            _load(store, at + block * fan_in * stride), _load(gradients, place + block * WIDTH), blame
                        )
                    gradients[below + index] = _total(blame)
                for block in range(blocks):
                    step = _load(gradients, place + block * WIDTH) * rate
                    for index in range(fan_in):
                        at = start + (block * fan_in + index) * stride
                        _move(store, at, step, _number(outputs, below + index), momentum)
                for block in range(plan[layer - 1, 0]):
                    at = below + 1 + block * WIDTH
                    output = _load(outputs, at)
                    _save(gradients, at, _fma(_load(gradients, at), output * (1.0 - output), TINY))

            # The first layer holds most weights, so one pass both changes them and applies them to the next row.
            this, following = row * inputs, (row + 1) * inputs if row + 1 < len(y) else 0
            for block in range(first_blocks):
                at, place = block * inputs * stride, first_place + block * WIDTH
                step = _load(gradients, place) * rate
                sums = _move(store, at, step, _number(rows, this), momentum) * _number(rows, following)
                for index in range(1, inputs):
                    weights = _move(store, at + index * stride, step, _number(rows, this + index), momentum)
                    sums = sums + weights * _number(rows, following + index)
                _save(outputs, place, _sigmoid(sums))
