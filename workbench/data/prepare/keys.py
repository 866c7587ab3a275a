"""Which rows are one patient's, within a table or across two. Keys match as they are written."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.files.cells import MISSING, as_text

LOOSENINGS = {"zeros": "leading zeros", "case": "letter case"}


@dataclass(frozen=True, eq=False)
class Key:
    """A column's different spellings, and each row's position among them; -1 where it is missing."""

    codes: np.ndarray
    words: pd.Series

    @classmethod
    def of(cls, dataset: Dataset, name: str) -> "Key":
        column = dataset.column(name)
        codes, values = pd.factorize(column)
        is_number = kind_of(column.dtype) == "number"
        if _is_respelled(dataset, name) or (is_number and (values.to_numpy(float) % 1).any()):
            codes, values = pd.factorize(dataset.written(name))
            words = pd.Series(values, dtype="str")
            words = words.mask(words.isin(MISSING))
            # 12.1 and 12.10 are two patients, but 12.0 is how some programs write 12.
            return cls(codes, words.str.replace(r"[.,]0+$", "", regex=True) if is_number else words)
        return cls(codes, pd.Series(pd.array(as_text(pd.Series(values)), dtype="str")))

    def loosened(self, loose: Collection[str]) -> pd.Series:
        words = self.words.str.lower() if "case" in loose else self.words
        return words.str.replace(r"^(\D*)0+(\d)", r"\1\2", regex=True) if "zeros" in loose else words


def _is_respelled(dataset: Dataset, name: str) -> bool:
    """Whether the reader merged, dropped or converted any cell, or a sheet shows 0007 for the 7 that it holds."""
    spelled = dataset.codebook.spelled
    if isinstance(spelled, dict) and name in spelled and kind_of(dataset.frame[name].dtype) != "date":
        return True
    return any(name in finding.columns for finding in dataset.findings if finding.code not in ("one-row", "varying"))


def numbered(tables: Sequence[Sequence[Key]], loose: Collection[str] = ()) -> list[np.ndarray]:
    """For each table, its rows' patients from 0 in order of appearance; -1 where any part of the key is missing."""
    whole = None
    for keys in zip(*tables, strict=True):
        shared = pd.factorize(pd.concat([key.loosened(loose) for key in keys], ignore_index=True))[0]
        own = np.split(shared, np.cumsum([len(key.words) for key in keys])[:-1])
        part = np.concatenate([np.append(each, -1)[key.codes] for each, key in zip(own, keys, strict=True)])
        whole = part if whole is None else paired(whole, part)
    assert whole is not None
    return np.split(whole, np.cumsum([len(keys[0].codes) for keys in tables])[:-1])


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each different pair, in order of appearance; -1 where either is."""
    known = (first >= 0) & (second >= 0)
    pairs = np.full(len(first), -1)
    pairs[known] = pd.factorize(first[known] * (second.max(initial=0) + 1) + second[known])[0]
    return pairs


def present(patients: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Which of these rows' patients are among those."""
    found = np.zeros(max(patients.max(initial=0), among.max(initial=0)) + 2, dtype=bool)
    found[among] = True
    found[-1] = False
    return found[patients]


def first_rows(groups: np.ndarray) -> np.ndarray:
    """Where each group first stands, for groups that are numbered in order of appearance."""
    return np.flatnonzero(~pd.Series(groups).duplicated().to_numpy() & (groups >= 0))
