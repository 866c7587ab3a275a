"""Follow-up time among the predictors, known by its shape against the event.

It starts near zero and stops at the event, so events crowd its low end and thin out. Patients with no event run on
until the study closes, so their times end at an edge, where a measurement would trail off.
"""

from dataclasses import dataclass

import numpy as np

from workbench.data.audit.names import names_follow_up, names_time, names_time_of, names_time_to_event, words
from workbench.data.audit.survey import Survey

FEWEST_IN_A_CLASS = 8
FEWEST_TIMES, MANY_TIMES = 6, 25
CLEAR_WITHOUT_A_NAME = 4
COLUMNS_TRIED = 50
FEWEST_AT_AN_EDGE = 50


@dataclass(frozen=True)
class _Shape:
    """Centiles of the events' times and of the others', as shares of the others' 95th.

    `late` is how common events are among the longest tenth of times, against all rows. `waits` says that the first
    event comes too late for a time that starts at zero, as with how long a procedure takes.
    """

    first: float
    middle: float
    last: float
    others_middle: float
    longest: float
    zeros: float
    late: float
    waits: bool

    @property
    def could_be(self) -> bool:
        starts_at_zero = self.first <= min(0.22, 0.6 * self.middle) and self.middle <= 0.55 and self.zeros <= 0.2
        return (starts_at_zero and not self.waits) or (self.others_middle == self.longest and self.late <= 0.25)

    @property
    def tell_tale(self) -> bool:
        thins_out = self.first <= 0.4 * self.middle <= 0.15 and self.last >= 2.2 * self.middle and self.zeros <= 0.05
        return thins_out and not self.waits and self.late <= 0.55 and self.others_middle >= 0.3 and self.longest <= 1.5

    @property
    def ends_at_an_edge(self) -> bool:
        return self.longest - 1 <= 0.4 * (1 - self.others_middle)


def find_follow_up(
    survey: Survey, linked: list[int], calm: int | None, target: str
) -> tuple[dict[str, str], dict[str, str]]:
    """The columns that are follow-up time, and those that may be. `calm` is the class with no event, if known."""
    numbers = [at for at in linked if survey.is_number[at] and survey.distinct[at] >= FEWEST_TIMES]
    numbers = [at for at in numbers if survey.ordered[at, 0] >= 0]
    sure, possible = {survey.names[at]: "" for at in numbers if names_follow_up(survey.names[at])}, {}
    if survey.sample.classes < 2:
        return sure, {}
    # Follow-up need not differ between the classes, as where nearly all have died. Times of day and of visits are even.
    for at in np.flatnonzero(survey.is_number & (survey.distinct >= MANY_TIMES) & (survey.ordered[:, 0] >= 0)).tolist():
        if names_time_to_event(name := survey.names[at]) or names_time_of(name, target):
            low, middle, high = np.quantile(survey.sorted(at), [0, 0.5, 1])
            if low <= 0.15 * middle and middle <= 0.4 * high:
                sure[name] = ""
    y, evidence = survey.sample.y[survey.probe], survey.association
    clearest = set(sorted(numbers, key=lambda at: -evidence.z[at])[:COLUMNS_TRIED])
    for index in (at for at in numbers if survey.names[at] not in sure):
        name, varied = survey.names[index], survey.distinct[index] >= MANY_TIMES
        if words(name) in ("time", "days", "months"):  # a time of nothing in particular is the study's own
            sure[name] = ""
            continue
        named = names_time(name) and (varied or evidence.effect[index] >= 0.15)
        if not (named or (varied and index in clearest and evidence.z[index] >= CLEAR_WITHOUT_A_NAME)):
            continue
        present = ~np.isnan(survey.ranks[index])
        sizes = np.bincount(y[present], minlength=survey.sample.classes)
        sums = np.bincount(y[present], survey.ranks[index, present], survey.sample.classes)
        longest = int(np.where(sizes >= FEWEST_IN_A_CLASS, sums / np.maximum(sizes, 1), 0).argmax())
        expected = calm if calm is not None else longest if named else sizes.argmax()
        if longest != expected or min(sizes[longest], sizes.sum() - sizes[longest]) < FEWEST_IN_A_CLASS:
            continue
        if (shape := _shape(survey.values(index)[survey.probe][present], y[present] != longest)) is None:
            continue
        # Among hundreds of columns, some marker has any shape by chance.
        plain = shape.ends_at_an_edge and sizes[longest] >= FEWEST_AT_AN_EDGE and len(numbers) <= COLUMNS_TRIED
        if (named and shape.could_be) or (shape.tell_tale and plain):
            sure[name] = ""
        elif shape.tell_tale and len(numbers) <= COLUMNS_TRIED:
            possible[name] = ""
    return sure, possible


def _shape(times: np.ndarray, event: np.ndarray) -> _Shape | None:
    others_middle, top = np.quantile(times[~event], [0.5, 0.95])
    if top == 0:
        return None
    first, middle, last = np.quantile(times[event], [0.1, 0.5, 0.95]) / top
    late = event[times >= np.quantile(times, 0.9)].mean() / event.mean()
    waits = (times.min() - np.diff(np.unique(times)).min(initial=top)) / top > middle * max(0.15, 8 / event.sum())
    return _Shape(first, middle, last, others_middle / top, times.max() / top, np.mean(times[event] == 0), late, waits)
