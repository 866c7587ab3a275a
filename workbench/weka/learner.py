"""What Weka's learners have in common."""

from contextlib import suppress
from typing import Annotated, ClassVar, Self

from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Learner, Model, Preprocessed
from workbench.learners.training import Training
from workbench.weka.coding import coded_widths
from workbench.weka.flags import IDLE_EVERYWHERE, Flagged, or_its_line
from workbench.weka.java_random import JavaRandom
from workbench.weka.row_text import seeded_by_a_row
from workbench.weka.sampling import is_weighted, weighted_sample
from workbench.weka.schemes import parse_scheme

MOST_CELLS = 200_000_000  # 1.6 GB in each fold that is being fitted


class WekaLearner(Learner, Flagged):
    """A learner that repeats one of Weka's schemes, and is spelled by its scheme line."""

    abilities = Abilities(cuts_at_half=True)
    idle_switches: ClassVar[tuple[str, ...]] = ("-D", *IDLE_EVERYWHERE)
    idle_values: ClassVar[tuple[str, ...]] = ("-num-decimal-places", "-batch-size")
    takes_classless: ClassVar[bool] = False  # whether rows with no class shape its model, as they do in Weka
    tie_margin: ClassVar[float] = 0.0  # asked for one class, it names a later one only if that is so much likelier

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls.from_line(line)

    def line(self) -> str:
        return self.spelled()

    def label(self) -> str:
        return self.spelled(brief=True)

    def describe(self) -> str:
        return f"{self.recipe()} This re-implements the scheme {self.line()} of Weka 3.8 (Hall et al., 2009)."

    @property
    def takes_weights(self) -> bool:
        """Whether Weka hands it weighted rows. A scheme that holds one which takes none draws a sample for it."""
        return self.abilities.weights

    @property
    def takes_seed(self) -> bool:
        """Whether a scheme that holds it draws a seed for it."""
        return self.flags.get("-S") == "seed"

    def reseeded(self, seed: int) -> Self:
        """With a drawn seed in place of its `-S`. The perceptron takes no negative one, and then keeps its own."""
        with suppress(WorkbenchError):
            return self.changed(seed=seed)
        return self

    def seeded_by(self, random: JavaRandom) -> Self:
        """With the generator's next seed, if it takes one. Otherwise nothing is drawn."""
        return self.reseeded(random.integer()) if self.takes_seed else self

    def given(self, sample: Sample, seed: int) -> Sample:
        """The rows themselves or, where their weights differ and it takes none, a sample drawn by them."""
        if self.takes_weights or not is_weighted(sample):
            return sample
        return weighted_sample(sample, seeded_by_a_row(sample, seed))

    def check(self, sample: Sample) -> None:
        if sample.response.numeric:
            raise WorkbenchError(f"{self.short_name()} needs an outcome with classes, and this one is a number.")
        if self.cells(sample) > MOST_CELLS:
            columns, widths = sample.predictors.columns, coded_widths(sample.predictors.columns)
            widest = columns[widths.argmax()]
            cause = f"'{widest.name}' alone has {widths.max():,} categories: ignore it. " if widths.max() > 100 else ""
            raise WorkbenchError(
                f"{self.label()} would need {self.cells(sample):,} numbers in memory at once, and the limit is "
                f"{MOST_CELLS:,}. {cause}Use fewer rows or columns, or svm, mlp or rbf."
            )

    def fit(self, training: Training) -> Model:
        steps, sample = training.with_classless() if self.takes_classless else training.prepared()
        self.check(sample)
        return Preprocessed(steps, self.build(sample))

    def cells(self, sample: Sample) -> int:
        """The size of the largest array that fitting makes."""
        return len(sample) * int(coded_widths(sample.predictors.columns).sum())

    def recipe(self) -> str:
        """What it does, for the methods text."""
        raise NotImplementedError

    def build(self, sample: Sample) -> Model:
        """A model of rows that have been through the steps, and that stand in the order in which Weka sees them.

        It is also how one scheme fits another.
        """
        raise NotImplementedError


# The type of a field that holds any other scheme, given as itself or as its line.
Scheme = Annotated[WekaLearner, or_its_line(parse_scheme)]
Seed = Annotated[int, Field(ge=-(2**31), lt=2**31)]


class Wrapper(WekaLearner):
    """A scheme round one other, spelled `-W name -- options`. It lists `"-W": "base"` among its flags."""

    trailing = "-W"

    base: Scheme = Field(default_factory=lambda: parse_scheme("ZeroR"), description="The scheme inside it.")

    def cells(self, sample: Sample) -> int:
        return self.base.cells(sample)

    def check(self, sample: Sample) -> None:
        super().check(sample)
        self.base.check(sample)
