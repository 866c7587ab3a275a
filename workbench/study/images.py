"""How images enter a Cohort. Their pixels are audited as images, and never as columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from workbench.data.audit.concern import Concern, keep
from workbench.data.audit.folders import CODE as FOLDERS
from workbench.data.audit.folders import has_folders_of_people
from workbench.data.audit.image_copies import image_kinds, is_blank
from workbench.data.audit.names import names_patient
from workbench.data.dataset import CLASS, FAULT, PATIENT, SPLIT, Dataset
from workbench.data.matching import to_predictors
from workbench.data.pixels import Pixels, beside_pixels
from workbench.data.sample import Predictors, Sample
from workbench.errors import Finding, Remedy, counted
from workbench.study.study import Study

BESIDE = "beside-images"
TESTED = ("test", "validation")


@dataclass(frozen=True, eq=False)
class Images:
    """The included rows' images."""

    dataset: Dataset
    study: Study
    pixels: Pixels
    rows: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, study: Study, rows: np.ndarray, reserved: Sequence[str]) -> Self | None:
        """None where the table has none, or the study gives one of the pixels another part to play."""
        pixels = Pixels.of(dataset)
        if pixels is None or not {study.target, study.group, *study.categories, *reserved}.isdisjoint(pixels.columns):
            return None
        return cls(dataset, study, pixels, rows)

    @cached_property
    def predictors(self) -> Predictors:
        every = to_predictors(self.dataset.frame, self.pixels.columns)
        return every if len(self.rows) == len(every) else every.take(self.rows)

    @cached_property
    def kinds(self) -> np.ndarray:
        return image_kinds(self.pixels.stack(self.predictors))

    @cached_property
    def _folders_are_people(self) -> bool:
        """Without an outcome, as in a validation's audit, they may well be the classes."""
        is_settled = self.study.target in (None, CLASS) or FOLDERS in self.study.accept
        return not is_settled and has_folders_of_people(self.dataset)

    @property
    def patient(self) -> str | None:
        """The column that was made from the files' paths, unless the analyst has said that it means nothing."""
        imaging = self.dataset.source.images
        if not imaging or "patients" in self.study.accept:
            return None
        own = set(beside_pixels(self.dataset)).difference(imaging.identifiers)
        if self._folders_are_people and not any(map(names_patient, own)):
            return CLASS
        return PATIENT if imaging.guessed_patient else None

    @property
    def identifiers(self) -> list[str]:
        imaging = self.dataset.source.images
        named = [*(imaging.identifiers if imaging else ()), *([CLASS] if self._folders_are_people else ())]
        return [name for name in named if name in self.dataset.frame.columns and name != self.study.target]

    def unsurveyed(self) -> set[str]:
        """The columns in which the audit of a table would find what is not there."""
        return {*self.pixels.columns, *self.identifiers, FAULT} - {self.study.group, self.patient}

    def beside(self, names: Iterable[str]) -> list[str]:
        """Of the columns that came with image files, those that were not asked for. The network cannot use them."""
        return [name for name in names if name not in self.study.keep] if self.dataset.source.images else []

    def added_to(self, others: Predictors) -> Predictors:
        """All the predictors, in the table's order."""
        ignored = set(self.study.ignore)
        wanted = {*others.names, *(name for name in self.pixels.columns if name not in ignored)}
        names = [name for name in self.dataset.frame.columns.tolist() if name in wanted]
        if tuple(names) == self.pixels.columns:
            return self.predictors
        columns = others.columns + self.predictors.columns
        place = {column.name: at for at, column in enumerate(columns)}
        order = [place[name] for name in names]
        values = np.hstack([others.values, self.predictors.held]).take(order, axis=1)
        return Predictors(values, tuple(columns[at] for at in order))

    def findings(self, sample: Sample, left_out: Collection[str]) -> list[Finding]:
        seen, done = "The images are the predictors, so these are not", "Left out, so that all learners see the same."
        named = {name: "" for name in left_out if name not in (SPLIT, PATIENT)}
        found = Concern(BESIDE, "acted", seen, named, done, keep).findings()
        if blank := int(is_blank(self.pixels.stack(self.predictors)).sum()):
            seen = f"There is nothing but one shade in {counted(blank, 'image')} of {len(sample):,}."
            found.append(Finding("blank-images", "warning", seen, "They are kept. Check that their export worked."))
        if sample.classes > 1:
            classes = np.bincount(np.unique(self.kinds * sample.classes + sample.y) // sample.classes)
            if count := int((classes > 1).sum()):
                seen = f"Copies of {counted(count, 'image')} are in different classes."
                found.append(Finding("copies-differ", "warning", seen, "They are kept. One label of each is wrong."))
        return found

    def reworded(self, finding: Finding) -> Finding:
        """What was found of a column that only we made, in terms of the files."""
        if not (self.patient and finding.code == "patients" and finding.columns == (self.patient,)):
            return finding
        seen = finding.seen.replace(f"by {self.patient}.", "by the names of their files or folders.")
        remedy = Remedy("Each image is another patient's", accept=("patients",))
        return replace(finding, seen=seen, remedy=finding.remedy or (remedy if finding.level == "acted" else None))


def with_class_as(test: Dataset, target: str) -> Dataset:
    """A test folder's subfolders stand for the outcome, whatever the training table calls that."""
    if not test.source.images or target in test.frame.columns or test.codebook.entry(CLASS).role != "outcome":
        return test
    return replace(test, frame=test.frame.rename(columns={CLASS: target}))


def given_test_part(dataset: Dataset) -> str | None:
    """Where images came already split, the part to score on. It needs labels, which a contest's test part lacks."""
    frame = dataset.frame
    if not dataset.source.images or SPLIT not in frame.columns:
        return None
    labelled = frame[SPLIT] if frame.columns[-1] == SPLIT else frame[SPLIT][frame.iloc[:, -1].notna()]
    parts = set(labelled.dropna().unique())
    return next((part for part in TESTED if part in parts and "train" in parts), None)
