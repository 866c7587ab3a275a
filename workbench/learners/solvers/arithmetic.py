"""Single-precision arithmetic for compiled loops, written so that it becomes vector instructions."""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from workbench.compiled import kernel

# These loops allocate nothing, so they can skip reference counting, which also makes them quicker to load.
FAST = {"fastmath": True, "_nrt": False}
LANES, TILE_ROWS = 16, 4
# Only these processors have the registers for a tile of two vectors. The sums are the same either way.
WIDE_REGISTERS = "+avx512f" in binding.get_host_cpu_features().flatten()

LOG2_E, LN_2 = np.float32(np.log2(np.e)), np.float32(np.log(2))
LOWEST_POWER = np.float32(-40)  # far above the numbers too small for full speed
TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


@kernel(**FAST)
def exp_negative(x: np.float32) -> np.float32:
    """exp(x) for x ≤ 0, as a power of two times a short series. The library's exp would run a value at a time."""
    x = max(x, LOWEST_POWER)
    power = np.rint(x * LOG2_E)
    r = x - power * LN_2
    series = (((((TAYLOR[0] * r + TAYLOR[1]) * r + TAYLOR[2]) * r + TAYLOR[3]) * r + TAYLOR[4]) * r + TAYLOR[5]) * r
    return (series + TAYLOR[6]) * np.int32((np.int32(power) + 127) << 23).view(np.float32)


@kernel(**FAST)
def product(memories: tuple, shape: tuple, c: tuple, a: tuple, b: tuple, start: int) -> None:
    """C = A B + a starting row. `memories` has the contiguous array in which each of those four lies.

    `shape` is (rows, depth, columns), with rows a multiple of TILE_ROWS and columns of LANES. `c` and `b` are (first
    place, step between rows); `a` adds the step between columns, so that it can be a transpose. Nets this small
    spend more time calling BLAS than in it, and numba would have to import SciPy to reach it.
    """
    rows, depth, columns = shape
    for row in range(0, rows, TILE_ROWS):
        column = 0
        while column < columns:
            places = c[0] + row * c[1] + column, c[1], a[0] + row * a[1], a[1], a[2], b[0] + column, b[1]
            if WIDE_REGISTERS and column + 2 * LANES <= columns:
                _tile(memories, (*places, start + column, depth), 2)  # type: ignore[call-arg]
                column += 2 * LANES
            else:
                _tile(memories, (*places, start + column, depth), 1)  # type: ignore[call-arg]
                column += LANES


@intrinsic(prefer_literal=True)
def _tile(_: Any, memories: Any, places: Any, across: Any) -> Any:
    """One tile of `product`, so many vectors across, summed in registers. The compiler fits them to any processor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
        in_c, in_a, in_b, in_start = (context.make_array(kind)(context, builder, each).data for kind, each in arrays)
        c, c_step, a, a_step, a_across, b, b_step, start, depth = cgutils.unpack_tuple(builder, arguments[1])
        lanes = LANES * across.literal_value
        vector = ir.VectorType(ir.FloatType(), lanes)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

        def moved(place: Any, times: Any, step: Any) -> Any:
            return builder.add(place, builder.mul(step.type(times) if isinstance(times, int) else times, step))

        def lanes_at(data: Any, place: Any) -> Any:
            return builder.bitcast(builder.gep(data, [place]), vector.as_pointer())

        first = builder.load(lanes_at(in_start, start), align=4)
        sums = [cgutils.alloca_once_value(builder, first) for _ in range(TILE_ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            right = builder.load(lanes_at(in_b, moved(b, loop.index, b_step)), align=4)
            for row, total in enumerate(sums):
                left = builder.load(builder.gep(in_a, [moved(moved(a, row, a_step), loop.index, a_across)]))
                spread = builder.insert_element(ir.Constant(vector, None), left, ir.IntType(32)(0))
                term = builder.fmul(builder.shuffle_vector(spread, spread, first_lane), right, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for row, total in enumerate(sums):
            builder.store(builder.load(total), lanes_at(in_c, moved(c, row, c_step)), align=4)

    return types.void(memories, places, across), emit
