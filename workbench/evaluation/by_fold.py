"""What happened in each fold: its scores, and the options and threshold that were chosen in it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.evaluation.auc import fold_areas
from workbench.evaluation.blocks import folds
from workbench.evaluation.patients import FEWEST_SHOWN, averaged_classes, patients
from workbench.evaluation.printing import plain
from workbench.evaluation.scores import predicted
from workbench.evaluation.tables import class_of, for_each_learner, learner_rows
from workbench.study.result import UNNAMED_SITE, FoldFacts, Result, Run

VALUES_LISTED = 4


def fold_scores(result: Result, label: str | None = None) -> pd.DataFrame:
    """Columns: learner, repeat, fold, name (a site's), rows; then auc and accuracy, or rmse and mae."""
    held_out, fold = result.held_out, folds(result.held_out).of_row
    sizes = np.bincount(fold)
    if sizes.max() < FEWEST_SHOWN:
        raise WorkbenchError(f"The folds have under {FEWEST_SHOWN} rows each, which is too few to score one by one.")
    small = patients(held_out).in_each(fold, len(sizes)) < FEWEST_SHOWN
    facts = {
        "repeat": [each.repeat for each in held_out.folds],
        "fold": [each.number for each in held_out.folds],
        "name": [
            UNNAMED_SITE if each.name and few else each.name for each, few in zip(held_out.folds, small, strict=True)
        ],
        "rows": sizes,
    }

    def mean(values: np.ndarray) -> np.ndarray:
        return np.where(sizes >= FEWEST_SHOWN, np.bincount(fold, values) / sizes, np.nan)

    def of_numbers(run: Run) -> dict:
        error = run.values[:, 0] - held_out.y
        return {**facts, "rmse": np.sqrt(mean(np.square(error))), "mae": mean(np.abs(error))}

    def of_classes(run: Run) -> dict:
        every = label is None and result.positive is None
        classes = averaged_classes(held_out) if every else [class_of(result, label)]
        areas = pd.DataFrame([fold_areas(held_out, run.values[:, each], held_out.y == each)[0] for each in classes])
        auc = np.where(sizes >= FEWEST_SHOWN, areas.mean(), np.nan)
        return {**facts, "auc": auc, "accuracy": mean(predicted(result, run) == held_out.y)}

    return for_each_learner(result, of_classes if result.labels else of_numbers)


def chosen_by_fold(result: Result) -> pd.DataFrame:
    """Columns: learner, repeat, fold, option, value (as text). A threshold that a rule chose is one of the options."""
    rows = (
        (run.name, fold.repeat, fold.number, option, _text(value))
        for run in result.runs
        for fold, option, value in _choices(result, run)
    )
    return learner_rows(result, rows, ["repeat", "fold", "option", "value"])


def chosen_options(result: Result) -> pd.DataFrame:
    """A row a learner and option: learner, option, chosen. The last says which values were taken, and how often."""
    values: dict[tuple[str, str], list[float | str]] = {}
    for run in result.runs:
        for _, option, value in _choices(result, run):
            values.setdefault((run.name, option), []).append(value)
    return learner_rows(result, ((*key, _tally(taken)) for key, taken in values.items()), ["option", "chosen"])


def _choices(result: Result, run: Run) -> Iterator[tuple[FoldFacts, str, float | str]]:
    for index, (fold, chosen) in enumerate(zip(result.held_out.folds, run.chosen, strict=True)):
        for option, value in chosen.items():
            yield fold, option, value
        if run.thresholds is not None:
            yield fold, "threshold", float(run.thresholds[index])


def _tally(values: list[float | str]) -> str:
    counts = Counter(map(_text, values))
    if len(counts) == 1:
        return _text(values[0])
    if len(counts) > VALUES_LISTED and not any(isinstance(value, str) for value in values):
        low, middle, high = map(_text, np.quantile(np.array(values, dtype=float), [0, 0.5, 1]))
        return f"median {middle}, from {low} to {high}"
    listed = [f"{text} in {count} of {len(values)} folds" for text, count in counts.most_common(VALUES_LISTED)]
    return "; ".join(listed + ["others in the rest"] * (len(counts) > VALUES_LISTED))


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else plain(value)
