"""A long column of ordinary numbers with some other cells, such as <5 or "haemolysed".

The Drafter looks at each different spelling, so it is given the other cells and a few numbers that stand for the rest.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier
from workbench.data.dataset import Reading
from workbench.data.files.cells import Cells, Distinct
from workbench.data.files.drafts import Draft, Drafter
from workbench.data.files.numbers import parse_number
from workbench.data.files.opened import Mends, Opened
from workbench.data.files.plain_numbers import Plain

STANDING_IN = 128


def among_numbers(
    name: str, cells: Cells, plain: Plain, opened: Opened, reading: Reading
) -> tuple[Drafter, Draft] | None:
    """None wherever the numbers that were passed over could change the reading."""
    if plain.doubtful or plain.counts_on or names_identifier(name) or reading.decimal not in (None, plain.mark):
        return None
    column = _standing_in(cells, plain)
    if column is None or any(parse_number(word).unit for word in column.words):
        return None
    trial = Drafter(name, cells.kind, column, opened.places, Mends())
    draft = trial.numbers(cells.exact, reading.beyond_limits or "limit")
    if not isinstance(draft, Draft) or trial.revised or (plain.respelled and draft.evidence != {plain.mark}):
        return None
    opened.mends.include(trial.mends)
    return replace(trial, mends=opened.mends), replace(draft, plain=plain.values)


def _standing_in(cells: Cells, plain: Plain) -> Distinct | None:
    """The numbers include the least and one that is furthest from whole, since the Drafter asks about those."""
    rows = np.flatnonzero(~np.isnan(plain.values))
    if len(rows) < 10 * STANDING_IN:
        return None
    values = plain.values[rows]
    chosen = np.append(rows[:: len(rows) // STANDING_IN], rows[[values.argmin(), (values - np.floor(values)).argmax()]])
    others, numbers = Distinct.of(cells.text.take(plain.others)), Distinct.of(cells.text.take(chosen))
    if 2 * len(numbers.words) < STANDING_IN:
        return None  # they may be grades, and so few spellings cost little
    if len(others.words) >= len(numbers.words) and 2 * len(others.words) > len(pd.unique(values)):
        return None  # it may hold dates
    codes = np.full(len(plain.values), -1)
    codes[rows] = len(others.words)
    codes[chosen], codes[plain.others] = numbers.codes + len(others.words), others.codes
    return Distinct(others.words + numbers.words, codes)
