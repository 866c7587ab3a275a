"""The measures that are a mean error over the held-out rows: of risks, or of a numeric prediction."""

from dataclasses import replace

import numpy as np

from workbench.evaluation.blocks import blocks, mean_over_samples
from workbench.evaluation.estimate import Estimate
from workbench.evaluation.measures import MEASURES
from workbench.study.result import Result, Run

LEAST_RISK = float(np.finfo(float).eps)


def risk_scores(result: Result, run: Run, focus: int | None) -> dict[str, Estimate]:
    """The Brier score and log loss of one class's risk or, with no `focus`, of all the classes' together."""
    y, brier = result.held_out.y, MEASURES["brier"]
    if focus is None:
        given = run.values[np.arange(len(y)), y].astype(float)
        squared = np.einsum("ij,ij->i", run.values, run.values) - 2 * given + 1
    else:
        risk = run.values[:, focus].astype(float)
        given = np.where(y == focus, risk, 1 - risk)
        squared, brier = np.square(1 - given), replace(brier, high=1)
    log_loss = mean_over_samples(result, -np.log(np.maximum(given, LEAST_RISK)), MEASURES["log_loss"])
    if given.min() <= 0:
        caution = f"Some true classes were given a probability of 0, which counts as {LEAST_RISK:.0e}."
        log_loss = log_loss.with_caution(caution)
    return {"brier": mean_over_samples(result, squared, brier), "log_loss": log_loss}


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def number_scores(result: Result, run: Run) -> dict[str, Estimate]:
    """RMSE, MAE, and R² against the variance of all the held-out outcomes."""
    parts, y = blocks(result), result.held_out.y
    error, centred = run.values[:, 0] - y, y - y.mean()
    rows, squared = parts.total(), np.maximum(parts.total(np.square(error)), 0)
    variation = parts.total(np.square(centred)) - np.square(parts.total(centred)) / rows
    values = {"rmse": np.sqrt(squared / rows), "mae": parts.total(np.abs(error)) / rows, "r2": 1 - squared / variation}
    scores = {
        key: parts.estimate(each, MEASURES[key], "Some predictions are not finite.") for key, each in values.items()
    }
    if y.min() == y.max():
        scores["r2"] = Estimate(reason="Every held-out patient has the same outcome.")
    return scores
