"""Which rows belong to one patient: by a column's name, by the start of a record's name, or by a column's values."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.audit.identifiers import FEWEST_PATIENTS
from workbench.data.audit.keys import FEWEST_KEYS, MOST_ROWS_A_PATIENT, Key
from workbench.data.audit.likeness import likeness
from workbench.data.audit.names import mentions_person, names_identifier, names_patient, names_set, words
from workbench.data.audit.survey import Survey

# The last part of a record's name: `_3`, `-left`, the `b` of `17b`, or the `V2` of `P17V2`.
LAST_PART = r"^(.+)[_\-. /:#][^_\-. /:#]+$|^(.*\d)[A-Za-z]+\d*$"
# A blood pressure, a time, a date and a decimal have parts too.
MEASUREMENT = r"\d{2,3} ?/ ?\d{2,3}|\d\d?:\d\d.*|\d\d?[/.-]\d\d?[/.-]\d{4}.*|[<>]?\d+[.,]\d+"
MOST_PARTS = 3
MOST_WORDS = 12  # in a record's name, which may be a file's path


@dataclass(frozen=True, eq=False)
class Grouping:
    """`of_row` numbers each row's patient from 0. `how` ends the words "judging by".

    `parts` says how many parts were cut from the end of each record's name. Where it `is_set`, each value is a
    family, a site or a matched set of several patients.
    """

    column: int
    of_row: np.ndarray
    how: str
    parts: int = 0
    is_set: bool = False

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


def by_column(survey: Survey, index: int) -> Grouping:
    values, labels = survey.values(index), survey.columns[index].labels
    if labels is not None:
        # A spreadsheet drops the leading zeros of some rows' numbers.
        values = _keys(values, pd.Series(labels, dtype="str").str.lstrip("0").str.lower())
    return Grouping(index, numbered(values), survey.names[index])


def by_name(survey: Survey, identifiers: list[int]) -> Grouping | None:
    """A column that is named like a patient's number, and repeats."""
    named = (by_column(survey, index) for index in identifiers if names_patient(survey.names[index]))
    repeating = [each for each in named if each.count < len(survey.sample)]
    # Of a patient's number and first name, the number has more values.
    return max(repeating, key=lambda each: survey.distinct[each.column], default=None)


def by_prefix(survey: Survey, index: int, witnesses: np.ndarray) -> Grouping | None:
    """Names such as S01_1, S01_2 and S02_1, where the start is the patient and the end counts the records."""
    labels = survey.columns[index].labels
    if labels is None or _is_prose(labels):
        return None
    whole = starts = pd.Series(labels, dtype="str")
    how, found = f"the start of {survey.names[index]}", None
    for parts in range(1, MOST_PARTS + 1):
        if starts[:: len(starts) // 200 + 1].str.match(LAST_PART).mean() < 0.5:
            break
        starts = _shortened(starts)
        keys = _keys(survey.values(index), starts)
        patients = Grouping(index, numbered(keys), how, parts)
        if patients.count < FEWEST_PATIENTS:
            break
        if patients.count >= survey.distinct[index] + len(keys) - survey.present[index]:
            continue
        seen = likeness(survey, keys[survey.probe], witnesses)
        if seen.close or (
            found is None and _names_records(survey, index, whole) and _ends_count_records(whole, starts, patients)
        ):
            found = patients
    return found


def by_values(survey: Survey, key: Key) -> Grouping:
    why = "rows that share its value are alike in other ways"
    if not (key.seen.alike or key.seen.outcome):
        why = "its values repeat too evenly for a measurement"
    return replace(by_column(survey, key.column), how=f"{survey.names[key.column]}, since {why}")


def told_from_sets(survey: Survey, found: Grouping, witnesses: np.ndarray) -> Grouping:
    """The grouping, marked if its rows are several patients'. A bare `id` may only number the records."""
    name, rows = survey.names[found.column], len(survey.sample)
    if found.parts or found.count == rows:
        return found
    own = [at for at in np.flatnonzero(survey.distinct == rows).tolist() if names_patient(survey.names[at])]
    if names_patient(name) or mentions_person(name):
        # Matched controls bear the number of their case, who has a row too.
        cases = (survey.values(at) == survey.values(found.column) for at in own if survey.is_number[at])
        is_set = any(each.sum() > 0.9 * survey.distinct[found.column] for each in cases)
    elif own and all(words(survey.names[at]) in ("id", "record id", "identifier") for at in own):
        others = witnesses & (np.arange(len(witnesses)) != found.column)
        seen = likeness(survey, survey.ranks[found.column], others)
        is_set = names_set(name) or not (seen.fixed or seen.crossed or seen.close)
    else:
        is_set = bool(own) or names_set(name)
    return replace(found, is_set=is_set)


def patient_labels(column: pd.Series, parts: int) -> pd.Series:
    """Each row's patient, from a column whose values have so many more `parts`."""
    for _ in range(parts):
        column = _shortened(column.astype("str"))
    return column


def _is_prose(labels: tuple[str, ...]) -> bool:
    some = labels[:: len(labels) // 200 + 1]
    return 2 * sum(label.count(" ") >= MOST_WORDS for label in some) > len(some)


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


def _ends_count_records(whole: pd.Series, starts: pd.Series, patients: Grouping) -> bool:
    """Whether a few endings recur under many starts, which a site's or a year's numbering would not give."""
    if patients.count < FEWEST_KEYS or len(patients.of_row) > MOST_ROWS_A_PATIENT * patients.count:
        return False
    pairs = zip(whole[:2_000].tolist(), starts[:2_000].tolist(), strict=True)
    ends = [name[len(start) :] for name, start in pairs]
    return 3 * len(set(ends)) <= len(ends)
