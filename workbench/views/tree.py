"""The picture of a learner's tree, fitted on all rows, for a report."""

import re
from typing import TYPE_CHECKING, Annotated, Self

import pandas as pd
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.measures.patients import FEWEST_SHOWN
from workbench.study.refitting import Refit
from workbench.study.report import Hiding, ViewTable
from workbench.study.result import Result, Run
from workbench.views.kit.names import classes_called
from workbench.views.kit.printed import Printed
from workbench.views.kit.two_fits import two_fits
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, Subject
from workbench.views.view import Offer

if TYPE_CHECKING:
    from workbench.charts.theme import Chart
    from workbench.explain.fitted_model import FittedModel

# Lines are read here, since importing the learners would slow the opening of every study.
WEKA_TREE = re.compile(r"weka\.classifiers\.trees\.(?!RandomForest)")
WEKA_COMMITTEE = re.compile(r"weka\.classifiers\.meta\.(Bagging|AdaBoostM1|Vote|CostSensitiveClassifier .* -M -S)")
HIDDEN = f"A box has no figures where they would tell those of under {FEWEST_SHOWN} rows."


def _trees(result: Result) -> list[Run]:
    return [
        run
        for run in result.runs
        if run.family == "tree" or (WEKA_TREE.search(run.line) and not WEKA_COMMITTEE.search(run.line))
    ]


def _titles(on: Subject) -> list[str]:
    return [run.called for run in _trees(on.result)]


class TreePicture(ResultView):
    name = "tree"
    title = "Tree"
    help = "The tree's questions, with the count and the prediction at each node. It is fitted on all the data."
    tab, section = "Predictors", "predictors"
    needs = "refit"
    suits = ("comparison",)
    is_curve = True

    learner: Annotated[str | None, Offer(_titles, lambda on: _titles(on)[0])] = Field(
        None, description="By default, the first that is one tree."
    )
    depth: int | None = Field(None, ge=0, title="Levels drawn", description="A small tree whole, or else up to four.")

    @classmethod
    def applies(cls, result: Result) -> bool:
        return bool(_trees(result))

    def reported(self, result: Result) -> Self:
        first = self.changed(learner=None)
        return first if self._run(result) is first._run(result) else self.changed(learner=self._run(result).name)

    def rests_on_threshold(self, result: Result) -> bool:
        return True

    def compute(self, on: Subject) -> ViewTable:
        """A row a box: node, parent, depth, answer, leaf, rows, about, value, called, and how it is drawn."""
        from workbench.explain.fitted_model import FittedModel
        from workbench.explain.tree import branches, with_few_hidden

        def opened(fit: Refit) -> FittedModel:
            return FittedModel.of(fit, on.result.moved_threshold)

        models = two_fits(on, self._run(on.result).name, opened)
        if models.whole.parts.tree is None or models.safe.parts.tree is None:
            raise WorkbenchError(f"{self._run(on.result).name} grew no tree on these rows, so there is none to draw.")
        safe = self._drawn(models.safe, with_few_hidden(branches(models.safe)))
        note = sentences(safe.note, *models.changes, HIDDEN if safe.frame["rows"].isna().any() else "")
        return Hiding(safe.frame, note, whole=self._drawn(models.whole, branches(models.whole)))

    def _drawn(self, model: "FittedModel", branches: pd.DataFrame) -> ViewTable:
        from workbench.views.kit.tree_boxes import boxes_of, reading

        nodes = boxes_of(model, branches, self.depth)
        more = "Boxes that end in … have more branches." if nodes["more"].any() else ""
        return ViewTable(nodes, sentences(*reading(model, branches, nodes), more))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        from workbench.views.kit.tree_boxes import facts

        table = self.for_chart(result, table)
        numbers = {node: str(at) for at, node in enumerate(table["node"], 1)}
        places = {"Box": table["node"].map(numbers), "After": table["parent"].map(numbers).fillna("")}
        return Printed(
            pd.DataFrame(places | {"Answer": table["answer"], "Records": facts(table), "Class": table["called"]}), ()
        )

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        from workbench.views.kit.tree_boxes import labelled

        return labelled(table, result.titles).assign(called=table["called"].replace(classes_called(result)))

    def chart(self, table: pd.DataFrame) -> "Chart":
        from workbench.views.kit.tree_boxes import tree_chart

        return tree_chart(table, for_a_page=True)

    def caption(self, result: Result) -> str:
        return f"The tree of {self._run(result).called}."

    def _run(self, result: Result) -> Run:
        trees = _trees(result)
        run = next(iter(trees), None) if self.learner is None else result.run(self.learner)
        if run is None or run not in trees:
            raise WorkbenchError("The view tree needs a learner that is one tree, such as tree or J48.")
        return run
