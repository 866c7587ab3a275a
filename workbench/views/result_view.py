"""The contract of a view of a Result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, TypeAlias

import pandas as pd
from pydantic import Field

from workbench.errors import WorkbenchError, listing
from workbench.measures.patients import FEWEST_SHOWN
from workbench.outcomes.classes import Classes
from workbench.outcomes.outcome import Outcome
from workbench.study.fold_models import Counted, require_same_study
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.version import VERSION
from workbench.views.kit.blocks import Block, Figure, Table
from workbench.views.kit.names import class_called
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import classes_drawn, classes_to_pick
from workbench.views.kit.wording import censoring, sentences
from workbench.views.view import Offer, Shown, View

if TYPE_CHECKING:
    from workbench.charts import theme

Chart: TypeAlias = "theme.Chart"  # by name, so that a view can declare its chart without importing Altair
FIRST_SCREEN = ""  # the tab of a view that stands above the tabs
REFITTED_SINCE = "This refitted the learners, which have changed since the release that made the comparison."


@dataclass(frozen=True, eq=False)
class Subject:
    """What a view looks at. `known_plan` holds the patients' table, which a saved study lacks."""

    result: Result
    known_plan: Plan | None = None
    jobs: int | None = None
    progress: Counted | None = None
    own_screen: bool = False  # beside the raw rows, so that nothing need be hidden

    @property
    def plan(self) -> Plan:
        if self.known_plan is None:
            raise WorkbenchError(
                f"This needs the table {self.result.study.source.name}, which a saved study does not hold. "
                "Open the study together with it."
            )
        require_same_study(self.result, self.known_plan)
        return self.known_plan


def learner_names(on: Subject) -> list[str]:
    return [run.called for run in on.result.runs]


def best_learner(on: Subject) -> str:
    return on.result.run(leader(on.result)).called


AGAINST_REST = Field(title="Class, against the rest", description="With many classes, the one to set against the rest.")
Label = Annotated[str | None, Offer(lambda on: classes_to_pick(on.result)), AGAINST_REST]
NeededLabel = Annotated[
    str | None, Offer(lambda on: classes_to_pick(on.result), lambda on: classes_to_pick(on.result)[0]), AGAINST_REST
]
LearnerNames = Annotated[
    tuple[str, ...] | None, Offer(learner_names), Field(description="By default, all that use the predictors.")
]
MeasureKey = Annotated[
    str | None,
    Offer(
        lambda on: [each.key for each in on.result.outcome.compared(on.result.scheme)],
        lambda on: on.result.main_measure.key,
    ),
    Field(description="The measure to draw. By default, the one that ranks the learners."),
]
SmallCounts = Annotated[
    bool,
    Field(
        title="Small counts in the report",
        description=f"Report and save counts of under {FEWEST_SHOWN} patients, which are otherwise hidden there.",
    ),
]


class ResultView(View):
    """A view gives `table`, or `compute` if it has a note or needs more than the Result. The rest has defaults."""

    tab: ClassVar[str]  # where the app shows it
    switch: ClassVar[str] = ""  # the words of a switch above the tabs that shows and reports it
    section: ClassVar[str]  # where a report prints it
    outcomes: ClassVar[tuple[type[Outcome], ...]] = (Outcome,)
    # The table of a view that needs more than the predictions is kept with the report.
    needs: ClassVar[Literal["predictions", "table", "refit"]] = "predictions"
    suits: ClassVar[tuple[str, ...]] = ("comparison", "validation")  # a validation fits nothing
    is_routine: ClassVar[bool] = False
    with_baselines: ClassVar[bool] = True  # whether it shows the learners that ignore the predictors
    by_predictor: ClassVar[bool] = False  # it varies one predictor at a time, which says nothing of image files
    needs_risks: ClassVar[bool] = False  # it leaves out an existing score that only ranks patients
    wide: ClassVar[bool] = False  # its table goes under its chart, and not beside it
    is_curve: ClassVar[bool] = False  # its table is only the points of its chart, which nobody reads

    @classmethod
    def applies(cls, result: Result) -> bool:
        if cls.by_predictor and result.study.source.images:
            return False
        has_risks = any(not run.ranks_only for run in (result.runs if cls.with_baselines else result.rivals))
        return isinstance(result.outcome, cls.outcomes) and (has_risks or not cls.needs_risks or not result.runs)

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        """The forms of it that a report has unasked."""
        return [cls()] if cls.is_routine else []

    def reported(self, result: Result) -> Self:
        """The form that stands for it in a report, so that two ways of asking for one thing are one."""
        return self

    def rests_on_threshold(self, result: Result) -> bool:
        """Whether its kept table goes out of date when the threshold is moved."""
        return False

    def table(self, result: Result) -> pd.DataFrame:
        raise NotImplementedError

    def compute(self, on: Subject) -> ViewTable:
        return ViewTable(self.table(on.result))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed | None:
        """The table as text for a reader. None where its numbers will do."""
        return None

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        """The table as its chart needs it. Above all, columns go by their labels there, and by their names here."""
        return table.assign(predictor=table["predictor"].map(result.titles.term)) if "predictor" in table else table

    def drawing(self, result: Result, table: pd.DataFrame) -> Callable[[], Chart]:
        """What draws the chart later. It does not hold the Result, which keeps its report."""
        return partial(self.chart, self.for_chart(result, table))

    def in_appendix(self, result: Result) -> bool:
        """Whether a report has it there, unless the analyst asked for it."""
        return False

    def chart(self, table: pd.DataFrame) -> Chart:
        """It imports Altair itself, since most commands draw nothing."""
        raise NotImplementedError

    def caption(self, result: Result) -> str:
        return f"{self.title}."

    def legend(self, result: Result) -> str:
        """What a report says under it."""
        return self.help

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        """Its part of a report: the chart or, if it has none, the table."""
        table, caption, note = found.frame, self.caption(result), sentences(self.legend(result), found.note)
        if self.is_drawn():
            yield Figure(self.name, caption, self.drawing(result, table), table, note)
        elif printed := self.printed(result, table):
            yield Table.of_printed(self.name, caption, printed, table, note)
        else:
            yield Table.of_values(self.name, caption, list(table), table.to_numpy(object).tolist(), note)

    @classmethod
    def is_drawn(cls) -> bool:
        return cls.chart is not ResultView.chart

    def made(self, on: Subject) -> ViewTable:
        outcome = on.result.outcome
        if not isinstance(outcome, self.outcomes):
            raise WorkbenchError(
                f"The view {self.name} needs {self.outcomes[0].needed}, and {outcome.column} {outcome.being}."
            )
        if on.result.kind not in self.suits:
            raise WorkbenchError(f"The view {self.name} is for a {self.suits[0]}, and this is a {on.result.kind}.")
        if self.by_predictor and on.result.study.source.images:
            raise WorkbenchError(
                f"The view {self.name} takes one predictor at a time, and one pixel says nothing of an image. "
                "To see what part of an image drove its score, look inside the model, at its view highlights."
            )
        found = self.compute(on)
        if self.needs == "refit" and on.result.versions.get("workbench") != VERSION:
            found = replace(found, note=sentences(found.note, REFITTED_SINCE))
        if self.needs_risks and (ranking := [run.called for run in on.result.runs if run.ranks_only]):
            why = f"This needs risks, so it leaves out what only ranks patients: {listing(ranking)}."
            if not self.applies(on.result):
                raise WorkbenchError(f"{why} Calibrate the score, with calibrate=yes.")
            found = replace(found, note=sentences(found.note, why))
        return replace(found, frame=self._of_learners(on.result, found.frame), threshold=on.result.moved_threshold)

    def _of_learners(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        """With the learners that it shows, under the names that this Result has for them."""
        if "learner" not in table or not isinstance(table["learner"].dtype, pd.CategoricalDtype):
            return table
        table = table.assign(learner=table["learner"].cat.rename_categories(lambda name: result.run(name).name))
        runs = result.runs if self.with_baselines else result.rivals
        shown = [run.name for run in runs if not (self.needs_risks and run.ranks_only)]
        return table[table["learner"].isin(shown)].reset_index(drop=True)

    def is_current(self, result: Result, found: ViewTable) -> bool:
        return found.threshold == result.moved_threshold or not self.rests_on_threshold(result)

    def as_made(self, result: Result, found: ViewTable) -> tuple[Result, ViewTable]:
        """A kept table that cannot be made again is shown at the threshold that it was made at, and says so."""
        found = replace(found, frame=self._of_learners(result, found.frame))
        if self.is_current(result, found):
            return result, found
        note = sentences(found.note, "This was made before the threshold was changed, and needs the table to follow it")
        return result.at_threshold(found.threshold), ViewTable(found.frame, note, found.threshold)

    def shown(self, result: Result, found: ViewTable) -> Shown:
        result, found = self.as_made(result, found)
        printed = None if found.frame.empty else self.printed(result, found.frame)
        notes = tuple(filter(None, [found.note, *(printed.notes if printed else ())]))
        draw = (lambda: self.drawing(result, found.frame)()) if self.is_drawn() else None
        return Shown(self.title, found.frame, notes, draw, printed)


class ClassView(ResultView):
    """A view of the risk of one class: the positive one or, of many, the one that is named."""

    section = "figures"
    outcomes = (Classes,)
    is_routine = True
    with_baselines = False

    label: NeededLabel = None

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return ([cls(label=label) for label in classes_drawn(result)] or [cls()]) if cls.is_routine else []

    def reported(self, result: Result) -> Self:
        return self.changed(label=None) if self.label == result.study.positive else self

    def compute(self, on: Subject) -> ViewTable:
        return ViewTable(self.table(on.result), censoring(on.result) if self.is_curve else "")

    def in_appendix(self, result: Result) -> bool:
        return self.label is not None and not result.report.classes

    def caption(self, result: Result) -> str:
        return f"{self.title} {self.of_class(result)}."

    def of_class(self, result: Result) -> str:
        outcome = result.outcome
        named = f"for {class_called(result, outcome.labels[outcome.class_of(self.label)])}"
        return named if self.label is None else f"{named} against the rest"
