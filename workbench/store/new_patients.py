"""Scoring new patients with a trained model, and saying which of them it is least fit to judge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset
from workbench.data.filters import parse_filter
from workbench.data.patient_lists import beside_predictors, with_columns
from workbench.data.sample import Column, Predictors
from workbench.errors import Finding, WorkbenchError
from workbench.explain.shapley import Progress
from workbench.store.reasons import Reasons, no_reasons, reasons_for
from workbench.study.inclusion import DroppedRows
from workbench.study.reference import NO_VALUES
from workbench.study.trained import Trained
from workbench.study.written_steps import sided
from workbench.threads import as_ready

BLOCK_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class Scored:
    """`table` has a row for each of the file's. `findings` are about the file as a whole."""

    table: pd.DataFrame
    findings: tuple[Finding, ...]
    reasons: Reasons | None = None


def scored(
    trained: Trained,
    dataset: Dataset,
    carry: Sequence[str] = (),
    explain: bool | str = False,
    progress: Progress | None = None,
) -> Scored:
    """row, every column that is no predictor, predicted, a column p_<label> a class, flags, and any reasons.

    `explain` asks for the reasons, and may name the class whose risk they are to explain.
    """
    if explain and (why_not := no_reasons(trained)):
        raise WorkbenchError(why_not)
    for name in carry:
        dataset.column(name)
    reference, outcome = trained.reference, trained.outcome
    new = reference.read(dataset.as_read_for(trained.study.source))
    patients = sided(new.matched.predictors, new.dataset, slice(None), trained.study)
    predict, values = partial(_predicted, trained, patients.columns), predicted_values(trained, patients)
    failed = ~np.isfinite(values).all(axis=1) & ~new.empty
    values[failed | new.empty] = np.nan
    predicted = outcome.spelled(outcome.decide(values, trained.threshold or 0))
    predicted[failed | new.empty] = np.nan
    whole_rows = {
        "its values are too extreme to score": failed,
        f"{'it has no image' if trained.conventions.images else NO_VALUES}, so there is no prediction": new.empty,
        **_filtered_out(trained, new.dataset),
    }
    reasons = None
    if explain:
        reasons = reasons_for(
            trained, predict, patients, values, explain if isinstance(explain, str) else None, progress
        )
        whole_rows["its values are too extreme to explain"] = np.isnan(reasons.base) & ~failed & ~new.empty
    results = {"predicted": predicted, **outcome.risks(values), "flags": reference.flags(new, whole_rows)}
    results |= reasons.columns(trained) if reasons else {}
    carried = beside_predictors(dataset, new.matched.predictors.names, [*trained.identifiers, *carry])
    table = with_columns({"row": np.arange(1, len(values) + 1)}, carried, results)
    return Scored(table, (*new.findings, *new.dataset.findings), reasons)


def predicted_values(trained: Trained, patients: Predictors) -> np.ndarray:
    step = max(1, BLOCK_CELLS // len(patients.columns))
    blocks = (patients.held[start : start + step].astype(float, copy=False) for start in range(0, len(patients), step))
    return np.concatenate(list(as_ready(partial(_predicted, trained, patients.columns), blocks)))


def _predicted(trained: Trained, columns: tuple[Column, ...], values: np.ndarray) -> np.ndarray:
    try:
        with np.errstate(all="ignore"):
            return np.asarray(trained.model.predict(Predictors(values, columns)), dtype=float)
    except (LookupError, ValueError, TypeError) as error:  # in a part that the probe rows did not reach
        raise WorkbenchError("This model is damaged: its parts do not fit together. Train it again.") from error


def _filtered_out(trained: Trained, dataset: Dataset) -> dict[str, np.ndarray]:
    """The rows that the study's filters would have left out, for each filter whose column the table has."""
    failing = {}
    # A value such as <50 that may lie on either side is flagged as the limit itself would be.
    settled = dataset.source.reading.changed(beyond_limits=dataset.source.reading.beyond_limits or "limit")
    dataset = replace(dataset, source=dataset.source.changed(reading=settled))
    for line in trained.study.filters:
        with suppress(WorkbenchError):
            rule = parse_filter(line, dataset.frame.columns)
            if rule.column != trained.study.target and not DroppedRows.parse(line):
                failing[f"the model was trained only where {line}"] = ~rule.holds(dataset, is_new=True)
    return failing
