"""One date as people type it. Dates travel as microseconds since 1970, so that NaN can stand for none."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.spelling import without_accents

EPOCH = datetime(1970, 1, 1)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:end]: number for number, name in enumerate(MONTH_NAMES.split(), 1) for end in range(3, 10)}
OTHER_MONTH_NAMES = (
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "ιανουαριου φεβρουαριου μαρτιου απριλιου μαιου ιουνιου ιουλιου "
    "αυγουστου σεπτεμβριου οκτωβριου νοεμβριου δεκεμβριου",
)
IN_ENGLISH = {"mrz": "march", "mrt": "march"} | {
    name[:end]: english
    for names in OTHER_MONTH_NAMES
    for name, english in zip(names.split(), MONTH_NAMES.split(), strict=True)
    for end in range(3, len(name) + 1)
}
# Less usual forms, each with how it is rewritten as a usual one.
REWRITTEN = (
    (r"^(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日", r"\1-\2-\3"),
    (r"^(\d{4})(?:\. ?| )(\d\d?)(?:\. ?| )(\d\d?)\.?(?= |$)", r"\1-\2-\3"),
    (r"^(\d\d?)(?:\. ?| )(\d\d?)(?:\. ?| )(\d{4}|\d\d)\.?(?: ?г\.?)?(?= |$)", r"\1/\2/\3"),
    (r"^(\d{4})(\d\d)(\d\d)[t ](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d{4})(\d\d)(\d\d)[t ](\d\d):?(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"(?<=\d) (\d\d?)[.h](\d\d)(?:\.\d\d)?$", r" \1:\2"),
    (r" (?:de|of) ", " "),
    (r"^(\d\d?)\.([a-z]+)\.(\d+)$", r"\1 \2 \3"),
    (r"^((?:19|20)\d\d)[-/m](\d\d)$", r"\1-\2-01"),
    (r"^(\d\d)[-/]((?:19|20)\d\d)$", r"\2-\1-01"),
    (r"^([a-z]{3,9})\.?(?:[-/ ]?((?:19|20)\d\d)|-(\d\d))$", r"1 \1 \2\3"),
)
QUARTER = re.compile(r"(?:(\d{4})[-/ ]*)?(?:q([1-4])|([1-4])q)(?(1)|[-/ ]*(\d{4}))")
WEEK = re.compile(r"((?:19|20)\d\d)[- ]?w(\d\d?)")
LIKE_A_CODE = re.compile(r"\d\.\d+\.\d\d|\d+\.\d\.\d\d")
LONGEST = 60
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
CLOCK = (
    r"(?:(?:t|:|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|(?P<hours>[+-]\d\d)(?::?(?P<minutes>\d\d))?)?)?"
)
NAME, DAY, YEAR = r"(?P<month>[a-z]{3,9})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
YEAR_FIRST, YEAR_LAST, *WITH_NAMES = (
    re.compile(WEEKDAY + form + CLOCK)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?|[a-z]{3})(?P=mark)(?P<day>\d\d?)",
        # With points and a short year, 1.2.10 is more likely a code than a date.
        rf"(?!(?:{LIKE_A_CODE.pattern})$)(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{YEAR}",
        rf"{DAY}[-/ ]?{NAME}[-/, ]*{YEAR}",
        rf"{NAME}[-/ ]{DAY}[-/, ]+{YEAR}",
    )
)


class Date(NamedTuple):
    """A moment if the day comes first, and if the month does; NaN where it cannot be."""

    day_first: float = nan
    month_first: float = nan
    short_year: bool = False
    maybe_year_first: bool = False  # 24-03-09


NOT_A_DATE = Date()


def date_parts(word: str) -> re.Match[str] | None:
    """Which form a word has depends on where its digits stand, and never on what they are."""
    word = word.lower()
    return next(filter(None, (form.fullmatch(word) for form in (YEAR_FIRST, YEAR_LAST, *WITH_NAMES))), None)


def date_from(parts: re.Match[str], number: Callable[[str], Any], moment: Callable[[Any, Any], Any]) -> Date:
    """For one word, or for many of one form. `number` reads a part, and `moment` is given the day and the month."""
    day, month = number("day"), number("month") if parts["month"].isdecimal() else MONTHS.get(parts["month"], 0)
    first, short = moment(day, month), len(parts["year"]) == 2
    if parts.re is YEAR_LAST:
        return Date(first, moment(month, day), short, short and parts["mark"] == "-")
    return Date(first, first, short)


def parse_date(word: str) -> Date:
    parts = date_parts(word)
    return date_from(parts, lambda name: int(parts[name]), partial(_moment, parts)) if parts else NOT_A_DATE


def parse_any_date(word: str) -> Date:
    """Also in the less usual forms: 19. 3. 2023., 19 März 2023, or a week, month or quarter, as its first day."""
    found = parse_date(word)
    if not (isnan(found.day_first) and isnan(found.month_first)) or len(word) > LONGEST:
        return found
    if not re.search(r"\d\d", word):
        return NOT_A_DATE
    word = re.sub(r"[^\W\d_]{3,}", lambda name: IN_ENGLISH.get(name[0], name[0]), without_accents(word.lower()))
    if part := QUARTER.fullmatch(word):
        word = f"{part[1] or part[4]}-{3 * int(part[2] or part[3]) - 2:02}"
    elif part := WEEK.fullmatch(word):
        with suppress(ValueError):
            word = str(date.fromisocalendar(int(part[1]), int(part[2]), 1))
    for form, usual in REWRITTEN:
        word = re.sub(form, usual, word)
    return parse_date(word)


def parse_counted_date(word: str) -> Date:
    """For a column that is known to hold dates: also 20240309, and a spreadsheet's count of days."""
    if re.fullmatch(r"\d{8}", word):
        return parse_date(f"{word[:4]}-{word[4:6]}-{word[6:]}")
    if re.fullmatch(r"\d{5}(\.\d+)?", word):
        moment = microseconds(SPREADSHEET_EPOCH + timedelta(seconds=round(float(word) * 86_400)))
        return Date(moment, moment)
    return parse_any_date(word)


def iso_moments(words: Sequence[str | None]) -> np.ndarray | None:
    """Many dates at once, if all are in ISO 8601 with no zone, as databases give them."""
    try:
        moments = pa.array(words, pa.large_string()).cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return moments.cast(pa.int64()).to_numpy(zero_copy_only=False).astype(float)


def time_stamps(text: pa.Array) -> np.ndarray | None:
    """The quick way through a column of ISO 8601 dates with times, in which nearly every cell is different."""
    if not pa.types.is_large_string(text.type) or not any(":" in (cell or "") for cell in text[:20].to_pylist()):
        return None
    try:
        text[:20].filter(pc.not_equal(text[:20], "")).cast(pa.timestamp("us"))  # a long cast is slow to fail
        moments = pc.if_else(pc.equal(text, ""), None, text).cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return moments.to_numpy(zero_copy_only=False)


def microseconds(moment: datetime) -> float:
    return float((moment - EPOCH) // timedelta.resolution)


def as_datetimes(moments: np.ndarray) -> np.ndarray:
    known = ~np.isnan(moments)
    dates = np.full(len(moments), np.datetime64("NaT", "us"))
    dates[known] = moments[known].astype(np.int64).view("datetime64[us]")
    return dates


def iso_unit(dates: np.ndarray, finest: str = "us") -> str:
    """The coarsest unit that keeps these dates whole."""
    known = dates[~np.isnat(dates)]
    return next((unit for unit in ("D", "s", "ms") if (known.astype(f"datetime64[{unit}]") == known).all()), finest)


def iso_text(dates: np.ndarray, unit: Any = None) -> pa.Array:
    unit = unit or iso_unit(dates)
    spelled = np.datetime_as_string(dates, unit=unit)
    return pa.array(spelled, pa.large_string(), mask=np.isnat(dates))


def full_year(short: Any, years_ahead: int) -> Any:
    """The latest year that ends in these two digits and is at most so far ahead."""
    latest = date.today().year + years_ahead
    return latest - (latest - short) % 100


def _moment(parts: re.Match[str], day: int, month: int) -> float:
    year = int(parts["year"]) if len(parts["year"]) == 4 else full_year(int(parts["year"]), 1)
    hour, second = int(parts["hour"] or 0), float((parts["second"] or "0").replace(",", "."))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    try:
        moment = microseconds(datetime(year, month, day, hour, int(parts["minute"] or 0), int(second)))
    except ValueError:
        return nan
    if hours := parts["hours"]:
        moment -= 60e6 * (60 * int(hours) + int(hours[0] + (parts["minutes"] or "0")))
    return moment + round(second % 1 * 1e6)
