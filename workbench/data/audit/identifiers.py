"""Columns that label rows and measure nothing: record numbers, running numbers, names and free text."""

import numpy as np

from workbench.data.audit.names import names_identifier, names_number, names_patient
from workbench.data.audit.survey import Survey

FEWEST_PATIENTS = 5
FEWEST_LABELS = 10
FEWEST_NUMBERED = 40
MANY_LABELS = 100
MOST_LABELS = 1_000
# In a measurement, ties are half as common as gaps of one step. So many such gaps and no tie has a chance of 5e-6.
GAPS_WITHOUT_A_TIE = 30
LONG_NUMBER = 1e8


def find_identifiers(survey: Survey) -> dict[int, str]:
    """The position of each identifier, with the reason."""
    found = {}
    countable = (survey.is_category | (survey.is_number & survey.whole)) & (survey.ordered[:, 0] >= 0)
    own = countable & (survey.distinct >= np.maximum(0.9 * survey.present, FEWEST_NUMBERED))
    for index in np.flatnonzero(survey.is_category | survey.is_number).tolist():
        name = survey.names[index]
        if (names_identifier(name) and _fits_its_name(survey, index, countable[index])) or (
            own[index] and names_number(name)
        ):
            found[index] = f"named like one, with {survey.distinct[index]:,} different values"
    # Up to 1% of a running number may have been entered twice.
    unique = countable & survey.is_number & (survey.distinct >= np.maximum(0.99 * survey.present, FEWEST_LABELS))
    for index in _numberings(survey, np.flatnonzero(unique)):
        found.setdefault(index, "a different whole number in each row, too evenly spread for a measurement")
    return found


def find_free_text(survey: Survey) -> dict[int, str]:
    """The position of each column that has too many different labels to learn from, with the count."""
    labels, rows = survey.distinct, survey.present
    many = (
        ((labels >= FEWEST_PATIENTS) & (labels == len(survey.sample)))
        | ((labels >= FEWEST_LABELS) & (rows < 2 * labels))
        | ((labels > MANY_LABELS) & (rows < 10 * labels))
        | (labels > MOST_LABELS)
    )
    indices = np.flatnonzero(many & survey.is_category).tolist()
    return {index: f"{labels[index]:,} different values in {rows[index]:,} rows" for index in indices}


def _fits_its_name(survey: Survey, index: int, countable: bool) -> bool:
    """A column such as admission_type_id has a name like an identifier's, but few values."""
    distinct, rows = survey.distinct[index], survey.present[index]
    if names_patient(survey.names[index]):
        return bool(distinct >= FEWEST_PATIENTS and (countable or survey.names[index].casefold().endswith("id")))
    return bool(countable and distinct >= FEWEST_PATIENTS and (2 * distinct > rows or distinct > MANY_LABELS))


def _numberings(survey: Survey, indices: np.ndarray) -> list[int]:
    if not len(indices):
        return []
    ordered, present = survey.ordered[indices].astype(float), survey.present[indices]
    gaps = np.diff(ordered, axis=1)
    step = np.where(gaps > 0, gaps, np.inf).min(axis=1, keepdims=True)
    close, ties = (gaps == step).sum(axis=1), (gaps == 0).sum(axis=1)
    dense = (close >= GAPS_WITHOUT_A_TIE + 20 * ties) | (close == present - 1)
    highest = survey.at(survey.present - 1)[indices]
    # Counts of cells or copies are long too, but they vary in length or end in zeros.
    long = (ordered[:, 0] >= LONG_NUMBER) & (highest < 10 * ordered[:, 0]) & (ordered % 10 > 0).any(axis=1)
    found = dense | long
    if indices[0] == 0 and np.all(np.diff(survey.values(0)) > 0):
        found[0] = True
    return indices[found].tolist()
