"""Weka's AttributeSelection filter: an evaluator and a search."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, listing
from workbench.registry import EVALUATORS, SEARCHES
from workbench.steps.select import Ranking, Selected
from workbench.weka.filters.filter import WekaFilter
from workbench.weka.flags import or_its_line
from workbench.weka.sampling import is_weighted, labelled
from workbench.weka.selection.cfs import BestFirst, Cfs
from workbench.weka.selection.parts import Evaluator, Search, parse_part

_EVALUATORS = listing(name.rpartition(".")[2] for name in EVALUATORS)
AnyEvaluator = Annotated[
    Evaluator,
    or_its_line(partial(parse_part, EVALUATORS)),
    Field(description=f"What scores the predictors. There are {_EVALUATORS}."),
]
AnySearch = Annotated[
    Search,
    or_its_line(partial(parse_part, SEARCHES)),
    Field(description="BestFirst for CfsSubsetEval. For any other, Ranker: Ranker -N 10 keeps the best 10."),
]


class AttributeSelection(WekaFilter):
    title = "Weka's AttributeSelection"
    java_class = "weka.filters.supervised.attribute.AttributeSelection"
    flags: ClassVar[dict[str, str]] = {"-E": "evaluator", "-S": "search"}

    evaluator: AnyEvaluator = Cfs()
    search: AnySearch = BestFirst()

    def check_together(self, settings: Mapping[str, Any]) -> None:
        self.search.check(self.evaluator)

    def check(self, sample: Sample) -> None:
        super().check(sample)
        if is_weighted(sample):
            raise WorkbenchError(
                f"{self.evaluator.short_name()} takes no rows with weights, here or in Weka. Select before any step "
                "that weighs the rows, or use the step select, which takes weights."
            )

    def fit(self, sample: Sample, seed: int) -> Selected:
        selected = self.select(sample)
        if not len(selected.columns):
            raise WorkbenchError(f"{self.label()} keeps no predictor. Let its search keep more.")
        return selected

    def select(self, sample: Sample) -> Selected:
        kept, order, scores = self.search.choose(self.evaluator, labelled(replace(sample, weights=None)))
        method = f"{self.evaluator} with {self.search}"
        return Selected(kept.copy(), Ranking.of(method, self.evaluator.measure, sample.predictors, order, scores, kept))

    def recipe(self) -> str:
        return f"{self.search.recipe(self.evaluator)} were selected afresh in every training set."
