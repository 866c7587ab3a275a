"""What the analyst chooses about a report."""

from pydantic import Field, field_validator

from workbench.errors import unknown
from workbench.options import Record

# In the order in which they are printed. One that has nothing to say about a result is left out.
SECTIONS = {
    "answer": "Summary",
    "data": "Data",
    "findings": "Checks of the data",
    "methods": "Methods",
    "scores": "Performance",
    "differences": "Differences between learners",
    "confusion": "Confusion matrices",
    "figures": "Performance in detail",
    "subgroups": "Subgroups",
    "predictors": "What the predictions depend on",
    "sample-size": "Sample size",
    "options": "Options chosen in training",
    "weka": "Results in Weka's layout",
    "provenance": "Reproducing this analysis",
    "tripod": "TRIPOD+AI items",
}


class ReportSettings(Record):
    """A report's title, sections and notes."""

    title: str | None = Field(None, max_length=300, description="The title. Left empty, it names the outcome.")
    sections: tuple[str, ...] = Field(tuple(SECTIONS), min_length=1, description="The sections to print.")
    notes: str = Field("", max_length=100_000, description="Your own text. An empty line starts a new paragraph.")
    classes: tuple[str, ...] = Field(
        (), description="With many classes, those that get figures of their own. Left empty, the three commonest."
    )

    @field_validator("sections")
    @classmethod
    def _known(cls, sections: tuple[str, ...]) -> tuple[str, ...]:
        for key in sections:
            if key not in SECTIONS:
                raise unknown("section of a report called", key, SECTIONS)
        return sections
