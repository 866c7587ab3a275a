"""Putting labels in the place of a column's codes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.files.cells import MISSING
from workbench.data.files.labels import categories
from workbench.data.matching import coded, find_columns, positions, recode
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.spelling import code_key, says_no_answer
from workbench.errors import WorkbenchError

MOST_UNLABELLED = 1_000


@dataclass(frozen=True, eq=False)
class Labelled:
    """A column under its labels. `unlabelled` counts the rows whose code has none, and `labelled` the others."""

    values: pd.Series | None  # None where it is a measurement, which stays as it is
    labelled: int
    unlabelled: int = 0
    shared: bool = False  # whether two codes have one label


def labelled(dataset: Dataset, name: str, meanings: Mapping[str, str], as_category: bool | None = None) -> Labelled:
    """The cells may hold codes or labels. Unless `as_category` says, labels must cover most values of a number."""
    column = dataset.frame[name]
    is_number = kind_of(column.dtype) == "number"
    most = MOST_UNLABELLED + len(meanings)
    if is_number and not as_category and len(column) > most and column.nunique() > most:
        known = column.isin([float(key) for key in map(code_key, meanings) if isinstance(key, Decimal)])
        return Labelled(None, int(known.sum()), int(column.count() - known.sum()))
    rows, words = _cells(dataset, column, meanings)
    codes, names = _in_order(meanings), _names(meanings)
    places = _places(words, codes, meanings, names)
    counts = np.bincount(rows + 1, minlength=len(words) + 1)[1:]
    # A mark that the reader took for a gap stays one, unless the codebook lists it.
    read = np.bincount(rows[pd.notna(column.array)] + 1, minlength=len(words) + 1)[1:] > 0
    strays = np.flatnonzero((places < 0) & read).tolist()
    found = int(counts[places >= 0].sum()), int(counts[strays].sum())
    if as_category is None:
        are_numbers = all(isinstance(code_key(words[at]), Decimal) for at in strays)
        answers = {at for at in places[(places >= 0) & (counts > 0)] if not says_no_answer(meanings[codes[at]])}
        as_category = bool(meanings) and (not (is_number or are_numbers) or len(answers) >= 2 * len(strays))
    if not as_category or not (found[0] or not found[1] or is_number):
        return Labelled(_as_codes(dataset, name, rows, words), *found)
    if _are_labels(words, meanings) and len(set(meanings.values())) == len(meanings):
        names = dict(meanings)
    labels = [names[code] for code in codes]
    places[strays] = len(labels) + np.arange(len(strays))
    labels += [words[at] for at in strays]
    values = pd.Series(categories(recode(rows, places), tuple(labels)), column.index, name=name)
    return Labelled(values, *found, shared=len(set(meanings.values())) < len(meanings))


def labelled_like(dataset: Dataset, value_labels: Mapping[str, Mapping[str, str]]) -> Dataset:
    """Another table, with the training table's labels for those of its columns that have none of their own."""
    pieces = {}
    for known, meanings in value_labels.items():
        with suppress(WorkbenchError):  # whatever needs the column says that it is lacking
            [name] = find_columns(dataset, [known])
            values = None if dataset.codes(name) else labelled(dataset, name, meanings, True).values
            if values is not None:
                pieces[name] = Piece(values, dataset.codebook.entries.get(name), meanings)
    return with_pieces(dataset, pieces) if pieces else dataset


def value_labels_of(dataset: Dataset, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """For those of these columns in which labels replaced codes."""
    present = (name for name in names if name in dataset.frame.columns)
    return {name: dict(dataset.codebook.value_labels[name]) for name in present if dataset.codes(name)}


def _cells(dataset: Dataset, column: pd.Series, meanings: Mapping[str, str]) -> tuple[np.ndarray, Sequence[str]]:
    """Each row's place among the column's different words, before any earlier labels."""
    name = str(column.name)
    if earlier := dataset.codes(name):
        rows, labels = coded(column)
        return rows, [earlier.get(label, label) for label in labels]
    # Labels such as 10 mg or <5 pass for numbers, and others for gaps. Only the file shows whether cells held them.
    is_plain = all(isinstance(code_key(code), Decimal) and meanings[code] not in MISSING for code in meanings)
    if is_plain and kind_of(column.dtype) == "number" and not dataset.has_finding(name):
        return coded(column)
    # As written, NA is North America, and 2+ is no lab value beyond a limit.
    rows, words = coded(dataset.written(name))
    places, whole = pd.factorize(np.array([re.sub(r"^(-?\d+)[.,]0+$", r"\1", word) for word in words], object))
    return recode(rows, places), whole.tolist()


def _as_codes(dataset: Dataset, name: str, rows: np.ndarray, words: Sequence[str]) -> pd.Series | None:
    """The column without the labels that its own file gave it, if that gave any."""
    if not dataset.codes(name):
        return None
    numbers = pd.to_numeric(pd.Series(words), errors="coerce").to_numpy(float)
    if np.isnan(numbers).any():
        return pd.Series(categories(rows, tuple(words)), name=name)
    return pd.Series(np.append(numbers, np.nan)[rows], name=name)


def _in_order(meanings: Mapping[str, str]) -> list[str]:
    are_numbers = all(isinstance(code_key(code), Decimal) for code in meanings)
    return sorted(meanings, key=code_key) if are_numbers else list(meanings)


def _names(meanings: Mapping[str, str]) -> dict[str, str]:
    """A label gets its code after it where it would also be another's label, or another code."""
    uses, codes = Counter(meanings.values()), set(map(code_key, meanings))

    def is_plain(code: str, label: str) -> bool:
        return uses[label] == 1 and (code_key(label) not in codes or code_key(label) == code_key(code))

    return {code: label if is_plain(code, label) else f"{label} ({code})" for code, label in meanings.items()}


def _are_labels(words: Sequence[str], meanings: Mapping[str, str]) -> bool:
    """Whether the cells were labelled already. Where they could as well be codes, they are."""
    keys = set(map(code_key, words))
    return not keys <= set(map(code_key, meanings)) and keys <= set(map(code_key, meanings.values()))


def _places(words: Sequence[str], codes: list[str], meanings: Mapping[str, str], names: dict[str, str]) -> np.ndarray:
    """Where each word stands among the codes, or -1."""
    uses = Counter(meanings.values())
    by_code = {code: at for at, code in enumerate(codes)}
    by_label = {meanings[code]: at for at, code in enumerate(codes) if uses[meanings[code]] == 1}
    by_label |= {names[code]: at for at, code in enumerate(codes)}
    first, second = (by_code, by_label) if _are_labels(words, meanings) else (by_label, by_code)
    exact = first | second
    loose = {code_key(word): at for word, at in (*first.items(), *second.items())}
    places = np.array([exact.get(word, loose.get(code_key(word), -1)) for word in words], dtype=np.intp)
    # Checked is yes, but a stray 0 is not the no that has the code 2.
    worded = [at for at, word in enumerate(words) if places[at] < 0 and not isinstance(code_key(word), Decimal)]
    if worded:
        places[worded] = positions([words[at] for at in worded], [names[code] for code in codes])
    return places
