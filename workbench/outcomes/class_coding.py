"""From a column's labels, or from its numbers and a cut, to classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.coding import MOST_CLASSES, OutcomeCoding, Recoding
from workbench.data.matching import as_label, as_numbers, coded, positions, recode
from workbench.data.positive import default_positive
from workbench.errors import WorkbenchError, listing, unknown
from workbench.options import spell


class ClassCoding(OutcomeCoding):
    def encode(self, column: pd.Series, rows: np.ndarray, file: str) -> np.ndarray:
        codes, given = _classes(column, rows, self.cut, file)
        known = {**{label: label for label in self.labels}, **self.renamed}
        place = np.array([self.labels.index(name) if name in self.labels else -1 for name in known.values()])
        classes = recode(positions(given, list(known)), place)
        if self.rest is not None:
            classes[classes < 0] = self.labels.index(self.rest)
        y = classes[codes]
        if (y < 0).any():
            strange = listing(given[code] for code in np.unique(codes[y < 0]))
            raise WorkbenchError(
                f"In {file}, {column.name} has classes that no training row has: {strange}. The training classes "
                f"are {listing(self.labels)}. Spell them alike in both files, or leave those rows out with a filter."
            )
        return y


def class_coding(column: pd.Series, rows: np.ndarray, file: str, asked: Recoding) -> ClassCoding:
    name, positive, cut = column.name, asked.positive, asked.cut
    codes, given = _classes(column, rows, cut, file)
    stand_for = asked.codes if cut is None else {}
    renamed = dict(zip(given, given, strict=True))
    for old, new in asked.merge.items():
        if not new.strip():
            raise WorkbenchError(f"The class '{old}' of {name} is to be merged, but its new name is empty.")
        renamed[_label(as_label(old, stand_for), given, name)] = new
    counts = merged_counts(codes, given, renamed)
    used = tuple(label for label, count in counts.items() if count)
    _check_classes(used, name, len(rows), cut, against_rest=positive is not None)
    coding = ClassCoding(tuple(counts) if asked.as_declared else used, None, cut, renamed, codes=stand_for)
    if positive is None:
        if len(used) > 2:
            return coding
        upper = renamed[given[1]] if cut is not None else None
        positive = upper or default_positive(used, [counts[label] for label in used], coding.codes_of(used))
        return replace(coding, positive=positive, other=used[1 - used.index(positive)])
    positive = positive if positive in used else as_label(positive, stand_for)
    positive = _label(positive if positive in used else renamed.get(positive, positive), used, name)
    if len(used) == 2:
        return replace(coding, positive=positive)
    rest = f"not {positive}"
    return ClassCoding((rest, positive), positive, cut, renamed, rest)


def merged_counts(codes: np.ndarray, given: tuple[str, ...], renamed: Mapping[str, str]) -> dict[str, int]:
    """The rows under each new name, in the order of the labels that the `codes` stand for."""
    counts = dict.fromkeys((renamed[label] for label in given), 0)
    for label, count in zip(given, np.bincount(codes, minlength=len(given)).tolist(), strict=True):
        counts[renamed[label]] += count
    return counts


def _classes(column: pd.Series, rows: np.ndarray, cut: float | None, file: str) -> tuple[np.ndarray, tuple[str, ...]]:
    if cut is None:
        codes, labels = coded(column)
        return codes[rows], labels
    upper = as_numbers(column.iloc[rows], file) >= cut
    return upper.astype(np.intp), (f"under {spell(cut)}", f"{spell(cut)} or more")


def _label(typed: str, labels: tuple[str, ...], name: str) -> str:
    place = positions([typed], labels)[0]
    if place < 0:
        raise unknown(f"class of {name} called", typed, labels)
    return labels[place]


def _check_classes(used: tuple[str, ...], name: str, rows: int, cut: float | None, against_rest: bool) -> None:
    if len(used) < 2:
        advice = "Choose another outcome, or check the filters and merged classes." if cut is None else "Move the cut."
        raise WorkbenchError(
            f"The outcome {name} has only one class: all {rows:,} rows are '{used[0]}'. "
            f"At least two are needed. {advice}"
        )
    if len(used) > MOST_CLASSES and not against_rest:
        raise WorkbenchError(
            f"The outcome {name} has {len(used):,} different values, and the most classes allowed is {MOST_CLASSES}. "
            "Choose another outcome, merge classes, or take it as a number."
        )
