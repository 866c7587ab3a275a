"""Conditions on rows, such as `age >= 18`, `site in a,b` or `bmi is not missing`. They are parsed, never run."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.matching import as_days, as_label, as_numbers, coded, days, find_columns, positions
from workbench.data.spelling import code_key
from workbench.errors import WorkbenchError, unknown
from workbench.options import spell, split_list

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS = ("=", "!=", *ORDERINGS, "in", "not in", "is missing", "is not missing")
SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "is": "=", "is not": "!="}
LONGEST_LINE = 20_000

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SIGN = re.compile(r"<=|>=|==|!=|<>|[=<>≠≤≥]")
_WORDS = re.compile(r"(?<=[\s\"])(?:is\s+(?:not\s+)?missing$|(?:not\s+in|in|is\s+not|is)(?=\s))", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.:/+%-]+")


@dataclass(frozen=True)
class Filter:
    column: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, dataset: Dataset, is_new: bool = False) -> np.ndarray:
        """Which rows meet the condition. A missing value meets only `is missing`.

        A table that `is_new`, such as a test file, may spell the column in its own way and lack some labels.
        """
        column = dataset.column(find_columns(dataset, [self.column])[0] if is_new else self.column)
        present = column.notna().to_numpy()
        if not self.values:
            return ~present if self.operator == "is missing" else present
        kind, asked = kind_of(column.dtype), self._in_terms_of(dataset, column)
        if kind in ("number", "date") or self.operator in ORDERINGS:
            cells, wanted = asked._on_a_scale(dataset, column)
            if self.operator in ORDERINGS:
                return ORDERINGS[self.operator](cells, wanted[0])
        else:
            cells, labels = coded(column)
            wanted = positions(asked.values, labels)
            if not is_new and (wanted < 0).any():
                raise unknown(f"value of {self.column} called", self.values[int(wanted.argmin())], labels)
        return present & (np.isin(cells, wanted) == (self.operator in ("=", "in")))

    def unmatched(self, dataset: Dataset) -> int:
        """How many of the numbers or dates that it lists no row has. A label that none has is refused by `holds`."""
        column = dataset.column(self.column)
        if not self.values or self.operator in ORDERINGS or kind_of(column.dtype) not in ("number", "date"):
            return 0
        cells, wanted = self._in_terms_of(dataset, column)._on_a_scale(dataset, column)
        return int((~np.isin(wanted, cells)).sum())

    def _in_terms_of(self, dataset: Dataset, column: pd.Series) -> "Filter":
        """A value may be given by its code or its label. Categories go by their labels, and scales by their codes."""
        name = str(column.name)
        codes = dataset.codes(name)
        if codes and self.operator not in ORDERINGS:
            return replace(self, values=tuple(as_label(value, codes) for value in self.values))
        codes = codes or {label: code for code, label in dataset.codebook.value_labels.get(name, {}).items()}
        worded = {code_key(label): code for label, code in codes.items() if isinstance(code_key(label), str)}
        return replace(self, values=tuple(worded.get(code_key(value), value) for value in self.values))

    def _on_a_scale(self, dataset: Dataset, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        file = dataset.source.name
        typed = pd.Series(self.values, dtype="str", name=self.column)
        dated = kind_of(column.dtype) == "date"
        try:
            wanted = (as_days if dated else as_numbers)(typed, file)
        except WorkbenchError:
            needed = "a date such as 2024-01-31" if dated else "a number such as 2.5"
            raise WorkbenchError(
                f"The filter on {self.column} has '{spell(self.values)}' after {self.operator}, "
                f"where it needs {needed}. Give each condition as a filter of its own."
            ) from None
        if not dated:
            return as_numbers(dataset.compared(str(column.name), wanted.tolist(), self.operator), file), wanted
        # A bare date stands for its whole day, on the table's own clock.
        cells = days(column.dt.tz_localize(None))
        return (np.floor(cells) if (wanted % 1 == 0).all() else cells), wanted


def parse_filter(line: str, columns: Sequence[str] = ()) -> Filter:
    """A filter from its line. `columns` lets a name that holds an operator, like `days in bed`, go without quotes."""
    text = line.strip()
    if len(text) > LONGEST_LINE:
        raise WorkbenchError(f"A filter has {len(text):,} characters, and the most allowed is {LONGEST_LINE:,}.")
    quoted = _QUOTED.match(text)
    start = quoted.end() if quoted else 1
    marks = sorted((mark for rule in (_SIGN, _WORDS) for mark in rule.finditer(text, start)), key=re.Match.start)
    if not marks:
        raise WorkbenchError(
            f"Cannot read the filter '{text}'. Write a column, an operator and a value, as in 'age >= 18'. "
            f"The operators are: {', '.join(OPERATORS)}."
        )
    known = set(columns)
    mark = next((each for each in reversed(marks) if text[: each.start()].strip() in known), marks[0])
    sign, rest = " ".join(mark.group().lower().split()), text[mark.end() :].strip()
    sign = SPELLINGS.get(sign, sign)
    column = _unquoted(text[: mark.start()].strip())
    if sign.endswith("missing"):
        return Filter(column, sign)
    if not rest:
        raise WorkbenchError(f"The filter '{text}' needs a value after {sign}.")
    if sign.endswith("in"):
        return Filter(column, sign, tuple(value.strip() for value in split_list(re.sub(r',\s+"', ',"', rest))))
    return Filter(column, sign, (_unquoted(rest),))


def filter_line(column: str, operator: str, value: object = None) -> str:
    """The line for a condition, quoted where needed. `in` and `not in` take a list of values."""
    if operator not in OPERATORS:
        raise unknown("operator", operator, OPERATORS)
    if operator.endswith("missing"):
        return f"{_quoted(column)} {operator}"
    values = value if isinstance(value, list | tuple) else [value]
    if value is None or not values or (len(values) > 1 and not operator.endswith("in")):
        raise WorkbenchError(f"The filter on {column} needs {'a' if operator.endswith('in') else 'one'} value.")
    spelled = (spell(each.item() if isinstance(each, np.number) else each) for each in values)
    return f"{_quoted(column)} {operator} {','.join(map(_quoted, spelled))}"


def _quoted(text: str) -> str:
    plain = _PLAIN.fullmatch(text) and text.casefold() not in ("is", "in", "not", "missing")
    return text if plain else '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted.group(1).replace('""', '"') if quoted else text
