"""A Study: everything that decides a comparison, as plain data."""

from typing import Literal, Self

from pydantic import Field

from workbench.data.dataset import Source
from workbench.errors import Remedy
from workbench.options import Record
from workbench.study.threshold import Rule, parse_rule


class Study(Record):
    """What is None or empty is decided from the data. The Study in a Result has those decisions filled in."""

    source: Source
    test: Source | None = Field(None, description="A second table, on which the learners are scored.")
    target: str | None = Field(None, description="The outcome column.")
    positive: str | None = Field(None, description="The class that counts as having the condition.")
    task: Literal["classes", "number"] | None = Field(None, description="Whether the outcome is a class or a number.")
    merge: dict[str, str] = Field({}, description="A new name for some classes; those that share one are merged.")
    cut: float | None = Field(None, description="Makes two classes of a numeric outcome: under it, and from it up.")
    filters: tuple[str, ...] = Field((), description="Conditions that a row must meet, such as `age >= 18`.")
    group: str | None = Field(None, description="The column that tells which rows are one patient's.")
    ignore: tuple[str, ...] = Field((), description="Columns that are not predictors.")
    keep: tuple[str, ...] = Field((), description="Columns that stay predictors, whatever the audit makes of them.")
    categories: tuple[str, ...] = Field((), description="Columns whose numbers are codes for categories.")
    accept: tuple[str, ...] = Field((), description="Give-aways that the analyst judges fair: a column or a code.")
    learners: tuple[str, ...] = Field((), description="A line for each learner.")
    steps: tuple[str, ...] = Field((), description="A line for each step that comes before every learner.")
    design: str = Field("kfold", description="The line that says which rows train and which test.")
    threshold: str | None = Field(
        None, description="A risk, `prevalence`, `youden`, `sensitivity=0.9` or `specificity=0.9`."
    )
    preset: Literal["weka"] | None = None
    seed: int = Field(1, ge=0, lt=2**31)

    @property
    def rule(self) -> Rule:
        """How a risk becomes a class."""
        return parse_rule(self.threshold) if self.threshold else Rule("fixed")

    @property
    def as_declared(self) -> bool:
        """Whether the table is taken as it stands: every declared class, and nothing grouped or ignored unasked."""
        return self.preset is not None

    def remedied(self, remedy: Remedy) -> Self:
        lists = ("ignore", "keep", "categories", "filters", "accept")
        grown = {key: tuple(dict.fromkeys(getattr(self, key) + getattr(remedy, key))) for key in lists}
        # What is to count as missing is told from raw values, so that step goes first.
        raw = tuple(line for line in remedy.steps if line.startswith("missing "))
        steps = tuple(dict.fromkeys(raw + self.steps + remedy.steps))
        if remedy.target is not None:  # what was chosen for one outcome does not fit another
            return self.changed(target=remedy.target, positive=None, task=None, merge={}, cut=None)
        return self.changed(**grown, **remedy.choices(), steps=steps, merge=self.merge | dict(remedy.merge))


# The fields that shape the table, which maps and clusters take too, and those among them that belong to one outcome.
TABLE_CHOICES = [
    key for key in Study.model_fields if key not in ("source", "test", "learners", "design", "threshold", "preset")
]
OUTCOME_CHOICES = ("positive", "task", "merge", "cut")
