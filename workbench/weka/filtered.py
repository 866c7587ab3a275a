"""Weka's FilteredClassifier and AttributeSelectedClassifier: a scheme behind a filter that each training set fits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Learner, Model, Preprocessed
from workbench.steps.step import Step, Transform, fit_steps, transformed
from workbench.weka.filters.attribute_selection import AnyEvaluator, AnySearch, AttributeSelection
from workbench.weka.filters.discretize import SupervisedDiscretize
from workbench.weka.filters.filter import WekaFilter
from workbench.weka.filters.multi_filter import AnyFilter
from workbench.weka.flags import joined
from workbench.weka.learner import Scheme, Seed, WekaLearner, Wrapper
from workbench.weka.row_text import seeded_by_a_row
from workbench.weka.sampling import is_weighted, labelled, weighted_sample
from workbench.weka.schemes import parse_scheme
from workbench.weka.selection.cfs import BestFirst, Cfs


class Behind(Wrapper):
    takes_classless = True  # they count in means, ranges and the draw of seeds

    base: Scheme = Field(default_factory=lambda: parse_scheme("J48"), description="The scheme behind the filter.")

    def proper_name(self) -> str:
        # Its label leaves out a default scheme, which is what a reader looks for first.
        own = self.changed(base=type(self)().base).option_words(brief=True)
        return f"Weka's {self.base.label()} in {self.short_name()}" + (f" ({joined(own)})" if own else "")

    @property
    def step(self) -> WekaFilter:
        raise NotImplementedError

    def taken_apart(self) -> tuple[tuple[Step, ...], Learner]:
        within, learner = self.base.taken_apart()
        return (*self.step.as_steps(), *within), learner

    def recipe(self) -> str:
        return f"{self.step.recipe()} {self.base.recipe()}"

    def check(self, sample: Sample) -> None:
        # The scheme is checked on what the filter makes, which may have far fewer columns.
        super(Wrapper, self).check(sample)
        self.step.check(sample)

    def cells(self, sample: Sample) -> int:
        return 0

    def _behind(self, transform: Transform, base: WekaLearner, sample: Sample) -> Model:
        if not (base.takes_classless and sample.predictors.columns):
            sample = labelled(sample)
        base.check(sample)
        return Preprocessed(transform, base.build(sample))


class FilteredClassifier(Behind):
    name = "weka-filtered"
    title = "Weka's FilteredClassifier"
    java_class = "weka.classifiers.meta.FilteredClassifier"
    flags: ClassVar[dict[str, str]] = {"-F": "filter", "-S": "seed", "-W": "base"}
    idle_switches: ClassVar[tuple[str, ...]] = (*Wrapper.idle_switches, "-doNotCheckForModifiedClassAttribute")
    lacking: ClassVar[dict[str, str]] = {"-resume": "resumed training"}

    filter: AnyFilter = Field(SupervisedDiscretize(), description="The line of one of Weka's filters.")
    seed: Seed = Field(1, description="With a training row, it gives the seeds of the filter and of the scheme.")

    @property
    def step(self) -> WekaFilter:
        return self.filter

    def build(self, sample: Sample) -> Model:
        random, step = seeded_by_a_row(sample, self.seed), self.filter
        if is_weighted(sample) and not step.takes_weights:
            sample = weighted_sample(sample, random)
        if step.takes_seed:
            step = step.changed(seed=random.integer())
        chain, sample = fit_steps(step.as_steps(), sample, 0)
        if is_weighted(sample) and not self.base.takes_weights:
            sample = weighted_sample(sample, random)
        return self._behind(chain, self.base.seeded_by(random), sample)


class AttributeSelectedClassifier(Behind):
    name = "weka-attribute-selected"
    title = "Weka's AttributeSelectedClassifier"
    java_class = "weka.classifiers.meta.AttributeSelectedClassifier"
    abilities = Abilities(weights=False, cuts_at_half=True)
    flags: ClassVar[dict[str, str]] = {"-E": "evaluator", "-S": "search", "-W": "base"}

    evaluator: AnyEvaluator = Cfs()
    search: AnySearch = BestFirst()

    @property
    def step(self) -> AttributeSelection:
        return AttributeSelection(evaluator=self.evaluator, search=self.search)

    def check_together(self, settings: Mapping[str, Any]) -> None:
        self.step.check_together(settings)

    def build(self, sample: Sample) -> Model:
        selected = self.step.select(sample)
        if len(selected.columns) == len(sample.predictors.columns):
            selected = replace(selected, columns=np.sort(selected.columns))
        return self._behind(selected, self.base, transformed(sample, selected))
