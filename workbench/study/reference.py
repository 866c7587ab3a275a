"""What new patients are held against, whether they test a learner, are scored by a model or are placed on a map."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.audit.concern import Concern
from workbench.data.audit.shift import EMPTY, shift_concern, shifts
from workbench.data.conventions import Conventions
from workbench.data.dataset import Dataset
from workbench.data.matching import Matched, find_columns, match
from workbench.data.pixels import without_image
from workbench.data.ranges import Ranges, ranges_of
from workbench.data.sample import Column, Predictors
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError, counted, listing
from workbench.steps.missing import Blanking

MOST_FLAGS = 5
ODD_SHARE = 0.05
FINE, RAISED, MISSING, UNREAD, UNSEEN, NEW_CODE, LOW, HIGH, SHIFTED = range(9)
NO_VALUES = "no predictor has a value"


@dataclass(frozen=True, eq=False)
class Arrivals:
    """New patients. `marks` says of each cell how it is unlike the training rows, and `empty` which rows have none."""

    dataset: Dataset
    matched: Matched
    marks: np.ndarray
    empty: np.ndarray
    findings: tuple[Finding, ...]
    odd_images: dict[str, np.ndarray] = field(default_factory=dict)  # the rows that each warning is about


@dataclass(frozen=True, eq=False)
class Reference:
    """The training table's predictors, as far as they can be told without telling of a patient."""

    columns: tuple[Column, ...]
    ranges: Ranges
    conventions: Conventions
    blanking: Blanking

    @classmethod
    def of(cls, dataset: Dataset, predictors: Predictors, blanking: Blanking) -> Self:
        ranges = ranges_of(blanking.apply(predictors))
        return cls(predictors.columns, ranges, Conventions.of(dataset, predictors.columns), blanking)

    def read(self, dataset: Dataset, rows: np.ndarray | None = None, file: str = "the new file") -> Arrivals:
        """Another unit is refused. `file` is what the findings call the table."""
        if not len(dataset.frame):
            raise WorkbenchError(f"{dataset.source.name} names its columns, but has no rows.")
        self.conventions.check_images(dataset, self.columns)
        conformed = self.conventions.conformed(dataset, self.columns)
        matched = match(conformed.dataset, self.columns, rows)
        absent = without_image(dataset)[slice(None) if rows is None else rows]
        if self.ranges.looks and matched.predictors.held.dtype == np.uint8:
            return self._images(conformed.dataset, matched, absent, file)
        measured = replace(matched, predictors=self.blanking.apply(matched.predictors))
        self._check_fractions(dataset, measured.predictors)
        values, shifted = measured.predictors.values, shifts(self.ranges, measured)
        gaps, marks = np.isnan(values), np.zeros(values.shape, np.int8)
        lowest, highest = self.ranges.fences(np.array([column.date for column in self.columns]))
        # Where 1/2 stands for 0/1, the rows with a 1 are wrong too.
        marks[~gaps & np.array([shifted.get(column.name, EMPTY) != EMPTY for column in self.columns])] = SHIFTED
        marks[gaps & ~self.ranges.gaps] = MISSING
        marks[values < lowest] = LOW
        marks[values > highest] = HIGH
        marks[self.ranges.new_codes(measured.predictors)] = NEW_CODE
        marks[matched.unseen] = UNSEEN
        marks[conformed.unread if rows is None else conformed.unread[rows]] = UNREAD
        findings = [
            *self._concern(marks == UNSEEN, "labels that no training row has", file, "They are treated as missing."),
            *shift_concern(shifted, file).findings(),
        ]
        coded = (marks == NEW_CODE) & np.array([column.name not in shifted for column in self.columns])
        findings += self._concern(coded, "codes that training did not show", file, "They are used as they stand.")
        return Arrivals(conformed.dataset, matched, marks, gaps.all(axis=1) | absent, tuple(findings))

    def _images(self, dataset: Dataset, matched: Matched, absent: np.ndarray, file: str) -> Arrivals:
        """An image is judged as a whole, since any one pixel may have any value."""
        odd = {words: rows & ~absent for words, rows in self.ranges.odd_looks(matched.predictors).items()}
        counts = [f"{rows.sum():,} {words}" for words, rows in odd.items() if rows.mean() > ODD_SHARE]
        seen = (
            f"Of the {counted(len(absent), 'image')} in {file}, some are unlike the training images: {listing(counts)}."
        )
        done = "Check that they were taken and exported in the same way."
        findings = (Finding("test-images", "warning", seen, done),) if counts else ()
        flags = {f"the image is {words} than those of training": rows for words, rows in odd.items()}
        return Arrivals(dataset, matched, np.zeros(matched.unseen.shape, np.int8), absent, findings, flags)

    def flags(self, arrivals: Arrivals, whole_rows: dict[str, np.ndarray]) -> pd.Categorical:
        """Each row's warnings, after those of `whole_rows`. Rows share few patterns, so each is worded once."""
        whole_rows = whole_rows | arrivals.odd_images
        cells = np.where(arrivals.empty[:, None] & (arrivals.marks == MISSING), FINE, arrivals.marks).astype(np.int8)
        codes = np.column_stack([*whole_rows.values(), cells]).astype(np.int8, order="C")
        flagged, width = np.flatnonzero(codes.any(axis=1)), codes.shape[1]
        patterns, pattern_of = np.unique(codes[flagged].view(f"V{width}").ravel(), return_inverse=True)
        titles = Titles(labels={name: entry.label for name, entry in self.conventions.entries.items() if entry.label})
        names = [*whole_rows, *(titles.with_name(column.name) for column in self.columns)]

        @cache
        def strange(at: int, mark: int) -> str:
            return names[at] if mark == RAISED else f"{names[at]} {self._wording(at - len(whole_rows), mark)}"

        def worded(pattern: np.ndarray) -> str:
            places = pattern.nonzero()[0]
            marked = list(zip(places.tolist(), pattern[places].tolist(), strict=True))
            texts = [strange(at, mark) for at, mark in marked if mark != MISSING]
            if len(texts) > MOST_FLAGS:
                texts[MOST_FLAGS:] = [f"and {len(texts) - MOST_FLAGS:,} more"]
            if gaps := [names[at] for at, mark in marked if mark == MISSING]:
                texts.append(f"{listing(gaps, MOST_FLAGS)} {'are' if gaps[1:] else 'is'} missing, unlike in training")
            return "; ".join(texts)

        texts = ["", *map(worded, patterns.view(np.int8).reshape(len(patterns), width))]
        text_of, distinct = pd.factorize(pd.Series(texts, dtype="str"))
        rows = np.zeros(len(codes), np.intp)
        rows[flagged] = text_of[pattern_of + 1]
        return pd.Categorical.from_codes(rows, distinct)

    def usual(self, at: int) -> str:
        """A numeric or date predictor's codes or usual range in words, or nothing if none is known."""
        column = self.columns[at]
        text = self.ranges.in_words(at, column.date)
        return text and f"{text} {self.conventions.unit(column.name)}".strip()

    def _wording(self, at: int, mark: int) -> str:
        column = self.columns[at]
        if mark == UNREAD:
            return f"is not a {'date' if column.date else 'number'}, and is treated as missing"
        if mark == SHIFTED:
            return "is unlike its training values across this file, so check its unit and codes"
        if mark in (LOW, HIGH):
            return f"is far {'below' if mark == LOW else 'above'} its usual range in training ({self.usual(at)})"
        if column.labels is None:
            return f"has a code other than those of training ({self.usual(at)})"
        if column.named_labels != column.labels:
            return "has a category that was not seen in training, or only in one patient"
        return "has a category that was not seen in training"

    def _concern(self, cells: np.ndarray, what: str, file: str, done: str) -> list[Finding]:
        counts = cells.sum(axis=0)
        details = {self.columns[at].name: counted(counts[at], "row") for at in np.flatnonzero(counts).tolist()}
        return Concern("unseen-labels", "warning", f"{file.capitalize()} has {what}", details, done).findings()

    def _check_fractions(self, dataset: Dataset, measured: Predictors) -> None:
        """A training column of bare fractions names no unit, but percentages are plainly another."""
        if not (self.conventions.knows_units and dataset.codebook.entries):
            return
        for at, name in enumerate(find_columns(dataset, measured.names)):
            fractions = self.ranges.low[at] >= 0 and self.ranges.high[at] <= 1
            percent = dataset.codebook.entry(name).unit == "%" and not self.conventions.unit(self.columns[at].name)
            if fractions and percent and (measured.values[:, at] > 1).any():
                raise WorkbenchError(
                    f"{dataset.source.name}: {name} is in % here, but ran from {self.usual(at)} in training. "
                    "Write it as a plain fraction, such as 0.1 for 10%."
                )
