"""A table as a saved network sees it. Nothing is fitted, so no row need be held out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.data.dataset import Dataset
from workbench.data.sample import Predictors
from workbench.errors import Finding, WorkbenchError
from workbench.maps.projection import Projection
from workbench.study.gather import gather
from workbench.study.overlap import known_runs
from workbench.study.trained import Trained
from workbench.study.written_steps import sided

SEEN = "trained-on"


def choices_for(
    model: Trained, dataset: Dataset, choices: Mapping[str, Any], outcome: bool, projection: Projection | None
) -> tuple[Mapping[str, Any], bool]:
    """The table's choices, and whether it has an outcome. Unless one is named, that is the model's or none."""
    if choices.get("steps"):
        raise WorkbenchError("A saved model brings its own steps. Leave these out.")
    if projection and projection.supervised:
        raise WorkbenchError("A saved network is drawn on a plain map. Leave the supervision out.")
    if not outcome or choices.get("target") is not None:
        return choices, outcome
    if model.study.target in dataset.frame:
        return {**choices, "target": model.study.target}, True
    return choices, False


def as_its_predictors(model: Trained, dataset: Dataset, rows: np.ndarray) -> tuple[Predictors, tuple[Finding, ...]]:
    """Some rows as its predictors, and what should be known of them."""
    new = model.reference.read(dataset.as_read_for(model.study.source), rows)
    predictors = sided(new.matched.predictors, new.dataset, rows, model.study)
    if not _has_seen(model, dataset):
        return predictors, new.findings
    seen = "The saved network was trained on rows of this table, whose classes would come apart even on noise."
    done = "Map patients whom it has not seen, or train a network for the map, which holds some out."
    return predictors, (Finding(SEEN, "inflates", seen, done), *new.findings)


def _has_seen(model: Trained, dataset: Dataset) -> bool:
    """A model keeps no list of its patients, but knows its own table, and runs of its rows."""
    if dataset.source.sha256 == model.study.source.sha256:
        return True
    try:
        cohort = gather(dataset, model.study.changed(source=dataset.source, test=None), asking=False)
    except WorkbenchError:  # as when the table has no outcome
        return False
    return bool(known_runs(model.checksums, cohort, model.identifiers))
