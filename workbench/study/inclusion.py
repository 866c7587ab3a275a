"""Which rows a Study includes, and the flow of those that it leaves out."""

from dataclasses import dataclass

import numpy as np

from workbench.data.dataset import Dataset
from workbench.data.filters import parse_filter
from workbench.data.outcome import has_outcome
from workbench.errors import WorkbenchError, counted
from workbench.study.cohort import Exclusion
from workbench.study.study import Study


@dataclass(frozen=True, eq=False)
class Inclusion:
    """Positions in the frame: the rows that are used, and those that met the filters but have no outcome."""

    rows: np.ndarray
    unlabelled: np.ndarray
    exclusions: tuple[Exclusion, ...]


def include(dataset: Dataset, study: Study, target: str | None, is_test: bool = False) -> Inclusion:
    """Apply the filters in turn, and then leave out the rows with no outcome."""
    file = dataset.source.name
    kept, exclusions = np.ones(len(dataset.frame), dtype=bool), []
    if not len(kept):
        raise WorkbenchError(f"{file} names its columns, but has no rows.")
    for line in study.filters:
        meets = parse_filter(line, dataset.frame.columns).holds(dataset, is_new=is_test)
        exclusions.append(Exclusion(f"Did not meet the filter {line.strip()}", int((kept & ~meets).sum())))
        kept &= meets
        if not kept.any():
            earlier = " after the filters before it" if len(exclusions) > 1 else ""
            raise WorkbenchError(f"No row of {file} meets the filter '{line}'{earlier}. Loosen or remove it.")
    labelled = kept if target is None else kept & has_outcome(dataset.column(target))
    if not labelled.any():
        raise WorkbenchError(f"In {file}, the outcome {target} is missing in all {counted(kept.sum(), 'row')}.")
    unlabelled = np.flatnonzero(kept & ~labelled)
    if len(unlabelled):
        exclusions.append(Exclusion("No outcome was recorded", len(unlabelled)))
    return Inclusion(np.flatnonzero(labelled), unlabelled, tuple(exclusions))
