"""Numbers that are dates: a spreadsheet's count of days, such as 45360, Unix time, or digits as in 20240309."""

import re
from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier, words
from workbench.data.files.cells import Cells
from workbench.data.files.dates import SPREADSHEET_EPOCH, as_datetimes, full_year, microseconds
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
DAYS = ("yyyymmdd", "ddmmyyyy", "mmddyyyy", "yymmdd", "ddmmyy", "mmddyy")
MONTHS = ("yyyymm", "mm.yyyy", "yyyy.mm")
UNIX = {"seconds": 1e6, "milliseconds": 1e3}
SERIAL = "serial"
YEAR = 365.25 * 86_400e6
FEWEST_MONTHS = 3
PADDED = re.compile(r"\d{6}|\d{8}|\d\d\.\d{4}")
AMOUNT_NAME = re.compile(r"\b(?:age|days|count|cost|charges?|income)\b")

CONVERTED = Mend(
    "counted-dates", "acted",
    "The numbers in {columns} are dates, written as a spreadsheet's count of days or in digits",
    "They were read as dates. If they are amounts or codes, set the column's type to number.",
)  # fmt: skip
DOUBTFUL = Mend(
    "possible-dates", "warning", "The numbers in {columns} may be dates, as a count of days or in digits",
    "They were read as numbers. If they are dates, set the column's type to date, so that no learner uses them.",
)  # fmt: skip


def convert_counted_dates(frame: pd.DataFrame, opened: Opened, settled: Collection[str]) -> None:
    """Change the columns that are surely dates, and point out those that may be. `settled` ones have their type."""
    numbers = frame.select_dtypes("number")
    matrix = numbers.to_numpy()
    highest = np.fmax.reduce(matrix)
    large = numbers.columns[highest > EARLIEST].tolist()
    dotted = ~np.isnan(np.fmax(_moments(highest, "mm.yyyy"), _moments(highest, "yyyy.mm")))
    tried = {numbers.columns[at]: matrix[:, at] for at in np.flatnonzero((highest > EARLIEST) | dotted)}
    for name in frame.select_dtypes(["category", "str"]):  # 06062023 was taken for a code
        cells = opened.columns[name]
        if isinstance(cells, Cells) and any(PADDED.fullmatch(cell or "") for cell in cells.text[:9].to_pylist()):
            values = pd.to_numeric(frame[name].astype("str"), errors="coerce").to_numpy(float, na_value=np.nan)
            if np.isfinite(values).sum() == frame[name].count():
                tried[name] = values
    for name, values in tried.items():
        known = values[~np.isnan(values)]
        if name in settled or (form := _form(known)) is None:
            continue
        fits = ~np.isnan(_moments(known, form))
        sure = _are_dates(known[fits], form, name, crowded=len(large) > MOST_LARGE_COLUMNS)
        if sure and not DATE_NAME.search(words(name)):
            sure = not _may_number_patients(values, numbers.drop(columns=list(tried), errors="ignore"))
        if sure and fits.all() and opened.relation is None:  # ARFF declares its types
            opened.earlier.setdefault(name, values.copy() if name in numbers else frame[name].array)
            frame[name] = as_datetimes(_moments(values, form))
            opened.mends.add(CONVERTED, name)
        elif sure is not None and name in numbers:
            opened.mends.add(DOUBTFUL, name)


def counted_moments(numbers: np.ndarray) -> np.ndarray:
    """Microseconds since 1970; NaN for a number that is no date. A few numbers cannot show which digits are the day."""
    known = numbers[~np.isnan(numbers)]
    form = _form(known) or SERIAL
    if len(np.unique(known)) >= ENOUGH_VALUES or form in (*MONTHS, *UNIX):
        return _moments(numbers, form)
    return np.fmax(_moments(numbers, SERIAL), _moments(numbers, DAYS[0]))


def _form(known: np.ndarray) -> str | None:
    """The form that nearly all the numbers fit. Of several, as for 220818, the one that puts them closest together."""
    sample, spans = known[:: len(known) // PAIRS_COMPARED + 1], {}
    typical = np.median(sample) if len(sample) else np.nan
    if EARLIEST < typical < LATEST and ((sample > EARLIEST) & (sample < LATEST)).mean() >= 1 - FEW_OTHERS:
        return SERIAL
    for form in (*DAYS, *MONTHS, *UNIX):
        if 10 ** (len(form.partition(".")[0]) - 2) <= typical < 10 ** len(form) or form in UNIX:
            moments = _moments(sample, form)
            if len(sample) and (misfits := np.isnan(moments).mean()) <= FEW_OTHERS:
                spans[form] = misfits, np.nanmax(moments) - np.nanmin(moments)
    return min(spans, key=spans.__getitem__, default=None)


def _moments(numbers: np.ndarray, form: str) -> np.ndarray:
    latest = date.today().year + 1
    if form == SERIAL:
        days = np.where((numbers > EARLIEST) & (numbers < LATEST), numbers, np.nan)
        return np.round(days * 86_400) * 1e6 + microseconds(SPREADSHEET_EPOCH)
    if form in UNIX:
        moments = np.where(np.abs(numbers) < 1e15, numbers, np.nan) * UNIX[form]
        return np.where((moments > 20 * YEAR) & (moments < (latest - 1969) * YEAR), moments, np.nan)
    letters = form.replace(".", "")
    scaled = np.where((numbers > 0) & (numbers < 1e8), numbers, 0) * 10 ** len(form.partition(".")[2])
    digits = np.where((np.abs(scaled - scaled.round()) < 1e-6) & (scaled < 10 ** len(letters)), scaled.round(), 0)
    year, month, day = (
        digits.astype(np.int64) // 10 ** (len(letters) - 1 - letters.rfind(part)) % 10 ** letters.count(part)
        for part in "ymd"
    )
    year = year if "yyyy" in form else full_year(year, 1)
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = first.astype("datetime64[D]") + (day - 1 if "d" in form else 0) * np.timedelta64(1, "D")
    fits = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == first) & (year >= 1900)
    fits &= year <= (2099 if form == DAYS[0] else latest)
    return np.where(fits, dates.astype("datetime64[us]").astype(float), np.nan)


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


def _are_dates(values: np.ndarray, form: str, name: str, crowded: bool) -> bool | None:
    """True where that is sure, False where they only may be, and None where they are not."""
    distinct, counts = np.unique(values, return_counts=True)
    if DATE_NAME.search(words(name)):
        return True
    if form in MONTHS:
        varied = len(np.unique(np.floor(distinct))) > 1 or form == "yyyy.mm"  # not a measurement from 7.19 to 7.20
        enough = len(distinct) >= FEWEST_MONTHS and len(distinct) < len(values)
        return (varied and enough and not names_identifier(name)) or None
    if form in UNIX:  # whole minutes, in numbers that are not merely rounded
        minutes = distinct * UNIX[form] / 60e6
        return bool(len(distinct) >= ENOUGH_VALUES and not (minutes % 1).any() and (minutes % 1000).any()) or None
    # Counts of cells, doses and incomes are rounded, and a running number uses every value as often as the next.
    rounded = 2 * (distinct % 5 == 0).sum() > len(distinct) + 1
    running = (np.diff(distinct) == 1).all() and (np.ptp(counts) == 0 or distinct[0] % 100 <= 1)
    if rounded or len(distinct) < 2 or names_identifier(name):
        return None
    many = len(distinct) >= ENOUGH_VALUES
    if form != SERIAL:
        return (many and not running) or (False if form == DAYS[0] else None)
    next_year = (date(date.today().year + 2, 1, 1) - SPREADSHEET_EPOCH.date()).days
    whole = (distinct == np.floor(distinct)).all()
    if distinct[0] >= RECENT and distinct[-1] < next_year:
        like_money = not whole and np.allclose(distinct, distinct.round(2), rtol=0, atol=1e-6)
        return many and not running and not like_money
    # Dates of birth span what ages in days do, and what some among thousands of genes do by chance.
    if distinct[0] < RECENT and (crowded or AMOUNT_NAME.search(words(name))):
        return None
    return False if many and whole and not running and distinct[-1] < next_year else None
