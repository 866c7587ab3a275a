"""How follow-up is put to a learner: as the times themselves, or as two classes whose weights allow for censoring."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.follow_up import CENSORED, EVENT
from workbench.data.sample import Sample
from workbench.data.survival import LifeTable

REACH, MOMENTS = 3, 15
LEAST_SAY = 0.05  # so that no row whose state was ever known drops out


@dataclass(frozen=True)
class Framing:
    """`frame` keeps every row in its place, and gives no weight to those that are to be left out.

    Where it `relabels`, its classes only teach a ranking, and the learner must calibrate its scores afterwards.
    """

    frame: Callable[[Sample], Sample]
    text: str
    relabels: bool = False


def as_times(sample: Sample) -> Sample:
    return sample


def at_horizon(sample: Sample) -> Sample:
    """Cases and controls, weighted to stand for those who left too. Any other outcome is left as it is."""
    if sample.follow_up is None:
        return sample
    return replace(sample, weights=_within_follow_up(sample).known_weights, follow_up=None)


def around_horizon(sample: Sample) -> Sample:
    """Those who had the event sooner than is usual around the horizon, against the rest, weighted by how plainly.

    A row's state is read at several moments, each weighted as `at_horizon` does. This uses the order of the events,
    and the patients who left early. Unlike all of the follow-up, it is not misled by effects that fade with time.
    """
    follow_up, weights = _within_follow_up(sample).follow_up, sample.row_weights
    assert follow_up is not None
    time, followed = follow_up.time, LifeTable.of(follow_up, sample.weights).followed
    own = followed.before(time)
    had, free = np.zeros((2, len(sample)))
    for moment in follow_up.horizon * float(REACH) ** np.linspace(-1, 1, MOMENTS):
        if chance := followed.before(moment):
            known = (time >= moment) | (follow_up.event != CENSORED)
            # A late moment counts for less, as fewer patients are followed so long.
            say = known * min(chance / followed.before(follow_up.horizon), 1) / np.maximum(own, chance)
            case = (time <= moment) & (follow_up.event == EVENT)
            had, free = had + say * case, free + say * ~case
    usual = np.clip(had @ weights / ((had + free) @ weights), 1e-9, 1 - 1e-9)
    beyond = had - usual * (had + free)
    sooner = beyond > 0
    plainly = beyond / np.where(sooner, 1 - usual, -usual) + LEAST_SAY * (had + free)
    return replace(sample, y=sooner.astype(np.intp), weights=weights * plainly, follow_up=None)


def _within_follow_up(sample: Sample) -> Sample:
    """Where follow-up ends before the horizon, those who were followed to its end are the controls."""
    follow_up = sample.follow_up
    assert follow_up is not None
    last = float(follow_up.time[sample.row_weights > 0].max(initial=0))
    return replace(sample, follow_up=replace(follow_up, horizon=min(follow_up.horizon, last)))


AS_TIMES = Framing(as_times, "")
AT_HORIZON = Framing(
    at_horizon,
    "It learned from the training patients whose state at the horizon was known, each weighted by the inverse chance "
    "of being followed so long, from the training set's Kaplan–Meier curve of censoring.",
)
AROUND_HORIZON = Framing(
    around_horizon,
    f"To use the times, each training patient's state was read at {MOMENTS} times from 1/{REACH} of the horizon to "
    f"{REACH} times it, evenly spaced on a log scale. Each known state was weighted by the inverse chance of being "
    "followed so long, from the training set's Kaplan–Meier curve of censoring, and times after the horizon counted in "
    "proportion to that chance. The two classes that it learned and was tuned on were the patients who had had the "
    "event at more than the training set's share of those times, and the rest, each weighted by their distance from "
    "that share. It was calibrated to the state at the horizon alone, with the weights for censoring.",
    relabels=True,
)
