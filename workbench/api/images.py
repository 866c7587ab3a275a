"""Showing patients' images: those of a list, and what drove a saved model's scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.data.dataset import CLASS, Dataset
from workbench.data.pixels import Pixels, without_image
from workbench.disk.outputs import DOCUMENT, Inputs
from workbench.errors import WorkbenchError
from workbench.study.cohort import Cohort
from workbench.study.planning import for_images
from workbench.study.trained import Trained
from workbench.views.kit.pictures import MOST_IMAGES, USUAL_HIGHLIGHTS, check_count, highlights, pictured
from workbench.views.view import Shown


def has_images(dataset: Dataset | None) -> bool:
    return dataset is not None and Pixels.of(dataset) is not None


def suits_network(dataset: Dataset | None) -> bool:
    """Whether it is image files in classes, which a network's hidden layer maps better than their pixels do."""
    return dataset is not None and "cnn" in for_images(dataset, ()) and CLASS in dataset.frame


def check_picture(path: Path | None, inputs: Inputs, overwrite: bool) -> None:
    """Refuse a picture that could not be written, before anything is fitted."""
    if path:
        from workbench.views.maps.files import chart_ending

        chart_ending(path, 2)
        DOCUMENT.check(path, inputs, overwrite)


def with_images(listed: Shown, cohort: Cohort) -> Shown:
    """`listed` has a `row` and a `risk` for each patient."""
    pixels, first = cohort.pixels, listed.table.head(MOST_IMAGES)
    if pixels is None or first.empty:
        return listed
    images = pixels.images(cohort.dataset.frame, first["row"].to_numpy() - 1)
    notes = [f"The first {MOST_IMAGES} images are drawn."] if len(listed.table) > MOST_IMAGES else []
    draw = partial(pictured, images, first["row"].tolist(), [f"risk {risk:.0%}" for risk in first["risk"]])
    return replace(listed, notes=(*listed.notes, *notes), draw=draw)


def new_highlights(trained: Trained, dataset: Dataset, rows: Sequence[int], label: str | None) -> Shown:
    if Pixels.among(trained.columns) is None:
        raise WorkbenchError("This model does not take images. For a table of patients, ask for reasons (--explain).")
    count, unread = len(dataset.frame), without_image(dataset)
    check_count(rows)
    for row in rows:
        if row not in range(1, count + 1):
            raise WorkbenchError(f"There is no image {row}: {dataset.source.name} has {count:,}, counted from 1.")
        if unread[row - 1]:
            raise WorkbenchError(f"Image {row} of {dataset.source.name} could not be read, so it has no score.")
    at = np.array(rows, int) - 1 if len(rows) else np.flatnonzero(~unread)[:USUAL_HIGHLIGHTS]
    new = trained.reference.read(dataset.as_read_for(trained.study.source), at)
    pixels = Pixels.find(new.dataset.frame)
    assert pixels
    images = pixels.images(new.dataset.frame, at)
    return highlights(trained.model.predict, new.matched.predictors, images, at + 1, trained.outcome, label)
