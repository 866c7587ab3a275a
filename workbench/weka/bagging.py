"""Weka's Bagging: one scheme fitted to many bootstrap samples."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, counted
from workbench.learners.learner import Model
from workbench.weka.committee import Committee
from workbench.weka.java_random import JavaRandom, signed
from workbench.weka.learner import Scheme, Seed, Wrapper
from workbench.weka.sampling import WeightedDraws, labelled
from workbench.weka.schemes import parse_scheme


class Bagging(Wrapper):
    name = "weka-bagging"
    title = "Weka's Bagging"
    java_class = "weka.classifiers.meta.Bagging"
    takes_classless = True  # they take part in the draw
    flags: ClassVar[dict[str, str]] = {
        "-P": "percentage",
        "-represent-copies-using-weights": "copies_as_weights",
        "-S": "seed",
        "-num-slots": "threads",
        "-I": "models",
        "-W": "base",
    }
    idle_switches: ClassVar[tuple[str, ...]] = (
        *Wrapper.idle_switches,
        "-O",
        "-store-out-of-bag-predictions",
        "-output-out-of-bag-complexity-statistics",
        "-print",
    )

    percentage: int = Field(100, ge=1, le=100, description="The size of each sample, as a percentage of the rows.")
    copies_as_weights: bool = Field(False, description="Whether a row that is drawn again gets more weight instead.")
    seed: Seed = Field(1, description="The seed of the samples, and of the seeds of the scheme inside it.")
    threads: int = Field(1, ge=0, description="Weka's number of threads, which changes no result.")
    models: int = Field(10, ge=1, le=10_000, description="The number of samples, each with its model.")
    base: Scheme = Field(default_factory=lambda: parse_scheme("REPTree"), description="The scheme that is bagged.")

    def recipe(self) -> str:
        size = "" if self.percentage == 100 else f", each of {self.percentage}% of the training rows"
        return (
            f"The probabilities of {counted(self.models, 'model')} were averaged. They were fitted to bootstrap "
            f"samples{size}, as follows. {self.base.recipe()}"
        )

    def build(self, sample: Sample) -> Model:
        if self.copies_as_weights and not self.base.takes_weights:
            raise WorkbenchError(
                f"Bagging -represent-copies-using-weights needs a scheme that takes weights, and "
                f"{self.base.short_name()} takes none. Leave that option out."
            )
        size = int(len(sample) * (self.percentage / 100))
        if not size:
            raise WorkbenchError(f"Bagging -P {self.percentage} leaves no rows of {len(sample)}. Raise it.")
        draws, seeds, members = WeightedDraws(sample.row_weights), JavaRandom(self.seed), []
        for index in range(self.models):
            rows = draws.rows(JavaRandom(signed(self.seed + index)), size)
            weights = None
            if self.copies_as_weights:
                rows, copies = np.unique(rows, return_counts=True)
                weights = copies.astype(float)
            bag = replace(sample.take(rows), weights=weights)
            if (bag.y < 0).all():
                raise WorkbenchError("Bagging drew a sample in which no row has a class. Leave such rows out.")
            if not self.base.takes_classless:
                bag = labelled(bag)
            members.append(self.base.seeded_by(seeds).build(bag))
        return Committee(tuple(members), "AVG")
