"""Weka's MultiFilter, by which FilteredClassifier runs several filters in turn."""

from typing import Annotated, ClassVar

from pydantic import Field

from workbench.data.sample import Sample
from workbench.weka.filters.filter import WekaFilter
from workbench.weka.filters.names import MULTI_FILTER, parse_filter
from workbench.weka.flags import or_its_line
from workbench.weka.learner import Seed
from workbench.weka.schemes import is_called, split_head


def _from_line(line: str) -> WekaFilter:
    return MultiFilter.from_line(line) if is_called(MULTI_FILTER, split_head(line)[0]) else parse_filter(line)


# The type of a field that holds any filter, given as itself or as its line.
AnyFilter = Annotated[WekaFilter, or_its_line(_from_line)]


class MultiFilter(WekaFilter):
    title = "Weka's MultiFilter"
    java_class = MULTI_FILTER
    flags: ClassVar[dict[str, str]] = {"-F": "filters", "-S": "seed"}
    repeated = ("-F",)
    takes_seed = True

    filters: tuple[AnyFilter, ...] = Field((), description="The filters, in turn.")
    seed: Seed = Field(1, description="The seed of those that draw rows.")

    def as_steps(self) -> list[WekaFilter]:
        seeded = (each.changed(seed=self.seed) if each.takes_seed else each for each in self.filters)
        return [step for each in seeded for step in each.as_steps()]

    def check(self, sample: Sample) -> None:
        for each in self.filters:
            each.check(sample)

    def recipe(self) -> str:
        return " ".join(each.recipe() for each in self.filters)
