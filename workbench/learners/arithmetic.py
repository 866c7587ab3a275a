"""Single-precision arithmetic for compiled loops, written so that it becomes vector instructions."""

import numpy as np

from workbench.compiled import kernel

FAST = True

LOG2_E, LN_2 = np.float32(np.log2(np.e)), np.float32(np.log(2))
LOWEST_POWER = np.float32(-40)  # far above the numbers too small for full speed
TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


@kernel(fastmath=FAST)
def exp_negative(x: np.float32) -> np.float32:
    """exp(x) for x ≤ 0, as a power of two times a short series. The library's exp would run a value at a time."""
    x = max(x, LOWEST_POWER)
    power = np.rint(x * LOG2_E)
    r = x - power * LN_2
    series = (((((TAYLOR[0] * r + TAYLOR[1]) * r + TAYLOR[2]) * r + TAYLOR[3]) * r + TAYLOR[4]) * r + TAYLOR[5]) * r
    return (series + TAYLOR[6]) * np.int32((np.int32(power) + 127) << 23).view(np.float32)
