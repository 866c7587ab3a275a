"""A Report: what the analyst made of a Result. It is saved with the study."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd
from pydantic import Field, field_validator

from workbench.errors import unknown
from workbench.options import Record

LONGEST_TITLE = 300
# In the order in which they are printed. One that has nothing to say about a result is left out.
SECTIONS = {
    "answer": "Summary",
    "data": "Participants",
    "scores": "Performance",
    "confusion": "Confusion matrices",
    "figures": "Performance in detail",
    "differences": "Differences between learners",
    "thresholds": "At other thresholds and prevalences",
    "subgroups": "Subgroups",
    "predictors": "What the predictions depend on",
    "sample-size": "Sample size",
    "methods": "Methods",
    "references": "References",
    "findings": "Checks of the data",
    "options": "Options chosen in training",
    "weka": "Results in Weka's layout",
    "provenance": "Reproducing this analysis",
    "tripod": "TRIPOD+AI items",
}
APPENDIX = ("findings", "options", "weka", "provenance", "tripod")


class Report(Record):
    """Its views are the routine ones, less those `left_out`, and then those in `views`. Each is held as its line."""

    title: str | None = Field(
        None, max_length=LONGEST_TITLE, description="The title. Left empty, it names the outcome."
    )
    notes: str = Field("", max_length=100_000, description="Your own text. An empty line starts a new paragraph.")
    threshold: float | None = Field(None, ge=0, le=1, description="A threshold chosen after seeing the results.")
    sections: tuple[str, ...] = Field((), description="The sections to print. Left empty, all of them.")
    classes: tuple[str, ...] = Field(
        (), description="With many classes, those that get figures of their own. Left empty, the three commonest."
    )
    views: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @field_validator("sections")
    @classmethod
    def _known(cls, sections: tuple[str, ...]) -> tuple[str, ...]:
        for key in sections:
            if key not in SECTIONS:
                raise unknown("section of a report called", key, SECTIONS)
        return sections

    def prints(self, section: str) -> bool:
        return not self.sections or section in self.sections

    def adding(self, line: str) -> Self:
        return self.changed(views=tuple(dict.fromkeys([*self.views, line])), left_out=_without(self.left_out, line))

    def removing(self, line: str, routine: bool) -> Self:
        left_out = (*_without(self.left_out, line), line) if routine else self.left_out
        return self.changed(views=_without(self.views, line), left_out=left_out)


@dataclass(frozen=True, eq=False)
class ViewTable:
    """A view's figures, with what must be said of them. `threshold` is the Report's at the time that they were made."""

    frame: pd.DataFrame
    note: str = ""
    threshold: float | None = None

    def seen(self, own_screen: bool) -> "ViewTable":
        """As the analyst sees it beside the raw rows, or else as it may be saved, exported and reported."""
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class Hiding(ViewTable):
    """A table that hides something, with the `whole` one for the analyst's own screen. That is never saved."""

    whole: ViewTable

    def seen(self, own_screen: bool) -> ViewTable:
        return replace(self.whole, threshold=self.threshold) if own_screen else self._alone

    @cached_property
    def _alone(self) -> ViewTable:
        return ViewTable(self.frame, self.note, self.threshold)


def _without(lines: tuple[str, ...], line: str) -> tuple[str, ...]:
    return tuple(each for each in lines if each != line)
