"""The generator behind all of Weka's draws, as the documentation of `java.util.Random` specifies it."""

import numpy as np

from workbench.compiled import kernel

MULTIPLIER = 0x5DEECE66D
INCREMENT = 0xB
MASK = 2**48 - 1


class JavaRandom:
    def __init__(self, seed: int) -> None:
        # A kernel draws by passing this to `next_below`.
        self.state = np.array([(int(seed) ^ MULTIPLIER) & MASK], dtype=np.int64)

    def integer(self) -> int:
        """Java's `nextInt()`: 32 bits, signed. It is how one scheme draws the seed of another."""
        # Python's own numbers, since one draw is not worth loading a kernel for.
        self.state[0] = state = (int(self.state[0]) * MULTIPLIER + INCREMENT) & MASK
        return signed(state >> 16)

    def below(self, bound: int) -> int:
        """Java's `nextInt(bound)`."""
        return next_below(self.state, bound)

    def doubles(self, count: int) -> np.ndarray:
        """Java's `nextDouble()`, so many times."""
        drawn = np.empty(count)
        _fill(self.state, drawn)
        return drawn

    def shuffled(self, rows: np.ndarray) -> np.ndarray:
        """A copy of the positions, in the order that Weka's shuffle leaves them."""
        order = np.array(rows, dtype=np.int64)
        _shuffle(self.state, order)
        return order


def signed(number: int) -> int:
    """What is left of a whole number in Java's `int`."""
    return (number + 2**31) % 2**32 - 2**31


@kernel()
def _bits(state: np.ndarray, count: int) -> int:
    state[0] = np.int64((np.uint64(state[0]) * np.uint64(MULTIPLIER) + np.uint64(INCREMENT)) & np.uint64(MASK))
    return state[0] >> (48 - count)


@kernel()
def next_below(state: np.ndarray, bound: int) -> int:
    if bound & (bound - 1) == 0:
        return (bound * _bits(state, 31)) >> 31
    while True:
        drawn = _bits(state, 31)
        if drawn - drawn % bound + bound <= 2**31:  # the last, incomplete run of values would favour small ones
            return drawn % bound


@kernel()
def _fill(state: np.ndarray, drawn: np.ndarray) -> None:
    for index in range(len(drawn)):
        high = _bits(state, 26)
        drawn[index] = ((high << 27) + _bits(state, 27)) / 2.0**53


@kernel()
def _shuffle(state: np.ndarray, order: np.ndarray) -> None:
    for last in range(len(order) - 1, 0, -1):
        other = next_below(state, last + 1)
        order[last], order[other] = order[other], order[last]
