"""On which side of a number a cell lies, where its value alone would mislead: `<50`, or 5.7 in single precision."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.data.codebook import Beyond
from workbench.data.dataset import Dataset, kind_of
from workbench.data.files.numbers import parse_number
from workbench.data.spelling import says_no_answer
from workbench.errors import WorkbenchError, counted, listing
from workbench.options import spell

SINGLE_DIGITS = range(8, 18)  # to how many digits programs print a single that they have widened
SIGN_AND_EXPONENT_BITS = 12


def compared(dataset: Dataset, name: str, limits: Sequence[float], operator: str) -> pd.Series:
    column, beyond = dataset.column(name), dataset.codebook.beyond.get(name)
    kind = kind_of(column.dtype)
    if not len(limits) or kind == "date" or dataset.source.edition == 1:
        return column
    if kind == "number":
        values = column.to_numpy(float, na_value=np.nan, copy=True)
    elif graded := _graded(column, dataset.source.reading.beyond_limits):
        values, beyond = graded
    else:
        return by_code(dataset, name, limits)
    for limit in limits:
        values[_stand_for(values, limit, dataset.codebook.entry(name).stored_bytes)] = limit
    if beyond is not None and len(beyond.side) == len(values):
        if dataset.source.reading.beyond_limits is None:
            for limit in limits:
                if count := int(_undecided(values, beyond, limit, operator).sum()):
                    raise WorkbenchError(
                        f"In {dataset.source.name}, {name} is only given as below or above a limit in "
                        f"{counted(count, 'row')}, which may or may not meet {name} {operator} {spell(float(limit))}. "
                        "Say how to read lab values beyond a limit: as the limit, half or missing (--beyond-limits)."
                    )
        values = beyond.nudged(values)
    return pd.Series(values, index=column.index, name=name)


def by_code(dataset: Dataset, name: str, limits: Sequence[float] = ()) -> pd.Series:
    """Labelled numbers keep their order, so that a stage can be cut. Labels that are numbers count first."""
    column, codes = dataset.column(name), dataset.codes(name)
    numbers = pd.to_numeric(pd.Series(codes, dtype="str"), errors="coerce").astype(float)
    if not codes or numbers.hasnans or not np.isnan(pd.to_numeric(numbers.index, errors="coerce")).any():
        return column
    if any(not numbers.min() <= limit <= numbers.max() for limit in limits):
        pairs = listing(f"{code}={label}" for label, code in codes.items())
        raise WorkbenchError(f"{name} holds categories, which are ordered by their codes: {pairs}. Use one of those.")
    numbers = numbers.mask([says_no_answer(label) for label in codes])  # 9=unknown is not the highest stage
    return pd.Series(np.append(numbers, np.nan)[column.cat.codes], index=column.index, name=name)


def _stand_for(values: np.ndarray, limit: float, stored_bytes: int | None) -> np.ndarray:
    """The cells that are this very number, but for the digits that storing it lost."""
    with np.errstate(over="ignore"):
        single = np.float32(limit)
    same = np.zeros(len(values), dtype=bool)
    if float(str(single)) == limit:
        same = np.isin(values, [float(f"{float(single):.{digits}g}") for digits in SINGLE_DIGITS])
    if stored_bytes and limit:
        lost = 1 - values / limit  # SAS drops the last bytes, so a number only ever shrinks
        same |= (lost > 0) & (lost < 2.0 ** (SIGN_AND_EXPONENT_BITS - 8 * stored_bytes)) & (limit % 1 != 0)
    return same & (values != np.floor(values))  # neighbouring record numbers stay apart


def _undecided(values: np.ndarray, beyond: Beyond, limit: float, operator: str) -> np.ndarray:
    """The cells that allow both a value that meets the condition and one that does not."""
    below, above = beyond.side < 0, beyond.side > 0
    # Where nothing is negative, <5 is not either.
    if limit <= 0 and not (values < 0).any() and (limit < 0 or operator in ("<", ">=")):
        below = below & (beyond.limit <= 0)
    settled_at_limit = (below & (operator in ("<=", ">"))) | (above & (operator in (">=", "<")))
    at_limit = (below | above) & (beyond.limit == limit) & beyond.inclusive & ~settled_at_limit
    return (below & (limit < beyond.limit)) | (above & (limit > beyond.limit)) | at_limit


def _graded(column: pd.Series, rule: str | None) -> tuple[np.ndarray, Beyond] | None:
    """Labels such as 0, 1 and >1, as numbers."""
    codes, labels = pd.factorize(column)
    numbers = [parse_number(str(label)) for label in labels]
    if not any(number.side for number in numbers) or any(np.isnan(number.point) or number.unit for number in numbers):
        return None
    table = np.array([*((number.point, number.side, number.inclusive) for number in numbers), (np.nan, 0, 0)])[codes]
    beyond = Beyond(table[:, 0], table[:, 1].astype(np.int8), table[:, 2] > 0)
    return beyond.read(rule), beyond
