"""A Study: everything that decides a comparison, as plain data."""

from dataclasses import replace
from typing import Self

from pydantic import Field

from workbench.choices import COLUMN, OUTCOME_CHOICES, READING_OPTIONS, STUDY_OPTIONS, Option, StudyFields
from workbench.data.dataset import Source
from workbench.data.timing import Timing, length
from workbench.data.titles import Titles
from workbench.errors import Remedy, listing
from workbench.options import Record, spell
from workbench.outcomes.outcome import Outcome, outcome_of
from workbench.study.threshold import Rule, parse_rule

MOST_NAMED = 50
VALIDATION = "validation"  # in place of a design, where a saved model is scored and nothing is fitted


class Study(StudyFields, Record):
    """What is None or empty is decided from the data. The Study in a Result has those decisions filled in.

    Its options are declared in `workbench/choices.py`.
    """

    source: Source
    test: Source | None = Field(None, description="A second table, on which the learners are scored.")

    @property
    def rule(self) -> Rule:
        """How a risk becomes a class."""
        return parse_rule(self.threshold) if self.threshold else Rule("fixed")

    @property
    def as_declared(self) -> bool:
        """Whether the table is taken as it stands: every declared class, and nothing grouped or ignored unasked."""
        return self.preset is not None

    @property
    def is_validation(self) -> bool:
        return self.design == VALIDATION

    @property
    def timing(self) -> Timing | None:
        if self.follow_up is None:
            return None
        return Timing(self.follow_up, self.follow_up_from, self.horizon, self.competing, self.censored)

    def time_unit(self, titles: Titles) -> str:
        """That of any follow-up, where it is known."""
        return self.timing.unit(titles) if self.timing else ""

    def outcome(self, labels: tuple[str, ...], titles: Titles) -> Outcome:
        """For a Study whose decisions are filled in."""
        return outcome_of(self.target or "", labels, self.positive, self.timing, titles)

    def with_no_outcome(self) -> Self:
        return self.changed(target=None, **{key: STUDY_OPTIONS[key].default for key in OUTCOME_CHOICES})

    def remedied(self, remedy: Remedy) -> Self:
        if remedy.target is not None:  # what was chosen for one outcome does not fit another
            return self.with_no_outcome().changed(target=remedy.target).remedied(replace(remedy, target=None))
        lists = ("ignore", "keep", "categories", "filters", "accept", "competing", "censored")
        grown = {key: tuple(dict.fromkeys(getattr(self, key) + getattr(remedy, key))) for key in lists}
        # What is to count as missing is told from raw values, so that step goes first.
        raw = tuple(line for line in remedy.steps if line.startswith("missing "))
        steps = tuple(dict.fromkeys(raw + self.steps + remedy.steps))
        changes: dict[str, object] = {**grown, **remedy.choices(), "steps": steps}
        if remedy.follow_up and not self.follow_up:  # another kind of outcome, which has learners of its own
            changes |= {"learners": (), "reference": None, "preset": None, "cut": None, "task": None}
        for key, value in remedy.without:
            changes[key] = tuple(each for each in grown[key] if each != value) if key in grown else None
        return self.changed(**changes, merge=self.merge | dict(remedy.merge))

    def in_words(self, between: str = "; ", titles: Titles | None = None) -> dict[str, str]:
        """Every option by its title, as a reader sees it. One that is not set is empty. `between` parts lines."""
        words = {option.title: _text(option, getattr(self, name), between) for name, option in STUDY_OPTIONS.items()}
        if self.positive is None:  # only two classes have one
            words[STUDY_OPTIONS["threshold"].title] = ""
        if self.timing and self.horizon:
            words[STUDY_OPTIONS["task"].title] = "an event by a horizon"
            words[STUDY_OPTIONS["horizon"].title] = length(self.horizon, self.time_unit(titles or Titles()))
        for after, source in (("", self.source), (" (test file)", self.test)):
            for name, option in READING_OPTIONS.items():
                words[option.title + after] = _text(option, source and getattr(source.reading, name), between)
        return words


def _text(option: Option, value: object, between: str) -> str:
    if isinstance(value, dict):
        return listing((f"{old} as {new}" for old, new in value.items()), MOST_NAMED)
    if isinstance(value, tuple):
        return listing(value, MOST_NAMED) if option.metavar == COLUMN else between.join(map(spell, value))
    return "" if value is None else "tab" if value == "\t" else spell(value)
