"""A Result: held-out predictions traced to their rows. Every score is a function of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.follow_up import ENDINGS
from workbench.data.pixels import Pixels, without_pixels
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError, unknown
from workbench.measures.estimate import Estimate
from workbench.measures.held_out import HeldOut, Predictions, Scheme
from workbench.measures.measure import Measure
from workbench.measures.patients import FEWEST_SHOWN
from workbench.outcomes.outcome import Outcome
from workbench.remembered import remembered
from workbench.study.cohort import Exclusion
from workbench.study.development import Development
from workbench.study.report import Report, ViewTable
from workbench.study.selections import Selection
from workbench.study.study import Study

UNNAMED_SITE = f"(under {FEWEST_SHOWN} patients)"
IDENTIFYING = ("identifier", "free-text", "patients")  # codes of findings


@dataclass(frozen=True, eq=False)
class Run:
    """One learner's pass over the folds.

    `values` follows HeldOut: a probability a class, or one column for a numeric outcome. `thresholds` has each
    fold's, where a rule chose it. `seconds` is the time spent fitting and predicting, added up over the folds.
    `name` is as it was typed, and `title` as a reader knows it. A `titled` run goes by that, with its name as `alias`.
    `columns` are the ones that it was given, where they are not the Result's predictors. The values and thresholds of
    an existing score that `ranks_only` are ranks, and no risks.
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
    ignores_predictors: bool = False
    encodes: bool = True
    title: str = ""
    alias: str = ""
    selections: tuple[Selection, ...] = ()
    columns: tuple[str, ...] = ()
    is_score: bool = False
    ranks_only: bool = False
    parameters: int | None = None  # the most that a regression estimated in any fold

    @property
    def risks(self) -> np.ndarray:
        """Its values, where they may be shown as predictions."""
        return np.full(self.values.shape, np.nan) if self.ranks_only else self.values

    @property
    def called(self) -> str:
        return self.title or self.name

    @cached_property
    def titled(self) -> "Run":
        return self if self.called == self.name else replace(self, name=self.called, alias=self.name)


@dataclass(frozen=True)
class Failure:
    name: str
    reason: str
    title: str = ""


@dataclass(frozen=True, eq=False)
class Result:
    """It holds no identifier and no predictor value of any patient.

    `labels` is empty for a numeric outcome. `methods` has the text for the design and then for each shared step.
    `kept` has the tables of the report's views that needed the Dataset, by their lines.
    `partial` is set while later repeats are still running.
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
    report: Report = field(default_factory=Report)
    kept: Mapping[str, ViewTable] = field(default_factory=dict)
    partial: bool = False
    encoding: str = ""
    test_file_rows: int = 0
    test_exclusions: tuple[Exclusion, ...] = ()
    titles: Titles = field(default_factory=Titles)
    development: Development | None = None  # of the saved model, where this is its validation

    @property
    def kind(self) -> str:
        return "validation" if self.development else "comparison"

    @property
    def predictors(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == "predictor"]

    @cached_property
    def pixels(self) -> Pixels | None:
        """Where its predictors are images."""
        return Pixels.in_table(self.predictors, self.study.source)

    @property
    def columns(self) -> list[str]:
        """The table's, less any pixels."""
        return without_pixels(self.roles, self.study.source)

    @property
    def identifiers(self) -> set[str]:
        """The columns that tell single patients apart."""
        found = {name for each in self.findings if each.code in IDENTIFYING for name in each.columns}
        found |= set(self.study.source.images.identifiers) if self.study.source.images else set()
        return found | {name for name, role in self.roles.items() if role == "patient"}

    @property
    def inflating(self) -> list[Finding]:
        """The findings that may inflate the scores."""
        return [each for each in self.findings if each.level == "inflates"]

    @cached_property
    def outcome(self) -> Outcome:
        return self.study.outcome(self.labels, self.titles)

    @property
    def positive(self) -> int | None:
        """The positive class's position in `labels`. There is one where exactly two classes have rows."""
        return self.outcome.focus

    @property
    def moved_threshold(self) -> float | None:
        return self.report.threshold

    @property
    def main_measure(self) -> Measure:
        """The measure by which learners are ranked and called better."""
        return self.outcome.compared(self.scheme)[0]

    @property
    def rivals(self) -> tuple[Run, ...]:
        """The learners that are drawn and tested: those that use the predictors, unless none does."""
        return tuple(run for run in self.runs if not run.ignores_predictors) or self.runs

    @cached_property
    def titled(self) -> "Result":
        """The same with each learner under its proper name, for all that is shown to a reader."""
        failures = tuple(replace(each, name=each.title or each.name) for each in self.failures)
        return replace(self, runs=tuple(run.titled for run in self.runs), failures=failures)

    def run(self, name: str) -> Run:
        for run in self.runs:
            if name in (run.name, run.called, run.alias or run.name):
                return run
        raise unknown("learner in this result called", name, [run.name for run in self.runs])

    def scored(self, run: Run, label: str | None = None) -> Predictions:
        """A run over these held-out rows, ready for any measure. `label` sets one class against the rest."""
        planned = self.study.rule.value if run.thresholds is None else None
        fixed = planned if self.moved_threshold is None or run.ranks_only else self.moved_threshold
        return _scored(run, self.held_out, self.scheme, self.outcome, fixed, label)

    def estimates(self, run: Run, label: str | None = None, calibration: bool = False) -> dict[str, Estimate]:
        """One learner's scores, by the key of their measure."""
        outcome = (
            self.outcome if label is None else self.study.changed(positive=label).outcome(self.labels, self.titles)
        )
        measures = (*outcome.measures, *(outcome.calibration if calibration else ()))
        return {each.key: each.estimate(self.scored(run, label)) for each in measures}

    def main_estimate(self, run: Run) -> Estimate:
        return self.main_measure.estimate(self.scored(run))

    def at_threshold(self, threshold: float | None) -> "Result":
        """The same predictions, cut at a threshold that was chosen after seeing them. None undoes that."""
        if self.positive is None:
            raise WorkbenchError("A threshold needs an outcome with two classes.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise WorkbenchError(f"The threshold is {threshold}, but it must be a risk from 0 to 1.")
        return replace(self, report=self.report.changed(threshold=threshold))

    def predictions(self) -> pd.DataFrame:
        """The long table: learner, repeat, fold, row, actual, predicted, and a column p_<label> a class.

        With follow-up, `actual` is the state at the horizon, and each row's `time` and `ending` come last.
        """
        held_out, count, outcome = self.held_out, len(self.runs), self.outcome
        order = np.lexsort((held_out.row, held_out.repeat))
        names = [run.name for run in self.runs]
        table = {"learner": pd.Categorical.from_codes(np.repeat(np.arange(count), len(order)), names)}
        table |= {key: np.tile(getattr(held_out, key)[order], count) for key in ("repeat", "fold", "row")}
        table["actual"] = outcome.observed(held_out.y, held_out.follow_up)[np.tile(order, count)]
        table["predicted"] = outcome.spelled(np.concatenate([self.scored(run).called[order] for run in self.runs]))
        table |= outcome.risks(np.concatenate([run.risks[order] for run in self.runs]))
        if (follow_up := held_out.follow_up) is not None:
            table["time"] = np.tile(follow_up.time[order], count)
            table["ending"] = pd.Categorical.from_codes(np.tile(follow_up.event[order], count), ENDINGS)
        return pd.DataFrame(table, copy=False)


@remembered
def _scored(
    run: Run, held_out: HeldOut, scheme: Scheme, outcome: Outcome, fixed: float | None, label: str | None
) -> Predictions:
    """Kept with the Run, so that editing the report works nothing out again."""
    if label is not None:
        whole, focus = _scored(run, held_out, scheme, outcome, fixed, None), outcome.class_of(label)
        cut = whole.threshold if whole.threshold is None or focus == whole.focus else 1 - whole.threshold
        return replace(whole, focus=focus, threshold=cut, against_rest=True)
    threshold = held_out.per_row(run.thresholds) if fixed is None and run.thresholds is not None else fixed or 0.0
    called, cut = outcome.decide(run.values, threshold), None if outcome.focus is None else threshold
    whole = Predictions(held_out, scheme, run.values, called, outcome.focus, cut)
    return replace(whole, ignores_predictors=run.ignores_predictors, ranks_only=run.ranks_only)
