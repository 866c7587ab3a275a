"""Showing patients' images: those of a list, and what drove a saved model's scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset
from workbench.data.pixels import Pixels
from workbench.disk.outputs import DOCUMENT, Inputs
from workbench.errors import WorkbenchError
from workbench.study.cohort import Cohort
from workbench.study.trained import Trained
from workbench.views.kit.pictures import MOST_IMAGES, USUAL_HIGHLIGHTS, check_count, highlights, pictured
from workbench.views.view import Shown


def has_images(dataset: Dataset | None) -> bool:
    return dataset is not None and Pixels.find(dataset.frame) is not None


def check_picture(path: Path | None, inputs: Inputs, overwrite: bool) -> None:
    """Refuse a picture that could not be written, before anything is fitted."""
    if path:
        from workbench.views.maps.files import chart_ending

        chart_ending(path, 2)
        DOCUMENT.check(path, inputs, overwrite)


def without_pixels(cohort: Cohort) -> pd.DataFrame:
    """The table for a list of patients, in which a number for each pixel would bury the rest."""
    pixels = Pixels.among(cohort.sample.predictors.columns)
    return cohort.dataset.frame.drop(columns=list(pixels.columns)) if pixels else cohort.dataset.frame


def with_images(listed: Shown, cohort: Cohort) -> Shown:
    """`listed` has a `row` and a `risk` for each patient."""
    pixels, first = Pixels.among(cohort.sample.predictors.columns), listed.table.head(MOST_IMAGES)
    if pixels is None or first.empty:
        return listed
    images = pixels.images(cohort.dataset.frame, first["row"].to_numpy() - 1)
    notes = [f"The first {MOST_IMAGES} images are drawn."] if len(listed.table) > MOST_IMAGES else []
    draw = partial(pictured, images, first["row"].tolist(), [f"risk {risk:.0%}" for risk in first["risk"]])
    return replace(listed, notes=(*listed.notes, *notes), draw=draw)


def new_highlights(trained: Trained, dataset: Dataset, rows: Sequence[int], label: str | None) -> Shown:
    if Pixels.among(trained.columns) is None:
        raise WorkbenchError("This model does not take images. For a table of patients, ask for reasons (--explain).")
    count = len(dataset.frame)
    check_count(rows)
    for row in rows:
        if row not in range(1, count + 1):
            raise WorkbenchError(f"There is no image {row}: {dataset.source.name} has {count:,}, counted from 1.")
    at = np.array(rows, int) - 1 if len(rows) else np.arange(min(count, USUAL_HIGHLIGHTS))
    new = trained.reference.read(dataset.as_read_for(trained.study.source), at)
    pixels = Pixels.find(new.dataset.frame)
    assert pixels
    images = pixels.images(new.dataset.frame, at)
    return highlights(trained.model.predict, new.matched.predictors, images, at + 1, trained.outcome, label)
