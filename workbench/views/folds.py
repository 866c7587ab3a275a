"""Each learner's scores in each fold."""

from collections.abc import Iterator
from math import nan
from typing import Self

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.measures.blocks import folds
from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.study.report import ViewTable
from workbench.study.result import UNNAMED_SITE, Result, Run
from workbench.views.kit.blocks import Block, Supplement
from workbench.views.kit.tables import for_each_learner
from workbench.views.result_view import Label, ResultView


class ByFold(ResultView):
    name = "folds"
    title = "Scores by fold"
    help = "What each learner scored in each held-out part."
    tab, section = "Details", "scores"

    label: Label = None

    suits = ("comparison",)

    @classmethod
    def applies(cls, result: Result) -> bool:
        return max(fold.test_rows for fold in result.held_out.folds) >= FEWEST_SHOWN

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [cls()] if result.scheme == "folds" else []

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: learner, repeat, fold, name (a site's), rows; then the outcome's measures by fold."""
        if not self.applies(result):
            raise WorkbenchError(
                f"The folds have under {FEWEST_SHOWN} rows each, which is too few to score one by one."
            )
        held_out, fold = result.held_out, folds(result.held_out).of_row
        sizes = np.bincount(fold)
        small = patients(held_out).in_each(fold, len(sizes)) < FEWEST_SHOWN
        facts = {
            "repeat": [each.repeat for each in held_out.folds],
            "fold": [each.number for each in held_out.folds],
            "name": [
                UNNAMED_SITE if each.name and few else each.name
                for each, few in zip(held_out.folds, small, strict=True)
            ],
            "rows": sizes,
        }

        def scores(run: Run) -> dict:
            found = result.outcome.by_fold(result.scored(run), result.scored(run, self.label))
            return facts | {key: np.where(sizes >= FEWEST_SHOWN, values, nan) for key, values in found.items()}

        return for_each_learner(result, scores)

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        if self.line() in result.report.views:
            yield from super().blocks(result, found)
        else:
            yield Supplement(self.name, "Each learner's scores in each fold.", found.frame)
