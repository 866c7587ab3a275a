"""The dates and durations of SPSS, Stata and SAS, which are numbers that only their display format tells apart."""

import re
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from workbench.data.files.dates import as_datetimes, microseconds
from workbench.data.files.opened import Mend, Opened

Count = Literal["days", "seconds", "clock", "w", "m", "q", "h", "b"]
DAY, YEAR = 86_400, 365.25 * 86_400
MONTHS_IN = {"m": 1, "q": 3, "h": 6}
# Each family is matched against a format's name, without its width. The first that fits counts.
FAMILIES: dict[str, dict[Count, str]] = {
    "SPSS": {"clock": "[DM]?TIME", "days": "[AEJS]?DATE|QYR|MOYR|WKYR", "seconds": "DATETIME|YMDHMS"},
    "SAS": {
        "seconds": r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|NLDATM\w*|[A-Z]{3}DFDT"
        r"|(?:[BE]|IS)8601(?:D[TNXZ]|LX)",
        "clock": r"TIME(?:AMPM)?|TOD|HHMM|HOUR|MMSS|NLTIM(?:E|AP)|(?:[BE]|IS)8601(?:T[MXZ]|LZ)",
        "days": r"DATE|DAY|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DOWNAME|JUL(?:DAY|IAN)|PDJUL[GI]|QTRR?"
        r"|MON(?:NAME|TH|YY)|YYMON|YEAR|WEEK(?:DA(?:TE|TX|Y)|[UVW])|YYWEEK[UVW]|WORDDAT[EX]|NLDATE\w*|NENGO|MINGUO"
        r"|H(?:EB)?DATE|[A-Z]{3}DF(?:D[DEN]|DWN|M[NY]|WDX|WKX)|(?:[BE]|IS)8601DA",
    },
}
# What the first edition of the rules took for dates, and for times of day.
FIRST_DATES = re.compile(
    r"[AEJS]?DATE|DATETIME|YMDHMS|WEEKDAT[EX]|(?:DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|(?:DATE|MDY)AMPM"
    r"|(?:[BE]|IS)8601D[AT]|B8601DN|%t[cC]|%t?d|%tdD_m_Y|%tdCCYY-NN-DD"
)
FIRST_CLOCKS = re.compile(r"D?TIME|HHMM|TOD|TIMEAMPM|(?:[BE]|IS)8601TM|%tcHH:MM(?::SS)?")

DURATIONS = Mend(
    "durations", "acted", "The file stores {columns} as durations or times of day", "They were read as hours."
)
IMPOSSIBLE = Mend(
    "impossible-dates", "warning", "Some dates of {columns} lie outside the years 1 to 9999",
    "They were read as missing. If the column holds no dates, set its type to number.",
)  # fmt: skip
BUSINESS_DAYS = Mend(
    "possible-dates", "warning", "The numbers in {columns} are dates in a calendar that the file does not hold",
    "They were read as numbers. Ignore the column, so that no learner uses it.",
)  # fmt: skip


def read_times(opened: Opened, name: str, program: str, display: str, as_number: bool) -> None:
    """Change a column of numbers into dates or hours, if its display format says so."""
    family = display if program == "Stata" else re.sub(r"\d*(?:\.\d*)?$", "", display.upper())
    stored, count = opened.columns[name], _count(family, program)
    if count is None:
        return
    if count == "b":
        opened.mends.add(BUSINESS_DAYS, name)
        return
    seconds = _seconds(stored, count, program)
    # A format that shows only the clock is also put on whole timestamps.
    if count == "clock" and not np.fmin.reduce(np.abs(seconds)) > 10 * YEAR:
        opened.columns[name] = seconds / 3600
        opened.note(name, unit="h")
        opened.mends.add(DURATIONS, name)
    elif as_number:
        return
    else:
        moments = microseconds(datetime(1582, 10, 14) if program == "SPSS" else datetime(1960, 1, 1)) / 1e6 + seconds
        moments = np.round(moments * 1e6)
        impossible = (moments < microseconds(datetime.min)) | (moments >= microseconds(datetime.max))
        if impossible.any():
            opened.mends.add(IMPOSSIBLE, name, places=opened.places[impossible])
        opened.columns[name] = as_datetimes(np.where(impossible, np.nan, moments))
    if FIRST_CLOCKS.fullmatch(family):
        opened.earlier[name] = _clock_labels(seconds)
    elif not FIRST_DATES.fullmatch(family):
        opened.earlier[name] = stored


def _count(family: str, program: str) -> Any:
    if program != "Stata":
        return next((count for count, names in FAMILIES[program].items() if re.fullmatch(names, family)), None)
    found = re.match(r"%-?(?:t([cCdwmqhb])|d)(.*)", family)
    if not found:
        return None
    if found[1] in ("c", "C"):
        shows_day = re.search(r"CC|cc|YY|yy|JJJ|jjj|[Mm]on|NN|nn|DD|dd|[Dd]ay|DAY|[Ww]{2}", found[2])
        return "seconds" if shows_day or not found[2] else "clock"
    return "days" if found[1] in ("d", None) else found[1]


def _seconds(stored: np.ndarray, count: Count, program: str) -> np.ndarray:
    """Since the program's own first day."""
    if count in ("seconds", "clock"):
        return stored / 1000 if program == "Stata" else stored
    if count == "days":
        return np.floor(stored / DAY) * DAY if program == "SPSS" else np.trunc(stored) * DAY
    known = np.abs(stored) < 1e6
    periods = np.where(known, stored, 0).astype(np.int64)
    # Stata's year has 52 weeks, of which the first starts on 1 January.
    months, days = (periods // 52 * 12, periods % 52 * 7) if count == "w" else (periods * MONTHS_IN[count], 0)
    starts = (np.datetime64("1960-01") + months).astype("datetime64[D]") - np.datetime64("1960-01-01")
    return np.where(known, (starts.astype(float) + days) * DAY, stored * YEAR)


def _clock_labels(seconds: np.ndarray) -> pd.Categorical:
    codes, distinct = pd.factorize(np.where(np.isfinite(seconds), seconds, np.nan) % DAY)
    labels = [str((datetime.min + timedelta(seconds=each)).time()) for each in distinct.tolist()]
    return pd.Categorical(np.array([*labels, None], dtype=object)[codes])
