"""The bytes behind a column of text, for work on all of its cells at once."""

import numpy as np
import pyarrow as pa


def letters_of(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of large strings, and where each cell starts among them, with the last one's end."""
    _, offsets, letters = text.buffers()
    return np.frombuffer(letters or b" ", np.uint8), np.frombuffer(offsets, np.int64)[text.offset :][: len(text) + 1]


def with_letters(text: pa.Array, letters: np.ndarray) -> pa.Array:
    """The same cells, with other bytes in the same places."""
    return pa.Array.from_buffers(text.type, len(text), [*text.buffers()[:2], pa.py_buffer(letters)], offset=text.offset)
