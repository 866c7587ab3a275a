"""Weka's Vote: several schemes fitted to the same rows."""

from typing import Any, ClassVar

from pydantic import Field, field_validator

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model
from workbench.weka.committee import Committee, Rule
from workbench.weka.learner import Scheme, Seed, WekaLearner

EXAMPLE = '-B J48 -B NaiveBayes -B "IBk -K 3"'
IN_WORDS = {
    "AVG": "the average of their probabilities",
    "PROD": "the product of their probabilities",
    "MAJ": "a majority vote, which gives no probabilities",
    "MIN": "the least of their probabilities for each class",
    "MAX": "the greatest of their probabilities for each class",
}


class Vote(WekaLearner):
    name = "weka-vote"
    title = "Weka's Vote"
    java_class = "weka.classifiers.meta.Vote"
    flags: ClassVar[dict[str, str]] = {"-S": "seed", "-B": "members", "-R": "rule"}
    repeated = ("-B",)
    idle_switches: ClassVar[tuple[str, ...]] = (*WekaLearner.idle_switches, "-do-not-print")
    lacking: ClassVar[dict[str, str]] = {"-P": "a member that Weka saved"}

    seed: Seed = Field(1, description="The seed of the samples for members that take no weights.")
    members: tuple[Scheme, ...] = Field((), description=f"The schemes, each after a -B of its own: {EXAMPLE}")
    rule: Rule = Field("AVG", description="How their answers are joined.")

    @field_validator("rule", mode="before")
    @classmethod
    def _in_capitals(cls, value: Any) -> Any:
        return value.upper() if isinstance(value, str) else value

    def recipe(self) -> str:
        members = " ".join(f"({number}) {member.recipe()}" for number, member in enumerate(self.members, 1))
        return f"These models were fitted to the same rows, and joined by {IN_WORDS[self.rule]}. {members}"

    def check(self, sample: Sample) -> None:
        super().check(sample)
        if not self.members:
            raise WorkbenchError(f"Vote needs the schemes that vote, each after a -B, as in: Vote {EXAMPLE}")
        for member in self.members:
            member.check(sample)

    def cells(self, sample: Sample) -> int:
        return sum(member.cells(sample) for member in self.members)

    def build(self, sample: Sample) -> Model:
        return Committee(tuple(member.build(member.given(sample, self.seed)) for member in self.members), self.rule)
