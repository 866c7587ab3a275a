"""A Result: held-out predictions traced to their rows. Every score is a function of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.errors import Finding, WorkbenchError, unknown
from workbench.study.cohort import Exclusion
from workbench.study.design import Scheme
from workbench.study.study import Study

FEWEST_SHOWN = 5
UNNAMED_SITE = f"(under {FEWEST_SHOWN} patients)"


@dataclass(frozen=True)
class FoldFacts:
    """One fold's sizes. `train_counts` has the training rows of each class, and is empty for a numeric outcome."""

    repeat: int
    number: int
    name: str
    train_rows: int
    test_rows: int
    train_counts: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The scored rows, fold after fold. `row` counts the file's data rows from 1; `patient` is an anonymous number."""

    folds: tuple[FoldFacts, ...]
    row: np.ndarray
    y: np.ndarray
    patient: np.ndarray | None = None

    @property
    def repeats(self) -> int:
        return self.folds[-1].repeat

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """Where each fold's rows lie."""
        ends = np.cumsum([fold.test_rows for fold in self.folds]).tolist()
        return tuple(slice(end - fold.test_rows, end) for fold, end in zip(self.folds, ends, strict=True))

    @cached_property
    def repeat(self) -> np.ndarray:
        return self.per_row([fold.repeat for fold in self.folds])

    @cached_property
    def fold(self) -> np.ndarray:
        return self.per_row([fold.number for fold in self.folds])

    def per_row(self, of_folds: list[int] | np.ndarray) -> np.ndarray:
        return np.repeat(of_folds, [fold.test_rows for fold in self.folds])


@dataclass(frozen=True, eq=False)
class Run:
    """One learner's pass over the folds.

    `values` follows HeldOut: a probability a class, or one column for a numeric outcome. `thresholds` has each
    fold's, where a rule chose it. `seconds` is the time spent fitting and predicting, added up over the folds.
    """

    name: str
    line: str
    family: str
    baseline: bool
    methods: str
    values: np.ndarray
    seconds: float
    chosen: tuple[Mapping[str, float | str], ...]
    thresholds: np.ndarray | None = None


@dataclass(frozen=True)
class Failure:
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Result:
    """It holds no identifier and no predictor value of any patient.

    `labels` is empty for a numeric outcome. `methods` has the text for the design and then for each shared step.
    `views` keeps tables that needed the Dataset or a refit. `partial` is set while later repeats are still running.
    `encoding` has the text for what our own learners do to their predictors. `test_file_rows` and `test_exclusions`
    are for a test file what `file_rows` and `exclusions` are for the table.
    """

    study: Study
    labels: tuple[str, ...]
    roles: Mapping[str, str]
    file_rows: int
    included_rows: int
    exclusions: tuple[Exclusion, ...]
    findings: tuple[Finding, ...]
    scheme: Scheme
    methods: tuple[str, ...]
    held_out: HeldOut
    runs: tuple[Run, ...]
    failures: tuple[Failure, ...]
    created: str
    seconds: float
    versions: Mapping[str, str]
    moved_threshold: float | None = None
    views: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    partial: bool = False
    encoding: str = ""
    test_file_rows: int = 0
    test_exclusions: tuple[Exclusion, ...] = ()

    @property
    def predictors(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == "predictor"]

    @property
    def positive(self) -> int | None:
        """The positive class's position in `labels`. There is one where exactly two classes have rows."""
        return None if self.study.positive is None else self.labels.index(self.study.positive)

    def run(self, name: str) -> Run:
        for run in self.runs:
            if run.name == name:
                return run
        raise unknown("learner in this result called", name, [run.name for run in self.runs])

    def threshold(self, run: Run) -> float | np.ndarray:
        """The risk from which a row is called positive: one for all, or one for each held-out row."""
        if self.moved_threshold is not None:
            return self.moved_threshold
        return self.study.rule.value if run.thresholds is None else self.held_out.per_row(run.thresholds)

    def predicted(self, run: Run) -> np.ndarray:
        """Each held-out row's predicted class, or number."""
        if not self.labels:
            return run.values[:, 0]
        return decide(run.values, self.positive, self.threshold(run))

    def at_threshold(self, threshold: float | None) -> "Result":
        """The same predictions, cut at a threshold that was chosen after seeing them. None undoes that.

        Views that rest on the threshold are dropped, since they would no longer agree with the scores.
        """
        if self.positive is None:
            raise WorkbenchError("A threshold needs an outcome with two classes.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise WorkbenchError(f"The threshold is {threshold}, but it must be a risk from 0 to 1.")
        same = threshold == self.moved_threshold
        views = {key: table for key, table in self.views.items() if same or not table.attrs.get("uses_threshold")}
        return replace(self, moved_threshold=threshold, views=views)

    def with_view(self, name: str, table: pd.DataFrame) -> "Result":
        return replace(self, views={**self.views, name: table})

    def predictions(self) -> pd.DataFrame:
        """The long table: learner, repeat, fold, row, actual, predicted, and a column p_<label> a class."""
        held_out, count = self.held_out, len(self.runs)
        order = np.lexsort((held_out.row, held_out.repeat))
        names = [run.name for run in self.runs]
        table = {"learner": pd.Categorical.from_codes(np.repeat(np.arange(count), len(order)), names)}
        table |= {key: np.tile(getattr(held_out, key)[order], count) for key in ("repeat", "fold", "row")}
        outcomes = {
            "actual": np.tile(held_out.y[order], count),
            "predicted": np.concatenate([self.predicted(run)[order] for run in self.runs]),
        }
        for key, values in outcomes.items():
            table[key] = pd.Categorical.from_codes(values, self.labels) if self.labels else values
        for index, label in enumerate(self.labels):
            table[f"p_{label}"] = np.concatenate([run.values[order, index] for run in self.runs])
        return pd.DataFrame(table, copy=False)


def decide(probabilities: np.ndarray, positive: int | None, threshold: float | np.ndarray) -> np.ndarray:
    """The class that each row is given. At 0.5, or with many classes, it is the most probable; the first wins a tie."""
    if positive is None or (np.ndim(threshold) == 0 and threshold == 0.5):
        return probabilities.argmax(axis=1)
    others = probabilities.copy()
    others[:, positive] = -1
    return np.where(probabilities[:, positive] >= threshold, positive, others.argmax(axis=1))
