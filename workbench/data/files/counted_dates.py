"""Numbers that are dates: a spreadsheet's count of days, such as 45360, or the digits of 20240309."""

import re
from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier, words
from workbench.data.files.dates import SPREADSHEET_EPOCH, as_datetimes, microseconds
from workbench.data.files.opened import Mend, Opened

DATE_NAME = re.compile(
    r"\b(?:date\w*|dob|dt|born|birth ?da(?:y|te)|\w*datum|fecha|ημερομηνια)\b|(?<!up)(?<!candi)date$"
)
# A spreadsheet counts 10,000 in 1927, 32,874 in 1990 and 60,000 in 2064.
EARLIEST, RECENT, LATEST = 10_000, 32_874, 60_000
ENOUGH_VALUES = 10
FEW_OTHERS = 0.05
PAIRS_COMPARED = 500
MOST_LARGE_COLUMNS = 30
AMOUNT_NAME = re.compile(r"\b(?:age|days|count|cost|charges?|income)\b")

CONVERTED = Mend(
    "counted-dates", "acted",
    "The numbers in {columns} are dates, written as a spreadsheet's count of days or in digits",
    "They were read as dates. If they are amounts or codes, set the column's type to number.",
)  # fmt: skip
DOUBTFUL = Mend(
    "possible-dates", "warning", "The numbers in {columns} may be dates, as a spreadsheet counts days",
    "They were read as numbers. If they are dates, set the column's type to date, so that no learner uses them.",
)  # fmt: skip


def convert_counted_dates(frame: pd.DataFrame, opened: Opened, settled: Collection[str]) -> None:
    """Change the columns that are surely dates, and point out those that may be. `settled` ones have their type."""
    numbers = frame.select_dtypes("number")
    matrix = numbers.to_numpy()
    places = np.flatnonzero(np.fmax.reduce(matrix) > EARLIEST).tolist()
    large = numbers.columns[places].tolist()
    for at, name in zip(places, large, strict=True):
        values = matrix[:, at]
        if name in settled or (values <= EARLIEST).mean() > FEW_OTHERS:
            continue
        known = values[~np.isnan(values)]
        fits = ((known > EARLIEST) & (known < LATEST)) | ((known > 19e6) & (known < 21e6))
        if fits.mean() < 1 - FEW_OTHERS:
            continue
        sure = _are_dates(known[fits], name, crowded=len(large) > MOST_LARGE_COLUMNS)
        if sure and not DATE_NAME.search(words(name)) and _may_number_patients(values, numbers.drop(columns=large)):
            sure = False
        if sure and fits.all() and opened.relation is None:  # ARFF declares its types
            opened.earlier.setdefault(name, values.copy())
            frame[name] = as_datetimes(counted_moments(values))
            opened.mends.add(CONVERTED, name)
        elif sure is not None:
            opened.mends.add(DOUBTFUL, name)


def counted_moments(numbers: np.ndarray) -> np.ndarray:
    """Microseconds since 1970; NaN for a number that is no date."""
    days = np.where((numbers >= EARLIEST) & (numbers < 100_000), numbers, np.nan)
    moments = np.round(days * 86_400) * 1e6 + microseconds(SPREADSHEET_EPOCH)
    if (digits := (numbers > 1e7) & (numbers < 1e8) & (numbers == np.floor(numbers))).any():
        dates = pd.to_datetime(numbers[digits].astype(np.int64).astype(str), format="%Y%m%d", errors="coerce")
        moments[digits] = (dates - pd.Timestamp(0, unit="s")) / pd.Timedelta(microseconds=1)
    return moments


def _may_number_patients(values: np.ndarray, others: pd.DataFrame) -> bool:
    """Whether the rows that share a value also share an age or a height, as one patient's visits do."""
    order = np.argsort(values, kind="stable")
    tied = np.flatnonzero(np.diff(values[order]) == 0)
    if 4 * len(tied) < len(values):
        return False
    tied = tied[:: len(tied) // PAIRS_COMPARED + 1]
    first, second = others.iloc[order[tied]], others.iloc[order[tied + 1]]
    fixed = first.loc[:, (first.to_numpy() == second.to_numpy()).mean(axis=0) >= 1 - FEW_OTHERS]
    return bool((fixed.nunique() >= ENOUGH_VALUES).any())


def _are_dates(values: np.ndarray, name: str, crowded: bool) -> bool | None:
    """True where that is sure, False where they only may be, and None where they are not."""
    distinct, counts = np.unique(values, return_counts=True)
    if np.isnan(counted_moments(distinct)).any():
        return None
    if DATE_NAME.search(words(name)):
        return True
    # Counts of cells, doses and incomes are rounded, and a running number uses every value as often as the next.
    rounded = 2 * (distinct % 5 == 0).sum() > len(distinct) + 1
    running = (np.diff(distinct) == 1).all() and (np.ptp(counts) == 0 or distinct[0] % 100 <= 1)
    if rounded or len(distinct) < 2 or names_identifier(name):
        return None
    many = len(distinct) >= ENOUGH_VALUES
    if distinct[0] > LATEST:
        return many and not running
    next_year = (date(date.today().year + 2, 1, 1) - SPREADSHEET_EPOCH.date()).days
    whole = (distinct == np.floor(distinct)).all()
    if distinct[0] >= RECENT and distinct[-1] < next_year:
        like_money = not whole and np.allclose(distinct, distinct.round(2), rtol=0, atol=1e-6)
        return many and not running and not like_money
    # Dates of birth span what ages in days do, and what some among thousands of genes do by chance.
    if distinct[0] < RECENT and (crowded or AMOUNT_NAME.search(words(name))):
        return None
    return False if many and whole and not running and distinct[-1] < next_year else None
