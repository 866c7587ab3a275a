"""Why a trained model gives each new patient their prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.data.sample import Predictors
from workbench.explain.background import MOST_PREDICTORS
from workbench.explain.shapley import Predict, Progress, shapley_values
from workbench.study.trained import Trained


@dataclass(frozen=True, eq=False)
class Reasons:
    """A row a patient: `base` and the `shares` add up to the model's output at `outputs`, or else are NaN."""

    patients: Predictors
    outputs: np.ndarray
    base: np.ndarray
    shares: np.ndarray

    def columns(self, trained: Trained) -> dict[str, Any]:
        """For a table of predictions. `explains` names the risk, unless it is the positive class's."""
        columns: dict[str, Any] = {}
        if (leading := trained.outcome.leading) is None or (self.outputs != leading).any():
            names = np.array(list(trained.outcome.risks(np.empty((0, len(trained.labels))))), dtype=object)
            columns["explains"] = np.where(np.isnan(self.base), None, names[self.outputs])
        whys = zip(self.patients.names, self.shares.T, strict=True)
        return columns | {"base": self.base} | {f"why_{name}": shares for name, shares in whys}


def no_reasons(trained: Trained) -> str:
    """Why a model can give none, or nothing if it can."""
    if len(trained.columns) > MOST_PREDICTORS:
        return (
            f"Reasons are given for up to {MOST_PREDICTORS} predictors, and this model has {len(trained.columns):,}. "
            "Train one on the columns that matter, with the others left out. For images, ask what drove each score "
            "(--highlights)."
        )
    if trained.background is None:
        return (
            "This model was saved by an earlier release, without the summary of its training patients that reasons "
            "are measured against. Train it again to get them."
        )
    return ""


def reasons_for(
    trained: Trained,
    predict: Predict,
    patients: Predictors,
    values: np.ndarray,
    label: str | None,
    progress: Progress | None,
) -> Reasons:
    """For the class called `label`, or else the positive class, the number, or each patient's likeliest class."""
    assert trained.background is not None
    outputs, scored = trained.outcome.explained(values, label), np.flatnonzero(np.isfinite(values).all(axis=1))
    base, shares, wanted = np.full(len(values), np.nan), np.full(patients.values.shape, np.nan), outputs[scored]
    base[scored], shares[scored] = shapley_values(
        predict,
        trained.background,
        patients.values[scored],
        wanted,
        values[scored, wanted],
        trained.study.seed,
        progress,
    )
    failed = ~np.isfinite(shares).all(axis=1)
    base[failed], shares[failed] = np.nan, np.nan
    return Reasons(patients, outputs, base, shares)
