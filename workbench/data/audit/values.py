"""Numbers that are not what they seem: zeros and codes for missing, impossible values, and codes for categories."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.data.audit.concern import Concern, bounds, briefly, step_line
from workbench.data.audit.names import names_amount, names_code, words
from workbench.data.audit.survey import Survey, take_survey
from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import Remedy, counted
from workbench.options import spell

FEWEST_LEVELS = 10
MOST_ZEROS = 0.55
MOST_IMPOSSIBLE, FEWEST_RUNNING_ON = 0.05, 3
HIGH_CODES = (9, 99, 999, 9999, 99999, 999999, 99.9, 999.9, 888, 8888)
# Refused, not known and not asked, which stand beside one of those.
LESSER_CODES = (7, 8, 77, 88, 97, 98, 777, 997, 998, 7777, 9997, 9998)
LOW_CODES = (-1, -9, -99, -999, -9999, -99999)
FEWEST_FOR_A_TAIL = 30
TAIL_VALUES = 20
FALSE_ALARM = 2e-3
MOST_CODES, MOST_NAMED_CODES = 5, 100
QUESTIONNAIRE = 8
WIDE = 100


@dataclass(frozen=True)
class Limits:
    """What a living patient can have. They apply where the name fits and the median shows the usual unit.

    Values that run on from `rare` to beyond the limit show another unit too, as children's ages in months do.
    """

    name: str
    median: tuple[float, float]
    low: float
    high: float
    rare: float = math.inf


KNOWN_LIMITS = (
    Limits(r"age(?! .*(?:day|week|month))", (1, 100), 0, 120, rare=105),
    Limits("height", (130, 200), 40, 250),
    Limits("weight", (40, 220), 1, 700),
    Limits("bmi|body mass index", (15, 45), 8, 120),
    Limits("sbp|systolic|sys ?bp|ap hi", (80, 190), 30, 320),
    Limits("dbp|diastolic|dia ?bp|ap lo", (45, 120), 10, 220),
    Limits("pulse(?! pressure)|heart ?rate", (50, 170), 10, 350),
    Limits("temp|temperature", (34, 41), 15, 47),
    Limits("spo2|sao2|oxygen saturation", (80, 100), 10, 100),
)
_KNOWN = re.compile("|".join(rf"\b({limits.name})\b" for limits in KNOWN_LIMITS))


@dataclass(frozen=True)
class _Odd:
    """How many values of a column are odd, and what a `missing` step needs to be told to remove them."""

    count: int
    values: tuple[float, ...] | None = None
    below: float | None = None
    above: float | None = None

    @property
    def text(self) -> str:
        codes = " or ".join(spell(value) for value in self.values or () if value)
        which = ([f"with {codes}"] if codes else []) + bounds(self.below, self.above)
        return f"{counted(self.count, 'row')} {' or '.join(which)}".strip()


def find_odd_values(survey: Survey) -> list[Concern]:
    zeros, codes = _zeros(survey), _missing_codes(survey)
    impossible = _beyond_known_limits(survey, zeros, codes)
    detached = _detached(survey, {*zeros, *codes, *impossible})
    found = (
        ("zeros", zeros, "Zeros lie far below all other values, and may stand for missing", "the zeros"),
        ("missing-codes", codes, "These numbers look like codes for a missing value", "the codes"),
        ("impossible", impossible, "Some values are not possible in a patient", "the impossible values"),
        ("outliers", detached, "Some values lie so far from all others that they may be slips", "the far values"),
    )
    return [_concern(survey, code, odd, seen, what) for code, odd, seen, what in found]


def missing_codes_in(name: str, values: np.ndarray) -> tuple[float, ...]:
    """The codes for a missing value in one column of numbers."""
    alone = Sample(Predictors(values[:, None], (Column(name),)), np.zeros(len(values)), 0)
    found = _missing_codes(take_survey(alone))
    return (found[0].values or ()) if found else ()


def find_coded_categories(survey: Survey) -> Concern:
    few = survey.is_number & survey.whole & (survey.distinct >= 3) & (survey.present >= 5 * survey.distinct)
    highest = survey.at(survey.present - 1)
    small = few & (survey.distinct <= MOST_CODES) & (survey.ordered[:, 0] >= 0) & (highest < 10)
    # Many such columns, or a numbered series, are questionnaire items, genotypes or pixels, whose order is real.
    small &= small.sum() < QUESTIONNAIRE
    if small.any():
        stems = [re.sub(r"\d+", "", name) for name in survey.names]
        series = Counter(stems)
        small &= np.array([series[stem] < QUESTIONNAIRE for stem in stems])
    details = {}
    for index in np.flatnonzero(few & (survey.distinct <= MOST_NAMED_CODES)).tolist():
        name = survey.names[index]
        if (names_code(name) or (small[index] and not _like_a_count(survey.sorted(index)))) and not names_amount(name):
            details[name] = f"{survey.distinct[index]} values"
    return Concern(
        "coded-categories",
        "warning",
        "These few whole numbers may be codes for categories",
        details,
        "They are used as amounts, which is right only if their order means something.",
        lambda names: Remedy(f"Treat {briefly(names)} as categories", categories=names),
    )


def _like_a_count(values: np.ndarray) -> bool:
    """Whether four or more values run up from 0, each rarer than the last."""
    counts = np.bincount(values.astype(np.intp))
    return len(counts) > 3 and bool(counts.all() and (np.diff(counts) < 0).all())


def _concern(survey: Survey, code: str, odd: dict[int, _Odd], seen: str, what: str) -> Concern:
    by_name = {survey.names[index]: each for index, each in odd.items()}

    def remedy(names: tuple[str, ...]) -> Remedy:
        sharing: dict[tuple, list[str]] = {}
        for name in names:
            sharing.setdefault((by_name[name].values, by_name[name].below, by_name[name].above), []).append(name)
        steps = (
            step_line("missing", values=values, below=below, above=above, columns=tuple(columns))
            for (values, below, above), columns in sharing.items()
        )
        return Remedy(f"Treat {what} as missing", steps=tuple(steps))

    details = {name: each.text for name, each in by_name.items()}
    return Concern(code, "warning", seen, details, "They are used as they stand.", remedy)


def _zeros(survey: Survey) -> dict[int, _Odd]:
    """A heap of zeros with an empty stretch above it. A count or a true amount runs down to zero instead."""
    found = {}
    graded = survey.is_number & (survey.distinct > FEWEST_LEVELS) & (survey.at(survey.present // 200) >= 0)
    for index in np.flatnonzero(graded & (survey.ordered == 0).any(axis=1)).tolist():
        values = survey.sorted(index)
        first, after = np.searchsorted(values, 0, "left"), np.searchsorted(values, 0, "right")
        zeros, above = int(after - first), values[after:]
        if zeros > MOST_ZEROS * len(values) or len(above) < FEWEST_FOR_A_TAIL:
            continue
        stretch = above[len(above) // 2] / 6
        within = np.searchsorted(above, stretch, "right")
        # The fewer the zeros, the emptier the stretch must be, since a skewed amount can be rounded to zero.
        clear = above[len(above) // 100] >= 2 * stretch or zeros >= max(FEWEST_LEVELS, 0.05 * len(values))
        rising = np.count_nonzero(above == above[0]) <= max(2, 0.03 * len(above))
        if clear and rising and within <= min(0.02 * len(above), zeros / 2) and stretch >= 3 * _resolution(above):
            found[index] = _Odd(zeros, values=(0,))
    return found


def _resolution(ordered: np.ndarray) -> float:
    """The usual step between the lower values."""
    steps = np.diff(ordered[: len(ordered) // 2 + 1])
    return float(np.median(steps[steps > 0])) if steps.any() else np.inf


def _missing_codes(survey: Survey) -> dict[int, _Odd]:
    found = {}
    lowest, highest = survey.at(0 * survey.present), survey.at(survey.present - 1)
    suspects = survey.is_number & (survey.distinct >= 3) & (np.isin(lowest, LOW_CODES) | np.isin(highest, HIGH_CODES))
    for index in np.flatnonzero(suspects).tolist():
        levels, codes = survey.levels(index), []
        if levels[0] in LOW_CODES:
            apart = levels[1] - levels[0] > levels[-1] - levels[1]
            graded = len(levels) > FEWEST_LEVELS and levels[1] > 0 and levels[1] - levels[0] > 5 * _resolution(levels)
            codes += [float(levels[0])] if apart or graded else []
        # A 9 is a code only where it recurs beside a few answers, not at the end of a count or a scale.
        answers = survey.whole[index] and not names_amount(survey.names[index]) and len(survey.names) <= WIDE
        answers = answers and survey.sorted(index)[-3] == levels[-1]
        if levels[-1] in HIGH_CODES and (levels[-1] > 9 or answers):
            codes += _codes_on_top(levels[len(codes) :])
        count = int(np.isin(survey.sorted(index), codes).sum())
        # Among thousands of columns, one will end on 99 or -1 by chance, but not twice.
        if count > (len(survey.names) > WIDE):
            found[index] = _Odd(count, values=tuple(codes))
    return found


def _codes_on_top(levels: np.ndarray) -> list[float]:
    """The highest levels, if all are usual codes and lie further from the others than those span."""
    for first in range(len(levels) - 1, 1, -1):
        if levels[first] not in HIGH_CODES + LESSER_CODES:
            break
        if levels[first] - levels[first - 1] > levels[first - 1] - levels[0]:
            return levels[first:].tolist()
    return []


def _beyond_known_limits(survey: Survey, zeros: dict[int, _Odd], codes: dict[int, _Odd]) -> dict[int, _Odd]:
    found = {}
    for index in np.flatnonzero(survey.is_number).tolist():
        named = _KNOWN.search(words(survey.names[index]))
        if named is None or named.lastindex is None:
            continue
        limits, values = KNOWN_LIMITS[named.lastindex - 1], survey.sorted(index)
        for reported in filter(None, (zeros.get(index), codes.get(index))):
            values = values[~np.isin(values, reported.values or ())]
        under, over = int((values < limits.low).sum()), int((values > limits.high).sum())
        in_unit = limits.median[0] <= values[len(values) // 2] <= limits.median[1]
        runs_on = 4 * (np.count_nonzero(values > limits.rare) - over) >= over >= FEWEST_RUNNING_ON
        if in_unit and not runs_on and 0 < under + over <= max(1, MOST_IMPOSSIBLE * len(values)):
            found[index] = _Odd(under + over, below=limits.low if under else None, above=limits.high if over else None)
    return found


def _detached(survey: Survey, reported: set[int]) -> dict[int, _Odd]:
    """Up to 1% of a column's values, beyond a gap wider than all the others span and than its tail explains."""
    few = survey.present // 100 + 1
    lowest, low, high, highest = (survey.at(at) for at in (0 * few, few, survey.present - 1 - few, survey.present - 1))
    graded = survey.is_number & (survey.distinct > FEWEST_LEVELS) & (survey.present >= FEWEST_FOR_A_TAIL)
    surprise = math.log(max(graded.sum(), 1) / FALSE_ALARM)
    found = {}
    for index in np.flatnonzero(graded & (np.maximum(highest - high, low - lowest) > high - low)).tolist():
        if index in reported:
            continue
        values, span = survey.sorted(index), high[index] - low[index]
        # Amounts and gene expression may well have a power-law tail. Other signed measurements do not.
        heavy = low[index] >= 0 or graded.sum() > WIDE
        over, above = _beyond_a_gap(values, few[index], span, surprise, heavy)
        under, below = _beyond_a_gap(-values[::-1], few[index], span, surprise, heavy)
        if over or under:
            found[index] = _Odd(over + under, below=None if below is None else 0 - below, above=above)
    return found


def _beyond_a_gap(ordered: np.ndarray, few: int, span: float, surprise: float, heavy: bool) -> tuple[int, float | None]:
    """How many of the highest values are cut off, and a round number in the gap, which is no patient's value."""
    median = ordered[len(ordered) // 2]
    tail = ordered[::-1][: few + TAIL_VALUES + 1]
    tail = tail[tail > median]
    for count in np.flatnonzero(-np.diff(tail[: few + 1]) > span)[::-1] + 1:
        heights = tail[count - 1 : count + TAIL_VALUES + 1] - median
        heights, rest = np.log(heights) if heavy else heights, len(heights) - 2
        if rest < TAIL_VALUES // 2:
            continue
        # The k-th gap in an exponential tail has the mean scale / k, as do a power law's logarithms (Hill, 1975).
        scale = max(np.mean(heights[1:-1] - heights[-1]), 1e-9)
        if rest * math.log1p((heights[0] - heights[1]) / scale / rest) > surprise:
            return int(count), _round_between(tail[count], tail[count - 1])
    return 0, None


def _round_between(low: float, high: float) -> float:
    unit = 10.0 ** math.floor(math.log10((min(high - low, abs(low) or math.inf)) / 2))
    return float(f"{(math.floor(low / unit) + 2) * unit if low + 2 * unit < high else (low + high) / 2:.12g}")
