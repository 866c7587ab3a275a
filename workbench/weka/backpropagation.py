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
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from workbench.compiled import kernel

WIDTH = 8
CELL = 2 * WIDTH
# Stands in for 0 in inputs and gradients. It changes no sum, but momentum then never fades into the denormal
# numbers, on which processors are a hundred times slower.
TINY = 1e-100
STEEPEST = 100.0
LN2_HIGH, LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10  # Cody and Waite's split of log 2
ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, and leaves that in the lowest bits
SERIES = tuple(1 / math.factorial(power) for power in range(14))


class Trainer:
    """A network in training. A layer has a column a unit, and its biases in the first row.

    `inputs` begins with the column that the first layer's biases multiply. The first layer's lanes run along its
    units. In later layers they run along the inputs, which are the lanes of the layer below and then a constant 1.
    """

    def __init__(
        self, inputs: np.ndarray, y: np.ndarray, row_weights: np.ndarray, layers: Sequence[np.ndarray], momentum: float
    ) -> None:
        units = np.array([layer.shape[1] for layer in layers], dtype=np.int64)
        constants = np.arange(len(layers)) < len(layers) - 1
        blocks = -(-(units + constants) // WIDTH)
        # A layer is a grid of cells, each with eight weights and then their last changes.
        grids = [(blocks[0], len(layers[0])), *zip(units[1:], blocks, strict=False)]
        sizes = CELL * np.prod(grids, axis=1)
        starts = np.cumsum(sizes) - sizes
        self._store = _aligned(sizes.sum())
        self._store.reshape(-1, CELL)[:, :WIDTH] = 0.1  # spare lanes count for nothing, but must not underflow
        self._places = [
            _places(layer.shape, grid, start, index == 0)
            for index, (layer, grid, start) in enumerate(zip(layers, grids, starts, strict=True))
        ]
        for places, layer in zip(self._places, layers, strict=True):
            self._store[places] = layer
        firsts = WIDTH * (np.cumsum(blocks) - blocks)
        # A lane's output is its sigmoid × real + constant, which silences the spare lanes and makes the 1s.
        outputs, gradients, real, constant = (_aligned(WIDTH * blocks.sum()) for _ in range(4))
        for first, count in zip(firsts, units, strict=True):
            real[first : first + count] = 1
        constant[:] = TINY
        constant[(firsts + units)[constants]] = 1
        rows = np.where(np.abs(inputs) < TINY, TINY, inputs).ravel()
        targets = np.eye(units[-1], blocks[-1] * WIDTH).ravel()
        plan = np.column_stack([units, blocks, starts, firsts])
        self._arguments = (
            rows,
            y.astype(np.int64),
            np.maximum(row_weights, TINY),
            targets,
            plan,
            self._store,
            outputs,
            gradients,
            real,
            constant,
            momentum,
        )
        self._epochs_at_once = max(1, 10**9 // (len(y) * len(self._store)))  # between which Ctrl-C is heard

    def run(self, rates: np.ndarray) -> list[np.ndarray]:
        """The layers after one more epoch at each rate."""
        for first in range(0, len(rates), self._epochs_at_once):
            _epochs(*self._arguments, rates[first : first + self._epochs_at_once])
        return [self._store[places] for places in self._places]


def _places(shape: tuple[int, ...], grid: tuple[int, int], start: int, first: bool) -> np.ndarray:
    """Where in the store each of a layer's weights lies."""
    source, unit = np.indices(shape, sparse=True)
    lane = unit if first else (source - 1) % shape[0]
    cell = lane // WIDTH * grid[1] + source if first else unit * grid[1] + lane // WIDTH
    return start + CELL * cell + lane % WIDTH


def _aligned(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no eight of them straddle two."""
    room = np.zeros(size + WIDTH)
    return room[-room.ctypes.data // 8 % WIDTH :][:size]


class Lanes(types.Type):
    pass


intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument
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
def _with_total(typing: Any, lanes: Any, lane: Any, terms: Any) -> Any:
    """The lanes, with one of them replaced by the sum of the terms."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, lane, terms = arguments
        numbers = ir.VectorType(ir.IntType(32), WIDTH)
        for distance in (4, 2, 1):
            swapped = builder.shuffle_vector(terms, terms, numbers([index ^ distance for index in range(WIDTH)]))
            terms = builder.fadd(terms, swapped)
        lane = _spread(builder, builder.sitofp(lane, ir.DoubleType()))
        return builder.select(builder.fcmp_ordered("==", lane, VECTOR(list(range(WIDTH)))), terms, lanes)

    return LANES(lanes, types.intp, terms), emit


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
    """Good to the last few bits. The series of exp is summed by Estrin's scheme, which has few steps in line."""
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
def _move(store: np.ndarray, at: int, lanes: Any, factor: float, momentum: float) -> Any:
    """Change a cell's weights by lanes × factor and their momentum, and give them."""
    change = _fma(lanes, factor, _load(store, at + WIDTH) * momentum)
    weights = _load(store, at) + change
    _save(store, at + WIDTH, change)
    _save(store, at, weights)
    return weights


@kernel(_nrt=False)
def _epochs(
    rows: np.ndarray,
    y: np.ndarray,
    row_weights: np.ndarray,
    targets: np.ndarray,
    plan: np.ndarray,
    store: np.ndarray,
    outputs: np.ndarray,
    gradients: np.ndarray,
    real: np.ndarray,
    constant: np.ndarray,
    momentum: float,
    rates: np.ndarray,
) -> None:
    """`plan` has each layer's units, blocks of lanes, start in `store`, and start in the four arrays of units."""
    last, inputs, zero = len(plan) - 1, len(rows) // len(y), _load(real, 0) * 0.0
    for block in range(plan[0, 1]):
        sums, at = zero, block * WIDTH
        for index in range(inputs):
            sums = sums + _load(store, (block * inputs + index) * CELL) * _number(rows, index)
        _save(outputs, at, _fma(_sigmoid(sums), _load(real, at), _load(constant, at)))
    for epoch_rate in rates:
        for row in range(len(y)):
            rate = epoch_rate * _number(row_weights, row)
            for layer in range(1, last + 1):
                units, cell, first = plan[layer, 0], plan[layer, 2], plan[layer, 3]
                below, blocks_below = plan[layer - 1, 3], plan[layer - 1, 1]
                for block in range(plan[layer, 1]):
                    sums, at = zero, first + block * WIDTH
                    for lane in range(min(WIDTH, units - block * WIDTH)):
                        terms = zero
                        for source in range(blocks_below):
                            terms = _fma(_load(store, cell), _load(outputs, below + source * WIDTH), terms)
                            cell += CELL
                        sums = _with_total(sums, lane, terms)
                    _save(outputs, at, _fma(_sigmoid(sums), _load(real, at), _load(constant, at)))

            for block in range(plan[last, 1]):
                at = plan[last, 3] + block * WIDTH
                output = _load(outputs, at)
                error = _load(targets, (y[row] * plan[last, 1] + block) * WIDTH) - output
                _save(gradients, at, _fma(error, output * (1.0 - output), TINY))

            for layer in range(last, 0, -1):
                units, start, first = plan[layer, 0], plan[layer, 2], plan[layer, 3]
                below, blocks_below = plan[layer - 1, 3], plan[layer - 1, 1]
                for source in range(blocks_below):
                    at = below + source * WIDTH
                    output, blame = _load(outputs, at), zero
                    step = output * rate
                    for unit in range(units):
                        cell, gradient = start + (unit * blocks_below + source) * CELL, _number(gradients, first + unit)
                        blame = _fma(_load(store, cell), gradient, blame)
                        _move(store, cell, step, gradient, momentum)
                    _save(gradients, at, _fma(blame, output * (1.0 - output), TINY))

            # The first layer holds most weights, so one pass both changes them and applies them to the next row.
            this, following = row * inputs, (row + 1) * inputs if row + 1 < len(y) else 0
            for block in range(plan[0, 1]):
                at, cell = block * WIDTH, block * inputs * CELL
                step, even, odd = _load(gradients, at) * rate, zero, zero
                for index in range(inputs):  # two sums take turns, so that neither waits for its own last term
                    weights = _move(store, cell + index * CELL, step, _number(rows, this + index), momentum)
                    even, odd = odd, _fma(weights, _number(rows, following + index), even)
                sums = even + odd
                _save(outputs, at, _fma(_sigmoid(sums), _load(real, at), _load(constant, at)))
