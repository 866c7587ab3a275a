"""Cells in which a spreadsheet could not work out a formula, as it writes them to a text file in any language."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import TEXT, batches
from workbench.data.files.opened import Mend

# #DIV/0!, #¿NOMBRE? or #ΤΙΜΗ!; #N/A or #NV; LibreOffice's Err:502; and a number too wide for its column.
ERROR = r"^\s*(?:#[¡¿]?\p{Lu}[\p{Lu}/.0 _]+[!?]|#\p{Lu}[/.]\p{Lu}\.?|#NV|#DIV/0|Err:5\d\d|#{4,})\s*$"
ERRORS = Mend(
    "error-cells", "warning", "Some cells of {columns} hold a spreadsheet's error, such as #DIV/0! or #N/A",
    "They were read as missing. If they should have values, mend the formulas and save the file again.",
)  # fmt: skip


def may_hold_errors(content: bytes) -> bool:
    return b"#" in content or b"Err:5" in content


def empty_errors(columns: list[pa.Array]) -> dict[int, np.ndarray]:
    """Empty each such cell. Gives the rows that had one, by column."""
    found = {}
    for batch in batches(range(len(columns)), len(columns[0])):
        for at, is_error in zip(batch, _are_errors([columns[at] for at in batch]), strict=True):
            if is_error.any():
                found[at] = np.flatnonzero(is_error)
                columns[at] = pc.if_else(pa.array(is_error), pa.scalar("", TEXT), columns[at])
    return found


def _are_errors(batch: Sequence[pa.Array]) -> np.ndarray:
    matches = pc.match_substring_regex(pa.concat_arrays(list(batch)), ERROR)
    return np.asarray(matches.to_numpy(zero_copy_only=False).reshape(len(batch), -1))
