"""Laboratory tables with a row a test: telling them by their values, and giving each test a column."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier, words
from workbench.data.codebook import Entry
from workbench.data.dataset import Dataset, Reading, kind_of
from workbench.data.files import limits
from workbench.data.files.unit_names import is_unit
from workbench.data.prepare.entries import Entries
from workbench.data.prepare.pieces import Piece
from workbench.data.read import from_frame
from workbench.data.units import same_unit
from workbench.errors import Finding, WorkbenchError, counted, listing

MOST_TESTS, MOST_UNITS, MOST_COLUMNS = 5_000, 500, 25
SAMPLED, FEWEST_ROWS = 5_000, 20
APART = 0.6  # the share of the variance of the results' ranks that lies between tests
TEST_NAME = re.compile(
    r"\b(?:(?:lab ?)?test|analyte|assay|item|component|parameter|param|loinc|lab|measure(?:ment)?|variable|marker"
    r"|analyse|examen|prueba|lbtest)(?:s|id|cd|code|name)?\b"
)
VALUE_NAME = re.compile(r"\b(?:value(?:num)?|val|result(?:at|ado)?|conc\w*|wert|valeur|valor|ergebnis|aval|lborres)\b")
UNIT_NAME = re.compile(r"\b(?:units?|(?:value)?uom|einheit|unite|unidad|lborresu)\b")
NOT_A_RESULT = re.compile(r"\b(?:ref\w*|range|low\w*|high|upper|normal|flag|status|comment)\b")
OCCASION = re.compile(
    r"\b(?:visit|time ?point|phase|event|baseline|pre|post|follow ?up|day|week|month|[vt](?=\d))\d*\b"
)
LOST_CELLS = ("unreadable-values", "mixed-column", "some-units", "merged-labels", "merged-answers")


@dataclass(frozen=True)
class LongForm:
    """The columns that hold each row's test, its result and its unit."""

    tests: str
    value: str
    unit: str | None = None

    @property
    def columns(self) -> list[str]:
        return [self.tests, self.value, *filter(None, [self.unit])]


def long_form(
    table: Dataset, names: Collection[str], entries: Entries, tests: str | None, value: str | None, unit: str | None
) -> LongForm | None:
    """Which of these columns make a long table, if any do. What the analyst has named stands."""
    for name in filter(None, (tests, value, unit)):
        table.column(name)
    if not len(entries.row) or (not tests and len(names) > MOST_COLUMNS):
        return None
    # Whole patients, so that the sample shows whether one has several tests.
    step = len(entries.row) // SAMPLED + 1
    sample = entries.where(entries.slot % step == entries.slot[0] % step)
    frame = table.frame[list(dict.fromkeys([*names, *filter(None, (tests, value, unit))]))].iloc[sample.row]
    free = [name for name in frame.columns if kind_of(frame[name].dtype) != "date" and name not in (tests, value)]
    unit = unit or next((name for name in free if _holds_units(frame[name])), None)
    free = [name for name in free if name != unit]
    is_narrow = len(free) <= 2 or unit is not None
    labels = [tests] if tests else [name for name in free if _could_name_tests(frame[name], sample.slot, is_narrow)]
    results = {name: _numbers(frame[name]) for name in ([value] if value else free)}
    results = {name: numbers for name, numbers in results.items() if value or _could_be_results(name, numbers)}
    found = []
    for label in labels:
        for name, numbers in results.items():
            by_names = bool(tests or TEST_NAME.search(words(label))), bool(value or VALUE_NAME.search(words(name)))
            apart = _apart(numbers, frame[label]) if name != label else -1
            has_units = unit is not None and _follows(frame[unit], frame[label])
            alone = len(results) == 1 and len(free) <= 2 and kind_of(frame[label].dtype) != "number"
            by_values = apart > APART and (any(by_names) or alone)
            if apart >= 0 and (tests or all(by_names) or by_values or (has_units and (apart > APART or any(by_names)))):
                in_words = kind_of(frame[label].dtype) != "number"
                found.append(((by_names[1], round(apart, 1), in_words, by_names[0]), LongForm(label, name, unit)))
    if tests and not found:
        raise WorkbenchError(f"Say which column of {table.source.name} holds the results of {tests}: add value=COL.")
    if value and not found:
        raise WorkbenchError(f"Say which column of {table.source.name} names the tests: add tests=COL.")
    return max(found, key=lambda each: each[0])[1] if found else None


def _holds_units(column: pd.Series) -> bool:
    if kind_of(column.dtype) == "number" or not 0 < len(shares := column.value_counts(normalize=True)) <= MOST_UNITS:
        return False
    share = sum(part for label, part in shares.items() if is_unit(str(label)) and len(str(label)) > 1)
    return bool(share > 0.5 or UNIT_NAME.search(words(str(column.name))))


def _could_name_tests(column: pd.Series, patients: np.ndarray, is_narrow: bool) -> bool:
    """A patient has several tests, unless the table has little else, as that of a few new patients may."""
    named = TEST_NAME.search(words(str(column.name)))
    if not named and any(OCCASION.search(words(str(each))) for each in [column.name, *column.unique()[:FEWEST_ROWS]]):
        return False  # a column for each would let a later occasion predict
    if kind_of(column.dtype) == "number" and not (named and not (column.dropna() % 1).any()):
        return False
    if column.count() < 0.9 * len(column) or column.nunique() > max(FEWEST_ROWS, len(column) / 2):
        return False
    if named and is_narrow and kind_of(column.dtype) != "number":
        return True
    return bool((column.groupby(patients).nunique() > 1).any())


def _numbers(column: pd.Series) -> pd.Series:
    if kind_of(column.dtype) == "number":
        return column
    digits = column.astype("str").str.extract(r"^[<>≤≥= ]*(-?\d+(?:[.,]\d+)?)(?: .*)?$")[0]
    return pd.to_numeric(digits.str.replace(",", "."))


def _could_be_results(name: str, numbers: pd.Series) -> bool:
    if names_identifier(name) or NOT_A_RESULT.search(words(name)) or words(name).endswith("complete"):
        return False
    return bool(VALUE_NAME.search(words(name))) or 2 * numbers.count() > len(numbers)


def _apart(numbers: pd.Series, labels: pd.Series) -> float:
    """How far the tests' results lie apart: 0 to 1, or -1 for a number that only describes the test."""
    ranks = numbers.rank()
    if ranks.count() < FEWEST_ROWS or not ranks.var():
        return 0
    within = (ranks - ranks.groupby(labels, observed=True).transform("mean")).var()
    return 1 - within / ranks.var() if within > 0 else -1


def _follows(units: pd.Series, labels: pd.Series) -> bool:
    """Whether there are several units, and nearly every row has its test's commonest."""
    pairs = units.groupby([labels, units], observed=True).size()
    return units.nunique() > 1 and pairs.groupby(level=0, observed=True).max().sum() > 0.8 * pairs.sum()


def by_test(
    table: Dataset, form: LongForm, entries: Entries, wanted: Collection[str], findings: list[Finding]
) -> Iterator[tuple[str, Piece, Entries]]:
    """Each test's name, its results and their entries. What is noticed on the way is added to `findings`."""
    codes, tests = _labels(table, form.tests)
    codes, file = codes[entries.row], table.source.name
    if unnamed := int((codes < 0).sum()):
        seen = f"{counted(unnamed, 'row')} of {file} have nothing in {form.tests}."
        findings.append(Finding("unnamed-tests", "warning", seen, "They were not used."))
    chosen = [at for at, test in enumerate(tests) if not wanted or test in wanted]
    if len(chosen) > MOST_TESTS or len(chosen) * len(entries.known) > limits.MAX_CELLS:
        raise WorkbenchError(
            f"{form.tests} of {file} names {len(chosen):,} tests, too many to give each a column. "
            "Name those that you need, as in columns=crp,sodium."
        )
    rows_of = pd.Series(codes).groupby(pd.Categorical.from_codes(codes, range(len(tests))), observed=False).indices
    results = Piece.of(table, form.value)
    spoilt = table.has_finding(form.value, *LOST_CELLS)
    cells = table.written(form.value) if spoilt or kind_of(results.values.dtype) != "number" else None
    unit_of, units = _units(table, form.unit)
    for at in sorted(chosen, key=lambda at: tests[at].casefold()):
        own = entries.where(rows_of.get(at, np.arange(0)))
        for name, unit, part in _by_unit(tests[at], own, unit_of, units, findings):
            column = results.at(part.row) if cells is None else _typed(table, name, cells.iloc[part.row], findings)
            entry = Entry(unit=unit or (column.entry.unit if column.entry else ""))
            yield name, Piece(column.values, entry, beyond=column.beyond), replace(part, row=np.arange(len(part.row)))


def test_names(table: Dataset, name: str) -> list[str]:
    return _labels(table, name)[1]


def _labels(table: Dataset, name: str) -> tuple[np.ndarray, list[str]]:
    column = table.frame[name]
    if kind_of(column.dtype) == "category":
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    codes, values = pd.factorize(column)
    return codes, [f"{name}_{value:.15g}" if kind_of(column.dtype) == "number" else str(value) for value in values]


def _units(table: Dataset, name: str | None) -> tuple[np.ndarray | None, list[str]]:
    if name is None:
        return None, []
    if table.has_finding(name):  # mM and mm, or G/L and g/L, may have been merged
        codes, values = pd.factorize(table.written(name))
        return codes, values.tolist()
    return _labels(table, name)


def _by_unit(
    test: str, entries: Entries, unit_of: np.ndarray | None, units: list[str], findings: list[Finding]
) -> Iterator[tuple[str, str, Entries]]:
    """A test once for each unit. The commonest keeps the test's name."""
    codes = np.full(len(entries.row), -1) if unit_of is None else unit_of[entries.row].astype(np.intp)
    uses = np.bincount(codes + 1, minlength=1)[1:]
    alike: dict[str, list[int]] = {}
    for at in sorted(np.flatnonzero(uses).tolist(), key=lambda at: -uses[at]):
        alike.setdefault(next((each for each in alike if same_unit(each, units[at])), units[at]), []).append(at)
    if len(alike) < 2:
        yield test, next(iter(alike), ""), entries
        return
    if (codes < 0).any():
        alike[""] = [-1]
    names = [test, *(f"{test} ({unit or 'no unit'})" for unit in list(alike)[1:])]
    parts = [entries.where(np.isin(codes, each)) for each in alike.values()]
    seen = f"{test} is given in several units: {listing(unit or 'none' for unit in alike)}."
    done = f"Nothing was converted, so each has a column of its own: {listing(names)}. A derived column can unite them."
    findings.append(Finding("test-units", "warning", seen, done, tuple(names)))
    yield from zip(names, alike, parts, strict=True)


def _typed(table: Dataset, name: str, cells: pd.Series, findings: list[Finding]) -> Piece:
    """One test's results, read as a column of their own: a culture's `negative` is no fault among the numbers."""
    if not cells.count():
        return Piece(pd.Series(np.full(len(cells), np.nan)))
    asked, used = table.source.reading, table.guessed or table.source.reading
    kinds = {name: asked.kinds[name]} if name in asked.kinds else {}
    reading = Reading(decimal=used.decimal, beyond_limits=asked.beyond_limits, kinds=kinds)
    typed = from_frame(pd.DataFrame({name: cells.reset_index(drop=True)}), table.source.name, reading)
    # The rows that they name are not the file's.
    for each in typed.findings:
        findings.append(replace(each, seen=re.sub(r", from row \d+| \(row \d+\)", "", each.seen), columns=(name,)))
    return Piece.of(typed, typed.frame.columns[0])
