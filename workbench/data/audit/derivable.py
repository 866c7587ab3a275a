"""Age and body mass index, offered where the table has what they are made from but lacks them."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import product

import numpy as np

from workbench.data.audit.names import names_later_event, words
from workbench.data.dataset import Dataset, kind_of
from workbench.data.matching import days
from workbench.data.prepare.formula import in_formula
from workbench.data.units import name_and_unit, same_unit, unit_in
from workbench.errors import Finding, Level, Remedy, quoted

BIRTH = re.compile(
    r"\b(?:\w*birth\w*|born|dob|d o b|b ?date|b ?day|brthdtc?|geb\w*|naiss\w*|ddn|nacim\w*|nasc\w*|γενν\w*)\b"
)
HEIGHT = re.compile(
    r"\b(?:(?:body)?height|ht|hgt|stature|(?:korper)?gro(?:ss|ß)e|taille|talla|estatura|altura|altezza|lengte|υψοσ)(?:cm|m|in)?\b"
)
WEIGHT = re.compile(r"\b(?:(?:body)?weight|wt|wgt|bw|body mass|(?:korper)?gewicht|poids|peso|βαροσ)(?:kg|lbs?)?\b")
NOT_THE_BODYS = re.compile(
    r"\b(?:birth|loss|gain|change|sampl\w+|survey|ideal|index|z|percentile|fundal|target|[sd]?bp|pressure|sys\w*|dia\w*|mmhg)\b"
)
ROWS_JUDGED, COLUMNS_JUDGED = 5000, 200
FEWEST = 10
HEAVIEST, TALLEST = 450, 2.75  # in kg and m
METRES = {"m": 1, "cm": 0.01, "in": 0.0254, "mm": 0.001, "ft": 0.3048}
KILOGRAMS = {"kg": 1, "lb": 0.45359237, "g": 0.001}
IN_METRES = {"m": "{}", "cm": "({} / 100)", "in": "({} * 0.0254)", "mm": "({} / 1000)", "ft": "({} * 0.3048)"}
IN_KILOGRAMS = {"kg": "{}", "lb": "{} * 0.45359237", "g": "{} / 1000"}
Columns = dict[str, np.ndarray]


def derivable(dataset: Dataset, aside: Collection[str]) -> list[Finding]:
    """Nothing is offered from the columns `aside`, such as the outcome."""
    frame = dataset.frame.iloc[:: len(dataset.frame) // ROWS_JUDGED + 1]
    if frame.shape[1] > COLUMNS_JUDGED:
        dated = set(frame.select_dtypes(["datetime", "datetimetz"]).columns.tolist())
        named = (name for name in frame.columns.tolist() if name in dated or re.search("(?i)eight|bmi|age", name))
        frame = frame[list(named)[:COLUMNS_JUDGED]]
    kinds = {name: kind_of(dtype) for name, dtype in frame.dtypes.items()}
    numbers = {name: frame[name].to_numpy(float, na_value=np.nan) for name, kind in kinds.items() if kind == "number"}
    dates = {name: days(frame[name]) for name, kind in kinds.items() if kind == "date" and name not in aside}
    with np.errstate(all="ignore"):
        return [*_age(dataset, dates, numbers), *_body_mass(dataset, numbers, aside)]


def _age(dataset: Dataset, dates: Columns, numbers: Columns) -> Iterator[Finding]:
    dates = {name: cells for name, cells in dates.items() if np.isfinite(cells).mean() >= 0.5}
    order = sorted(dates, key=lambda name: np.nanmedian(dates[name]))
    if len(order) < 2 or _has(dataset, r"\b(?:age|alter|edad|idade|ηλικια)\b"):
        return
    # The first date after birth, since an age at death or discharge would tell how things went.
    born, later = order[0], [name for name in order[1:] if not names_later_event(name)]
    ages = {name: (dates[name] - dates[born]) / 365.25 for name in later if not BIRTH.search(_said(dataset, name))}
    filled = [
        name
        for name, age in ages.items()
        if np.isfinite(age).sum() >= max(FEWEST, 0.8 * np.isfinite(dates[born]).sum())
    ]
    if not filled:
        return
    low, middle, high = np.nanpercentile(ages[filled[0]], [2, 50, 98])
    as_births = middle >= 25 and high - low >= 15
    if low < 0 or not 0 < high <= 120 or not (as_births or BIRTH.search(_said(dataset, born))):
        return
    if not _is_there(ages[filled[0]], numbers):
        line = f"age = years({in_formula(born)}, {in_formula(filled[0])})"
        seen = f"{born} and {filled[0]} look like the dates of birth and of entry, and the table has no age."
        yield _offer("warning", seen, [(f"Add the age at {filled[0]}", line)])


def _body_mass(dataset: Dataset, numbers: Columns, aside: Collection[str]) -> Iterator[Finding]:
    usable = {name: cells for name, cells in numbers.items() if name not in aside and (cells > 0).sum() >= FEWEST}
    said = {name: text for name in usable if not NOT_THE_BODYS.search(text := _said(dataset, name))}
    heights, weights = ([name for name in said if pattern.search(said[name])] for pattern in (HEIGHT, WEIGHT))
    if _has(dataset, r"\b(?:bmi|imc|body mass index|δμσ)(?:\b|\d)"):
        return
    for height, weight in list(product(heights, weights)) or _by_values({name: usable[name] for name in said}):
        tall, heavy = usable[height], usable[weight]
        both = (tall > 0) & (heavy > 0)
        if height == weight or both.sum() < FEWEST:
            continue
        units = list(
            _units(
                np.median(tall[both]),
                np.median(heavy[both] / tall[both] ** 2),
                _stated(dataset, height, METRES),
                _stated(dataset, weight, KILOGRAMS),
            )
        )
        if units and not _is_there(heavy / tall**2, {name: each for name, each in numbers.items() if name != weight}):
            offers = [
                (
                    f"Add the BMI, from {length} and {mass}",
                    f"bmi = {IN_KILOGRAMS[mass]} / {IN_METRES[length]} ^ 2".format(
                        _measured(weight, heavy, KILOGRAMS[mass], HEAVIEST),
                        _measured(height, tall, METRES[length], TALLEST),
                    ),
                )
                for length, mass in units[:2]
            ]
            seen = f"{height} and {weight} look like a height in {units[0][0]} and a weight in {units[0][1]}."
            yield _offer("note", f"{seen} The table has no body mass index.", offers)
        if units:
            return


def _measured(name: str, cells: np.ndarray, factor: float, most: float) -> str:
    """A column for a formula. Where it has codes such as 999 or 0, the index of those rows is missing."""
    column = in_formula(name)
    limit = math.ceil(most / factor)
    return f"if(0 < {column} < {limit}, {column}, missing)" if ((cells <= 0) | (cells >= limit)).any() else column


def _units(height: float, ratio: float, lengths: list[str], masses: list[str]) -> Iterator[tuple[str, str]]:
    """The units in which the median patient has a usual height, and a usual index for that height."""
    for length, mass in product(lengths, masses):
        metres, index = height * METRES[length], ratio * KILOGRAMS[mass] / METRES[length] ** 2
        if (1.4 <= metres <= 2 and 16 <= index <= 52) or (0.3 <= metres < 1.4 and 8 <= index <= 24):
            yield length, mass


def _stated(dataset: Dataset, name: str, units: Collection[str]) -> list[str]:
    """The unit that a column states, or else all of them."""
    entry = dataset.codebook.entry(name)
    stated = entry.unit or name_and_unit(name)[1] or unit_in(entry.label) or words(name).rpartition(" ")[2]
    return [unit for unit in units if same_unit(unit, stated)] or list(units)


def _by_values(numbers: Columns) -> list[tuple[str, str]]:
    """Adults' heights lie in a narrow band that little else does, and their weights rise with them."""
    spans = {name: np.percentile(cells[cells > 0], [5, 50, 95]) for name, cells in numbers.items()}
    in_cm = {name: span * (100 if span[1] < 3 else 1) for name, span in spans.items()}
    heights = [
        name
        for name, (low, mid, high) in in_cm.items()
        if 140 <= low <= mid - 9 and 158 <= mid <= 180 and mid + 9 <= high <= 200
    ]
    weights = [
        name
        for name, (low, mid, high) in spans.items()
        if 38 <= low <= mid - 12 and 55 <= mid <= 100 and mid + 15 <= high <= 150
    ]
    pairs = [
        pair for pair in product(heights, weights) if 0.25 <= _correlation(numbers[pair[0]], numbers[pair[1]]) <= 0.75
    ]
    return pairs if len(heights) == len(pairs) == 1 else []


def _is_there(values: np.ndarray, numbers: Columns) -> bool:
    return any(_correlation(values, cells) > 0.99 for cells in numbers.values())


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    both = np.isfinite(one) & np.isfinite(other)
    return float(np.corrcoef(one[both], other[both])[0, 1]) if both.sum() >= FEWEST else 0


def _said(dataset: Dataset, name: str) -> str:
    return words(f"{name} {dataset.codebook.entry(name).label}")


def _has(dataset: Dataset, pattern: str) -> bool:
    return any(re.search(pattern, words(name)) for name in dataset.frame.columns.tolist())


def _offer(level: Level, seen: str, offers: list[tuple[str, str]]) -> Finding:
    finding = Finding("derivable", level, seen, f"To add it, use --derive {quoted(offers[0][1])}.")
    return finding.offering(*(Remedy(label, reading=(("derive", line),)) for label, line in offers))
