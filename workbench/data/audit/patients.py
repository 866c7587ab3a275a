"""Which rows belong to one patient: by a column's name, by the start of a record's name, or by the rows' likeness."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.data.association import ranked
from workbench.data.audit.identifiers import FEWEST_PATIENTS
from workbench.data.audit.names import names_identifier, names_patient
from workbench.data.audit.survey import Survey

# The last part of a record's name: `_3`, `-left`, the `b` of `17b`, or the `V2` of `P17V2`.
LAST_PART = r"^(.+)[_\-. /:#][^_\-. /:#]+$|^(.*\d)[A-Za-z]+\d*$"
# A blood pressure, a time, a date and a decimal have parts too.
MEASUREMENT = r"\d{2,3} ?/ ?\d{2,3}|\d\d?:\d\d.*|\d\d?[/.-]\d\d?[/.-]\d{4}.*|[<>]?\d+[.,]\d+"
MOST_PARTS = 3
FEWEST_KEYS = 10
MOST_ROWS_A_KEY = 30
KEYS_TRIED = 20
WITNESSES = 30
PAIRS_A_KEY = 5
FEWEST_PAIRS = 20
# Rows that differ by less than this, in ranks or in share of labels, count as equally alike.
ALIKE = 0.05


@dataclass(frozen=True, eq=False)
class Patients:
    """`of_row` numbers each row's patient from 0. `how` ends the words "judging by".

    `parts` says how many parts were cut from the end of each record's name.
    """

    column: int
    of_row: np.ndarray
    how: str
    parts: int = 0

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1


def numbered(values: np.ndarray | pd.Series) -> np.ndarray:
    """Equal values get one number, in order of appearance. A missing value is a patient of its own."""
    codes = pd.factorize(values)[0]
    missing = codes < 0
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes


def joined(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """The finest grouping that parts no group of either."""
    if first is None or second is None:
        return second if first is None else first
    return linked(first, first.max() + 1 + second, first.max() + second.max() + 2)[first]


def linked(left: np.ndarray, right: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` things, the number of the set that these links tie it into."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def by_column(survey: Survey, index: int) -> Patients:
    values, labels = survey.values(index), survey.columns[index].labels
    if labels is not None:
        # A spreadsheet drops the leading zeros of some rows' numbers.
        values = _keys(values, pd.Series(labels, dtype="str").str.lstrip("0").str.lower())
    return Patients(index, numbered(values), survey.names[index])


def by_name(survey: Survey, identifiers: list[int], fits: Callable[[str], bool] = names_patient) -> Patients | None:
    """A column that is named like a patient's number, and repeats."""
    named = (by_column(survey, index) for index in identifiers if fits(survey.names[index]))
    repeating = [each for each in named if each.count < len(survey.sample)]
    # Of a patient's number and first name, the number has more values.
    return max(repeating, key=lambda each: survey.distinct[each.column], default=None)


def by_prefix(survey: Survey, index: int, witnesses: np.ndarray) -> Patients | None:
    """Names such as S01_1, S01_2 and S02_1, where the start is the patient and the end counts the records."""
    labels = survey.columns[index].labels
    if labels is None:
        return None
    whole = starts = pd.Series(labels, dtype="str")
    how, found = f"the start of {survey.names[index]}", None
    for parts in range(1, MOST_PARTS + 1):
        if starts[:: len(starts) // 200 + 1].str.match(LAST_PART).mean() < 0.5:
            break
        starts = _shortened(starts)
        keys = _keys(survey.values(index), starts)
        patients = Patients(index, numbered(keys), how, parts)
        if patients.count < FEWEST_PATIENTS:
            break
        if patients.count >= survey.distinct[index] + len(keys) - survey.present[index]:
            continue
        alike = _rows_are_alike(survey, keys[survey.probe], witnesses)
        if alike or (
            found is None and _names_records(survey, index, whole) and _ends_count_records(whole, starts, patients)
        ):
            found = patients
    return found


def by_likeness(
    survey: Survey, candidates: np.ndarray, witnesses: np.ndarray, originals: np.ndarray
) -> Patients | None:
    """A column of any name whose equal values mark rows that are far more alike than those with the next value."""
    distinct, present = survey.distinct, survey.present
    repeats = (distinct >= FEWEST_KEYS) & (present >= distinct + FEWEST_PAIRS) & (present <= MOST_ROWS_A_KEY * distinct)
    indices = np.flatnonzero(candidates & repeats)
    for index in indices[np.argsort(~survey.whole[indices], kind="stable")][:KEYS_TRIED].tolist():
        others = witnesses & (np.arange(len(witnesses)) != index)
        if _rows_are_alike(survey, np.where(originals[survey.probe], survey.ranks[index], np.nan), others):
            how = f"{survey.names[index]}, since rows that share its value are alike in other ways"
            return Patients(index, numbered(survey.values(index)), how)
    return None


def patient_labels(column: pd.Series, parts: int) -> pd.Series:
    """Each row's patient, from a column whose values have so many more `parts`."""
    for _ in range(parts):
        column = _shortened(column.astype("str"))
    return column


def _keys(codes: np.ndarray, labels: pd.Series) -> np.ndarray:
    """The rows' codes again, now equal wherever these labels are."""
    return np.append(pd.factorize(labels)[0], np.nan)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _shortened(names: pd.Series) -> pd.Series:
    return names.str.replace(LAST_PART, r"\1\2", regex=True)


def _names_records(survey: Survey, index: int, labels: pd.Series) -> bool:
    """Whether a column is named like an identifier, or gives each row a label of its own as no diagnosis code does."""
    if names_identifier(survey.names[index]):
        return True
    unique = survey.distinct[index] >= 0.95 * survey.present[index]
    return bool(unique and labels[:2_000].str.fullmatch(MEASUREMENT).mean() < 0.5)


def _ends_count_records(whole: pd.Series, starts: pd.Series, patients: Patients) -> bool:
    """Whether a few endings recur under many starts, which a site's or a year's numbering would not give."""
    if patients.count < FEWEST_KEYS or len(patients.of_row) > MOST_ROWS_A_KEY * patients.count:
        return False
    pairs = zip(whole[:2_000].tolist(), starts[:2_000].tolist(), strict=True)
    ends = [name[len(start) :] for name, start in pairs]
    return 3 * len(set(ends)) <= len(ends)


def _rows_are_alike(survey: Survey, keys: np.ndarray, witnesses: np.ndarray) -> bool:
    """Compares rows that share a key with rows whose keys are neighbours. A measurement makes both as alike."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(keys)))  # the file's order must not count
    rows = rows[np.argsort(keys[rows], kind="stable")]
    same = keys[rows[1:]] == keys[rows[:-1]]
    place = np.arange(len(same)) - np.searchsorted(keys[rows], keys[rows[:-1]])
    within, between = np.flatnonzero(same & (place < PAIRS_A_KEY))[:2_000], np.flatnonzero(~same)[:2_000]
    if len(within) < FEWEST_PAIRS or len(between) < FEWEST_PATIENTS - 1:
        return False
    indices = np.flatnonzero(witnesses)[:WITNESSES]
    y = survey.sample.y[survey.probe]
    table = np.vstack([survey.ranks[indices], y if survey.sample.classes else ranked(y[None])[0]])
    is_label = np.append(survey.is_category[indices], survey.sample.classes > 0)[:, None]

    def distance(pairs: np.ndarray) -> np.ndarray:
        gaps = np.abs(table[:, rows[pairs]] - table[:, rows[pairs + 1]])
        gaps = np.where(is_label, np.sign(gaps), gaps)
        return np.nansum(gaps, axis=1) / np.maximum((gaps == gaps).sum(axis=1), 1)

    near, far = distance(within), distance(between)
    one_outcome = near[-1] <= 0.02 * far[-1] and far[-1] >= 2 * ALIKE and far[-1] * len(within) >= FEWEST_PAIRS
    ratios = (near + ALIKE) / (far + ALIKE)
    return bool(one_outcome or (len(indices) >= 2 and np.median(ratios[:-1]) < 0.5))
