"""Working a formula out on whole columns."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise
from math import nan
from typing import Any

import numpy as np

from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import ORDERINGS
from workbench.data.matching import as_numbers, coded, positions
from workbench.data.prepare.formula import Formula, Node, in_formula
from workbench.data.prepare.functions import FUNCTIONS, LOGIC, Takes, settled_by
from workbench.data.prepare.values import (
    ANSWERS,
    DAY,
    EARLIEST,
    LATEST,
    Sort,
    Value,
    label_answers,
    label_dates,
    label_numbers,
    seconds,
)
from workbench.data.spelling import code_key, says_no_answer
from workbench.errors import WorkbenchError, counted, unknown
from workbench.options import spell

Part = tuple[Node, Value]
ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
RELATIONS: dict[str, Callable[[Any, Any], Any]] = {"=": operator.eq, "!=": operator.ne, **ORDERINGS}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
NEARLY_ALL = 0.8
SAME_WITHIN = 1e-12  # of a computed number, so that 1.4 - 1.1 >= 0.3 holds
NAMED = {"number": "a number", "condition": "yes or no", "text": "text", "date": "a date"}
HINTS = {
    "date": ' Write a date as "2024-01-31", or set the column\'s type to date (--type).',
    "condition": ' Compare it with something, as in age >= 65 or sex = "male".',
}


@dataclass(eq=False)
class Evaluation:
    """`columns` has the table's name for each that the formula uses. A table that `is_new` may lack some labels.

    It marks the rows in which arithmetic was `undefined`, and those with a text that was `unread` as a number or date.
    """

    formula: Formula
    dataset: Dataset
    columns: Mapping[str, str]
    is_new: bool = False
    undefined: np.ndarray = field(init=False)
    unread: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.undefined, self.unread = np.zeros((2, len(self.dataset.frame)), dtype=bool)

    def result(self, sort: Sort | None = None) -> Value:
        """A part of a text is taken as a number where nearly all such parts are, unless its `sort` is known."""
        root = self.formula.root
        with np.errstate(all="ignore"):
            value = self._value(root)
            if sort is None and value.sort == "text" and self._is_numeric_part(value):
                sort = "number"
            return self._as(sort or value.sort, value, root)

    def _is_numeric_part(self, text: Value) -> bool:
        if not any(node.form == "call" and node.word == "part" for node in self.formula.root.walk()):
            return False
        digits = text.by_label([any(map(str.isdigit, label)) for label in text.labels]) > 0
        return bool((digits & np.isfinite(text.by_label(self._numbers(text)))).sum() > NEARLY_ALL * text.known.sum())

    def _value(self, node: Node) -> Value:
        rows = len(self.dataset.frame)
        if node.form == "text":
            return Value.of_text(np.zeros(rows, np.intp), [node.word])
        if node.form in ("number", "missing"):
            return Value("number", np.full(rows, float(node.word or nan)))
        if node.form == "column":
            return self._column(self.columns[node.word])
        if node.form == "call":
            return self._call(node)
        if node.form == "arithmetic":
            return self._arithmetic(node)
        values = list(zip(node.parts, map(self._value, node.parts), strict=True))
        if node.form == "in":
            return settled_by(1, *(self._comparison("=", values[0], each) for each in values[1:]))
        pairs = zip(node.signs, pairwise(values), strict=True)
        return settled_by(0, *(self._comparison(sign, *pair) for sign, pair in pairs))

    def _column(self, name: str) -> Value:
        column, codes = self.dataset.frame[name], self.dataset.codebook.value_labels.get(name, {})
        kind = kind_of(column.dtype)
        if kind == "number":
            return Value("number", as_numbers(column, self.dataset.source.name), codes=codes)
        return Value("date", seconds(column)) if kind == "date" else Value.of_text(*coded(column), codes)

    def _call(self, node: Node) -> Value:
        function = FUNCTIONS.get(node.word) or LOGIC.get(node.word)
        if function is None:
            named = replace(node, end=node.start + len(node.word))
            raise self.formula.fault(named, _lower(unknown("function called", node.word[:80], FUNCTIONS)))
        sorts = function.sorts(len(node.parts))
        if sorts is None:
            cause = f"write it as {function.written}. Commas separate its values, so a decimal has a point."
            raise self.formula.fault(node, cause)
        given: list[Any] = [self._argument(*each) for each in zip(sorts, node.parts, strict=True)]
        if shared := [at for at, sort in enumerate(sorts) if sort in ("alike", "ordered")]:
            alike = self._alike([(node.parts[at], given[at]) for at in shared], "ordered" in sorts)
            given = [dict(zip(shared, alike, strict=True)).get(at, each) for at, each in enumerate(given)]
        value = function.compute(*given)
        return self._checked(value, given) if value.sort == "number" and not shared else value

    def _argument(self, takes: Takes, node: Node) -> Value | str | int:
        if takes == "typed text":
            if node.form != "text" or not node.word:
                raise self.formula.fault(node, 'this must be a text in quotes, such as "/".')
            return node.word
        if takes == "typed count":
            if node.form != "number" or float(node.word) % 1 or not 1 <= float(node.word) < 1e6:
                raise self.formula.fault(node, "this must be a whole number, from 1 up.")
            return int(float(node.word))
        value = self._value(node)
        return value if takes in ("any", "alike", "ordered") else self._as(takes, value, node)  # type: ignore[arg-type]

    def _arithmetic(self, node: Node) -> Value:
        value = self._value(node.parts[0])
        for sign, (before, part) in zip(node.signs, pairwise(node.parts), strict=True):
            other = self._value(part)
            if value.sort == "date" and sign == "-" and other.sort in ("date", "text"):
                value = Value("number", (value.cells - self._as("date", other, part).cells) / DAY)
                continue
            sort: Sort = "date" if value.sort == "date" and sign in "+-" else "number"
            left, right = self._as(sort, value, before), self._as("number", other, part)
            cells = ARITHMETIC[sign](left.cells, right.cells * (DAY if sort == "date" else 1))
            if sort == "date":
                cells[(cells < EARLIEST) | (cells > LATEST)] = nan
            value = self._checked(Value(sort, cells), (left, right))
        return value

    def _checked(self, value: Value, given: Sequence[Value]) -> Value:
        """Missing wherever an input is, as 1 ^ missing would not be, and wherever there is no finite answer."""
        known, finite = reduce(np.logical_and, (each.known for each in given)), np.isfinite(value.cells)
        self.undefined |= known & ~finite
        return Value(value.sort, np.where(known & finite, value.cells, nan))

    def _comparison(self, sign: str, left: Part, right: Part) -> Value:
        if left[0].form in ("number", "text", "missing"):
            sign, left, right = MIRRORED.get(sign, sign), right, left
        (node, value), (other_node, other) = left, right
        if other_node.form == "missing" or node.form == "missing":
            empty = node if node.form == "missing" else other_node
            raise self.formula.fault(empty, "nothing can be compared with missing. Write 'x is missing'.")
        if node.form == "text" and other_node.form == "text":
            self._check_not_a_name(other_node)
        known = value.known & other.known
        if sign in ("=", "!=") and (same := self._same_label(left, right)) is not None:
            return Value("condition", np.where(known, same == (sign == "="), nan))
        if "date" in (value.sort, other.sort):
            cells, others = self._as("date", value, node).cells, self._as("date", other, other_node).cells
            if other_node.form == "text" and not np.nansum(others % DAY):  # a bare date stands for its whole day
                cells = cells // DAY * DAY
        else:
            cells, others = self._on_a_scale(sign, left, right)
        return Value("condition", np.where(np.isnan(cells) | np.isnan(others), nan, RELATIONS[sign](cells, others)))

    def _on_a_scale(self, sign: str, left: Part, right: Part) -> tuple[np.ndarray, np.ndarray]:
        """Numbers for comparing. `<5` lies just under 5, and what differs only by rounding is the same."""
        plain, others = (self._as("number", value, node).cells for node, value in (left, right))
        limit = float(right[0].word) if right[0].form == "number" and not left[1].codes else None
        cells, sided = self._sided(left[0], plain, limit, sign), self._sided(right[0], others, None, sign)
        self._check_decided(left[0], right[0], others)
        self._check_decided(right[0], left[0], plain)
        near = (np.abs(cells - sided) <= SAME_WITHIN * np.abs(sided)) & ((cells % 1 != 0) | (sided % 1 != 0))
        return np.where(near & (cells == plain) & (sided == others), sided, cells), sided

    def _check_decided(self, node: Node, other: Node, others: np.ndarray) -> None:
        """`<5` may or may not lie under another column's 4."""
        beyond = self.dataset.codebook.beyond.get(self.columns[node.word]) if node.form == "column" else None
        if beyond is None or other.form == "number" or self.dataset.source.reading.beyond_limits:
            return
        if count := int(((beyond.side * (others - beyond.limit) > 0) & (others > 0)).sum()):
            cause = (
                f"it is only given as below or above a limit in {counted(count, 'row')}, and may lie on either side."
            )
            raise self.formula.fault(node, f"{cause} Say how to read lab values beyond a limit (--beyond-limits).")

    def _sided(self, node: Node, cells: np.ndarray, limit: float | None, sign: str) -> np.ndarray:
        """Against a typed `limit`, a column is taken exactly as a filter takes it."""
        if node.form != "column":
            return cells
        name = self.columns[node.word]
        if limit is not None:
            try:
                column = self.dataset.compared(name, [limit], sign)
            except WorkbenchError as error:
                raise self.formula.fault(node, _lower(error)) from None
            return as_numbers(column, self.dataset.source.name) if kind_of(column.dtype) == "number" else cells
        beyond = self.dataset.codebook.beyond.get(name)
        return cells if beyond is None else beyond.nudged(cells)

    def _same_label(self, left: Part, right: Part) -> np.ndarray | None:
        """Which rows are equal, where that is a matter of labels and not of numbers."""
        (node, value), (other_node, other) = left, right
        if "condition" in (value.sort, other.sort) and "text" in (value.sort, other.sort):
            return self._as("condition", value, node).cells == self._as("condition", other, other_node).cells
        labelled = value.sort == "number" and other_node.form == "text"
        if labelled and (at := positions([other_node.word], list(value.codes.values()))[0]) >= 0:
            return value.cells == self._numbers(Value("text", value.cells, tuple(value.codes)))[at]
        if value.sort == "text" and other_node.form == "number":  # 9=unknown is on no scale, but can be asked for
            for code, label in value.codes.items():
                if code_key(code) == code_key(other_node.word) and says_no_answer(label):
                    return np.isin(value.cells, positions([label, f"{label} ({code})"], value.labels))
        if value.sort != "text" or other.sort != "text":
            return None
        if other_node.form != "text":
            return value.by_label(positions(value.labels, other.labels)) == other.cells
        wanted = other_node.word
        found = positions([wanted, value.codes.get(wanted, wanted)], value.labels)
        if found.max() < 0 and node.form == "column" and not self.is_new and wanted not in value.codes.values():
            raise self.formula.fault(other_node, _lower(unknown(f"value of {node.word} called", wanted, value.labels)))
        return value.cells == found[int(found[0] < 0)]

    def _alike(self, given: list[Part], ordered: bool) -> list[Value]:
        sorts = {value.sort for _, value in given if value.known.any()} or {given[0][1].sort}
        preferred: tuple[Sort, ...] = ("date", "number", "text", "condition")
        sort = next(each for each in preferred if each in sorts)
        sort = "number" if ordered and sort != "date" else sort
        values = [self._as(sort, value, node) for node, value in given]
        if sort != "text":
            return values
        at = {label: index for index, label in enumerate(dict.fromkeys(x for each in values for x in each.labels))}
        return [Value("text", each.by_label([at[label] for label in each.labels]), tuple(at)) for each in values]

    def _as(self, sort: Sort, value: Value, node: Node) -> Value:
        """The value as another sort. A cell that cannot be so is missing and counted. If none can, it is a fault."""
        known = value.known
        if value.sort == sort:
            return value
        if not known.any() or (value.sort, sort) == ("condition", "number"):
            return Value(sort, value.cells)
        if sort == "text" and value.sort == "condition":
            return Value("text", value.cells, ANSWERS)
        if sort == "text" and node.form == "column":
            written = Value.of_text(*coded(self.dataset.written(self.columns[node.word])))
            return replace(written, cells=np.where(known, written.cells, nan))
        if sort == "text" and value.sort == "number":
            numbers, places = np.unique(value.cells, return_inverse=True)
            return Value.of_text(np.where(known, places, -1), [spell(number + 0) for number in numbers.tolist()])
        cells = np.full(len(known), nan)
        if value.sort == "text":
            read = self._numbers if sort == "number" else label_answers if sort == "condition" else label_dates
            cells = value.by_label(read(value))
        elif (value.sort, sort) == ("number", "condition") and np.isin(value.cells[known], (0, 1)).all():
            cells = value.cells
        if np.isnan(cells).all() and not (self.is_new and value.sort == "text" and node.form != "text"):
            if node.form == "text":
                self._check_not_a_name(node)
            hint = " For the time between two, use years(from, to)." if value.sort == "date" else HINTS.get(sort, "")
            raise self.formula.fault(node, f"this is {NAMED[value.sort]}, where {NAMED[sort]} is needed.{hint}")
        self.unread |= known & np.isnan(cells)
        return Value(sort, cells)

    def _numbers(self, text: Value) -> list[float]:
        return label_numbers(text, (self.dataset.guessed or self.dataset.source.reading).decimal)

    def _check_not_a_name(self, text: Node) -> None:
        if text.word in self.dataset.frame.columns:
            raise self.formula.fault(text, f"quotes make a text. For the column, write {in_formula(text.word)}.")


def _lower(error: WorkbenchError) -> str:
    return str(error)[:1].lower() + str(error)[1:]
