"""The functions that a formula may call. Missing goes in and missing comes out, unless a function says otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from workbench.data.prepare.values import DAY, Sort, Value, moments

# Besides a sort: `any` as it comes, `alike` as the others that are marked so, and `typed` a text or a count as typed.
Takes = Sort | Literal["any", "alike", "ordered", "typed text", "typed count"]
MOST_DIGITS = 15


@dataclass(frozen=True)
class Function:
    """`takes` has the sort of each value. The last `optional` ones may be left out, and the last may `repeat`."""

    written: str
    help: str
    takes: tuple[Takes, ...]
    compute: Callable[..., Value]
    optional: int = 0
    repeat: bool = False

    def sorts(self, count: int) -> tuple[Takes, ...] | None:
        """What each of so many values must be, or None if it does not take so many."""
        if self.takes[:2] == ("condition", "alike"):
            return (*self.takes[:2] * (count // 2), "alike") if count % 2 and count > 1 else None
        if count < len(self.takes) - self.optional or (count > len(self.takes) and not self.repeat):
            return None
        return (self.takes + self.takes[-1:] * count)[:count]


def _on_cells(sort: Sort, compute: Callable[..., np.ndarray]) -> Callable[..., Value]:
    return lambda *values: Value(sort, compute(*(each.cells for each in values)))


def _numeric(written: str, says: str, compute: Callable[..., np.ndarray], takes: int = 1, **more: int) -> Function:
    return Function(written, says, ("number",) * takes, _on_cells("number", compute), **more)  # type: ignore[arg-type]


def _dated(written: str, says: str, compute: Callable[..., np.ndarray], takes: int = 2) -> Function:
    date: Takes = "date"
    return Function(written, says, (date,) * takes, _on_cells("number", compute))


def _log(x: np.ndarray, base: np.ndarray | None = None) -> np.ndarray:
    return np.log(x) if base is None else np.log(x) / np.log(np.where(base > 0, base, np.nan))


def _round(x: np.ndarray, digits: np.ndarray | float = 0) -> np.ndarray:
    """Halves go away from zero, as in a spreadsheet. 2.675 is stored a shade under itself, and still gives 2.68."""
    digits = np.clip(np.trunc(digits), -MOST_DIGITS, MOST_DIGITS)
    scale = 10.0 ** np.abs(digits)
    size = np.where(digits < 0, np.abs(x) / scale, np.abs(x) * scale)
    whole = np.floor(size + 0.5 + 2 * np.spacing(size))
    return np.where(size >= 1e14, x, np.sign(x) * np.where(digits < 0, whole * scale, whole / scale))


def _calendar(start: np.ndarray, end: np.ndarray, months: int) -> np.ndarray:
    """Whole periods of so many months, and the share of the next. So a patient is exactly 18 on that birthday."""
    known = ~np.isnan(start + end)
    early, late = (np.where(known, pick(start, end), 0) for pick in (np.minimum, np.maximum))
    first = moments(early).astype("datetime64[M]")

    def begins(month: np.ndarray) -> np.ndarray:
        return month.astype("datetime64[s]").astype(np.int64)

    def anniversary(count: np.ndarray) -> np.ndarray:
        month = first + (count * months).astype("timedelta64[M]")
        # A month that lacks the day has its anniversary as it ends.
        return np.minimum(begins(month) + (early - begins(first)), begins(month + np.timedelta64(1, "M")))

    whole = (moments(late).astype("datetime64[M]") - first).astype(np.int64) // months
    whole -= anniversary(whole) > late
    last, following = anniversary(whole), anniversary(whole + 1)
    return np.where(known, np.sign(end - start) * (whole + (late - last) / (following - last)), np.nan)


def _months_since_1970(date: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(date), np.nan, moments(date).astype("datetime64[M]").astype(np.int64))


def settled_by(answer: int, *conditions: Value) -> Value:
    """`and` is settled by one no, and `or` by one yes, whatever else is missing."""
    settled = reduce(np.logical_or, (each.cells == answer for each in conditions))
    known = reduce(np.logical_and, (each.known for each in conditions))
    return Value("condition", np.where(settled, answer, np.where(known, 1 - answer, np.nan)))


def _if(*values: Value) -> Value:
    cells = values[-1].cells
    for condition, value in reversed(list(zip(values[:-1:2], values[1::2], strict=True))):
        cells = np.where(condition.cells == 0, cells, np.where(condition.known, value.cells, np.nan))
    return Value(values[-1].sort, cells, values[-1].labels)


def _across(pick: Callable[[np.ndarray, np.ndarray], np.ndarray], *values: Value) -> Value:
    return Value(values[0].sort, reduce(pick, (each.cells for each in values)), values[0].labels)


def _part(text: Value, separator: str, position: int) -> Value:
    def part(label: str) -> str | None:
        parts = label.split(separator if separator.strip() else None)
        return parts[position - 1].strip() if position <= len(parts) else None

    return text.reworded(part)


def _text_test(test: Callable[[str, str], bool], text: Value, *sought: str) -> Value:
    meets = [any(test(label.casefold(), each.casefold()) for each in sought) for label in text.labels]
    return Value("condition", text.by_label(meets))


FUNCTIONS = {
    function.written.partition("(")[0]: function
    for function in (
        Function(
            "if(condition, then, otherwise)",
            "One value or the other. More pairs of a condition and its value may come before the last.",
            ("condition", "alike", "alike"),
            _if,
        ),
        Function("missing(x)", "Whether x is missing.", ("any",), lambda x: Value("condition", 1.0 - x.known)),
        Function(
            "coalesce(a, b, …)",
            "The first that is not missing.",
            ("alike", "alike"),
            partial(_across, lambda a, b: np.where(np.isnan(a), b, a)),
            repeat=True,
        ),
        _dated("years(from, to)", "Calendar years, not rounded.", partial(_calendar, months=12)),
        _dated("months(from, to)", "Calendar months, not rounded.", partial(_calendar, months=1)),
        _dated("days(from, to)", "Days, not rounded.", lambda start, end: (end - start) / DAY),
        _dated("hours(from, to)", "Hours, not rounded.", lambda start, end: (end - start) / 3600),
        _dated("year(date)", "Its year.", lambda date: _months_since_1970(date) // 12 + 1970, 1),
        _dated("month(date)", "Its month, from 1 to 12.", lambda date: _months_since_1970(date) % 12 + 1, 1),
        _numeric("log(x)", "The natural logarithm. A base may follow x.", _log, 2, optional=1),
        _numeric("ln(x)", "The natural logarithm.", np.log),
        _numeric("log10(x)", "The logarithm to base 10.", np.log10),
        _numeric("log2(x)", "The logarithm to base 2.", np.log2),
        _numeric("exp(x)", "e to the power of x.", np.exp),
        _numeric("sqrt(x)", "The square root.", np.sqrt),
        _numeric("abs(x)", "x without its sign.", np.abs),
        _numeric(
            "round(x, digits)", "To so many decimals, or to none. Halves go away from zero.", _round, 2, optional=1
        ),
        _numeric("floor(x)", "Rounded down.", np.floor),
        _numeric("ceil(x)", "Rounded up.", np.ceil),
        _numeric("mod(x, y)", "What is left after dividing x by y.", np.mod, 2),
        Function(
            "min(a, b, …)", "The lowest, or earliest.", ("ordered",) * 2, partial(_across, np.minimum), repeat=True
        ),
        Function(
            "max(a, b, …)", "The highest, or latest.", ("ordered",) * 2, partial(_across, np.maximum), repeat=True
        ),
        _numeric("sum(a, b, …)", "Their sum.", lambda *cells: reduce(np.add, cells), 2, repeat=True),
        _numeric("mean(a, b, …)", "Their mean.", lambda *cells: reduce(np.add, cells) / len(cells), 2, repeat=True),
        Function(
            'part(text, "/", n)',
            "The nth part between separators. The first of 120/80 is 120.",
            ("text", "typed text", "typed count"),
            _part,
        ),
        Function(
            "left(text, n)",
            "Its first n characters.",
            ("text", "typed count"),
            lambda text, count: text.reworded(lambda label: label[:count].strip()),
        ),
        Function(
            "right(text, n)",
            "Its last n characters.",
            ("text", "typed count"),
            lambda text, count: text.reworded(lambda label: label[-count:].strip()),
        ),
        Function(
            'contains(text, "a", …)',
            "Whether it holds one of these, in any letter case.",
            ("text", "typed text"),
            partial(_text_test, str.__contains__),
            repeat=True,
        ),
        Function(
            'starts(text, "a", …)',
            "Whether it starts with one of these, in any letter case.",
            ("text", "typed text"),
            partial(_text_test, str.startswith),
            repeat=True,
        ),
        _numeric("number(x)", "A text as a number, a label as its code, or yes as 1 and no as 0.", lambda x: x),
    )
}
# The parser gives these operators as calls.
LOGIC = {
    "and": Function("a and b", "", ("condition",) * 2, partial(settled_by, 0), repeat=True),
    "or": Function("a or b", "", ("condition",) * 2, partial(settled_by, 1), repeat=True),
    "not": Function("not a", "", ("condition",), _on_cells("condition", lambda cells: 1 - cells)),
}
