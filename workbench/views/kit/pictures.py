"""Patients' images as a view shows them: plain, or tinted by what drove their predictions. No report has either."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from workbench.data.pixels import Pixels
from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError
from workbench.explain.occlusion import Predict, occlusion
from workbench.outcomes.outcome import Outcome
from workbench.views.view import Shown

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

MOST_IMAGES = 48
USUAL_HIGHLIGHTS = 12
HIGHLIGHTS = "What drove the score"


def pictured(images: np.ndarray, rows: Sequence[int], *lines: Sequence[str]) -> "Chart":
    """Each image over its row's number, and its text in each of the other `lines`."""
    from workbench.charts.images import gallery

    return gallery(images, list(zip([f"Row {row}" for row in rows], *lines, strict=True)))


def check_count(rows: Sequence[int]) -> None:
    if len(rows) > MOST_IMAGES:
        raise WorkbenchError(f"That is {len(rows):,} images, and at most {MOST_IMAGES} are drawn at once.")


def highlights(
    predict: Predict, patients: Predictors, images: np.ndarray, rows: np.ndarray, outcome: Outcome, label: str | None
) -> Shown:
    """For the class called `label`, or else the positive class, the number, or each image's likeliest class.

    The table has row, explains, prediction, the edges of the patch that mattered most, and the prediction `without` it.
    """
    pixels, values = Pixels.among(patients.columns), predict(patients)
    assert pixels
    outputs = outcome.explained(values, label)
    found = [occlusion(predict, patients.take(np.array([at])), pixels, output) for at, output in enumerate(outputs)]
    names = [outcome.labels[output] if outcome.labels else outcome.column for output in outputs]
    table = pd.DataFrame({"row": rows, "explains": names, "prediction": values[np.arange(len(rows)), outputs]})
    table[["top", "left", "bottom", "right"]] = [each.patch for each in found]
    table["without"] = [each.without for each in found]
    what = "the risk of the class named under it" if outcome.labels else "the prediction"
    notes = [
        f"Beside each image, orange marks the parts that raise {what}, and blue those that lower it.",
        "Each patch in turn was painted over with the colour around it, and the image scored again. Each image has a "
        "scale of its own, so its caption says how far the strongest patch moves the prediction.",
        "This shows where the model looks, which may be a label or an artefact. It does not outline disease.",
    ]
    return Shown(HIGHLIGHTS, table, notes, partial(_chart, table, images, [each.heat for each in found], outcome))


def _chart(table: pd.DataFrame, images: np.ndarray, heats: list[np.ndarray], outcome: Outcome) -> "Chart":
    from workbench.charts.images import gallery, tinted

    what, figure = ("Risk of", "{:.1%}".format) if outcome.labels else ("Predicted", "{:.4g}".format)
    captions = [
        (f"Row {row}", f"{what} {name}: {figure(value)}", f"Without the strongest patch: {figure(without)}")
        for row, name, value, without in table[["row", "explains", "prediction", "without"]].itertuples(index=False)
    ]
    return gallery(images, captions, np.array([tinted(*pair) for pair in zip(images, heats, strict=True)]))
